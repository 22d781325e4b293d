//! Counts changes by what they do.

use std::fmt;

use crate::plan::Action;
use crate::wording::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub destroys: usize,
    pub replacements: usize,
    pub updates: usize,
    pub creates: usize,
    pub reads: usize,
    pub others: usize,
}

impl Tally {
    pub fn of(action: &Action) -> Tally {
        let mut tally = Tally::default();
        *match action {
            Action::Delete => &mut tally.destroys,
            Action::Update => &mut tally.updates,
            Action::Create => &mut tally.creates,
            Action::Read => &mut tally.reads,
            _ if action.replaces() => &mut tally.replacements,
            _ => &mut tally.others,
        } = 1;
        tally
    }

    pub fn add(&mut self, more: Tally) {
        self.destroys += more.destroys;
        self.replacements += more.replacements;
        self.updates += more.updates;
        self.creates += more.creates;
        self.reads += more.reads;
        self.others += more.others;
    }

    /// Objects that are destroyed or replaced.
    pub fn losses(&self) -> usize {
        self.destroys + self.replacements
    }

    pub fn count(&self) -> usize {
        self.parts().iter().map(|(count, _)| count).sum()
    }

    fn parts(&self) -> [(usize, &'static str); 6] {
        let Tally { destroys, replacements, updates, creates, reads, others } = *self;
        [
            (destroys, "destroy"),
            (replacements, "replacement"),
            (updates, "update"),
            (creates, "create"),
            (reads, "deferred read"),
            (others, "other change"),
        ]
    }
}

/// `2 replacements, 3 updates and 1 deferred read`.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> =
            self.parts().iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).collect();
        match parts.split_last() {
            None => f.write_str("no changes"),
            Some((last, [])) => f.write_str(last),
            Some((last, rest)) => write!(f, "{} and {last}", rest.join(", ")),
        }
    }
}

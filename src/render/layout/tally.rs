//! Counts what is folded among the members of one collection.

use super::line::Shown;
use crate::base::text::{counted, plural};
use crate::report::diff::{Diff, DiffAction, Fold};

#[derive(Default)]
pub(super) struct HiddenCounts<'a> {
    pub unchanged: usize,
    /// Each kind of fold with its count and the name of its first member.
    folds: Vec<(Fold, usize, &'a str)>,
}

impl<'a> HiddenCounts<'a> {
    /// Decides in which form a member is shown, and counts it if it is folded.
    pub fn admit(&mut self, diff: &Diff, name: &'a str, unfolded: bool) -> Shown {
        match diff.fold {
            Some(fold) => match self.folds.iter_mut().find(|(kind, ..)| *kind == fold) {
                Some((_, count, _)) => *count += 1,
                None => self.folds.push((fold, 1, name)),
            },
            None if diff.edit == DiffAction::Keep && !unfolded => self.unchanged += 1,
            None => return Shown::Always,
        }
        Shown::Full
    }

    pub fn phrases(&self, noun: &str) -> impl Iterator<Item = String> {
        let folds = self.folds.iter().map(move |(fold, count, name)| {
            let things = counted(*count, noun);
            match fold {
                Fold::Provider => format!("({things} set by the provider)"),
                Fold::LikelyProvider => format!("({things} probably set by the provider)"),
                Fold::Filled => format!("({things} hidden: only what the provider fills in differs)"),
                Fold::Blank => format!("({things} hidden: empty on one side, null on the other)"),
                Fold::Mirror(argument) if *count == 1 && noun == "attribute" && !name.is_empty() => {
                    format!("({name} repeats {argument})")
                }
                Fold::Mirror(argument) => format!("({things} repeated from {argument})"),
            }
        });
        let count = self.unchanged;
        folds.chain((count > 0).then(|| format!("({count} unchanged {noun}{} hidden)", plural(count))))
    }
}

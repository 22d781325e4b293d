//! Counts changes by what they do. Each change counts once.

use crate::input::plan::Action;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub destroys: usize,
    pub replacements: usize,
    pub updates: usize,
    pub creates: usize,
    pub reads: usize,
    pub forgets: usize,
    /// With an action that we do not know.
    pub unrecognized: usize,
}

impl Tally {
    pub fn of(action: &Action) -> Tally {
        let mut tally = Tally::default();
        match action {
            Action::NoOp | Action::Open => {}
            Action::Delete => tally.destroys = 1,
            Action::Update => tally.updates = 1,
            Action::Create => tally.creates = 1,
            Action::Read => tally.reads = 1,
            Action::Forget => tally.forgets = 1,
            Action::Other(_) => tally.unrecognized = 1,
            Action::DeleteThenCreate
            | Action::CreateThenDelete
            | Action::CreateThenForget
            | Action::ForgetThenCreate => tally.replacements = 1,
        }
        tally
    }

    pub fn add(&mut self, more: Tally) {
        self.destroys += more.destroys;
        self.replacements += more.replacements;
        self.updates += more.updates;
        self.creates += more.creates;
        self.reads += more.reads;
        self.forgets += more.forgets;
        self.unrecognized += more.unrecognized;
    }

    /// Objects that are destroyed or replaced.
    pub fn losses(&self) -> usize {
        self.destroys + self.replacements
    }

    pub fn count(&self) -> usize {
        self.losses() + self.updates + self.creates + self.reads + self.forgets + self.unrecognized
    }
}

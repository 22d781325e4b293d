//! What a report says of the edits behind each change.

use foldhash::HashMap;

use crate::config::edits::Side;
use crate::plan::Owner;
use crate::redact::{Label, Secrets};

#[derive(Debug, Default)]
pub struct Blame {
    /// What the source was compared with, such as `origin/main (3f2a91c)`.
    pub base: Label,
    pub repository: Option<Repository<Label>>,
    /// In the order of their files and lines.
    pub edits: Vec<Line>,
    pub outside: Vec<Outside>,
    /// For changes and outputs.
    pub verdicts: HashMap<Owner, Verdict>,
}

/// Where the root module stands in Git. In a report, `T` is a `Label`.
#[derive(Clone, Debug, Default)]
pub struct Repository<T = String> {
    /// Its path from the top of the work tree.
    pub prefix: T,
    /// The commit that is checked out, and the base if that is one.
    pub head: Option<T>,
    pub base: Option<T>,
}

/// An edited line.
#[derive(Debug)]
pub struct Line {
    /// Relative to the root module.
    pub file: Label,
    pub line: usize,
    /// `Base` for a line that is gone.
    pub side: Side,
    /// What it stands in, such as `local.tags`. Empty in a data file.
    pub name: Label,
    /// Set if it edits a value, and that reaches no change.
    pub idle: Option<Idle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idle {
    Unused,
    /// The variable gets its value from somewhere else.
    Overridden,
}

/// A cause that is no edit: the base would plan the change too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    Drift,
    Data {
        address: Label,
        certain: bool,
    },
    /// A file that Git does not track.
    File(Label),
    Variable(Label),
    Requested,
    Tainted,
    DestroyPlan,
    /// Every plan has it, as where a value calls `timestamp()`.
    Always,
    Unapplied,
}

/// Each holds a position in the list of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Culprit {
    Edit(usize),
    Outside(usize),
}

#[derive(Debug, Default)]
pub struct Verdict {
    /// Sorted.
    pub shares: Vec<Share>,
    /// False if there may be other culprits.
    pub is_complete: bool,
}

/// One culprit's part in a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub culprit: Culprit,
    /// In a replacement, it is a reason for that and not only for a new value.
    pub forces_replacement: bool,
    /// It makes the resource's policy come out otherwise.
    pub alters_policy: bool,
    /// It adds a place that lets in every address.
    pub opens_to_all: bool,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Causes,
    /// It moves or imports the object, and has no part in the rest of the change.
    Moves,
    /// It sets a value in an object that the base creates too.
    Sets,
}

impl Repository {
    pub(super) fn redacted(&self, secrets: &Secrets) -> Repository<Label> {
        let [head, base] = [&self.head, &self.base].map(|commit| commit.as_deref().map(|id| secrets.name(id)));
        Repository { prefix: secrets.name(&self.prefix), head, base }
    }
}

impl Blame {
    pub fn shares(&self, owner: Owner) -> &[Share] {
        self.verdicts.get(&owner).map_or(&[], |verdict| &verdict.shares)
    }

    pub fn edits_of(&self, owner: Owner) -> impl Iterator<Item = (&Line, &Share)> {
        self.shares(owner).iter().filter_map(|share| match share.culprit {
            Culprit::Edit(at) => Some((&self.edits[at], share)),
            Culprit::Outside(_) => None,
        })
    }

    pub fn outside_of(&self, owner: Owner) -> impl Iterator<Item = &Outside> {
        self.shares(owner).iter().filter_map(|share| match share.culprit {
            Culprit::Outside(at) => Some(&self.outside[at]),
            Culprit::Edit(_) => None,
        })
    }

    pub fn is_complete(&self, owner: Owner) -> bool {
        self.verdicts.get(&owner).is_some_and(|verdict| verdict.is_complete)
    }

    /// From the top of the work tree, if there is one.
    pub fn path(&self, edit: &Line) -> String {
        crate::config::join_dir(self.repository.as_ref().map_or("", |repository| &repository.prefix), &edit.file)
            .to_string()
    }
}

//! What a report says of the edits behind each change.

use foldhash::HashMap;

use crate::base::address::Step;
use crate::base::paths::overlapping;
use crate::input::config::edits::Side;
use crate::input::config::join_dir;
use crate::input::plan::Owner;
use crate::redact::{Label, Path, Secrets};

#[derive(Debug, Default)]
pub struct Blame {
    /// What the source was compared with, such as `origin/main (3f2a91c)`.
    pub base: Label,
    pub repository: Option<Repository<Label>>,
    /// In the order of their files and lines.
    pub edits: Vec<EditedLine>,
    pub outside: Vec<Outside>,
    /// What is behind each change and each output that changes.
    pub verdicts: HashMap<Owner, ChangeBlame>,
    /// Some value has too many causes to find them all, so any edit may be behind more changes than it is blamed for.
    pub has_too_many_causes: bool,
}

/// Where the root module is in its Git repository. In a report, `T` is a `Label`.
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
pub struct EditedLine {
    /// Relative to the root module.
    pub file: Label,
    pub line: usize,
    /// `Base` for a line that is gone.
    pub side: Side,
    /// What it is a part of, such as `local.tags`. Empty in a data file.
    pub name: Label,
    /// Set if it edits a value, and is shown to have no effect.
    pub idle: Option<NoEffect>,
    /// It edits a value, and is neither behind a change nor shown to have no effect.
    pub is_untraced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoEffect {
    /// Nothing that the apply uses is made from it.
    Unused,
    /// The variable gets its value from somewhere else.
    Overridden,
}

/// A cause that is no edit: the base would plan the change too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    /// It is not `certain` where the provider may only have read a value back in another form.
    Drift {
        certain: bool,
    },
    /// A data source has a new result. That is not `certain` without its old one.
    Data {
        address: Label,
        certain: bool,
    },
    /// A file that Git does not track.
    File(Label),
    /// A variable that is set with `-var` or from the environment.
    Variable(Label),
    /// With `-replace`.
    Requested,
    Tainted,
    DestroyPlan,
    /// Every plan has it, as where a value calls `timestamp()`.
    Always,
    /// The provider asks for an update in which no argument differs.
    Provider,
    /// The base differs from the state, and nothing above explains that. Most often a commit was never applied.
    Unapplied,
}

/// Why a change may have other causes than those that are named. The most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum NotTraced {
    /// It comes from source that is missing or does not match the plan, or from a file or formula that could not be
    /// read.
    UnreadSource,
    /// An edited value depends on `terraform.workspace`, which only the binary plan has.
    Workspace,
    /// The backend is edited, and the state may have been migrated.
    Backend,
    /// A program gives a new result, and may read an edited file.
    Program,
    /// It undoes drift, which the base may have left alone.
    Drift,
    /// A value in it cannot be compared with the state, and comes from a module with a new version.
    Upgrade,
    /// A value in it cannot be compared with the state, and takes something from outside the edits.
    Uncompared,
    /// The base differs from the state in a way that the provider may or may not overlook.
    Spelling,
    /// A value in it has too many causes to find them all.
    TooManyCauses,
    /// No edit and no outside cause accounts for it.
    NoCause,
}

/// A cause of a change. It holds a position in the `edits` or the `outside` of its [`Blame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Culprit {
    Edit(usize),
    Outside(usize),
}

#[derive(Debug, Default)]
pub struct ChangeBlame {
    /// Sorted.
    pub shares: Vec<Share>,
    /// For an update: the values that a culprit is seen to alter, in the order of their paths. One that reaches it
    /// through another change is not here.
    pub values: Vec<(Path, Culprit)>,
    /// Set if there may be other culprits.
    pub doubt: Option<NotTraced>,
}

/// One culprit's part in a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub culprit: Culprit,
    /// In a replacement, it is a reason for that and not only for a new value.
    pub forces_replacement: bool,
    /// False if all that it does to an update is to make values unknown that are forecast to stay.
    pub changes_values: bool,
    /// It alters the resource's policy.
    pub alters_policy: bool,
    /// It adds a place that lets in every address.
    pub opens_to_all: bool,
    pub role: CulpritRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CulpritRole {
    Causes,
    /// It moves or imports the object, and has no part in the rest of the change.
    Moves,
    /// It sets a value in an object that something else creates.
    Sets,
}

impl Repository {
    pub(super) fn redacted(&self, secrets: &Secrets) -> Repository<Label> {
        let [head, base] = [&self.head, &self.base].map(|commit| commit.as_deref().map(|id| secrets.name(id)));
        Repository { prefix: secrets.name(&self.prefix), head, base }
    }
}

impl Outside {
    pub fn is_certain(&self) -> bool {
        !matches!(self, Outside::Data { certain: false, .. } | Outside::Drift { certain: false })
    }
}

impl ChangeBlame {
    /// What alters the value at `path`, a part of it or a value around it.
    pub fn culprits_at(&self, path: &[Step]) -> Vec<Culprit> {
        overlapping(&self.values, |(own, _)| own, path).map(|(_, culprit)| *culprit).collect()
    }
}

impl Blame {
    pub fn shares(&self, owner: Owner) -> &[Share] {
        self.verdicts.get(&owner).map_or(&[], |verdict| &verdict.shares)
    }

    pub fn edits_of(&self, owner: Owner) -> impl Iterator<Item = (&EditedLine, &Share)> {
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
        self.doubt(owner).is_none()
    }

    pub fn doubt(&self, owner: Owner) -> Option<NotTraced> {
        self.verdicts.get(&owner).map_or(Some(NotTraced::NoCause), |verdict| verdict.doubt)
    }

    /// The edit's file from the top of the work tree, if there is one.
    pub fn path(&self, edit: &EditedLine) -> String {
        join_dir(self.repository.as_ref().map_or("", |repository| &repository.prefix), &edit.file).to_string()
    }
}

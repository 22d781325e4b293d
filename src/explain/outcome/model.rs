//! What a report says of what the apply will do besides the plan.

use foldhash::HashMap;

use super::invalid_values::InvalidValue;
use crate::base::providers::StoredData;
use crate::base::value::{ChangeId, Location};
use crate::redact::{Label, Redacted};

#[derive(Debug, Default)]
pub struct Outcomes {
    /// In the order of the plan, one for each step at most.
    pub failures: Vec<StepFailure>,
    /// The certain ones first. Those with the same cause stand together.
    pub side_effects: Vec<SideEffect>,
    pub unmanaged: Vec<UnmanagedLoss>,
    /// The positions of the side effects of which a change is the victim or the cause.
    pub(super) by_change: HashMap<ChangeId, Vec<usize>>,
}

impl Outcomes {
    pub fn has_harm(&self) -> bool {
        !self.failures.is_empty() || !self.side_effects.is_empty()
    }

    pub fn failure_of(&self, id: ChangeId) -> Option<&StepFailure> {
        self.failures.binary_search_by_key(&id, |failure| failure.change).ok().map(|at| &self.failures[at])
    }

    pub fn caused_by(&self, id: ChangeId) -> impl Iterator<Item = &SideEffect> {
        self.involving(id).filter(move |effect| effect.cause.change == Some(id))
    }

    pub fn suffered_by(&self, id: ChangeId) -> Option<&SideEffect> {
        self.involving(id).find(|effect| effect.victim.change == Some(id))
    }

    fn involving(&self, id: ChangeId) -> impl Iterator<Item = &SideEffect> {
        self.by_change.get(&id).into_iter().flatten().map(|at| &self.side_effects[*at])
    }
}

/// An object of this plan, or of another stack of the run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedObject {
    /// Set if it is in this plan.
    pub change: Option<ChangeId>,
    /// Set if it is in another.
    pub stack: Option<Label>,
    pub address: Label,
}

/// An object that the apply deletes or alters, though the plan does not say so.
#[derive(Debug)]
pub struct SideEffect {
    pub victim: NamedObject,
    /// The change that does it.
    pub cause: NamedObject,
    pub harm: Harm,
    pub reason: SideEffectReason,
    /// What the victim holds, if it is deleted.
    pub stored_data: Option<StoredData>,
    pub certain: bool,
    /// Of the cause's block, if that is in this plan.
    pub location: Option<Location<Label>>,
}

impl SideEffect {
    pub fn loses_data(&self) -> bool {
        self.stored_data.is_some()
    }

    /// Whether nothing of what the victim's resource writes is left afterwards.
    pub fn takes_all(&self) -> bool {
        self.harm == Harm::Deleted || self.reason == SideEffectReason::Overwritten
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Deleted,
    Altered,
    /// No row says which: it is deleted with its parent, or the parent's delete is refused.
    DeletedOrBlocks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SideEffectReason {
    /// It lives inside the cause, which is replaced. If it `waits` for that, `-replace` makes it again afterwards.
    ParentReplaced { waits: bool, lasting: Option<LastingRemedy> },
    /// It lives inside the cause, which is destroyed.
    ParentDestroyed,
    /// The cause is destroyed, and is the same real object.
    SameObject,
    /// The same, but the victim is new, so it depends on which of the two steps runs first.
    Race,
    /// The victim is the cause: it is created first, and destroying the old object then removes it.
    CreatedFirst,
    /// The cause is new, and writes over it.
    Overwritten,
    /// The cause lists all members of something, and leaves out the one that the victim manages.
    LeftOutOfList,
    /// The victim lists all members of something, and lacks the one that the cause manages.
    ListOutdated,
}

/// What makes Terraform replace a child each time that its parent is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LastingRemedy {
    /// The name that the child has for its parent is also the parent's `id`, which is unknown in a replacement.
    ReferToId,
    /// This works only within one module.
    ReplaceTriggeredBy,
}

#[derive(Debug)]
pub struct StepFailure {
    pub change: ChangeId,
    pub reason: FailureReason,
    pub certain: bool,
    /// Of its block.
    pub location: Option<Location<Label>>,
    /// None past the limit.
    pub left_undone: Option<LeftUndone>,
}

#[derive(Debug)]
pub enum FailureReason {
    InvalidValue(InvalidValue),
    /// The `value` of an `argument` must be unique, and another object has it or one that `overlaps` it.
    Taken {
        argument: Label,
        value: Option<Redacted>,
        overlaps: bool,
        holder: NameHolder,
    },
    /// This argument of the old object forbids its delete.
    Protected {
        argument: Label,
    },
    /// The delete needs this argument, which the old object lacks.
    DeleteLacks {
        argument: Label,
    },
    /// These objects stay inside it, or go on using it. With `until_updated`, they all let go of it, but only after its delete.
    InUse {
        by: Vec<NamedObject>,
        until_updated: bool,
    },
    /// It is deleted with this object before its update runs.
    GoneBeforeUpdate {
        parent: NamedObject,
    },
    /// It writes into an object that takes no changes.
    Immutable {
        parent: NamedObject,
    },
}

/// What has a name that a new object wants.
#[derive(Debug)]
pub enum NameHolder {
    Staying(NamedObject),
    New(NamedObject),
    /// It is destroyed in the same apply, but nothing says that this happens first.
    Destroyed(NamedObject),
    /// It is destroyed in the same apply, and the service keeps its name for a time.
    KeptAfterDestroy(NamedObject),
    /// One of the two names is sensitive, and naming the holder would give it away.
    Withheld,
    /// The object that it replaces, under `create_before_destroy`.
    OldObject,
    /// The object that it replaces, which the service keeps for a time after its delete.
    DeletedObject,
}

#[derive(Debug, Default)]
pub struct LeftUndone {
    /// The replacements whose old object is destroyed by then, and whose new one is never made.
    pub destroyed: Vec<ChangeId>,
    /// The other steps that wait for the failed one.
    pub skipped: Vec<ChangeId>,
}

/// A step that also removes things which no plan of this run manages, if there are any.
#[derive(Debug)]
pub enum UnmanagedLoss {
    /// An object is destroyed with all that is in it.
    Contents(ChangeId),
    /// A new resource lists all members of something, and removes any others.
    OtherMembers(ChangeId),
}

impl UnmanagedLoss {
    pub fn change(&self) -> ChangeId {
        let (UnmanagedLoss::Contents(id) | UnmanagedLoss::OtherMembers(id)) = self;
        *id
    }
}

impl FailureReason {
    /// Whether it is the destroy that fails, so that the old object stays.
    pub fn stops_the_delete(&self) -> bool {
        matches!(
            self,
            FailureReason::Protected { .. } | FailureReason::DeleteLacks { .. } | FailureReason::InUse { .. }
        )
    }
}

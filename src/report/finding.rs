//! One thing that a reviewer should know of a plan.
//!
//! A view prints the list of findings, a gate filters it, and an annotation is a finding with the line that causes it.
//! A finding only points into the report, which has the details. `words::finding` puts it into words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::value::ChangeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    /// For `NotChecked`: the kind of finding that could not be ruled out. It trips the gate for that kind.
    pub question: Option<FindingKind>,
    /// False for a guess, or for what is only expected.
    pub certain: bool,
    pub observation: Observation,
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// The file with the rules that judge this change differs from the base's.
    ChangedRules,
    /// Planning failed, or a stack has no plan.
    FailedPlan,
    /// A step of the apply will fail, or is expected to.
    ApplyFailure,
    /// The apply deletes or alters an object, though the plan does not say so.
    SideEffect,
    /// A check or a condition has failed.
    FailedCheck,
    /// An object is destroyed, also as part of a replacement.
    Destroy,
    /// A `prevent_destroy`, a destroy-time provisioner or an `ignore_changes` does not hold for a destroy or a replacement.
    LostSafeguard,
    /// A step also removes things that Terraform does not manage, if there are any.
    UnmanagedLoss,
    /// Something is opened to the internet.
    Exposure,
    /// A policy or a binding allows more than before.
    Grant,
    /// The plan was made with a value that the apply of another stack will change.
    StaleInput,
    /// An object is replaced only because of unknown values that are forecast to stay.
    Needless,
    /// A change has a cause that is no edit.
    Outside,
    /// The plan is targeted, or defers changes.
    Incomplete,
    /// A question could not be answered.
    NotChecked,
    /// The apply runs a provider action.
    Action,
    /// The apply undoes a change that was made outside Terraform.
    UndoneDrift,
    /// A policy changes, and allows nothing new.
    Policy,
    /// The configuration could be improved, as with a `moved` block.
    Advice,
}

/// What a finding is about. A number is a position in that list of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Observation {
    ChangedRules,
    NoPlan,
    PartialPlan,
    Blocked(usize),
    UnknownProvider(usize),
    FailedCheck(usize),
    Failure(usize),
    SideEffect(usize),
    Unmanaged(usize),
    Destroy(ChangeId),
    Needless(ChangeId),
    Note(ChangeId, usize),
    Exposure(usize),
    Policy(usize),
    Invocation(usize),
    UnrecognizedAction(ChangeId),
    /// The edits are not shown to be all that causes this change.
    NotFromEdits(ChangeId),
    StaleInput(usize),
    UnplannedUpstream(usize),
    Notice(usize),
    Moves(usize),
    DependsOnCost(usize),
}

impl Finding {
    pub fn new(kind: FindingKind, certain: bool, observation: Observation) -> Finding {
        Finding { kind, question: None, certain, observation }
    }

    pub fn not_checked(question: Option<FindingKind>, observation: Observation) -> Finding {
        Finding { kind: FindingKind::NotChecked, question, certain: false, observation }
    }

    /// Whether it is of this kind, or says that one of this kind could not be ruled out.
    pub fn may_be(&self, kind: FindingKind) -> bool {
        self.kind == kind || self.question == Some(kind)
    }
}

//! What a report says of its stack's place in the run.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::input::plan::Owner;
use crate::redact::{Label, Path};

/// What one stack needs of the others.
#[derive(Debug, Default)]
pub struct Needs {
    pub stale_inputs: Vec<StaleInput>,
    /// The stacks of the run that it reads, and that have no whole plan.
    pub unplanned: Vec<Label>,
    /// Why it may read more than was found. These are not redacted yet.
    pub problems: Vec<String>,
}

/// An output of another stack, for which this plan has another value than the apply of that stack will leave.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct StaleInput {
    /// The label of the other stack.
    pub upstream: Label,
    /// Its output, or the attribute that a data source reads.
    pub output: Label,
    pub kind: StaleKind,
    pub certainty: Certainty,
    /// A stand-in is from `defaults`, and not from `mock_outputs`.
    #[serde(skip)]
    pub is_default: bool,
    /// The variables or the data source through which it comes in.
    pub through: Vec<Label>,
    /// The resources whose arguments it goes into. An address without its instance key means that the set of instances
    /// changes.
    pub reaches: Vec<Label>,
    /// Those that it goes into if another resource is replaced, or through what we cannot work out.
    pub may_reach: Vec<Label>,
    /// What the next plan does to those besides an update, the worst first. A resource that is not listed may still be
    /// replaced, since not every argument is known to force a replacement.
    pub next_steps: Vec<NextStep>,
    /// The names of this stack's outputs that it may go into.
    pub outputs: Vec<Label>,
    /// False where some source is not at hand, so that it may reach more.
    pub fully_traced: bool,
    /// For a stand-in: the planned values that are made from it.
    #[serde(skip)]
    pub places: Vec<(Owner, Path)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StaleKind {
    /// The plan has a value from `mock_outputs` or `defaults`.
    StandIn,
    Changes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Possible,
    Likely,
    Certain,
}

/// What a stack's next plan does because of a stale input.
#[derive(Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct NextStep {
    pub action: NextAction,
    pub certainty: Certainty,
    /// An object, or for instances their resource or module.
    pub address: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NextAction {
    /// It may add others too.
    DestroyInstances,
    Replace,
    AddInstances,
}

impl NextStep {
    /// Sorts the worst first, and drops what is said twice.
    pub fn ranked<T: Borrow<NextStep>>(mut steps: Vec<T>) -> Vec<T> {
        let key = |step: &NextStep| (step.action, Reverse(step.certainty), step.address.clone());
        steps.sort_by_cached_key(|step| key(step.borrow()));
        let mut seen = BTreeSet::new();
        steps.retain(|step| seen.insert((step.borrow().action, step.borrow().address.clone())));
        steps
    }
}

/// Why a stack of the run has no plan to show. In a report, `T` is a `Label`.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[schemars(description = "Why a stack has no plan to show.")]
pub struct Missing<T = String> {
    pub kind: Gone,
    /// For a plan that cannot be read: what is wrong with it.
    pub reason: Option<T>,
    /// For a stack that was skipped: the one that failed.
    pub after: Option<T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gone {
    Failed,
    Skipped,
    Unreadable,
    /// The run report says that it was planned.
    NotFound,
    Excluded,
}

impl Missing {
    pub fn of(kind: Gone) -> Missing {
        Missing { kind, reason: None, after: None }
    }
}

impl StaleInput {
    pub fn is_stand_in(&self) -> bool {
        self.kind == StaleKind::StandIn
    }

    /// Whether the next plan may destroy or replace an object because of it.
    pub fn may_destroy(&self) -> bool {
        self.next_steps.iter().any(|step| step.action != NextAction::AddInstances)
    }

    /// All the resources that it may go into.
    pub fn resources(&self) -> impl Iterator<Item = &Label> {
        self.reaches.iter().chain(&self.may_reach)
    }
}

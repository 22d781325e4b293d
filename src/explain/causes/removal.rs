//! Why an object is destroyed or forgotten.

use super::model::Removal;
use super::note::Note;
use crate::input::plan::{Action, ActionReason, Plan, ResourceChange};
use crate::redact::Secrets;

pub fn reason(plan: &Plan, change: &ResourceChange, secrets: &Secrets) -> Option<Removal> {
    match &change.reason {
        _ if change.deposed.is_some() => Some(Removal::Deposed),
        _ if change.action == Action::Forget => Some(Removal::Forgotten),
        Some(ActionReason::Other(name)) => Some(Removal::Reason(ActionReason::Other((*secrets.label(name)).into()))),
        Some(known) => Some(Removal::Reason(known.clone())),
        None => plan.plans_nothing.then_some(Removal::DestroyPlan),
    }
}

/// With `-target` on one instance of a module, Terraform also lists what other instances lose.
pub fn may_be_left_alone(change: &ResourceChange) -> Option<Note> {
    (change.reason == Some(ActionReason::NoModule)).then_some(Note::MayBeLeftAlone)
}

//! Notes on each change the provider actions that it triggers.

use foldhash::HashMap;

use super::model::Cause;
use super::note::Note;
use crate::base::address::Str;
use crate::input::plan::Plan;
use crate::redact::{Label, Secrets};

pub(super) fn add_notes(plan: &Plan, causes: &mut [Option<Cause>], secrets: &Secrets) {
    let mut by_trigger: HashMap<&Str, Vec<Label>> = HashMap::default();
    for invocation in plan.invocations.iter().filter(|invocation| invocation.deferred.is_none()) {
        if let Some((address, _)) = &invocation.trigger {
            by_trigger.entry(address).or_default().push(secrets.address(&invocation.address));
        }
    }
    for (change, cause) in plan.changes.iter().zip(causes).filter(|(change, _)| change.deposed.is_none()) {
        if let Some(cause) = cause
            && let Some(actions) = by_trigger.remove(&change.address)
        {
            cause.notes.push(Note::TriggersActions { actions });
        }
    }
}

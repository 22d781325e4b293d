//! Tells whether a stale input does more to a subject than an update: whether the next plan replaces it, or adds or
//! destroys instances of it.

use foldhash::HashSet;

use super::exports::compare;
use super::model::NextAction;
use super::trial_rules::forces_replacement;
use crate::base::compare::{Formulas, Verdict};
use crate::base::value::Value;
use crate::eval::trial::Subject;
use crate::input::plan::Plan;

/// What one subject measures in the three trials.
pub struct Measured<'a> {
    pub planned: &'a Value,
    /// With the new output, holes and all.
    pub new: &'a Value,
    /// With made-up values in those holes.
    pub sampled: &'a Value,
}

/// The action, and whether it follows for certain from the new output. None where no more than an update is known of.
pub fn find(plan: &Plan, subject: &Subject, values: &Measured, formulas: &mut Formulas) -> Option<(NextAction, bool)> {
    let instance = match subject {
        Subject::ResourceKeys(_) | Subject::CallKeys(_) => return Some(of_instances(values.planned, values.new)),
        // What this plan creates would only be created with the other value.
        Subject::Change(id, ()) if !plan.change(*id).action.creates() => &plan.change(*id).instance,
        Subject::State(at) => &plan.state[*at].instance,
        _ => return None,
    };
    let names = values.planned.entries().iter().chain(values.new.entries()).map(|(name, _)| name);
    let forcing = names.filter(|name| forces_replacement(&instance.resource, name) == Some(true));
    let altered = forcing.filter(|name| !formulas.read_alike(values.planned.field(name), values.new.field(name)));
    let differs = |name: &str| compare(values.sampled.field(name), values.planned.field(name)) == Verdict::Different;
    altered.map(|name| differs(name)).max().map(|is_certain| (NextAction::Replace, is_certain))
}

/// The values are those of a `count` or an `enabled`, or the keys of a `for_each`.
fn of_instances(old: &Value, new: &Value) -> (NextAction, bool) {
    match (keys(old), keys(new)) {
        (Some(old), Some(new)) if old.is_subset(&new) => (NextAction::AddInstances, new.len() > old.len()),
        (Some(_), Some(_)) => (NextAction::DestroyInstances, true),
        (Some(old), None) if old.is_empty() => (NextAction::AddInstances, false),
        _ => (NextAction::DestroyInstances, false),
    }
}

fn keys(repetition: &Value) -> Option<HashSet<String>> {
    let numbered = |count: usize| (0..count).map(|index| index.to_string()).collect();
    match repetition.unmarked() {
        Value::Bool(is_enabled) => Some(numbered(usize::from(*is_enabled))),
        Value::Number(count) => count.as_index().filter(|count| *count <= super::limits::MAX_COUNT).map(numbered),
        Value::Sequence(_) => repetition.items().iter().map(|key| Some(key.as_str()?.to_string())).collect(),
        _ => None,
    }
}

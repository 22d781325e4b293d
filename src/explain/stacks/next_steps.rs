//! Tells whether a stale input does more to a subject than an update: whether the next plan replaces it, or adds or
//! destroys instances of it.

use foldhash::{HashMap, HashSet};

use super::exports::compare;
use super::limits::MAX_COUNT;
use super::model::NextAction;
use super::trial_rules::forces_replacement;
use crate::base::address::{Instance, ModuleStep, Step};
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

/// The keys of a block's instances. An instance without one has the key None.
type KeySet = HashSet<Option<Step>>;

/// Goes through the subjects that one output reaches, each block before its instances.
#[derive(Default)]
pub struct NextStepFinder {
    /// For each block whose instances change: its new keys, if they are known.
    new_keys: HashMap<Subject, Option<KeySet>>,
    formulas: Formulas,
}

impl NextStepFinder {
    /// The action, and whether it follows for certain from the new output. None if no more than an update is known of.
    pub fn find(&mut self, plan: &Plan, subject: &Subject, values: &Measured) -> Option<(NextAction, bool)> {
        match subject {
            Subject::ResourceKeys(_) | Subject::CallKeys(_) => self.of_block(subject, values),
            // What this plan creates would only be created with the other value.
            Subject::Change(id, ()) if plan.change(*id).action.creates() => None,
            Subject::Change(id, ()) => self.of_object(&plan.change(*id).instance, values),
            Subject::State(at) => self.of_object(&plan.state[*at].instance, values),
            _ => None,
        }
    }

    fn of_block(&mut self, block: &Subject, values: &Measured) -> Option<(NextAction, bool)> {
        let (old, new) = (keys(values.planned), keys(values.new));
        let step = match (&old, &new) {
            (Some(old), Some(new)) if old == new => None,
            (Some(old), Some(new)) if old.is_subset(new) => Some((NextAction::AddInstances, true)),
            (Some(_), Some(_)) => Some((NextAction::DestroyInstances, true)),
            (Some(old), None) if old.is_empty() => Some((NextAction::AddInstances, false)),
            _ => Some((NextAction::DestroyInstances, false)),
        };
        self.new_keys.insert(block.clone(), new);
        step
    }

    fn of_object(&mut self, instance: &Instance, values: &Measured) -> Option<(NextAction, bool)> {
        let stays = self.stays(instance);
        let (old, formulas) = (values.planned, &mut self.formulas);
        let names = old.entries().iter().chain(values.new.entries()).map(|(name, _)| name);
        let forcing = names.filter(|name| forces_replacement(&instance.resource, name) == Some(true));
        let altered = forcing.filter(|name| !formulas.read_alike(old.field(name), values.new.field(name)));
        let differs =
            altered.map(|name| compare(values.sampled.field(name), old.field(name)) == Verdict::Different).max()?;
        // An instance that is destroyed is told with its block.
        (stays != Some(false)).then_some((NextAction::Replace, differs && stays.is_some()))
    }

    /// Whether its resource and its modules keep their instances that hold it. None if that is not known.
    fn stays(&self, instance: &Instance) -> Option<bool> {
        let calls = instance.module.iter().enumerate().map(|(depth, step)| {
            let call = ModuleStep { call: step.call.clone(), key: None };
            (Subject::CallKeys([&instance.module[..depth], &[call]].concat()), &step.key)
        });
        let resource = (Subject::ResourceKeys(Instance { key: None, ..instance.clone() }), &instance.key);
        let changing = calls.chain([resource]).filter_map(|(block, key)| Some((self.new_keys.get(&block)?, key)));
        let answers = Vec::from_iter(changing.map(|(keys, key)| Some(keys.as_ref()?.contains(key))));
        if answers.contains(&Some(false)) { Some(false) } else { (!answers.contains(&None)).then_some(true) }
    }
}

/// `repetition` is the value of a `count` or an `enabled`, or the keys of a `for_each`.
fn keys(repetition: &Value) -> Option<KeySet> {
    match repetition.unmarked() {
        Value::Bool(is_enabled) => Some(is_enabled.then_some(None).into_iter().collect()),
        Value::Number(count) => {
            let count = count.as_index().filter(|count| *count <= MAX_COUNT)?;
            Some((0..count).map(|index| Some(Step::Index(index))).collect())
        }
        Value::Sequence(keys) => {
            keys.iter().map(|key| Some(Some(Step::Key(key.unmarked().as_str()?.clone())))).collect()
        }
        _ => None,
    }
}

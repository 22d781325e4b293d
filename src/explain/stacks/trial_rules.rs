//! What a trial measures of a stack, and what a reference sees of an object whose arguments the other inputs alter.
//!
//! Unlike blame, this compares all arguments of all objects, since the plan does not say which of them will change.
//! An altered argument gets its other value. If that may replace the object, its other attributes become holes.

use super::exports::compare;
use crate::base::address::{Instance, Mode, ModuleStep, ResourceName, Step, Str};
use crate::base::compare::{Fingerprint, Verdict};
use crate::base::providers::{self, Fact};
use crate::base::value::Value;
use crate::eval::trial::{
    ObjectInputs, ProviderBlock, Referenced, Subject, Trial, TrialRules, ignored_paths, without_paths,
};
use crate::eval::{Context, Evaluator, ModuleInstance, ObjectId};
use crate::explain::forecast::sample_like;
use crate::input::config::Module;
use crate::input::plan::Plan;

/// The name under which an object's triggers are listed among its arguments. No argument can be called so.
const TRIGGERS: &str = "(replace_triggered_by)";

pub struct StackRules<'a> {
    pub plan: &'a Plan,
    /// An object that is sure to be replaced gets a made-up id in the place of a hole, so that what takes it is seen to
    /// differ.
    pub makes_samples: bool,
}

impl TrialRules for StackRules<'_> {
    type Aspect = ();
    type Measurement = Value;
    type Details = ();

    fn measure(trial: &Trial<Self>, evaluator: &mut Evaluator, subject: &Subject) -> Value {
        match subject {
            Subject::Change(id, ()) if trial.rules.plan.change(*id).action.removes() => Value::NULL,
            _ => trial.value(evaluator, subject).unwrap_or_default(),
        }
    }

    fn inputs(trial: &Trial<Self>, evaluator: &mut Evaluator, id: ObjectId) -> Option<ObjectInputs<()>> {
        let (plan, instance) = (trial.rules.plan, id.instance(trial.rules.plan));
        let mut written = evaluator.arguments(instance).unwrap_or_default();
        // The `lifecycle` block only matters to an object that exists already and stays.
        let is_created = matches!(id, ObjectId::Change(id) if plan.change(id).action.creates());
        if !is_created && let Some(triggers) = evaluator.triggers(instance) {
            written = without_paths(written, ignored_paths(evaluator.context().root, instance));
            written = Value::object(written.entries().iter().cloned().chain([(TRIGGERS.into(), triggers)]));
        }
        Some(ObjectInputs { fingerprint: trial.fingerprint(&written), written, details: () })
    }

    /// References from plan JSON may lead round in a circle. The object then counts as altered, so that nothing is
    /// missed.
    fn inputs_in_circle() -> Option<ObjectInputs<()>> {
        Some(ObjectInputs { written: Value::NULL, fingerprint: Fingerprint::default(), details: () })
    }

    fn referenced(trial: &Trial<Self>, id: ObjectId, planned: Option<Value>) -> Referenced {
        let Some(mut object) = planned else { return Referenced::Fixed(None) };
        // An attribute that repeats an argument may be unknown as a whole. The argument shows which part of it is read.
        for mirror in providers::about(&id.instance(trial.rules.plan).resource).mirrors().filter(|it| !it.merged) {
            if object.field(mirror.copy).has_hole() {
                object = object.map_at(&[Step::key(mirror.copy)], &|_| object.field(mirror.argument).clone());
            }
        }
        Referenced::UnlessAltered(Some(object))
    }

    fn altered(
        trial: &Trial<Self>,
        id: ObjectId,
        planned: Option<Value>,
        was: &ObjectInputs<()>,
        now: &ObjectInputs<()>,
    ) -> Option<Value> {
        let (resource, old, new) = (&id.instance(trial.rules.plan).resource, &was.written, &now.written);
        let (knowledge, mut formulas) = (providers::about(resource), trial.formulas());
        let names = old.entries().iter().chain(new.entries()).map(|(name, _)| name);
        let altered: Vec<&Str> = names.filter(|name| !formulas.read_alike(old.field(name), new.field(name))).collect();
        let forces_replacement = |name: &Str| forces_replacement(resource, name);
        let differs = |name: &Str| compare(new.field(name), old.field(name)) == Verdict::Different;
        let is_kept = altered.iter().all(|name| forces_replacement(name) == Some(false));
        let gets_samples = trial.rules.makes_samples
            && altered.iter().any(|name| forces_replacement(name) == Some(true) && differs(name));
        let mut attribute = |name: &Str, value: &Value| {
            let argument = knowledge.mirrored_by(name).unwrap_or(name);
            let is_made_anew = || knowledge.derivations(name).any(|it| matches!(it, Fact::Generated | Fact::Picked));
            if !old.field(argument).is_null() || !new.field(argument).is_null() {
                formulas.overlay(value, old.field(argument), new.field(argument))
            } else if is_kept || argument != &**name || matches!(value, Value::Hole(_)) {
                // It stays. Or it is unknown already, and the apply passes on whatever it becomes.
                value.clone()
            } else if gets_samples
                && is_made_anew()
                && let Some(sample) = sample_like(value)
            {
                sample
            } else {
                now.fingerprint.hole()
            }
        };
        Some(Value::object(planned?.entries().iter().map(|(name, value)| (name.clone(), attribute(name, value)))))
    }

    /// Another input may add or remove instances.
    fn follows_repetitions(&self) -> bool {
        true
    }
}

/// Whether another value of this argument, or of the object's triggers, replaces it. None if that is not known.
pub fn forces_replacement(resource: &ResourceName, argument: &str) -> Option<bool> {
    match resource.mode {
        Mode::Managed if argument == TRIGGERS => Some(true),
        Mode::Managed => providers::about(resource).forces_replacement(argument),
        _ => None,
    }
}

/// All the parts of a stack that an input can reach.
pub fn subjects(context: Context) -> Vec<Subject> {
    let mut all = Vec::new();
    add_subjects(context.root, Some(context.inventory.root), &[], &mut all);
    let providers = context.root.providers.keys().map(|name| ProviderBlock { module: Vec::new(), name: name.clone() });
    all.extend(providers.map(Subject::Provider));
    all.extend((0..context.inventory.plan.outputs.len()).map(Subject::Output));
    all
}

fn add_subjects(module: &Module, planned: Option<&ModuleInstance>, path: &[ModuleStep], all: &mut Vec<Subject>) {
    for (name, resource) in module.resources.iter().filter(|(name, _)| name.mode == Mode::Managed) {
        if resource.repetition.is_some() {
            all.push(Subject::ResourceKeys(Instance { module: path.to_vec(), resource: name.clone(), key: None }));
        }
        let members = planned.and_then(|planned| planned.resources.get(name)).into_iter().flatten();
        all.extend(members.map(|member| match *member {
            ObjectId::Change(id) => Subject::Change(id, ()),
            ObjectId::State(position) => Subject::State(position),
        }));
    }
    for (name, call) in &module.calls {
        let inner = |key| [path, &[ModuleStep { call: name.clone(), key }]].concat();
        let instances = planned.and_then(|planned| planned.calls.get(name));
        if call.repetition.is_some() {
            all.push(Subject::CallKeys(inner(None)));
        } else if instances.is_none() {
            add_subjects(&call.module, None, &inner(None), all);
        }
        for (key, instance) in instances.into_iter().flatten() {
            add_subjects(&call.module, Some(instance), &inner((*key).clone()), all);
        }
    }
}

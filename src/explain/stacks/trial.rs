//! Evaluates a stack with other inputs than it was planned with.
//!
//! A reference reads the plan, but for what those inputs alter: an argument gets its other value, and what the
//! provider would make anew becomes a hole or a made-up value.

use std::cell::RefCell;

use foldhash::HashMap;

use super::exports::compare;
use super::subjects::StackSubject;
use crate::base::address::{Instance, Mode, Step, Str};
use crate::base::compare::{Formulas, Verdict};
use crate::base::providers::{self, Fact, Knowledge};
use crate::base::value::Value;
use crate::eval::{Context, Evaluator, Hypothesis, Input, ResourceInstance};
use crate::explain::forecast::sample_like;

/// A key of our own among the arguments. No argument can be called so.
const TRIGGERS: &str = "(replace_triggered_by)";

/// Other inputs than the planned ones.
#[derive(Default)]
pub struct OtherInputs {
    pub variables: HashMap<Str, Value>,
    /// The attributes that data sources give otherwise, by position in the plan's `state`.
    pub reads: HashMap<usize, Value>,
    /// Whether a new object gets made-up values.
    pub is_sampled: bool,
    /// Terragrunt's blocks that would differ, such as `generate`. Any provider's settings may then differ too.
    pub altered_blocks: Vec<&'static str>,
}

/// What the configuration gave in one trial.
#[derive(Default)]
pub struct TrialResult {
    /// For each subject.
    pub values: Vec<Value>,
    /// The arguments, by the address of the instance in memory.
    written: HashMap<*const Instance, Value>,
}

struct StackTrial<'a> {
    supposed: &'a OtherInputs,
    /// None for the trial that supposes nothing.
    planned: Option<&'a TrialResult>,
    written: RefCell<HashMap<*const Instance, Value>>,
    formulas: RefCell<Formulas>,
}

pub fn run<'a>(
    context: Context<'a>,
    subjects: &[StackSubject<'a>],
    supposed: &'a OtherInputs,
    planned: Option<&'a TrialResult>,
) -> TrialResult {
    let trial = StackTrial { supposed, planned, written: RefCell::default(), formulas: RefCell::default() };
    let mut evaluator = Evaluator::supposing(context, &trial);
    let values = subjects.iter().map(|subject| trial.measure(&mut evaluator, subject).unwrap_or_default()).collect();
    drop(evaluator);
    TrialResult { values, written: trial.written.into_inner() }
}

impl StackTrial<'_> {
    fn measure<'a>(&self, evaluator: &mut Evaluator<'a>, subject: &StackSubject<'a>) -> Option<Value> {
        let plan = evaluator.context().inventory.plan;
        match subject {
            StackSubject::Object(ResourceInstance::Change(id)) if plan.change(*id).action.removes() => None,
            StackSubject::Object(member) => Some(self.written(evaluator, *member)),
            StackSubject::Instances(instance) => evaluator.repetition(instance).map(keys),
            StackSubject::Call(path) => evaluator.call_repetition(path).map(keys),
            StackSubject::Provider(key) => evaluator.provider(&[], key, &|_| true),
            StackSubject::Output(at) => evaluator.root_output(&plan.outputs[*at].name).map(|written| written.value()),
        }
    }

    fn written<'a>(&self, evaluator: &mut Evaluator<'a>, member: ResourceInstance<'a>) -> Value {
        let context = evaluator.context();
        let instance = context.inventory.instance(member);
        if let Some(done) = self.written.borrow().get(&std::ptr::from_ref(instance)) {
            return done.clone();
        }
        // References from plan JSON may lead round in a circle.
        self.written.borrow_mut().insert(instance, Value::NULL);
        let mut arguments = evaluator.arguments(instance).unwrap_or_default();
        let stays =
            !matches!(member, ResourceInstance::Change(id) if context.inventory.plan.change(id).action.creates());
        if let Some(lifecycle) = context.root.resource(instance).and_then(|it| it.lifecycle.as_ref()).filter(|_| stays)
        {
            arguments = lifecycle.ignore_changes.iter().fold(arguments, |all, path| all.map_at(path, &|_| Value::NULL));
            let triggers = lifecycle.replace_triggered_by.iter().filter_map(|it| evaluator.within(instance, &it.expr));
            let triggers = (TRIGGERS.into(), Value::tuple(triggers.collect::<Vec<_>>()));
            arguments = Value::object(arguments.entries().iter().cloned().chain([triggers]));
        }
        self.written.borrow_mut().insert(instance, arguments.clone());
        arguments
    }

    /// `object`, as it would be if `new` were written in the place of `old`.
    fn altered(&self, instance: &Instance, knowledge: &Knowledge, object: &Value, old: &Value, new: &Value) -> Value {
        let formulas = &mut *self.formulas.borrow_mut();
        let names = old.entries().iter().chain(new.entries()).map(|(name, _)| name);
        let edited: Vec<&Str> = names.filter(|name| !formulas.read_alike(old.field(name), new.field(name))).collect();
        let forces = |name: &Str| match instance.resource.mode {
            Mode::Managed if &**name == TRIGGERS => Some(true),
            Mode::Managed => knowledge.forces_replacement(name),
            _ => None,
        };
        let is_kept = edited.iter().all(|name| forces(name) == Some(false));
        let differs = |old, new| compare(new, old) == Verdict::Different;
        let is_new = self.supposed.is_sampled
            && edited.iter().any(|name| forces(name) == Some(true) && differs(old.field(name), new.field(name)));
        let hole = formulas.of(new).hole();
        Value::object(object.entries().iter().map(|(name, value)| {
            let argument = knowledge.mirrored_by(name).unwrap_or(name);
            let is_written = [old, new].iter().any(|side| !side.field(argument).is_null());
            let is_made_anew = || knowledge.derivations(name).any(|it| matches!(it, Fact::Generated | Fact::Picked));
            let value = match value {
                // It takes whatever the apply gives it, so nothing is stale there.
                Value::Hole(_) if !is_written => value.clone(),
                _ if is_written => formulas.overlay(value, old.field(argument), new.field(argument)),
                _ if is_kept || !is_written && argument != &**name => value.clone(),
                _ if is_new && is_made_anew() => sample_like(value).unwrap_or_else(|| hole.clone()),
                _ => hole.clone(),
            };
            (name.clone(), value)
        }))
    }
}

impl Hypothesis for StackTrial<'_> {
    fn object<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        member: ResourceInstance<'a>,
        planned: Option<Value>,
    ) -> Option<Value> {
        let inventory = evaluator.context().inventory;
        let (instance, mut object) = (inventory.instance(member), planned?);
        let knowledge = providers::about(&instance.resource);
        // An unknown copy would hide which part of it is read.
        for mirror in knowledge.mirrors().filter(|mirror| !mirror.merged) {
            let argument = object.field(mirror.argument).clone();
            object = object
                .map_at(&[Step::key(mirror.copy)], &|copy| if copy.has_hole() { &argument } else { copy }.clone());
        }
        if let ResourceInstance::State(resource) = member
            && let Some(attributes) =
                inventory.plan.state.element_offset(resource).and_then(|at| self.supposed.reads.get(&at))
        {
            for (name, value) in attributes.entries() {
                object = object.map_at(&[Step::Key(name.clone())], &|_| value.clone());
            }
        }
        let now = self.written(evaluator, member);
        let was = self.planned.and_then(|planned| planned.written.get(&std::ptr::from_ref(instance)));
        let is_same = |was: &&Value| self.formulas.borrow_mut().read_alike(was, &now);
        Some(
            was.filter(|was| !is_same(was))
                .map_or(object.clone(), |was| self.altered(instance, &knowledge, &object, was, &now)),
        )
    }

    fn input(&self, input: Input) -> Option<Value> {
        let Input::RootVariable(name) = input else { return None };
        self.supposed.variables.get(name).cloned()
    }

    fn follows_repetitions(&self) -> bool {
        true
    }
}

/// What decides the instances, of a `count` or a `for_each`.
fn keys(repetition: Value) -> Value {
    match repetition.unmarked() {
        Value::Object(entries) => Value::tuple(entries.iter().map(|(key, _)| Value::String(key.clone()))),
        _ => repetition,
    }
}

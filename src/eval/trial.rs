//! A trial: one evaluation with something else supposed than what was planned.
//!
//! ```hcl
//! resource "random_pet" "web" { prefix = var.env }
//! output "name" { value = random_pet.web.id }
//! ```
//!
//! A first trial overrides nothing, and records the arguments of each object as its [`Baseline`]. A second overrides
//! `var.env`. When the output refers to the pet, the trial sees that `prefix` differs from the baseline, and yields the
//! planned object with the other `prefix` and a hole for its `id`. So the output differs too, and a difference travels
//! down any chain of references. An object with the arguments of the baseline is read from the plan as it is.
//!
//! What is supposed comes as [`TrialOverrides`], or as other source in the [`Context`]. A stage's [`TrialRules`] say
//! which of an object's arguments count, and what becomes of the object when they differ.

use std::cell::{RefCell, RefMut};
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Context, DeclarationId, Evaluator, Hypothesis, Input, LocalId, ObjectId};
use crate::base::address::{Instance, ModuleStep, Step, Str};
use crate::base::compare::{Fingerprint, Formulas};
use crate::base::stack;
use crate::base::value::{ChangeId, Value};
use crate::input::config::{Module, Reference, Repetition, Resource, join_dir};
use crate::input::plan::Owner;

/// A part of the configuration that a trial can be asked about. A stage may ask about several aspects of a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject<Aspect = ()> {
    Change(ChangeId, Aspect),
    /// An object that has no change. Holds a position in the plan's `state`.
    State(usize),
    /// Holds a position in the plan's `outputs`.
    Output(usize),
    /// The settings of a provider.
    Provider(ProviderBlock),
    /// What decides which instances a resource has, in one instance of its module.
    ResourceKeys(Instance),
    /// What decides which instances the last of these calls has.
    CallKeys(Vec<ModuleStep>),
    /// What the last of these calls passes to its module.
    CallInputs(Vec<ModuleStep>),
    /// The `source` and `version` of the last of these calls.
    CallSource(Vec<ModuleStep>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProviderBlock {
    pub module: Vec<ModuleStep>,
    /// With any alias after a dot.
    pub name: Str,
}

/// What a trial takes in the place of the planned inputs.
#[derive(Default)]
pub struct TrialOverrides {
    /// The values of the root module's variables.
    pub variables: HashMap<Str, Value>,
    /// By position in the plan's `state`, an object with the attributes that a data source gives otherwise.
    pub reads: HashMap<usize, Value>,
    /// Each of these, and the text of this file, becomes a hole.
    pub unknown_locals: HashSet<LocalId>,
    pub unknown_variables: HashSet<DeclarationId>,
    pub unknown_file: Option<Str>,
}

/// What the configuration gives one object in one trial.
pub struct ObjectInputs<Details> {
    /// Its evaluated arguments, as far as they count.
    pub written: Value,
    /// Of all that counts. The object is altered if this differs from the baseline's.
    pub fingerprint: Fingerprint,
    pub details: Details,
}

type SharedInputs<Details> = Arc<ObjectInputs<Details>>;

/// The inputs of each object that a trial has evaluated. Later trials compare theirs with these.
pub struct Baseline<Details>(HashMap<ObjectId, SharedInputs<Details>>);

pub struct TrialResult<Measurement, Details> {
    /// One for each subject.
    pub measurements: Vec<Measurement>,
    pub baseline: Baseline<Details>,
}

/// How a trial treats a reference to an object. Each holds None for an object that does not exist.
pub enum Referenced {
    /// The reference sees this, whatever the object's inputs are.
    Fixed(Option<Value>),
    /// It sees this if the inputs are those of the baseline, and else what [`TrialRules::altered`] makes of it.
    UnlessAltered(Option<Value>),
}

/// What each stage decides for itself.
pub trait TrialRules: Sized {
    type Aspect;
    type Measurement;
    /// What the stage records of an object besides its arguments.
    type Details;

    fn measure(trial: &Trial<Self>, evaluator: &mut Evaluator, subject: &Subject<Self::Aspect>) -> Self::Measurement;

    /// Evaluates the inputs of an object. None for one that is never altered.
    fn inputs(trial: &Trial<Self>, evaluator: &mut Evaluator, id: ObjectId) -> Option<ObjectInputs<Self::Details>>;

    /// What stands for those inputs while they are evaluated, in case references lead round in a circle.
    fn inputs_in_circle() -> Option<ObjectInputs<Self::Details>> {
        None
    }

    fn referenced(trial: &Trial<Self>, id: ObjectId, planned: Option<Value>) -> Referenced;

    /// What a reference sees of an object whose inputs are `now`, and `was` in the baseline.
    fn altered(
        trial: &Trial<Self>,
        id: ObjectId,
        planned: Option<Value>,
        was: &ObjectInputs<Self::Details>,
        now: &ObjectInputs<Self::Details>,
    ) -> Option<Value>;

    /// These two are as in [`Hypothesis`].
    fn follows_repetitions(&self) -> bool;

    fn sees_as_terraform(&self) -> bool {
        false
    }
}

pub struct Trial<'t, Rules: TrialRules> {
    pub rules: Rules,
    overrides: &'t TrialOverrides,
    /// None for the trial that makes it.
    pub baseline: Option<&'t Baseline<Rules::Details>>,
    evaluated: RefCell<HashMap<ObjectId, Option<SharedInputs<Rules::Details>>>>,
    formulas: RefCell<Formulas>,
}

/// Runs one trial, and measures each subject in it.
pub fn run<'s, Rules: TrialRules<Aspect: 's>>(
    context: Context,
    rules: Rules,
    overrides: &TrialOverrides,
    baseline: Option<&Baseline<Rules::Details>>,
    subjects: impl IntoIterator<Item = &'s Subject<Rules::Aspect>>,
) -> TrialResult<Rules::Measurement, Rules::Details> {
    let trial = Trial { rules, overrides, baseline, evaluated: RefCell::default(), formulas: RefCell::default() };
    let mut evaluator = Evaluator::supposing(context, &trial);
    let measurements = subjects.into_iter().map(|subject| Rules::measure(&trial, &mut evaluator, subject)).collect();
    drop(evaluator);
    let evaluated = trial.evaluated.into_inner().into_iter().filter_map(|(id, inputs)| Some((id, inputs?)));
    TrialResult { measurements, baseline: Baseline(evaluated.collect()) }
}

impl<Rules: TrialRules> Trial<'_, Rules> {
    /// The inputs of an object, which are evaluated once in each trial.
    pub fn inputs(&self, evaluator: &mut Evaluator, id: ObjectId) -> Option<SharedInputs<Rules::Details>> {
        stack::grow_if_low!(self.inputs(evaluator, id));
        if let Some(done) = self.evaluated.borrow().get(&id) {
            return done.clone();
        }
        self.evaluated.borrow_mut().insert(id, Rules::inputs_in_circle().map(Arc::new));
        let inputs = Rules::inputs(self, evaluator, id).map(Arc::new);
        self.evaluated.borrow_mut().insert(id, inputs.clone());
        inputs
    }

    /// What the configuration writes for a subject. None if it lacks the subject.
    pub fn value(&self, evaluator: &mut Evaluator, subject: &Subject<Rules::Aspect>) -> Option<Value> {
        let plan = evaluator.context().inventory.plan;
        match subject {
            Subject::Change(id, _) => Some(self.inputs(evaluator, ObjectId::Change(*id))?.written.clone()),
            Subject::State(position) => Some(self.inputs(evaluator, ObjectId::State(*position))?.written.clone()),
            Subject::Output(position) => Some(evaluator.root_output(&plan.outputs[*position].name)?.value()),
            Subject::Provider(block) => evaluator.provider(&block.module, &block.name, &|_| true),
            Subject::ResourceKeys(instance) => evaluator.repetition(instance).map(only_keys),
            Subject::CallKeys(path) => evaluator.call_repetition(path).map(only_keys),
            Subject::CallInputs(path) => evaluator.call_inputs(path),
            Subject::CallSource(path) => evaluator.computed_source(path),
        }
    }

    /// Do not evaluate anything while holding this.
    pub fn formulas(&self) -> RefMut<'_, Formulas> {
        self.formulas.borrow_mut()
    }

    pub fn fingerprint(&self, value: &Value) -> Fingerprint {
        self.formulas().of(value)
    }

    /// Whether the unknown file is the one at `path`, or lies below it.
    pub fn has_unknown_file(&self, path: &str) -> bool {
        self.overrides.unknown_file.as_ref().is_some_and(|file| Path::new(&**file).starts_with(&*join_dir(path, "")))
    }
}

impl<Rules: TrialRules> Hypothesis for Trial<'_, Rules> {
    fn object<'a>(&self, evaluator: &mut Evaluator<'a>, id: ObjectId, planned: Option<Value>) -> Option<Value> {
        let mut object = match Rules::referenced(self, id, planned) {
            Referenced::Fixed(object) => return object,
            Referenced::UnlessAltered(object) => object,
        };
        if let (ObjectId::State(position), Some(result)) = (id, &mut object)
            && let Some(attributes) = self.overrides.reads.get(&position)
        {
            for (name, value) in attributes.entries() {
                *result = result.map_at(&[Step::Key(name.clone())], &|_| value.clone());
            }
        }
        match (self.baseline.and_then(|baseline| baseline.get(id)), self.inputs(evaluator, id)) {
            (Some(was), Some(now)) if was.fingerprint.hash != now.fingerprint.hash => {
                Rules::altered(self, id, object, was, &now)
            }
            _ => object,
        }
    }

    fn input(&self, input: Input) -> Option<Value> {
        match input {
            Input::RootVariable(name) => self.overrides.variables.get(name).cloned(),
            Input::Local(id) if self.overrides.unknown_locals.contains(id) => Some(unknown()),
            Input::Variable(id) if self.overrides.unknown_variables.contains(id) => Some(unknown()),
            Input::File(path) if self.has_unknown_file(path) => Some(unknown()),
            _ => None,
        }
    }

    /// Terraform moves an object between `a` and `a[0]` by itself when a `count` comes or goes. A trial that undoes
    /// that edit has to move it back.
    fn key_of_only_object(&self, module: &Module, resource: &Resource, key: Option<Step>) -> Option<Step> {
        match (&resource.repetition, key) {
            // Without source, a `count` may have left no trace.
            (None, Some(Step::Index(0))) if module.has_source_code => None,
            (Some(Repetition::Count(_)), None) => Some(Step::Index(0)),
            (_, key) => key,
        }
    }

    fn follows_repetitions(&self) -> bool {
        self.rules.follows_repetitions()
    }

    fn sees_as_terraform(&self) -> bool {
        self.rules.sees_as_terraform()
    }
}

impl<Measurement, Details> TrialResult<Measurement, Details> {
    /// `next` is the result of the same trial for further subjects.
    pub fn followed_by(mut self, mut next: Self) -> Self {
        self.measurements.append(&mut next.measurements);
        self.baseline.0.extend(next.baseline.0);
        self
    }
}

impl<Details> Baseline<Details> {
    /// None if the trial has not evaluated the object.
    pub fn get(&self, id: ObjectId) -> Option<&ObjectInputs<Details>> {
        self.0.get(&id).map(Arc::as_ref)
    }
}

impl<Aspect> Subject<Aspect> {
    pub fn owner(&self) -> Option<Owner> {
        match self {
            Subject::Change(id, _) => Some(Owner::Change(*id)),
            Subject::Output(position) => Some(Owner::Output(*position)),
            _ => None,
        }
    }
}

/// The hole that a trial has in the place of something that it supposes to be unknown.
pub fn unknown() -> Value {
    Fingerprint::default().hole()
}

/// The paths that the `ignore_changes` of an instance's resource names.
pub fn ignored_paths<'m>(root: &'m Module, instance: &Instance) -> &'m [Reference] {
    let lifecycle = root.resource(instance).and_then(|resource| resource.lifecycle.as_ref());
    lifecycle.map_or(&[], |lifecycle| &lifecycle.ignore_changes)
}

/// `written` with null at each of these paths.
pub fn without_paths<'p>(written: Value, paths: impl IntoIterator<Item = &'p Reference>) -> Value {
    written.map_at_each(&Vec::from_iter(paths.into_iter().map(|path| &path[..])), &|_| Value::NULL)
}

/// The values of a map do not decide which instances it gives.
fn only_keys(repetition: Value) -> Value {
    match repetition.unmarked() {
        Value::Object(entries) => Value::tuple(entries.iter().map(|(key, _)| Value::String(key.clone()))),
        _ => repetition,
    }
}

#[cfg(test)]
mod tests;

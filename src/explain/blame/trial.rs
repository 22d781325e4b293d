//! Works out what each change would rest on if the source were otherwise.
//!
//! It is no second plan. A reference reads the plan, but for the parts that the other source would alter: an argument
//! gets its other value, and what the provider would make anew becomes a hole. So a difference travels down the cascade.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::existence::existence;
use super::files::Patched;
use super::focus::{Facet, Focus, Subject};
use super::imports::Imports;
use super::measure::Measure;
use super::{defaults, named_files, unknown_parts};
use crate::base::address::{Instance, Mode, ModuleStep, Step, Str, overlap};
use crate::base::compare::{Fingerprint, Formulas};
use crate::base::providers::{conventions, policy};
use crate::base::value::{ChangeId, Hole, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ResourceInstance, Written};
use crate::explain::causes::named_files::NamedFiles;
use crate::explain::causes::{Causes, LinkKind};
use crate::explain::forecast::Forecasts;
use crate::explain::trace::Walker;
use crate::input::config::{Access, Expr, Lifecycle, Reference};
use crate::input::plan::{Action, ActionReason, Plan, StateResource};

/// What one change rests on.
pub struct ChangeInputs {
    /// None if a hole decides.
    pub exists: Option<bool>,
    /// False if it is moved, and its arguments are those of its old block.
    pub has_own_block: bool,
    /// What the configuration writes for the attributes in focus.
    pub written: Value,
    /// What it takes from its provider's defaults, by the attribute that changes for it.
    pub defaults: Value,
    /// Whether it exists, and what replaces it while its values stay: a trigger, or another type.
    pub identity: Fingerprint,
    /// All but `written`.
    rest: Fingerprint,
    whole: Fingerprint,
    /// What makes it a new object.
    forcing: Fingerprint,
}

/// The trial of the head, against which the others tell what they alter.
#[derive(Default)]
pub struct Baseline {
    pub changes: HashMap<ChangeId, Arc<ChangeInputs>>,
    /// The hash of each data source's arguments, by its address in memory.
    reads: HashMap<usize, u64>,
}

/// What all trials of a plan share.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub plan: &'a Plan,
    pub causes: &'a Causes,
    pub focus: &'a Focus,
    /// None for the trial that makes it.
    pub baseline: Option<&'a Baseline>,
    /// If given, values that are forecast to stay do not carry a difference, and nor does waiting.
    pub forecasts: Option<&'a Forecasts>,
    pub viewpoint: Viewpoint,
}

/// What a trial takes the objects to be, and how closely it looks at values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Viewpoint {
    Planned,
    /// As planned, but a value is unknown wherever it is to Terraform.
    Terraform,
    /// The objects are as in the state, so the result can be compared with an old value.
    State,
    /// Managed objects stay as planned. A data source or a local that only the head has is gone with its edit.
    Declarations,
}

impl Baseline {
    /// Whether a data source has other arguments in the two trials, or other files.
    pub fn reads_otherwise(&self, other: &Baseline, read: &StateResource) -> bool {
        let key = std::ptr::from_ref(read).addr();
        self.reads.get(&key) != other.reads.get(&key)
    }
}

/// What a trial supposes besides its source.
#[derive(Default)]
pub struct Supposed<'a> {
    pub variables: HashMap<Str, Value>,
    pub files: Option<&'a Patched<'a>>,
    /// Changes that lose a cause of their own, at a path or as a whole.
    pub relieved: HashMap<ChangeId, Vec<&'a [Step]>>,
    /// Whether to put a hole in the place of an input.
    pub probe: Option<&'a dyn Fn(Input) -> bool>,
}

pub struct Trial<'a> {
    setup: Setup<'a>,
    supposed: Supposed<'a>,
    /// None while one is being worked out.
    footings: RefCell<HashMap<ChangeId, Option<Arc<ChangeInputs>>>>,
    reads: RefCell<HashMap<usize, u64>>,
    /// By the list of changes that several reads wait for.
    waits: RefCell<HashMap<*const ChangeId, Fingerprint>>,
    formulas: RefCell<Formulas>,
    imports: OnceCell<Imports>,
}

impl ChangeInputs {
    /// In how many places it lets in every address.
    pub fn openings(&self, plan: &Plan, id: ChangeId) -> usize {
        fn count(value: &Value, is_open: &dyn Fn(&str) -> bool) -> usize {
            let inner = value.unmarked().children().map(|child| count(child, is_open));
            usize::from(value.as_str().is_some_and(|text| is_open(text))) + inner.sum::<usize>()
        }
        let (knowledge, planned) = (plan.change(id).knowledge(), &plan.change(id).after);
        let text_of = |name: &str| planned.field(name).as_str().map(|text| &**text);
        let arguments = self.written.entries().iter();
        arguments.map(|(name, value)| count(value, &|text| knowledge.admits_all(name, text, text_of))).sum()
    }
}

impl<'a> Trial<'a> {
    pub fn new(setup: Setup<'a>, supposed: Supposed<'a>) -> Self {
        let (footings, reads, waits, formulas, imports) = Default::default();
        Trial { setup, supposed, footings, reads, waits, formulas, imports }
    }

    /// What it has worked out so far.
    pub fn into_baseline(self) -> Baseline {
        let changes = self.footings.into_inner().into_iter().filter_map(|(id, footing)| Some((id, footing?)));
        Baseline { changes: changes.collect(), reads: self.reads.into_inner() }
    }

    pub fn measure(&self, evaluator: &mut Evaluator, subject: &Subject) -> Measure {
        let (plan, focus) = (self.setup.plan, self.setup.focus);
        let value = match subject {
            Subject::Change(id, Facet::Arguments) => return self.heeded(evaluator, *id),
            Subject::Change(id, Facet::Import) => {
                Some(self.imports.get_or_init(|| Imports::new(evaluator)).of(&plan.change(*id).instance))
            }
            Subject::Change(id, Facet::Policy) if plan.change(*id).action == Action::Create => {
                evaluator.resource(&plan.change(*id).instance, &policy::is_named_like_a_policy).map(|it| it.value())
            }
            Subject::Change(id, Facet::Address) => {
                let both = [&plan.change(*id).instance].into_iter().chain(focus.previous(*id));
                let hashes = both.map(|instance| existence(evaluator, instance, &|it| self.fingerprint(it)).1.hole());
                Some(Value::tuple(hashes))
            }
            Subject::Change(id, facet) => {
                let Some(footing) = self.footing(evaluator, *id) else { return Measure::default() };
                return match (facet, focus.policy(*id)) {
                    (Facet::Forcing, _) => self.measured(only(&footing.written, focus.forcing(*id)), footing.identity),
                    (Facet::Policy, Some(names)) => {
                        self.measured(only(&footing.written, names), Fingerprint::default())
                    }
                    (Facet::Opening, _) => {
                        let head = self.setup.baseline.and_then(|baseline| baseline.changes.get(id));
                        let opens_less =
                            head.is_some_and(|head| footing.openings(plan, *id) < head.openings(plan, *id));
                        self.measured(opens_less.into(), Fingerprint::default())
                    }
                    _ => {
                        Measure { fingerprint: footing.whole, value: footing.written.clone(), rest: footing.rest.hash }
                    }
                };
            }
            Subject::Output(at) => {
                let written = evaluator.root_output(&plan.outputs[*at].name);
                written.map(|written| self.as_seen(evaluator, written.value()))
            }
            Subject::Inputs(calls) => inputs(evaluator, calls),
            Subject::Source(calls) => evaluator.computed_source(calls),
            Subject::Provider((module, key)) => {
                evaluator.provider(module, key, &|name| !conventions::holds_defaults(name))
            }
        };
        let is_sensitive = Fingerprint::of(&value.as_ref().map(Value::is_sensitive));
        self.measured(value.unwrap_or_default(), is_sensitive)
    }

    /// All that an apply heeds of what is written for an instance.
    fn heeded(&self, evaluator: &mut Evaluator, id: ChangeId) -> Measure {
        let change = self.setup.plan.change(id);
        let instance = &change.instance;
        let (_, mut rest) = existence(evaluator, instance, &|value| self.fingerprint(value));
        let mut written = Value::NULL;
        if !change.action.removes() {
            written = evaluator.arguments(instance).unwrap_or_default();
        }
        if change.action != Action::NoOp {
            rest = rest.and(self.named_files(instance, &written));
        }
        if matches!(change.action, Action::NoOp | Action::Update) {
            // The write-only arguments that an update sends are in focus.
            written = without_write_only(&written);
            for path in lifecycle(evaluator, instance).iter().flat_map(|lifecycle| &lifecycle.ignore_changes) {
                written = written.map_at(path, &|_| Value::NULL);
            }
        } else if let Some(resource) = evaluator.context().root.resource(instance) {
            // Its provisioners run.
            for expr in resource.other_references.iter().filter_map(as_expr) {
                rest = rest.and(self.fingerprint(&evaluator.within(instance, &expr).unwrap_or_default()));
            }
        }
        self.measured(written, rest)
    }

    fn as_seen(&self, evaluator: &Evaluator, value: Value) -> Value {
        if self.setup.viewpoint != Viewpoint::Terraform {
            return value;
        }
        unknown_parts::as_planned(&value, &mut Walker::new(evaluator.context().inventory))
    }

    fn measured(&self, value: Value, rest: Fingerprint) -> Measure {
        Measure { fingerprint: self.fingerprint(&value).and(rest), value, rest: rest.hash }
    }

    pub fn fingerprint(&self, value: &Value) -> Fingerprint {
        self.formulas.borrow_mut().of(value)
    }

    /// None for a change that is not in focus, or where references lead round in a circle.
    pub fn footing(&self, evaluator: &mut Evaluator, id: ChangeId) -> Option<Arc<ChangeInputs>> {
        crate::base::stack::grow_if_low!(self.footing(evaluator, id));
        let attributes = self.setup.focus.attributes(id)?;
        if let Some(done) = self.footings.borrow().get(&id) {
            return done.clone();
        }
        self.footings.borrow_mut().insert(id, None);
        let change = self.setup.plan.change(id);
        let (instance, (mut exists, mut existence)) = self.declared(evaluator, id);
        let body = (!attributes.is_empty())
            .then(|| evaluator.resource(instance, &|name| attributes.iter().any(|own| **own == *name)));
        let is_outline = matches!(body, Some(Some(Written::Body { complete: false, .. })));
        let mut written = self.as_seen(evaluator, body.flatten().map(|body| body.value()).unwrap_or_default());
        // A new object takes even what an update would ignore.
        let forcing = self.setup.focus.forcing(id);
        let counts = |path: &&Reference| {
            change.action == Action::Update || forcing.iter().any(|name| overlap(path, &[Step::Key(name.clone())]))
        };
        for path in lifecycle(evaluator, instance).iter().flat_map(|lifecycle| &lifecycle.ignore_changes).filter(counts)
        {
            written = written.map_at(path, &|_| Value::NULL);
        }
        for path in self.supposed.relieved.get(&id).into_iter().flatten() {
            match path.split_first() {
                Some((Step::Key(name), _)) if written.at(path).is_none() => {
                    written =
                        Value::object(written.entries().iter().cloned().chain([(name.clone(), existence.hole())]));
                }
                Some(_) => written = written.map_at(path, &|_| existence.hole()),
                None => {
                    existence = existence.and(Fingerprint::of("relieved"));
                    exists =
                        exists.map(|exists| exists != (change.action == Action::Create || change.action.removes()));
                }
            }
        }
        existence.is_blind |= is_outline;
        let types = self.setup.focus.retyped(id).iter().map(|name| Fingerprint::of_type(written.field(name)));
        let identity = types.fold(existence, Fingerprint::and).and(self.triggers(evaluator, id));
        let forcing = forcing.iter().fold(identity, |all, name| all.and(self.fingerprint(written.field(name))));
        let marks =
            self.setup.focus.marked(id).iter().map(|name| written.field(name).is_sensitive()).collect::<Vec<_>>();
        let defaults = match self.setup.focus.defaults(id) {
            Some(provider) => defaults::inherited(evaluator, change, provider),
            None => Value::NULL,
        };
        let rest = [
            Fingerprint::of(&marks),
            self.fingerprint(&defaults),
            self.waiting(evaluator, id),
            self.named_files(&change.instance, &written),
        ];
        let rest = rest.into_iter().fold(identity, Fingerprint::and);
        let has_own_block = *instance == change.instance;
        let whole = rest.and(self.fingerprint(&written));
        let footing =
            Arc::new(ChangeInputs { exists, has_own_block, written, defaults, identity, rest, whole, forcing });
        self.footings.borrow_mut().insert(id, Some(footing.clone()));
        Some(footing)
    }

    /// The instance that sets a change's arguments, and whether it exists. Where an object that is moved and changed
    /// lacks its new block, that is the old one, since the move by itself changes nothing.
    fn declared(&self, evaluator: &mut Evaluator, id: ChangeId) -> (&'a Instance, (Option<bool>, Fingerprint)) {
        let instance = &self.setup.plan.change(id).instance;
        let own = existence(evaluator, instance, &|value| self.fingerprint(value));
        match self.setup.focus.previous(id).filter(|old| evaluator.context().root.resource(old).is_some()) {
            Some(old) if own.0 == Some(false) => (old, (Some(true), Fingerprint::of(&true))),
            _ => (instance, own),
        }
    }

    fn triggers(&self, evaluator: &mut Evaluator, id: ChangeId) -> Fingerprint {
        let change = self.setup.plan.change(id);
        let lifecycle =
            lifecycle(evaluator, &change.instance).filter(|_| change.reason == Some(ActionReason::Triggered));
        let values = lifecycle
            .iter()
            .flat_map(|lifecycle| &lifecycle.replace_triggered_by)
            .filter_map(|trigger| evaluator.within(&change.instance, &trigger.expr));
        self.fingerprint(&Value::tuple(values.collect::<Vec<_>>()))
    }

    /// The changes that defer a read without passing it a value, and the `depends_on` that make it wait.
    fn waiting(&self, evaluator: &mut Evaluator, id: ChangeId) -> Fingerprint {
        let links = self
            .setup
            .causes
            .get(id)
            .filter(|_| self.setup.forecasts.is_none())
            .into_iter()
            .flat_map(|cause| &cause.links);
        let mut all = Fingerprint::default();
        for link in links.filter(|link| matches!(link.kind, LinkKind::DependsOn | LinkKind::DirectReference)) {
            let known = self.waits.borrow().get(&link.from.as_ptr()).copied();
            let fingerprint = known.unwrap_or_else(|| {
                link.from
                    .iter()
                    .filter_map(|from| self.footing(evaluator, *from))
                    .fold(Fingerprint::default(), |all, one| all.and(one.whole))
            });
            self.waits.borrow_mut().insert(link.from.as_ptr(), fingerprint);
            let undone = self
                .setup
                .focus
                .depends_on(id)
                .iter()
                .filter(|edit| self.supposed.files.is_some_and(|files| files.undone.has(**edit)));
            all = all.and(fingerprint).and(Fingerprint::of(&undone.collect::<Vec<_>>()));
        }
        all
    }

    /// The undone edits in the files that the provider reads, such as those of an archive.
    fn named_files(&self, instance: &Instance, written: &Value) -> Fingerprint {
        if written.entries().is_empty() {
            return Fingerprint::default();
        }
        let named = NamedFiles::new(instance, written);
        let Some(Patched { versions, undone }) = self.supposed.files else {
            return Fingerprint::of(&named.paths.iter().any(|path| self.input(Input::File(path)).is_some()));
        };
        let undone =
            |edits: Vec<_>| Fingerprint::of(&Vec::from_iter(edits.into_iter().filter(|edit| undone.has(*edit))));
        named_files::edits(&named, versions).map_or(Fingerprint { hash: 0, is_blind: true }, undone)
    }

    /// A data source that was read while planning has another result if it has other arguments.
    fn result(&self, evaluator: &mut Evaluator, resource: &StateResource, result: Value) -> Value {
        let arguments = evaluator.arguments(&resource.instance).unwrap_or_default();
        let mut fingerprint = self.fingerprint(&arguments).and(self.named_files(&resource.instance, &arguments));
        if self.setup.viewpoint == Viewpoint::Declarations {
            fingerprint = fingerprint.and(existence(evaluator, &resource.instance, &|value| self.fingerprint(value)).1);
        }
        let key = std::ptr::from_ref(resource).addr();
        self.reads.borrow_mut().insert(key, fingerprint.hash);
        let is_altered = |baseline: &Baseline| baseline.reads.get(&key).is_some_and(|own| *own != fingerprint.hash);
        if !self.setup.baseline.is_some_and(is_altered) {
            return result;
        }
        let old = self.setup.plan.previous_read(&resource.instance);
        if let (Viewpoint::State, Some(old)) = (self.setup.viewpoint, old) {
            return old.clone();
        }
        let stays = |name: &str, value: &Value| old.is_some_and(|old| !old.field(name).differs(value));
        Value::object(
            result.entries().iter().map(|(name, value)| {
                (name.clone(), if stays(name, value) { value.clone() } else { fingerprint.hole() })
            }),
        )
    }

    fn altered(&self, id: ChangeId, planned: &Value, head: &ChangeInputs, now: &ChangeInputs) -> Value {
        let change = self.setup.plan.change(id);
        let knowledge = change.knowledge();
        let stays: HashSet<&Str> = match self.setup.forecasts {
            Some(forecasts) => planned.entries().iter().filter(|(_, value)| {
                matches!(value.as_hole(), Some(Hole::Unknown { id, .. }) if forecasts.unknowns.get(id).is_some_and(|one| one.is_same()))
            }).map(|(name, _)| name).collect(),
            None => HashSet::default(),
        };
        let attribute = |(name, value): &(Str, Value)| {
            let is_written = [head, now].iter().any(|footing| !footing.written.field(name).is_null());
            let sides = match knowledge.mirrored_by(name) {
                _ if stays.contains(name) => return (name.clone(), value.clone()),
                _ if is_written => {
                    let (head, now) = (head.written.field(name), now.written.field(name));
                    return (name.clone(), self.formulas.borrow_mut().overlay(value, head, now));
                }
                _ if !value.has_hole() && value.same(change.before.field(name)) => {
                    return (name.clone(), value.clone());
                }
                None if change.action.replaces() || change.action == Action::Create => [head.forcing, now.forcing],
                _ => [head.whole, now.whole],
            };
            (name.clone(), if sides[0].hash == sides[1].hash { value.clone() } else { sides[1].hole() })
        };
        Value::object(planned.entries().iter().map(attribute))
    }
}

impl Hypothesis for Trial<'_> {
    fn object<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        member: ResourceInstance<'a>,
        planned: Option<Value>,
    ) -> Option<Value> {
        let id = match member {
            ResourceInstance::State(resource) if resource.instance.resource.mode == Mode::Data => {
                return Some(self.result(evaluator, resource, planned?));
            }
            ResourceInstance::State(_) => return planned,
            ResourceInstance::Change(id) => id,
        };
        let change = self.setup.plan.change(id);
        match (self.setup.viewpoint, &change.action) {
            (Viewpoint::State, Action::Create) => return None,
            (Viewpoint::State, Action::Read) => {
                let old = self.setup.plan.previous_read(&change.instance).cloned();
                return Some(
                    old.unwrap_or_else(|| change.after.map_children(|_| Fingerprint::of("an earlier read").hole())),
                );
            }
            (Viewpoint::State, _) => return Some(change.before.clone()),
            (Viewpoint::Declarations, action) if *action != Action::Read => return planned,
            _ => {}
        }
        let head = self.setup.baseline.and_then(|baseline| baseline.changes.get(&id));
        let Some((head, now)) = head.and_then(|head| Some((head, self.footing(evaluator, id)?))) else {
            return planned;
        };
        match (planned, now.exists) {
            (planned, _) if head.whole.hash == now.whole.hash => planned,
            (None, Some(false)) => None,
            (None, _) => Some(change.before.clone()),
            (Some(_), Some(false)) if change.action == Action::Create => None,
            (Some(planned), _) => Some(self.altered(id, &planned, head, &now)),
        }
    }

    fn input(&self, input: Input) -> Option<Value> {
        match input {
            _ if self.supposed.probe.is_some_and(|is_probed| is_probed(input)) => Some(Fingerprint::default().hole()),
            Input::RootVariable(name) => self.supposed.variables.get(name).cloned(),
            _ => None,
        }
    }

    /// An instance that the base asks for may have been moved away, and must not pass for one that never was.
    fn follows_repetitions(&self) -> bool {
        self.setup.viewpoint == Viewpoint::State
    }

    fn sees_as_terraform(&self) -> bool {
        self.setup.viewpoint == Viewpoint::Terraform
    }
}

/// What the last call on a path passes to its module.
fn inputs(evaluator: &mut Evaluator, path: &[ModuleStep]) -> Option<Value> {
    let (step, outer) = path.split_last()?;
    let call = evaluator.context().root.descend(outer)?.calls.get(&step.call)?;
    let each = call.repetition.as_ref().zip(step.key.clone());
    let input = |(name, argument): (&Str, _)| Some((name.clone(), evaluator.argument(outer, argument, each.clone())?));
    Some(Value::object(call.arguments.iter().filter_map(input).collect::<Vec<_>>()))
}

/// A reference as an expression. None if it starts at the resource itself.
fn as_expr(reference: &Reference) -> Option<Expr> {
    let [Step::Key(root), steps @ ..] = &reference[..] else { return None };
    let accesses = steps.iter().map(|step| Access::Index(Expr::Literal(step.into())));
    (&**root != "self").then(|| Expr::Traversal(Box::new(Expr::Name(root.clone())), accesses.collect()))
}

fn without_write_only(written: &Value) -> Value {
    match written {
        Value::Object(object) => {
            let kept = object.iter().filter(|(name, _)| !conventions::is_write_only(name));
            Value::object(kept.map(|(name, value)| (name.clone(), without_write_only(value))))
        }
        other => other.map_children(without_write_only),
    }
}

fn only(written: &Value, names: &[Str]) -> Value {
    Value::tuple(names.iter().map(|name| written.field(name).clone()))
}

fn lifecycle<'a>(evaluator: &Evaluator<'a>, instance: &Instance) -> Option<&'a Lifecycle> {
    evaluator.context().root.resource(instance)?.lifecycle.as_ref()
}

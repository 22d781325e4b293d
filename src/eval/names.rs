//! What the root names of a module instance stand for: variables, locals, resources, module
//! calls, `each` and `count`. Each is worked out when first needed, and once.

use std::rc::Rc;

use foldhash::HashMap;

use super::inventory::ModuleInstance;
use super::{Context, Evaluator, access};
use crate::address::{Instance, Mode, ModuleStep, ResourceName, Step, Str};
use crate::config::{Argument, Module, ModuleCall, Repetition, Resource, Variable};
use crate::value::convert::convert;
use crate::value::{Failure, Gap, Hole, Hop, Mark, Outcome, Value};

/// The most instances of one resource or module call that evaluation makes room for.
pub const MAX_INSTANCES: usize = 100_000;
/// A value larger than this skips `each.value` in its route, since every instance would copy it.
const MAX_ROUTED_PER_INSTANCE: u32 = 2_000;

const MAX_SECRET_SIZE: u32 = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

impl ScopeId {
    pub const ROOT: ScopeId = ScopeId(0);
}

/// One module instance.
pub struct Scope<'a> {
    pub module: &'a Module,
    /// The calling scope, the call and this instance's step in it.
    pub caller: Option<(ScopeId, &'a ModuleCall, ModuleStep)>,
    pub planned: Option<&'a ModuleInstance<'a>>,
    pub children: HashMap<ModuleStep, ScopeId>,
    /// None while it is being worked out.
    pub values: HashMap<Named, Option<Value>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Named {
    Variable(Str),
    Local(Str),
    Output(Str),
    Resource(ResourceName),
    Call(Str),
    InstanceKeys(Str),
    /// The value of a `for_each`.
    Collection(*const Argument),
    /// A module argument that is the same for every instance, converted and routed.
    SharedArgument(*const Argument),
}

/// Where an expression stands.
pub struct Frame<'a> {
    pub scope: ScopeId,
    instance: Option<Repeated<'a>>,
    /// Names bound by `for`, `dynamic` and templates, innermost last.
    pub bindings: Vec<(Str, Value)>,
    /// The outermost thing read lately: 0 for the instance, or 1 + a position in `bindings`.
    pub outermost_read: usize,
}

/// One instance of a block with `count` or `for_each`.
#[derive(Clone)]
struct Repeated<'a> {
    /// Plan JSON may leave it out.
    repetition: Option<&'a Repetition>,
    key: Step,
    /// How many instances the plan has of that block.
    instances: usize,
}

impl Frame<'_> {
    pub fn new(scope: ScopeId) -> Self {
        Frame { scope, instance: None, bindings: Vec::new(), outermost_read: usize::MAX }
    }

    /// Whether its expressions may be evaluated more than once in their scope.
    pub fn repeats(&self) -> bool {
        self.instance.is_some() || !self.bindings.is_empty()
    }

    pub fn bound(&mut self, name: &str) -> Option<Value> {
        let position = self.bindings.iter().rposition(|(bound, _)| &**bound == name)?;
        self.outermost_read = self.outermost_read.min(position + 1);
        Some(self.bindings[position].1.clone())
    }
}

impl<'a> Scope<'a> {
    pub fn root(context: Context<'a>) -> Self {
        let (children, values) = Default::default();
        Scope { module: context.root, caller: None, planned: Some(&context.inventory.root), children, values }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn module(&self, scope: ScopeId) -> &'a Module {
        self.scopes[scope.0].module
    }

    pub(super) fn resource_frame(&mut self, instance: &Instance) -> Option<(Frame<'a>, &'a Resource)> {
        let scope = instance.module.iter().try_fold(ScopeId::ROOT, |scope, step| self.child(scope, step))?;
        let resource = self.module(scope).resources.get(&instance.resource)?;
        let planned = || self.scopes[scope.0].planned?.resources.get(&instance.resource).map(Vec::len);
        let repetition = resource.repetition.as_ref();
        let instance = instance.key.clone().map(|key| Repeated { repetition, key, instances: planned().unwrap_or(0) });
        Some((Frame { instance, ..Frame::new(scope) }, resource))
    }

    /// Resolves the start of a reference from its root and the constant steps that follow.
    /// Returns the value and how many of the steps it took.
    pub(super) fn resolve(&mut self, root: &Str, steps: &[Step], frame: &mut Frame<'a>) -> Outcome<(Value, usize)> {
        let name = |position: usize| steps.get(position).and_then(Step::as_key).ok_or(Failure);
        let scope = frame.scope;
        let resource =
            |mode, type_name: &Str, name: &Str| ResourceName { mode, type_name: type_name.clone(), name: name.clone() };
        Ok(match &**root {
            "var" => (self.variable(scope, name(0)?), 1),
            "local" => (self.local(scope, name(0)?), 1),
            "module" => self.module_reference(scope, name(0)?, &steps[1..]),
            "each" | "count" => (self.repetition_value(name(0)?, frame), 1),
            "path" if let Some(dir) = self.path(scope, name(0)?) => (dir, 1),
            "path" | "terraform" | "tofu" => (Gap::Unseen(format!("{root}.{}", name(0)?).into()).into(), 1),
            "ephemeral" => {
                (Value::from(Gap::Unseen("an ephemeral resource".into())).marked(Mark::Sensitive), 2.min(steps.len()))
            }
            "data" => (self.instances(scope, resource(Mode::Data, name(0)?, name(1)?)), 2),
            "resource" => (self.instances(scope, resource(Mode::Managed, name(0)?, name(1)?)), 2),
            _ => (self.instances(scope, resource(Mode::Managed, root, name(0)?)), 1),
        })
    }

    fn path(&self, scope: ScopeId, name: &str) -> Option<Value> {
        match name {
            "root" => Some(".".into()),
            "module" => self.module(scope).dir.clone().map(Value::String),
            _ => None,
        }
    }

    pub(super) fn once(&mut self, scope: ScopeId, name: Named, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        match self.scopes[scope.0].values.get(&name) {
            Some(Some(value)) => return value.clone(),
            // Terraform refuses a cycle, so this source is not what it planned.
            Some(None) => return Gap::Failed.into(),
            None => self.scopes[scope.0].values.insert(name.clone(), None),
        };
        let value = compute(self);
        self.scopes[scope.0].values.insert(name, Some(value.clone()));
        value
    }

    fn local(&mut self, scope: ScopeId, name: &Str) -> Value {
        self.once(scope, Named::Local(name.clone()), |this| {
            let reference = || format!("local.{name}");
            let Some(argument) = this.module(scope).locals.get(name) else {
                return Gap::Local(reference().into()).into();
            };
            if this.context.stale.contains(&std::ptr::from_ref(argument)) {
                return Gap::Stale(reference().into()).into();
            }
            this.locals_read.insert(argument);
            routed(this.whole(&argument.expr, &mut Frame::new(scope)), reference, argument)
        })
    }

    fn variable(&mut self, scope: ScopeId, name: &Str) -> Value {
        self.once(scope, Named::Variable(name.clone()), |this| {
            let missing = || Gap::Missing(format!("var.{name}").into()).into();
            let Some(declared) = this.module(scope).variables.get(name) else { return missing() };
            let Some((caller, call, step)) = this.scopes[scope.0].caller.clone() else {
                // The plan has every root variable but the ephemeral ones.
                let given = this.context.inventory.plan.variables.get(name).cloned();
                return this
                    .accept(given.unwrap_or_else(|| Gap::Unseen(format!("var.{name}").into()).into()), declared);
            };
            let Some(argument) = call.arguments.get(name) else {
                return this.accept(declared.default.clone().unwrap_or_default(), declared);
            };
            let shared = Named::SharedArgument(argument);
            if let Some(Some(value)) = this.scopes[caller.0].values.get(&shared) {
                return value.clone();
            }
            let planned = this.scopes[caller.0].planned.and_then(|module| module.calls.get(&step.call));
            let (repetition, instances) = (call.repetition.as_ref(), planned.map_or(0, |instances| instances.len()));
            let instance = step.key.map(|key| Repeated { repetition, key, instances });
            let mut frame = Frame { instance, ..Frame::new(caller) };
            let given = this.whole(&argument.expr, &mut frame);
            let value = routed(this.accept(given, declared), || format!("var.{name}"), argument);
            if frame.instance.is_some() && frame.outermost_read > 0 {
                this.scopes[caller.0].values.insert(shared, Some(value.clone()));
            }
            value
        })
    }

    /// What a variable makes of the value that it is given.
    fn accept(&mut self, given: Value, declared: &Variable) -> Value {
        let given = declared.default.clone().filter(|_| declared.rejects_null && given.is_null()).unwrap_or(given);
        let value = match &declared.constraint {
            Some(constraint) => convert(&given, constraint).unwrap_or_else(|_| Gap::Failed.into()),
            // The unseen declaration may convert the value or fill in optional attributes.
            None if !given.has_hole() && !given.is_null() && given.as_str().is_none() => opaque(given),
            None => given,
        };
        self.mark_if(declared.sensitive, value)
    }

    pub(super) fn mark_if(&mut self, sensitive: bool, value: Value) -> Value {
        if !sensitive {
            return value;
        }
        // Whoever collects these goes through each one, and a vast one is no password.
        if value.extent().size < MAX_SECRET_SIZE && self.marked.insert(value.identity()) | value.identity().is_null() {
            self.secrets.push(value.clone());
        }
        value.marked(Mark::Sensitive)
    }

    fn repetition_value(&mut self, name: &str, frame: &mut Frame<'a>) -> Value {
        frame.outermost_read = 0;
        let Some(Repeated { repetition, key, instances }) = frame.instance.clone() else {
            return Gap::Missing("the instance's key".into()).into();
        };
        let (Some(Repetition::ForEach(argument)), "value") = (repetition, name) else {
            // Plan JSON drops a `for_each` that refers to nothing, so nothing in it is unknown.
            return if name == "value" { Gap::Unseen("each.value".into()).into() } else { Value::from(&key) };
        };
        let collection = self.collection(frame.scope, argument);
        let value = match collection.unmarked() {
            Value::Sequence(_) => Value::from(&key),
            // Without source, a `for_each` that refers to one map with as many keys is taken to keep them.
            _ if access::sole_input(&collection)
                .is_some_and(|map| map.entries().len() == instances && map.child(&key).is_some()) =>
            {
                access::guess_part(&collection, &key).unwrap_or_else(|_| Gap::Failed.into())
            }
            _ => access::index(&collection, &Value::from(&key)).unwrap_or_else(|_| Gap::Failed.into()),
        };
        if value.extent().size > MAX_ROUTED_PER_INSTANCE {
            value
        } else {
            routed(value, || "each.value".into(), argument)
        }
    }

    pub(super) fn collection(&mut self, scope: ScopeId, argument: &Argument) -> Value {
        self.once(scope, Named::Collection(argument), |this| this.whole(&argument.expr, &mut Frame::new(scope)))
    }

    /// All instances of a resource, in the shape that its repetition gives them.
    fn instances(&mut self, scope: ScopeId, name: ResourceName) -> Value {
        self.once(scope, Named::Resource(name.clone()), |this| {
            let inventory = this.context.inventory;
            let members = this.scopes[scope.0].planned.and_then(|module| module.resources.get(&name));
            let observed = members
                .into_iter()
                .flatten()
                .filter_map(|member| Some((inventory.instance(*member).key.clone(), this.observe(*member)?)));
            let observed = observed.collect();
            let module = this.module(scope);
            let missing = Value::from(Gap::Missing(name.to_string().into()));
            let Some(declared) = module.resources.get(&name) else { return missing };
            let is_deferred = || inventory.plan.deferred.iter().any(|one| one.change.instance.resource == name);
            match &declared.repetition {
                _ if members.is_none() && is_deferred() => missing,
                // Without source, a `count` or `for_each` may have left no trace.
                None if members.is_none() && !module.has_source && !inventory.plan.errored => Value::object([]),
                repetition => arrange(observed, repetition.as_ref(), missing),
            }
        })
    }
}

pub fn routed(value: Value, name: impl FnOnce() -> String, argument: &Argument) -> Value {
    if !value.has_hole() {
        return value;
    }
    value.routed(&Rc::new(Hop { name: name().into(), location: argument.location.clone() }))
}

fn opaque(value: Value) -> Value {
    Hole::Opaque { inputs: [value].into(), guessed: false }.into()
}

/// Puts instances in a tuple or an object by their keys. `missing` stands for any that the plan lacks.
pub fn arrange(instances: Vec<(Option<Step>, Value)>, repetition: Option<&Repetition>, missing: Value) -> Value {
    let mut numbered = Vec::new();
    let mut named = Vec::new();
    for (key, value) in instances {
        match key {
            None => return value,
            Some(Step::Key(key)) => named.push((key, value)),
            Some(Step::Index(index @ ..MAX_INSTANCES)) => {
                numbered.resize(numbered.len().max(index + 1), missing.clone());
                numbered[index] = value;
            }
            Some(Step::Index(_)) => return Gap::Budget("instances").into(),
        }
    }
    match repetition {
        _ if !named.is_empty() => Value::object(named),
        _ if !numbered.is_empty() => Value::tuple(numbered),
        Some(Repetition::Count(_)) => Value::tuple([]),
        Some(Repetition::ForEach(_)) => Value::object([]),
        Some(Repetition::Enabled(_)) => Value::Null,
        None => missing,
    }
}

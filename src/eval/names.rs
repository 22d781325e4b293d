//! What the root names of a module instance stand for: variables, locals, `path`, `each` and `count`.

use triomphe::Arc;

use super::access;
use super::evaluator::{Evaluator, Input, or_failed};
use super::frame::{Frame, Repeated};
use super::limits::{MAX_ROUTED_PER_INSTANCE, MAX_SECRET_SIZE};
use super::repetition::{BlockId, InstanceKeys};
use super::scope::{Caller, Named, ScopeId};
use crate::base::address::{Mode, ResourceName, Step, Str};
use crate::base::value::convert::{as_literal, convert, or_default};
use crate::base::value::{Failure, Formula, Gap, Hop, Mark, Outcome, Value};
use crate::input::config::{Argument, Repetition, Variable};
use crate::input::plan::withheld;

impl<'a> Evaluator<'a> {
    /// Resolves the start of a reference from its root and the constant steps that follow.
    /// Returns the value and how many of the steps it took.
    pub(super) fn resolve(&mut self, root: &Str, steps: &[Step], frame: &mut Frame) -> Outcome<(Value, usize)> {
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
            "terraform" | "tofu" if let ("workspace", Some(workspace)) = (&**name(0)?, self.workspace()) => {
                (workspace, 1)
            }
            "path" | "terraform" | "tofu" => (Gap::External(format!("{root}.{}", name(0)?).into()).into(), 1),
            "ephemeral" => (self.ephemeral(scope, resource(Mode::Ephemeral, name(0)?, name(1)?)), 2),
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

    /// Only the binary plan names it.
    fn workspace(&self) -> Option<Value> {
        self.context.inventory.plan.options.as_ref()?.workspace.clone().map(Value::String)
    }

    /// No plan holds its result, so all that is known of it is its formula: its address and its arguments.
    fn ephemeral(&mut self, scope: ScopeId, name: ResourceName) -> Value {
        self.once(scope, Named::Resource(name.clone()), |this| {
            let declared = this.module(scope).resources.get(&name);
            let instances = declared.map(|declared| {
                let block = BlockId::Resource(name.clone());
                let collection = this.repetition_in(scope, &block).unwrap_or_default();
                let keys = match InstanceKeys::of(this.module(scope), &block, &collection) {
                    InstanceKeys::Disabled => None,
                    keys => keys.list(),
                };
                let arguments = keys.unwrap_or(vec![None]).into_iter().map(|key| {
                    let instance = key.map(|key| Repeated { block: block.clone(), key, instances: 0 });
                    this.body(&declared.body, &mut Frame::of_instance(scope, instance), &|_| true).value()
                });
                Value::tuple(arguments.chain([collection.clone()]))
            });
            let instances = instances.unwrap_or_else(|| Gap::Missing(name.to_string().into()).into());
            Value::from(Gap::External("an ephemeral resource".into()))
                .computed_by(|| Formula::operator("ephemeral", [name.to_string().into(), instances]))
                .marked(Mark::Sensitive)
        })
    }

    fn local(&mut self, scope: ScopeId, name: &Str) -> Value {
        self.once(scope, Named::Local(name.clone()), |this| {
            let reference = || format!("local.{name}");
            let Some(argument) = this.module(scope).locals.get(name) else {
                return Gap::Local(reference().into()).into();
            };
            let id = this.scopes[scope].declaration(name);
            if this.context.stale.contains(&id) {
                return Gap::Stale(reference().into()).into();
            }
            let supposed = this.supposed(Input::Local(&id));
            this.locals_read.insert(id);
            let value = supposed.unwrap_or_else(|| this.argument_value(argument, &mut Frame::new(scope)));
            routed(withheld::named(name, value), reference, argument)
        })
    }

    fn variable(&mut self, scope: ScopeId, name: &Str) -> Value {
        self.once(scope, Named::Variable(name.clone()), |this| {
            let reference = || format!("var.{name}").into();
            let Some(declared) = this.module(scope).variables.get(name) else {
                return Gap::Missing(reference()).into();
            };
            if let Some(value) = this.supposed(Input::Variable(&this.scopes[scope].declaration(name))) {
                return value;
            }
            if let Some(caller) = this.scopes[scope].caller.clone() {
                return this.passed(caller, name, declared);
            }
            // The plan has every root variable but the ephemeral ones.
            let plan = this.context.inventory.plan;
            let planned = || plan.variables.get(name).map(as_literal);
            let given = this.supposed(Input::RootVariable(name)).or_else(planned);
            let value = this.accept(name, given.unwrap_or_else(|| Gap::External(reference()).into()), declared);
            withheld::credentials(&withheld::nested(&value)).marked_like(plan.private_variables.field(name))
        })
    }

    /// The value that a module call gives to one of its variables.
    fn passed(&mut self, Caller { scope, call, step }: Caller<'a>, name: &Str, declared: &Variable) -> Value {
        let Some(argument) = call.arguments.get(name) else {
            return withheld::nested(&self.accept(
                name,
                declared.default.as_ref().map(as_literal).unwrap_or_default(),
                declared,
            ));
        };
        let shared = Named::SharedArgument { call: step.call.clone(), variable: name.clone() };
        if let Some(Some(value)) = self.scopes[scope].values.get(&shared) {
            return value.clone();
        }
        let planned = self.scopes[scope].planned.and_then(|module| module.calls.get(&step.call));
        let (block, instances) = (BlockId::Call(step.call), planned.map_or(0, |instances| instances.len()));
        let mut frame = Frame::of_instance(scope, step.key.map(|key| Repeated { block, key, instances }));
        let given = self.argument_value(argument, &mut frame);
        let value = routed(self.accept(name, given, declared), || format!("var.{name}"), argument);
        if frame.is_same_for_other_instances() {
            self.scopes.keep(scope, shared, Some(value.clone()));
        }
        value
    }

    /// What a variable makes of the value that it is given.
    fn accept(&mut self, name: &str, given: Value, declared: &Variable) -> Value {
        let given = match &declared.default {
            Some(default) if declared.rejects_null && given.is_null() => default.clone(),
            Some(default) if declared.rejects_null => or_default(&given, default),
            _ => given,
        };
        let value = match &declared.constraint {
            Some(constraint) => or_failed(convert(&given, constraint)),
            // The unseen declaration may convert the value or fill in optional attributes.
            None if !given.has_hole() && !given.is_null() && given.as_str().is_none() => Value::opaque([given]),
            None => given,
        };
        let value = withheld::named(name, value).marked(self.mark_of_source(declared.location.as_ref()));
        self.mark_if(declared.sensitive, value)
    }

    pub(super) fn mark_if(&mut self, sensitive: bool, value: Value) -> Value {
        if !sensitive {
            return value;
        }
        let is_small = value.extent().size < MAX_SECRET_SIZE;
        if is_small && value.cache_key().is_none_or(|key| self.listed_secrets.insert(key)) {
            self.secrets.push(value.clone());
        }
        value.marked(Mark::Sensitive)
    }

    /// `count.index`, `each.key` or `each.value`, by its second name.
    fn repetition_value(&mut self, name: &str, frame: &mut Frame) -> Value {
        let Some(Repeated { block, key, instances }) = frame.read_instance() else {
            return Gap::Missing("the instance's key".into()).into();
        };
        if name != "value" {
            return Value::from(&key);
        }
        let Some(Repetition::ForEach(argument)) = block.repetition(self.module(frame.scope)) else {
            // Plan JSON drops a `for_each` that refers to nothing, so nothing in it is unknown.
            return Gap::Unevaluated("each.value".into()).into();
        };
        let collection = self.repetition_in(frame.scope, &block).unwrap_or_default();
        // Without source, a `for_each` that refers to one map with as many keys is taken to keep them.
        let keeps_keys = |map: &Value| map.entries().len() == instances && map.child(&key).is_some();
        let value = match collection.unmarked() {
            // A set's members are its keys. A list, which only an `import` can go over, has numbers as keys.
            Value::Sequence(_) if key.as_key().is_some() => Value::from(&key),
            _ if access::sole_input(&collection).is_some_and(keeps_keys) => {
                or_failed(access::guess_part(&collection, &key))
            }
            _ => or_failed(access::index(&collection, &Value::from(&key))),
        };
        if value.extent().size > MAX_ROUTED_PER_INSTANCE {
            value
        } else {
            routed(value, || "each.value".into(), argument)
        }
    }

    /// The value of a block's `count`, `for_each` or `enabled`. None if it has none.
    pub(super) fn repetition_in(&mut self, scope: ScopeId, block: &BlockId) -> Option<Value> {
        let expr = &block.repetition(self.module(scope))?.argument().expr;
        Some(self.once(scope, Named::Repetition(block.clone()), |this| this.whole(expr, &mut Frame::new(scope))))
    }
}

/// The value, with the named argument on the route of its holes.
pub fn routed(value: Value, name: impl FnOnce() -> String, argument: &Argument) -> Value {
    if !value.has_hole() {
        return value;
    }
    value.routed(&Arc::new(Hop { name: name().into(), location: argument.location.clone() }))
}

//! Resources and their instances, as the plan has them.

use super::Evaluator;
use super::frame::{Frame, Repeated};
use super::inventory::ResourceInstance;
use super::scope::{Named, ScopeId};
use crate::base::address::{Instance, ResourceName, Step, Str};
use crate::base::value::{Formula, Gap, Value};
use crate::input::config::{Repetition, Resource};

/// The most instances of one resource or module call that evaluation makes room for.
pub const MAX_INSTANCES: usize = 100_000;

impl<'a> Evaluator<'a> {
    /// The declaration of an instance, and the frame in which its expressions stand.
    pub(super) fn resource_frame(&mut self, instance: &Instance) -> Option<(Frame<'a>, &'a Resource)> {
        let scope = self.scope_of(&instance.module)?;
        let resource = self.module(scope).resources.get(&instance.resource)?;
        let repeated = instance.key.clone().map(|key| Repeated {
            repetition: resource.repetition.as_ref(),
            key,
            instances: self.members(scope, &instance.resource).len(),
        });
        Some((Frame::of_instance(scope, repeated), resource))
    }

    /// All instances of a resource, in the shape that its repetition gives them.
    pub(super) fn instances(&mut self, scope: ScopeId, name: ResourceName) -> Value {
        self.once(scope, Named::Resource(name.clone()), |this| {
            let (inventory, module) = (this.context.inventory, this.module(scope));
            let members = this.members(scope, &name);
            let observe =
                |member: &ResourceInstance<'a>| Some((inventory.instance(*member).key.clone(), this.observe(*member)?));
            let observed: Vec<_> = members.iter().filter_map(observe).collect();
            let declared = module.resources.get(&name);
            match (&observed[..], declared.map(|it| &it.repetition)) {
                ([(None, only)], Some(None)) => return only.clone(),
                // In a trial that undoes a `count`, the object is the one that Terraform moves by itself.
                ([(Some(Step::Index(0)), only)], Some(None)) if module.has_source_code => return only.clone(),
                ([(None, only)], Some(Some(Repetition::Count(_)))) => return Value::tuple([only.clone()]),
                _ => {}
            }
            let missing = Value::from(Gap::Missing(name.to_string().into()));
            let Some(declared) = declared else { return missing };
            let is_deferred = || inventory.plan.deferred.iter().any(|one| one.change.instance.resource == name);
            match &declared.repetition {
                _ if members.is_empty() && is_deferred() => missing,
                // Without source, a `count` or `for_each` may have left no trace.
                None if members.is_empty() && !module.has_source_code && !inventory.plan.errored => Value::object([]),
                Some(repetition) if this.follows_repetitions(scope) => {
                    let written = this.collection(scope, repetition.argument());
                    refitted(arrange(observed, Some(repetition), missing.clone()), repetition, &written, &missing)
                }
                repetition => arrange(observed, repetition.as_ref(), missing),
            }
        })
    }

    fn members(&self, scope: ScopeId, name: &ResourceName) -> &'a [ResourceInstance<'a>] {
        let members = self.scope(scope).planned.and_then(|module| module.resources.get(name));
        members.map_or(&[], Vec::as_slice)
    }
}

/// The instances that `written` asks for. `missing` stands for any that `planned` lacks.
fn refitted(planned: Value, repetition: &Repetition, written: &Value, missing: &Value) -> Value {
    let instance = |key: &Str| (key.clone(), planned.get(key).unwrap_or(missing).clone());
    match (repetition, written.unmarked()) {
        (Repetition::Enabled(_), Value::Bool(false)) => Value::NULL,
        (Repetition::Enabled(_), Value::Bool(true)) => {
            if planned.is_null() {
                missing.clone()
            } else {
                planned
            }
        }
        (Repetition::ForEach(_), Value::Object(map)) => Value::object(map.iter().map(|(key, _)| instance(key))),
        (Repetition::ForEach(_), Value::Sequence(set)) if !written.has_hole() => {
            Value::object(set.iter().filter_map(|key| key.unmarked().as_str()).map(instance))
        }
        (Repetition::Count(_), Value::Number(count)) if let Some(count @ ..MAX_INSTANCES) = count.as_index() => {
            Value::tuple(planned.items().iter().chain(std::iter::repeat(missing)).take(count).cloned())
        }
        _ => {
            let operands = [written.clone(), planned];
            Value::unseen("instances", &operands).computed_by(|| Formula::operator("instances", operands))
        }
    }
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
        Some(Repetition::Enabled(_)) => Value::NULL,
        None => missing,
    }
}

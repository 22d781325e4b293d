//! What a reference to a resource yields: all its instances, as the plan has them.

use super::evaluator::{Evaluator, Input};
use super::frame::{Frame, Repeated};
use super::inventory::ObjectId;
use super::repetition::{BlockId, InstanceKeys, arrange_planned};
use super::scope::{Named, ScopeId};
use crate::base::address::{Instance, Mode, ResourceName};
use crate::base::providers;
use crate::base::value::{Formula, Gap, Value};
use crate::input::config::Resource;

impl<'a> Evaluator<'a> {
    /// The declaration of an instance, and the frame in which its expressions stand.
    pub(super) fn resource_frame(&mut self, instance: &Instance) -> Option<(Frame, &'a Resource)> {
        let scope = self.scopes.at(&instance.module)?;
        let resource = self.module(scope).resources.get(&instance.resource)?;
        let repeated = instance.key.clone().map(|key| Repeated {
            block: BlockId::Resource(instance.resource.clone()),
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
                |member: &ObjectId| Some((member.instance(inventory.plan).key.clone(), this.observe(*member)?));
            let mut observed: Vec<_> = members.iter().filter_map(observe).collect();
            let missing = || Value::from(Gap::Missing(name.to_string().into()));
            let Some(declared) = module.resources.get(&name) else { return missing() };
            if let ([(key, _)], Some(hypothesis)) = (&mut observed[..], this.hypothesis) {
                *key = hypothesis.key_of_only_object(module, declared, key.take());
            }
            let is_deferred = || inventory.plan.deferred.iter().any(|one| one.change.instance.resource == name);
            let is_lacking = observed.is_empty();
            let instances = match (&declared.repetition, &observed[..]) {
                (None, [(None, only)]) => only.clone(),
                _ if members.is_empty() && is_deferred() => missing(),
                // Without source, a `count` or `for_each` may have left no trace.
                (None, _) if members.is_empty() && !module.has_source_code && !inventory.plan.errored => {
                    Value::object([])
                }
                (Some(repetition), _) if this.follows_repetitions(scope) => {
                    this.asked_for(scope, &name, arrange_planned(observed, Some(repetition), missing()), &missing())
                }
                (repetition, _) => arrange_planned(observed, repetition.as_ref(), missing()),
            };
            let is_supposed = this.hypothesis.is_some_and(|it| it.supposes_instances())
                && (is_lacking || name.mode == Mode::Data && providers::about(&name).renders_a_document());
            if is_supposed { this.supposed_instances(scope, &name, declared, instances) } else { instances }
        })
    }

    /// Each instance as the hypothesis supposes it from its arguments, or else as it is `planned`.
    fn supposed_instances(
        &mut self,
        scope: ScopeId,
        name: &ResourceName,
        declared: &'a Resource,
        planned: Value,
    ) -> Value {
        let block = BlockId::Resource(name.clone());
        let repetition = self.repetition_in(scope, &block).unwrap_or_default();
        let instances = InstanceKeys::of(self.module(scope), &block, &repetition).arrange(|key| {
            let as_planned = key.as_ref().map_or(Some(&planned), |key| planned.child(key)).cloned();
            let mut frame =
                Frame::of_instance(scope, key.map(|key| Repeated { block: block.clone(), key, instances: 0 }));
            let arguments = self.body(&declared.body, &mut frame, &|_| true).value();
            let supposed = self.supposed(Input::Instance(providers::about(name), &arguments));
            supposed.or(as_planned).unwrap_or_else(|| Gap::Missing(name.to_string().into()).into())
        });
        instances.unwrap_or(planned)
    }

    /// The instances that the resource's repetition asks for. `missing` stands for any that `planned` lacks.
    fn asked_for(&mut self, scope: ScopeId, name: &ResourceName, planned: Value, missing: &Value) -> Value {
        let block = BlockId::Resource(name.clone());
        let written = self.repetition_in(scope, &block).unwrap_or_default();
        let instances = InstanceKeys::of(self.module(scope), &block, &written).arrange(|key| match key {
            Some(key) => planned.child(&key).unwrap_or(missing).clone(),
            None if planned.is_null() => missing.clone(),
            None => planned.clone(),
        });
        instances.unwrap_or_else(|| {
            let operands = [written.clone(), planned];
            Value::unseen("instances", &operands).computed_by(|| Formula::operator("instances", operands))
        })
    }

    fn members(&self, scope: ScopeId, name: &ResourceName) -> &'a [ObjectId] {
        let members = self.scopes[scope].planned.and_then(|module| module.resources.get(name));
        members.map_or(&[], |members| members)
    }
}

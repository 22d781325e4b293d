//! The objects of a plan, arranged by module instance so that a reference finds its target.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::base::address::{Instance, ModuleStep, ResourceName, Step, Str};
use crate::base::value::{ChangeId, Value};
use crate::input::plan::{Plan, StateResource};

pub struct Inventory<'a> {
    pub plan: &'a Plan,
    pub root: ModuleInstance<'a>,
    planned_objects: HashMap<usize, ChangeId>,
}

#[derive(Default)]
pub struct ModuleInstance<'a> {
    /// Deposed objects are left out: nothing can refer to them.
    pub resources: BTreeMap<&'a ResourceName, Vec<ResourceInstance<'a>>>,
    /// Those of them that have an instance already.
    existing: BTreeSet<&'a ResourceName>,
    /// By the name of the call, then by key.
    pub calls: BTreeMap<&'a Str, BTreeMap<&'a Option<Step>, ModuleInstance<'a>>>,
}

/// One instance of a resource.
#[derive(Clone, Copy)]
pub enum ResourceInstance<'a> {
    Change(ChangeId),
    State(&'a StateResource),
}

impl<'a> Inventory<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut inventory = Inventory { plan, root: ModuleInstance::default(), planned_objects: HashMap::default() };
        for (id, change) in plan.changes().filter(|(_, change)| change.deposed.is_none()) {
            inventory.root.insert(&change.instance, ResourceInstance::Change(id), !change.before.is_null());
            inventory.planned_objects.extend(change.after.has_hole().then(|| (change.after.identity().addr(), id)));
        }
        for resource in &plan.state {
            inventory.root.insert(&resource.instance, ResourceInstance::State(resource), true);
        }
        inventory
    }

    pub fn instance(&self, member: ResourceInstance<'a>) -> &'a Instance {
        match member {
            ResourceInstance::Change(id) => &self.plan.change(id).instance,
            ResourceInstance::State(resource) => &resource.instance,
        }
    }

    /// Whether the resource of `instance` had any instance before this plan, in the same module instance.
    pub fn had_instances(&self, instance: &Instance) -> bool {
        let module = instance.module.iter().try_fold(&self.root, ModuleInstance::child);
        module.is_some_and(|module| module.existing.contains(&&instance.resource))
    }

    /// The change whose whole `after` this very value is.
    pub fn owner_of(&self, value: &Value) -> Option<ChangeId> {
        self.planned_objects.get(&value.identity().addr()).copied()
    }
}

impl<'a> ModuleInstance<'a> {
    fn insert(&mut self, instance: &'a Instance, member: ResourceInstance<'a>, exists: bool) {
        let module = instance
            .module
            .iter()
            .fold(self, |module, step| module.calls.entry(&step.call).or_default().entry(&step.key).or_default());
        module.resources.entry(&instance.resource).or_default().push(member);
        module.existing.extend(exists.then_some(&instance.resource));
    }

    /// Whether it holds any object before the apply.
    pub fn existed(&self) -> bool {
        !self.existing.is_empty() || self.children().any(ModuleInstance::existed)
    }

    /// Whether it holds any object after the apply.
    pub fn will_exist(&self, plan: &Plan) -> bool {
        let stays = |member: &ResourceInstance| !matches!(member, ResourceInstance::Change(id) if plan.change(*id).action.removes());
        self.resources.values().flatten().any(stays) || self.children().any(|child| child.will_exist(plan))
    }

    fn children(&self) -> impl Iterator<Item = &ModuleInstance<'a>> {
        self.calls.values().flat_map(BTreeMap::values)
    }

    pub fn child(&self, step: &ModuleStep) -> Option<&ModuleInstance<'a>> {
        self.calls.get(&step.call)?.get(&step.key)
    }
}

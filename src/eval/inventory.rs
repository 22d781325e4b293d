//! The objects of a plan, arranged by module instance so that a reference finds its target.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::base::address::{Instance, ModuleStep, ResourceName, Step, Str};
use crate::base::value::{CacheKey, ChangeId, Value};
use crate::input::plan::{Plan, StateResource};

pub struct Inventory<'a> {
    pub plan: &'a Plan,
    pub root: ModuleInstance<'a>,
    /// By their `after`, the changes that have unknown values.
    planned_objects: HashMap<CacheKey, ChangeId>,
    /// Only trials need these.
    positions_in_state: OnceLock<HashMap<Instance, usize>>,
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

/// The same as a key that borrows nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectId {
    Change(ChangeId),
    /// Holds a position in the plan's `state`.
    State(usize),
}

impl ObjectId {
    pub fn instance(self, plan: &Plan) -> &Instance {
        match self {
            ObjectId::Change(id) => &plan.change(id).instance,
            ObjectId::State(position) => &plan.state[position].instance,
        }
    }
}

impl<'a> Inventory<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let (root, planned_objects, positions_in_state) = Default::default();
        let mut inventory = Inventory { plan, root, planned_objects, positions_in_state };
        let live = Vec::from_iter(plan.changes().filter(|(_, change)| change.deposed.is_none()));
        for of_module in live.chunk_by(|(_, one), (_, next)| one.instance.module == next.instance.module) {
            let module = inventory.root.at(&of_module[0].1.instance.module);
            for &(id, change) in of_module {
                module.insert(&change.instance, ResourceInstance::Change(id), !change.before.is_null());
                if change.after.has_hole()
                    && let Some(after) = change.after.cache_key()
                {
                    inventory.planned_objects.insert(after, id);
                }
            }
        }
        for resource in &plan.state {
            inventory.root.at(&resource.instance.module).insert(
                &resource.instance,
                ResourceInstance::State(resource),
                true,
            );
        }
        inventory
    }

    pub fn instance(&self, member: ResourceInstance<'a>) -> &'a Instance {
        match member {
            ResourceInstance::Change(id) => &self.plan.change(id).instance,
            ResourceInstance::State(resource) => &resource.instance,
        }
    }

    pub fn id(&self, member: ResourceInstance) -> ObjectId {
        let positions = || self.plan.state.iter().map(|resource| resource.instance.clone()).zip(0..).collect();
        match member {
            ResourceInstance::Change(id) => ObjectId::Change(id),
            ResourceInstance::State(it) => {
                ObjectId::State(self.positions_in_state.get_or_init(positions)[&it.instance])
            }
        }
    }

    /// Whether the resource of `instance` had any instance before this plan, in the same module instance.
    pub fn had_instances(&self, instance: &Instance) -> bool {
        let module = instance.module.iter().try_fold(&self.root, ModuleInstance::child);
        module.is_some_and(|module| module.existing.contains(&&instance.resource))
    }

    /// The change whose whole `after` this value is, or is a clone of.
    pub fn owner_of(&self, value: &Value) -> Option<ChangeId> {
        self.planned_objects.get(&value.cache_key()?).copied()
    }
}

impl<'a> ModuleInstance<'a> {
    /// The module instance at `path`, which is added if it is new.
    fn at(&mut self, path: &'a [ModuleStep]) -> &mut Self {
        path.iter().fold(self, |module, step| module.calls.entry(&step.call).or_default().entry(&step.key).or_default())
    }

    fn insert(&mut self, instance: &'a Instance, member: ResourceInstance<'a>, exists: bool) {
        self.resources.entry(&instance.resource).or_default().push(member);
        if exists {
            self.existing.insert(&instance.resource);
        }
    }

    /// Whether it holds any object before the apply.
    pub fn existed(&self) -> bool {
        !self.existing.is_empty() || self.children().any(ModuleInstance::existed)
    }

    /// Whether it holds any object after the apply.
    pub fn will_exist(&self, plan: &Plan) -> bool {
        let stays = |member: &ResourceInstance| match member {
            ResourceInstance::Change(id) => !plan.change(*id).action.removes(),
            ResourceInstance::State(_) => true,
        };
        self.resources.values().flatten().any(stays) || self.children().any(|child| child.will_exist(plan))
    }

    fn children(&self) -> impl Iterator<Item = &ModuleInstance<'a>> {
        self.calls.values().flat_map(BTreeMap::values)
    }

    pub fn child(&self, step: &ModuleStep) -> Option<&ModuleInstance<'a>> {
        self.calls.get(&step.call)?.get(&step.key)
    }
}

//! The objects of a plan, arranged by module instance so that a reference finds its target.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::base::address::{Instance, ModuleStep, ResourceName, Step, Str};
use crate::base::threads;
use crate::base::value::{CacheKey, ChangeId, Value};
use crate::input::plan::Plan;

pub struct Inventory<'a> {
    pub plan: &'a Plan,
    pub root: &'a ModuleInstance,
    /// By their `after`, the changes that have unknown values. Only a plan without source needs these.
    planned_objects: OnceLock<HashMap<CacheKey, ChangeId>>,
}

#[derive(Default)]
pub struct ModuleInstance {
    /// Deposed objects are left out: nothing can refer to them.
    pub resources: BTreeMap<ResourceName, SmallVec<[ObjectId; 1]>>,
    /// Those of them that have an instance already.
    existing: BTreeSet<ResourceName>,
    /// By the name of the call, then by key.
    pub calls: BTreeMap<Str, BTreeMap<Option<Step>, ModuleInstance>>,
}

/// One instance of a resource.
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
    /// `root` is the [`ModuleInstance::root_of`] this plan.
    pub fn new(plan: &'a Plan, root: &'a ModuleInstance) -> Self {
        Inventory { plan, root, planned_objects: OnceLock::new() }
    }

    /// Whether the resource of `instance` had any instance before this plan, in the same module instance.
    pub fn had_instances(&self, instance: &Instance) -> bool {
        let module = instance.module.iter().try_fold(self.root, ModuleInstance::child);
        module.is_some_and(|module| module.existing.contains(&instance.resource))
    }

    /// The change whose whole `after` this value is, or is a clone of.
    pub fn owner_of(&self, value: &Value) -> Option<ChangeId> {
        let key = value.cache_key()?;
        let with_holes = self.plan.changes().filter(|(_, change)| change.deposed.is_none() && change.after.has_hole());
        let all = || with_holes.filter_map(|(id, change)| Some((change.after.cache_key()?, id))).collect();
        self.planned_objects.get_or_init(all).get(&key).copied()
    }
}

impl ModuleInstance {
    /// The root module of a plan, with all that is in it.
    pub fn root_of(plan: &Plan) -> ModuleInstance {
        let live = Vec::from_iter(plan.changes().filter(|(_, change)| change.deposed.is_none()));
        let parts = threads::in_few_parts(live.len(), |part| {
            let mut root = ModuleInstance::default();
            for of_module in live[part].chunk_by(|(_, one), (_, next)| one.instance.module == next.instance.module) {
                let module = root.at(&of_module[0].1.instance.module);
                for &(id, change) in of_module {
                    module.insert(&change.instance, ObjectId::Change(id), !change.before.is_null());
                }
            }
            root
        });
        let mut root = parts.into_iter().reduce(ModuleInstance::joined).unwrap_or_default();
        for (position, resource) in plan.state.iter().enumerate() {
            root.at(&resource.instance.module).insert(&resource.instance, ObjectId::State(position), true);
        }
        root
    }

    /// With the objects of `later` after its own.
    fn joined(mut self, mut later: Self) -> Self {
        if self.resources.is_empty() && self.calls.is_empty() {
            return later;
        }
        later.resources.into_iter().for_each(|(name, objects)| self.resources.entry(name).or_default().extend(objects));
        self.existing.append(&mut later.existing);
        for (call, instances) in later.calls {
            let own = self.calls.entry(call).or_default();
            for (key, module) in instances {
                let earlier = own.entry(key).or_default();
                *earlier = std::mem::take(earlier).joined(module);
            }
        }
        self
    }

    /// The module instance at `path`, which is added if it is new.
    fn at(&mut self, path: &[ModuleStep]) -> &mut Self {
        path.iter().fold(self, |module, step| {
            module.calls.entry(step.call.clone()).or_default().entry(step.key.clone()).or_default()
        })
    }

    fn insert(&mut self, instance: &Instance, member: ObjectId, exists: bool) {
        self.resources.entry(instance.resource.clone()).or_default().push(member);
        if exists {
            self.existing.insert(instance.resource.clone());
        }
    }

    /// Whether it holds any object before the apply.
    pub fn existed(&self) -> bool {
        !self.existing.is_empty() || self.children().any(ModuleInstance::existed)
    }

    /// Whether it holds any object after the apply.
    pub fn will_exist(&self, plan: &Plan) -> bool {
        let stays = |member: &ObjectId| match member {
            ObjectId::Change(id) => !plan.change(*id).action.removes(),
            ObjectId::State(_) => true,
        };
        self.resources.values().flatten().any(stays) || self.children().any(|child| child.will_exist(plan))
    }

    fn children(&self) -> impl Iterator<Item = &ModuleInstance> {
        self.calls.values().flat_map(BTreeMap::values)
    }

    pub fn child(&self, step: &ModuleStep) -> Option<&ModuleInstance> {
        self.calls.get(&step.call)?.get(&step.key)
    }
}

//! The objects of a plan, arranged by module instance so that a reference finds its target.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use crate::address::{Instance, ModuleStep, ResourceName, Step, Str};
use crate::plan::{Plan, StateResource};
use crate::value::{ChangeId, Object, Value};

pub struct Inventory<'a> {
    pub plan: &'a Plan,
    pub root: ModuleInstance<'a>,
    planned_objects: HashMap<*const Object, ChangeId>,
}

#[derive(Default)]
pub struct ModuleInstance<'a> {
    /// Deposed objects are left out: nothing can refer to them.
    pub resources: BTreeMap<&'a ResourceName, Vec<Member<'a>>>,
    /// By the name of the call, then by key.
    pub calls: BTreeMap<&'a Str, BTreeMap<&'a Option<Step>, ModuleInstance<'a>>>,
}

/// One instance of a resource.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Change(ChangeId),
    State(&'a StateResource),
}

impl<'a> Inventory<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut inventory = Inventory { plan, root: ModuleInstance::default(), planned_objects: HashMap::default() };
        for (id, change) in plan.changes().filter(|(_, change)| change.deposed.is_none()) {
            inventory.root.insert(&change.instance, Member::Change(id));
            if let Value::Object(after) = &change.after {
                inventory.planned_objects.insert(Rc::as_ptr(after), id);
            }
        }
        for resource in &plan.state {
            inventory.root.insert(&resource.instance, Member::State(resource));
        }
        inventory
    }

    pub fn instance(&self, member: Member<'a>) -> &'a Instance {
        match member {
            Member::Change(id) => &self.plan.change(id).instance,
            Member::State(resource) => &resource.instance,
        }
    }

    /// The change whose whole `after` this very value is.
    pub fn owner_of(&self, value: &Value) -> Option<ChangeId> {
        match value {
            Value::Object(object) => self.planned_objects.get(&Rc::as_ptr(object)).copied(),
            _ => None,
        }
    }
}

impl<'a> ModuleInstance<'a> {
    fn insert(&mut self, instance: &'a Instance, member: Member<'a>) {
        let module = instance
            .module
            .iter()
            .fold(self, |module, step| module.calls.entry(&step.call).or_default().entry(&step.key).or_default());
        module.resources.entry(&instance.resource).or_default().push(member);
    }

    /// Whether it holds any object before the apply (`prior`), or after it.
    pub fn exists(&self, plan: &Plan, prior: bool) -> bool {
        let exists = |member: &Member| match member {
            Member::Change(id) if prior => !plan.change(*id).before.is_null(),
            Member::Change(id) => !plan.change(*id).action.removes(),
            Member::State(_) => true,
        };
        self.resources.values().flatten().any(exists)
            || self.calls.values().flat_map(BTreeMap::values).any(|child| child.exists(plan, prior))
    }

    pub fn child(&self, step: &ModuleStep) -> Option<&ModuleInstance<'a>> {
        self.calls.get(&step.call)?.get(&step.key)
    }
}

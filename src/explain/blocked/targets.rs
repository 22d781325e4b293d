//! The shortest list of `-target` addresses that applies some changes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::base::address::Instance;
use crate::base::value::ChangeId;
use crate::eval::{Inventory, ModuleInstance, ObjectId};
use crate::input::config::graph::{Graph, Node};
use crate::redact::{Label, Secrets};

pub fn shortest(changes: BTreeSet<ChangeId>, inventory: &Inventory, graph: &Graph, secrets: &Secrets) -> Vec<Label> {
    let plan = inventory.plan;
    // By resource, in one instance of its module.
    let mut resources: BTreeMap<String, Vec<ChangeId>> = BTreeMap::new();
    for id in changes {
        resources.entry(Instance { key: None, ..plan.change(id).instance.clone() }.to_string()).or_default().push(id);
    }
    // A target brings along all that it waits for. Across the instances of a module that is not certain.
    let nodes: HashSet<Node> = resources.values().map(|ids| Node::of(&plan.change(ids[0]).instance)).collect();
    let implied: HashSet<Node> =
        nodes.iter().flat_map(|node| graph.awaited(node).into_iter().filter(move |other| other != node)).collect();
    let mut targets = Vec::new();
    for (address, ids) in resources {
        let instance = &plan.change(ids[0]).instance;
        if implied.contains(&Node::of(instance)) && instance.module.iter().all(|step| step.key.is_none()) {
            continue;
        }
        let module = instance.module.iter().try_fold(inventory.root, ModuleInstance::child);
        let members = module.and_then(|module| module.resources.get(&instance.resource)).into_iter().flatten();
        let pending =
            members.filter(|member| matches!(member, ObjectId::Change(id) if plan.change(*id).action.is_pending()));
        match pending.count() == ids.len() {
            true => targets.push(secrets.address(&address.into())),
            false => targets.extend(ids.iter().map(|id| secrets.address(&plan.change(*id).address))),
        }
    }
    targets
}

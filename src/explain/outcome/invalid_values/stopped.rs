//! The steps that cannot start because a variable or an output that they read is refused.

use foldhash::{HashMap, HashSet};

use crate::base::address::{ModuleStep, ResourceName, Str};
use crate::base::value::ChangeId;
use crate::eval::{Context, ModuleInstance, ObjectId};
use crate::input::config::graph::{Graph, Item, Node};

pub struct StoppedSteps<'a> {
    context: Context<'a>,
    /// The declarations that refer to each.
    readers: HashMap<Node, Vec<Node>>,
    /// The resources that read each declaration that has been asked about.
    resources: HashMap<Node, Vec<Node>>,
    /// Each resource whose instances have been listed, with the module instance in which they were looked for.
    listed: HashSet<(Vec<ModuleStep>, Node)>,
}

impl<'a> StoppedSteps<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let graph = Graph::new(context.root);
        let mut readers = HashMap::<Node, Vec<Node>>::default();
        for edge in graph.nodes().flat_map(|node| graph.edges_from(node)) {
            readers.entry(edge.to.clone()).or_default().push(edge.from.clone());
        }
        StoppedSteps { context, readers, resources: HashMap::default(), listed: HashSet::default() }
    }

    /// The steps that read `refused` in the module instance at `path`, other than through another resource. Those
    /// outside the module count only if there are none inside. No step is given twice.
    pub fn by(&mut self, path: &[ModuleStep], refused: &Node) -> Vec<ChangeId> {
        let resources =
            self.resources.entry(refused.clone()).or_insert_with(|| nearest_resources(&self.readers, refused));
        let (inside, outside): (Vec<&Node>, Vec<&Node>) =
            resources.iter().partition(|it| it.module.starts_with(&refused.module));
        let mut steps = Vec::new();
        for resources in [inside, outside] {
            let mut has_any = false;
            for resource in resources {
                let Item::Resource(name) = &resource.item else { continue };
                let shared = refused.module.iter().zip(&resource.module).take_while(|(a, b)| a == b).count();
                if !self.listed.insert((path[..shared].to_vec(), resource.clone())) {
                    has_any = true;
                } else if let Some(module) =
                    path[..shared].iter().try_fold(self.context.inventory.root, ModuleInstance::child)
                {
                    add_steps(self.context, module, &resource.module[shared..], name, &mut steps);
                }
            }
            if has_any || !steps.is_empty() {
                break;
            }
        }
        steps
    }
}

fn nearest_resources(readers: &HashMap<Node, Vec<Node>>, start: &Node) -> Vec<Node> {
    let (mut pending, mut seen, mut resources) = (vec![start], HashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        for reader in readers.get(node).into_iter().flatten().filter(|reader| seen.insert(*reader)) {
            if reader.is_resource() {
                resources.push(reader.clone());
            } else {
                pending.push(reader);
            }
        }
    }
    resources
}

/// Adds the pending instances of a resource, in all module instances that these calls lead to.
fn add_steps(context: Context, module: &ModuleInstance, calls: &[Str], name: &ResourceName, steps: &mut Vec<ChangeId>) {
    if let [call, rest @ ..] = calls {
        for inner in module.calls.get(call).into_iter().flat_map(|instances| instances.values()) {
            add_steps(context, inner, rest, name, steps);
        }
        return;
    }
    for instance in module.resources.get(name).into_iter().flatten() {
        if let ObjectId::Change(id) = *instance {
            let action = &context.inventory.plan.change(id).action;
            if action.is_pending() && !action.removes() {
                steps.push(id);
            }
        }
    }
}

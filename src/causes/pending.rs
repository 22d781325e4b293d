//! The pending changes to managed resources behind a declaration. Many changes ask about the same
//! one, so each answer is worked out once and shared.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::{ChangeIds, Search};
use crate::address::{Mode, ModuleStep};
use crate::config::graph::Node;
use crate::plan::Plan;
use crate::value::ChangeId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    /// The declaration alone.
    Direct,
    /// The declaration and all that it waits for.
    Transitive,
}

/// Each change is listed under every module instance that encloses it.
type ByModule = HashMap<Vec<ModuleStep>, ChangeIds>;

#[derive(Default)]
pub struct Pending {
    by_declaration: OnceCell<HashMap<Node, Vec<ChangeId>>>,
    behind: HashMap<(Node, Depth), ByModule>,
}

impl Search<'_> {
    /// Terraform counts the changes in other module instances too, but those `near` explain it best.
    pub(super) fn pending_behind(&mut self, target: Node, depth: Depth, near: &[ModuleStep]) -> Option<ChangeIds> {
        let is_beside = depth == Depth::Direct && target.module.iter().eq(near.iter().map(|step| &step.call));
        let key = (target, depth);
        if !self.pending.behind.contains_key(&key) {
            let by_module = self.pending_by_module(&key.0, depth);
            self.pending.behind.insert(key.clone(), by_module);
        }
        let by_module = &self.pending.behind[&key];
        // Only a keyed step tells instances apart, and a resource beside us counts in its own instance alone.
        let keyed = (1..=near.len()).rev().filter(|length| near[length - 1].key.is_some());
        let mut lengths = keyed.chain([0]).take(if is_beside { 1 } else { usize::MAX });
        lengths.find_map(|length| by_module.get(&near[..length]).cloned())
    }

    fn pending_by_module(&self, target: &Node, depth: Depth) -> ByModule {
        let nodes = match depth {
            Depth::Direct => vec![target.clone()],
            Depth::Transitive => self.graph().awaited(target),
        };
        let by_declaration = self.pending.by_declaration.get_or_init(|| by_declaration(self.plan));
        let mut ids: Vec<_> = nodes.iter().filter_map(|node| by_declaration.get(node)).flatten().copied().collect();
        ids.sort_unstable();
        let mut by_module: HashMap<&[ModuleStep], Vec<ChangeId>> = HashMap::default();
        for id in ids {
            let module = &self.plan.change(id).instance.module;
            (0..=module.len()).for_each(|length| by_module.entry(&module[..length]).or_default().push(id));
        }
        by_module.into_iter().map(|(module, ids)| (module.to_vec(), ids.into())).collect()
    }
}

fn by_declaration(plan: &Plan) -> HashMap<Node, Vec<ChangeId>> {
    let mut index: HashMap<Node, Vec<ChangeId>> = HashMap::default();
    for (id, change) in plan.changes() {
        if change.action.is_pending() && change.instance.resource.mode == Mode::Managed {
            index.entry(Node::of(&change.instance)).or_default().push(id);
        }
    }
    index
}

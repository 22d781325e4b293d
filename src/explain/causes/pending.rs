//! The pending changes to managed resources behind a declaration. Many changes ask about the same
//! one, so each answer is worked out once and shared.

use std::sync::Arc;

use by_address::ByAddress;
use foldhash::HashMap;

use super::index::{ByModule, ChangeIndex, Depth};
use super::model::ChangeIds;
use crate::base::address::{ModuleStep, Step};
use crate::base::value::ChangeId;
use crate::input::config::graph::{Graph, Node};
use crate::input::plan::{Action, Plan};

pub struct PendingChanges<'a> {
    index: &'a ChangeIndex<'a>,
    behind: HashMap<(Node, Depth), Arc<ByModule>>,
    /// By the list in `behind` that they are among.
    created_or_removed: HashMap<ByAddress<ChangeIds>, CreatedOrRemoved<'a>>,
}

impl<'a> PendingChanges<'a> {
    pub fn new(index: &'a ChangeIndex<'a>) -> Self {
        PendingChanges { index, behind: HashMap::default(), created_or_removed: HashMap::default() }
    }

    pub fn graph(&self) -> &'a Graph<'a> {
        &self.index.graph
    }

    /// Terraform counts the changes in all instances of a module, but we name those that are nearest to the module
    /// instance `near`, since they explain it best. None if there are none.
    pub fn behind(&mut self, target: Node, depth: Depth, near: &[ModuleStep]) -> Option<ChangeIds> {
        let is_in_same_module = depth == Depth::Direct && target.module.iter().eq(near.iter().map(|step| &step.call));
        let key = (target, depth);
        if !self.behind.contains_key(&key) {
            let by_module = self.index.shared_by_module(&key, || self.by_module(&key.0, depth));
            self.behind.insert(key.clone(), by_module);
        }
        // From the innermost module instance outwards. Only a step with a key tells instances apart.
        let lengths = (1..=near.len()).rev().filter(|length| near[length - 1].key.is_some()).chain([0]);
        let mut lists = lengths.map(|length| self.behind[&key].get(&near[..length]).cloned());
        // A direct reference within a module never leads to another instance of that module.
        if is_in_same_module { lists.next()? } else { lists.flatten().next() }
    }

    /// Of the instances in `pending` that are created or removed, the one with this key, or else all.
    pub fn created_or_removed(&mut self, pending: &ChangeIds, key: Option<&Step>) -> ChangeIds {
        let entry = self.created_or_removed.entry(ByAddress(pending.clone()));
        let found = entry.or_insert_with(|| CreatedOrRemoved::new(self.index.plan, pending));
        key.and_then(|key| found.by_key.get(key)).map_or_else(|| found.all.clone(), |id| [*id].into())
    }

    fn by_module(&self, target: &Node, depth: Depth) -> ByModule {
        let nodes = match depth {
            Depth::Direct => vec![target.clone()],
            Depth::Transitive => self.graph().awaited(target),
        };
        let mut ids: Vec<_> = nodes.iter().flat_map(|node| self.index.pending(node)).copied().collect();
        ids.sort_unstable();
        let mut by_module: HashMap<&[ModuleStep], Vec<ChangeId>> = HashMap::default();
        for id in ids {
            let module = &self.index.plan.change(id).instance.module;
            for length in 0..=module.len() {
                by_module.entry(&module[..length]).or_default().push(id);
            }
        }
        by_module.into_iter().map(|(module, ids)| (module.to_vec(), ids.into())).collect()
    }
}

/// The instances of one resource that come or go. Every instance of another may ask for them.
struct CreatedOrRemoved<'a> {
    all: ChangeIds,
    /// The first with each key.
    by_key: HashMap<&'a Step, ChangeId>,
}

impl<'a> CreatedOrRemoved<'a> {
    fn new(plan: &'a Plan, pending: &[ChangeId]) -> Self {
        let comes_or_goes = |action: &Action| *action == Action::Create || action.removes();
        let all: ChangeIds = pending.iter().copied().filter(|id| comes_or_goes(&plan.change(*id).action)).collect();
        let by_key = all.iter().rev().filter_map(|id| Some((plan.change(*id).instance.key.as_ref()?, *id))).collect();
        CreatedOrRemoved { all, by_key }
    }
}

//! The pending changes to managed resources behind a declaration. Many changes ask about the same
//! one, so each answer is worked out once and shared.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::model::ChangeIds;
use crate::base::address::{Mode, ModuleStep, Step};
use crate::base::value::ChangeId;
use crate::input::config::Module;
use crate::input::config::graph::{Graph, Node};
use crate::input::plan::{Action, Plan};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    /// The declaration alone.
    Direct,
    /// The declaration and all that it waits for.
    Transitive,
}

/// Each change is listed under every module instance that encloses it.
type ByModule = HashMap<Vec<ModuleStep>, ChangeIds>;

pub struct PendingChanges<'a> {
    plan: &'a Plan,
    root: &'a Module,
    graph: OnceCell<Graph<'a>>,
    by_declaration: OnceCell<HashMap<Node, Vec<ChangeId>>>,
    behind: HashMap<(Node, Depth), ByModule>,
    /// By the list of pending changes that they are among.
    turnovers: HashMap<*const ChangeId, Turnover<'a>>,
}

impl<'a> PendingChanges<'a> {
    pub fn new(plan: &'a Plan, root: &'a Module) -> Self {
        let (graph, by_declaration, behind, turnovers) = Default::default();
        PendingChanges { plan, root, graph, by_declaration, behind, turnovers }
    }

    pub fn graph(&self) -> &Graph<'a> {
        self.graph.get_or_init(|| Graph::new(self.root))
    }

    /// Terraform counts the changes in other module instances too, but those `near` explain it best.
    pub fn behind(&mut self, target: Node, depth: Depth, near: &[ModuleStep]) -> Option<ChangeIds> {
        let is_beside = depth == Depth::Direct && target.module.iter().eq(near.iter().map(|step| &step.call));
        let key = (target, depth);
        if !self.behind.contains_key(&key) {
            let by_module = self.by_module(&key.0, depth);
            self.behind.insert(key.clone(), by_module);
        }
        let by_module = &self.behind[&key];
        // Only a keyed step tells instances apart, and a resource beside us counts in its own instance alone.
        let keyed = (1..=near.len()).rev().filter(|length| near[length - 1].key.is_some());
        let mut lengths = keyed.chain([0]).take(if is_beside { 1 } else { usize::MAX });
        lengths.find_map(|length| by_module.get(&near[..length]).cloned())
    }

    /// Of the instances in `pending` that come or go, the one with this key, or else all.
    pub fn turnover(&mut self, pending: &ChangeIds, key: Option<&Step>) -> ChangeIds {
        let turnover = self.turnovers.entry(pending.as_ptr()).or_insert_with(|| Turnover::new(self.plan, pending));
        match key.and_then(|key| turnover.by_key.get(key)) {
            Some(twin) => [*twin].into(),
            None => turnover.all.clone(),
        }
    }

    fn by_module(&self, target: &Node, depth: Depth) -> ByModule {
        let nodes = match depth {
            Depth::Direct => vec![target.clone()],
            Depth::Transitive => self.graph().awaited(target),
        };
        let by_declaration = self.by_declaration.get_or_init(|| by_declaration(self.plan));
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

/// The instances of one resource that come or go. Every instance of another may ask for them.
struct Turnover<'a> {
    all: ChangeIds,
    /// The first with each key.
    by_key: HashMap<&'a Step, ChangeId>,
}

impl<'a> Turnover<'a> {
    fn new(plan: &'a Plan, pending: &[ChangeId]) -> Self {
        let all: ChangeIds = pending.iter().copied().filter(|id| comes_or_goes(&plan.change(*id).action)).collect();
        let by_key = all.iter().rev().filter_map(|id| Some((plan.change(*id).instance.key.as_ref()?, *id))).collect();
        Turnover { all, by_key }
    }
}

fn comes_or_goes(action: &Action) -> bool {
    *action == Action::Create || action.removes()
}

//! Finds changes by their address, their declaration or one of their arguments. All threads share one index.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::model::ChangeIds;
use crate::base::address::{Mode, ModuleStep, Str};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::input::config::Module;
use crate::input::config::graph::{Graph, Node};
use crate::input::plan::{Action, Plan, ResourceChange};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    /// The declaration alone.
    Direct,
    /// The declaration and all that it waits for.
    Transitive,
}

/// Each change is listed under every module instance that encloses it.
pub type ByModule = HashMap<Vec<ModuleStep>, ChangeIds>;

/// Resources by the text in one of their arguments.
type ByArgument = HashMap<Str, Vec<ChangeId>>;

pub struct ChangeIndex<'a> {
    pub plan: &'a Plan,
    /// What changed outside Terraform, by address.
    pub drift: HashMap<&'a Str, &'a ResourceChange>,
    pub graph: Graph<'a>,
    pending: OnceLock<HashMap<Node, Vec<ChangeId>>>,
    behind: Mutex<HashMap<(Node, Depth), Arc<ByModule>>>,
    /// By the types and the argument.
    staying: Mutex<HashMap<(&'static str, &'static str), Arc<ByArgument>>>,
}

impl<'a> ChangeIndex<'a> {
    pub fn new(plan: &'a Plan, root: &'a Module) -> Self {
        let drift = plan.drift.iter().filter(|drift| drift.deposed.is_none()).map(|drift| (&drift.address, drift));
        let (pending, behind, staying) = Default::default();
        ChangeIndex { plan, drift: drift.collect(), graph: Graph::new(root), pending, behind, staying }
    }

    /// The pending changes to the instances of one managed resource.
    pub fn pending(&self, declaration: &Node) -> &[ChangeId] {
        let build = || {
            let mut index: HashMap<Node, Vec<ChangeId>> = HashMap::default();
            for (id, change) in self.plan.changes() {
                if change.action.is_pending() && change.instance.resource.mode == Mode::Managed {
                    index.entry(Node::of(&change.instance)).or_default().push(id);
                }
            }
            index
        };
        self.pending.get_or_init(build).get(declaration).map_or(&[], Vec::as_slice)
    }

    /// The pending changes behind a declaration. The first thread to ask works them out.
    pub fn shared_by_module(&self, key: &(Node, Depth), work_out: impl FnOnce() -> ByModule) -> Arc<ByModule> {
        threads::locked(&self.behind).entry(key.clone()).or_insert_with(|| work_out().into()).clone()
    }

    /// The objects of these types that exist and stay, by the text in `argument`.
    pub fn staying(&self, types: &'static str, argument: &'static str) -> Arc<ByArgument> {
        let build = || {
            let (mut index, types) = (ByArgument::default(), Vec::from_iter(types.split_whitespace()));
            for (id, change) in self.plan.changes() {
                if matches!(change.action, Action::NoOp | Action::Update)
                    && types.contains(&&*change.instance.resource.type_name)
                    && let Some(text) =
                        change.before.field(argument).unmarked().as_str().filter(|text| !text.is_empty())
                {
                    index.entry(text.clone()).or_default().push(id);
                }
            }
            Arc::new(index)
        };
        threads::locked(&self.staying).entry((types, argument)).or_insert_with(build).clone()
    }
}

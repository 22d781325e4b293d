//! Follows links upstream to the root causes: the changes that would happen even without any other.

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed, Visitable, Walker};

use super::limits::{FREE_ROOTS, SHARED_ROOTS};
use super::model::{Cause, CauseKind, Causes, ChangeIds};
use crate::base::value::ChangeId;

pub fn find(causes: &mut [Option<Cause>]) {
    let graph = upstream_graph(causes);
    let mut roots = vec![ChangeIds::default(); graph.node_count()];
    let (mut has_all, mut shared_left) = (vec![true; graph.node_count()], SHARED_ROOTS);
    // Upstream comes first. Terraform's graph has no cycle, so a group is one node, unless the candidates that plan
    // JSON gives lead in a circle. The changes of such a group have the same roots.
    for group in kosaraju_scc(&graph) {
        let upstream = || group.iter().flat_map(|node| graph.neighbors(*node)).map(NodeIndex::index);
        let mut lists: Vec<ChangeIds> = upstream().map(|at| &roots[at]).filter(|it| !it.is_empty()).cloned().collect();
        let members =
            group.iter().filter_map(|node| Some((ChangeId(node.index()), causes.get(node.index())?.as_ref()?)));
        let edited = members.clone().filter(|(_, cause)| cause.kind != CauseKind::Consequence);
        lists.extend(edited.map(|(id, _)| [id].into()));
        if lists.is_empty() {
            lists.extend(members.map(|(id, _)| [id].into()));
        }
        let (all, is_whole) = union(lists, &mut shared_left);
        let is_whole = is_whole && upstream().all(|at| has_all[at]);
        for node in group {
            (roots[node.index()], has_all[node.index()]) = (all.clone(), is_whole);
        }
    }
    for (cause, found) in causes.iter_mut().zip(roots.into_iter().zip(has_all)) {
        if let Some(cause) = cause {
            (cause.roots, cause.has_all_roots) = found;
        }
    }
}

impl Causes {
    /// These changes, and all that follow from them at any distance.
    pub fn with_followers(&self, changes: impl Iterator<Item = ChangeId>) -> HashSet<ChangeId> {
        let starts = Vec::from_iter(changes.map(|id| NodeIndex::new(id.0)));
        if starts.is_empty() {
            return HashSet::default();
        }
        let graph = upstream_graph(&self.changes);
        let reached = Dfs::from_parts(starts, graph.visit_map()).iter(Reversed(&graph));
        reached.map(NodeIndex::index).filter(|at| *at < self.changes.len()).map(ChangeId).collect()
    }
}

/// The first nodes are the changes. A list of changes that many links share gets a node of its own, so that 5,000
/// changes that each follow from 5,000 others take 10,000 edges.
fn upstream_graph(causes: &[Option<Cause>]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes: Vec<NodeIndex> = causes.iter().map(|_| graph.add_node(())).collect();
    let mut list_nodes = HashMap::default();
    for (node, cause) in nodes.iter().zip(causes) {
        for link in cause.iter().flat_map(|cause| &cause.links) {
            let upstream = match *link.from {
                [only] => nodes[only.0],
                _ => *list_nodes.entry(ByAddress(link.from.clone())).or_insert_with(|| {
                    let list = graph.add_node(());
                    graph.extend_with_edges(link.from.iter().map(|id| (list, nodes[id.0])));
                    list
                }),
            };
            graph.add_edge(*node, upstream, ());
        }
    }
    graph
}

/// Shares a list where it can, so that a long cascade holds one copy of its roots. Also says whether it has them all.
fn union(mut lists: Vec<ChangeIds>, shared_left: &mut usize) -> (ChangeIds, bool) {
    let mut seen = HashSet::default();
    lists.retain(|list| seen.insert(ByAddress(list.clone())));
    if let [only] = &lists[..] {
        return (only.clone(), true);
    }
    let allowed = FREE_ROOTS + *shared_left;
    let mut all = Vec::from_iter(lists.iter().flat_map(|list| list.iter().take(allowed + 1)).copied());
    *shared_left = shared_left.saturating_sub(all.len().saturating_sub(FREE_ROOTS));
    all.sort();
    all.dedup();
    (all[..all.len().min(allowed)].into(), all.len() <= allowed)
}

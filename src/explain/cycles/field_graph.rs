//! The graph of one knot once more, with a node for each field that is read. A cycle here is a real one.

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};

use super::fields::{self, FieldPath, FieldStep, Need, Unfollowed};
use super::knots::NumberedGraph;
use super::limits::MAX_FIELDS;
use crate::base::address::Str;
use crate::input::config::graph::{Edge, Graph, Item, Node};
use crate::input::config::mentions::Mention;
use crate::input::config::{Argument, Module, Repetition};

#[derive(Default)]
pub struct FieldGraph {
    /// Each with the field that is meant. The first are the nodes of the knot, as wholes.
    pub nodes: Vec<(Node, FieldPath)>,
    /// For each of `nodes`, the positions of those that it needs.
    edges: Vec<Vec<usize>>,
    positions: HashMap<(Node, FieldPath), usize>,
}

impl FieldGraph {
    pub fn new(root: &Module, graph: &Graph, knot: &[&Node], unfollowed: Unfollowed) -> FieldGraph {
        let (mut this, members) = (FieldGraph::default(), HashSet::from_iter(knot.iter().copied()));
        for node in knot {
            this.position((*node).clone(), Vec::new());
        }
        while let Some((node, path)) = this.nodes.get(this.edges.len()).cloned() {
            // An argument has an edge for each of its references, and is read once for all of them.
            let mut seen = HashSet::default();
            let edges = waits(graph, &node).filter(|edge| argument(edge).is_none_or(|it| seen.insert(ByAddress(it))));
            let mut needed = Vec::new();
            for (to, field) in edges.flat_map(|edge| needs(root, graph, edge, &path, unfollowed)) {
                if !members.contains(&to) {
                    continue;
                } else if this.nodes.len() < MAX_FIELDS || field.is_empty() {
                    needed.push(this.position(to, field));
                } else if unfollowed == Unfollowed::AllArguments {
                    needed.push(this.position(to, Vec::new()));
                }
            }
            this.edges.push(needed);
        }
        this
    }

    /// The declarations on a cycle, if there is one.
    pub fn cycle(&self) -> Option<Vec<&Node>> {
        let graph = NumberedGraph::new(&self.edges);
        let knot = graph.knots().into_iter().next()?;
        Some(graph.shortest_cycle(&knot, knot[0]).into_iter().map(|at| &self.nodes[at].0).collect())
    }

    fn position(&mut self, node: Node, path: FieldPath) -> usize {
        *self.positions.entry((node, path)).or_insert_with_key(|key| {
            self.nodes.push(key.clone());
            self.nodes.len() - 1
        })
    }
}

/// The edges from `node` that can be part of a cycle. A provisioner or a `depends_on` may name its own resource, but an
/// argument may not.
pub fn waits<'g, 'a>(graph: &'g Graph<'a>, node: &Node) -> impl Iterator<Item = &'g Edge<'a>> + use<'g, 'a> {
    graph.edges_from(node).filter(|edge| edge.to != edge.from || argument(edge).is_some())
}

pub fn argument<'a>(edge: &Edge<'a>) -> Option<&'a Argument> {
    edge.mention.as_ref()?.argument
}

/// The module in which a node's arguments are written.
pub fn defining_module(node: &Node) -> &[Str] {
    match (&node.item, node.module.split_last()) {
        (Item::Variable(_) | Item::Start, Some((_, outer))) => outer,
        _ => &node.module,
    }
}

/// What the part of a node at `path` needs through the argument of one edge.
fn needs(
    root: &Module,
    graph: &Graph,
    edge: &Edge,
    path: &[FieldStep],
    unfollowed: Unfollowed,
) -> Vec<(Node, FieldPath)> {
    let (node, home) = (&edge.from, defining_module(&edge.from));
    // An import's arguments are written in the root module, wherever its resource is.
    let is_written_here = |mention: &&Mention| graph.target(home, &mention.reference).is_none_or(|to| to == edge.to);
    let Some(argument) = edge.mention.as_ref().filter(is_written_here).and_then(|mention| mention.argument) else {
        return vec![(edge.to.clone(), Vec::new())];
    };
    let repetition = root.called(home).and_then(|module| match &node.item {
        Item::Resource(name) => module.resources.get(name)?.repetition.as_ref(),
        Item::Variable(_) | Item::Start => module.calls.get(node.module.last()?)?.repetition.as_ref(),
        _ => None,
    });
    let is_repetition = repetition.is_some_and(|it| ByAddress(it.argument()) == ByAddress(argument));
    let found = match repetition {
        Some(Repetition::ForEach(each)) if is_repetition => {
            fields::needs(&each.expr, &[FieldStep::Shape], None, unfollowed)
        }
        Some(Repetition::ForEach(each)) => fields::needs(&argument.expr, path, Some(&each.expr), unfollowed),
        _ => fields::needs(&argument.expr, path, None, unfollowed),
    };
    found.into_iter().flat_map(|need| targets(root, graph, home, need)).collect()
}

/// The nodes that a reference reads, each with the field of it. A module is an object of its outputs.
fn targets(root: &Module, graph: &Graph, home: &[Str], (reference, rest): Need) -> Vec<(Node, FieldPath)> {
    let Some(node) = graph.target(home, &reference) else { return Vec::new() };
    let path: FieldPath = reference.into_iter().map(FieldStep::One).chain(rest).collect();
    let call = || root.called(home)?.calls.get(node.module.last()?);
    match (&node.item, call()) {
        (Item::Variable(_) | Item::Local(_), _) => vec![(node, path.get(2..).unwrap_or_default().to_vec())],
        (Item::Output(_) | Item::Whole, Some(call)) => {
            let is_list = matches!(call.repetition, Some(Repetition::Count(_)));
            let is_wrapped = !is_list && path.get(2) == Some(&FieldStep::Splat);
            let at = 2 + usize::from(is_wrapped) + usize::from(call.repetition.is_some());
            let is_read = |name: &&Str| match path.get(at) {
                _ if path.iter().take(at + 1).any(|field| matches!(field, FieldStep::Shape | FieldStep::PastLimit)) => {
                    false
                }
                Some(FieldStep::One(step)) => step.as_key() == Some(name),
                _ => true,
            };
            // A splat among the first steps may or may not take one.
            let is_exact = !path.iter().take(at + 1).skip(3).any(|field| *field == FieldStep::Splat);
            let within = if is_exact { path.get(at + 1..).unwrap_or_default() } else { &[] };
            let outputs =
                call.module.outputs.keys().filter(is_read).map(|name| (Item::Output(name.clone()), within.to_vec()));
            let items = outputs.chain([(Item::Start, Vec::new())]);
            items.map(|(item, path)| (Node { module: node.module.clone(), item }, path)).collect()
        }
        _ => vec![(node, Vec::new())],
    }
}

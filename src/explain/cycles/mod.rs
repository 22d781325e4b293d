//! The cycles in a configuration, from its source alone: those that Terraform sees, and whether each is real.
//!
//! ```hcl
//! locals { app = { name = "web", url = example_lb.front.dns_name } }
//! resource "example_lb" "front" { name = local.app.name }
//! ```
//!
//! Terraform sees a cycle here, because `local.app` is one node to it. No value depends on itself, so the result is a
//! [`Cycle`] with a [`Split`] that says to move `url` out of `local.app`.
//!
//! `knots.rs` finds the cycles in Terraform's graph. For each, `field_graph.rs` builds a finer graph with a node for
//! each field, and asks `fields.rs` what each field needs. A cycle that is still there in that graph is real.

mod field_graph;
mod fields;
mod knots;
mod limits;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::base::address::{Step, Str};
use crate::base::value::Location;
use crate::input::config::graph::{Edge, Graph, Item, Node};
use crate::input::config::references::references;
use crate::input::config::{Expr, Module};
use field_graph::{FieldGraph, argument, defining_module};
use fields::{FieldStep, Unfollowed};
use knots::NumberedGraph;

#[derive(Debug)]
pub struct Cycle {
    /// Each waits for the next, and the last for the first.
    pub members: Vec<CycleMember>,
    /// What else is part of some cycle with these. Terraform's error lists it too.
    pub others: Vec<Node>,
    /// What to take apart, for a cycle in which no value depends on itself. Empty for a real one.
    pub splits: Vec<Split>,
    /// False where it is real only if a function that we do not follow mixes the fields of its arguments, or where a
    /// limit kept us from telling fields apart.
    pub certain: bool,
}

#[derive(Debug)]
pub struct CycleMember {
    pub node: Node,
    /// Where it refers to the next. None where a module's structure makes it wait.
    pub location: Option<Location>,
    /// The reference gives no value, as in `depends_on`.
    pub only_orders: bool,
}

#[derive(Debug)]
pub struct Split {
    /// A variable, a local or an output. Or a module that is referred to as a whole.
    pub node: Node,
    pub fields: Vec<String>,
}

pub fn find(root: &Module) -> Vec<Cycle> {
    let graph = Graph::new(root);
    let nodes: Vec<&Node> = graph.nodes().collect::<BTreeSet<_>>().into_iter().collect();
    let positions: HashMap<&Node, usize> = nodes.iter().enumerate().map(|(at, node)| (*node, at)).collect();
    let waits_for = |node: &&Node| field_graph::waits(&graph, node).map(|edge| positions[&edge.to]).collect();
    let numbered = NumberedGraph::new(&Vec::from_iter(nodes.iter().map(waits_for)));
    let explain = |knot: &Vec<usize>| {
        let members: Vec<&Node> = knot.iter().map(|at| nodes[*at]).collect();
        let by_field = |unfollowed| FieldGraph::new(root, &graph, &members, unfollowed);
        let fields = by_field(Unfollowed::AllArguments);
        let (order, splits, certain) = match fields.cycle() {
            Some(real) => (real, Vec::new(), by_field(Unfollowed::Nothing).cycle().is_some()),
            None => {
                let splits = splits(&graph, &members, &fields);
                let order = numbered.shortest_cycle(knot, positions[&splits[0].node]);
                (order.into_iter().map(|at| nodes[at]).collect(), splits, true)
            }
        };
        let shown = HashSet::from_iter(order.iter().copied());
        let nexts = order.iter().cycle().skip(1);
        Cycle {
            members: order.iter().zip(nexts).map(|(node, next)| member(&graph, node, next)).collect(),
            others: members.iter().filter(|node| !shown.contains(*node)).map(|node| (*node).clone()).collect(),
            splits,
            certain,
        }
    };
    numbered.knots().iter().map(explain).collect()
}

fn member(graph: &Graph, node: &Node, next: &Node) -> CycleMember {
    // A value may reach an output through a reference to its whole module.
    let leads_there = |edge: &&Edge| edge.to == *next || edge.to.module == next.module && edge.to.item == Item::Whole;
    let edges = graph.edges_from(node).filter(leads_there);
    let mention = edges.filter_map(|edge| edge.mention.as_ref()).min_by_key(|mention| mention.argument.is_none());
    CycleMember {
        node: node.clone(),
        location: mention.and_then(|mention| mention.exact_location()),
        only_orders: mention.is_some_and(|mention| mention.argument.is_none()),
    }
}

/// What to take apart: each object that has one field that the knot reads and another that leads back into the knot.
/// Never empty.
fn splits(graph: &Graph, knot: &[&Node], by_field: &FieldGraph) -> Vec<Split> {
    let members = HashSet::from_iter(knot.iter().copied());
    let mut read: HashMap<&Node, Vec<&[FieldStep]>> = HashMap::default();
    for (node, path) in by_field.nodes.iter().filter(|(_, path)| !path.is_empty()) {
        read.entry(node).or_default().push(path);
    }
    let split = |node: &&Node| {
        let (read, mut fields) = (read.get(node)?, BTreeSet::new());
        let argument = graph.edges_from(node).find_map(argument)?;
        let leads_back = |expr: &Expr| {
            let targets =
                references(expr).into_iter().filter_map(|reference| graph.target(defining_module(node), &reference));
            targets.into_iter().any(|target| members.contains(&target))
        };
        add_fields(&argument.expr, &[], read, &leads_back, &mut fields);
        (!fields.is_empty()).then(|| Split { node: (*node).clone(), fields: fields.into_iter().collect() })
    };
    let mut splits: Vec<Split> = knot.iter().filter_map(split).collect();
    // First come the objects of which the knot reads a field that would stay: splitting one of those ends the cycle.
    splits.sort_by_cached_key(|split| {
        let is_moved =
            |path: &&[FieldStep]| split.fields.iter().any(|field| path[0] == FieldStep::One(Step::key(field)));
        read[&split.node].iter().all(is_moved)
    });
    if splits.is_empty() {
        let culprit = knot
            .iter()
            .find(|node| node.item == Item::Whole)
            .or_else(|| knot.iter().find(|node| read.contains_key(*node)));
        splits.push(Split { node: (*culprit.unwrap_or(&knot[0])).clone(), fields: Vec::new() });
    }
    splits
}

/// The fields of `object` that lead back. One that the knot reads a part of is taken apart further.
fn add_fields(
    object: &Expr,
    at: &[Str],
    read: &[&[FieldStep]],
    leads_back: &dyn Fn(&Expr) -> bool,
    found: &mut BTreeSet<String>,
) {
    for (key, value) in fields::entries(object).into_iter().filter(|(_, value)| leads_back(value)) {
        let names = [at, &[key]].concat();
        let is_within = |path: &&[FieldStep]| {
            path.len() > names.len()
                && names.iter().zip(*path).all(|(name, field)| {
                    matches!(field, FieldStep::Any | FieldStep::Splat)
                        || *field == FieldStep::One(Step::Key(name.clone()))
                })
        };
        if read.iter().any(is_within) && fields::entries(value).iter().any(|(_, inner)| leads_back(inner)) {
            add_fields(value, &names, read, leads_back, found);
        } else {
            found.insert(names.join("."));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::explain::samples::MemoryFiles;
    use crate::input::config::load::load;

    /// For the only cycle: whether it is real, and whether that is certain.
    fn verdict(source: &str) -> (bool, bool) {
        let cycles = super::find(&load(&mut MemoryFiles::new(&[("main.tf", source)])).root);
        assert_eq!(cycles.len(), 1);
        (cycles[0].splits.is_empty(), cycles[0].certain)
    }

    /// `local.a` has two fields at this depth, and `local.b` reads the one that does not lead back.
    fn nested(depth: usize) -> String {
        let (open, close, path) = ("{ n = ".repeat(depth), " }".repeat(depth), ".n".repeat(depth));
        format!("locals {{\n a = {open}{{ x = 1, y = local.b }}{close}\n b = local.a{path}.x\n}}")
    }

    #[test]
    fn a_cycle_is_real_only_if_a_field_needs_itself() {
        assert_eq!(verdict(&nested(2)), (false, true));
        assert_eq!(verdict("locals {\n a = local.b.x\n b = local.a.y\n}"), (true, true));
    }

    #[test]
    fn a_cycle_past_the_limit_on_depth_is_not_certain() {
        assert_eq!(verdict(&nested(super::limits::MAX_PATH + 2)), (true, false));
    }
}

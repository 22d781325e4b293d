//! The cycles in a configuration, from its source alone: those that Terraform sees, and whether each is real.

mod fields;
mod knots;
mod values;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::base::address::{Step, Str};
use crate::base::value::Location;
use crate::input::config::graph::{Edge, Graph, Item, Node};
use crate::input::config::references::references;
use crate::input::config::{Expr, Module};
use fields::{FieldStep, Unfollowed};
use knots::{Edges, knots, shortest_cycle};
use values::Values;

#[derive(Debug)]
pub struct Cycle {
    /// Each waits for the next, and the last for the first.
    pub members: Vec<CycleMember>,
    /// What else is part of some cycle with these. Terraform's error lists it too.
    pub others: Vec<Node>,
    /// What to take apart, for a cycle in which no value depends on itself. Empty for a real one.
    pub splits: Vec<Split>,
    /// False where it is real only if a function that we do not follow mixes the fields of its arguments.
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
    let nodes: Vec<&Node> = graph.edges().map(|edge| &edge.from).collect::<BTreeSet<_>>().into_iter().collect();
    let positions: HashMap<&Node, usize> = nodes.iter().enumerate().map(|(at, node)| (*node, at)).collect();
    let waits_for = |node: &&Node| {
        // A provisioner or a `depends_on` may name its own resource, but an argument may not.
        let edges =
            graph.edges_from(node).iter().filter(|edge| edge.to != edge.from || values::argument(edge).is_some());
        edges.filter_map(|edge| positions.get(&edge.to).copied()).collect()
    };
    let edges: Edges = nodes.iter().map(waits_for).collect();
    let explain = |knot: &Vec<usize>| {
        let members: Vec<&Node> = knot.iter().map(|at| nodes[*at]).collect();
        let values = Values::new(root, &graph, &members, Unfollowed::AllArguments);
        let real = real_cycle(&values);
        let certain = real.is_none() || real_cycle(&Values::new(root, &graph, &members, Unfollowed::Nothing)).is_some();
        let splits = if real.is_some() { Vec::new() } else { splits(&graph, &members, &values) };
        let start = splits.first().map_or(knot[0], |split| positions[&split.node]);
        let order =
            real.unwrap_or_else(|| shortest_cycle(&edges, knot, start).into_iter().map(|at| nodes[at]).collect());
        let shown = HashSet::from_iter(order.iter().copied());
        let nexts = order.iter().cycle().skip(1);
        Cycle {
            members: order.iter().zip(nexts).map(|(node, next)| member(&graph, node, next)).collect(),
            others: members.iter().filter(|node| !shown.contains(*node)).map(|node| (*node).clone()).collect(),
            splits,
            certain,
        }
    };
    knots(&edges).iter().map(explain).collect()
}

fn real_cycle(values: &Values) -> Option<Vec<&Node>> {
    let knot = knots(&values.edges).into_iter().next()?;
    Some(shortest_cycle(&values.edges, &knot, knot[0]).into_iter().map(|at| &values.nodes[at].0).collect())
}

fn member(graph: &Graph, node: &Node, next: &Node) -> CycleMember {
    // A value may reach an output through a reference to its whole module.
    let leads_there = |edge: &&Edge| edge.to == *next || edge.to.module == next.module && edge.to.item == Item::Whole;
    let edges = graph.edges_from(node).iter().filter(leads_there);
    let mention = edges.filter_map(|edge| edge.mention.as_ref()).min_by_key(|mention| mention.argument.is_none());
    CycleMember {
        node: node.clone(),
        location: mention.and_then(|mention| mention.exact_location()),
        only_orders: mention.is_some_and(|mention| mention.argument.is_none()),
    }
}

/// The objects in a knot that hold a field which leads back into it, beside another field that it reads.
fn splits(graph: &Graph, knot: &[&Node], values: &Values) -> Vec<Split> {
    let members = HashSet::from_iter(knot.iter().copied());
    let mut read: HashMap<&Node, Vec<&[FieldStep]>> = HashMap::default();
    values
        .nodes
        .iter()
        .filter(|(_, path)| !path.is_empty())
        .for_each(|(node, path)| read.entry(node).or_default().push(path));
    let split = |node: &&Node| {
        let (read, mut fields) = (read.get(node)?, BTreeSet::new());
        let argument = graph.edges_from(node).iter().find_map(values::argument)?;
        let leads_back = |expr: &Expr| {
            let targets =
                references(expr).into_iter().filter_map(|reference| graph.target(values::home(node), &reference));
            targets.into_iter().any(|target| members.contains(&target))
        };
        add_fields(&argument.expr, &[], read, &leads_back, &mut fields);
        (!fields.is_empty()).then(|| Split { node: (*node).clone(), fields: fields.into_iter().collect() })
    };
    let mut splits: Vec<Split> = knot.iter().filter_map(split).collect();
    // An object of which the knot reads none of those fields is where the false edge is.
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
        match read.iter().any(is_within) && fields::entries(value).iter().any(|(_, inner)| leads_back(inner)) {
            true => add_fields(value, &names, read, leads_back, found),
            false => drop(found.insert(names.join("."))),
        }
    }
}

//! What waits for what, as Terraform orders a configuration: by declaration, not by instance, and
//! through every reference whether or not its value is used.

use std::fmt;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::{Bfs, Dfs, EdgeRef, IntoEdges, Reversed, VisitMap, Visitable, Walker};

use super::mentions::{Mention, in_argument, in_body, in_depends_on, in_repetition, in_resource, located};
use crate::base::address::{Instance, Mode, ModuleStep, ResourceName, Step, Str};
use crate::input::config::{Module, Reference};

/// A declaration, by the names of the calls that lead to its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    pub module: Vec<Str>,
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Item {
    Resource(ResourceName),
    Variable(Str),
    Local(Str),
    Output(Str),
    Provider(Str),
    /// The call's `count`, `for_each` and `depends_on`, for which everything in the module waits.
    Start,
    /// Everything in the module.
    Whole,
}

#[derive(Clone, Debug)]
pub struct Edge<'a> {
    pub from: Node,
    pub to: Node,
    /// None for the edges that a module's structure implies.
    pub mention: Option<Mention<'a>>,
}

pub struct Graph<'a> {
    root: &'a Module,
    /// An edge leads from a declaration to one that it waits for.
    graph: DiGraph<Node, Edge<'a>>,
    indices: HashMap<Node, NodeIndex>,
    /// For all that a resource with `create_before_destroy` waits for: the last edge on the shortest path from one.
    create_before_destroy: HashMap<NodeIndex, EdgeIndex>,
    /// Only while the graph is built: the edges that are not in it yet.
    unlinked: Vec<Edge<'a>>,
}

/// The graph the other way round.
pub struct Waiting<'g>(&'g Graph<'g>);

impl<'g> Waiting<'g> {
    /// All that waits for any of `nodes`, directly or not.
    pub fn on<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> HashSet<&'g Node> {
        let Graph { graph, indices, .. } = self.0;
        let starts = nodes.into_iter().filter_map(|node| indices.get(node));
        let direct = starts.flat_map(|start| graph.neighbors_directed(*start, petgraph::Incoming));
        Dfs::from_parts(direct.collect(), graph.visit_map()).iter(Reversed(graph)).map(|at| &graph[at]).collect()
    }
}

impl Node {
    pub fn of(instance: &Instance) -> Node {
        Node { module: call_names(&instance.module), item: Item::Resource(instance.resource.clone()) }
    }

    pub fn is_resource(&self) -> bool {
        matches!(self.item, Item::Resource(_))
    }
}

/// The address, which for the start and the end of a module is that of the module.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = module_prefix(&self.module);
        match &self.item {
            Item::Resource(name) => write!(f, "{prefix}{name}"),
            Item::Variable(name) => write!(f, "{prefix}var.{name}"),
            Item::Local(name) => write!(f, "{prefix}local.{name}"),
            Item::Output(name) => write!(f, "{prefix}output.{name}"),
            Item::Provider(name) => write!(f, "{prefix}provider.{name}"),
            Item::Start | Item::Whole => f.write_str(prefix.trim_end_matches('.')),
        }
    }
}

/// The module that an instance is of.
pub fn call_names(module: &[ModuleStep]) -> Vec<Str> {
    module.iter().map(|step| step.call.clone()).collect()
}

/// `module.a.module.b.`, with which the addresses in that module start.
pub fn module_prefix(calls: &[Str]) -> String {
    calls.iter().map(|call| format!("module.{call}.")).collect()
}

/// For each node that `starts` lead to, the last edge on the shortest path there. A start has one only if it is
/// reached too.
pub fn shortest_path_tree<G>(graph: G, starts: &[G::NodeId]) -> HashMap<G::NodeId, G::EdgeRef>
where
    G: IntoEdges + Visitable<NodeId: Eq + Hash>,
{
    let mut search = Bfs { stack: starts.iter().copied().collect(), discovered: graph.visit_map() };
    for start in starts {
        search.discovered.visit(*start);
    }
    let mut reached_by = HashMap::default();
    for edge in search.iter(graph).flat_map(|node| graph.edges(node)) {
        reached_by.entry(edge.target()).or_insert(edge);
    }
    reached_by
}

impl<'a> Graph<'a> {
    pub fn new(root: &'a Module) -> Self {
        let (graph, indices, create_before_destroy, unlinked) = Default::default();
        let mut this = Graph { root, graph, indices, create_before_destroy, unlinked };
        let mut asking = Vec::new();
        this.add_module(root, &[], &mut asking);
        // petgraph lists the edges of a node from the last that was added to the first.
        for edge in std::mem::take(&mut this.unlinked).into_iter().rev() {
            let [from, to] = [&edge.from, &edge.to]
                .map(|node| *this.indices.entry(node.clone()).or_insert_with(|| this.graph.add_node(node.clone())));
            this.graph.add_edge(from, to, edge);
        }
        let asking: Vec<NodeIndex> = asking.iter().map(|node| this.indices[node]).collect();
        let tree = shortest_path_tree(&this.graph, &asking);
        this.create_before_destroy = tree.into_iter().map(|(node, edge)| (node, edge.id())).collect();
        for node in &asking {
            this.create_before_destroy.remove(node);
        }
        this
    }

    /// Everything that `node` waits for, and itself.
    pub fn awaited(&self, node: &Node) -> Vec<Node> {
        let Some(start) = self.indices.get(node) else { return vec![node.clone()] };
        Dfs::new(&self.graph, *start).iter(&self.graph).map(|at| self.graph[at].clone()).collect()
    }

    pub fn waiting(&self) -> Waiting<'_> {
        Waiting(self)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.graph.node_weights()
    }

    /// In the order in which they are written.
    pub fn edges_from(&self, node: &Node) -> impl Iterator<Item = &Edge<'a>> + use<'_, 'a> {
        self.indices.get(node).into_iter().flat_map(|at| self.graph.edges(*at)).map(|edge| edge.weight())
    }

    /// The resources that these references in `module` read, through any locals, variables and outputs, and whether
    /// those are all. The search ends after `limit` declarations.
    pub fn resources_read(&self, module: &[Str], references: &[Reference], limit: usize) -> (Vec<Node>, bool) {
        let mut stack: Vec<Node> = references.iter().filter_map(|reference| self.target(module, reference)).collect();
        let (mut seen, mut resources) = (HashSet::default(), Vec::new());
        while let Some(node) = stack.pop() {
            if !seen.insert(node.clone()) {
                continue;
            } else if seen.len() > limit {
                return (resources, false);
            }
            let targets = self.edges_from(&node).map(|edge| &edge.to);
            match node.item {
                Item::Resource(_) => resources.push(node),
                Item::Start => {}
                Item::Whole => stack.extend(targets.filter(|to| matches!(to.item, Item::Output(_))).cloned()),
                _ => stack.extend(targets.cloned()),
            }
        }
        (resources, true)
    }

    /// The edges from `node` back to a resource that asks for `create_before_destroy`. Empty if there
    /// is none, or `node` asks for it itself.
    pub fn forcing_path(&self, node: &Node) -> Vec<&Edge<'a>> {
        let edge_to = |node: &Node| Some(&self.graph[*self.create_before_destroy.get(self.indices.get(node)?)?]);
        std::iter::successors(edge_to(node), |edge| edge_to(&edge.from)).collect()
    }

    /// The declaration that a reference in `module` names.
    pub fn target(&self, module: &[Str], reference: &[Step]) -> Option<Node> {
        let name = |position: usize| reference.get(position)?.as_key().cloned();
        let resource =
            |mode, at| Some(Item::Resource(ResourceName { mode, type_name: name(at)?, name: name(at + 1)? }));
        let item = match &*name(0)? {
            "var" => Item::Variable(name(1)?),
            "local" => Item::Local(name(1)?),
            "data" => resource(Mode::Data, 1)?,
            "ephemeral" => resource(Mode::Ephemeral, 1)?,
            "resource" => resource(Mode::Managed, 1)?,
            "module" => {
                let path = [module, &[name(1)?]].concat();
                let call = self.root.called(module)?.calls.get(&name(1)?)?;
                // Of a module that is not at hand, any name is taken for an output.
                let is_output = |name: &Str| {
                    call.module.outputs.contains_key(name)
                        || call.module.dir.is_none() && call.location.is_some() && call.module.outputs.is_empty()
                };
                let positions = if call.repetition.is_some() && call.location.is_some() { 3..4 } else { 2..4 };
                let output = positions.filter_map(name).find(is_output);
                return Some(Node { module: path, item: output.map_or(Item::Whole, Item::Output) });
            }
            _ => resource(Mode::Managed, 0)?,
        };
        Some(Node { module: module.to_vec(), item })
    }

    /// Adds to `asking` the resources that ask for `create_before_destroy`.
    fn add_module(&mut self, module: &'a Module, path: &[Str], asking: &mut Vec<Node>) {
        let node = |item| Node { module: path.to_vec(), item };
        for (name, resource) in &module.resources {
            let member = node(Item::Resource(name.clone()));
            if resource.lifecycle.as_ref().is_some_and(|lifecycle| lifecycle.create_before_destroy) {
                asking.push(member.clone());
            }
            if let Some(provider) = resource.written_provider.as_ref().and_then(|name| self.provider(path, name)) {
                self.add_edge(member.clone(), provider, None);
            }
            self.add_member(member, in_resource(resource).chain(in_depends_on(&resource.depends_on)));
        }
        for (name, local) in &module.locals {
            self.add_member(node(Item::Local(name.clone())), in_argument(local));
        }
        for (name, output) in &module.outputs {
            let conditions = located(output.other_references.iter().cloned(), output.value.location.as_ref());
            let mentions = in_argument(&output.value).chain(in_depends_on(&output.depends_on)).chain(conditions);
            self.add_member(node(Item::Output(name.clone())), mentions);
        }
        for (name, variable) in &module.variables {
            let is_other =
                |reference: &&Reference| !reference.starts_with(&[Step::key("var"), Step::Key(name.clone())]);
            let others = variable.other_references.iter().filter(is_other).cloned();
            self.add_member(node(Item::Variable(name.clone())), located(others, variable.location.as_ref()));
        }
        for (name, body) in &module.providers {
            self.add_mentions(&node(Item::Provider(name.clone())), path, in_body(body, None).into_iter());
        }
        for (import, (calls, name)) in module.imports.iter().filter_map(|import| Some((import, import.target()?))) {
            let mentions = import.id.iter().flat_map(in_argument).chain(in_repetition(import.repetition.as_ref()));
            self.add_mentions(&Node { module: [path, &calls].concat(), item: Item::Resource(name) }, path, mentions);
        }
        for (name, call) in &module.calls {
            let inner_path = [path, std::slice::from_ref(name)].concat();
            let inner = |item| Node { module: inner_path.clone(), item };
            let mentions = in_repetition(call.repetition.as_ref()).chain(in_depends_on(&call.depends_on));
            self.add_mentions(&inner(Item::Start), path, mentions);
            self.add_edge(inner(Item::Start), node(Item::Start), None);
            self.add_edge(node(Item::Whole), inner(Item::Whole), None);
            for (name, argument) in &call.arguments {
                let variable = inner(Item::Variable(name.clone()));
                self.add_mentions(&variable, path, in_argument(argument));
                self.add_edge(inner(Item::Whole), variable, None);
            }
            self.add_module(&call.module, &inner_path, asking);
        }
    }

    /// The block that configures what `module` calls `name`: its own, one that it is passed, or one that it inherits.
    fn provider(&self, module: &[Str], name: &Str) -> Option<Node> {
        let own = self.root.called(module)?;
        if own.configures(name) {
            return Some(Node { module: module.to_vec(), item: Item::Provider(name.clone()) });
        }
        let (call, outer) = module.split_last()?;
        let passed = self.root.called(outer)?.calls.get(call)?.providers.get(name);
        self.provider(
            outer,
            passed.or(Some(name).filter(|name| !own.providers.contains_key(*name) && !name.contains('.')))?,
        )
    }

    /// A resource, a variable, a local or an output, which comes between the start and the end of its module.
    fn add_member(&mut self, member: Node, mentions: impl Iterator<Item = Mention<'a>>) {
        let [start, whole] = [Item::Start, Item::Whole].map(|item| Node { module: member.module.clone(), item });
        self.add_mentions(&member, &member.module, mentions);
        self.add_edge(member.clone(), start, None);
        self.add_edge(whole, member, None);
    }

    /// `module` is the one in which the references are written.
    fn add_mentions(&mut self, from: &Node, module: &[Str], mentions: impl Iterator<Item = Mention<'a>>) {
        for mention in mentions {
            if let Some(to) = self.target(module, &mention.reference) {
                self.add_edge(from.clone(), to, Some(mention));
            }
        }
    }

    fn add_edge(&mut self, from: Node, to: Node, mention: Option<Mention<'a>>) {
        self.unlinked.push(Edge { from, to, mention });
    }
}

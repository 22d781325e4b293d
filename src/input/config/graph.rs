//! What waits for what, as Terraform orders a configuration: by declaration, not by instance, and
//! through every reference whether or not its value is used.

use std::collections::VecDeque;
use std::fmt;

use foldhash::{HashMap, HashSet};

use super::mentions::{Mention, in_argument, in_body, in_depends_on, in_repetition, in_resource, located};
use crate::base::address::{Instance, Mode, ModuleStep, ResourceName, Step, Str};
use crate::input::config::{Module, Reference};

/// Names to follow from one argument, which each of thousands of instances may ask for.
const MAX_FOLLOWED: usize = 500;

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
    edges: HashMap<Node, Vec<Edge<'a>>>,
    /// All that the resources which ask for `create_before_destroy` wait for.
    create_before_destroy: SearchTree<'a>,
}

/// The edge by which each node was first reached. None for where the search started.
type SearchTree<'a> = HashMap<Node, Option<Edge<'a>>>;

/// The graph the other way round.
pub struct Waiting<'g>(HashMap<&'g Node, Vec<&'g Node>>);

impl<'g> Waiting<'g> {
    /// All that waits for any of `nodes`, directly or not.
    pub fn on<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> HashSet<&'g Node> {
        let direct = |node: &Node| self.0.get(node).map_or(&[][..], Vec::as_slice);
        let (mut found, mut pending) =
            (HashSet::default(), Vec::from_iter(nodes.into_iter().flat_map(direct).copied()));
        while let Some(node) = pending.pop() {
            if found.insert(node) {
                pending.extend(direct(node));
            }
        }
        found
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

impl<'a> Graph<'a> {
    pub fn new(root: &'a Module) -> Self {
        let mut graph = Graph { root, edges: HashMap::default(), create_before_destroy: SearchTree::default() };
        let mut asking = Vec::new();
        graph.add_module(root, &[], &mut asking);
        graph.create_before_destroy = graph.reach(asking);
        graph
    }

    /// Everything that `node` waits for, and itself.
    pub fn awaited(&self, node: &Node) -> Vec<Node> {
        self.reach(vec![node.clone()]).into_keys().collect()
    }

    pub fn waiting(&self) -> Waiting<'_> {
        let mut waiting = HashMap::<_, Vec<_>>::default();
        self.edges().for_each(|edge| waiting.entry(&edge.to).or_default().push(&edge.from));
        Waiting(waiting)
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge<'a>> {
        self.edges.values().flatten()
    }

    pub fn edges_from(&self, node: &Node) -> &[Edge<'a>] {
        self.edges.get(node).map_or(&[], Vec::as_slice)
    }

    fn reach(&self, starts: Vec<Node>) -> SearchTree<'a> {
        let mut reach: SearchTree = starts.iter().map(|node| (node.clone(), None)).collect();
        let mut queue = VecDeque::from(starts);
        while let Some(node) = queue.pop_front() {
            for edge in self.edges.get(&node).into_iter().flatten() {
                if !reach.contains_key(&edge.to) {
                    reach.insert(edge.to.clone(), Some(edge.clone()));
                    queue.push_back(edge.to.clone());
                }
            }
        }
        reach
    }

    /// The resources that these references in `module` read, through any locals, variables and outputs.
    pub fn resources_read(&self, module: &[Str], references: &[Reference]) -> Vec<Node> {
        let mut queue: Vec<Node> = references.iter().filter_map(|reference| self.target(module, reference)).collect();
        let (mut seen, mut resources) = (HashSet::default(), Vec::new());
        while let Some(node) = queue.pop().filter(|_| seen.len() < MAX_FOLLOWED) {
            let edges = self.edges.get(&node).into_iter().flatten().map(|edge| &edge.to);
            match node.item {
                _ if !seen.insert(node.clone()) => {}
                Item::Resource(_) => resources.push(node),
                Item::Start => {}
                Item::Whole => queue.extend(edges.filter(|to| matches!(to.item, Item::Output(_))).cloned()),
                _ => queue.extend(edges.cloned()),
            }
        }
        resources
    }

    /// The edges from `node` back to a resource that asks for `create_before_destroy`. Empty if there
    /// is none, or `node` asks for it itself.
    pub fn forcing_path(&self, node: &Node) -> Vec<&Edge<'a>> {
        let edge_to = |node: &Node| self.create_before_destroy.get(node)?.as_ref();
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
        self.edges.entry(from.clone()).or_default().push(Edge { from, to, mention });
    }
}

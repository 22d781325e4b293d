//! What waits for what, as Terraform orders a configuration: by declaration, not by instance, and
//! through every reference whether or not its value is used.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::address::{Instance, Mode, ResourceName, Step, Str};
use crate::config::references::{body_references, references};
use crate::config::{Argument, Dependencies, Module, Reference, Repetition, Resource};
use crate::value::Location;

/// Names to follow from one argument, which each of thousands of instances may ask for.
const MAX_FOLLOWED: usize = 500;

/// A declaration, by the names of the calls that lead to its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub module: Vec<Str>,
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Resource(ResourceName),
    Variable(Str),
    Local(Str),
    Output(Str),
    /// The call's `count`, `for_each` and `depends_on`, for which everything in the module waits.
    Start,
    /// Everything in the module.
    Whole,
}

#[derive(Clone, Debug)]
pub struct Edge<'a> {
    pub to: Node,
    /// None for the edges that a module's structure implies.
    pub written: Option<(Reference, Option<&'a Location>)>,
}

pub struct Graph<'a> {
    root: &'a Module,
    edges: HashMap<Node, Vec<Edge<'a>>>,
    /// For each node that one waits for, the step towards the nearest resource that asks for
    /// `create_before_destroy`.
    create_before_destroy: Reach<'a>,
}

/// How each node was first reached: from which other, by which edge. None for where it started.
pub type Reach<'a> = HashMap<Node, Option<(Node, Edge<'a>)>>;

impl Node {
    pub fn of(instance: &Instance) -> Node {
        Node {
            module: instance.module.iter().map(|step| step.call.clone()).collect(),
            item: Item::Resource(instance.resource.clone()),
        }
    }
}

impl<'a> Graph<'a> {
    pub fn new(root: &'a Module) -> Self {
        let mut graph = Graph { root, edges: HashMap::default(), create_before_destroy: Reach::default() };
        let mut asking = Vec::new();
        graph.add_module(root, &[], &mut asking);
        graph.create_before_destroy = graph.reach(asking);
        graph
    }

    /// Everything that `starts` wait for, and those themselves.
    pub fn reach(&self, starts: Vec<Node>) -> Reach<'a> {
        let mut reach: Reach = starts.iter().map(|node| (node.clone(), None)).collect();
        let mut queue = VecDeque::from(starts);
        while let Some(node) = queue.pop_front() {
            for edge in self.edges.get(&node).into_iter().flatten() {
                if !reach.contains_key(&edge.to) {
                    reach.insert(edge.to.clone(), Some((node.clone(), edge.clone())));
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

    /// The edges from `node` back to a resource that asks for `create_before_destroy`, each with
    /// the node that it starts at. Empty if there is none, or `node` asks for it itself.
    pub fn forcing_path<'g>(&'g self, node: &'g Node) -> impl Iterator<Item = &'g (Node, Edge<'a>)> {
        let step = |node| self.create_before_destroy.get(node)?.as_ref();
        std::iter::successors(step(node), move |(from, _)| step(from))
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
                let child = path.iter().try_fold(self.root, |module, call| Some(&module.calls.get(call)?.module))?;
                let output = [2, 3].into_iter().filter_map(name).find(|name| child.outputs.contains_key(name));
                return Some(Node { module: path, item: output.map_or(Item::Whole, Item::Output) });
            }
            _ => resource(Mode::Managed, 0)?,
        };
        Some(Node { module: module.to_vec(), item })
    }

    fn add_module(&mut self, module: &'a Module, path: &[Str], asking: &mut Vec<Node>) {
        let node = |item| Node { module: path.to_vec(), item };
        let mut members = Vec::new();
        for (name, resource) in &module.resources {
            members.push((node(Item::Resource(name.clone())), resource_references(resource)));
            if resource.lifecycle.as_ref().is_some_and(|lifecycle| lifecycle.create_before_destroy) {
                asking.push(node(Item::Resource(name.clone())));
            }
        }
        members.extend(
            module.locals.iter().map(|(name, local)| (node(Item::Local(name.clone())), written(local).collect())),
        );
        for (name, output) in &module.outputs {
            members.push((
                node(Item::Output(name.clone())),
                written(&output.value).chain(listed(&output.depends_on)).collect(),
            ));
        }
        for (member, references) in members {
            self.add_written(member.clone(), path, references);
            self.add_implied(member.clone(), node(Item::Start));
            self.add_implied(node(Item::Whole), member);
        }
        for (name, call) in &module.calls {
            let inner_path = [path, std::slice::from_ref(name)].concat();
            let inner = |item| Node { module: inner_path.clone(), item };
            self.add_written(
                inner(Item::Start),
                path,
                repeated(&call.repetition).chain(listed(&call.depends_on)).collect(),
            );
            self.add_implied(inner(Item::Start), node(Item::Start));
            self.add_implied(node(Item::Whole), inner(Item::Whole));
            for (variable, argument) in &call.arguments {
                self.add_written(inner(Item::Variable(variable.clone())), path, written(argument).collect());
                self.add_implied(inner(Item::Whole), inner(Item::Variable(variable.clone())));
            }
            self.add_module(&call.module, &inner_path, asking);
        }
    }

    fn add_written(&mut self, from: Node, module: &[Str], references: Vec<Written<'a>>) {
        let edges = references
            .into_iter()
            .filter_map(|written| Some(Edge { to: self.target(module, &written.0)?, written: Some(written) }));
        let edges: Vec<_> = edges.collect();
        self.edges.entry(from).or_default().extend(edges);
    }

    fn add_implied(&mut self, from: Node, to: Node) {
        self.edges.entry(from).or_default().push(Edge { to, written: None });
    }
}

pub type Written<'a> = (Reference, Option<&'a Location>);

/// Every reference in a resource's block, but for its `depends_on`.
pub fn direct_references(resource: &Resource) -> Vec<Written<'_>> {
    let arguments = resource.body.arguments.values().flat_map(written);
    let triggers = resource.lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by).flat_map(written);
    // The arguments come first because they know their lines; the body's list repeats them.
    let elsewhere = body_references(&resource.body).into_iter().chain(resource.other_references.iter().cloned());
    let elsewhere = elsewhere.map(|reference| (reference, resource.location.as_ref()));
    arguments.chain(repeated(&resource.repetition)).chain(triggers).chain(elsewhere).collect()
}

fn resource_references(resource: &Resource) -> Vec<Written<'_>> {
    direct_references(resource).into_iter().chain(listed(&resource.depends_on)).collect()
}

fn written(argument: &Argument) -> impl Iterator<Item = Written<'_>> {
    references(&argument.expr).into_iter().map(|reference| (reference, argument.location.as_ref()))
}

fn listed(dependencies: &Dependencies) -> impl Iterator<Item = Written<'_>> {
    dependencies.references.iter().map(|reference| (reference.clone(), dependencies.location.as_ref()))
}

fn repeated(repetition: &Option<Repetition>) -> impl Iterator<Item = Written<'_>> {
    repetition.iter().flat_map(|one| written(one.argument()))
}

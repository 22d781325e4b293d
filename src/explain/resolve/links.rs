//! Finds which resource names which, and adds the references that plan JSON loses in a local, a variable or a `dynamic` block.
//!
//! An argument names the resource whose identifier or placeholder it holds, whichever way that came.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::constants::{DeclaredName, block_name, declared_name};
use super::fields::{map_entries, with_entry};
use super::limits::MAX_CANDIDATES;
use super::objects::Rewriter;
use super::placeholders::PlaceholderTable;
use crate::base::address::{ModuleStep, ResourceName, Step, Str};
use crate::base::providers::conventions::{IDENTITIES, LABELS};
use crate::base::providers::value_kinds::is_named_for_type;
use crate::base::threads;
use crate::base::value::{ChangeId, Value};
use crate::input::config::{Body, Expr, Module, is_expression};
use crate::input::plan::Plan;
use crate::redact::MASK;

pub struct ResourceLink {
    /// The blocks that lead to the argument, each with its position, and then its name.
    pub argument: Vec<Step>,
    pub target: ChangeId,
    pub attribute: Str,
    /// The part of the argument that names it.
    pub text: Str,
}

pub struct ResourceLinks<'a> {
    plan: &'a Plan,
    planned: &'a [Value],
    /// By [`ChangeId`].
    pub of_changes: Vec<Vec<ResourceLink>>,
    /// How many instances each resource will have: in one instance of its module, and under None in the whole plan.
    counts: HashMap<(Option<&'a [ModuleStep]>, &'a ResourceName), usize>,
}

struct LinkTarget {
    change: ChangeId,
    attribute: Str,
    /// It repeats one of its own arguments, so other types may have the same one.
    is_name: bool,
}

type Targets<'a> = HashMap<&'a Str, Vec<LinkTarget>>;

/// The path of an argument, with each attribute that it reads and the resource of that attribute.
type AddedReferences<'a> = (&'a [Step], Vec<[Str; 2]>);

/// The arguments that may name a resource. The plan may have the blocks of one name in any order, so those are merged.
#[derive(Default)]
struct ComputedArguments<'a> {
    names: BTreeSet<&'a Str>,
    blocks: BTreeMap<&'a Str, ComputedArguments<'a>>,
}

impl<'a> ComputedArguments<'a> {
    fn add(&mut self, body: &'a Body) {
        let computed = body.arguments.iter().filter(|(_, argument)| !matches!(argument.expr, Expr::Literal(_)));
        self.names.extend(computed.map(|(name, _)| name).filter(|name| !LABELS.contains(&&***name)));
        body.blocks.iter().for_each(|block| self.blocks.entry(&block.name).or_default().add(&block.body));
    }
}

impl<'a> ResourceLinks<'a> {
    pub fn find(plan: &'a Plan, root: &Module, planned: &'a [Value], placeholders: &PlaceholderTable) -> Self {
        let (mut targets, mut counts) = (Targets::default(), HashMap::default());
        for one in &placeholders.all {
            let target = one.source.clone().map(|(change, attribute)| LinkTarget { change, attribute, is_name: false });
            targets.entry(&one.text).or_default().extend(target);
        }
        for ((id, change), values) in plan.changes().zip(planned).filter(|(_, values)| !values.is_null()) {
            for module in [None, Some(&change.instance.module[..])] {
                *counts.entry((module, &change.instance.resource)).or_default() += 1;
            }
            for attribute in IDENTITIES {
                let Some(text) = values.field(attribute).as_str().filter(|it| !it.is_empty() && !it.contains(MASK))
                else {
                    continue;
                };
                let mut others = values.entries().iter().filter(|(name, _)| !IDENTITIES.contains(&&**name));
                let is_name = attribute == IDENTITIES[0] && others.any(|(_, other)| other.as_str() == Some(text));
                let known = targets.entry(text).or_default();
                if known.last().is_none_or(|last| last.change != id) && known.len() <= MAX_CANDIDATES {
                    known.push(LinkTarget { change: id, attribute: attribute.into(), is_name });
                }
            }
        }
        let of_part = |part: std::ops::Range<usize>| {
            let links = |at: usize| {
                let mut search =
                    LinkSearch { plan, targets: &targets, own: ChangeId(at), path: Vec::new(), found: Vec::new() };
                let mut arguments = ComputedArguments::default();
                root.resource(&plan.changes[at].instance).inspect(|declared| arguments.add(&declared.body));
                search.body(&arguments, &planned[at]);
                search.found
            };
            Vec::from_iter(part.map(links))
        };
        ResourceLinks {
            plan,
            planned,
            of_changes: threads::joined(threads::in_few_parts(planned.len(), of_part)),
            counts,
        }
    }

    /// Whether no other instance of its resource is in the same instance of its module.
    pub fn is_single(&self, id: ChangeId) -> bool {
        let instance = &self.plan.change(id).instance;
        self.counts.get(&(Some(&instance.module[..]), &instance.resource)) == Some(&1)
    }

    /// Checkov finds a resource by its type and name alone. Of several, it takes the one in the same module, with the
    /// same key. A reference that it would follow to another instance could make a rule pass.
    fn is_followed_rightly(&self, from: ChangeId, to: ChangeId) -> bool {
        let [own, target] = [from, to].map(|id| &self.plan.change(id).instance);
        self.counts.get(&(None, &target.resource)) == Some(&1)
            || own.module == target.module && (self.is_single(to) || own.key == target.key)
    }

    /// All instances of a block share its entry, so it gets the references that hold for every one.
    pub fn add_references(&self, configuration: &Value, rewriter: &Rewriter) -> Value {
        /// An argument, and the resource and attribute that it reads.
        type Reference<'a> = (&'a [Step], &'a ResourceName, &'a Str);
        let mut shared: HashMap<DeclaredName, BTreeSet<Reference>> = HashMap::default();
        for ((id, change), values) in self.plan.changes().zip(self.planned) {
            let links = self.of_changes[id.0].iter().filter(|link| self.is_followed_rightly(id, link.target));
            let name = |link: &ResourceLink| &self.plan.change(link.target).instance.resource;
            let own: BTreeSet<_> = links.map(|link| (&link.argument[..], name(link), &link.attribute)).collect();
            if !values.is_null() {
                shared
                    .entry(block_name(&change.instance))
                    .and_modify(|all| all.retain(|it| own.contains(it)))
                    .or_insert(own);
            }
        }
        let mend = |calls: &[Str], resource: &Value| {
            let mut references: BTreeMap<&[Step], Vec<[Str; 2]>> = BTreeMap::new();
            for (argument, target, attribute) in
                declared_name(calls, resource).and_then(|name| shared.get(&name)).into_iter().flatten()
            {
                let texts = [format!("{target}.{attribute}"), target.to_string()];
                references.entry(argument).or_default().push(texts.map(|text| rewriter.secrets.address(&text)));
            }
            if references.is_empty() {
                return resource.clone();
            }
            let expressions = with_references(resource.field("expressions"), &Vec::from_iter(references), 0);
            with_entry(resource, "expressions", expressions)
        };
        map_entries(
            configuration,
            |key, part| if key == "root_module" { map_resources(&[], part, &mend) } else { part.clone() },
        )
    }
}

struct LinkSearch<'a> {
    plan: &'a Plan,
    targets: &'a Targets<'a>,
    own: ChangeId,
    path: Vec<Step>,
    found: Vec<ResourceLink>,
}

impl LinkSearch<'_> {
    fn body(&mut self, arguments: &ComputedArguments, values: &Value) {
        arguments.names.iter().for_each(|name| self.argument(name, values.field(name)));
        for (name, inner) in &arguments.blocks {
            for (at, member) in values.field(name).items().iter().enumerate() {
                self.path.extend([Step::Key((*name).clone()), Step::Index(at)]);
                self.body(inner, member);
                self.path.truncate(self.path.len() - 2);
            }
        }
    }

    fn argument(&mut self, name: &Str, value: &Value) {
        value.children().for_each(|child| self.argument(name, child));
        let Some((text, candidates)) = value.as_str().and_then(|text| Some((text, self.targets.get(text)?))) else {
            return;
        };
        let is_meant = |target: &&LinkTarget| {
            let type_name = &self.plan.change(target.change).instance.resource.type_name;
            target.change != self.own && (!target.is_name || is_named_for_type(name, type_name))
        };
        let mut meant = candidates.iter().filter(is_meant);
        if let (Some(target), None, true) = (meant.next(), meant.next(), candidates.len() <= MAX_CANDIDATES) {
            let argument = [&self.path[..], &[Step::Key(name.clone())]].concat();
            self.found.push(ResourceLink {
                argument,
                target: target.change,
                attribute: target.attribute.clone(),
                text: text.clone(),
            });
        }
    }
}

fn map_resources(calls: &[Str], module: &Value, map: &dyn Fn(&[Str], &Value) -> Value) -> Value {
    let call = |name: &Str, call: &Value| {
        let calls = [calls, std::slice::from_ref(name)].concat();
        map_entries(call, |key, part| if key == "module" { map_resources(&calls, part, map) } else { part.clone() })
    };
    map_entries(module, |key, part| match &**key {
        "resources" => part.map_children(|resource| map(calls, resource)),
        "module_calls" => map_entries(part, call),
        _ => part.clone(),
    })
}

/// `body` is the one that the first `depth` steps of each path lead to. `added` is sorted by path.
fn with_references(body: &Value, added: &[AddedReferences], depth: usize) -> Value {
    let mend = |body: Value, of_name: &[AddedReferences]| {
        let (path, _) = of_name[0];
        let Step::Key(name) = &path[depth] else { return body };
        let is_argument = path.len() == depth + 1;
        let mended = match body.field(name) {
            Value::Sequence(_) if is_argument => return body,
            // An attribute that is written as blocks has one expression.
            member if is_argument || matches!(member, Value::Object(_)) && is_expression(member) => {
                expression_with(member, of_name)
            }
            Value::Object(_) => return body,
            member => {
                let mut blocks = member.items().to_vec();
                for of_block in of_name.chunk_by(|a, b| a.0.get(depth + 1) == b.0.get(depth + 1)) {
                    if let Some(&Step::Index(at)) = of_block[0].0.get(depth + 1) {
                        blocks.resize(blocks.len().max(at + 1), Value::object([]));
                        blocks[at] = with_references(&blocks[at], of_block, depth + 2);
                    }
                }
                Value::tuple(blocks)
            }
        };
        with_entry(&body, name, mended)
    };
    added.chunk_by(|a, b| a.0[depth] == b.0[depth]).fold(body.clone(), mend)
}

/// Adds the references to each resource that the expression does not name yet.
fn expression_with(expression: &Value, added: &[AddedReferences]) -> Value {
    let mut all = expression.field("references").items().to_vec();
    let mut named: HashSet<Str> = all.iter().filter_map(Value::as_str).cloned().collect();
    for (_, references) in added {
        let new = Vec::from_iter(references.iter().filter(|[_, resource]| !named.contains(resource)).flatten());
        all.extend(new.iter().copied().cloned().map(Value::String));
        named.extend(new.into_iter().cloned());
    }
    with_entry(expression, "references", Value::tuple(all))
}

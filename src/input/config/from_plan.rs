//! Lowers the `configuration` section of plan JSON.

use std::collections::BTreeMap;

use super::{
    Argument, Block, Body, Dependencies, Expr, Module, ModuleCall, OutputBlock, Reference, Repetition, Resource,
    Variable, is_local_source, join_dir,
};
use crate::base::address::{Instance, ModuleStep, Step, Str, parse_modules, parse_reference};
use crate::base::value::Value;

/// The root module, or None for a plan from which `configuration` was removed.
pub fn from_plan(configuration: &Value) -> Option<Module> {
    configuration.get("root_module").map(|root| module(root, Some(".".into())))
}

/// A `provider` block that a plan records.
pub struct PlannedProvider {
    /// As resources name it, such as `module.a:example.west`.
    pub key: Str,
    /// Its address with the registry, or in an old plan its name.
    provider: Str,
    pub module: Vec<ModuleStep>,
    pub body: Body,
}

impl PlannedProvider {
    /// Whether it configures the provider that a change names.
    pub fn may_be(&self, provider: &str) -> bool {
        provider.strip_suffix(&*self.provider).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    }

    /// With any alias, and without its module.
    pub fn name(&self) -> &str {
        self.key.rsplit(':').next().unwrap_or_default()
    }

    /// Its block in the source, or else what plan JSON has of it.
    pub fn body_in<'a>(&'a self, root: &'a Module) -> &'a Body {
        root.descend(&self.module).and_then(|module| module.providers.get(self.name())).unwrap_or(&self.body)
    }
}

/// In the order of their keys.
pub fn planned_providers(configuration: &Value) -> Vec<PlannedProvider> {
    let provider = |(key, json): &(Str, Value)| PlannedProvider {
        key: key.clone(),
        provider: json.get("full_name").or(json.get("name")).and_then(Value::as_str).cloned().unwrap_or_default(),
        module: json.field("module_address").as_str().map(|address| parse_modules(address)).unwrap_or_default(),
        body: body(json.field("expressions")),
    };
    configuration.field("provider_config").entries().iter().map(provider).collect()
}

fn module(json: &Value, dir: Option<Str>) -> Module {
    let resources = json.field("resources").items().iter().filter_map(|one| {
        let (instance, _) = Instance::parse(one.get("address")?.as_str()?)?;
        // `resolve` adds entries of no type for Trivy, which declare nothing.
        let is_outline = one.field("type").as_str().is_some_and(|name| name.is_empty());
        (!is_outline).then(|| (instance.resource, resource(one)))
    });
    let mut calls = each(json.field("module_calls"), |one| call(one, dir.as_deref()));
    calls.retain(|name, _| !name.ends_with(']'));
    Module {
        resources: resources.collect(),
        calls,
        variables: each(json.field("variables"), |one| Variable {
            default: one.get("default").cloned(),
            sensitive: is_sensitive(one),
            ..Variable::default()
        }),
        outputs: each(json.field("outputs"), |one| OutputBlock {
            constraint: Default::default(),
            value: argument(one.field("expression")),
            sensitive: is_sensitive(one),
            depends_on: depends_on(one),
            other_references: Vec::new(),
            preconditions: Vec::new(),
            is_absent: false,
        }),
        dir,
        ..Module::default()
    }
}

fn resource(json: &Value) -> Resource {
    let provisioners = json.field("provisioners").items().iter();
    let provisioner_arguments = provisioners.clone().flat_map(|one| one.field("expressions").children());
    let provisioner = |json: &Value| Block {
        name: json.field("type").as_str().cloned().unwrap_or_default(),
        body: body(json.field("expressions")),
        dynamic: None,
        location: None,
    };
    Resource {
        body: body(json.field("expressions")),
        provider: json.field("provider_config_key").as_str().cloned().unwrap_or_default(),
        repetition: repetition(json),
        depends_on: depends_on(json),
        provisioners: provisioners.map(provisioner).collect(),
        other_references: provisioner_arguments.flat_map(references).collect(),
        ..Resource::default()
    }
}

fn call(json: &Value, parent_dir: Option<&str>) -> ModuleCall {
    let source = json.field("source").as_str().cloned().unwrap_or_default();
    let dir = if is_local_source(&source) { parent_dir.map(|parent| join_dir(parent, &source)) } else { None };
    ModuleCall {
        arguments: each(json.field("expressions"), argument),
        repetition: repetition(json),
        depends_on: depends_on(json),
        module: module(json.field("module"), dir),
        source,
        version: json.field("version_constraint").as_str().cloned(),
        ..ModuleCall::default()
    }
}

fn body(json: &Value) -> Body {
    let mut lowered = Body::default();
    for (name, member) in json.entries() {
        let block = |json| Block { name: name.clone(), body: body(json), dynamic: None, location: None };
        match member {
            Value::Sequence(blocks) => lowered.blocks.extend(blocks.iter().map(block)),
            _ if is_expression(member) => drop(lowered.arguments.insert(name.clone(), argument(member))),
            _ => lowered.blocks.push(block(member)),
        }
    }
    lowered
}

/// Tells an argument from a single nested block, which is an object too and may have an argument
/// called `references`.
pub fn is_expression(json: &Value) -> bool {
    json.entries().iter().all(|(name, member)| match &**name {
        "constant_value" => true,
        "references" => matches!(member, Value::Sequence(names) if names.iter().all(|name| name.as_str().is_some())),
        _ => false,
    })
}

fn argument(json: &Value) -> Argument {
    let references = references(json);
    let expr = match json.get("constant_value") {
        // In JSON syntax the constant is the raw template, which may call a function.
        Some(constant) if references.is_empty() && !holds_template(constant) => Expr::Literal(constant.clone()),
        _ => Expr::Opaque(references),
    };
    Argument::new(expr, None)
}

pub(super) fn holds_template(constant: &Value) -> bool {
    constant.as_str().is_some_and(|text| text.contains("${") || text.contains("%{"))
        || constant.children().any(holds_template)
}

/// Terraform lists each reference and then its prefixes, longest first. This keeps the originals.
fn references(expression: &Value) -> Vec<Reference> {
    let texts = expression.field("references").items().iter().filter_map(Value::as_str);
    let mut listed = texts.filter_map(|text| Some((parse_reference(text)?, text))).peekable();
    let mut originals = Vec::new();
    while let Some((reference, text)) = listed.next() {
        for length in (shortest_prefix(&reference, text)..reference.len()).rev() {
            listed.next_if(|(next, _)| *next == reference[..length]);
        }
        originals.push(reference);
    }
    originals
}

/// The number of steps in the last prefix that is listed for `reference`.
fn shortest_prefix(reference: &[Step], text: &str) -> usize {
    let is_keyed = || parse_modules(text).first().is_some_and(|step| step.key.is_some());
    match reference[0].as_key().map(|root| &**root) {
        Some("self") => 1,
        Some("data" | "ephemeral" | "action") => 3,
        Some("module") if reference.len() > 3 && is_keyed() => 3,
        _ => 2,
    }
}

fn repetition(json: &Value) -> Option<Repetition> {
    let count = json.get("count_expression").map(argument).map(Repetition::Count);
    count.or_else(|| json.get("for_each_expression").map(argument).map(Repetition::ForEach))
}

fn depends_on(json: &Value) -> Dependencies {
    let names = json.field("depends_on").items().iter();
    Dependencies { references: names.filter_map(|name| parse_reference(name.as_str()?)).collect(), location: None }
}

fn is_sensitive(json: &Value) -> bool {
    ["sensitive", "ephemeral"].iter().any(|name| matches!(json.get(name), Some(Value::Bool(true))))
}

fn each<T>(json: &Value, lower: impl Fn(&Value) -> T) -> BTreeMap<Str, T> {
    json.entries().iter().map(|(name, one)| (name.clone(), lower(one))).collect()
}

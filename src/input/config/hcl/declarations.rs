//! Gives blocks their meaning: resources, module calls, variables and outputs.

use super::merge::MergedFiles;
use super::{LabelledBlock, RawBody, parse_expression, types};
use crate::base::address::{Mode, ResourceName, Str};
use crate::base::value::{Location, Type, Value};
use crate::input::config::refactoring::Refactoring;
use crate::input::config::references::{as_reference, references, written_value};
use crate::input::config::{
    Argument, Block, Body, Dependencies, Dynamic, Expr, ImportBlock, Lifecycle, Module, ModuleCall, OutputBlock,
    Reference, Repetition, Resource, Variable,
};

pub(in crate::input::config) fn module(merged: MergedFiles) -> Module {
    let refactorings = merged.refactorings.iter().filter_map(refactoring).collect();
    let removal = |block: &LabelledBlock| match refactoring(block)? {
        Refactoring::Removal { from, .. } => Some((from, provisioners(&mut block.section.clone()))),
        _ => None,
    };
    let removed_provisioners =
        merged.refactorings.iter().filter_map(removal).filter(|(_, it)| !it.is_empty()).collect();
    let imports = merged.refactorings.into_iter().filter(|block| &*block.name == "import");
    let imports = imports.filter_map(|block| import(block.section)).collect();
    let backend = merged.backend.map(|it| (it.labels.into_iter().next().unwrap_or(it.name), body(it.section)));
    let actions = merged.actions.into_values().filter_map(action).collect();
    let locals = merged.locals;
    let mut module =
        Module { locals, imports, refactorings, removed_provisioners, backend, actions, ..Module::default() };
    merged.blocks.into_values().for_each(|block| declare(&mut module, block));
    module
}

/// Adds a top-level block to `module`, in the place of any of that name.
pub(in crate::input::config) fn declare(module: &mut Module, block: LabelledBlock) {
    let LabelledBlock { name, labels, section, location, last_line } = block;
    match (&*name, &labels[..]) {
        ("module", [name]) => drop(module.calls.insert(name.clone(), call(section, location))),
        ("variable", [name]) => drop(module.variables.insert(name.clone(), variable(&section, location, last_line))),
        ("output", [name]) => module.outputs.extend(output(section).map(|output| (name.clone(), output))),
        ("provider", _) => drop(module.providers.insert(labels.join(".").into(), body(section))),
        _ => module
            .resources
            .extend(resource_name(&name, &labels).map(|name| (name, resource(section, &labels[0], location)))),
    }
}

pub(in crate::input::config) fn resource_name(keyword: &str, labels: &[Str]) -> Option<ResourceName> {
    let mode = match keyword {
        "resource" => Mode::Managed,
        "data" => Mode::Data,
        "ephemeral" => Mode::Ephemeral,
        _ => return None,
    };
    let [type_name, name] = labels else { return None };
    Some(ResourceName { mode, type_name: type_name.clone(), name: name.clone() })
}

pub(in crate::input::config) fn refactoring(block: &LabelledBlock) -> Option<Refactoring> {
    let address = |name| block.section.arguments.get(name).map(|argument| unquote(&argument.expr));
    match &*block.name {
        "moved" => Refactoring::moving(&address("from")?, &address("to")?),
        "import" => Refactoring::importing(&address("to")?),
        _ => Refactoring::removing(&address("from")?, block.section.clone().take_block("lifecycle").flag("destroy")),
    }
}

fn import(mut section: RawBody) -> Option<ImportBlock> {
    let to = section.arguments.remove("to").map(|to| Argument { expr: unquote(&to.expr), ..to })?;
    Some(ImportBlock {
        to,
        id: section.arguments.remove("id"),
        repetition: repetition(&mut section, &mut RawBody::default()),
    })
}

/// `example.west`, as a resource or a module call names a provider's configuration.
fn provider_name(expr: &Expr) -> Option<Str> {
    let steps = as_reference(&unquote(expr))?;
    Some(steps.iter().take(2).filter_map(|step| step.as_key().cloned()).collect::<Vec<_>>().join(".").into())
}

fn resource(mut section: RawBody, type_name: &str, location: Location) -> Resource {
    let mut settings = section.take_block("lifecycle");
    let provider = section.arguments.remove("provider").and_then(|provider| provider_name(&provider.expr));
    let mut other_references = Vec::new();
    for block in section.blocks.iter().filter(|block| is_provisioning(block)).chain(&settings.blocks) {
        block.section.collect_references(&mut other_references);
    }
    Resource {
        repetition: repetition(&mut section, &mut settings),
        depends_on: depends_on(&mut section),
        lifecycle: Some(lifecycle(settings)),
        other_references,
        provisioners: provisioners(&mut section),
        body: body(section.unescaped()),
        provider: Str::default(),
        written_provider: provider.or_else(|| type_name.split('_').next().map(Str::from)),
        location: Some(location),
    }
}

fn is_provisioning(block: &LabelledBlock) -> bool {
    matches!(&*block.name, "provisioner" | "connection")
}

fn provisioners(section: &mut RawBody) -> Vec<Block> {
    let provisioner = |mut written: LabelledBlock| {
        // These take a keyword, which is no reference.
        for (_, argument) in
            written.section.arguments.iter_mut().filter(|(name, _)| matches!(&***name, "when" | "on_failure"))
        {
            if let Expr::Name(keyword) = unquote(&argument.expr) {
                argument.expr = Expr::Literal(Value::String(keyword));
            }
        }
        let name = written.labels.first().unwrap_or(&written.name).clone();
        Block { name, body: body(written.section.unescaped()), dynamic: None, location: Some(written.location) }
    };
    section.blocks.extract_if(.., |block| is_provisioning(block)).map(provisioner).collect()
}

fn action(LabelledBlock { labels, mut section, location, .. }: LabelledBlock) -> Option<(ResourceName, Resource)> {
    let action = Resource {
        repetition: repetition(&mut section, &mut RawBody::default()),
        body: body(section.take_block("config")),
        location: Some(location),
        ..Resource::default()
    };
    Some((resource_name("resource", &labels)?, action))
}

fn lifecycle(mut section: RawBody) -> Lifecycle {
    let (ignored, _) = section.take_list("ignore_changes");
    let (triggers, location) = section.take_list("replace_triggered_by");
    let is_all = |expr: &Expr| matches!(expr, Expr::Name(name) if &**name == "all");
    Lifecycle {
        create_before_destroy: section.flag("create_before_destroy") == Some(true),
        prevent_destroy: section.flag("prevent_destroy") == Some(true),
        preconditions: section.conditions("precondition"),
        postconditions: section.conditions("postcondition"),
        ignore_changes: match &ignored[..] {
            [only] if is_all(only) => vec![Vec::new()],
            paths => paths.iter().filter_map(as_reference).collect(),
        },
        replace_triggered_by: triggers.into_iter().map(|expr| Argument::new(expr, location.clone())).collect(),
    }
}

fn body(section: RawBody) -> Body {
    Body { arguments: section.arguments, blocks: section.blocks.into_iter().map(block).collect(), complete: true }
}

fn block(LabelledBlock { name, labels, mut section, location, .. }: LabelledBlock) -> Block {
    let location = Some(location);
    let (Some(label), "dynamic", Some(for_each)) = (labels.first(), &*name, section.arguments.get("for_each")) else {
        return Block { name, body: body(section), dynamic: None, location };
    };
    let iterator = match section.arguments.get("iterator").map(|iterator| unquote(&iterator.expr)) {
        Some(Expr::Name(iterator)) => iterator,
        _ => label.clone(),
    };
    let dynamic = Some(Dynamic { iterator, for_each: for_each.expr.clone() });
    Block { name: label.clone(), body: body(section.take_block("content")), dynamic, location }
}

fn call(mut section: RawBody, location: Location) -> ModuleCall {
    let mut settings = section.take_block("lifecycle");
    let named = ["source", "version"].into_iter().filter_map(|name| section.arguments.get(name));
    let computed_source = named.filter(|argument| !matches!(argument.expr, Expr::Literal(_))).cloned().collect();
    let [source, version] = ["source", "version"].map(|name| match section.arguments.remove(name)?.expr {
        Expr::Literal(Value::String(text)) => Some(text),
        _ => None,
    });
    let providers = match section.arguments.remove("providers").map(|providers| providers.expr) {
        Some(Expr::Object(entries)) => {
            entries.iter().filter_map(|(inner, outer)| provider_name(inner).zip(provider_name(outer))).collect()
        }
        _ => Default::default(),
    };
    ModuleCall {
        providers,
        source: source.unwrap_or_default(),
        version,
        computed_source,
        repetition: repetition(&mut section, &mut settings),
        depends_on: depends_on(&mut section),
        arguments: section.unescaped().arguments,
        module: Module::default(),
        location: Some(location),
    }
}

fn variable(section: &RawBody, location: Location, last_line: usize) -> Variable {
    Variable {
        last_line,
        validations: section.conditions("validation"),
        other_references: section.references_in_blocks(),
        default: section.arguments.get("default").map(|default| written_value(&default.expr)),
        constraint: section.arguments.get("type").map_or(Some(Type::Any), |it| types::lower(&unquote(&it.expr))),
        rejects_null: section.flag("nullable") == Some(false),
        sensitive: section.is_sensitive(),
        location: Some(location),
    }
}

fn output(mut section: RawBody) -> Option<OutputBlock> {
    let value = section.arguments.remove("value")?;
    let constraint = section.arguments.get("type").and_then(|it| types::lower(&unquote(&it.expr))).unwrap_or_default();
    Some(OutputBlock {
        value,
        constraint,
        other_references: section.references_in_blocks(),
        preconditions: section.conditions("precondition"),
        is_absent: false,
        sensitive: section.is_sensitive(),
        depends_on: depends_on(&mut section),
    })
}

fn repetition(section: &mut RawBody, lifecycle: &mut RawBody) -> Option<Repetition> {
    let count = section.arguments.remove("count").map(Repetition::Count);
    let for_each = section.arguments.remove("for_each").map(Repetition::ForEach);
    count.or(for_each).or(lifecycle.arguments.remove("enabled").map(Repetition::Enabled))
}

fn depends_on(section: &mut RawBody) -> Dependencies {
    let (items, location) = section.take_list("depends_on");
    Dependencies { references: items.iter().filter_map(as_reference).collect(), location }
}

/// JSON syntax and old modules write types and bare references as strings.
fn unquote(expr: &Expr) -> Expr {
    match expr {
        Expr::Literal(Value::String(text)) => parse_expression(text).unwrap_or_else(|| expr.clone()),
        _ => expr.clone(),
    }
}

impl RawBody {
    /// The content of the block of that name, which is empty if there is none.
    fn take_block(&mut self, name: &str) -> RawBody {
        let position = self.blocks.iter().position(|block| &*block.name == name);
        position.map(|position| self.blocks.remove(position).section).unwrap_or_default()
    }

    fn take_list(&mut self, name: &str) -> (Vec<Expr>, Option<Location>) {
        match self.arguments.remove(name) {
            Some(Argument { expr: Expr::Tuple(items), location, .. }) => {
                (items.iter().map(unquote).collect(), location)
            }
            Some(Argument { expr, location, .. }) => (vec![unquote(&expr)], location),
            None => (Vec::new(), None),
        }
    }

    /// A block named `_` holds arguments whose names clash with meta-arguments.
    fn unescaped(mut self) -> RawBody {
        let escaped = self.take_block("_");
        self.arguments.remove("_");
        self.arguments.extend(escaped.arguments);
        self.blocks.extend(escaped.blocks);
        self
    }

    /// None where the argument is absent or is not a constant.
    fn flag(&self, name: &str) -> Option<bool> {
        match unquote(&self.arguments.get(name)?.expr) {
            Expr::Literal(Value::Bool(flag)) => Some(flag),
            _ => None,
        }
    }

    fn is_sensitive(&self) -> bool {
        let may_be_set = |name| self.arguments.contains_key(name) && self.flag(name) != Some(false);
        may_be_set("sensitive") || may_be_set("ephemeral")
    }

    /// The `condition` of each block of this name.
    fn conditions(&self, name: &str) -> Vec<Argument> {
        let blocks = self.blocks.iter().filter(|block| &*block.name == name);
        blocks.filter_map(|block| block.section.arguments.get("condition").cloned()).collect()
    }

    fn references_in_blocks(&self) -> Vec<Reference> {
        let mut found = Vec::new();
        self.blocks.iter().for_each(|block| block.section.collect_references(&mut found));
        found
    }

    fn collect_references(&self, found: &mut Vec<Reference>) {
        found.extend(self.arguments.values().flat_map(|argument| references(&argument.expr)));
        self.blocks.iter().for_each(|block| block.section.collect_references(found));
    }
}

//! Adds an outline of each instance to `configuration`, where Trivy needs one.
//!
//! Trivy writes the plan out as HCL, and reports nothing at all if that does not parse. It takes from `configuration`
//! which values are blocks, but finds no entry there for an instance with a key or in a module, and none has `dynamic`
//! blocks. Without an entry it reads only the first block of a kind, and fails at a block within that.
//!
//! An outline has the address that Trivy looks for and stands before the real entries. Its type and name are empty, so
//! that other engines pass it over.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use md5::{Digest, Md5};

use super::fields::with_entry;
use super::links::{ResourceLink, ResourceLinks};
use super::objects::Rewriter;
use crate::base::address::{Quoted, Step, Str, Traversal, is_identifier};
use crate::base::providers::conventions::{IDENTITIES, NAMES};
use crate::base::text::hex;
use crate::base::threads;
use crate::base::value::{ChangeId, Value};
use crate::input::config::{self, Expr};
use crate::input::plan::{Owner, ResourceChange};
use crate::redact::Label;

/// The outlines of one module instance.
#[derive(Default)]
struct ModuleOutlines {
    resources: Vec<Value>,
    /// By the name that Trivy looks for, each with the name of its call.
    calls: BTreeMap<Str, (Str, ModuleOutlines)>,
}

/// The configuration with its outlines, and the resources that Trivy cannot read even so. `open` has the arguments
/// that stay unknown.
pub fn add(
    configuration: &Value,
    rewriter: &Rewriter,
    planned: &[Value],
    links: &ResourceLinks,
    open: &HashMap<Owner, Vec<Str>>,
) -> (Value, Vec<Label>) {
    let plan = rewriter.plan;
    let shown = |text: &str| if rewriter.keeps_secrets { text.into() } else { rewriter.secrets.address(text) };
    let module_of = |change: &ResourceChange, depth: usize| {
        shown(&Vec::from_iter(change.instance.module[..depth].iter().map(ToString::to_string)).join("."))
    };
    // Trivy gives all instances of a resource one name, to which it adds a hash of the module's address.
    let reference = |link: &ResourceLink| {
        let (target, attribute) = (plan.change(link.target), &link.attribute);
        if !links.is_single(link.target) {
            // It also links by name.
            let argument = target.knowledge.built_from(attribute)?.0.strip_prefix('{')?.strip_suffix('}')?;
            let name = planned[link.target.0].field(argument).as_str()?;
            return Some(if target.after.field(argument).has_hole() {
                plain_name(name)
            } else {
                Quoted(name).to_string()
            });
        }
        let module = module_of(target, target.instance.module.len());
        let hash = if module.is_empty() { String::new() } else { format!("_{}", hex(&Md5::digest(module.as_bytes()))) };
        Some(format!("{}{hash}.{attribute}", shown(&target.instance.resource.to_string())))
    };
    let changes = Vec::from_iter(plan.changes().zip(planned));
    // The arguments of each change that Trivy is to follow, each with its HCL and its links.
    let references = threads::flat_map(&changes, |&((id, change), values)| {
        let mut references: Vec<(&[Step], String, Vec<&ResourceLink>)> = Vec::new();
        for alike in links.of_changes[id.0].chunk_by(|a, b| a.argument == b.argument) {
            let path = &alike[0].argument[..];
            // With several blocks, Trivy would put the references of all into the first.
            let is_single = |depth: usize| {
                path[depth].as_key().is_some() || values.at(&path[..depth]).is_some_and(|all| all.items().len() == 1)
            };
            // A value that Terraform knows is left as it is.
            let is_known = change.after.at(path).is_some_and(|value| !value.has_hole());
            let followed = alike.iter().filter(|link| IDENTITIES.contains(&&*link.attribute));
            let followed: HashMap<_, _> =
                followed.filter_map(|link| Some((&link.text, (link, reference(link)?)))).collect();
            let member = |value: &Value| {
                value
                    .as_str()
                    .map(|text| followed.get(text).map_or_else(|| Quoted(text).to_string(), |it| it.1.clone()))
            };
            let expression = values.at(path).and_then(|value| match value {
                Value::Sequence(items) => {
                    Some(format!("[{}]", items.iter().map(member).collect::<Option<Vec<_>>>()?.join(", ")))
                }
                _ => member(value),
            });
            if let Some(expression) =
                expression.filter(|_| !is_known && !followed.is_empty() && (0..path.len()).all(is_single))
            {
                references.push((path, expression, followed.values().map(|(link, _)| *link).collect()));
            }
        }
        [references]
    });
    let followed = references.iter().flatten().flat_map(|(_, _, links)| links);
    let linked: HashSet<(ChangeId, &str)> = followed.map(|link| (link.target, &*link.attribute)).collect();

    let declared = config::from_plan(configuration).unwrap_or_default();
    let entries = threads::flat_map(&changes, |&((id, change), values)| {
        let (instance, references, mut is_readable) = (&change.instance, &references[id.0], true);
        let mut members = outline(values, &mut is_readable);
        // Trivy links by an identifier of its own, which it makes only where the plan has none.
        let unknown_identities =
            IDENTITIES.iter().filter(|name| linked.contains(&(id, **name)) && change.after.field(name).has_hole());
        members.extend(unknown_identities.map(|name| (Str::from(*name), Value::tuple([]))));
        // What stays unknown keeps its reference, so that Trivy does not take it for absent.
        for name in open.get(&Owner::Change(id)).into_iter().flatten().filter(|name| is_identifier(name)) {
            let written = declared.resource(instance).and_then(|resource| resource.body.arguments.get(name));
            let first = written.and_then(|argument| config::references::references(&argument.expr).into_iter().next());
            let first = first.filter(|steps| {
                steps.len() > 2 && steps.iter().all(|step| step.as_key().is_some_and(|it| is_identifier(it)))
            });
            let text = first.map_or("local.unknown".into(), |steps| Traversal(&steps).to_string()[1..].into());
            members.push((name.clone(), refers_to(text)));
        }
        let is_linked =
            |name: &str| references.iter().any(|(path, ..)| path[0].as_key().is_some_and(|own| own == name));
        let mut members = Value::object(members);
        for name in NAMES.into_iter().filter(|name| change.after.field(name).has_hole() && !is_linked(name)) {
            if let Some(text) = values.field(name).as_str() {
                members = with_expression(&members, &[Step::key(name)], &plain_name(text));
            }
        }
        let members = references
            .iter()
            .fold(members, |members, (path, expression, _)| with_expression(&members, path, expression));

        // In the real entry, it takes an expression without references, such as `jsonencode([])`, for a block.
        let is_misread = instance.module.is_empty()
            && instance.key.is_none()
            && declared.resource(instance).is_some_and(|it| {
                it.body.arguments.values().any(|argument| matches!(&argument.expr, Expr::Opaque(all) if all.is_empty()))
            });
        let entry = (!values.is_null() && (!members.is_empty() || is_misread)).then(|| {
            let (address, module) = (shown(&change.address), module_of(change, instance.module.len()));
            Value::object([
                ("address".into(), address.strip_prefix(&*module).unwrap_or(&address).into()),
                ("expressions".into(), members),
                ("mode".into(), "".into()),
                ("name".into(), "".into()),
                ("type".into(), "".into()),
            ])
        });
        [(change, entry, is_readable)]
    });

    let unreadable = entries.iter().filter(|(_, _, is_readable)| !is_readable);
    let unreadable = unreadable.map(|(change, ..)| rewriter.secrets.secrets.address(&change.address)).collect();
    let entries = Vec::from_iter(entries.into_iter().filter_map(|(change, entry, _)| Some((change, entry?))));
    let mut all = ModuleOutlines::default();
    for of_module in entries.chunk_by(|(one, _), (next, _)| one.instance.module == next.instance.module) {
        let (first, mut outlines) = (of_module[0].0, &mut all);
        for (depth, step) in first.instance.module.iter().enumerate() {
            let name = module_of(first, depth + 1).rsplit('.').next().unwrap_or_default().into();
            outlines = &mut outlines.calls.entry(name).or_insert_with(|| (step.call.clone(), Default::default())).1;
        }
        outlines.resources.extend(of_module.iter().map(|(_, entry)| entry.clone()));
    }
    if all.resources.is_empty() && all.calls.is_empty() {
        return (configuration.clone(), unreadable);
    }
    let root = configuration.field("root_module");
    (with_entry(configuration, "root_module", all.add_to(root, root)), unreadable)
}

impl ModuleOutlines {
    /// `declared` is the real module, which `module` is unless it is made for one instance of a call.
    fn add_to(self, module: &Value, declared: &Value) -> Value {
        // The plan may have been resolved before.
        let real = module.field("resources").items().iter().filter(|one| !one.field("type").is_empty());
        let resources = Value::tuple(self.resources.into_iter().chain(real.cloned()));
        let added = self.calls.into_iter().map(|(name, (call, outlines))| {
            let (own, declared) =
                (module.field("module_calls").field(&name), declared.field("module_calls").field(&call));
            // Rules on where modules come from read every call.
            let origin =
                declared.entries().iter().filter(|(key, _)| ["source", "version_constraint"].contains(&&**key));
            let inner = outlines.add_to(own.field("module"), declared.field("module"));
            (name, Value::object(origin.chain(own.entries()).cloned().chain([("module".into(), inner)])))
        });
        let calls = Value::object(module.field("module_calls").entries().iter().cloned().chain(added));
        let parts = [("resources".into(), resources), ("module_calls".into(), calls)];
        Value::object(module.entries().iter().cloned().chain(parts.into_iter().filter(|(_, part)| !part.is_empty())))
    }
}

/// Has Trivy write this HCL for the argument at `path`, since it links resources only by references.
///
/// It writes a reference only for an argument that has no value. So the value is declared a block, and the reference goes
/// under its name with a space, which is the same name in HCL. It also alters the second word of a reference, so that
/// word stands in a comment.
fn with_expression(outline: &Value, path: &[Step], expression: &str) -> Value {
    match path {
        [Step::Key(name)] => with_entry(
            &with_entry(outline, name, Value::tuple([])),
            &format!("{name} "),
            refers_to(format!("/*.name.*/{expression}").into()),
        ),
        [step, rest @ ..] => {
            outline.map_at(std::slice::from_ref(step), &|inner| with_expression(inner, rest, expression))
        }
        [] => outline.clone(),
    }
}

/// A name with a placeholder in it, as HCL. Rules on the form of a name would fail on the placeholder's signs.
fn plain_name(name: &str) -> String {
    Quoted(&name.replace(['.', '_', ':'], "-")).to_string()
}

fn refers_to(text: Str) -> Value {
    Value::object([("references".into(), Value::tuple([Value::String(text)]))])
}

/// The members of an object that Trivy must take for blocks. It drops what is no object from those, so a value that it
/// cannot write is declared one too.
fn outline(object: &Value, is_readable: &mut bool) -> Vec<(Str, Value)> {
    let mut members = Vec::new();
    for (name, value) in object.unmarked().entries() {
        let value = value.unmarked();
        *is_readable &= is_identifier(name) || value.is_null() || value.as_hole().is_some();
        if !is_writable(value) {
            let blocks = value.items().iter().chain([value]).filter(|one| matches!(one.unmarked(), Value::Object(_)));
            members.push((name.clone(), Value::tuple(blocks.map(|block| Value::object(outline(block, is_readable))))));
        }
    }
    members
}

/// Whether Trivy writes a value as a valid attribute.
fn is_writable(value: &Value) -> bool {
    match value.unmarked() {
        // It writes text of several lines as a heredoc, and quotes other text as Go does.
        Value::String(text) if text.contains('\n') => !text.lines().any(|line| line.trim() == "EOF"),
        Value::String(text) => !text.contains(|c: char| c.is_ascii_control() && !matches!(c, '\t' | '\r')),
        Value::Sequence(items) => items.iter().all(|item| match item.unmarked() {
            Value::String(text) => !text.contains('\n') && is_writable(item),
            other => matches!(other, Value::Number(_) | Value::Bool(_)),
        }),
        other => other.children().all(is_writable),
    }
}

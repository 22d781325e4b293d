//! Where a known value is set: its argument, and the locals, variables and outputs that this refers to.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::files::Versions;
use super::variables::Variables;
use crate::base::address::{Instance, ModuleStep, Step, Str, Traversal};
use crate::base::value::Location;
use crate::eval::Context;
use crate::input::config::edits::UndoneEdits;
use crate::input::config::references::{as_reference, references};
use crate::input::config::{Argument, Body, Expr, Module, Reference, Repetition};
use crate::redact::{Label, Secrets};

/// A longer list tells a reader nothing.
const MAX_DEFINITIONS: usize = 200;

#[derive(Debug)]
pub struct Definition {
    pub name: Label,
    pub location: Option<Location<Label>>,
    /// Such as `its default`.
    pub remark: Option<&'static str>,
    /// What its expression refers to.
    pub from: Vec<Definition>,
}

pub struct Definitions<'a> {
    root: &'a Module,
    secrets: &'a Secrets,
    /// The entries of the files of variables, and the variables that are set from outside.
    entries: BTreeMap<Str, Argument>,
    outside: Vec<Str>,
    seen: HashSet<(Vec<ModuleStep>, Reference)>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct ExpressionScope<'a> {
    module: &'a [ModuleStep],
    /// Of its block, with the key of the instance.
    repetition: Option<(&'a Repetition, Option<&'a Step>)>,
}

impl<'a> Definitions<'a> {
    pub fn new(root: &'a Module, context: Context, secrets: &'a Secrets, var_files: &[Str]) -> Self {
        let find =
            |files| Variables::new(context.inventory.plan, context.root, &Versions::new(files, files), var_files, None);
        let variables = context.files.map(find).unwrap_or_default();
        let entries = variables.entries(&UndoneEdits::default());
        Definitions { root, secrets, entries, outside: variables.outside, seen: HashSet::default() }
    }

    /// The arguments that set the part of a resource at `path`.
    pub fn of_resource(&mut self, instance: &Instance, path: &[Step]) -> Vec<Definition> {
        let Some(resource) = self.root.resource(instance) else {
            return Vec::new();
        };
        let place = ExpressionScope {
            module: &instance.module,
            repetition: resource.repetition.as_ref().map(|one| (one, instance.key.as_ref())),
        };
        self.of_body(&resource.body, path, place)
    }

    pub fn of_output(&mut self, name: &str, path: &[Step]) -> Vec<Definition> {
        let output = self.root.outputs.get(name).filter(|output| output.value.location.is_some());
        Vec::from_iter(output.map(|output| {
            self.of_argument(
                &[Step::key("value")],
                &output.value,
                path,
                ExpressionScope { module: &[], repetition: None },
            )
        }))
    }

    fn of_body(&mut self, body: &Body, path: &[Step], place: ExpressionScope) -> Vec<Definition> {
        let is_asked = |name: &Str| path.first().and_then(Step::as_key).is_none_or(|own| own == name);
        let rest = path.get(1..).unwrap_or_default();
        let arguments = body.arguments.iter().filter(|(name, argument)| is_asked(name) && argument.location.is_some());
        let mut found: Vec<_> = arguments
            .map(|(name, argument)| self.of_argument(&[Step::Key(name.clone())], argument, rest, place))
            .collect();
        // A set of blocks has another order in the plan, so any of them may be the one.
        let rest = rest
            .strip_prefix(rest.first().filter(|step| step.as_key().is_none()).map_or(&[][..], std::slice::from_ref))
            .unwrap_or(rest);
        for block in body.blocks.iter().filter(|block| is_asked(&block.name) && block.location.is_some()) {
            let mut from = self.of_body(&block.body, rest, place);
            from.extend(
                block
                    .dynamic
                    .iter()
                    .flat_map(|dynamic| references(&dynamic.for_each))
                    .filter_map(|reference| self.of_reference(&reference, place)),
            );
            found.push(Definition {
                name: self.secrets.address(&block.name),
                location: self.secrets.location(block.location.as_ref()),
                remark: None,
                from,
            });
        }
        found
    }

    /// Goes as far along `path` as the expression is written out.
    fn of_argument(
        &mut self,
        name: &[Step],
        argument: &Argument,
        mut path: &[Step],
        place: ExpressionScope,
    ) -> Definition {
        let (mut expr, mut span, mut location, mut name) =
            (&argument.expr, argument.span.as_deref(), argument.location.clone(), name.to_vec());
        while let Some((step, rest)) = path.split_first()
            && let Some(part) = member(expr, step)
        {
            span = span
                .and_then(|span| span.parts_of(expr).into_iter().find(|(own, _)| std::ptr::eq(*own, part)))
                .map(|(_, span)| span);
            location.iter_mut().zip(span).for_each(|(location, span)| location.line = span.first_line);
            name.push(step.clone());
            (expr, path) = (part, rest);
        }
        let is_whole = |reference: &Reference| matches!(expr, Expr::Traversal(_, accesses) if accesses.len() + 1 == reference.len());
        let references = match as_reference(expr).filter(is_whole) {
            Some(reference) => vec![[&reference[..], path].concat()],
            None => references(expr),
        };
        let from = references.iter().filter_map(|reference| self.of_reference(reference, place)).collect();
        Definition { name: self.name(&name), location: self.secrets.location(location.as_ref()), remark: None, from }
    }

    fn of_reference(&mut self, reference: &[Step], place: ExpressionScope) -> Option<Definition> {
        crate::base::stack::grow_if_low!(self.of_reference(reference, place));
        if self.seen.len() >= MAX_DEFINITIONS || !self.seen.insert((place.module.to_vec(), reference.to_vec())) {
            return None;
        }
        let [Step::Key(root), Step::Key(name), path @ ..] = reference else { return None };
        let (module, named, plain) =
            (self.root.descend(place.module)?, &reference[..2], ExpressionScope { repetition: None, ..place });
        Some(match (&**root, place.repetition) {
            ("local", _) => self.of_argument(named, module.locals.get(name)?, path, plain),
            ("var", _) => self.of_variable(named, name, path, place.module)?,
            ("each" | "count", Some((repetition, key))) => {
                let path: Vec<Step> = key.filter(|_| &**name == "value").into_iter().chain(path).cloned().collect();
                let keyword = Step::key(if &**root == "each" { "for_each" } else { "count" });
                self.of_argument(&[keyword], repetition.argument(), &path, plain)
            }
            ("module", _) if let Some(found) = self.of_module_output(reference, place.module) => found,
            ("path" | "terraform" | "tofu" | "each" | "count", _) => return None,
            _ => {
                let is_named = |own: &crate::base::address::ResourceName| {
                    Traversal(reference).to_string()[1..].starts_with(&format!("{own}"))
                };
                let location = module
                    .resources
                    .iter()
                    .rfind(|(own, _)| is_named(own))
                    .map(|(_, resource)| resource.location.clone());
                let location = location
                    .or_else(|| Some(module.calls.get(name).filter(|_| &**root == "module")?.location.clone()))?;
                Definition {
                    name: self.name(reference),
                    location: self.secrets.location(location.as_ref()),
                    remark: None,
                    from: Vec::new(),
                }
            }
        })
    }

    fn of_variable(&mut self, named: &[Step], name: &Str, path: &[Step], module: &[ModuleStep]) -> Option<Definition> {
        let declared = self.root.descend(module)?.variables.get(name)?;
        let remark = match module.split_last() {
            Some((step, outer)) => {
                let call = self.root.descend(outer)?.calls.get(&step.call)?;
                let place = ExpressionScope {
                    module: outer,
                    repetition: call.repetition.as_ref().map(|one| (one, step.key.as_ref())),
                };
                if let Some(argument) = call.arguments.get(name) {
                    return Some(self.of_argument(named, argument, path, place));
                }
                "its default"
            }
            None if self.outside.contains(name) => "set from outside these files",
            None if let Some(entry) = self.entries.get(name).cloned() => {
                return Some(self.of_argument(named, &entry, path, ExpressionScope { module, repetition: None }));
            }
            None => "its default",
        };
        Some(Definition {
            name: self.name(named),
            location: self.secrets.location(declared.location.as_ref()),
            remark: Some(remark),
            from: Vec::new(),
        })
    }

    fn of_module_output(&mut self, reference: &[Step], outer: &[ModuleStep]) -> Option<Definition> {
        let name = reference[1].as_key()?;
        let call = self.root.descend(outer)?.calls.get(name)?;
        let (named, path) = reference.split_at_checked(3 + usize::from(call.repetition.is_some()))?;
        let output = call.module.outputs.get(named.last()?.as_key()?)?;
        let module =
            [outer, &[ModuleStep { call: name.clone(), key: call.repetition.as_ref().map(|_| named[2].clone()) }]]
                .concat();
        Some(self.of_argument(named, &output.value, path, ExpressionScope { module: &module, repetition: None }))
    }

    fn name(&self, steps: &[Step]) -> Label {
        self.secrets.label(&self.secrets.path(&steps.into()).to_string().into())
    }
}

fn member<'e>(expr: &'e Expr, step: &Step) -> Option<&'e Expr> {
    match (expr, step) {
        (Expr::Tuple(items), Step::Index(at)) => items.get(*at),
        (Expr::Object(entries), Step::Key(key)) => entries
            .iter()
            .rfind(|(own, _)| matches!(own, Expr::Literal(own) if own.as_str() == Some(key)))
            .map(|(_, value)| value),
        _ => None,
    }
}

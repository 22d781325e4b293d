//! Answers `why` for a known value: where is it set?
//!
//! For `size = local.size` the answer is that argument, then the local, then whatever the local refers to, each with
//! its file and line. Nothing is evaluated: it follows the references as they are written.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::limits::MAX_DEFINITIONS;
use super::root_variables::RootVariables;
use crate::base::address::{Instance, ModuleStep, ResourceName, Step, Str, Traversal};
use crate::base::value::Location;
use crate::eval::Context;
use crate::input::config::edits::UndoneEdits;
use crate::input::config::references::{as_reference, references};
use crate::input::config::{Argument, Body, Expr, Module, Reference, Repetition};
use crate::redact::{Label, Secrets};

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
    /// The references that have been followed, each with its module.
    seen: HashSet<(Vec<ModuleStep>, Reference)>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct ExpressionScope<'a> {
    module: &'a [ModuleStep],
    /// The `count` or `for_each` of its block, with the key of the instance.
    repetition: Option<(&'a Repetition, Option<&'a Step>)>,
}

impl<'a> Definitions<'a> {
    pub fn new(root: &'a Module, context: Context, secrets: &'a Secrets, var_files: &[Str]) -> Self {
        let variables = RootVariables::of_head(context, var_files);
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
        let Some(output) = self.root.outputs.get(name).filter(|it| it.value.location.is_some()) else {
            return Vec::new();
        };
        let place = ExpressionScope { module: &[], repetition: None };
        vec![self.of_argument(&[Step::key("value")], &output.value, path, place)]
    }

    fn of_body(&mut self, body: &Body, path: &[Step], place: ExpressionScope) -> Vec<Definition> {
        let is_asked = |name: &Str| path.first().and_then(Step::as_key).is_none_or(|own| own == name);
        let rest = path.get(1..).unwrap_or_default();
        let arguments = body.arguments.iter().filter(|(name, argument)| is_asked(name) && argument.location.is_some());
        let mut found: Vec<_> = arguments
            .map(|(name, argument)| self.of_argument(&[Step::Key(name.clone())], argument, rest, place))
            .collect();
        // A set of blocks has another order in the plan, so any of them may be the one.
        let rest = if let [Step::Index(_), within @ ..] = rest { within } else { rest };
        for block in body.blocks.iter().filter(|block| is_asked(&block.name) && block.location.is_some()) {
            let mut from = self.of_body(&block.body, rest, place);
            if let Some(dynamic) = &block.dynamic {
                from.extend(references(&dynamic.for_each).iter().filter_map(|it| self.of_reference(it, place)));
            }
            let location = self.secrets.location(block.location.as_ref());
            found.push(Definition { name: self.secrets.address(&block.name), location, remark: None, from });
        }
        found
    }

    /// Goes along `path` into the argument, for as long as that is written as a literal map or list.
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
            && let Some((position, part)) = member(expr, step)
        {
            span = span.and_then(|span| span.parts_of(expr).get(position).map(|(_, span)| *span));
            if let (Some(location), Some(span)) = (&mut location, span) {
                location.line = span.first_line;
            }
            name.push(step.clone());
            (expr, path) = (part, rest);
        }
        // If the expression is just a reference, the rest of the path goes on into what it refers to.
        let is_whole = |it: &Reference| matches!(expr, Expr::Traversal(_, steps) if steps.len() + 1 == it.len());
        let references = match as_reference(expr).filter(is_whole) {
            Some(reference) => vec![[&reference[..], path].concat()],
            None => references(expr),
        };
        let from = references.iter().filter_map(|reference| self.of_reference(reference, place)).collect();
        Definition { from, ..self.definition(&name, location.as_ref(), None) }
    }

    fn of_reference(&mut self, reference: &[Step], place: ExpressionScope) -> Option<Definition> {
        crate::base::stack::grow_if_low!(self.of_reference(reference, place));
        if self.seen.len() > MAX_DEFINITIONS || !self.seen.insert((place.module.to_vec(), reference.to_vec())) {
            return None;
        }
        if self.seen.len() > MAX_DEFINITIONS {
            return Some(self.definition(reference, None, Some("this and any further references are not followed")));
        }
        let [Step::Key(root), Step::Key(name), path @ ..] = reference else { return None };
        let (module, named, plain) =
            (self.root.descend(place.module)?, &reference[..2], ExpressionScope { repetition: None, ..place });
        Some(match (&**root, place.repetition) {
            ("local", _) => self.of_argument(named, module.locals.get(name)?, path, plain),
            ("var", _) => self.of_variable(named, name, path, place.module)?,
            ("each" | "count", Some((repetition, key))) => {
                let key = if &**name == "value" { key } else { None };
                let path: Vec<Step> = key.into_iter().chain(path).cloned().collect();
                let keyword = Step::key(if &**root == "each" { "for_each" } else { "count" });
                self.of_argument(&[keyword], repetition.argument(), &path, plain)
            }
            ("module", _) if let Some(found) = self.of_module_output(reference, place.module) => found,
            ("path" | "terraform" | "tofu" | "each" | "count", _) => return None,
            _ => {
                let text = Traversal(reference).to_string();
                let is_named = |own: &ResourceName| text[1..].starts_with(&own.to_string());
                let location = match module.resources.iter().rfind(|(own, _)| is_named(own)) {
                    Some((_, resource)) => &resource.location,
                    None if &**root == "module" => &module.calls.get(name)?.location,
                    None => return None,
                };
                self.definition(reference, location.as_ref(), None)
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
        Some(self.definition(named, declared.location.as_ref(), Some(remark)))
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

    /// One that refers to nothing further.
    fn definition(&self, name: &[Step], location: Option<&Location>, remark: Option<&'static str>) -> Definition {
        let name = self.secrets.label(&self.secrets.path(&name.into()).to_string().into());
        Definition { name, location: self.secrets.location(location), remark, from: Vec::new() }
    }
}

/// The member that a literal list or map has at `step`, with its position.
fn member<'e>(expr: &'e Expr, step: &Step) -> Option<(usize, &'e Expr)> {
    match (expr, step) {
        (Expr::Tuple(items), Step::Index(at)) => Some((*at, items.get(*at)?)),
        (Expr::Object(entries), Step::Key(key)) => {
            let at =
                entries.iter().rposition(|(own, _)| matches!(own, Expr::Literal(own) if own.as_str() == Some(key)))?;
            Some((at, &entries[at].1))
        }
        _ => None,
    }
}

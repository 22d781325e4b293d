//! Finds the changes that rest on one line, one local or one variable, by putting a hole in its place.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Case;
use super::files::Versions;
use super::focus::{Facet, Focus, Subject};
use super::settings;
use super::trial::{Baseline, Setup, Supposed, Trial, Viewpoint};
use super::variables::Variables;
use crate::base::address::{Str, parse_modules};
use crate::base::value::Location;
use crate::eval::{Evaluator, Input};
use crate::input::config::edits::UndoneEdits;
use crate::input::config::hcl::module_files;
use crate::input::config::{Argument, Body, Expr, Module, SourceSpan, Variable, join_dir};
use crate::input::plan::{Action, Owner};
use crate::redact::Label;

/// What rests on the thing that was asked about.
#[derive(Debug, Default)]
pub struct Dependents {
    /// Where that thing stands.
    pub locations: Vec<Location<Label>>,
    pub owners: Vec<Owner>,
    /// Those of them that it only moves or imports.
    pub moved: Vec<Owner>,
    /// It may matter in a way that is not followed, as a `depends_on` or a provider's region does.
    pub is_unfollowed: bool,
}

/// The parts of the configuration that get a hole.
#[derive(Default)]
struct Probe<'a> {
    locations: Vec<Location>,
    expressions: HashSet<*const Expr>,
    variables: HashSet<*const Variable>,
    file: Option<Str>,
    /// Resources and module calls as a whole.
    blocks: Vec<&'a Location>,
}

/// `question` is `FILE:LINE`, or a local or a variable with as much of its module's address as tells it apart.
/// None if it names nothing in the source.
pub fn reach(case: &Case, question: &str) -> Option<Dependents> {
    let (context, plan) = (case.context, case.context.inventory.plan);
    let mut probe = Probe::default();
    match question.rsplit_once(':').and_then(|(file, line)| Some((join_dir(file, ""), line.parse().ok()?))) {
        Some((file, line)) => probe.add_line(case, Location { file, line }),
        None => probe.add_name(context.root, question),
    }
    let file = probe.locations.first()?.file.rsplit('/').next()?.to_owned();
    let locations = probe.locations.iter().filter_map(|at| case.secrets.location(Some(at))).collect();
    let is_source = file.ends_with(".hcl") || !module_files([file], true).is_empty();
    if is_source && probe.expressions.is_empty() && probe.variables.is_empty() && probe.blocks.is_empty() {
        return Some(Dependents { locations, is_unfollowed: true, ..Dependents::default() });
    }

    let mut focus = Focus::new(plan, case.causes, context.root, None);
    plan.changes()
        .filter(|(_, change)| change.action == Action::Create)
        .for_each(|(id, change)| focus.widen(id, change));
    let subjects: Vec<_> = focus
        .subjects(plan)
        .into_iter()
        .filter(|subject| !matches!(subject, Subject::Change(_, Facet::Forcing | Facet::Address)))
        .chain(settings::subjects(context.root, &[]))
        .collect();
    let run = |baseline: Option<&Baseline>, supposed| {
        let trial = Trial::new(
            Setup {
                plan,
                causes: case.causes,
                focus: &focus,
                baseline,
                forecasts: None,
                viewpoint: Viewpoint::Planned,
            },
            supposed,
        );
        let mut evaluator = Evaluator::supposing(context, &trial);
        let hashes: Vec<u64> =
            subjects.iter().map(|subject| trial.measure(&mut evaluator, subject).fingerprint.hash).collect();
        drop(evaluator);
        (hashes, trial.into_baseline())
    };
    let is_in_block = |instance: &crate::base::address::Instance| {
        let calls = (0..instance.module.len()).filter_map(|at| {
            context.root.descend(&instance.module[..at])?.calls.get(&instance.module[at].call)?.location.as_ref()
        });
        let own = context
            .root
            .descend(&instance.module)
            .and_then(|module| module.resources.get(&instance.resource)?.location.as_ref());
        calls.chain(own).any(|location| probe.blocks.contains(&location))
    };
    let relieved: HashMap<_, _> =
        plan.changes().filter(|(_, change)| is_in_block(&change.instance)).map(|(id, _)| (id, vec![&[][..]])).collect();
    let is_probed = |input: Input| match input {
        Input::Expression(expr) => probe.expressions.contains(&std::ptr::from_ref(expr)),
        Input::Variable(declared) => probe.variables.contains(&std::ptr::from_ref(declared)),
        Input::File(path) => {
            probe.file.as_ref().is_some_and(|file| Path::new(&**file).starts_with(&*join_dir(path, "")))
        }
        _ => false,
    };
    let (plain, baseline) = run(None, Supposed::default());
    let (probed, _) = run(Some(&baseline), Supposed { relieved, probe: Some(&is_probed), ..Supposed::default() });
    let altered = subjects.iter().zip(plain.iter().zip(probed)).filter(|(_, (plain, probed))| *plain != probed);
    let altered: Vec<Option<Owner>> = altered.map(|(subject, _)| subject.owner()).collect();
    let owners: Vec<Owner> = altered.iter().flatten().copied().collect();
    let is_unfollowed = owners.is_empty() && !altered.is_empty();
    Some(Dependents { owners, locations, moved: Vec::new(), is_unfollowed })
}

impl<'a> Probe<'a> {
    fn add_name(&mut self, root: &'a Module, question: &str) {
        let mut pending = vec![(String::new(), root)];
        let asked: String = parse_modules(question).iter().map(|step| format!("module.{}.", step.call)).collect();
        let mut names = question.rsplit('.');
        let (Some(name), Some(kind)) = (names.next(), names.next()) else { return };
        // The root module comes first, and hides any other that has the name.
        while self.locations.is_empty() && !pending.is_empty() {
            for (address, module) in std::mem::take(&mut pending) {
                match (kind, module.locals.get(name), module.variables.get(name)) {
                    _ if !address.ends_with(&asked) => {}
                    ("local", Some(local), _) => {
                        self.expressions.insert(&local.expr);
                        self.locations.extend(local.location.clone());
                    }
                    ("var", _, Some(variable)) => {
                        self.variables.insert(variable);
                        self.locations.extend(variable.location.clone());
                    }
                    _ => {}
                }
                pending
                    .extend(module.calls.iter().map(|(name, call)| (format!("{address}module.{name}."), &call.module)));
            }
        }
        self.locations.dedup();
    }

    fn add_line(&mut self, case: &Case<'a>, at: Location) {
        let context = case.context;
        self.add_module(context.root, &at);
        if let Some(files) = context.files {
            let variables = Variables::new(
                context.inventory.plan,
                context.root,
                &Versions::new(files, files),
                case.var_files,
                None,
            );
            let entries = variables.entries(&UndoneEdits::default());
            let here = entries.iter().filter(|(name, entry)| covers(entry, &at) && !variables.outside.contains(name));
            self.variables
                .extend(here.filter_map(|(name, _)| context.root.variables.get(name)).map(std::ptr::from_ref));
            self.file = files.read(&at.file, &join_dir(&at.file, "..")).map(|_| at.file.clone());
        }
        if self.file.is_some() || !self.expressions.is_empty() || !self.variables.is_empty() || !self.blocks.is_empty()
        {
            self.locations.push(at);
        }
    }

    fn add_module(&mut self, module: &'a Module, at: &Location) {
        let named = module.locals.values().chain(module.outputs.values().map(|output| &output.value));
        named.for_each(|argument| self.add_argument(argument, at));
        module.providers.values().for_each(|body| self.add_body(body, at));
        let declared = module.variables.values().filter(|variable| {
            variable
                .location
                .as_ref()
                .is_some_and(|own| own.file == at.file && (own.line..=variable.last_line).contains(&at.line))
        });
        self.variables.extend(declared.map(std::ptr::from_ref));
        for resource in module.resources.values() {
            self.blocks.extend(resource.location.as_ref().filter(|own| *own == at));
            self.add_body(&resource.body, at);
            resource.repetition.iter().for_each(|repetition| self.add_argument(repetition.argument(), at));
        }
        for call in module.calls.values() {
            self.blocks.extend(call.location.as_ref().filter(|own| *own == at));
            let arguments =
                call.arguments.values().chain(call.repetition.as_ref().map(|repetition| repetition.argument()));
            arguments.for_each(|argument| self.add_argument(argument, at));
            self.add_module(&call.module, at);
        }
    }

    fn add_body(&mut self, body: &Body, at: &Location) {
        body.arguments.values().for_each(|argument| self.add_argument(argument, at));
        for block in &body.blocks {
            if block.location.as_ref() == Some(at) {
                self.expressions.extend(block.body.arguments.values().map(|argument| &raw const argument.expr));
            }
            self.add_body(&block.body, at);
        }
    }

    fn add_argument(&mut self, argument: &Argument, at: &Location) {
        if covers(argument, at) {
            self.expressions.insert(innermost(&argument.expr, argument.span.as_deref(), at.line));
        }
    }
}

fn covers(argument: &Argument, at: &Location) -> bool {
    let lines = |own: &Location| own.line..=argument.span.as_ref().map_or(own.line, |span| span.last_line);
    argument.location.as_ref().is_some_and(|own| own.file == at.file && lines(own).contains(&at.line))
}

/// The smallest part that holds all there is of the expression on a line.
fn innermost<'e>(expr: &'e Expr, span: Option<&SourceSpan>, line: usize) -> &'e Expr {
    let mut parts = span
        .into_iter()
        .flat_map(|span| span.parts_of(expr))
        .filter(|(_, span)| (span.first_line..=span.last_line).contains(&line));
    match (parts.next(), parts.next()) {
        (Some((part, span)), None) => innermost(part, Some(span), line),
        _ => expr,
    }
}

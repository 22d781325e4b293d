//! Answers `why main.tf:12` and `why local.size`: which changes depend on one line, one local or one variable?
//!
//! It needs no base. One trial evaluates the source as it is, and a second has a hole in the place of what was asked
//! about. The changes and outputs that differ between the two depend on it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::case::Case;
use super::focus::{Aspect, Focus};
use super::root_variables::RootVariables;
use super::trial_setup::{BlameRules, ObjectView, RemovedCauses, TrialSetup};
use crate::base::address::{Instance, Str, parse_modules};
use crate::base::value::Location;
use crate::eval::trial::{self, Subject, TrialOverrides};
use crate::eval::{Context, DeclarationId};
use crate::input::config::edits::UndoneEdits;
use crate::input::config::hcl::module_files;
use crate::input::config::{Argument, Body, Expr, Module, Repetition, SourceSpan, join_dir};
use crate::input::plan::{Action, Owner, ResourceChange};
use crate::redact::Label;

/// What depends on the thing that was asked about.
#[derive(Debug, Default)]
pub struct Dependents {
    /// Where that thing is written.
    pub locations: Vec<Location<Label>>,
    pub owners: Vec<Owner>,
    /// Those of them that it only moves or imports.
    pub moved: Vec<Owner>,
    /// It may matter in a way that is not followed, as a `depends_on` or a provider's region does.
    pub is_unfollowed: bool,
}

/// What the question names. The expressions that it names are replaced by holes in a copy of the configuration.
#[derive(Default)]
struct AskedParts {
    locations: Vec<Location>,
    overrides: TrialOverrides,
    /// The line on which a resource or a module call starts, if it names one of those as a whole.
    block: Option<Location>,
    has_expressions: bool,
}

/// `question` is `FILE:LINE`, or a local or a variable with as much of its module's address as tells it apart.
/// None if it names nothing in the source.
pub fn reach(case: &Case, question: &str) -> Option<Dependents> {
    let (context, plan, causes) = (case.context, case.context.inventory.plan, case.causes);
    let (mut asked, mut with_holes) = (AskedParts::default(), context.root.clone());
    match question.rsplit_once(':').and_then(|(file, line)| Some((join_dir(file, ""), line.parse().ok()?))) {
        Some((file, line)) => asked.add_line(case, &mut with_holes, Location { file, line }),
        None => asked.add_name(context.root, question),
    }
    let file = asked.locations.first()?.file.rsplit('/').next()?.to_owned();
    let locations = asked.locations.iter().filter_map(|at| case.secrets.location(Some(at))).collect();
    let is_source_code = file.ends_with(".hcl") || !module_files([file], true).is_empty();
    if is_source_code && !asked.has_source_code() {
        return Some(Dependents { locations, is_unfollowed: true, ..Dependents::default() });
    }

    let mut focus = Focus::new(plan, causes, context.root, None);
    for (id, change) in plan.changes().filter(|(_, change)| change.action == Action::Create) {
        focus.add_all_arguments(id, change);
    }
    let mut subjects = focus.subjects(plan, context.root);
    subjects.retain(|subject| !matches!(subject, Subject::Change(_, Aspect::Forcing | Aspect::Address)));
    // What a provisioner runs is in no diff.
    let runs_provisioner = |change: &ResourceChange| {
        change.action.creates() && context.root.resource(&change.instance).is_some_and(|it| !it.provisioners.is_empty())
    };
    let provisioned = plan.changes().filter(|(_, change)| runs_provisioner(change));
    subjects.extend(provisioned.map(|(id, _)| Subject::Change(id, Aspect::Arguments)));
    let setup = TrialSetup { plan, causes, focus: &focus, view: ObjectView::Planned, forecasts: None };
    let rules = |removed_causes| BlameRules::new(setup, None, removed_causes);
    let plain = trial::run(context, rules(RemovedCauses::default()), &TrialOverrides::default(), None, &subjects);
    // The changes in a block that is asked about as a whole are supposed not to happen.
    let in_block = plan.changes().filter(|(_, change)| asked.holds(context.root, &change.instance));
    let rules = rules(in_block.map(|(id, _)| (id, vec![&[][..]])).collect());
    let context = Context { root: &with_holes, ..context };
    let holed = trial::run(context, rules, &asked.overrides, Some(&plain.baseline), &subjects);

    let differs = |at: &usize| plain.measurements[*at].fingerprint.hash != holed.measurements[*at].fingerprint.hash;
    let altered: Vec<usize> = (0..subjects.len()).filter(differs).collect();
    let owners = Vec::from_iter(BTreeSet::from_iter(altered.iter().filter_map(|at| subjects[*at].owner())));
    Some(Dependents { is_unfollowed: owners.is_empty() && !altered.is_empty(), owners, locations, moved: Vec::new() })
}

impl AskedParts {
    fn has_source_code(&self) -> bool {
        let TrialOverrides { unknown_locals, unknown_variables, .. } = &self.overrides;
        self.has_expressions || self.block.is_some() || !unknown_locals.is_empty() || !unknown_variables.is_empty()
    }

    /// Whether the asked block is the resource of an instance, or a call around it.
    fn holds(&self, root: &Module, instance: &Instance) -> bool {
        let call = |depth| root.descend(&instance.module[..depth])?.calls.get(&instance.module[depth].call);
        let calls = (0..instance.module.len()).filter_map(|depth| call(depth)?.location.as_ref());
        let resource = root.resource(instance).and_then(|resource| resource.location.as_ref());
        calls.chain(resource).any(|location| Some(location) == self.block.as_ref())
    }

    /// Goes through the modules level by level, and stops at the first level that declares the name.
    fn add_name(&mut self, root: &Module, question: &str) {
        let asked_calls: Vec<Str> = parse_modules(question).into_iter().map(|step| step.call).collect();
        let mut names = question.rsplit('.');
        let (Some(name), Some(kind)) = (names.next(), names.next()) else { return };
        let mut level: Vec<(Arc<[Str]>, &Module)> = vec![(Arc::default(), root)];
        while self.locations.is_empty() && !level.is_empty() {
            for (calls, module) in std::mem::take(&mut level) {
                let id = DeclarationId { calls: calls.clone(), name: name.into() };
                match (kind, module.locals.get(name), module.variables.get(name)) {
                    _ if !calls.ends_with(&asked_calls) => {}
                    ("local", Some(local), _) => {
                        self.overrides.unknown_locals.insert(id);
                        self.locations.extend(local.location.clone());
                    }
                    ("var", _, Some(variable)) => {
                        self.overrides.unknown_variables.insert(id);
                        self.locations.extend(variable.location.clone());
                    }
                    _ => {}
                }
                level.extend(module.calls.iter().map(|(name, call)| (with_call(&calls, name), &call.module)));
            }
        }
        self.locations.dedup();
    }

    /// The line may be in a module, in a file of variables, or in any file that an expression reads.
    fn add_line(&mut self, case: &Case, root: &mut Module, at: Location) {
        self.add_module(root, Arc::default(), &at);
        let variables = RootVariables::of_head(case.context, case.var_files);
        for (name, entry) in variables.entries(&UndoneEdits::default()) {
            if is_on_line(&entry, &at) && !variables.outside.contains(&name) && root.variables.contains_key(&name) {
                self.overrides.unknown_variables.insert(DeclarationId { calls: Arc::default(), name });
            }
        }
        if case.context.files.is_some_and(|files| files.read(&at.file, &join_dir(&at.file, "..")).is_some()) {
            self.overrides.unknown_file = Some(at.file.clone());
        }
        if self.overrides.unknown_file.is_some() || self.has_source_code() {
            self.locations.push(at);
        }
    }

    fn add_module(&mut self, module: &mut Module, calls: Arc<[Str]>, at: &Location) {
        self.add_arguments(module.locals.values_mut().chain(module.outputs.values_mut().map(|it| &mut it.value)), at);
        for body in module.providers.values_mut() {
            self.add_body(body, at);
        }
        for (name, variable) in &module.variables {
            if variable.location.as_ref().is_some_and(|own| covers(&own.file, own.line..=variable.last_line, at)) {
                self.overrides.unknown_variables.insert(DeclarationId { calls: calls.clone(), name: name.clone() });
            }
        }
        for resource in module.resources.values_mut() {
            self.add_block(&resource.location, &mut resource.repetition, at);
            self.add_body(&mut resource.body, at);
        }
        for (name, call) in &mut module.calls {
            self.add_block(&call.location, &mut call.repetition, at);
            self.add_arguments(call.arguments.values_mut(), at);
            self.add_module(&mut call.module, with_call(&calls, name), at);
        }
    }

    fn add_block(&mut self, start: &Option<Location>, repetition: &mut Option<Repetition>, at: &Location) {
        if start.as_ref() == Some(at) {
            self.block = Some(at.clone());
        }
        if let Some(Repetition::Count(it) | Repetition::ForEach(it) | Repetition::Enabled(it)) = repetition {
            self.add_arguments([it], at);
        }
    }

    fn add_body(&mut self, body: &mut Body, at: &Location) {
        self.add_arguments(body.arguments.values_mut(), at);
        for block in &mut body.blocks {
            self.add_body(&mut block.body, at);
            // The first line of a nested block stands for all its arguments.
            if block.location.as_ref() == Some(at) {
                for argument in block.body.arguments.values_mut() {
                    self.replace_by_hole(&mut argument.expr);
                }
            }
        }
    }

    fn add_arguments<'m>(&mut self, arguments: impl IntoIterator<Item = &'m mut Argument>, at: &Location) {
        for argument in arguments.into_iter().filter(|argument| is_on_line(argument, at)) {
            self.replace_by_hole(part_on_line(&mut argument.expr, argument.span.as_deref(), at.line));
        }
    }

    fn replace_by_hole(&mut self, expr: &mut Expr) {
        *expr = Expr::Literal(trial::unknown());
        self.has_expressions = true;
    }
}

fn with_call(calls: &[Str], name: &Str) -> Arc<[Str]> {
    calls.iter().chain([name]).cloned().collect()
}

fn covers(file: &Str, lines: RangeInclusive<usize>, at: &Location) -> bool {
    *file == at.file && lines.contains(&at.line)
}

fn is_on_line(argument: &Argument, at: &Location) -> bool {
    let last_line = argument.span.as_ref().map(|span| span.last_line);
    argument.location.as_ref().is_some_and(|own| covers(&own.file, own.line..=last_line.unwrap_or(own.line), at))
}

/// The smallest part that holds all that an expression has on one line.
fn part_on_line<'e>(expr: &'e mut Expr, span: Option<&SourceSpan>, line: usize) -> &'e mut Expr {
    let spans = span.iter().flat_map(|span| span.parts_of(expr)).map(|(_, span)| span).enumerate();
    let on_line: Vec<_> = spans.filter(|(_, span)| (span.first_line..=span.last_line).contains(&line)).collect();
    let [(at, span)] = on_line[..] else { return expr };
    let part = match expr {
        Expr::Object(entries) => &mut entries[at].1,
        Expr::Tuple(items) => &mut items[at],
        Expr::Call(call) => &mut call.arguments[at],
        other => return other,
    };
    part_on_line(part, Some(span), line)
}

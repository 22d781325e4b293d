//! From a plan to a report: every piece of text crosses the border of `redact` here.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::change::{Change, Check, Deferred, Drift, Import, Invocation, Output, StandIn};
use super::idle::IdleChanges;
use super::model::Report;
use super::question::Question;
use super::rules::RulesEdit;
use super::summary::Summary;
use super::{drift, findings, leaves, policies};
use crate::base::address::{Mode, ModuleStep, Step, Str};
use crate::base::compare::scalar_text;
use crate::base::paths::by_first_step;
use crate::base::threads;
use crate::base::value::{Mark, Value};
use crate::explain::access::Access;
use crate::explain::blame::Blame;
use crate::explain::blocked::Obstacles;
use crate::explain::causes::{Causes, Note};
use crate::explain::effects::Effects;
use crate::explain::exposure::Exposure;
use crate::explain::forecast::Forecasts;
use crate::explain::outcome::Outcomes;
use crate::explain::stacks::{Gone, Missing, Needs, StaleInput};
use crate::explain::trace::Unknown;
use crate::input::notice::Notice;
use crate::input::plan::{self, Action, ActionReason, Engine, Importing, Owner, Plan, ResourceChange};
use crate::redact::{Label, MASK, Redacted, Secrets};
use crate::report::diff::{self, Dialect, DiffAction, Guesses, HoleFilling, Schemas, Shape};

/// How to lay out the diff.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// False keeps to Terraform's own diff.
    pub explain: bool,
    pub schemas: Option<&'a Schemas>,
    /// What the user calls secret.
    pub masks: &'a [regex::bytes::Regex],
    /// The plans are compared with others, by `compare` or through a comment's digests.
    pub compares_plans: bool,
    pub wanted: Wanted,
    /// A gate asks which drift is real. Nothing else does.
    pub gates_drift: bool,
    /// What `why` asks about.
    pub question: Option<&'a str>,
    /// How the file with the team's rules differs from the base's.
    pub rules_edit: Option<&'a RulesEdit>,
}

/// How much of a report a command reads. Each has all that the ones before it have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    /// The values, with the sources and previews of the unknown ones.
    Values,
    /// Also the forecasts, causes, side effects and failures.
    Outcomes,
    /// Also access and exposure.
    #[default]
    Everything,
}

pub struct StackName {
    /// None for a plan that stands alone.
    pub label: Option<Label>,
    /// The label names a stack, and not just a file.
    pub is_named: bool,
}

/// What the stages of `explain` found. The default is for `--no-explain`.
#[derive(Default)]
pub struct StageResults {
    /// Empty, or with an entry for each unknown of the plan.
    pub unknowns: Vec<Unknown>,
    pub forecasts: Forecasts,
    pub causes: Causes,
    pub blame: Option<Blame>,
    pub obstacles: Obstacles,
    pub outcomes: Outcomes,
    pub exposures: Vec<Exposure>,
    pub access: Access,
    pub effects: Effects,
    pub needs: Needs,
    pub notices: Vec<Notice>,
}

/// The changes and the unknown values are taken out of `plan`, so that the report can reuse their memory.
pub fn build(
    plan: &mut Plan,
    secrets: &Secrets,
    stack: StackName,
    results: StageResults,
    question: Option<Question>,
    options: &Options,
) -> Report {
    let StageResults {
        unknowns,
        forecasts,
        causes,
        blame,
        obstacles,
        outcomes,
        exposures,
        access,
        effects,
        needs,
        mut notices,
    } = results;
    let refresh_only = plan.is_refresh_only();
    let mut shapes = Shapes { schemas: options.schemas, guesses: None, known: HashMap::default() };
    plan.all_changes().for_each(|change| shapes.add(change, plan));
    let changed_outside = if options.gates_drift { drift::changed_outside(plan) } else { vec![true; plan.drift.len()] };
    let mut invocations: Vec<Invocation> = plan.invocations.iter().map(|one| invocation(one, plan, secrets)).collect();
    // Only the shapes needed these, and they make room for the changes.
    plan.unknowns = Vec::new();
    let mut sources = std::mem::take(&mut plan.changes);
    let plan = &*plan;
    let new_builder = || ReportBuilder { plan, secrets, shapes: &shapes.known, module: Default::default() };
    let mut changes = threads::map_mut(&mut sources, new_builder, |builder, change| {
        let redacted = builder.change(change);
        (change.before, change.after) = Default::default();
        redacted
    });
    let mut builder = new_builder();
    attach(&mut invocations, &mut changes);
    let deferred = plan.deferred.iter();
    let deferred = deferred
        .map(|one| Deferred { reason: secrets.label(&one.reason), change: builder.change(&one.change) })
        .collect();
    let idle = IdleChanges::find(&changes, &unknowns, &forecasts);
    let mut outputs: Vec<Output> = plan.outputs.iter().map(|output| builder.output(output)).collect();
    place_stand_ins(&needs.stale_inputs, &mut changes, &mut outputs);
    if !needs.problems.is_empty() {
        notices.push(Notice::UnreadUnit { problems: needs.problems });
    }

    // This is enough to make diffs. The rest of the report is read from those.
    let values = Report {
        label: stack.label,
        is_named: stack.is_named,
        stale_inputs: needs.stale_inputs,
        unplanned: needs.unplanned,
        notices: notices.into_iter().map(|notice| notice.map(|text| secrets.label(&text.into()))).collect(),
        explained: options.explain,
        engine: plan.engine,
        version: plan.version.as_ref().map(|version| secrets.label(version)),
        timestamp: plan.timestamp.clone(),
        errored: plan.errored,
        complete: plan.complete,
        refresh_only,
        options: plan.options.as_ref().map(|options| options.map(|text| secrets.address(text))),
        summary: Summary::new(&changes, &invocations, &forecasts, &idle),
        idle,
        deferred,
        checks: plan.checks.iter().map(|check| builder.check(check)).collect(),
        dialect: dialect(plan, secrets),
        changes,
        invocations,
        unknowns,
        forecasts,
        outputs,
        blame,
        obstacles,
        outcomes,
        exposures,
        rules_edit: options.rules_edit.cloned(),
        effects,
        ..Report::default()
    };
    let (policies, (drift, causes)) = threads::both_if_long(
        values.changes.len(),
        || if options.wanted == Wanted::Everything { policies::find(&values, access) } else { Vec::new() },
        || {
            let causes = leaves::with_leaves(causes, &values, secrets);
            (builder.drift(&values, &causes, &sources, changed_outside), causes)
        },
    );
    threads::free_if_long(sources.len(), sources);
    let answer = question.and_then(|question| question.answer(&values, secrets));
    with_findings(Report { causes, policies, drift, answer, ..values })
}

/// The report of a stack that has no plan.
pub fn without_plan(StackName { label, is_named }: StackName, missing: Missing<Label>, options: &Options) -> Report {
    let (errored, explained) = (missing.kind != Gone::Excluded, options.explain);
    let (complete, missing) = (Some(!errored), Some(missing));
    let rules_edit = options.rules_edit.cloned();
    with_findings(Report { label, is_named, errored, complete, missing, explained, rules_edit, ..Report::default() })
}

fn with_findings(report: Report) -> Report {
    Report { findings: findings::gather(&report), ..report }
}

struct ReportBuilder<'a> {
    plan: &'a Plan,
    secrets: &'a Secrets,
    shapes: &'a HashMap<(Mode, Str), Arc<Shape>>,
    /// The module of the last change, and its redacted address. The next change nearly always has the same.
    module: (Vec<ModuleStep>, Option<Label>),
}

/// The shape of each resource type: from its schema, or else guessed from the plan.
struct Shapes<'a> {
    schemas: Option<&'a Schemas>,
    /// Made when the first type turns out to have no schema.
    guesses: Option<Guesses>,
    known: HashMap<(Mode, Str), Arc<Shape>>,
}

impl Shapes<'_> {
    fn add(&mut self, change: &ResourceChange, plan: &Plan) {
        let resource = &change.instance.resource;
        self.known.entry((resource.mode, resource.type_name.clone())).or_insert_with(|| {
            let declared = self.schemas.and_then(|schemas| schemas.shape(&change.provider, resource));
            let guess =
                || self.guesses.get_or_insert_with(|| Guesses::new(plan)).shape(resource.mode, &resource.type_name);
            Arc::new(declared.unwrap_or_else(guess))
        });
    }
}

impl ReportBuilder<'_> {
    fn change(&mut self, change: &ResourceChange) -> Change {
        let (secrets, instance) = (self.secrets, &change.instance);
        if self.module.0 != instance.module {
            let steps: Vec<String> = instance.module.iter().map(ToString::to_string).collect();
            self.module =
                (instance.module.clone(), (!steps.is_empty()).then(|| secrets.address(&steps.join(".").into())));
        }
        let previous_address = change.previous_address.as_ref().filter(|previous| **previous != change.address);
        let mut redacted = Change {
            address: secrets.address(&change.address),
            module: self.module.1.clone(),
            mode: instance.resource.mode,
            type_name: secrets.address(&instance.resource.type_name),
            name: secrets.address(&instance.resource.name),
            key: instance.key.as_ref().map(|key| secrets.address(&key.to_string().into())),
            has_index: matches!(instance.key, Some(Step::Index(_))),
            provider: secrets.address(&change.provider),
            deposed: change.deposed.as_ref().map(|key| secrets.label(key)),
            previous_address: previous_address.map(|address| secrets.address(address)),
            action: self.action(&change.action),
            reason: change.reason.as_ref().map(|reason| match reason {
                ActionReason::Other(name) => ActionReason::Other(Str::from(&*secrets.label(name))),
                known => known.clone(),
            }),
            import: change.importing.as_ref().map(|importing| self.import(importing, change)),
            stored_data: match change.action.destroys() && instance.resource.mode == Mode::Managed {
                true => change.knowledge.stored_data(&instance.resource.type_name, &change.before),
                false => None,
            },
            replace_paths: secrets.replace_paths(change),
            before: Redacted::Null,
            after: Redacted::Null,
            invocations: Vec::new(),
            stand_ins: Vec::new(),
            unknowns: change.unknowns.clone(),
            shape: self.shapes[&(instance.resource.mode, instance.resource.type_name.clone())].clone(),
        };
        if redacted.is_shown() {
            (redacted.before, redacted.after) = secrets.sides(&change.before, &change.after);
        }
        redacted
    }

    fn action(&self, action: &Action) -> Action {
        match action {
            Action::Other(names) => Action::Other(Str::from(&*self.secrets.label(names))),
            known => known.clone(),
        }
    }

    /// Some resources are imported by their secret, which may be too short to be masked as a copy.
    fn import(&self, importing: &Importing, change: &ResourceChange) -> Import {
        let id = match importing {
            Importing::Id(id) => scalar_text(id).map(Str::from),
            Importing::Other => None,
        };
        let id = id.map(|id| match [&change.before, &change.after].iter().any(|side| marks(side, &id, false)) {
            true => Label::fixed(MASK),
            false => self.secrets.label(&id),
        });
        Import { id, generates_config: change.generated_config }
    }

    /// Terraform's diff keeps only the attributes that feed a change; the explained one keeps all.
    fn drift(
        &mut self,
        report: &Report,
        causes: &Causes,
        changes: &[ResourceChange],
        changed_outside: Vec<bool>,
    ) -> Vec<Drift> {
        let plan = self.plan;
        let mut used: HashMap<&str, Vec<&[Step]>> = HashMap::default();
        if !plan.drift.is_empty() && !report.is_empty() && !report.refresh_only {
            for (address, path) in &plan.relevant_attributes {
                used.entry(address).or_default().push(path);
            }
        }
        let undoing = causes.iter().filter(|(_, cause)| cause.notes.iter().any(Note::undoes_drift));
        let undone: HashSet<&Str> = undoing.map(|(id, _)| &changes[id.0].address).collect();
        let drift = plan.drift.iter().zip(changed_outside).map(|(drift, is_changed_outside)| {
            let mut change = self.change(drift);
            let is_undone = undone.contains(&drift.address);
            let Some(paths) = used.get(&*drift.address) else {
                return Drift {
                    change,
                    relevant: report.refresh_only || is_undone,
                    is_only_undone: is_undone,
                    is_changed_outside,
                };
            };
            let after = only_at(paths, &change.before, &change.after);
            let is_used = report.differ(HoleFilling::Named).diff(&change.before, &after, &change.shape, &[]).edit
                != DiffAction::Keep;
            if is_used && !report.explained {
                change.after = after;
            }
            Drift { change, relevant: is_used || is_undone, is_only_undone: is_undone && !is_used, is_changed_outside }
        });
        drift.collect()
    }

    fn output(&self, output: &plan::OutputChange) -> Output {
        Output {
            name: self.secrets.address(&output.name),
            action: self.action(&output.action),
            before: self.secrets.value(&output.before),
            after: self.secrets.value(&output.after),
            stand_ins: Vec::new(),
        }
    }

    fn check(&self, check: &plan::CheckResult) -> Check {
        Check {
            address: self.secrets.address(&check.address),
            kind: self.secrets.address(&check.kind),
            status: self.secrets.address(&check.status),
            problems: check.problems.iter().map(|problem| self.secrets.label(problem)).collect(),
        }
    }
}

fn invocation(invocation: &plan::PlannedInvocation, plan: &Plan, secrets: &Secrets) -> Invocation {
    Invocation {
        address: secrets.address(&invocation.address),
        type_name: secrets.address(&invocation.type_name),
        name: secrets.address(&invocation.name),
        config: secrets.value(&invocation.config),
        trigger: invocation.trigger.as_ref().map(|(by, event)| (secrets.address(by), secrets.label(event))),
        deferred: invocation.deferred.as_ref().map(|reason| secrets.label(reason)),
        has_change: false,
        shape: Guesses::of_block(&invocation.config, plan),
    }
}

/// Gives each change the provider actions that it triggers.
fn attach(invocations: &mut [Invocation], changes: &mut [Change]) {
    if invocations.is_empty() {
        return;
    }
    let live = changes.iter_mut().filter(|change| change.is_shown() && change.deposed.is_none());
    let mut by_address: HashMap<Label, &mut Change> = live.map(|change| (change.address.clone(), change)).collect();
    for (at, invocation) in invocations.iter_mut().enumerate().filter(|(_, one)| one.deferred.is_none()) {
        if let Some(change) = invocation.trigger.as_ref().and_then(|(address, _)| by_address.get_mut(address)) {
            change.invocations.push(at);
            invocation.has_change = true;
        }
    }
}

fn place_stand_ins(stale_inputs: &[StaleInput], changes: &mut [Change], outputs: &mut [Output]) {
    for (input, stale) in stale_inputs.iter().enumerate() {
        for (owner, path) in &stale.places {
            let stand_in = StandIn { path: path.clone(), input };
            match *owner {
                Owner::Change(id) => changes[id.0].stand_ins.push(stand_in),
                Owner::Output(position) => outputs[position].stand_ins.push(stand_in),
                _ => {}
            }
        }
    }
}

fn dialect(plan: &Plan, secrets: &Secrets) -> Dialect {
    let empty_secret = match secrets.value(&Value::from("").marked(Mark::Sensitive)) {
        Redacted::Sensitive(secret) => Some(secret.token),
        _ => None,
    };
    // `applyable` came with Terraform 1.8.
    Dialect { modern: plan.engine == Engine::Terraform && plan.applyable.is_some(), empty_secret }
}

/// Whether `text` stands in `value` under a mark.
fn marks(value: &Value, text: &str, is_marked: bool) -> bool {
    let is_marked = is_marked || value.mark().is_some();
    is_marked && scalar_text(value).as_deref() == Some(text)
        || value.unmarked().children().any(|child| marks(child, text, is_marked))
}

/// `before`, changed into `after` at these paths only.
fn only_at(paths: &[&[Step]], before: &Redacted, after: &Redacted) -> Redacted {
    let are_objects = matches!((before, after), (Redacted::Object(_), Redacted::Object(_) | Redacted::Null));
    if !are_objects || paths.iter().any(|path| path.is_empty()) {
        return after.clone();
    }
    let rests = by_first_step(paths);
    let entries = diff::zip_entries(Some(before), Some(after)).filter_map(|(key, old, new)| {
        let value = match (rests.get(&Step::key(key)), old, new) {
            (None, ..) => old?.clone(),
            (Some(rests), Some(old), Some(new)) => only_at(rests, old, new),
            _ => new?.clone(),
        };
        Some((key.clone(), value))
    });
    Redacted::Object(entries.collect())
}

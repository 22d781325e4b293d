//! Holds a plan against the state and the events that its apply left.
//!
//! The plan replaces `example_key.k`, and updates `example_table.t`, whose `key` is that key's unknown `id`. The state
//! has a key with a new `id`, so that step is done and the unknown has its value. If the table's `key` is still the old
//! one, that is not as planned.
//!
//! | Step | File |
//! |---|---|
//! | Refuse a state or events that are not from this plan's apply | `belonging` |
//! | Mark what is secret in the new values | `marks` |
//! | Find the value of each unknown, and what came out otherwise than planned | `values` |
//! | Tell how far each step came | `steps` |
//! | Find what the next plan still wants | `next_plan` |

mod belonging;
mod limits;
mod marks;
mod next_plan;
mod steps;
mod values;

pub use belonging::Foreign;
pub use next_plan::{Leftover, LeftoverKind, leftovers};
pub use steps::{LeftBehind, StepStatus};
pub use values::{Deviation, SettledValue};

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::base::address::{Mode, Str};
use crate::base::threads;
use crate::base::value::{ChangeId, Location, Value};
use crate::eval::Inventory;
use crate::explain::analysis::Analysis;
use crate::input::apply::{ApplyEvents, NewState};
use crate::input::plan::{Action, OutputChange, Owner, Plan, ResourceChange, StateResource};
use marks::MarkedState;
use values::Expectations;

/// It holds secrets, with their marks.
#[derive(Default)]
pub struct Observed {
    pub steps: Vec<ObservedStep>,
    pub values: Vec<SettledValue>,
    pub deviations: Vec<Deviation>,
    /// The resources and outputs of which the state says that a condition failed.
    pub failed_conditions: Vec<Str>,
    /// The attributes that were unknown or came out otherwise, from their old to their new values. Its `state` is the
    /// whole new one, for the secrets in that.
    pub diff: Plan,
}

pub struct ObservedStep {
    pub change: ChangeId,
    pub status: StepStatus,
    pub left_behind: Option<LeftBehind<Str>>,
    /// Of its block.
    pub location: Option<Location>,
    /// It is an update that is done, and left every value as it was.
    pub did_nothing: bool,
    /// The events say that it is done, and the state does not have it.
    pub is_lost: bool,
}

pub fn observe(
    analysis: &Analysis,
    state: &NewState,
    events: Option<&ApplyEvents>,
    next: Option<&Plan>,
    is_posted: bool,
) -> Result<Observed, Foreign> {
    let plan = &analysis.plan;
    belonging::check_events(plan, events)?;
    let marked = MarkedState::new(plan, &analysis.assignments, state, is_posted);
    let inventory = Inventory::new(plan, &analysis.instances);
    let mut observed = Observed { failed_conditions: state.failed_conditions.clone(), ..Observed::default() };
    let mut settled: Vec<(Owner, Vec<Deviation>)> = Vec::new();
    let mut shown_in_state = 0;
    let drifted = plan.drift.iter().filter(|drift| drift.deposed.is_none());
    let unrefreshed: HashMap<_, _> = drifted.map(|drift| (&drift.instance, &drift.before)).collect();
    let left_alone = next.iter().flat_map(|next| &next.changes).filter(|change| change.action == Action::NoOp);
    let confirmed: HashSet<_> = left_alone.map(|change| &change.instance).collect();
    let observe_step = |id: ChangeId, deviations: Vec<Deviation>| {
        let change = plan.change(id);
        let new = state.objects.get(&change.instance);
        let deviates =
            deviations.iter().any(|one| !one.is_not_stored || new.is_some_and(|new| new.same(&change.before)));
        let in_state =
            steps::status_in_state(plan, change, state, unrefreshed.get(&change.instance).copied(), deviates);
        let is_only_saved = steps::is_only_saved(change, in_state);
        let status = match events {
            Some(events) => steps::status_by_events(change, events, in_state),
            None if is_only_saved => StepStatus::CannotTell,
            None => in_state,
        };
        // The next plan has read the object itself.
        let is_confirmed = is_only_saved && status == StepStatus::CannotTell && confirmed.contains(&change.instance);
        let status = if is_confirmed { StepStatus::Done } else { status };
        let is_lost = status == StepStatus::Done && !in_state.may_be_done() && steps::is_missed_by(change, state);
        let is_same = new.is_some_and(|new| steps::is_same_object(change, &change.before, new));
        let step = ObservedStep {
            change: id,
            status,
            left_behind: if status.may_be_done() { None } else { steps::left_behind(plan, change, state, events) },
            location: analysis.configuration.root().resource(&change.instance).and_then(|it| it.location.clone()),
            did_nothing: change.action == Action::Update
                && status == StepStatus::Done
                && is_same
                && deviations.is_empty(),
            is_lost,
        };
        (step, in_state, deviations)
    };
    let of_part = |part: Range<usize>| {
        let mut expectations = Expectations::new(analysis, &inventory, &marked);
        let steps = part.map(ChangeId).filter(|id| steps::is_step(plan.change(*id)));
        Vec::from_iter(steps.map(|id| observe_step(id, expectations.deviations(Owner::Change(id)))))
    };
    for (step, in_state, deviations) in threads::in_parts(plan.changes.len(), of_part).into_iter().flatten() {
        shown_in_state += usize::from(matches!(in_state, StepStatus::Done | StepStatus::Partial | StepStatus::Failed));
        if step.status.may_be_done() && !step.is_lost {
            settled.push((Owner::Change(step.change), deviations));
        }
        observed.steps.push(step);
    }
    // The old object of a replacement is destroyed last, so its readers are reached although it is half done.
    let has_no_values = |step: &&ObservedStep| {
        !step.status.may_be_done() && !matches!(step.left_behind, Some(LeftBehind::OldObject { .. }))
    };
    let unreached = steps::unreached(
        &inventory,
        &analysis.assignments,
        observed.steps.iter().filter(has_no_values).map(|step| step.change).collect(),
    );
    let mut never_ran = HashSet::default();
    for step in observed
        .steps
        .iter_mut()
        .filter(|step| step.status == StepStatus::CannotTell && unreached.contains(&step.change))
    {
        step.status = StepStatus::NotStarted;
        never_ran.insert(Owner::Change(step.change));
    }
    settled.retain(|(owner, _)| !never_ran.contains(owner));
    let lost = observed.steps.iter().find(|step| step.is_lost).map(|step| plan.change(step.change));
    belonging::check_state(
        plan,
        state,
        &unrefreshed,
        shown_in_state > 0,
        lost.filter(|_| events.is_some_and(belonging::has_ended)),
    )?;

    // A read or an output that the apply never reached still has its old value.
    let is_whole = observed.steps.iter().all(|step| step.status.may_be_done() && !step.is_lost);
    let was_read = |change: &ResourceChange| {
        is_whole || events.and_then(|all| all.steps.get(&change.instance)).is_some_and(|it| it.completed.write)
    };
    let reads = plan.changes().filter(|(_, change)| {
        change.instance.resource.mode == Mode::Data && change.action == Action::Read && was_read(change)
    });
    settled.extend(reads.map(|(id, _)| (Owner::Change(id), Vec::new())));
    if is_whole && state.failed_conditions.is_empty() && events.is_none_or(|events| events.errors.is_empty()) {
        let mut expectations = Expectations::new(analysis, &inventory, &marked);
        settled.extend((0..plan.outputs.len()).map(Owner::Output).map(|owner| (owner, expectations.deviations(owner))));
    }
    settled.sort_by_key(|(owner, _)| *owner);
    observed.values = threads::flat_map(&settled, |&(owner, _)| {
        marked.of(owner).into_iter().flat_map(move |new| values::settled(plan, &analysis.assignments, owner, new))
    });
    for (owner, deviations) in settled {
        let Some(new) = marked.of(owner) else { continue };
        add_diff(&mut observed.diff, plan, owner, new, &deviations);
        observed.deviations.extend(deviations);
    }

    let deposed = state.deposed.iter().flat_map(|(instance, all)| all.values().map(move |values| (instance, values)));
    let objects = state.objects.iter().chain(deposed);
    observed.diff.state = objects
        .map(|(instance, values)| StateResource { instance: instance.clone(), values: values.clone() })
        .collect();
    (observed.diff.engine, observed.diff.applyable) = (plan.engine, plan.applyable);
    Ok(observed)
}

fn add_diff(diff: &mut Plan, plan: &Plan, owner: Owner, new: &Value, deviations: &[Deviation]) {
    let (old, planned) = plan.sides(owner);
    let old = marks::marked_as(old, new);
    if !planned.has_hole() && deviations.is_empty() {
        return;
    }
    match (owner, plan.resource(owner)) {
        (Owner::Output(at), _) => {
            let OutputChange { name, action, .. } = &plan.outputs[at];
            diff.outputs.push(OutputChange {
                name: name.clone(),
                action: action.clone(),
                before: old,
                after: new.clone(),
            });
        }
        (_, Some(change)) => {
            let deviates = |name: &Str| deviations.iter().any(|one| one.path[0].as_key() == Some(name));
            let is_shown = |(name, _): &&(Str, Value)| planned.unmarked().field(name).has_hole() || deviates(name);
            let shown = |side: &Value| match side {
                Value::Object(entries) => Value::object(entries.iter().filter(is_shown).cloned()),
                _ => side.clone(),
            };
            diff.changes.push(ResourceChange {
                address: change.address.clone(),
                instance: change.instance.clone(),
                knowledge: change.knowledge,
                provider: change.provider.clone(),
                action: change.action.clone(),
                before: shown(&old),
                after: shown(new),
                deposed: None,
                previous_address: None,
                reason: None,
                unknowns: 0..0,
                identity: Value::NULL,
                replace_paths: Default::default(),
                importing: None,
                generated_config: false,
            });
        }
        _ => {}
    }
}

//! Whether a state and events come from the apply of this plan.
//!
//! `terraform show -json` gives neither a lineage nor a serial. But an apply leaves the unchanged objects alone and adds
//! only what the plan creates, so those tell.

use foldhash::{HashMap, HashSet};

use super::steps::is_unchanged;
use crate::base::address::{Instance, Mode, Str};
use crate::base::providers::conventions::IDENTITIES;
use crate::base::value::Value;
use crate::input::apply::{ApplyEvents, EventsEnd, NewState};
use crate::input::plan::{Action, Plan, ResourceChange};

/// Each has the address of an object that shows it.
#[derive(Debug, PartialEq)]
pub enum Foreign<T = Str> {
    /// It has objects, and none of the plan's.
    OtherStack(T),
    /// It differs in what the plan leaves alone.
    OlderState(T),
    /// It has none of what the events have done.
    StateBeforeApply(T),
    Events(T),
}

impl Foreign {
    pub fn map<T>(self, convert: impl Fn(Str) -> T) -> Foreign<T> {
        match self {
            Foreign::OtherStack(address) => Foreign::OtherStack(convert(address)),
            Foreign::OlderState(address) => Foreign::OlderState(convert(address)),
            Foreign::StateBeforeApply(address) => Foreign::StateBeforeApply(convert(address)),
            Foreign::Events(address) => Foreign::Events(convert(address)),
        }
    }
}

pub fn has_ended(events: &ApplyEvents) -> bool {
    events.end != EventsEnd::CutShort
}

pub fn check_events(plan: &Plan, events: Option<&ApplyEvents>) -> Result<(), Foreign> {
    let Some(events) = events else { return Ok(()) };
    let pending = plan.changes.iter().filter(|change| change.action.is_pending());
    let pending: HashSet<&Instance> = pending.map(|change| &change.instance).collect();
    let unplanned = events.steps.keys().filter(|one| one.resource.mode == Mode::Managed && !pending.contains(one));
    unplanned.map(ToString::to_string).min().map_or(Ok(()), |address| Err(Foreign::Events(address.into())))
}

/// `shows_a_step` if the state has any step of the plan. `lost` is a step that it lacks, though the apply has done it.
pub fn check_state(
    plan: &Plan,
    state: &NewState,
    unrefreshed: &HashMap<&Instance, &Value>,
    shows_a_step: bool,
    lost: Option<&ResourceChange>,
) -> Result<(), Foreign> {
    let is_managed = |instance: &Instance| instance.resource.mode == Mode::Managed;
    let changes = || plan.changes.iter().chain(&plan.drift);
    let previous = Vec::from_iter(changes().filter_map(ResourceChange::previous_instance));
    let in_state = plan.state.iter().map(|one| &one.instance);
    let known: HashSet<&Instance> = changes().map(|change| &change.instance).chain(&previous).chain(in_state).collect();
    let managed = || state.objects.keys().filter(|one| is_managed(one));
    let stranger = managed().filter(|one| !known.contains(one)).map(ToString::to_string).min();

    let is_kept = |change: &&ResourceChange| {
        is_managed(&change.instance) && change.action == Action::NoOp && change.importing.is_none()
    };
    let (mut matching, mut missing, mut other, mut altered) = (0, None, None, None);
    for change in plan.changes.iter().filter(is_kept) {
        let olds = || [&change.before].into_iter().chain(unrefreshed.get(&change.instance).copied());
        match state.objects.get(&change.instance).or_else(|| state.objects.get(&change.previous_instance()?)) {
            None => missing = missing.or(Some(change)),
            Some(new) if olds().any(|old| IDENTITIES.iter().all(|name| !old.field(name).differs(new.field(name)))) => {
                matching += 1;
                altered = altered.or((!olds().any(|old| is_unchanged(old, new))).then_some(change));
            }
            Some(_) => other = other.or(Some(change)),
        }
    }
    let address = |change: &ResourceChange| change.address.clone();
    let only_strangers = || managed().all(|one| !known.contains(one));
    match (stranger.map(Str::from), other.map(address)) {
        (Some(address), _) if matching == 0 && (only_strangers() || missing.is_some()) => {
            Err(Foreign::OtherStack(address))
        }
        (_, Some(address)) if matching == 0 => Err(Foreign::OtherStack(address)),
        (Some(address), _) | (_, Some(address)) => Err(Foreign::OlderState(address)),
        _ if let Some(change) = missing.or(altered.filter(|_| !shows_a_step)) => {
            Err(Foreign::OlderState(address(change)))
        }
        _ if let Some(change) = lost.filter(|_| !shows_a_step) => Err(Foreign::StateBeforeApply(address(change))),
        _ => Ok(()),
    }
}

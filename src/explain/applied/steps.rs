//! How far each step came: by the state alone, and by the events where there are any.

use foldhash::{HashMap, HashSet};

use crate::base::address::{Mode, Str};
use crate::base::value::{ChangeId, Value};
use crate::eval::Inventory;
use crate::explain::trace::{Assignment, Assignments, Walker};
use crate::input::apply::{ApplyEvents, EventsEnd, NewState, Operations};
use crate::input::plan::{Action, Plan, ResourceChange};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Failed,
    /// Half of a replacement is done.
    Partial,
    /// It was started, and the events end before it does.
    Interrupted,
    NotStarted,
    /// Without events: it failed, or was not started.
    NotDone,
    /// The state is as the plan says, and could be so although this step failed or never ran.
    CannotTell,
    Done,
}

/// What a step that is not done has left.
#[derive(Clone, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "the names are the values in the JSON")]
pub enum LeftBehind<T> {
    /// The old object is destroyed, and the state has no new one.
    NoObject,
    /// The new object is made, and the old one still exists.
    OldObject { deposed_key: Option<T> },
    /// The new object exists, and the next apply replaces it.
    TaintedObject,
}

impl StepStatus {
    pub fn may_be_done(self) -> bool {
        self >= StepStatus::CannotTell
    }
}

/// A move or an import is a step too. A read is none.
pub fn is_step(change: &ResourceChange) -> bool {
    let moves = change.previous_address.as_ref().is_some_and(|previous| *previous != change.address);
    change.instance.resource.mode == Mode::Managed
        && (change.action.is_pending() || moves || change.importing.is_some())
}

pub fn is_unchanged(old: &Value, new: &Value) -> bool {
    let (old, new) = (old.unmarked(), new.unmarked());
    match (old, new) {
        (Value::Object(_), Value::Object(_)) => {
            old.entries().iter().chain(new.entries()).all(|(key, _)| is_unchanged(old.field(key), new.field(key)))
        }
        (Value::Sequence(olds), Value::Sequence(news)) if olds.len() == news.len() => {
            olds.iter().zip(news.iter()).all(|(old, new)| is_unchanged(old, new))
        }
        _ => !old.differs(new),
    }
}

/// The same for a whole object. Where an attribute takes any type, null is not the empty value.
pub fn is_same_object(change: &ResourceChange, old: &Value, new: &Value) -> bool {
    let knowledge = change.knowledge;
    let mut exact = new.unmarked().entries().iter().filter(|(name, _)| knowledge.takes_any_type(name));
    is_unchanged(old, new) && exact.all(|(name, value)| value.same(old.unmarked().field(name)))
}

/// `deviates` if the object in the state is not what the plan makes. Until an apply saves the state, that has the
/// `unrefreshed` values of an object that drifted.
pub fn status_in_state(
    plan: &Plan,
    change: &ResourceChange,
    state: &NewState,
    unrefreshed: Option<&Value>,
    deviates: bool,
) -> StepStatus {
    use StepStatus::*;
    let done_if = |is_done| if is_done { Done } else { NotDone };
    let instance = &change.instance;
    if let Some(key) = &change.deposed {
        return done_if(state.deposed.get(instance).is_none_or(|all| !all.contains_key(key)));
    }
    let Some(new) = state.objects.get(instance) else {
        let is_unmoved = change.previous_instance().is_some_and(|previous| state.objects.contains_key(&previous));
        return if change.action.replaces() && !is_unmoved {
            Partial
        } else {
            done_if(change.action.removes() && !is_unmoved)
        };
    };
    let is_same = is_same_object(change, &change.before, new);
    let is_unrefreshed = !is_same && unrefreshed.is_some_and(|old| is_same_object(change, old, new));
    let (was_tainted, is_tainted) = (plan.tainted.contains(instance), state.tainted.contains(instance));
    match &change.action {
        Action::NoOp => Done,
        Action::Other(_) => CannotTell,
        action if action.removes() => NotDone,
        _ if is_tainted && was_tainted && (is_same || is_unrefreshed) => NotDone,
        _ if is_tainted => Failed,
        Action::CreateThenDelete if new_deposed_key(change, state).is_some() => Partial,
        _ if was_tainted => Done,
        _ if is_same || is_unrefreshed => {
            if deviates {
                NotDone
            } else {
                CannotTell
            }
        }
        Action::Update if deviates => CannotTell,
        _ => Done,
    }
}

/// Whether the state has the planned values of an update, and could have them although it failed. Providers on the legacy
/// SDK save those values either way.
pub fn is_only_saved(change: &ResourceChange, in_state: StepStatus) -> bool {
    change.action == Action::Update && in_state == StepStatus::Done && !change.knowledge.lives_in_state()
}

/// The key under which the old object of a replacement waits for its destroy.
fn new_deposed_key<'s>(change: &ResourceChange, state: &'s NewState) -> Option<&'s Str> {
    let mut all = state.deposed.get(&change.instance)?.iter();
    all.find(|(_, values)| is_unchanged(&change.before, values)).map(|(key, _)| key)
}

/// Whether the state cannot be from after this step. An update that the provider did not carry out can.
pub fn is_missed_by(change: &ResourceChange, state: &NewState) -> bool {
    let has_known_change = || {
        let differs = |(name, new): &(Str, Value)| !new.has_hole() && !is_unchanged(change.before.field(name), new);
        change.after.entries().iter().any(differs)
    };
    change.action != Action::Update || !state.objects.contains_key(&change.instance) || has_known_change()
}

pub fn status_by_events(change: &ResourceChange, events: &ApplyEvents, in_state: StepStatus) -> StepStatus {
    use StepStatus::*;
    let seen = events.steps.get(&change.instance).copied().unwrap_or_default();
    let needed = Operations {
        write: change.action.creates() || change.action == Action::Update,
        delete: change.action.destroys(),
    };
    let any = |seen: Operations| needed.write && seen.write || needed.delete && seen.delete;
    let is_named = || events.errors.iter().any(|error| error.instance.as_ref() == Some(&change.instance));
    let is_cut_short = events.end == EventsEnd::CutShort;
    let is_open = Operations {
        write: seen.started.write && !seen.completed.write,
        delete: seen.started.delete && !seen.completed.delete,
    };
    // The events of a deposed object are those of its address, and a move or a forget has none.
    let needs_state = change.deposed.is_some() || needed == Operations::default();
    match in_state {
        // An update whose unknown values turn out unchanged has no events either.
        _ if events.end == EventsEnd::Succeeded => Done,
        Done if needs_state => Done,
        _ if any(seen.errored) || change.deposed.is_none() && is_named() => Failed,
        _ if !needs_state && (seen.completed.write || !needed.write) && (seen.completed.delete || !needed.delete) => {
            Done
        }
        Done if is_only_saved(change, in_state) => {
            if any(is_open) {
                Interrupted
            } else {
                CannotTell
            }
        }
        // The start of a log may be missing too.
        Done | Failed => in_state,
        _ if any(is_open) => Interrupted,
        _ if !needs_state && any(seen.completed) => Partial,
        Partial => Partial,
        // It may have had nothing to do.
        CannotTell if is_cut_short || change.action == Action::Update && change.after.has_hole() => CannotTell,
        _ => NotStarted,
    }
}

/// Of the steps of which nothing else tells, those that take an unknown value from one that is not done were never reached.
pub fn unreached(inventory: &Inventory, assignments: &Assignments, undone: Vec<ChangeId>) -> HashSet<ChangeId> {
    let (plan, mut walker) = (inventory.plan, Walker::new(inventory));
    let mut readers: HashMap<ChangeId, Vec<ChangeId>> = HashMap::default();
    for (site, assignment) in plan.unknowns.iter().zip(&assignments.unknowns).filter(|_| !undone.is_empty()) {
        if let (Some(reader), Assignment::Written(expression)) = (site.owner.as_change(), assignment) {
            for source in walker.walk(&expression.value).upstream.iter().filter_map(|input| input.target.change(plan)) {
                readers.entry(source).or_default().push(reader);
            }
        }
    }
    let (mut pending, mut found) = (undone, HashSet::default());
    while let Some(source) = pending.pop() {
        pending.extend(readers.remove(&source).into_iter().flatten().filter(|reader| found.insert(*reader)));
    }
    found
}

pub fn left_behind(
    plan: &Plan,
    change: &ResourceChange,
    state: &NewState,
    events: Option<&ApplyEvents>,
) -> Option<LeftBehind<Str>> {
    let instance = &change.instance;
    let completed = events.and_then(|events| events.steps.get(instance)).map(|seen| seen.completed).unwrap_or_default();
    let is_gone = || {
        [Some(instance.clone()), change.previous_instance()]
            .iter()
            .flatten()
            .all(|one| !state.objects.contains_key(one))
    };
    let is_old = || {
        plan.tainted.contains(instance)
            && state.objects.get(instance).is_some_and(|new| is_unchanged(&change.before, new))
    };
    let deposed_key = new_deposed_key(change, state).cloned();
    match change.action {
        _ if !change.action.creates() => None,
        _ if state.tainted.contains(instance) && !is_old() => Some(LeftBehind::TaintedObject),
        Action::CreateThenDelete if completed.write || deposed_key.is_some() && !is_gone() => {
            Some(LeftBehind::OldObject { deposed_key })
        }
        Action::DeleteThenCreate if completed.delete || is_gone() => Some(LeftBehind::NoObject),
        _ => None,
    }
}

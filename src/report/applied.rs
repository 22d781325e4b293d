//! The report of an apply: how far each step came, what each unknown became, and what is not as planned.

use foldhash::{HashMap, HashSet};

use super::build::{self, Options, StackName, StageResults};
use super::model::Report;
use crate::base::address::Step;
use crate::base::compare::Verdict;
use crate::base::value::{ChangeId, Location};
use crate::explain::applied::{Deviation, LeftBehind, Leftover, LeftoverKind, Observed, ObservedStep, StepStatus};
use crate::input::apply::{ApplyError, ApplyEvents, EventsEnd};
use crate::input::plan::Owner;
use crate::redact::{Label, Path, Redacted, Secrets};

pub struct AppliedReport {
    /// The report of the plan, to which each [`ChangeId`] here refers.
    pub plan: Report,
    /// From the old values to those that the unknowns got.
    pub diff: Report,
    pub steps: Vec<AppliedStep>,
    /// The errors that belong to no step.
    pub errors: Vec<OtherError>,
    pub surprises: Vec<Surprise>,
    /// The planned values of new objects for which the state has nothing.
    pub not_stored: Vec<Surprise>,
    pub values: Vec<AppliedValue>,
    /// How many forecasts could be checked, and how many of those held.
    pub forecasts: usize,
    pub right_forecasts: usize,
    /// None without events.
    pub end: Option<EventsEnd>,
    /// The changes of the next plan in which only unknown values change. None without that plan.
    pub following: Option<usize>,
}

pub struct AppliedStep {
    pub change: ChangeId,
    pub status: StepStatus,
    pub left_behind: Option<LeftBehind<Label>>,
    /// Of its error, or else of its block.
    pub location: Option<Location<Label>>,
    pub did_nothing: bool,
}

#[derive(PartialEq)]
pub struct OtherError {
    /// An address, or the name of a block in some module.
    pub subject: Option<Label>,
    pub condition: Option<&'static str>,
    pub location: Option<Location<Label>>,
}

pub struct AppliedValue {
    pub address: Label,
    pub path: Path,
    pub value: Redacted,
    /// None if it had no value, or may only be spelled otherwise.
    pub stayed: Option<bool>,
}

/// Something that is not as planned.
pub struct Surprise {
    pub address: Label,
    pub kind: SurpriseKind,
}

pub enum SurpriseKind {
    /// The events say that the step is done, and the state does not have it.
    NotInState,
    /// `expected` is None where parts of it are unknown.
    Value { path: Path, was_known: bool, expected: Option<Redacted>, actual: Redacted, is_old: bool },
    /// It was certain to change, or to stay, and did not.
    Forecast { path: Path, stayed: bool },
    /// `cause` is a position among the side effects that the plan's report foresaw.
    NextPlan { kind: LeftoverKind, attributes: Vec<Label>, cause: Option<usize> },
}

impl AppliedReport {
    pub fn went_wrong(&self) -> bool {
        self.steps.iter().any(|step| !step.status.may_be_done())
            || !self.surprises.is_empty()
            || !self.errors.is_empty()
            || self.end == Some(EventsEnd::Failed)
    }

    pub fn steps_that(&self, status: StepStatus) -> impl Iterator<Item = &AppliedStep> {
        self.steps.iter().filter(move |step| step.status == status)
    }
}

pub fn build(
    plan: Report,
    observed: Observed,
    events: Option<&ApplyEvents>,
    leftovers: Option<Vec<Leftover>>,
    secrets: &Secrets,
    options: &Options,
) -> AppliedReport {
    let Observed { steps: observed_steps, values: settled, deviations, failed_conditions, mut diff } = observed;
    let address = |owner| secrets.address(&plan.address(owner).into());
    // The path of an unknown is masked already, and that of a deviation ends at the first mark.
    let path = |steps: &[Step]| secrets.path(&steps.into());
    let errors = events.map_or(&[][..], |events| &events.errors);
    let address_of = |error: &ApplyError| error.instance.as_ref().map(|one| secrets.address(&one.to_string().into()));
    let error_lines: HashMap<Label, _> =
        errors.iter().rev().filter_map(|it| address_of(it).zip(it.location.as_ref())).collect();

    let mut verdicts: HashMap<Owner, Vec<(Path, bool, bool, bool)>> = HashMap::default();
    for value in &settled {
        let checked =
            value.is_whole.then_some(value.unknown).zip(value.verdict.filter(|verdict| *verdict != Verdict::Open));
        if let Some((id, verdict)) = checked
            && let Some(forecast) = plan.forecasts.unknowns.get(&id)
        {
            let stayed = verdict == Verdict::Same;
            verdicts.entry(value.owner).or_default().push((
                plan.unknowns[id.0].path.clone(),
                stayed,
                forecast.is_same() == stayed,
                forecast.certain,
            ));
        }
    }
    let step = |step: &ObservedStep| {
        let misses_a_change = |all: &Vec<_>| {
            all.iter().any(|&(_, stayed, is_right, certain): &(Path, bool, bool, bool)| stayed && !is_right && certain)
        };
        let is_undone = step.status == StepStatus::CannotTell
            && verdicts.get(&Owner::Change(step.change)).is_some_and(misses_a_change);
        let left_behind = step.left_behind.as_ref().map(|left| match left {
            LeftBehind::OldObject { deposed_key } => {
                LeftBehind::OldObject { deposed_key: deposed_key.as_ref().map(|key| secrets.label(key)) }
            }
            LeftBehind::NoObject => LeftBehind::NoObject,
            LeftBehind::TaintedObject => LeftBehind::TaintedObject,
        });
        let location = error_lines.get(&plan.change(step.change).address).copied().or(step.location.as_ref());
        let status = if is_undone { StepStatus::NotDone } else { step.status };
        AppliedStep {
            change: step.change,
            status,
            left_behind,
            location: secrets.location(location),
            did_nothing: step.did_nothing,
        }
    };
    let steps: Vec<AppliedStep> = observed_steps.iter().map(step).collect();
    let with_status = |test: fn(StepStatus) -> bool| steps.iter().filter(move |step| test(step.status));
    let unproven: HashSet<Owner> =
        with_status(|it| it != StepStatus::Done).map(|step| Owner::Change(step.change)).collect();
    let undone: HashSet<&Label> =
        with_status(|it| !it.may_be_done()).map(|step| &plan.change(step.change).address).collect();
    let mut verdicts = Vec::from_iter(verdicts.into_iter().filter(|(owner, _)| !unproven.contains(owner)));
    verdicts.sort_by_key(|(owner, _)| *owner);

    let lost = observed_steps.iter().filter(|step| step.is_lost);
    let mut surprises = Vec::from_iter(
        lost.map(|step| Surprise { address: address(Owner::Change(step.change)), kind: SurpriseKind::NotInState }),
    );
    let deviation = |one: &Deviation| {
        let expected = (!one.expected.has_hole()).then(|| secrets.value(&one.expected));
        let (was_known, is_old, actual) = (one.was_known, one.is_old, secrets.value(&one.actual));
        Surprise {
            address: address(one.owner),
            kind: SurpriseKind::Value { path: path(&one.path), was_known, expected, actual, is_old },
        }
    };
    surprises.extend(deviations.iter().filter(|one| !one.is_not_stored).map(deviation));
    let not_stored = deviations.iter().filter(|one| one.is_not_stored).map(deviation).collect();
    let told: HashSet<_> = deviations.iter().map(|one| (one.owner, one.path.first())).collect();
    for (owner, all) in &verdicts {
        let missed = all
            .iter()
            .filter(|(path, _, is_right, certain)| *certain && !is_right && !told.contains(&(*owner, path.first())));
        surprises.extend(missed.map(|(path, stayed, ..)| Surprise {
            address: address(*owner),
            kind: SurpriseKind::Forecast { path: path.clone(), stayed: *stayed },
        }));
    }
    let following = leftovers.as_ref().map(|all| all.iter().filter(|one| one.kind == LeftoverKind::Follows).count());
    let causes: HashMap<&Label, usize> =
        plan.outcomes.side_effects.iter().enumerate().rev().map(|(at, effect)| (&effect.victim.address, at)).collect();
    let mut leftovers = leftovers.unwrap_or_default();
    leftovers.sort_by_key(|one| one.kind);
    for Leftover { address, kind, attributes } in leftovers {
        let address = secrets.address(&address);
        // A step that is not done is planned again, as it should be.
        if kind != LeftoverKind::Follows && (kind == LeftoverKind::Deleted || !undone.contains(&address)) {
            let (attributes, cause) =
                (attributes.iter().map(|name| secrets.label(name)).collect(), causes.get(&address).copied());
            surprises.push(Surprise { address, kind: SurpriseKind::NextPlan { kind, attributes, cause } });
        }
    }

    let values = settled.iter().map(|one| AppliedValue {
        address: address(one.owner),
        path: path(&plan.unknowns[one.unknown.0].path[..one.depth]),
        value: secrets.undecoded(&one.value),
        stayed: one.verdict.filter(|verdict| *verdict != Verdict::Open).map(|verdict| verdict == Verdict::Same),
    });
    let values = values.filter(|one| !undone.contains(&one.address)).collect();
    diff.changes.retain(|change| !undone.contains(&secrets.address(&change.address)));

    // The error of a destroy has neither an address nor a line, and its step has failed by its own event.
    let has_failed_step = steps.iter().any(|step| step.status == StepStatus::Failed);
    let mut errors: Vec<OtherError> = (errors.iter())
        .filter(|error| {
            address_of(error).map_or(error.location.is_some() || !has_failed_step, |address| !undone.contains(&address))
        })
        .map(|error| OtherError {
            subject: address_of(error).or_else(|| Some(secrets.address(&error.block.as_ref()?.to_string().into()))),
            condition: error.condition,
            location: secrets.location(error.location.as_ref()),
        })
        .collect();
    errors.dedup();
    if events.is_none_or(|events| events.end == EventsEnd::CutShort) {
        let error = |address| OtherError {
            subject: Some(secrets.address(address)),
            condition: Some("condition"),
            location: None,
        };
        errors.extend(failed_conditions.iter().map(error));
    }

    let all = || verdicts.iter().flat_map(|(_, all)| all);
    let (forecasts, right_forecasts) = (all().count(), all().filter(|(_, _, is_right, _)| *is_right).count());
    let (stack, plain) = (StackName { label: None, is_named: false }, Options { explain: false, ..*options });
    let diff = build::build(&mut diff, secrets, stack, StageResults::default(), None, &plain);
    let end = events.map(|events| events.end);
    AppliedReport {
        plan,
        diff,
        steps,
        errors,
        surprises,
        not_stored,
        values,
        forecasts,
        right_forecasts,
        end,
        following,
    }
}

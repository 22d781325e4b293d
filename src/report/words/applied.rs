//! The report of an apply in words.

use super::outcomes::object;
use super::values::brief;
use crate::base::text::counted;
use crate::explain::applied::{LeftBehind, LeftoverKind, StepStatus};
use crate::explain::outcome::Harm;
use crate::input::apply::EventsEnd;
use crate::redact::Path;
use crate::redact::sentence::Sentence;
use crate::report::applied::{AppliedReport, AppliedStep, OtherError, Surprise, SurpriseKind};

const NAMED_ATTRIBUTES: usize = 4;

/// Each status with the title of its list, and its words in the headline.
const STATUSES: [(StepStatus, &str, &str); 6] = [
    (StepStatus::Failed, "Failed", "failed"),
    (StepStatus::Partial, "Half done", "half done"),
    (StepStatus::Interrupted, "Interrupted", "interrupted"),
    (StepStatus::NotStarted, "Not started", "not started"),
    (StepStatus::NotDone, "Not done", "not done"),
    (StepStatus::CannotTell, "Unconfirmed", "unconfirmed"),
];

pub struct AppliedList {
    pub title: &'static str,
    /// Something went wrong.
    pub is_alarming: bool,
    pub entries: Vec<Sentence>,
}

/// `Applied: 11 done, 1 failed, 2 not started`.
pub fn headline(report: &AppliedReport) -> String {
    let counts = STATUSES.iter().map(|(status, _, words)| (report.steps_that(*status).count(), *words));
    let counts = counts
        .chain([(report.surprises.len(), "not as planned"), (report.not_stored.len(), "not in the state")])
        .filter(|(count, _)| *count > 0);
    let others: String = counts.map(|(count, words)| format!(", {count} {words}")).collect();
    let errors = if report.errors.is_empty() {
        String::new()
    } else {
        format!(", {}", counted(report.errors.len(), "other error"))
    };
    format!("Applied: {} done{others}{errors}", report.steps_that(StepStatus::Done).count())
}

/// The worst first. None is empty.
pub fn lists(report: &AppliedReport) -> Vec<AppliedList> {
    let of_status = |&(status, title, _): &(StepStatus, _, _)| AppliedList {
        title,
        is_alarming: status < StepStatus::NotStarted,
        entries: report.steps_that(status).map(|one| step(report, one)).collect(),
    };
    let mut lists: Vec<AppliedList> = STATUSES.iter().map(of_status).collect();
    let surprises = report.surprises.iter().map(|one| surprise(report, one)).collect();
    let idle = report.steps.iter().filter(|step| step.did_nothing).map(|one| step(report, one));
    let others = [
        AppliedList { title: "Other errors", is_alarming: true, entries: report.errors.iter().map(error).collect() },
        AppliedList { title: "Not as planned", is_alarming: true, entries: surprises },
        AppliedList {
            title: "Not in the state",
            is_alarming: false,
            entries: report.not_stored.iter().map(|one| surprise(report, one)).collect(),
        },
        AppliedList { title: "Updates that changed nothing", is_alarming: false, entries: idle.collect() },
    ];
    lists.extend(others);
    lists.retain(|list| !list.entries.is_empty());
    lists.sort_by_key(|list| !list.is_alarming);
    lists
}

fn step(report: &AppliedReport, step: &AppliedStep) -> Sentence {
    let name = Sentence::of_code(report.plan.change(step.change).object_name());
    let has_failed = step.status == StepStatus::Failed;
    let name = if has_failed { name.at(step.location.as_ref()) } else { name };
    let name = if has_failed && report.plan.outcomes.failure_of(step.change).is_some() {
        name.words(", as the review foresaw")
    } else {
        name
    };
    match &step.left_behind {
        None => name,
        Some(LeftBehind::NoObject) => name.words(". The old object is destroyed, and the state has no new one."),
        Some(LeftBehind::TaintedObject) => {
            name.words(". The new object exists and is tainted, so the next apply replaces it.")
        }
        Some(LeftBehind::OldObject { deposed_key: None }) => {
            name.words(". The new object is made, and the old one is not destroyed.")
        }
        Some(LeftBehind::OldObject { deposed_key: Some(key) }) => name
            .words(". The new object is made, and the old one stays in the state as deposed object ")
            .code(key)
            .words("."),
    }
}

pub fn error(error: &OtherError) -> Sentence {
    let what = error.condition.map_or("An error".into(), |condition| format!("A {condition} failed"));
    let what = error.subject.iter().fold(Sentence::of(what), |what, subject| what.words(" in ").code(subject));
    what.at(error.location.as_ref()).words(".")
}

pub fn surprise(report: &AppliedReport, surprise: &Surprise) -> Sentence {
    let name = Sentence::of_code(&surprise.address);
    let part = |path: &Path| if path.is_empty() { Sentence::of("value") } else { Sentence::of_code(path) };
    match &surprise.kind {
        SurpriseKind::NotInState => {
            name.words(" is done by the events, but the state does not show it. The state may not have been saved.")
        }
        SurpriseKind::Value { path, was_known, expected, actual, is_old } => {
            let is_empty = actual.comparable().is_empty();
            let (actual, expected) = (brief(actual), expected.as_ref().map(brief));
            let has = match is_old {
                _ if is_empty => name.words(" has no ").then(part(path)),
                true => name.words(" still has the old ").then(part(path)),
                false if expected.as_ref() == Some(&actual) => name.words(" has another ").then(part(path)),
                false => name.words(" has ").code(&actual).words(" as its ").then(part(path)),
            };
            let source = if *was_known { "the plan has" } else { "its configuration gives" };
            match expected.filter(|expected| *expected != actual) {
                Some(expected) => has.words(format!(", where {source} ")).code(expected).words("."),
                None => has.words(format!(", which is not what {source}.")),
            }
        }
        SurpriseKind::Forecast { path, stayed: true } => {
            name.words(" still has the old ").then(part(path)).words(", which was certain to change.")
        }
        SurpriseKind::Forecast { path, .. } => {
            name.words(" has a new ").then(part(path)).words(", which was certain to stay.")
        }
        SurpriseKind::NextPlan { kind, attributes, cause } => {
            let what = match kind {
                LeftoverKind::Deleted => name.words(" is gone, and the next plan creates it again."),
                LeftoverKind::Missing => name.words(" is still to be created by the next plan."),
                LeftoverKind::Stays => name.words(" is still to be removed by the next plan."),
                _ if attributes.is_empty() => name.words(" is replaced by the next plan."),
                _ => {
                    let names = Sentence::first_of(NAMED_ATTRIBUTES, attributes.iter().map(Sentence::of_code));
                    name.words(" differs from its configuration: the next plan changes ").then(names).words(".")
                }
            };
            let Some(effect) = cause.map(|at| &report.plan.outcomes.side_effects[at]) else { return what };
            let verb = if effect.harm == Harm::Altered { "alter" } else { "delete" };
            what.words(" The review foresaw that the step for ")
                .then(object(&effect.cause))
                .words(format!(" would {verb} it."))
        }
    }
}

/// What limits the report, or follows from it.
pub fn notes(report: &AppliedReport) -> Vec<Sentence> {
    let has = |status| report.steps_that(status).next().is_some();
    let mut notes = Vec::new();
    if report.end == Some(EventsEnd::Failed) {
        notes.push(Sentence::of("The text of an error may hold secrets, so read it in the log of the apply."));
    }
    if !report.not_stored.is_empty() {
        notes.push(Sentence::of(
            "A value that the state lacks was not set, or the service does not report it. The next plan tells which.",
        ));
    }
    if has(StepStatus::Interrupted) {
        notes.push(Sentence::of(
            "An interrupted step may have made or changed an object, though the state does not show it.",
        ));
    }
    match report.end {
        Some(EventsEnd::CutShort) => {
            notes.push(Sentence::of("The events end early. Of the steps that they do not name, only the state tells."))
        }
        None if has(StepStatus::CannotTell) || has(StepStatus::NotDone) => notes.push(
            Sentence::of(
                "The state alone cannot tell whether a step failed, never ran or changed nothing, and a failed update may save its planned values. Pass ",
            )
            .command("--events")
            .words("."),
        ),
        _ => {}
    }
    match report.following {
        Some(count @ 1..) => notes
            .push(Sentence::of(format!("In {} of the next plan, only unknown values change.", counted(count, "step")))),
        Some(_) if !report.went_wrong() => notes.push(Sentence::of("The next plan changes no resource.")),
        _ => {}
    }
    notes
}

/// `What 14 unknown values became: 9 stayed the same, and 13 of 14 forecasts held`. None if there are none.
pub fn values(report: &AppliedReport) -> Option<String> {
    let stayed = report.values.iter().filter(|value| value.stayed == Some(true)).count();
    let forecasts = format!("{} of {} held", report.right_forecasts, counted(report.forecasts, "forecast"));
    let parts =
        [(stayed > 0).then(|| format!("{stayed} stayed the same")), (report.forecasts > 0).then_some(forecasts)];
    let parts = Vec::from_iter(parts.into_iter().flatten()).join(", and ");
    let values = counted(report.values.len(), "unknown value");
    let line = if parts.is_empty() { format!("Now known: {values}") } else { format!("What {values} became: {parts}") };
    (!report.values.is_empty()).then_some(line)
}

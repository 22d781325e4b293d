//! A step that will fail: why, what that leaves undone, and what to do about it.

use super::edits::lines_behind;
use super::explanation::Explanation;
use super::invalid_values;
use super::notes::note;
use super::outcomes::{NAMED_OBJECTS, object};
use super::values::brief;
use crate::base::value::ChangeId;
use crate::explain::causes::Note;
use crate::explain::outcome::{FailureReason, NameHolder, StepFailure};
use crate::redact::sentence::Sentence;
use crate::report::model::Report;

pub fn failure(report: &Report, failure: &StepFailure) -> Explanation {
    let verdict = if failure.certain { " will fail" } else { " is expected to fail" };
    let step = Sentence::of_code(report.change(failure.change).object_name());
    let step = match &failure.reason {
        reason if reason.stops_the_delete() => Sentence::of("The destroy of ").then(step),
        _ => step,
    };
    let place = match &failure.reason {
        // It names the line of the value itself.
        FailureReason::InvalidValue(_) => Sentence::default(),
        _ => lines_behind(report, Some(failure.change), failure.location.as_ref()),
    };
    let headline = step.words(verdict).words(": ").then(reason(&failure.reason)).then(place).words(".");
    let mut details = left_undone(report, failure);
    if let FailureReason::Taken { holder: NameHolder::OldObject, .. } = failure.reason {
        let notes = report.causes.get(failure.change).into_iter().flat_map(|cause| &cause.notes);
        let forced = notes.filter(|one| matches!(one, Note::ForcedCreateBeforeDestroy { .. }));
        details.extend(forced.map(|one| Sentence::of("It ").then(note(one).text).words(".")));
    }
    details.extend(remedy(&failure.reason));
    Explanation { is_failure: true, headline, details, ..Explanation::default() }
}

fn reason(reason: &FailureReason) -> Sentence {
    match reason {
        FailureReason::InvalidValue(value) => invalid_values::problem(value),
        FailureReason::Taken { argument, value, overlaps, holder } => {
            let verb = if *overlaps { " overlaps that of " } else { " is taken by " };
            let taken = value
                .iter()
                .fold(Sentence::of("its ").code(argument), |text, value| text.words(" ").code(brief(value)))
                .words(verb);
            match holder {
                NameHolder::Staying(other) => taken.then(object(other)),
                NameHolder::New(other) => taken.then(object(other)).words(", which is new too"),
                NameHolder::Destroyed(other) => {
                    taken.then(object(other)).words(", and nothing makes the destroy of that run first")
                }
                NameHolder::KeptAfterDestroy(other) => {
                    taken.then(object(other)).words(", which keeps it after its destroy")
                }
                NameHolder::Withheld => taken.words("another object"),
                NameHolder::OldObject => taken.words("the old object, which is destroyed only afterwards"),
                NameHolder::DeletedObject => taken.words("the old object, which keeps it after its destroy"),
            }
        }
        FailureReason::Protected { argument } => Sentence::of("the existing object is protected by ").code(argument),
        FailureReason::DeleteLacks { argument } => Sentence::of("the existing object does not set ").code(argument),
        FailureReason::InUse { by, until_updated } => {
            let users =
                Sentence::of("it is still in use by ").then(Sentence::first_of(NAMED_OBJECTS, by.iter().map(object)));
            users.words(if *until_updated { ", which Terraform updates only after the destroy" } else { "" })
        }
        FailureReason::GoneBeforeUpdate { parent } => {
            Sentence::of("it is deleted with ").then(object(parent)).words(" before its update runs")
        }
        FailureReason::Immutable { parent } => {
            Sentence::of("it writes into ").then(object(parent)).words(", which is immutable")
        }
    }
}

fn remedy(reason: &FailureReason) -> Option<Sentence> {
    let create_first = || Sentence::of_code("create_before_destroy");
    Some(match reason {
        FailureReason::InvalidValue(value) => invalid_values::remedy(value),
        FailureReason::Taken { holder: NameHolder::OldObject, argument, .. } => {
            Sentence::of("Give the new object another ")
                .code(argument)
                .words(", or do without ")
                .then(create_first())
                .words(".")
        }
        FailureReason::Taken { holder: NameHolder::Destroyed(_), .. } => {
            Sentence::of("If it is the same object, keep it with a ")
                .code("moved")
                .words(" block. If not, destroy the old one in an earlier apply.")
        }
        FailureReason::Taken { holder: NameHolder::KeptAfterDestroy(_), argument, .. } => {
            Sentence::of("If it is the same object, keep it with a ")
                .code("moved")
                .words(" block. If not, give it another ")
                .code(argument)
                .words(".")
        }
        FailureReason::Taken { argument, .. } => Sentence::of("Give it another ").code(argument).words("."),
        FailureReason::Protected { argument } => {
            Sentence::of("If it is meant to go, first apply a change that only turns ").code(argument).words(" off.")
        }
        FailureReason::DeleteLacks { argument } => {
            Sentence::of("If it is meant to go, first apply a change that only sets ").code(argument).words(".")
        }
        FailureReason::InUse { until_updated: true, .. } => Sentence::of("A replacement needs ")
            .then(create_first())
            .words(". Before a removal, apply the update by itself."),
        FailureReason::InUse { .. } => Sentence::of("Replace or remove what uses it in the same apply, or keep it."),
        FailureReason::GoneBeforeUpdate { .. } => {
            Sentence::of("Replace it too, with ").code("-replace").words(" or ").code("replace_triggered_by").words(".")
        }
        FailureReason::Immutable { .. } => Sentence::of("Put the data into the object itself, which replaces it."),
    })
}

fn left_undone(report: &Report, failure: &StepFailure) -> Vec<Sentence> {
    let Some(undone) = &failure.left_undone else {
        return vec![Sentence::of("So many steps fail that we did not work out what this one leaves undone.")];
    };
    let names = |ids: &[ChangeId]| {
        Sentence::first_of(NAMED_OBJECTS, ids.iter().map(|id| Sentence::of_code(report.change(*id).object_name())))
    };
    let mut lines = Vec::new();
    if !undone.destroyed.is_empty() {
        lines.push(
            Sentence::default()
                .strong("Destroyed by then, and not made again")
                .words(": ")
                .then(names(&undone.destroyed))
                .words("."),
        );
    }
    if !undone.skipped.is_empty() {
        lines.push(Sentence::of("Not started, since they wait for it: ").then(names(&undone.skipped)).words("."));
    }
    lines
}

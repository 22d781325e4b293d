//! How values and changes are forecast to come out. "Will" is for what is certain, and "expected" for what is likely.

use crate::base::text::counted;
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::forecast::{Forecast, ForecastOutcome, ForecastReason};
use crate::explain::trace::{OriginKind, SourceRole};
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::report::model::Report;
use crate::report::summary::Summary;

/// The unknown values that are looked at to name the resource behind one forecast. Past it, the forecast has no reason.
const MAX_FOLLOWED_VALUES: usize = 64;

/// `4 replacements look needless, and 8 updates are expected to change nothing.`
pub fn outlook(summary: &Summary) -> Option<String> {
    let (needless, idle) = (summary.needless_replacements, summary.idle_updates);
    let needless_verb = match (needless.all_certain, needless.count) {
        (true, 1) => "is",
        (true, _) => "are",
        (false, 1) => "looks",
        (false, _) => "look",
    };
    let idle_verb = match (idle.all_certain, idle.count) {
        (true, _) => "will",
        (false, 1) => "is expected to",
        (false, _) => "are expected to",
    };
    let parts = [
        (needless.count > 0).then(|| format!("{} {needless_verb} needless", counted(needless.count, "replacement"))),
        (idle.count > 0).then(|| format!("{} {idle_verb} change nothing", counted(idle.count, "update"))),
    ];
    parts.into_iter().flatten().reduce(|first, second| format!("{first}, and {second}")).map(|text| text + ".")
}

pub fn outcome(forecast: &Forecast) -> &'static str {
    match (forecast.outcome, forecast.certain) {
        (ForecastOutcome::Same, true) => "will not change",
        (ForecastOutcome::Same, false) => "expected to stay the same",
        (ForecastOutcome::Different, true) => "will change",
        (ForecastOutcome::Different, false) => "expected to change",
    }
}

/// What follows the outcome, where it says more than the line does. Empty otherwise.
pub fn reason(forecast: &Forecast) -> &'static str {
    match (forecast.reason, forecast.outcome) {
        (ForecastReason::OldResult, ForecastOutcome::Same) => ", if the data source is unchanged",
        (ForecastReason::NewVersion, ForecastOutcome::Different) => ", because the update makes a new version",
        _ => "",
    }
}

/// `will change, because aws_iam_role.ci is replaced`. If `names_sources`, the reader has just read the value's sources.
pub fn forecast(report: &Report, id: UnknownId, forecast: &Forecast, names_sources: bool) -> Option<Sentence> {
    let (unknown, text) = (&report.unknowns[id.0], Sentence::of(outcome(forecast)));
    let is_replaced = unknown.owner.as_change().is_some_and(|id| report.change(id).action.replaces());
    if is_replaced && unknown.origin.kind == OriginKind::Provider {
        // That an id stays would read as if the object were safe, and that it changes goes without saying.
        return (!forecast.is_same() && unknown.path.to_string() != "id").then_some(text);
    }
    let cause = if forecast.is_same() { None } else { replaced_source(report, id, forecast.certain) };
    Some(match (cause, &*unknown.origin.sources) {
        (None, _) => text.words(reason(forecast)),
        (Some(cause), [only]) if names_sources && only.attribute.change == cause => {
            text.words(", because that resource is replaced")
        }
        (Some(cause), _) => text.words(", because ").code(&report.change(cause).address).words(" is replaced"),
    })
}

/// Follows `forces replacement`, for a value that is forecast to stay.
pub fn forces_but_stays(report: &Report, id: UnknownId, forecast: &Forecast) -> &'static str {
    let change = report.unknowns[id.0].owner.as_change();
    match (change.is_some_and(|change| report.forecasts.needless.contains_key(&change)), forecast.certain) {
        (true, true) => " only because Terraform cannot see that it stays the same",
        (true, false) => " only because it is unknown; expected to stay the same",
        (false, true) => ", though the value stays the same",
        (false, false) => ", though the value is expected to stay the same",
    }
}

/// A resource whose replacement gives a new value to something that `start` is made of.
fn replaced_source(report: &Report, start: UnknownId, must_be_certain: bool) -> Option<ChangeId> {
    let mut reached = vec![start];
    for at in 0..MAX_FOLLOWED_VALUES {
        let sources = report.origin(*reached.get(at)?)?.sources.iter().take(MAX_FOLLOWED_VALUES);
        for source in sources.filter(|source| source.role == SourceRole::Value).map(|source| &source.attribute) {
            let Some(id) = source.unknown else { continue };
            let (action, forecast) = (&report.change(source.change).action, report.forecasts.unknowns.get(&id));
            let differs = forecast.is_some_and(|it| !it.is_same() && (it.certain || !must_be_certain));
            match report.origin(id)?.kind {
                OriginKind::Provider if differs && action.replaces() => return Some(source.change),
                // A document that is read during the apply is made of its arguments.
                OriginKind::Provider if *action == Action::Read && report.origin(id)?.preview.is_some() => {
                    reached.extend(report.unknown_ids_of(Owner::Change(source.change)).take(MAX_FOLLOWED_VALUES))
                }
                OriginKind::Reference if differs => reached.push(id),
                _ => {}
            }
        }
    }
    None
}

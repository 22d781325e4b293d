//! How values and changes are forecast to come out. "Will" is for what is certain, and "expected" for what is likely.

use crate::base::text::counted;
use crate::explain::forecast::{Forecast, ForecastOutcome, ForecastReason};
use crate::report::summary::Summary;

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

pub fn reason(forecast: &Forecast) -> &'static str {
    match (forecast.reason, forecast.outcome) {
        (ForecastReason::Arguments, ForecastOutcome::Same) => "all its arguments stay",
        (ForecastReason::Arguments, ForecastOutcome::Different) => "an argument changes",
        (ForecastReason::Evaluated, ForecastOutcome::Same) => "it evaluates as before",
        (ForecastReason::Evaluated, ForecastOutcome::Different) => "it evaluates to another value",
        (ForecastReason::Computed, ForecastOutcome::Same) => "same inputs",
        (ForecastReason::Computed, ForecastOutcome::Different) => "other inputs",
        (ForecastReason::Built, ForecastOutcome::Same) => "built from arguments that stay",
        (ForecastReason::Built, ForecastOutcome::Different) => "built from arguments that change",
        (ForecastReason::Kept, _) => "the provider keeps it",
        (ForecastReason::OldResult, _) => "as last read",
        (ForecastReason::NewVersion, _) => "a new version",
        (ForecastReason::NewObject, _) => "it comes with a new object",
    }
}

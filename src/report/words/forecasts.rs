//! How values and changes are forecast to come out. "Will" is for what is certain, and "expected" for what is likely.

use crate::base::text::counted;
use crate::explain::forecast::{Forecast, Outcome, Reason};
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
        (Outcome::Same, true) => "will not change",
        (Outcome::Same, false) => "expected to stay the same",
        (Outcome::Different, true) => "will change",
        (Outcome::Different, false) => "expected to change",
    }
}

pub fn reason(forecast: &Forecast) -> &'static str {
    match (forecast.reason, forecast.outcome) {
        (Reason::Arguments, Outcome::Same) => "all its arguments stay",
        (Reason::Arguments, Outcome::Different) => "an argument changes",
        (Reason::Evaluated, Outcome::Same) => "it evaluates as before",
        (Reason::Evaluated, Outcome::Different) => "it evaluates to another value",
        (Reason::Computed, Outcome::Same) => "same inputs",
        (Reason::Computed, Outcome::Different) => "other inputs",
        (Reason::Built, Outcome::Same) => "built from arguments that stay",
        (Reason::Built, Outcome::Different) => "built from arguments that change",
        (Reason::Kept, _) => "the provider keeps it",
        (Reason::OldResult, _) => "as last read",
        (Reason::NewVersion, _) => "a new version",
        (Reason::NewObject, _) => "it comes with a new object",
    }
}

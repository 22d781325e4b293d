//! Runs the gates and the query, and prints what they find.

use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use chrono::DateTime;

use super::args::GateArgs;
use super::error::Error;
use super::output;
use super::plan_time::unix_time;
use crate::gate::{self, GateFlags, Query, RunRules};
use crate::report::{GateResults, Report, Trip, Waived, words};

/// The exit code for a plan that did not pass.
pub const TRIPPED: u8 = 3;
const NAMED_CULPRITS: usize = 20;

/// Call this before `--only` narrows the reports.
pub fn check(reports: &[Report], args: &GateArgs, rules: &RunRules) -> GateResults {
    // Without a clock, every waiver with a last day has expired.
    let now = unix_time(SystemTime::now()).and_then(|seconds| DateTime::from_timestamp(seconds, 0));
    let today = now.map_or(chrono::NaiveDate::MAX, |now| now.date_naive());
    gate::check(reports, GateFlags { fail_on: &args.fail_on, fail_if: &args.fail_if }, rules, today)
}

/// Prints the results on stderr, after the report. Not every view has room for them.
pub fn tell(results: &GateResults, rules: &RunRules) -> ExitCode {
    if let Some(edit) = &rules.edit {
        // A new mask must not hide the words that tell of it.
        output::tell_redacted(
            "notice",
            &format!("{} {}", words::rules_alert(edit), words::changed_rules(edit).headline),
        );
    }
    results.notices.iter().for_each(|notice| output::tell("notice", &notice.to_string()));
    for Waived { trip, reason, last_day } in &results.waived {
        tell_culprits("waived", trip, &words::waiver_reason(reason, *last_day).to_string());
    }
    results.trips.iter().for_each(|trip| tell_culprits("failed", trip, ""));
    if results.trips.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TRIPPED) }
}

fn tell_culprits(kind: &str, Trip { prefix, gate, message, culprits }: &Trip, ending: &str) {
    let message = message.as_ref().map(|message| format!(" ({message})")).unwrap_or_default();
    let more = (culprits.len() > NAMED_CULPRITS).then(|| format!("and {} more", culprits.len() - NAMED_CULPRITS));
    for culprit in culprits.iter().take(NAMED_CULPRITS).chain(&more) {
        output::tell(kind, &format!("{prefix}{gate}{message}: {culprit}{ending}"));
    }
}

/// Prints the matches of `--query` to the file, or to stdout.
pub fn query(reports: &[Report], query: &Query, with_label: bool, file: Option<&Path>) -> Result<(), Error> {
    let mut refusal = None;
    let written = output::write(file, |out| {
        reports.iter().try_for_each(|report| {
            query.print(report, with_label, &mut *out).unwrap_or_else(|reason| {
                refusal = Some(Error::Query(reason.to_string()));
                // A failed write leaves the file as it was.
                Err(io::ErrorKind::Other.into())
            })
        })
    });
    refusal.map_or(written, Err)
}

//! What one plan or several come to, in a few words.

use super::outcomes::outcome_counts;
use crate::base::text::counted;
use crate::explain::stacks::Gone;
use crate::report::{Report, Summary, Tally};

/// Unlike Terraform's totals, these count a replacement once.
const VERBS: [&str; 10] = [
    "to destroy",
    "to replace",
    "to update",
    "to create",
    "to import",
    "to move",
    "to forget",
    "to read",
    "to invoke",
    "with an unrecognized action",
];

/// By [`VERBS`].
fn counts(report: &Report) -> [usize; VERBS.len()] {
    let Summary { actions, imports, moves, invocations, .. } = report.summary;
    let Tally { destroys, replacements, updates, creates, reads, unrecognized, .. } = actions;
    let forgets = report.summary.forgotten();
    [destroys, replacements, updates, creates, imports, moves, forgets, reads, invocations, unrecognized]
}

/// `2 to import`, for each verb that any of the plans has.
fn phrases(reports: &[&Report]) -> Vec<String> {
    let counts: Vec<_> = reports.iter().map(|report| counts(report)).collect();
    let totals = (0..VERBS.len()).map(|at| (counts.iter().map(|one| one[at]).sum::<usize>(), at));
    totals.filter(|(count, _)| *count > 0).map(|(count, at)| format!("{count} {}", VERBS[at])).collect()
}

/// What stands out about the plans besides their counts.
fn remarks(reports: &[&Report]) -> Vec<String> {
    let is_incomplete = reports.iter().any(|report| !report.errored && report.shortfall().is_some());
    let checks: usize = reports.iter().map(|report| report.failed_checks().count()).sum();
    let stale = reports.iter().filter(|report| report.is_stale()).count();
    let stale = (stale > 0 && reports.len() > 1).then(|| format!("{stale} with stale inputs"));
    let remarks =
        [stale, is_incomplete.then(|| "incomplete".into()), (checks > 0).then(|| counted(checks, "failed check"))];
    outcome_counts(reports).into_iter().chain(remarks.into_iter().flatten()).collect()
}

/// What a plan does if it changes no resource.
fn changes_besides_resources(reports: &[&Report]) -> Option<String> {
    let outputs: usize = reports.iter().map(|report| report.changed_outputs().count()).sum();
    let drift = reports.iter().flat_map(|report| &report.drift).filter(|one| one.relevant && one.change.is_shown());
    match (outputs, drift.count()) {
        (0, 0) => None,
        (0, drift) => Some(format!("{} changed outside Terraform", counted(drift, "object"))),
        _ => Some(format!("{} to change", counted(outputs, "output"))),
    }
}

/// `5 to replace, 11 to update (incomplete)`.
pub fn verdict(reports: &[&Report]) -> String {
    if let [Report { missing: Some(missing), .. }] = reports {
        return name(missing.kind).into();
    }
    let phrases = phrases(reports);
    let counts = if phrases.is_empty() { changes_besides_resources(reports) } else { Some(phrases.join(", ")) };
    let verdict = match (reports.iter().any(|report| report.errored), counts) {
        (true, Some(counts)) => format!("Planning failed; so far {counts}"),
        (true, None) => "Planning failed".into(),
        (false, counts) => counts.unwrap_or_else(|| "No changes".into()),
    };
    match remarks(reports).join(", ").as_str() {
        "" => verdict,
        remarks => format!("{verdict} ({remarks})"),
    }
}

fn name(gone: Gone) -> &'static str {
    match gone {
        Gone::Failed => "Planning failed",
        Gone::Skipped => "Skipped",
        Gone::Unreadable => "Cannot be read",
        Gone::NotFound => "No plan was found",
        Gone::Excluded => "Excluded",
    }
}

/// What stands in the place of the totals of a plan that would do nothing.
pub fn no_changes(report: &Report) -> &'static str {
    match report.shortfall() {
        Some(_) => "No changes in the part that was planned.",
        None if !report.outcomes.side_effects.is_empty() => {
            "No changes in this plan, but the apply of another stack harms its objects."
        }
        None if report.is_stale() => "No changes yet: plan again once the stacks that it reads are applied.",
        None => "No changes. Your infrastructure matches the configuration.",
    }
}

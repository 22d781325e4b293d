//! What one plan or several come to, in a few words.

use crate::base::text::counted;
use crate::explain::stacks::Gone;
use crate::report::finding::{Finding, FindingKind, Observation};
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

/// Each kind of harm in the plans, the worst first.
fn harms(reports: &[&Report]) -> Vec<String> {
    use FindingKind::*;
    let count = |is_wanted: &dyn Fn(&Report, &Finding) -> bool| -> usize {
        reports.iter().map(|report| report.findings.iter().filter(|finding| is_wanted(report, finding)).count()).sum()
    };
    // Two reports tell of a side effect across stacks, and it counts where the victim is.
    let is_counted = |report: &Report, finding: &Finding| match finding.observation {
        Observation::SideEffect(at) => report.outcomes.side_effects[at].victim.change.is_some() || reports.len() == 1,
        _ => true,
    };
    let of = |kind, certain| count(&|report, it| it.kind == kind && it.certain == certain && is_counted(report, it));
    let any = |kind| of(kind, true) + of(kind, false);
    let with_data = count(&|report, it| match it.observation {
        Observation::Destroy(id) => report.change(id).loses_data(),
        Observation::SideEffect(at) => report.outcomes.side_effects[at].loses_data() && is_counted(report, it),
        _ => false,
    });
    let unchecked = count(&|report, it| match it.observation {
        Observation::Policy(at) => it.kind == NotChecked && report.lists_policy(&report.policies[at]),
        _ => it.question == Some(Exposure),
    });
    // What is said of one, and of several. A `#` stands for their number.
    let harms = [
        (of(ChangedRules, true), "the checks are changed", "the checks are changed"),
        (of(ChangedRules, false), "the checks may be changed", "the checks may be changed"),
        (of(ApplyFailure, true), "1 step will fail", "# steps will fail"),
        (of(ApplyFailure, false), "1 step is expected to fail", "# steps are expected to fail"),
        (
            of(SideEffect, true),
            "the plan hides that 1 more object is lost or altered",
            "the plan hides that # more objects are lost or altered",
        ),
        (of(SideEffect, false), "1 more object may be lost or altered", "# more objects may be lost or altered"),
        (with_data, "stored data is lost", "stored data is lost in # objects"),
        (any(LostSafeguard), "a safeguard does not hold", "# safeguards do not hold"),
        (any(Exposure), "something opens to the internet", "# things open to the internet"),
        (any(Grant), "more access is granted", "more access is granted"),
        (unchecked, "1 risk could not be checked", "# risks could not be checked"),
    ];
    let said = harms.into_iter().filter(|(count, ..)| *count > 0);
    said.map(|(count, one, several)| if count == 1 { one.into() } else { several.replace('#', &count.to_string()) })
        .collect()
}

/// What stands out about the plans besides their counts.
fn remarks(reports: &[&Report]) -> Vec<String> {
    let is_incomplete = reports.iter().any(|report| !report.errored && report.shortfall().is_some());
    let checks: usize = reports.iter().map(|report| report.failed_checks().count()).sum();
    let stale = reports.iter().filter(|report| report.is_stale()).count();
    let stale = (stale > 0 && reports.len() > 1).then(|| format!("{stale} with stale inputs"));
    let remarks =
        [stale, is_incomplete.then(|| "incomplete".into()), (checks > 0).then(|| counted(checks, "failed check"))];
    remarks.into_iter().flatten().collect()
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

/// `5 to replace, 11 to update (incomplete): 1 step will fail, and more access is granted`.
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
    let verdict = match remarks(reports).join(", ").as_str() {
        "" => verdict,
        remarks => format!("{verdict} ({remarks})"),
    };
    match harms(reports).split_last() {
        None => verdict,
        Some((only, [])) => format!("{verdict}: {only}"),
        Some((last, others)) => format!("{verdict}: {}, and {last}", others.join(", ")),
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

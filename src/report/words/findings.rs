//! The words for each finding.

use super::blocked::{explanation, unknown_provider};
use super::causes::{depends_on_cost, moved_blocks, moves};
use super::edits::outside;
use super::explanation::{Explanation, Snippet};
use super::exposure::exposure;
use super::failures::failure;
use super::notes::{Remark, note};
use super::policies::{policy, statements};
use super::rules::changed_rules;
use super::safeguards::invocation;
use super::side_effects::{side_effect, unmanaged_loss};
use super::stacks::{no_plan, stale_input};
use super::totals::{left_out, shortfall};
use crate::base::value::ChangeId;
use crate::input::plan::Owner;
use crate::redact::sentence::Sentence;
use crate::report::change::Check;
use crate::report::finding::{Finding, Observation};
use crate::report::model::Report;

pub fn finding(report: &Report, finding: &Finding) -> Explanation {
    let object = |id: ChangeId| Sentence::of_code(report.change(id).object_name());
    match finding.observation {
        Observation::ChangedRules => report.rules_edit.as_ref().map(changed_rules).unwrap_or_default(),
        Observation::Exposure(at) => exposure(report, &report.exposures[at]),
        Observation::NoPlan => no_plan(report),
        Observation::PartialPlan => Explanation {
            is_failure: report.errored,
            details: Vec::from_iter(left_out(report)),
            ..report.shortfall().map(shortfall).unwrap_or_default().into()
        },
        Observation::Blocked(at) => explanation(report, &report.obstacles.blocked[at]),
        Observation::UnknownProvider(at) => unknown_provider(report, &report.obstacles.providers[at]),
        Observation::FailedCheck(at) => failed_check(&report.checks[at]).into(),
        Observation::Failure(at) => failure(report, &report.outcomes.failures[at]),
        Observation::SideEffect(at) => side_effect(report, &[&report.outcomes.side_effects[at]]),
        Observation::Unmanaged(at) => unmanaged_loss(report, &[&report.outcomes.unmanaged[at]]).into(),
        Observation::Destroy(id) => {
            let change = report.change(id);
            let verb = if change.action.replaces() { " is replaced" } else { " is destroyed" };
            object(id).words(verb).words(if change.loses_data() { ", and its data is lost" } else { "" }).into()
        }
        Observation::Needless(id) => {
            let verdict = if finding.certain { " is needless" } else { " looks needless" };
            Sentence::of("The replacement of ").then(object(id)).words(verdict).into()
        }
        Observation::Invocation(at) => invocation(&report.invocations[at]).into(),
        Observation::Note(id, at) => {
            let Some(cause) = report.causes.get(id) else { return Explanation::default() };
            if cause.notes[at].has_own_section() {
                let Remark { text, remedy, .. } = note(&cause.notes[at]);
                return Explanation { details: Vec::from_iter(remedy), ..object(id).words(" ").then(text).into() };
            }
            Sentence::of_code(&cause.address).words(" ").then(note(&cause.notes[at]).text).into()
        }
        Observation::Policy(at) => {
            let changed = &report.policies[at];
            Explanation { details: statements(report, changed), ..policy(report, changed).into() }
        }
        Observation::UnrecognizedAction(id) => object(id).words(" (unrecognized action)").into(),
        Observation::NotFromEdits(id) => {
            let causes = report.blame.iter().flat_map(|blame| blame.outside_of(Owner::Change(id)));
            let causes = Sentence::list(causes.map(outside));
            let causes = if causes.is_empty() { Sentence::of("not fully traced") } else { causes };
            object(id).words(" (").then(causes).words(")").into()
        }
        Observation::StaleInput(at) => stale_input(&report.stale_inputs[at]).into(),
        Observation::UnplannedUpstream(at) => {
            Sentence::of("it reads ").code(&report.unplanned[at]).words(", which has no whole plan").into()
        }
        Observation::Notice(at) => Sentence::of(report.notices[at].to_string()).into(),
        Observation::Moves(at) => {
            let proposal = &report.causes.moves[at];
            let snippet = Snippet { language: "hcl", lines: moved_blocks(proposal).collect() };
            Explanation { snippet: Some(snippet), ..moves(proposal).into() }
        }
        Observation::DependsOnCost(at) => depends_on_cost(&report.causes.depends_on_costs[at]).into(),
    }
}

/// What a gate names when this finding trips it. The gate's own name has said what kind of finding it is.
pub fn as_culprit(report: &Report, tripped_by: &Finding) -> String {
    match tripped_by.observation {
        Observation::Needless(id) => report.change(id).object_name(),
        Observation::FailedCheck(at) => report.checks[at].address.to_string(),
        Observation::Notice(_) => "not all that it reads could be followed".into(),
        Observation::Failure(_) | Observation::SideEffect(_) | Observation::Exposure(_) => {
            finding(report, tripped_by).headline.to_string().trim_end_matches('.').into()
        }
        _ => finding(report, tripped_by).headline.to_string(),
    }
}

fn failed_check(check: &Check) -> Sentence {
    let text =
        Sentence::of_code(&check.address).words(if check.is_error() { " could not be checked" } else { " failed" });
    if check.problems.is_empty() {
        return text;
    }
    text.words(": ").then(Sentence::list(check.problems.iter().map(|problem| Sentence::of_code(problem.trim()))))
}

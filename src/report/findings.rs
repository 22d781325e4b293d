//! Gathers what the stages found into one ranked list.

use super::finding::{Finding, FindingKind as Kind, Observation};
use super::model::Report;
use super::policies;
use crate::base::value::ChangeId;
use crate::explain::blame::Outside;
use crate::explain::causes::Note;
use crate::explain::stacks::Certainty;
use crate::input::notice::Notice;
use crate::input::plan::{Action, Owner};

/// The worst first, and those of one kind in the order of the plan, except that stored data comes first.
pub(super) fn gather(report: &Report) -> Vec<Finding> {
    let mut all = Vec::new();
    of_the_plan(report, &mut all);
    for (id, _) in report.shown_changes() {
        of_change(report, id, &mut all);
    }
    of_outcomes(report, &mut all);
    of_exposures(report, &mut all);
    all.extend(policies::findings(report));
    of_other_stacks(report, &mut all);
    all.extend((0..report.causes.moves.len()).map(|at| Finding::new(Kind::Advice, false, Observation::Moves(at))));
    let costs = 0..report.causes.depends_on_costs.len();
    all.extend(costs.map(|at| Finding::new(Kind::Advice, true, Observation::DependsOnCost(at))));
    let keeps_data =
        |it: &Finding| !matches!(it.observation, Observation::Destroy(id) if report.change(id).loses_data());
    all.sort_by_key(|finding| (finding.kind, keeps_data(finding), finding.observation));
    all
}

fn of_the_plan(report: &Report, all: &mut Vec<Finding>) {
    if let Some(edit) = &report.rules_edit {
        all.push(Finding::new(Kind::ChangedRules, edit.is_certain(), Observation::ChangedRules));
    }
    let partial = if report.errored { Kind::FailedPlan } else { Kind::Incomplete };
    if report.missing.is_some() && report.errored {
        all.push(Finding::new(Kind::FailedPlan, true, Observation::NoPlan));
    }
    if report.shortfall().is_some() {
        all.push(Finding::new(partial, true, Observation::PartialPlan));
    }
    for (at, blocked) in report.obstacles.blocked.iter().enumerate() {
        all.push(Finding::new(partial, blocked.certain, Observation::Blocked(at)));
    }
    for (at, provider) in report.obstacles.providers.iter().enumerate() {
        all.push(Finding::new(Kind::Advice, provider.certain, Observation::UnknownProvider(at)));
    }
    for (at, _) in report.checks.iter().enumerate().filter(|(_, check)| check.has_failed()) {
        all.push(Finding::new(Kind::FailedCheck, true, Observation::FailedCheck(at)));
    }
    for (at, _) in report.invocations.iter().enumerate().filter(|(_, invocation)| invocation.deferred.is_none()) {
        all.push(Finding::new(Kind::Action, true, Observation::Invocation(at)));
    }
    for (at, notice) in report.notices.iter().enumerate() {
        let question = matches!(notice, Notice::UnreadUnit { .. }).then_some(Kind::StaleInput);
        all.push(Finding::not_checked(question, Observation::Notice(at)));
    }
}

fn of_change(report: &Report, id: ChangeId, all: &mut Vec<Finding>) {
    let action = &report.change(id).action;
    if action.destroys() {
        all.push(Finding::new(Kind::Destroy, true, Observation::Destroy(id)));
    }
    if let Action::Other(_) = action {
        all.push(Finding::not_checked(Some(Kind::Grant), Observation::UnrecognizedAction(id)));
    }
    if let Some(certain) = report.forecasts.needless.get(&id) {
        all.push(Finding::new(Kind::Needless, *certain, Observation::Needless(id)));
    }
    for (at, note) in report.causes.get(id).iter().flat_map(|cause| &cause.notes).enumerate() {
        let (kind, certain) = match note {
            Note::UndoesDrift { .. } => (Kind::UndoneDrift, true),
            Note::RemovedByInlineBlocks { .. } => (Kind::Advice, false),
            _ if note.is_lost_safeguard() => (Kind::LostSafeguard, true),
            _ => continue,
        };
        all.push(Finding::new(kind, certain, Observation::Note(id, at)));
    }
    // A read changes nothing, so it does not matter where it comes from.
    if let Some(blame) = &report.blame
        && *action != Action::Read
    {
        let (owner, observation) = (Owner::Change(id), Observation::NotFromEdits(id));
        match blame.outside_of(owner).map(Outside::is_certain).max() {
            Some(certain) => all.push(Finding::new(Kind::Outside, certain, observation)),
            None if blame.is_complete(owner) => {}
            None => all.push(Finding::not_checked(Some(Kind::Outside), observation)),
        }
    }
}

fn of_outcomes(report: &Report, all: &mut Vec<Finding>) {
    for (at, failure) in report.outcomes.failures.iter().enumerate() {
        all.push(Finding::new(Kind::ApplyFailure, failure.certain, Observation::Failure(at)));
    }
    for (at, effect) in report.outcomes.side_effects.iter().enumerate() {
        all.push(Finding::new(Kind::SideEffect, effect.certain, Observation::SideEffect(at)));
    }
    for at in 0..report.outcomes.unmanaged.len() {
        all.push(Finding::new(Kind::UnmanagedLoss, false, Observation::Unmanaged(at)));
    }
}

fn of_exposures(report: &Report, all: &mut Vec<Finding>) {
    for (at, exposure) in report.exposures.iter().enumerate() {
        all.push(match exposure.openings.is_empty() {
            true => Finding::not_checked(Some(Kind::Exposure), Observation::Exposure(at)),
            false => Finding::new(Kind::Exposure, exposure.certain, Observation::Exposure(at)),
        });
    }
}

fn of_other_stacks(report: &Report, all: &mut Vec<Finding>) {
    for (at, input) in report.stale_inputs.iter().enumerate() {
        all.push(Finding::new(Kind::StaleInput, input.certainty == Certainty::Certain, Observation::StaleInput(at)));
    }
    for at in 0..report.unplanned.len() {
        all.push(Finding::not_checked(Some(Kind::StaleInput), Observation::UnplannedUpstream(at)));
    }
}

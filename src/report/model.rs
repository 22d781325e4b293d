//! The report of one plan.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::answer::WhyAnswer;
use super::change::{Change, Check, Deferred, Drift, Invocation, Output};
use super::finding::{Finding, Observation};
use super::idle::IdleChanges;
use super::only::Only;
use super::policies::{PolicyChange, PolicyStatus};
use super::rules::RulesEdit;
use super::summary::Summary;
use crate::base::address::Str;
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::blame::Blame;
use crate::explain::blocked::Obstacles;
use crate::explain::causes::Causes;
use crate::explain::effects::Effects;
use crate::explain::exposure::Exposure;
use crate::explain::forecast::Forecasts;
use crate::explain::outcome::Outcomes;
use crate::explain::stacks::{Missing, StaleInput};
use crate::explain::trace::{Origin, Unknown};
use crate::input::notice::Notice;
use crate::input::plan::{Engine, Owner, PlanOptions};
use crate::redact::Label;
use crate::report::diff::Dialect;

#[derive(Debug, Default)]
pub struct Report {
    /// The worst first. The fields below have their details.
    pub findings: Vec<Finding>,
    /// Tells several plans apart.
    pub label: Option<Label>,
    /// The label names a stack, so it counts when two runs are compared.
    pub is_named: bool,
    /// Why the stack has no plan, if it has none. Nothing else is set then.
    pub missing: Option<Missing<Label>>,
    pub stale_inputs: Vec<StaleInput>,
    /// The stacks that it reads, and that have no whole plan.
    pub unplanned: Vec<Label>,
    /// False keeps to Terraform's own diff.
    pub explained: bool,
    pub engine: Engine,
    pub version: Option<Label>,
    /// When it was planned. It is only ever compared.
    pub(super) timestamp: Option<Str>,
    /// Empty unless the plan is compared with another, or is one of several stacks.
    pub effects: Effects,
    /// Planning failed, so the changes are partial.
    pub errored: bool,
    /// None where the plan does not say.
    pub complete: Option<bool>,
    pub refresh_only: bool,
    /// None without the binary plan.
    pub options: Option<PlanOptions<Label>>,
    pub summary: Summary,
    /// No-ops included, so that a [`ChangeId`] is a position here.
    pub changes: Vec<Change>,
    pub drift: Vec<Drift>,
    pub deferred: Vec<Deferred>,
    /// Sorted by name, no-ops included.
    pub outputs: Vec<Output>,
    pub invocations: Vec<Invocation>,
    pub checks: Vec<Check>,
    /// Empty with `--no-explain`.
    pub unknowns: Vec<Unknown>,
    /// Empty with `--no-explain`.
    pub forecasts: Forecasts,
    /// Empty with `--no-explain`.
    pub causes: Causes,
    /// Empty with `--no-explain`.
    pub obstacles: Obstacles,
    /// Empty with `--no-explain`.
    pub outcomes: Outcomes,
    /// Empty with `--no-explain`.
    pub exposures: Vec<Exposure>,
    /// How the file with the team's rules differs from the base's.
    pub rules_edit: Option<RulesEdit>,
    /// None without a base.
    pub blame: Option<Blame>,
    /// What `why` asked about, if this plan has it.
    pub answer: Option<WhyAnswer>,
    /// Those that matter most come first. Empty with `--no-explain`.
    pub policies: Vec<PolicyChange>,
    /// Narrows what is listed, but no count and no cause.
    pub only: Only,
    /// What cost precision, such as source that does not match the plan.
    pub notices: Vec<Notice<Label>>,
    /// For each unknown value. They are worked out when like changes are first folded.
    pub(super) source_hashes: OnceLock<Vec<u64>>,
    pub(super) idle: IdleChanges,
    pub(super) dialect: Dialect,
}

#[derive(Clone, Copy, Debug)]
pub enum Shortfall {
    /// Planning failed on an unknown value.
    Blocked,
    Failed,
    Deferred,
    Targeted,
}

impl Report {
    /// The same report, of which the views list only what `only` admits.
    pub fn narrowed(self, only: Only) -> Report {
        Report { only, ..self }
    }

    pub fn change(&self, id: ChangeId) -> &Change {
        &self.changes[id.0]
    }

    /// The changes that a plan shows: all but no-ops, unless they move or import.
    pub fn shown_changes(&self) -> impl Iterator<Item = (ChangeId, &Change)> {
        self.changes.iter().enumerate().map(|(at, change)| (ChangeId(at), change)).filter(|(_, one)| one.is_shown())
    }

    /// For an update that is forecast to do nothing: whether that is certain.
    pub fn idle_update(&self, id: ChangeId) -> Option<bool> {
        self.idle.updates.get(&id).copied()
    }

    /// Whether it is such an update, or a deferred read that only feeds values that stay.
    pub fn is_idle(&self, id: ChangeId) -> bool {
        self.idle.updates.contains_key(&id) || self.idle.reads.contains(&id)
    }

    /// Whether it is a deferred read whose result is previewed where it is used.
    pub fn is_previewed_read(&self, id: ChangeId) -> bool {
        // `--only` may hide the place.
        self.idle.previewed_reads.contains(&id) && self.only.admits_all()
    }

    /// Whether the folded diff gives it one line.
    pub fn is_one_line(&self, id: ChangeId) -> bool {
        self.is_idle(id) || self.is_previewed_read(id)
    }

    /// Whether a reader is told of it. A gate also hears of a policy that is only expected to stay.
    pub fn lists_policy(&self, policy: &PolicyChange) -> bool {
        policy.status != PolicyStatus::ExpectedSame && self.only.admits(&self.change(policy.change).address)
    }

    /// Whether the diff has this change or drift.
    pub fn lists(&self, change: &Change) -> bool {
        change.is_shown() && self.only.admits(&change.address)
    }

    pub fn listed_changes(&self) -> impl Iterator<Item = (ChangeId, &Change)> {
        self.shown_changes().filter(|(_, change)| self.lists(change))
    }

    /// Each with its position among all outputs.
    pub fn listed_outputs(&self) -> impl Iterator<Item = (usize, &Output)> {
        self.outputs.iter().enumerate().filter(|(_, output)| output.is_changed() && self.only.admits(&output.address()))
    }

    /// Each with its position among all deferred changes.
    pub fn listed_deferred(&self) -> impl Iterator<Item = (usize, &Deferred)> {
        self.deferred.iter().enumerate().filter(|(_, deferred)| self.only.admits(&deferred.change.address))
    }

    /// The number of changes, deferred changes and changed outputs that `only` hides.
    pub fn hidden(&self) -> usize {
        if self.only.admits_all() {
            return 0;
        }
        let all = self.shown_changes().count() + self.deferred.len() + self.changed_outputs().count();
        all - self.listed_changes().count() - self.listed_deferred().count() - self.listed_outputs().count()
    }

    /// The drift that matters to this plan, or all of it.
    pub fn listed_drift(&self, all: bool) -> impl Iterator<Item = (Owner, &Change)> {
        let listed = self
            .drift
            .iter()
            .enumerate()
            .filter(move |(_, one)| (one.relevant && !one.is_only_undone || all) && self.lists(&one.change));
        listed.map(|(index, drift)| (Owner::Drift(index), &drift.change))
    }

    pub fn changed_outputs(&self) -> impl Iterator<Item = &Output> {
        self.outputs.iter().filter(|output| output.is_changed())
    }

    pub fn failed_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.has_failed())
    }

    /// Whether an apply would do nothing to any resource or output.
    pub fn is_empty(&self) -> bool {
        self.shown_changes().next().is_none()
            && self.changed_outputs().next().is_none()
            && self.summary.invocations == 0
    }

    /// Whether it is a refresh-only plan with something to record.
    pub fn records_drift(&self) -> bool {
        self.refresh_only && self.drift.iter().any(|drift| drift.change.is_shown())
    }

    /// Whether a reviewer would want to hear of this plan.
    pub fn has_news(&self) -> bool {
        !self.is_empty()
            || self.errored
            || self.shortfall().is_some()
            || self.is_stale()
            || self.rules_edit.is_some()
            || !self.outcomes.side_effects.is_empty()
            || self.failed_checks().next().is_some()
            || self.drift.iter().any(|drift| drift.relevant && drift.change.is_shown())
    }

    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(".")
    }

    /// Whether planning it again, once the stacks that it reads are applied, may give another plan.
    pub fn is_stale(&self) -> bool {
        !self.stale_inputs.is_empty() || !self.unplanned.is_empty()
    }

    /// Starts a message about this plan.
    pub fn prefix(&self) -> String {
        self.label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default()
    }

    /// Why the plan is not the whole story, if it is not.
    pub fn shortfall(&self) -> Option<Shortfall> {
        let is_targeted = self.options.as_ref().is_some_and(PlanOptions::is_targeted);
        if self.missing.is_some() {
            None
        } else if self.errored && !self.obstacles.blocked.is_empty() {
            Some(Shortfall::Blocked)
        } else if self.errored {
            Some(Shortfall::Failed)
        } else if !self.deferred.is_empty() {
            Some(Shortfall::Deferred)
        } else if self.complete == Some(false) || !self.causes.left_out.is_empty() || is_targeted {
            Some(Shortfall::Targeted)
        } else {
            None
        }
    }

    /// The change that a finding is about. For a side effect, it is the one that causes it.
    pub fn change_of(&self, finding: &Finding) -> Option<ChangeId> {
        use Observation::*;
        match finding.observation {
            Destroy(id) | Needless(id) | Note(id, _) | UnrecognizedAction(id) | NotFromEdits(id) => Some(id),
            Policy(at) => Some(self.policies[at].change),
            Exposure(at) => Some(self.exposures[at].change),
            Failure(at) => Some(self.outcomes.failures[at].change),
            SideEffect(at) => self.outcomes.side_effects[at].cause.change,
            Unmanaged(at) => Some(self.outcomes.unmanaged[at].change()),
            _ => None,
        }
    }

    /// None for a finding about the plan as a whole.
    pub fn address_of(&self, finding: &Finding) -> Option<&Label> {
        match finding.observation {
            Observation::Blocked(at) => Some(&self.obstacles.blocked[at].address),
            Observation::UnknownProvider(at) => Some(&self.obstacles.providers[at].address),
            Observation::SideEffect(at) => Some(&self.outcomes.side_effects[at].victim.address),
            Observation::FailedCheck(at) => Some(&self.checks[at].address),
            Observation::Invocation(at) => Some(&self.invocations[at].address),
            Observation::StaleInput(at) => self.stale_inputs[at].through.first(),
            Observation::Moves(at) => Some(&self.causes.moves[at].blocks.first()?.from),
            Observation::DependsOnCost(at) => Some(&self.causes.depends_on_costs[at].holder),
            _ => Some(&self.change(self.change_of(finding)?).address),
        }
    }

    pub fn address(&self, owner: Owner) -> Cow<'_, str> {
        Cow::Borrowed(match owner {
            Owner::Change(id) => &self.change(id).address,
            Owner::Output(index) => return self.outputs[index].address().into(),
            Owner::Drift(index) => &self.drift[index].change.address,
            Owner::Deferred(index) => &self.deferred[index].change.address,
            Owner::Invocation(index) => &self.invocations[index].address,
        })
    }

    pub fn unknowns_of(&self, owner: Owner) -> &[Unknown] {
        &self.unknowns[self.unknown_positions(owner)]
    }

    pub fn unknown_ids_of(&self, owner: Owner) -> impl Iterator<Item = UnknownId> {
        self.unknown_positions(owner).map(UnknownId)
    }

    fn unknown_positions(&self, owner: Owner) -> std::ops::Range<usize> {
        match owner {
            Owner::Change(id) if self.explained => self.change(id).unknowns.clone(),
            _ => owner.positions_in(&self.unknowns, |unknown| unknown.owner),
        }
    }

    pub fn origin(&self, id: UnknownId) -> Option<&Origin> {
        self.unknowns.get(id.0).map(|unknown| &*unknown.origin)
    }
}

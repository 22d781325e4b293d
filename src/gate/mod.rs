//! Decides whether a plan may pass: by its findings, by the actions in it, or by a query of its JSON report.

mod query;

pub use query::Query;

use clap::ValueEnum;

use crate::input::plan::Action;
use crate::render::markdown::Trip;
use crate::report::{Change, Finding, FindingKind, Observation, OriginKind, Report, words};

const NOT_EXPLAINED: &str = "it cannot be checked with --no-explain";

/// What `--fail-on` can look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Condition {
    /// An object is destroyed, also as part of a replacement
    #[value(alias = "destroy")]
    Delete,
    /// An object is replaced
    Replace,
    /// An object is updated in place
    Update,
    /// An object is created, also as part of a replacement
    Create,
    /// An object leaves the state without being destroyed
    Forget,
    /// An object is imported
    Import,
    /// An object moves to another address
    Move,
    /// A data source is read only during the apply
    Read,
    /// An apply would do anything, if only to an output
    Change,
    /// An object has changed outside of Terraform
    Drift,
    /// A check or a condition has failed
    FailedCheck,
    /// The plan is targeted or defers changes, or a stack has no plan
    Incomplete,
    /// An object is replaced only because of unknown values that are forecast to stay
    Needless,
    /// A step of the apply will fail, or is expected to
    ApplyFailure,
    /// The apply deletes or alters an object that the plan shows otherwise, or is expected to
    SideEffect,
    /// Something is opened or widened to the internet, or cannot be shown not to be
    Exposure,
    /// A policy or binding allows more than before, or cannot be shown not to
    Grant,
    /// A change does not come from the edits since --base, or cannot be shown to
    Outside,
    /// A stack reads an output that another will change, or was planned on a mock or a default
    StaleInput,
}

/// The gates that `report` does not pass. Queries see only what it lists, so it must not be narrowed yet.
pub fn check(report: &Report, conditions: &[Condition], queries: &[Query]) -> Vec<Trip> {
    let mut trips = Vec::new();
    if report.errored && !(conditions.is_empty() && queries.is_empty()) {
        let culprits = vec![
            report
                .missing
                .as_ref()
                .map_or("planning failed, so its changes are partial", |it| words::gone(it.kind))
                .into(),
        ];
        trips.push(Trip { prefix: report.prefix(), gate: "an errored plan passes no gate".into(), culprits });
    }
    for condition in conditions {
        let name = condition.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        trips.push(Trip {
            prefix: report.prefix(),
            gate: format!("--fail-on {name}"),
            culprits: condition.culprits(report),
        });
    }
    for query in queries {
        trips.push(Trip {
            prefix: report.prefix(),
            gate: format!("--fail-if {query}"),
            culprits: query.culprits(report),
        });
    }
    trips.retain(|trip| !trip.culprits.is_empty());
    trips
}

/// How many unknown values may be hiding something from a query, since without source or a template there is no preview.
pub fn blind_spots(report: &Report) -> usize {
    let origins = report.unknowns.iter().map(|unknown| &unknown.origin);
    origins
        .filter(|of| of.kind != OriginKind::Provider && (of.location.is_none() || !of.certain) && of.preview.is_none())
        .count()
}

impl Condition {
    /// The kind of finding that trips it. None for a gate on the plan's own actions.
    fn finding_kind(self) -> Option<FindingKind> {
        Some(match self {
            Condition::FailedCheck => FindingKind::FailedCheck,
            Condition::Incomplete => FindingKind::Incomplete,
            Condition::Needless => FindingKind::Needless,
            Condition::ApplyFailure => FindingKind::ApplyFailure,
            Condition::SideEffect => FindingKind::SideEffect,
            Condition::Exposure => FindingKind::Exposure,
            Condition::Grant => FindingKind::Grant,
            Condition::Outside => FindingKind::Outside,
            Condition::StaleInput => FindingKind::StaleInput,
            _ => return None,
        })
    }

    fn culprits(self, report: &Report) -> Vec<String> {
        if let Some(reason) = self.why_not_asked(report) {
            return vec![reason.into()];
        }
        let Some(kind) = self.finding_kind() else { return self.culprits_among_actions(report) };
        // What blocks a plan is only the reason why it is incomplete.
        let is_culprit =
            |finding: &&Finding| finding.may_be(kind) && !matches!(finding.observation, Observation::Blocked(_));
        let mut findings: Vec<&Finding> = report.findings.iter().filter(is_culprit).collect();
        findings.sort_by_key(|finding| finding.observation);
        findings.into_iter().map(|finding| words::as_culprit(report, finding)).collect()
    }

    /// Where the flags kept us from looking for what trips it, an empty list of findings proves nothing.
    fn why_not_asked(self, report: &Report) -> Option<&'static str> {
        let changes_objects = || report.shown_changes().any(|(_, change)| change.action != Action::Read);
        match self {
            Condition::Needless | Condition::Grant | Condition::Exposure | Condition::ApplyFailure
                if !report.explained && !report.is_empty() =>
            {
                Some(NOT_EXPLAINED)
            }
            Condition::StaleInput | Condition::SideEffect if !report.explained => Some(NOT_EXPLAINED),
            Condition::Outside if report.blame.is_none() && changes_objects() => {
                Some("it cannot be checked without a --base to compare with")
            }
            _ => None,
        }
    }

    fn culprits_among_actions(self, report: &Report) -> Vec<String> {
        let drifted = report.drift.iter().map(|drift| &drift.change).filter(|change| change.is_shown());
        if self == Condition::Drift {
            return drifted.map(|change| change.address.to_string()).collect();
        }
        let changes = report.shown_changes().map(|(_, change)| change);
        let mut culprits: Vec<String> = changes.filter(|change| self.is_met_by(change)).map(describe).collect();
        if self == Condition::Change {
            culprits.extend(report.changed_outputs().map(|output| output.address()));
            if report.refresh_only {
                culprits.extend(drifted.map(|change| format!("{} (recorded in the state)", change.address)));
            }
            let invoked = report.invocations.iter().filter(|invocation| invocation.deferred.is_none());
            culprits.extend(invoked.map(|invocation| invocation.address.to_string()));
        }
        culprits
    }

    fn is_met_by(self, change: &Change) -> bool {
        let action = &change.action;
        match self {
            Condition::Import => change.import.is_some(),
            Condition::Move => change.previous_address.is_some(),
            // We cannot tell what it does, so we cannot let it pass.
            _ if matches!(action, Action::Other(_)) => true,
            Condition::Delete => action.destroys(),
            Condition::Replace => action.replaces(),
            Condition::Update => *action == Action::Update,
            Condition::Create => action.creates(),
            Condition::Forget => action.forgets(),
            Condition::Read => *action == Action::Read,
            // A gate that is not named above fails closed.
            _ => true,
        }
    }
}

fn describe(change: &Change) -> String {
    let remark = match &change.action {
        Action::Other(_) => " (unrecognized action)",
        action if action.replaces() => " (replaced)",
        _ => "",
    };
    change.object_name() + remark
}

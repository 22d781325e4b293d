//! Decides whether a plan may pass: by the kinds of change in it, or by a query of its JSON report.

mod query;

pub use query::Query;

use clap::ValueEnum;

use crate::input::notice::Notice;
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::render::markdown::Trip;
use crate::report::{Change, OriginKind, Report, words};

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
    fn culprits(self, report: &Report) -> Vec<String> {
        let changes = report.shown_changes().map(|(_, change)| change);
        let mut culprits: Vec<String> = changes.filter(|change| self.is_met_by(change)).map(describe).collect();
        match self {
            Condition::Change => {
                culprits.extend(report.changed_outputs().map(|output| output.address()));
                let recorded = report.drift.iter().filter(|drift| report.refresh_only && drift.change.is_shown());
                culprits.extend(recorded.map(|drift| format!("{} (recorded in the state)", drift.change.address)));
                let invoked = report.invocations.iter().filter(|invocation| invocation.deferred.is_none());
                culprits.extend(invoked.map(|invocation| invocation.address.to_string()));
            }
            Condition::Drift => {
                let drifted = report.drift.iter().filter(|drift| drift.change.is_shown());
                culprits.extend(drifted.map(|drift| drift.change.address.to_string()));
            }
            Condition::FailedCheck => culprits.extend(report.failed_checks().map(|check| check.address.to_string())),
            Condition::Incomplete => culprits.extend(report.warning().filter(|_| !report.errored).map(String::from)),
            // Neither can be told from the plan's diff alone.
            Condition::Needless | Condition::Grant if !report.explained => {
                culprits.extend((!report.is_empty()).then(|| "it cannot be checked with --no-explain".into()));
            }
            Condition::StaleInput => culprits.extend(stale_inputs(report)),
            Condition::Outside => culprits.extend(outside(report)),
            Condition::Needless => {
                let needless = report.shown_changes().filter(|(id, _)| report.forecasts.needless.contains_key(id));
                culprits.extend(needless.map(|(_, change)| change.object_name()));
            }
            Condition::Grant => {
                let granting = report.policies.iter().filter(|policy| policy.may_grant);
                culprits.extend(granting.map(|policy| words::policy(report, policy).to_string()));
                let unrecognized = report.changes.iter().filter(|change| matches!(change.action, Action::Other(_)));
                culprits.extend(unrecognized.map(describe));
            }
            _ => {}
        }
        culprits
    }

    fn is_met_by(self, change: &Change) -> bool {
        let action = &change.action;
        match self {
            Condition::Drift
            | Condition::FailedCheck
            | Condition::Incomplete
            | Condition::Needless
            | Condition::Grant
            | Condition::Outside
            | Condition::StaleInput => false,
            Condition::Import => change.import.is_some(),
            Condition::Move => change.previous_address.is_some(),
            Condition::Change => true,
            // We cannot tell what it does, so we cannot let it pass.
            _ if matches!(action, Action::Other(_)) => true,
            Condition::Delete => action.destroys(),
            Condition::Replace => action.replaces(),
            Condition::Update => *action == Action::Update,
            Condition::Create => action.creates(),
            Condition::Forget => action.forgets(),
            Condition::Read => *action == Action::Read,
        }
    }
}

/// A read changes nothing, so it does not count.
fn outside(report: &Report) -> Vec<String> {
    let mut changes = report.shown_changes().filter(|(_, change)| change.action != Action::Read).peekable();
    let Some(blame) = &report.blame else {
        return Vec::from_iter(changes.peek().map(|_| "it cannot be checked without a --base to compare with".into()));
    };
    let culprit = |(id, change): (_, &Change)| {
        let causes =
            Sentence::list(blame.outside_of(Owner::Change(id)).map(|cause| words::outside(cause).uncapitalised()));
        let causes = if causes.is_empty() {
            (!blame.is_complete(Owner::Change(id))).then(|| Sentence::of("not fully traced"))?
        } else {
            causes
        };
        Some(format!("{} ({causes})", change.object_name()))
    };
    changes.filter_map(culprit).collect()
}

fn stale_inputs(report: &Report) -> Vec<String> {
    if !report.explained {
        return vec!["it cannot be checked with --no-explain".into()];
    }
    let found = report.stale_inputs.iter().map(|input| words::stale_input(input).to_string());
    let unplanned = report.unplanned.iter().map(|label| format!("it reads {label}, which has no whole plan"));
    let unread = report.notices.iter().filter(|notice| matches!(notice, Notice::UnreadUnit { .. }));
    found.chain(unplanned).chain(unread.map(|_| "not all that it reads could be followed".into())).collect()
}

fn describe(change: &Change) -> String {
    let remark = match &change.action {
        Action::Other(_) => " (unrecognized action)",
        action if action.replaces() => " (replaced)",
        _ => "",
    };
    change.object_name() + remark
}

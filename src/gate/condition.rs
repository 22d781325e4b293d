//! The gates of `--fail-on`: what trips each, and when it cannot judge a plan, which trips it too.

use clap::ValueEnum;

use super::blind_spots;
use super::culprit::GateCulprit;
use crate::input::plan::{Action, Engine};
use crate::report::{Change, Finding, FindingKind, Observation, Report, words};

pub const NOT_EXPLAINED: &str = "it cannot be checked with --no-explain";

/// Earlier versions of Terraform leave drift out of a plan.
const FIRST_WITH_DRIFT: [u32; 3] = [0, 15, 4];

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
    /// An object is replaced only because of unknown values that are forecast to stay, or that have no forecast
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
    /// .tfplan-explain.toml differs from the base's, or cannot be compared with it
    ChangedRules,
}

impl Condition {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// Whether it is judged by names and values, which a mask can hide. The others go by the plan's actions and flags.
    pub fn reads_text(self) -> bool {
        self != Condition::Incomplete && self.finding_kind().is_some()
    }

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

    /// Empty for `ChangedRules`, which is about the whole run.
    pub fn culprits(self, report: &Report) -> Vec<GateCulprit> {
        if let Some(reason) = self.why_not_asked(report) {
            return vec![GateCulprit::unchecked(reason)];
        }
        let Some(kind) = self.finding_kind() else { return self.culprits_among_actions(report) };
        // What blocks a plan is only the reason why it is incomplete.
        let is_culprit =
            |finding: &&Finding| finding.may_be(kind) && !matches!(finding.observation, Observation::Blocked(_));
        let mut findings: Vec<&Finding> = report.findings.iter().filter(is_culprit).collect();
        findings.sort_by_key(|finding| finding.observation);
        let culprit = |it: &Finding| {
            GateCulprit::at(report.address_of(it).map(|address| &**address), words::as_culprit(report, it))
        };
        findings.into_iter().map(culprit).chain(self.undecided(report)).collect()
    }

    /// Where the flags or the plan's format kept us from looking for what trips it, to find nothing proves nothing.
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
            Condition::Incomplete
                if report.complete.is_none() && report.options.is_none() && report.shortfall().is_none() =>
            {
                Some(
                    "it cannot be checked, since this JSON does not say whether the plan is targeted. Pass the binary plan",
                )
            }
            Condition::Drift if lacks_drift(report) => {
                Some("it cannot be checked, since Terraform records drift only from version 0.15.4 on")
            }
            _ => None,
        }
    }

    /// The changes of which no finding tells, and which it cannot judge either.
    fn undecided(self, report: &Report) -> Vec<GateCulprit> {
        use Condition::*;
        let mut all = Vec::new();
        if matches!(self, Needless | ApplyFailure | SideEffect | Exposure) {
            let unrecognized = report.shown_changes().filter(|(_, change)| matches!(change.action, Action::Other(_)));
            all.extend(unrecognized.map(|(_, change)| describe(change)));
        }
        if self == Needless {
            for (id, change) in report.shown_changes() {
                let Some(unknown) = blind_spots::unforecast_forcing_value(report, id) else { continue };
                let reason = if unknown.origin.location.is_none() { " without source. Pass --source" } else { "" };
                let text =
                    format!("{} (cannot tell whether {} will change{reason})", change.object_name(), unknown.path);
                all.push(GateCulprit::at(Some(&change.address), text));
            }
        }
        if self == ApplyFailure {
            all.extend(blind_spots::changes_without_source(report));
        }
        all
    }

    fn culprits_among_actions(self, report: &Report) -> Vec<GateCulprit> {
        let named = |address: &str| GateCulprit::at(Some(address), address);
        match self {
            Condition::ChangedRules => return Vec::new(),
            Condition::Drift => {
                let drifted = report.drift.iter().filter(|drift| drift.is_changed_outside && drift.change.is_shown());
                return drifted.map(|drift| named(&drift.change.address)).collect();
            }
            _ => {}
        }
        let changes = report.shown_changes().map(|(_, change)| change);
        let mut culprits: Vec<GateCulprit> = changes.filter(|change| self.is_met_by(change)).map(describe).collect();
        if self == Condition::Change {
            culprits.extend(report.changed_outputs().map(|output| named(&output.address())));
            let recorded = report.drift.iter().map(|it| &it.change).filter(|it| report.refresh_only && it.is_shown());
            culprits.extend(
                recorded
                    .map(|it| GateCulprit::at(Some(&it.address), format!("{} (recorded in the state)", it.address))),
            );
            let invoked = report.invocations.iter().filter(|invocation| invocation.deferred.is_none());
            culprits.extend(invoked.map(|invocation| named(&invocation.address)));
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

fn describe(change: &Change) -> GateCulprit {
    let remark = match &change.action {
        Action::Other(_) => " (unrecognized action)",
        action if action.replaces() => " (replaced)",
        _ => "",
    };
    GateCulprit::at(Some(&change.address), change.object_name() + remark)
}

fn lacks_drift(report: &Report) -> bool {
    let Some(version) = report.version.as_ref().filter(|_| report.engine == Engine::Terraform) else { return false };
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
    report.drift.is_empty() && numbers.len() >= FIRST_WITH_DRIFT.len() && numbers[..] < FIRST_WITH_DRIFT[..]
}

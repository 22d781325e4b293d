//! Sorts a plan's findings into the sections of its overview, which the terminal, the comment and the page all show.
//!
//! A view says only in which order it wants the sections, and how it sets each. One that it does not name stands at
//! its [`Topic::Others`] as a plain list, so a new topic shows in every view without a change to any.

use std::collections::BTreeMap;

use super::finding::{Finding, FindingKind, Observation};
use super::model::Report;
use super::run::StackRow;
use super::words::{self, Explanation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// What a reader must know before the diff: that there is no plan, that it is stale, or what blocks it.
    Alerts,
    PartialPlan,
    ChangedRules,
    Failures,
    ExpectedFailures,
    SideEffects,
    ExpectedSideEffects,
    UnmanagedLosses,
    FailedChecks,
    LostSafeguards,
    RemovedAgain,
    Actions,
    Openings,
    Policies,
    UndoneDrift,
    Moves,
    DependsOnCosts,
    Notices,
    /// The flags and the workspace of the plan. It has no findings.
    HowPlanned,
    /// The tree of causes, or the edits. They show what is destroyed, needless or from outside, each under its cause.
    Causes,
    Edits,
    /// Stands for the topics from `ChangedRules` to `UnmanagedLosses`.
    Outcomes,
    /// Stands for each topic that a view's order lacks.
    Others,
}

pub struct OverviewSection<'a> {
    pub topic: Topic,
    /// In the order of the plan.
    pub findings: Vec<&'a Finding>,
    row: &'a StackRow<'a>,
}

/// A section for each topic of `order`, even if it has no findings.
pub fn overview<'a>(row: &'a StackRow<'a>, order: &[Topic]) -> Vec<OverviewSection<'a>> {
    let mut by_topic: BTreeMap<Topic, Vec<&Finding>> = BTreeMap::new();
    for finding in &row.report.findings {
        if let Some(topic) = topic_of(row.report, finding) {
            by_topic.entry(topic).or_default().push(finding);
        }
    }
    let unnamed = by_topic.keys().copied().filter(|topic| !order.contains(topic));
    let (outcomes, others): (Vec<Topic>, Vec<Topic>) = unnamed.partition(|topic| topic.is_outcome());
    let topics = order.iter().flat_map(|topic| match topic {
        Topic::Outcomes => &outcomes,
        Topic::Others => &others,
        _ => std::slice::from_ref(topic),
    });
    let section = |&topic: &Topic| {
        let mut findings = by_topic.remove(&topic).unwrap_or_default();
        findings.sort_by_key(|finding| finding.observation);
        OverviewSection { topic, findings, row }
    };
    topics.map(section).collect()
}

/// None for a finding that no section lists by itself.
fn topic_of(report: &Report, finding: &Finding) -> Option<Topic> {
    use Observation::*;
    Some(match finding.observation {
        NoPlan | Blocked(_) | UnknownProvider(_) | StaleInput(_) | UnplannedUpstream(_) => Topic::Alerts,
        PartialPlan => Topic::PartialPlan,
        Failure(_) if finding.certain => Topic::Failures,
        Failure(_) => Topic::ExpectedFailures,
        SideEffect(_) if finding.certain => Topic::SideEffects,
        SideEffect(_) => Topic::ExpectedSideEffects,
        Unmanaged(_) => Topic::UnmanagedLosses,
        FailedCheck(_) => Topic::FailedChecks,
        ChangedRules => Topic::ChangedRules,
        Exposure(_) => Topic::Openings,
        Note(..) if finding.kind == FindingKind::UndoneDrift => Topic::UndoneDrift,
        Note(..) if finding.kind == FindingKind::LostSafeguard => Topic::LostSafeguards,
        Note(..) if finding.kind == FindingKind::Advice => Topic::RemovedAgain,
        Invocation(_) => return report.explained.then_some(Topic::Actions),
        Policy(at) if report.lists_policy(&report.policies[at]) => Topic::Policies,
        Notice(_) => Topic::Notices,
        Moves(_) => Topic::Moves,
        DependsOnCost(_) => Topic::DependsOnCosts,
        Policy(_) | Note(..) | Destroy(_) | Needless(_) | NotFromEdits(_) | UnrecognizedAction(_) => return None,
    })
}

impl Topic {
    /// Whether it says what the apply does besides the plan. These lead every view.
    pub fn is_outcome(self) -> bool {
        (Topic::ChangedRules..=Topic::UnmanagedLosses).contains(&self)
    }

    pub fn title(self) -> &'static str {
        match self {
            Topic::Failures => "Will fail",
            Topic::ExpectedFailures => "Expected to fail",
            Topic::SideEffects => "Lost or altered, though the plan does not show it",
            Topic::ExpectedSideEffects => "Expected to be lost or altered, though the plan does not show it",
            Topic::UnmanagedLosses => "Not managed by Terraform",
            Topic::FailedChecks => "Failed checks",
            Topic::LostSafeguards => "Safeguards that do not hold",
            Topic::RemovedAgain => "Created again, but not for long",
            Topic::Actions => "Actions that will run",
            Topic::Openings => "Open to the internet",
            Topic::ChangedRules => "The checks themselves are changed",
            Topic::Policies => "Policies",
            Topic::UndoneDrift => "Drift that is undone",
            Topic::DependsOnCosts => "Why so much is unknown",
            _ => "",
        }
    }
}

impl OverviewSection<'_> {
    /// One for each finding, except that like alerts and like notes are told together. They are worded only as they are taken.
    pub fn entries(&self) -> Box<dyn ExactSizeIterator<Item = Explanation> + '_> {
        let report = self.row.report;
        match self.topic {
            Topic::Alerts => Box::new(words::alerts(self.row, &self.findings).into_iter()),
            Topic::LostSafeguards | Topic::RemovedAgain => {
                let entries = self.findings.iter().map(|finding| words::finding(report, finding));
                Box::new(words::told_once(entries).into_iter())
            }
            Topic::SideEffects | Topic::ExpectedSideEffects => {
                let effects =
                    report.outcomes.side_effects.iter().filter(|it| it.certain == (self.topic == Topic::SideEffects));
                Box::new(words::side_effects(report, &effects.collect::<Vec<_>>()).into_iter())
            }
            Topic::UnmanagedLosses => Box::new(words::unmanaged_losses(report).into_iter()),
            Topic::HowPlanned => Box::new(words::how_planned(report).into_iter()),
            _ => Box::new(self.findings.iter().map(|finding| words::finding(report, finding))),
        }
    }
}

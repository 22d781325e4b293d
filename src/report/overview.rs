//! Sorts a plan's findings and changes into the sections of its first screen, the worst first.
//!
//! The terminal, the comment and the page all show these sections in this order, and only set them in their own way. So
//! a new [`Topic`] shows in every view without a change to any.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::finding::{Finding, FindingKind, Observation};
use super::limits::{MAX_OPEN_ADVICE, MAX_OPEN_HARMS};
use super::model::Report;
use super::run::StackRow;
use super::words::{self, Explanation, Room};

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    ChangedRules,
    /// What a reader must know before the diff: that there is no plan, that it is stale, or what blocks it.
    Alerts,
    PartialPlan,
    /// The flags and the workspace of the plan.
    HowPlanned,
    Failures,
    ExpectedFailures,
    SideEffects,
    ExpectedSideEffects,
    FailedChecks,
    /// Each destroy and replacement, under the one that it follows from.
    Losses,
    UnmanagedLosses,
    LostSafeguards,
    /// What is opened to the internet, and who may now do what.
    Access,
    Actions,
    RemovedAgain,
    OtherChanges,
    /// The other changes that no edit causes.
    Outside,
    NotChecked,
    DependsOnCosts,
    Moves,
    Notices,
}

pub struct OverviewSection<'a> {
    pub topic: Topic,
    pub findings: Vec<&'a Finding>,
    /// The entries that are not worded from one finding each. They follow those that are.
    worded: Arc<[Explanation]>,
    /// The entries that list changes, as far as there is room. They come last.
    changes: Vec<Explanation>,
    /// A section on harm stands before it.
    follows_harm: bool,
    report: &'a Report,
}

/// The sections that have something to say. `room` is how much of the changes they list.
pub fn overview<'a>(row: &'a StackRow<'a>, room: &Room) -> Vec<OverviewSection<'a>> {
    let report = row.report;
    let mut by_topic: BTreeMap<Topic, (Vec<&Finding>, Vec<Explanation>)> = BTreeMap::new();
    // That several stacks have this plan is an alert without a finding.
    by_topic.entry(Topic::Alerts).or_default();
    let mut unchecked = Vec::new();
    for finding in &report.findings {
        let Some(topic) = topic_of(report, finding) else { continue };
        // Unless there is room for all, like policies share an entry.
        let policy = match finding.observation {
            Observation::Policy(at) if !room.is_all() => Some(&report.policies[at]),
            _ => None,
        };
        match policy {
            Some(policy) if policy.only_follows_replacement && finding.kind == FindingKind::Policy => {}
            // The other end of a move tells it.
            Some(policy) if finding.kind == FindingKind::Policy && policy.only_moves_away() => {}
            Some(policy) if topic == Topic::NotChecked && policy.gains.is_empty() && policy.doubt.is_some() => {
                unchecked.push(policy)
            }
            _ => by_topic.entry(topic).or_default().0.push(finding),
        }
    }
    for (topic, (findings, worded)) in &mut by_topic {
        if let Some(together) = told_together(*topic, row, findings) {
            (*findings, *worded) = (Vec::new(), together);
        }
    }
    let following = if room.is_all() { None } else { words::following_policies(report) };
    let others = [
        (Topic::HowPlanned, words::how_planned(report)),
        (Topic::Access, Vec::from_iter(following.map(Explanation::from))),
        (Topic::NotChecked, words::unchecked_policies(report, &unchecked)),
    ];
    for (topic, entries) in others {
        by_topic.entry(topic).or_default().1.extend(entries);
    }
    let mut changes = changes_by_topic(report, room);
    by_topic.retain(|_, (findings, worded)| !findings.is_empty() || !worded.is_empty());
    changes.keys().for_each(|topic| _ = by_topic.entry(*topic).or_default());
    let follows_harm = by_topic.keys().any(|topic| (Topic::Failures..Topic::OtherChanges).contains(topic));
    let section = |(topic, (findings, worded)): (Topic, (_, Vec<Explanation>))| {
        let changes = changes.remove(&topic).unwrap_or_default();
        OverviewSection { topic, findings, worded: worded.into(), changes, follows_harm, report }
    };
    by_topic.into_iter().map(section).collect()
}

/// The same sections with more or less of the changes. The findings stay as they are.
pub fn with_room<'a>(sections: &[OverviewSection<'a>], room: &Room) -> Vec<OverviewSection<'a>> {
    let mut changes = sections.first().map(|first| changes_by_topic(first.report, room)).unwrap_or_default();
    let resize = |section: &OverviewSection<'a>| OverviewSection {
        findings: section.findings.clone(),
        worded: section.worded.clone(),
        changes: changes.remove(&section.topic).unwrap_or_default(),
        ..*section
    };
    sections.iter().map(resize).collect()
}

fn changes_by_topic(report: &Report, room: &Room) -> BTreeMap<Topic, Vec<Explanation>> {
    let changes = words::changes(report, room);
    let lists = [
        (Topic::Losses, changes.losses),
        (Topic::OtherChanges, changes.others),
        (Topic::Outside, changes.outside),
        (Topic::NotChecked, changes.untraced),
    ];
    lists.into_iter().filter(|(_, entries)| !entries.is_empty()).collect()
}

/// None for a finding that the list of changes tells, or that the diff does.
fn topic_of(report: &Report, finding: &Finding) -> Option<Topic> {
    use Observation::*;
    Some(match finding.observation {
        ChangedRules => Topic::ChangedRules,
        NoPlan | Blocked(_) | UnknownProvider(_) | StaleInput(_) | UnplannedUpstream(_) => Topic::Alerts,
        PartialPlan => Topic::PartialPlan,
        Failure(_) if finding.certain => Topic::Failures,
        Failure(_) => Topic::ExpectedFailures,
        SideEffect(_) if finding.certain => Topic::SideEffects,
        SideEffect(_) => Topic::ExpectedSideEffects,
        Unmanaged(_) => Topic::UnmanagedLosses,
        FailedCheck(_) => Topic::FailedChecks,
        Note(..) if finding.kind == FindingKind::LostSafeguard => Topic::LostSafeguards,
        Note(..) if finding.kind == FindingKind::Advice => Topic::RemovedAgain,
        Invocation(_) if report.explained => Topic::Actions,
        Policy(at) if !report.lists_policy(&report.policies[at]) => return None,
        Exposure(_) | Policy(_) if finding.kind == FindingKind::NotChecked => Topic::NotChecked,
        Exposure(_) | Policy(_) => Topic::Access,
        Notice(_) => Topic::Notices,
        Moves(_) => Topic::Moves,
        DependsOnCost(_) => Topic::DependsOnCosts,
        Invocation(_) | Note(..) | Destroy(_) | Needless(_) | NotFromEdits(_) | UnrecognizedAction(_) => return None,
    })
}

/// The entries of a topic whose like findings share one.
fn told_together(topic: Topic, row: &StackRow, findings: &mut [&Finding]) -> Option<Vec<Explanation>> {
    let report = row.report;
    Some(match topic {
        Topic::Alerts => {
            findings.sort_by_key(|finding| finding.observation);
            words::alerts(row, findings)
        }
        Topic::SideEffects | Topic::ExpectedSideEffects => {
            let effects = report.outcomes.side_effects.iter().filter(|it| it.certain == (topic == Topic::SideEffects));
            words::side_effects(report, &effects.collect::<Vec<_>>())
        }
        Topic::UnmanagedLosses => words::unmanaged_losses(report),
        Topic::LostSafeguards | Topic::RemovedAgain => {
            words::told_once(findings.iter().map(|finding| words::finding(report, finding)))
        }
        _ => return None,
    })
}

impl Topic {
    /// Whether it tells of harm, so that a view which must cut keeps it longest.
    pub fn is_harm(self) -> bool {
        self <= Topic::Access
    }
}

impl OverviewSection<'_> {
    pub fn title(&self) -> &'static str {
        let actions = &self.report.summary.actions;
        match self.topic {
            Topic::ChangedRules if self.findings.iter().any(|it| it.certain) => "The checks themselves are changed",
            Topic::ChangedRules => "The checks themselves may be changed",
            Topic::Failures => "Will fail",
            Topic::ExpectedFailures => "Expected to fail",
            Topic::SideEffects => "Lost or altered, though the plan does not show it",
            Topic::ExpectedSideEffects => "Expected to be lost or altered, though the plan does not show it",
            Topic::FailedChecks => "Failed checks",
            Topic::Losses if actions.replacements == 0 => "Destroyed",
            Topic::Losses if actions.destroys == 0 => "Replaced (destroyed and created again)",
            Topic::Losses => "Destroyed, or replaced (destroyed and created again)",
            Topic::UnmanagedLosses => "Also removed, though Terraform does not manage it",
            Topic::LostSafeguards => "Safeguards that do not hold",
            Topic::Access => "Access",
            Topic::Actions => "Actions that will run",
            Topic::RemovedAgain => "Created again, but not for long",
            Topic::OtherChanges if self.follows_harm => "Other changes",
            Topic::OtherChanges => "Changes",
            Topic::Outside => "Not from this pull request",
            Topic::NotChecked => "Not checked",
            Topic::DependsOnCosts => "Why some values are known only after apply",
            Topic::Alerts | Topic::PartialPlan | Topic::HowPlanned | Topic::Moves | Topic::Notices => "",
        }
    }

    /// The changes of a plan that does no harm stand right under the headline.
    pub fn is_untitled(&self) -> bool {
        self.topic == Topic::OtherChanges && !self.follows_harm
    }

    pub fn count(&self) -> usize {
        self.findings.len() + self.worded.len() + self.changes.len()
    }

    /// How many entries stand open. A view folds the others, or counts them.
    pub fn open_entries(&self) -> usize {
        match self.topic {
            // The room has limited these.
            Topic::Losses | Topic::OtherChanges | Topic::Outside => usize::MAX,
            topic if topic.is_harm() => MAX_OPEN_HARMS,
            _ => MAX_OPEN_ADVICE,
        }
    }

    /// That of a single finding is worded only now.
    pub fn entry(&self, at: usize) -> Explanation {
        if let Some(finding) = self.findings.get(at) {
            return words::finding(self.report, finding);
        }
        let at = at - self.findings.len();
        self.worded.get(at).unwrap_or_else(|| &self.changes[at - self.worded.len()]).clone()
    }

    pub fn entries(&self) -> impl Iterator<Item = Explanation> {
        (0..self.count()).map(|at| self.entry(at))
    }
}

//! All the stacks of a run: the rows of their table, and which stack reads which.

use foldhash::HashMap;

use super::finding::{Finding, FindingKind};
use super::model::Report;
use crate::explain::stacks::StaleInput;

pub struct Run<'a> {
    pub reports: &'a [Report],
    /// The worst first.
    pub rows: Vec<StackRow<'a>>,
    /// By the label of the stack that they read.
    pub(super) readers: HashMap<&'a str, Vec<(&'a Report, &'a StaleInput)>>,
}

/// One stack, or several with the same plan.
pub struct StackRow<'a> {
    pub report: &'a Report,
    /// That report's position in the run.
    pub position: usize,
    pub others: Vec<&'a Report>,
    /// If it stands apart from many stacks with the same resources: the first of those, and how many they are.
    pub differs_from: Option<(&'a Report, usize)>,
}

impl<'a> Run<'a> {
    /// Whether there is anything to sum up.
    pub fn is_several(&self) -> bool {
        self.reports.len() > 1
    }

    /// The stale inputs that are outputs of this stack, each with its own stack.
    pub fn readers(&self, report: &Report) -> &[(&'a Report, &'a StaleInput)] {
        self.readers.get(report.name()).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, label: &str) -> Option<&'a Report> {
        self.reports.iter().find(|report| report.name() == label)
    }
}

impl StackRow<'_> {
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        std::iter::once(self.report).chain(self.others.iter().copied())
    }
}

/// The findings that set a stack apart from others, the worst first. Advice and notices do not, and changed rules are
/// those of the whole run.
pub(super) fn ranking_findings(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| match finding.kind {
        FindingKind::ChangedRules | FindingKind::Policy | FindingKind::Advice => false,
        FindingKind::NotChecked => finding.question.is_some(),
        _ => true,
    })
}

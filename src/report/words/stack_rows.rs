//! The rows of the table of stacks.

use super::findings::finding;
use super::policies::gains;
use super::stacks::{names, then};
use super::verdict::verdict;
use crate::input::plan::Owner;
use crate::redact::sentence::{Phrase, Sentence};
use crate::report::run::ranking_findings;
use crate::report::{Finding, FindingKind, Observation, Report, Run, StackRow};

pub struct RowCells {
    pub names: Sentence,
    pub plan: Sentence,
    /// Its worst findings, and what follows from the other stacks and for them.
    pub then: Vec<Sentence>,
}

impl RowCells {
    pub fn in_columns(self) -> [Sentence; 3] {
        [self.names, self.plan, Sentence::joined(self.then, "; ")]
    }
}

pub fn row(run: &Run, row: &StackRow) -> RowCells {
    let report = row.report;
    let each = if row.others.is_empty() || report.is_empty() { "" } else { ", in each" };
    let plan = Sentence::of(verdict(&[report]) + each).uncapitalised().to_string();
    let is_grave = report.errored || report.summary.destroyed() > 0;
    let odd = row.differs_from.map(|(first, count)| {
        Sentence::default().strong(format!("differs from {count} similar stacks")).words(" such as ").code(first.name())
    });
    let plan = if is_grave { Sentence::default().strong(plan) } else { Sentence::of(plan) };
    RowCells { names: names(row), plan, then: harms(report).into_iter().chain(odd).chain(then(run, report)).collect() }
}

/// The worst kind of finding, and any new access, which no count of changes hints at.
fn harms(report: &Report) -> Vec<Sentence> {
    use FindingKind::{Exposure, FailedPlan, Grant, Incomplete, StaleInput};
    // The rest of the row tells of these.
    let is_told = |it: &Finding| [FailedPlan, Incomplete, StaleInput].iter().any(|kind| it.may_be(*kind));
    let findings: Vec<&Finding> = ranking_findings(report).filter(|it| !is_told(it)).collect();
    let kinds = findings.chunk_by(|a, b| a.kind == b.kind).enumerate();
    let named = kinds.filter(|(at, alike)| *at == 0 || matches!(alike[0].kind, Exposure | Grant));
    named.map(|(_, alike)| harm(report, alike)).collect()
}

/// A line for what opens to the internet, and one for what is granted.
pub fn new_access(report: &Report) -> Vec<Sentence> {
    let findings = ranking_findings(report).filter(|it| matches!(it.kind, FindingKind::Exposure | FindingKind::Grant));
    Vec::from_iter(findings).chunk_by(|a, b| a.kind == b.kind).map(|alike| harm(report, alike)).collect()
}

/// The first of some findings of one kind, and a count of the others.
fn harm(report: &Report, alike: &[&Finding]) -> Sentence {
    if alike[0].kind == FindingKind::Grant {
        let mut changes = Vec::from_iter(alike.iter().filter_map(|it| report.change_of(it)));
        changes.dedup();
        let (subject, verb) = match changes[..] {
            [only] => (Sentence::of_code(&report.change(only).address), "grants"),
            _ => (Sentence::of(format!("{} resources", changes.len())), "grant"),
        };
        let owners = Vec::from_iter(changes.into_iter().map(Owner::Change));
        return subject.words(" ").strong(verb).words(" ").then(gains(report, &owners));
    }
    let first = alike.iter().find(|it| it.certain).unwrap_or(&alike[0]);
    let mut text = finding(report, first).headline.uncapitalised();
    if let Some(Phrase::Words(end)) = text.0.last_mut() {
        end.truncate(end.trim_end_matches('.').len());
    }
    if matches!(first.observation, Observation::NotFromEdits(_)) {
        text = Sentence::of("not shown to come from the edits: ").then(text);
    }
    match alike.len() - 1 {
        0 => text,
        more if first.kind == FindingKind::Destroy => text.words(format!(" (and {more} more destroyed or replaced)")),
        more => text.words(format!(" (and {more} more of this kind)")),
    }
}

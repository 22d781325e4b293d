//! Folds the stacks that have the same plan into one row, and points out the one that differs from many like it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::change::Change;
use super::finding::{Finding, FindingKind, Observation};
use super::grouping::{MIN_GROUP, grouped};
use super::limits::MAX_MODELS;
use super::model::Report;
use super::run::{Run, StackRow, ranking_findings};
use super::words;
use crate::base::address::without_keys;
use crate::base::providers::about_type;
use crate::input::plan::Owner;
use crate::redact::Redacted;
use crate::report::diff::{self, DiffSide};

impl<'a> Run<'a> {
    /// With `is_full`, each stack stands alone.
    pub fn new(reports: &'a [Report], is_full: bool) -> Self {
        let mut run = Run { reports, rows: Vec::new(), readers: HashMap::default() };
        for report in reports {
            for input in &report.stale_inputs {
                run.readers.entry(&input.upstream).or_default().push((report, input));
            }
        }
        let may_group = reports.len() >= MIN_GROUP && !is_full;
        let likenesses: Vec<_> = reports.iter().map(|it| if may_group { run.likeness(it) } else { None }).collect();
        let odd = odd_stacks(reports, &grouped(&likenesses));
        // Two stacks with one plan may still differ from different groups.
        let keys =
            likenesses.iter().enumerate().map(|(at, likeness)| Some(((*likeness)?, odd.get(&at).map(|it| it.0))));
        for group in grouped(&Vec::from_iter(keys)) {
            let stacks_in_row = if group.len() >= MIN_GROUP { group.len() } else { 1 };
            run.rows.extend(group.chunks(stacks_in_row).map(|positions| StackRow {
                report: &reports[positions[0]],
                position: positions[0],
                others: positions[1..].iter().map(|at| &reports[*at]).collect(),
                differs_from: odd.get(&positions[0]).map(|(first, count)| (&reports[*first], *count)),
            }));
        }
        run.rows.sort_by_key(rank);
        run
    }

    /// A hash that is equal for stacks with the same plan. None for one that must not be folded with others.
    fn likeness(&self, report: &Report) -> Option<u64> {
        let is_plain = report.explained
            && report.shortfall().is_none()
            && report.listed_drift(false).next().is_none()
            && report.failed_checks().next().is_none()
            && report.invocations.is_empty()
            && !report.outcomes.has_harm();
        if !is_plain {
            return None;
        }
        let hasher = &mut FixedState::default().build_hasher();
        report.missing.as_ref().map(|missing| (missing.kind, &missing.reason, &missing.after)).hash(hasher);
        (words::then(self, report), words::options(report)).hash(hasher);
        // The row names the findings of its first stack.
        for finding in ranking_findings(report).filter(|finding| finding.kind <= FindingKind::Grant) {
            (discriminant(&finding.kind), finding.certain, report.address_of(finding)).hash(hasher);
        }
        report.notices.iter().for_each(|notice| discriminant(notice).hash(hasher));
        for effect in report.effects.by_owner.values() {
            // A fold says that the stacks do the same, and it would tell that their secrets are equal.
            if effect.whole.is_blind || effect.whole.hash.has_secret() {
                return None;
            }
            effect.whole.hash.hash(hasher);
        }
        for (id, change) in report.shown_changes() {
            (&change.address, &change.previous_address, &change.replace_paths, change.action.steps()).hash(hasher);
            (change.reason.as_ref().map(discriminant), change.import.as_ref().map(|it| &it.id)).hash(hasher);
            report.blame.iter().flat_map(|blame| blame.outside_of(Owner::Change(id))).for_each(|it| it.hash(hasher));
            report.hash_stand_ins(&change.stand_ins, hasher);
            hash_change(report, change, hasher)?;
        }
        for output in report.changed_outputs() {
            output.name.hash(hasher);
            report.hash_stand_ins(&output.stand_ins, hasher);
            hash_output_or_argument(report, Some(&output.before), Some(&output.after), hasher)?;
        }
        Some(hasher.finish())
    }
}

/// Sorts the worst row first: by its worst finding, then by its next worst, and so on.
fn rank(row: &StackRow) -> impl Ord + use<> {
    let report = row.report;
    let is_skipped = report.missing.as_ref().is_some_and(|missing| missing.after.is_some());
    // The number orders findings of one kind.
    let weight = |finding: &Finding| match finding.observation {
        Observation::Destroy(id) => (finding.kind, u8::from(!report.change(id).loses_data())),
        Observation::StaleInput(at) if report.stale_inputs[at].may_destroy() => (FindingKind::Destroy, 2),
        Observation::StaleInput(at) => (finding.kind, u8::from(report.stale_inputs[at].is_stand_in())),
        _ => (finding.kind, u8::from(is_skipped || !finding.certain)),
    };
    let mut weights: BTreeSet<_> = ranking_findings(report).map(weight).collect();
    // It ends every list, so that a stack with a further finding comes before one without.
    weights.insert((FindingKind::Advice, u8::MAX));
    (weights, row.differs_from.is_none(), !report.has_news(), report.missing.is_some())
}

/// For each stack that differs from a group of similar ones: the first of that group, and its size.
fn odd_stacks(reports: &[Report], groups: &[Vec<usize>]) -> HashMap<usize, (usize, usize)> {
    let mut models: Vec<_> =
        groups.iter().filter(|all| all.len() >= MIN_GROUP && !reports[all[0]].is_empty()).collect();
    let mut odd = HashMap::default();
    if models.is_empty() {
        return odd;
    }
    models.sort_by_key(|all| (std::cmp::Reverse(all.len()), reports[all[0]].name()));
    let declarations = |report: &Report| report.changes.iter().map(|change| without_keys(&change.address)).collect();
    let declared: Vec<BTreeSet<String>> = reports.iter().map(declarations).collect();
    for model in models.into_iter().take(MAX_MODELS) {
        let its = &declared[model[0]];
        let shares_most = |at: &usize| 2 * declared[*at].intersection(its).count() > declared[*at].len().max(its.len());
        let others = (0..reports.len()).filter(|at| model.binary_search(at).is_err() && !reports[*at].errored);
        let (unchanged, changed): (Vec<_>, Vec<_>) = others.filter(shares_most).partition(|at| reports[*at].is_empty());
        // A stack stands out only if there are few like it. That one has no changes is less telling.
        let mut standing_out = Vec::new();
        if MIN_GROUP * (changed.len() + unchanged.len()) <= model.len() {
            standing_out.extend(unchanged);
        }
        if changed.len() < model.len() {
            standing_out.extend(changed);
        }
        for at in standing_out {
            odd.entry(at).or_insert((model[0], model.len()));
        }
    }
    odd
}

/// What is destroyed may differ from stack to stack, and so may the copies that the provider makes.
fn hash_change(report: &Report, change: &Change, hasher: &mut impl Hasher) -> Option<()> {
    let knowledge = about_type(change.mode, &change.type_name);
    let mut entries = diff::zip_entries(Some(&change.before), Some(&change.after));
    entries.try_for_each(|(name, old, new)| match new {
        _ if change.action.removes() || old == new => Some(()),
        Some(Redacted::Unknown(_)) if knowledge.mirrored_by(name).is_some() => Some(()),
        _ => {
            name.hash(hasher);
            hash_output_or_argument(report, old, new, hasher)
        }
    })
}

/// An unknown value counts by its preview, and not by what it replaces.
fn hash_output_or_argument(report: &Report, old: DiffSide, new: DiffSide, hasher: &mut impl Hasher) -> Option<()> {
    let Some(Redacted::Unknown(id)) = new else { return report.hash_difference(old, new, hasher) };
    let origin = report.origin(*id)?;
    origin.sources.iter().for_each(|source| (&source.attribute.address, &source.attribute.path).hash(hasher));
    report.forecasts.unknowns.get(id).map(|forecast| forecast.outcome).hash(hasher);
    match &origin.preview {
        Some(preview @ (Redacted::Object(_) | Redacted::List(_))) => report.hash_difference(old, Some(preview), hasher),
        preview => report.hash_difference(None, preview.as_ref(), hasher),
    }
}

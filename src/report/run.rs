//! All the stacks of a run: which come first, which change alike, and which reads which.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::alike::MIN_GROUP;
use super::change::Change;
use super::model::Report;
use super::words;
use crate::base::address::without_keys;
use crate::base::providers::about_type;
use crate::explain::stacks::StaleInput;
use crate::input::plan::Owner;
use crate::redact::Redacted;
use crate::report::diff::{self, DiffSide};

/// Stacks are compared with this many of the largest groups.
const MAX_MODELS: usize = 20;

pub struct Run<'a> {
    pub reports: &'a [Report],
    /// The worst first.
    pub rows: Vec<StackRow<'a>>,
    /// By the label of the stack that they read.
    readers: HashMap<&'a str, Vec<(&'a Report, &'a StaleInput)>>,
}

/// One stack, or several with the same plan.
pub struct StackRow<'a> {
    pub report: &'a Report,
    pub others: Vec<&'a Report>,
    /// If it stands apart from many stacks with the same resources: the first of those, and how many they are.
    pub differs_from: Option<(&'a Report, usize)>,
}

impl<'a> Run<'a> {
    /// With `is_full`, each stack stands alone.
    pub fn new(reports: &'a [Report], is_full: bool) -> Self {
        let mut run = Run { reports, rows: Vec::new(), readers: HashMap::default() };
        for report in reports {
            report.stale_inputs.iter().for_each(|it| run.readers.entry(&it.upstream).or_default().push((report, it)));
        }
        let may_group = reports.len() >= MIN_GROUP && !is_full;
        let keys: Vec<Option<u64>> = reports.iter().map(|it| may_group.then(|| run.key(it)).flatten()).collect();
        let mut groups: HashMap<u64, Vec<&Report>> = HashMap::default();
        for (key, report) in keys.iter().zip(reports) {
            key.iter().for_each(|key| groups.entry(*key).or_default().push(report));
        }
        let mut models: Vec<_> = groups.values().filter(|all| all.len() >= MIN_GROUP && !all[0].is_empty()).collect();
        models.sort_by_key(|all| (std::cmp::Reverse(all.len()), all[0].name()));
        let declared: Vec<_> = reports.iter().filter(|_| !models.is_empty()).map(declarations).collect();
        let mut odd: HashMap<usize, (&Report, usize)> = HashMap::default();
        for model in models.into_iter().take(MAX_MODELS) {
            odd_ones(reports, &declared, model).for_each(|at| _ = odd.entry(at).or_insert((model[0], model.len())));
        }

        let mut alike: Vec<StackRow> = Vec::new();
        let mut positions = HashMap::default();
        for (at, (key, report)) in keys.iter().zip(reports).enumerate() {
            let differs_from = odd.get(&at).copied();
            let place =
                key.map(|key| *positions.entry((key, differs_from.map(|it| it.0.name()))).or_insert(alike.len()));
            match place.and_then(|at| alike.get_mut(at)) {
                Some(row) => row.others.push(report),
                None => alike.push(StackRow { report, others: Vec::new(), differs_from }),
            }
        }
        for mut row in alike {
            let few = if row.others.len() + 1 < MIN_GROUP { std::mem::take(&mut row.others) } else { Vec::new() };
            let differs_from = row.differs_from;
            run.rows.push(row);
            run.rows.extend(few.into_iter().map(|report| StackRow { report, others: Vec::new(), differs_from }));
        }
        run.rows.sort_by_key(StackRow::rank);
        run
    }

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

    /// Equal for stacks of which the same can be said. None for one that must be seen for itself.
    fn key(&self, report: &Report) -> Option<u64> {
        let is_plain = report.explained
            && report.warning().is_none()
            && report.listed_drift(false).next().is_none()
            && report.failed_checks().next().is_none()
            && report.invocations.is_empty();
        let hasher = &mut Some(FixedState::default().build_hasher()).filter(|_| is_plain)?;
        report.missing.as_ref().map(|missing| (missing.kind, &missing.reason, &missing.after)).hash(hasher);
        (words::then(self, report), words::options(report)).hash(hasher);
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
            report.feed_stand_ins(&change.stand_ins, hasher);
            feed_change(report, change, hasher)?;
        }
        for output in report.changed_outputs() {
            output.name.hash(hasher);
            report.feed_stand_ins(&output.stand_ins, hasher);
            feed(report, Some(&output.before), Some(&output.after), hasher)?;
        }
        Some(hasher.finish())
    }
}

impl StackRow<'_> {
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        std::iter::once(self.report).chain(self.others.iter().copied())
    }

    fn rank(&self) -> impl Ord + use<> {
        let report = self.report;
        let is_skipped = report.missing.as_ref().is_some_and(|missing| missing.after.is_some());
        let is_sure = report.stale_inputs.iter().any(|input| !input.is_stand_in());
        let worst = [report.errored, report.summary.destroyed() > 0, is_sure, report.is_stale()];
        let others = [self.differs_from.is_some(), report.has_news(), report.missing.is_none()];
        (
            worst.iter().chain(&others).position(|is_so| *is_so).unwrap_or(usize::MAX),
            is_skipped,
            self.differs_from.is_none(),
        )
    }
}

/// The resources that a stack declares, whether they change or not.
fn declarations(report: &Report) -> BTreeSet<String> {
    report.changes.iter().map(|change| without_keys(&change.address)).collect()
}

/// The positions of the stacks that share most of their resources with a group, if they are few beside it.
fn odd_ones(reports: &[Report], declared: &[BTreeSet<String>], group: &[&Report]) -> impl Iterator<Item = usize> {
    let members: BTreeSet<usize> = group.iter().filter_map(|report| reports.element_offset(report)).collect();
    let its = &declared[members.first().copied().unwrap_or_default()];
    let is_similar = |at: &usize| 2 * declared[*at].intersection(its).count() > declared[*at].len().max(its.len());
    let others = (0..reports.len()).filter(|at| !members.contains(at) && !reports[*at].errored).filter(is_similar);
    let (unchanged, changed): (Vec<_>, Vec<_>) = others.partition(|at| reports[*at].is_empty());
    let are_few = [changed.len() < group.len(), MIN_GROUP * (changed.len() + unchanged.len()) <= group.len()];
    [changed, unchanged].into_iter().zip(are_few).filter(|(_, are_few)| *are_few).flat_map(|(positions, _)| positions)
}

/// What is destroyed may differ from stack to stack, and so may the copies that the provider makes.
fn feed_change(report: &Report, change: &Change, hasher: &mut impl Hasher) -> Option<()> {
    let knowledge = about_type(change.mode, &change.type_name);
    let mut entries = diff::zip_entries(Some(&change.before), Some(&change.after));
    entries.try_for_each(|(name, old, new)| match new {
        _ if change.action.removes() || old == new => Some(()),
        Some(Redacted::Unknown(_)) if knowledge.mirrored_by(name).is_some() => Some(()),
        _ => {
            name.hash(hasher);
            feed(report, old, new, hasher)
        }
    })
}

/// An unknown value counts by its preview, and not by what it replaces.
fn feed(report: &Report, old: DiffSide, new: DiffSide, hasher: &mut impl Hasher) -> Option<()> {
    let Some(Redacted::Unknown(id)) = new else { return report.feed_difference(old, new, hasher) };
    let origin = report.origin(*id)?;
    origin.sources.iter().for_each(|source| (&source.attribute.address, &source.attribute.path).hash(hasher));
    report.forecasts.unknowns.get(id).map(|forecast| forecast.outcome).hash(hasher);
    match &origin.preview {
        Some(preview @ (Redacted::Object(_) | Redacted::List(_))) => report.feed_difference(old, Some(preview), hasher),
        preview => report.feed_difference(None, preview.as_ref(), hasher),
    }
}

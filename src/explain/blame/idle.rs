//! Tells of each edited value that is behind no change whether it has no effect, or is only not traced.

use foldhash::HashSet;

use super::bench::{Bench, Ends, differences, hashes};
use super::focus::{Facet, Subject};
use super::measure::Measure;
use super::settings::SettingEdits;
use super::suspects::{Suspects, edit_ids};
use super::trial::Setup;
use crate::base::address::{Mode, ModuleStep};
use crate::base::compare::Verdict;
use crate::base::threads::locked;
use crate::input::config::edits::{EditId, UndoneEdits};
use crate::input::plan::Action;

/// The edits of values that are behind no change. Those that only set a value in a new object are in neither list,
/// and nor are those that another edit hides.
#[derive(Default)]
pub struct Unblamed {
    /// Every formula that the apply heeds is the same without them.
    pub idle: Vec<EditId>,
    pub untraced: Vec<EditId>,
}

pub fn sort(bench: &Bench, setup: Setup, ends: &Ends, settings: &SettingEdits, suspects: &Suspects) -> Unblamed {
    let blamed: HashSet<EditId> = suspects.values().flat_map(|all| edit_ids(all)).collect();
    let of_values = locked(&bench.versions.edits).all.iter().map(|edit| edit.is_of_value()).collect::<Vec<_>>();
    let mut open: Vec<usize> =
        (0..of_values.len()).filter(|at| of_values[*at] && !blamed.contains(&EditId(*at))).collect();
    if open.is_empty() {
        return Unblamed::default();
    }
    let subjects = everything(setup, ends, settings);
    let head = bench.measure(setup, &UndoneEdits::default(), subjects.iter());
    let is_new = |subject: &Subject| matches!(subject, Subject::Change(id, _) if !matches!(setup.plan.change(*id).action, Action::NoOp | Action::Update));
    let (mut reaching, mut explained) = (HashSet::default(), HashSet::default());
    for (at, edit) in altering(bench, setup, &open, (&subjects, &head), false) {
        reaching.insert(edit);
        if is_new(&subjects[at]) {
            explained.insert(edit);
        }
    }
    let hidden = altering(bench, setup, &open, (&ends.subjects, &ends.base.0), true);
    explained.extend(hidden.into_iter().map(|(_, edit)| edit));
    open.retain(|edit| !explained.contains(edit));

    let (mut untraced, mut idle): (Vec<_>, Vec<_>) =
        open.into_iter().map(EditId).partition(|it| reaching.contains(&it.0));
    // That the search found nothing for an edit shows nothing yet.
    let without = bench.measure(
        setup,
        &UndoneEdits { others: false, exceptions: idle.iter().copied().collect() },
        subjects.iter(),
    );
    let is_same =
        |(with, without): (&Measure, &Measure)| with.fingerprint.compare(&without.fingerprint) == Verdict::Same;
    let is_root_upgraded = settings.upgrades.iter().any(|upgrade| upgrade.calls.is_empty());
    if is_root_upgraded || !head.iter().zip(&without).all(is_same) {
        untraced.append(&mut idle);
    }
    Unblamed { idle, untraced }
}

/// Each of the `open` edits that alters a subject when it is flipped, with the position of that subject. `start` is
/// what the subjects are in the head, or in the base if `from_base`.
fn altering(
    bench: &Bench,
    setup: Setup,
    open: &[usize],
    (subjects, start): (&[Subject], &[Measure]),
    from_base: bool,
) -> Vec<(usize, usize)> {
    let all_flipped = UndoneEdits { others: from_base, exceptions: open.iter().copied().map(EditId).collect() };
    let parts = differences(start, &bench.measure(setup, &all_flipped, subjects.iter()));
    let none_flipped = UndoneEdits { others: from_base, ..UndoneEdits::default() };
    let found = bench.search(setup, open, subjects, &parts, &hashes(&parts, |at| &start[at]), &none_flipped);
    parts.iter().zip(found).flat_map(|((at, _), edits)| edits.into_iter().map(|edit| (*at, edit))).collect()
}

/// All that an edited value can go into. An object that the plan leaves alone counts too, since the edit may be what
/// keeps it from changing.
fn everything(setup: Setup, ends: &Ends, settings: &SettingEdits) -> Vec<Subject> {
    let plan = setup.plan;
    let mut subjects = ends.subjects.clone();
    let objects = plan.changes().filter(|(_, change)| change.instance.resource.mode == Mode::Managed);
    subjects.extend(objects.map(|(id, _)| Subject::Change(id, Facet::Arguments)));
    subjects.extend((0..plan.outputs.len()).filter(|at| plan.outputs[*at].action == Action::NoOp).map(Subject::Output));

    let instances = plan.changes.iter().map(|it| &it.instance).chain(plan.state.iter().map(|it| &it.instance));
    let mut modules: HashSet<Vec<ModuleStep>> = HashSet::default();
    for instance in instances.filter(|instance| !instance.module.is_empty()) {
        modules.extend((1..=instance.module.len()).map(|depth| instance.module[..depth].to_vec()));
    }
    // The old version of a module is not at hand, so we cannot tell what it made of an input.
    for upgrade in &settings.upgrades {
        let is_its = |path: &&Vec<ModuleStep>| path.iter().map(|step| &step.call).eq(&upgrade.calls);
        let mut paths: Vec<Vec<ModuleStep>> = modules.iter().filter(is_its).cloned().collect();
        if paths.is_empty() {
            paths.push(upgrade.calls.iter().map(|call| ModuleStep { call: call.clone(), key: None }).collect());
        }
        subjects.extend(paths.into_iter().map(Subject::Inputs));
    }
    subjects
}

//! Sorts the edited values that are behind no change: those that are shown to have no effect, and those in doubt.
//!
//! An edit of a local that nothing uses has no effect. An edit that gives an object the value which it has already does
//! reach that object, so it is only "not traced".

use foldhash::HashSet;

use super::focus::{Aspect, BlameSubject};
use super::measure::{Measurement, differences, hashes};
use super::runner::{BaseAndHead, TrialRunner};
use super::settings::SettingEdits;
use super::suspects::{Suspects, edit_ids};
use crate::base::address::{Mode, ModuleStep};
use crate::base::compare::Verdict;
use crate::eval::search::Culprits;
use crate::eval::trial::Subject;
use crate::input::config::edits::{EditId, UndoneEdits};
use crate::input::plan::{Action, Plan};

/// An edit that only sets a value in a new object is in neither list, and nor is one whose effect another edit hides.
#[derive(Default)]
pub struct Unblamed {
    /// Every formula that the apply uses is the same without them.
    pub without_effect: HashSet<EditId>,
    pub untraced: HashSet<EditId>,
}

pub fn sort(runner: TrialRunner, main: &BaseAndHead, settings: &SettingEdits, suspects: &Suspects) -> Unblamed {
    let plan = runner.setup.plan;
    let blamed: HashSet<EditId> = suspects.values().flat_map(|all| edit_ids(all)).collect();
    let mut edits = runner.versions.edit_ids();
    edits.retain(|edit| !blamed.contains(edit) && runner.versions.edits().all[edit.0].is_of_value());
    if edits.is_empty() {
        return Unblamed::default();
    }
    let subjects = all_subjects(plan, main, settings);
    let head = runner.run(&UndoneEdits::default(), &subjects).measurements;
    let (mut reaching, mut explained) = (HashSet::default(), HashSet::default());
    let in_head = altering(runner, &edits, &UndoneEdits::default(), &subjects, &head);
    for (subject, is_value, edit) in in_head.found {
        reaching.insert(edit);
        // It sets a value in an object that is created or replaced. What a replacement's provisioner runs is in no diff.
        if let Subject::Change(id, _) = subject
            && let action = &plan.change(*id).action
            && !matches!(action, Action::NoOp | Action::Update)
            && (is_value || !action.replaces())
        {
            explained.insert(edit);
        }
    }
    // An edit that alters a change when only it is made has an effect, which another edit hides in the head.
    let hidden = altering(runner, &edits, &UndoneEdits::all(), &main.subjects, &main.base.measurements);
    if !hidden.is_given_up {
        explained.extend(hidden.found.into_iter().map(|(.., edit)| edit));
    }
    edits.retain(|edit| !explained.contains(edit));
    let (untraced, without_effect) = edits.into_iter().partition(|edit| reaching.contains(edit));
    let mut unblamed = Unblamed { untraced, without_effect };

    // A search that finds nothing proves nothing. The proof is that all is the same with those edits undone.
    let undone = UndoneEdits { others: false, exceptions: unblamed.without_effect.clone() };
    let mut pairs = head.iter().zip(runner.run(&undone, &subjects).measurements);
    let is_proven = pairs.all(|(with, without)| with.fingerprint.compare(&without.fingerprint) == Verdict::Same);
    // Any edit may be what makes a check fail.
    let has_failed_check = plan.checks.iter().any(|check| matches!(&*check.status, "fail" | "error"));
    if !is_proven
        || in_head.is_given_up
        || hidden.is_given_up
        || has_failed_check
        || !settings.of_root_module().is_empty()
    {
        unblamed.untraced.extend(unblamed.without_effect.drain());
    }
    unblamed
}

/// Pairs each subject with each of `edits` that alters it when flipped, and says whether that alters its value.
/// `at_start` is what `start` makes of the subjects.
fn altering<'s>(
    runner: TrialRunner,
    edits: &[EditId],
    start: &UndoneEdits,
    subjects: &'s [BlameSubject],
    at_start: &[Measurement],
) -> Culprits<(&'s BlameSubject, bool, EditId)> {
    let all_flipped = UndoneEdits { exceptions: edits.iter().copied().collect(), ..*start };
    let parts = differences(at_start, &runner.run(&all_flipped, subjects).measurements);
    let parts = Vec::from_iter(&parts);
    let found = runner.search(edits, start, subjects, &parts, &hashes(&parts, |at| &at_start[at]));
    let is_given_up = found.iter().any(|edits| edits.is_given_up);
    let pairs = parts.iter().zip(found).flat_map(|(part, edits)| {
        edits.found.into_iter().map(|edit| (&subjects[part.subject], part.path.is_some(), edit))
    });
    Culprits { found: pairs.collect(), is_given_up }
}

/// All that an edited value can go into. An object that the plan leaves alone counts too, since the edit may be what
/// keeps it from changing.
fn all_subjects(plan: &Plan, main: &BaseAndHead, settings: &SettingEdits) -> Vec<BlameSubject> {
    let mut subjects = main.subjects.clone();
    let objects = plan.changes().filter(|(_, change)| change.instance.resource.mode == Mode::Managed);
    subjects.extend(objects.map(|(id, _)| Subject::Change(id, Aspect::Arguments)));
    subjects.extend((0..plan.outputs.len()).filter(|at| plan.outputs[*at].action == Action::NoOp).map(Subject::Output));

    let instances = plan.changes.iter().map(|it| &it.instance).chain(plan.state.iter().map(|it| &it.instance));
    let modules: HashSet<&[ModuleStep]> =
        instances.flat_map(|it| (1..=it.module.len()).map(|depth| &it.module[..depth])).collect();
    // The old version of a module is not at hand, so any of its inputs may have mattered.
    for upgrade in &settings.upgrades {
        let upgraded = modules.iter().filter(|path| path.iter().map(|step| &step.call).eq(&upgrade.calls));
        let mut paths: Vec<Vec<ModuleStep>> = upgraded.map(|path| path.to_vec()).collect();
        if paths.is_empty() {
            paths.push(upgrade.calls.iter().map(|call| ModuleStep { call: call.clone(), key: None }).collect());
        }
        subjects.extend(paths.into_iter().map(Subject::CallInputs));
    }
    subjects
}

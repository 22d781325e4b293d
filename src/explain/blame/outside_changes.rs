//! Finds the causes that undoing edits does not show, change by change, and passes each on to the changes that follow.
//!
//! If a tainted server is replaced and a DNS record takes its address, the cause `Tainted` is found at the server. A
//! trial that supposes this cause gone alters the record, so the record gets it too.

use foldhash::{HashMap, HashSet};

use super::focus::Aspect;
use super::limits::MAX_CAUSES_OF_VALUE;
use super::model::{NotTraced, Outside};
use super::outside_search::{OutsideSearch, suspect_reads, watched};
use super::outside_values::CausesAt;
use super::refactorings::RefactoringEdits;
use super::runner::{BaseAndHead, TrialRunner};
use super::settings::SettingEdits;
use super::suspects::{PlacedSuspect, Suspect, Suspects, as_suspects};
use super::trial_setup::{ObjectView, RemovedCauses};
use crate::base::address::Instance;
use crate::base::compare::Formulas;
use crate::base::threads;
use crate::base::value::{ChangeId, Value};
use crate::eval::trial::Subject;
use crate::eval::{Evaluator, search};
use crate::explain::causes::{Cause, Note, OutsideInputs, OwnCause, Removal};
use crate::explain::trace::Walker;
use crate::input::config::edits::UndoneEdits;
use crate::input::plan::{Action, ActionReason, Owner};
use crate::redact::Secrets;

/// Adds those causes to `suspects`, and returns where each of them starts.
pub fn add_causes(
    runner: TrialRunner,
    main: &BaseAndHead,
    settings: &SettingEdits,
    refactorings: &RefactoringEdits,
    blind: &HashSet<Owner>,
    secrets: &Secrets,
    suspects: &mut Suspects,
) -> Vec<PlacedSuspect> {
    let base_on_state = runner.with_view(ObjectView::State).run(&UndoneEdits::all(), &main.subjects);
    let known_edits = runner.versions.edits().all.len();
    let suspect_reads = &suspect_reads(runner, settings, known_edits);
    let outside_inputs =
        &OutsideInputs::new(runner.setup.plan, secrets, watched(runner, main, settings, suspect_reads));
    let mut search = OutsideSearch {
        runner,
        main,
        base_on_state: &base_on_state,
        settings,
        refactorings,
        suspect_reads,
        blind,
        evaluator: Evaluator::supposing(runner.context, outside_inputs),
        outside_inputs,
        walker: Walker::new(runner.context.inventory),
        formulas: Formulas::default(),
    };
    let mut unseen = Vec::new();
    for subject in &main.subjects {
        let Subject::Change(change, Aspect::Whole) = *subject else { continue };
        for (path, found) in search.causes_of_change(change) {
            let found = found.into_iter().map(|suspect| search.doubt_if_blind(Owner::Change(change), suspect));
            unseen.extend(found.map(|suspect| PlacedSuspect { suspect, change, path: path.clone() }));
        }
    }
    spread(runner, main, &unseen, suspects);
    for (position, subject) in main.subjects.iter().enumerate() {
        let Subject::Output(output) = *subject else { continue };
        let all = suspects.entry(subject.clone()).or_default();
        let found = search.causes_of_output(output, position, all.is_empty());
        all.extend(found.into_iter().map(|suspect| search.doubt_if_blind(Owner::Output(output), suspect)));
    }
    // The files that this search has compared were only a guess, so their edits are not listed as having no effect.
    for edit in &mut runner.versions.edits().all[known_edits..] {
        edit.is_quiet = true;
    }
    drop(search);
    threads::free_if_long(main.subjects.len(), base_on_state);
    unseen
}

/// Takes each cause away from the base, and gives it to every subject that this alters.
pub fn spread(runner: TrialRunner, compared: &BaseAndHead, unseen: &[PlacedSuspect], suspects: &mut Suspects) {
    // One suspect may start in several places, and is taken away from all of them at once.
    let mut positions: HashMap<&Suspect, usize> = HashMap::default();
    let mut by_suspect: Vec<Vec<&PlacedSuspect>> = Vec::new();
    for cause in unseen {
        let at = *positions.entry(&cause.suspect).or_insert(by_suspect.len());
        by_suspect.resize_with(positions.len(), Vec::new);
        by_suspect[at].push(cause);
    }
    let expected: Vec<u64> = compared.base.measurements.iter().map(|it| it.fingerprint.hash).collect();
    let found =
        search::culprits(&Vec::from_iter(0..by_suspect.len()), &expected, MAX_CAUSES_OF_VALUE, |flipped, asked| {
            let mut removed = RemovedCauses::default();
            for cause in flipped.iter().flat_map(|at| &by_suspect[*at]) {
                removed.entry(cause.change).or_default().push(&cause.path);
            }
            let result =
                runner.run_without(removed, &UndoneEdits::all(), asked.iter().map(|at| &compared.subjects[*at]));
            let hashes = result.measurements.iter().map(|it| it.fingerprint.hash).collect();
            threads::free_if_long(asked.len(), result);
            hashes
        });
    for (subject, culprits) in compared.subjects.iter().zip(found) {
        let all = suspects.entry(subject.clone()).or_default();
        all.extend(culprits.found.iter().map(|at| by_suspect[*at][0].suspect.clone()));
        all.extend(culprits.is_given_up.then_some(Suspect::Doubt(NotTraced::TooManyCauses)));
    }
}

/// What is left to explain of a change as a whole, once none of its values has a cause outside the edits.
enum WholeChange {
    /// The edits or the changes that it follows from account for it.
    Explained,
    /// Its object was deleted by hand, or has expired.
    ObjectVanished,
    /// It is updated or replaced, and no argument is seen to be the reason.
    NoArgumentDiffers,
    /// The base lacks its block too.
    BlockIsGone,
    /// The base would create or destroy the instance too, as when a `count` comes from a variable.
    InstanceComesOrGoes,
}

impl OutsideSearch<'_> {
    /// The causes that start in this change, by the path at which they do. An empty path stands for the whole change.
    fn causes_of_change(&mut self, id: ChangeId) -> Vec<CausesAt> {
        let change = self.runner.setup.plan.change(id);
        let [_, base, head] = self.versions_of(id);
        let is_edited = base.fingerprint.hash != head.fingerprint.hash;
        let Some(cause) = self.runner.setup.causes.get(id) else {
            // It is only moved or imported. If no edit asks for that, a new version of its module may.
            if is_edited || self.refactorings.requesting.contains_key(&id) {
                return Vec::new();
            }
            return vec![(
                Vec::new(),
                self.first_explanation([as_suspects(self.settings.of_modules(&change.instance))]),
            )];
        };
        let mut found = Vec::new();
        for own in &cause.edits {
            let outside = match own {
                OwnCause::Requested => Outside::Requested,
                OwnCause::Tainted => Outside::Tainted,
                OwnCause::Removal(Removal::DestroyPlan) => Outside::DestroyPlan,
                OwnCause::Removal(Removal::Deposed) => Outside::Unapplied,
                OwnCause::CheckRead if !is_edited => Outside::Always,
                _ => continue,
            };
            found.push((Vec::new(), vec![Suspect::Outside(outside)]));
        }
        if change.action.updates_or_replaces() && base.details.exists != Some(false) {
            found.extend(self.causes_of_values(id, cause, is_edited));
        }
        if found.is_empty() {
            found.push((Vec::new(), self.causes_of_whole(id, cause, is_edited)));
        }
        if is_edited && self.is_edit_picked_by_workspace(id) {
            found.push((Vec::new(), vec![Suspect::Doubt(NotTraced::Workspace)]));
        }
        found
    }

    /// The first rule that matches decides.
    fn classify(&self, id: ChangeId, cause: &Cause, is_edited: bool) -> WholeChange {
        let change = self.runner.setup.plan.change(id);
        let [_, base, _] = self.versions_of(id);
        let base_does_it_too = match base.details.exists {
            Some(true) => change.action == Action::Create,
            Some(false) => change.action.removes(),
            None => false,
        };
        let has_vanished = cause
            .notes
            .iter()
            .any(|note| matches!(note, Note::UndoesDrift { deleted: true, .. } | Note::Expired { .. }));
        match &change.action {
            // A read is only deferred because of something that it waits for.
            Action::Read => WholeChange::Explained,
            _ if !cause.links.is_empty() => WholeChange::Explained,
            _ if is_edited && !base_does_it_too => WholeChange::Explained,
            _ if has_vanished => WholeChange::ObjectVanished,
            action if action.updates_or_replaces() => WholeChange::NoArgumentDiffers,
            _ if change.reason == Some(ActionReason::NoResourceConfig) => WholeChange::BlockIsGone,
            _ => WholeChange::InstanceComesOrGoes,
        }
    }

    fn causes_of_whole(&mut self, id: ChangeId, cause: &Cause, is_edited: bool) -> Vec<Suspect> {
        let change = self.runner.setup.plan.change(id);
        let instance = &change.instance;
        let others = match self.classify(id, cause, is_edited) {
            WholeChange::Explained => return Vec::new(),
            WholeChange::ObjectVanished => {
                // It may only seem so: a provider that now looks in another region finds nothing there.
                let edits = as_suspects(self.settings.of_provider_settings(instance));
                return if edits.is_empty() { vec![Suspect::Outside(Outside::Drift { certain: true })] } else { edits };
            }
            WholeChange::NoArgumentDiffers => self.provider_edits(change),
            WholeChange::BlockIsGone => Vec::new(),
            WholeChange::InstanceComesOrGoes => {
                // The values of a map do not decide which instances there are.
                let mut repetitions = self.repetitions(instance);
                repetitions.retain(|value| value.as_hole().is_some() || !value.unmarked().items().is_empty());
                let new_key = if change.action.removes() { None } else { instance.key.as_ref().map(Value::from) };
                self.inputs_behind(&Value::tuple(repetitions), [&Value::NULL, &new_key.unwrap_or_default()])
            }
        };
        let upgrades = as_suspects(self.settings.of_modules(instance));
        let suspects = self.first_explanation([self.refactorings.behind(id, change), upgrades, others]);
        let only_provider_asks = cause.notes.iter().any(|note| matches!(note, Note::OnlyProviderAsks { .. }));
        if only_provider_asks && suspects == [Suspect::Outside(Outside::Unapplied)] {
            return vec![Suspect::Outside(Outside::Provider)];
        }
        suspects
    }

    /// Whether `terraform.workspace` decides if the edits matter, to the instance's existence or to an argument.
    fn is_edit_picked_by_workspace(&mut self, id: ChangeId) -> bool {
        let [_, base, head] = self.versions_of(id);
        if (base.details.exists, head.details.exists) == (None, None) && base.details.identity != head.details.identity
        {
            let repetitions = self.repetitions(&self.runner.setup.plan.change(id).instance);
            if self.is_picked_by_workspace(&Value::tuple(repetitions)) {
                return true;
            }
        }
        self.differ_by_workspace(&base.written, &head.written)
    }

    /// The `count` or `for_each` of an instance and of each call around it, with holes for the inputs from outside.
    fn repetitions(&mut self, instance: &Instance) -> Vec<Value> {
        let calls = (1..=instance.module.len()).map(|depth| &instance.module[..depth]);
        let mut repetitions: Vec<Value> = calls.filter_map(|path| self.evaluator.call_repetition(path)).collect();
        repetitions.extend(self.evaluator.repetition(instance));
        repetitions
    }
}

//! Runs trials with some edits undone, one at a time or as a search for the edits that alter some values.

use std::ops::Range;

use super::edited_source::EditedSource;
use super::file_versions::{EditedFiles, TrialFiles};
use super::focus::BlameSubject;
use super::limits::MAX_CAUSES_OF_VALUE;
use super::measure::{MeasuredPart, Measurement, hashes};
use super::trial_setup::{BlameRules, ChangeBaseline, ChangeDetails, ObjectView, RemovedCauses, TrialSetup};
use crate::base::threads;
use crate::eval::Context;
use crate::eval::search::{self, Culprits};
use crate::eval::trial::{self, TrialOverrides, TrialResult};
use crate::input::config::edits::{EditId, UndoneEdits};

/// Fewer subjects mostly read the same things, which each half of a trial would work out anew.
const MIN_SPLIT_SUBJECTS: usize = 100;

pub type BlameResult = TrialResult<Measurement, ChangeDetails>;

#[derive(Clone, Copy)]
pub struct TrialRunner<'a> {
    /// That of the head.
    pub context: Context<'a>,
    pub versions: &'a EditedFiles<'a>,
    pub source: &'a EditedSource,
    pub setup: TrialSetup<'a>,
    /// What the head gives each object, with this setup. Without it, no object counts as altered.
    pub baseline: Option<&'a ChangeBaseline>,
    /// A trial of many subjects takes two threads. No more, since each works out anew what the subjects have in common.
    pub may_split: bool,
}

/// The same subjects, measured with no edit undone and with all of them undone.
pub struct BaseAndHead {
    pub subjects: Vec<BlameSubject>,
    pub base: BlameResult,
    pub head: BlameResult,
}

impl<'a> TrialRunner<'a> {
    pub fn with_view(self, view: ObjectView) -> Self {
        TrialRunner { setup: TrialSetup { view, ..self.setup }, ..self }
    }

    /// A runner whose trials compare each object with this head.
    pub fn against(self, compared: &'a BaseAndHead) -> Self {
        TrialRunner { baseline: Some(&compared.head.baseline), ..self }
    }

    /// `others` are evaluated in the head only, so that its baseline has every change that a subject may refer to.
    pub fn base_and_head(self, subjects: Vec<BlameSubject>, others: &[BlameSubject]) -> BaseAndHead {
        let mut head =
            TrialRunner { baseline: None, ..self }.run(&UndoneEdits::default(), subjects.iter().chain(others));
        head.measurements.truncate(subjects.len());
        let base = TrialRunner { baseline: Some(&head.baseline), ..self }.run(&UndoneEdits::all(), &subjects);
        BaseAndHead { subjects, base, head }
    }

    pub fn run<'s>(self, undone: &UndoneEdits, subjects: impl IntoIterator<Item = &'s BlameSubject>) -> BlameResult {
        self.run_without(RemovedCauses::default(), undone, subjects)
    }

    /// One trial, in which some causes that are no edits are taken away too.
    pub fn run_without<'s>(
        self,
        causes: RemovedCauses,
        undone: &UndoneEdits,
        subjects: impl IntoIterator<Item = &'s BlameSubject>,
    ) -> BlameResult {
        let subjects = Vec::from_iter(subjects);
        self.source.with_undone(undone, |root| {
            let files = TrialFiles { versions: self.versions, undone };
            let variables = self.source.variables.values(self.setup.plan, root, undone, self.versions);
            let mut overrides = TrialOverrides { variables, ..TrialOverrides::default() };
            if self.setup.view == ObjectView::Declarations {
                overrides.unknown_locals = self.source.undone_new_locals(undone);
            }
            let context = Context { root, files: Some(&files), ..self.context };
            let run = |part: Range<usize>| {
                let rules = BlameRules::new(self.setup, Some(&files), causes.clone());
                trial::run(context, rules, &overrides, self.baseline, subjects[part].iter().copied())
            };
            // Even a few subjects may be made from much of the plan.
            let work =
                if self.may_split && subjects.len() >= MIN_SPLIT_SUBJECTS { self.setup.plan.changes.len() } else { 0 };
            let parts = threads::in_halves_if_long(work, subjects.len(), run);
            parts.into_iter().reduce(TrialResult::followed_by).expect("a list has at least one part")
        })
    }

    /// The hash of each part in one trial. Only the subjects that have such a part are evaluated.
    pub fn hash_parts(self, undone: &UndoneEdits, subjects: &[BlameSubject], parts: &[&MeasuredPart]) -> Vec<u64> {
        let mut needed: Vec<usize> = parts.iter().map(|part| part.subject).collect();
        needed.sort_unstable();
        needed.dedup();
        let result = self.run(undone, needed.iter().map(|at| &subjects[*at]));
        let hashes = hashes(parts, |subject| &result.measurements[needed.partition_point(|at| *at < subject)]);
        threads::free_if_long(self.setup.plan.changes.len(), result);
        hashes
    }

    /// For each part, those of `edits` that alter it when flipped: undone if `start` has them made, and made if it has
    /// them undone. `expected` is the hash of each part at the start.
    pub fn search(
        self,
        edits: &[EditId],
        start: &UndoneEdits,
        subjects: &[BlameSubject],
        parts: &[&MeasuredPart],
        expected: &[u64],
    ) -> Vec<Culprits<EditId>> {
        // A search runs its trials side by side already.
        let runner = TrialRunner { may_split: self.may_split && edits.len() == 1, ..self };
        search::culprits(edits, expected, MAX_CAUSES_OF_VALUE, |flipped, asked| {
            let mut undone = start.clone();
            undone.exceptions.extend(flipped);
            runner.hash_parts(&undone, subjects, &Vec::from_iter(asked.iter().map(|at| parts[*at])))
        })
    }
}

impl BaseAndHead {
    /// Keeps only some subjects, with their measurements.
    pub fn retain(&mut self, is_kept: impl Fn(&BlameSubject) -> bool) {
        for side in [&mut self.base, &mut self.head] {
            let mut subjects = self.subjects.iter();
            side.measurements.retain(|_| subjects.next().is_some_and(&is_kept));
        }
        self.subjects.retain(is_kept);
    }
}

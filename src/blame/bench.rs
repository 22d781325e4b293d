//! Runs trials on the source, to find which edits alter which changes.

use std::sync::Mutex;

use foldhash::HashMap;

use super::files::{Patched, Versions};
use super::focus::{Focus, Subject};
use super::measure::{Measure, Part};
use super::search::culprits;
use super::settings;
use super::source::{Draft, Source};
use super::trial::{Baseline, Setup, Supposed, Trial};
use crate::address::Step;
use crate::causes::Causes;
use crate::compare::Formulas;
use crate::config::edits::{EditId, Undone};
use crate::eval::{Context, Evaluator};
use crate::threads::locked;
use crate::value::ChangeId;

pub struct Bench<'a> {
    pub context: Context<'a>,
    pub versions: &'a Versions<'a>,
    pub source: Source,
    /// Those that no trial is using.
    pub drafts: Mutex<Vec<Draft>>,
}

impl Bench<'_> {
    /// `relieved` are the parts of changes that lose a cause of their own.
    pub fn run<'s>(
        &self,
        setup: Setup,
        undone: &Undone,
        relieved: HashMap<ChangeId, Vec<&[Step]>>,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> (Vec<Measure>, Baseline) {
        let earlier = locked(&self.drafts).pop();
        let draft = self.source.draft(earlier, undone);
        let (root, files) = (&draft.root, Patched { versions: self.versions, undone });
        let variables = self.source.variables.values(setup.plan, root, undone, self.versions);
        let trial = Trial::new(setup, Supposed { variables, files: Some(&files), relieved, probe: None });
        let mut evaluator = Evaluator::supposing(Context { root, files: Some(&files), ..self.context }, &trial);
        let measures = subjects.map(|subject| trial.measure(&mut evaluator, subject)).collect();
        drop(evaluator);
        locked(&self.drafts).push(draft);
        (measures, trial.into_baseline())
    }

    pub fn measure<'s>(
        &self,
        setup: Setup,
        undone: &Undone,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> Vec<Measure> {
        self.run(setup, undone, HashMap::default(), subjects).0
    }

    /// For each subject, the edits without which a part of it would be otherwise. A part for which no single one
    /// is needed gets those that are enough by themselves.
    pub fn edits_behind(&self, setup: Setup, subjects: &[Subject], [base, head]: [&[Measure]; 2]) -> Vec<Vec<EditId>> {
        let suspects: Vec<usize> = (0..locked(&self.versions.edits).all.len()).collect();
        let mut open = differences(base, head);
        let mut found = vec![Vec::new(); subjects.len()];
        for (start, others) in [(head, false), (base, true)] {
            let mut edits = self.search(setup, &suspects, subjects, start, &open, others).into_iter();
            open.retain(|(at, _)| {
                let edits = edits.next().unwrap_or_default();
                found[*at].extend(edits.iter().copied().map(EditId));
                edits.is_empty()
            });
        }
        for edits in &mut found {
            edits.sort_unstable();
            edits.dedup();
        }
        found
    }

    /// The edits that alter each part when they are flipped. `start` has none flipped, and the rest undone if `others`.
    pub fn search(
        &self,
        setup: Setup,
        suspects: &[usize],
        subjects: &[Subject],
        start: &[Measure],
        parts: &[(usize, Part)],
        others: bool,
    ) -> Vec<Vec<usize>> {
        let mut formulas = Formulas::default();
        let expected: Vec<u64> = parts.iter().map(|(at, part)| start[*at].hash(part, &mut formulas)).collect();
        culprits(suspects, &expected, |flipped, asked| {
            let undone = Undone { others, exceptions: flipped.iter().copied().map(EditId).collect() };
            let mut needed: Vec<usize> = asked.iter().map(|at| parts[*at].0).collect();
            needed.sort_unstable();
            needed.dedup();
            let measures = self.measure(setup, &undone, needed.iter().map(|at| &subjects[*at]));
            let mut formulas = Formulas::default();
            let hash =
                |(at, part): &(usize, Part)| measures[needed.partition_point(|own| own < at)].hash(part, &mut formulas);
            asked.iter().map(|at| &parts[*at]).map(hash).collect()
        })
    }
}

/// The trials of the two versions themselves.
pub struct Ends {
    pub subjects: Vec<Subject>,
    pub head: (Vec<Measure>, Baseline),
    pub base: (Vec<Measure>, Baseline),
}

impl Ends {
    pub fn new(bench: &Bench, causes: &Causes, focus: &Focus) -> Ends {
        let plan = bench.context.inventory.plan;
        let mut subjects = focus.subjects(plan);
        subjects.extend(settings::subjects(&bench.source.root, &[]));
        let setup = Setup { plan, causes, focus, baseline: None, forecasts: None };
        let head = bench.run(setup, &Undone::default(), HashMap::default(), subjects.iter());
        let base =
            bench.run(Setup { baseline: Some(&head.1), ..setup }, &Undone::all(), HashMap::default(), subjects.iter());
        Ends { subjects, head, base }
    }
}

/// The parts that differ between two trials, each with the position of its subject.
pub fn differences(one: &[Measure], other: &[Measure]) -> Vec<(usize, Part)> {
    let mut formulas = Formulas::default();
    let parts = one.iter().zip(other).map(|(one, other)| one.parts_unlike(other, &mut formulas));
    parts.enumerate().flat_map(|(at, parts)| parts.into_iter().map(move |part| (at, part))).collect()
}

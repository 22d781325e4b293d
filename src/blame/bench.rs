//! Runs trials on the source, to find which edits alter which changes.

use foldhash::HashMap;

use super::files::{Patched, Versions};
use super::focus::Subject;
use super::search::culprits;
use super::source::Source;
use super::trial::{Baseline, Setup, Supposed, Trial};
use crate::address::Step;
use crate::config::edits::{EditId, Undone};
use crate::eval::{Context, Evaluator};
use crate::threads::locked;
use crate::value::ChangeId;
use crate::value::digest::Digest;

pub struct Bench<'a> {
    pub context: Context<'a>,
    pub versions: &'a Versions<'a>,
    pub source: Source,
}

impl Bench<'_> {
    /// `relieved` are the parts of changes that lose a cause of their own.
    pub fn run<'s>(
        &mut self,
        setup: Setup,
        undone: &Undone,
        relieved: HashMap<ChangeId, Vec<&[Step]>>,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> (Vec<Digest>, Baseline) {
        self.source.undo(undone);
        let (root, files) = (&self.source.root, Patched { versions: self.versions, undone });
        let variables = self.source.variables.values(setup.plan, root, undone, self.versions);
        let trial = Trial::new(setup, Supposed { variables, files: Some(&files), relieved, probe: None });
        let mut evaluator = Evaluator::supposing(Context { root, files: Some(&files), ..self.context }, &trial);
        let digests = subjects.map(|subject| trial.measure(&mut evaluator, subject)).collect();
        drop(evaluator);
        (digests, trial.into_baseline())
    }

    pub fn measure<'s>(
        &mut self,
        setup: Setup,
        undone: &Undone,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> Vec<Digest> {
        self.run(setup, undone, HashMap::default(), subjects).0
    }

    pub fn all_edits(&self) -> Vec<usize> {
        (0..locked(&self.versions.edits).all.len()).collect()
    }

    /// For each subject, the edits among `suspects` without which it would be otherwise. Where no single one is
    /// needed, it gets those that are enough by themselves. `digests` are those of the base and of the head.
    pub fn edits_behind(
        &mut self,
        setup: Setup,
        suspects: &[usize],
        subjects: &[Subject],
        [base, head]: [&[Digest]; 2],
    ) -> Vec<Vec<usize>> {
        let mut found = vec![Vec::new(); subjects.len()];
        for (start, others) in [(head, false), (base, true)] {
            let is_open = |at: usize| base[at].hash != head[at].hash && found[at].is_empty();
            let expected: Vec<_> = (0..subjects.len()).map(|at| is_open(at).then_some(start[at].hash)).collect();
            let more = self.search(setup, suspects, subjects, &expected, others);
            found.iter_mut().zip(more).for_each(|(found, more)| found.extend(more));
        }
        found
    }

    /// The edits that alter each subject when they are flipped. `others` says whether the rest are undone.
    pub fn search(
        &mut self,
        setup: Setup,
        suspects: &[usize],
        subjects: &[Subject],
        expected: &[Option<u64>],
        others: bool,
    ) -> Vec<Vec<usize>> {
        culprits(suspects, expected, |flipped, asked| {
            let undone = Undone { others, exceptions: flipped.iter().copied().map(EditId).collect() };
            self.measure(setup, &undone, asked.iter().map(|at| &subjects[*at]))
                .iter()
                .map(|digest| digest.hash)
                .collect()
        })
    }
}

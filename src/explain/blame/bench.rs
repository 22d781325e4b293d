//! Runs trials on the source, to find which edits alter which changes.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::files::{Patched, Versions};
use super::focus::{Focus, Subject};
use super::measure::{Measure, MeasuredPart};
use super::search::culprits;
use super::settings;
use super::source::{EditedSource, TrialSource};
use super::trial::{Baseline, Setup, Supposed, Trial, Viewpoint};
use crate::base::address::Step;
use crate::base::compare::Formulas;
use crate::base::threads::locked;
use crate::base::value::ChangeId;
use crate::eval::{Context, Evaluator, Input};
use crate::explain::causes::Causes;
use crate::input::config::edits::{EditId, UndoneEdits};

pub struct Bench<'a> {
    pub context: Context<'a>,
    pub versions: &'a Versions<'a>,
    pub source: EditedSource,
    /// Those that no trial is using.
    pub drafts: Mutex<Vec<TrialSource>>,
}

impl Bench<'_> {
    /// `relieved` are the parts of changes that lose a cause of their own.
    pub fn run<'s>(
        &self,
        setup: Setup,
        undone: &UndoneEdits,
        relieved: HashMap<ChangeId, Vec<&[Step]>>,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> (Vec<Measure>, Baseline) {
        let earlier = locked(&self.drafts).pop();
        let draft = self.source.draft(earlier, undone);
        let (root, files) = (&draft.root, Patched { versions: self.versions, undone });
        let variables = self.source.variables.values(setup.plan, root, undone, self.versions);
        let gone = match setup.viewpoint {
            Viewpoint::Declarations => self.source.new_locals(root, undone),
            _ => HashSet::default(),
        };
        let is_gone =
            |input: Input| matches!(input, Input::Expression(expr) if gone.contains(&std::ptr::from_ref(expr)));
        let probe: Option<&dyn Fn(Input) -> bool> = if gone.is_empty() { None } else { Some(&is_gone) };
        let trial = Trial::new(setup, Supposed { variables, files: Some(&files), relieved, probe });
        let mut evaluator = Evaluator::supposing(Context { root, files: Some(&files), ..self.context }, &trial);
        let measures = subjects.map(|subject| trial.measure(&mut evaluator, subject)).collect();
        drop(evaluator);
        locked(&self.drafts).push(draft);
        (measures, trial.into_baseline())
    }

    pub fn measure<'s>(
        &self,
        setup: Setup,
        undone: &UndoneEdits,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> Vec<Measure> {
        self.run(setup, undone, HashMap::default(), subjects).0
    }

    /// The edits that alter each part when they are flipped. With `start` undone, the parts have the hashes `expected`.
    pub fn search(
        &self,
        setup: Setup,
        suspects: &[usize],
        subjects: &[Subject],
        parts: &[(usize, MeasuredPart)],
        expected: &[u64],
        start: &UndoneEdits,
    ) -> Vec<Vec<usize>> {
        culprits(suspects, expected, |flipped, asked| {
            let mut undone = start.clone();
            undone.exceptions.extend(flipped.iter().copied().map(EditId));
            self.try_parts(setup, &undone, subjects, &Vec::from_iter(asked.iter().map(|at| parts[*at].clone())))
        })
    }

    /// The hash of each part in one trial.
    pub fn try_parts(
        &self,
        setup: Setup,
        undone: &UndoneEdits,
        subjects: &[Subject],
        parts: &[(usize, MeasuredPart)],
    ) -> Vec<u64> {
        let mut needed: Vec<usize> = parts.iter().map(|(at, _)| *at).collect();
        needed.sort_unstable();
        needed.dedup();
        let measures = self.measure(setup, undone, needed.iter().map(|at| &subjects[*at]));
        hashes(parts, |at| &measures[needed.partition_point(|own| *own < at)])
    }
}

/// `measure` gives what was found for the subject at a position.
pub fn hashes<'m>(parts: &[(usize, MeasuredPart)], measure: impl Fn(usize) -> &'m Measure) -> Vec<u64> {
    let mut formulas = Formulas::default();
    parts.iter().map(|(at, part)| measure(*at).hash(part, &mut formulas)).collect()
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
        let setup = Setup { plan, causes, focus, baseline: None, forecasts: None, viewpoint: Viewpoint::Planned };
        let head = bench.run(setup, &UndoneEdits::default(), HashMap::default(), subjects.iter());
        let base = bench.run(
            Setup { baseline: Some(&head.1), ..setup },
            &UndoneEdits::all(),
            HashMap::default(),
            subjects.iter(),
        );
        Ends { subjects, head, base }
    }
}

/// The parts that differ between two trials, each with the position of its subject.
pub fn differences(one: &[Measure], other: &[Measure]) -> Vec<(usize, MeasuredPart)> {
    let mut formulas = Formulas::default();
    let parts = one.iter().zip(other).map(|(one, other)| one.parts_unlike(other, &mut formulas));
    parts.enumerate().flat_map(|(at, parts)| parts.into_iter().map(move |part| (at, part))).collect()
}

//! Finds the edits behind each part that differs between the base and the head, and confirms them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::bench::{Bench, differences, hashes};
use super::focus::Subject;
use super::measure::{Measure, MeasuredPart};
use super::model::NotTraced;
use super::suspects::{Suspect, named};
use super::trial::Setup;
use crate::base::threads::locked;
use crate::input::config::edits::{EditId, UndoneEdits};

/// Each step after the search gets as many trials as make up this many changes, within `TRIALS`.
const CHANGES_IN_ALL_TRIALS: usize = 20_000;
const TRIALS: [usize; 2] = [2, 100];
/// Of up to this many edits behind one part, every choice is tried. Of more, each edit alone.
const MAX_COMBINED: usize = 5;

/// The parts that differ, and the edits that are found for each so far.
struct Differing<'a> {
    bench: &'a Bench<'a>,
    setup: Setup<'a>,
    subjects: &'a [Subject],
    /// Each with the position of its subject.
    parts: Vec<(usize, MeasuredPart)>,
    at_head: Vec<u64>,
    found: Vec<Vec<usize>>,
}

/// Some edits, and the positions of the parts that have just these.
type PartsWithEdits = (Vec<usize>, Vec<usize>);

/// For each subject, the edits without which a part of it would be otherwise. A part for which no single one
/// is needed gets those that are enough by themselves. Together they must turn the base's part into the head's.
pub fn edits_behind(
    bench: &Bench,
    setup: Setup,
    subjects: &[Subject],
    [base, head]: [&[Measure]; 2],
) -> Vec<Vec<Suspect>> {
    let all: Vec<usize> = (0..locked(&bench.versions.edits).all.len()).collect();
    let parts = differences(base, head);
    let at_head = hashes(&parts, |at| &head[at]);
    let found = bench.search(setup, &all, subjects, &parts, &at_head, &UndoneEdits::default());
    let mut differing = Differing { bench, setup, subjects, parts, at_head, found };
    differing.drop_respellings();

    let open: Vec<usize> = (0..differing.parts.len()).filter(|at| differing.found[*at].is_empty()).collect();
    let asked = differing.at(&open);
    let enough = bench.search(setup, &all, subjects, &asked, &hashes(&asked, |at| &base[at]), &UndoneEdits::all());
    open.iter().zip(enough).for_each(|(at, edits)| differing.found[*at] = edits);

    let mut results: Vec<Vec<Suspect>> = vec![Vec::new(); subjects.len()];
    for at in differing.complete(&all) {
        results[differing.parts[at].0].push(Suspect::Unnamed(NotTraced::NoCause));
    }
    for ((at, _), edits) in differing.parts.iter().zip(differing.found) {
        results[*at].extend(named(edits.into_iter().map(EditId)));
    }
    for suspects in &mut results {
        let mut seen = HashSet::default();
        suspects.retain(|suspect| seen.insert(suspect.clone()));
    }
    results
}

impl Differing<'_> {
    /// Each line of a rename is needed, since the others fail without it. But if the base gives the head's value with
    /// fewer edits, the rest only spell the way to it differently.
    fn drop_respellings(&mut self) {
        let mut uses: HashMap<usize, usize> = HashMap::default();
        self.groups().iter().flat_map(|(edits, _)| edits).for_each(|edit| *uses.entry(*edit).or_default() += 1);
        let mut trials_left = self.trials();
        // One trial is a good guess for any number of edits: that those count which are behind other values too.
        self.try_fewer(&mut trials_left, |edits| {
            let shared: Vec<usize> = edits.iter().copied().filter(|edit| uses[edit] > 1).collect();
            if shared.is_empty() || shared.len() == edits.len() { Vec::new() } else { vec![shared] }
        });
        self.try_fewer(&mut trials_left, choices);
    }

    /// Gives each part the first of the `choices` among its edits that is enough.
    fn try_fewer(&mut self, trials_left: &mut usize, choices: impl Fn(&[usize]) -> Vec<Vec<usize>>) {
        let mut groups = self.groups();
        groups.sort_by_key(|(edits, _)| edits.len());
        for (edits, mut positions) in groups {
            for fewer in choices(&edits) {
                if positions.is_empty() || *trials_left == 0 {
                    break;
                }
                *trials_left -= 1;
                let failing = self.failing(&fewer, &positions);
                let served = positions.extract_if(.., |at| !failing.contains(at));
                served.for_each(|at| self.found[at].clone_from(&fewer));
            }
        }
    }

    /// Searches on for the parts whose edits do not give the head's value. Returns those for which it finds no more.
    fn complete(&mut self, all: &[usize]) -> Vec<usize> {
        let mut unexplained = Vec::new();
        for (attempt, (edits, positions)) in self.unconfirmed().into_iter().enumerate() {
            if attempt >= self.trials() {
                unexplained.extend(positions);
                continue;
            }
            let (start, asked) = (base_with(&edits), self.at(&positions));
            let others: Vec<usize> = all.iter().copied().filter(|edit| start.has(EditId(*edit))).collect();
            let at_start = self.bench.try_parts(self.setup, &start, self.subjects, &asked);
            let more = self.bench.search(self.setup, &others, self.subjects, &asked, &at_start, &start);
            for (at, more) in positions.into_iter().zip(more) {
                if more.is_empty() {
                    unexplained.push(at);
                }
                self.found[at].extend(more);
            }
        }
        unexplained
    }

    /// Where there are more groups than trials, one trial makes the edits of several.
    fn unconfirmed(&self) -> Vec<PartsWithEdits> {
        let groups = self.groups();
        let mut unconfirmed = Vec::new();
        for batch in groups.chunks(groups.len().div_ceil(self.trials()).max(1)) {
            let edits: Vec<usize> = batch.iter().flat_map(|(edits, _)| edits).copied().collect();
            let positions: Vec<usize> = batch.iter().flat_map(|(_, positions)| positions).copied().collect();
            let failing = self.failing(&edits, &positions);
            for (edits, positions) in batch {
                let mut failed: Vec<usize> = positions.iter().copied().filter(|at| failing.contains(at)).collect();
                // The edits of another part may have been in the way.
                if batch.len() > 1 && !failed.is_empty() {
                    let alone = self.failing(edits, &failed);
                    failed.retain(|at| alone.contains(at));
                }
                if !failed.is_empty() {
                    unconfirmed.push((edits.clone(), failed));
                }
            }
        }
        unconfirmed
    }

    /// Those of the parts at `positions` that the base does not give as the head does, if it gets just these edits.
    fn failing(&self, edits: &[usize], positions: &[usize]) -> HashSet<usize> {
        let results = self.bench.try_parts(self.setup, &base_with(edits), self.subjects, &self.at(positions));
        positions.iter().zip(results).filter(|(at, result)| *result != self.at_head[**at]).map(|(at, _)| *at).collect()
    }

    fn groups(&self) -> Vec<PartsWithEdits> {
        let mut by_edits: BTreeMap<&[usize], Vec<usize>> = BTreeMap::new();
        self.found.iter().enumerate().for_each(|(at, edits)| by_edits.entry(edits).or_default().push(at));
        by_edits.into_iter().map(|(edits, positions)| (edits.to_vec(), positions)).collect()
    }

    fn at(&self, positions: &[usize]) -> Vec<(usize, MeasuredPart)> {
        positions.iter().map(|at| self.parts[*at].clone()).collect()
    }

    fn trials(&self) -> usize {
        (CHANGES_IN_ALL_TRIALS / self.setup.plan.changes.len().max(1)).clamp(TRIALS[0], TRIALS[1])
    }
}

/// Ways to take some of the edits but not all, the fewest first.
fn choices(edits: &[usize]) -> Vec<Vec<usize>> {
    if edits.len() > MAX_COMBINED {
        return edits.iter().map(|edit| vec![*edit]).collect();
    }
    let chosen = |bits: usize| (0..edits.len()).filter(move |at| bits >> at & 1 == 1).map(|at| edits[at]).collect();
    let mut all: Vec<Vec<usize>> = (1..(1 << edits.len()) - 1).map(chosen).collect();
    all.sort_by_key(Vec::len);
    all
}

fn base_with(edits: &[usize]) -> UndoneEdits {
    UndoneEdits { others: true, exceptions: edits.iter().copied().map(EditId).collect() }
}

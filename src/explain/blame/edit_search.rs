//! Finds the edits behind each value that differs between the base and the head, in five steps.
//!
//! 1. Start at the head, and find each edit without which the value would be another.
//! 2. Drop the edits that only spell the way to the value differently, as the lines of a renamed variable do.
//! 3. If no single edit is needed, as in `a || b` with both newly true, start at the base and find each that is enough.
//! 4. Confirm that the base with just those edits gives the head's value, and search on from there if it does not.
//! 5. If that finds no more, undo each edit alone. A search misses edits that cancel each other, as in `a - b` with both raised.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::focus::{Aspect, BlameSubject};
use super::limits::{MAX_COMBINED_EDITS, trials_per_step};
use super::measure::{MeasuredPart, differences, hashes};
use super::model::NotTraced;
use super::runner::{BaseAndHead, TrialRunner};
use super::suspects::{PlacedSuspect, Suspect, Suspects, as_suspects};
use crate::eval::search::FEW_SWITCHES;
use crate::eval::trial::Subject;
use crate::input::config::edits::{EditId, UndoneEdits};

struct EditSearch<'a> {
    runner: TrialRunner<'a>,
    subjects: &'a [BlameSubject],
    /// The parts that differ. The next two lists have an entry for each.
    parts: &'a [MeasuredPart],
    hashes_in_head: Vec<u64>,
    found: Vec<Vec<EditId>>,
    /// The positions of the parts that have too many edits to find them all. Later steps leave those alone.
    given_up: HashSet<usize>,
    /// How many trials each of steps 2, 4 and 5 may take.
    max_trials: usize,
}

/// The parts for which just the same edits have been found.
struct PartsWithEdits {
    edits: Vec<EditId>,
    positions: Vec<usize>,
}

/// The edits behind each of the compared subjects, and a doubt where they do not account for all of it.
pub fn edits_behind(runner: TrialRunner, compared: &BaseAndHead) -> Suspects {
    edits_behind_values(runner, compared).0
}

/// The same, and each edit with the argument of a change that it alters.
pub fn edits_behind_values(runner: TrialRunner, compared: &BaseAndHead) -> (Suspects, Vec<PlacedSuspect>) {
    let (subjects, base, head) = (&compared.subjects[..], &compared.base.measurements, &compared.head.measurements);
    let (edits, parts) = (runner.versions.edit_ids(), differences(base, head));
    let mut search = EditSearch {
        runner,
        subjects,
        parts: &parts,
        hashes_in_head: hashes(&Vec::from_iter(&parts), |at| &head[at]),
        found: vec![Vec::new(); parts.len()],
        given_up: HashSet::default(),
        max_trials: trials_per_step(runner.setup.plan.changes.len()),
    };
    let (all, expected) = (Vec::from_iter(0..parts.len()), search.hashes_in_head.clone());
    search.add_culprits(&edits, &UndoneEdits::default(), &all, &expected);
    search.drop_respellings();

    let without_edits: Vec<usize> = (0..parts.len()).filter(|at| search.found[*at].is_empty()).collect();
    let expected = hashes(&search.parts_at(&without_edits), |at| &base[at]);
    search.add_culprits(&edits, &UndoneEdits::all(), &without_edits, &expected);

    let mut suspects: Vec<Vec<Suspect>> = vec![Vec::new(); subjects.len()];
    let unexplained = search.confirm(&edits);
    for at in search.undo_each_alone(&edits, unexplained) {
        suspects[parts[at].subject].push(Suspect::Doubt(NotTraced::NoCause));
    }
    for at in &search.given_up {
        suspects[parts[*at].subject].push(Suspect::Doubt(NotTraced::TooManyCauses));
    }
    let mut placed = Vec::new();
    for (part, edits) in parts.iter().zip(search.found) {
        if let (Subject::Change(change, Aspect::Whole), Some(path)) = (&subjects[part.subject], &part.path) {
            placed.extend(edits.iter().map(|edit| PlacedSuspect {
                suspect: Suspect::Edit(*edit),
                change: *change,
                path: path.clone(),
            }));
        }
        suspects[part.subject].extend(as_suspects(edits));
    }
    for of_subject in &mut suspects {
        let mut seen = HashSet::default();
        of_subject.retain(|suspect| seen.insert(suspect.clone()));
    }
    (subjects.iter().cloned().zip(suspects).collect(), placed)
}

impl<'a> EditSearch<'a> {
    /// Gives the parts at `positions` those of `edits` that alter them when flipped. Returns the parts that get none.
    fn add_culprits(
        &mut self,
        edits: &[EditId],
        start: &UndoneEdits,
        positions: &[usize],
        expected: &[u64],
    ) -> Vec<usize> {
        let all = self.runner.search(edits, start, self.subjects, &self.parts_at(positions), expected);
        let mut without = Vec::new();
        for (at, culprits) in positions.iter().zip(all) {
            without.extend(culprits.found.is_empty().then_some(*at));
            self.given_up.extend(culprits.is_given_up.then_some(*at));
            self.found[*at].extend(culprits.found);
        }
        without
    }

    /// Each line of a rename is needed, since the others fail without it. But the base gives the head's value without
    /// any.
    fn drop_respellings(&mut self) {
        let mut uses: HashMap<EditId, usize> = HashMap::default();
        for edit in self.groups().into_iter().flat_map(|group| group.edits) {
            *uses.entry(edit).or_default() += 1;
        }
        let mut trials_left = self.max_trials;
        // This guess costs one trial for any number of edits: that those count which are behind other values too.
        self.try_subsets(&mut trials_left, |edits| {
            let shared: Vec<EditId> = edits.iter().copied().filter(|edit| uses[edit] > 1).collect();
            if shared.is_empty() || shared.len() == edits.len() { Vec::new() } else { vec![shared] }
        });
        self.try_subsets(&mut trials_left, proper_subsets);
    }

    /// Gives each part the first of the `subsets` of its edits that is enough.
    fn try_subsets(&mut self, trials_left: &mut usize, subsets: impl Fn(&[EditId]) -> Vec<Vec<EditId>>) {
        let mut groups = self.groups();
        groups.sort_by_key(|group| group.edits.len());
        for PartsWithEdits { edits, mut positions } in groups {
            for subset in subsets(&edits) {
                if positions.is_empty() || *trials_left == 0 {
                    break;
                }
                *trials_left -= 1;
                let failing = self.failing(&subset, &positions);
                for at in positions.extract_if(.., |at| !failing.contains(at)) {
                    self.found[at].clone_from(&subset);
                }
            }
        }
    }

    /// Searches on for the parts whose edits do not give the head's value. Returns those for which it finds no more.
    fn confirm(&mut self, all_edits: &[EditId]) -> Vec<usize> {
        let mut unexplained = Vec::new();
        for (attempt, PartsWithEdits { edits, positions }) in self.unconfirmed().into_iter().enumerate() {
            if attempt >= self.max_trials {
                unexplained.extend(positions);
                continue;
            }
            let (start, asked) = (base_with(&edits), self.parts_at(&positions));
            let others: Vec<EditId> = all_edits.iter().copied().filter(|edit| start.has(*edit)).collect();
            let expected = self.runner.hash_parts(&start, self.subjects, &asked);
            unexplained.extend(self.add_culprits(&others, &start, &positions, &expected));
        }
        unexplained
    }

    /// Gives each of these parts the edits that alter it when undone alone, if those are enough. Returns the other parts.
    fn undo_each_alone(&mut self, all_edits: &[EditId], positions: Vec<usize>) -> Vec<usize> {
        // A search among few edits has tried each alone already.
        if positions.is_empty() || !(FEW_SWITCHES + 1..=self.max_trials).contains(&all_edits.len()) {
            return positions;
        }
        let expected = Vec::from_iter(positions.iter().map(|at| self.hashes_in_head[*at]));
        let (asked, mut found) = (self.parts_at(&positions), vec![Vec::new(); positions.len()]);
        for few in all_edits.chunks(FEW_SWITCHES) {
            let more = self.runner.search(few, &UndoneEdits::default(), self.subjects, &asked, &expected);
            found.iter_mut().zip(more).for_each(|(edits, more)| edits.extend(more.found));
        }
        let mut unexplained = Vec::new();
        for (attempt, (at, edits)) in positions.into_iter().zip(found).enumerate() {
            match attempt < self.max_trials && !edits.is_empty() && self.failing(&edits, &[at]).is_empty() {
                true => self.found[at] = edits,
                false => unexplained.push(at),
            }
        }
        unexplained
    }

    /// The parts whose edits do not give the head's value. If there are more groups than trials, a trial checks
    /// several.
    fn unconfirmed(&self) -> Vec<PartsWithEdits> {
        let (groups, mut unconfirmed) = (self.groups(), Vec::new());
        for batch in groups.chunks(groups.len().div_ceil(self.max_trials).max(1)) {
            let edits: Vec<EditId> = batch.iter().flat_map(|group| &group.edits).copied().collect();
            let positions: Vec<usize> = batch.iter().flat_map(|group| &group.positions).copied().collect();
            let failing = self.failing(&edits, &positions);
            for group in batch {
                let mut positions: Vec<usize> =
                    group.positions.iter().copied().filter(|at| failing.contains(at)).collect();
                // The edits of another group may have been in the way.
                if batch.len() > 1 && !positions.is_empty() {
                    let failing_alone = self.failing(&group.edits, &positions);
                    positions.retain(|at| failing_alone.contains(at));
                }
                if !positions.is_empty() {
                    unconfirmed.push(PartsWithEdits { edits: group.edits.clone(), positions });
                }
            }
        }
        unconfirmed
    }

    /// Those of the parts at `positions` that differ from the head if the base gets just these edits.
    fn failing(&self, edits: &[EditId], positions: &[usize]) -> HashSet<usize> {
        let hashes = self.runner.hash_parts(&base_with(edits), self.subjects, &self.parts_at(positions));
        positions
            .iter()
            .zip(hashes)
            .filter(|(at, hash)| *hash != self.hashes_in_head[**at])
            .map(|(at, _)| *at)
            .collect()
    }

    fn groups(&self) -> Vec<PartsWithEdits> {
        let mut by_edits: BTreeMap<&[EditId], Vec<usize>> = BTreeMap::new();
        for (at, edits) in self.found.iter().enumerate().filter(|(at, _)| !self.given_up.contains(at)) {
            by_edits.entry(edits).or_default().push(at);
        }
        by_edits.into_iter().map(|(edits, positions)| PartsWithEdits { edits: edits.to_vec(), positions }).collect()
    }

    fn parts_at(&self, positions: &[usize]) -> Vec<&'a MeasuredPart> {
        positions.iter().map(|at| &self.parts[*at]).collect()
    }
}

/// The ways to take some of the edits but not all, the smallest first.
fn proper_subsets(edits: &[EditId]) -> Vec<Vec<EditId>> {
    if edits.len() > MAX_COMBINED_EDITS {
        return edits.iter().map(|edit| vec![*edit]).collect();
    }
    let chosen = |bits: usize| (0..edits.len()).filter(move |at| bits >> at & 1 == 1).map(|at| edits[at]).collect();
    let mut all: Vec<Vec<EditId>> = (1..(1 << edits.len()) - 1).map(chosen).collect();
    all.sort_by_key(Vec::len);
    all
}

/// Undoes all edits but these.
fn base_with(edits: &[EditId]) -> UndoneEdits {
    UndoneEdits { others: true, exceptions: edits.iter().copied().collect() }
}

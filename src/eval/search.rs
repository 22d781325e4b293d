//! Finds which of many switches alter each of many results, in few trials. This is known as group testing.
//!
//! A switch is something that a trial can flip, such as an edit that it undoes. A result's culprits are the switches
//! that alter it when flipped alone. Rather than flip each alone, we flip each in its own half of a few trials:
//!
//! | Switch | Trial 1 | Trial 2 | Trial 3 | Trial 4 |
//! |---|---|---|---|---|
//! | a | flipped | flipped | | |
//! | b | flipped | | flipped | |
//! | c | | flipped | flipped | |
//!
//! A result that differs in trials 1 and 3 and in no other has the culprit b. In this way 10 trials tell 200 switches
//! apart. A result with several culprits takes more trials. If it has too many to tell apart, its suspects are cut into
//! batches, and each batch is searched in the same way. At worst, each suspect is flipped alone. Since that takes a trial
//! for each, the search gives up on a result that has very many culprits.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashSet;

use crate::base::threads;
use crate::base::value::digest::hash;

/// Up to this many switches are flipped one by one. It is also the number of batches.
pub const FEW_SWITCHES: usize = 12;
/// The first round has up to this many trials, which is enough for twenty million switches.
const MAX_FIRST_TRIALS: u32 = 27;
/// How many trials beyond those of the first round have been run by the end of each round.
const EXTRA_TRIALS: [u32; 4] = [0, 12, 24, 36];
/// So few trials cannot tell more culprits than this apart by their combinations.
const MAX_COMBINED: usize = 5;

/// A set of trials, with a bit for each.
type TrialSet = u64;

/// A switch, and the trials in which it is flipped.
#[derive(Clone, Copy)]
struct FlipPattern<Switch> {
    switch: Switch,
    trials: TrialSet,
}

/// Results that have answered alike so far, and the switches that may still be their culprits.
struct Unsettled<Switch> {
    results: Vec<usize>,
    suspects: HashSet<Switch>,
}

type RunTrial<'a, Switch> = dyn Fn(&[Switch], &[usize]) -> Vec<u64> + Sync + 'a;

struct GroupSearch<'a, Switch> {
    expected: &'a [u64],
    trial: &'a RunTrial<'a, Switch>,
    /// A result is given up once the batches so far suggest that it has more culprits than this.
    max_culprits: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Culprits<Switch> {
    pub found: Vec<Switch>,
    /// It has too many to find them all.
    pub is_given_up: bool,
}

/// What a search among some of the switches has found.
struct Findings<Switch> {
    /// Each result with each of its culprits.
    pairs: Vec<(usize, Switch)>,
    given_up: HashSet<usize>,
}

/// The sorted culprits of each result. `expected` is the hash of each result with no switch flipped. `trial` flips some
/// switches, and answers with the hashes of the results at some positions.
pub fn culprits<Switch: Copy + Ord + Hash + Send + Sync>(
    switches: &[Switch],
    expected: &[u64],
    max_culprits: usize,
    trial: impl Fn(&[Switch], &[usize]) -> Vec<u64> + Sync,
) -> Vec<Culprits<Switch>> {
    GroupSearch { expected, trial: &trial, max_culprits }.by_result(switches)
}

/// Like [`culprits`], for a caller that goes on to try each of them alone. A result that most switches alter gets the
/// others too, since to clear those would take a trial for each.
pub fn suspects<Switch: Copy + Ord + Hash + Send + Sync>(
    switches: &[Switch],
    expected: &[u64],
    trial: impl Fn(&[Switch], &[usize]) -> Vec<u64> + Sync,
) -> Vec<Vec<Switch>> {
    let mut all = switches.to_vec();
    all.sort_unstable();
    let found = culprits(switches, expected, switches.len() / 2, trial);
    found.into_iter().map(|culprits| if culprits.is_given_up { all.clone() } else { culprits.found }).collect()
}

impl<Switch: Copy + Ord + Hash + Send + Sync> GroupSearch<'_, Switch> {
    fn by_result(&self, switches: &[Switch]) -> Vec<Culprits<Switch>> {
        // Neighbours often alter the same result, so they should not get like patterns or land in one batch.
        let mut switches = switches.to_vec();
        switches.sort_by_key(hash);
        let Findings { pairs, given_up } = self.search(&switches, Vec::from_iter(0..self.expected.len()));
        let none_yet = |result| Culprits { found: Vec::new(), is_given_up: given_up.contains(&result) };
        let mut all = Vec::from_iter((0..self.expected.len()).map(none_yet));
        for (result, culprit) in pairs {
            all[result].found.push(culprit);
        }
        for culprits in &mut all {
            culprits.found.sort_unstable();
        }
        all
    }

    /// Finds the culprits of these results among `switches`.
    fn search(&self, switches: &[Switch], results: Vec<usize>) -> Findings<Switch> {
        let (mut pairs, mut given_up) = (Vec::new(), HashSet::default());
        if results.is_empty() {
            return Findings { pairs, given_up };
        }
        if switches.len() <= FEW_SWITCHES {
            let alone = Vec::from_iter(switches.iter().map(|switch| vec![*switch]));
            for (switch, answers) in switches.iter().zip(self.run(&alone, &results)) {
                let altered = results.iter().zip(answers).filter(|(at, answer)| *answer != self.expected[**at]);
                pairs.extend(altered.map(|(result, _)| (*result, *switch)));
            }
            return Findings { pairs, given_up };
        }
        let unsettled = self.search_by_halves(switches, results, &mut pairs);
        let suspected: HashSet<&Switch> = unsettled.iter().flat_map(|group| &group.suspects).collect();
        let left = Vec::from_iter(switches.iter().copied().filter(|switch| suspected.contains(switch)));
        let (mut searched, mut culprit_counts) = (0, BTreeMap::new());
        while searched < left.len() {
            // Small batches come first if a result may have too many culprits, since they show that in few trials.
            let usual = left.len().div_ceil(FEW_SWITCHES);
            let length = if left.len() > self.max_culprits { usual.min(searched).max(FEW_SWITCHES) } else { usual };
            let batch = &left[searched..left.len().min(searched + length)];
            let concerned = unsettled.iter().filter(|group| batch.iter().any(|it| group.suspects.contains(it)));
            let mut suspects_of: BTreeMap<usize, &HashSet<Switch>> =
                concerned.flat_map(|group| group.results.iter().map(|result| (*result, &group.suspects))).collect();
            let has_too_many =
                |count: &usize| *count >= FEW_SWITCHES && count * left.len() > self.max_culprits * searched;
            given_up.extend(suspects_of.keys().filter(|result| culprit_counts.get(*result).is_some_and(has_too_many)));
            suspects_of.retain(|result, _| !given_up.contains(result));

            let in_batch = self.search(batch, suspects_of.keys().copied().collect());
            given_up.extend(in_batch.given_up);
            for (result, culprit) in in_batch.pairs.into_iter().filter(|(result, it)| suspects_of[result].contains(it))
            {
                *culprit_counts.entry(result).or_default() += 1;
                pairs.push((result, culprit));
            }
            searched += batch.len();
        }
        Findings { pairs, given_up }
    }

    /// Runs rounds of trials that each flip about half of the switches. Adds what they settle to `found`.
    fn search_by_halves(
        &self,
        switches: &[Switch],
        mut results: Vec<usize>,
        found: &mut Vec<(usize, Switch)>,
    ) -> Vec<Unsettled<Switch>> {
        let (patterns, first_trials) = patterns(switches);
        let mut answers: BTreeMap<usize, Vec<u64>> = BTreeMap::new();
        let (mut unsettled, mut trials_run) = (Vec::new(), 0);
        for extra in EXTRA_TRIALS {
            let trials = first_trials + extra;
            // By now it is cheaper to flip each switch alone.
            if results.is_empty() || trials as usize >= switches.len() {
                break;
            }
            let flipped_in = |trial| patterns.iter().filter(move |pattern| pattern.trials >> trial & 1 == 1);
            let groups = (trials_run..trials).map(|trial| flipped_in(trial).map(|pattern| pattern.switch).collect());
            for of_trial in self.run(&Vec::from_iter(groups), &results) {
                for (result, answer) in results.iter().zip(of_trial) {
                    answers.entry(*result).or_default().push(answer);
                }
            }
            let mut by_outcomes: BTreeMap<Vec<TrialSet>, Vec<usize>> = BTreeMap::new();
            for result in results.drain(..) {
                by_outcomes.entry(outcomes(&answers[&result], self.expected[result])).or_default().push(result);
            }
            (unsettled, trials_run) = (Vec::new(), trials);
            for (outcomes, alike) in by_outcomes {
                // A switch is cleared if a trial that flips it leaves the result as expected.
                let altering: TrialSet = outcomes.iter().sum();
                // The first round's patterns are sorted and none lies within another, so an exact match is the only
                // one.
                let exact = patterns.binary_search_by_key(&altering, |it| it.trials % (1 << first_trials));
                let candidates = if let (0, Ok(at)) = (extra, exact) { &patterns[at..=at] } else { &patterns };
                let so_far = candidates.iter().map(|it| FlipPattern { trials: it.trials % (1 << trials), ..*it });
                let suspects = Vec::from_iter(so_far.filter(|pattern| pattern.trials & !altering == 0));
                // In few trials, switches that only count together can pass for a second culprit.
                let is_sure = suspects.len() <= 1 || Some(&extra) == EXTRA_TRIALS.last();
                let culprits = if is_sure && each_alters_alone(&suspects, altering) {
                    suspects
                } else if extra > 0
                    && let Some(culprits) = by_combinations(&suspects, &outcomes, trials)
                {
                    culprits
                } else {
                    results.extend(&alike);
                    unsettled
                        .push(Unsettled { results: alike, suspects: suspects.iter().map(|it| it.switch).collect() });
                    continue;
                };
                found.extend(alike.iter().flat_map(|result| culprits.iter().map(|it| (*result, it.switch))));
            }
        }
        unsettled
    }

    /// Runs a trial for each group of switches.
    fn run(&self, groups: &[Vec<Switch>], results: &[usize]) -> Vec<Vec<u64>> {
        threads::each_if_long(self.expected.len() * groups.len(), groups.iter().collect(), |group| {
            (self.trial)(group, results)
        })
    }
}

/// The pattern of each switch, and the number of trials in the first round. In that round each switch has its own
/// half of the trials, so no pattern lies within another. In later rounds its hash decides.
fn patterns<Switch: Copy + Hash>(switches: &[Switch]) -> (Vec<FlipPattern<Switch>>, u32) {
    let halves = |trials: u32| (0..1 << trials).filter(move |half: &TrialSet| half.count_ones() == trials / 2);
    let is_enough = |trials: &u32| halves(*trials).count() >= switches.len();
    let first = (1..MAX_FIRST_TRIALS).find(is_enough).unwrap_or(MAX_FIRST_TRIALS);
    let pattern =
        |(switch, half): (&Switch, TrialSet)| FlipPattern { switch: *switch, trials: half | hash(switch) << first };
    (switches.iter().zip(halves(first)).map(pattern).collect(), first)
}

/// For each answer but the expected one, the trials that gave it.
fn outcomes(answers: &[u64], expected: u64) -> Vec<TrialSet> {
    let is_new = |(at, answer): &(usize, &u64)| **answer != expected && !answers[..*at].contains(answer);
    let giving = |answer: &u64| answers.iter().rev().fold(0, |all, other| all << 1 | TrialSet::from(other == answer));
    answers.iter().enumerate().filter(is_new).map(|(_, answer)| giving(answer)).collect()
}

/// Whether the suspects account for every `altering` trial, and each was the only suspect that some trial flipped.
fn each_alters_alone<Switch>(suspects: &[FlipPattern<Switch>], altering: TrialSet) -> bool {
    let (mut flipping_any, mut flipping_several) = (0, 0);
    for suspect in suspects {
        flipping_several |= flipping_any & suspect.trials;
        flipping_any |= suspect.trials;
    }
    flipping_any == altering && suspects.iter().all(|suspect| suspect.trials & !flipping_several != 0)
}

/// The culprits of a result that has another answer for each combination of them, as `"${a}-${b}"` has. Two trials
/// then give the same answer exactly if they flip the same culprits. None if no suspects fit the answers in that way.
fn by_combinations<Switch: Copy>(
    suspects: &[FlipPattern<Switch>],
    seen: &[TrialSet],
    trials: u32,
) -> Option<Vec<FlipPattern<Switch>>> {
    let is_in_all_or_none = |own: TrialSet| seen.iter().all(|outcome| [0, *outcome].contains(&(own & outcome)));
    let fitting = Vec::from_iter(suspects.iter().copied().filter(|suspect| is_in_all_or_none(suspect.trials)));
    let predicted_without = |left_out: Option<usize>| {
        let others = || fitting.iter().enumerate().filter(|(at, _)| Some(*at) != left_out);
        let combination = |trial| others().fold(0, |all, (_, other)| all << 1 | other.trials >> trial & 1);
        outcomes(&Vec::from_iter((0..trials).map(combination)), 0)
    };
    let is_needed = |at| predicted_without(Some(at)) != seen;
    let fits = fitting.len() <= MAX_COMBINED && predicted_without(None) == seen && (0..fitting.len()).all(is_needed);
    fits.then_some(fitting)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    /// 0 if there are none.
    fn digest<'a>(flipped: impl Iterator<Item = &'a usize>) -> u64 {
        flipped.fold(0, |all, one| hash(&(all, one)))
    }

    fn all_culprits(
        switches: &[usize],
        expected: &[u64],
        trial: impl Fn(&[usize], &[usize]) -> Vec<u64> + Sync,
    ) -> Vec<Vec<usize>> {
        let all = culprits(switches, expected, switches.len(), trial);
        assert!(all.iter().all(|culprits| !culprits.is_given_up));
        all.into_iter().map(|culprits| culprits.found).collect()
    }

    #[test]
    fn only_a_result_with_too_many_culprits_is_given_up() {
        let switches = Vec::from_iter(0..3_000);
        let every = |step| Vec::from_iter((0..3_000).step_by(step));
        let search = |truth: &[Vec<usize>]| {
            let trials = AtomicUsize::new(0);
            let found = culprits(&switches, &vec![0; truth.len()], 200, |flipped, asked| {
                trials.fetch_add(1, Ordering::Relaxed);
                let answer = |at: &usize| digest(flipped.iter().filter(|one| truth[*at].binary_search(one).is_ok()));
                asked.iter().map(answer).collect()
            });
            (found, trials.into_inner())
        };
        let truth = [every(1), every(4), vec![7]];
        let (found, trials) = search(&truth);
        assert!(trials < 200, "{trials}");
        for (culprits, truth) in found.iter().zip(&truth).take(2) {
            assert!(culprits.is_given_up && !culprits.found.is_empty());
            assert!(culprits.found.iter().all(|culprit| truth.contains(culprit)));
        }
        assert_eq!(found[2], Culprits { found: vec![7], is_given_up: false });
        assert_eq!(search(&[every(1), every(50)]).0[1], Culprits { found: every(50), is_given_up: false });
    }

    #[test]
    fn no_other_switch_is_named_where_switches_mask_or_need_each_other() {
        let switches: Vec<usize> = (0..200).collect();
        type Shape = fn([bool; 3]) -> u64;
        let shapes: [(Shape, usize); 4] = [
            (|[a, b, _]| u64::from(a || b), 2),
            (|[a, b, c]| if a { 9 } else { u64::from(b) + 2 * u64::from(c) }, 3),
            (|[a, b, _]| u64::from(a) * (1 + u64::from(b)), 1),
            (|[a, b, c]| u64::from(a) + 2 * u64::from(b && c), 1),
        ];
        for (shape, needed) in shapes {
            let found = all_culprits(&switches, &[0; 198], |flipped, asked| {
                asked.iter().map(|at| shape([0, 1, 2].map(|next| flipped.contains(&(at + next))))).collect()
            });
            assert_eq!(found, (0..198).map(|at| Vec::from_iter(at..at + needed)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn switches_that_only_count_together_are_no_culprits_and_make_none() {
        let switches: Vec<usize> = (0..200).collect();
        let found = all_culprits(&switches, &[0; 199], |flipped, asked| {
            asked.iter().map(|at| u64::from(flipped.contains(at) && flipped.contains(&(at + 1)))).collect()
        });
        assert_eq!(found, vec![Vec::<usize>::new(); 199]);
    }

    #[test]
    fn a_result_that_all_switches_alter_takes_few_trials_and_costs_the_others_nothing() {
        let (switches, trials) = (Vec::from_iter(0..2_000), AtomicUsize::new(0));
        let truth = [switches.clone(), vec![7], Vec::new()];
        let found = suspects(&switches, &[0; 3], |flipped, asked| {
            trials.fetch_add(1, Ordering::Relaxed);
            asked.iter().map(|at| digest(flipped.iter().filter(|one| truth[*at].binary_search(one).is_ok()))).collect()
        });
        assert_eq!(found, truth);
        assert!(trials.into_inner() < 150);
    }

    #[test]
    fn each_result_gets_its_own_switches_in_few_trials() {
        let switches: Vec<usize> = (0..200).collect();
        let run = |truth: &[Vec<usize>]| {
            let measured = AtomicUsize::new(0);
            let found = all_culprits(&switches, &vec![0; truth.len()], |flipped, asked| {
                measured.fetch_add(asked.len(), Ordering::Relaxed);
                asked.iter().map(|at| digest(truth[*at].iter().filter(|one| flipped.contains(one)))).collect()
            });
            assert_eq!(found, truth);
            measured.into_inner() / truth.len()
        };
        assert!(run(&(0..200).map(|one| vec![one]).collect::<Vec<_>>()) == 10);
        assert!(run(&(1..200).map(|one| vec![0, one]).collect::<Vec<_>>()) <= 22);
        assert!(run(&[vec![3, 20, 50, 51, 90, 120, 199]]) <= 200);
        assert!(run(std::slice::from_ref(&switches)) <= 330);
        run(&[Vec::new(), switches.clone(), vec![3, 50, 51, 199]]);
    }
}

//! Flips half of the switches in each of a few trials, and reads each result's culprits from when it moves.
//!
//! No switch's trials lie within another's, so 10 trials tell 200 apart for the results that only one of them alters.

use std::collections::BTreeMap;

use crate::base::threads;
use crate::base::value::digest::hash;

/// Each list of suspects, with the results that it is left for.
pub type Open = Vec<(Vec<usize>, Vec<usize>)>;

/// A set of trials, with a bit for each.
type Trials = u64;

/// Enough for twenty million switches.
const MAX_FIRST: u32 = 27;
/// After the first trials, how many more there are by each further look at the results that are still open.
const FURTHER: [u32; 4] = [0, 12, 24, 36];
/// More culprits than this are not read from so few trials.
const MAX_CULPRITS: usize = 5;

/// Adds to `found` what it can settle. The arguments are those of `culprits`.
pub fn sieve(
    switches: &[usize],
    expected: &[u64],
    found: &mut [Vec<usize>],
    measure: &(impl Fn(&[usize], &[usize]) -> Vec<u64> + Sync),
) -> Open {
    let halves = |count: u32| (0..1 << count).filter(move |half: &Trials| half.count_ones() == count / 2);
    let first = (1..MAX_FIRST).find(|count| halves(*count).count() >= switches.len()).unwrap_or(MAX_FIRST);
    // Neighbours often alter the same result, and their trials should not look alike.
    let mut switches = switches.to_vec();
    switches.sort_by_key(hash);
    let flips: Vec<(usize, Trials)> =
        switches.into_iter().zip(halves(first)).map(|(one, half)| (one, half | hash(&one) << first)).collect();

    let mut answers = vec![Vec::new(); expected.len()];
    let (mut asked, mut open, mut done) = (Vec::from_iter(0..expected.len()), Open::new(), 0);
    for count in FURTHER.map(|further| first + further) {
        let trials = Vec::from_iter((done..count).filter(|_| !asked.is_empty()));
        let run = |trial: &u32| {
            let group = flips.iter().filter(|(_, own)| own >> trial & 1 == 1);
            measure(&Vec::from_iter(group.map(|(one, _)| *one)), &asked)
        };
        for more in threads::each_if_long(expected.len() * trials.len(), &trials, run) {
            asked.iter().zip(more).for_each(|(at, answer)| answers[*at].push(answer));
        }
        let mut alike: BTreeMap<Vec<Trials>, Vec<usize>> = BTreeMap::new();
        asked.drain(..).for_each(|at| alike.entry(outcomes(&answers[at], expected[at])).or_default().push(at));
        (open, done) = (Open::new(), count);
        for (outcomes, results) in alike {
            let moved = outcomes.iter().sum::<Trials>();
            let so_far = flips.iter().map(|(one, own)| (*one, own % (1 << count)));
            let suspects: Vec<_> = so_far.filter(|(_, own)| own & !moved == 0).collect();
            // In few trials, switches that only count together can pass for a second culprit.
            let culprits = each_alone(&suspects, moved)
                .filter(|culprits| culprits.len() <= 1 || count == first + FURTHER[FURTHER.len() - 1])
                .or_else(|| each_combination(&suspects, &outcomes, count).filter(|_| count > first));
            match culprits {
                Some(culprits) => results.iter().for_each(|at| found[*at].clone_from(&culprits)),
                None => {
                    asked.extend(&results);
                    open.push((suspects.into_iter().map(|(one, _)| one).collect(), results));
                }
            }
        }
    }
    open
}

/// For each answer but the expected one, the trials that gave it.
fn outcomes(answers: &[u64], expected: u64) -> Vec<Trials> {
    let is_new = |(at, answer): &(usize, &u64)| **answer != expected && !answers[..*at].contains(answer);
    let giving = |answer: &u64| answers.iter().rev().fold(0, |all, other| all << 1 | Trials::from(other == answer));
    answers.iter().enumerate().filter(is_new).map(|(_, answer)| giving(answer)).collect()
}

/// All the suspects, if they account for every move, and each was once the only one of them that was flipped.
fn each_alone(suspects: &[(usize, Trials)], moved: Trials) -> Option<Vec<usize>> {
    let (once, twice) = suspects.iter().fold((0, 0), |(once, twice), (_, own)| (once | own, twice | once & own));
    let is_exact = once == moved && suspects.iter().all(|(_, own)| own & !twice != 0);
    is_exact.then(|| suspects.iter().map(|(one, _)| *one).collect())
}

/// The suspects of which each combination gives an answer of its own, if they and no fewer account for all answers.
fn each_combination(suspects: &[(usize, Trials)], outcomes: &[Trials], count: u32) -> Option<Vec<usize>> {
    let splits_none = |own: Trials| outcomes.iter().all(|outcome| [0, *outcome].contains(&(own & outcome)));
    let fitting: Vec<_> = suspects.iter().filter(|(_, own)| splits_none(*own)).collect();
    let combinations = |left_out: Option<usize>| {
        let others = || fitting.iter().filter(|(one, _)| Some(*one) != left_out);
        let flipped = |trial| others().fold(0, |all, (_, own)| all << 1 | own >> trial & 1);
        self::outcomes(&Vec::from_iter((0..count).map(flipped)), 0)
    };
    let is_exact = fitting.len() <= MAX_CULPRITS
        && combinations(None) == outcomes
        && fitting.iter().all(|(one, _)| combinations(Some(*one)) != outcomes);
    is_exact.then(|| fitting.iter().map(|(one, _)| *one).collect())
}

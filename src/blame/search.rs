//! Finds the switches that alter each of many results, with few trials.
//!
//! A trial flips a group of switches and measures all results at once. A result that does not move clears the
//! whole group. The switches are then grouped anew, so 200 take about 20 trials.

use foldhash::HashSet;

use crate::value::digest::hash;

/// Up to this many switches are tried one by one.
const FEW: usize = 12;
const FIRST_GROUPS: usize = 6;
/// From this round on there are twice as many groups each time, for the results that many switches alter.
const NARROW_ROUNDS: u64 = 3;

/// `measure` flips some switches, and gives the results at some positions. `expected` are those with none flipped.
/// Returns the switches that alter each result. One without an expectation is not looked into.
pub fn culprits(
    switches: &[usize],
    expected: &[Option<u64>],
    mut measure: impl FnMut(&[usize], &[usize]) -> Vec<u64>,
) -> Vec<Vec<usize>> {
    // Results with the same suspects share one list.
    let mut open: Vec<(Vec<usize>, Vec<usize>)> =
        vec![(switches.to_vec(), (0..expected.len()).filter(|at| expected[*at].is_some()).collect())];
    let mut found = vec![Vec::new(); expected.len()];
    let mut count = FIRST_GROUPS;
    for round in 0.. {
        open.retain(|(suspects, results)| !suspects.is_empty() && !results.is_empty());
        let mut left: Vec<usize> =
            open.iter().flat_map(|(suspects, _)| suspects).copied().collect::<HashSet<_>>().into_iter().collect();
        if left.is_empty() {
            break;
        }
        left.sort_by_key(|switch| (hash(&(round, switch)), *switch));
        count = if left.len() <= FEW.max(count) {
            left.len()
        } else if round < NARROW_ROUNDS {
            count
        } else {
            2 * count
        };
        for group in left.chunks(left.len().div_ceil(count)) {
            open = trial(group, open, expected, &mut found, &mut measure);
        }
    }
    found.iter_mut().for_each(|switches| switches.sort_unstable());
    found
}

/// Flips one group, and returns what is still open.
fn trial(
    group: &[usize],
    open: Vec<(Vec<usize>, Vec<usize>)>,
    expected: &[Option<u64>],
    found: &mut [Vec<usize>],
    measure: &mut impl FnMut(&[usize], &[usize]) -> Vec<u64>,
) -> Vec<(Vec<usize>, Vec<usize>)> {
    let members: HashSet<&usize> = group.iter().collect();
    let (tried, mut open): (Vec<_>, Vec<_>) =
        open.into_iter().partition(|(suspects, _)| suspects.iter().any(|one| members.contains(one)));
    // A result that a known culprit in the group would move anyway learns nothing here.
    let is_telling = |found: &[Vec<usize>], at: usize| !found[at].iter().any(|one| members.contains(one));
    let asked: Vec<usize> =
        tried.iter().flat_map(|(_, results)| results).copied().filter(|at| is_telling(found, *at)).collect();
    let answers = if asked.is_empty() { Vec::new() } else { measure(group, &asked) };
    let mut answers = answers.into_iter();
    for (suspects, results) in tried {
        let (inside, others): (Vec<usize>, Vec<usize>) = suspects.iter().partition(|one| members.contains(one));
        let (mut settled, mut unsettled) = (Vec::new(), Vec::new());
        for at in results {
            match is_telling(found, at).then(|| answers.next() != expected[at]) {
                Some(false) => settled.push(at),
                Some(true) if inside.len() == 1 => {
                    found[at].push(inside[0]);
                    settled.push(at);
                }
                _ => unsettled.push(at),
            }
        }
        open.extend([(others, settled), (suspects, unsettled)].into_iter().filter(|(_, results)| !results.is_empty()));
    }
    open
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_result_gets_its_own_switches_in_few_trials() {
        let switches: Vec<usize> = (0..200).collect();
        let run = |truth: &[Vec<usize>]| {
            let mut measured = 0;
            let found = culprits(&switches, &vec![Some(0); truth.len()], |flipped, asked| {
                measured += asked.len();
                asked.iter().map(|at| truth[*at].iter().filter(|one| flipped.contains(one)).count() as u64).collect()
            });
            assert_eq!(found, truth);
            measured / truth.len()
        };
        assert!(run(&(0..200).map(|one| vec![one]).collect::<Vec<_>>()) <= 20);
        assert!(run(&(1..200).map(|one| vec![0, one]).collect::<Vec<_>>()) <= 40);
        run(&[Vec::new(), switches.clone(), vec![3, 50, 51, 199]]);
    }
}

//! Finds the switches that alter each of many results, with few trials.
//!
//! A trial flips a group of switches and measures many results at once. A result that does not move clears the
//! whole group. The sieve settles most results. For the rest, the groups shrink until each suspect is tried alone.

use foldhash::{HashMap, HashSet};

use super::sieve::{Open, sieve};
use crate::base::threads;
use crate::base::value::digest::hash;

/// Up to this many switches are tried one by one.
const FEW: usize = 12;

/// `measure` flips some switches, and gives the results at some positions. `expected` are those with none flipped.
/// Returns the switches that alter each result.
pub fn culprits(
    switches: &[usize],
    expected: &[u64],
    measure: impl Fn(&[usize], &[usize]) -> Vec<u64> + Sync,
) -> Vec<Vec<usize>> {
    let mut found = vec![Vec::new(); expected.len()];
    let mut open = match switches.len() {
        ..=FEW => vec![(switches.to_vec(), (0..expected.len()).collect())],
        _ => sieve(switches, expected, &mut found, &measure),
    };
    for count in (0..).map(|round| FEW << round) {
        let suspects: HashSet<usize> = open.iter().flat_map(|(suspects, _)| suspects).copied().collect();
        let mut left = Vec::from_iter(suspects);
        left.sort_by_key(|switch| hash(&(count, switch)));
        let size = if left.len() <= 2 * count { 1 } else { left.len().div_ceil(count) };
        open = narrowed(&open, left.chunks(size).collect(), expected, &measure);
        if size == 1 {
            break;
        }
    }
    for (culprits, results) in open {
        results.into_iter().for_each(|at| found[at].clone_from(&culprits));
    }
    found.iter_mut().for_each(|switches| switches.sort_unstable());
    found
}

/// Flips each group, and keeps for each result the suspects in the groups that moved it.
fn narrowed(
    open: &Open,
    groups: Vec<&[usize]>,
    expected: &[u64],
    measure: &(impl Fn(&[usize], &[usize]) -> Vec<u64> + Sync),
) -> Open {
    let group_of: HashMap<usize, usize> =
        groups.iter().enumerate().flat_map(|(at, group)| group.iter().map(move |switch| (*switch, at))).collect();
    let mut asked = vec![Vec::new(); groups.len()];
    for (suspects, results) in open {
        let own: HashSet<usize> = suspects.iter().map(|switch| group_of[switch]).collect();
        own.into_iter().for_each(|at| asked[at].push(results));
    }
    let trials: Vec<_> = groups.into_iter().zip(asked).collect();
    let moved = threads::each_if_long(expected.len() * trials.len(), &trials, |(group, asked)| {
        let asked: Vec<usize> = asked.iter().copied().flatten().copied().collect();
        let answers = if asked.is_empty() { Vec::new() } else { measure(group, &asked) };
        HashSet::from_iter(asked.into_iter().zip(answers).filter(|(at, it)| *it != expected[*at]).map(|(at, _)| at))
    });
    let mut alike: HashMap<Vec<usize>, Vec<usize>> = HashMap::default();
    for (suspects, at) in open.iter().flat_map(|(suspects, results)| results.iter().map(move |at| (suspects, at))) {
        let left = suspects.iter().filter(|switch| moved[group_of[*switch]].contains(at));
        alike.entry(left.copied().collect()).or_default().push(*at);
    }
    let mut open = Open::from_iter(alike);
    open.sort_unstable();
    open
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    /// 0 if there are none.
    fn digest<'a>(flipped: impl Iterator<Item = &'a usize>) -> u64 {
        flipped.fold(0, |all, one| hash(&(all, one)))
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
            let found = culprits(&switches, &[0; 198], |flipped, asked| {
                asked.iter().map(|at| shape([0, 1, 2].map(|next| flipped.contains(&(at + next))))).collect()
            });
            assert_eq!(found, (0..198).map(|at| Vec::from_iter(at..at + needed)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn switches_that_only_count_together_are_no_culprits_and_make_none() {
        let switches: Vec<usize> = (0..200).collect();
        let found = culprits(&switches, &[0; 199], |flipped, asked| {
            asked.iter().map(|at| u64::from(flipped.contains(at) && flipped.contains(&(at + 1)))).collect()
        });
        assert_eq!(found, vec![Vec::<usize>::new(); 199]);
    }

    #[test]
    fn each_result_gets_its_own_switches_in_few_trials() {
        let switches: Vec<usize> = (0..200).collect();
        let run = |truth: &[Vec<usize>]| {
            let measured = AtomicUsize::new(0);
            let found = culprits(&switches, &vec![0; truth.len()], |flipped, asked| {
                measured.fetch_add(asked.len(), Ordering::Relaxed);
                asked.iter().map(|at| digest(truth[*at].iter().filter(|one| flipped.contains(one)))).collect()
            });
            assert_eq!(found, truth);
            measured.into_inner() / truth.len()
        };
        assert!(run(&(0..200).map(|one| vec![one]).collect::<Vec<_>>()) == 10);
        assert!(run(&(1..200).map(|one| vec![0, one]).collect::<Vec<_>>()) <= 22);
        run(&[Vec::new(), switches.clone(), vec![3, 50, 51, 199]]);
    }
}

//! Tells which member of the base has become which member of the head.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::input::config::limits::MAX_COMPARISONS;

/// Pairs the members of two sequences, in order. Of those that differ, the ones that share most `parts` are paired.
pub fn align<T>(
    old: &[T],
    new: &[T],
    digest: impl Fn(&T) -> u64,
    parts: impl Fn(&T) -> Vec<u64>,
) -> Vec<(Option<usize>, Option<usize>)> {
    let [old_keys, new_keys] = [old, new].map(|members| members.iter().map(&digest).collect::<Vec<_>>());
    let mut pairs = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
        let (tag, removed, mut added) = operation.as_tag_tuple();
        if tag == DiffTag::Equal || removed.len() == added.len() {
            pairs.extend(removed.zip(added).map(|(i, j)| (Some(i), Some(j))));
            continue;
        }
        let may_search = removed.len() * added.len() <= MAX_COMPARISONS;
        let shared = |i: usize, j: usize| {
            let own = parts(&old[i]);
            parts(&new[j]).iter().filter(|part| own.contains(part)).count()
        };
        for i in removed.clone() {
            let best = if may_search { added.clone().rev().max_by_key(|j| shared(i, *j)) } else { None };
            let is_its_best =
                |j: &usize| shared(i, *j) > 0 && (i + 1..removed.end).all(|later| shared(later, *j) <= shared(i, *j));
            let partner = best.filter(is_its_best);
            if let Some(j) = partner {
                pairs.extend((added.start..j).map(|j| (None, Some(j))));
                added.start = j + 1;
            }
            pairs.push((Some(i), partner));
        }
        pairs.extend(added.map(|j| (None, Some(j))));
    }
    pairs
}

/// Lines of the base, and the lines of the head that stand in their place.
pub type Hunk = (Range<usize>, Range<usize>);

//! Which old member goes with which new one, given keys that are equal for equal members.

use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use similar::{Algorithm, DiffTag};

use super::MemberKey;
use super::limits::MAX_TABLE;

/// Positions on the two sides. At least one is present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// It changes places with other members.
    pub is_moved: bool,
}

/// A stretch of both sequences, in which they are equal or have nothing in common.
pub struct Stretch {
    pub is_equal: bool,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Pair {
    fn new(old: Option<usize>, new: Option<usize>) -> Pair {
        Pair { old, new, is_moved: false }
    }

    pub fn key(self) -> MemberKey<'static> {
        MemberKey::Index(self.new.or(self.old).unwrap_or_default())
    }
}

impl Stretch {
    /// Pairs members from the start of the run for as long as `faces` allows. The others are
    /// removed, then added.
    pub fn pairs(self, faces: impl Fn(usize, usize) -> bool, pairs: &mut Vec<Pair>) {
        let mut new = self.new.peekable();
        pairs.extend(self.old.map(|i| Pair::new(Some(i), new.next_if(|j| self.is_equal || faces(i, *j)))));
        pairs.extend(new.map(|j| Pair::new(None, Some(j))));
    }
}

pub fn by_position(old: usize, new: usize) -> Vec<Pair> {
    (0..old.max(new)).map(|at| Pair::new((at < old).then_some(at), (at < new).then_some(at))).collect()
}

/// For each old key, the position of an equal new one that no earlier key has taken.
pub fn equal<K: Hash + Eq>(old: &[K], new: &[K]) -> Vec<Option<usize>> {
    let mut positions: HashMap<&K, Vec<usize>> = HashMap::default();
    new.iter().enumerate().rev().for_each(|(at, key)| positions.entry(key).or_default().push(at));
    old.iter().map(|key| positions.get_mut(key)?.pop()).collect()
}

/// The old members in their order, each with its partner, and then the added ones.
pub fn as_set(partners: &[Option<usize>], new: usize) -> Vec<Pair> {
    let kept = partners.iter().enumerate().map(|(i, partner)| Pair::new(Some(i), *partner));
    kept.chain(unpaired(partners, new).into_iter().map(|j| Pair::new(None, Some(j)))).collect()
}

/// The members in their new order, with as few as possible said to move. Where as many are removed as
/// are added in one place, each is edited into the next that it `faces`.
pub fn in_order(partners: &[Option<usize>], new: usize, faces: impl Fn(usize, usize) -> bool) -> Vec<Pair> {
    let mut origins = vec![None; new];
    partners.iter().enumerate().for_each(|(i, partner)| partner.iter().for_each(|j| origins[*j] = Some(i)));
    let old_keys: Vec<usize> = partners.iter().enumerate().map(|(i, partner)| partner.unwrap_or(new + i)).collect();
    let mut pairs = Vec::new();
    for run in runs(&old_keys, &Vec::from_iter(0..new)) {
        let removed: Vec<usize> = run.old.filter(|i| partners[*i].is_none()).collect();
        let added = || run.new.clone().filter(|j| origins[*j].is_none());
        let is_edited = removed.len() == added().count() && removed.iter().zip(added()).all(|(i, j)| faces(*i, j));
        let mut removed = removed.iter().copied();
        if !is_edited {
            pairs.extend(removed.by_ref().map(|i| Pair::new(Some(i), None)));
        }
        pairs.extend(run.new.clone().map(|j| match origins[j] {
            Some(i) => Pair { old: Some(i), new: Some(j), is_moved: !run.is_equal },
            None => Pair::new(removed.next(), Some(j)),
        }));
    }
    pairs
}

/// The new positions that are nobody's partner.
fn unpaired(partners: &[Option<usize>], new: usize) -> Vec<usize> {
    let mut is_taken = vec![false; new];
    partners.iter().flatten().for_each(|j| is_taken[*j] = true);
    (0..new).filter(|j| !is_taken[*j]).collect()
}

/// As Terraform pairs list members and lines. Since 1.8, which `modern` stands for, it compares
/// sequences of one length by position unless they are reordered.
pub fn as_terraform_list<K: Hash + Eq>(
    old: &[K],
    new: &[K],
    modern: bool,
    faces: impl Fn(usize, usize) -> bool,
) -> Vec<Pair> {
    if modern && old.len() == new.len() {
        let kept: HashSet<&K> = new.iter().collect();
        if !old.iter().all(|key| kept.contains(key)) {
            return by_position(old.len(), new.len());
        }
    }
    let mut pairs = Vec::new();
    let is_small = old.len().saturating_mul(new.len()) <= MAX_TABLE;
    let runs = if is_small { runs_around(&common_keys(old, new), old, new) } else { runs(old, new) };
    runs.into_iter().for_each(|run| run.pairs(&faces, &mut pairs));
    pairs
}

/// Of the longest common subsequences, the one that Terraform shows: going back from the end, it
/// gives up a new member rather than an old one.
fn common_keys<'k, K: Eq>(old: &'k [K], new: &[K]) -> Vec<&'k K> {
    let mut lengths = vec![vec![0_u16; new.len() + 1]; old.len() + 1];
    for (i, key) in old.iter().enumerate() {
        for (j, other) in new.iter().enumerate() {
            lengths[i + 1][j + 1] =
                if key == other { lengths[i][j] + 1 } else { lengths[i][j + 1].max(lengths[i + 1][j]) };
        }
    }
    let (mut i, mut j, mut common) = (old.len(), new.len(), Vec::new());
    while lengths[i][j] > 0 {
        if old[i - 1] == new[j - 1] {
            common.push(&old[i - 1]);
            (i, j) = (i - 1, j - 1);
        } else if lengths[i][j - 1] == lengths[i][j] {
            j -= 1;
        } else {
            i -= 1;
        }
    }
    common.reverse();
    common
}

/// Places each common key at its earliest position on both sides.
fn runs_around<K: Eq>(common: &[&K], old: &[K], new: &[K]) -> Vec<Stretch> {
    let next = |keys: &[K], from: usize, key: &K| from + keys[from..].iter().take_while(|other| *other != key).count();
    let (mut i, mut j, mut runs) = (0, 0, Vec::new());
    for key in common {
        let (at_old, at_new) = (next(old, i, key), next(new, j, key));
        runs.push(Stretch { is_equal: false, old: i..at_old, new: j..at_new });
        (i, j) = (at_old + 1, at_new + 1);
        runs.push(Stretch { is_equal: true, old: at_old..i, new: at_new..j });
    }
    runs.push(Stretch { is_equal: false, old: i..old.len(), new: j..new.len() });
    runs
}

/// Aligns two sequences. This algorithm bounds its work by the size of its input, not by a clock,
/// so the result is the same on every run.
pub fn runs<K: Hash + Eq>(old: &[K], new: &[K]) -> Vec<Stretch> {
    // Keys may hold tokens, which differ between runs. Numbers in order of appearance do not.
    let mut numbers: HashMap<&K, usize> = HashMap::with_capacity_and_hasher(old.len(), Default::default());
    let [old, new] = [old, new].map(|keys| {
        let numbered = keys.iter().map(|key| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        });
        numbered.collect::<Vec<usize>>()
    });
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
    operations
        .map(|op| Stretch { is_equal: op.tag() == DiffTag::Equal, old: op.old_range(), new: op.new_range() })
        .collect()
}

/// The positions on each side that have no partner yet.
pub fn leftovers(partners: &[Option<usize>], new: usize) -> (Vec<usize>, Vec<usize>) {
    ((0..partners.len()).filter(|i| partners[*i].is_none()).collect(), unpaired(partners, new))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair as its old and new letter, with `-` for a side that it lacks.
    fn spelled(old: &str, new: &str, pair: impl Fn(&[u8], &[u8]) -> Vec<Pair>) -> String {
        let letter = |text: &str, at: Option<usize>| at.map_or('-', |at| text.as_bytes()[at].into());
        let spell = |pair: Pair| String::from_iter([letter(old, pair.old), letter(new, pair.new)]);
        pair(old.as_bytes(), new.as_bytes()).into_iter().map(spell).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn lists_of_one_length_go_by_position_since_terraform_1_8() {
        let as_list = |modern| move |old: &[u8], new: &[u8]| as_terraform_list(old, new, modern, |_, _| false);
        assert_eq!(spelled("abc", "bcd", as_list(true)), "ab bc cd");
        assert_eq!(spelled("abc", "bcd", as_list(false)), "a- bb cc -d");
        assert_eq!(spelled("ac", "abc", as_list(true)), "aa -b cc");
    }

    #[test]
    fn a_list_keeps_its_new_order_and_moves_few_members() {
        let pairs = |old: &[u8], new: &[u8]| in_order(&equal(old, new), new.len(), |_, _| true);
        assert_eq!(spelled("abcd", "xbcyz", pairs), "ax bb cc d- -y -z");
        assert_eq!(spelled("abcd", "dabc", pairs), "dd aa bb cc");
        let moved: Vec<_> = pairs(b"abcd", b"dabc").iter().map(|pair| pair.is_moved).collect();
        assert_eq!(moved, [true, false, false, false]);
    }

    #[test]
    fn each_member_of_a_set_has_one_partner_at_most() {
        assert_eq!(spelled("aab", "cba", |old, new| as_set(&equal(old, new), new.len())), "aa a- bb -c");
    }
}

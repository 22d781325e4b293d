//! Finds paths among many others. One resource may have thousands, so to compare each with each would take too long.

use std::ops::Deref;

use foldhash::HashMap;

use super::address::Step;

/// Whether one path leads to the other or into it.
pub fn overlap(a: &[Step], b: &[Step]) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

/// The items whose path [overlaps](overlap) `path`, the outermost first. They must be sorted by their paths.
pub fn overlapping<'s, T>(
    sorted: &'s [T],
    path_of: fn(&T) -> &[Step],
    path: &'s [Step],
) -> impl Iterator<Item = &'s T> {
    let from = move |start: &[Step]| sorted[sorted.partition_point(|item| path_of(item) < start)..].iter();
    let at = move |outer: &'s [Step]| from(outer).take_while(move |item| path_of(item) == outer);
    let around = (0..path.len()).flat_map(move |depth| at(&path[..depth]));
    around.chain(from(path).take_while(move |item| path_of(item).starts_with(path)))
}

/// Paths in sorted order.
#[derive(Clone, Debug, Default, Hash, derive_more::Deref)]
#[deref(forward)]
pub struct PathSet<P>(Box<[P]>);

impl<P: Deref<Target = [Step]>> FromIterator<P> for PathSet<P> {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut paths = Box::from_iter(paths);
        paths.sort_by(|a, b| (**a).cmp(b));
        PathSet(paths)
    }
}

impl<P: Deref<Target = [Step]>> PathSet<P> {
    pub fn has(&self, path: &[Step]) -> bool {
        self.binary_search_by(|own| (**own).cmp(path)).is_ok()
    }

    /// Whether one of them [overlaps](overlap) `path`.
    pub fn overlaps(&self, path: &[Step]) -> bool {
        !self.is_empty() && overlapping(self, |own| own, path).next().is_some()
    }
}

/// For each step with which some of the paths start, what follows it in those.
pub fn by_first_step<'p>(paths: &[&'p [Step]]) -> HashMap<&'p Step, Vec<&'p [Step]>> {
    let mut rests: HashMap<_, Vec<_>> = HashMap::default();
    paths
        .iter()
        .filter_map(|path| path.split_first())
        .for_each(|(first, rest)| rests.entry(first).or_default().push(rest));
    rests
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::address::parse_reference;

    #[test]
    fn a_search_among_sorted_paths_finds_what_a_look_at_each_does() {
        let paths = ["b.a", "a", "a.b", "a.b.c", "a.c", "a[0]", "ab"].map(|text| parse_reference(text).unwrap());
        for chosen in 0..1 << paths.len() {
            let some = paths.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
            let set = PathSet::from_iter(some.map(|(_, path)| &path[..]));
            for path in paths.iter().map(Vec::as_slice).chain([&[][..]]) {
                let expected = Vec::from_iter(set.iter().filter(|own| overlap(own, path)));
                assert_eq!(Vec::from_iter(overlapping(&set, |own| own, path)), expected);
                assert_eq!((set.overlaps(path), set.has(path)), (!expected.is_empty(), set.contains(&path)));
            }
        }
    }
}

//! Puts like things together.

use std::hash::Hash;

use foldhash::HashMap;

/// Fewer are shown one by one.
pub const MIN_GROUP: usize = 3;

/// The positions of equal keys, in the order of the first of each. A position without a key stands alone.
pub(super) fn grouped<K: Hash + Eq>(keys: &[Option<K>]) -> Vec<Vec<usize>> {
    let (mut groups, mut by_key) = (Vec::new(), HashMap::default());
    for (position, key) in keys.iter().enumerate() {
        let at = key.as_ref().map_or(groups.len(), |key| *by_key.entry(key).or_insert(groups.len()));
        if at == groups.len() {
            groups.push(Vec::new());
        }
        groups[at].push(position);
    }
    groups
}

//! Adds up the reads that each `depends_on` defers, and the changes that they wait for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::model::{ChangeIds, DependsOnCost};
use crate::base::value::{ChangeId, Location};
use crate::redact::{Label, Path};

/// One read that one `depends_on` defers.
pub struct Wait {
    pub holder: Label,
    pub reference: Path,
    pub location: Option<Location<Label>>,
    pub read: ChangeId,
    pub changes: ChangeIds,
}

/// The costliest first.
pub fn sum(waits: impl Iterator<Item = Wait>) -> Vec<DependsOnCost> {
    // By holder and reference, each with the lists of changes that it has counted. Many reads share one,
    // and those of two instances of a module have no change in common.
    let mut all: BTreeMap<_, (DependsOnCost, HashSet<_>)> = BTreeMap::new();
    for Wait { holder, reference, location, read, changes } in waits {
        let (cost, counted) = all.entry((holder.clone(), reference.to_string())).or_insert_with(|| {
            (DependsOnCost { holder, reference, location, changes: 0, reads: Vec::new() }, HashSet::default())
        });
        if cost.reads.last() != Some(&read) {
            cost.reads.push(read);
        }
        if counted.insert((changes.len(), changes.first().copied(), changes.last().copied())) {
            cost.changes += changes.len();
        }
    }
    let mut costs: Vec<_> = all.into_values().map(|(cost, _)| cost).collect();
    costs.sort_by_key(|cost| Reverse(cost.reads.len()));
    costs
}

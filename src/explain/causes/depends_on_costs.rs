//! Adds up the reads that each `depends_on` defers, and the changes that they wait for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::model::{ChangeIds, DependsOnCost};
use crate::base::value::{ChangeId, Location};
use crate::redact::{Label, Path};

/// One read that one `depends_on` defers.
pub struct Deferral {
    /// The data source or module call in which the `depends_on` is written.
    pub holder: Label,
    pub reference: Path,
    pub location: Option<Location<Label>>,
    pub read: ChangeId,
    pub changes: ChangeIds,
}

/// The costliest first.
pub fn sum(deferrals: impl Iterator<Item = Deferral>) -> Vec<DependsOnCost> {
    // For each entry of a `depends_on`, its cost and the lists of changes that were counted. Two lists are the same or,
    // for two instances of a module, have no change in common, so their length and ends tell them apart.
    let mut all: BTreeMap<_, (DependsOnCost, HashSet<_>)> = BTreeMap::new();
    for Deferral { holder, reference, location, read, changes } in deferrals {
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

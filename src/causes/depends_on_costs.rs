//! Adds up the reads that each `depends_on` defers, and the changes that they wait for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::model::{ChangeIds, DependsOnCost};
use crate::redact::{Label, Path};
use crate::value::{ChangeId, Location};

/// By holder and reference.
#[derive(Default)]
pub struct Costs(BTreeMap<(Label, String), Entry>);

struct Entry {
    cost: DependsOnCost,
    /// The shared lists of changes that are already counted.
    counted: HashSet<*const ChangeId>,
}

impl Costs {
    pub fn add(
        &mut self,
        holder: &Label,
        reference: &Path,
        location: Option<&Location>,
        read: ChangeId,
        changes: &ChangeIds,
    ) {
        let entry = self.0.entry((holder.clone(), reference.to_string())).or_insert_with(|| {
            let (holder, reference, location) = (holder.clone(), reference.clone(), location.cloned());
            Entry {
                cost: DependsOnCost { holder, reference, location, changes: 0, reads: Vec::new() },
                counted: HashSet::default(),
            }
        });
        if entry.cost.reads.last() != Some(&read) {
            entry.cost.reads.push(read);
        }
        if entry.counted.insert(changes.as_ptr()) {
            entry.cost.changes += changes.len();
        }
    }

    /// The costliest first.
    pub fn sorted(self) -> Vec<DependsOnCost> {
        let mut costs: Vec<_> = self.0.into_values().map(|entry| entry.cost).collect();
        costs.sort_by_key(|cost| Reverse(cost.reads.len()));
        costs
    }
}

//! The fields of a change that say why it happens.

use serde::{Serialize, Serializer};

use super::notes::NoteEntry;
use super::shapes::{Each, object};
use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, CauseKind, CauseLink, Causes, DependsOnCost, Moves};
use crate::redact::Label;
use crate::report::Report;
use crate::report::words;

pub struct CauseFields<'a>(pub &'a Causes, pub Option<&'a Cause>);

impl Serialize for CauseFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let CauseFields(causes, cause) = *self;
        // A change that we could not trace may follow from another, so it is not called a root.
        let is_root = |root: &&Cause| root.kind != CauseKind::Untraced;
        let roots = || cause.into_iter().flat_map(|cause| cause.roots.iter()).filter_map(|id| causes.get(*id));
        object!(serializer, {
            "root_causes": Each(|| roots().filter(is_root).map(|root| &root.address)),
            "root_causes_complete": roots().all(|root| is_root(&root) && root.is_fully_traced()) && cause.is_none_or(Cause::is_fully_traced),
            "edited": cause.is_some_and(|cause| cause.kind == CauseKind::Edit),
            "caused_by": Each(|| cause.into_iter().flat_map(|cause| &cause.links).map(|link| LinkEntry(causes, link))),
            "notes": Each(|| cause.into_iter().flat_map(|cause| &cause.notes).map(NoteEntry::new)),
        })
    }
}

struct LinkEntry<'a>(&'a Causes, &'a CauseLink);

impl Serialize for LinkEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let LinkEntry(causes, link) = *self;
        let address = |id: &ChangeId| -> Option<&Label> { Some(&causes.get(*id)?.address) };
        object!(serializer, {
            "addresses": Each(|| link.from.iter().filter_map(address)),
            "kind": link.kind,
            "path": link.attribute,
            "source_path": link.source,
            "forces_replacement": link.forces_replacement,
            "certain": link.certain,
            "summary": link.summary,
            "location": link.location,
        })
    }
}

pub struct CostEntry<'a>(pub &'a Report, pub &'a DependsOnCost);

impl Serialize for CostEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let CostEntry(report, cost) = *self;
        object!(serializer, {
            "address": cost.holder,
            "depends_on": cost.reference.to_string(),
            "location": cost.location,
            "pending_changes": cost.changes,
            "deferred_reads": Each(|| cost.reads.iter().map(|id| &report.change(*id).address)),
            "text": words::depends_on_cost(cost),
        })
    }
}

pub struct MovesEntry<'a>(pub &'a Moves);

impl Serialize for MovesEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "kind": if self.0.shifted.is_some() { "index_shift" } else { "rename" },
            "needs_for_each": self.0.shifted,
            "blocks": self.0.blocks,
            "text": words::moves(self.0),
        })
    }
}

//! The fields of a change that say why it happens, and the advice that follows from that.

use schemars::JsonSchema;
use serde::Serialize;

use super::long_lists::{ListPlace, LongLists};
use crate::base::value::{ChangeId, Location};
use crate::explain::causes::{Cause, CauseKind, CauseLink, Causes, DependsOnCost, LinkKind, MovedBlock, Moves, Note};
use crate::redact::sentence::Sentence;
use crate::redact::{Label, Path};
use crate::report::{Report, words};

#[derive(Default, Serialize, JsonSchema)]
pub struct JsonCause<'a> {
    /// The edited resources that it follows from, itself included. Empty if nothing could be traced.
    root_causes: Vec<&'a Label>,
    /// Only if `root_causes` is cut short in a very large report: a JSON Pointer to the whole list.
    #[serde(skip_serializing_if = "Option::is_none")]
    root_causes_at: Option<&'a str>,
    /// False if some links are only candidates, a trace stopped, or a list is cut short.
    root_causes_complete: bool,
    /// True if it would happen even without those in `caused_by`.
    edited: bool,
    /// The changes that it directly follows from.
    caused_by: Vec<JsonLink<'a>>,
    notes: Vec<JsonNote<'a>>,
}

impl<'a> JsonCause<'a> {
    pub fn new(causes: &'a Causes, id: ChangeId, lists: &'a LongLists) -> Self {
        let Some(cause) = causes.get(id) else { return JsonCause { root_causes_complete: true, ..Default::default() } };
        // A change that we could not trace may follow from another, so it is not called a root.
        let is_root = |root: &&Cause| root.kind != CauseKind::Untraced;
        let (roots, root_causes_at) = lists.written(ListPlace::Roots(id), &cause.roots);
        let roots = || roots.iter().filter_map(|id| causes.get(*id));
        let link = |(at, link): (usize, &'a CauseLink)| {
            JsonLink::new(causes, link, lists.written(ListPlace::Link(id, at), &link.from))
        };
        let caused_by = Vec::from_iter(cause.links.iter().enumerate().map(link));
        let is_cut = root_causes_at.is_some() || caused_by.iter().any(|link| link.addresses_at.is_some());
        JsonCause {
            root_causes: roots().filter(is_root).map(|root| &root.address).collect(),
            root_causes_at,
            root_causes_complete: !is_cut
                && cause.is_fully_traced()
                && roots().all(|root| is_root(&root) && root.is_fully_traced()),
            edited: cause.kind == CauseKind::Edit,
            caused_by,
            notes: cause.notes.iter().chain(&cause.outcome_notes).map(JsonNote::new).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct JsonLink<'a> {
    addresses: Vec<&'a Label>,
    /// Only if `addresses` is cut short in a very large report: a JSON Pointer to the whole list.
    #[serde(skip_serializing_if = "Option::is_none")]
    addresses_at: Option<&'a str>,
    kind: LinkKind,
    path: &'a Path,
    source_path: &'a Path,
    forces_replacement: bool,
    certain: bool,
    summary: &'a Sentence,
    location: &'a Option<Location<Label>>,
}

impl<'a> JsonLink<'a> {
    fn new(causes: &'a Causes, link: &'a CauseLink, (from, addresses_at): (&[ChangeId], Option<&'a str>)) -> Self {
        JsonLink {
            addresses: from.iter().filter_map(|id| Some(&causes.get(*id)?.address)).collect(),
            addresses_at,
            kind: link.kind,
            path: &link.attribute,
            source_path: &link.source,
            forces_replacement: link.forces_replacement,
            certain: link.certain,
            summary: &link.summary,
            location: &link.location,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct JsonNote<'a> {
    #[serde(flatten)]
    note: &'a Note,
    text: Sentence,
    remedy: Option<Sentence>,
}

impl<'a> JsonNote<'a> {
    fn new(note: &'a Note) -> Self {
        let words::Remark { text, remedy, .. } = words::note(note);
        JsonNote { note, text, remedy }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct JsonDependsOnCost<'a> {
    /// The block that has the `depends_on`.
    address: &'a Label,
    depends_on: String,
    location: &'a Option<Location<Label>>,
    pending_changes: usize,
    deferred_reads: Vec<&'a Label>,
    text: Sentence,
}

impl<'a> JsonDependsOnCost<'a> {
    pub fn new(report: &'a Report, cost: &'a DependsOnCost) -> Self {
        JsonDependsOnCost {
            address: &cost.holder,
            depends_on: cost.reference.to_string(),
            location: &cost.location,
            pending_changes: cost.changes,
            deferred_reads: cost.reads.iter().map(|id| &report.change(*id).address).collect(),
            text: words::depends_on_cost(cost),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct JsonMoves<'a> {
    #[schemars(extend("enum" = ["rename", "index_shift"]))]
    kind: &'static str,
    /// The address whose `count` must become a `for_each`.
    needs_for_each: &'a Option<Label>,
    blocks: &'a [MovedBlock],
    text: Sentence,
}

impl<'a> JsonMoves<'a> {
    pub fn new(moves: &'a Moves) -> Self {
        let kind = if moves.shifted.is_some() { "index_shift" } else { "rename" };
        JsonMoves { kind, needs_for_each: &moves.shifted, blocks: &moves.blocks, text: words::moves(moves) }
    }
}

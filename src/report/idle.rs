//! The updates that will do nothing, and the deferred reads that only feed values that stay or are previewed.
//! The diff folds each to one line. A replacement is carried out even if it is needless, so it is never folded.

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};

use super::change::Change;
use crate::base::threads;
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::forecast::Forecasts;
use crate::explain::trace::{OriginKind, Unknown};
use crate::input::plan::{Action, Owner};
use crate::redact::Redacted;
use crate::report::diff::{self, TextPiece};

#[derive(Debug, Default)]
pub struct IdleChanges {
    /// Each with whether that is certain.
    pub updates: HashMap<ChangeId, bool>,
    pub reads: HashSet<ChangeId>,
    /// The deferred reads whose result is previewed where it is used.
    pub previewed_reads: HashSet<ChangeId>,
}

impl IdleChanges {
    pub(super) fn find(changes: &[Change], unknowns: &[Unknown], forecasts: &Forecasts) -> IdleChanges {
        let only_updates = |change: &Change| {
            change.action == Action::Update
                && change.import.is_none()
                && change.previous_address.is_none()
                && change.invocations.is_empty()
        };
        let idle = forecasts.changes.iter().filter(|(id, forecast)| forecast.is_same() && only_updates(&changes[id.0]));
        let updates = idle.map(|(id, forecast)| (*id, forecast.certain)).collect();
        let (reads, previewed_reads) = threads::both_if_long(
            changes.len(),
            || {
                if forecasts.unknowns.is_empty() {
                    HashSet::default()
                } else {
                    reads(changes, unknowns, forecasts, &updates)
                }
            },
            || previewed_reads(changes, unknowns),
        );
        IdleChanges { updates, reads, previewed_reads }
    }
}

fn reads(
    changes: &[Change],
    unknowns: &[Unknown],
    forecasts: &Forecasts,
    updates: &HashMap<ChangeId, bool>,
) -> HashSet<ChangeId> {
    let is_read = |id: &ChangeId| changes[id.0].action == Action::Read;
    // For each read, the reads that its arguments come from.
    let mut feeders: HashMap<ChangeId, Vec<ChangeId>> = HashMap::default();
    let (mut feed_what_stays, mut feed_changes) = (Vec::new(), Vec::new());
    let mut seen = HashSet::default();
    for (at, unknown) in unknowns.iter().enumerate() {
        let stays = forecasts.unknowns.get(&UnknownId(at)).is_some_and(|forecast| forecast.is_same())
            || unknown.owner.as_change().is_some_and(|id| updates.contains_key(&id));
        // A value that was not traced may come from any read, so the reviewer must see the arguments of all.
        if unknown.origin.kind == OriginKind::Unresolved && !stays {
            return HashSet::default();
        }
        let (list, key) = match unknown.owner {
            Owner::Change(id) if is_read(&id) => (feeders.entry(id).or_default(), Err(id)),
            _ if stays => (&mut feed_what_stays, Ok(true)),
            _ => (&mut feed_changes, Ok(false)),
        };
        if unknown.origin.sources.len() <= 1 || seen.insert((ByAddress(&*unknown.origin.sources), key)) {
            list.extend(unknown.origin.sources.iter().map(|source| source.attribute.change).filter(is_read));
        }
    }
    let upstream = |mut pending: Vec<ChangeId>| {
        let mut reached = HashSet::default();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(feeders.get(&id).into_iter().flatten());
            }
        }
        reached
    };
    &upstream(feed_what_stays) - &upstream(feed_changes)
}

/// A read counts if its result has a preview, and a resource's preview holds that whole, directly or through other reads.
fn previewed_reads(changes: &[Change], unknowns: &[Unknown]) -> HashSet<ChangeId> {
    let is_read = |id: ChangeId| changes[id.0].action == Action::Read;
    let has_preview = |id: UnknownId| unknowns.get(id.0).is_some_and(|unknown| unknown.origin.preview.is_some());
    let uses = threads::flat_map(unknowns, |unknown| {
        let (Owner::Change(user), Some(preview)) = (unknown.owner, &unknown.origin.preview) else { return Vec::new() };
        let sources = unknown.origin.sources.iter().map(|source| &source.attribute);
        let reads = sources.filter(|source| is_read(source.change) && source.unknown.is_some_and(has_preview));
        reads.filter(|read| !has_hole_from(preview, read.change)).map(|read| (user, read.change)).collect()
    });
    let mut shown_in: HashMap<ChangeId, Vec<ChangeId>> = HashMap::default();
    uses.into_iter().for_each(|(user, read)| shown_in.entry(user).or_default().push(read));
    let mut pending: Vec<ChangeId> = shown_in.keys().copied().filter(|user| !is_read(*user)).collect();
    let mut found = HashSet::default();
    while let Some(user) = pending.pop() {
        pending.extend(shown_in.remove(&user).into_iter().flatten().filter(|read| found.insert(*read)));
    }
    found
}

fn has_hole_from(preview: &Redacted, read: ChangeId) -> bool {
    let own = if let Redacted::Hole(hole) = preview { Some(TextPiece::Hole(hole)) } else { None };
    let mut pieces = diff::as_text(preview).into_iter().flat_map(diff::pieces).chain(own);
    let mut children =
        preview.items().iter().chain(preview.entries().iter().map(|(_, child)| child)).chain(preview.content());
    pieces
        .any(|piece| matches!(piece, TextPiece::Hole(hole) if hole.sources.iter().any(|source| source.change == read)))
        || children.any(|child| has_hole_from(child, read))
}

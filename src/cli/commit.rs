//! Which commit a comment is for, and whether another is newer.

use std::path::Path;

use super::git;
use crate::report::{Commit, Record};

/// The first of `named`, or else the one that is checked out.
pub fn planned(named: [Option<String>; 2]) -> Option<Commit> {
    let here = Path::new(".");
    let id = named.into_iter().flatten().find(|id| Commit::is_id(id)).or_else(|| git::commit_of(here, "HEAD"))?;
    let time = git::ask(here, &["log", "-1", "--no-show-signature", "--format=%ct", "--end-of-options", &id]);
    Some(Commit { id, time: time.and_then(|time| time.parse().ok()) })
}

/// Whether `own` was pushed before the commit of `record`. `head` asks the forge for the latest.
pub fn is_older(own: &Commit, record: &Record, head: impl FnOnce() -> Option<String>) -> bool {
    let Some(shown) = record.commit.as_ref().filter(|shown| !own.is(&shown.id)) else { return false };
    let is_ancestor =
        |a: &Commit, b: &Commit| git::ask(Path::new("."), &["merge-base", "--is-ancestor", &a.id, &b.id]).is_some();
    match head().as_deref() {
        // A force push may go back to an older commit.
        Some(head) if own.is(head) => false,
        Some(head) if shown.is(head) => true,
        _ if record.was_for(own) => true,
        _ if is_ancestor(shown, own) => false,
        _ => is_ancestor(own, shown) || own.time.zip(shown.time).is_some_and(|(own, shown)| own < shown),
    }
}

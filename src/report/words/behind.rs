//! Says what is behind one change: the edited lines, or something outside the pull request.

use super::edits::{outside, position};
use crate::explain::blame::{Blame, Outside};
use crate::input::config::edits::Side;
use crate::input::plan::Owner;
use crate::redact::sentence::Sentence;

const NAMED_LINES: usize = 3;

/// `from main.tf:12`, for the diff. One outside cause may be behind hundreds of changes, so only the summary names it.
pub fn behind_in_brief(blame: &Blame, owner: Owner) -> Option<Sentence> {
    let (lines, is_complete) = (edited_lines(blame, owner), blame.is_complete(owner));
    let mut others = blame.outside_of(owner).filter(|cause| **cause != Outside::DestroyPlan).peekable();
    Some(match (lines.is_empty(), others.peek().is_some()) {
        (true, false) => return None,
        (true, true) if !is_complete => Sentence::of("at least partly from outside this pull request"),
        (true, true) if others.all(Outside::is_certain) => Sentence::of("not from this pull request"),
        (true, true) => Sentence::of("probably not from this pull request"),
        (false, true) => Sentence::of("partly from ").then(lines),
        (false, false) if is_complete => Sentence::of("from ").then(lines),
        (false, false) => Sentence::of("from ").then(lines).words("; there may be other causes"),
    })
}

/// The same with the outside causes, for a reader who asks about this one change.
pub fn behind(blame: &Blame, owner: Owner) -> Option<Sentence> {
    let lines = edited_lines(blame, owner);
    let others = Sentence::list(blame.outside_of(owner).map(|cause| outside(cause).uncapitalised()));
    let text = match (lines.is_empty(), others.is_empty()) {
        (true, true) => return None,
        (true, false) => Sentence::of("from outside this pull request: ").then(others),
        (false, true) => Sentence::of("from ").then(lines),
        (false, false) => {
            Sentence::of("from ").then(lines).words(", and from outside this pull request: ").then(others)
        }
    };
    Some(if blame.is_complete(owner) { text } else { text.words("; there may be other causes") })
}

/// The lines that a reader can still look at come first.
fn edited_lines(blame: &Blame, owner: Owner) -> Sentence {
    let mut edits: Vec<_> = blame.edits_of(owner).map(|(edit, _)| edit).collect();
    edits.sort_by_key(|edit| edit.side == Side::Base);
    edits.dedup_by_key(|edit| (edit.side, edit.line, edit.file.clone()));
    Sentence::first_of(NAMED_LINES, edits.into_iter().map(|edit| position(blame, edit)))
}

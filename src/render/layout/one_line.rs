//! Lays out on one line a small list or object that is added or removed as a whole.

use super::writer::Layout;
use crate::redact::Redacted;
use crate::report::diff::{self, CollectionKind, Diff, DiffAction, DiffNode, MemberKey, Style, TextPiece};

const MAX_WIDTH: usize = 90;

impl<'a> Layout<'a, '_> {
    pub(super) fn fits_one_line(&self, diff: &Diff) -> bool {
        let is_whole = matches!(diff.edit, DiffAction::Create | DiffAction::Delete) && !diff.members().is_empty();
        self.report.explained && is_whole && !holds_stand_in(diff) && room_after(diff, diff.edit, MAX_WIDTH).is_some()
    }

    pub(super) fn one_line(&mut self, diff: &Diff<'a>) {
        let DiffNode::Collection(all) = &diff.node else {
            self.scalar(diff.after.or(diff.before), self.in_preview && diff.after.is_some());
            return diff
                .after
                .and_then(diff::as_text)
                .into_iter()
                .for_each(|text| self.mark_if_expected(diff::pieces(text)));
        };
        let is_keyed = matches!(all.kind, CollectionKind::Object | CollectionKind::Map);
        self.plain(if is_keyed { "{ " } else { "[" });
        for (index, member) in all.members.iter().enumerate() {
            self.plain(if index > 0 { ", " } else { "" });
            if let MemberKey::Name(name) = member.key {
                self.key(name, all.kind == CollectionKind::Map, None);
            }
            self.one_line(&member.diff);
        }
        self.plain(if is_keyed { " }" } else { "]" });
    }
}

/// What is left of `room` once it is written. None if it does not fit, or has anything to note.
fn room_after(diff: &Diff, edit: DiffAction, room: usize) -> Option<usize> {
    match (&diff.node, diff.after.or(diff.before)?) {
        _ if diff.edit != edit || diff.fold.is_some() => None,
        (DiffNode::Scalar, Redacted::String(text)) => {
            diff::pieces(text).try_fold(room.checked_sub(4)?, |room, piece| match piece {
                TextPiece::Literal(text) => room.checked_sub(text.len()),
                _ => None,
            })
        }
        (DiffNode::Scalar, Redacted::Number(digits)) => room.checked_sub(digits.len() + 2),
        (DiffNode::Scalar, Redacted::Bool(_) | Redacted::Null) => room.checked_sub(7),
        (DiffNode::Collection(all), _) if all.style == Style::Value => {
            all.members.iter().try_fold(room.checked_sub(4)?, |room, member| {
                room_after(
                    &member.diff,
                    edit,
                    if member.diff.forces { return None } else { room.checked_sub(member.name().len() + 3)? },
                )
            })
        }
        _ => None,
    }
}

/// Whether some member needs a line of its own, for its warning of a mock.
fn holds_stand_in(diff: &Diff) -> bool {
    diff.members().iter().any(|member| !member.diff.stand_ins.is_empty() || holds_stand_in(&member.diff))
}

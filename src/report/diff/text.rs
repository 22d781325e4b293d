//! Diffs multi-line strings by line.

use smallvec::SmallVec;

use super::limits::LOOKAHEAD;
use super::pairing::{self, Stretch};
use super::values::{TextPiece, is_multiline, pieces};
use super::words::mark_words;
use super::{DiffAction, TextLine, overlay};
use crate::redact::Text;

/// One line of a text. Nearly every line is one piece, which then needs no allocation.
pub(super) type Pieces<'a> = SmallVec<[TextPiece<'a>; 1]>;

/// The lines of a string that is created, deleted or kept as a whole.
pub(super) fn whole_lines(text: &Text) -> Vec<TextLine<'_>> {
    split(text).iter().map(|line| TextLine::new(DiffAction::Keep, line)).collect()
}

pub(super) fn readable_lines<'a>(old: &'a Text, new: &'a Text) -> Vec<TextLine<'a>> {
    let (old, new, mut lines) = (split(old), split(new), Vec::new());
    for Stretch { is_equal, old: removed, new: added } in pairing::runs(&old, &new) {
        if is_equal {
            lines.extend(new[added].iter().map(|line| TextLine::new(DiffAction::Keep, line)));
        } else {
            fill_holes(&old[removed], &new[added], &mut lines);
        }
    }
    lines
}

/// As Terraform shows them. `modern` stands for 1.8 or later.
pub(super) fn terraform_lines<'a>(old: &'a Text, new: &'a Text, modern: bool) -> Vec<TextLine<'a>> {
    let (old, new, mut lines) = (split(old), split(new), Vec::new());
    for pair in pairing::as_terraform_list(&old, &new, modern, |_, _| false) {
        match (pair.old.map(|i| &old[i]), pair.new.map(|j| &new[j])) {
            (Some(old), Some(new)) if old == new => lines.push(TextLine::new(DiffAction::Keep, new)),
            (old, new) => {
                lines.extend(old.map(|line| TextLine::new(DiffAction::Delete, line)));
                lines.extend(new.map(|line| TextLine::new(DiffAction::Create, line)));
            }
        }
    }
    lines
}

/// The lines of a string, which is trimmed first if it has several, as Terraform does.
pub(super) fn split(text: &Text) -> Vec<Pieces<'_>> {
    let mut all: Pieces = pieces(text).collect();
    if is_multiline(text) {
        if let Some(TextPiece::Literal(first)) = all.first_mut() {
            *first = first.trim_start();
        }
        if let Some(TextPiece::Literal(last)) = all.last_mut() {
            *last = last.trim_end();
        }
    }
    let (mut lines, mut line) = (Vec::new(), Pieces::new());
    for piece in all {
        let TextPiece::Literal(text) = piece else {
            line.push(piece);
            continue;
        };
        for (index, stretch) in text.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            if !stretch.is_empty() {
                line.push(TextPiece::Literal(stretch));
            }
        }
    }
    lines.push(line);
    lines
}

/// Within lines that differ, sets each line with holes against an old line that fits it.
pub(super) fn fill_holes<'a>(mut old: &[Pieces<'a>], new: &[Pieces<'a>], lines: &mut Vec<TextLine<'a>>) {
    let mut done = 0;
    for (at, line) in new.iter().enumerate() {
        if !line.iter().any(|piece| matches!(piece, TextPiece::Hole(_))) {
            continue;
        }
        let Some(found) = old.iter().take(LOOKAHEAD).position(|old| overlay::gaps(old, line).is_some()) else {
            continue;
        };
        replace_lines(&old[..found], &new[done..at], lines);
        lines.push(TextLine { was: Some(old[found].to_vec()), ..TextLine::new(DiffAction::Update, line) });
        (old, done) = (&old[found + 1..], at + 1);
    }
    replace_lines(old, &new[done..], lines);
}

fn replace_lines<'a>(old: &[Pieces<'a>], new: &[Pieces<'a>], lines: &mut Vec<TextLine<'a>>) {
    let mut removed: Vec<_> = old.iter().map(|line| TextLine::new(DiffAction::Delete, line)).collect();
    let mut added: Vec<_> = new.iter().map(|line| TextLine::new(DiffAction::Create, line)).collect();
    removed.iter_mut().zip(&mut added).for_each(|(old, new)| mark_words(old, new));
    lines.extend(removed.into_iter().chain(added));
}

//! Changes that are hard to see: of line endings, indentation and letter case.

use std::collections::BTreeSet;

use super::text::{self, Pieces};
use super::{Brief, Cosmetic, DiffAction, TextLine, TextPiece, pairing};
use crate::redact::Text;

/// The one such way in which two strings differ, if that is all.
pub fn cosmetic(old: &Text, new: &Text) -> Option<Cosmetic> {
    match (old, new) {
        _ if old == new => None,
        (Text::Plain(old), Text::Plain(new)) if old.eq_ignore_ascii_case(new) => Some(Cosmetic::LetterCase),
        (Text::Plain(old), Text::Plain(new)) if old.split_whitespace().eq(new.split_whitespace()) => {
            Some(Cosmetic::Whitespace)
        }
        _ => None,
    }
}

/// A line without its indentation and its carriage return.
struct Bare<'a> {
    indent: &'a str,
    pieces: Pieces<'a>,
    has_return: bool,
}

/// The lines of two texts, compared without line endings and indentation. None if neither changes.
///
/// Indentation may carry meaning. Lines count as unchanged only if all that stood at one depth still do, and
/// the depths keep their order. Otherwise each line with a new indentation is marked.
pub(super) fn without_spacing<'a>(old: &'a Text, new: &'a Text) -> Option<Brief<'a>> {
    let (old, new) = (text::split(old), text::split(new));
    let [old_bare, new_bare] = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| bare(line))));
    let [old_keys, new_keys] =
        [&old_bare, &new_bare].map(|lines| Vec::from_iter(lines.iter().map(|line| &line.pieces)));
    let runs = pairing::runs(&old_keys, &new_keys);
    let kept = || runs.iter().filter(|run| run.is_equal).flat_map(|run| run.old.clone().zip(run.new.clone()));
    // A text is trimmed, so the indent of its first line is not known.
    let indents = |(i, j): (usize, usize)| {
        (i > 0 && j > 0 && !old_keys[i].is_empty()).then(|| (old_bare[i].indent, new_bare[j].indent))
    };
    let mut kinds = BTreeSet::new();
    for (i, j) in kept() {
        if indents((i, j)).is_some_and(|(old, new)| old != new) {
            kinds.insert(Cosmetic::Indentation);
        }
        if old_bare[i].has_return != new_bare[j].has_return && i + 1 < old.len() && j + 1 < new.len() {
            kinds.insert(if new_bare[j].has_return { Cosmetic::ToCrlf } else { Cosmetic::ToLf });
        }
    }
    if kinds.is_empty() {
        return None;
    }
    let depths: BTreeSet<_> = kept().filter_map(indents).map(|(old, new)| (old.len(), new.len())).collect();
    let keeps_nesting = depths.iter().is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1);
    let [old_shown, new_shown] = [&old_bare, &new_bare].map(|lines| Vec::from_iter(lines.iter().map(Bare::indented)));
    let mut lines = Vec::new();
    for run in &runs {
        if !run.is_equal {
            text::fill_holes(&old_shown[run.old.clone()], &new_shown[run.new.clone()], &mut lines);
            continue;
        }
        for (i, j) in run.old.clone().zip(run.new.clone()) {
            if keeps_nesting || indents((i, j)).is_none_or(|(old, new)| old == new) {
                lines.push(TextLine::new(DiffAction::Keep, &new_shown[j]));
            } else {
                lines.push(TextLine {
                    indent: Some([old_bare[i].indent.len(), new_bare[j].indent.len()]),
                    ..TextLine::new(DiffAction::Update, &new_shown[j])
                });
            }
        }
    }
    Some(Brief::Lines(lines, kinds.into_iter().collect()))
}

impl<'a> Bare<'a> {
    fn indented(&self) -> Pieces<'a> {
        std::iter::once(TextPiece::Literal(self.indent)).chain(self.pieces.iter().copied()).collect()
    }
}

fn bare<'a>(line: &[TextPiece<'a>]) -> Bare<'a> {
    let mut bare = Bare { indent: "", pieces: line.into(), has_return: false };
    if let Some(TextPiece::Literal(last)) = bare.pieces.last_mut()
        && let Some(rest) = last.strip_suffix('\r')
    {
        (*last, bare.has_return) = (rest, true);
    }
    if let Some(TextPiece::Literal(first)) = bare.pieces.first_mut() {
        (bare.indent, *first) = first.split_at(first.len() - first.trim_start_matches([' ', '\t']).len());
    }
    bare.pieces.retain(|piece| *piece != TextPiece::Literal(""));
    bare
}

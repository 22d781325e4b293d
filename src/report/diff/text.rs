//! Diffs multi-line strings by line.

use super::pairing::{self, Stretch};
use super::spacing::Cosmetic;
use super::words::mark_words;
use super::{Diff, DiffAction, Differ, overlay};
use crate::redact::{Placeholder, Text, TextPart, Token};

/// How far ahead to look for the old line that a line with holes stands for.
const LOOKAHEAD: usize = 50;

/// A stretch of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextPiece<'a> {
    Literal(&'a str),
    Masked(Token),
    Hole(&'a Placeholder),
}

#[derive(Debug)]
pub struct LineDiff<'a> {
    pub lines: Vec<TextLine<'a>>,
    /// What the folded diff shows in their place.
    pub brief: Option<Brief<'a>>,
}

#[derive(Debug)]
pub enum Brief<'a> {
    Yaml {
        document: Diff<'a>,
        changes_comments: bool,
    },
    /// The lines, compared without these kinds of change.
    Lines(Vec<TextLine<'a>>, Vec<Cosmetic>),
}

#[derive(Debug)]
pub struct TextLine<'a> {
    /// `Keep` for every line of a string that is created or deleted as a whole.
    pub edit: DiffAction,
    pub pieces: Vec<TextPiece<'a>>,
    /// Whether each piece is a changed word. Empty where words are not compared.
    pub changed: Vec<bool>,
    /// The old line, where this one has holes in it.
    pub was: Option<Vec<TextPiece<'a>>>,
    /// The old and the new width of its indentation, where only that changes.
    pub indent: Option<[usize; 2]>,
}

pub(super) type Pieces<'a> = Vec<TextPiece<'a>>;

impl<'a> TextLine<'a> {
    pub(super) fn new(edit: DiffAction, pieces: &[TextPiece<'a>]) -> TextLine<'a> {
        TextLine { edit, pieces: pieces.to_vec(), changed: Vec::new(), was: None, indent: None }
    }
}

pub fn pieces(text: &Text) -> impl Iterator<Item = TextPiece<'_>> {
    let (plain, parts) = match text {
        Text::Plain(text) => (Some(TextPiece::Literal(text)), &[][..]),
        Text::Parts(parts) => (None, &**parts),
    };
    plain.into_iter().chain(parts.iter().map(|part| match part {
        TextPart::Literal(text) => TextPiece::Literal(text),
        TextPart::Masked(token) => TextPiece::Masked(*token),
        TextPart::Hole(hole) => TextPiece::Hole(hole),
    }))
}

pub(super) fn is_multiline(text: &Text) -> bool {
    pieces(text).any(|piece| matches!(piece, TextPiece::Literal(text) if text.contains('\n')))
}

pub(super) fn diff_lines<'a>(differ: &Differ<'a>, old: Option<&'a Text>, new: Option<&'a Text>) -> Vec<TextLine<'a>> {
    let Some((old, new)) = old.zip(new).filter(|(old, new)| old != new) else {
        return new.or(old).into_iter().flat_map(split).map(|line| TextLine::new(DiffAction::Keep, &line)).collect();
    };
    let (old, new) = (split(old), split(new));
    let mut lines = Vec::new();
    if differ.is_readable() {
        for Stretch { is_equal, old: removed, new: added } in pairing::runs(&old, &new) {
            match is_equal {
                true => lines.extend(new[added].iter().map(|line| TextLine::new(DiffAction::Keep, line))),
                false => fill_holes(&old[removed], &new[added], &mut lines),
            }
        }
        return lines;
    }
    for pair in pairing::as_terraform_list(&old, &new, differ.dialect.modern, |_, _| false) {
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
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for piece in all {
        let TextPiece::Literal(text) = piece else {
            line.push(piece);
            continue;
        };
        for (index, stretch) in text.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            line.extend((!stretch.is_empty()).then_some(TextPiece::Literal(stretch)));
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
        lines.push(TextLine { was: Some(old[found].clone()), ..TextLine::new(DiffAction::Update, line) });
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

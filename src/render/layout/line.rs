//! One line of the diff, as typed spans of text that is safe to print.

use std::mem::discriminant;

use crate::base::value::UnknownId;
use crate::redact::{Attribute, Placeholder};
use crate::render::escape;
use crate::report::diff::DiffAction;

/// A row is never broken within this.
pub const UNKNOWN: &str = "(known after apply)";

/// The symbol of a line that does not change.
pub const NO_SYMBOL: &str = "   ";

/// As text it is four spaces for each level of `depth`, the symbol and a space, then the spans.
#[derive(Debug, Default)]
pub struct Line<'a> {
    pub depth: usize,
    /// Such as `"  +"`, `"-/+"` or three spaces. Empty for a line that starts at the margin.
    pub symbol: &'static str,
    /// What happens to the line's content, even where it has no symbol, as on a closing bracket.
    pub edit: DiffAction,
    pub shown: Shown,
    /// The unknown values that stand on this line. A [`Role::Source`] may link to one.
    pub defines: Vec<UnknownId>,
    text: String,
    /// Each span with the position in `text` at which it ends.
    spans: Vec<(usize, Role<'a>, Shown)>,
    /// The positions in `spans` of those that start a note.
    notes: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Span<'l, 'a> {
    pub text: &'l str,
    pub role: Role<'a>,
    pub shown: Shown,
    /// It starts a comment or the sources of a value. A line that is too long is best broken here.
    pub starts_note: bool,
}

/// In which of the two forms of the diff a line or span stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Always,
    /// Only in the full form.
    Full,
    /// Only in the folded form, where it stands for `Full` ones near it.
    Folded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    Plain,
    /// Spaces that align a value with those around it.
    Padding,
    /// A heading, or the address in one.
    Strong,
    Comment,
    /// What destroys, forces replacement or has failed.
    Danger,
    /// A word in which a line differs from its counterpart.
    Changed,
    /// The words around sources, such as `From:`.
    Origin,
    Source(&'a Attribute),
    Hole(&'a Placeholder),
}

impl Span<'_, '_> {
    /// Such as `# forces replacement`, which must not be lost at the far end of a long line.
    pub fn is_alarm(&self) -> bool {
        self.role == Role::Danger && self.starts_note
    }
}

impl Shown {
    pub fn in_view(self, full: bool) -> bool {
        self != if full { Shown::Folded } else { Shown::Full }
    }
}

impl<'a> Line<'a> {
    pub fn spans(&self) -> impl Iterator<Item = Span<'_, 'a>> + Clone {
        let starts = std::iter::once(0).chain(self.spans.iter().map(|(end, ..)| *end));
        starts.zip(&self.spans).enumerate().map(|(at, (start, &(end, role, shown)))| Span {
            text: &self.text[start..end],
            role,
            shown,
            starts_note: self.notes.contains(&at),
        })
    }

    /// All its spans as one text. None if this view leaves one out, or if one is a changed word.
    pub fn as_plain_text(&self, full: bool) -> Option<&str> {
        self.spans
            .iter()
            .all(|(_, role, shown)| shown.in_view(full) && !matches!(role, Role::Changed))
            .then_some(&self.text)
    }

    /// Keeps the buffers, so that a long diff allocates for its first lines only.
    pub(super) fn reset(&mut self, depth: usize, symbol: &'static str, edit: DiffAction, shown: Shown) {
        (self.depth, self.symbol, self.edit, self.shown) = (depth, symbol, edit, shown);
        self.defines.clear();
        self.text.clear();
        self.spans.clear();
        self.notes.clear();
    }

    /// The next span starts a note.
    pub(super) fn start_note(&mut self) {
        self.notes.push(self.spans.len());
    }

    /// Adds a span of whatever `write` appends, which must be escaped already.
    #[inline]
    pub(super) fn push(&mut self, role: Role<'a>, shown: Shown, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.end_span(role, shown);
    }

    fn end_span(&mut self, role: Role<'a>, shown: Shown) {
        // Each source and hole keeps a span of its own.
        let joins =
            |last: &Role| discriminant(last) == discriminant(&role) && !matches!(role, Role::Source(_) | Role::Hole(_));
        let starts_note = self.notes.last() == Some(&self.spans.len());
        match self.spans.last_mut() {
            Some((end, last, last_shown)) if *last_shown == shown && joins(last) && !starts_note => {
                *end = self.text.len()
            }
            _ => self.spans.push((self.text.len(), role, shown)),
        }
    }

    /// Cuts off the notes that end past `columns`, and returns them as a comment for the line below. A comment keeps
    /// its first note, however long.
    pub(super) fn split_off_notes(&mut self, columns: usize, is_comment: bool) -> Option<Line<'a>> {
        let margin = 4 * self.depth + self.symbol.len() + 1;
        if margin + self.text.len() <= columns {
            return None;
        }
        let start_of = |span: usize| span.checked_sub(1).map_or(0, |before| self.spans[before].0);
        let ends = self.notes.iter().skip(1).map(|next| start_of(*next)).chain([self.text.len()]);
        let mut notes = self.notes.iter().zip(ends).enumerate().skip(usize::from(is_comment));
        let (note, (&span, _)) = notes.find(|(_, (_, end))| margin + self.text[..*end].chars().count() > columns)?;
        let start = start_of(span);
        let lead = if self.text[start..].starts_with(" # ") { " " } else { "  #" };
        let mut below = Line { depth: self.depth, symbol: NO_SYMBOL, shown: self.shown, ..Line::default() };
        // It takes this line's place, so it gets as much room.
        below.text.reserve(self.text.capacity());
        below.spans.reserve(self.spans.capacity());
        below.text.extend([lead, &self.text[start..]]);
        self.text.truncate(start);
        below.spans.push((lead.len(), Role::Comment, self.shown));
        below.spans.extend(self.spans.drain(span..).map(|(end, role, shown)| (end - start + lead.len(), role, shown)));
        below.notes.extend(self.notes.drain(note..).map(|at| at - span + 1));
        // The first note has the row to itself already.
        below.notes[0] = 0;
        Some(below)
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn chars_since(&self, start: usize) -> usize {
        let text = &self.text[start..];
        if text.is_ascii() { text.len() } else { text.chars().count() }
    }

    /// Escapes what would make the line a command in a CI log. That may straddle spans, so it
    /// waits until the line is whole.
    pub(super) fn disarm(&mut self) {
        const ESCAPE_GROWTH: usize = r"\x5b".len() - 1;
        if !escape::may_have_command_bracket(&self.text) && escape::command_colons(&self.text).is_none() {
            return;
        }
        let colons = if self.symbol.trim().is_empty() { escape::command_colons(&self.text) } else { None };
        let positions: Vec<usize> = colons.into_iter().chain(escape::command_brackets(&self.text)).collect();
        if positions.is_empty() {
            return;
        }
        let escaped = self.text.char_indices().map(|(at, c)| match positions.binary_search(&at) {
            Ok(_) => format!("\\x{:02x}", u32::from(c)),
            Err(_) => c.to_string(),
        });
        self.text = escaped.collect();
        self.spans.iter_mut().for_each(|(end, ..)| *end += ESCAPE_GROWTH * positions.partition_point(|at| at < end));
    }
}

//! Small questions about the redacted values that a diff compares.

use crate::base::names;
use crate::base::text::all_bytes;
use crate::redact::{Label, Placeholder, Redacted, Text, TextPart, Token};

/// One side of a difference. An absent value is not the same as an explicit null.
pub type DiffSide<'a> = Option<&'a Redacted>;

/// A stretch of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextPiece<'a> {
    Literal(&'a str),
    Masked(Token),
    Hole(&'a Placeholder),
}

pub fn present(side: DiffSide) -> DiffSide {
    side.filter(|value| !matches!(value, Redacted::Null))
}

/// The value of one key of an object or block.
pub fn entry<'a>(object: &'a Redacted, key: &str) -> DiffSide<'a> {
    names::find(object.entries(), key)
}

/// The keys of both sides in order, each with its old and new value.
pub fn zip_entries<'a>(
    before: DiffSide<'a>,
    after: DiffSide<'a>,
) -> impl Iterator<Item = (&'a Label, DiffSide<'a>, DiffSide<'a>)> {
    let [mut old, mut new] = [before, after].map(|side| side.map_or(&[][..], Redacted::entries).iter().peekable());
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (Some((old, _)), Some((new, _))) if old == new => std::cmp::Ordering::Equal,
            (Some((old, _)), Some((new, _))) => old.cmp(new),
            (old, new) => new.is_some().cmp(&old.is_some()),
        };
        let (old, new) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
        Some((&old.or(new)?.0, old.map(|(_, value)| value), new.map(|(_, value)| value)))
    })
}

pub fn is_sequence(value: &Redacted) -> bool {
    matches!(value, Redacted::List(_) | Redacted::Set(_))
}

/// Anything but a sequence counts as its own only member.
pub fn members(value: &Redacted) -> &[Redacted] {
    if is_sequence(value) { value.items() } else { std::slice::from_ref(value) }
}

pub fn is_empty_string(value: &Redacted) -> bool {
    matches!(value, Redacted::String(Text::Plain(text)) if text.is_empty())
}

pub fn is_blank(value: &Redacted) -> bool {
    match value {
        Redacted::Null => true,
        Redacted::List(items) | Redacted::Set(items) => items.is_empty(),
        Redacted::Object(entries) => entries.is_empty(),
        _ => is_empty_string(value),
    }
}

/// Whether a value is what an unset attribute gets, and so tells nothing about its object.
pub fn is_default(value: &Redacted) -> bool {
    is_blank(value) || matches!(value, Redacted::Bool(false))
}

/// Whether it is what the legacy SDK stores for an unset attribute.
pub fn is_zero(value: &Redacted) -> bool {
    is_default(value) || matches!(value, Redacted::Number(digits) if &**digits == "0")
}

/// A string as it is written, unless it is shown as JSON.
pub fn as_text(value: &Redacted) -> Option<&Text> {
    match value {
        Redacted::String(text) => Some(text),
        Redacted::Encoded(encoded) => encoded.text.as_ref(),
        _ => None,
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

pub fn is_multiline(text: &Text) -> bool {
    let has_line_end = |text: &str| !all_bytes(text, |byte| byte != b'\n');
    match text {
        Text::Plain(text) => has_line_end(text),
        Text::Parts(parts) => parts.iter().any(|part| matches!(part, TextPart::Literal(text) if has_line_end(text))),
    }
}

/// Whether a value is a hole or a string with one.
pub fn has_hole(value: &Redacted) -> bool {
    match value {
        Redacted::String(Text::Parts(parts)) => parts.iter().any(|part| matches!(part, TextPart::Hole(_))),
        _ => matches!(value, Redacted::Hole(_)),
    }
}

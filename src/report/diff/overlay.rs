//! Lays text with holes over old text, to choose which old member or line to show beside it.
//! This only arranges the diff. Whether two values are equal is for `compare` to say.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::values::{TextPiece, as_text, pieces};
use crate::redact::Redacted;

/// How much of `old` is accounted for by the known text of `new`. None if it does not fit.
pub(super) fn known_share(old: &Redacted, new: &Redacted) -> Option<f32> {
    let old = spelled(old)?;
    let open: usize = gaps(&old, &spelled(new)?)?.iter().map(String::len).sum();
    Some(1.0 - open as f32 / flatten(&old).len().max(1) as f32)
}

/// The old text that each hole of `new` would stand for. None if the known text does not fit.
pub(super) fn gaps(old: &[TextPiece], new: &[TextPiece]) -> Option<Vec<String>> {
    let old = flatten(old);
    let known: Vec<String> = new.split(|piece| matches!(piece, TextPiece::Hole(_))).map(flatten).collect();
    let [first, middle @ .., last] = &known[..] else { return (known == [old]).then(Vec::new) };
    let mut rest = old.strip_prefix(first)?.strip_suffix(last)?;
    let mut gaps = Vec::new();
    for text in middle {
        let (gap, after) = rest.split_once(text)?;
        gaps.push(gap.to_owned());
        rest = after;
    }
    gaps.push(rest.to_owned());
    Some(gaps)
}

/// A scalar as a template would write it.
fn spelled(value: &Redacted) -> Option<Vec<TextPiece<'_>>> {
    match value {
        Redacted::Bool(flag) => Some(vec![TextPiece::Literal(if *flag { "true" } else { "false" })]),
        Redacted::Number(number) => Some(vec![TextPiece::Literal(number)]),
        Redacted::Sensitive(secret) => Some(vec![TextPiece::Masked(secret.token)]),
        Redacted::Hole(hole) => Some(vec![TextPiece::Hole(hole)]),
        _ => as_text(value).map(|text| pieces(text).collect()),
    }
}

/// Text for comparison only. A mask becomes private-use characters, which known text will not match.
fn flatten(pieces: &[TextPiece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        match piece {
            TextPiece::Literal(literal) => text.push_str(literal),
            _ => {
                let bytes = BuildHasherDefault::<DefaultHasher>::default().hash_one(piece).to_le_bytes();
                text.extend(bytes.into_iter().filter_map(|byte| char::from_u32(0xF_0000 + u32::from(byte))));
            }
        }
    }
    text
}

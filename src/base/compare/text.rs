//! Strings, and strings with holes in them.

use std::borrow::Cow;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::read::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;

use super::limits::MAX_PIECES;
use crate::base::value::{Hole, Value};

/// A string, number or bool as a string attribute would hold it.
pub fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
    match value.unmarked() {
        Value::String(text) => Some(Cow::Borrowed(text)),
        Value::Number(number) => Some(Cow::Borrowed(number.text())),
        Value::Bool(flag) => Some(Cow::Owned(flag.to_string())),
        _ => None,
    }
}

pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// The text in gzipped base64. None if it is no such thing, or is too long.
pub(super) fn gunzipped(base64: &str) -> Option<String> {
    let (bytes, limit) = (BASE64_STANDARD.decode(base64).ok()?, crate::base::value::hole::MAX_TEXT_BYTES);
    let mut text = String::new();
    let length = MultiGzDecoder::new(&bytes[..]).take(limit as u64).read_to_string(&mut text).ok()?;
    (length < limit).then_some(text)
}

/// The strings and holes of a template, without marks or inner templates. None if there are too many.
///
/// After `max_bytes` of known text, the next hole stands for all the rest.
pub(super) fn pieces(parts: &[Value], max_bytes: usize) -> Option<Vec<Value>> {
    let (mut pending, mut pieces, mut bytes) = (vec![parts.iter()], Vec::new(), 0);
    for _ in 0..MAX_PIECES {
        let Some(innermost) = pending.last_mut() else { return Some(pieces) };
        match innermost.next().map(|part| (part.unmarked(), part.as_hole())) {
            None => drop(pending.pop()),
            Some((_, Some(Hole::Template(inner)))) => pending.push(inner.iter()),
            Some((part, hole)) => {
                pieces.push(part.clone());
                bytes += part.as_str().map_or(0, |text| text.len());
                if hole.is_some() && bytes > max_bytes {
                    return Some(pieces);
                }
            }
        }
    }
    None
}

/// The known text before, between and after the holes.
pub(super) fn literals<'a>(pieces: &'a [Value]) -> Vec<Cow<'a, str>> {
    let join = |run: &'a [Value]| run.iter().filter_map(scalar_text).reduce(|all, more| all + more).unwrap_or_default();
    pieces.split(Value::has_hole).map(join).collect()
}

/// Whether some filling of the holes between `literals` gives `text`.
pub(super) fn can_give(literals: &[Cow<str>], text: &str) -> bool {
    if text.is_ascii() {
        return fits(literals, text);
    }
    // Terraform joins a letter and an accent that follows it into one character, also across a hole.
    let decomposed = |text: &str| text.nfd().collect::<Cow<str>>();
    fits(&literals.iter().map(|literal| decomposed(literal)).collect::<Vec<_>>(), &decomposed(text))
}

fn fits(literals: &[Cow<str>], text: &str) -> bool {
    let [first, middle @ .., last] = literals else { return literals.concat() == text };
    let rest = text.strip_prefix(&**first).and_then(|rest| rest.strip_suffix(&**last));
    rest.and_then(|rest| middle.iter().try_fold(rest, |rest, literal| Some(rest.split_once(&**literal)?.1))).is_some()
}

/// The same for a provider that may trim a value, change its case, or store a name as a longer path.
pub(super) fn can_be_stored_as(literals: &[Cow<str>], text: &str) -> bool {
    let mut literals: Vec<Cow<str>> = literals.iter().map(|literal| literal.to_lowercase().into()).collect();
    if let [first, .., last] = &mut literals[..] {
        *first = first.trim_start().to_owned().into();
        *last = last.trim_end().trim_end_matches(['.', '/']).to_owned().into();
    }
    let text = text.to_lowercase();
    let whole = text.trim().trim_end_matches(['.', '/']);
    let name = whole.rsplit(['/', ':']).next().unwrap_or(whole);
    [&text, whole, name].into_iter().any(|text| can_give(&literals, text))
}

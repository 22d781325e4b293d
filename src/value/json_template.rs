//! Reads a template as JSON, as in a policy that is written as a heredoc. Providers respell such
//! text, so its structure is what a preview can promise.

use crate::value::{Encoding, Hole, Value};

/// Stand around a hole's number while the text is parsed. Unicode reserves them for such use.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';
/// Comes before `OPEN` where the hole is a whole value, not a part of a string.
const WHOLE: char = '\u{fdd2}';

/// The JSON shape of a flat template. None if it is no JSON object or array, or a key has a hole.
pub fn parse(shape: &Value) -> Option<Value> {
    let Hole::Template(parts) = shape.as_hole().filter(|_| shape.mark().is_none())? else { return None };
    if !parts.first()?.as_str()?.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut text = String::new();
    let (mut in_string, mut escaped) = (false, false);
    for (index, part) in parts.iter().enumerate() {
        match part.as_str() {
            Some(literal) if literal.contains([OPEN, CLOSE, WHOLE]) => return None,
            Some(literal) => {
                for c in literal.chars() {
                    in_string ^= c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                }
                text.push_str(literal);
            }
            None if in_string => text.push_str(&format!("{OPEN}{index}{CLOSE}")),
            // An id without quotes makes no JSON, and `[${x}]` is more often a label than a list.
            None if text.starts_with('[') && !text.contains('"')
                || matches!(part.as_hole(), Some(Hole::Unknown { present: true, .. })) =>
            {
                return None;
            }
            None => text.push_str(&format!("\"{WHOLE}{OPEN}{index}{CLOSE}\"")),
        }
    }
    Some(Hole::Encoded(Encoding::Json, restore(&Value::from_json(&text)?, parts)?).into())
}

fn restore(value: &Value, parts: &[Value]) -> Option<Value> {
    let part = |number: &str| parts.get(number.parse::<usize>().ok()?).cloned();
    match value {
        Value::String(text) if let Some(hole) = text.strip_prefix(WHOLE) => {
            part(hole.strip_prefix(OPEN)?.strip_suffix(CLOSE)?)
        }
        Value::String(text) if text.contains(OPEN) => {
            let pieces = text.split([OPEN, CLOSE]).enumerate().filter(|(_, piece)| !piece.is_empty());
            let pieces =
                pieces.map(|(position, piece)| if position % 2 == 0 { Some(piece.into()) } else { part(piece) });
            let pieces: Vec<Value> = pieces.collect::<Option<_>>()?;
            Some(if let [hole] = &pieces[..] { hole.clone() } else { Hole::Template(pieces.into()).into() })
        }
        Value::Sequence(items) => {
            Some(Value::tuple(items.iter().map(|item| restore(item, parts)).collect::<Option<Vec<_>>>()?))
        }
        Value::Object(object) => {
            let entries = object
                .iter()
                .map(|(key, child)| Some((key.clone(), restore(child, parts).filter(|_| !key.contains(OPEN))?)));
            Some(Value::object(entries.collect::<Option<Vec<_>>>()?))
        }
        _ => Some(value.clone()),
    }
}

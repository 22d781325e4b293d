//! Reads a template as JSON, as in a policy that is written as a heredoc. Providers respell such
//! text, so its structure is what a preview can promise.

use crate::base::value::{Encoding, Hole, Operation, Type, Value};

/// Stand around a hole's number while the text is parsed. Unicode reserves them for such use.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';
/// Comes before `OPEN` where the hole is a whole value, not a part of a string.
const WHOLE: char = '\u{fdd2}';

/// How many parts of a formula are searched for JSON syntax. A larger one is taken to have some.
const MAX_SEARCHED: usize = 1_024;

/// Follows JSON text piece by piece, to tell whether it is within a string.
#[derive(Default)]
pub struct Quotes {
    pub in_string: bool,
    escaped: bool,
}

impl Quotes {
    pub fn read(&mut self, text: &str) {
        for c in text.chars() {
            self.in_string ^= c == '"' && !self.escaped;
            self.escaped = c == '\\' && !self.escaped;
        }
    }
}

pub fn starts_like_json(parts: &[Value]) -> bool {
    parts.first().and_then(Value::as_str).is_some_and(|text| text.trim_start().starts_with(['{', '[']))
}

/// The JSON shape of a flat template. None if it is no JSON object or array, or a key has a hole.
pub fn parse(shape: &Value) -> Option<Value> {
    let (Some(Hole::Template(parts)), None) = (shape.as_hole(), shape.mark()) else { return None };
    if !starts_like_json(parts) {
        return None;
    }
    let mut text = String::new();
    let mut quotes = Quotes::default();
    for (index, part) in parts.iter().enumerate() {
        match part.as_str() {
            Some(literal) if literal.contains([OPEN, CLOSE, WHOLE]) => return None,
            Some(literal) => {
                quotes.read(literal);
                text.push_str(literal);
            }
            None if quotes.in_string => text.push_str(&format!("{OPEN}{index}{CLOSE}")),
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

/// Whether a hole in this member of `collection` may bring JSON syntax that reaches beyond the member, as in
/// `["${join("\",\"", list)}"]` and `[${join(",", list)}]`.
fn may_spill(member: &Value, collection: &Value, parts: &[Value]) -> bool {
    let Some(text) = member.as_str() else { return false };
    let mut holes = text.split([OPEN, CLOSE]).skip(1).step_by(2).filter_map(|at| parts.get(at.parse::<usize>().ok()?));
    holes.any(|hole| {
        if !text.starts_with(WHOLE) {
            return is_made_with(hole, &['"'], &mut { MAX_SEARCHED });
        }
        let is_one_value = matches!(hole.as_hole(), Some(Hole::Encoded(Encoding::Json, _)))
            || hole
                .formula()
                .is_some_and(|it| matches!(&it.operation, Operation::Function(name) if name == "jsonencode"))
            || matches!(hole.primitive_type(), Some(Type::Number | Type::Bool));
        let may_be_none = matches!(collection, Value::Sequence(_)) && hole.formula().is_some();
        !is_one_value && (may_be_none || is_made_with(hole, &[','], &mut { MAX_SEARCHED }))
    })
}

/// Whether known text with one of these characters goes into a hole.
fn is_made_with(value: &Value, signs: &[char], budget: &mut usize) -> bool {
    let Some(left) = budget.checked_sub(1) else { return true };
    *budget = left;
    let operands = match (value.unmarked(), value.formula(), value.as_hole()) {
        (Value::String(text), ..) => return text.contains(signs),
        (_, Some(formula), _) => &formula.operands,
        (_, _, Some(Hole::Template(parts) | Hole::Replaced(parts))) => &parts[..],
        (_, _, Some(Hole::Encoded(encoding, _))) => return *encoding == Encoding::Json,
        (_, _, Some(Hole::Derived(inputs))) => {
            return inputs.iter().any(|input| matches!(input.as_hole(), Some(Hole::Encoded(Encoding::Json, _))));
        }
        (_, _, Some(Hole::Converted(inner, _))) => std::slice::from_ref(inner),
        (other, ..) => return other.children().any(|child| is_made_with(child, signs, budget)),
    };
    operands.iter().any(|operand| is_made_with(operand, signs, budget))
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
        // Such a hole may stand for any number of members.
        Value::Sequence(_) | Value::Object(_) if value.children().any(|child| may_spill(child, value, parts)) => {
            let inner = value.children().map(|child| restore(child, parts)).collect::<Option<Vec<_>>>()?;
            Some(Value::derived(&inner))
        }
        Value::Sequence(items) => {
            Some(Value::tuple(items.iter().map(|item| restore(item, parts)).collect::<Option<Vec<_>>>()?))
        }
        Value::Object(object) if object.iter().any(|(key, _)| key.contains(OPEN)) => None,
        Value::Object(object) => {
            let entries = object.iter().map(|(key, child)| Some((key.clone(), restore(child, parts)?)));
            Some(Value::object(entries.collect::<Option<Vec<_>>>()?))
        }
        _ => Some(value.clone()),
    }
}

//! The order of a set's members, and which of them are duplicates.

use std::cmp::Ordering;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::base::value::{Hole, ObjectKind, SequenceKind, Value};

/// A set of `members`, which have one type. Those with holes come in an order of no meaning.
pub fn set_of(members: impl IntoIterator<Item = Value>) -> Value {
    let keyed = distinct(members).into_iter().map(|member| (spelling(&member, false), member));
    let mut members: Vec<(String, Value)> = keyed.collect();
    members.sort_by(|(a_key, a), (b_key, b)| order(a.unmarked(), b.unmarked()).then_with(|| a_key.cmp(b_key)));
    Value::sequence(SequenceKind::Set, members.into_iter().map(|(_, member)| member))
}

/// The first of each group of members that are certainly equal, with the marks of the whole group.
pub fn distinct(members: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut positions: HashMap<String, usize> = HashMap::default();
    let mut kept: Vec<Value> = Vec::new();
    for member in members {
        match positions.entry(identity(&member)) {
            Entry::Occupied(position) => {
                let first = &mut kept[*position.get()];
                *first = first.clone().marked(member.deep_mark());
            }
            Entry::Vacant(position) => {
                position.insert(kept.len());
                kept.push(member);
            }
        }
    }
    kept
}

/// A key that two values of one type share if they are certainly equal. It may spell out a secret.
pub fn identity(value: &Value) -> String {
    spelling(value, true)
}

fn order(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Bool(_) => 0,
        Value::Number(_) => 1,
        Value::String(_) => 2,
        Value::Hole(_) => 4,
        Value::Null(_) => 5,
        _ => 3,
    };
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.order(b),
        (Value::String(a), Value::String(b)) => a.cmp(b),
        _ => rank(a).cmp(&rank(b)),
    }
}

/// Terraform orders members that are not primitive by a text of this form. With `identify`, it
/// also tells holes and attribute names apart.
fn spelling(value: &Value, identify: bool) -> String {
    let mut text = String::new();
    spell(value, identify, &mut text);
    text
}

fn spell(value: &Value, identify: bool, out: &mut String) {
    match value {
        Value::Null(_) => out.push('~'),
        Value::Bool(flag) => out.push(if *flag { 'T' } else { 'F' }),
        Value::Number(number) => out.push_str(number.text()),
        Value::String(text) => quote(text, out),
        Value::Secret(secret) => spell(secret.reveal(), identify, out),
        Value::Hole(_) if !identify => out.push('?'),
        Value::Hole(hole) => out.push_str(&match hole.core() {
            Hole::Converted(inner, _) if let Some(Hole::Unknown { id, .. }) = inner.as_hole() => format!("?{}", id.0),
            Hole::Unknown { id, .. } => format!("?{}", id.0),
            other => format!("?{other:p}"),
        }),
        Value::Sequence(items) => {
            let is_tuple = items.kind() == SequenceKind::Tuple && !identify;
            out.push(if is_tuple { '<' } else { '[' });
            for item in items.iter() {
                spell(item, identify, out);
                out.push(';');
            }
            out.push(if is_tuple { '>' } else { ']' });
        }
        Value::Object(object) => {
            let has_keys = object.kind() == ObjectKind::Map || identify;
            out.push(if has_keys { '{' } else { '<' });
            for (key, child) in object.iter() {
                if has_keys {
                    quote(key, out);
                    out.push(':');
                }
                spell(child, identify, out);
                out.push(';');
            }
            out.push(if has_keys { '}' } else { '>' });
        }
    }
}

fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            other => out.push(other),
        }
    }
    out.push('"');
}

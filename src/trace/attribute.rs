//! What a provider's typed attribute makes of a previewed value.
//!
//! Plan JSON has no types, so a preview claims no order for a sequence, and no full list of a
//! block's attributes.

use crate::plan::mark_by_name;
use crate::value::convert::convert;
use crate::value::{Hole, ObjectKind, SequenceKind, Type, Value};

/// `old` is the attribute's value before the change. None if its type cannot be told.
pub fn as_attribute(shape: &Value, old: &Value) -> Option<Value> {
    let is_scalar = |value: &Value| !matches!(value.unmarked(), Value::Sequence(_) | Value::Object(_));
    let is_number_or_bool = |value: &Value| matches!(value, Value::Number(_) | Value::Bool(_));
    let as_text = |value: &Value| convert(value, &Type::String).unwrap_or_else(|_| value.clone());
    let present = shape.children().filter(|child| !child.is_null());
    Some(match shape {
        Value::Number(_) | Value::Bool(_) if old.as_str().is_some() => as_text(shape),
        Value::Number(_) | Value::Bool(_) if old.is_null() => return None,
        Value::Sequence(items) if items.iter().all(is_scalar) => {
            let holds_text = items.iter().chain(old.children()).any(|item| item.as_str().is_some());
            Value::sequence(
                SequenceKind::Set,
                present.map(|item| if holds_text { as_text(item) } else { item.clone() }),
            )
        }
        Value::Object(map) if shape.children().all(is_scalar) => {
            // Nearly every map that a provider takes is a map of strings.
            let holds_text = !old.children().any(is_number_or_bool);
            let entries = map.iter().filter(|(_, value)| !value.is_null());
            Value::keyed(
                ObjectKind::Map,
                entries.map(|(key, value)| (key.clone(), if holds_text { as_text(value) } else { value.clone() })),
            )
        }
        Value::Sequence(_) | Value::Object(_) => as_blocks(&mark_by_name(shape)),
        _ => shape.clone(),
    })
}

fn as_blocks(shape: &Value) -> Value {
    match shape {
        Value::Sequence(items) => Value::sequence(SequenceKind::Set, items.iter().map(as_blocks)),
        Value::Object(object) => {
            let written = object.iter().filter(|(_, value)| !value.is_null());
            Hole::Block(Value::object(written.map(|(name, value)| (name.clone(), as_blocks(value))))).into()
        }
        _ => shape.clone(),
    }
}

//! What a provider's typed attribute makes of a previewed value.
//!
//! Plan JSON has no types, so a preview claims no order for a sequence, and no full list of a
//! block's attributes.

use super::shape::flat_template;
use crate::base::providers::Knowledge;
use crate::base::value::convert::convert;
use crate::base::value::{Encoding, Hole, ObjectKind, SequenceKind, Type, Value};
use crate::input::plan::mark_by_name;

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

/// What still holds of previewed text once the provider has rewritten it. Most providers respell JSON.
pub fn as_stored(shape: Value, knowledge: &Knowledge, attribute: &str) -> Value {
    if knowledge.is_dns_name(attribute) {
        return as_dns_name(&shape);
    }
    let keep = knowledge.stored_from(attribute);
    let document = match &shape {
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => Value::from_recurring_json(text),
        Value::Hole(hole) if let Hole::Encoded(Encoding::Json, document) = hole.core() => Some(document.clone()),
        _ => None,
    };
    match (document, keep) {
        (Some(document), Some(keep)) => Hole::Encoded(Encoding::Json, opened(&keep(&document))).into(),
        (Some(document), None) => Hole::Encoded(Encoding::Json, document).into(),
        (None, _) => shape,
    }
}

fn as_dns_name(shape: &Value) -> Value {
    let mut pieces = match shape {
        Value::String(_) => vec![shape.clone()],
        Value::Hole(hole) if let Hole::Template(parts) = hole.core() => parts.to_vec(),
        _ => return shape.clone(),
    };
    let last = pieces.len().saturating_sub(1);
    for (at, piece) in pieces.iter_mut().enumerate() {
        if let Some(text) = piece.as_str() {
            *piece = if at == last { text.trim_end_matches('.') } else { text }.to_lowercase().into();
        }
    }
    flat_template(pieces)
}

/// With no claim that an object has only these keys, or that objects keep their order.
fn opened(document: &Value) -> Value {
    match document {
        Value::Object(_) => Hole::Block(document.map_children(opened)).into(),
        Value::Sequence(items) if items.iter().any(|item| matches!(item.unmarked(), Value::Object(_))) => {
            Value::sequence(SequenceKind::Set, items.iter().map(opened))
        }
        _ => document.map_children(opened),
    }
}

/// The document that [`as_stored`] was given, as far as it kept it.
pub fn as_written(document: &Value) -> Value {
    match document {
        Value::Hole(hole) if let Hole::Block(arguments) = hole.core() => arguments.map_children(as_written),
        Value::Sequence(items) => Value::tuple(items.iter().map(as_written)),
        _ => document.map_children(as_written),
    }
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

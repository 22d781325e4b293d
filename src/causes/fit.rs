//! Whether an old value could be what a value with holes comes out as.
//!
//! A misfit is taken as proof of an edit, so wherever providers or we leave room for doubt, it fits.

use foldhash::HashSet;

use crate::trace::{may_normalise_to, scalar_text};
use crate::value::{Hole, Value};

/// Sequences whose members would take more comparisons than this are taken to fit.
const MAX_COMPARISONS: usize = 100_000;

pub fn fits(shape: &Value, old: &Value) -> bool {
    fits_within(shape, old, false)
}

/// Outside JSON, an object may be a block, to which the provider adds attributes.
fn fits_within(shape: &Value, old: &Value, in_json: bool) -> bool {
    let (shape, old) = (shape.unmarked(), old.unmarked());
    match (shape, old) {
        (Value::Hole(hole), _) => match (hole.core(), old.as_str()) {
            (Hole::Template(parts), Some(text)) => is_json(text) || fits_template(parts, text),
            (Hole::Json(document), Some(text)) => {
                Value::from_json(text).is_some_and(|old| fits_within(document, &old, true))
            }
            _ => true,
        },
        (Value::Null, _) => !in_json || old.is_empty(),
        _ if shape.is_empty() && old.is_empty() => true,
        (Value::Object(_), Value::Object(_)) => {
            let child_fits = |(key, child): &(crate::address::Str, Value)| fits_within(child, old.field(key), in_json);
            let is_lost =
                |(key, child): &(crate::address::Str, Value)| in_json && !child.is_empty() && shape.get(key).is_none();
            shape.entries().iter().all(child_fits) && !old.entries().iter().any(is_lost)
        }
        // A policy writes a list of one as the bare member, and so does a plan for a single block.
        (Value::Sequence(_), _) | (_, Value::Sequence(_)) => members_fit(as_members(shape), as_members(old), in_json),
        _ => scalar_text(shape).zip(scalar_text(old)).is_some_and(|(new, old)| match is_json(&new) {
            true => Value::from_json(&new)
                .zip(Value::from_json(&old))
                .is_none_or(|(new, old)| fits_within(&new, &old, true)),
            false => may_normalise_to(&new, &old),
        }),
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn as_members(value: &Value) -> &[Value] {
    if matches!(value, Value::Sequence(_) | Value::Null) { value.items() } else { std::slice::from_ref(value) }
}

/// In any order, each member on either side has a counterpart on the other.
fn members_fit(shapes: &[Value], olds: &[Value], in_json: bool) -> bool {
    let texts =
        |members: &[Value]| -> HashSet<String> { members.iter().filter_map(scalar_text).map(Into::into).collect() };
    let (new_texts, old_texts) = (texts(shapes), texts(olds));
    let is_in =
        |texts: &HashSet<String>, member: &Value| scalar_text(member).is_some_and(|text| texts.contains(&*text));
    let shapes_left: Vec<_> = shapes.iter().filter(|shape| !shape.is_null() && !is_in(&old_texts, shape)).collect();
    let olds_left: Vec<_> = olds.iter().filter(|old| !is_in(&new_texts, old)).collect();
    if shapes_left.len() * olds.len() + olds_left.len() * shapes.len() > MAX_COMPARISONS {
        return true;
    }
    shapes_left.iter().all(|shape| {
        shape.as_hole().is_some_and(|hole| !matches!(hole, Hole::Template(_)))
            || olds.iter().any(|old| fits_within(shape, old, in_json))
    }) && olds_left.iter().all(|old| shapes.iter().any(|shape| fits_within(shape, old, in_json)))
}

fn fits_template(parts: &[Value], text: &str) -> bool {
    let mut rest = text;
    let mut anchored = true;
    for (position, part) in parts.iter().enumerate() {
        let Some(literal) = part.unmarked().as_str() else {
            anchored = false;
            continue;
        };
        let found = match anchored {
            true => rest.starts_with(&**literal).then_some(0),
            false if position + 1 == parts.len() => rest.rfind(&**literal),
            // A later literal may still have to follow this one directly, so it stays loose.
            false => rest.find(&**literal),
        };
        let Some(start) = found else { return false };
        rest = &rest[start + literal.len()..];
    }
    rest.is_empty() || parts.last().is_none_or(|last| last.unmarked().as_str().is_none()) || rest.trim().is_empty()
}

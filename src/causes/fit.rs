//! Whether an old value could be what a value with holes comes out as.
//!
//! A misfit is taken as proof of an edit, so wherever providers or we leave room for doubt, it fits.

use foldhash::{HashMap, HashSet};

use crate::providers::conventions::may_be_stored_as;
use crate::trace::scalar_text;
use crate::value::{Encoding, Hole, Value};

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
            (Hole::Encoded(Encoding::Json, document), Some(text)) => {
                Value::from_json(text).is_some_and(|old| fits_within(document, &old, true))
            }
            _ => true,
        },
        (Value::Null(_), _) => !in_json || old.is_empty(),
        _ if shape.is_empty() && old.is_empty() => true,
        (Value::Object(new), Value::Object(olds)) => {
            let loses_entry = in_json && olds.iter().any(|(key, child)| !child.is_empty() && new.get(key).is_none());
            !loses_entry && new.iter().all(|(key, child)| fits_within(child, old.field(key), in_json))
        }
        // A policy writes a list of one as the bare member, and so does a plan for a single block.
        (Value::Sequence(_), _) | (_, Value::Sequence(_)) => members_fit(as_members(shape), as_members(old), in_json),
        _ => scalar_text(shape).zip(scalar_text(old)).is_some_and(|(new, old)| text_fits(&new, &old)),
    }
}

fn text_fits(new: &str, old: &str) -> bool {
    if !is_json(new) {
        return may_be_stored_as(new, old);
    }
    Value::from_json(new).zip(Value::from_json(old)).is_none_or(|(new, old)| fits_within(&new, &old, true))
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn as_members(value: &Value) -> &[Value] {
    if matches!(value, Value::Sequence(_) | Value::Null(_)) { value.items() } else { std::slice::from_ref(value) }
}

/// In any order, each member on either side has a counterpart on the other.
fn members_fit(shapes: &[Value], olds: &[Value], in_json: bool) -> bool {
    let shapes_left: Vec<_> = without_twins(shapes, olds).filter(|shape| !shape.is_null()).collect();
    let olds_left: Vec<_> = without_twins(olds, shapes).collect();
    if shapes_left.len() * olds.len() + olds_left.len() * shapes.len() > MAX_COMPARISONS {
        return true;
    }
    let may_be_gone = |shape: &Value| shape.as_hole().is_some_and(|hole| !matches!(hole, Hole::Template(_)));
    // Comparing a pair once for each side would double the work at every level of nesting.
    let mut verdicts = HashMap::default();
    let mut pair_fits = |shape: &Value, old: &Value| {
        *verdicts.entry([shape, old].map(std::ptr::from_ref)).or_insert_with(|| fits_within(shape, old, in_json))
    };
    shapes_left.iter().all(|shape| may_be_gone(shape) || olds.iter().any(|old| pair_fits(shape, old)))
        && olds_left.iter().all(|old| shapes.iter().any(|shape| pair_fits(shape, old)))
}

/// The members that do not stand among `others` as the very same scalar.
fn without_twins<'a>(members: &'a [Value], others: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    let texts: HashSet<_> = others.iter().filter_map(scalar_text).collect();
    members.iter().filter(move |member| scalar_text(member).is_none_or(|text| !texts.contains(&text)))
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
            false => rest.find(&**literal),
        };
        let Some(start) = found else { return false };
        rest = &rest[start + literal.len()..];
    }
    rest.trim().is_empty() || parts.last().is_none_or(|last| last.unmarked().as_str().is_none())
}

//! Terraform's conversions between types. Holes and marks pass through where they stand.

mod common;
mod set;

use std::mem::discriminant;
use std::slice;
use std::sync::Arc;

pub use common::{unify, unify_all};
pub use set::{distinct, identity, set_of};

use super::{
    AttributeType, Failure, Formula, Gap, Hole, Mark, Number, ObjectKind, Operation, Outcome, Sample, SequenceKind,
    Type, Value,
};
use crate::base::stack;

/// The largest [`super::Extent::size`] of a value that we walk or build in full.
pub const MAX_VALUE_SIZE: usize = 1 << 22;

/// Beyond this, a choice stays whole, so that nested choices cannot multiply the work.
pub const MAX_CANDIDATES: usize = 64;

/// Converts `value` to `constraint`, filling in the defaults of optional attributes.
pub fn convert(value: &Value, constraint: &Type) -> Outcome {
    stack::grow_if_low!(convert(value, constraint));
    let formula = || Formula::new(Operation::Convert(constraint.clone()), [value.clone()]);
    match (value, constraint) {
        (Value::Null(None), _) => Ok(Value::Null(constraint.sample())),
        (Value::Null(Some(_)), Type::String | Type::Number | Type::Bool) => Ok(Value::Null(constraint.sample())),
        (Value::Null(_), _)
        | (_, Type::Any)
        | (Value::String(_), Type::String)
        | (Value::Number(_), Type::Number)
        | (Value::Bool(_), Type::Bool) => Ok(value.clone()),
        (Value::Secret(secret), _) => {
            let converted = convert(secret.reveal(), constraint)?;
            Ok(if is_untouched(secret.reveal(), &converted) { value.clone() } else { converted.marked(secret.mark()) })
        }
        // Both 1 and "1" give the same.
        (Value::Hole(_), Type::String | Type::Number | Type::Bool) if let Some(written) = common::as_written(value) => {
            convert(written, constraint)
        }
        (Value::Hole(_), _)
            if value.primitive_type().is_some_and(|own| discriminant(&own) == discriminant(constraint)) =>
        {
            Ok(value.clone())
        }
        (Value::Hole(_), _) => {
            let known =
                |branch: &Value| if branch.as_hole().is_some() { None } else { convert(branch, constraint).ok() };
            let of_branches = || value.formula()?.map_branches(known);
            Ok(convert_hole(value, constraint).computed_by(|| of_branches().unwrap_or_else(formula)))
        }
        (Value::Number(number), Type::String) => Ok(match number.certain_text() {
            Some(text) => Value::String(text.clone()),
            None => Value::unseen("inexact arithmetic", &[]).computed_by(formula),
        }),
        (Value::Bool(flag), Type::String) => Ok(flag.to_string().into()),
        (Value::String(text), Type::Number) => Ok(to_number(text)?.computed_by(formula)),
        (Value::String(text), Type::Bool) => match &**text {
            "true" | "1" => Ok(true.into()),
            "false" | "0" => Ok(false.into()),
            _ => Err(Failure),
        },
        (Value::Sequence(_) | Value::Object(_), Type::String | Type::Number | Type::Bool) => Err(Failure),
        _ if is_too_large(value) => Ok(too_large(slice::from_ref(value))),
        (Value::Sequence(_), Type::List(member) | Type::Set(member)) | (Value::Object(_), Type::Map(member))
            if value.is_empty() && !matches!(**member, Type::Any) =>
        {
            Ok(constraint.sample().map(|empty| (*empty).clone()).unwrap_or_default())
        }
        (Value::Sequence(_), Type::List(member)) => {
            Ok(as_sequence(value, SequenceKind::List, convert_members(value, member)?))
        }
        (Value::Sequence(_), Type::Set(member)) => {
            Ok(as_sequence(value, SequenceKind::Set, convert_members(value, member)?))
        }
        (Value::Object(_), Type::Map(member)) => Ok(as_object(value, ObjectKind::Map, convert_members(value, member)?)),
        (Value::Sequence(items), Type::Tuple(members)) if items.len() == members.len() => {
            let items = items.iter().zip(members).map(|(item, member)| convert(item, member));
            Ok(as_sequence(value, SequenceKind::Tuple, items.collect::<Outcome<_>>()?))
        }
        (Value::Object(_), Type::Object(attributes)) => to_object(value, attributes),
        _ => Err(Failure),
    }
}

fn to_number(text: &str) -> Outcome {
    if let Some(number) = Number::parse(text) {
        return Ok(Value::Number(number));
    }
    // Terraform also reads infinities, huge exponents and binary exponents.
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let has_exponent = text
        .split_once(['e', 'E', 'p', 'P'])
        .is_some_and(|(mantissa, exponent)| Number::parse(mantissa).is_some() && exponent.parse::<i64>().is_ok());
    if has_exponent || matches!(unsigned, "Inf" | "inf") { Ok(Value::unseen("tonumber()", &[])) } else { Err(Failure) }
}

fn convert_hole(value: &Value, constraint: &Type) -> Value {
    match (value.as_hole(), constraint) {
        (Some(Hole::Template(_) | Hole::Encoded(..)), Type::Number | Type::Bool) => Value::derived([value]),
        (Some(Hole::Choice { decider, candidates }), _) if candidates.len() <= MAX_CANDIDATES => {
            let one = |candidate: &Value| match candidate.as_hole() {
                Some(_) => candidate.clone(),
                None => convert(candidate, constraint).unwrap_or_else(|_| candidate.clone()),
            };
            let converted: Vec<Value> = candidates.iter().map(one).collect();
            if are_untouched(candidates.iter(), &converted) {
                return value.clone();
            }
            rerouted(Value::choice(decider.clone(), converted), value)
        }
        (Some(Hole::Unordered(members)), Type::List(member) | Type::Set(member)) => {
            match members.iter().map(|one| convert(one, member)).collect::<Outcome<Vec<_>>>() {
                Ok(converted) if !are_untouched(members.iter(), &converted) => rerouted(unordered(converted), value),
                _ => value.clone(),
            }
        }
        (Some(Hole::Converted(_, done)), Type::String | Type::Number | Type::Bool)
            if discriminant(&**done) == discriminant(constraint) =>
        {
            value.clone()
        }
        (Some(Hole::Unknown { scalar: false, present: false, .. } | Hole::Part(..) | Hole::Converted(..)), _)
        | (Some(Hole::Unknown { .. } | Hole::Replaced(_)), Type::Number | Type::Bool) => {
            Hole::Converted(value.clone(), constraint.clone().into()).into()
        }
        _ => value.clone(),
    }
}

fn convert_members(collection: &Value, member: &Type) -> Outcome<Vec<Value>> {
    let members = collection.children().map(|child| convert(child, member)).collect::<Outcome<Vec<_>>>()?;
    if mentions_any(member) && !common::is_uniform(collection) { unify_all(members) } else { Ok(members) }
}

fn mentions_any(constraint: &Type) -> bool {
    match constraint {
        Type::Any => true,
        Type::String | Type::Number | Type::Bool => false,
        Type::List(member) | Type::Set(member) | Type::Map(member) => mentions_any(member),
        Type::Tuple(members) => members.iter().any(mentions_any),
        Type::Object(attributes) => attributes.iter().any(|attribute| mentions_any(&attribute.constraint)),
    }
}

/// What a variable or an optional attribute holds if its default takes the place of null. `given` is not null now.
pub fn or_default(given: &Value, default: &Value) -> Value {
    let formula = || Formula::operator("optional", [given.clone(), default.clone()]);
    match given.as_hole() {
        None | Some(Hole::Unknown { present: true, .. } | Hole::Template(_) | Hole::Encoded(..)) => given.clone(),
        _ if default.is_null() => given.clone(),
        // It may be either of the two, so it has no preview of its own.
        Some(Hole::Unknown { scalar: false, .. } | Hole::Part(..)) if !default.is_empty() => {
            Value::derived([given]).computed_by(formula)
        }
        Some(Hole::Choice { decider, candidates }) if candidates.iter().any(Value::is_null) => {
            let candidates = candidates.iter().map(|one| if one.is_null() { default } else { one }.clone());
            rerouted(Value::choice(decider.clone(), Vec::from_iter(candidates)), given)
                .marked(given.mark())
                .computed_by(formula)
        }
        _ => given.clone().computed_by(formula),
    }
}

fn to_object(value: &Value, attributes: &[AttributeType]) -> Outcome {
    let entries = attributes.iter().map(|attribute| {
        let given = match (value.get(&attribute.name), &attribute.default) {
            (None | Some(Value::Null(_)), Some(default)) => default,
            (Some(given), Some(default)) => &or_default(given, default),
            (given, _) => given.ok_or(Failure)?,
        };
        Ok((attribute.name.clone(), convert(given, &attribute.constraint)?))
    });
    let entries = entries.collect::<Outcome<Vec<_>>>()?;
    let untouched = matches!(value, Value::Object(object) if object.kind() == ObjectKind::Object)
        && entries.len() == value.entries().len()
        && entries.iter().all(|(name, new)| value.get(name).is_some_and(|old| is_untouched(old, new)));
    Ok(if untouched { value.clone() } else { Value::object(entries) })
}

/// The sequence `original` as `kind`, with `members` in place of its own.
fn as_sequence(original: &Value, kind: SequenceKind, members: Vec<Value>) -> Value {
    match original {
        Value::Sequence(old) if old.kind() == kind && are_untouched(old.iter(), &members) => original.clone(),
        _ if members.is_empty() => Value::sequence(kind, []).or_members_like(|| member_sample(original)),
        _ if kind == SequenceKind::Set => set_of(members),
        _ if is_unsettled_set(original) => unordered(members.clone()).computed_by(|| {
            Formula::operator("sorted", [original.clone(), Value::sequence(SequenceKind::Set, members)])
        }),
        _ => Value::sequence(kind, members),
    }
}

/// The object `original` as `kind`, with `members` in place of its values.
fn as_object(original: &Value, kind: ObjectKind, members: Vec<Value>) -> Value {
    match original {
        Value::Object(old) if old.kind() == kind && are_untouched(original.children(), &members) => original.clone(),
        _ => Value::keyed(kind, original.entries().iter().map(|(key, _)| key.clone()).zip(members)),
    }
}

fn member_sample(collection: &Value) -> Sample {
    collection.children_or_sample().next().cloned().map(Arc::new)
}

/// A value from JSON as Terraform reads it without a schema: arrays are tuples, and objects are no maps.
pub fn as_literal(value: &Value) -> Value {
    match value {
        Value::Sequence(items) => Value::tuple(items.iter().map(as_literal)),
        Value::Object(object) => Value::object(object.iter().map(|(key, child)| (key.clone(), as_literal(child)))),
        _ => value.clone(),
    }
}

fn are_untouched<'a>(old: impl Iterator<Item = &'a Value>, new: &[Value]) -> bool {
    old.zip(new).all(|(old, new)| is_untouched(old, new))
}

/// Whether a conversion of `old` gave it back. This takes constant time.
fn is_untouched(old: &Value, new: &Value) -> bool {
    match (old.unmarked(), new.unmarked()) {
        (Value::Sequence(old), Value::Sequence(new)) => old.is_clone_of(new),
        (Value::Object(old), Value::Object(new)) => old.is_clone_of(new),
        (Value::Hole(old), Value::Hole(new)) => triomphe::Arc::ptr_eq(old, new),
        (Value::Null(old), Value::Null(new)) => old.is_some() == new.is_some(),
        (old, new) => discriminant(old) == discriminant(new),
    }
}

/// A set whose order and length depend on the holes in its members.
pub fn is_unsettled_set(value: &Value) -> bool {
    value.is_set_of_several() && value.has_hole()
}

/// A list or set of `members` in an order that their holes decide. A sensitive member marks the whole.
pub fn unordered(members: Vec<Value>) -> Value {
    let mark = members.iter().filter_map(|member| member.deep_mark()).max();
    Value::from(Hole::Unordered(members.into())).marked(mark.filter(|mark| *mark > Mark::CompareOnly))
}

/// `content`, which was taken out of `hole`, with the route of that hole.
pub fn rerouted(content: Value, hole: &Value) -> Value {
    let hops =
        Vec::from_iter(hole.layers().filter_map(|it| if let Hole::Routed(hop, _) = it { Some(hop) } else { None }));
    hops.iter().rev().fold(content, |content, hop| content.routed(hop))
}

pub fn is_too_large(value: &Value) -> bool {
    value.extent().size as usize > MAX_VALUE_SIZE
}

/// Stands for a result of `inputs` that is too large to build. It does not walk them, so any mark
/// in them counts as sensitive.
pub fn too_large(inputs: &[Value]) -> Value {
    let mark = inputs.iter().any(Value::has_secret).then_some(Mark::Inferred);
    Value::from(Gap::Budget("value size")).marked(mark)
}

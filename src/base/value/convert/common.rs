//! The type that several values have in common. Most holes fit any type, and so does a null
//! that has none.

use super::{are_untouched, as_object, as_sequence, convert, is_too_large};
use crate::base::stack;
use crate::base::value::{Failure, Formula, Gap, Hole, ObjectKind, Operation, Outcome, SequenceKind, Type, Value};

/// The members of a list, set or map have one type, which this many of them are taken to show.
const SAMPLE: usize = 16;
/// The operation of the hole that [`Conversion::Open`] makes.
const OPEN_TYPE: &str = "open type";

/// What it takes to bring values to their common type.
enum Conversion {
    Unchanged,
    String,
    /// A number or a bool beside a hole, which makes it a string if it is one itself. Holds the second such
    /// hole if there is one, since a hole that turns out to be a number is then converted too.
    Open(Option<Value>),
    Tuple(Vec<Conversion>),
    Object(Vec<Conversion>),
    Sequence(SequenceKind, Box<Conversion>),
    Map(Box<Conversion>),
}

/// Converts `value` to the type that it has in common with `other`, as a conditional does with
/// its result. Where they have none, or we cannot tell, `value` stays as it is.
pub fn unify(value: &Value, other: &Value) -> Value {
    if is_too_large(value) || is_too_large(other) {
        return value.clone();
    }
    common_shape(vec![value, other], false).map_or_else(|Failure| value.clone(), |shape| reshape(value, &shape))
}

/// Converts all of `values` to one type, as the members of a list have.
pub fn unify_all(values: Vec<Value>) -> Outcome<Vec<Value>> {
    match common_shape(values.iter().collect(), false) {
        Ok(shape) => Ok(values.iter().map(|value| reshape(value, &shape)).collect()),
        // A hole of no fixed type makes Terraform put the question off.
        Err(Failure) if values.iter().any(Value::has_hole) => Ok(values),
        Err(Failure) => Err(Failure),
    }
}

pub(super) fn is_uniform(collection: &Value) -> bool {
    match collection {
        Value::Sequence(items) => matches!(items.kind(), SequenceKind::List | SequenceKind::Set),
        Value::Object(object) => object.kind() == ObjectKind::Map,
        _ => false,
    }
}

fn is_string(value: &Value) -> bool {
    value.as_str().is_some()
        || matches!(value.as_hole(), Some(Hole::Template(_) | Hole::Encoded(..) | Hole::Unknown { present: true, .. }))
        || matches!(value.primitive_type(), Some(Type::String))
}

/// Whether only the apply, the provider's schema, or something that we cannot read could tell the type of this value.
fn has_open_type(value: &Value) -> bool {
    // These take the place of a value in one pass or trial, which must not alter the values beside them.
    let is_stand_in = |hole: &Hole| matches!(hole, Hole::Changed(..) | Hole::Gap(Gap::Supposed(_) | Gap::Missing(_)));
    value.as_hole().is_some_and(|hole| !is_stand_in(hole)) && !is_string(value) && value.primitive_type().is_none()
}

/// The number or bool behind a hole that [`Conversion::Open`] has made.
pub(super) fn as_written(hole: &Value) -> Option<&Value> {
    let formula = hole.formula().filter(|it| matches!(it.operation, Operation::Operator(OPEN_TYPE)))?;
    formula.operands.first()
}

/// A value that shows the type of this one.
fn typed(value: &Value) -> &Value {
    match value.unmarked() {
        Value::Null(Some(sample)) => sample,
        other => other,
    }
}

/// With `is_within_open`, the values are in collections that stand beside a hole of open type. Its members may be strings.
fn common_shape(values: Vec<&Value>, is_within_open: bool) -> Outcome<Conversion> {
    stack::grow_if_low!(common_shape(values, is_within_open));
    let shows_type = |value: &&Value| is_string(value) || !matches!(value, Value::Null(_) | Value::Hole(_));
    let mut open = values.iter().copied().filter(|value| has_open_type(value));
    let (count, is_open, second_open) = (values.len(), open.next().is_some() || is_within_open, open.next());
    let values: Vec<&Value> = values.into_iter().map(typed).filter(shows_type).collect();
    let all = |test: fn(&Value) -> bool| values.iter().all(|value| test(value));
    if count > 1 && matches!(values[..], [only] if is_string(only)) {
        // A hole of no known type beside a string will be a string too.
        Ok(Conversion::String)
    } else if all(|value| matches!(value, Value::Number(_))) || all(|value| matches!(value, Value::Bool(_))) {
        Ok(if is_open { Conversion::Open(second_open.cloned()) } else { Conversion::Unchanged })
    } else if values.len() < 2 && (!is_open || is_string(values[0])) {
        Ok(Conversion::Unchanged)
    } else if let [only @ Value::Sequence(items)] = values[..]
        && !is_uniform(only)
    {
        // It may be a tuple, and nothing known stands beside it that would give its members one type.
        items.iter().map(|item| common_shape(vec![item], true)).collect::<Outcome<_>>().map(Conversion::Tuple)
    } else if all(|value| matches!(value, Value::Sequence(_))) {
        sequence_shape(&values, is_open)
    } else if all(|value| matches!(value, Value::Object(_))) {
        object_shape(&values, is_open)
    } else if values.iter().any(|value| is_string(value))
        && all(|value| !matches!(value, Value::Sequence(_) | Value::Object(_)))
    {
        Ok(Conversion::String)
    } else {
        Err(Failure)
    }
}

fn sequence_shape(values: &[&Value], is_open: bool) -> Outcome<Conversion> {
    let has = |kind| values.iter().any(|value| matches!(value, Value::Sequence(items) if items.kind() == kind));
    let length = values[0].items().len();
    let kind = [SequenceKind::List, SequenceKind::Ordered, SequenceKind::Untyped, SequenceKind::Set]
        .into_iter()
        .find(|kind| has(*kind));
    if kind.is_none() && values.iter().all(|value| value.items().len() == length) {
        let column = |index| common_shape(values.iter().map(|value| &value.items()[index]).collect(), is_open);
        return (0..length).map(column).collect::<Outcome<_>>().map(Conversion::Tuple);
    }
    Ok(Conversion::Sequence(kind.unwrap_or(SequenceKind::List), member_shape(values, is_open)?))
}

fn object_shape(values: &[&Value], is_open: bool) -> Outcome<Conversion> {
    let first = values[0].entries();
    let has_same_keys = |value: &Value| value.entries().iter().map(|(key, _)| key).eq(first.iter().map(|(key, _)| key));
    if values.iter().all(|value| !is_uniform(value) && has_same_keys(value)) {
        let column =
            |index: usize| common_shape(values.iter().map(|value| &value.entries()[index].1).collect(), is_open);
        return (0..first.len()).map(column).collect::<Outcome<_>>().map(Conversion::Object);
    }
    Ok(Conversion::Map(member_shape(values, is_open)?))
}

fn member_shape(collections: &[&Value], is_open: bool) -> Outcome<Box<Conversion>> {
    let limit = |collection| if is_uniform(collection) { SAMPLE } else { usize::MAX };
    let members = collections.iter().flat_map(|collection| collection.children_or_sample().take(limit(collection)));
    common_shape(members.collect(), is_open).map(Box::new)
}

fn reshape(value: &Value, shape: &Conversion) -> Value {
    stack::grow_if_low!(reshape(value, shape));
    let each =
        |shapes: &[Conversion]| value.children().zip(shapes).map(|(child, shape)| reshape(child, shape)).collect();
    let members = |shape| value.children().map(|child| reshape(child, shape)).collect::<Vec<_>>();
    // Trying a sample first pays only on a long collection, and would double the work at each level.
    let fits = |shape| {
        let sample = || value.children().take(SAMPLE).map(|child| reshape(child, shape)).collect::<Vec<_>>();
        is_uniform(value) && value.children().nth(4 * SAMPLE).is_some() && are_untouched(value.children(), &sample())
    };
    match (value, shape) {
        (Value::Secret(secret), _) => reshape(secret.reveal(), shape).marked(secret.mark()),
        (_, Conversion::String) => convert(value, &Type::String).unwrap_or_else(|Failure| value.clone()),
        (Value::Number(_) | Value::Bool(_), Conversion::Open(_)) => {
            Value::unseen("a type conversion", &[]).computed_by(|| Formula::operator(OPEN_TYPE, [value.clone()]))
        }
        (_, Conversion::Open(Some(other))) if value.is_hole_of_any_type() && !value.neighbours().any(has_open_type) => {
            value.clone().beside(other.clone())
        }
        (Value::Sequence(items), Conversion::Tuple(shapes)) if items.len() == shapes.len() => {
            as_sequence(value, items.kind(), each(shapes))
        }
        (Value::Object(object), Conversion::Object(shapes)) if object.len() == shapes.len() => {
            as_object(value, object.kind(), each(shapes))
        }
        (Value::Sequence(items), Conversion::Sequence(kind, member)) => {
            // An untyped sequence may be a set itself, so a set beside it stays one.
            let stays_set = *kind == SequenceKind::Untyped && items.kind() == SequenceKind::Set;
            let kind = if stays_set { items.kind() } else { *kind };
            if kind == items.kind() && fits(member) {
                return value.clone();
            }
            as_sequence(value, kind, members(member))
        }
        (Value::Object(_), Conversion::Map(member)) if !fits(member) => {
            as_object(value, ObjectKind::Map, members(member))
        }
        _ => value.clone(),
    }
}

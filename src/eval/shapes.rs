//! For [`Pass::Shapes`]: which holes keep the length or the keys of a collection from being known, and where
//! that knowledge is lost.

use triomphe::Arc;

use super::limits::MAX_SHAPE_DEPTH;
use super::{Evaluator, Pass};
use crate::base::value::convert::rerouted;
use crate::base::value::{Hole, Hop, Type, Value};
use crate::input::config::Repetition;

/// The names on a route that are no function's.
pub const NULL_COMPARISON: &str = "a comparison with null";
pub const FILTER: &str = "the if of a for expression";

/// The shape of their result follows from the shapes of their arguments.
const PASS_SHAPE_ON: [&str; 8] =
    ["merge", "concat", "tolist", "tomap", "values", "reverse", "sensitive", "nonsensitive"];

/// Whether a name on a route is where knowledge is lost, rather than a named value.
pub fn is_loss(name: &str) -> bool {
    name.ends_with("()") || [NULL_COMPARISON, FILTER].contains(&name)
}

impl Evaluator<'_> {
    pub(super) fn lost_by(&self, name: &str, value: Value) -> Value {
        if self.pass == Pass::Shapes { lost_by(name, value) } else { value }
    }
}

fn lost_by(name: &str, value: Value) -> Value {
    value.routed(&Arc::new(Hop { name: name.into(), location: None }))
}

/// A hole for `all`, whose shape only `deciders` decide.
pub(super) fn with_shape(deciders: impl Iterator<Item = Value>, all: Value) -> Value {
    Value::keyed_by_holes(&Vec::from_iter(deciders), [&all])
}

pub(super) fn of_call(name: &str, arguments: &[Value], result: Value) -> Value {
    let is_lost = result.as_hole().is_some();
    let has_shape = |value: &Value| value.as_hole().is_none() && value.has_hole() && !value.is_set();
    match name {
        _ if !result.has_hole() => result,
        "flatten" if is_lost => {
            let lists = arguments.iter().map(|list| nested_shapes(list, 0));
            lost_by("flatten()", with_shape(lists, result))
        }
        _ if is_lost && PASS_SHAPE_ON.contains(&name) => with_shape(arguments.iter().map(deciding_shape), result),
        "zipmap" if is_lost => with_shape(arguments.iter().take(1).cloned(), result),
        "element" | "one" | "length" | "lookup" => result,
        // Terraform gives a new unknown value here, without the bounds of the one that we pick.
        "coalesce" if is_lost => Value::derived([&result]),
        _ if (is_lost || result.is_set()) && arguments.iter().any(has_shape) => lost_by(&format!("{name}()"), result),
        _ => result,
    }
}

/// The holes in the value of a `count`, `for_each` or `enabled` that keep its instances from being known.
pub fn deciding_instances(repetition: &Repetition, value: &Value) -> Value {
    if let Repetition::ForEach(_) = repetition { deciding_shape(value) } else { value.clone() }
}

/// The holes that keep the length or the keys of `value` from being known. The members of a set are its keys.
pub(super) fn deciding_shape(value: &Value) -> Value {
    shape(value, 0)
}

fn shape(value: &Value, depth: usize) -> Value {
    let inner = match value.as_hole() {
        None if value.is_set() => return value.clone(),
        None => return Value::NULL,
        _ if depth > MAX_SHAPE_DEPTH => return value.clone(),
        Some(Hole::Keyed(parts)) => parts[0].clone(),
        Some(Hole::Converted(inner, to)) if !matches!(**to, Type::Set(_)) => shape(inner, depth + 1),
        Some(Hole::Choice { decider, candidates }) if candidates.len() <= 2 => {
            // Nested conditions may share their branches, so each level counts for several.
            let shapes = candidates.iter().map(|candidate| shape(candidate, depth + MAX_SHAPE_DEPTH / 8));
            Value::choice(decider.clone(), shapes)
        }
        Some(_) => return value.clone(),
    };
    rerouted(inner, value)
}

fn nested_shapes(list: &Value, depth: usize) -> Value {
    match list.unmarked() {
        Value::Sequence(items) if depth < MAX_SHAPE_DEPTH && !list.is_set() => {
            Value::tuple(items.iter().map(|item| nested_shapes(item, depth + 1)))
        }
        _ if super::functions::is_single(list) => Value::NULL,
        _ => shape(list, depth),
    }
}

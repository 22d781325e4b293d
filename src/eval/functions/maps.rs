//! Functions that build maps and objects, or take them apart. Values keep their holes and marks.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::CallResult;
use super::arguments::{afford_nodes, indexed, list_of, object, require, strings};
use crate::base::address::Str;
use crate::base::value::convert::rerouted;
use crate::base::value::{Hole, Object, ObjectKind, SequenceKind, Value};

pub fn merge(arguments: &[Value]) -> CallResult {
    let (holes, known): (Vec<&Value>, Vec<&Value>) =
        arguments.iter().filter(|argument| !argument.is_null()).partition(|argument| argument.as_hole().is_some());
    let maps = known.into_iter().map(object).collect::<CallResult<Vec<_>>>()?;
    let merged = Value::keyed(merged_kind(&maps), maps.iter().flat_map(|map| map.iter().cloned()));
    if holes.is_empty() {
        let sample = || arguments.iter().find_map(|map| map.children_or_sample().next().cloned().map(Into::into));
        return Ok(merged.or_members_like(sample));
    }
    afford_nodes(merged.extent().size as usize)?;
    // An entry that a later known key overrides cannot matter, whatever the holes hold.
    let keys: Vec<Value> = holes.iter().map(|hole| keys_of_hole(hole)).collect();
    Ok(Value::keyed_by_holes(&keys, holes.into_iter().chain([&merged])))
}

/// The result is a map only if all arguments are maps of one type.
fn merged_kind(maps: &[&Object]) -> ObjectKind {
    let has = |kind| maps.iter().any(|map| map.kind() == kind);
    let samples = maps.iter().filter_map(|map| Some(map.first()?.1.unmarked()));
    let mut types = samples.filter(|sample| !matches!(sample, Value::Null(_) | Value::Hole(_))).map(discriminant);
    let first = types.next();
    if maps.is_empty() || has(ObjectKind::Object) || types.any(|other| Some(other) != first) {
        ObjectKind::Object
    } else if has(ObjectKind::Untyped) {
        ObjectKind::Untyped
    } else {
        ObjectKind::Map
    }
}

/// What decides the keys of a map that is a hole.
pub fn keys_of_hole(map: &Value) -> Value {
    match map.as_hole() {
        Some(Hole::Keyed(parts)) => rerouted(parts[0].clone(), map).marked(map.mark()),
        _ => map.clone(),
    }
}

pub fn keys(arguments: &[Value]) -> CallResult {
    if arguments[0].as_hole().is_some() {
        return Ok(Value::derived([&keys_of_hole(&arguments[0])]));
    }
    let map = object(&arguments[0])?;
    Ok(Value::sequence(sequence_kind(map), map.iter().map(|(key, _)| Value::String(key.clone()))))
}

pub fn values(arguments: &[Value]) -> CallResult {
    let map = object(&arguments[0])?;
    Ok(Value::sequence(sequence_kind(map), map.iter().map(|(_, value)| value.clone())))
}

fn sequence_kind(map: &Object) -> SequenceKind {
    match map.kind() {
        ObjectKind::Object => SequenceKind::Tuple,
        ObjectKind::Map => SequenceKind::List,
        ObjectKind::Untyped => SequenceKind::Ordered,
    }
}

pub fn zipmap(arguments: &[Value]) -> CallResult {
    if arguments[0].has_hole() {
        return Ok(Value::keyed_by_holes(&arguments[..1], &arguments[1..]));
    }
    let (keys, values) = (strings(&arguments[0])?, indexed(&arguments[1])?);
    require(keys.len() == values.items.len())?;
    let kind = match values.kind {
        SequenceKind::Tuple => ObjectKind::Object,
        SequenceKind::Untyped | SequenceKind::Ordered => ObjectKind::Untyped,
        SequenceKind::List | SequenceKind::Set => ObjectKind::Map,
    };
    Ok(Value::keyed(kind, keys.into_iter().zip(values.items.iter().cloned())).marked(arguments[0].deep_mark()))
}

pub fn transpose(arguments: &[Value]) -> CallResult {
    let mut owners: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for (key, list) in object(&arguments[0])?.iter() {
        for member in strings(list)? {
            owners.entry(member).or_default().push(Value::String(key.clone()));
        }
    }
    Ok(Value::keyed(ObjectKind::Map, owners.into_iter().map(|(member, keys)| (member, list_of(keys)))))
}

//! Reading the arguments of a data source, which may hold holes and secrets.

use std::collections::BTreeMap;

use crate::base::address::Str;
use crate::base::names;
use crate::base::value::convert::convert;
use crate::base::value::{SequenceKind, Type, Value};

/// None where the list as a whole is a hole or a secret.
pub fn members(list: &Value) -> Option<&[Value]> {
    matches!(list, Value::Null(_) | Value::Sequence(_)).then(|| list.items())
}

/// The same for nested blocks, none of which may be a hole or a secret as a whole.
pub fn blocks(list: &Value) -> Option<&[Value]> {
    members(list).filter(|blocks| blocks.iter().all(|block| matches!(block, Value::Object(_))))
}

/// Blocks by the value of one argument. None if one of those is not known.
pub fn grouped(blocks: &[Value], argument: &str) -> Option<BTreeMap<Str, Vec<Value>>> {
    let mut groups: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for block in blocks {
        groups.entry(block.field(argument).as_str()?.clone()).or_default().push(block.clone());
    }
    Some(groups)
}

/// A list of strings as the provider gets it: a number that was written there has become a string.
pub fn strings(list: &Value) -> Option<Vec<Value>> {
    let string = |member: &Value| match member {
        Value::Number(_) | Value::Bool(_) => convert(member, &Type::String).ok(),
        Value::Null(_) => None,
        _ => Some(member.clone()),
    };
    members(list)?.iter().map(string).collect()
}

/// The same for a set, in ascending order as far as it is known.
pub fn string_set(set: &Value) -> Option<Vec<Value>> {
    let mut members = sorted(strings(set)?);
    members.dedup_by(|a, b| a.as_str().is_some() && a.as_str() == b.as_str());
    Some(members)
}

/// Strings in ascending order. If one is a hole or a secret, all stay where they are.
pub fn sorted(mut strings: Vec<Value>) -> Vec<Value> {
    if are_known(&strings) {
        strings.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    }
    strings
}

/// Strings that the provider has sorted. A hole or a secret among them leaves their order open.
pub fn sorted_list(strings: Vec<Value>) -> Value {
    Value::sequence(if are_known(&strings) { SequenceKind::Tuple } else { SequenceKind::Set }, strings)
}

pub fn are_known(strings: &[Value]) -> bool {
    strings.iter().all(|member| member.as_str().is_some())
}

/// An object of the entries that are not null.
pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::object(
        entries.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (names::shared(name), value)),
    )
}

/// Null for what Go's `omitempty` leaves out.
pub fn unless_empty(value: &Value) -> Value {
    if value.is_empty() { Value::NULL } else { value.clone() }
}

pub fn or_default(value: &Value, default: &str) -> Value {
    if value.is_empty() { Value::String(names::shared(default)) } else { value.clone() }
}

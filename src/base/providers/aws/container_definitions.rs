//! The container definitions of an ECS task, in one spelling for all that the provider takes for the same.

use crate::base::address::Str;
use crate::base::value::{SequenceKind, Value};

/// Their keys are the user's own, so their case counts.
const FREE_MAPS: [&str; 2] = ["dockerLabels", "options"];
/// The provider sorts these by name.
const NAMED_LISTS: [&str; 2] = ["environment", "secrets"];
const HEALTH_CHECK_DEFAULTS: [(&str, usize); 3] = [("interval", 30), ("retries", 3), ("timeout", 5)];

pub fn respelled(definitions: &Value) -> Value {
    by_name(&definitions.map_children(|written| container(written, false)))
}

/// In the network mode `awsvpc`, a port of the container is the same port of the host.
pub fn respelled_for_awsvpc(definitions: &Value) -> Value {
    by_name(&definitions.map_children(|written| container(written, true)))
}

pub fn is_awsvpc(task: &Value) -> bool {
    task.field("network_mode").same(&"awsvpc".into())
}

fn container(written: &Value, is_awsvpc: bool) -> Value {
    let Value::Object(_) = written else { return written.clone() };
    let tidied = tidied(written);
    let entries = tidied.entries().iter().map(|(key, value)| {
        let value = match &**key {
            "portMappings" => value.map_children(|mapping| port_mapping(mapping, is_awsvpc)),
            "healthCheck" => with_defaults(value, HEALTH_CHECK_DEFAULTS.map(|(key, number)| (key, number.into()))),
            key if NAMED_LISTS.contains(&key) => by_name(value),
            _ => value.clone(),
        };
        (key.clone(), value)
    });
    // Filled in rather than dropped, so that a hole in that place is compared with the default.
    with_defaults(&Value::object(entries), [("essential", true.into())])
}

fn port_mapping(mapping: &Value, is_awsvpc: bool) -> Value {
    let host_port = mapping.get("containerPort").filter(|_| is_awsvpc).map(|port| ("hostPort", port.clone()));
    with_defaults(mapping, [("protocol", "tcp".into())].into_iter().chain(host_port))
}

fn is_unset(key: &str, value: &Value) -> bool {
    match value {
        Value::Number(_) => ["cpu", "hostPort"].contains(&key) && value.same(&0.into()),
        Value::String(text) => ["protocol", "appProtocol", "versionConsistency"].contains(&key) && text.is_empty(),
        Value::Object(_) => FREE_MAPS.contains(&key) && value.is_empty(),
        _ => value.is_empty(),
    }
}

/// Without what is unset, and with keys that start in lower case: the provider reads `Name` as `name`.
pub fn tidied(value: &Value) -> Value {
    let Value::Object(object) = value else { return value.map_children(tidied) };
    let lowered = |key: &Str| -> Str {
        let lowered = key.split_at_checked(1).map(|(first, rest)| first.to_ascii_lowercase() + rest);
        lowered.filter(|lowered| object.get(lowered).is_none()).map_or_else(|| key.clone(), Str::from)
    };
    Value::object(object.iter().filter_map(|(key, child)| {
        let key = lowered(key);
        let child = if FREE_MAPS.contains(&&*key) { child.clone() } else { tidied(child) };
        (!is_unset(&key, &child)).then_some((key, child))
    }))
}

fn with_defaults<'a>(value: &Value, defaults: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let Value::Object(object) = value else { return value.clone() };
    Value::object(defaults.into_iter().map(|(key, default)| (key.into(), default)).chain(object.iter().cloned()))
}

/// A set, sorted by name. Of two variables with one name the later wins, so those keep their order.
fn by_name(list: &Value) -> Value {
    let Value::Sequence(members) = list else { return list.clone() };
    let name = |member: &Value| member.unmarked().field("name").unmarked().as_str().cloned();
    let mut members = members.to_vec();
    members.sort_by_key(name);
    let repeats_a_name = members.windows(2).any(|pair| name(&pair[0]).is_some() && name(&pair[0]) == name(&pair[1]));
    Value::sequence(if repeats_a_name { SequenceKind::Tuple } else { SequenceKind::Set }, members)
}

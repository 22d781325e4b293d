//! Reads the small fields that several sections of plan JSON share.

use crate::base::address::{self, Instance, Mode, ResourceName, Step, Str};
use crate::base::value::{SharedKey, Value};

pub fn instance(
    module: Option<&str>,
    mode: Option<SharedKey>,
    type_name: Option<SharedKey>,
    name: Option<SharedKey>,
    index: &Value,
) -> Instance {
    let mode = match &*text(mode) {
        "data" => Mode::Data,
        "ephemeral" => Mode::Ephemeral,
        _ => Mode::Managed,
    };
    Instance {
        module: address::parse_modules(module.unwrap_or_default()),
        resource: ResourceName { mode, type_name: text(type_name), name: text(name) },
        key: step(index),
    }
}

pub fn path(steps: &Value) -> Vec<Step> {
    match steps {
        // Edited plans write a one-step path as a bare name.
        Value::String(name) => vec![Step::Key(name.clone())],
        _ => steps.items().iter().map_while(step).collect(),
    }
}

pub fn step(value: &Value) -> Option<Step> {
    match value {
        Value::String(key) => Some(Step::Key(key.clone())),
        Value::Number(number) => number.as_index().map(Step::Index),
        _ => None,
    }
}

pub fn string(object: &Value, name: &str) -> Option<Str> {
    object.get(name)?.as_str().cloned()
}

pub fn text(key: Option<SharedKey>) -> Str {
    key.map(|key| key.0).unwrap_or_default()
}

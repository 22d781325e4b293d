//! What data sources gave in the last run, from the `tfstate-prev` entry of a binary plan.
//!
//! Plan JSON has no old result of a read that waits for the apply.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::fields::step;
use super::unmasked::{mark_by_name, mark_mirrors};
use super::{Action, Plan, ProviderAddress};
use crate::base::address::{Instance, Mode, ResourceName, Step, Str, parse_modules};
use crate::base::providers::{self, Knowledge, conventions};
use crate::base::value::{Mark, SharedKey, Value};

#[derive(Deserialize)]
struct PreviousState<'a> {
    #[serde(borrow)]
    resources: Vec<PreviousResource<'a>>,
}

#[derive(Deserialize)]
struct PreviousResource<'a> {
    module: Option<String>,
    mode: SharedKey,
    #[serde(rename = "type")]
    type_name: Str,
    name: Str,
    provider: Option<Str>,
    /// Parsed only for a data source.
    #[serde(borrow)]
    instances: &'a RawValue,
}

impl Plan {
    /// The provider configuration that gave [`Plan::previous_read`].
    pub fn previous_provider(&self, data_source: &Instance) -> Option<&ProviderAddress> {
        self.previous_providers.get(data_source)
    }

    /// The attributes of a data source as it was last read, shaped and marked as in plan JSON.
    /// None without the binary plan, and for a new data source.
    pub fn previous_read(&self, data_source: &Instance) -> Option<&Value> {
        self.previous_reads.get(data_source)
    }

    pub fn has_data_sources(&self) -> bool {
        self.data_sources().next().is_some()
    }

    /// `state` is a state file. One that does not parse adds nothing.
    pub fn add_previous_reads(&mut self, state: &str) {
        let resources = serde_json::from_str::<PreviousState>(state).map(|state| state.resources).unwrap_or_default();
        let current: HashMap<&Instance, &Value> = self.data_sources().collect();
        let (mut reads, mut providers) = (HashMap::default(), HashMap::default());
        for resource in resources.into_iter().filter(|resource| &*resource.mode.0 == "data") {
            let name = ResourceName { mode: Mode::Data, type_name: resource.type_name, name: resource.name };
            let module = parse_modules(resource.module.as_deref().unwrap_or_default());
            for object in Value::from_json(resource.instances.get()).unwrap_or_default().items() {
                let key = step(object.field("index_key"));
                let instance = Instance { module: module.clone(), resource: name.clone(), key };
                if let Some(provider) = &resource.provider {
                    providers.insert(instance.clone(), ProviderAddress(provider.clone()));
                }
                // Older states lack the marks that come from the schema, which the plan has.
                let model = current.get(&instance).copied().unwrap_or(&Value::NULL);
                if let Some(attributes) = attributes(object, &providers::about(&name)) {
                    reads.insert(instance, mark_mirrors(&name, mark_by_name(&attributes).marked_like(model)));
                }
            }
        }
        (self.previous_reads, self.previous_providers) = (reads, providers);
    }

    fn data_sources(&self) -> impl Iterator<Item = (&Instance, &Value)> {
        let deferred = self.changes.iter().filter(|change| change.action == Action::Read);
        let read = self.state.iter().filter(|resource| resource.instance.resource.mode == Mode::Data);
        deferred.map(|it| (&it.instance, &it.after)).chain(read.map(|it| (&it.instance, &it.values)))
    }
}

fn attributes(object: &Value, knowledge: &Knowledge) -> Option<Value> {
    let Value::Object(attributes) = object.get("attributes")? else { return None };
    let plain = attributes.iter().map(|(name, value)| {
        let takes_any_type = knowledge.takes_any_type(name) || conventions::may_take_any_type(name);
        (name.clone(), without_types(value, takes_any_type))
    });
    let mut paths: Vec<Vec<Step>> = object.field("sensitive_attributes").items().iter().map(path).collect();
    paths.sort();
    Some(marked(&Value::keyed(attributes.kind(), plain), &paths, 0))
}

/// A state writes an attribute of any type as `{"value": 1, "type": "number"}`. A provider's own object can look the
/// same, so a type that is only a name counts only where the attribute is known to take any type.
fn without_types(value: &Value, takes_any_type: bool) -> Value {
    let is_type = |given: &Value| match given.items() {
        [Value::String(kind), _] => ["list", "set", "map", "tuple", "object"].contains(&&**kind),
        _ => takes_any_type && given.as_str().is_some(),
    };
    match value.entries() {
        [(first, given), (second, inner)] if (&**first, &**second) == ("type", "value") && is_type(given) => {
            inner.clone()
        }
        _ => value.map_children(|child| without_types(child, false)),
    }
}

/// As far as it can be read: a shorter path marks more.
fn path(steps: &Value) -> Vec<Step> {
    let values = steps.items().iter().map(|one| one.field("value"));
    values.map_while(|value| step(value.get("value").unwrap_or(value))).collect()
}

/// `paths` are sorted, and their first `depth` steps lead to `value`. One that leads nowhere marks where it ends.
fn marked(value: &Value, paths: &[Vec<Step>], depth: usize) -> Value {
    if paths.is_empty() {
        return value.clone();
    }
    let goes_on = |path: &Vec<Step>| path.get(depth).is_some_and(|step| depth == 0 || value.child(step).is_some());
    if !matches!(value, Value::Object(_) | Value::Sequence(_)) || !paths.iter().all(goes_on) {
        return value.clone().marked(Mark::Sensitive);
    }
    value.map_steps(|step, child| {
        let rest = &paths[paths.partition_point(|path| path[depth] < step)..];
        marked(child, &rest[..rest.partition_point(|path| path[depth] == step)], depth + 1)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The previous read of `module.m["a"].data.TYPE.x[0]`, which the plan defers with this mask.
    fn read(type_name: &str, attributes: serde_json::Value, paths: serde_json::Value, mask: &str) -> Value {
        let address = format!("module.m[\"a\"].data.{type_name}.x[0]");
        let change = json!({ "actions": ["read"], "after_unknown": { mask: true }, "after_sensitive": { mask: true } });
        let plan = json!({ "resource_changes": [{ "address": address, "change": change }] });
        let mut plan = crate::input::plan::decode(&plan.to_string()).unwrap();
        let instances = json!([{ "index_key": 0, "attributes": attributes, "sensitive_attributes": paths }]);
        let resource = |mode| json!({ "module": "module.m[\"a\"]", "mode": mode, "type": type_name, "name": "x", "instances": instances });
        plan.add_previous_reads(&json!({ "resources": [resource("data"), resource("managed")] }).to_string());
        assert_eq!(plan.previous_reads.len(), 1);
        plan.previous_read(&Instance::parse(&address).unwrap().0).unwrap().clone()
    }

    #[test]
    fn a_value_of_any_type_loses_its_wrapper_and_a_look_alike_does_not() {
        let attributes = json!({
            "outputs": { "value": { "n": 1 }, "type": ["object", { "n": "number" }] },
            "defaults": { "value": "a", "type": "string" },
            "field": { "value": "a", "type": "string" },
        });
        let expected = r#"{"outputs": {"n": 1}, "defaults": "a", "field": {"value": "a", "type": "string"}}"#;
        let read = read("terraform_remote_state", attributes, json!([]), "none");
        assert!(read.same(&Value::from_json(expected).unwrap()), "{read:?}");
    }

    #[test]
    fn what_the_state_or_the_plan_calls_sensitive_is_marked() {
        let name = |name| json!({ "type": "get_attr", "value": name });
        let index = |key| json!({ "type": "index", "value": { "value": key, "type": "string" } });
        let attributes =
            json!({ "map": { "a": "1", "b": "2" }, "list": ["1", "2"], "set": [{}], "schema": "1", "plain": "1" });
        let paths =
            json!([[name("map"), index(json!("b"))], [name("list"), index(json!(1))], [name("set"), index(json!({}))]]);
        let read = read("example", attributes, paths, "schema");
        let is_marked = |path| read.at(&crate::base::address::parse_reference(path).unwrap()).unwrap().mark().is_some();
        assert_eq!(["map.b", "list[1]", "set", "schema"].map(is_marked), [true; 4]);
        assert_eq!(["map.a", "list[0]", "plain"].map(is_marked), [false; 3]);
    }
}

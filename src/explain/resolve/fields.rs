//! Masks the fields of plan JSON that hold no values of a resource: addresses, names, and all that we do not know.

use crate::base::address::Str;
use crate::base::value::Value;
use crate::input::plan::{Json, Owner, Plan};
use crate::redact::{MASK, Masker, PlanSecrets};

/// The field that we add to the plan.
pub const OWN_FIELD: &str = "tfplan_explain";

enum FieldKind {
    /// A word of the format or a name from the source. A secret that reads the same must not break the plan.
    Name,
    Address,
    InstanceKey,
    /// It holds further fields.
    Fields,
    /// Source code.
    Code,
    /// Anything else may hold a secret that nothing marks.
    Data,
}

fn kind(key: &str) -> FieldKind {
    match key {
        "mode"
        | "type"
        | "name"
        | "provider_name"
        | "schema_version"
        | "identity_schema_version"
        | "actions"
        | "action_reason"
        | "deposed"
        | "deposed_key"
        | "tainted"
        | "format_version"
        | "terraform_version"
        | "timestamp"
        | "kind"
        | "status"
        | "reason"
        | "provider_config_key"
        | "full_name"
        | "alias"
        | "version_constraint"
        | "action_trigger_event"
        | "sensitive" => FieldKind::Name,
        "address"
        | "module_address"
        | "previous_address"
        | "depends_on"
        | "resource"
        | "to_display"
        | "module"
        | "references"
        | "triggering_resource_address" => FieldKind::Address,
        "index" | "instance_key" => FieldKind::InstanceKey,
        "checks" | "condition_results" | "instances" | "relevant_attributes" | "lifecycle_action_trigger" => {
            FieldKind::Fields
        }
        "generated_config" => FieldKind::Code,
        _ => FieldKind::Data,
    }
}

/// Masks a field in its place. Most need not even be parsed.
pub fn mask_in_place(masker: &mut Masker, key: &str, field: &mut Json) {
    let is_plain = match kind(key) {
        FieldKind::Name => !field.text().contains('{'),
        FieldKind::Address | FieldKind::InstanceKey if !masker.of.has_copies() => !field.text().contains('{'),
        FieldKind::Address => !field.text().contains(['\\', '{']),
        FieldKind::InstanceKey => field.text().bytes().all(|byte| byte.is_ascii_digit()),
        _ => false,
    };
    if !is_plain || field.text().is_empty() || masker.of.masks_names() {
        *field = Json::of(&masked(masker, key, &field.value()));
    }
}

pub fn masked(masker: &mut Masker, key: &str, value: &Value) -> Value {
    let secrets = masker.of;
    match (kind(key), value) {
        (FieldKind::Code, _) if !value.is_empty() => MASK.into(),
        (FieldKind::Data, _) | (FieldKind::Fields, Value::String(_)) => masker.masked_constant(key, value),
        (_, Value::Sequence(_)) => value.map_children(|item| masked(masker, key, item)),
        (FieldKind::Fields | FieldKind::Address, Value::Object(_)) => {
            map_entries(value, |key, field| masked(masker, key, field))
        }
        (_, Value::Object(_)) => masker.masked_constant(key, value),
        (FieldKind::Name, Value::String(name)) => (*secrets.secrets.name(name)).into(),
        (FieldKind::Address, Value::String(address)) => Value::String(secrets.address(address)),
        (FieldKind::InstanceKey, Value::String(key)) => Value::String(secrets.instance_key(key)),
        _ => value.clone(),
    }
}

/// An object with each value replaced. Any other value stays as it is.
pub fn map_entries(value: &Value, mut map: impl FnMut(&Str, &Value) -> Value) -> Value {
    match value {
        Value::Object(entries) => Value::object(entries.iter().map(|(key, child)| (key.clone(), map(key, child)))),
        _ => value.clone(),
    }
}

/// An object with this entry added or replaced.
pub fn with_entry(object: &Value, key: &str, value: Value) -> Value {
    Value::object(object.entries().iter().cloned().chain([(key.into(), value)]))
}

/// The masked address of a resource, an output or an action.
pub fn address(plan: &Plan, owner: Owner, secrets: &PlanSecrets) -> Str {
    match (owner, plan.resource(owner)) {
        (_, Some(change)) => secrets.address(&change.address),
        (Owner::Output(index), _) => secrets.address(&format!("output.{}", plan.outputs[index].name)),
        (Owner::Invocation(index), _) => secrets.address(&plan.invocations[index].address),
        _ => Str::default(),
    }
}

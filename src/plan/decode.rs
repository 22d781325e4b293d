//! From the text of one JSON document to a [`Plan`].

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::error::Category;

use super::masks::{self, Mask};
use super::{
    Action, Check, DeferredChange, Engine, Importing, Invocation, OutputChange, Owner, Plan, Reason, ResourceChange,
    StateResource, UnknownSite, wire,
};
use crate::address::{self, Instance, Mode, ResourceName, Step, Str};
use crate::value::{ChangeId, Key, Value};

/// Why a document is no plan. Positions only: a parser's message can quote a secret.
#[derive(Debug, PartialEq, Eq)]
pub enum DecodeError {
    Truncated,
    Syntax {
        line: usize,
        column: usize,
    },
    TooDeep,
    /// A field that we read has the wrong type.
    Malformed {
        line: usize,
        column: usize,
    },
    /// Valid JSON with neither `planned_values` nor `resource_changes`.
    NotAPlan,
    /// Holds the major version.
    UnknownFormat(u64),
}

/// Decodes one plan. `text` holds that JSON document and nothing else.
pub fn decode(text: &str) -> Result<Plan, DecodeError> {
    let wire: wire::Plan = parse(text, text)?;
    let major = wire.format_version.as_str().and_then(|version| version.split('.').next()?.parse().ok());
    if let Some(major @ 2..) = major {
        return Err(DecodeError::UnknownFormat(major));
    }
    if wire.planned_values.is_none() && wire.resource_changes.is_none() {
        return Err(DecodeError::NotAPlan);
    }

    let mut sites = Vec::new();
    let mut changes = Vec::new();
    for raw in wire.resource_changes.into_iter().flatten() {
        changes.push(resource_change(parse(raw.get(), text)?, Owner::Change(ChangeId(changes.len())), &mut sites));
    }
    let outputs = numbered(wire.output_changes, |index, (name, mut change)| {
        let (action, before, after) = sides(&mut change, Owner::Output(index), &mut sites);
        OutputChange { name, action, before, after }
    });
    let drift = numbered(wire.resource_drift, |index, one| resource_change(one, Owner::Drift(index), &mut sites));
    let deferred = numbered(wire.deferred_changes, |index, one| DeferredChange {
        reason: one.reason.unwrap_or_else(|| "unknown".into()),
        change: resource_change(one.resource_change, Owner::Deferred(index), &mut sites),
    });
    let planned = wire.action_invocations.into_iter().flatten().map(|one| (one, None));
    let postponed = wire.deferred_action_invocations.into_iter().flatten();
    let postponed = postponed.map(|one| (one.action_invocation, Some(one.reason.unwrap_or_else(|| "unknown".into()))));
    let invocations = numbered(Some(planned.chain(postponed)), |index, (one, deferred)| {
        invocation(one, deferred, Owner::Invocation(index), &mut sites)
    });

    let mut state = Vec::new();
    if let Some(root) = wire.prior_state.and_then(|state| state.values?.root_module) {
        let planned = changes.iter().filter(|change| change.deposed.is_none()).map(|change| &change.instance);
        state_resources(root, &planned.collect(), text, &mut state)?;
    }

    let variables = wire.variables.entries().iter();
    Ok(Plan {
        engine: engine(wire.terraform_version.as_deref(), wire.applyable, &changes),
        version: wire.terraform_version,
        errored: wire.errored == Some(true),
        complete: wire.complete,
        applyable: wire.applyable,
        changes,
        drift,
        deferred,
        outputs,
        invocations,
        checks: wire.checks.items().iter().flat_map(checks).collect(),
        relevant_attributes: wire.relevant_attributes.items().iter().filter_map(relevant_attribute).collect(),
        variables: Value::object(variables.filter_map(|(name, one)| Some((name.clone(), one.get("value")?.clone())))),
        state,
        plans_nothing: wire.planned_values.is_some_and(|values| values.root_module.is_none_or(|root| root.is_empty())),
        configuration: wire.configuration,
        unknowns: sites,
    })
}

/// Parses `part`, a slice of `document`, and gives the position of a fault within the document.
fn parse<'a, T: Deserialize<'a>>(part: &'a str, document: &str) -> Result<T, DecodeError> {
    serde_json::from_str(part).map_err(|error| {
        let preceding = &document[..part.as_ptr() as usize - document.as_ptr() as usize];
        let line = error.line() + preceding.matches('\n').count();
        let indent = preceding.rsplit('\n').next().filter(|_| error.line() == 1).map_or(0, str::len);
        let column = error.column() + indent;
        match error.classify() {
            Category::Eof => DecodeError::Truncated,
            Category::Data => DecodeError::Malformed { line, column },
            _ if error.to_string().starts_with("recursion limit") => DecodeError::TooDeep,
            _ => DecodeError::Syntax { line, column },
        }
    })
}

fn numbered<T, U>(items: Option<impl IntoIterator<Item = T>>, mut map: impl FnMut(usize, T) -> U) -> Vec<U> {
    items.into_iter().flatten().enumerate().map(|(index, item)| map(index, item)).collect()
}

/// Nothing names the product. Terraform has written `applyable` since 1.8 and OpenTofu never has.
fn engine(version: Option<&str>, applyable: Option<bool>, changes: &[ResourceChange]) -> Engine {
    let minor = version.and_then(|version| version.strip_prefix("1.")?.split('.').next()?.parse::<u32>().ok());
    let uses_its_registry = changes.iter().any(|change| change.provider.contains("opentofu"));
    if applyable.is_none() && (uses_its_registry || minor >= Some(8)) { Engine::OpenTofu } else { Engine::Terraform }
}

fn resource_change(wire: wire::ResourceChange, owner: Owner, sites: &mut Vec<UnknownSite>) -> ResourceChange {
    let mut change = wire.change.unwrap_or_default();
    let has_masks = change.before_sensitive.is_some() || change.after_sensitive.is_some();
    let (action, mut before, mut after) = sides(&mut change, owner, sites);
    if !has_masks {
        (before, after) = (masks::mark_by_name(&before), masks::mark_by_name(&after));
    }
    let from_parts = || instance(wire.module_address.as_deref(), wire.mode, wire.type_name, wire.name, &wire.index);
    let parsed = wire.address.as_deref().and_then(Instance::parse).filter(|(_, rest)| rest.is_empty());
    let instance = parsed.map_or_else(from_parts, |(instance, _)| instance);
    let importing = match (change.importing.get("id"), change.importing.get("identity")) {
        _ if change.importing.is_null() => None,
        (Some(id), _) if !id.is_empty() => Some(Importing::Id(id.clone())),
        (_, Some(identity)) => Some(Importing::Identity(identity.clone())),
        _ => Some(Importing::Unknown),
    };
    ResourceChange {
        address: wire.address.unwrap_or_else(|| instance.to_string().into()),
        before: masks::mark_echo(&instance.resource.type_name, before),
        after: masks::mark_echo(&instance.resource.type_name, after),
        instance,
        provider: text(wire.provider_name),
        deposed: wire.deposed.filter(|key| !key.is_empty()),
        previous_address: wire.previous_address.filter(|address| !address.is_empty()),
        action,
        reason: wire.action_reason.filter(|name| !name.0.is_empty()).map(|name| Reason::from_name(&name.0)),
        replace_paths: change.replace_paths.items().iter().map(path).collect(),
        importing,
        generated_config: change.generated_config.is_some(),
    }
}

fn sides(change: &mut wire::Change, owner: Owner, sites: &mut Vec<UnknownSite>) -> (Action, Value, Value) {
    let old_mask = change.before_sensitive.take().unwrap_or_default();
    let new_mask = change.after_sensitive.take().unwrap_or_default();
    let after = masks::punch(&change.after, &change.after_unknown, &new_mask, owner, sites);
    (
        Action::from_names(change.actions.as_deref().unwrap_or_default()),
        masks::mark(&change.before, &old_mask, &new_mask),
        masks::mark(&after, &new_mask, &old_mask),
    )
}

fn invocation(wire: wire::Invocation, deferred: Option<Str>, owner: Owner, sites: &mut Vec<UnknownSite>) -> Invocation {
    let sensitive = wire.config_sensitive.unwrap_or_default();
    let config = masks::punch(&wire.config_values, &wire.config_unknown, &sensitive, owner, sites);
    let trigger = |name| string(&wire.lifecycle_action_trigger, name);
    Invocation {
        address: wire.address.unwrap_or_default(),
        type_name: wire.type_name.unwrap_or_default(),
        name: wire.name.unwrap_or_default(),
        config: masks::mark(&config, &sensitive, &Mask::Clear),
        trigger: trigger("triggering_resource_address").zip(trigger("action_trigger_event")),
        deferred,
    }
}

fn state_resources(
    module: wire::StateModule,
    planned: &HashSet<&Instance>,
    document: &str,
    found: &mut Vec<StateResource>,
) -> Result<(), DecodeError> {
    for wire in module.resources.into_iter().flatten().filter(|wire| wire.deposed_key.is_none()) {
        // Terraform 0.12 leaves the module and the key out of `address`.
        let instance = instance(module.address.as_deref(), wire.mode, wire.type_name, wire.name, &wire.index);
        if let Some(values) = wire.values.filter(|_| !planned.contains(&instance)) {
            let values = parse(values.get(), document)?;
            let values = match wire.sensitive_values {
                Some(mask) => masks::mark(&values, &parse(mask.get(), document)?, &Mask::Clear),
                None => masks::mark_by_name(&values),
            };
            found.push(StateResource { values: masks::mark_echo(&instance.resource.type_name, values), instance });
        }
    }
    module.child_modules.into_iter().flatten().try_for_each(|child| state_resources(child, planned, document, found))
}

fn instance(
    module: Option<&str>,
    mode: Option<Key>,
    type_name: Option<Key>,
    name: Option<Key>,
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

/// One entry for each instance, or for the object itself where its instances are not known.
fn checks(check: &Value) -> Vec<Check> {
    let kind = check.get("address").and_then(|address| string(address, "kind")).unwrap_or_default();
    let instances = check.get("instances").map(Value::items).filter(|instances| !instances.is_empty());
    let outcome = |one: &Value| Check {
        address: one.get("address").and_then(|address| string(address, "to_display")).unwrap_or_default(),
        kind: kind.clone(),
        status: string(one, "status").unwrap_or_default(),
        problems: one
            .get("problems")
            .into_iter()
            .flat_map(Value::items)
            .filter_map(|one| string(one, "message"))
            .collect(),
    };
    instances.unwrap_or(std::slice::from_ref(check)).iter().map(outcome).collect()
}

fn relevant_attribute(one: &Value) -> Option<(Str, Vec<Step>)> {
    Some((string(one, "resource")?, one.get("attribute").map(path).unwrap_or_default()))
}

fn path(steps: &Value) -> Vec<Step> {
    match steps {
        // Edited plans write a one-step path as a bare name.
        Value::String(name) => vec![Step::Key(name.clone())],
        _ => steps.items().iter().map_while(step).collect(),
    }
}

fn step(value: &Value) -> Option<Step> {
    match value {
        Value::String(key) => Some(Step::Key(key.clone())),
        Value::Number(number) => number.as_index().map(Step::Index),
        _ => None,
    }
}

fn string(object: &Value, name: &str) -> Option<Str> {
    object.get(name)?.as_str().cloned()
}

fn text(key: Option<Key>) -> Str {
    key.map(|key| key.0).unwrap_or_default()
}

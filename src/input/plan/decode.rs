//! From the text of one JSON document to a [`Plan`].

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::error::Category;

use super::changes::{Changes, action};
use super::fields::{instance, path, string};
use super::limits::MAX_MODULES_IN_ADDRESS;
use super::mask::Mask;
use super::unmasked::{mark_by_name, mark_forgotten, mark_mirrors};
use super::{
    Action, CheckResult, DeferredChange, Engine, OutputChange, Owner, Plan, ResourceChange, StateResource, marking,
    wire,
};
use crate::base::address::{Instance, ResourceName, Step, Str};
use crate::base::value::{Mark, Value};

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
    let wire: wire::WirePlan<Changes> = match parse(text, text) {
        // A later format may well have other types, and its version says more than a position.
        Err(malformed @ DecodeError::Malformed { .. }) => {
            check_version(&parse::<wire::WireVersion>(text, text)?.format_version)?;
            return Err(malformed);
        }
        parsed => parsed?,
    };
    check_version(&wire.format_version)?;
    if wire.planned_values.is_none() && wire.resource_changes.is_none() {
        return Err(DecodeError::NotAPlan);
    }

    let Changes { changes, mut decoder } = wire.resource_changes.unwrap_or_default();
    let outputs = numbered(wire.output_changes, |index, (name, change)| {
        let (before, after) = decoder.sides(&change, Owner::Output(index))?;
        Ok(OutputChange { name, action: action(&change), before, after })
    })?;
    let drift = numbered(wire.resource_drift, |index, one| decoder.resource_change(one, Owner::Drift(index)))?;
    let reason = |given: Option<Str>| given.unwrap_or_else(|| "unknown".into());
    let deferred = numbered(wire.deferred_changes, |index, one| {
        let change = decoder.resource_change(one.resource_change, Owner::Deferred(index))?;
        Ok(DeferredChange { reason: reason(one.reason), change })
    })?;
    let planned = wire.action_invocations.into_iter().flatten().map(|one| (one, None));
    let postponed = wire.deferred_action_invocations.into_iter().flatten();
    let postponed = postponed.map(|one| (one.action_invocation, Some(reason(one.reason))));
    let invocations = numbered(Some(planned.chain(postponed)), |index, (one, deferred)| {
        decoder.invocation(one, deferred, Owner::Invocation(index))
    })?;

    let (mut state, mut tainted) = (Vec::new(), HashSet::default());
    if let Some(root) = wire.prior_state.and_then(|state| state.values?.root_module) {
        let planned = changes.iter().filter(|change| change.deposed.is_none() && change.action != Action::Create);
        state_resources(root, &planned.map(|change| &change.instance).collect(), text, &mut state, &mut tainted)?;
    }

    let all_changes = changes.iter().chain(&drift).chain(deferred.iter().map(|one| &one.change));
    let mut instances = all_changes.map(|change| &change.instance).chain(state.iter().map(|one| &one.instance));
    if instances.any(|instance| instance.module.len() > MAX_MODULES_IN_ADDRESS) {
        return Err(DecodeError::TooDeep);
    }

    let variables = wire.variables.entries().iter();
    Ok(Plan {
        engine: engine(wire.terraform_version.as_deref(), wire.applyable, &changes),
        version: wire.terraform_version,
        timestamp: wire.timestamp.as_str().cloned(),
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
        tainted,
        plans_nothing: wire.planned_values.is_some_and(|values| values.root_module.is_none_or(|root| root.is_empty())),
        configuration: wire.configuration,
        unknowns: decoder.sites,
        ..Plan::default()
    })
}

/// Parses `part`, a slice of `document`, and gives the position of a fault within the document.
fn parse<'a, T: Deserialize<'a>>(part: &'a str, document: &str) -> Result<T, DecodeError> {
    serde_json::from_str(part).map_err(|error| {
        let preceding = &document[..part.as_ptr() as usize - document.as_ptr() as usize];
        let line = error.line() + preceding.matches('\n').count();
        let column =
            error.column() + if error.line() == 1 { preceding.rsplit('\n').next().map_or(0, str::len) } else { 0 };
        match error.classify() {
            Category::Eof => DecodeError::Truncated,
            Category::Data => DecodeError::Malformed { line, column },
            _ if error.to_string().starts_with("recursion limit") => DecodeError::TooDeep,
            _ => DecodeError::Syntax { line, column },
        }
    })
}

fn check_version(version: &Value) -> Result<(), DecodeError> {
    match version.as_str().and_then(|version| version.split('.').next()?.parse().ok()) {
        Some(major @ 2..) => Err(DecodeError::UnknownFormat(major)),
        _ => Ok(()),
    }
}

/// Decodes each item of a section that may be absent, given its position.
fn numbered<T, U>(
    items: Option<impl IntoIterator<Item = T>>,
    mut decode: impl FnMut(usize, T) -> serde_json::Result<U>,
) -> Result<Vec<U>, DecodeError> {
    let decoded = items.into_iter().flatten().enumerate().map(|(index, item)| decode(index, item));
    decoded
        .collect::<Result<_, _>>()
        .map_err(|error| DecodeError::Malformed { line: error.line(), column: error.column() })
}

/// Nothing names the product. Terraform has written `applyable` since 1.8 and OpenTofu never has.
fn engine(version: Option<&str>, applyable: Option<bool>, changes: &[ResourceChange]) -> Engine {
    let minor = version.and_then(|version| version.strip_prefix("1.")?.split('.').next()?.parse::<u32>().ok());
    let uses_its_registry = changes.iter().any(|change| change.provider.contains("opentofu"));
    if applyable.is_none() && (uses_its_registry || minor >= Some(8)) { Engine::OpenTofu } else { Engine::Terraform }
}

fn state_resources(
    module: wire::StateModule,
    planned: &HashSet<&Instance>,
    document: &str,
    found: &mut Vec<StateResource>,
    tainted: &mut HashSet<Instance>,
) -> Result<(), DecodeError> {
    for wire in module.resources.into_iter().flatten().filter(|wire| wire.deposed_key.is_none()) {
        // Terraform 0.12 leaves the module and the key out of `address`.
        let instance = instance(module.address.as_deref(), wire.mode, wire.type_name, wire.name, &wire.index);
        if wire.tainted == Some(true) {
            tainted.insert(instance.clone());
        }
        if let Some(values) = wire.values
            && !planned.contains(&instance)
        {
            let values = parse(values.get(), document)?;
            let mask = wire.sensitive_values.map(|mask| parse(mask.get(), document)).transpose()?;
            found.push(StateResource { values: with_marks(&instance.resource, &values, mask.as_ref()), instance });
        }
    }
    module
        .child_modules
        .into_iter()
        .flatten()
        .try_for_each(|child| state_resources(child, planned, document, found, tainted))
}

/// The values of an object in a state, with the marks of its `sensitive_values`. If that is no mask, all is marked.
pub fn marked_state(resource: &ResourceName, values: &Value, mask: Option<&str>) -> Value {
    match mask.map(serde_json::from_str).transpose() {
        Ok(mask) => with_marks(resource, values, mask.as_ref()),
        Err(_) => values.clone().marked(Mark::Inferred),
    }
}

fn with_marks(resource: &ResourceName, values: &Value, mask: Option<&Mask>) -> Value {
    let marked = match mask {
        Some(_) => mark_forgotten(&marking::mark(values, mask, &[])),
        None => mark_by_name(values),
    };
    mark_mirrors(resource, marked)
}

/// One entry for each instance, or for the object itself where its instances are not known.
pub fn checks(check: &Value) -> Vec<CheckResult> {
    let kind = string(check.field("address"), "kind").unwrap_or_default();
    let outcome = |one: &Value| CheckResult {
        address: string(one.field("address"), "to_display").unwrap_or_default(),
        kind: kind.clone(),
        status: string(one, "status").unwrap_or_default(),
        problems: one.field("problems").items().iter().filter_map(|problem| string(problem, "message")).collect(),
    };
    match check.field("instances").items() {
        [] => vec![outcome(check)],
        instances => instances.iter().map(outcome).collect(),
    }
}

fn relevant_attribute(one: &Value) -> Option<(Str, Vec<Step>)> {
    Some((string(one, "resource")?, path(one.field("attribute"))))
}

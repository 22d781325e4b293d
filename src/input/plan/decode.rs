//! From the text of one JSON document to a [`Plan`].

use std::ops::Range;

use foldhash::HashSet;

use super::changes::{Decoder, action};
use super::error::{DecodeError, parse, parse_or_default, parse_with};
use super::fields::{instance, path, string};
use super::limits::MAX_MODULES_IN_ADDRESS;
use super::mask::{Mask, Masks};
use super::scan::PlanScan;
use super::unmasked::{mark_by_name, mark_forgotten, mark_mirrors};
use super::unparsed::Unparsed;
use super::{
    Action, CheckResult, DeferredChange, Engine, OutputChange, Owner, Plan, ResourceChange, StateResource, marking,
    wire,
};
use crate::base::address::{Instance, ResourceName, Step, Str};
use crate::base::threads;
use crate::base::value::{ChangeId, Mark, Value};

/// Tells from the size of a plan whether it is worth several threads.
const USUAL_BYTES_PER_CHANGE: usize = 1_500;

/// Decodes one plan. `text` holds that JSON document and nothing else.
pub fn decode(text: &str) -> Result<Plan, DecodeError> {
    let mut decoder = Decoder::new(text);
    let (scanned, changes) = decoder.resource_changes(
        text.len() / USUAL_BYTES_PER_CHANGE,
        |index| Owner::Change(ChangeId(index)),
        |take| {
            let wire = parse_with(PlanScan(take), text, text)?;
            Ok((relevant_attributes(wire.relevant_attributes, text), wire))
        },
    );
    let (relevant, wire) = match scanned {
        // A later format may well have other types, and its version says more than a position.
        Err(malformed @ DecodeError::Malformed { .. }) => {
            check_version(&parse::<wire::WireVersion>(text, text)?.format_version)?;
            return Err(malformed);
        }
        parsed => parsed?,
    };
    check_version(&wire.format_version)?;
    if wire.planned_values.is_none() && !wire.resource_changes {
        return Err(DecodeError::NotAPlan);
    }

    let changes = changes?;
    let outputs = numbered(wire.output_changes, |index, (name, change)| {
        let (before, after) = decoder.sides(&change, Owner::Output(index))?;
        Ok(OutputChange { name, action: action(&change), before, after })
    })?;
    let mut drifted = wire.resource_drift.unwrap_or_default().into_iter();
    let ((), drift) = decoder.resource_changes(drifted.len(), Owner::Drift, |take| {
        while drifted.len() > 0 {
            take(drifted.by_ref().take(threads::PART).collect());
        }
    });
    let drift = drift?;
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

    let root = wire.prior_state.and_then(|state| state.values?.root_module);
    let (state, tainted) = state_resources(root.as_ref(), &changes, text)?;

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
        relevant_attributes: relevant?,
        variables: Value::object(variables.filter_map(|(name, one)| Some((name.clone(), one.get("value")?.clone())))),
        state,
        tainted,
        plans_nothing: wire.planned_values.is_some_and(|values| values.root_module.is_none_or(|root| root.is_empty())),
        configuration: wire.configuration,
        unknowns: decoder.into_sites(),
        ..Plan::default()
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
    mut decode: impl FnMut(usize, T) -> Result<U, DecodeError>,
) -> Result<Vec<U>, DecodeError> {
    items.into_iter().flatten().enumerate().map(|(index, item)| decode(index, item)).collect()
}

/// Nothing names the product. Terraform has written `applyable` since 1.8 and OpenTofu never has.
fn engine(version: Option<&str>, applyable: Option<bool>, changes: &[ResourceChange]) -> Engine {
    let minor = version.and_then(|version| version.strip_prefix("1.")?.split('.').next()?.parse::<u32>().ok());
    let uses_its_registry = changes.iter().any(|change| change.provider.contains("opentofu"));
    if applyable.is_none() && (uses_its_registry || minor >= Some(8)) { Engine::OpenTofu } else { Engine::Terraform }
}

/// The objects of the prior state that no change repeats, and all that are tainted.
fn state_resources(
    root: Option<&wire::StateModule>,
    changes: &[ResourceChange],
    document: &str,
) -> Result<(Vec<StateResource>, HashSet<Instance>), DecodeError> {
    let (mut modules, mut listed) = (Vec::from_iter(root), Vec::new());
    while let Some(module) = modules.pop() {
        modules.extend(module.child_modules.iter().flatten().rev());
        let live = module.resources.iter().flatten().filter(|wire| wire.deposed_key.is_none());
        listed.extend(live.map(|wire| (module.address.as_deref(), wire)));
    }
    let planned = changes.iter().filter(|change| change.deposed.is_none() && change.action != Action::Create);
    let planned: HashSet<&Instance> = planned.map(|change| &change.instance).collect();
    let of_part = |part: Range<usize>| {
        let (mut found, mut tainted, mut masks) = (Vec::new(), Vec::new(), Masks::default());
        for (module, wire) in &listed[part] {
            // Terraform 0.12 leaves the module and the key out of `address`.
            let instance = instance(*module, wire.mode.clone(), wire.type_name.clone(), wire.name.clone(), &wire.index);
            if wire.tainted == Some(true) {
                tainted.push(instance.clone());
            }
            if let Some(values) = wire.values
                && !planned.contains(&instance)
            {
                let values = parse(values.get(), document)?;
                let mask = wire.sensitive_values.map(|mask| masks.parse(mask.get(), document)).transpose()?;
                found
                    .push(StateResource { values: with_marks(&instance.resource, &values, mask.as_deref()), instance });
            }
        }
        Ok((found, tainted))
    };
    let parts = threads::in_parts(listed.len(), of_part);
    let (found, tainted): (Vec<_>, Vec<_>) = parts.into_iter().collect::<Result<_, _>>()?;
    Ok((threads::joined(found), tainted.into_iter().flatten().collect()))
}

/// The values of an object in a state, with the marks of its `sensitive_values`. If that is no mask, all is marked.
pub fn marked_state<'a>(
    resource: &ResourceName,
    values: &Value,
    mask: Option<&'a str>,
    masks: &mut Masks<'a>,
) -> Value {
    match mask.map(|mask| masks.parse(mask, mask)).transpose() {
        Ok(mask) => with_marks(resource, values, mask.as_deref()),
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

fn relevant_attributes(listed: Option<Unparsed>, document: &str) -> Result<Vec<(Str, Vec<Step>)>, DecodeError> {
    let listed: Value = parse_or_default(listed, document)?;
    let attribute = |one: &Value| Some((string(one, "resource")?, path(one.field("attribute"))));
    Ok(listed.items().iter().filter_map(attribute).collect())
}

//! Functions that pick one part of a collection, or answer one question about it.

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{indexed, integer, is_blank, list, members, object, require, string};
use super::maps::keys_of_hole;
use super::{CallResult, NoResult};
use crate::base::value::convert::{MAX_CANDIDATES, convert, is_unsettled_set, rerouted, unify, unify_all};
use crate::base::value::{Formula, Hole, ObjectKind, Type, Value};
use crate::eval::access;
use crate::eval::operators::equals;

/// Applies `select` to `value` or, if that is a choice, to each candidate: the holes in their other
/// parts cannot matter.
fn within_choice(value: &Value, select: impl Fn(&Value) -> CallResult) -> CallResult {
    let selected = match value.as_hole() {
        Some(Hole::Choice { decider, candidates }) if decider.has_hole() && candidates.len() <= MAX_CANDIDATES => {
            let parts = candidates.iter().filter_map(|candidate| match select(candidate) {
                Ok(part) => Some(Ok(part.marked(candidate.mark()))),
                Err(NoResult::Fails) => None,
                Err(stop) => Some(Err(stop)),
            });
            rerouted(Value::choice(decider.clone(), parts.collect::<CallResult<Vec<_>>>()?), value)
        }
        _ => select(value)?,
    };
    Ok(selected.marked(value.mark()))
}

pub fn length(arguments: &[Value]) -> CallResult {
    within_choice(&arguments[0], |value| match value.unmarked() {
        set if is_unsettled_set(set) => Ok(Value::derived([set])),
        Value::Sequence(items) => Ok(items.len().into()),
        Value::Object(object) => Ok(object.len().into()),
        Value::String(text) => Ok(text.graphemes(true).count().into()),
        Value::Hole(_) => Ok(Value::derived([&keys_of_hole(value)])),
        _ => Err(NoResult::Fails),
    })
}

pub fn element(arguments: &[Value]) -> CallResult {
    let position = &arguments[1];
    // An index finds the same sources, but is another formula: it does not wrap round.
    let any_member = |list: &Value, key: &Value| -> CallResult {
        Ok(access::index(list, key)?.computed_by(|| Formula::function("element", [list.clone(), position.clone()])))
    };
    let selected = within_choice(&arguments[0], |list| {
        if let Some(hole) = list.as_hole() {
            // Any later position wraps round a length that is not known.
            return Ok(match position.as_hole() {
                None if matches!(integer(position), Ok(0)) => access::index(list, &0_usize.into())?,
                None if matches!(hole, Hole::Unordered(_)) => any_member(list, &0_usize.into())?,
                _ => Value::derived([list, position]),
            });
        }
        let items = indexed(list)?.items;
        require(!items.is_empty())?;
        if position.as_hole().is_some() {
            return any_member(list, position);
        }
        Ok(items[integer(position)?.rem_euclid(items.len() as i64) as usize].clone())
    });
    Ok(selected?.marked(position.mark()))
}

pub fn lookup(arguments: &[Value]) -> CallResult {
    let (key, default) = (&arguments[1], arguments.get(2));
    let selected = within_choice(&arguments[0], |map| {
        if let Some(default) = default
            && map.unmarked().is_empty()
            && key.as_hole().is_some()
        {
            return default_in(map.unmarked(), default);
        }
        if key.as_hole().is_some() {
            return Ok(Value::choice(key.clone(), object(map)?.iter().map(|(_, value)| value).chain(default).cloned()));
        }
        let name = string(key)?;
        if map.as_hole().is_some() {
            let part = access::index(map, &Value::String(name).marked(key.mark()))?;
            return Ok(default.map_or_else(|| part.clone(), |default| Value::derived([&part, default])));
        }
        match object(map)?.get(&name) {
            // A default of the wrong type is an error even if it is not needed.
            Some(found) if object(map)?.kind() == ObjectKind::Map => {
                default.map(|one| like(one, found)).transpose().map(|_| found.clone())
            }
            Some(found) => Ok(found.clone()),
            None => default_in(map.unmarked(), default.ok_or(NoResult::Fails)?),
        }
    });
    Ok(selected?.marked(key.mark()))
}

fn default_in(map: &Value, default: &Value) -> CallResult {
    let is_text =
        |member: &Value| member.is_null() || member.unmarked().as_str().is_some() || member.as_hole().is_some();
    match (object(map)?.kind(), map.children_or_sample().find(|member| !matches!(member, Value::Null(None)))) {
        (ObjectKind::Map, Some(Value::Null(Some(sample)))) => like(default, sample),
        (ObjectKind::Map, Some(sample)) => like(default, sample),
        // Plan JSON does not tell a map of strings from an object.
        (ObjectKind::Untyped, _)
            if matches!(default.unmarked(), Value::Number(_) | Value::Bool(_)) && map.children().all(is_text) =>
        {
            Err(NoResult::Unsure)
        }
        _ => Ok(default.clone()),
    }
}

/// The default of a lookup in a map takes the type of its members. Where it cannot, Terraform
/// fails, unless what we take for a map is an object after all.
fn like(default: &Value, sample: &Value) -> CallResult {
    let constraint = match sample.unmarked() {
        Value::String(_) => Type::String,
        Value::Number(_) => Type::Number,
        Value::Bool(_) => Type::Bool,
        _ => return Ok(unify(default, sample)),
    };
    convert(default, &constraint).map_err(|_| NoResult::Unsure)
}

pub fn one(arguments: &[Value]) -> CallResult {
    within_choice(&arguments[0], |list| {
        let members = members(list)?;
        match &*members.items {
            _ if !members.settled => Err(NoResult::Unknown),
            [] => Ok(Value::NULL),
            [only] => Ok(only.clone()),
            _ => Err(NoResult::Fails),
        }
    })
}

pub fn coalesce(arguments: &[Value]) -> CallResult {
    first_filled(&unify_all(arguments.to_vec())?, is_blank)
}

pub fn coalescelist(arguments: &[Value]) -> CallResult {
    for argument in arguments.iter().filter(|argument| !argument.is_null() && argument.as_hole().is_none()) {
        indexed(argument)?;
    }
    first_filled(arguments, |list| match list.as_hole() {
        Some(Hole::Unordered(members)) => members.iter().any(|member| is_blank(member) == Some(false)).then_some(false),
        Some(_) => None,
        None => Some(list.unmarked().is_empty()),
    })
}

/// The first of `values` that is not empty, or a choice if holes come before it.
fn first_filled(values: &[Value], is_empty: impl Fn(&Value) -> Option<bool>) -> CallResult {
    let end = values.iter().position(|value| is_empty(value) == Some(false));
    let skipped = &values[..end.unwrap_or(values.len())];
    let holes: Vec<Value> = skipped.iter().filter(|value| is_empty(value).is_none()).cloned().collect();
    let candidates: Vec<Value> = holes.iter().chain(end.map(|end| &values[end])).cloned().collect();
    let chosen = match &*candidates {
        [] => return Err(NoResult::Fails),
        [only] => only.clone(),
        [decider, _] => Value::choice(decider.clone(), candidates.clone()),
        [deciders @ .., _] => Value::choice(Value::derived(deciders), candidates.clone()),
    };
    Ok(chosen.marked(skipped.iter().filter_map(Value::mark).max()))
}

pub fn contains(arguments: &[Value]) -> CallResult {
    let wanted = &arguments[1];
    let items = members(&arguments[0])?.items;
    if wanted.is_null() {
        // Whether this fails depends on the version of the library behind it.
        return Err(NoResult::Unsure);
    }
    Ok(any_is(true, items.iter().map(|item| equals(item, wanted))))
}

pub fn index(arguments: &[Value]) -> CallResult {
    require(!arguments[1].is_null())?;
    let mut earlier = Vec::new();
    for (position, item) in indexed(&arguments[0])?.items.iter().enumerate() {
        let verdict = equals(item, &arguments[1]);
        let found = matches!(verdict.unmarked(), Value::Bool(true));
        if verdict.has_hole() || verdict.has_secret() {
            earlier.push(verdict);
        }
        if found && earlier.iter().any(Value::has_hole) {
            break;
        } else if found {
            return Ok(Value::from(position).marked(earlier.iter().filter_map(Value::mark).max()));
        }
    }
    require(earlier.iter().any(Value::has_hole))?;
    Ok(Value::derived(&earlier))
}

pub fn anytrue(arguments: &[Value]) -> CallResult {
    Ok(any_is(true, flags(&arguments[0])?))
}

pub fn alltrue(arguments: &[Value]) -> CallResult {
    Ok(any_is(false, flags(&arguments[0])?))
}

fn flags(value: &Value) -> CallResult<Vec<Value>> {
    let flag = |item: &Value| if item.is_null() { false.into() } else { item.clone() };
    Ok(list(value, Type::Bool)?.items.iter().map(flag).collect())
}

/// `decisive` if any of `flags` is, and otherwise its opposite, unless holes leave that open.
fn any_is(decisive: bool, flags: impl IntoIterator<Item = Value>) -> Value {
    let mut holes = Vec::new();
    let mut mark = None;
    for flag in flags {
        mark = mark.max(flag.mark());
        match flag.unmarked() {
            Value::Bool(known) if *known == decisive => return Value::from(decisive).marked(mark),
            Value::Bool(_) => {}
            _ => holes.push(flag),
        }
    }
    if holes.is_empty() { Value::from(!decisive) } else { Value::derived(&holes) }.marked(mark)
}

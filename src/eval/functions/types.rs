//! Functions that convert types, and those that set or ask about marks.

use super::{CallResult, NoResult};
use crate::base::stack;
use crate::base::value::convert::convert;
use crate::base::value::{Hole, Mark, Type, Value};

pub fn tostring(arguments: &[Value]) -> CallResult {
    let value = convert(&arguments[0], &Type::String)?;
    Ok(match value.as_hole() {
        None | Some(Hole::Template(_) | Hole::Encoded(..)) => value,
        Some(_) => Value::template([value]),
    })
}

/// A hole that comes by name must show that it was converted, or `try` would think that nothing here can fail.
pub fn to_type(value: &Value, constraint: Type) -> CallResult {
    let converted = convert(value, &constraint)?;
    let is_routed = matches!(converted.unmarked(), Value::Hole(hole) if is_routed(hole));
    let may_fail = match converted.as_hole() {
        Some(Hole::Derived(_) | Hole::Opaque { .. } | Hole::Gap(_)) => true,
        _ => matches!(constraint, Type::Number | Type::Bool),
    };
    let mark = converted.mark();
    Ok(if is_routed && may_fail {
        Value::from(Hole::Converted(converted, constraint.into())).marked(mark)
    } else {
        converted
    })
}

fn is_routed(hole: &Hole) -> bool {
    stack::grow_if_low!(is_routed(hole));
    match hole {
        Hole::Computed(_, inner) | Hole::Beside(_, inner) => is_routed(inner),
        _ => matches!(hole, Hole::Routed(..)),
    }
}

pub fn sensitive(arguments: &[Value]) -> CallResult {
    Ok(arguments[0].clone().marked(Mark::Sensitive))
}

/// The author vouches for showing the value where the plan does, not for our showing it elsewhere.
pub fn nonsensitive(arguments: &[Value]) -> CallResult {
    let value = &arguments[0];
    Ok(value.unmarked().clone().marked(value.mark().map(|_| Mark::CompareOnly)))
}

pub fn issensitive(arguments: &[Value]) -> CallResult {
    let value = &arguments[0];
    match value.mark() {
        Some(Mark::Sensitive) => Ok(true.into()),
        _ if value.as_hole().is_some() => Err(NoResult::Unknown),
        // We keep no mark on null, and keep on a part some marks that Terraform moves to the whole.
        _ if value.is_null() || value.deep_mark() > Some(Mark::CompareOnly) => Err(NoResult::Unsure),
        _ => Ok(false.into()),
    }
}

/// One mark stands for both sensitive and ephemeral, so only a value without it is certain.
pub fn ephemeralasnull(arguments: &[Value]) -> CallResult {
    fn blur(value: &Value) -> Value {
        match value.mark() {
            Some(Mark::Sensitive) => Value::unseen("ephemeralasnull()", std::slice::from_ref(value)),
            mark if value.has_secret() => value.unmarked().map_children(blur).marked(mark),
            _ => value.clone(),
        }
    }
    Ok(blur(&arguments[0]))
}

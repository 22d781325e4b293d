//! OpenTofu's `assume` functions. Each gives its first argument back, and fails if that is not as assumed.

use super::arguments::{assumed_lengths, count, require, string};
use super::limits::MAX_MEMBERS;
use super::{CallResult, NoResult};
use crate::base::value::convert::{convert, is_unsettled_set, unify};
use crate::base::value::{Formula, SequenceKind, Type, Value};
use crate::eval::prefix::sure_prefix;
use crate::eval::{access, operators};

pub fn assumeequal(arguments: &[Value]) -> CallResult {
    let (actual, assumed) = (&arguments[0], &arguments[1]);
    if assumed.has_hole() {
        return Err(NoResult::Unknown);
    }
    let is_refuted = matches!(operators::equals(&unify(actual, assumed), assumed).unmarked(), Value::Bool(false));
    if is_refuted && !actual.has_hole() {
        // OpenTofu converts to the type of the assumed value, which may be another than the common one.
        let are_alike = std::mem::discriminant(actual) == std::mem::discriminant(assumed);
        return Err(if are_alike && actual.children().next().is_none() { NoResult::Fails } else { NoResult::Unsure });
    }
    Ok(assumed.clone().marked(actual.deep_mark()))
}

pub fn assumenotnull(arguments: &[Value]) -> CallResult {
    require(!arguments[0].is_null())?;
    Ok(assumed("assumenotnull", arguments[0].clone(), arguments))
}

pub fn assumestringprefix(arguments: &[Value]) -> CallResult {
    let (value, prefix) = (convert(&arguments[0], &Type::String)?, string(&arguments[1])?);
    require(value.as_str().is_none_or(|text| text.starts_with(sure_prefix(&prefix))))?;
    Ok(assumed("assumestringprefix", value, arguments))
}

/// The nine functions from `assumelistlength` to `assumemaplengthmax`.
pub fn assume_length(name: &str, arguments: &[Value]) -> CallResult {
    let members = Type::Any;
    let constraint = match name {
        _ if name.starts_with("assumelist") => Type::List(members.into()),
        _ if name.starts_with("assumeset") => Type::Set(members.into()),
        _ => Type::Map(members.into()),
    };
    let value = convert(&arguments[0], &constraint)?;
    let limits = arguments[1..].iter().map(count).collect::<CallResult<Vec<_>>>()?;
    let (least, most) = assumed_lengths(name, &limits).ok_or(NoResult::Fails)?;
    require(least <= most)?;
    match value.unmarked() {
        Value::Hole(_) if least == most && most <= MAX_MEMBERS && matches!(constraint, Type::List(_)) => {
            let members = (0..most).map(|at| access::index(&value, &at.into()));
            return Ok(Value::sequence(SequenceKind::List, members.collect::<Result<Vec<_>, _>>()?));
        }
        Value::Hole(_) | Value::Null(_) => {}
        known => require(is_unsettled_set(known) || (least..=most).contains(&known.children().count()))?,
    }
    Ok(assumed(name, value, arguments))
}

/// A hole stays the one that it was, for its sources and its preview. Its formula keeps the assumption.
fn assumed(name: &str, value: Value, arguments: &[Value]) -> Value {
    value.computed_by(|| Formula::function(name, arguments.iter().cloned()))
}

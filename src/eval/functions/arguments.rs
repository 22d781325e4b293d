//! What all functions share: why a call may have no result, and how arguments are read as the types that it takes.
//! Reading looks through the outermost mark, which the caller or the dispatcher puts on the result.

use std::borrow::Cow;

use crate::base::address::Str;
use crate::base::value::convert::{MAX_VALUE_SIZE, convert, is_unsettled_set, rerouted, unordered};
use crate::base::value::hole::MAX_TEXT_BYTES;
use crate::base::value::{Encoding, Failure, Hole, Number, Object, SequenceKind, Type, Value};

/// Why a function has no value to give.
#[derive(Clone, Copy, Debug)]
pub enum NoResult {
    /// Terraform certainly fails.
    Fails,
    /// The result depends on holes in the arguments, in a way that shows nothing of it.
    Unknown,
    /// We cannot be sure what Terraform does.
    Unsure,
    TooLarge,
}

impl From<Failure> for NoResult {
    fn from(_: Failure) -> Self {
        NoResult::Fails
    }
}

pub type CallResult<T = Value> = Result<T, NoResult>;

/// Why `value`, which is not what a function needs, stops it.
pub fn mismatch(value: &Value) -> NoResult {
    if value.as_hole().is_some() { NoResult::Unknown } else { NoResult::Fails }
}

pub fn require(condition: bool) -> CallResult<()> {
    if condition { Ok(()) } else { Err(NoResult::Fails) }
}

/// Stops before building text of this many bytes, if that is too much.
pub fn afford_text(bytes: usize) -> CallResult<()> {
    if bytes > MAX_TEXT_BYTES { Err(NoResult::TooLarge) } else { Ok(()) }
}

/// Stops before building a collection of this many nodes, if that is too much.
pub fn afford_nodes(nodes: usize) -> CallResult<()> {
    if nodes > MAX_VALUE_SIZE { Err(NoResult::TooLarge) } else { Ok(()) }
}

pub fn string(value: &Value) -> CallResult<Str> {
    let converted = convert(value.unmarked(), &Type::String)?;
    converted.as_str().cloned().ok_or_else(|| mismatch(&converted))
}

/// A string or a hole, with its mark, for a template.
pub fn template_part(value: &Value) -> CallResult {
    require(!value.is_null())?;
    Ok(convert(value, &Type::String)?)
}

pub fn number(value: &Value) -> CallResult<Number> {
    match convert(value.unmarked(), &Type::Number)? {
        Value::Number(number) => Ok(number),
        other => Err(mismatch(&other)),
    }
}

/// A whole number of any size.
pub fn whole_number(value: &Value) -> CallResult<Number> {
    let number = number(value)?;
    if !number.is_exact() && number.floor().is_none() {
        return Err(NoResult::Unsure);
    }
    require(number.is_integer())?;
    Ok(number)
}

pub fn integer(value: &Value) -> CallResult<i64> {
    whole_number(value)?.as_i64().ok_or(NoResult::Fails)
}

/// An integer that is not negative.
pub fn count(value: &Value) -> CallResult<usize> {
    usize::try_from(integer(value)?).map_err(|_| NoResult::Fails)
}

pub fn object(value: &Value) -> CallResult<&Object> {
    match value.unmarked() {
        Value::Object(object) => Ok(object),
        other => Err(mismatch(other)),
    }
}

/// The members of a list, tuple or set.
pub struct Members<'a> {
    pub items: Cow<'a, [Value]>,
    pub kind: SequenceKind,
    /// Their order and number do not depend on holes.
    pub settled: bool,
}

impl Members<'_> {
    /// `items`, which were made from these members, as a sequence that is no more settled.
    pub fn rebuilt(&self, kind: SequenceKind, items: Vec<Value>) -> Value {
        sequence_of(kind, items, self.settled)
    }
}

pub fn sequence_of(kind: SequenceKind, items: Vec<Value>, settled: bool) -> Value {
    if settled { Value::sequence(kind, items) } else { unordered(items) }
}

pub fn members(value: &Value) -> CallResult<Members<'_>> {
    match (value.unmarked(), value.as_hole()) {
        (sequence @ Value::Sequence(items), _) => {
            Ok(Members { items: Cow::Borrowed(items), kind: items.kind(), settled: !is_unsettled_set(sequence) })
        }
        (_, Some(Hole::Unordered(items))) => {
            let items = items.iter().map(|item| rerouted(item.clone(), value)).collect();
            Ok(Members { items, kind: SequenceKind::Untyped, settled: false })
        }
        (other, _) => Err(mismatch(other)),
    }
}

/// The members of a list or tuple, which must be in a known order.
pub fn indexed(value: &Value) -> CallResult<Members<'_>> {
    let members = members(value)?;
    require(members.kind != SequenceKind::Set)?;
    if members.settled { Ok(members) } else { Err(NoResult::Unknown) }
}

/// The members of an argument that Terraform declares as a list of `member`.
pub fn list(value: &Value, member: Type) -> CallResult<Members<'static>> {
    let converted = convert(value, &Type::List(member.into()))?;
    let Members { items, kind, settled } = members(&converted)?;
    Ok(Members { items: items.into_owned().into(), kind, settled })
}

/// The members of a list of strings, none of them null or a hole.
pub fn strings(value: &Value) -> CallResult<Vec<Str>> {
    members(value)?.items.iter().map(string).collect()
}

pub fn list_of<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::sequence(SequenceKind::List, items.into_iter().map(Into::into))
}

/// Whether a value is null or the empty string. None if that depends on a hole.
pub fn is_blank(value: &Value) -> Option<bool> {
    let is_filled = |part: &Value| match part.as_hole() {
        Some(hole) => {
            matches!(hole, Hole::Unknown { present: true, .. } | Hole::Encoded(Encoding::Json, _) | Hole::Unordered(_))
        }
        None => !part.unmarked().is_empty(),
    };
    match value.as_hole() {
        Some(Hole::Template(parts)) => parts.iter().any(is_filled).then_some(false),
        Some(Hole::Choice { candidates, .. }) => candidates.iter().all(is_filled).then_some(false),
        Some(_) => is_filled(value).then_some(false),
        None => Some(value.is_null() || value.unmarked().as_str().is_some_and(|text| text.is_empty())),
    }
}

/// Whether a value is certainly no sequence.
pub fn is_single(value: &Value) -> bool {
    let is_plainly_single = |value: &Value| match value.as_hole() {
        Some(Hole::Unknown { present, scalar, .. }) => *present || *scalar,
        Some(hole) => matches!(hole, Hole::Template(_) | Hole::Encoded(..) | Hole::Impure(_)),
        None => !matches!(value.unmarked(), Value::Sequence(_)),
    };
    match value.as_hole() {
        // The candidates have one type, so any of them shows it.
        Some(Hole::Choice { candidates, .. }) => candidates.iter().any(|one| !one.is_null() && is_plainly_single(one)),
        _ => is_plainly_single(value),
    }
}

/// The least and the greatest length that a function such as `assumelistlengthmin` assumes. None for any other function.
pub fn assumed_lengths(name: &str, limits: &[usize]) -> Option<(usize, usize)> {
    let (_, end) = name.strip_prefix("assume")?.split_once("length")?;
    match (end, limits) {
        ("", &[least, most]) => Some((least, most)),
        ("min", &[least]) => Some((least, usize::MAX)),
        ("max", &[most]) => Some((0, most)),
        _ => None,
    }
}

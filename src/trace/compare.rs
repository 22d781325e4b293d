//! Holds what the configuration writes against what the plan knows.
//!
//! Providers fill in defaults, reorder sets and normalise strings, so only a difference that none
//! of that explains counts as a conflict.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::value::{Hole, Value};

/// Beyond this many objects, sequences are compared in their order only.
const MAX_SEARCHED: usize = 32;

/// The number of places in which `planned` cannot have come from `written`.
pub fn conflicts(written: &Value, planned: &Value) -> usize {
    match (written.unmarked(), planned.unmarked()) {
        (Value::Null, _) | (_, Value::Hole(_)) => 0,
        (Value::Hole(hole), _) => usize::from(is_surely_unknown(hole)),
        (written, planned) if written.is_empty() && planned.is_empty() => 0,
        (Value::Object(object), planned @ Value::Object(_)) => {
            object.iter().map(|(key, child)| conflicts(child, planned.get(key).unwrap_or(&Value::Null))).sum()
        }
        (Value::Sequence(written), Value::Sequence(planned)) => unmatched(written, planned),
        // A single nested block is an object in the plan.
        (Value::Sequence(blocks), planned @ Value::Object(_)) => blocks.iter().map(|one| conflicts(one, planned)).sum(),
        (written, planned) => match (scalar_text(written), scalar_text(planned)) {
            (Some(written), Some(planned)) => usize::from(!may_normalise_to(&written, &planned)),
            _ => usize::from(!written.is_empty()),
        },
    }
}

pub fn is_surely_unknown(hole: &Hole) -> bool {
    match hole.core() {
        Hole::Unknown { .. } | Hole::Impure(_) => true,
        Hole::Template(parts) => parts.iter().any(|part| matches!(part.as_hole(), Some(Hole::Unknown { .. }))),
        _ => false,
    }
}

fn unmatched(written: &[Value], planned: &[Value]) -> usize {
    let in_place: Vec<bool> = written.iter().zip(planned).map(|(one, other)| conflicts(one, other) == 0).collect();
    if in_place.len() == written.len() && !in_place.contains(&false) {
        return 0;
    }
    let texts: HashSet<_> = planned.iter().filter_map(scalar_text).collect();
    let is_matched = |(at, one): &(usize, &Value)| {
        in_place.get(*at) == Some(&true)
            || one.is_empty()
            || one.as_hole().is_some_and(|hole| !is_surely_unknown(hole))
            || scalar_text(one).is_some_and(|text| texts.contains(&text))
            || planned.len() > MAX_SEARCHED
            || planned.iter().enumerate().any(|(other_at, other)| other_at != *at && conflicts(one, other) == 0)
    };
    written.len() - written.iter().enumerate().filter(is_matched).count()
}

/// A string, number or bool as a string attribute would hold it.
pub fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
    match value.unmarked() {
        Value::String(text) => Some(Cow::Borrowed(text)),
        Value::Number(number) => Some(Cow::Borrowed(number.text())),
        Value::Bool(flag) => Some(Cow::Owned(flag.to_string())),
        _ => None,
    }
}

pub fn may_normalise_to(written: &str, planned: &str) -> bool {
    let bare = |text| str::trim(text).trim_end_matches(['.', '/']);
    let is_digest = || matches!(planned.len(), 32 | 40 | 64) && planned.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_document = |text: &str| text.trim_start().starts_with(['{', '[', '<']) || text.trim().contains('\n');
    // A name for an ARN or a link, or a version for its latest patch.
    let extends = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.ends_with(['/', ':']))
            || long.strip_prefix(short).is_some_and(|rest| rest.starts_with(['.', ':']))
    };
    written == planned
        || written.is_empty()
        || bare(written).eq_ignore_ascii_case(bare(planned))
        || written.eq_ignore_ascii_case("all") && planned == "-1"
        || matches!((written, planned), ("1", "icmp") | ("6", "tcp") | ("17", "udp") | ("58", "icmpv6"))
        || written.parse::<f64>().is_ok_and(|number| planned.parse() == Ok(number))
        || is_digest()
        || is_document(written) && is_document(planned)
        || extends(planned, written)
        || extends(written, planned)
}

//! Functions that combine sets.

use foldhash::HashSet;

use super::arguments::{afford_nodes, list, list_of, members};
use super::{CallResult, NoResult};
use crate::base::value::convert::{identity, set_of, unify_all, unordered};
use crate::base::value::{SequenceKind, Type, Value};

pub fn setunion(arguments: &[Value]) -> CallResult {
    let all = unified(arguments)?.concat();
    // A member of an unordered list may yet drop out, which a set cannot express.
    Ok(if arguments.iter().any(|set| set.as_hole().is_some()) { unordered(all) } else { set_of(all) })
}

pub fn setintersection(arguments: &[Value]) -> CallResult {
    filter_first(arguments, true)
}

pub fn setsubtract(arguments: &[Value]) -> CallResult {
    filter_first(arguments, false)
}

/// The members of the first set that are in all of the others, or else in none.
fn filter_first(arguments: &[Value], shared: bool) -> CallResult {
    let mut sets = unified(arguments)?.into_iter();
    let mut kept = sets.next().unwrap_or_default();
    for other in sets {
        let other: HashSet<String> = other.iter().map(identity).collect();
        kept.retain(|member| other.contains(&identity(member)) == shared);
    }
    Ok(set_of(kept))
}

/// The members of each argument, all converted to one type.
fn unified(arguments: &[Value]) -> CallResult<Vec<Vec<Value>>> {
    afford_nodes(arguments.iter().map(|set| set.extent().size as usize).sum())?;
    let sets = arguments.iter().map(|set| list(set, Type::Any)).collect::<CallResult<Vec<_>>>()?;
    afford_nodes(sets.iter().map(|set| set.items.len()).sum())?;
    let mut all = unify_all(sets.iter().flat_map(|set| set.items.iter().cloned()).collect())?.into_iter();
    Ok(sets.iter().map(|set| all.by_ref().take(set.items.len()).collect()).collect())
}

pub fn setproduct(arguments: &[Value]) -> CallResult {
    let mut factors = Vec::new();
    let mut kinds = Vec::new();
    for argument in arguments {
        kinds.push(members(argument)?.kind);
        factors.push(list(argument, Type::Any)?.items);
    }
    if factors.iter().any(|factor| factor.is_empty()) {
        factors = vec![Vec::new().into()];
    } else if arguments.iter().any(|argument| argument.as_hole().is_some()) {
        return Err(NoResult::Unknown);
    }
    let total = factors.iter().fold(1_usize, |total, factor| total.saturating_mul(factor.len()));
    let row_size = |factor: &[Value]| factor.iter().map(|item| item.extent().size as usize).max().unwrap_or(0);
    afford_nodes(total.saturating_mul(factors.iter().map(|factor| row_size(factor)).sum()))?;
    let rows = (0..total).map(|row| {
        let mut stride = total;
        Value::tuple(factors.iter().map(|factor| {
            stride /= factor.len();
            factor[row / stride % factor.len()].clone()
        }))
    });
    Ok(if kinds.contains(&SequenceKind::Set) {
        set_of(rows)
    } else if kinds.iter().any(|kind| kind.is_open()) {
        Value::sequence(SequenceKind::Untyped, rows)
    } else {
        list_of(rows)
    })
}

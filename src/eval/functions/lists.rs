//! Functions that join, cut, filter and reorder lists. Members keep their holes and marks.

use foldhash::HashSet;

use super::arguments::{
    Members, afford_nodes, count, indexed, is_blank, is_single, list, list_of, members, require, sequence_of,
};
use super::{CallResult, NoResult};
use crate::base::stack;
use crate::base::value::convert::{self, identity, is_too_large, unify_all};
use crate::base::value::{Mark, SequenceKind, Type, Value};

pub fn concat(arguments: &[Value]) -> CallResult {
    require(!arguments.iter().any(Value::is_null))?;
    let lists = arguments.iter().map(members).collect::<CallResult<Vec<_>>>()?;
    afford_nodes(lists.iter().map(|list| list.items.len()).sum())?;
    let settled = lists.iter().all(|list| list.settled);
    let is_large = arguments.iter().any(is_too_large);
    if is_large && !settled {
        return Err(NoResult::TooLarge);
    }
    let has = |kind| lists.iter().any(|list| list.kind == kind);
    require(!has(SequenceKind::Set))?;
    let items: Vec<Value> = lists.iter().flat_map(|list| list.items.iter().cloned()).collect();
    let (kind, items) = if has(SequenceKind::Tuple) {
        (SequenceKind::Tuple, items)
    } else if lists.iter().any(|list| list.kind.is_open()) || is_large {
        (SequenceKind::Ordered, items)
    } else {
        // An empty list has a say in the type too.
        let samples = arguments.iter().filter(|list| list.is_empty()).flat_map(Value::children_or_sample);
        match unify_all(items.iter().chain(samples).cloned().collect()) {
            Ok(unified) if items.is_empty() => {
                return Ok(list_of::<Value>([]).or_members_like(|| unified.first().cloned().map(Into::into)));
            }
            Ok(unified) => (SequenceKind::List, unified[..items.len()].to_vec()),
            Err(_) => (SequenceKind::Tuple, items),
        }
    };
    Ok(sequence_of(kind, items, settled))
}

pub fn flatten(arguments: &[Value]) -> CallResult {
    let mut flat = Flat { items: Vec::new(), settled: true, mark: None };
    flat.add(&members(&arguments[0])?)?;
    Ok(sequence_of(SequenceKind::Tuple, flat.items, flat.settled).marked(flat.mark))
}

struct Flat {
    items: Vec<Value>,
    settled: bool,
    /// Of the lists that were opened, whose length the result gives away.
    mark: Option<Mark>,
}

impl Flat {
    fn add(&mut self, list: &Members<'_>) -> CallResult<()> {
        stack::grow_if_low!(self.add(list));
        self.settled &= list.settled;
        afford_nodes(self.items.len() + list.items.len())?;
        let is_uniform = matches!(list.kind, SequenceKind::List | SequenceKind::Set);
        let all_single = is_uniform && list.items.iter().any(|item| !item.is_null() && is_single(item));
        for item in list.items.iter() {
            if all_single || is_single(item) {
                self.items.push(item.clone());
            } else {
                self.mark = self.mark.max(item.mark());
                self.add(&members(item)?)?;
            }
        }
        Ok(())
    }
}

pub fn slice(arguments: &[Value]) -> CallResult {
    let list = indexed(&arguments[0])?;
    let items = list.items.get(count(&arguments[1])?..count(&arguments[2])?).ok_or(NoResult::Fails)?;
    Ok(Value::sequence(list.kind.ordered(), items.iter().cloned()))
}

pub fn reverse(arguments: &[Value]) -> CallResult {
    let list = members(&arguments[0])?;
    let kind = if list.kind == SequenceKind::Set { SequenceKind::List } else { list.kind.ordered() };
    Ok(list.rebuilt(kind, list.items.iter().rev().cloned().collect()))
}

pub fn chunklist(arguments: &[Value]) -> CallResult {
    let list = list(&arguments[0], Type::Any)?;
    let size = Some(count(&arguments[1])?).filter(|size| *size > 0).unwrap_or(usize::MAX);
    if !list.settled {
        return Err(NoResult::Unknown);
    }
    Ok(list_of(list.items.chunks(size).map(|chunk| list_of(chunk.iter().cloned()))))
}

pub fn compact(arguments: &[Value]) -> CallResult {
    let list = list(&arguments[0], Type::String)?;
    let (dropped, kept): (Vec<Value>, Vec<Value>) =
        list.items.iter().cloned().partition(|item| is_blank(item) == Some(true));
    let settled = list.settled && kept.iter().all(|item| is_blank(item).is_some());
    Ok(sequence_of(SequenceKind::List, kept, settled).marked(dropped.iter().filter_map(Value::mark).max()))
}

pub fn distinct(arguments: &[Value]) -> CallResult {
    let list = list(&arguments[0], Type::Any)?;
    let kept = convert::distinct(list.items.iter().cloned());
    let settled = list.settled && can_be_compared(&kept);
    Ok(sequence_of(SequenceKind::List, kept, settled))
}

pub fn sort(arguments: &[Value]) -> CallResult {
    let list = list(&arguments[0], Type::String)?;
    require(!list.items.iter().any(Value::is_null))?;
    let mut items = list.items.into_owned();
    let settled = list.settled && can_be_compared(&items);
    if settled {
        items.sort_by(|a, b| a.unmarked().as_str().cmp(&b.unmarked().as_str()));
    }
    // The places of the others would tell something of a secret member.
    let mark = items.iter().filter_map(Value::mark).max().filter(|mark| *mark > Mark::CompareOnly);
    Ok(sequence_of(SequenceKind::List, items, settled).marked(mark))
}

fn can_be_compared(items: &[Value]) -> bool {
    items.len() < 2 || !items.iter().any(Value::has_hole)
}

pub fn matchkeys(arguments: &[Value]) -> CallResult {
    let values = list(&arguments[0], Type::Any)?;
    let (keys, wanted) = (list(&arguments[1], Type::Any)?, list(&arguments[2], Type::Any)?);
    if !values.settled || arguments[1..].iter().any(Value::has_hole) {
        return Err(NoResult::Unknown);
    }
    require(values.items.len() == keys.items.len())?;
    let unified = unify_all([&*keys.items, &*wanted.items].concat())?;
    let (keys, wanted) = unified.split_at(keys.items.len());
    let wanted: HashSet<String> = wanted.iter().map(identity).collect();
    let matches = values.items.iter().zip(keys).filter(|(_, key)| wanted.contains(&identity(key)));
    let mark = unified.iter().filter_map(|key| key.deep_mark()).max();
    Ok(list_of(matches.map(|(value, _)| value.clone())).marked(mark))
}

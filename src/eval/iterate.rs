//! Going over a collection: `for` expressions and splats.

use std::collections::BTreeMap;

use super::expr::{key_text, object, truth};
use super::frame::Frame;
use super::{Evaluator, Pass, shapes};
use crate::base::value::convert::rerouted;
use crate::base::value::{Failure, Formula, Hole, Outcome, SequenceKind, Value};
use crate::input::config::{Accessor, For};

/// The keys and values that a `for` or a `dynamic` block goes over.
pub struct Elements {
    pub pairs: Vec<(Value, Value)>,
    pub certainty: Enumeration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enumeration {
    Exact,
    /// These are the members, but their holes decide their order.
    Unordered,
    /// The collection is a hole. One pair of holes stands for all its elements.
    Unknown,
}

/// `depth` is the number of loops over unknown collections around this one. It tells the elements of two nested loops
/// over one collection apart, as their names do in the source.
pub fn elements(collection: &Value, depth: usize) -> Outcome<Elements> {
    let formula = |symbol, number: usize| move || Formula::operator(symbol, [collection.clone(), number.into()]);
    let (pairs, certainty) = match collection.unmarked() {
        Value::Object(object) => (
            object.iter().map(|(key, value)| (Value::String(key.clone()), value.clone())).collect(),
            Enumeration::Exact,
        ),
        Value::Sequence(set) if set.kind() == SequenceKind::Set => {
            let certainty =
                if collection.has_hole() && set.len() > 1 { Enumeration::Unordered } else { Enumeration::Exact };
            (set.iter().map(|member| (member.clone(), member.clone())).collect(), certainty)
        }
        // The key of a set's member is the member, and plan JSON does not tell a set from a list.
        Value::Sequence(items) if items.kind() == SequenceKind::Untyped && may_be_set(items) => {
            let key = |at: usize, item: &Value| {
                let key = Value::unseen("the type of an attribute", std::slice::from_ref(item));
                key.computed_by(|| Formula::operator("index or member", [at.into(), item.clone()]))
            };
            (items.iter().enumerate().map(|(at, item)| (key(at, item), item.clone())).collect(), Enumeration::Exact)
        }
        Value::Sequence(items) => {
            (items.iter().enumerate().map(|(index, item)| (index.into(), item.clone())).collect(), Enumeration::Exact)
        }
        hole @ Value::Hole(_) => match unordered_members(hole) {
            Some(members) => {
                // Whether a member comes at all, and where, depends on the whole collection.
                let (position, whole) = (Value::derived([hole]), collection.clone());
                let within = |part: &Value| {
                    part.clone().computed_by(|| Formula::operator("member", [whole.clone(), part.clone()]))
                };
                let pair = |(at, member): (usize, &Value)| {
                    (position.clone().computed_by(formula("position", at)), member.map_holes(&within))
                };
                (members.iter().enumerate().map(pair).collect(), Enumeration::Unordered)
            }
            None => {
                let element = Value::derived([hole]);
                let [key, value] = ["each key", "each value"].map(|it| element.clone().computed_by(formula(it, depth)));
                (vec![(key, value)], Enumeration::Unknown)
            }
        },
        _ => return Err(Failure),
    };
    Ok(Elements { pairs, certainty })
}

fn may_be_set(items: &[Value]) -> bool {
    items.iter().filter_map(|item| item.unmarked().as_str()).is_sorted_by(|a, b| a < b)
}

/// The members of a [`Hole::Unordered`], each with the route that the whole took.
pub fn unordered_members(value: &Value) -> Option<Vec<Value>> {
    let (Some(Hole::Unordered(members)), None) = (value.as_hole(), value.mark()) else { return None };
    Some(members.iter().map(|member| rerouted(member.clone(), value)).collect())
}

impl Evaluator<'_> {
    pub(super) fn splat(&mut self, value: &Value, each: &[Accessor], frame: &mut Frame) -> Outcome {
        let (kind, source) = match value.unmarked() {
            Value::Null(_) => return Ok(Value::tuple([])),
            Value::Sequence(items) if items.kind() == SequenceKind::Tuple => (SequenceKind::Tuple, value.clone()),
            Value::Sequence(_) | Value::Hole(_) => (SequenceKind::List, value.clone()),
            single => (SequenceKind::Tuple, Value::tuple([single.clone()])),
        };
        let Elements { pairs, certainty } = self.elements(&source)?;
        self.budget.spend(pairs.len());
        let apply = |this: &mut Self| pairs.into_iter().map(|(_, item)| this.apply(item, each, frame)).collect();
        let results: Vec<Value> = self.in_loop::<Outcome<_>>(certainty, apply)?;
        let operands = if certainty == Enumeration::Exact { Vec::new() } else { [&[source][..], &results].concat() };
        let gathered = gather(kind, results, certainty, value).or_computed_by(|| Formula::operator("[*]", operands));
        Ok(gathered.marked(value.mark()))
    }

    /// When planning, Terraform goes over a set as it stands, and takes each unknown member for another.
    fn elements(&self, collection: &Value) -> Outcome<Elements> {
        let mut found = elements(collection, self.unknown_loops)?;
        if self.pass == Pass::Shapes && collection.as_hole().is_none() {
            found.certainty = Enumeration::Exact;
        }
        Ok(found)
    }

    /// Evaluates the body of a loop.
    pub(super) fn in_loop<T>(&mut self, certainty: Enumeration, body: impl FnOnce(&mut Self) -> T) -> T {
        let step = usize::from(certainty == Enumeration::Unknown);
        self.unknown_loops += step;
        let result = body(self);
        self.unknown_loops -= step;
        result
    }

    pub(super) fn comprehension(&mut self, comprehension: &For, frame: &mut Frame) -> Outcome {
        let collection = self.eval(&comprehension.collection, frame)?;
        let Elements { pairs, certainty } = self.elements(&collection)?;
        self.budget.spend(pairs.len());
        let mut mark = collection.mark();
        let mut kept = Vec::new();
        let (mut undecided, mut filters) = (Vec::new(), Vec::new());
        // For its formula: each filter, key and value, and the collection where those do not tell all of it.
        let mut operands = vec![match certainty {
            Enumeration::Exact => Value::NULL,
            Enumeration::Unordered => collection.clone(),
            // The number says which elements in the body are this loop's, and not those of a loop around it.
            Enumeration::Unknown => Value::tuple([collection.clone(), self.unknown_loops.into()]),
        }];
        for (key, value) in pairs {
            let outer = frame.bindings.len();
            frame.bindings.extend(comprehension.key_name.clone().map(|name| (name, key)));
            frame.bindings.push((comprehension.value_name.clone(), value));
            let step = self.in_loop(certainty, |this| this.iteration(comprehension, frame));
            frame.bindings.truncate(outer);
            match &step {
                Ok((condition, Some((key, value)))) => operands.extend([condition, key, value].map(Value::clone)),
                _ if certainty == Enumeration::Exact => {}
                _ => operands.extend([false.into(), Value::NULL, Value::NULL]),
            }
            match step {
                Ok((condition, Some((key, value)))) if condition.has_hole() => {
                    filters.extend([condition.clone(), key.clone()]);
                    undecided.push(Value::choice(condition, [key, value]))
                }
                Ok((condition, entry)) => {
                    mark = mark.max(condition.mark());
                    kept.extend(entry);
                }
                // The unknown collection may well be empty.
                Err(_) if certainty == Enumeration::Unknown => {}
                Err(failure) => return Err(failure),
            }
        }
        let gives_up = certainty == Enumeration::Unordered && self.pass.is_coarse();
        let result = if !undecided.is_empty() || certainty == Enumeration::Unknown || gives_up {
            let shape = (certainty == Enumeration::Unknown || gives_up).then_some(&collection);
            let all = Value::derived(kept.iter().flat_map(|(key, value)| [key, value]).chain(&undecided).chain(shape));
            let keys = kept.iter().map(|(key, _)| key.clone()).chain(shape.map(shapes::deciding_shape));
            let whole = if self.pass == Pass::Shapes { shapes::with_shape(keys.chain(filters), all) } else { all };
            if undecided.is_empty() { whole } else { self.lost_by(shapes::FILTER, whole) }
        } else if comprehension.key.is_none() {
            gather(SequenceKind::Tuple, kept.into_iter().map(|(_, value)| value).collect(), certainty, &collection)
        } else if comprehension.group {
            group(kept, certainty, &collection)?
        } else {
            let count = kept.len();
            let result = object(kept)?;
            let has_duplicates = result.as_hole().is_none() && result.unmarked().entries().len() < count;
            if has_duplicates { return Err(Failure) } else { result }
        };
        let symbol = match (&comprehension.key, comprehension.group) {
            (None, _) => "[for]",
            (Some(_), false) => "{for}",
            (Some(_), true) => "{for...}",
        };
        let formula = || Formula::operator(symbol, operands);
        let result = match certainty {
            Enumeration::Unordered if result.as_hole().is_none() => result.or_parts_computed_by(formula),
            _ => result.computed_by(formula),
        };
        Ok(result.marked(mark))
    }

    /// The filter's value, and the key and value unless the filter rejects them.
    fn iteration(&mut self, comprehension: &For, frame: &mut Frame) -> Outcome<(Value, Option<(Value, Value)>)> {
        let condition = comprehension.condition.as_ref().map_or(Ok(true.into()), |expr| self.eval(expr, frame))?;
        let passes = truth(&condition)?;
        if passes == Some(false) {
            return Ok((condition, None));
        }
        let key = comprehension.key.as_ref().map_or(Ok(Value::NULL), |expr| self.key(expr, frame));
        let entry = key.and_then(|key| Ok((key, self.eval(&comprehension.value, frame)?)));
        // An undecided filter may be there to keep out the very element that fails.
        let entry = if passes.is_none() { entry.unwrap_or_default() } else { entry? };
        Ok((condition, Some(entry)))
    }
}

fn gather(kind: SequenceKind, results: Vec<Value>, certainty: Enumeration, collection: &Value) -> Value {
    match certainty {
        Enumeration::Unknown => Value::derived(results.iter().chain([collection])),
        // The results are known, and only their number is not.
        Enumeration::Unordered if results.len() > 1 && !results.iter().any(Value::has_hole) => {
            Value::derived([collection])
        }
        Enumeration::Unordered if results.len() > 1 => Hole::Unordered(results.into()).into(),
        _ => Value::sequence(kind, results),
    }
}

fn group(entries: Vec<(Value, Value)>, certainty: Enumeration, collection: &Value) -> Outcome {
    if entries.iter().any(|(key, _)| key.has_hole()) {
        return object(entries);
    }
    let mark = entries.iter().filter_map(|(key, _)| key.mark()).max();
    let mut groups: BTreeMap<_, Vec<Value>> = BTreeMap::new();
    for (key, value) in entries {
        groups.entry(key_text(&key)?).or_default().push(value);
    }
    Ok(Value::object(
        groups.into_iter().map(|(key, values)| (key, gather(SequenceKind::Tuple, values, certainty, collection))),
    )
    .marked(mark))
}

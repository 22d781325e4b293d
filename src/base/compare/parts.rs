//! Finds the paths at which two values differ, and the members that one sequence has and another lacks.

use foldhash::HashMap;

use crate::base::address::Step;
use crate::base::value::{Value, digest};

/// One path, and what each of several values holds there.
#[derive(Clone)]
pub struct ValuesAt<'v, const N: usize> {
    pub path: Vec<Step>,
    /// None where a value has nothing at the path.
    pub sides: [Option<&'v Value>; N],
}

/// What [`differing_parts`] is to do with one path.
pub enum PartAction {
    /// Nothing that the caller cares about differs at or below it.
    Skip,
    Report,
    /// Go on with each key or index that either of the first two values has, also inside a secret.
    Descend,
}

/// Walks `values` side by side, in the order of their keys, and returns the paths that `decide` reports. The first two
/// values are the ones that are compared. Any others are only carried along for `decide` to look at.
///
/// The caller decides because what counts as a difference varies: exact data, formulas, or what a provider would store.
pub fn differing_parts<'v, const N: usize>(
    values: [&'v Value; N],
    mut decide: impl FnMut(&ValuesAt<'v, N>) -> PartAction,
) -> Vec<ValuesAt<'v, N>> {
    let mut found = Vec::new();
    visit(&mut ValuesAt { path: Vec::new(), sides: values.map(Some) }, &mut decide, &mut found);
    found
}

fn visit<'v, const N: usize>(
    at: &mut ValuesAt<'v, N>,
    decide: &mut impl FnMut(&ValuesAt<'v, N>) -> PartAction,
    found: &mut Vec<ValuesAt<'v, N>>,
) {
    match decide(at) {
        PartAction::Skip => {}
        PartAction::Report => found.push(at.clone()),
        PartAction::Descend => {
            let values = at.values().map(Value::unmarked);
            let keys_of = |side: usize| values[side].entries().iter().map(|(key, _)| key);
            let mut keys = Vec::from_iter(keys_of(0));
            if !keys_of(0).eq(keys_of(1)) {
                keys.extend(keys_of(1));
                keys.sort();
                keys.dedup();
            }
            let indices = 0..values[0].items().len().max(values[1].items().len());
            for step in keys.into_iter().cloned().map(Step::Key).chain(indices.map(Step::Index)) {
                at.sides = values.map(|value| value.child(&step));
                at.path.push(step);
                visit(at, decide, found);
                at.path.pop();
            }
        }
    }
}

impl<'v, const N: usize> ValuesAt<'v, N> {
    /// With null for a side that has nothing here.
    pub fn values(&self) -> [&'v Value; N] {
        self.sides.map(|side| side.unwrap_or(&Value::NULL))
    }

    /// Whether the first two values are objects, or sequences of one length. A secret is neither.
    pub fn have_same_shape(&self) -> bool {
        match self.values()[..2] {
            [Value::Object(_), Value::Object(_)] => true,
            [Value::Sequence(one), Value::Sequence(other)] => one.len() == other.len(),
            _ => false,
        }
    }
}

/// The members of the sequence `all` that are not [the same](Value::same) as any of `others`. This takes linear time.
pub fn members_not_in<'v>(all: &'v Value, others: &Value) -> Vec<&'v Value> {
    let mut by_hash: HashMap<u64, Vec<&Value>> = HashMap::default();
    for other in others.items() {
        by_hash.entry(digest::hash(other)).or_default().push(other);
    }
    let is_in_others =
        |member| by_hash.get(&digest::hash(member)).is_some_and(|it| it.iter().any(|it| it.same(member)));
    all.items().iter().filter(|member| !is_in_others(*member)).collect()
}

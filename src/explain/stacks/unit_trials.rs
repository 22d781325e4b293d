//! Evaluates a Terragrunt unit again with other outputs of its dependencies, and finds the parts of it that then differ.

use std::ops::Range;

use super::link::{Channel, Links, Swap, swaps_by_link, with_swaps};
use super::stack::Stack;
use crate::base::compare::Formulas;
use crate::base::threads;
use crate::base::value::{Value, digest};
use crate::eval::search;
use crate::eval::terragrunt::{Unit, UnitInputs};
use crate::input::plan::Plan;

#[derive(Clone, Copy)]
pub enum UnitPart {
    /// The input for the plan's variable at this position.
    Input(usize),
    /// A block such as `generate`.
    Block(&'static str),
    /// The inputs whose names we cannot work out.
    UnreadInputs,
}

pub struct AlteredPart {
    pub part: UnitPart,
    pub old: Value,
    pub new: Value,
}

pub struct UnitTrials<'a> {
    stack: &'a Stack<'a>,
    plan: &'a Plan,
    links: &'a Links,
    /// The parts of the unit as it was planned.
    planned: Vec<(UnitPart, Value)>,
    /// The hash of each leaf of those parts, such as one member of a list, and the position of the part that it is in.
    leaf_hashes: Vec<u64>,
    leaf_parts: Vec<usize>,
}

impl<'a> UnitTrials<'a> {
    pub fn new(stack: &'a Stack<'a>, plan: &'a Plan, links: &'a Links) -> Self {
        let planned = links.unit.as_ref().map(|unit| parts(plan, unit)).unwrap_or_default();
        let of_part = |(at, (_, value)): (usize, &(UnitPart, Value))| std::iter::repeat_n(at, leaf_count(value));
        let leaf_parts = planned.iter().enumerate().flat_map(of_part).collect();
        UnitTrials { stack, plan, links, leaf_hashes: leaf_hashes(&planned, &planned), leaf_parts, planned }
    }

    /// What these swaps alter together.
    pub fn altered(&self, swaps: &[&Swap]) -> Vec<AlteredPart> {
        if !swaps.iter().any(|swap| self.goes_into_unit(swap)) {
            return Vec::new();
        }
        let now = self.evaluate(swaps);
        self.with_leaves_of(&now, &self.altered_leaves(&now))
    }

    /// What each swap alters alone. To evaluate a unit once for each of its dependencies would take quadratic time. So a
    /// search finds the leaves that each alters, and swaps that have no leaf in common share one evaluation.
    pub fn altered_by_each(&self, swaps: &[Swap]) -> Vec<Vec<AlteredPart>> {
        let into_unit = Vec::from_iter((0..swaps.len()).filter(|at| self.goes_into_unit(&swaps[*at])));
        if into_unit.len() <= search::FEW_SWITCHES {
            return swaps.iter().map(|swap| self.altered(&[swap])).collect();
        }
        let at = |positions: &[usize]| Vec::from_iter(positions.iter().map(|at| &swaps[*at]));
        let trial = |flipped: &[usize], asked: &[usize]| {
            let all = leaf_hashes(&self.planned, &self.evaluate(&at(flipped)));
            asked.iter().map(|leaf| all[*leaf]).collect()
        };
        let mut leaves_of_swap = vec![Vec::new(); swaps.len()];
        for (leaf, suspects) in search::suspects(&into_unit, &self.leaf_hashes, trial).into_iter().enumerate() {
            suspects.into_iter().for_each(|swap| leaves_of_swap[swap].push(leaf));
        }
        let of_batch = |batch: Vec<usize>| {
            let mut searched = Vec::from_iter(batch.iter().flat_map(|swap| &leaves_of_swap[*swap]).copied());
            searched.sort_unstable();
            // Other leaves differ if some of these swaps act on each other, as the condition and a result of one `?:` do.
            let shared = (batch.len() > 1).then(|| self.evaluate(&at(&batch)));
            let shared = shared.filter(|now| self.altered_leaves(now) == searched);
            let of_swap = |swap: usize| match &shared {
                Some(now) => (swap, self.with_leaves_of(now, &leaves_of_swap[swap])),
                None => (swap, self.altered(&[&swaps[swap]])),
            };
            Vec::from_iter(batch.into_iter().map(of_swap))
        };
        let batches = batches_without_common_leaves(&into_unit, &leaves_of_swap, self.leaf_hashes.len());
        let mut found = Vec::from_iter(swaps.iter().map(|_| Vec::new()));
        for (swap, altered) in threads::joined(threads::each_if_long(batches.len() * swaps.len(), batches, of_batch)) {
            found[swap] = altered;
        }
        found
    }

    fn goes_into_unit(&self, swap: &Swap) -> bool {
        matches!(self.links.all[swap.link].channel, Channel::Dependency { .. })
    }

    fn altered_leaves(&self, now: &[(UnitPart, Value)]) -> Vec<usize> {
        let hashes = leaf_hashes(&self.planned, now);
        (0..hashes.len()).filter(|leaf| hashes[*leaf] != self.leaf_hashes[*leaf]).collect()
    }

    /// The parts that hold these sorted leaves, with only those as they are `now`.
    fn with_leaves_of(&self, now: &[(UnitPart, Value)], leaves: &[usize]) -> Vec<AlteredPart> {
        let of_part = |own: &[usize]| {
            let at = self.leaf_parts[own[0]];
            let ((part, old), mut first) = (&self.planned[at], self.leaf_parts.partition_point(|it| *it < at));
            let mut take = |leaves: Range<usize>, _: &Value, new: &Value| {
                own.binary_search(&leaves.start).ok().map(|_| new.clone())
            };
            let new = change_leaves(old, &now[at].1, &mut first, &mut take);
            AlteredPart { part: *part, old: old.clone(), new: new.unwrap_or_else(|| old.clone()) }
        };
        leaves.chunk_by(|a, b| self.leaf_parts[*a] == self.leaf_parts[*b]).map(of_part).collect()
    }

    fn evaluate(&self, swaps: &[&Swap]) -> Vec<(UnitPart, Value)> {
        let by_link = swaps_by_link(swaps.iter().copied());
        let outputs = |at: usize| {
            let seen = &self.links.all[at].seen;
            by_link.get(&at).map_or_else(|| seen.clone(), |swaps| with_swaps(seen, swaps))
        };
        let unit = self.links.evaluate_unit(self.stack, &outputs);
        unit.map_or_else(|| self.planned.clone(), |unit| parts(self.plan, &unit))
    }
}

/// Every unit of one plan has the same parts, in the same order.
fn parts(plan: &Plan, unit: &Unit) -> Vec<(UnitPart, Value)> {
    let inputs = plan.variables.entries().iter().enumerate().map(|(at, (name, planned))| {
        let input = unit.inputs.known.get(name).map(|it| UnitInputs::as_planned(it, planned));
        (UnitPart::Input(at), input.unwrap_or_default())
    });
    let others = [
        (UnitPart::Block("generate"), unit.settings.clone()),
        (UnitPart::Block("terraform.source"), unit.source.clone()),
        (UnitPart::Block("remote_state"), unit.backend.clone().unwrap_or_default().1),
        (UnitPart::UnreadInputs, Value::tuple(unit.inputs.unread.clone())),
    ];
    inputs.chain(others).collect()
}

/// For each leaf of the `planned` parts, the hash of what stands in its place `now`.
fn leaf_hashes(planned: &[(UnitPart, Value)], now: &[(UnitPart, Value)]) -> Vec<u64> {
    let (mut formulas, mut hashes) = (Formulas::default(), Vec::new());
    for ((_, old), (_, new)) in planned.iter().zip(now) {
        change_leaves(old, new, &mut 0, &mut |leaves, old, new| {
            // With the depth, a list that gives way to its only member differs too.
            let hash = digest::hash(&(old.extent().depth, formulas.of(new).hash));
            hashes.extend(std::iter::repeat_n(hash, leaves.len()));
            None
        });
    }
    hashes
}

/// Asks `change` for each leaf of `old`, with its number, itself and what `new` has in its place. If a collection has other
/// keys in `new`, it is asked once for all the leaves in that. None if it changes none.
fn change_leaves(
    old: &Value,
    new: &Value,
    first: &mut usize,
    change: &mut impl FnMut(Range<usize>, &Value, &Value) -> Option<Value>,
) -> Option<Value> {
    let has_same_keys = match (old, new) {
        (Value::Sequence(old), Value::Sequence(new)) => old.kind() == new.kind() && old.len() == new.len(),
        (Value::Object(old), Value::Object(new)) => old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)),
        _ => false,
    };
    if has_same_keys && !is_leaf(old) {
        let mut members = new.children();
        return old.with_changed_children(|_, member| change_leaves(member, members.next()?, first, change));
    }
    let start = std::mem::replace(first, *first + leaf_count(old));
    change(start..*first, old, new)
}

/// A member of a set has no place of its own, and neither has a part of a secret.
fn is_leaf(value: &Value) -> bool {
    value.children().next().is_none() || value.is_set_of_several()
}

fn leaf_count(value: &Value) -> usize {
    if is_leaf(value) { 1 } else { value.children().map(leaf_count).sum() }
}

fn batches_without_common_leaves(swaps: &[usize], leaves_of_swap: &[Vec<usize>], leaf_count: usize) -> Vec<Vec<usize>> {
    let (mut batches, mut first_free_batch) = (Vec::<Vec<usize>>::new(), vec![0; leaf_count]);
    for &swap in swaps {
        let batch = leaves_of_swap[swap].iter().map(|leaf| first_free_batch[*leaf]).max().unwrap_or(0);
        leaves_of_swap[swap].iter().for_each(|leaf| first_free_batch[*leaf] = batch + 1);
        match batches.get_mut(batch) {
            Some(members) => members.push(swap),
            None => batches.push(vec![swap]),
        }
    }
    batches
}

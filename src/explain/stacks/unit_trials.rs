//! Evaluates a Terragrunt unit again with other outputs of its dependencies, and finds the parts of it that then differ.

use std::collections::BTreeMap;

use super::exports::compare;
use super::limits::MAX_TRIED_PER_INPUT;
use super::link::{Channel, Links, Swap, swaps_by_link, with_swaps};
use super::own_members::{self, MemberOwners};
use super::stack::Stack;
use crate::base::compare::{Formulas, Verdict};
use crate::base::threads;
use crate::base::value::Value;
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
    /// None if the part reads too many outputs to work this out for each.
    pub new: Option<Value>,
    /// Whether an input's `old` value is the one that the plan has for its variable.
    pub is_as_planned: Verdict,
}

pub struct UnitTrials<'a> {
    stack: &'a Stack<'a>,
    plan: &'a Plan,
    links: &'a Links,
    /// The parts of the unit as it was planned, and the hash of each.
    planned: Vec<(UnitPart, Value)>,
    planned_hashes: Vec<u64>,
    are_as_planned: Vec<Verdict>,
}

impl<'a> UnitTrials<'a> {
    pub fn new(stack: &'a Stack<'a>, plan: &'a Plan, links: &'a Links) -> Self {
        let planned = links.unit.as_ref().map(|unit| parts(plan, unit)).unwrap_or_default();
        let is_as_planned = |(part, value): &(UnitPart, Value)| match part {
            UnitPart::Input(at) => compare(value, &plan.variables.entries()[*at].1),
            _ => Verdict::Open,
        };
        let are_as_planned = planned.iter().map(is_as_planned).collect();
        UnitTrials { stack, plan, links, planned_hashes: hashes(&planned), are_as_planned, planned }
    }

    fn altered_part(&self, at: usize, new: Option<Value>) -> (usize, AlteredPart) {
        let (part, old) = self.planned[at].clone();
        (at, AlteredPart { part, old, new, is_as_planned: self.are_as_planned[at] })
    }

    /// What these swaps alter together.
    pub fn altered(&self, swaps: &[&Swap]) -> Vec<AlteredPart> {
        self.altered_by_position(swaps).into_values().collect()
    }

    /// What each swap alters alone. To evaluate a unit once for each of its dependencies would take quadratic time, so
    /// that is done only for the swaps that go into one value together, as in a `join`.
    pub fn altered_by_each(&self, swaps: &[Swap]) -> Vec<Vec<AlteredPart>> {
        let into_unit = Vec::from_iter((0..swaps.len()).filter(|at| self.goes_into_unit(&swaps[*at])));
        if into_unit.len() <= own_members::TRIALS as usize {
            return swaps.iter().map(|swap| self.altered(&[swap])).collect();
        }
        let tried = threads::each_if_long(into_unit.len().pow(2), Vec::from_iter(0..own_members::TRIALS), |trial| {
            let made = into_unit.iter().filter(|swap| own_members::is_made_in(**swap, trial));
            self.evaluate(&Vec::from_iter(made.map(|swap| &swaps[*swap])))
        });
        let (mut owners, mut shared_parts) = (MemberOwners::new(&into_unit), Vec::new());
        let mut found = Vec::from_iter(swaps.iter().map(|_| BTreeMap::new()));
        for (at, (_, old)) in self.planned.iter().enumerate() {
            let by_swap = owners.by_swap(old, &Vec::from_iter(tried.iter().map(|parts| &parts[at].1)));
            shared_parts.extend(by_swap.is_none().then_some(at));
            for (swap, new) in by_swap.into_iter().flatten() {
                found[swap].extend([self.altered_part(at, new)]);
            }
        }
        for (swap, altered) in self.altered_in_shared_parts(swaps, &into_unit, &shared_parts) {
            found[swap].extend(altered);
        }
        found.into_iter().map(|by_position| by_position.into_values().collect()).collect()
    }

    /// What each swap alters of the parts at these positions. A search finds the parts that each may alter, and swaps that
    /// have no part in common share one evaluation.
    fn altered_in_shared_parts(
        &self,
        swaps: &[Swap],
        into_unit: &[usize],
        parts: &[usize],
    ) -> Vec<(usize, BTreeMap<usize, AlteredPart>)> {
        let trial = |flipped: &[usize], asked: &[usize]| {
            let with_holes = Vec::from_iter(flipped.iter().map(|at| swaps[*at].with_hole()));
            let all = hashes(&self.evaluate(&Vec::from_iter(&with_holes)));
            asked.iter().map(|asked| all[parts[*asked]]).collect()
        };
        let expected = Vec::from_iter(parts.iter().map(|part| self.planned_hashes[*part]));
        let (mut parts_of_swap, mut untried) = (vec![Vec::new(); swaps.len()], Vec::new());
        for (part, suspects) in parts.iter().zip(search::suspects(into_unit, &expected, trial)) {
            let (tried, others) = suspects.split_at(suspects.len().min(MAX_TRIED_PER_INPUT));
            tried.iter().for_each(|swap| parts_of_swap[*swap].push(*part));
            untried.extend(others.iter().map(|swap| (*swap, BTreeMap::from([self.altered_part(*part, None)]))));
        }
        let of_batch = |batch: Vec<usize>| {
            let mut altered = self.altered_by_position(&Vec::from_iter(batch.iter().map(|at| &swaps[*at])));
            let mut own =
                |swap: usize| parts_of_swap[swap].iter().filter_map(|part| altered.remove_entry(part)).collect();
            Vec::from_iter(batch.into_iter().map(|swap| (swap, own(swap))))
        };
        let suspects = Vec::from_iter(into_unit.iter().copied().filter(|swap| !parts_of_swap[*swap].is_empty()));
        let batches = batches_without_common_parts(&suspects, &parts_of_swap, self.planned.len());
        threads::each_if_long(batches.len() * swaps.len(), batches, of_batch)
            .into_iter()
            .flatten()
            .chain(untried)
            .collect()
    }

    fn goes_into_unit(&self, swap: &Swap) -> bool {
        matches!(self.links.all[swap.link].channel, Channel::Dependency { .. })
    }

    fn altered_by_position(&self, swaps: &[&Swap]) -> BTreeMap<usize, AlteredPart> {
        if !swaps.iter().any(|swap| self.goes_into_unit(swap)) {
            return BTreeMap::new();
        }
        let now = self.evaluate(swaps);
        let is_altered = Vec::from_iter(hashes(&now).iter().zip(&self.planned_hashes).map(|(new, old)| new != old));
        let altered = now.into_iter().enumerate().filter(|(at, _)| is_altered[*at]);
        altered.map(|(at, (_, new))| self.altered_part(at, Some(new))).collect()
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

fn hashes(parts: &[(UnitPart, Value)]) -> Vec<u64> {
    let mut formulas = Formulas::default();
    parts.iter().map(|(_, value)| formulas.of(value).hash).collect()
}

fn batches_without_common_parts(swaps: &[usize], parts_of_swap: &[Vec<usize>], part_count: usize) -> Vec<Vec<usize>> {
    let (mut batches, mut first_free_batch) = (Vec::<Vec<usize>>::new(), vec![0; part_count]);
    for &swap in swaps {
        let batch = parts_of_swap[swap].iter().map(|part| first_free_batch[*part]).max().unwrap_or(0);
        parts_of_swap[swap].iter().for_each(|part| first_free_batch[*part] = batch + 1);
        match batches.get_mut(batch) {
            Some(members) => members.push(swap),
            None => batches.push(vec![swap]),
        }
    }
    batches
}

//! Evaluates a Terragrunt unit again with other outputs of its dependencies, and finds the parts of it that then differ.

use std::collections::BTreeMap;

use super::link::{Channel, Links, Swap, swaps_by_link, with_swaps};
use super::stack::Stack;
use crate::base::compare::Formulas;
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
    pub new: Value,
}

pub struct UnitTrials<'a> {
    stack: &'a Stack<'a>,
    plan: &'a Plan,
    links: &'a Links,
    /// The parts of the unit as it was planned, and the hash of each.
    planned: Vec<(UnitPart, Value)>,
    planned_hashes: Vec<u64>,
}

impl<'a> UnitTrials<'a> {
    pub fn new(stack: &'a Stack<'a>, plan: &'a Plan, links: &'a Links) -> Self {
        let planned = links.unit.as_ref().map(|unit| parts(plan, unit)).unwrap_or_default();
        UnitTrials { stack, plan, links, planned_hashes: hashes(&planned), planned }
    }

    /// What these swaps alter together.
    pub fn altered(&self, swaps: &[&Swap]) -> Vec<AlteredPart> {
        self.altered_by_position(swaps).into_values().collect()
    }

    /// What each swap alters alone. To evaluate a unit once for each of its dependencies would take quadratic time. So a
    /// search finds the parts that each alters, and swaps that have no part in common share one evaluation.
    pub fn altered_by_each(&self, swaps: &[Swap]) -> Vec<Vec<AlteredPart>> {
        let into_unit = Vec::from_iter((0..swaps.len()).filter(|at| self.goes_into_unit(&swaps[*at])));
        if into_unit.len() <= search::FEW_SWITCHES {
            return swaps.iter().map(|swap| self.altered(&[swap])).collect();
        }
        let at = |positions: &[usize]| Vec::from_iter(positions.iter().map(|at| &swaps[*at]));
        let trial = |flipped: &[usize], asked: &[usize]| {
            let all = hashes(&self.evaluate(&at(flipped)));
            asked.iter().map(|part| all[*part]).collect()
        };
        let mut parts_of_swap = vec![Vec::new(); swaps.len()];
        for (part, culprits) in search::culprits(&into_unit, &self.planned_hashes, trial).into_iter().enumerate() {
            culprits.into_iter().for_each(|swap| parts_of_swap[swap].push(part));
        }
        let mut found = Vec::from_iter(swaps.iter().map(|_| Vec::new()));
        for batch in batches_without_common_parts(&into_unit, &parts_of_swap, self.planned.len()) {
            let mut altered = self.altered_by_position(&at(&batch));
            let mut is_as_searched = true;
            for &swap in &batch {
                found[swap].extend(parts_of_swap[swap].iter().filter_map(|part| altered.remove(part)));
                is_as_searched &= found[swap].len() == parts_of_swap[swap].len();
            }
            // Some of these swaps act on each other, as the condition and a result of one `?:` do.
            if !is_as_searched || !altered.is_empty() {
                batch.into_iter().for_each(|swap| found[swap] = self.altered(&[&swaps[swap]]));
            }
        }
        found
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
        let sides = self.planned.iter().zip(now).enumerate().filter(|(at, _)| is_altered[*at]);
        sides.map(|(at, ((part, old), (_, new)))| (at, AlteredPart { part: *part, old: old.clone(), new })).collect()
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

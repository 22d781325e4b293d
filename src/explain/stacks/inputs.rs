//! Turns other outputs of the stacks that are read into other inputs of the stack that reads them.

use super::Stack;
use super::exports::{compare, otherwise};
use super::links::{Channel, Links, holds};
use super::trial::OtherInputs;
use crate::base::address::Str;
use crate::base::compare::{Fingerprint, Formulas, Verdict};
use crate::base::providers::RemoteState;
use crate::base::value::Value;
use crate::base::value::convert::as_literal;
use crate::eval::terragrunt::{Unit, UnitInputs};
use crate::input::plan::Plan;

/// Another value for one output of one link, which it holds the position of. Null removes the output.
pub type Swap<'a> = (usize, &'a Str, Value);

pub struct Feeder<'a> {
    pub stack: &'a Stack<'a>,
    pub plan: &'a Plan,
    pub links: &'a Links,
}

#[derive(Default)]
pub struct Fed {
    pub supposed: OtherInputs,
    /// How many of the variables have in the plan just what the unit gives them, and how many something else.
    pub confirmed: usize,
    pub contradicted: usize,
}

impl Feeder<'_> {
    pub fn feed(&self, swaps: &[Swap]) -> Fed {
        let outputs = |at: usize, seen: &Value| {
            let own =
                swaps.iter().filter(|swap| swap.0 == at).map(|(_, name, value)| (Str::clone(name), value.clone()));
            let all = Value::object(seen.unmarked().entries().iter().cloned().chain(own));
            let is_swapped = swaps.iter().any(|swap| swap.0 == at);
            if is_swapped {
                Value::object(all.entries().iter().filter(|it| !it.1.is_null()).cloned())
            } else {
                seen.clone()
            }
        };
        let mut fed = Fed::default();
        for (at, name, value) in swaps {
            let link = &self.links.all[*at];
            match link.channel {
                Channel::RemoteState(position) => {
                    fed.supposed
                        .reads
                        .entry(position)
                        .or_insert_with(|| Value::object([(RemoteState::OUTPUTS.into(), outputs(*at, &link.seen))]));
                }
                Channel::Object(position, _) => {
                    let attribute = name.rsplit('.').next().unwrap_or_default();
                    let read = fed.supposed.reads.entry(position).or_default();
                    *read = Value::object(read.entries().iter().cloned().chain([(attribute.into(), value.clone())]));
                }
                Channel::Variables => drop(self.open_holders(link.seen.field(name), &mut fed)),
                Channel::Dependency(..) => {}
            }
        }
        if swaps.iter().any(|swap| matches!(self.links.all[swap.0].channel, Channel::Dependency(..)))
            && let Some((was, now)) = self.links.unit.as_ref().zip(self.links.evaluate(self.stack, &outputs))
        {
            self.compare_units(was, &now, swaps, &mut fed);
        }
        fed
    }

    fn compare_units(&self, was: &Unit, now: &Unit, swaps: &[Swap], fed: &mut Fed) {
        let mut formulas = Formulas::default();
        for (name, planned) in self.plan.variables.entries() {
            let [old, new] =
                [was, now].map(|unit| unit.inputs.known.get(name).map(|it| UnitInputs::as_planned(it, planned)));
            let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
            if !formulas.read_alike(&old, &new) {
                match compare(&old, planned) {
                    Verdict::Same => fed.confirmed += 1,
                    Verdict::Different => fed.contradicted += 1,
                    Verdict::Open => {}
                }
                fed.supposed.variables.insert(name.clone(), as_literal(&formulas.overlay(planned, &old, &new)));
            }
        }
        let [old, new] = [was, now].map(|unit| Value::tuple(unit.inputs.unread.clone()));
        if !formulas.read_alike(&old, &new) {
            let holders =
                swaps.iter().map(|(at, name, _)| self.open_holders(self.links.all[*at].seen.field(name), fed));
            if holders.sum::<usize>() == 0 {
                self.links.unaccounted(self.plan).for_each(|(name, _)| open(name, fed));
            }
        }
        let [old_state, new_state] = [was, now].map(|unit| unit.backend.clone().unwrap_or_default().1);
        let blocks = [
            ("generate", &was.settings, &now.settings),
            ("terraform.source", &was.source, &now.source),
            ("remote_state", &old_state, &new_state),
        ];
        let altered = blocks.into_iter().filter(|(_, old, new)| !formulas.read_alike(old, new));
        fed.supposed.altered_blocks = altered.map(|(name, ..)| name).collect();
    }

    /// Puts a hole in each variable that holds the output for no reason that we know, and counts them.
    fn open_holders(&self, output: &Value, fed: &mut Fed) -> usize {
        let holders = self.links.unaccounted(self.plan).filter(|(_, value)| holds(value, output));
        holders.map(|(name, _)| open(name, fed)).count()
    }

    /// With something else than the planned value wherever a variable has a hole. It shows where a new value would go.
    pub fn sampled(&self, mut supposed: OtherInputs) -> OtherInputs {
        supposed.variables.iter_mut().for_each(|(name, it)| *it = otherwise(it, self.plan.variables.field(name)));
        OtherInputs { is_sampled: true, ..supposed }
    }
}

fn open(variable: &Str, fed: &mut Fed) {
    fed.supposed.variables.insert(variable.clone(), Fingerprint::of(variable).hole());
}

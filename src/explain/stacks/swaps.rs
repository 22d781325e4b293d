//! Turns other values for the outputs that a stack reads into the overrides of a trial.
//!
//! An output that comes through a remote state overrides that data source. For one that comes through a `dependency`,
//! the Terragrunt unit is evaluated again, and each of its `inputs` that comes out otherwise overrides a variable.

use super::link::{Channel, Links, Swap, holds, swaps_by_link, with_swaps};
use super::stack::Stack;
use super::unit_trials::{AlteredPart, UnitPart, UnitTrials};
use crate::base::address::Str;
use crate::base::compare::{Fingerprint, Formulas, Verdict};
use crate::base::providers::RemoteState;
use crate::base::threads;
use crate::base::value::Value;
use crate::base::value::convert::as_literal;
use crate::eval::terragrunt::Unit;
use crate::eval::trial::TrialOverrides;
use crate::input::plan::Plan;

/// What some swaps do to the inputs of a stack.
#[derive(Default)]
pub struct SwappedInputs {
    pub overrides: TrialOverrides,
    /// Terragrunt's blocks that would differ, such as `generate`. No trial can show what that does.
    pub altered_blocks: Vec<&'static str>,
    /// Some overridden variable has in the plan just the value that we work out from the unit's files.
    pub plan_confirms: bool,
    /// Some has another, so the unit was not planned with the outputs that we take it to have read.
    pub plan_contradicts: bool,
    /// Some input reads too many outputs for this swap to get trials of its own.
    pub is_past_limit: bool,
}

impl SwappedInputs {
    pub fn new(stack: &Stack, plan: &Plan, links: &Links, swaps: &[Swap]) -> SwappedInputs {
        let altered = UnitTrials::new(stack, plan, links).altered(&Vec::from_iter(swaps));
        SwappedInputs::with_unit(plan, links, swaps, altered)
    }

    /// What each swap does alone.
    pub fn of_each(stack: &Stack, plan: &Plan, links: &Links, swaps: &[Swap]) -> Vec<SwappedInputs> {
        let altered = UnitTrials::new(stack, plan, links).altered_by_each(swaps);
        let of_one = |(swap, altered)| SwappedInputs::with_unit(plan, links, std::slice::from_ref(swap), altered);
        threads::each_if_long(swaps.len().pow(2), swaps.iter().zip(altered).collect(), of_one)
    }

    /// `altered` is what the swaps do to the stack's Terragrunt unit.
    fn with_unit(plan: &Plan, links: &Links, swaps: &[Swap], altered: Vec<AlteredPart>) -> SwappedInputs {
        let mut inputs = SwappedInputs::default();
        let mut has_dependency = false;
        for (link, swaps) in swaps_by_link(swaps).iter().map(|(at, swaps)| (&links.all[*at], swaps)) {
            match link.channel {
                Channel::RemoteState { read } => {
                    // Several links share the data source if it is not clear which stack it reads.
                    let result = inputs.overrides.reads.entry(read).or_default();
                    let outputs = with_swaps(result.get(RemoteState::OUTPUTS).unwrap_or(&link.seen), swaps);
                    *result = Value::object([(RemoteState::OUTPUTS.into(), outputs)]);
                }
                Channel::Object { read, .. } => {
                    let attribute =
                        |swap: &&Swap| (swap.output.rsplit('.').next().unwrap_or_default().into(), swap.value.clone());
                    let result = inputs.overrides.reads.entry(read).or_default();
                    *result = Value::object(result.entries().iter().cloned().chain(swaps.iter().map(attribute)));
                }
                Channel::Variables => inputs.make_unknown(swaps.iter().flat_map(|swap| holders(plan, links, swap))),
                Channel::Dependency { .. } => has_dependency = true,
            }
        }
        if has_dependency && let Some(unit) = &links.unit {
            inputs.add_altered_parts(plan, &altered);
            inputs.find_mocks_by_text(plan, links, unit, swaps);
            if altered.iter().any(|it| matches!(it.part, UnitPart::UnreadInputs)) {
                // An output goes into inputs whose names we cannot work out. Unless a value gives it away, any may have
                // it.
                let mut variables: Vec<&Str> = swaps.iter().flat_map(|swap| holders(plan, links, swap)).collect();
                if variables.is_empty() {
                    variables.extend(links.unaccounted_variables(plan).map(|(name, _)| name));
                }
                inputs.make_unknown(variables);
            }
        }
        inputs
    }

    pub fn is_empty(&self) -> bool {
        self.overrides.variables.is_empty() && self.overrides.reads.is_empty() && self.altered_blocks.is_empty()
    }

    fn add_altered_parts(&mut self, plan: &Plan, altered: &[AlteredPart]) {
        let mut formulas = Formulas::default();
        for AlteredPart { part, old, new, is_as_planned } in altered {
            self.plan_confirms |= *is_as_planned == Verdict::Same;
            self.plan_contradicts |= *is_as_planned == Verdict::Different;
            self.is_past_limit |= new.is_none();
            match *part {
                UnitPart::Input(at) => match (&plan.variables.entries()[at], new) {
                    ((name, planned), Some(new)) => {
                        self.overrides.variables.insert(name.clone(), as_literal(&formulas.overlay(planned, old, new)));
                    }
                    ((name, _), None) => self.make_unknown([name]),
                },
                UnitPart::Block(name) => self.altered_blocks.push(name),
                UnitPart::UnreadInputs => {}
            }
        }
    }

    /// An input cannot be worked out if it also reads an output that has no mock, and the other unit is not in the run.
    /// The mock's text in the planned variable gives it away all the same.
    fn find_mocks_by_text(&mut self, plan: &Plan, links: &Links, unit: &Unit, swaps: &[Swap]) {
        let mut variables = Vec::new();
        for swap in swaps.iter().filter(|swap| !links.all[swap.link].is_sure) {
            let mocks = &links.all[swap.link].stand_ins;
            // `mock` is in any variable that has `https://mock.test`, and then tells nothing.
            let own = mocks.field(swap.output);
            let longer = Vec::from_iter(mocks.children().filter(|other| holds(other, own) && !holds(own, other)));
            let is_told = |name: &&Str| {
                unit.inputs.known.contains_key(*name) && !longer.iter().any(|it| holds(plan.variables.field(name), it))
            };
            variables.extend(holders(plan, links, swap).into_iter().filter(is_told));
        }
        self.plan_confirms |= !variables.is_empty();
        self.make_unknown(variables);
    }

    fn make_unknown<'v>(&mut self, variables: impl IntoIterator<Item = &'v Str>) {
        self.overrides.variables.extend(variables.into_iter().map(|name| (name.clone(), Fingerprint::of(name).hole())));
    }
}

/// The variables that hold the old value of a swapped output, for no reason that the unit shows.
fn holders<'p>(plan: &'p Plan, links: &Links, swap: &Swap) -> Vec<&'p Str> {
    let old = links.all[swap.link].seen.field(swap.output);
    links.unaccounted_variables(plan).filter(|(_, value)| holds(value, old)).map(|(name, _)| name).collect()
}

//! What the outputs will be, for the stacks that read them.

use foldhash::HashSet;

use super::forecaster::Forecaster;
use super::level::Level;
use crate::base::value::Value;
use crate::input::plan::Owner;

/// The value that an output is expected to have. It may hold secrets and made-up values, so it is never shown.
#[derive(Clone, Default)]
pub struct Prospect {
    /// With a hole wherever it is not certain.
    pub sure: Value,
    /// With what is expected in the holes, and a made-up value for whatever is expected to be new.
    pub sampled: Value,
    /// It is certain to change, although its value is not known.
    pub is_new: bool,
}

impl Prospect {
    pub fn of(value: &Value) -> Prospect {
        Prospect { sure: value.clone(), sampled: value.clone(), is_new: false }
    }
}

impl Forecaster<'_> {
    /// In the order of the plan's outputs.
    pub fn prospects(&mut self) -> Vec<Prospect> {
        let (outputs, trusts_source) = (&self.inputs.plan.outputs, self.trusts_source);
        let new = self.forecasts.unknowns.iter().filter(|(_, forecast)| forecast.certain && !forecast.is_same());
        let owners = new.map(|(id, _)| self.inputs.plan.site(*id).owner);
        let new: HashSet<Owner> = owners.filter(|owner| matches!(owner, Owner::Output(_))).collect();
        let mut at = |level, index: usize| match self.object(level, Owner::Output(index)) {
            Some(object) if trusts_source || level == Level::Sampled => object.arguments.clone(),
            _ => outputs[index].after.clone(),
        };
        let prospect = |index| Prospect {
            sure: at(Level::Certain, index),
            sampled: at(Level::Sampled, index),
            is_new: new.contains(&Owner::Output(index)),
        };
        (0..outputs.len()).map(prospect).collect()
    }
}

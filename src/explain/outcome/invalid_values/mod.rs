//! Finds the values that a provider or a condition will refuse once they are known.

use crate::base::value::ChangeId;
use crate::eval::Context;
use crate::explain::forecast::Forecasts;
use crate::explain::trace::Assignments;
use crate::redact::Secrets;

pub struct OutcomeInputs<'a> {
    pub context: Context<'a>,
    pub assignments: &'a Assignments,
    pub forecasts: &'a Forecasts,
    pub secrets: &'a Secrets,
    /// The source is what was planned, as far as we can tell.
    pub trusts_source: bool,
}

#[derive(Debug)]
pub struct InvalidValue {
    /// The step that fails.
    pub change: ChangeId,
    pub certain: bool,
    /// The object is made before the step fails, as with a postcondition.
    pub fails_afterwards: bool,
}

pub fn find(_inputs: &OutcomeInputs) -> Vec<InvalidValue> {
    Vec::new()
}

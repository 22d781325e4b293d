//! What the search for invalid values reads.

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

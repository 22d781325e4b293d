//! Whether each unknown value will really change.
//!
//! The configuration is evaluated again with every hole filled by what it is expected to be, and the result
//! is compared with the old value. That happens at up to four [levels](level::Level), each assuming more than
//! the last. The first that settles the question decides how sure the forecast is.

mod expectations;
mod expected;
mod files;
mod fill;
mod forecaster;
mod identity;
mod inputs;
mod level;
mod model;
mod names;
mod needless;
mod object;
mod outputs;
mod provider;
mod reads;
mod reasons;
mod settings;

pub use model::{Forecast, ForecastOutcome, ForecastReason, Forecasts};
pub use names::sample_like;
pub use outputs::Prospect;

use crate::base::threads;
use crate::eval::{Context, Evaluator, Files};
use crate::explain::trace::{Assignments, Unknown};
use crate::redact::Secrets;
use expectations::ExpectedObjects;
use forecaster::Forecaster;
use inputs::ForecastInputs;
use level::Level;

/// Nothing is certain unless `trusts_source`: the source is what was planned, as far as we can tell. `base` has the
/// files of the previous version, which show whether a file that is read or a provider's block was edited.
pub fn forecast(
    context: Context,
    base: Option<&dyn Files>,
    assignments: &Assignments,
    unknowns: &[Unknown],
    secrets: &Secrets,
    trusts_source: bool,
) -> (Forecasts, Vec<Prospect>) {
    let plan = context.inventory.plan;
    let has_history = plan.changes.iter().chain(&plan.drift).any(|change| !change.before.is_null())
        || plan.outputs.iter().any(|output| !output.before.is_null());
    if !has_history {
        let planned = plan.outputs.iter().map(|it| Prospect::of(&it.after));
        return (Forecasts::default(), planned.collect());
    }
    let inputs = ForecastInputs::new(context, base, assignments);
    let of_part = |changes: std::ops::Range<usize>| {
        let objects = Level::ALL.map(|level| ExpectedObjects::new(&inputs, level));
        let levels = objects.each_ref().map(|objects| (objects, Evaluator::supposing(context, objects)));
        let (forecasts, own) = (Forecasts::default(), plan.unknowns_of(&changes));
        let mut forecaster = Forecaster { inputs: &inputs, unknowns, trusts_source, levels, own, forecasts };
        forecaster.add_unknowns();
        forecaster.add_changes(changes.clone());
        forecaster.add_needless(changes.clone());
        forecaster.add_reasons();
        forecaster.add_expected(context, secrets);
        let prospects = if changes.end == plan.changes.len() { forecaster.prospects() } else { Vec::new() };
        (forecaster.forecasts, prospects)
    };
    let (mut all, mut prospects) = (Forecasts::default(), Vec::new());
    for (part, of_outputs) in threads::in_parts(plan.changes.len(), of_part) {
        all.unknowns.extend(part.unknowns);
        all.changes.extend(part.changes);
        all.needless.extend(part.needless);
        all.expected.extend(part.expected);
        all.respelled.extend(part.respelled);
        prospects.extend(of_outputs);
    }
    needless::drop_attached(&mut all.needless, plan, unknowns);
    (all, prospects)
}

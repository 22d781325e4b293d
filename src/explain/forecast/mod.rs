//! Whether each unknown value will really change.
//!
//! ```hcl
//! resource "terraform_data" "a" { input = { name = "web", size = 2 } }    # size was 1
//! resource "terraform_data" "b" { triggers_replace = terraform_data.a.output.name }
//! ```
//!
//! The plan replaces `b`, because all of `a.output` is unknown. We know that `output` repeats `input`, so we evaluate
//! `triggers_replace` again with that in the hole, get `"web"`, and compare it with the old value. The [`Forecast`] is
//! `Same`, and the replacement is needless. This is tried at up to four [levels](level::Level), each of which assumes
//! more than the last. The first that gives an answer decides how sure the forecast is.
//!
//! | Step | Files |
//! |---|---|
//! | Ask each level about each value and change | `forecaster`, then `needless`, `reasons`, `previews` and `outputs` |
//! | Make references yield expected values | `expected_objects` |
//! | Work out the arguments of one resource, and compare them | `object`, with `fill` |
//! | Work out what its provider will set | `provider_values`, with `id_patterns` and `id_from_identity` |
//! | Gather what all levels share | `inputs`, with `provider_settings`, `pending_writes` and `unchanged_files` |
//!
//! Most new forecasts need only a fact in `base/providers/`. A rule that holds for any provider goes in
//! `provider_values`, at the level that says how sure it is. If it is a new kind of reason, add that to
//! [`ForecastReason`] and word it in `report/words/forecasts.rs`.

mod certain;
mod expected_objects;
mod fill;
mod forecaster;
mod id_from_identity;
mod id_patterns;
mod inputs;
mod level;
mod limits;
mod model;
mod needless;
mod object;
mod outputs;
mod pending_writes;
mod previews;
mod provider_settings;
mod provider_values;
mod reasons;
#[cfg(test)]
mod tests;
mod unchanged_files;

pub use certain::certain_shapes;
pub use id_patterns::sample_like;
pub use model::{Forecast, ForecastOutcome, ForecastReason, Forecasts};
pub use outputs::Prospect;

use crate::base::threads;
use crate::eval::{Context, Evaluator, Files};
use crate::explain::trace::{Assignments, Unknown};
use crate::redact::Secrets;
use expected_objects::ExpectedObjects;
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
    let has_old_values = plan.changes.iter().chain(&plan.drift).any(|change| !change.before.is_null())
        || plan.outputs.iter().any(|output| !output.before.is_null());
    if !has_old_values {
        let planned = plan.outputs.iter().map(|it| Prospect::of(&it.after));
        return (Forecasts::default(), planned.collect());
    }
    let inputs = ForecastInputs::new(context, base, assignments, unknowns);
    let of_part = |changes: std::ops::Range<usize>| {
        let known = Default::default();
        let objects = Level::ALL.map(|level| ExpectedObjects::new(&inputs, level, &known));
        let levels = objects.each_ref().map(|objects| (objects, Evaluator::supposing(context, objects)));
        let (forecasts, unknown_range) = (Forecasts::default(), plan.unknowns_of(&changes));
        let mut forecaster = Forecaster { inputs: &inputs, unknowns, trusts_source, levels, unknown_range, forecasts };
        forecaster.add_unknowns();
        forecaster.add_changes(changes.clone());
        forecaster.add_needless(changes.clone());
        forecaster.add_reasons();
        forecaster.add_previews(context, secrets);
        // The outputs go with the last part.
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

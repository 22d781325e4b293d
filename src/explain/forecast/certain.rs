//! What is certain of each unknown value, for a plan that others will judge.

use std::ops::Range;

use super::expected_objects::ExpectedObjects;
use super::inputs::ForecastInputs;
use super::level::Level;
use crate::base::address::Step;
use crate::base::providers::Fact;
use crate::base::providers::conventions::IDENTITIES;
use crate::base::threads;
use crate::base::value::{UnknownId, Value};
use crate::eval::{Context, Evaluator};
use crate::explain::trace::{Assignment, Assignments, Previews};
use crate::input::plan::Owner;

/// By [`UnknownId`]: its shape, with each hole filled whose value is certain. Of what a provider sets, only
/// identifiers, copies and computed documents have one.
pub fn certain_shapes(context: Context, assignments: &Assignments) -> Vec<Option<Value>> {
    let plan = context.inventory.plan;
    let inputs = ForecastInputs::new(context, None, assignments, &[]);
    let of_part = |changes: Range<usize>| {
        let known = Default::default();
        let objects = ExpectedObjects::new(&inputs, Level::Certain, &known);
        let (mut evaluator, mut previews) = (Evaluator::supposing(context, &objects), Previews::new(plan, assignments));
        previews.keeps_identifiers = true;
        let shape = |id: UnknownId| {
            let site = plan.site(id);
            let is_forecast = matches!(site.owner, Owner::Change(_) | Owner::Output(_));
            let mut object = || if is_forecast { objects.get(&mut evaluator, site.owner) } else { None };
            let value = match (&assignments.unknowns[id.0], &*site.path) {
                _ if assignments.uncounted.contains(&id) => return None,
                (Assignment::Written(expression), _) => {
                    let expected = object().and_then(|object| object.filled.written.get(&id).cloned());
                    match expected {
                        _ if expression.shared => Value::derived([&expression.value]),
                        Some(expected) if !expected.is_null() => expected.marked(expression.value.mark()),
                        _ => expression.value.clone(),
                    }
                }
                (Assignment::Provider { .. }, [Step::Key(name)]) => {
                    let is_given =
                        |fact| IDENTITIES.contains(&&**name) || matches!(fact, Fact::Copies(_) | Fact::Computed(_));
                    inputs.knowledge(site.owner).derivations(name).any(is_given).then_some(())?;
                    object()?.attribute(name)?
                }
                _ => return None,
            };
            previews.of_certain(id, &value)
        };
        Vec::from_iter(plan.unknowns_of(&changes).map(UnknownId).map(shape))
    };
    threads::joined(threads::in_parts(plan.changes.len(), of_part))
}

//! Finds the values that a provider or a condition will refuse once they are known.
//!
//! ```hcl
//! resource "random_id" "a"   { byte_length = 4 }
//! resource "example_lb" "b"  { name = "payments-preview-refunds-${random_id.a.hex}" }
//! ```
//!
//! The plan passes, since `name` is unknown. But `hex` has 8 characters, so `name` will have 33. If a row in
//! `base/providers/` allows only 32, `example_lb.b` gets an [`InvalidValue`].
//!
//! | Step | File |
//! |---|---|
//! | The bounds of each unknown value of the plan | `unknown_bounds` |
//! | Arguments against their rules | `arguments`, and `json` for its syntax |
//! | Preconditions, postconditions and validations | `conditions` |
//! | The steps that a variable or an output keeps from starting | `stopped` |

mod arguments;
mod conditions;
mod inputs;
mod json;
mod limits;
mod model;
mod stopped;
#[cfg(test)]
mod tests;
mod unknown_bounds;

pub use inputs::OutcomeInputs;
pub use model::{ConditionKind, Flaw, InvalidValue, JsonFault, ValueProblem};

use crate::base::threads;

/// In the order of the plan, one for each step at most.
pub fn find(inputs: &OutcomeInputs) -> Vec<InvalidValue> {
    if inputs.context.inventory.plan.errored {
        return Vec::new();
    }
    let (mut found, length) = (conditions::find(inputs), inputs.context.inventory.plan.changes.len());
    found.extend(threads::joined(threads::in_parts(length, |part| arguments::find(inputs, part))));
    found.sort_by_key(|value| (value.change, !value.certain, value.fails_afterwards));
    found.dedup_by_key(|value| value.change);
    found
}

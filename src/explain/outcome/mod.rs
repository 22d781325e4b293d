//! What the apply will do that the plan does not show: objects that it deletes on the side, and steps that will fail.
//!
//! ```hcl
//! resource "kubernetes_namespace_v1" "shop" { ... }                            # is replaced, and keeps its name
//! resource "kubernetes_secret_v1" "db" { metadata { namespace = "shop" } }     # has no change in the plan
//! ```
//!
//! The secret gets a [`SideEffect`]: it is deleted with its namespace. Objects are matched by their values, since a
//! literal leaves no reference. A general rule says "expected", and a row in `base/providers/` makes that certain.
//!
//! | Question | File |
//! |---|---|
//! | Will a value or a condition be refused once it is known? | `invalid_values/` |
//! | Is a name, a port or a range taken? Does a destroy remove what another resource has? | `names` |
//! | Is a delete refused, or does it take other objects along? | `deletes`, `children` |
//! | Does a list remove a member that another resource manages? | `members` |
//! | What does a failure leave undone? | `undone` |

mod children;
mod deletes;
mod invalid_values;
mod limits;
mod members;
mod model;
mod names;
mod predictions;
#[cfg(test)]
mod tests;
mod undone;

pub use invalid_values::{
    ConditionKind, Flaw, InvalidValue, JsonFault, OutcomeInputs, ValueProblem, find as invalid_values,
};
pub use model::{
    FailureReason, Harm, LastingRemedy, NameHolder, NamedObject, Outcomes, SideEffect, SideEffectReason, StepFailure,
    UnmanagedLoss,
};

use super::objects::RunObjects;
use crate::redact::Secrets;
use predictions::Predictions;

/// The outcomes of each stack. `invalid` has the invalid values of each.
pub fn predict<'a>(
    objects: &'a RunObjects<'a>,
    invalid: Vec<Vec<InvalidValue>>,
    secrets: &'a Secrets,
) -> Vec<Outcomes> {
    let mut found = Predictions::new(objects.stacks.len(), secrets);
    for (stack, values) in invalid.into_iter().enumerate() {
        for value in values {
            found.fail(objects.get(stack, value.change), value.certain, FailureReason::InvalidValue(value));
        }
    }
    // An object whose destroy never happens takes nothing along, so failures come first.
    deletes::find_protected(objects, &mut found);
    names::find(objects, &mut found);
    members::find(objects, &mut found);
    children::find(objects, &mut found);
    deletes::find_unmanaged(objects, &mut found);
    found.finish(objects)
}

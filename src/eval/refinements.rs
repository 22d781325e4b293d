//! For [`Pass::Refined`]: what Terraform knows of a value that it calls unknown.

use std::sync::Arc;

use super::iterate::unordered_members;
use super::{Evaluator, Pass};
use crate::value::{Hole, Hop, Value};

/// Stands on the route of a hole that is not null.
const NOT_NULL: &str = "not null";
/// The result of any other function is never null.
const MAY_GIVE_NULL: [&str; 14] = [
    "lookup",
    "element",
    "one",
    "jsondecode",
    "yamldecode",
    "tostring",
    "tonumber",
    "tobool",
    "tolist",
    "tomap",
    "toset",
    "sensitive",
    "nonsensitive",
    "ephemeralasnull",
];

pub(super) fn of_call(name: &str, arguments: &[Value], result: Value) -> Value {
    match (name, arguments) {
        _ if result.as_hole().is_none() || MAY_GIVE_NULL.contains(&name) => result,
        // Terraform has bounds for the length of a set, and this is the upper one.
        ("length", [set]) if let Some(members) = unordered_members(set) => members.len().into(),
        ("length", [set]) if !set.unmarked().items().is_empty() => set.unmarked().items().len().into(),
        _ => result.routed(&Arc::new(Hop { name: NOT_NULL.into(), location: None })),
    }
}

impl Evaluator<'_> {
    /// Whether one operand is null, and the other a hole that cannot be.
    pub(super) fn is_refined_against_null(&self, [left, right]: &[Value; 2]) -> bool {
        self.pass == Pass::Refined
            && (left.is_null() && self.is_never_null(right, 0) || right.is_null() && self.is_never_null(left, 0))
    }

    fn is_never_null(&self, value: &Value, depth: usize) -> bool {
        const MAX_DEPTH: usize = 8;
        let Value::Hole(hole) = value.unmarked() else { return !value.is_null() };
        let mut route = std::iter::successors(Some(&**hole), |hole| {
            if let Hole::Routed(_, inner) | Hole::Computed(_, inner) = hole { Some(&**inner) } else { None }
        });
        let plan = self.context.inventory.plan;
        route.any(|hole| match hole {
            Hole::Routed(hop, _) => &*hop.name == NOT_NULL,
            Hole::Converted(inner, _) if depth < MAX_DEPTH => self.is_never_null(inner, depth + 1),
            Hole::Choice { candidates, .. } if depth < MAX_DEPTH => {
                candidates.iter().all(|one| self.is_never_null(one, depth + 1))
            }
            Hole::Unknown { id, .. } => match (plan.resource(plan.site(*id).owner), &*plan.site(*id).path) {
                (Some(change), [step]) => step.as_key().is_some_and(|name| change.knowledge().is_refined(name)),
                _ => false,
            },
            _ => false,
        })
    }
}

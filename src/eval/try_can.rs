//! `try` and `can`, which must tell what fails now from what may yet fail during the apply.

use super::Evaluator;
use super::frame::Frame;
use super::limits::MAX_FAILURE_SEARCH;
use crate::base::value::{Failure, Formula, Hole, Outcome, Value};
use crate::input::config::Expr;

impl Evaluator<'_> {
    pub(super) fn can(&mut self, expr: &Expr, frame: &mut Frame) -> Value {
        match self.eval(expr, frame) {
            Ok(value) if self.is_in_doubt(&value) => {
                self.lost_by("can()", Value::derived([&value]).computed_by(|| Formula::function("can", [value])))
            }
            result => result.is_ok().into(),
        }
    }

    pub(super) fn first_success(&mut self, alternatives: &[Expr], frame: &mut Frame) -> Outcome {
        let mut candidates = Vec::new();
        for expr in alternatives {
            let Ok(value) = self.eval(expr, frame) else { continue };
            let is_final = !self.is_in_doubt(&value);
            candidates.push(value);
            if is_final {
                break;
            }
        }
        let formula = || Formula::function("try", candidates.clone());
        match &candidates[..] {
            [] => Err(Failure),
            // Terraform may know the type of an unknown value, and so that it lacks a member.
            [first, _, ..]
                if self.pass.is_coarse()
                    && self.hypothesis.is_some()
                    && may_fail(first, &mut { MAX_FAILURE_SEARCH }) =>
            {
                Ok(Value::choice(Value::NULL, candidates.clone()).computed_by(formula))
            }
            _ if self.pass.is_coarse() && candidates[0].has_hole() => {
                let lost = Value::derived(&candidates[..1]);
                Ok(if candidates[0].as_hole().is_some() { lost } else { self.lost_by("try()", lost) })
            }
            [only] => Ok(only.clone()),
            [_, fallbacks @ ..] if !fallbacks.iter().any(Value::has_hole) => {
                Ok(Value::derived(&candidates).computed_by(formula))
            }
            _ => Ok(Value::choice(Value::NULL, candidates.clone()).computed_by(formula)),
        }
    }

    /// Whether an expression that gave this value may fail all the same, once its holes are filled.
    fn is_in_doubt(&self, value: &Value) -> bool {
        match value.unmarked() {
            _ if self.pass.is_coarse() => value.has_hole(),
            _ => may_fail(value, &mut { MAX_FAILURE_SEARCH }),
        }
    }
}

/// Looks for anything computed from a hole, or that we could not work out.
fn may_fail(value: &Value, budget: &mut u32) -> bool {
    crate::base::stack::grow_if_low!(may_fail(value, budget));
    *budget = budget.saturating_sub(1);
    match value.unmarked() {
        _ if !value.has_hole() => false,
        _ if *budget == 0 => true,
        Value::Hole(hole) => match &**hole {
            Hole::Computed(_, inner) | Hole::Beside(_, inner) => may_fail(&Value::Hole(inner.clone()), budget),
            // A part of what we cannot see keeps the route of the whole.
            Hole::Routed(..) if is_part_of_opaque(hole.core()) => true,
            // What comes by name was evaluated outside this `try`.
            Hole::Unknown { .. } | Hole::Changed(..) | Hole::Impure(_) | Hole::Routed(..) => false,
            Hole::Template(parts) | Hole::Unordered(parts) | Hole::Replaced(parts) => {
                parts.iter().any(|part| may_fail(part, budget))
            }
            Hole::Encoded(_, inner) | Hole::Block(inner) => may_fail(inner, budget),
            Hole::Derived(_)
            | Hole::Keyed(_)
            | Hole::Gap(_)
            | Hole::Part(..)
            | Hole::Converted(..)
            | Hole::Opaque { .. }
            | Hole::Choice { .. } => true,
        },
        collection => collection.children().filter(|child| child.has_hole()).any(|child| may_fail(child, budget)),
    }
}

fn is_part_of_opaque(hole: &Hole) -> bool {
    match hole {
        Hole::Opaque { guessed, .. } => *guessed,
        Hole::Part(whole, _) => matches!(whole.as_hole(), Some(Hole::Opaque { .. })),
        _ => false,
    }
}

//! Operators, over values that may hold holes and marks.

use crate::config::Operator;
use crate::value::{Outcome, Value};

pub fn binary(_operator: Operator, left: &Value, right: &Value) -> Outcome {
    Ok(Value::unseen("operator", &[left.clone(), right.clone()]))
}

pub fn not(operand: &Value) -> Outcome {
    Ok(Value::unseen("operator", std::slice::from_ref(operand)))
}

pub fn negate(operand: &Value) -> Outcome {
    Ok(Value::unseen("operator", std::slice::from_ref(operand)))
}

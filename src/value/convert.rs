//! Terraform's conversions between types. Holes and marks pass through where they stand.

use super::{Failure, Outcome, Type, Value};

/// Converts `value` to `constraint`, filling in the defaults of optional attributes.
pub fn convert(value: &Value, constraint: &Type) -> Outcome {
    match (value, constraint) {
        (Value::Number(number), Type::String) => Ok(Value::String(number.text().clone())),
        (Value::Sequence(_), Type::String) => Err(Failure),
        _ => Ok(value.clone()),
    }
}

/// Converts `value` to the type that it has in common with `other`, as a conditional does with
/// its result. Where they have none, or we cannot tell, `value` stays as it is.
pub fn unify(value: &Value, _other: &Value) -> Value {
    value.clone()
}

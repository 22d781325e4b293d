//! Terraform's built-in functions, over values that may hold holes and marks.

use crate::value::{Outcome, Value};

/// Calls any function but those that need the evaluator: `try`, `can`, `file`, `templatefile`
/// and `templatestring`.
pub fn call(name: &str, arguments: &[Value]) -> Outcome {
    Ok(Value::unseen(&format!("{name}()"), arguments))
}

//! Operators, over values that may hold holes and marks.

use std::cmp::Ordering;

use crate::base::value::convert::{convert, is_too_large, is_unsettled_set, too_large};
use crate::base::value::{Failure, Formula, Hole, Mark, Number, ObjectKind, Outcome, SequenceKind, Type, Value};
use crate::input::config::Operator;

pub fn binary(operator: Operator, left: &Value, right: &Value) -> Outcome {
    let ordered = |test: fn(Ordering) -> bool| numeric(left, right, |a, b| Ok(a.compare(b).map(|o| test(o).into())));
    let computed = |operation: fn(&Number, &Number) -> Option<Number>| {
        numeric(left, right, |a, b| Ok(operation(a, b).map(Value::Number)))
    };
    match operator {
        Operator::Or => logical(true, left, right),
        Operator::And => logical(false, left, right),
        Operator::Equal => Ok(equals_openly(left, right)),
        Operator::NotEqual => not(&equals_openly(left, right)),
        Operator::Less => ordered(Ordering::is_lt),
        Operator::LessOrEqual => ordered(Ordering::is_le),
        Operator::Greater => ordered(Ordering::is_gt),
        Operator::GreaterOrEqual => ordered(Ordering::is_ge),
        Operator::Add => computed(Number::plus),
        Operator::Subtract => computed(Number::minus),
        Operator::Multiply => computed(Number::times),
        Operator::Modulo => computed(Number::remainder),
        Operator::Divide => numeric(left, right, |a, b| match a.is_zero() && b.is_zero() {
            true => Err(Failure),
            false => Ok(a.divided_by(b).map(Value::Number)),
        }),
    }
}

/// Whether a value that is not shown is set at all gives nothing away, so `var.token != ""` hides no branch.
fn equals_openly(left: &Value, right: &Value) -> Value {
    match equals(left, right) {
        result if result.mark() == Some(Mark::CompareOnly) && (left.is_empty() || right.is_empty()) => {
            result.unmarked().clone()
        }
        result => result,
    }
}

/// `a > b` has the formula of `b < a`.
pub fn formula(operator: Operator, mut operands: Vec<Value>) -> Formula {
    if matches!(operator, Operator::Greater | Operator::GreaterOrEqual) {
        operands.reverse();
    }
    let symbol = match operator {
        Operator::Or => "||",
        Operator::And => "&&",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::Less | Operator::Greater => "<",
        Operator::LessOrEqual | Operator::GreaterOrEqual => "<=",
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Modulo => "%",
    };
    Formula::operator(symbol, operands)
}

pub fn not(operand: &Value) -> Outcome {
    let operand = operand_of(operand, &Type::Bool)?;
    Ok(match operand.unmarked() {
        Value::Bool(flag) => Value::from(!flag).marked(operand.mark()),
        _ => Value::derived([&operand]),
    })
}

pub fn negate(operand: &Value) -> Outcome {
    let operand = operand_of(operand, &Type::Number)?;
    Ok(match operand.unmarked() {
        Value::Number(number) => Value::Number(number.negated()).marked(operand.mark()),
        _ => Value::derived([&operand]),
    })
}

fn operand_of(value: &Value, constraint: &Type) -> Outcome {
    if value.is_null() { Err(Failure) } else { convert(value, constraint) }
}

/// `||` and `&&`: an operand that is `decisive` settles the result, whatever the other is.
fn logical(decisive: bool, left: &Value, right: &Value) -> Outcome {
    let operands = [convert(left, &Type::Bool)?, convert(right, &Type::Bool)?];
    let result = if operands.iter().any(|operand| matches!(operand.unmarked(), Value::Bool(flag) if *flag == decisive))
    {
        Value::from(decisive)
    } else if operands.iter().any(Value::has_hole) {
        Value::derived(&operands)
    } else if operands.iter().any(Value::is_null) {
        // Terraform takes null for false in some places and fails in others.
        Value::unseen("null in a condition", &operands)
    } else {
        Value::from(!decisive)
    };
    Ok(result.marked(left.mark().max(right.mark())))
}

fn numeric(left: &Value, right: &Value, operation: impl Fn(&Number, &Number) -> Outcome<Option<Value>>) -> Outcome {
    let operands = [operand_of(left, &Type::Number)?, operand_of(right, &Type::Number)?];
    let (Value::Number(a), Value::Number(b)) = (operands[0].unmarked(), operands[1].unmarked()) else {
        return Ok(Value::derived(&operands));
    };
    let result = operation(a, b)?.unwrap_or_else(|| Value::unseen("inexact arithmetic", &[]));
    Ok(result.marked(left.mark().max(right.mark())))
}

/// Terraform's `==`: a bool, or a hole that depends on those parts that could decide it.
pub fn equals(left: &Value, right: &Value) -> Value {
    if let (Value::String(a), Value::String(b)) = (left, right) {
        return (a == b).into();
    }
    // Comparing with null need not look inside a collection.
    if left.is_null() || right.is_null() {
        return compare(left.unmarked(), right.unmarked()).marked(left.mark().max(right.mark()));
    }
    if is_too_large(left) || is_too_large(right) {
        return too_large(&[left.clone(), right.clone()]);
    }
    let ((left, left_mark), (right, right_mark)) = (left.unmarked_deep(), right.unmarked_deep());
    compare(&left, &right).marked(left_mark.max(right_mark))
}

fn compare(left: &Value, right: &Value) -> Value {
    let mut open = Vec::new();
    match may_be_equal(left, right, &mut open) {
        true if !open.is_empty() => Value::derived(&open),
        verdict => verdict.into(),
    }
}

/// False if they certainly differ. Whatever leaves the answer open is added to `open`.
fn may_be_equal(left: &Value, right: &Value, open: &mut Vec<Value>) -> bool {
    let (kinds_match, untyped, typed) = match (left, right) {
        (Value::Null(_), other) | (other, Value::Null(_)) if is_never_null(other) => return false,
        (Value::Hole(_), _) | (_, Value::Hole(_)) => {
            open.extend([left.clone(), right.clone()]);
            return true;
        }
        (Value::Number(a), Value::Number(b)) => {
            let order = a.compare(b);
            if order.is_none() {
                open.push(Value::unseen("inexact arithmetic", &[]));
            }
            return order.is_none_or(Ordering::is_eq);
        }
        (Value::Sequence(a), Value::Sequence(b)) if a.is_clone_of(b) && !left.has_hole() => return true,
        (Value::Object(a), Value::Object(b)) if a.is_clone_of(b) && !left.has_hole() => return true,
        (Value::Sequence(a), Value::Sequence(b)) => {
            let untyped = a.kind().is_open() || b.kind().is_open();
            (untyped || a.kind() == b.kind(), untyped, !untyped && a.kind() != SequenceKind::Tuple)
        }
        (Value::Object(a), Value::Object(b)) => {
            let untyped = a.kind() == ObjectKind::Untyped || b.kind() == ObjectKind::Untyped;
            (untyped || a.kind() == b.kind(), untyped, !untyped && a.kind() == ObjectKind::Map)
        }
        _ => return left.same(right),
    };
    if !kinds_match || left.is_empty() != right.is_empty() {
        return false;
    }
    if untyped {
        // A list never equals a tuple, nor a map an object, and plan JSON does not tell them apart.
        open.push(Value::unseen("the type of an attribute", &[]));
    }
    let sample = |empty: &Value| {
        empty.children_or_sample().next().filter(|one| one.children_or_sample().next().is_none()).cloned()
    };
    if typed && left.is_empty() && !sample(left).zip(sample(right)).is_some_and(|(a, b)| a.same(&b)) {
        // They are equal only if their members would have one type.
        open.push(Value::unseen("type of an empty collection", &[]));
    } else if is_unsettled_set(left) || is_unsettled_set(right) {
        open.extend([left.clone(), right.clone()]);
        return true;
    }
    left.items().len() == right.items().len()
        && left.entries().iter().map(|(key, _)| key).eq(right.entries().iter().map(|(key, _)| key))
        && left.children().zip(right.children()).all(|(a, b)| may_be_equal(a, b, open))
}

fn is_never_null(value: &Value) -> bool {
    match value.as_hole() {
        // A lone hole in a template may come from `tostring`, which passes null on.
        Some(Hole::Template(parts)) => parts.len() > 1,
        Some(Hole::Encoded(..) | Hole::Unordered(_)) => true,
        Some(_) => false,
        None => !value.is_null(),
    }
}

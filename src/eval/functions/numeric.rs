//! Functions on numbers.

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::arguments::{integer, list_of, members, number, require};
use super::limits::MAX_PARSED_DIGITS;
use super::{CallResult, NoResult};
use crate::base::value::{Number, Value};

/// Terraform refuses a longer range.
const MAX_RANGE: usize = 1024;

/// A float holds every integer below this.
const MAX_FLOAT_INTEGER: i64 = 1 << 53;

fn certain(number: Option<Number>) -> CallResult {
    number.map(Value::Number).ok_or(NoResult::Unsure)
}

pub fn abs(arguments: &[Value]) -> CallResult {
    let number = number(&arguments[0])?;
    Ok(Value::Number(if number.is_negative() { number.negated() } else { number }))
}

pub fn ceil(arguments: &[Value]) -> CallResult {
    certain(number(&arguments[0])?.ceil())
}

pub fn floor(arguments: &[Value]) -> CallResult {
    certain(number(&arguments[0])?.floor())
}

pub fn signum(arguments: &[Value]) -> CallResult {
    Ok(Value::Number(i128::from(integer(&arguments[0])?.signum()).into()))
}

pub fn extreme(arguments: &[Value], wanted: Ordering) -> CallResult {
    let mut best = number(&arguments[0])?;
    for argument in &arguments[1..] {
        let candidate = number(argument)?;
        if candidate.compare(&best).ok_or(NoResult::Unsure)? == wanted {
            best = candidate;
        }
    }
    Ok(Value::Number(best))
}

pub fn sum(arguments: &[Value]) -> CallResult {
    let mut numbers = members(&arguments[0])?.items.iter().map(number).collect::<CallResult<Vec<_>>>()?.into_iter();
    let first = numbers.next().ok_or(NoResult::Fails)?;
    certain(numbers.try_fold(first, |sum, number| sum.plus(&number)))
}

fn exact_integer(number: &Number) -> Option<i64> {
    if number.is_exact() { number.as_i64() } else { None }
}

pub fn pow(arguments: &[Value]) -> CallResult {
    let (base, exponent) = (number(&arguments[0])?, number(&arguments[1])?);
    let exact = || exact_integer(&base)?.checked_pow(exact_integer(&exponent)?.try_into().ok()?);
    match exact().filter(|power| (1 - MAX_FLOAT_INTEGER..MAX_FLOAT_INTEGER).contains(power)) {
        Some(power) => Ok(Value::Number(i128::from(power).into())),
        None => certain(Number::from_float(base.as_float().powf(exponent.as_float()))),
    }
}

pub fn log(arguments: &[Value]) -> CallResult {
    let (number, base) = (number(&arguments[0])?, number(&arguments[1])?);
    match (exact_integer(&number), exact_integer(&base)) {
        // Terraform's quotient of two logarithms is exact here, which the sizing of subnets relies on.
        (Some(power @ 1..=0x1_0000), Some(2)) if power.count_ones() == 1 => Ok((power.ilog2() as usize).into()),
        _ => certain(Number::from_float(number.as_float().log(base.as_float()))),
    }
}

pub fn parseint(arguments: &[Value]) -> CallResult {
    let (text, base) = (arguments[0].as_str().ok_or(NoResult::Fails)?, integer(&arguments[1])?);
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    require((2..=62).contains(&base) && !digits.is_empty())?;
    if digits.len() > MAX_PARSED_DIGITS {
        return Err(NoResult::TooLarge);
    }
    let value = |digit: char| Some(digit.to_digit(36)? as u8 + if base > 36 && digit.is_uppercase() { 26 } else { 0 });
    let values = digits.chars().map(value).collect::<Option<Vec<u8>>>();
    let magnitude = values.and_then(|values| BigUint::from_radix_be(&values, base as u32)).ok_or(NoResult::Fails)?;
    certain(Number::parse(&format!("{}{magnitude}", if text.starts_with('-') { "-" } else { "" })))
}

pub fn range(arguments: &[Value]) -> CallResult {
    let mut numbers = arguments.iter().map(number).collect::<CallResult<Vec<_>>>()?;
    if numbers.len() == 1 {
        numbers.insert(0, 0_usize.into());
    }
    let (mut next, end) = (numbers[0].clone(), &numbers[1]);
    let step = numbers.get(2).cloned().unwrap_or_else(|| if end.order(&next).is_lt() { -1_i128 } else { 1 }.into());
    let onward = if step.is_negative() { Ordering::Greater } else { Ordering::Less };
    require(next.order(end) != onward.reverse())?;
    let mut items = Vec::new();
    while next.compare(end).ok_or(NoResult::Unsure)? == onward {
        require(items.len() < MAX_RANGE)?;
        items.push(Value::Number(next.clone()));
        next = next.plus(&step).ok_or(NoResult::Unsure)?;
    }
    Ok(list_of(items))
}

//! Arithmetic that agrees with Terraform's, or answers None.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

use super::Number;

/// The bits of a number that Terraform reads from text.
const PRECISION: i64 = 512;

/// We do not compute with longer text than this.
const MAX_OPERAND_BYTES: usize = 200;

/// The decimal places to which a result is written.
const PLACES: u32 = 100;

/// Inexact numbers closer than this, relative to their size, may be in either order.
const TOLERANCE: f64 = 1e-9;

/// Any of Terraform's precisions keeps this many decimal digits.
const SAFE_DIGITS: usize = 15;

impl Number {
    pub fn negated(&self) -> Number {
        match self.text.strip_prefix('-') {
            Some(magnitude) => Number { text: magnitude.into(), ..*self },
            None if self.is_zero() => Number { printable: false, ..self.clone() },
            None => Number { text: format!("-{self}").into(), ..*self },
        }
    }

    pub fn plus(&self, other: &Number) -> Option<Number> {
        if let Some((a, b)) = self.small_integers(other) {
            return Some(Number::from(a + b));
        }
        let sum = self.combine(other, |a, b| a + b)?;
        // Where the leading digits cancel, the error of an inexact operand takes their place.
        let cancelled = sum.as_float().abs() * 1000.0 <= self.as_float().abs();
        (sum.exact || !cancelled).then_some(sum)
    }

    pub fn minus(&self, other: &Number) -> Option<Number> {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Number) -> Option<Number> {
        let product = match self.small_integers(other) {
            Some((a, b)) => Number::from(a * b),
            None => self.combine(other, |a, b| a * b)?,
        };
        Some(product.signed_like(self, other))
    }

    pub fn divided_by(&self, other: &Number) -> Option<Number> {
        if other.is_zero() {
            return None;
        }
        let integers = self.small_integers(other);
        let mut quotient = match integers {
            Some((a, b)) if a % b == 0 => Number::from(a / b),
            _ => self.combine(other, |a, b| a / b)?,
        };
        // Two counts, such as results of `length`, are divided with fewer bits.
        if integers.is_some() && !quotient.is_integer() {
            quotient.printable &= quotient.text.len() <= SAFE_DIGITS;
            quotient.exact = quotient.printable && quotient.fraction().is_some_and(|exact| rounded(&exact) == exact);
        }
        Some(quotient.signed_like(self, other))
    }

    /// Has the sign of `self`, and is `self` if `other` is zero.
    pub fn remainder(&self, other: &Number) -> Option<Number> {
        if other.is_zero() {
            return Some(self.clone());
        }
        if let Some((a, b)) = self.small_integers(other) {
            return Some(Number::from(a % b));
        }
        let quotient = self.divided_by(other)?;
        let whole = if quotient.is_negative() { quotient.ceil() } else { quotient.floor() }?;
        self.minus(&other.times(&whole)?)
    }

    pub fn floor(&self) -> Option<Number> {
        let below = Number::parse(&self.fraction()?.floor().to_string())?;
        self.compare(&below)?;
        self.compare(&below.plus(&Number::from(1_usize))?)?;
        Some(below)
    }

    pub fn ceil(&self) -> Option<Number> {
        Number::from(0_usize).minus(&self.negated().floor()?)
    }

    /// None if they are so close that Terraform's rounding decides.
    pub fn compare(&self, other: &Number) -> Option<Ordering> {
        let apart = || {
            let (a, b) = (self.as_float(), other.as_float());
            (a - b).abs() > TOLERANCE * a.abs().max(b.abs())
        };
        (self.exact && other.exact || apart()).then(|| self.order(other))
    }

    fn small_integers(&self, other: &Number) -> Option<(i128, i128)> {
        (self.exact && other.exact).then_some((self.as_i64()?.into(), other.as_i64()?.into()))
    }

    /// A product or quotient of zero takes a sign from its operands.
    fn signed_like(self, a: &Number, b: &Number) -> Number {
        let signed = [a, b].iter().any(|operand| operand.is_negative() || !operand.printable);
        Number { printable: self.printable && !(signed && self.is_zero()), ..self }
    }

    /// The true result, which is exact if rounding at each step, as Terraform does, leads to it too.
    fn combine(&self, other: &Number, operation: fn(&BigRational, &BigRational) -> BigRational) -> Option<Number> {
        let (a, b) = (self.fraction()?, other.fraction()?);
        let result = operation(&a, &b);
        let shifted = &result * BigInt::from(10).pow(PLACES);
        let number = Number::scaled(result.is_negative(), &shifted.to_integer().abs().to_string(), -i64::from(PLACES));
        if !shifted.is_integer() && number.as_float().abs() < TOLERANCE {
            return None;
        }
        let agrees = shifted.is_integer() && rounded(&operation(&rounded(&a), &rounded(&b))) == rounded(&result);
        let exact = self.exact && other.exact && number.exact && agrees;
        Some(Number { printable: exact, exact, ..number })
    }

    fn fraction(&self) -> Option<BigRational> {
        if self.text.len() > MAX_OPERAND_BYTES {
            return None;
        }
        let (whole, fraction) = self.text.split_once('.').unwrap_or((&self.text, ""));
        let numerator = [whole, fraction].concat().parse().ok()?;
        Some(BigRational::new(numerator, BigInt::from(10).pow(fraction.len() as u32)))
    }
}

/// The nearest number of [`PRECISION`] bits.
fn rounded(number: &BigRational) -> BigRational {
    if number.is_zero() {
        return number.clone();
    }
    let power = |exponent: i64| BigRational::from(BigInt::from(2)).pow(exponent as i32);
    let estimate = number.numer().bits() as i64 - number.denom().bits() as i64;
    let bits = estimate + i64::from(number.abs() >= power(estimate));
    let scale = power(PRECISION - bits);
    let scaled = number * &scale;
    let two = BigInt::from(2);
    // A tie goes to the even neighbour.
    let nearest = if *scaled.denom() == two { (scaled / &two).round() * two } else { scaled.round() };
    nearest / scale
}

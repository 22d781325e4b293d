//! Numbers, kept as decimal text so that none loses a digit.
//!
//! Terraform computes in binary, with 53, 64 or 512 bits according to where each operand came
//! from. We do not know which, so a number remembers whether that could make a difference.

mod arithmetic;

use std::cmp::Ordering;

use crate::base::address::Str;
use crate::base::names;

const MAX_SHARED_DIGITS: usize = 4;

/// Keeps a few bytes of input from becoming a long row of zeros.
const MAX_EXPONENT: i64 = 1000;

/// Terraform rounds a number with more significant digits than about this.
const MAX_DIGITS: usize = 150;

#[derive(Clone, Debug, derive_more::Display)]
#[display("{text}")]
pub struct Number {
    /// Plain decimal, with no exponent and no needless zero.
    text: Str,
    /// Terraform writes the number with this very text.
    printable: bool,
    /// Terraform holds what it would read from this text, and not just something close.
    exact: bool,
}

impl Number {
    /// Reads a decimal number, as JSON, HCL or `tonumber` has it.
    pub fn parse(text: &str) -> Option<Number> {
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if !text.is_empty() && is_digits(text) && (text.len() == 1 || !text.starts_with('0')) {
            return Some(Number::plain(text));
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent = exponent.parse().ok().filter(|exponent| (-MAX_EXPONENT..=MAX_EXPONENT).contains(exponent))?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        (!digits.is_empty() && is_digits(&digits))
            .then(|| Number::scaled(text.starts_with('-'), &digits, exponent - fraction.len() as i64))
    }

    /// A result that Terraform computes with 53 bits. None if it is not finite.
    pub fn from_float(float: f64) -> Option<Number> {
        let number = Number::parse(&float.to_string())?;
        Some(Number { printable: false, exact: false, ..number })
    }

    fn plain(text: &str) -> Number {
        let exact = text.len() <= MAX_DIGITS || text.trim_matches(['-', '0', '.']).len() <= MAX_DIGITS;
        // A plan has few different short numbers, and each of them often.
        let text = if text.len() <= MAX_SHARED_DIGITS { names::shared(text) } else { text.into() };
        Number { text, printable: exact, exact }
    }

    /// `digits` times ten to the power of `exponent`.
    fn scaled(negative: bool, digits: &str, exponent: i64) -> Number {
        let trimmed = digits.trim_end_matches('0');
        let exponent = exponent + (digits.len() - trimmed.len()) as i64;
        let digits = trimmed.trim_start_matches('0');
        if digits.is_empty() {
            // Terraform has a negative zero, which equals zero and is written with its sign.
            return Number { printable: !negative, ..Number::plain("0") };
        }
        let sign = if negative { "-" } else { "" };
        let places = exponent.unsigned_abs() as usize;
        Number::plain(&if exponent >= 0 {
            format!("{sign}{digits}{}", "0".repeat(places))
        } else if places >= digits.len() {
            format!("{sign}0.{}{digits}", "0".repeat(places - digits.len()))
        } else {
            let (whole, fraction) = digits.split_at(digits.len() - places);
            format!("{sign}{whole}.{fraction}")
        })
    }

    pub fn text(&self) -> &Str {
        &self.text
    }

    /// The text, unless Terraform may write other digits, as for `1 / 3`.
    pub fn certain_text(&self) -> Option<&Str> {
        self.printable.then_some(&self.text)
    }

    /// False for the result of arithmetic that Terraform may round in another way.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    pub fn is_integer(&self) -> bool {
        !self.text.contains('.')
    }

    pub fn is_negative(&self) -> bool {
        self.text.starts_with('-')
    }

    pub fn is_zero(&self) -> bool {
        &*self.text == "0"
    }

    pub fn as_index(&self) -> Option<usize> {
        self.text.parse().ok()
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.text.parse().ok()
    }

    pub fn as_float(&self) -> f64 {
        self.text.parse().unwrap_or(f64::NAN)
    }

    /// The order of the two texts as numbers, whether or not they are exact.
    pub fn order(&self, other: &Number) -> Ordering {
        fn magnitude(number: &Number) -> (usize, &str) {
            (number.text.find('.').unwrap_or(number.text.len()), &number.text)
        }
        match (self.is_negative(), other.is_negative()) {
            (false, false) => magnitude(self).cmp(&magnitude(other)),
            (true, true) => magnitude(other).cmp(&magnitude(self)),
            (mine, theirs) => theirs.cmp(&mine),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.text == other.text
    }
}

impl Eq for Number {}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        Number::plain(&count.to_string())
    }
}

impl From<i128> for Number {
    fn from(integer: i128) -> Self {
        Number::plain(&integer.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_normalised() {
        let long = "7".repeat(400);
        let cases = [("007", "7"), ("+1.50", "1.5"), ("-.5", "-0.5"), ("5.", "5"), ("12E-4", "0.0012"), (&long, &long)];
        for (text, plain) in cases {
            assert_eq!(Number::parse(text).unwrap().to_string(), plain);
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in
            ["", "-", ".", "1e", "e1", "1.2.3", "--1", " 1", "0x1", "NaN", "1e999999999", "1e-9223372036854775808"]
        {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }
}

//! Numbers, kept as decimal text so that none loses a digit.

use std::fmt;

use crate::address::Str;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number(Str);

impl Number {
    /// Reads a decimal number, as JSON or HCL writes it.
    pub fn parse(text: &str) -> Option<Number> {
        text.parse::<f64>().ok().map(|_| Number(text.into()))
    }

    pub fn text(&self) -> &Str {
        &self.0
    }

    pub fn as_index(&self) -> Option<usize> {
        self.0.parse().ok()
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        Number(count.to_string().into())
    }
}

impl From<i128> for Number {
    fn from(integer: i128) -> Self {
        Number(integer.to_string().into())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

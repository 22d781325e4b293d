//! Why a value will be refused.

use crate::explain::outcome::InvalidValue;
use crate::redact::sentence::Sentence;

/// Follows `ADDRESS will fail: `, and has no full stop.
pub fn problem(_value: &InvalidValue) -> Sentence {
    Sentence::of("a value will be refused")
}

/// A whole sentence.
pub fn remedy(_value: &InvalidValue) -> Option<Sentence> {
    None
}

//! Objects and arrays that are serialised as they are made.

use serde::{Serialize, Serializer};

/// Serialises an object with these fields, in this order.
macro_rules! object {
    ($serializer:expr, { $($name:literal: $value:expr),* $(,)? }) => {{
        let mut map = serde::Serializer::serialize_map($serializer, None)?;
        $(serde::ser::SerializeMap::serialize_entry(&mut map, $name, &$value)?;)*
        serde::ser::SerializeMap::end(map)
    }};
}
pub(super) use object;

/// An array whose members are made while it is written.
pub struct Each<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Each<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

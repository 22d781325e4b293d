//! A part of a JSON document that is kept as text, to be parsed later or never.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

/// Asked for a struct of this name, serde_json hands over the text of the next value as a map with one entry.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// serde_json's `&RawValue` does the same, but scans the text a second time, and most of a plan passes through here. This
/// type skips that scan by using serde_json's private name. If a release changes the name, every test of a plan fails.
#[derive(Clone, Copy)]
pub struct Unparsed<'a>(&'a str);

impl<'a> Unparsed<'a> {
    pub fn get(self) -> &'a str {
        self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Unparsed<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(RAW_VALUE, UnparsedVisitor)
    }
}

struct UnparsedVisitor;

impl<'de> Visitor<'de> for UnparsedVisitor {
    type Value = Unparsed<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Unparsed<'de>, A::Error> {
        let (IgnoredAny, text) = map.next_entry()?.ok_or_else(|| de::Error::missing_field(RAW_VALUE))?;
        Ok(Unparsed(text))
    }
}

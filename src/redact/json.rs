//! A value as plain JSON. Masks and holes are spelled within strings, and an unknown value is null.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

use super::{MASK, Redacted, Text, TextPart};

impl Serialize for Redacted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Redacted::Null | Redacted::Unknown(_) => serializer.serialize_unit(),
            Redacted::Bool(flag) => flag.serialize(serializer),
            Redacted::Number(digits) => match digits.parse::<serde_json::Number>() {
                Ok(number) => number.serialize(serializer),
                Err(_) => digits.serialize(serializer),
            },
            Redacted::String(Text::Plain(text)) => text.serialize(serializer),
            // As one string, so that no CI command can straddle two pieces.
            Redacted::String(text) => text.to_string().serialize(serializer),
            Redacted::Encoded(encoded) => match &encoded.text {
                Some(text) => text.to_string().serialize(serializer),
                None => encoded.content.serialize(serializer),
            },
            Redacted::List(items) | Redacted::Set(items) => items.serialize(serializer),
            Redacted::Object(entries) | Redacted::Block(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Redacted::Sensitive(_) => MASK.serialize(serializer),
            Redacted::Hole(hole) => hole.to_string().serialize(serializer),
        }
    }
}

impl JsonSchema for Redacted {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "Any JSON value. A secret reads `(sensitive value)`, and a hole `${random_pet.name.id}`." })
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Text::Plain(text) => f.write_str(text),
            Text::Parts(parts) => parts.iter().try_for_each(|part| match part {
                TextPart::Literal(text) => f.write_str(text),
                TextPart::Masked(_) => f.write_str(MASK),
                TextPart::Hole(hole) => hole.fmt(f),
            }),
        }
    }
}

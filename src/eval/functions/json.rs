//! `jsonencode` and `jsondecode`.

use serde::de::IgnoredAny;

use super::arguments::string;
use super::limits::MAX_JSON_NESTING;
use super::text::{TextBuilder, literal, parts, spreading_mark};
use super::{CallResult, NoResult};
use crate::base::value::convert::{is_too_large, is_unsettled_set, rerouted, too_large, unordered};
use crate::base::value::{Encoding, Hole, Value, normalised};

pub fn jsonencode(arguments: &[Value]) -> CallResult {
    let value = with_certain_numbers(&arguments[0]);
    if value.has_hole() {
        Ok(Value::from(Hole::Encoded(Encoding::Json, value)).marked(spreading_mark(&arguments[0])))
    } else {
        encoded(&value)
    }
}

/// With a hole for each number whose digits we are not sure of.
fn with_certain_numbers(value: &Value) -> Value {
    match value.unmarked() {
        Value::Number(number) if number.certain_text().is_none() => Value::unseen("inexact arithmetic", &[]),
        other => other.map_children(with_certain_numbers),
    }
    .marked(value.mark())
}

pub fn jsondecode(arguments: &[Value]) -> CallResult {
    if let Some(Hole::Encoded(Encoding::Json, value)) = arguments[0].as_hole() {
        return Ok(rerouted(decoded(value), &arguments[0]));
    }
    let text = string(&arguments[0])?;
    match Value::from_json(&text) {
        Some(value) => Ok(decoded(&value)),
        // It is JSON, but too deep for us or with half of a surrogate pair.
        None if serde_json::from_str::<IgnoredAny>(&text).is_ok() => Err(NoResult::Unsure),
        None => Err(NoResult::Fails),
    }
}

/// With the types that JSON has.
fn decoded(value: &Value) -> Value {
    match value.unmarked() {
        set if is_unsettled_set(set) => unordered(set.children().map(decoded).collect()),
        Value::Sequence(items) => Value::tuple(items.iter().map(decoded)),
        Value::Object(object) => Value::object(object.iter().map(|(key, child)| (normalised(key), decoded(child)))),
        Value::String(text) => Value::String(normalised(text)),
        other => other.clone(),
    }
    .marked(value.mark())
}

/// The text that `jsonencode` gives for `value`, as a template if it has holes. A hole that is a
/// whole value is one part, quotes and all; a template is quoted, with its literals escaped.
pub fn json_text(value: &Value) -> Value {
    let text = if is_too_large(value) { Err(NoResult::TooLarge) } else { encoded(value) };
    text.unwrap_or_else(|_| too_large(std::slice::from_ref(value)))
}

/// What fills a hole in encoded text is quoted or escaped, so the hole is no copy of it.
pub fn encoded_holes(text: &Value) -> Value {
    let Some(Hole::Template(parts)) = text.as_hole() else { return text.clone() };
    Value::template(parts.iter().map(|part| if part.has_hole() { Value::derived([part]) } else { part.clone() }))
        .marked(text.mark())
}

pub fn encoded(value: &Value) -> CallResult {
    let mut writer = JsonWriter { text: TextBuilder::default(), nesting: 0 };
    writer.value(&with_certain_numbers(value))?;
    Ok(writer.text.finish())
}

struct JsonWriter {
    text: TextBuilder,
    /// The number of strings around what is being written, each of which escapes it once more.
    nesting: usize,
}

impl JsonWriter {
    fn push(&mut self, text: &str) -> CallResult<()> {
        match self.nesting {
            0 => self.text.push(text),
            nesting => self.text.push(&(1..nesting).fold(escaped(text), |text, _| escaped(&text))),
        }
    }

    fn value(&mut self, value: &Value) -> CallResult<()> {
        let outer = self.text.raise_mark(value.mark());
        match value.unmarked() {
            Value::Null(_) => self.push("null")?,
            Value::Bool(flag) => self.push(&flag.to_string())?,
            Value::Number(number) => self.push(number.text())?,
            set if is_unsettled_set(set) => self.text.part(&Value::derived([set]))?,
            Value::Sequence(items) => {
                self.push("[")?;
                for (index, item) in items.iter().enumerate() {
                    self.push(if index == 0 { "" } else { "," })?;
                    self.value(item)?;
                }
                self.push("]")?;
            }
            Value::Object(object) => {
                self.push("{")?;
                for (index, (key, child)) in object.iter().enumerate() {
                    self.push(&format!("{}\"{}\":", if index == 0 { "" } else { "," }, escaped(key)))?;
                    self.value(child)?;
                }
                self.push("}")?;
            }
            other => match (other.as_hole(), parts(other)) {
                // A lone hole in a template may come from `tostring`, which passes null on.
                (Some(Hole::Template(_)), Ok(parts)) if parts.len() == 1 => self.text.part(&Value::derived([other]))?,
                (None | Some(Hole::Template(_) | Hole::Encoded(..)), Ok(parts)) => self.string(&parts)?,
                (_, Ok(_)) => self.text.part(other)?,
                (_, Err(_)) => self.text.part(&Value::derived([other]))?,
            },
        }
        self.text.restore_mark(outer);
        Ok(())
    }

    fn string(&mut self, parts: &[Value]) -> CallResult<()> {
        self.push("\"")?;
        self.nesting += 1;
        for part in parts {
            let outer = self.text.raise_mark(part.mark());
            match (literal(part), part.as_hole()) {
                (Some(literal), _) => self.push(literal)?,
                (_, Some(Hole::Encoded(Encoding::Json, inner)))
                    if self.nesting < MAX_JSON_NESTING && !is_too_large(inner) =>
                {
                    self.value(&rerouted(inner.clone(), part))?;
                }
                (_, Some(Hole::Encoded(Encoding::Json, _))) => self.text.part(&Value::derived([part]))?,
                _ => self.text.part(part)?,
            }
            self.text.restore_mark(outer);
        }
        self.nesting -= 1;
        self.push("\"")
    }
}

/// Terraform also escapes what means something in HTML or JavaScript.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            '\x08' => out.push_str("\\b"),
            '\x0c' => out.push_str("\\f"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                out.push_str(&format!("\\u{:04x}", u32::from(character)))
            }
            other => out.push(other),
        }
    }
    out
}

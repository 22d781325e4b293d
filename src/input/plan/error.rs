//! Why a document is no plan, and where in it the fault stands.

use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::DeserializeSeed;
use serde_json::error::Category;

use super::unparsed::Unparsed;

/// Positions only: a parser's message can quote a secret.
#[derive(Debug, PartialEq, Eq)]
pub enum DecodeError {
    Truncated,
    Syntax {
        line: usize,
        column: usize,
    },
    TooDeep,
    /// A field that we read has the wrong type.
    Malformed {
        line: usize,
        column: usize,
    },
    /// Valid JSON with neither `planned_values` nor `resource_changes`.
    NotAPlan,
    /// Holds the major version.
    UnknownFormat(u64),
}

/// Parses `part`, a slice of `document`, and gives the position of a fault within the document.
pub fn parse<'a, T: Deserialize<'a>>(part: &'a str, document: &str) -> Result<T, DecodeError> {
    parse_with(PhantomData, part, document)
}

/// The same with a reader that has a state.
pub fn parse_with<'a, Seed: DeserializeSeed<'a>>(
    seed: Seed,
    part: &'a str,
    document: &str,
) -> Result<Seed::Value, DecodeError> {
    let mut deserializer = serde_json::Deserializer::from_str(part);
    seed.deserialize(&mut deserializer).and_then(|value| deserializer.end().map(|()| value)).map_err(|error| {
        let preceding = &document[..part.as_ptr() as usize - document.as_ptr() as usize];
        // A fault that is found after the part has been read has no position, and is placed at its start.
        let own_line = error.line().max(1);
        let line = own_line + preceding.matches('\n').count();
        let column = error.column() + if own_line == 1 { preceding.rsplit('\n').next().map_or(0, str::len) } else { 0 };
        match error.classify() {
            Category::Eof => DecodeError::Truncated,
            Category::Data => DecodeError::Malformed { line, column },
            _ if error.to_string().starts_with("recursion limit") => DecodeError::TooDeep,
            _ => DecodeError::Syntax { line, column },
        }
    })
}

/// The same for a field that was left as text, and that may be absent or null.
pub fn parse_or_default<'a, T: Deserialize<'a> + Default>(
    field: Option<Unparsed<'a>>,
    document: &str,
) -> Result<T, DecodeError> {
    field.map_or_else(|| Ok(T::default()), |field| parse(field.get(), document))
}

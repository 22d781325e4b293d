//! Building a string that may have holes and marked parts, and opening one that has.

use super::arguments::afford_text;
use super::limits::MAX_PARTS;
use super::{CallResult, NoResult};
use crate::base::value::convert::rerouted;
use crate::base::value::{Encoding, Hole, Mark, Value};

/// What a hole counts for against the limit on text.
const HOLE_BYTES: usize = 64;

#[derive(Default)]
pub struct TextBuilder {
    parts: Vec<Value>,
    literal: String,
    mark: Option<Mark>,
    bytes: usize,
}

impl TextBuilder {
    pub fn push(&mut self, literal: &str) -> CallResult<()> {
        self.spend(literal.len())?;
        self.literal.push_str(literal);
        Ok(())
    }

    /// Adds a string or a hole, which may be marked.
    pub fn part(&mut self, part: &Value) -> CallResult<()> {
        if let Value::String(literal) = part {
            return self.push(literal);
        }
        self.spend(part.unmarked().as_str().map_or(HOLE_BYTES, |literal| literal.len()))?;
        self.flush();
        self.parts.push(part.clone().marked(self.mark));
        Ok(())
    }

    /// Puts `mark` on what is added from now on. Returns the mark to restore afterwards.
    pub fn raise_mark(&mut self, mark: Option<Mark>) -> Option<Mark> {
        let before = self.mark;
        self.restore_mark(before.max(mark));
        before
    }

    pub fn restore_mark(&mut self, mark: Option<Mark>) {
        if mark != self.mark {
            self.flush();
            self.mark = mark;
        }
    }

    pub fn finish(mut self) -> Value {
        self.flush();
        Value::template(self.parts)
    }

    fn spend(&mut self, bytes: usize) -> CallResult<()> {
        self.bytes += bytes;
        afford_text(self.bytes)
    }

    fn flush(&mut self) {
        if !self.literal.is_empty() {
            self.parts.push(Value::from(std::mem::take(&mut self.literal)).marked(self.mark));
        }
    }
}

/// The literals and holes that a string is joined from, each with its route and marks.
pub fn parts(string: &Value) -> CallResult<Vec<Value>> {
    let (mut pending, mut parts) = (vec![string.clone()], Vec::new());
    for _ in 0..MAX_PARTS {
        let Some(part) = pending.pop() else { return Ok(parts) };
        match part.as_hole() {
            Some(Hole::Template(inner)) => {
                pending.extend(inner.iter().rev().map(|one| rerouted(one.clone(), &part).marked(part.mark())));
            }
            _ if part.unmarked().is_empty() && part.mark().is_none() => {}
            _ => parts.push(part),
        }
        if pending.len() > MAX_PARTS {
            break;
        }
    }
    Err(NoResult::Unknown)
}

/// The text of a part that is no hole.
pub fn literal(part: &Value) -> Option<&str> {
    part.unmarked().as_str().map(|text| &**text)
}

/// A hole whose text is one line, not empty, with no space at either end.
pub fn is_solid(part: &Value) -> bool {
    matches!(part.as_hole(), Some(Hole::Unknown { present: true, .. } | Hole::Encoded(Encoding::Json, _)))
}

/// The mark that the parts of `value` put on any text made of it, even text with holes.
pub fn spreading_mark(value: &Value) -> Option<Mark> {
    value.deep_mark().filter(|mark| *mark > Mark::CompareOnly)
}

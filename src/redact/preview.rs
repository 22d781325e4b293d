//! Redacts a preview, in which holes have names and may stand inside strings.

use std::sync::Arc;

use super::limits::MAX_PREVIEW_DEPTH;
use super::{Encoded, Placeholder, Redacted, Secrets, Text, TextPart};
use crate::base::value::{Hole, Mark, SequenceKind, Value};

impl Secrets {
    /// `shape` holds no template within a template. `name` names any other hole.
    pub fn preview(&self, shape: &Value, name: &mut dyn FnMut(&Value) -> Placeholder) -> Redacted {
        self.preview_at(shape, name, 0)
    }

    fn preview_at(&self, shape: &Value, name: &mut dyn FnMut(&Value) -> Placeholder, depth: usize) -> Redacted {
        let mut inner = |part: &Value| self.preview_at(part, name, depth + 1);
        match shape {
            Value::Secret(secret) if secret.mark() == Mark::CompareOnly && !self.is_masked_everywhere(shape) => {
                Redacted::Hole(name(shape).into())
            }
            Value::Secret(_) => self.sensitive(shape),
            Value::Hole(_) if depth >= MAX_PREVIEW_DEPTH => Redacted::Hole(name(shape).into()),
            Value::Sequence(items) => {
                let previews = items.iter().map(inner).collect();
                if items.kind() == SequenceKind::Set { Redacted::Set(previews) } else { Redacted::List(previews) }
            }
            Value::Object(object) => {
                let entries = self.entries(object, |_, child| inner(child));
                // With a masked key, the entries no longer say what the object will be.
                let is_whole = entries.iter().zip(object.iter()).all(|(shown, real)| *shown.0 == *real.0);
                if is_whole { Redacted::Object(entries) } else { Redacted::Block(entries) }
            }
            Value::Hole(hole) => match hole.core() {
                Hole::Template(parts) => Redacted::String(self.template(parts, name)),
                Hole::Encoded(encoding, content) => {
                    let content = inner(content);
                    Redacted::Encoded(Arc::new(Encoded { encoding: *encoding, content, text: None, spelling: None }))
                }
                Hole::Block(block) => Redacted::Block(self.entries(block.entries(), |_, child| inner(child))),
                _ => Redacted::Hole(name(shape).into()),
            },
            Value::Number(number) if !number.is_exact() => Redacted::Hole(name(shape).into()),
            known => self.value(known),
        }
    }

    /// If so, the old value has a token in its place, and the same token in the preview shows that it stays.
    fn is_masked_everywhere(&self, value: &Value) -> bool {
        value
            .unmarked()
            .as_str()
            .is_some_and(|text| matches!(&self.stretches(text)[..], [all] if all.len() == text.len()))
    }

    fn template(&self, pieces: &[Value], name: &mut dyn FnMut(&Value) -> Placeholder) -> Text {
        let mut parts = Vec::new();
        for piece in pieces {
            match piece {
                Value::String(text) => match self.text(text) {
                    Text::Plain(literal) => parts.push(TextPart::Literal(literal)),
                    Text::Parts(masked) => parts.extend(masked.iter().cloned()),
                },
                _ if piece.mark() > Some(Mark::CompareOnly) || self.is_masked_everywhere(piece) => {
                    parts.push(TextPart::Masked(self.token(piece)))
                }
                _ => parts.push(TextPart::Hole(name(piece).into())),
            }
        }
        Text::Parts(parts.into())
    }
}

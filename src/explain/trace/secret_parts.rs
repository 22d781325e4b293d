//! Lays a value with a hole for each secret over the real value, and finds the parts that stand in those holes.
//!
//! `"https://${secret}@example.com"` over `"https://T0k3n@example.com"` gives `T0k3n`. The text around it is no secret.

use std::cell::RefCell;

use super::descend::Descent;
use super::walk::Walker;
use crate::base::providers::secret_hints::is_harmless;
use crate::base::value::{Encoding, Gap, Hole, Mark, Value, json_template};
use crate::eval::{Inventory, Written};
use crate::redact;

/// Shorter text between two holes may also occur within a secret, so it does not tell where that ends.
const MIN_SEPARATOR_BYTES: usize = 8;

/// What takes the place of a secret in an evaluation.
pub fn hole_for_secret() -> Value {
    Value::from(Gap::Supposed(0)).marked(Mark::Inferred)
}

pub struct SecretParts<'a> {
    walker: Walker<'a>,
    pub found: Vec<Value>,
}

impl<'a> SecretParts<'a> {
    pub fn new(inventory: &'a Inventory<'a>) -> Self {
        SecretParts { walker: Walker::new(inventory), found: Vec::new() }
    }

    /// Leaves out what is marked in `real` already.
    pub fn add(&mut self, real: &Value, written: &Written) {
        for [real, shape] in Descent::run(real, written).unmarked_values {
            self.add_marked(&real, shape.unmarked());
        }
    }

    /// For a shape whose parts may have lost their marks.
    fn add_within(&mut self, real: &Value, shape: &Value) {
        let walker = RefCell::new(&mut self.walker);
        let marked = shape.map_holes(&|hole| {
            let traced = walker.borrow_mut().walk(hole);
            hole.clone().marked((!traced.supposed.is_empty() || traced.is_past_limit()).then_some(Mark::Inferred))
        });
        self.add(real, &Written::Argument(marked, None));
    }

    /// A secret goes into `shape`, or decides it.
    fn add_marked(&mut self, real: &Value, shape: &Value) {
        crate::base::stack::grow_if_low!(self.add_marked(real, shape));
        match (shape.as_hole(), real.as_str()) {
            (None, _) if shape.has_hole() => self.add_within(real, shape),
            (Some(Hole::Choice { candidates, .. }), _) => {
                if !candidates.iter().any(|candidate| candidate.same(real)) {
                    candidates.iter().for_each(|candidate| self.add_within(real, candidate));
                }
            }
            (Some(Hole::Encoded(Encoding::Json, content)), Some(text)) if let Some(real) = Value::from_json(text) => {
                self.add_within(&real, content)
            }
            (Some(Hole::Encoded(_, content)), Some(text)) if let Some((_, real)) = redact::decoded(text) => {
                self.add_within(&real.into(), content)
            }
            // A provider may have respelled it.
            (Some(Hole::Template(_)), Some(_)) if let Some(json) = json_template::parse(shape) => {
                self.add_marked(real, &json)
            }
            (Some(Hole::Template(parts)), Some(text)) => self.add_in_text(text, parts),
            (_, Some(text)) if is_harmless(text) => {}
            _ => self.found.push(real.clone()),
        }
    }

    fn add_in_text(&mut self, mut text: &str, mut parts: &[Value]) {
        crate::base::stack::grow_if_low!(self.add_in_text(text, parts));
        while let [Value::String(first), others @ ..] = parts
            && let Some(rest) = text.strip_prefix(&**first)
        {
            (text, parts) = (rest, others);
        }
        while let [others @ .., Value::String(last)] = parts
            && let Some(rest) = text.strip_suffix(&**last)
        {
            (text, parts) = (rest, others);
        }
        let split_at = |(at, part): (usize, &Value)| {
            Some((at, text.split_once(&**part.as_str().filter(|it| it.len() >= MIN_SEPARATOR_BYTES)?)?))
        };
        if let Some((at, (start, end))) = parts.iter().enumerate().find_map(split_at) {
            self.add_in_text(start, &parts[..at]);
            self.add_in_text(end, &parts[at + 1..]);
        } else {
            self.add_within(&text.into(), &if let [only] = parts { only.clone() } else { Value::derived(parts) });
        }
    }
}

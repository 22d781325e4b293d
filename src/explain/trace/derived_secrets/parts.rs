//! Lays a value with a hole for each secret over the real value, and finds the parts that stand in those holes.
//!
//! `"https://${secret}@example.com"` over `"https://T0k3n@example.com"` gives `T0k3n`. The text around it is no secret.

use std::cell::RefCell;

use foldhash::HashSet;

use crate::base::providers::secret_hints::is_harmless;
use crate::base::value::{Encoding, Hole, Mark, Value, json_template};
use crate::eval::{Inventory, Written};
use crate::explain::trace::descend::Descent;
use crate::explain::trace::walk::Walker;
use crate::redact;

/// Shorter text between two holes may also occur within a secret. It tells where that ends only if it occurs once.
const MIN_SEPARATOR_BYTES: usize = 8;

pub struct SecretParts<'a> {
    walker: Walker<'a>,
    found: Vec<Value>,
}

impl<'a> SecretParts<'a> {
    pub fn new(inventory: &'a Inventory<'a>) -> Self {
        SecretParts { walker: Walker::new(inventory), found: Vec::new() }
    }

    /// Leaves out what is marked in `real` already, and what has a mark beyond `greatest` in `written`.
    pub fn of_object(&mut self, real: &Value, written: &Written, greatest: Mark) -> Vec<Value> {
        let places = Descent::run(real, written).unmarked_values.into_iter();
        let places = places.filter(|[_, shape]| shape.mark() <= Some(greatest));
        places.flat_map(|[real, shape]| self.of_value(&real, &shape)).collect()
    }

    /// A secret goes into `shape`, or decides it.
    pub fn of_value(&mut self, real: &Value, shape: &Value) -> Vec<Value> {
        // A known part of a document has the mark of the whole, though it is not made from the secret there.
        if shape.has_hole() || shape.mark() != Some(Mark::Inferred) {
            self.add_marked(real, shape.unmarked());
        }
        std::mem::take(&mut self.found)
    }

    /// For a shape whose parts may have lost their marks.
    fn add_within(&mut self, real: &Value, shape: &Value) {
        let walker = RefCell::new(&mut self.walker);
        let marked = shape.map_holes(&|hole| {
            let traced = walker.borrow_mut().walk(hole);
            hole.clone().marked((!traced.supposed.is_empty() || traced.is_past_limit()).then_some(Mark::Inferred))
        });
        for [real, shape] in Descent::run(real, &Written::Argument(marked, None)).unmarked_values {
            self.add_marked(&real, shape.unmarked());
        }
    }

    fn add_marked(&mut self, real: &Value, shape: &Value) {
        crate::base::stack::grow_if_low!(self.add_marked(real, shape));
        match (shape.as_hole(), real.as_str()) {
            (None, _) if shape.has_hole() => self.add_within(real, shape),
            (Some(Hole::Choice { candidates, .. }), _) => {
                if !candidates.iter().any(|candidate| candidate.same(real)) {
                    candidates.iter().for_each(|candidate| self.add_within(real, candidate));
                }
            }
            (Some(Hole::Unordered(members)), None) if !real.items().is_empty() => {
                let known: HashSet<_> = members.iter().filter_map(Value::as_str).collect();
                let others = real.items().iter().filter(|item| item.as_str().is_none_or(|text| !known.contains(text)));
                others.for_each(|item| self.add_marked(item, &Value::NULL));
            }
            (Some(Hole::Encoded(Encoding::Json, content)), Some(text)) if let Some(real) = Value::from_json(text) => {
                self.add_within(&real, content)
            }
            (Some(Hole::Encoded(_, content)), Some(text)) if let Some((_, real)) = redact::decoded(text) => {
                self.add_within(&real.into(), content)
            }
            // A provider may have encoded it, or respelled it.
            (Some(Hole::Template(_)), Some(text)) if let Some((_, real)) = redact::decoded(text) => {
                self.add_marked(&real.into(), shape)
            }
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
        // Text beside a literal that does not fit stays with the nearest hole, since it may be a secret of its own.
        let first = parts.iter().position(Value::has_hole).unwrap_or_default();
        let between_holes = first..parts.iter().rposition(Value::has_hole).unwrap_or_default();
        let split_at = |at: usize| {
            let separator = parts[at].as_str()?;
            let is_clear = separator.len() >= MIN_SEPARATOR_BYTES || text.matches(&**separator).nth(1).is_none();
            Some((at, text.split_once(&**separator).filter(|_| is_clear)?))
        };
        if let Some((at, (start, end))) = between_holes.into_iter().find_map(split_at) {
            self.add_in_text(start, &parts[..at]);
            self.add_in_text(end, &parts[at + 1..]);
        } else {
            self.add_within(&text.into(), &if let [only] = parts { only.clone() } else { Value::derived(parts) });
        }
    }
}

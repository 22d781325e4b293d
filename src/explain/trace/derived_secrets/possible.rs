//! Chooses what to mask of old values that may or may not be made from a secret.
//!
//! The copies of a secret are masked too. So to take `us-east-1` for one would hide a part of the new value `us-east-1a`.

use aho_corasick::AhoCorasick;
use by_address::ByAddress;
use foldhash::HashSet;

use crate::base::providers::secret_hints::{is_harmless, random_runs};
use crate::base::value::{Hole, Mark, Value};
use crate::input::plan::Plan;

/// Each text in `old` that is no part of a text in `public`, and each hash in a text or a key that is not in `given`.
pub fn possible_secrets(old: &UnmaskedText, public: &UnmaskedText, given: &UnmaskedText) -> Vec<Value> {
    let mut texts = Vec::from_iter(old.strings.iter().copied().filter(|text| !is_harmless(text)));
    let mut is_accounted_for = vec![false; texts.len()];
    // Too much text to search for is all masked.
    if let (false, Ok(search)) = (texts.is_empty(), AhoCorasick::new(&texts)) {
        let found = public.all().flat_map(|text| search.find_overlapping_iter(text));
        found.for_each(|found| is_accounted_for[found.pattern()] = true);
    }
    let mut is_accounted_for = is_accounted_for.into_iter();
    texts.retain(|_| is_accounted_for.next() == Some(false));
    // With `ignore_changes`, a hash stays in the new value.
    let given_hashes: HashSet<&str> = given.all().flat_map(random_runs).collect();
    texts.extend(old.all().flat_map(random_runs).filter(|hash| !given_hashes.contains(hash)));
    texts.sort_unstable();
    texts.dedup();
    texts.into_iter().map(Value::from).collect()
}

/// The old and the new values of all changes and outputs.
pub fn all_sides(plan: &Plan) -> impl Iterator<Item = (&Value, &Value)> {
    let outputs = plan.outputs.iter().map(|it| (&it.before, &it.after));
    plan.changes.iter().map(|it| (&it.before, &it.after)).chain(outputs)
}

/// The text in some values that is not masked already.
#[derive(Default)]
pub struct UnmaskedText<'v> {
    strings: HashSet<&'v str>,
    keys: HashSet<&'v str>,
    /// A template may have another many times.
    seen_holes: HashSet<ByAddress<&'v Hole>>,
    has_inputs_of_holes: bool,
}

impl<'v> UnmaskedText<'v> {
    pub fn of(values: impl IntoIterator<Item = &'v Value>) -> Self {
        let mut text = UnmaskedText::default();
        values.into_iter().for_each(|value| text.add(value));
        text
    }

    /// Also with the text that an expression without source refers to, and so may have.
    pub fn with_inputs_of_holes(value: &'v Value) -> Self {
        let mut text = UnmaskedText { has_inputs_of_holes: true, ..UnmaskedText::default() };
        text.add(value);
        text
    }

    fn add(&mut self, value: &'v Value) {
        crate::base::stack::grow_if_low!(self.add(value));
        match (value.as_hole(), value.mark()) {
            (Some(hole), _) if !self.seen_holes.insert(ByAddress(hole)) => {}
            // The text around a hole for a secret is none.
            (Some(Hole::Template(parts)), _) => parts.iter().for_each(|part| self.add(part)),
            (Some(Hole::Encoded(_, content) | Hole::Block(content)), _) => self.add(content),
            (Some(Hole::Opaque { inputs, .. }), _) if self.has_inputs_of_holes => {
                inputs.iter().for_each(|input| self.add(input))
            }
            (_, None | Some(Mark::CompareOnly)) => {
                let value = value.unmarked();
                self.strings.extend(value.as_str().map(|text| &**text));
                self.keys.extend(value.entries().iter().map(|(key, _)| &**key));
                value.children().for_each(|child| self.add(child));
            }
            _ => {}
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &'v str> {
        self.strings.iter().chain(&self.keys).copied()
    }
}

//! Whether an id follows from arguments, for a type that the tables lack. Since Terraform 1.12, a plan has each
//! object's identity: the values by which its provider finds it. If all of them are arguments, so is the id.

use super::id_patterns::looks_generated;
use super::object::ExpectedObject;
use crate::base::address::Step;
use crate::base::compare::{Verdict, scalar_text};
use crate::base::providers::conventions::IDENTITIES;
use crate::base::providers::is_given_in_identity;
use crate::base::value::{Hole, Value};

impl ExpectedObject<'_> {
    /// Whether the new object gets the id of the old one. None unless its identity is made of arguments.
    pub fn id_by_identity(&self, old_id: &str) -> Option<Verdict> {
        let identity = &self.inputs.plan.resource(self.owner)?.identity;
        let mut paths = Vec::new();
        for (part, value) in identity.entries() {
            match self.argument_for(part, value) {
                Some(path) => paths.push(path),
                None if is_given_in_identity(part) || value.is_null() => {}
                None => return None,
            }
        }
        if paths.is_empty() {
            return None;
        }
        // An older release of the provider may have added a random part, or the cloud may add one to the name.
        let texts = paths.iter().filter_map(|path| Some(scalar_text(&self.old.within(path)?)?.to_string()));
        let rest = texts.filter(|text| !text.is_empty()).fold(old_id.to_owned(), |rest, text| rest.replace(&text, " "));
        let verdict_at = |path: &Vec<Step>| match (self.verdict_at(path), &path[..]) {
            // Many an id is the same in every region.
            (Verdict::Different, [Step::Key(name)]) if is_given_in_identity(name) => Verdict::Open,
            (verdict, _) => verdict,
        };
        Some(match Verdict::all(paths.iter().map(verdict_at)) {
            Verdict::Same if looks_generated(&rest) => Verdict::Open,
            verdict => verdict,
        })
    }

    /// Where the configuration writes one part of the identity: under that name, in a single block such as
    /// `metadata`, or under another name.
    fn argument_for(&self, part: &str, value: &Value) -> Option<Vec<Step>> {
        let holds_it = |old: &Value| old.same(value) || old.is_empty() && value.is_empty();
        let mut candidates = Vec::new();
        if self.old.get(part).is_some_and(holds_it) {
            candidates.push(vec![Step::key(part)]);
        }
        for (name, old) in self.old.entries() {
            if let [block] = old.items()
                && block.get(part).is_some_and(holds_it)
            {
                candidates.push(vec![Step::Key(name.clone()), Step::Index(0), Step::key(part)]);
            }
        }
        // A generated id may well be repeated in an argument, such as that of the object which this one belongs to.
        if candidates.is_empty() && !value.is_empty() && !is_given_in_identity(part) && !IDENTITIES.contains(&part) {
            let equal = self.old.entries().iter().filter(|(_, old)| old.same(value));
            candidates.extend(equal.map(|(name, _)| vec![Step::Key(name.clone())]));
        }
        candidates.into_iter().find(|path| self.is_written(path))
    }

    fn is_written(&self, path: &[Step]) -> bool {
        self.planned.within(path).is_some_and(|planned| match planned.as_hole() {
            Some(Hole::Unknown { id, .. }) => self.filled.written.contains_key(id),
            _ => true,
        })
    }
}

//! Folds the masks into the values that they describe.

use std::sync::Arc;

use super::mask::Mask;
use super::{CollectionKind, Owner, UnknownSite};
use crate::address::{Step, Str};
use crate::providers::conventions;
use crate::value::{Hole, Mark, ObjectKind, SequenceKind, UnknownId, Value};

/// Turns the unknown parts of one value into holes, and adds to `sites` where they are.
pub fn punch(value: &Value, unknown: &Mask, sensitive: &Mask, owner: Owner, sites: &mut Vec<UnknownSite>) -> Value {
    let shows_shapes = matches!(sensitive, Mask::Entries { .. });
    Holes { sites, owner, path: Vec::new(), shows_shapes }.punch(value, unknown, Some(sensitive))
}

struct Holes<'a> {
    sites: &'a mut Vec<UnknownSite>,
    owner: Owner,
    path: Vec<Step>,
    /// There is a sensitivity mask, in which an unknown collection shows as an empty one.
    shows_shapes: bool,
}

impl Holes<'_> {
    fn punch(&mut self, value: &Value, unknown: &Mask, sensitive: Option<&Mask>) -> Value {
        match unknown {
            Mask::Set(path) => {
                let path = path.get_or_init(|| self.path.as_slice().into());
                self.hole(path.clone(), sensitive)
            }
            Mask::Items { items, any: true } => self.items(value.items(), items, sensitive),
            Mask::Entries { entries, any: true } => self.entries(value.entries(), entries, sensitive),
            _ => value.clone(),
        }
    }

    fn hole(&mut self, path: Arc<[Step]>, sensitive: Option<&Mask>) -> Value {
        let shape = match sensitive {
            Some(Mask::Items { .. }) => Some(CollectionKind::Sequence),
            Some(Mask::Entries { .. }) => Some(CollectionKind::Object),
            _ => None,
        };
        let present = matches!(&*path, [Step::Key(name)] if conventions::IDENTITIES.contains(&&**name));
        let is_typed = path.first().and_then(Step::as_key).is_some_and(|name| !conventions::may_take_any_type(name));
        let scalar = self.shows_shapes && is_typed && matches!(sensitive, None | Some(Mask::Clear));
        let id = UnknownId(self.sites.len());
        self.sites.push(UnknownSite { owner: self.owner, path, shape });
        Hole::Unknown { id, present, scalar }.into()
    }

    fn items(&mut self, known: &[Value], masks: &[Mask], sensitive: Option<&Mask>) -> Value {
        let items = (0..masks.len().max(known.len())).map(|index| {
            let item = known.get(index).unwrap_or(&Value::NULL);
            let Some(mask) = masks.get(index) else { return item.clone() };
            self.below(Step::Index(index), item, mask, sensitive.and_then(|mask| mask.item(index)))
        });
        Value::sequence(SequenceKind::Untyped, items)
    }

    /// An unknown attribute is missing from the value, so the two sorted lists are merged.
    fn entries(&mut self, known: &[(Str, Value)], masks: &[(Str, Mask)], sensitive: Option<&Mask>) -> Value {
        let masks = masks.iter().filter(|(_, mask)| mask.any());
        let mut known = known.iter().peekable();
        let mut entries = Vec::with_capacity(known.len() + masks.clone().count());
        for (key, mask) in masks {
            while let Some(earlier) = known.next_if(|(name, _)| name < key) {
                entries.push(earlier.clone());
            }
            let child = known.next_if(|(name, _)| name == key).map_or(&Value::NULL, |(_, child)| child);
            let child = self.below(Step::Key(key.clone()), child, mask, sensitive.and_then(|mask| mask.entry(key)));
            entries.push((key.clone(), child));
        }
        entries.extend(known.cloned());
        Value::keyed(ObjectKind::Untyped, entries)
    }

    fn below(&mut self, step: Step, value: &Value, unknown: &Mask, sensitive: Option<&Mask>) -> Value {
        self.path.push(step);
        let value = self.punch(value, unknown, sensitive);
        self.path.pop();
        value
    }
}

/// Marks what `own` calls sensitive, and what the other side of the change does: a value that only
/// now turns sensitive was a secret before, too.
pub fn mark(value: &Value, own: Option<&Mask>, other: Option<&Mask>) -> Value {
    let [own, other] = [own, other].map(|mask| mask.filter(|mask| mask.any()));
    match (value, own, other) {
        (_, None, None) => value.clone(),
        (_, Some(Mask::Set(_)), _) => value.clone().marked(Mark::Sensitive),
        (_, _, Some(Mask::Set(_))) => mark(value, own, None).marked(Mark::Inferred),
        (Value::Sequence(items), ..) => {
            let marked =
                |(at, item)| mark(item, own.and_then(|mask| mask.item(at)), other.and_then(|mask| mask.item(at)));
            Value::sequence(SequenceKind::Untyped, items.iter().enumerate().map(marked))
        }
        (Value::Object(object), ..) => {
            let marked =
                |key, child| mark(child, own.and_then(|mask| mask.entry(key)), other.and_then(|mask| mask.entry(key)));
            Value::keyed(ObjectKind::Untyped, object.iter().map(|(key, child)| (key.clone(), marked(key, child))))
        }
        // A mask that does not fit its value still says that something here is secret.
        (Value::String(_) | Value::Number(_), Some(_), _) => value.clone().marked(Mark::Sensitive),
        _ => value.clone(),
    }
}

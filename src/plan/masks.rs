//! Folds `after_unknown` and the sensitivity masks into the values that they describe.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Owner, Shape, UnknownSite};
use crate::address::{Step, Str};
use crate::value::{Hole, Key, Mark, ObjectKind, SequenceKind, UnknownId, Value};

/// A tree parallel to a value, in which only `true` means anything.
#[derive(Debug, Default)]
pub enum Mask {
    #[default]
    Clear,
    Set,
    Items(Vec<Mask>),
    /// Sorted by key.
    Entries(Vec<(Str, Mask)>),
}

impl Mask {
    fn any(&self) -> bool {
        match self {
            Mask::Clear => false,
            Mask::Set => true,
            Mask::Items(items) => items.iter().any(Mask::any),
            Mask::Entries(entries) => entries.iter().any(|(_, mask)| mask.any()),
        }
    }

    fn item(&self, index: usize) -> &Mask {
        match self {
            Mask::Items(items) => items.get(index).unwrap_or(&Mask::Clear),
            _ => &Mask::Clear,
        }
    }

    fn entry(&self, key: &str) -> &Mask {
        match self {
            Mask::Entries(entries) => {
                entries.binary_search_by(|(name, _)| (**name).cmp(key)).map_or(&Mask::Clear, |at| &entries[at].1)
            }
            _ => &Mask::Clear,
        }
    }
}

struct Holes<'a> {
    sites: &'a mut Vec<UnknownSite>,
    owner: Owner,
    path: Vec<Step>,
    /// There is a sensitivity mask, in which an unknown collection shows as an empty one.
    shows_shapes: bool,
}

/// Attributes that commonly take any type, so that the mask shows no shape for them.
const ANY_TYPE: [&str; 7] = ["input", "output", "outputs", "triggers_replace", "body", "manifest", "object"];

/// Turns the unknown parts of one value into holes, and adds to `sites` where they are.
pub fn punch(value: &Value, unknown: &Mask, sensitive: &Mask, owner: Owner, sites: &mut Vec<UnknownSite>) -> Value {
    let shows_shapes = matches!(sensitive, Mask::Entries(_));
    Holes { sites, owner, path: Vec::new(), shows_shapes }.punch(value, unknown, sensitive)
}

impl Holes<'_> {
    fn punch(&mut self, value: &Value, unknown: &Mask, sensitive: &Mask) -> Value {
        match unknown {
            Mask::Set => {
                let shape = match sensitive {
                    Mask::Items(_) => Some(Shape::Sequence),
                    Mask::Entries(_) => Some(Shape::Object),
                    _ => None,
                };
                self.sites.push(UnknownSite { owner: self.owner, path: self.path.as_slice().into(), shape });
                let present = matches!(&*self.path, [Step::Key(name)] if matches!(&**name, "id" | "arn"));
                let is_typed =
                    self.path.first().and_then(Step::as_key).is_some_and(|name| !ANY_TYPE.contains(&&**name));
                let scalar = self.shows_shapes && is_typed && shape.is_none() && !matches!(sensitive, Mask::Set);
                Hole::Unknown { id: UnknownId(self.sites.len() - 1), present, scalar }.into()
            }
            Mask::Items(masks) if unknown.any() => {
                let items = (0..masks.len().max(value.items().len())).map(|index| {
                    let item = value.items().get(index).unwrap_or(&Value::Null);
                    self.below(Step::Index(index), item, unknown.item(index), sensitive.item(index))
                });
                Value::sequence(SequenceKind::Untyped, items)
            }
            Mask::Entries(masks) if unknown.any() => {
                // An unknown attribute is missing from the value, so the two sorted lists are merged.
                let mut known = value.entries().iter().peekable();
                let mut entries = Vec::with_capacity(known.len() + masks.len());
                for (key, mask) in masks.iter().filter(|(_, mask)| mask.any()) {
                    entries.extend(std::iter::from_fn(|| known.next_if(|(name, _)| name < key)).cloned());
                    let child = known.next_if(|(name, _)| name == key).map_or(&Value::Null, |(_, child)| child);
                    entries.push((key.clone(), self.below(Step::Key(key.clone()), child, mask, sensitive.entry(key))));
                }
                entries.extend(known.cloned());
                Value::keyed(ObjectKind::Untyped, entries)
            }
            _ => value.clone(),
        }
    }

    fn below(&mut self, step: Step, value: &Value, unknown: &Mask, sensitive: &Mask) -> Value {
        self.path.push(step);
        let value = self.punch(value, unknown, sensitive);
        self.path.pop();
        value
    }
}

/// Marks what `own` calls sensitive, and what the other side of the change does: a value that only
/// now turns sensitive was a secret before, too.
pub fn mark(value: &Value, own: &Mask, other: &Mask) -> Value {
    match (value, own, other) {
        (_, Mask::Set, _) => value.clone().marked(Mark::Sensitive),
        (_, _, Mask::Set) => mark(value, own, &Mask::Clear).marked(Mark::Inferred),
        _ if !own.any() && !other.any() => value.clone(),
        (Value::Sequence(items), ..) => {
            let items = items.iter().enumerate().map(|(index, item)| mark(item, own.item(index), other.item(index)));
            Value::sequence(SequenceKind::Untyped, items)
        }
        (Value::Object(object), ..) => {
            let entries =
                object.iter().map(|(key, child)| (key.clone(), mark(child, own.entry(key), other.entry(key))));
            Value::keyed(ObjectKind::Untyped, entries)
        }
        // A mask that does not fit its value still says that something here is secret.
        (Value::String(_) | Value::Number(_), ..) if own.any() => value.clone().marked(Mark::Sensitive),
        _ => value.clone(),
    }
}

/// Providers copy some arguments into another attribute and drop the marks on the way.
pub fn mark_echo(type_name: &str, values: Value) -> Value {
    const ECHOES: [(&str, &str, &str); 6] = [
        ("terraform_data", "input", "output"),
        ("null_data_source", "inputs", "outputs"),
        ("aws_", "tags", "tags_all"),
        ("google_", "labels", "effective_labels"),
        ("google_", "labels", "terraform_labels"),
        ("google_", "annotations", "effective_annotations"),
    ];
    ECHOES.iter().filter(|(prefix, ..)| type_name.starts_with(prefix)).fold(values, |values, (_, argument, echo)| {
        match values.get(argument).filter(|model| model.has_secret()) {
            Some(model) => values.map_at(&[Step::key(echo)], &|copy| copy.marked_like(model)),
            None => values,
        }
    })
}

/// Marks by the names of attributes, where there is no mask to go by: in plans before Terraform
/// 0.15, and inside a block that is unknown as a whole.
pub fn mark_by_name(value: &Value) -> Value {
    let Value::Object(object) = value else { return value.map_children(mark_by_name) };
    let entries = object.iter().map(|(key, child)| {
        let is_text =
            child.as_str().is_some_and(|text| !text.is_empty()) || matches!(child.as_hole(), Some(Hole::Template(_)));
        let is_secret = is_text && names_a_secret(key);
        (key.clone(), mark_by_name(child).marked(is_secret.then_some(Mark::Sensitive)))
    });
    Value::keyed(object.kind, entries)
}

pub fn names_a_secret(key: &str) -> bool {
    const WORDS: [&str; 10] = [
        "password",
        "passphrase",
        "secret",
        "token",
        "private_key",
        "access_key",
        "api_key",
        "connection_string",
        "credential",
        "sensitive",
    ];
    const HARMLESS_ENDINGS: [&str; 5] = ["_id", "_arn", "_name", "_type", "_policy"];
    let name = key.to_lowercase();
    WORDS.iter().any(|word| name.contains(word)) && !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

impl<'de> Deserialize<'de> for Mask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MaskVisitor)
    }
}

struct MaskVisitor;

impl<'de> Visitor<'de> for MaskVisitor {
    type Value = Mask;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mask")
    }

    fn visit_unit<E>(self) -> Result<Mask, E> {
        Ok(Mask::Clear)
    }

    fn visit_bool<E>(self, set: bool) -> Result<Mask, E> {
        Ok(if set { Mask::Set } else { Mask::Clear })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Mask, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
        }
        Ok(Mask::Items(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Mask, A::Error> {
        let mut entries: Vec<(Str, Mask)> = Vec::new();
        while let Some((Key(key), mask)) = map.next_entry()? {
            entries.push((key, mask));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Mask::Entries(entries))
    }
}

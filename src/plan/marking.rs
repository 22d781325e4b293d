//! Folds the masks into the values that they describe.

use super::mask::Mask;
use super::{Owner, Shape, UnknownSite};
use crate::address::Step;
use crate::value::{Hole, Mark, ObjectKind, SequenceKind, UnknownId, Value};

/// Attributes that commonly take any type, so that the mask shows no shape for them.
const ANY_TYPE: [&str; 7] = ["input", "output", "outputs", "triggers_replace", "body", "manifest", "object"];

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
                let shape = match sensitive {
                    Some(Mask::Items { .. }) => Some(Shape::Sequence),
                    Some(Mask::Entries { .. }) => Some(Shape::Object),
                    _ => None,
                };
                let path = path.get_or_init(|| self.path.as_slice().into()).clone();
                let present = matches!(&*path, [Step::Key(name)] if matches!(&**name, "id" | "arn"));
                let is_typed = path.first().and_then(Step::as_key).is_some_and(|name| !ANY_TYPE.contains(&&**name));
                let scalar = self.shows_shapes && is_typed && matches!(sensitive, None | Some(Mask::Clear));
                self.sites.push(UnknownSite { owner: self.owner, path, shape });
                Hole::Unknown { id: UnknownId(self.sites.len() - 1), present, scalar }.into()
            }
            Mask::Items { items: masks, any: true } => {
                let items = (0..masks.len().max(value.items().len())).map(|index| {
                    let item = value.items().get(index).unwrap_or(&Value::Null);
                    match masks.get(index) {
                        Some(mask) => {
                            self.below(Step::Index(index), item, mask, sensitive.and_then(|mask| mask.item(index)))
                        }
                        None => item.clone(),
                    }
                });
                Value::sequence(SequenceKind::Untyped, items)
            }
            Mask::Entries { entries: masks, any: true } => {
                // An unknown attribute is missing from the value, so the two sorted lists are merged.
                let masks = masks.iter().filter(|(_, mask)| mask.any());
                let mut known = value.entries().iter().peekable();
                let mut entries = Vec::with_capacity(known.len() + masks.clone().count());
                for (key, mask) in masks {
                    entries.extend(std::iter::from_fn(|| known.next_if(|(name, _)| name < key)).cloned());
                    let child = known.next_if(|(name, _)| name == key).map_or(&Value::Null, |(_, child)| child);
                    let child =
                        self.below(Step::Key(key.clone()), child, mask, sensitive.and_then(|mask| mask.entry(key)));
                    entries.push((key.clone(), child));
                }
                entries.extend(known.cloned());
                Value::keyed(ObjectKind::Untyped, entries)
            }
            _ => value.clone(),
        }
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
    let is_marked = values.has_secret();
    ECHOES.iter().filter(|(prefix, ..)| is_marked && type_name.starts_with(prefix)).fold(
        values,
        |values, (_, argument, echo)| match values.get(argument).filter(|model| model.has_secret()) {
            Some(model) => values.map_at(&[Step::key(echo)], &|copy| copy.marked_like(model)),
            None => values,
        },
    )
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

//! Turns the shape of each unknown value into a value, with placeholders in its holes and masks for its secrets.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::HashMap;

use super::kinds::{HoleKind, Kinds};
use super::limits::MAX_FILLED_BYTES;
use super::placeholders::{PlaceholderNames, PlaceholderTable};
use crate::base::address::{Step, Str};
use crate::base::providers::conventions::IDENTITIES;
use crate::base::providers::policy::RULE_LISTS;
use crate::base::providers::value_kinds::{is_condition, is_structure_of_policy};
use crate::base::value::convert::convert;
use crate::base::value::hole::MAX_TEXT_BYTES;
use crate::base::value::{Encoding, Hole, Mark, Type, UnknownId, Value};
use crate::eval::Inventory;
use crate::explain::trace::Assignments;
use crate::input::plan::json_text;
use crate::redact::{MASK, Masker, PlanSecrets};

pub struct Fills {
    /// A fill still has holes where a part of it stays unknown.
    values: HashMap<UnknownId, Option<Value>>,
    pub placeholders: PlaceholderTable,
}

impl Fills {
    /// `shapes` are by [`UnknownId`]. The placeholders are numbered from `last_number` on.
    pub fn new(
        inventory: &Inventory,
        assignments: &Assignments,
        shapes: &[Option<Value>],
        secrets: &PlanSecrets,
        keeps_secrets: bool,
        last_number: usize,
    ) -> Fills {
        let plan = inventory.plan;
        let mut filler = HoleFiller {
            kinds: Kinds { plan, assignments },
            shapes,
            keeps_secrets,
            masker: secrets.masker(),
            names: PlaceholderNames::new(inventory, secrets, last_number),
            done: HashMap::default(),
            bytes_left: MAX_FILLED_BYTES,
        };
        for id in (0..shapes.len()).filter(|at| shapes[*at].is_some()) {
            filler.unknown(UnknownId(id));
        }
        let HoleFiller { names, done: mut values, .. } = filler;
        // A rule can then join two resources by value. The provider's other values stay unknown, since some rules
        // pass as soon as one is set.
        for ((id, part), text) in &names.of_attributes {
            if part.is_empty() && matches!(&*plan.site(*id).path, [Step::Key(name)] if IDENTITIES.contains(&&**name)) {
                values.entry(*id).or_default().get_or_insert_with(|| Value::String(text.clone()));
            }
        }
        Fills { values, placeholders: names.table }
    }

    pub fn get(&self, id: UnknownId) -> Option<&Value> {
        self.values.get(&id)?.as_ref()
    }

    /// A planned value with its fills. None if it has none.
    pub fn put_into(&self, planned: &Value) -> Option<Value> {
        let is_filled = std::cell::Cell::new(false);
        let filled = planned.map_holes(&|hole| match hole.as_hole() {
            Some(Hole::Unknown { id, .. }) if let Some(fill) = self.get(*id) => {
                is_filled.set(true);
                fill.clone()
            }
            _ => hole.clone(),
        });
        is_filled.get().then_some(filled)
    }
}

struct HoleFiller<'a> {
    kinds: Kinds<'a>,
    shapes: &'a [Option<Value>],
    keeps_secrets: bool,
    masker: Masker<'a>,
    names: PlaceholderNames<'a>,
    /// None also while one is being filled.
    done: HashMap<UnknownId, Option<Value>>,
    bytes_left: usize,
}

/// Within a secret, holes get no name: a name or a key in it could be a secret too.
#[derive(Clone, Copy, PartialEq)]
enum FillPlace {
    Shown,
    InSecret,
}

impl HoleFiller<'_> {
    fn unknown(&mut self, id: UnknownId) -> Option<Value> {
        crate::base::stack::grow_if_low!(self.unknown(id));
        let shape = self.shapes.get(id.0)?.as_ref()?;
        if let Some(done) = self.done.get(&id) {
            return done.clone();
        }
        self.done.insert(id, None);
        let is_leaf =
            shape.as_hole().is_some_and(|hole| !matches!(hole, Hole::Template(_) | Hole::Encoded(..) | Hole::Block(_)));
        let kind = self.kinds.of_site(id);
        if is_leaf && kind > HoleKind::Json {
            return None;
        }
        let value = self.value(shape, FillPlace::Shown);
        let fits = match value.unmarked() {
            Value::Hole(_) => false,
            // An argument such as `policy` may also take the name of one, or text in another language.
            Value::String(text) if kind == HoleKind::Json && shape.has_hole() => match shape.as_hole() {
                _ if Value::from_json(text).is_some() => true,
                Some(Hole::Template(parts)) => {
                    parts.first().is_some_and(|it| it.as_str().is_some()) && !text.trim_start().starts_with(['{', '['])
                }
                _ => attribute_part(shape).is_some() && self.kinds.of(shape) == HoleKind::Text,
            },
            _ => true,
        };
        self.done.insert(id, fits.then(|| value.clone()));
        fits.then_some(value)
    }

    /// What stays unknown is still a hole in the result.
    fn value(&mut self, shape: &Value, place: FillPlace) -> Value {
        crate::base::stack::grow_if_low!(self.value(shape, place));
        match shape {
            Value::Secret(secret) => {
                self.secret(secret.mark(), place, |this, place| this.value(secret.reveal(), place))
            }
            Value::Number(number) if !number.is_exact() => Value::derived([]),
            Value::Hole(hole) => match hole.core() {
                Hole::Block(arguments) => self.value(arguments, place),
                _ if let Some(copy) = self.copied(shape).filter(|_| place == FillPlace::Shown) => copy,
                _ if self.kinds.of(shape) == HoleKind::Text => {
                    self.text(shape, place).map_or_else(|| shape.clone(), Value::String)
                }
                _ => shape.clone(),
            },
            _ => shape.map_children(|child| self.value(child, place)),
        }
    }

    /// `--keep-secrets` shows what Terraform calls sensitive. What only we withhold may be in no plan, as a file is not.
    fn secret(&mut self, mark: Mark, place: FillPlace, fill: impl FnOnce(&mut Self, FillPlace) -> Value) -> Value {
        if self.keeps_secrets && mark > Mark::CompareOnly {
            return fill(self, place);
        }
        let value = fill(self, FillPlace::InSecret);
        self.masker.blank(&value.marked(mark))
    }

    /// The fill of the unknown value that a hole is, or is a part of.
    fn copied(&mut self, hole: &Value) -> Option<Value> {
        let (id, part) = attribute_part(hole)?;
        let whole = self.unknown(id)?;
        // The apply sorts a set anew.
        let is_by_position = part.iter().any(|step| step.as_key().is_none());
        let is_plain =
            |copy: &Value| matches!(hole.as_hole(), Some(Hole::Unknown { .. })) || copy.unmarked().as_str().is_some();
        let may_move = is_by_position || self.kinds.assignments.any_member(self.kinds.plan, id).is_some();
        whole.within(&part).filter(|copy| !may_move && !copy.has_hole() && is_plain(copy))
    }

    /// A hole as text, whatever its kind. None past the limits on size.
    fn text(&mut self, shape: &Value, place: FillPlace) -> Option<Str> {
        crate::base::stack::grow_if_low!(self.text(shape, place));
        let text: Str = match (shape, shape.as_hole()) {
            _ if place == FillPlace::InSecret => MASK.into(),
            (Value::Secret(secret), _) if self.keeps_secrets && secret.mark() > Mark::CompareOnly => {
                self.text(secret.reveal(), place)?
            }
            (Value::Secret(_), _) => MASK.into(),
            (_, None) => convert(shape, &Type::String).ok()?.as_str()?.clone(),
            (_, Some(Hole::Template(parts))) => {
                let mut joined = String::new();
                for part in parts {
                    // In the result of `yamlencode`, a hole stands for a node and for the space before it.
                    if matches!(part.as_hole(), Some(Hole::Derived(_))) && awaits_yaml_node(&joined) {
                        joined.push(' ');
                    }
                    joined
                        .push_str(&self.text(part, place).filter(|text| joined.len() + text.len() <= MAX_TEXT_BYTES)?);
                }
                joined.into()
            }
            (_, Some(Hole::Encoded(Encoding::Json, document)))
                if let Some(filled) = self.document(document, document, &mut Vec::new(), place) =>
            {
                json_text(&filled).into()
            }
            (_, Some(Hole::Encoded(Encoding::Base64, content))) => {
                BASE64_STANDARD.encode(self.text(content, place)?.as_bytes()).into()
            }
            _ => match (self.copied(shape), attribute_part(shape)) {
                (Some(copy), _) => self.text(&copy, place)?,
                (_, Some((id, part))) => self.names.of_attribute(id, part),
                _ => self.names.of_formula(shape),
            },
        };
        self.bytes_left = self.bytes_left.checked_sub(text.len() + 1)?;
        Some(text)
    }

    /// The part of a JSON document below `keys`. None if a hole stands where rules expect structure.
    fn document<'v>(
        &mut self,
        whole: &Value,
        part: &'v Value,
        keys: &mut Vec<&'v str>,
        place: FillPlace,
    ) -> Option<Value> {
        crate::base::stack::grow_if_low!(self.document(whole, part, keys, place));
        match (part, part.as_hole()) {
            (Value::Secret(secret), _) => {
                let fill = |this: &mut Self, place| {
                    this.document(whole, secret.reveal(), keys, place).unwrap_or_else(|| Value::derived([]))
                };
                Some(self.secret(secret.mark(), place, fill)).filter(|filled| !filled.has_hole())
            }
            (_, Some(Hole::Block(entries))) => self.document(whole, entries, keys, place),
            (_, Some(_)) => {
                let is_policy = RULE_LISTS.iter().any(|(key, _)| whole.get(key).is_some());
                let needs_structure = if is_policy {
                    is_structure_of_policy(keys)
                } else {
                    keys.is_empty() || self.kinds.of(part) == HoleKind::Collection
                };
                match self.copied(part).filter(|_| place == FillPlace::Shown) {
                    None if !needs_structure => self.text(part, place).map(Value::String),
                    // Rules on the rest of the statement, and on the other statements, can still tell.
                    None if is_policy && is_condition(keys) => {
                        Some(Value::object([(self.text(part, place)?, Value::NULL)]))
                    }
                    copy => copy,
                }
            }
            (Value::Object(entries), _) => {
                let mut filled = Vec::new();
                for (key, child) in entries.iter() {
                    keys.push(key);
                    let child = self.document(whole, child, keys, place);
                    keys.pop();
                    filled.push((key.clone(), child?));
                }
                Some(Value::object(filled))
            }
            (Value::Sequence(items), _) => items
                .iter()
                .map(|item| self.document(whole, item, keys, place))
                .collect::<Option<Vec<_>>>()
                .map(Value::tuple),
            _ => Some(part.clone()),
        }
    }
}

/// Whether text ends in a key or a dash as `yamlencode` writes them.
fn awaits_yaml_node(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or_default();
    let entry = line.trim_start_matches([' ', '-']);
    entry.starts_with('"') && entry.ends_with("\":") || entry.is_empty() && line.ends_with('-')
}

/// The unknown value that a hole is, or is a part of, and the path to that part.
fn attribute_part(mut hole: &Value) -> Option<(UnknownId, Vec<Step>)> {
    let mut part = Vec::new();
    loop {
        match hole.as_hole().filter(|_| part.is_empty() || hole.mark().is_none())? {
            Hole::Unknown { id, .. } => return Some((*id, part.into_iter().rev().collect())),
            Hole::Part(whole, step) => {
                part.push(step.clone());
                hole = whole;
            }
            Hole::Converted(inner, _) => hole = inner,
            _ => return None,
        }
    }
}

//! "Same formula": whether two values are computed in the same way from the same sources.
//!
//! Each value gets a fingerprint, which is a hash of its known parts and of the formulas of its holes. `upper(x)` and
//! `lower(x)` get different ones. Marks, the names of locals and loop variables, and constants that fold do not count,
//! so `"a${local.b}"` with `b = "b${x}"` has the fingerprint of `"ab${x}"`.
//!
//! Stored digests are made of these hashes, so the tags and the order of the parts never change.

use std::hash::Hash;
use std::mem::discriminant;
use triomphe::Arc;

use foldhash::HashMap;

use super::limits::MAX_FLATTENED;
use super::verdict::Verdict;
use crate::base::address::{Step, Str};
use crate::base::value::digest::hash;
use crate::base::value::{CacheKey, Encoding, Formula, Gap, Hole, Operation, SequenceKind, Type, UnknownId, Value};

/// A smaller collection is read again each time.
const WORTH_KEEPING: u32 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint<H = u64> {
    pub hash: H,
    /// A part of the formula could not be read, as without source, so two different formulas may have this hash.
    pub is_blind: bool,
}

/// How fingerprints are hashed: quickly within one plan, or so that they can be stored and compared between plans.
pub trait Hashing {
    type Hash: Copy + Eq;

    /// `tag` says what kind of thing this is, and `text` and `parts` are all that it holds.
    fn node(&self, tag: &str, text: &str, parts: &[Self::Hash]) -> Self::Hash;

    /// For parts whose order does not count.
    fn unordered(&self, tag: &str, parts: &mut [Self::Hash]) -> Self::Hash;

    fn unknown(&self, id: UnknownId) -> Self::Hash;

    /// For text that comes from a plan or its source, and so may hold a secret.
    fn text(&self, tag: &'static str, text: &Str) -> Self::Hash {
        self.node(tag, text, &[])
    }

    /// For a marked value, or the value of an entry with this key. `hash` is that of `value`.
    fn guarded(&self, _key: Option<&str>, _value: &Value, hash: Self::Hash) -> Self::Hash {
        hash
    }

    /// Whether converting the part of an unknown value at `path` to this type is known to change nothing.
    fn has_type(&self, _id: UnknownId, _path: &[Step], _constraint: &Type) -> bool {
        false
    }
}

/// For values that are evaluated against the same plan.
#[derive(Default)]
pub struct WithinPlan;

impl Hashing for WithinPlan {
    type Hash = u64;

    fn node(&self, tag: &str, text: &str, parts: &[u64]) -> u64 {
        hash(&(tag, text, parts))
    }

    fn unordered(&self, tag: &str, parts: &mut [u64]) -> u64 {
        parts.sort_unstable();
        self.node(tag, "", parts)
    }

    fn unknown(&self, id: UnknownId) -> u64 {
        hash(&("unknown", id))
    }
}

impl<H: Eq> Fingerprint<H> {
    pub fn compare(&self, other: &Self) -> Verdict {
        if self.is_blind || other.is_blind {
            Verdict::Open
        } else if self.hash == other.hash {
            Verdict::Same
        } else {
            Verdict::Different
        }
    }
}

impl Fingerprint {
    pub fn of(value: &(impl Hash + ?Sized)) -> Fingerprint {
        Fingerprint { hash: hash(value), is_blind: false }
    }

    pub fn and(self, other: Fingerprint) -> Fingerprint {
        Fingerprint { hash: hash(&(self.hash, other.hash)), is_blind: self.is_blind || other.is_blind }
    }

    /// What the fingerprint of a value leaves out: the kinds of the collections in it.
    pub fn of_type(value: &Value) -> Fingerprint {
        crate::base::stack::grow_if_low!(Self::of_type(value));
        let own = match value.unmarked() {
            Value::Sequence(items) => Fingerprint::of(&discriminant(&items.kind())),
            Value::Object(entries) => Fingerprint::of(&discriminant(&entries.kind())),
            _ => Fingerprint::default(),
        };
        value.unmarked().children().map(Fingerprint::of_type).fold(own, Fingerprint::and)
    }

    /// A hole for a value that would be made from what has this fingerprint.
    pub fn hole(self) -> Value {
        Gap::Supposed(self.hash).into()
    }
}

/// Takes fingerprints, and reads a part that many values share only once.
pub struct Formulas<H: Hashing = WithinPlan> {
    pub hashing: H,
    known: HashMap<CacheKey, Fingerprint<H::Hash>>,
    /// The parts of the nodes that are being hashed, the innermost last. A node then needs no list of its own.
    pending: Vec<H::Hash>,
}

impl Default for Formulas {
    fn default() -> Self {
        Formulas::new(WithinPlan)
    }
}

impl<H: Hashing> Formulas<H> {
    pub fn new(hashing: H) -> Self {
        Formulas { hashing, known: HashMap::default(), pending: Vec::new() }
    }

    pub fn compare(&mut self, one: &Value, other: &Value) -> Verdict {
        self.of(one).compare(&self.of(other))
    }

    pub fn of(&mut self, value: &Value) -> Fingerprint<H::Hash> {
        crate::base::stack::grow_if_low!(self.of(value));
        let key = match value {
            Value::Secret(secret) => return self.guarded(None, value, secret.reveal()),
            Value::Hole(hole) => Some(unrouted(hole).into()),
            Value::Sequence(_) | Value::Object(_) if value.extent().size >= WORTH_KEEPING => value.cache_key(),
            _ => None,
        };
        if let Some(known) = key.as_ref().and_then(|key| self.known.get(key)) {
            return *known;
        }
        let fingerprint = match value {
            Value::Null(_) | Value::Secret(_) => self.node("null", "", []),
            Value::Bool(flag) => self.node("bool", if *flag { "true" } else { "false" }, []),
            Value::Number(number) => self.text("number", number.text()),
            Value::String(text) => self.text("string", text),
            // The order of its members depends on what its holes become.
            Value::Sequence(set) if set.kind() == SequenceKind::Set && set.len() > 1 && value.has_hole() => {
                self.unordered("set", set)
            }
            Value::Sequence(items) => self.all("list", "", items.iter()),
            Value::Object(entries) => self.of_entries(entries.iter().map(|(key, child)| (key, child))),
            Value::Hole(hole) => self.hole(value, hole.unrouted()),
        };
        if let Some(key) = key {
            self.known.insert(key, fingerprint);
        }
        fingerprint
    }

    /// A fingerprint that is made of others.
    pub fn node(
        &mut self,
        tag: &str,
        text: &str,
        parts: impl IntoIterator<Item = Fingerprint<H::Hash>>,
    ) -> Fingerprint<H::Hash> {
        self.node_of(tag, text, parts, |_, part| part)
    }

    pub fn text(&self, tag: &'static str, text: &Str) -> Fingerprint<H::Hash> {
        Fingerprint { hash: self.hashing.text(tag, text), is_blind: false }
    }

    fn guarded(&mut self, key: Option<&str>, value: &Value, content: &Value) -> Fingerprint<H::Hash> {
        let Fingerprint { hash, is_blind } = self.of(content);
        Fingerprint { hash: self.hashing.guarded(key, value, hash), is_blind }
    }

    /// That of an object with these sorted entries.
    pub fn of_entries<'v>(&mut self, entries: impl IntoIterator<Item = (&'v Str, &'v Value)>) -> Fingerprint<H::Hash> {
        self.node_of("map", "", entries, |this, (key, child)| {
            this.pending.push(this.hashing.text("key", key));
            this.guarded(Some(key), child, child)
        })
    }

    fn all<'v>(&mut self, tag: &str, text: &str, values: impl IntoIterator<Item = &'v Value>) -> Fingerprint<H::Hash> {
        self.node_of(tag, text, values, Self::of)
    }

    /// Like [`Formulas::node`], for parts that have yet to be read.
    fn node_of<T>(
        &mut self,
        tag: &str,
        text: &str,
        parts: impl IntoIterator<Item = T>,
        read: impl Fn(&mut Self, T) -> Fingerprint<H::Hash>,
    ) -> Fingerprint<H::Hash> {
        let (start, mut is_blind) = (self.pending.len(), false);
        for part in parts {
            let own = read(self, part);
            is_blind |= own.is_blind;
            self.pending.push(own.hash);
        }
        let hash = self.hashing.node(tag, text, &self.pending[start..]);
        self.pending.truncate(start);
        Fingerprint { hash, is_blind }
    }

    fn unordered(&mut self, tag: &str, values: &[Value]) -> Fingerprint<H::Hash> {
        let parts: Vec<_> = values.iter().map(|value| self.of(value)).collect();
        let mut hashes: Vec<_> = parts.iter().map(|part| part.hash).collect();
        Fingerprint { hash: self.hashing.unordered(tag, &mut hashes), is_blind: parts.iter().any(|it| it.is_blind) }
    }

    fn hole(&mut self, value: &Value, hole: &Hole) -> Fingerprint<H::Hash> {
        let blind = |known| Fingerprint { is_blind: true, ..known };
        match hole {
            Hole::Unknown { id, .. } => Fingerprint { hash: self.hashing.unknown(*id), is_blind: false },
            Hole::Changed(id, attribute) => self.node("changed", &format!("{}.{attribute}", id.0), []),
            Hole::Impure(name) => self.node("function", name, []),
            Hole::Gap(Gap::External(name)) => self.node("external", name, []),
            Hole::Gap(Gap::Supposed(key)) => self.node("supposed", &key.to_string(), []),
            Hole::Gap(Gap::Unevaluated(name) | Gap::Local(name) | Gap::Stale(name) | Gap::Missing(name)) => {
                blind(self.node("unread", name, []))
            }
            Hole::Gap(Gap::DynamicBlock | Gap::Failed | Gap::Budget(_)) => blind(self.node("unread", "", [])),
            Hole::Part(whole, step) => self.all("operator", "[]", [whole, &step.into()]),
            Hole::Converted(inner, to) => self.converted(inner, to),
            Hole::Encoded(encoding, inner) => {
                let function = match encoding {
                    Encoding::Json => "jsonencode",
                    Encoding::Base64 => "base64encode",
                    Encoding::Gzip => "base64gzip",
                    Encoding::Yaml => "yamlencode",
                };
                self.all("function", function, [inner])
            }
            Hole::Replaced(arguments) => self.all("function", "replace", arguments),
            Hole::Template(parts) => match flattened(value).as_deref().unwrap_or(parts) {
                [only] => self.converted(only, &Type::String),
                parts => self.all("template", "", parts),
            },
            Hole::Computed(formula, _) => self.formula(formula),
            // These show what goes into them, and not how.
            Hole::Derived(inputs) | Hole::Unordered(inputs) | Hole::Opaque { inputs, .. } => {
                blind(self.all("unread", "", inputs))
            }
            Hole::Keyed(inputs) => blind(self.all("unread", "", &**inputs)),
            Hole::Choice { decider, candidates } => {
                blind(self.all("unread", "", [decider].into_iter().chain(candidates)))
            }
            Hole::Block(arguments) => blind(self.all("unread", "", [arguments])),
            Hole::Routed(_, inner) | Hole::Beside(_, inner) => self.hole(value, inner),
        }
    }

    fn formula(&mut self, Formula { operation, operands }: &Formula) -> Fingerprint<H::Hash> {
        match (operation, &**operands) {
            (Operation::Convert(to), [inner]) => self.converted(inner, to),
            (Operation::Convert(_), _) => self.all("convert", "", operands),
            (Operation::Function(name), _) => self.all("function", name, operands),
            (Operation::Conditional, _) => self.all("operator", "?:", operands),
            (Operation::Operator(symbol @ ("+" | "*" | "&&" | "||")), _) => self.unordered(symbol, operands),
            // A list never equals a tuple or a set with the same members.
            (Operation::Operator(symbol @ ("==" | "!=")), _) => {
                let mut kinds: Vec<&str> = operands.iter().map(collection_kind).collect();
                kinds.sort_unstable();
                let both = self.unordered(symbol, operands);
                self.node("kinds", &kinds.concat(), [both])
            }
            (Operation::Operator(symbol), _) => self.all("operator", symbol, operands),
        }
    }

    fn converted(&mut self, value: &Value, to: &Type) -> Fingerprint<H::Hash> {
        let own = self.of(value);
        let has_type = value.primitive_type().is_some_and(|its| discriminant(&its) == discriminant(to))
            || unknown_part(value).is_some_and(|(id, path)| self.hashing.has_type(id, &path, to));
        if has_type {
            return own;
        }
        let to = self.of_constraint(to);
        // Converting twice, as when two modules pass a value on, is converting once.
        if conversion(value).is_some_and(|(_, earlier)| self.of_constraint(earlier).hash == to.hash) {
            return own;
        }
        self.node("convert", "", [own, to])
    }

    fn of_constraint(&mut self, constraint: &Type) -> Fingerprint<H::Hash> {
        let (name, parts) = match constraint {
            Type::Any => ("any", Vec::new()),
            Type::String => ("string", Vec::new()),
            Type::Number => ("number", Vec::new()),
            Type::Bool => ("bool", Vec::new()),
            Type::List(member) => ("list", vec![self.of_constraint(member)]),
            Type::Set(member) => ("set", vec![self.of_constraint(member)]),
            Type::Map(member) => ("map", vec![self.of_constraint(member)]),
            Type::Tuple(members) => ("tuple", members.iter().map(|member| self.of_constraint(member)).collect()),
            Type::Object(attributes) => {
                let mut sorted = Vec::from_iter(attributes);
                sorted.sort_by_key(|attribute| &attribute.name);
                let parts = sorted.into_iter().map(|attribute| {
                    let default = attribute.default.as_ref().map(|it| self.guarded(Some(&attribute.name), it, it));
                    let constraint = self.of_constraint(&attribute.constraint);
                    self.node("attribute", &attribute.name, [constraint].into_iter().chain(default))
                });
                ("object", Vec::from_iter(parts))
            }
        };
        self.node("type", name, parts)
    }
}

impl Formulas {
    /// Whether nothing that could be read of two values differs. To call them the same, ask [`Formulas::compare`].
    pub fn read_alike(&mut self, one: &Value, other: &Value) -> bool {
        self.of(one).hash == self.of(other).hash
    }

    /// `planned`, which `was` evaluates to, with `now` in the places where that differs from `was`.
    pub fn overlay(&mut self, planned: &Value, was: &Value, now: &Value) -> Value {
        match (planned.unmarked(), was.unmarked(), now.unmarked()) {
            _ if self.read_alike(was, now) => planned.clone(),
            (Value::Object(entries), was @ Value::Object(_), now @ Value::Object(written)) => {
                let kept = entries.iter().filter(|(key, _)| now.get(key).is_some() || was.get(key).is_none());
                let kept = kept.map(|(key, value)| (key.clone(), self.overlay(value, was.field(key), now.field(key))));
                Value::keyed(entries.kind(), written.iter().cloned().chain(kept))
            }
            (Value::Sequence(items), Value::Sequence(old), Value::Sequence(new))
                if items.len() == old.len() && old.len() == new.len() =>
            {
                let members = items.iter().zip(old.iter().zip(new.iter()));
                Value::sequence(items.kind(), members.map(|(item, (old, new))| self.overlay(item, old, new)))
            }
            (Value::Hole(_), ..) => self.of(now).hole(),
            _ => now.clone(),
        }
    }
}

/// What a hole is converted from, and to which type.
fn conversion(value: &Value) -> Option<(&Value, &Type)> {
    match (value.formula(), value.as_hole()?) {
        (Some(Formula { operation: Operation::Convert(to), operands }), _) => Some((operands.first()?, to)),
        (None, Hole::Converted(inner, to)) => Some((inner, to)),
        _ => None,
    }
}

/// The unknown value that `value` is, or is a part of, and the path to that part.
fn unknown_part(mut value: &Value) -> Option<(UnknownId, Vec<Step>)> {
    let mut path = Vec::new();
    loop {
        match (value.formula(), value.as_hole()?) {
            (None, Hole::Unknown { id, .. }) => return Some((*id, path.into_iter().rev().collect())),
            (None, Hole::Part(whole, step)) => {
                path.push(step.clone());
                value = whole;
            }
            _ => return None,
        }
    }
}

fn collection_kind(value: &Value) -> &'static str {
    match value.unmarked() {
        Value::Sequence(items) if items.kind() == SequenceKind::Tuple => "tuple",
        Value::Sequence(items) if items.kind() == SequenceKind::Set => "set",
        Value::Object(entries) if entries.kind() == crate::base::value::ObjectKind::Object => "object",
        _ => "",
    }
}

/// The route of a hole is no part of its formula.
fn unrouted(mut hole: &Arc<Hole>) -> &Arc<Hole> {
    while let Hole::Routed(_, inner) | Hole::Beside(_, inner) = &**hole {
        hole = inner;
    }
    hole
}

/// The holes that a template is joined from, with one literal between each two. None if it is too large.
fn flattened(template: &Value) -> Option<Vec<Value>> {
    let (mut pending, mut budget) = (vec![template.clone()], MAX_FLATTENED);
    let (mut parts, mut literal, mut literal_mark) = (Vec::new(), String::new(), None);
    while let Some(part) = pending.pop() {
        budget = budget.checked_sub(part.extent().size as usize)?;
        match (part.unmarked(), conversion(&part)) {
            (Value::String(text), _) => {
                literal += text;
                literal_mark = literal_mark.max(part.mark());
            }
            // A template converts its parts anyway.
            (_, Some((inner, Type::String))) if inner.has_hole() => pending.push(inner.clone().marked(part.mark())),
            (Value::Hole(hole), _) if let Hole::Template(inner) = hole.unrouted() => {
                budget = budget.checked_sub(inner.len())?;
                pending.extend(inner.iter().rev().map(|one| one.clone().marked(part.mark())));
            }
            _ => {
                if !literal.is_empty() {
                    parts.push(Value::from(std::mem::take(&mut literal)).marked(literal_mark.take()));
                }
                parts.push(part);
            }
        }
    }
    if !literal.is_empty() {
        parts.push(Value::from(literal).marked(literal_mark));
    }
    Some(parts)
}

//! Digests of values, which tell whether two evaluations gave the same result, holes included.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::{Gap, Hole, Value};

/// A smaller collection is read again each time.
const WORTH_KEEPING: u32 = 32;

/// Marks, routes and kinds of collection do not count.
#[derive(Default)]
pub struct Digests {
    /// By identity. Each value is kept, so that its address is not used again.
    known: HashMap<*const (), (Value, Digest)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest {
    pub hash: u64,
    /// Some of the value is made from what we cannot see, so two different values may have this hash.
    pub is_blind: bool,
}

pub fn hash(value: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(value)
}

impl Digest {
    pub fn and(self, other: Digest) -> Digest {
        Digest { hash: hash(&(self.hash, other.hash)), is_blind: self.is_blind || other.is_blind }
    }

    pub fn of(value: &(impl Hash + ?Sized)) -> Digest {
        Digest { hash: hash(value), is_blind: false }
    }

    /// What the digest of a value leaves out: the kinds of the collections in it.
    pub fn of_type(value: &Value) -> Digest {
        let own = match value.unmarked() {
            Value::Sequence(items) => Digest::of(&std::mem::discriminant(&items.kind)),
            Value::Object(entries) => Digest::of(&std::mem::discriminant(&entries.kind)),
            _ => Digest::default(),
        };
        value.unmarked().children().map(Digest::of_type).fold(own, Digest::and)
    }

    /// A hole for a value that would be made from what has this digest.
    pub fn hole(self) -> Value {
        Gap::Unseen(format!("{:x}", self.hash).into()).into()
    }
}

impl Digests {
    pub fn of(&mut self, value: &Value) -> Digest {
        let value = value.unmarked();
        let is_kept =
            matches!(value, Value::Hole(_)) || value.extent().size >= WORTH_KEEPING && value.as_str().is_none();
        if is_kept && let Some((_, digest)) = self.known.get(&value.identity()) {
            return *digest;
        }
        let digest = match value {
            Value::Null(_) | Value::Secret(_) => Digest::default(),
            Value::Bool(flag) => Digest::of(flag),
            Value::Number(number) => Digest::of(&(0, number.text())),
            Value::String(text) => Digest::of(text),
            Value::Sequence(items) => self.all("list", items.iter()),
            Value::Object(entries) => {
                entries.iter().fold(Digest::of("map"), |all, (key, child)| all.and(Digest::of(key)).and(self.of(child)))
            }
            Value::Hole(hole) => self.hole(hole.core()),
        };
        self.known.extend(is_kept.then(|| (value.identity(), (value.clone(), digest))));
        digest
    }

    pub fn are_equal(&mut self, one: &Value, other: &Value) -> bool {
        self.of(one).hash == self.of(other).hash
    }

    /// `planned`, which `was` evaluates to, with `now` in the places where that differs from `was`.
    pub fn overlay(&mut self, planned: &Value, was: &Value, now: &Value) -> Value {
        match (planned.unmarked(), was.unmarked(), now.unmarked()) {
            _ if self.are_equal(was, now) => planned.clone(),
            (Value::Object(entries), was @ Value::Object(_), now @ Value::Object(written)) => {
                let kept = entries.iter().filter(|(key, _)| now.get(key).is_some() || was.get(key).is_none());
                let kept = kept.map(|(key, value)| (key.clone(), self.overlay(value, was.field(key), now.field(key))));
                Value::keyed(entries.kind, written.iter().cloned().chain(kept))
            }
            (Value::Sequence(items), Value::Sequence(old), Value::Sequence(new))
                if items.len() == old.len() && old.len() == new.len() =>
            {
                let members = items.iter().zip(old.iter().zip(new.iter()));
                Value::sequence(items.kind, members.map(|(item, (old, new))| self.overlay(item, old, new)))
            }
            (Value::Hole(_), ..) => self.of(now).hole(),
            _ => now.clone(),
        }
    }

    fn all<'v>(&mut self, tag: impl Hash, values: impl IntoIterator<Item = &'v Value>) -> Digest {
        values.into_iter().fold(Digest::of(&tag), |all, value| all.and(self.of(value)))
    }

    fn hole(&mut self, hole: &Hole) -> Digest {
        let kind = std::mem::discriminant(hole);
        match hole {
            Hole::Unknown { id, .. } => Digest::of(&(kind, id)),
            Hole::Changed(id, name) => Digest::of(&(id, name)),
            Hole::Impure(name) => Digest::of(&(kind, name)),
            Hole::Gap(gap) => Digest { hash: hash(gap), is_blind: hides_source(gap) },
            Hole::Part(whole, step) => self.all((kind, step), [whole]),
            Hole::Converted(inner, _) => self.of(inner),
            Hole::Encoded(encoding, inner) => self.all((kind, encoding), [inner]),
            Hole::Block(inner) => self.all(kind, [inner]),
            Hole::Derived(inputs) | Hole::Template(inputs) | Hole::Replaced(inputs) | Hole::Unordered(inputs) => {
                self.all(kind, inputs)
            }
            Hole::Opaque { inputs, .. } => Digest { is_blind: true, ..self.all(kind, inputs) },
            Hole::Choice { decider, candidates } => self.all(kind, [decider].into_iter().chain(candidates)),
            Hole::Keyed(parts) => self.all(kind, &**parts),
            Hole::Routed(_, inner) => self.hole(inner),
        }
    }
}

/// Whether an edit could lie behind it. None lies behind `terraform.workspace`, but one may in a file that we could not read.
fn hides_source(gap: &Gap) -> bool {
    match gap {
        Gap::Unseen(name) => name.starts_with("file") && name.ends_with("()") && &**name != "fileexists()",
        _ => true,
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(Digests::default().of(self).hash);
    }
}

//! Values as Terraform has them. Plans decode into these, and expressions evaluate to them. Cloning is cheap at any size.
//!
//! `{ name = "web-${aws_vpc.main.id}", token = var.secret }` is an `Object` (`collection.rs`). Its `name` is a template
//! around a `Hole` for the id, which is not known yet (`hole.rs`), and its `token` is a `Secret` (`secret.rs`). For
//! `upper(name)`, the hole also keeps that call as its `Formula` (`formula.rs`). These types hold each other.

mod alphabet;
mod cache_key;
mod collection;
pub mod convert;
pub mod digest;
mod formula;
pub mod hole;
mod json;
pub mod json_template;
mod number;
mod secret;
mod text_bounds;
mod types;

use foldhash::HashMap;
use triomphe::Arc;
use unicode_normalization::UnicodeNormalization;

pub use alphabet::Alphabet;
pub use cache_key::CacheKey;
pub use collection::{Extent, Object, ObjectKind, Sequence, SequenceKind};
pub use formula::{Formula, Operation};
pub use hole::{ChangeId, Encoding, Gap, Hole, Hop, Location, UnknownId};
pub use json::SharedKey;
pub use number::Number;
pub use secret::{Mark, Secret};
pub use text_bounds::{BoundedPiece, CharacterRun, TextBounds, UNLIMITED};
pub use types::{AttributeType, Type};

use crate::base::address::{Step, Str};

#[derive(Clone, Debug, derive_more::From)]
pub enum Value {
    Null(Sample),
    #[from]
    Bool(bool),
    Number(Number),
    #[from(&str, String)]
    String(Str),
    Sequence(Sequence),
    Object(Object),
    Hole(Arc<Hole>),
    Secret(Secret),
}

/// Terraform itself would fail here, so `try` moves on. What we merely cannot work out is a
/// [`Gap`] instead. It carries no text, which could quote a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure;

pub type Outcome<T = Value> = Result<T, Failure>;

/// Any value of the type that a null has, or that the members of an empty collection would have. Terraform
/// converts by that type: `coalesce(tostring(null), 5)` is `"5"`, and `coalesce(null, 5)` is `5`.
pub type Sample = Option<std::sync::Arc<Value>>;

impl Default for Value {
    fn default() -> Self {
        Value::NULL
    }
}

impl Value {
    /// A null whose type is not known or does not matter.
    pub const NULL: Value = Value::Null(None);

    pub fn sequence(kind: SequenceKind, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Sequence(Sequence::new(kind, items))
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::sequence(SequenceKind::Tuple, items)
    }

    /// Of two entries with one key, the later wins.
    pub fn keyed(kind: ObjectKind, entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::Object(Object::new(kind, entries))
    }

    pub fn object(entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::keyed(ObjectKind::Object, entries)
    }

    /// An empty collection that knows the type of its members. Any other value stays as it is.
    pub fn or_members_like(self, sample: impl FnOnce() -> Sample) -> Value {
        match &self {
            Value::Sequence(items) if items.is_empty() => Value::Sequence(Sequence::empty(items.kind(), sample())),
            Value::Object(object) if object.is_empty() => Value::Object(Object::empty(object.kind(), sample())),
            _ => self,
        }
    }

    /// The children, or for an empty collection a sample of what they would be.
    pub fn children_or_sample(&self) -> impl Iterator<Item = &Value> {
        let sample = match self {
            Value::Sequence(items) => items.sample(),
            Value::Object(object) => object.sample(),
            _ => None,
        };
        self.children().chain(sample)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null(_))
    }

    /// Null, or a string or collection with nothing in it. Providers often mix these up.
    pub fn is_empty(&self) -> bool {
        match self {
            Value::Null(_) => true,
            Value::String(text) => text.is_empty(),
            Value::Sequence(items) => items.is_empty(),
            Value::Object(object) => object.is_empty(),
            _ => false,
        }
    }

    pub fn as_str(&self) -> Option<&Str> {
        match self {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The members of a sequence; nothing for any other value.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::Sequence(items) => items,
            _ => &[],
        }
    }

    /// The entries of an object or map, sorted by key; nothing for any other value.
    pub fn entries(&self) -> &[(Str, Value)] {
        match self {
            Value::Object(object) => object,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Value::Object(object) => object.get(key),
            _ => None,
        }
    }

    /// The entry at `key`, or null if there is none.
    pub fn field(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::NULL)
    }

    /// The part at one step, without looking inside holes or secrets.
    pub fn child(&self, step: &Step) -> Option<&Value> {
        match step {
            Step::Index(index) => self.items().get(*index),
            Step::Key(key) => self.get(key),
        }
    }

    pub fn at(&self, path: &[Step]) -> Option<&Value> {
        path.iter().try_fold(self, Value::child)
    }

    /// The part at `path`, also within a secret, under the marks of all that holds it.
    pub fn within<'a>(&'a self, path: &[Step]) -> Option<Value> {
        let below = |(value, mark): (&'a Value, Option<Mark>), step| {
            Some((value.unmarked().child(step)?, mark.max(value.mark())))
        };
        path.iter().try_fold((self, None), below).map(|(value, mark)| value.clone().marked(mark))
    }

    /// Whether it is a set with more than one member, so that the order of those is in question.
    pub fn is_set_of_several(&self) -> bool {
        matches!(self, Value::Sequence(all) if all.kind() == SequenceKind::Set && all.len() > 1)
    }

    /// Whether it is a set, marked or not.
    pub fn is_set(&self) -> bool {
        matches!(self.unmarked(), Value::Sequence(all) if all.kind() == SequenceKind::Set)
    }

    /// The members of a sequence or the values of an object.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    /// The same collection with each child replaced. Any other value stays as it is.
    pub fn map_children(&self, mut map: impl FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Sequence(items) => Value::Sequence(items.map(map)),
            Value::Object(object) => object.map(object.kind(), |_, value| map(value)),
            other => other.clone(),
        }
    }

    /// The same, where `map` also needs the index or the key of each child.
    pub fn map_steps(&self, mut map: impl FnMut(Step, &Value) -> Value) -> Value {
        let mut positions = 0..;
        self.map_children(|child| {
            let at = positions.next().unwrap_or_default();
            map(self.entries().get(at).map_or(Step::Index(at), |(key, _)| Step::Key(key.clone())), child)
        })
    }

    /// The same collection with the children that `change` gives in the place of its own. None if it gives none, which
    /// takes no memory. A member of a sequence has no key.
    pub fn with_changed_children(
        &self,
        mut change: impl FnMut(Option<&Str>, &Value) -> Option<Value>,
    ) -> Option<Value> {
        let (first, new) = match self {
            Value::Object(all) => all.iter().enumerate().find_map(|(at, (key, it))| Some((at, change(Some(key), it)?))),
            _ => self.items().iter().enumerate().find_map(|(at, item)| Some((at, change(None, item)?))),
        }?;
        let (mut new, mut positions) = (Some(new), 0..);
        Some(self.map_children(|child| {
            let changed = match positions.next().unwrap_or_default() {
                at if at < first => None,
                at => new.take().or_else(|| change(self.entries().get(at).map(|(key, _)| key), child)),
            };
            changed.unwrap_or_else(|| child.clone())
        }))
    }

    /// Maps the leaves of those parts that are `affected`. A large part that stands in several
    /// places is rebuilt once, so that a value made by doubling stays small.
    fn rebuilt(
        &self,
        affected: &dyn Fn(&Value) -> bool,
        leaf: &dyn Fn(&Value) -> Value,
        keep_marks: bool,
        done: &mut HashMap<CacheKey, Value>,
    ) -> Value {
        const WORTH_SHARING: u32 = 64;
        match self {
            _ if !affected(self) => self.clone(),
            Value::Secret(secret) => {
                let rebuilt = secret.reveal().rebuilt(affected, leaf, keep_marks, done);
                if keep_marks { rebuilt.marked(secret.mark()) } else { rebuilt }
            }
            Value::Sequence(_) | Value::Object(_) => {
                let key = if self.extent().size >= WORTH_SHARING { self.cache_key() } else { None };
                if let Some(rebuilt) = key.as_ref().and_then(|key| done.get(key)) {
                    return rebuilt.clone();
                }
                let rebuilt = self.map_children(|child| child.rebuilt(affected, leaf, keep_marks, done));
                if let Some(key) = key {
                    done.insert(key, rebuilt.clone());
                }
                rebuilt
            }
            _ => leaf(self),
        }
    }

    /// The same value with the part at `path` replaced, if there is one.
    pub fn map_at(&self, path: &[Step], map: &dyn Fn(&Value) -> Value) -> Value {
        match path {
            [] => map(self),
            [step, ..] if self.child(step).is_none() => self.clone(),
            [step, rest @ ..] => {
                self.map_steps(|own, child| if own == *step { child.map_at(rest, map) } else { child.clone() })
            }
        }
    }

    /// The same for many paths. Of two that overlap, the shorter counts.
    pub fn map_at_each(&self, paths: &[&[Step]], map: &impl Fn(&Value) -> Value) -> Value {
        match paths {
            [] => self.clone(),
            _ if paths.iter().any(|path| path.is_empty()) => map(self),
            _ => {
                let rests = crate::base::paths::by_first_step(paths);
                self.map_steps(|step, child| child.map_at_each(rests.get(&step).map_or(&[], Vec::as_slice), map))
            }
        }
    }

    /// What the value holds at any depth. This takes constant time.
    #[inline]
    pub fn extent(&self) -> Extent {
        match self {
            Value::String(text) => Extent::text(text.len()),
            Value::Sequence(items) => items.extent(),
            Value::Object(object) => object.extent(),
            // A hole counts as a leaf: walks of holes have budgets of their own.
            Value::Hole(_) => Extent { has_hole: true, ..Extent::LEAF },
            Value::Secret(secret) => secret.extent(),
            _ => Extent::LEAF,
        }
    }

    pub fn has_hole(&self) -> bool {
        match self.unmarked() {
            Value::Sequence(items) => items.extent().has_hole,
            Value::Object(object) => object.extent().has_hole,
            other => matches!(other, Value::Hole(_)),
        }
    }

    pub fn has_secret(&self) -> bool {
        self.extent().mark.is_some()
    }

    /// Whether it holds a secret that Terraform does not mark.
    pub fn has_inferred_mark(&self) -> bool {
        self.mark() == Some(Mark::Inferred) || self.has_secret() && self.children().any(Value::has_inferred_mark)
    }

    /// Whether both hold the same data, whatever their marks and collection kinds. A hole is the
    /// same only as itself. This is not Terraform's `==`, which may answer "unknown".
    pub fn same(&self, other: &Value) -> bool {
        match (self.unmarked(), other.unmarked()) {
            (Value::Null(_), Value::Null(_)) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::String(a), Value::String(b)) => a == b,
            (Value::Sequence(a), Value::Sequence(b)) => {
                a.is_clone_of(b) || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b))
            }
            (Value::Object(a), Value::Object(b)) => {
                a.is_clone_of(b)
                    || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && a.1.same(&b.1))
            }
            (Value::Hole(a), Value::Hole(b)) => std::ptr::eq(a.core(), b.core()),
            _ => false,
        }
    }

    /// Not the [same](Value::same), nor both [empty](Value::is_empty).
    pub fn differs(&self, other: &Value) -> bool {
        !(self.same(other) || self.is_empty() && other.is_empty())
    }
}

/// Unicode's composed form, in which Terraform holds every string.
pub fn normalised(text: &str) -> Str {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Value::Number(Number::from(count))
    }
}

impl From<&Step> for Value {
    fn from(step: &Step) -> Self {
        match step {
            Step::Index(index) => Value::from(*index),
            Step::Key(key) => Value::String(key.clone()),
        }
    }
}

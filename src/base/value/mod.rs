//! Values as Terraform has them, which may hold holes and secrets. Plans decode into these and
//! expressions evaluate to them. Cloning is cheap at any size.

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
mod types;

use std::sync::Arc;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

pub use cache_key::CacheKey;
pub use collection::{Extent, Object, ObjectKind, Sequence, SequenceKind};
pub use formula::{Formula, Operation};
pub use hole::{ChangeId, Encoding, Gap, Hole, Hop, Location, UnknownId};
pub use json::SharedKey;
pub use number::Number;
pub use secret::{Mark, Secret};
pub use types::{AttributeType, Type};

use crate::base::address::{Step, Str};

#[derive(Clone, Debug)]
pub enum Value {
    Null(Sample),
    Bool(bool),
    Number(Number),
    String(Str),
    Sequence(Arc<Sequence>),
    Object(Arc<Object>),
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
pub type Sample = Option<Arc<Value>>;

impl Default for Value {
    fn default() -> Self {
        Value::NULL
    }
}

impl Value {
    /// A null whose type is not known or does not matter.
    pub const NULL: Value = Value::Null(None);

    pub fn sequence(kind: SequenceKind, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Sequence(Arc::new(Sequence::new(kind, items.into_iter().collect())))
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::sequence(SequenceKind::Tuple, items)
    }

    /// Of two entries with one key, the later wins.
    pub fn keyed(kind: ObjectKind, entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::Object(Arc::new(Object::new(kind, entries.into_iter().collect())))
    }

    pub fn object(entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::keyed(ObjectKind::Object, entries)
    }

    /// An empty collection that knows the type of its members. Any other value stays as it is.
    pub fn or_members_like(self, sample: impl FnOnce() -> Sample) -> Value {
        match &self {
            Value::Sequence(items) if items.is_empty() => Value::Sequence(Sequence::empty(items.kind, sample()).into()),
            Value::Object(object) if object.is_empty() => Value::Object(Object::empty(object.kind, sample()).into()),
            _ => self,
        }
    }

    /// The children, or for an empty collection a sample of what they would be.
    pub fn children_or_sample(&self) -> impl Iterator<Item = &Value> {
        let sample = match self {
            Value::Sequence(items) => items.sample.as_deref(),
            Value::Object(object) => object.sample.as_deref(),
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
        matches!(self, Value::Sequence(all) if all.kind == SequenceKind::Set && all.len() > 1)
    }

    /// The members of a sequence or the values of an object.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    /// The same collection with each child replaced. Any other value stays as it is.
    pub fn map_children(&self, mut map: impl FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Sequence(items) => Value::sequence(items.kind, items.iter().map(map)),
            Value::Object(object) => {
                Value::keyed(object.kind, object.iter().map(|(key, value)| (key.clone(), map(value))))
            }
            other => other.clone(),
        }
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
                secret.reveal().rebuilt(affected, leaf, keep_marks, done).marked(keep_marks.then(|| secret.mark()))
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

    /// The same for two clones of one collection or hole, as long as either lives. Null for any other value.
    pub fn identity(&self) -> *const () {
        match self.unmarked() {
            Value::Hole(hole) => Arc::as_ptr(hole).cast(),
            Value::Sequence(items) => Arc::as_ptr(items).cast(),
            Value::Object(object) => Arc::as_ptr(object).cast(),
            _ => std::ptr::null(),
        }
    }

    /// The same value with the part at `path` replaced, if there is one.
    pub fn map_at(&self, path: &[Step], map: &dyn Fn(&Value) -> Value) -> Value {
        let Some((step, rest)) = path.split_first() else { return map(self) };
        let Some(target) = self.child(step) else { return self.clone() };
        self.map_children(|child| if std::ptr::eq(child, target) { child.map_at(rest, map) } else { child.clone() })
    }

    /// What the value holds at any depth. This takes constant time.
    #[inline]
    pub fn extent(&self) -> Extent {
        match self {
            Value::String(text) => Extent::text(text.len()),
            Value::Sequence(items) => items.extent,
            Value::Object(object) => object.extent,
            Value::Hole(hole) => hole.extent(),
            Value::Secret(secret) => secret.extent(),
            _ => Extent::LEAF,
        }
    }

    pub fn has_hole(&self) -> bool {
        match self.unmarked() {
            Value::Sequence(items) => items.extent.has_hole,
            Value::Object(object) => object.extent.has_hole,
            other => matches!(other, Value::Hole(_)),
        }
    }

    pub fn has_secret(&self) -> bool {
        self.extent().mark.is_some()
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
                Arc::ptr_eq(a, b) || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b))
            }
            (Value::Object(a), Value::Object(b)) => {
                Arc::ptr_eq(a, b)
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

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::String(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Value::Bool(flag)
    }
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

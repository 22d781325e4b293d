//! The key for a cache of results by value, which takes no walk of the value to hash or compare.

use std::hash::{Hash, Hasher};

use triomphe::Arc;

use super::{Hole, Value};

/// Equal for the clones of one collection or hole, and for nothing else: two values that were built apart have
/// different keys although they hold the same data. A key keeps its value alive, so no other value can take its place.
#[derive(Clone, Debug)]
pub struct CacheKey {
    address: usize,
    _value: Value,
}

impl PartialEq for CacheKey {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl Eq for CacheKey {}

impl Hash for CacheKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl From<&Arc<Hole>> for CacheKey {
    fn from(hole: &Arc<Hole>) -> Self {
        CacheKey { address: hole.heap_ptr().addr(), _value: Value::Hole(hole.clone()) }
    }
}

impl CacheKey {
    /// The same for all routes and formulas of one hole.
    pub fn of_core(mut hole: &Arc<Hole>) -> CacheKey {
        while let Some(inner) = hole.wrapped() {
            hole = inner;
        }
        hole.into()
    }
}

impl Value {
    /// None for null, a bool, a number or a string. A mark on the value as a whole is no part of the key.
    pub fn cache_key(&self) -> Option<CacheKey> {
        Some(CacheKey { address: self.address()?, _value: self.unmarked().clone() })
    }

    /// Whether both have the same [`CacheKey`], or neither has one.
    pub fn has_cache_key_of(&self, other: &Value) -> bool {
        self.address() == other.address()
    }

    fn address(&self) -> Option<usize> {
        match self.unmarked() {
            Value::Hole(hole) => Some(hole.heap_ptr().addr()),
            Value::Sequence(items) => Some(items.address()),
            Value::Object(object) => Some(object.address()),
            _ => None,
        }
    }
}

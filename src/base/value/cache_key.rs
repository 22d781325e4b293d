//! The key for a cache of results by value, which takes no walk of the value to hash or compare.

use std::sync::Arc;

use by_address::ByAddress;

use super::{Hole, Object, Sequence, Value};

/// Equal for the clones of one collection or hole, and for nothing else: two values that were built apart have
/// different keys although they hold the same data. A key keeps its value alive, so no other value can take its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CacheKey {
    Hole(ByAddress<Arc<Hole>>),
    Sequence(ByAddress<Arc<Sequence>>),
    Object(ByAddress<Arc<Object>>),
}

impl From<&Arc<Hole>> for CacheKey {
    fn from(hole: &Arc<Hole>) -> Self {
        CacheKey::Hole(ByAddress(hole.clone()))
    }
}

impl CacheKey {
    /// The same for all routes and formulas of one hole.
    pub fn of_core(mut hole: &Arc<Hole>) -> CacheKey {
        while let Hole::Routed(_, inner) | Hole::Computed(_, inner) = &**hole {
            hole = inner;
        }
        hole.into()
    }
}

impl Value {
    /// None for null, a bool, a number or a string. A mark on the value as a whole is no part of the key.
    pub fn cache_key(&self) -> Option<CacheKey> {
        match self.unmarked() {
            Value::Hole(hole) => Some(hole.into()),
            Value::Sequence(items) => Some(CacheKey::Sequence(ByAddress(items.clone()))),
            Value::Object(object) => Some(CacheKey::Object(ByAddress(object.clone()))),
            _ => None,
        }
    }
}

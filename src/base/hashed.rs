//! A shared value that is hashed once, for large keys that go into many tables.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use foldhash::fast::RandomState;

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// The hash differs from run to run, so no output may depend on it.
#[derive(Debug)]
pub struct Hashed<T>(Arc<(u64, T)>);

impl<T: Hash> From<T> for Hashed<T> {
    fn from(value: T) -> Self {
        Hashed(Arc::new((HASHER.hash_one(&value), value)))
    }
}

impl<T> Clone for Hashed<T> {
    fn clone(&self) -> Self {
        Hashed(self.0.clone())
    }
}

impl<T> Deref for Hashed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.1
    }
}

impl<T: Eq> PartialEq for Hashed<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T: Eq> Eq for Hashed<T> {}

impl<T> Hash for Hashed<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.0);
    }
}

//! A quick hash that is the same on every run, to find equal expressions and lines.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use foldhash::quality::FixedState;

use super::{Hole, Value};

pub fn hash(value: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(value)
}

/// For the literals of an expression. A hole is equal only to itself here: `compare::Formulas` compares holes.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self.unmarked()).hash(state);
        match self.unmarked() {
            Value::Null(_) | Value::Secret(_) => {}
            Value::Bool(flag) => flag.hash(state),
            Value::Number(number) => number.text().hash(state),
            Value::String(text) => text.hash(state),
            Value::Sequence(items) => items[..].hash(state),
            Value::Object(entries) => entries[..].hash(state),
            Value::Hole(hole) if let Hole::Gap(gap) = &**hole => gap.hash(state),
            Value::Hole(_) => self.cache_key().hash(state),
        }
    }
}

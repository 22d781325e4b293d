//! Counts the steps of evaluation, so that no configuration can make it run for long.

use super::limits::{
    BYTES_BUILT_PER_STEP, FREE_STEPS, MAX_STEPS, NODES_READ_PER_STEP, SHARED_STEPS, STEPS_PER_BLOCK, STEPS_PER_CHANGE,
};
use crate::base::address::Str;
use crate::base::value::{Gap, Value};

pub const OUT_OF_STEPS: Gap = Gap::Budget("evaluation steps");

pub struct Budget {
    /// For the value that is being worked out.
    left: usize,
    shared_left: usize,
}

/// The steps of one value, while those of the value that needs it are set aside.
pub struct Account {
    allowed: usize,
    outer_left: usize,
}

impl Budget {
    pub fn new(changes: usize) -> Budget {
        Budget { left: 0, shared_left: SHARED_STEPS + STEPS_PER_CHANGE * changes }
    }

    pub fn open(&mut self) -> Account {
        let allowed = MAX_STEPS.min(FREE_STEPS + self.shared_left);
        Account { allowed, outer_left: std::mem::replace(&mut self.left, allowed) }
    }

    pub fn close(&mut self, account: Account) {
        let spent = account.allowed - self.left;
        self.shared_left = self.shared_left.saturating_sub(spent.saturating_sub(FREE_STEPS));
        self.left = account.outer_left;
    }

    pub fn left(&self) -> usize {
        self.left
    }

    pub fn is_spent(&self) -> bool {
        self.left == 0
    }

    pub fn spend(&mut self, steps: usize) {
        self.left = self.left.saturating_sub(steps);
    }

    /// Charges for a value that was just made, and nothing for one that is shared.
    pub fn spend_on_building(&mut self, value: &Value) {
        self.spend(match value.unmarked() {
            Value::Sequence(items) if !items.has_clones() => items.len(),
            Value::Object(object) if !object.has_clones() => object.len(),
            Value::String(text) if Str::strong_count(text) == Some(1) => text.len() / BYTES_BUILT_PER_STEP,
            _ => 0,
        });
    }

    /// Charges for going through values. False if that is more than is left.
    pub fn afford_reading(&mut self, values: &[Value]) -> bool {
        self.spend(values.iter().map(|value| value.extent().size as usize / NODES_READ_PER_STEP).sum());
        !self.is_spent()
    }

    /// Nested `dynamic` blocks multiply, and each body is cheap enough to be free by itself.
    pub fn afford_blocks(&mut self, count: usize) -> bool {
        let Some(left) = self.shared_left.checked_sub(count * STEPS_PER_BLOCK) else { return false };
        self.shared_left = left;
        true
    }
}

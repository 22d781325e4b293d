//! The text of the parts of a report that were written last. The objects of one type have most of their parts in common.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

const KEPT_COUNT: usize = 4096;
const MAX_KEPT_BYTES: usize = 512;

/// Keeps the keys of unlike parts apart.
#[derive(Hash)]
pub enum PartKind {
    Difference,
    OwnerOfUnknown,
    Unknown,
}

/// The hash of a part's key, and its text.
type WrittenPart = (u64, Box<RawValue>);

thread_local! {
    static RECENT: RefCell<Vec<Option<WrittenPart>>> = RefCell::new(vec![None; KEPT_COUNT]);
}

/// It differs from run to run, so that a plan cannot be written to give two parts one hash.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// Hands on the text of `part`, which `key` must decide in full.
pub fn with_text<Key: Hash, Part: Serialize, R>(
    kind: PartKind,
    key: Key,
    part: impl FnOnce() -> Part,
    take: impl FnOnce(&RawValue) -> R,
) -> serde_json::Result<R> {
    let hash = HASHER.hash_one((kind, key));
    RECENT.with_borrow_mut(|recent| match &mut recent[hash as usize % KEPT_COUNT] {
        Some((known, text)) if *known == hash => Ok(take(text)),
        slot => {
            let text = to_raw_value(&part())?;
            let result = take(&text);
            *slot = (text.get().len() <= MAX_KEPT_BYTES).then_some((hash, text));
            Ok(result)
        }
    })
}

//! The text of the parts of a report that were written last. The objects of one type have most of their parts in common.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::io;

use foldhash::quality::RandomState;
use serde::Serialize;

use super::writer;

const KEPT_COUNT: usize = 4096;
const MAX_KEPT_BYTES: usize = 512;

/// Keeps the keys of unlike parts apart.
#[derive(Hash)]
pub enum PartKind {
    Difference,
    OwnerOfUnknown,
    Unknown,
}

pub struct RecentParts {
    /// It differs from run to run, so that a plan cannot be written to give two parts one hash.
    hasher: RandomState,
    /// The hash of a part's key, and its text. A slot without text is free.
    slots: Vec<(u64, Vec<u8>)>,
}

thread_local! {
    static RECENT: Cell<Option<RecentParts>> = const { Cell::new(None) };
}

impl RecentParts {
    pub fn of_this_thread<R>(work: impl FnOnce(&mut RecentParts) -> R) -> R {
        let empty = || RecentParts { hasher: RandomState::default(), slots: vec![Default::default(); KEPT_COUNT] };
        let mut recent = RECENT.take().unwrap_or_else(empty);
        let result = work(&mut recent);
        RECENT.set(Some(recent));
        result
    }

    /// Adds the text of `part`, which `key` must decide in full.
    pub fn append<Part: Serialize>(
        &mut self,
        kind: PartKind,
        key: impl Hash,
        part: impl FnOnce() -> Part,
        text: &mut Vec<u8>,
    ) -> io::Result<()> {
        let hash = self.hasher.hash_one((kind, key));
        let (known, kept) = &mut self.slots[hash as usize % KEPT_COUNT];
        if *known == hash && !kept.is_empty() {
            text.extend_from_slice(kept);
            return Ok(());
        }
        let start = text.len();
        writer::append(&part(), text)?;
        if text.len() - start <= MAX_KEPT_BYTES {
            *known = hash;
            text[start..].clone_into(kept);
        }
        Ok(())
    }
}

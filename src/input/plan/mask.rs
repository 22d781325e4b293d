//! `after_unknown` and the sensitivity masks, as they stand in plan JSON.

use std::fmt;
use std::sync::Arc;
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::address::{Step, Str};
use crate::base::value::SharedKey;

/// A tree parallel to a value, in which only `true` means anything.
#[derive(Debug)]
pub enum Mask {
    Clear,
    /// Has room for the path to here, which every value with this mask then shares.
    Set(OnceLock<Arc<[Step]>>),
    Items {
        items: Vec<Mask>,
        any: bool,
    },
    /// Sorted by key.
    Entries {
        entries: Vec<(Str, Mask)>,
        any: bool,
    },
}

/// Parsed masks by their text. The instances of a resource type have few different ones.
#[derive(Default)]
pub struct Masks<'a>(HashMap<&'a str, Arc<Mask>>);

impl<'a> Masks<'a> {
    pub fn parse(&mut self, raw: Option<&'a RawValue>) -> serde_json::Result<Arc<Mask>> {
        const MAX_KEPT: usize = 4096;
        let text = raw.map_or("false", RawValue::get);
        if let Some(mask) = self.0.get(text) {
            return Ok(mask.clone());
        }
        if self.0.len() == MAX_KEPT {
            self.0.clear();
        }
        let mask = Arc::new(serde_json::from_str(text)?);
        Ok(self.0.entry(text).or_insert(mask).clone())
    }
}

impl Mask {
    pub fn any(&self) -> bool {
        matches!(self, Mask::Set(_) | Mask::Items { any: true, .. } | Mask::Entries { any: true, .. })
    }

    pub fn item(&self, index: usize) -> Option<&Mask> {
        match self {
            Mask::Items { items, .. } => items.get(index),
            _ => None,
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Mask> {
        let Mask::Entries { entries, .. } = self else { return None };
        entries.binary_search_by(|(name, _)| (**name).cmp(key)).ok().map(|at| &entries[at].1)
    }
}

impl<'de> Deserialize<'de> for Mask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MaskVisitor)
    }
}

struct MaskVisitor;

impl<'de> Visitor<'de> for MaskVisitor {
    type Value = Mask;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mask")
    }

    fn visit_unit<E>(self) -> Result<Mask, E> {
        Ok(Mask::Clear)
    }

    fn visit_bool<E>(self, set: bool) -> Result<Mask, E> {
        Ok(if set { Mask::Set(OnceLock::new()) } else { Mask::Clear })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Mask, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
        }
        Ok(Mask::Items { any: items.iter().any(Mask::any), items })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Mask, A::Error> {
        let mut entries: Vec<(Str, Mask)> = Vec::new();
        while let Some((SharedKey(key), mask)) = map.next_entry()? {
            entries.push((key, mask));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Mask::Entries { any: entries.iter().any(|(_, mask)| mask.any()), entries })
    }
}

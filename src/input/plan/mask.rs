//! `after_unknown` and the sensitivity masks, as they stand in plan JSON.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::error::{DecodeError, parse};
use crate::base::address::{Step, Str};
use crate::base::names;
use crate::base::value::Value;

/// A tree parallel to a value, in which only `true` means anything.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(try_from = "Value")]
pub enum Mask {
    #[default]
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
    pub(super) fn parse(&mut self, text: &'a str, document: &str) -> Result<Arc<Mask>, DecodeError> {
        const MAX_KEPT: usize = 4096;
        if let Some(mask) = self.0.get(text) {
            return Ok(mask.clone());
        }
        if self.0.len() == MAX_KEPT {
            self.0.clear();
        }
        let mask = Arc::new(parse(text, document)?);
        Ok(self.0.entry(text).or_insert(mask).clone())
    }
}

impl Mask {
    pub fn any(&self) -> bool {
        matches!(self, Mask::Set(_) | Mask::Items { any: true, .. } | Mask::Entries { any: true, .. })
    }

    /// How many `true` it holds.
    pub fn count(&self) -> usize {
        match self {
            Mask::Clear => 0,
            Mask::Set(_) => 1,
            Mask::Items { items, .. } => items.iter().map(Mask::count).sum(),
            Mask::Entries { entries, .. } => entries.iter().map(|(_, mask)| mask.count()).sum(),
        }
    }

    pub fn child(&self, step: &Step) -> Option<&Mask> {
        match (self, step) {
            (Mask::Items { items, .. }, Step::Index(index)) => items.get(*index),
            (Mask::Entries { entries, .. }, Step::Key(key)) => names::find(entries, key),
            _ => None,
        }
    }
}

impl TryFrom<Value> for Mask {
    type Error = &'static str;

    fn try_from(json: Value) -> Result<Mask, Self::Error> {
        let children: Vec<Mask> = json.children().cloned().map(Mask::try_from).collect::<Result<_, _>>()?;
        let any = children.iter().any(Mask::any);
        Ok(match json {
            Value::Null(_) | Value::Bool(false) => Mask::Clear,
            Value::Bool(true) => Mask::Set(OnceLock::new()),
            Value::Sequence(_) => Mask::Items { items: children, any },
            Value::Object(object) => {
                Mask::Entries { entries: object.iter().map(|(key, _)| key.clone()).zip(children).collect(), any }
            }
            _ => return Err("a malformed mask"),
        })
    }
}

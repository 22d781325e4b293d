//! Reading JSON into values, with exact numbers and shared keys.

use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use smallvec::SmallVec;

use super::collection::are_in_order;
use super::{Number, Object, ObjectKind, SequenceKind, Value};
use crate::base::address::Str;
use crate::base::names;

/// With `arbitrary_precision`, serde_json hands over a long number as a map with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

const RECENT_TEXT_COUNT: usize = 4096;
const MAX_SHARED_TEXT_BYTES: usize = 128;
const USES_OF_EMPTY_ARRAY: usize = 256;
const RECENT_DOCUMENT_COUNT: usize = 1024;
const MAX_KEPT_DOCUMENT_BYTES: usize = 8 << 10;

// Derived decoders cannot pass a table down, so these live here.
thread_local! {
    /// The last short text with each hash. A plan repeats most texts soon: in `before` and `after`, or in the next instance.
    static RECENT_TEXTS: RefCell<Vec<Str>> = RefCell::new(vec![Str::default(); RECENT_TEXT_COUNT]);
    /// The last text with each hash that [`Value::from_recurring_json`] has read, and what it holds.
    static RECENT_DOCUMENTS: RefCell<Vec<(String, Option<Value>)>> =
        RefCell::new(vec![Default::default(); RECENT_DOCUMENT_COUNT]);
    /// The entries of the objects that are being read, so that each is allocated once, at its size.
    static ENTRIES: RefCell<Vec<(Str, Value)>> = const { RefCell::new(Vec::new()) };
    /// An empty array, and how often it has been handed out.
    static EMPTY_ARRAY: RefCell<(Value, usize)> = RefCell::default();
}

impl Value {
    /// Parses JSON text. Collections come out untyped.
    pub fn from_json(text: &str) -> Option<Value> {
        serde_json::from_str(text).ok()
    }

    /// The same for text that is read many times, such as an old policy with which each level of a forecast compares.
    pub fn from_recurring_json(text: &str) -> Option<Value> {
        if text.len() > MAX_KEPT_DOCUMENT_BYTES {
            return Value::from_json(text);
        }
        RECENT_DOCUMENTS.with_borrow_mut(|recent| {
            let (known, document) = &mut recent[slot_of(text, RECENT_DOCUMENT_COUNT)];
            if known != text {
                text.clone_into(known);
                *document = Value::from_json(text);
            }
            document.clone()
        })
    }
}

fn slot_of(text: &str, slots: usize) -> usize {
    FixedState::default().hash_one(text) as usize % slots
}

/// An object key that shares its text with all equal keys.
#[derive(Clone)]
pub struct SharedKey(pub Str);

impl<'de> Deserialize<'de> for SharedKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(KeyVisitor)
    }
}

struct KeyVisitor;

impl Visitor<'_> for KeyVisitor {
    type Value = SharedKey;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<SharedKey, E> {
        Ok(SharedKey(names::shared(text)))
    }
}

fn shared_text(text: &str) -> Str {
    if text.len() > MAX_SHARED_TEXT_BYTES {
        return text.into();
    }
    RECENT_TEXTS.with_borrow_mut(|recent| {
        let slot = &mut recent[slot_of(text, RECENT_TEXT_COUNT)];
        if **slot == *text {
            slot.leak();
        } else {
            *slot = text.into();
        }
        slot.clone()
    })
}

/// Neighbours share one. If a whole plan did, the threads that copy its parts would contend for that one's count.
fn empty_array() -> Value {
    EMPTY_ARRAY.with_borrow_mut(|(empty, uses)| {
        if uses.is_multiple_of(USES_OF_EMPTY_ARRAY) {
            *empty = Value::sequence(SequenceKind::Untyped, []);
        }
        *uses += 1;
        empty.clone()
    })
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Value, E> {
        Ok(Value::Number(i128::from(integer).into()))
    }
    fn visit_u64<E>(self, integer: u64) -> Result<Value, E> {
        Ok(Value::Number(i128::from(integer).into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::String(shared_text(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut items = SmallVec::<[Value; 8]>::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
        }
        Ok(if items.is_empty() { empty_array() } else { Value::sequence(SequenceKind::Untyped, items.drain(..)) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let start = ENTRIES.with_borrow(Vec::len);
        let number = read_entries(&mut map);
        let object = ENTRIES.with_borrow_mut(|entries| match are_in_order(&entries[start..]) {
            true => Object::of_sorted(ObjectKind::Untyped, entries.drain(start..)),
            false => Object::new(ObjectKind::Untyped, entries.drain(start..)),
        });
        Ok(number?.map_or(Value::Object(object), Value::Number))
    }
}

/// Adds the entries of an object to `ENTRIES`, unless it is a number in disguise.
fn read_entries<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Number>, A::Error> {
    while let Some(SharedKey(key)) = map.next_key()? {
        if &*key == NUMBER_KEY {
            let number = Number::parse(&map.next_value::<String>()?);
            return number.map(Some).ok_or_else(|| de::Error::custom("number out of range"));
        }
        let value = map.next_value()?;
        ENTRIES.with_borrow_mut(|entries| entries.push((key, value)));
    }
    Ok(None)
}

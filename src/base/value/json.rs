//! Reading JSON into values, with exact numbers and shared keys.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Number, ObjectKind, SequenceKind, Value};
use crate::base::address::Str;

/// With `arbitrary_precision`, serde_json hands over a long number as a map with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

const RECENT_TEXT_COUNT: usize = 4096;
const MAX_SHARED_TEXT_BYTES: usize = 128;

thread_local! {
    /// A large plan has millions of keys and a few hundred different ones. Derived decoders
    /// cannot pass a table down, so it lives here.
    static KEYS: RefCell<HashSet<Str>> = RefCell::default();
    /// The last short text with each hash. A plan repeats most texts soon: in `before` and `after`, or in the next instance.
static RECENT_TEXTS: RefCell<Vec<Str>> = RefCell::new(vec![Str::default(); RECENT_TEXT_COUNT]);
/// The entries of the objects that are being read, so that each is allocated once, at its size.
    static ENTRIES: RefCell<Vec<(Str, Value)>> = const { RefCell::new(Vec::new()) };
    static EMPTY_ARRAY: Value = Value::sequence(SequenceKind::Untyped, []);
}

impl Value {
    /// Parses JSON text. Collections come out untyped.
    pub fn from_json(text: &str) -> Option<Value> {
        serde_json::from_str(text).ok()
    }
}

/// An object key that shares its text with all equal keys.
pub struct SharedKey(pub Str);

impl<'de> Deserialize<'de> for SharedKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(transparent)]
        struct BorrowedText<'a>(#[serde(borrow)] Cow<'a, str>);

        let BorrowedText(text) = BorrowedText::deserialize(deserializer)?;
        Ok(SharedKey(KEYS.with_borrow_mut(|keys| {
            keys.get(&*text).cloned().unwrap_or_else(|| {
                let key = Str::from(text);
                // It is then copied without a count, for which threads would contend.
                key.leak();
                keys.insert(key.clone());
                key
            })
        })))
    }
}

fn shared_text(text: &str) -> Str {
    if text.len() > MAX_SHARED_TEXT_BYTES {
        return text.into();
    }
    RECENT_TEXTS.with_borrow_mut(|recent| {
        let slot = &mut recent[FixedState::default().hash_one(text) as usize % RECENT_TEXT_COUNT];
        if **slot == *text {
            slot.leak();
        } else {
            *slot = text.into();
        }
        slot.clone()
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
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
        }
        Ok(if items.is_empty() {
            EMPTY_ARRAY.with(Value::clone)
        } else {
            Value::sequence(SequenceKind::Untyped, items)
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let start = ENTRIES.with_borrow(Vec::len);
        let number = read_entries(&mut map);
        let entries: Vec<_> = ENTRIES.with_borrow_mut(|entries| entries.drain(start..).collect());
        Ok(number?.map_or_else(|| Value::keyed(ObjectKind::Untyped, entries), Value::Number))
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

//! Builds the part of a JSON document that a query can reach, within a limit on memory.

use std::cell::Cell;

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Map, Value};

use super::reach::{QueryKey, QueryReach, Visits};

/// Estimates of the memory that is taken, with the spare room in each collection.
const VALUE_BYTES: usize = 2 * size_of::<Value>();
const FIELD_BYTES: usize = 64;
const OBJECT_BYTES: usize = 512;
/// For each visit, the JSONPath library keeps a record with the value's path, and may copy both.
const VISIT_BYTES: usize = 64;

/// `document` without what no reach reads, or None if that and its query would take more than `max_bytes`.
/// An item that is left out before one that is kept becomes null, so that indices stay the same.
pub fn excerpt(document: &impl Serialize, reaches: &[&QueryReach], max_bytes: usize) -> Option<Value> {
    let room = Cell::new(max_bytes);
    let root = ExcerptBuilder { visits: Visits::at_root(reaches), path_bytes: 1, room: &room };
    document.serialize(root).ok().map(Option::unwrap_or_default)
}

/// Builds one value. None stands for one that is left out.
struct ExcerptBuilder<'a> {
    visits: Visits<'a>,
    path_bytes: usize,
    room: &'a Cell<usize>,
}

type Built = Result<Option<Value>, Error>;

impl<'a> ExcerptBuilder<'a> {
    fn child(&self, key: QueryKey) -> Option<ExcerptBuilder<'a>> {
        let key_bytes = match key {
            QueryKey::Name(name) => name.len() + "['']".len(),
            QueryKey::Index(_) => "[1000]".len(),
        };
        Some(ExcerptBuilder {
            visits: self.visits.child(key)?,
            path_bytes: self.path_bytes + key_bytes,
            room: self.room,
        })
    }

    fn spend(&self, bytes: usize) -> Result<(), Error> {
        self.room.set(self.room.get().checked_sub(bytes).ok_or_else(|| Error::custom("too large"))?);
        Ok(())
    }

    /// `own_bytes` is what the value holds on the heap, apart from its children.
    fn keep(&self, value: Value, own_bytes: usize) -> Built {
        self.spend(VALUE_BYTES + own_bytes + self.visits.count() * (VISIT_BYTES + 2 * self.path_bytes))?;
        Ok(Some(value))
    }

    fn scalar(&self, value: impl Serialize) -> Built {
        if !self.visits.reads_scalar() {
            return Ok(None);
        }
        let value = serde_json::to_value(value)?;
        let bytes = value.as_str().or(value.as_number().map(|number| number.as_str())).map_or(0, str::len);
        self.keep(value, bytes)
    }

    fn collect(self, variant: Option<&'static str>, empty: Value) -> Result<ExcerptCollection<'a>, Error> {
        let (builder, outer) = match variant {
            Some(name) => (self.child(QueryKey::Name(name)), Some((self, name))),
            None => (Some(self), None),
        };
        Ok(ExcerptCollection { builder, outer, value: empty, length: 0, key: String::new(), is_number: false })
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Built {
            self.scalar(value)
        }
    )*};
}

impl<'a> Serializer for ExcerptBuilder<'a> {
    type Ok = Option<Value>;
    type Error = Error;
    type SerializeSeq = ExcerptCollection<'a>;
    type SerializeTuple = ExcerptCollection<'a>;
    type SerializeTupleStruct = ExcerptCollection<'a>;
    type SerializeTupleVariant = ExcerptCollection<'a>;
    type SerializeMap = ExcerptCollection<'a>;
    type SerializeStruct = ExcerptCollection<'a>;
    type SerializeStructVariant = ExcerptCollection<'a>;

    scalars!(serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_f32: f32, serialize_f64: f64);
    scalars!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    scalars!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);

    fn serialize_bytes(self, bytes: &[u8]) -> Built {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Built {
        self.scalar(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Built {
        self.scalar(())
    }

    fn serialize_unit_struct(self, _: &str) -> Built {
        self.scalar(())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Built {
        self.scalar(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Built {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Built {
        let mut object = self.serialize_map(None)?;
        object.field(variant, value)?;
        object.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<ExcerptCollection<'a>, Error> {
        self.collect(None, Value::Array(Vec::new()))
    }

    fn serialize_tuple(self, _: usize) -> Result<ExcerptCollection<'a>, Error> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<ExcerptCollection<'a>, Error> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<ExcerptCollection<'a>, Error> {
        self.collect(Some(name), Value::Array(Vec::new()))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<ExcerptCollection<'a>, Error> {
        self.collect(None, Value::Object(Map::new()))
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<ExcerptCollection<'a>, Error> {
        // serde_json passes an exact number as a struct, under a name that no Rust type can have.
        Ok(ExcerptCollection { is_number: name.starts_with('$'), ..self.serialize_map(None)? })
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<ExcerptCollection<'a>, Error> {
        self.collect(Some(name), Value::Object(Map::new()))
    }
}

/// An array or an object that is being built.
struct ExcerptCollection<'a> {
    /// None if it is left out.
    builder: Option<ExcerptBuilder<'a>>,
    /// For an enum's variant: the object around it, and its one key.
    outer: Option<(ExcerptBuilder<'a>, &'static str)>,
    value: Value,
    /// How many items an array has had, kept or not.
    length: usize,
    /// The key of the value that comes next.
    key: String,
    is_number: bool,
}

impl<'a> ExcerptCollection<'a> {
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.length += 1;
        self.add(QueryKey::Index(self.length - 1), &|child| value.serialize(child))
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), Error> {
        self.add(QueryKey::Name(name), &|child| value.serialize(child))
    }

    fn add(&mut self, key: QueryKey, build: &dyn Fn(ExcerptBuilder<'a>) -> Built) -> Result<(), Error> {
        let Some(builder) = &self.builder else { return Ok(()) };
        if self.is_number {
            let digits = build(ExcerptBuilder { visits: Visits::whole(), ..*builder })?.unwrap_or_default();
            self.value = Value::Number(digits.as_str().unwrap_or_default().parse()?);
            return Ok(());
        }
        let Some(child) = builder.child(key).map_or(Ok(None), build)? else { return Ok(()) };
        match (&mut self.value, key) {
            (Value::Array(items), QueryKey::Index(index)) => {
                builder.spend((index - items.len()) * VALUE_BYTES)?;
                items.resize(index, Value::Null);
                items.push(child);
            }
            (Value::Object(fields), QueryKey::Name(name)) => {
                builder.spend(FIELD_BYTES + name.len() + if fields.is_empty() { OBJECT_BYTES } else { 0 })?;
                fields.insert(name.into(), child);
            }
            _ => unreachable!("serde gives an array only items, and an object only fields"),
        }
        Ok(())
    }

    fn finish(self) -> Built {
        let value = match self.builder {
            Some(builder) => builder.keep(self.value, 0)?,
            None => None,
        };
        let Some((outer, name)) = self.outer else { return Ok(value) };
        outer.keep(value.map(|value| (name, value)).into_iter().collect(), OBJECT_BYTES)
    }
}

macro_rules! arrays {
    ($($trait:ident: $method:ident),*) => {$(
        impl ser::$trait for ExcerptCollection<'_> {
            type Ok = Option<Value>;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.item(value)
            }

            fn end(self) -> Built {
                self.finish()
            }
        }
    )*};
}
arrays!(SerializeSeq: serialize_element, SerializeTuple: serialize_element);
arrays!(SerializeTupleStruct: serialize_field, SerializeTupleVariant: serialize_field);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for ExcerptCollection<'_> {
            type Ok = Option<Value>;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
                self.field(name, value)
            }

            fn end(self) -> Built {
                self.finish()
            }
        }
    )*};
}
structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for ExcerptCollection<'_> {
    type Ok = Option<Value>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = match serde_json::to_value(key)? {
            Value::String(name) => name,
            number => number.to_string(),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let name = std::mem::take(&mut self.key);
        self.field(&name, value)
    }

    fn end(self) -> Built {
        self.finish()
    }
}

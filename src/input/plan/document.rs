//! Plan JSON for rewriting. It is opened down to the fields of each resource, and what those hold stays text.

use std::fmt;
use std::io;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::fields::instance;
use super::unparsed::Unparsed;
use crate::base::address::{Instance, Str};
use crate::base::value::{SharedKey, Value};

/// Small parts are written together, up to about this size.
const PIECE_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub enum Json<'a> {
    /// JSON as it stands in the input.
    Raw(&'a str),
    /// JSON that we wrote.
    Made(Str),
    /// In the order of the input.
    Object(Vec<(Str, Json<'a>)>),
    List(Vec<Json<'a>>),
}

impl<'a> Json<'a> {
    /// None if a section has a type that Terraform never gives it.
    pub fn open(text: &'a str) -> Option<Json<'a>> {
        OpenedSection("").deserialize(&mut serde_json::Deserializer::from_str(text)).ok()
    }

    pub fn of(value: &Value) -> Json<'a> {
        Json::Made(json_text(value).into())
    }

    /// Empty for a part that is opened.
    pub fn text(&self) -> &str {
        match self {
            Json::Raw(text) => text,
            Json::Made(text) => text,
            _ => "",
        }
    }

    /// Null for JSON that is nested too deeply to be read, so that nothing in it is passed on unseen.
    pub fn value(&self) -> Value {
        match self {
            Json::Object(fields) => Value::object(fields.iter().map(|(key, field)| (key.clone(), field.value()))),
            Json::List(items) => Value::tuple(items.iter().map(Json::value)),
            _ => Value::from_json(self.text()).unwrap_or_default(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Json<'a>> {
        let Json::Object(fields) = self else { return None };
        fields.iter().find(|(own, _)| own == key).map(|(_, field)| field)
    }

    /// The value of a field, or null.
    pub fn field(&self, key: &str) -> Value {
        self.get(key).map(Json::value).unwrap_or_default()
    }

    pub fn fields_mut(&mut self) -> &mut [(Str, Json<'a>)] {
        if let Json::Object(fields) = self { fields } else { &mut [] }
    }

    pub fn items_mut(&mut self) -> &mut [Json<'a>] {
        if let Json::List(items) = self { items } else { &mut [] }
    }

    pub fn set(&mut self, key: &str, field: Json<'a>) {
        let Json::Object(fields) = self else { return };
        match fields.iter_mut().find(|(own, _)| own == key) {
            Some((_, old)) => *old = field,
            None => fields.push((key.into(), field)),
        }
    }

    /// The instance that this resource of a state is, in the module with that address.
    pub fn instance(&self, module: Option<&str>) -> Instance {
        let [mode, type_name, name] =
            ["mode", "type", "name"].map(|key| self.field(key).as_str().cloned().map(SharedKey));
        instance(module, mode, type_name, name, &self.field("index"))
    }

    /// Hands on its text in pieces, none of which ends within a string.
    pub fn write(&self, out: &mut impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
        let mut piece = String::with_capacity(2 * PIECE_BYTES);
        self.add_to(&mut piece, out)?;
        out(&piece)
    }

    fn add_to(&self, piece: &mut String, out: &mut impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
        if piece.len() + self.text().len() > PIECE_BYTES {
            out(piece)?;
            piece.clear();
        }
        match self {
            _ if self.text().len() > PIECE_BYTES => out(self.text())?,
            Json::Raw(_) | Json::Made(_) => piece.push_str(self.text()),
            Json::Object(fields) => {
                piece.push('{');
                for (at, (key, field)) in fields.iter().enumerate() {
                    piece.extend((at > 0).then_some(','));
                    piece.extend([&serde_json::to_string(&**key)?, ":"]);
                    field.add_to(piece, out)?;
                }
                piece.push('}');
            }
            Json::List(items) => {
                piece.push('[');
                for (at, item) in items.iter().enumerate() {
                    piece.extend((at > 0).then_some(','));
                    item.add_to(piece, out)?;
                }
                piece.push(']');
            }
        }
        Ok(())
    }
}

/// A value as Terraform writes it: a hole is left out of an object, and is null in a list. Marks hide nothing.
pub fn json_text(value: &Value) -> String {
    fn write(value: &Value, out: &mut Vec<u8>) {
        crate::base::stack::grow_if_low!(write(value, out));
        let string = |text: &str, out: &mut Vec<u8>| serde_json::to_writer(out, text).expect("memory takes any write");
        match value.unmarked() {
            Value::Bool(flag) => out.extend_from_slice(if *flag { b"true" } else { b"false" }),
            Value::Number(number) => out.extend_from_slice(number.text().as_bytes()),
            Value::String(text) => string(text, out),
            Value::Sequence(items) => {
                out.push(b'[');
                for (at, item) in items.iter().enumerate() {
                    out.extend((at > 0).then_some(b','));
                    write(item, out);
                }
                out.push(b']');
            }
            Value::Object(entries) => {
                out.push(b'{');
                for (at, (key, child)) in entries.iter().filter(|(_, child)| child.as_hole().is_none()).enumerate() {
                    out.extend((at > 0).then_some(b','));
                    string(key, out);
                    out.push(b':');
                    write(child, out);
                }
                out.push(b'}');
            }
            _ => out.extend_from_slice(b"null"),
        }
    }
    let mut out = Vec::new();
    write(value, &mut out);
    String::from_utf8(out).expect("it is made of strings")
}

/// Reads the part of a plan that stands under this key, and is opened.
#[derive(Clone, Copy)]
struct OpenedSection(&'static str);

impl OpenedSection {
    fn below(self, key: &str) -> Option<OpenedSection> {
        let opened: &[&'static str] = match self.0 {
            "" => &[
                "planned_values",
                "prior_state",
                "resource_changes",
                "resource_drift",
                "deferred_changes",
                "action_invocations",
                "deferred_action_invocations",
            ],
            "prior_state" => &["values"],
            "planned_values" | "values" => &["root_module"],
            "root_module" | "child_modules" => &["resources", "child_modules"],
            "deferred_changes" => &["resource_change"],
            "deferred_action_invocations" => &["action_invocation"],
            "resource_changes" | "resource_drift" | "resource_change" => &["change"],
            _ => &[],
        };
        opened.iter().find(|own| **own == key).map(|own| OpenedSection(own))
    }
}

impl<'a> DeserializeSeed<'a> for OpenedSection {
    type Value = Json<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Json<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for OpenedSection {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a section of a plan")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Raw("null"))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut seq: A) -> Result<Json<'a>, A::Error> {
        std::iter::from_fn(|| seq.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Json<'a>, A::Error> {
        let mut fields = Vec::with_capacity(8);
        while let Some(SharedKey(key)) = map.next_key()? {
            let field = match self.below(&key) {
                Some(section) => map.next_value_seed(section)?,
                None => Json::Raw(map.next_value::<Unparsed>()?.get()),
            };
            fields.push((key, field));
        }
        Ok(Json::Object(fields))
    }
}

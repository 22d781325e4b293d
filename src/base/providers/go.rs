//! How providers, which are written in Go, spell JSON and derive an id from text.

use serde::{Serialize, Serializer};

use crate::base::value::{Encoding, Hole, Value};

/// The order of an object's keys, by its depth. Keys that are not listed are sorted, like those of a Go map.
pub type KeyOrder = &'static [&'static [&'static str]];

/// A document as the text that `encoding/json` makes of it. If part of it is unknown or secret, or the order of a
/// set in it is, then the result only tells which document the text encodes.
pub fn json(document: &Value, fields: KeyOrder, indented: bool) -> Value {
    let spelled = GoJson(document, fields);
    let spell = || if indented { serde_json::to_string_pretty(&spelled) } else { serde_json::to_string(&spelled) };
    let Some(Ok(text)) = (!document.has_hole()).then(spell) else {
        return Hole::Encoded(Encoding::Json, document.clone()).into();
    };
    let escape = |text: String, c: char| {
        if text.contains(c) { text.replace(c, &format!("\\u{:04x}", u32::from(c))) } else { text }
    };
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(text, escape).into()
}

/// The id that a data source takes from its result, if that is known.
pub fn hashcode(text: &Value) -> Option<Value> {
    let mut crc = flate2::Crc::new();
    crc.update(text.as_str()?.as_bytes());
    Some(crc.sum().to_string().into())
}

struct GoJson<'a>(&'a Value, KeyOrder);

impl Serialize for GoJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (order, deeper) = (self.1.first().copied().unwrap_or_default(), self.1.get(1..).unwrap_or_default());
        match self.0 {
            Value::String(text) => serializer.serialize_str(text),
            Value::Sequence(items) if !self.0.is_set_of_several() => {
                serializer.collect_seq(items.iter().map(|item| GoJson(item, self.1)))
            }
            Value::Object(object) => {
                let mut entries: Vec<_> = object.iter().collect();
                entries.sort_by_key(|(key, _)| order.iter().position(|field| field == &&**key));
                serializer.collect_map(entries.into_iter().map(|(key, value)| (key, GoJson(value, deeper))))
            }
            _ => Err(serde::ser::Error::custom("its spelling is not known")),
        }
    }
}

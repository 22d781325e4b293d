//! Looks into a secret that is a document: for the smaller secrets in it, and for the keys that a reader may see.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::MultiGzDecoder;

use super::encodings::GZIP;
use super::limits::{MAX_INFLATION, MAX_YAML_BYTES};
use crate::base::value::{Encoding, Value};
use crate::eval::functions;

/// Shorter words decode by chance.
pub const MIN_ENCODED_LENGTH: usize = 16;

/// JSON, YAML, or lines of `name=value`, as a collection. None for any other text.
pub fn parsed(text: &str) -> Option<Value> {
    json(text).or_else(|| yaml(text)).or_else(|| {
        let lines = text.lines().filter_map(setting).map(|(name, value)| (name.into(), value.into()));
        Some(Value::object(lines)).filter(|settings| settings.entries().len() > 1)
    })
}

/// A JSON object or array.
pub fn json(text: &str) -> Option<Value> {
    if text.trim_start().starts_with(['{', '[']) { Value::from_recurring_json(text) } else { None }
}

fn yaml(text: &str) -> Option<Value> {
    if text.len() > MAX_YAML_BYTES || !(text.contains(": ") || text.contains(":\n")) {
        return None;
    }
    let is_collection = |value: &Value| matches!(value, Value::Object(_) | Value::Sequence(_));
    let documents = text.split("\n---").filter(|part| !part.trim().is_empty());
    let documents = documents.map(|part| functions::call("yamldecode", &[part.into()]).ok().filter(is_collection));
    let mut all = documents.collect::<Option<Vec<_>>>()?;
    if all.len() == 1 { all.pop() } else { Some(Value::tuple(all)) }
}

/// The pairs in a connection string, a query or a script, with a URL's password under that name.
pub fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let urls = text.split("://").skip(1);
    let passwords = urls.filter_map(|url| url.split_whitespace().next()?.rsplit_once('@')?.0.split_once(':'));
    let pairs = text
        .lines()
        .flat_map(|line| [line].into_iter().chain(line.split(['&', ';', '?']).filter(move |part| *part != line)));
    passwords.map(|(_, password)| ("password", password)).chain(pairs.filter_map(setting))
}

fn setting(pair: &str) -> Option<(&str, &str)> {
    let (name, value) = pair.split_once('=').filter(|(_, value)| !value.trim_matches('=').is_empty())?;
    let name = name.trim().trim_start_matches("export ");
    let is_name = name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    is_name.then(|| (name, value.trim().trim_matches(['"', '\''])))
}

/// The text that base64 holds, as it is or gzipped.
pub fn decoded(text: &str) -> Option<(Encoding, String)> {
    if text.len() < MIN_ENCODED_LENGTH || !text.len().is_multiple_of(4) {
        return None;
    }
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let (encoding, text) = if bytes.starts_with(&GZIP) {
        let (mut text, limit) = (String::new(), MAX_INFLATION * bytes.len() as u64);
        MultiGzDecoder::new(&bytes[..])
            .take(limit)
            .read_to_string(&mut text)
            .ok()
            .filter(|read| (*read as u64) < limit)?;
        (Encoding::Gzip, text)
    } else {
        (Encoding::Base64, String::from_utf8(bytes).ok()?)
    };
    text.chars().all(|c| !c.is_control() || c.is_ascii_whitespace()).then_some((encoding, text))
}

/// `db_host`, `DB_HOST` or `dbHost`, but not the mix of cases and digits that keys and tokens have.
pub fn reads_as_name(key: &str) -> bool {
    let count = |test: fn(&char) -> bool| key.chars().filter(test).count();
    let (lower, upper) = (count(char::is_ascii_lowercase), count(char::is_ascii_uppercase));
    let is_camel_case = lower + upper == key.len() && 3 * upper <= key.len();
    key.len() <= 64 && count(char::is_ascii_digit) <= 2 && (lower == 0 || upper == 0 || is_camel_case)
}

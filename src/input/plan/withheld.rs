//! Marks what is named like a secret as not for previews, whether it is a variable, a local, an output or a key.
//!
//! Only text is marked, and no collection that holds it. Its keys and its length still decide a `for_each`.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::limits::MAX_SEARCHED_SIZE;
use crate::base::address::{Mode, ResourceName, Str};
use crate::base::providers::conventions::{is_plain_identifier, setting_name};
use crate::base::providers::secret_hints::{
    describes_a_secret, holds_a_credential, is_harmless, is_key_of_policy, is_random_key, suggests_a_secret,
};
use crate::base::providers::{self, is_named_a_secret};
use crate::base::value::{Hole, Mark, Value};

/// A shorter number is a count or a duration.
const MIN_DIGITS: usize = 6;

/// A value that goes by this name.
pub fn named(name: &str, value: Value) -> Value {
    if value.as_str().is_some_and(|text| is_random_key(name, text)) {
        value.marked(Mark::CompareOnly)
    } else if suggests_a_secret(name) {
        all_text(&value)
    } else {
        value
    }
}

/// The part at `key` of an object. In `{name = "DB_PASSWORD", value = "..."}`, the value goes by that name.
pub fn part_of(object: &Value, key: &str, part: Value) -> Value {
    match key {
        "value" | "Value" if let Some((_, name)) = setting_name(object) => named(name, part),
        _ => named(key, part),
    }
}

/// An object, by its own keys.
pub fn entries(value: Value) -> Value {
    with_parts(&value, |key, part| part_of(&value, key, part.clone()))
}

/// A value that comes into the configuration as a whole, by its keys at any depth.
pub fn nested(value: &Value) -> Value {
    with_parts(value, |key, part| part_of(value, key, nested(part)))
}

/// A value that comes from outside the repository, by the form of its text.
pub fn credentials(value: &Value) -> Value {
    match value {
        Value::String(text) if holds_a_credential(text) => value.clone().marked(Mark::CompareOnly),
        _ => with_parts(value, |_, part| credentials(part)),
    }
}

/// A value, by whether its text is one of these.
pub fn among(texts: &HashSet<Str>, value: &Value) -> Value {
    match value {
        Value::String(text) if texts.contains(text) => value.clone().marked(Mark::CompareOnly),
        _ => with_parts(value, |_, part| among(texts, part)),
    }
}

/// A value that Terraform has not printed, by its keys and by the form of its text.
pub fn unprinted(value: &Value) -> Value {
    fn scripts(value: &Value) -> Value {
        match value {
            Value::String(text) if !settings_in(text).is_empty() => value.clone().marked(Mark::CompareOnly),
            _ => with_parts(value, |_, part| scripts(part)),
        }
    }
    scripts(&credentials(&nested(value)))
}

/// An object, if it is a data source that returns secrets without a mark, as a remote state does.
pub fn unmarked_results(resource: &ResourceName, values: &Value) -> Value {
    if resource.mode != Mode::Data {
        return values.clone();
    }
    let knowledge = providers::about(resource);
    let lacks_marks = |name: &str, value: &Value| knowledge.lacks_marks(name) && !value.has_hole();
    with_parts(
        values,
        |name, value| if lacks_marks(name, value) { all_but_identifiers(name, value) } else { value.clone() },
    )
}

/// Marks all text in a value as not for previews, but for plain identifiers under a key that calls them so.
pub fn all_but_identifiers(key: &str, value: &Value) -> Value {
    match value {
        Value::Object(object) => object.map(object.kind(), |key, child| all_but_identifiers(key, child)),
        Value::String(text) if is_plain_identifier(key, text) => value.clone(),
        Value::String(_) => value.clone().marked(Mark::CompareOnly),
        _ => value.map_children(|child| all_but_identifiers(key, child)),
    }
}

/// The places in text where a script or a URL spells out a secret: `DB_PASSWORD=hunter2`, `//app:hunter2@`.
pub fn settings_in(text: &str) -> Vec<Range<usize>> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"(?:"([^"\n]+)|'([^'\n]+)|([^\s"',;&]+))"#;
        let pair = format!(
            r#"([A-Za-z0-9_.-]*(?i-u:pass|token|key|secret)[A-Za-z0-9_]*)(?:[ \t]*=|"[ \t]*:|: )[ \t]*{value}"#
        );
        Regex::new(&format!(r"://[^/\s:@]*:([^/\s@]+)@|{pair}")).expect("it is valid")
    });
    // Few texts have what stands between a name and its value, or after the password in a URL.
    let has = |signs: &[u8]| text.bytes().fold(false, |found, byte| found | (byte == signs[0]) | (byte == signs[1]));
    if !(has(b"=@") || text.contains(':') && has(b" \"")) {
        return Vec::new();
    }
    let secret = |found: regex::Captures| {
        let value = [1, 3, 4, 5].into_iter().find_map(|group| found.get(group))?;
        let is_named = found.get(2).is_none_or(|name| is_named_a_secret(name.as_str()));
        // A shell's variable is no secret, and neither is the start of a block.
        let is_literal = !value.as_str().starts_with(['$', '{', '[', '|', '>', '`']) && !is_harmless(value.as_str());
        (is_named && is_literal).then(|| value.range())
    };
    SETTING.captures_iter(text).filter_map(secret).collect()
}

fn all_text(value: &Value) -> Value {
    let is_policy = |value: &Value| value.entries().iter().any(|(key, _)| is_key_of_policy(key));
    let is_secret = match value {
        Value::String(text) => !is_harmless(text),
        Value::Number(number) => number.text().len() >= MIN_DIGITS,
        Value::Hole(hole) => match hole.core() {
            Hole::Template(parts) => {
                !parts.first().and_then(Value::as_str).is_some_and(|it| !it.is_empty() && is_harmless(it))
            }
            Hole::Encoded(_, content) => !is_policy(content),
            // These are only references, and hold nothing that is known.
            Hole::Unknown { .. } | Hole::Part(..) | Hole::Converted(..) | Hole::Changed(..) => false,
            Hole::Gap(_) | Hole::Opaque { .. } => false,
            _ => true,
        },
        Value::Sequence(_) | Value::Object(_) if is_policy(value) => false,
        Value::Sequence(_) | Value::Object(_) if value.extent().size > MAX_SEARCHED_SIZE => true,
        _ => {
            // A URL may carry a token in any part.
            let is_url = |part: &Value| part.as_str().is_some_and(|text| text.contains("://"));
            let is_plain = |key: &str, part: &Value| describes_a_secret(key) && !is_url(part);
            return with_parts(value, |key, part| if is_plain(key, part) { part.clone() } else { all_text(part) });
        }
    };
    if is_secret { value.clone().marked(Mark::CompareOnly) } else { value.clone() }
}

/// `value` with a mark added to some of its parts. The key of a list's member is empty.
fn with_parts(value: &Value, mark: impl Fn(&str, &Value) -> Value) -> Value {
    let changed = |key: Option<&Str>, old: &Value| {
        Some(mark(key.map_or("", |key| key), old)).filter(|new| old.mark() != new.mark() || !old.has_cache_key_of(new))
    };
    // Other code knows an object of the plan by its `CacheKey`, so one that gets no mark is kept.
    value.with_changed_children(changed).unwrap_or_else(|| value.clone())
}

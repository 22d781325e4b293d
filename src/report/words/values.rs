//! Values in a few characters, for a line of the summary.

use crate::causes::ValueChange;
use crate::diff::{self, ChangedKeys};
use crate::redact::{MASK, Redacted, Text};
use crate::wording::Sentence;

const MAX_VALUE_CHARS: usize = 48;

/// `cidr_block "10.0.1.0/24" -> "10.0.2.0/23"`, or the path alone where the values are too long.
pub fn value_change(change: &ValueChange) -> Sentence {
    let name = Sentence::of_code(&change.path);
    match change.sides.as_ref().map(|sides| sides.each_ref().map(short)) {
        Some([Some(before), Some(after)]) => name.words(" ").code(before).words(" -> ").code(after),
        _ => name,
    }
}

pub fn brief(value: &Redacted) -> String {
    match value {
        _ if let Some(short) = short(value) => short,
        _ if let Some(Text::Plain(text)) = diff::as_text(value) => match text.char_indices().nth(2 * MAX_VALUE_CHARS) {
            Some((end, _)) => format!("{:?}...", &text[..end]),
            None => format!("{:?}", &**text),
        },
        Redacted::List(items) => format!("[{}]", Sentence::list(items.iter().map(|item| Sentence::of(brief(item))))),
        _ if value.has_mask() => MASK.into(),
        _ => "{...}".into(),
    }
}

fn short(value: &Redacted) -> Option<String> {
    let text = match value {
        Redacted::Null => "null".into(),
        Redacted::Bool(flag) => flag.to_string(),
        Redacted::Number(number) => number.to_string(),
        Redacted::String(Text::Plain(text)) => format!("{:?}", &**text),
        _ => return None,
    };
    (text.chars().count() <= MAX_VALUE_CHARS).then_some(text)
}

/// `changes image, replicas; adds debug`.
pub fn changed_keys(keys: &ChangedKeys) -> Sentence {
    const NAMED_KEYS: usize = 8;
    let groups = [("changes ", &keys.changed), ("adds ", &keys.added), ("removes ", &keys.removed)];
    let groups = groups.into_iter().filter(|(_, keys)| !keys.is_empty());
    let phrases = groups.map(|(verb, keys)| {
        Sentence::of(verb).then(Sentence::first_of(NAMED_KEYS, keys.iter().map(Sentence::of_code)))
    });
    phrases.reduce(|one, other| one.words("; ").then(other)).unwrap_or_default()
}

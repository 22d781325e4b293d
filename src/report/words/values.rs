//! Values in a few characters, for a line of the summary.

use crate::explain::causes::{ChangedLeaf, ValueChange};
use crate::redact::sentence::Sentence;
use crate::redact::{MASK, Redacted, Text};
use crate::report::diff::{self, ChangedKeys};

const MAX_VALUE_CHARS: usize = 48;
const NAMED_LEAVES: usize = 2;

/// `cidr_block "10.0.1.0/24" -> "10.0.2.0/23"`, or the path alone where the values are too long.
pub fn value_change(change: &ValueChange) -> Sentence {
    match &change.sides {
        _ if !change.leaves.is_empty() => Sentence::first_of(NAMED_LEAVES, change.leaves.iter().map(leaf)),
        Some([before, after]) => update(Sentence::of_code(&change.path), before, after),
        None => Sentence::of_code(&change.path),
    }
}

pub(super) fn leaf(leaf: &ChangedLeaf) -> Sentence {
    let (path, verb, value) = match leaf {
        ChangedLeaf::Moves(path) => return Sentence::of_code(path).words(" changes places"),
        ChangedLeaf::Value { path, before: Some(before), after: Some(after) } => {
            return update(Sentence::of_code(path), before, after);
        }
        ChangedLeaf::Value { path, before: None, after } => (path, " gains ", after),
        ChangedLeaf::Value { path, before, .. } => (path, " loses ", before),
    };
    match value.as_ref().filter(|value| matches!(value, Redacted::String(_)) || short(value).is_some()).map(brief) {
        Some(value) => Sentence::of_code(path).words(verb).code(value),
        None if verb == " gains " => Sentence::of_code(path).words(" is added"),
        None => Sentence::of_code(path).words(" is removed"),
    }
}

fn update(name: Sentence, before: &Redacted, after: &Redacted) -> Sentence {
    match short(before).zip(short(after)).or_else(|| ends(before, after)) {
        Some((before, after)) => name.words(" ").code(before).words(" -> ").code(after),
        None => name,
    }
}

/// `"...api:1.4.2"` and `"...api:1.5.0"`, for long names that start alike.
fn ends(before: &Redacted, after: &Redacted) -> Option<(String, String)> {
    let (Redacted::String(Text::Plain(before)), Redacted::String(Text::Plain(after))) = (before, after) else {
        return None;
    };
    let shared = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
    let start = before.as_bytes()[..shared].iter().rposition(|byte| *byte == b'/')?;
    let end =
        |text: &str| (text.len() - start <= MAX_VALUE_CHARS).then(|| format!("{:?}", format!("...{}", &text[start..])));
    end(before).zip(end(after))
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

//! Values in a few characters, for a line of the summary.

use crate::explain::causes::{ChangedLeaf, ValueChange};
use crate::redact::sentence::Sentence;
use crate::redact::{MASK, Redacted, Text};
use crate::report::diff::{self, ChangedKeys, DiffSide};

const MAX_VALUE_CHARS: usize = 48;
const NAMED_LEAVES: usize = 2;
const NAMED_FIELDS: usize = 3;

/// `cidr_block "10.0.1.0/24" -> "10.0.2.0/23"`, or `user_data changes` where the values are too long.
pub fn value_change(change: &ValueChange) -> Sentence {
    let name = Sentence::of_code(&change.path);
    match &change.sides {
        _ if !change.leaves.is_empty() => Sentence::first_of(NAMED_LEAVES, change.leaves.iter().map(leaf)),
        Some([before, after]) => from_to(name, Some(before), Some(after)),
        None => name.words(" changes"),
    }
}

/// The path, with the old and the new value if they are short. It has no verb, and so can be a part of any sentence.
pub(super) fn named_value(change: &ValueChange) -> Sentence {
    let name = Sentence::of_code(&change.path);
    match change.sides.as_ref().and_then(|[before, after]| short(before).zip(short(after))) {
        Some((before, after)) => name.words(" ").code(before).words(" -> ").code(after),
        None => name,
    }
}

pub(super) fn leaf(leaf: &ChangedLeaf) -> Sentence {
    match leaf {
        ChangedLeaf::Moves(path) => Sentence::of_code(path).words(" moves to another position"),
        ChangedLeaf::Value { path, before, after } => from_to(Sentence::of_code(path), before.as_ref(), after.as_ref()),
        ChangedLeaf::Member { path, value, is_added } => {
            let text = Sentence::of_code(path).words(if *is_added { " gains " } else { " loses " });
            match printable(value).or_else(|| first_fields(value)) {
                Some(value) => text.code(value),
                None => text.words("a member"),
            }
        }
        ChangedLeaf::ProviderDefault { path, before, after } => match (Sentence::of_code(path), after) {
            (name, _) if before == after => name.words(" stays, and now comes from the provider's defaults"),
            (name, None) => name.words(" is no longer set by the provider's defaults"),
            (name, _) => from_to(name, before.as_ref(), after.as_ref()).words(" (a provider default)"),
        },
    }
}

fn from_to(name: Sentence, before: DiffSide, after: DiffSide) -> Sentence {
    if let Some((before, after)) = before.zip(after)
        && let Some((before, after)) = short(before).zip(short(after)).or_else(|| ends(before, after))
    {
        return name.words(" ").code(before).words(" -> ").code(after);
    }
    match [before, after].map(|side| side.filter(|value| !matches!(value, Redacted::Null))) {
        [None, Some(after)] if let Some(after) = printable(after) => name.words(" is set to ").code(after),
        [None, Some(_)] => name.words(" is added"),
        [Some(before), None] if let Some(before) = printable(before) => {
            name.words(" is removed (was ").code(before).words(")")
        }
        [Some(_), None] => name.words(" is removed"),
        _ => name.words(" changes"),
    }
}

/// A scalar. A long string is cut.
fn printable(value: &Redacted) -> Option<String> {
    matches!(value, Redacted::String(Text::Plain(_))).then(|| brief(value)).or_else(|| short(value))
}

/// `{ from_port = 22, protocol = "tcp", ... }`: the first short fields that are set.
fn first_fields(object: &Redacted) -> Option<String> {
    let set: Vec<_> = object.entries().iter().filter(|(_, value)| !diff::is_default(value)).collect();
    let text = |value: &Redacted| match value.items() {
        [only] => short(only).map(|only| format!("[{only}]")),
        _ => short(value),
    };
    let fields = set.iter().filter_map(|(name, value)| Some(format!("{name} = {}", text(value)?)));
    let fields: Vec<String> = fields.take(NAMED_FIELDS).collect();
    let rest = if fields.len() < set.len() { ", ..." } else { "" };
    (!fields.is_empty()).then(|| format!("{{ {}{rest} }}", fields.join(", ")))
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

//! Short wordings that several explanations share.

use super::{Note, NoteKind};
use crate::address::Step;
use crate::redact::{MASK, Redacted, Secrets, Text};
use crate::trace::Stop;
use crate::value::Value;
use crate::wording::Sentence;

/// The most characters of a value that fit in a line of the summary.
const MAX_VALUE_CHARS: usize = 48;

/// `cidr_block "10.0.1.0/24" -> "10.0.2.0/23"`, or the path alone where the values are too long.
pub fn edit(secrets: &Secrets, path: &[Step], before: &Value, after: &Value) -> Sentence {
    let name = Sentence::of_code(secrets.path(&path.into()));
    let short = |value: &Value| if value.children().next().is_none() { short(&secrets.value(value)) } else { None };
    match (short(before), short(after)) {
        (Some(before), Some(after)) => name.words(" ").code(before).words(" -> ").code(after),
        _ => name,
    }
}

pub fn brief(value: &Redacted) -> String {
    match value {
        _ if let Some(short) = short(value) => short,
        Redacted::String(Text::Plain(text)) => match text.char_indices().nth(2 * MAX_VALUE_CHARS) {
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

pub fn stopped(stop: &Stop) -> Note {
    not_traced(&stop.at, &stop.reason)
}

pub fn needs_source(at: &str) -> Note {
    not_traced(at, "it needs the source that was planned")
}

fn not_traced(at: &str, reason: &str) -> Note {
    let text = Sentence::of("not traced past ").code(at).words(format!(": {reason}"));
    Note { kind: NoteKind::NotTraced, text, remedy: None }
}

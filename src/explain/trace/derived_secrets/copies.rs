//! Says which texts hold an unmarked copy of a secret, and of which.

use foldhash::HashSet;

use crate::base::address::Str;
use crate::base::providers::conventions::is_plain_identifier;
use crate::base::providers::is_a_setting;
use crate::base::providers::secret_hints::is_harmless;
use crate::base::value::{Mark, Value};
use crate::redact::{Redacted, Secrets, Text, TextPart, Token};

/// Leaves out ARNs, hosts and the like. A sensitive account or domain is in many, and what is made from them is no secret.
pub fn texts_with_copies(key: &str, value: &Value, copies: &Secrets) -> Vec<Str> {
    let mut texts = Vec::new();
    if copies.has_copies() {
        add_texts_with_copies(key, value, copies, &mut texts);
    }
    texts
}

fn add_texts_with_copies(key: &str, value: &Value, copies: &Secrets, texts: &mut Vec<Str>) {
    crate::base::stack::grow_if_low!(add_texts_with_copies(key, value, copies, texts));
    if let Value::String(text) = value
        && copies.has_copy_in(text)
        && !(is_harmless(text) || is_a_setting(text) || is_plain_identifier(key, text))
    {
        texts.push(text.clone());
    }
    value.items().iter().for_each(|item| add_texts_with_copies(key, item, copies, texts));
    value.entries().iter().for_each(|(key, child)| add_texts_with_copies(key, child, copies, texts));
}

/// A token for each secret in it that Terraform does not mark, also where a name gives it away.
pub fn unmarked_secrets_in(value: &Value, copies: &Secrets) -> HashSet<Token> {
    let revealed = if value.has_inferred_mark() { &without_inferred_marks(value) } else { value };
    copied_secrets("", &with_documents_opened(revealed, copies), copies)
}

/// A policy counts as harmless as a whole, but a condition in it may hold a secret.
fn with_documents_opened(value: &Value, copies: &Secrets) -> Value {
    crate::base::stack::grow_if_low!(with_documents_opened(value, copies));
    match value {
        Value::String(text) if is_harmless(text) && copies.has_copy_in(text) => {
            Value::from_json(text).unwrap_or_default()
        }
        Value::Sequence(_) | Value::Object(_) => value.map_children(|child| with_documents_opened(child, copies)),
        _ => value.clone(),
    }
}

/// A token for each secret that has an unmarked copy in it.
pub fn copied_secrets(key: &str, value: &Value, copies: &Secrets) -> HashSet<Token> {
    let texts = texts_with_copies(key, value, copies);
    texts.into_iter().flat_map(|text| masks_in(&copies.value(&Value::String(text)))).collect()
}

fn without_inferred_marks(value: &Value) -> Value {
    match value.mark() {
        Some(Mark::Inferred) => without_inferred_marks(value.unmarked()),
        None if value.has_inferred_mark() => value.map_children(without_inferred_marks),
        _ => value.clone(),
    }
}

/// A token for each secret that is masked in it.
pub fn masks_in(value: &Redacted) -> HashSet<Token> {
    let token = |part: &TextPart| if let TextPart::Masked(token) = part { Some(*token) } else { None };
    match value {
        Redacted::Sensitive(secret) => HashSet::from_iter([secret.token]),
        Redacted::String(Text::Parts(parts)) => parts.iter().filter_map(token).collect(),
        _ => value.children().flat_map(masks_in).collect(),
    }
}

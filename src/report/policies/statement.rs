//! One rule of a policy, in a form that all clouds share.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::base::providers::policy::{EFFECT, PolicyField, RULE_NAMES};
use crate::redact::{MASK, Redacted, Text, TextPart};
use crate::report::diff::{self, TextPiece};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StatementEffect {
    Allow,
    Deny,
    /// It is not known yet, or masked.
    Unknown,
    /// The content of a policy that grants nothing, such as one on how long to keep images.
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub effect: StatementEffect,
    pub name: Option<Redacted>,
    /// Sorted, and none is empty.
    pub fields: Vec<StatementField>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StatementField {
    pub aspect: PolicyField,
    /// The keys that lead to it, such as `Principal.AWS`.
    pub name: String,
    /// Sorted by their text, with wildcards first.
    pub values: Vec<Redacted>,
}

#[derive(Default)]
pub struct StatementFields(BTreeMap<(PolicyField, String), Vec<Redacted>>);

impl StatementFields {
    /// An object adds a field for each of its keys. Within a list it is one value, so that its parts stay together.
    pub fn add(&mut self, aspect: PolicyField, name: &str, value: &Redacted) {
        let values = match value {
            Redacted::Object(entries) | Redacted::Block(entries) => {
                return entries.iter().for_each(|(key, child)| self.add(aspect, &format!("{name}.{key}"), child));
            }
            Redacted::List(items) | Redacted::Set(items) => items,
            single => std::slice::from_ref(single),
        };
        let values = values.iter().filter(|value| !matches!(value, Redacted::Null));
        self.0.entry((aspect, name.into())).or_default().extend(values.cloned());
    }

    pub fn sorted(self) -> Vec<StatementField> {
        let field = |((aspect, name), mut values): ((PolicyField, String), Vec<Redacted>)| {
            values.sort_by_cached_key(|value| Some(spelled(value)).map(|text| (!text.contains('*'), text)));
            values.dedup();
            StatementField { aspect, name, values }
        };
        self.0.into_iter().filter(|(_, values)| !values.is_empty()).map(field).collect()
    }
}

impl Statement {
    /// `effect` is that of a rule that names none.
    pub fn parse(rule: &Redacted, effect: StatementEffect) -> Statement {
        let mut statement = Statement { effect, name: None, fields: Vec::new() };
        let mut fields = StatementFields::default();
        for (key, value) in rule.entries() {
            match &**key {
                EFFECT if spelled(value).eq_ignore_ascii_case("allow") => statement.effect = StatementEffect::Allow,
                EFFECT if spelled(value).eq_ignore_ascii_case("deny") => statement.effect = StatementEffect::Deny,
                EFFECT => {
                    statement.effect = StatementEffect::Unknown;
                    fields.add(PolicyField::Action, key, value);
                }
                key if RULE_NAMES.contains(&key) => {
                    statement.name = Some(value.clone()).filter(|name| !diff::is_default(name))
                }
                key => fields.add(PolicyField::of_key(key), key, value),
            }
        }
        Statement { fields: fields.sorted(), ..statement }
    }

    pub fn values(&self, name: &str) -> &[Redacted] {
        self.fields.iter().find(|field| field.name == name).map_or(&[], |field| &field.values)
    }

    /// The values that `other` does not have in the same field.
    pub fn without(&self, other: &Statement) -> Vec<StatementField> {
        let rest = |field: &StatementField| {
            let others: HashSet<&Redacted> = other.values(&field.name).iter().collect();
            StatementField {
                values: field.values.iter().filter(|value| !others.contains(value)).cloned().collect(),
                ..field.clone()
            }
        };
        self.fields.iter().map(rest).filter(|field| !field.values.is_empty()).collect()
    }

    pub fn size(&self) -> usize {
        self.fields.iter().map(|field| field.values.len()).sum()
    }

    pub fn is_known(&self) -> bool {
        self.fields.iter().flat_map(|field| &field.values).all(is_known)
    }
}

pub fn is_known(value: &Redacted) -> bool {
    match value {
        Redacted::Hole(_) | Redacted::Unknown(_) => false,
        Redacted::Sensitive(secret) => secret.unknowns.is_empty(),
        Redacted::String(Text::Parts(parts)) => !parts.iter().any(|part| matches!(part, TextPart::Hole(_))),
        _ => value
            .items()
            .iter()
            .chain(value.entries().iter().map(|(_, child)| child))
            .chain(value.content())
            .all(is_known),
    }
}

/// A value on one line, without quotes.
pub fn spelled(value: &Redacted) -> String {
    let piece = |piece| match piece {
        TextPiece::Literal(text) => text.to_owned(),
        TextPiece::Masked(_) => MASK.to_owned(),
        TextPiece::Hole(hole) => hole.to_string(),
    };
    match value {
        Redacted::Null => "null".into(),
        Redacted::String(_) if diff::is_default(value) => "\"\"".into(),
        Redacted::Bool(flag) => flag.to_string(),
        Redacted::Number(number) => number.to_string(),
        Redacted::Hole(hole) => hole.to_string(),
        Redacted::Unknown(_) => "(known after apply)".into(),
        Redacted::Sensitive(_) => MASK.into(),
        Redacted::List(items) | Redacted::Set(items) => {
            format!("[{}]", items.iter().map(spelled).collect::<Vec<_>>().join(", "))
        }
        Redacted::Object(entries) | Redacted::Block(entries) => {
            let set = entries.iter().filter(|(_, child)| !diff::is_default(child));
            format!(
                "{{{}}}",
                set.map(|(key, child)| format!("{key} = {}", spelled(child))).collect::<Vec<_>>().join(", ")
            )
        }
        _ if let Some(text) = diff::as_text(value) => diff::pieces(text).map(piece).collect(),
        _ => value.content().map(spelled).unwrap_or_default(),
    }
}

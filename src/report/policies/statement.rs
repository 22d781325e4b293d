//! One rule of a policy, in a form that all clouds share.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::term::Term;
use crate::base::names::{self, Str};
use crate::base::providers::policy::{PolicyField, is_anyone, is_negated, lets_gain_more};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StatementEffect {
    Allow,
    Deny,
    /// It is not known yet, or masked.
    Unknown,
    /// The content of a policy in a form that tfplan-explain does not know.
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub effect: StatementEffect,
    /// Sorted, and none is empty.
    pub fields: Vec<StatementField>,
    /// Actions of which each includes all later ones.
    pub(super) ranks: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StatementField {
    pub aspect: PolicyField,
    /// The keys that lead to it, such as `Principal.AWS`.
    pub name: Str,
    /// Sorted by their keys.
    pub(super) values: SmallVec<[Term; 1]>,
}

/// In the order in which they were added, and with any name more than once.
#[derive(Clone, Default)]
pub struct StatementFields(Vec<StatementField>);

impl StatementFields {
    pub fn add(&mut self, aspect: PolicyField, name: &str, values: impl IntoIterator<Item = Term>) {
        let values = SmallVec::from_iter(values);
        if !values.is_empty() {
            self.0.push(StatementField { aspect, name: names::shared(name), values });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sorted(self) -> Vec<StatementField> {
        let mut fields = self.0;
        fields.sort_by(|a, b| (a.aspect, &a.name).cmp(&(b.aspect, &b.name)));
        fields.dedup_by(|later, first| {
            let is_same_field = (later.aspect, &later.name) == (first.aspect, &first.name);
            if is_same_field {
                first.values.append(&mut later.values);
            }
            is_same_field
        });
        for field in &mut fields {
            field.values.sort_by(|a, b| a.key().cmp(b.key()));
            field.values.dedup();
        }
        fields
    }

    pub fn statement(self, effect: StatementEffect) -> Statement {
        Statement { effect, fields: self.sorted(), ranks: None }
    }
}

impl StatementField {
    /// Whether it lists what is left out.
    pub fn is_negated(&self) -> bool {
        is_negated(&self.name)
    }

    /// A flag stands for itself, as `superuser` does.
    pub fn text<'a>(&'a self, value: &'a Term) -> &'a str {
        if self.aspect == PolicyField::Action && value.text() == "true" { &self.name } else { value.text() }
    }

    /// Whether a value is one that no list may leave out: a wildcard, anyone, or a way to gain more.
    pub fn is_grave(&self, value: &Term) -> bool {
        let text = self.text(value);
        match self.aspect {
            PolicyField::Action => text.contains('*') || lets_gain_more(text) || is_anyone(text),
            PolicyField::Principal => is_anyone(text),
            _ => text == "*",
        }
    }

    /// The grave ones come first, and wildcards first among those.
    pub fn worst_first(&self) -> Vec<&Term> {
        let mut values = Vec::from_iter(&self.values);
        values.sort_by_cached_key(|value| (!self.is_grave(value), !value.text().contains('*'), value.text()));
        values
    }
}

impl Statement {
    pub fn of(&self, aspect: PolicyField) -> impl Iterator<Item = &StatementField> + Clone {
        self.fields.iter().filter(move |field| field.aspect == aspect)
    }

    pub(super) fn values(&self, name: &str) -> &[Term] {
        self.fields.iter().find(|field| field.name == name).map_or(&[], |field| &field.values)
    }

    /// The values that `other` does not have in the same field.
    pub(super) fn without(&self, other: &Statement) -> Vec<StatementField> {
        let rest = |field: &StatementField| {
            let others: HashSet<&Term> = other.values(&field.name).iter().collect();
            let values = field.values.iter().filter(|value| !others.contains(value)).cloned().collect();
            StatementField { values, name: field.name.clone(), aspect: field.aspect }
        };
        self.fields.iter().map(rest).filter(|field| !field.values.is_empty()).collect()
    }

    pub(super) fn size(&self) -> usize {
        self.fields.iter().map(|field| field.values.len()).sum()
    }
}

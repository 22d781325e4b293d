//! The `policies` of the JSON view.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::policies::{
    PolicyChange, PolicyStatus, StatementChange, StatementEdit, StatementEffect, StatementField, Term,
};
use crate::report::{Report, words};

#[derive(Serialize, JsonSchema)]
pub struct JsonPolicy<'a> {
    address: &'a Label,
    /// Null if the resource itself is a binding.
    attribute: &'a Option<Label>,
    status: PolicyStatus,
    preview: bool,
    /// True if it trips `--fail-on grant`.
    may_grant: bool,
    only_follows_replacement: bool,
    holders: Vec<&'a str>,
    /// Only those that differ.
    statements: Vec<JsonStatement<'a>>,
    text: Sentence,
}

impl<'a> JsonPolicy<'a> {
    pub fn new(report: &'a Report, policy: &'a PolicyChange) -> Self {
        JsonPolicy {
            address: &report.change(policy.change).address,
            attribute: &policy.attribute,
            status: policy.status,
            preview: policy.previewed,
            may_grant: policy.may_grant,
            only_follows_replacement: policy.only_follows_replacement,
            holders: policy.holders.iter().map(|holder| holder.name.text()).collect(),
            statements: policy.statements.iter().map(|statement| JsonStatement::new(report, statement)).collect(),
            text: words::policy(report, policy),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct JsonStatement<'a> {
    #[schemars(extend("enum" = ["added", "removed", "changed", "moved_here", "moved_away"]))]
    edit: &'static str,
    /// For a statement that moves, the other policy.
    other_address: Option<&'a Label>,
    effect: StatementEffect,
    /// Its `Sid`.
    name: Option<&'a str>,
    principals: JsonStatementFields<'a>,
    gains: JsonStatementFields<'a>,
    loses: JsonStatementFields<'a>,
}

impl<'a> JsonStatement<'a> {
    fn new(report: &'a Report, statement: &'a StatementChange) -> Self {
        let (edit, other) = match statement.edit {
            StatementEdit::Added => ("added", None),
            StatementEdit::Removed => ("removed", None),
            StatementEdit::Changed => ("changed", None),
            StatementEdit::MovedFrom(other) => ("moved_here", Some(other)),
            StatementEdit::MovedTo(other) => ("moved_away", Some(other)),
        };
        JsonStatement {
            edit,
            other_address: other.map(|id| &report.change(id).address),
            effect: statement.effect,
            name: statement.name.as_ref().map(Term::text),
            principals: JsonStatementFields(&statement.principals),
            gains: JsonStatementFields(&statement.gained),
            loses: JsonStatementFields(&statement.lost),
        }
    }
}

/// Lists of values by field, such as `{"Action": ["logs:*"]}`.
#[derive(JsonSchema)]
#[schemars(with = "BTreeMap<String, Vec<String>>")]
struct JsonStatementFields<'a>(&'a [StatementField]);

impl Serialize for JsonStatementFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0.iter().map(|field| (&field.name, Vec::from_iter(field.worst_first().into_iter().map(Term::text)))),
        )
    }
}

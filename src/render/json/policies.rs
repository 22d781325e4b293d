//! The `policies` of the JSON view.

use serde::{Serialize, Serializer};

use super::shapes::{Each, object};
use crate::report::policies::{PolicyChange, StatementChange, StatementEdit, StatementField, spelled};
use crate::report::{Report, words};

pub struct PolicyEntry<'a>(pub &'a Report, pub &'a PolicyChange);

impl Serialize for PolicyEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let PolicyEntry(report, policy) = *self;
        object!(serializer, {
            "address": report.change(policy.change).address,
            "attribute": policy.attribute,
            "status": policy.status,
            "preview": policy.previewed,
            "may_grant": policy.may_grant,
            "statements": Each(|| policy.statements.iter().map(|statement| StatementEntry(report, statement))),
            "text": words::policy(report, policy).0,
        })
    }
}

struct StatementEntry<'a>(&'a Report, &'a StatementChange);

impl Serialize for StatementEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let StatementEntry(report, statement) = *self;
        let (edit, other) = match statement.edit {
            StatementEdit::Added => ("added", None),
            StatementEdit::Removed => ("removed", None),
            StatementEdit::Changed => ("changed", None),
            StatementEdit::MovedFrom(other) => ("moved_here", Some(other)),
            StatementEdit::MovedTo(other) => ("moved_away", Some(other)),
        };
        object!(serializer, {
            "edit": edit,
            "other_address": other.map(|id| &report.change(id).address),
            "effect": statement.effect,
            "name": statement.name.as_ref().map(spelled),
            "principals": JsonStatementFields(&statement.principals),
            "gains": JsonStatementFields(&statement.gained),
            "loses": JsonStatementFields(&statement.lost),
        })
    }
}

struct JsonStatementFields<'a>(&'a [StatementField]);

impl Serialize for JsonStatementFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|field| (&field.name, Each(|| field.values.iter().map(spelled)))))
    }
}

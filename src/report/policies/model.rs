//! What a report says of a policy.

use super::statement::{StatementEffect, StatementField};
use crate::base::value::ChangeId;
use crate::redact::{Label, Redacted};

#[derive(Debug)]
pub struct PolicyChange {
    pub change: ChangeId,
    /// None where the resource itself is a binding.
    pub attribute: Option<Label>,
    pub status: PolicyStatus,
    /// The new policy is known after apply, and was worked out from the configuration.
    pub previewed: bool,
    /// It allows more than before, or cannot be shown not to.
    pub may_grant: bool,
    pub statements: Vec<StatementChange>,
}

/// In the order in which they matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PolicyStatus {
    Changed,
    New,
    /// Some of it is unknown or sensitive, and has no preview.
    Unreadable,
    Removed,
    /// Only a likely forecast says so, which is not enough for a gate.
    ExpectedSame,
}

#[derive(Debug)]
pub struct StatementChange {
    pub edit: StatementEdit,
    pub effect: StatementEffect,
    pub name: Option<Redacted>,
    /// Whom a changed statement is still for.
    pub principals: Vec<StatementField>,
    pub gained: Vec<StatementField>,
    pub lost: Vec<StatementField>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementEdit {
    Added,
    Removed,
    Changed,
    /// It is added here, and removed from the policy of that change.
    MovedFrom(ChangeId),
    MovedTo(ChangeId),
}

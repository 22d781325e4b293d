//! What a report says of a policy.

use super::holder::AccessHolder;
use super::statement::{Statement, StatementEffect, StatementField};
use super::term::Term;
use crate::base::value::ChangeId;
use crate::redact::Label;

#[derive(Debug)]
pub struct PolicyChange {
    pub change: ChangeId,
    /// None where the resource itself is a binding.
    pub attribute: Option<Label>,
    pub status: PolicyStatus,
    /// The new policy is known after apply, and was worked out from the configuration.
    pub previewed: bool,
    /// It allows more than before, or cannot be shown not to: it has gains, or a doubt.
    pub may_grant: bool,
    /// It names a replaced object by its new identifier, and is otherwise the same.
    pub only_follows_replacement: bool,
    /// Those to whom it applies, or else did.
    pub holders: Vec<AccessHolder>,
    /// The worst comes first.
    pub gains: Vec<AccessGain>,
    pub doubt: Option<AccessDoubt>,
    pub statements: Vec<StatementChange>,
}

impl PolicyChange {
    pub fn only_moves_away(&self) -> bool {
        self.statements.iter().all(|one| matches!(one.edit, StatementEdit::MovedTo(_)))
    }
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

/// What these holders have after the apply, and had from none of their policies before.
#[derive(Debug)]
pub struct AccessGain {
    pub holders: Vec<AccessHolder>,
    pub what: Widening,
    /// The policy or group that brings it, or that no longer denies it.
    pub through: Option<AccessHolder>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Widening {
    /// With the conditions under which it was allowed before, and that are gone.
    Allowed(Statement, Vec<StatementField>),
    NoLongerDenied(Statement),
    /// A policy or a group, whose statements the plan does not hold, or lists by themselves.
    Attached(AccessHolder),
    /// The old permissions boundary, and a new one that is not shown to be as narrow.
    Unbounded(AccessHolder, Option<AccessHolder>),
}

/// Why we cannot tell whether a change gives more access.
#[derive(Debug)]
pub enum AccessDoubt {
    /// A part of a policy is sensitive, or unknown with no preview.
    Unreadable,
    /// A value that is sensitive or unknown takes the place of another.
    UnknownValue(Term),
    /// It gives nothing new if forecasts hold that are only likely.
    OnlyExpected,
    /// It takes away this policy or group, which the plan does not hold, and which may deny something.
    UnseenDeny(AccessHolder),
    /// It takes away whatever it does not list, and the plan does not hold the holder.
    RemovesUnlisted,
    /// The destroy of this policy puts a default one in its place.
    ResetsToDefault,
    /// It restricts access, and the apply is expected to delete or overwrite it on the side.
    MayBeLost,
    TooLarge,
    /// No row says what this type, argument or kind of document gives.
    Unfamiliar,
}

#[derive(Debug)]
pub struct StatementChange {
    pub edit: StatementEdit,
    pub effect: StatementEffect,
    pub name: Option<Term>,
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
    /// It is added here, and removed from the policy of that change, and its holders keep it.
    MovedFrom(ChangeId),
    MovedTo(ChangeId),
}

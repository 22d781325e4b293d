//! What a report says of each unknown value.

use std::sync::Arc;

use crate::base::value::Location;
use crate::input::plan::Owner;
use crate::redact::{Attribute, Label, Path, Redacted};

/// One `true` of an `after_unknown` mask. An `UnknownId` is a position in the report's list of these.
#[derive(Debug)]
pub struct Unknown {
    pub owner: Owner,
    /// A root output's address is `output.NAME`.
    pub address: Label,
    pub path: Path,
    pub origin: Arc<Origin>,
    /// It is in a `dynamic` block whose `for_each` is unknown. The plan has one such block for any number.
    pub is_in_uncounted_block: bool,
}

#[derive(Debug)]
pub struct Origin {
    pub kind: OriginKind,
    /// False where the sources are only candidates, or the provider is only the likely origin.
    pub certain: bool,
    pub sources: Arc<[Source]>,
    /// Impure functions that go into it, such as `timestamp`.
    pub functions: Vec<&'static str>,
    /// Why the trace ended early. Present exactly when the kind is `Unresolved`.
    pub stop: Option<TraceStop>,
    /// Where the argument is written.
    pub location: Option<Location<Label>>,
    /// What is known of the value. Never a bare hole.
    pub preview: Option<Redacted>,
    /// The preview takes an argument for a plain copy of a document, which plan JSON cannot show.
    pub preview_is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    Reference,
    Provider,
    Function,
    Unresolved,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub attribute: Attribute,
    pub role: SourceRole,
    /// From the use to the source: `each.value`, `var.rules`, `local.ports`.
    pub via: Vec<RouteStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceRole {
    /// The value is made from it.
    Value,
    /// The value is made from it only if a condition that is still unknown turns out so.
    Branch,
    /// It decides a condition, a key or a filter.
    Decides,
}

#[derive(Clone, Debug)]
pub struct RouteStep {
    pub name: Label,
    pub location: Option<Location<Label>>,
}

/// Reads as `From: local.role (not traced: pass --source)`.
#[derive(Debug)]
pub struct TraceStop {
    /// What the trace stopped at, such as `local.role` or `a dynamic block`.
    pub at: Label,
    /// The reason or the remedy, such as `pass --source`.
    pub reason: Label,
}

impl Origin {
    pub fn of_kind(kind: OriginKind) -> Origin {
        let sources = Arc::default();
        Origin {
            kind,
            certain: true,
            sources,
            functions: Vec::new(),
            stop: None,
            location: None,
            preview: None,
            preview_is_guess: false,
        }
    }
}

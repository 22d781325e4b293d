//! What a report says of the unknown values that stop a plan.

use std::sync::Arc;

use crate::base::value::Location;
use crate::explain::trace::Source;
use crate::redact::Label;

#[derive(Debug, Default)]
pub struct Obstacles {
    /// Where Terraform gave up, or deferred a block to a later plan.
    pub blocked: Vec<Blocked>,
    /// What to apply with `-target`, after which all of those are known.
    pub apply_first: Vec<Label>,
    /// The providers that are configured from an unknown value.
    pub providers: Vec<Blocked>,
}

/// An argument that must be known when planning, and is not.
#[derive(Debug)]
pub struct Blocked {
    pub block: BlockKind,
    /// Of the resource or the call, in one instance of its module. For an import, that of its target.
    pub address: Label,
    pub argument: Label,
    pub location: Option<Location<Label>>,
    pub sources: Arc<[Source]>,
    /// Impure functions that go into it, which no apply makes known.
    pub functions: Vec<&'static str>,
    /// Where the knowledge is lost, if the argument is not simply made from an unknown value.
    pub loss: Option<Loss>,
    /// False where plan JSON gives only candidates, or the source may not be what was planned.
    pub certain: bool,
    /// The resources that wait for it, and so are not in the plan either.
    pub missing: Vec<Label>,
    /// What to apply with `-target`, after which this one is known.
    pub apply_first: Vec<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    Resource,
    Data,
    Module,
    Import,
    Provider,
}

#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
pub struct Loss {
    /// A function such as `compact()`, or a few words.
    pub name: Label,
    pub location: Option<Location<Label>>,
}

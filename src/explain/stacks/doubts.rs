//! The ways in which a stack may read another that no link follows.
//!
//! Such a way does no harm as long as the stacks that it may lead to keep their outputs. Otherwise we cannot tell
//! whether the plan is stale, and say so.

use super::Stack;
use super::exports::Exports;
use crate::base::address::Str;

pub struct UnfollowedLink {
    pub reason: String,
    pub candidates: PossibleUpstreams,
}

/// The stacks that may be read.
pub enum PossibleUpstreams {
    All,
    /// Those that were planned in this directory, or in one that was not found.
    In(Str),
}

/// The positions of the stacks that may change an output.
pub fn changing(stacks: &[Stack], exports: &[Exports]) -> Vec<usize> {
    let may_change = |at: &usize| match stacks[*at].context {
        Some(_) => exports[*at].values().any(|export| export.attribute.is_none() && export.change().is_some()),
        None => !stacks[*at].is_excluded,
    };
    (0..stacks.len()).filter(may_change).collect()
}

impl UnfollowedLink {
    pub fn about_all(reason: impl Into<String>) -> UnfollowedLink {
        UnfollowedLink { reason: reason.into(), candidates: PossibleUpstreams::All }
    }

    /// None if none of its candidates is `changing`.
    pub fn problem(&self, reader: usize, stacks: &[Stack], changing: &[usize]) -> Option<String> {
        let is_candidate = |at: usize| match (&self.candidates, &stacks[at].home.dir) {
            (PossibleUpstreams::In(dir), Some(own)) => dir == own || !stacks[at].is_located,
            _ => true,
        };
        let other = changing.iter().find(|at| **at != reader && is_candidate(**at))?;
        Some(format!("{}, and {} may change an output", self.reason, stacks[*other].label))
    }
}

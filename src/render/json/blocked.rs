//! The entries of `blocked` and `unknown_providers`.

use serde::{Serialize, Serializer};

use super::shapes::{Each, object};
use super::unknowns::SourceEntry;
use crate::explain::blocked::Blocked;
use crate::report::{Report, words};

pub struct BlockedEntry<'a>(pub &'a Report, pub &'a Blocked);

impl Serialize for BlockedEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let BlockedEntry(report, blocked) = *self;
        object!(serializer, {
            "address": blocked.address,
            "block": blocked.block,
            "argument": blocked.argument,
            "location": blocked.location,
            "certain": blocked.certain,
            "sources": Each(|| blocked.sources.iter().map(SourceEntry)),
            "functions": blocked.functions,
            "lost_by": blocked.loss,
            "missing": blocked.missing,
            "apply_first": blocked.apply_first,
            "text": words::explanation(report, blocked).headline,
        })
    }
}

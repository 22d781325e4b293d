//! What a match left out, and the one notice that says so.

use crate::input::config::hcl::{Fault, FaultKind};
use crate::input::notice::Notice;

#[derive(Default)]
pub struct Mismatches {
    pub(super) list: Vec<Mismatch>,
    /// The source is this plan's, or once was.
    pub is_related: bool,
}

/// A module's address is empty for the root module.
pub(super) enum Mismatch {
    Fault(Fault),
    Missing(String),
    Rejected(String),
    /// Names a declaration or one of its arguments.
    Differs(String),
}

impl Mismatches {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// None if all of the source was used. `place` says where it was read.
    pub fn notice(&self, place: &str) -> Option<Notice> {
        let (place, problems) = (place.to_owned(), self.list.iter().map(Mismatch::describe).collect());
        Some(match self.list.last()? {
            Mismatch::Missing(module) if module.is_empty() => Notice::NoSource { place },
            Mismatch::Rejected(module) if module.is_empty() => Notice::OtherSource { place },
            _ if self.list.iter().all(|mismatch| matches!(mismatch, Mismatch::Missing(_))) => {
                Notice::IncompleteSource { place, problems }
            }
            _ if self.list.iter().all(Mismatch::is_unreadable) => Notice::UnreadSource { place, problems },
            _ => Notice::ChangedSource { place, problems },
        })
    }
}

impl Mismatch {
    fn is_unreadable(&self) -> bool {
        matches!(self, Mismatch::Fault(fault) if fault.kind != FaultKind::EditedSincePlan)
    }

    fn describe(&self) -> String {
        match self {
            Mismatch::Fault(fault) => fault.to_string(),
            Mismatch::Missing(module) => format!("{module} is missing"),
            Mismatch::Rejected(module) => format!("{module} is not the module that was planned"),
            Mismatch::Differs(name) => format!("{name} differs"),
        }
    }
}

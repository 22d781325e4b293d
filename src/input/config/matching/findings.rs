//! What a match left out, and the one notice that says so.

use crate::input::config::hcl::{Fault, FaultKind};
use crate::input::notice::Notice;

#[derive(Default)]
pub struct Findings {
    pub(super) list: Vec<Finding>,
    /// The source is this plan's, or once was.
    pub is_related: bool,
}

/// A module's address is empty for the root module.
pub(super) enum Finding {
    Fault(Fault),
    Missing(String),
    Rejected(String),
    /// Names a declaration or one of its arguments.
    Differs(String),
}

impl Findings {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// None if all of the source was used. `place` says where it was read.
    pub fn notice(&self, place: &str) -> Option<Notice> {
        let (place, problems) = (place.to_owned(), self.list.iter().map(Finding::describe).collect());
        Some(match self.list.last()? {
            Finding::Missing(module) if module.is_empty() => Notice::NoSource { place },
            Finding::Rejected(module) if module.is_empty() => Notice::OtherSource { place },
            _ if self.list.iter().all(|finding| matches!(finding, Finding::Missing(_))) => {
                Notice::IncompleteSource { place, problems }
            }
            _ if self.list.iter().all(Finding::is_unreadable) => Notice::UnreadSource { place, problems },
            _ => Notice::ChangedSource { place, problems },
        })
    }
}

impl Finding {
    fn is_unreadable(&self) -> bool {
        matches!(self, Finding::Fault(fault) if fault.kind != FaultKind::EditedSincePlan)
    }

    fn describe(&self) -> String {
        match self {
            Finding::Fault(fault) => fault.to_string(),
            Finding::Missing(module) => format!("{module} is missing"),
            Finding::Rejected(module) => format!("{module} is not the module that was planned"),
            Finding::Differs(name) => format!("{name} differs"),
        }
    }
}

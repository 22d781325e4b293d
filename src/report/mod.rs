//! Plain data that every view reads. All text from the plan in it has passed through `redact`.

mod origin;

pub use origin::{Hop, Kind, Origin, Role, Source, Stop, Unknown};

use crate::plan::Plan;
use crate::redact::{Label, Secrets};

#[derive(Debug, Default)]
pub struct Report {
    /// Tells several plans apart.
    pub label: Option<String>,
    /// Empty with `--no-explain`.
    pub unknowns: Vec<Unknown>,
    /// What cost precision, such as source that does not match the plan.
    pub notices: Vec<Label>,
}

/// How to lay out the diff.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// False keeps to Terraform's own diff.
    pub explain: bool,
    pub schemas: Option<&'a crate::diff::Schemas>,
}

/// `unknowns` is empty, or has an entry for each unknown of the plan.
pub fn build(_plan: &Plan, _secrets: &Secrets, unknowns: Vec<Unknown>, _options: &Options) -> Report {
    Report { unknowns, ..Report::default() }
}

//! The entries of a report.

use std::ops::Range;
use std::sync::Arc;

use crate::base::address::Mode;
use crate::base::paths::PathSet;
use crate::base::providers::StoredData;
use crate::input::plan::{Action, ActionReason};
use crate::redact::{Label, Path, Redacted};
use crate::report::diff::Shape;

/// What happens to one resource instance object.
#[derive(Debug)]
pub struct Change {
    pub address: Label,
    /// None in the root module.
    pub module: Option<Label>,
    pub mode: Mode,
    pub type_name: Label,
    pub name: Label,
    /// The instance key with its brackets: `[0]` or `["a"]`.
    pub key: Option<Label>,
    /// Its key comes from `count`, and not from `for_each`.
    pub has_index: bool,
    pub provider: Label,
    pub deposed: Option<Label>,
    /// Present only if the object moves.
    pub previous_address: Option<Label>,
    /// The text of an action or reason that we do not know is redacted too.
    pub action: Action,
    pub reason: Option<ActionReason>,
    pub import: Option<Import>,
    /// Set if it is destroyed, and stores data.
    pub stored_data: Option<StoredData>,
    pub replace_paths: PathSet<Path>,
    /// Both sides are null if the change is not shown.
    pub before: Redacted,
    pub after: Redacted,
    /// The provider actions that it triggers, as positions in the report's list.
    pub invocations: Vec<usize>,
    pub stand_ins: Vec<StandIn>,
    pub(super) shape: Arc<Shape>,
    /// The positions of its unknown values, among those of the plan.
    pub(super) unknowns: Range<usize>,
}

/// A planned value that is made from a mock or a default, because another stack has no such output yet.
#[derive(Debug)]
pub struct StandIn {
    pub path: Path,
    /// A position among the report's stale inputs.
    pub input: usize,
}

#[derive(Debug)]
pub struct Import {
    /// None for an import by identity, or by an id that is not known yet.
    pub id: Option<Label>,
    pub generates_config: bool,
}

/// A change made outside of Terraform.
#[derive(Debug)]
pub struct Drift {
    pub change: Change,
    /// It may have affected this plan, which is all the drift that Terraform shows, or the plan undoes it.
    pub relevant: bool,
    /// The diff of the change that undoes it is all that a reader needs.
    pub is_only_undone: bool,
    /// False if only null and an empty value are swapped, or it only shows what its own children have set.
    pub is_changed_outside: bool,
}

#[derive(Debug)]
pub struct Deferred {
    /// As the plan spells it, such as `provider_config_unknown`.
    pub reason: Label,
    pub change: Change,
}

#[derive(Debug)]
pub struct Output {
    pub name: Label,
    pub action: Action,
    pub before: Redacted,
    pub after: Redacted,
    pub stand_ins: Vec<StandIn>,
}

/// A provider action that the apply will run.
#[derive(Debug)]
pub struct Invocation {
    pub address: Label,
    pub type_name: Label,
    pub name: Label,
    pub config: Redacted,
    /// The triggering resource and the event, such as `AfterCreate`. None for `-invoke`.
    pub trigger: Option<(Label, Label)>,
    /// Why it waits for a later plan, if it does.
    pub deferred: Option<Label>,
    /// A change lists it among its own.
    pub has_change: bool,
    pub(super) shape: Shape,
}

#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
pub struct Check {
    pub address: Label,
    /// `resource`, `output_value`, `check` or `var`.
    #[schemars(extend("examples" = ["resource", "output_value", "check", "var"]))]
    pub kind: Label,
    /// `pass`, `fail`, `error` or `unknown`.
    #[schemars(extend("examples" = ["pass", "fail", "error", "unknown"]))]
    pub status: Label,
    pub problems: Vec<Label>,
}

impl Change {
    pub fn loses_data(&self) -> bool {
        self.stored_data.is_some_and(|data| data != StoredData::BlocksDelete)
    }

    /// Its address, and which deposed object it is if it is one.
    pub fn object_name(&self) -> String {
        match &self.deposed {
            Some(key) => format!("{} (deposed object {key})", self.address),
            None => self.address.to_string(),
        }
    }

    pub fn is_shown(&self) -> bool {
        match self.action {
            Action::NoOp => self.previous_address.is_some() || self.import.is_some(),
            Action::Open => false,
            // A data source that is no longer read only leaves the state.
            Action::Delete => self.mode == Mode::Managed,
            _ => true,
        }
    }
}

impl Check {
    pub fn has_failed(&self) -> bool {
        &*self.status == "fail" || self.is_error()
    }

    /// Whether its condition could not even be evaluated.
    pub fn is_error(&self) -> bool {
        &*self.status == "error"
    }
}

impl Output {
    pub fn address(&self) -> String {
        format!("output.{}", self.name)
    }

    pub fn is_changed(&self) -> bool {
        self.before != self.after
    }
}

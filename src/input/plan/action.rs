//! What a change does, and why. New kinds appear without a new format version, so each list has a
//! variant that keeps what we do not know.

use crate::base::address::Str;
use crate::base::value::SharedKey;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    DeleteThenCreate,
    CreateThenDelete,
    Forget,
    CreateThenForget,
    ForgetThenCreate,
    /// An ephemeral resource of OpenTofu. It is never shown.
    Open,
    /// The plan's `actions`, joined by commas.
    Other(Str),
}

const ACTIONS: [(&str, Action); 12] = [
    ("no-op", Action::NoOp),
    ("create", Action::Create),
    ("read", Action::Read),
    ("update", Action::Update),
    ("delete", Action::Delete),
    ("delete,create", Action::DeleteThenCreate),
    ("replace", Action::DeleteThenCreate),
    ("create,delete", Action::CreateThenDelete),
    ("forget", Action::Forget),
    ("create,forget", Action::CreateThenForget),
    ("forget,create", Action::ForgetThenCreate),
    ("open", Action::Open),
];

impl Action {
    pub(super) fn from_names(names: &[SharedKey]) -> Action {
        let name = names.iter().map(|name| &*name.0).collect::<Vec<_>>().join(",");
        named(&ACTIONS, &name).unwrap_or_else(|| Action::Other(name.into()))
    }

    /// The plan's `actions`, joined by commas.
    pub fn steps(&self) -> &str {
        match self {
            Action::Other(names) => names,
            _ => name_of(&ACTIONS, self),
        }
    }

    /// A new object takes the place of the old one.
    pub fn replaces(&self) -> bool {
        use Action::*;
        matches!(self, DeleteThenCreate | CreateThenDelete | CreateThenForget | ForgetThenCreate)
    }

    /// Also as part of a replacement.
    pub fn creates(&self) -> bool {
        *self == Action::Create || self.replaces()
    }

    /// Also as part of a replacement.
    pub fn forgets(&self) -> bool {
        matches!(self, Action::Forget | Action::CreateThenForget | Action::ForgetThenCreate)
    }

    /// Also as part of a replacement.
    pub fn destroys(&self) -> bool {
        matches!(self, Action::Delete | Action::DeleteThenCreate | Action::CreateThenDelete)
    }

    /// An object has this address on both sides, and it changes.
    pub fn updates_or_replaces(&self) -> bool {
        *self == Action::Update || self.replaces()
    }

    /// No object has this address after the apply.
    pub fn removes(&self) -> bool {
        matches!(self, Action::Delete | Action::Forget)
    }

    pub fn is_pending(&self) -> bool {
        !matches!(self, Action::NoOp | Action::Open)
    }
}

/// A change's `action_reason`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ActionReason {
    CannotUpdate,
    Tainted,
    Requested,
    Triggered,
    NoResourceConfig,
    NoModule,
    WrongRepetition,
    CountIndex,
    EachKey,
    NoMoveTarget,
    EnabledFalse,
    ConfigUnknown,
    DependencyPending,
    CheckNested,
    DestroyFalseInConfig,
    DestroyFalseInState,
    Other(Str),
}

const REASONS: [(&str, ActionReason); 16] = [
    ("replace_because_cannot_update", ActionReason::CannotUpdate),
    ("replace_because_tainted", ActionReason::Tainted),
    ("replace_by_request", ActionReason::Requested),
    ("replace_by_triggers", ActionReason::Triggered),
    ("delete_because_no_resource_config", ActionReason::NoResourceConfig),
    ("delete_because_no_module", ActionReason::NoModule),
    ("delete_because_wrong_repetition", ActionReason::WrongRepetition),
    ("delete_because_count_index", ActionReason::CountIndex),
    ("delete_because_each_key", ActionReason::EachKey),
    ("delete_because_no_move_target", ActionReason::NoMoveTarget),
    ("delete_because_enabled_false", ActionReason::EnabledFalse),
    ("read_because_config_unknown", ActionReason::ConfigUnknown),
    ("read_because_dependency_pending", ActionReason::DependencyPending),
    ("read_because_check_nested", ActionReason::CheckNested),
    ("forgot_because_lifecycle_destroy_in_config", ActionReason::DestroyFalseInConfig),
    ("forgot_because_lifecycle_destroy_in_state", ActionReason::DestroyFalseInState),
];

impl ActionReason {
    pub(super) fn from_name(name: &str) -> ActionReason {
        named(&REASONS, name).unwrap_or_else(|| ActionReason::Other(name.into()))
    }

    /// As the plan spells it.
    pub fn name(&self) -> &str {
        match self {
            ActionReason::Other(name) => name,
            _ => name_of(&REASONS, self),
        }
    }
}

fn named<T: Clone>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|(_, variant)| variant.clone())
}

/// The first name that `table` has for it.
fn name_of<T: PartialEq>(table: &[(&'static str, T)], variant: &T) -> &'static str {
    table.iter().find(|(_, known)| known == variant).map_or("", |(name, _)| name)
}

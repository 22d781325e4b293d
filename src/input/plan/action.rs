//! What a change does, and why. New kinds appear without a new format version, so each list has a
//! variant that keeps what we do not know.

use crate::base::address::Str;
use crate::base::value::Key;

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
    pub(super) fn from_names(names: &[Key]) -> Action {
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
pub enum Reason {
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

const REASONS: [(&str, Reason); 16] = [
    ("replace_because_cannot_update", Reason::CannotUpdate),
    ("replace_because_tainted", Reason::Tainted),
    ("replace_by_request", Reason::Requested),
    ("replace_by_triggers", Reason::Triggered),
    ("delete_because_no_resource_config", Reason::NoResourceConfig),
    ("delete_because_no_module", Reason::NoModule),
    ("delete_because_wrong_repetition", Reason::WrongRepetition),
    ("delete_because_count_index", Reason::CountIndex),
    ("delete_because_each_key", Reason::EachKey),
    ("delete_because_no_move_target", Reason::NoMoveTarget),
    ("delete_because_enabled_false", Reason::EnabledFalse),
    ("read_because_config_unknown", Reason::ConfigUnknown),
    ("read_because_dependency_pending", Reason::DependencyPending),
    ("read_because_check_nested", Reason::CheckNested),
    ("forgot_because_lifecycle_destroy_in_config", Reason::DestroyFalseInConfig),
    ("forgot_because_lifecycle_destroy_in_state", Reason::DestroyFalseInState),
];

impl Reason {
    pub(super) fn from_name(name: &str) -> Reason {
        named(&REASONS, name).unwrap_or_else(|| Reason::Other(name.into()))
    }

    /// As the plan spells it.
    pub fn name(&self) -> &str {
        match self {
            Reason::Other(name) => name,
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

//! What a change does, and why. New kinds appear without a new format version, so each list has a
//! variant that keeps what we do not know.

use crate::base::address::Str;

#[derive(Clone, Debug, PartialEq, Eq, strum::AsRefStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    #[strum(serialize = "no-op")]
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    #[strum(to_string = "delete,create", serialize = "replace")]
    DeleteThenCreate,
    #[strum(serialize = "create,delete")]
    CreateThenDelete,
    Forget,
    #[strum(serialize = "create,forget")]
    CreateThenForget,
    #[strum(serialize = "forget,create")]
    ForgetThenCreate,
    /// An ephemeral resource of OpenTofu. It is never shown.
    Open,
    /// The plan's `actions`, joined by commas.
    #[strum(default)]
    Other(Str),
}

impl Action {
    /// The plan's `actions`, joined by commas.
    pub fn steps(&self) -> &str {
        match self {
            Action::Other(names) => names,
            _ => self.as_ref(),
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
#[derive(Clone, Debug, PartialEq, Eq, strum::AsRefStr, strum::EnumString)]
pub enum ActionReason {
    #[strum(serialize = "replace_because_cannot_update")]
    CannotUpdate,
    #[strum(serialize = "replace_because_tainted")]
    Tainted,
    #[strum(serialize = "replace_by_request")]
    Requested,
    #[strum(serialize = "replace_by_triggers")]
    Triggered,
    #[strum(serialize = "delete_because_no_resource_config")]
    NoResourceConfig,
    #[strum(serialize = "delete_because_no_module")]
    NoModule,
    #[strum(serialize = "delete_because_wrong_repetition")]
    WrongRepetition,
    #[strum(serialize = "delete_because_count_index")]
    CountIndex,
    #[strum(serialize = "delete_because_each_key")]
    EachKey,
    #[strum(serialize = "delete_because_no_move_target")]
    NoMoveTarget,
    #[strum(serialize = "delete_because_enabled_false")]
    EnabledFalse,
    #[strum(serialize = "read_because_config_unknown")]
    ConfigUnknown,
    #[strum(serialize = "read_because_dependency_pending")]
    DependencyPending,
    #[strum(serialize = "read_because_check_nested")]
    CheckNested,
    #[strum(serialize = "forgot_because_lifecycle_destroy_in_config")]
    DestroyFalseInConfig,
    #[strum(serialize = "forgot_because_lifecycle_destroy_in_state")]
    DestroyFalseInState,
    #[strum(default)]
    Other(Str),
}

impl ActionReason {
    /// As the plan spells it.
    pub fn name(&self) -> &str {
        match self {
            ActionReason::Other(name) => name,
            _ => self.as_ref(),
        }
    }
}

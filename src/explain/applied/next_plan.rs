//! What the plan after the apply still wants. After an apply that did all that it should, that is nothing.

use foldhash::HashSet;

use super::steps::is_unchanged;
use crate::base::address::{Mode, Str};
use crate::base::value::Value;
use crate::input::apply::NewState;
use crate::input::plan::{Action, Plan, ResourceChange};

pub struct Leftover {
    pub address: Str,
    pub kind: LeftoverKind,
    /// The attributes that are known to change.
    pub attributes: Vec<Str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftoverKind {
    /// The state has it, and the refresh did not find it.
    Deleted,
    /// It is updated or replaced.
    Differs,
    /// It is created.
    Missing,
    /// It is destroyed.
    Stays,
    /// Only unknown values change, as with `timestamp()` or after any of the others.
    Follows,
}

pub fn leftovers(next: &Plan, state: &NewState) -> Vec<Leftover> {
    let gone: HashSet<&Str> =
        next.drift.iter().filter(|drift| drift.action == Action::Delete).map(|drift| &drift.address).collect();
    let leftover = |change: &ResourceChange| {
        let differs = |(name, new): &&(Str, Value)| {
            !new.has_hole() && !new.is_null() && !is_unchanged(change.before.field(name), new)
        };
        let is_dropped = |(name, new): &&(Str, Value)| {
            change.action == Action::Update && new.is_null() && !change.before.field(name).is_empty()
        };
        let changed = change
            .after
            .entries()
            .iter()
            .filter(|entry| change.action.updates_or_replaces() && (differs(entry) || is_dropped(entry)));
        let attributes: Vec<Str> = changed.map(|(name, _)| name.clone()).collect();
        let kind = match change.action {
            Action::Create if gone.contains(&change.address) || state.objects.contains_key(&change.instance) => {
                LeftoverKind::Deleted
            }
            Action::Create => LeftoverKind::Missing,
            Action::Delete | Action::Forget => LeftoverKind::Stays,
            _ if attributes.is_empty() && !next.tainted.contains(&change.instance) => LeftoverKind::Follows,
            _ => LeftoverKind::Differs,
        };
        Leftover { address: change.address.clone(), kind, attributes }
    };
    let pending = next
        .changes
        .iter()
        .filter(|change| change.instance.resource.mode == Mode::Managed && change.action.is_pending());
    pending.map(leftover).collect()
}

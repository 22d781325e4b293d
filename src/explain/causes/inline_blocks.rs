//! Finds inline blocks that take away what a separate resource manages, so that the two undo each other on every apply.

use std::collections::BTreeSet;

use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::compare::members_not_in;
use crate::base::value::{ChangeId, Value};
use crate::input::plan::{Action, ResourceChange};

impl CauseSearch<'_> {
    pub(super) fn fights_resource(&self, change: &ResourceChange) -> Option<Note> {
        let (plan, knowledge) = (self.plan, change.knowledge);
        if change.action != Action::Update {
            return None;
        }
        for (name, old) in change.before.entries() {
            let new = change.after.field(name);
            let mut managers: BTreeSet<ChangeId> = BTreeSet::new();
            for [types, argument, own_attribute] in knowledge.member_resources(name) {
                let (false, Some(own)) = (new.has_hole(), change.before.field(own_attribute).unmarked().as_str())
                else {
                    continue;
                };
                let index = self.index.staying(types, argument);
                let lost = members_not_in(old, new);
                let manages_lost =
                    |id: &&ChangeId| lost.iter().any(|member| is_made_by(member, &plan.change(**id).before));
                managers.extend(index.get(own).into_iter().flatten().filter(manages_lost));
            }
            if !managers.is_empty() {
                let by = managers.iter().map(|id| self.secrets.address(&plan.change(*id).address)).collect();
                let path = self.path(&[Step::Key(name.clone())]);
                return Some(Note::FightsResource { path, by, changes: managers.into_iter().collect() });
            }
        }
        None
    }
}

/// Whether the resource agrees with the member wherever both have a value. The provider may merge several
/// resources into one member, and may call a field otherwise in the two.
pub(super) fn is_made_by(member: &Value, resource: &Value) -> bool {
    let holds = |field: &Value, value: &Value| field.same(value) || field.items().iter().any(|one| one.same(value));
    if member.entries().is_empty() {
        return resource.children().any(|value| value.same(member));
    }
    let agrees = |(name, own): &(Str, Value)| {
        let its = resource.field(name);
        own.is_empty() || its.is_empty() || holds(own, its) || its.items().iter().any(|one| holds(own, one))
    };
    let shares_text = resource.children().any(|its| {
        let texts = || std::iter::once(its).chain(its.items()).filter(|one| one.as_str().is_some() && !one.is_empty());
        member.children().any(|own| texts().any(|text| holds(own, text)))
    });
    shares_text && member.entries().iter().all(agrees)
}

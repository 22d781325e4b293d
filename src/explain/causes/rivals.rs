//! Finds inline blocks that take away what a separate resource manages, so that the two undo each other on every apply.

use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::compare::members_not_in;
use crate::base::value::Value;
use crate::input::plan::{Action, ResourceChange};

/// Each takes a pass over the plan.
const MAX_SEARCHES: usize = 200;

impl CauseSearch<'_> {
    pub(super) fn rivals(&mut self, change: &ResourceChange) -> Option<Note> {
        let knowledge = change.knowledge();
        let shared = change
            .before
            .entries()
            .iter()
            .filter(|(name, _)| change.action == Action::Update && knowledge.is_shared(name));
        for (name, old) in shared {
            let new = change.after.field(name);
            let lost = if new.has_hole() { Vec::new() } else { members_not_in(old, new) };
            if lost.is_empty() || self.rival_searches == MAX_SEARCHES {
                continue;
            }
            self.rival_searches += 1;
            let manages = |other: &&ResourceChange| {
                matches!(other.action, Action::NoOp | Action::Update)
                    && knowledge.is_also_managed_by(
                        name,
                        &change.before,
                        &other.instance.resource.type_name,
                        &other.before,
                    )
                    && lost.iter().any(|member| is_made_by(member, &other.before))
            };
            let by: Vec<_> =
                self.plan.changes.iter().filter(manages).map(|other| self.secrets.address(&other.address)).collect();
            if !by.is_empty() {
                return Some(Note::FightsResource { path: self.path(&[Step::Key(name.clone())]), by });
            }
        }
        None
    }
}

/// Whether the resource agrees with the member wherever both have a value. The provider may merge several
/// resources into one member, and may call a field otherwise in the two.
fn is_made_by(member: &Value, resource: &Value) -> bool {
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

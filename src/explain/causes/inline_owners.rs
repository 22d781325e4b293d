//! Finds the resource whose inline blocks take away an object that the plan creates again. `inline_blocks` looks at the
//! other half of that cycle: the plan in which the object is taken away.

use foldhash::HashMap;

use super::inline_blocks::is_made_by;
use super::model::Cause;
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::value::{ChangeId, Value};
use crate::eval::Written;
use crate::input::plan::{Action, ResourceChange};

impl CauseSearch<'_> {
    pub(super) fn add_inline_owner_notes(&mut self, causes: &mut [Option<Cause>]) {
        let plan = self.plan;
        let created_again = self.created_again();
        if created_again.is_empty() {
            return;
        }
        for owner in plan.changes.iter().filter(|it| matches!(it.action, Action::NoOp | Action::Update)) {
            let knowledge = owner.knowledge;
            for (list, members) in owner.after.entries() {
                for [types, argument, own_attribute] in knowledge.member_resources(list) {
                    let Some(own) = owner.after.field(own_attribute).unmarked().as_str() else { continue };
                    let Some(candidates) = created_again.get(&(argument, own)) else { continue };
                    if !self.sets_whole_list(owner, list) {
                        continue;
                    }
                    for &id in candidates {
                        let member = plan.change(id);
                        if let Some(cause) = &mut causes[id.0]
                            && types.split_whitespace().any(|one| *one == *member.instance.resource.type_name)
                            && belongs_in(list, owner, member)
                            && !members.items().iter().any(|inline| is_made_by(inline, &member.after))
                        {
                            let (by, path) = (self.secrets.address(&owner.address), [Step::Key(list.clone())]);
                            cause.notes.push(Note::RemovedByInlineBlocks { by, path: self.path(&path) });
                        }
                    }
                }
            }
        }
    }

    /// The creates of objects that the refresh found gone, by the name and the text of each of their arguments.
    fn created_again<'p>(&self) -> HashMap<(&'p str, &'p Str), Vec<ChangeId>>
    where
        Self: 'p,
    {
        let mut index: HashMap<_, Vec<ChangeId>> = HashMap::default();
        for (id, change) in self.plan.changes().filter(|(_, it)| it.action == Action::Create) {
            if self.index.drift.get(&change.address).is_some_and(|drift| drift.action == Action::Delete) {
                for (name, value) in change.after.entries() {
                    if let Some(text) = value.unmarked().as_str() {
                        index.entry((&**name, text)).or_default().push(id);
                    }
                }
            }
        }
        index
    }

    /// Whether the configuration sets the list, so that an update removes any other member. Null, or a `dynamic` block
    /// over nothing, leaves the list alone, and so does `ignore_changes`.
    fn sets_whole_list(&mut self, owner: &ResourceChange, list: &Str) -> bool {
        let lifecycle = self.context.root.resource(&owner.instance).and_then(|it| it.lifecycle.as_ref());
        let mut ignored = lifecycle.iter().flat_map(|lifecycle| &lifecycle.ignore_changes);
        if ignored.any(|path| [Step::Key(list.clone())].starts_with(path)) {
            return false;
        }
        let written = self.changed_after.resource(&owner.instance, &|name| *name == **list);
        match written.as_ref().and_then(|written| written.member(list)) {
            Some(Written::Argument(value, _)) => matches!(value.unmarked(), Value::Sequence(_)),
            Some(Written::Blocks(blocks)) => blocks.bodies.len() > blocks.repeated.len(),
            _ => false,
        }
    }
}

/// One type may serve two lists, as for the two directions of a firewall. An object then names its list in its type,
/// in the value of an argument, or by a flag of that name.
fn belongs_in(list: &str, owner: &ResourceChange, member: &ResourceChange) -> bool {
    let names = |list: &str| {
        member.instance.resource.type_name.split('_').any(|word| word == list)
            || member.after.children().any(|value| value.unmarked().as_str().is_some_and(|text| **text == *list))
            || matches!(member.after.field(list), Value::Bool(true))
    };
    let knowledge = owner.knowledge;
    let is_rival = |other: &str| knowledge.member_resources(other).eq(knowledge.member_resources(list));
    let names_rival = owner.after.entries().iter().any(|(other, _)| is_rival(other) && names(other));
    names(list) || !names_rival && !matches!(member.after.field(list), Value::Bool(false))
}

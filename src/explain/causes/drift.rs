//! Finds changes that undo something that was done outside Terraform.
//!
//! Three values are compared: the one that the state had `recorded`, the `actual` one that the refresh found, and the
//! `planned` one.

use super::limits::MAX_DRIFT_COMPARISONS;
use super::note::{Note, ValueChange};
use super::search::CauseSearch;
use crate::base::address::Step;
use crate::base::compare::{
    Comparison, PartAction, Standard, Storage, ValuesAt, Verdict, differing_parts, members_not_in,
};
use crate::base::providers::Knowledge;
use crate::base::value::Value;
use crate::input::plan::{Action, ResourceChange};

impl CauseSearch<'_> {
    pub(super) fn undone_drift(&self, change: &ResourceChange) -> Vec<Note> {
        let Some(drift) = self.index.drift.get(&change.address) else { return Vec::new() };
        let knowledge = change.knowledge;
        if change.deposed.is_some() || change.action.removes() {
            return Vec::new();
        } else if drift.action == Action::Delete {
            return vec![match knowledge.expiry() {
                Some(name) => Note::Expired { at: self.secrets.value(drift.before.field(name)) },
                None => Note::UndoesDrift { deleted: true, values: Vec::new() },
            }];
        }
        let (mut undone, mut notes) = (Vec::new(), Vec::new());
        for part in differing_parts([&drift.before, &drift.after, &change.after], drifted_and_changed_again) {
            let Some(Step::Key(attribute)) = part.path.first() else { continue };
            match is_undone(&knowledge, &part) {
                _ if knowledge.ignores(attribute, [&drift.before, &drift.after]) => {}
                Some(true) => undone.push(part),
                Some(false) => {}
                None => {
                    notes.push(self.past_limit(&part.path, "too much of it drifted to tell whether that is undone"))
                }
            }
        }
        remove_mirrored(&mut undone, &knowledge, &drift.before);
        if !undone.is_empty() {
            let value =
                |part: &ValuesAt<3>| ValueChange::new(self.secrets, &part.path, part.values()[0], part.values()[1]);
            notes.insert(0, Note::UndoesDrift { deleted: false, values: undone.iter().map(value).collect() });
        }
        notes
    }
}

fn drifted_and_changed_again(at: &ValuesAt<3>) -> PartAction {
    let [recorded, actual, planned] = at.values();
    if !recorded.differs(actual) || !actual.differs(planned) || planned.as_hole().is_some() {
        PartAction::Skip
    } else if at.values().iter().all(|value| matches!(value, Value::Object(_) | Value::Null(_))) {
        PartAction::Descend
    } else {
        PartAction::Report
    }
}

/// Whether the plan takes back what drifted here. None if that takes too many comparisons to tell.
fn is_undone(knowledge: &Knowledge, part: &ValuesAt<3>) -> Option<bool> {
    let [recorded, actual, planned] = part.values();
    // A provider that turns null into `[]`, or respells a document, while refreshing has changed nothing.
    let comparison =
        Comparison { standard: Standard::Likelihood, ..Comparison::new(Storage::Planned, knowledge, &part.path) };
    let differ = |new: &Value, old: &Value| comparison.compare(new, old) == Verdict::Different;
    let length = actual.items().len().max(recorded.items().len());
    if length == 0 {
        return Some(differ(recorded, actual) && differ(planned, actual));
    }
    let (added, removed) = (members_not_in(actual, recorded), members_not_in(recorded, actual));
    if (added.len() + removed.len()) * length.max(planned.items().len()) > MAX_DRIFT_COMPARISONS {
        return None;
    }
    let lacks = |all: &Value, member: &Value| all.items().iter().all(|one| differ(one, member));
    let is_planned =
        |member: &Value| planned.items().iter().any(|one| comparison.compare(one, member) == Verdict::Same);
    let drops_added = added.iter().any(|member| lacks(recorded, member) && lacks(planned, member));
    Some(drops_added || removed.iter().any(|member| lacks(actual, member) && is_planned(member)))
}

/// Leaves out what only repeats another attribute, as the map of all tags repeats `tags` and the default tags.
fn remove_mirrored(undone: &mut Vec<ValuesAt<3>>, knowledge: &Knowledge, recorded_object: &Value) {
    let is_in = |part: &ValuesAt<3>, attribute: &str| part.path[0].as_key().is_some_and(|name| **name == *attribute);
    for mirror in knowledge.mirrors() {
        // Once a default tag is edited, a refresh counts its old value among the resource's own tags.
        let was_default = |part: &ValuesAt<3>| {
            let [recorded, actual, _] = part.values();
            let default = recorded_object.field(mirror.copy).at(&part.path[1..]);
            mirror.merged && recorded.is_null() && default.is_some_and(|default| default.same(actual))
        };
        undone.retain(|part| !(is_in(part, mirror.argument) && was_default(part)));
        if undone.iter().any(|part| is_in(part, mirror.argument)) {
            undone.retain(|part| !is_in(part, mirror.copy));
        }
    }
}

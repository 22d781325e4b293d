//! Finds changes that undo something done outside Terraform.

use super::note::{Note, ValueChange};
use super::search::{CauseSearch, keys_of_either};
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Standard, Storage, Verdict};
use crate::base::providers::Knowledge;
use crate::base::value::Value;
use crate::input::plan::{Action, ResourceChange};

/// Sequences longer than this are compared as a whole.
const MAX_MEMBERS: usize = 300;

impl CauseSearch<'_> {
    pub(super) fn undone_drift(&self, change: &ResourceChange) -> Option<Note> {
        let drift = self.drift.get(&change.address).filter(|_| change.deposed.is_none() && !change.action.removes())?;
        if drift.action == Action::Delete {
            let expiry = drift.knowledge().expiry().map(|name| self.secrets.value(drift.before.field(name)));
            return Some(match expiry {
                Some(at) => Note::Expired { at },
                None => Note::UndoesDrift { deleted: true, values: Vec::new() },
            });
        }
        let knowledge = change.knowledge();
        let mut undone = Vec::new();
        find(&knowledge, &mut Vec::new(), [&drift.before, &drift.after, &change.after], &mut undone);
        let is_ignored = |name: &Str| knowledge.ignores(name, [&drift.before, &drift.after]);
        undone.retain(|one| !one.path.first().and_then(Step::as_key).is_some_and(is_ignored));
        for mirror in knowledge.mirrors() {
            // Once a default tag is edited, a refresh counts its old value among the resource's own tags.
            let defaults = drift.before.field(mirror.copy);
            let was_default = |one: &UndoneDrift| {
                mirror.merged
                    && one.recorded.is_null()
                    && defaults.at(&one.path[1..]).is_some_and(|it| it.same(one.actual))
            };
            undone.retain(|one| !(one.is_in(mirror.argument) && was_default(one)));
            if undone.iter().any(|one| one.is_in(mirror.argument)) {
                undone.retain(|one| !one.is_in(mirror.copy));
            }
        }
        if undone.is_empty() {
            return None;
        }
        let change = |one: &UndoneDrift| ValueChange::new(self.secrets, &one.path, one.recorded, one.actual);
        Some(Note::UndoesDrift { deleted: false, values: undone.iter().map(change).collect() })
    }
}

/// A place that drifted and will not stay so.
struct UndoneDrift<'a> {
    path: Vec<Step>,
    recorded: &'a Value,
    actual: &'a Value,
}

impl UndoneDrift<'_> {
    fn is_in(&self, attribute: &str) -> bool {
        self.path.first().and_then(Step::as_key).is_some_and(|name| &**name == attribute)
    }
}

fn find<'a>(knowledge: &Knowledge, path: &mut Vec<Step>, sides: [&'a Value; 3], undone: &mut Vec<UndoneDrift<'a>>) {
    let [recorded, actual, planned] = sides;
    if !recorded.differs(actual) || !actual.differs(planned) || planned.as_hole().is_some() {
        return;
    }
    if sides.iter().all(|value| matches!(value, Value::Object(_) | Value::Null(_))) {
        for key in keys_of_either(recorded, actual) {
            path.push(Step::Key(key.clone()));
            find(knowledge, path, sides.map(|value| value.field(key)), undone);
            path.pop();
        }
        return;
    }
    // A provider that turns null into `[]`, or respells a document, while refreshing has changed nothing.
    let comparison =
        Comparison { standard: Standard::Likelihood, ..Comparison::new(Storage::Planned, knowledge, path) };
    let differ = |new: &Value, old: &Value| comparison.compare(new, old) == Verdict::Different;
    let lacks = |all: &Value, member: &Value| all.items().iter().all(|one| differ(one, member));
    let is_undone = match actual.items().len().max(recorded.items().len()) {
        // The plan drops a member that was added outside, or brings back one that was removed.
        1..=MAX_MEMBERS => {
            let is_back =
                |member: &Value| planned.items().iter().any(|one| comparison.compare(one, member) == Verdict::Same);
            actual.items().iter().any(|added| lacks(recorded, added) && lacks(planned, added))
                || recorded.items().iter().any(|removed| lacks(actual, removed) && is_back(removed))
        }
        _ => differ(recorded, actual) && differ(planned, actual),
    };
    if is_undone && !path.is_empty() {
        undone.push(UndoneDrift { path: path.clone(), recorded, actual });
    }
}

//! Finds changes that undo something done outside Terraform.

use super::fit::fits;
use super::note::{Note, ValueChange};
use super::search::{Search, keys_of_either};
use crate::address::Step;
use crate::plan::{Action, ResourceChange};
use crate::value::Value;

/// Sequences longer than this are compared as a whole.
const MAX_MEMBERS: usize = 300;

impl Search<'_> {
    pub(super) fn undone_drift(&self, change: &ResourceChange) -> Option<Note> {
        let drift = self.drift.get(&change.address).filter(|_| change.deposed.is_none() && !change.action.removes())?;
        if drift.action == Action::Delete {
            return Some(Note::UndoesDeletion);
        }
        let mut undone = Vec::new();
        find(&mut Vec::new(), [&drift.before, &drift.after, &change.after], &mut undone);
        for mirror in change.knowledge().mirrors() {
            if undone.iter().any(|one| one.is_in(mirror.argument)) {
                undone.retain(|one| !one.is_in(mirror.copy));
            }
        }
        if undone.is_empty() {
            return None;
        }
        let change = |one: &Undone| ValueChange::new(self.secrets, &one.path, one.recorded, one.actual);
        Some(Note::UndoesDrift(undone.iter().map(change).collect()))
    }
}

/// A place that drifted and will not stay so.
struct Undone<'a> {
    path: Vec<Step>,
    recorded: &'a Value,
    actual: &'a Value,
}

impl Undone<'_> {
    fn is_in(&self, attribute: &str) -> bool {
        self.path.first().and_then(Step::as_key).is_some_and(|name| &**name == attribute)
    }
}

fn find<'a>(path: &mut Vec<Step>, sides: [&'a Value; 3], undone: &mut Vec<Undone<'a>>) {
    let [recorded, actual, planned] = sides;
    if !recorded.differs(actual) || !actual.differs(planned) || planned.as_hole().is_some() {
        return;
    }
    if sides.iter().all(|value| matches!(value, Value::Object(_) | Value::Null(_))) {
        for key in keys_of_either(recorded, actual) {
            path.push(Step::Key(key.clone()));
            find(path, sides.map(|value| value.field(key)), undone);
            path.pop();
        }
        return;
    }
    let is_undone = if (1..=MAX_MEMBERS).contains(&actual.items().len().max(recorded.items().len())) {
        undoes_member(sides.map(Value::items))
    } else {
        // A provider that respells a document while refreshing it has changed nothing.
        !(recorded.as_str().is_some() && fits(recorded, actual) && fits(actual, recorded))
    };
    if is_undone && !path.is_empty() {
        undone.push(Undone { path: path.clone(), recorded, actual });
    }
}

/// Whether the plan drops a member that was added outside, or brings back one that was removed.
fn undoes_member([recorded, actual, planned]: [&[Value]; 3]) -> bool {
    let holds = |members: &[Value], member: &Value| members.iter().any(|one| one.same(member));
    let will_hold = |member: &Value| planned.iter().any(|one| one.same(member) || one.has_hole() && fits(one, member));
    actual.iter().any(|added| !holds(recorded, added) && !will_hold(added))
        || recorded.iter().any(|removed| !holds(actual, removed) && holds(planned, removed))
}

//! Finds changes that undo something done outside Terraform.

use super::fit::fits;
use super::{Analysis, Note, NoteKind, words};
use crate::address::Step;
use crate::plan::{Action, ResourceChange};
use crate::value::Value;
use crate::wording::Sentence;

/// Sequences longer than this are compared as a whole.
const MAX_MEMBERS: usize = 300;

impl Analysis<'_> {
    pub(super) fn undone_drift(&self, change: &ResourceChange) -> Option<Note> {
        let drift = self.drift.get(&change.address).filter(|_| change.deposed.is_none() && !change.action.removes())?;
        if drift.action == Action::Delete {
            let text = Sentence::of("brings back an object that was deleted outside Terraform");
            return Some(Note { kind: NoteKind::UndoesDrift, text, remedy: None });
        }
        let mut undone = Vec::new();
        find(&mut Vec::new(), [&drift.before, &drift.after, &change.after], &mut undone);
        if undone.iter().any(|(path, ..)| path[..1] == [Step::key("tags")]) {
            undone.retain(|(path, ..)| path[..1] != [Step::key("tags_all")]);
        }
        let edits = undone.iter().map(|(path, recorded, actual)| words::edit(self.secrets, path, recorded, actual));
        (!undone.is_empty()).then(|| Note {
            kind: NoteKind::UndoesDrift,
            text: Sentence::of("undoes a change made outside Terraform: ").then(Sentence::list(edits)),
            remedy: Some(
                Sentence::of("To keep it, write it in the configuration or list it in ")
                    .code("ignore_changes")
                    .words("."),
            ),
        })
    }
}

/// Collects each path that drifted and will not stay so, with its recorded and its actual value.
fn find<'a>(
    path: &mut Vec<Step>,
    [recorded, actual, planned]: [&'a Value; 3],
    undone: &mut Vec<(Vec<Step>, &'a Value, &'a Value)>,
) {
    if !recorded.differs(actual) || !actual.differs(planned) || planned.as_hole().is_some() {
        return;
    }
    if [recorded, actual, planned].iter().all(|value| matches!(value, Value::Object(_) | Value::Null)) {
        let keys: std::collections::BTreeSet<_> =
            recorded.entries().iter().chain(actual.entries()).map(|(key, _)| key).collect();
        for key in keys {
            path.push(Step::Key(key.clone()));
            find(path, [recorded, actual, planned].map(|value| value.field(key)), undone);
            path.pop();
        }
        return;
    }
    let is_undone = if (1..=MAX_MEMBERS).contains(&actual.items().len().max(recorded.items().len())) {
        let holds = |members: &Value, member: &Value| members.items().iter().any(|one| one.same(member));
        let will_hold =
            |member: &Value| planned.items().iter().any(|one| one.same(member) || one.has_hole() && fits(one, member));
        actual.items().iter().any(|added| !holds(recorded, added) && !will_hold(added))
            || recorded.items().iter().any(|removed| !holds(actual, removed) && holds(planned, removed))
    } else {
        // A provider that respells a document while refreshing it has changed nothing.
        !(recorded.as_str().is_some() && fits(recorded, actual) && fits(actual, recorded))
    };
    if is_undone && !path.is_empty() {
        undone.push((path.clone(), recorded, actual));
    }
}

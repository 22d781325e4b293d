//! What is created, imported, moved or forgotten, the outputs, and the edits that cause nothing.

use super::culprits::{behind, of_any};
use super::names::{addresses, notes};
use super::room::Room;
use crate::base::value::ChangeId;
use crate::input::plan::Action;
use crate::redact::sentence::Sentence;
use crate::report::change::Change;
use crate::report::limits::MAX_NAMED_EDITED;
use crate::report::model::Report;
use crate::report::words::edits::idle_edits;
use crate::report::words::explanation::Explanation;

pub fn entries(report: &Report, all: &[ChangeId], room: &Room) -> Vec<Explanation> {
    let such = |is_wanted: &dyn Fn(&Change) -> bool| {
        Vec::from_iter(all.iter().copied().filter(|id| is_wanted(report.change(*id))))
    };
    let has_note = |id: &ChangeId| report.causes.get(*id).is_some_and(|cause| !notes(cause).is_empty());
    let (noted, created): (Vec<_>, Vec<_>) =
        such(&|change| change.action == Action::Create).into_iter().partition(has_note);
    let mut entries = Vec::new();
    let (shown, more) = noted.split_at(noted.len().min(room.named));
    for (id, cause) in shown.iter().filter_map(|id| Some((*id, report.causes.get(*id)?))) {
        entries.push(Sentence::of("New: ").code(&cause.address).then(behind(report, &[id])).then(notes(cause)));
    }
    let lists = [
        ("New: ", [more, &created].concat()),
        ("Imported: ", such(&|change| change.import.is_some())),
        ("Kept, but no longer managed: ", such(&|change| change.action == Action::Forget)),
        ("With an action that we do not know: ", such(&|change| matches!(change.action, Action::Other(_)))),
    ];
    for (lead, ids) in lists.iter().filter(|(_, ids)| !ids.is_empty()) {
        // A long list of lines would not say which is whose.
        let lines = if of_any(report, ids).len() <= room.named { behind(report, ids) } else { Sentence::default() };
        entries.push(
            Sentence::of(*lead)
                .then(addresses(
                    report,
                    ids,
                    if ids.len() == all.len() { room.named.saturating_mul(2) } else { room.named },
                ))
                .then(lines),
        );
    }
    entries.into_iter().map(Explanation::from).collect()
}

/// What belongs to no one change, or may come on top of any.
pub fn of_the_plan(report: &Report, room: &Room) -> Vec<Explanation> {
    let moved = report.changes.iter().filter_map(|change| {
        Some(Sentence::of_code(change.previous_address.as_ref()?).words(" to ").code(&change.address))
    });
    let mut lists = vec![(
        "Given a new address: ",
        Sentence::first_of(
            if report.summary.actions.count() == 0 { room.named } else { room.named.div_ceil(3) },
            moved,
        ),
    )];
    // Beside changes to resources, one list will do.
    let is_all = report.shown_changes().next().is_none();
    let outputs = |is_wanted: &dyn Fn(&Action) -> bool| {
        let names =
            report.changed_outputs().filter(|output| is_wanted(&output.action)).map(|it| Sentence::of_code(&it.name));
        Sentence::first_of(if is_all { MAX_NAMED_EDITED.max(room.named) } else { room.named }, names)
    };
    lists.push(("Outputs that are removed: ", outputs(&|action| *action == Action::Delete)));
    if is_all {
        lists.push(("New outputs: ", outputs(&|action| *action == Action::Create)));
        lists.push(("Outputs that change: ", outputs(&|action| !matches!(action, Action::Create | Action::Delete))));
    }
    let lists =
        lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(lead, list)| Sentence::of(lead).then(list));
    let idle = report.blame.iter().flat_map(|blame| idle_edits(blame, room.named));
    lists.chain(idle).map(Explanation::from).collect()
}

//! The updates. An edit that several resources share is told once, and each resource then has only what is its own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::culprits::{EditOfChange, behind, in_parentheses, of_edits};
use super::names::{addresses, notes};
use super::room::Room;
use crate::base::providers::conventions::holds_policy;
use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, OwnCause};
use crate::input::plan::Action;
use crate::redact::sentence::{Phrase, Sentence};
use crate::report::limits::MAX_NAMED_EDITED;
use crate::report::model::Report;
use crate::report::words::causes::edit_phrases;
use crate::report::words::explanation::Explanation;

/// About how much of an entry fits on one line of a terminal or a comment.
const LINE_WIDTH: usize = 95;

/// The same edits, made to each of these changes.
struct SharedEdits {
    changes: Vec<ChangeId>,
    phrases: Vec<Sentence>,
    edits: BTreeSet<EditOfChange>,
    /// They are all edits of tags, labels and the like.
    only_describe: bool,
}

struct WordedEdit {
    phrase: Sentence,
    /// The position of its edit. One edit may have several phrases.
    position: usize,
    only_describes: bool,
}

/// An update, and each of its edits in words.
type EditedChange<'a> = (ChangeId, &'a Cause, Vec<WordedEdit>);

pub fn entries(report: &Report, ids: &[ChangeId], room: &Room) -> Vec<Explanation> {
    let with_policy: HashSet<ChangeId> =
        report.policies.iter().filter(|it| report.lists_policy(it)).map(|it| it.change).collect();
    let causes = ids.iter().filter_map(|id| Some((*id, report.causes.get(*id)?)));
    let causes: Vec<_> = causes.filter(|(id, cause)| cause.action == Action::Update && !report.is_idle(*id)).collect();
    let (mut edited, mut following) = (Vec::new(), Vec::new());
    for &(id, cause) in &causes {
        // The section on access has a policy's edits.
        let is_told = |edit: &&OwnCause| matches!(edit, OwnCause::Value { value, .. } if with_policy.contains(&id) && holds_policy(&value.path.to_string()));
        let worded = |(position, edit)| {
            let phrases = edit_phrases(edit).into_iter();
            phrases.map(move |(phrase, only_describes)| WordedEdit { phrase, position, only_describes })
        };
        let edits = cause.edits.iter().enumerate().filter(|(_, edit)| !is_told(edit));
        let mut phrases: Vec<_> = edits.flat_map(worded).collect();
        phrases.sort_by_key(|edit| edit.only_describes);
        match (phrases.is_empty() && notes(cause).is_empty(), with_policy.contains(&id)) {
            (false, _) => edited.push((id, cause, phrases)),
            (true, false) => following.push((id, cause)),
            (true, true) => {}
        }
    }
    let groups = shared_edits(&edited);
    let (mut entries, mut lines) = (Vec::new(), 0);
    for group in &groups {
        let is_last = entries.len() + 1 == groups.len();
        if lines >= room.edits && groups.len() > room.edits && !is_last {
            break;
        }
        let entry = entry(report, group, room);
        lines += entry.headline.to_string().len().div_ceil(LINE_WIDTH);
        entries.push(entry);
    }
    let others: BTreeSet<ChangeId> =
        groups[entries.len()..].iter().flat_map(|group| group.changes.iter().copied()).collect();
    if !others.is_empty() {
        let names = addresses(report, &Vec::from_iter(others), MAX_NAMED_EDITED);
        entries.push(Sentence::of("Also edited (see the diff): ").then(names).into());
    }
    entries.extend(followers(report, &following, room));
    entries
}

/// Those that show a value come first. Among them, tags come last, and those with a note or of most changes first.
fn shared_edits(edited: &[EditedChange]) -> Vec<SharedEdits> {
    // That `policy` changes in two resources does not make them alike, unless they are instances of one.
    let key = |cause: &'_ Cause, phrase: &'_ Sentence| {
        (phrase.clone(), (!shows_value(phrase)).then(|| cause.declaration.clone()))
    };
    let mut holders: HashMap<_, (Vec<ChangeId>, Vec<EditOfChange>)> = HashMap::default();
    for (id, cause, phrases) in edited {
        for WordedEdit { phrase, position, .. } in phrases {
            let (changes, all) = holders.entry(key(cause, phrase)).or_default();
            all.push((*id, *position));
            if changes.last() != Some(id) {
                changes.push(*id);
            }
        }
    }
    let (mut groups, mut positions) = (Vec::<SharedEdits>::new(), HashMap::<Vec<ChangeId>, usize>::default());
    for (id, cause, phrases) in edited {
        let mut own: Vec<_> =
            phrases.iter().filter_map(|edit| Some((holders.remove(&key(cause, &edit.phrase))?, Some(edit)))).collect();
        // A note needs an entry that is about this change alone.
        if !notes(cause).is_empty() {
            own.push(((vec![*id], Vec::new()), None));
        }
        for ((changes, edits), edit) in own {
            let at = *positions.entry(changes.clone()).or_insert(groups.len());
            if at == groups.len() {
                groups.push(SharedEdits { changes, phrases: Vec::new(), edits: BTreeSet::new(), only_describe: true });
            }
            groups[at].phrases.extend(edit.map(|edit| edit.phrase.clone()));
            groups[at].only_describe &= edit.is_some_and(|edit| edit.only_describes);
            groups[at].edits.extend(edits);
        }
    }
    let noted: HashSet<ChangeId> =
        edited.iter().filter(|(_, cause, _)| !notes(cause).is_empty()).map(|(id, ..)| *id).collect();
    groups.sort_by_key(|group| {
        let has_note = matches!(group.changes[..], [only] if noted.contains(&only));
        Reverse((
            has_note || group.phrases.iter().any(shows_value),
            !group.only_describe,
            has_note,
            group.changes.len(),
        ))
    });
    groups
}

fn shows_value(phrase: &Sentence) -> bool {
    phrase.0.iter().filter(|part| matches!(part, Phrase::Code(_))).count() > 1
}

fn entry(report: &Report, group: &SharedEdits, room: &Room) -> Explanation {
    let (ids, first) = (&group.changes[..], report.change(group.changes[0]));
    let is_like_first = |name: fn(&Cause) -> &str| {
        let mut names = ids.iter().filter_map(|id| report.causes.get(*id)).map(name);
        names.next().is_some_and(|first| names.all(|other| other == first))
    };
    let subject = if ids.len() <= room.named || is_like_first(|cause| &cause.declaration) {
        addresses(report, ids, room.named)
    } else if ids.iter().all(|id| report.change(*id).type_name == first.type_name) {
        Sentence::of(format!("{} ", ids.len())).code(&first.type_name).words(" resources")
    } else {
        Sentence::of(format!("{} resources", ids.len()))
    };
    let own_notes = match (ids, report.causes.get(ids[0])) {
        ([_], Some(cause)) => notes(cause),
        _ => Sentence::default(),
    };
    let phrases = Sentence::first_of(room.named, group.phrases.iter().cloned());
    let text = if phrases.is_empty() { subject.words(" is updated") } else { subject.words(": ").then(phrases) };
    text.then(in_parentheses(report, &of_edits(report, &group.edits), ids)).then(own_notes).into()
}

/// The updates that have no edit of their own, by the change that they follow from.
fn followers(report: &Report, following: &[(ChangeId, &Cause)], room: &Room) -> Vec<Explanation> {
    /// The block that updates follow from, and whether that is certain.
    type Origin<'a> = Option<(&'a str, bool)>;
    let mut by_origin: BTreeMap<Origin, (Vec<ChangeId>, BTreeSet<ChangeId>)> = BTreeMap::new();
    for (id, cause) in following {
        let root = cause.roots.first().filter(|root| *root != id);
        let origin = root.and_then(|root| Some((&*report.causes.get(*root)?.declaration, cause.is_fully_traced())));
        let (ids, roots) = by_origin.entry(origin).or_default();
        ids.push(*id);
        roots.extend(cause.roots.iter().take(room.named.saturating_add(1)));
    }
    let entry = |(origin, (ids, roots)): (Origin, (Vec<ChangeId>, BTreeSet<ChangeId>))| {
        let text =
            addresses(report, &ids, room.named).words(if ids.len() == 1 { " is updated" } else { " are updated" });
        let roots = addresses(report, &Vec::from_iter(roots), room.named);
        Explanation::from(match origin {
            Some((_, true)) => text.words(" because of ").then(roots),
            Some((_, false)) => text.words(", probably because of ").then(roots),
            None if ids.iter().all(|id| report.causes.get(*id).is_some_and(Cause::is_fully_traced)) => {
                text.then(behind(report, &ids))
            }
            None => text.words("; we could not trace why").then(behind(report, &ids)),
        })
    };
    if by_origin.len() > room.named {
        let ids: Vec<ChangeId> = following.iter().map(|(id, _)| *id).collect();
        return vec![
            Sentence::of("Updated with no edit of their own: ").then(addresses(report, &ids, room.named * 2)).into(),
        ];
    }
    by_origin.into_iter().map(entry).collect()
}

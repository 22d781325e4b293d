//! The edited lines and the outside causes behind an entry, and the changes of which those are not all known.

use std::collections::{BTreeMap, BTreeSet};

use super::names::addresses;
use super::room::Room;
use crate::base::value::ChangeId;
use crate::explain::blame::{Culprit, CulpritRole, NotTraced, Outside, Share};
use crate::explain::causes::{Note, OutsideInput, OwnCause};
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::report::model::Report;
use crate::report::words::edits::{doubt, lines, outside};
use crate::report::words::explanation::Explanation;

/// All that causes any of these changes. Of a replacement, that is what forces it, if anything is seen to.
pub fn of_any(report: &Report, ids: &[ChangeId]) -> BTreeSet<Culprit> {
    let Some(blame) = &report.blame else { return BTreeSet::new() };
    let of_one = |id: &ChangeId| {
        let shares = blame.shares(Owner::Change(*id));
        let rank = |share: &Share| (share.role == CulpritRole::Causes, share.forces_replacement);
        let highest = shares.iter().map(rank).max();
        shares.iter().filter(move |share| Some(rank(share)) == highest).map(|share| share.culprit)
    };
    ids.iter().flat_map(of_one).collect()
}

/// An edit of an update, by its position among those of its cause.
pub type EditOfChange = (ChangeId, usize);

/// What is seen to alter the value of each of these edits. If nothing is for one, all that causes its change.
pub fn of_edits(report: &Report, edits: &BTreeSet<EditOfChange>) -> BTreeSet<Culprit> {
    let placed = |(id, at): EditOfChange| {
        let OwnCause::Value { value, .. } = &report.causes.get(id)?.edits[at] else { return None };
        Some(report.blame.as_ref()?.verdicts.get(&Owner::Change(id))?.culprits_at(&value.path))
    };
    let (mut found, mut unplaced) = (BTreeSet::new(), Vec::new());
    for edit in edits {
        match placed(*edit).filter(|culprits| !culprits.is_empty()) {
            Some(culprits) => found.extend(culprits),
            None => unplaced.push(edit.0),
        }
    }
    unplaced.dedup();
    found.extend(of_any(report, &unplaced));
    found
}

/// ` (main.tf:12; also a tainted object)`, or nothing. `ids` are the changes that the entry is about.
pub fn in_parentheses(report: &Report, culprits: &BTreeSet<Culprit>, ids: &[ChangeId]) -> Sentence {
    let Some(blame) = &report.blame else { return Sentence::default() };
    let undoes_drift = |id: &ChangeId| report.causes.get(*id).is_some_and(|it| it.notes.iter().any(Note::undoes_drift));
    let has_inputs = |edit: &OwnCause| matches!(edit, OwnCause::Value { inputs, .. } if inputs.iter().any(|it| matches!(it, OutsideInput::Data { .. })));
    let names_its_inputs =
        |id: &ChangeId| report.causes.get(*id).is_some_and(|cause| cause.edits.iter().any(has_inputs));
    let names_its_function = |id: &ChangeId| {
        report
            .causes
            .get(*id)
            .is_some_and(|cause| cause.edits.iter().any(|edit| matches!(edit, OwnCause::Impure { .. })))
    };
    let (mut edits, mut others) = (Vec::new(), Vec::new());
    for culprit in culprits {
        match *culprit {
            Culprit::Edit(at) => edits.push(&blame.edits[at]),
            // The entry's own words say these.
            Culprit::Outside(at)
                if matches!(blame.outside[at], Outside::Requested | Outside::Tainted | Outside::DestroyPlan) => {}
            Culprit::Outside(at)
                if matches!(blame.outside[at], Outside::Drift { .. }) && ids.iter().any(undoes_drift) => {}
            Culprit::Outside(at)
                if matches!(blame.outside[at], Outside::Data { .. }) && ids.iter().all(names_its_inputs) => {}
            Culprit::Outside(at) if blame.outside[at] == Outside::Always && ids.iter().all(names_its_function) => {}
            Culprit::Outside(at) => others.push(outside(&blame.outside[at])),
        }
    }
    let (edits, others) = (lines(blame, edits), Sentence::list(others));
    // A loss stands among the losses whatever its cause, so it has to say if that is no edit.
    let is_loss = ids.iter().any(|id| report.change(*id).action.destroys());
    let is_unedited =
        edits.is_empty() && !culprits.is_empty() && ids.iter().all(|id| blame.is_complete(Owner::Change(*id)));
    let says_so =
        culprits.iter().any(|it| matches!(it, Culprit::Outside(at) if blame.outside[*at] == Outside::Unapplied));
    let lead = if is_loss && is_unedited && !says_so { Sentence::of("not from this pull request") } else { edits };
    let text = Sentence::joined([lead, others].into_iter().filter(|part| !part.is_empty()), "; ");
    if text.is_empty() {
        return text;
    }
    Sentence::of(" (").then(text).words(")")
}

/// The lines and causes behind any of `ids`.
pub fn behind(report: &Report, ids: &[ChangeId]) -> Sentence {
    in_parentheses(report, &of_any(report, ids), ids)
}

/// One entry for each reason why changes may have causes that are not named.
pub fn untraced(report: &Report, room: &Room) -> Vec<Explanation> {
    let Some(blame) = &report.blame else { return Vec::new() };
    let mut by_reason: BTreeMap<NotTraced, Vec<ChangeId>> = BTreeMap::new();
    for (id, _) in report.shown_changes().filter(|(_, change)| change.action != Action::Read) {
        if let Some(reason) = blame.doubt(Owner::Change(id)) {
            by_reason.entry(reason).or_default().push(id);
        }
    }
    let entry = |(reason, ids): (NotTraced, Vec<ChangeId>)| {
        let text = Sentence::of("Cannot tell all that causes the change to ").then(addresses(report, &ids, room.named));
        text.words(": ").then(doubt(reason)).words(".").into()
    };
    by_reason.into_iter().map(entry).collect()
}

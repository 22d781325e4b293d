//! The edited lines and the outside causes behind an entry, and the changes of which those are not all known.

use std::collections::{BTreeMap, BTreeSet};

use super::names::addresses;
use super::room::Room;
use crate::base::value::ChangeId;
use crate::explain::blame::{Culprit, NotTraced, Outside, Share};
use crate::explain::causes::Note;
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::report::model::Report;
use crate::report::words::edits::{doubt, lines, outside};
use crate::report::words::explanation::Explanation;

/// All that is behind any of these changes. Of a replacement, that is what forces it, if anything is seen to.
pub fn of_any(report: &Report, ids: &[ChangeId]) -> BTreeSet<Culprit> {
    let Some(blame) = &report.blame else { return BTreeSet::new() };
    let of_one = |id: &ChangeId| {
        let shares = blame.shares(Owner::Change(*id));
        let is_forced = report.change(*id).action.replaces() && shares.iter().any(|share| share.forces_replacement);
        shares.iter().filter(move |share| share.forces_replacement || !is_forced).map(|share: &Share| share.culprit)
    };
    ids.iter().flat_map(of_one).collect()
}

/// ` (main.tf:12; also a tainted object)`, or nothing. `ids` are the changes that the entry is about.
pub fn in_parentheses(report: &Report, culprits: &BTreeSet<Culprit>, ids: &[ChangeId]) -> Sentence {
    let Some(blame) = &report.blame else { return Sentence::default() };
    let undoes_drift = |id: &ChangeId| report.causes.get(*id).is_some_and(|it| it.notes.iter().any(Note::undoes_drift));
    let (mut edits, mut others) = (Vec::new(), Vec::new());
    for culprit in culprits {
        match *culprit {
            Culprit::Edit(at) => edits.push(&blame.edits[at]),
            // The entry's own words say these.
            Culprit::Outside(at)
                if matches!(blame.outside[at], Outside::Requested | Outside::Tainted | Outside::DestroyPlan) => {}
            Culprit::Outside(at)
                if matches!(blame.outside[at], Outside::Drift { .. }) && ids.iter().any(undoes_drift) => {}
            Culprit::Outside(at) => others.push(outside(&blame.outside[at])),
        }
    }
    let (edits, others) = (lines(blame, edits), Sentence::list(others));
    let text = match (edits.is_empty(), others.is_empty()) {
        (true, true) => return edits,
        (false, true) => edits,
        (true, false) if ids.iter().any(|id| report.change(*id).action.destroys()) => {
            Sentence::of("no edit causes this: ").then(others)
        }
        (true, false) => others,
        (false, false) => edits.words(", and ").then(others),
    };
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
        let text =
            Sentence::of("We cannot tell all that causes the change to ").then(addresses(report, &ids, room.named));
        text.words(": ").then(doubt(reason)).words(".").into()
    };
    by_reason.into_iter().map(entry).collect()
}

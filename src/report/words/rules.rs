//! That a change edits the team's rules, and what the gates found.

use chrono::NaiveDate;

use super::explanation::Explanation;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::gate_results::{GateResults, Trip, Waived};
use crate::report::rules::{RuleDifference, RulesComparison, RulesEdit, WaiverTerms};

const NAMED_DIFFERENCES: usize = 20;
const NAMED_CULPRITS: usize = 5;
/// A wide waiver must not be able to hide one object among a few others.
const NAMED_WAIVED: usize = 20;

pub fn changed_rules(edit: &RulesEdit) -> Explanation {
    let mut all: Vec<(&RuleDifference, Option<&Label>)> = Vec::new();
    for comparison in &edit.0 {
        if let RulesComparison::Differs { old, new, differences, .. } = comparison {
            let file = new.as_ref().or(old.as_ref()).filter(|_| edit.0.len() > 1);
            all.extend(differences.iter().map(|it| (it, file)));
        }
    }
    all.sort();
    let in_file = |file: Option<&Label>| file.map(|file| Sentence::of_code(file).words(": ")).unwrap_or_default();
    let named = all.iter().take(NAMED_DIFFERENCES).map(|(it, file)| in_file(*file).then(difference(it)));
    let more = all.len().saturating_sub(NAMED_DIFFERENCES);
    let more = (more > 0).then(|| Sentence::of(format!("And {more} more. Read the file's diff.")));
    let headline = Sentence::joined(edit.0.iter().map(comparison), " ");
    Explanation { details: named.chain(more).collect(), ..headline.into() }
}

/// One short line, for a view that may have no room for the finding.
pub fn rules_alert(edit: &RulesEdit) -> Sentence {
    Sentence::default().strong(match edit.is_certain() {
        true => "This change edits its own checks.",
        false => "This change may have edited its own checks.",
    })
}

fn comparison(comparison: &RulesComparison) -> Sentence {
    match comparison {
        RulesComparison::Differs { base, old, new, .. } => match (old, new) {
            (Some(old), Some(new)) if old != new => {
                Sentence::of_code(new).words(" applies in the place of ").code(old).words(", compared with ")
            }
            (Some(_), Some(file)) => Sentence::of_code(file).words(" is edited, compared with "),
            (Some(file), None) => Sentence::of_code(file).words(" is deleted or no longer applies, compared with "),
            (None, file) => Sentence::of_code(file.as_deref().unwrap_or_default()).words(" is new, compared with "),
        }
        .code(base)
        .words("."),
        RulesComparison::NoBase { file } => Sentence::of("Whether ")
            .code(file)
            .words(" was edited cannot be told without the base. Fetch it, or name it with --base."),
        RulesComparison::UnreadBase { base, reason } => Sentence::of("The rules cannot be compared with those of ")
            .code(base)
            .words(", and its masks do not apply: ")
            .code(reason),
    }
}

fn difference(difference: &RuleDifference) -> Sentence {
    let base = |name: &Option<Label>| name.as_ref().map_or(Sentence::of("none"), Sentence::of_code);
    match difference {
        RuleDifference::CheckRemoved(check) => Sentence::of("No longer checked: ").code(check),
        RuleDifference::CheckAdded(check) => Sentence::of("Now checked: ").code(check),
        RuleDifference::QueryChanged(rule) => Sentence::of("Has another query: rule ").code(rule),
        RuleDifference::MessageChanged(rule) => Sentence::of("Has another message: rule ").code(rule),
        RuleDifference::MaskAdded => Sentence::of("A new mask hides what it matches, from you and from the gates"),
        RuleDifference::MaskRemoved => Sentence::of("A mask is removed. It applies until this change is merged"),
        RuleDifference::Base { old, new } => {
            Sentence::of("The base was ").then(base(old)).words(", and is now ").then(base(new))
        }
        RuleDifference::WaiverAdded(terms) => Sentence::of("Now waived: ").then(waiver(terms)),
        RuleDifference::WaiverRemoved(terms) => Sentence::of("Waiver removed: ").then(waiver(terms)),
    }
}

fn waiver(WaiverTerms { check, address, stack, reason, last_day }: &WaiverTerms) -> Sentence {
    let text = Sentence::of_code(check).words(" for ");
    let text = if address.chars().all(|c| c == '*') { text.strong("every address") } else { text.code(address) };
    let text = stack.iter().fold(text, |text, stack| text.words(" in ").code(stack));
    text.then(waiver_reason(reason, *last_day))
}

/// ` (until 2027-03-31: the cache is rebuilt)`.
pub fn waiver_reason(reason: &Label, last_day: Option<NaiveDate>) -> Sentence {
    let until = last_day.map(|day| format!("until {day}, ")).unwrap_or_default();
    Sentence::of(format!(" ({until}reason: {reason})"))
}

/// The lists of what the gates found, each with its title. They may be empty.
pub fn gate_lists(results: &GateResults) -> [(&'static str, Vec<Sentence>); 3] {
    [
        ("Gates that failed", failed_gates(&results.trips)),
        ("Waived", waived(&results.waived)),
        ("About the gates", results.notices.clone()),
    ]
}

/// A sentence for each gate, over all stacks.
fn failed_gates(trips: &[Trip]) -> Vec<Sentence> {
    let sentence = |same: Vec<&Trip>| {
        let message = same[0].message.as_ref().map(|message| format!(" ({message})")).unwrap_or_default();
        Sentence::of_code(&same[0].gate).words(message + ": ").then(culprits(same.into_iter(), NAMED_CULPRITS))
    };
    grouped(trips, |trip| (&trip.gate, &trip.message)).into_iter().map(sentence).collect()
}

/// A sentence for each waiver, over all stacks.
fn waived(all: &[Waived]) -> Vec<Sentence> {
    let sentence = |same: Vec<&Waived>| {
        let Waived { trip, reason, last_day } = same[0];
        let culprits = culprits(same.iter().map(|one| &one.trip), NAMED_WAIVED);
        Sentence::of_code(&trip.gate).words(": ").then(culprits).then(waiver_reason(reason, *last_day))
    };
    grouped(all, |one| (&one.trip.gate, &one.reason, one.last_day)).into_iter().map(sentence).collect()
}

fn culprits<'a>(trips: impl Iterator<Item = &'a Trip>, named: usize) -> Sentence {
    let of_trip = |trip: &'a Trip| trip.culprits.iter().map(|it| Sentence::of_code(format!("{}{it}", trip.prefix)));
    Sentence::first_of(named, trips.flat_map(of_trip))
}

/// In the order of each group's first member.
fn grouped<'a, T, K: PartialEq>(all: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<Vec<&'a T>> {
    let mut groups: Vec<Vec<&T>> = Vec::new();
    for one in all {
        match groups.iter_mut().find(|group| key(group[0]) == key(one)) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    groups
}

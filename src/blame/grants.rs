//! Tells which of a change's edits widen access: those that alter its policy, and those that let in every address.

use foldhash::HashMap;

use super::bench::{Bench, Ends};
use super::focus::{Facet, Subject};
use super::outside::{Suspects, named};
use super::trial::Setup;
use crate::config::edits::Undone;
use crate::plan::ResourceChange;
use crate::providers::policy;
use crate::value::ChangeId;

pub fn add_openings(bench: &Bench, setup: Setup, ends: &Ends, suspects: &mut Suspects) {
    let opens = |id: &ChangeId| {
        let [base, head] = [&ends.base, &ends.head].map(|end| Some(end.1.changes.get(id)?.openings(setup.plan, *id)));
        base < head
    };
    let opened = setup.causes.iter().map(|(id, _)| id).filter(opens);
    let subjects: Vec<_> = opened.map(|id| Subject::Change(id, Facet::Opening)).collect();
    if !subjects.is_empty() {
        let [base, head] = [Undone::all(), Undone::default()].map(|it| bench.measure(setup, &it, subjects.iter()));
        let edits = bench.edits_behind(setup, &subjects, [&base, &head]);
        suspects.extend(subjects.into_iter().zip(edits.into_iter().map(named)));
    }
}

/// Of a change's edits, some may only make its policy unknown, or alter another attribute.
pub fn add_policies(bench: &Bench, setup: Setup, suspects: &mut Suspects) {
    let has_choice = |(id, change): &(ChangeId, &ResourceChange)| {
        change.action.updates_or_replaces()
            && suspects.get(&Subject::Change(*id, Facet::Whole)).is_some_and(|all| all.len() > 1)
            && (setup.focus.policy(*id).is_some() || policy::binding(&change.instance.resource.type_name).is_some())
    };
    let subjects: Vec<_> =
        setup.plan.changes().filter(has_choice).map(|(id, _)| Subject::Change(id, Facet::Policy)).collect();
    if subjects.is_empty() {
        return;
    }
    let everything = setup.focus.subjects(setup.plan);
    let (head, baseline) = bench.run(setup, &Undone::default(), HashMap::default(), subjects.iter().chain(&everything));
    let setup = Setup { baseline: Some(&baseline), ..setup };
    let base = bench.measure(setup, &Undone::all(), subjects.iter());
    let edits = bench.edits_behind(setup, &subjects, [&base, &head]);
    // If no edit of a value does it, any of the other culprits may.
    for (subject, edits) in subjects.into_iter().zip(edits).filter(|(_, edits)| !edits.is_empty()) {
        suspects.insert(subject, named(edits));
    }
}

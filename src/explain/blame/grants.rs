//! Tells which of a change's edits widen access: those that write a new policy, and those that let in every address.

use foldhash::HashMap;

use super::bench::{Bench, Ends};
use super::edits_behind::edits_behind;
use super::focus::{Facet, Subject};
use super::suspects::{Suspects, edit_ids, named};
use super::trial::{Setup, Viewpoint};
use crate::base::providers::policy;
use crate::base::value::ChangeId;
use crate::input::config::edits::UndoneEdits;
use crate::input::plan::{Action, ResourceChange};

pub fn add_openings(bench: &Bench, setup: Setup, ends: &Ends, suspects: &mut Suspects) {
    let opens = |id: &ChangeId| {
        let [base, head] = [&ends.base, &ends.head].map(|end| Some(end.1.changes.get(id)?.openings(setup.plan, *id)));
        base < head
    };
    let opened = setup.causes.iter().map(|(id, _)| id).filter(opens);
    let subjects: Vec<_> = opened.map(|id| Subject::Change(id, Facet::Opening)).collect();
    if !subjects.is_empty() {
        let [base, head] =
            [UndoneEdits::all(), UndoneEdits::default()].map(|it| bench.measure(setup, &it, subjects.iter()));
        let edits = edits_behind(bench, setup, &subjects, [&base, &head]);
        suspects.extend(subjects.into_iter().zip(edits));
    }
}

/// A new policy is there because of the block that asks for it, but what it allows may be written somewhere else.
pub fn add_new_policies(bench: &Bench, setup: Setup, ends: &Ends, suspects: &mut Suspects) {
    let is_new_policy = |(id, change): &(ChangeId, &ResourceChange)| {
        change.action == Action::Create
            && !suspects.contains_key(&Subject::Change(*id, Facet::Arguments))
            && change.after.entries().iter().any(|(name, it)| policy::is_named_like_a_policy(name) && !it.is_empty())
    };
    let ids: Vec<ChangeId> = setup.plan.changes().filter(is_new_policy).map(|(id, _)| id).collect();
    if ids.is_empty() {
        return;
    }
    let subjects: Vec<_> = ids.iter().map(|id| Subject::Change(*id, Facet::Policy)).collect();
    let setup = Setup { viewpoint: Viewpoint::Declarations, baseline: None, ..setup };
    let everything = subjects.iter().chain(&ends.subjects);
    let (head, baseline) = bench.run(setup, &UndoneEdits::default(), HashMap::default(), everything);
    let setup = Setup { baseline: Some(&baseline), ..setup };
    let base = bench.measure(setup, &UndoneEdits::all(), subjects.iter());
    for (id, found) in ids.into_iter().zip(edits_behind(bench, setup, &subjects, [&base, &head])) {
        suspects.insert(Subject::Change(id, Facet::Arguments), named(edit_ids(&found)));
    }
}

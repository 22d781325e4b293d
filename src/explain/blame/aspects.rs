//! Tells what each cause does to a change: whether it opens it to every address, alters its policy, or changes a value.
//!
//! If one edit adds a tag to a security group and another adds `0.0.0.0/0`, both cause its update and only one opens
//! it. Each function here runs a further search, on just that [`Aspect`] of the changes that have it.

use super::edit_search::edits_behind;
use super::focus::Aspect;
use super::outside_changes::spread;
use super::runner::{BaseAndHead, TrialRunner};
use super::suspects::{PlacedSuspect, Suspect, Suspects, as_suspects, edit_ids};
use super::trial_setup::{ObjectView, TrialSetup};
use crate::base::address::Str;
use crate::base::providers::policy;
use crate::base::threads;
use crate::base::value::{ChangeId, Value};
use crate::eval::ObjectId;
use crate::eval::trial::Subject;
use crate::explain::forecast::Forecasts;
use crate::input::config::edits::UndoneEdits;
use crate::input::plan::Action;

/// Finds the edits by which the head lets in more from the internet than the base does.
pub fn add_openings(runner: TrialRunner, main: &BaseAndHead, suspects: &mut Suspects) {
    let opens_more = |id: &ChangeId| {
        let change = runner.setup.plan.change(*id);
        let [base, head] = [&main.base, &main.head].map(|side| side.baseline.get(ObjectId::Change(*id)));
        base.map(|it| it.openings(change)) < head.map(|it| it.openings(change))
    };
    let changes = Vec::from_iter(runner.setup.causes.iter().map(|(id, _)| id));
    let subjects = threads::flat_map(&changes, |id| opens_more(id).then_some(Subject::Change(*id, Aspect::Opening)));
    if !subjects.is_empty() {
        let [base, head] = [UndoneEdits::all(), UndoneEdits::default()].map(|undone| runner.run(&undone, &subjects));
        suspects.extend(edits_behind(runner, &BaseAndHead { subjects, base, head }));
    }
}

/// A new policy is created because of its block, but what it allows may be written in a new local, document or file.
pub fn add_new_policies(runner: TrialRunner, main: &BaseAndHead, suspects: &mut Suspects) {
    let is_policy = |(name, value): &(Str, Value)| policy::is_named_like_a_policy(name) && !value.is_empty();
    let mut subjects = Vec::new();
    for (id, change) in runner.setup.plan.changes().filter(|(_, change)| change.action == Action::Create) {
        if !suspects.contains_key(&Subject::Change(id, Aspect::Arguments))
            && change.after.entries().iter().any(is_policy)
        {
            subjects.push(Subject::Change(id, Aspect::Policy));
        }
    }
    if subjects.is_empty() {
        return;
    }
    let runner = runner.with_view(ObjectView::Declarations);
    let compared = runner.base_and_head(subjects, &main.subjects);
    for (subject, found) in edits_behind(runner.against(&compared), &compared) {
        if let Subject::Change(id, _) = subject {
            suspects.insert(Subject::Change(id, Aspect::Arguments), as_suspects(edit_ids(&found)));
        }
    }
    threads::free_if_long(main.subjects.len(), compared);
}

/// Where a change has several causes, finds those that alter its policy, and those that do more than to make values
/// unknown which are forecast to stay.
pub fn add_outcomes(
    runner: TrialRunner,
    main: &BaseAndHead,
    forecasts: &Forecasts,
    unseen: &[PlacedSuspect],
    suspects: &mut Suspects,
) {
    let TrialSetup { plan, causes, focus, .. } = runner.setup;
    let mut subjects = Vec::new();
    for (id, change) in plan.changes().filter(|(_, change)| change.action.updates_or_replaces()) {
        if suspects.get(&Subject::Change(id, Aspect::Whole)).is_none_or(|all| all.iter().all(|one| *one == all[0])) {
            continue;
        }
        let has_policy = focus.get(id).is_some_and(|focus| !focus.policy.is_empty());
        if has_policy || policy::binding(&change.instance.resource.type_name).is_some() {
            subjects.push(Subject::Change(id, Aspect::Policy));
        }
        if change.action == Action::Update && causes.get(id).is_some_and(|cause| !cause.links.is_empty()) {
            subjects.push(Subject::Change(id, Aspect::Outcome));
        }
    }
    if subjects.is_empty() {
        return;
    }
    let runner = TrialRunner { setup: TrialSetup { forecasts: Some(forecasts), ..runner.setup }, ..runner };
    let compared = runner.base_and_head(subjects, &main.subjects);
    let mut found = edits_behind(runner.against(&compared), &compared);
    spread(runner.against(&compared), &compared, unseen, &mut found);
    // An aspect without an entry goes to every cause of the change. That is the answer if none is found, or in doubt.
    found.retain(|_, all| !all.is_empty() && !all.iter().any(|one| matches!(one, Suspect::Doubt(_))));
    suspects.extend(found);
    threads::free_if_long(main.subjects.len(), compared);
}

//! Finds the edits that leave a value as it is, and only alter how much of it Terraform calls unknown.
//!
//! We evaluate `distinct([a, b])[0]` to `a`, but to Terraform it is unknown if `b` is. An edit that adds `b` thus
//! causes an update which the main search misses. So wherever the two views differ, we search again in Terraform's
//! view.

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};

use super::edit_search::edits_behind;
use super::focus::Aspect;
use super::model::NotTraced;
use super::object_inputs::as_plan_shows;
use super::runner::{BaseAndHead, TrialRunner};
use super::suspects::{Suspect, Suspects};
use super::trial_setup::{ObjectView, SharedChanges};
use crate::base::compare::Formulas;
use crate::base::threads;
use crate::base::value::{ChangeId, Value};
use crate::eval::trial::Subject;
use crate::explain::causes::Causes;
use crate::explain::trace::Walker;
use crate::input::plan::Owner;

/// `ours` is the base and the head as we evaluate them.
pub fn add_edits(runner: TrialRunner, ours: &BaseAndHead, suspects: &mut Suspects) {
    let (plan, causes) = (runner.setup.plan, runner.setup.causes);
    let has_unknowns = |at: &usize| match ours.subjects[*at] {
        Subject::Change(id, Aspect::Whole) => causes.get(id).is_some_and(|cause| !cause.links.is_empty()),
        Subject::Output(output) => plan.outputs[output].after.has_hole(),
        _ => false,
    };
    let positions: Vec<usize> = (0..ours.subjects.len()).filter(has_unknowns).collect();
    if positions.is_empty() {
        return;
    }
    let runner = runner.with_view(ObjectView::AsTerraform);
    let mut theirs =
        runner.base_and_head(positions.iter().map(|at| ours.subjects[*at].clone()).collect(), &ours.subjects);

    let (mut walker, mut formulas) = (Walker::new(runner.context.inventory), Formulas::default());
    let mut seen_otherwise: Vec<Owner> = Vec::new();
    for (their_at, our_at) in positions.into_iter().enumerate() {
        let our_head = as_plan_shows(&ours.head.measurements[our_at].value, &mut walker);
        if !formulas.read_alike(&our_head, &theirs.head.measurements[their_at].value)
            || !has_same_holes(&ours.base.measurements[our_at].value, &theirs.base.measurements[their_at].value)
        {
            seen_otherwise.extend(ours.subjects[our_at].owner());
        }
    }
    if seen_otherwise.is_empty() {
        return threads::free_if_long(ours.subjects.len(), theirs);
    }
    // Every output is searched, since an output has no links to tell what it follows from.
    let affected = with_followers(causes, seen_otherwise.iter().filter_map(|owner| owner.as_change()).collect());
    theirs.retain(|subject| !matches!(subject, Subject::Change(id, _) if !affected.contains(id)));
    for (subject, found) in edits_behind(runner.against(&theirs), &theirs) {
        // The main search has the say on whether the edits account for a change.
        let found = found.into_iter().filter(|suspect| *suspect != Suspect::Doubt(NotTraced::NoCause));
        suspects.entry(subject).or_default().extend(found);
    }
    threads::free_if_long(ours.subjects.len(), theirs);
}

/// Whether two values have their holes in the same places.
fn has_same_holes(one: &Value, other: &Value) -> bool {
    let (one, other) = (one.unmarked(), other.unmarked());
    !one.has_hole() && !other.has_hole()
        || one.as_hole().is_some() == other.as_hole().is_some()
            && one.children().count() == other.children().count()
            && one.children().zip(other.children()).all(|(one, other)| has_same_holes(one, other))
}

/// These changes, and all that follow from them.
fn with_followers(causes: &Causes, mut pending: Vec<ChangeId>) -> HashSet<ChangeId> {
    // Many links may share one long list, so we go from a change to the lists that hold it, and on to their followers.
    let mut lists_holding: HashMap<ChangeId, Vec<SharedChanges>> = HashMap::default();
    let mut followers: HashMap<SharedChanges, Vec<ChangeId>> = HashMap::default();
    for (id, cause) in causes.iter() {
        for list in cause.links.iter().map(|link| ByAddress(link.from.clone())) {
            if !followers.contains_key(&list) {
                for from in list.iter() {
                    lists_holding.entry(*from).or_default().push(list.clone());
                }
            }
            followers.entry(list).or_default().push(id);
        }
    }
    let mut reached = HashSet::default();
    while let Some(id) = pending.pop() {
        reached.insert(id);
        for list in lists_holding.remove(&id).unwrap_or_default() {
            pending.extend(followers.remove(&list).unwrap_or_default());
        }
    }
    reached
}

//! Finds the edits that leave a value as it is, and only alter how much of it Terraform calls unknown.
//!
//! We evaluate `distinct([a, b])[0]` to `a`, but to Terraform it is unknown if `b` is. So the changes in which the two
//! views part are tried again as Terraform sees them.

use foldhash::{HashMap, HashSet};

use super::bench::{Bench, Ends};
use super::edits_behind::edits_behind;
use super::focus::{Facet, Subject};
use super::suspects::{Suspects, edit_ids, named};
use super::trial::{Setup, Viewpoint};
use crate::base::compare::{Fingerprint, Formulas};
use crate::base::value::{ChangeId, Value};
use crate::explain::trace::{SourceRole, WalkTarget, Walker};
use crate::input::config::edits::UndoneEdits;
use crate::input::plan::Owner;

pub fn add(bench: &Bench, setup: Setup, ends: &Ends, suspects: &mut Suspects) {
    let plan = setup.plan;
    let has_unknowns = |subject: &Subject| match subject {
        Subject::Change(id, Facet::Whole) => setup.causes.get(*id).is_some_and(|cause| !cause.links.is_empty()),
        Subject::Output(at) => plan.outputs[*at].after.has_hole(),
        _ => false,
    };
    let positions: Vec<usize> = (0..ends.subjects.len()).filter(|at| has_unknowns(&ends.subjects[*at])).collect();
    if positions.is_empty() {
        return;
    }
    let subjects = || positions.iter().map(|at| &ends.subjects[*at]);
    let setup = Setup { viewpoint: Viewpoint::Terraform, baseline: None, ..setup };
    let (head, baseline) =
        bench.run(setup, &UndoneEdits::default(), HashMap::default(), subjects().chain(&ends.subjects));
    let setup = Setup { baseline: Some(&baseline), ..setup };
    let base = bench.measure(setup, &UndoneEdits::all(), subjects());

    let mut walker = Walker::new(bench.context.inventory);
    let mut formulas = Formulas::default();
    let mut coarse: HashSet<Owner> = HashSet::default();
    for (at, (head, base)) in positions.iter().zip(head.iter().zip(&base)) {
        let our_head = as_planned(&ends.head.0[*at].value, &mut walker);
        if !formulas.read_alike(&our_head, &head.value) || !has_same_holes(&ends.base.0[*at].value, &base.value) {
            coarse.extend(ends.subjects[*at].owner());
        }
    }
    if coarse.is_empty() {
        return;
    }
    let followers = followers(setup, &coarse);
    // An output has no links to tell what it follows from.
    let is_tried = |subject: &Subject| match subject {
        Subject::Change(id, _) => followers.contains(id),
        _ => true,
    };
    let (mut tried, mut starts) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (subject, (base, head)) in subjects().zip(base.into_iter().zip(head)).filter(|(subject, _)| is_tried(subject)) {
        tried.push(subject.clone());
        starts[0].push(base);
        starts[1].push(head);
    }
    let found = edits_behind(bench, setup, &tried, [&starts[0], &starts[1]]);
    for (subject, found) in tried.into_iter().zip(found) {
        suspects.entry(subject).or_default().extend(named(edit_ids(&found)));
    }
}

/// A value as a plan shows it, where one unknown part looks like any other. A hole that is not sure to be unknown
/// keeps what it is made from.
pub fn as_planned(value: &Value, walker: &mut Walker) -> Value {
    if !value.has_hole() {
        return value.clone();
    }
    if value.as_hole().is_none() {
        return value.unmarked().map_children(|child| as_planned(child, walker));
    }
    let mut traced = walker.walk(value);
    if !traced.functions.is_empty() || traced.upstream.iter().any(|source| source.role == SourceRole::Value) {
        return Fingerprint::of("unknown").hole();
    }
    let unknown = |source: &WalkTarget| if let WalkTarget::Unknown(id, _) = source { Some(*id) } else { None };
    let mut sources: Vec<_> = traced.upstream.iter().filter_map(|source| unknown(&source.target)).collect();
    sources.sort_unstable();
    sources.dedup();
    traced.supposed.sort_unstable();
    traced.supposed.dedup();
    Fingerprint::of(&(sources, traced.supposed)).hole()
}

fn has_same_holes(one: &Value, other: &Value) -> bool {
    let (one, other) = (one.unmarked(), other.unmarked());
    !one.has_hole() && !other.has_hole()
        || one.as_hole().is_some() == other.as_hole().is_some()
            && one.children().count() == other.children().count()
            && one.children().zip(other.children()).all(|(one, other)| has_same_holes(one, other))
}

/// These changes, and all that follow from them.
fn followers(setup: Setup, starts: &HashSet<Owner>) -> HashSet<ChangeId> {
    // Many links may share one long list, so the way leads from a change to its lists, and from there to the takers.
    let mut lists_of: HashMap<ChangeId, Vec<*const ChangeId>> = HashMap::default();
    let mut takers: HashMap<*const ChangeId, Vec<ChangeId>> = HashMap::default();
    for (id, cause) in setup.causes.iter() {
        for link in &cause.links {
            let list = link.from.as_ptr();
            if !takers.contains_key(&list) {
                link.from.iter().for_each(|from| lists_of.entry(*from).or_default().push(list));
            }
            takers.entry(list).or_default().push(id);
        }
    }
    let mut pending: Vec<ChangeId> = starts.iter().filter_map(|owner| owner.as_change()).collect();
    let mut reached = HashSet::default();
    while let Some(id) = pending.pop() {
        reached.insert(id);
        pending.extend(lists_of.remove(&id).into_iter().flatten().filter_map(|list| takers.remove(&list)).flatten());
    }
    reached
}

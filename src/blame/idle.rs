//! Finds the edits of values that reach nothing in the plan.

use super::bench::{Bench, Ends, differences};
use super::focus::{Facet, Subject};
use super::outside::{Suspects, edit_ids};
use super::trial::Setup;
use crate::config::edits::{EditId, Undone};
use crate::threads::locked;
use crate::value::ChangeId;

/// An edit that causes no change may still set a value in one, as in a new object.
pub fn edits(bench: &Bench, setup: Setup, ends: &Ends, suspects: &Suspects) -> Vec<EditId> {
    let mut is_idle: Vec<bool> = locked(&bench.versions.edits).all.iter().map(|edit| edit.is_of_value()).collect();
    suspects.values().flat_map(|all| edit_ids(all)).for_each(|edit| is_idle[edit.0] = false);
    let is_new = |id: &ChangeId| setup.plan.change(*id).action.creates();
    let created = setup.causes.iter().map(|(id, _)| id).filter(is_new).map(|id| Subject::Change(id, Facet::Arguments));
    let subjects: Vec<Subject> = created.chain(ends.subjects.iter().cloned()).collect();
    for others in [false, true] {
        let open: Vec<usize> = (0..is_idle.len()).filter(|at| is_idle[*at]).collect();
        if open.is_empty() {
            break;
        }
        // The base has no new objects to compare.
        let subjects = &subjects[if others { subjects.len() - ends.subjects.len() } else { 0 }..];
        let start = bench.measure(setup, &Undone { others, ..Undone::default() }, subjects.iter());
        let flipped = bench.measure(
            setup,
            &Undone { others, exceptions: open.iter().copied().map(EditId).collect() },
            subjects.iter(),
        );
        bench
            .search(setup, &open, subjects, &start, &differences(&start, &flipped), others)
            .into_iter()
            .flatten()
            .for_each(|edit| is_idle[edit] = false);
    }
    (0..is_idle.len()).filter(|at| is_idle[*at]).map(EditId).collect()
}

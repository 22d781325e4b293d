//! Finds the planned values that are made from a stand-in, so that the diff can mark them.
//!
//! A trial has a hole in the place of the stand-in. With `tags = { url = var.mocked, team = "a" }`, only `tags.url`
//! differs.

use crate::base::address::Step;
use crate::base::compare::{Formulas, PartAction, differing_parts, scalar_text};
use crate::base::value::Value;
use crate::input::plan::{Owner, Plan};

/// The paths in the planned value of `owner` at which the trial writes `now` in the place of `was`.
pub fn find(plan: &Plan, owner: Owner, was: &Value, now: &Value) -> Vec<Vec<Step>> {
    let mut formulas = Formulas::default();
    let parts = differing_parts([plan.sides(owner).1, was, now], |at| match at.values().map(Value::unmarked) {
        [_, was, now] if at.sides[0].is_none() || formulas.read_alike(was, now) => PartAction::Skip,
        [Value::Object(_), Value::Object(_), Value::Object(_)] => PartAction::Descend,
        [Value::Sequence(planned), Value::Sequence(old), Value::Sequence(new)]
            if planned.len() == old.len() && old.len() == new.len() && is_in_order(planned, old) =>
        {
            PartAction::Descend
        }
        _ => PartAction::Report,
    });
    let mut found: Vec<Vec<Step>> = parts.into_iter().map(|at| at.path).collect();
    let Some(change) = plan.resource(owner) else { return found };
    found.retain(|path| !path.is_empty());
    let knowledge = change.knowledge;
    // The provider repeats some arguments in other attributes, which then have the stand-in too.
    let copies = |path: &Vec<Step>| {
        let mirrors = knowledge.mirrors().filter(|mirror| path[0] == Step::key(mirror.argument));
        mirrors.map(|mirror| [&[Step::key(mirror.copy)], &path[1..]].concat()).collect::<Vec<_>>()
    };
    found.iter().flat_map(copies).chain(found.clone()).collect()
}

/// Whether the members are planned in the order in which they are written, which those of a set are not.
fn is_in_order(planned: &[Value], written: &[Value]) -> bool {
    let is_same = |(planned, written): (&Value, &Value)| {
        planned.same(written) || scalar_text(planned).is_some_and(|text| scalar_text(written) == Some(text))
    };
    planned.len() == 1 || planned.iter().zip(written).all(is_same)
}

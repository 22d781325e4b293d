//! Finds the planned values that are made from a stand-in.

use crate::base::address::Step;
use crate::base::compare::{Formulas, scalar_text};
use crate::base::value::Value;
use crate::input::plan::{Owner, Plan};

/// The paths in what `owner` plans at which the configuration writes `now` in the place of `was`.
pub fn altered(plan: &Plan, owner: Owner, was: &Value, now: &Value) -> Vec<Vec<Step>> {
    let mut found = Vec::new();
    descend([plan.sides(owner).1, was, now], &mut Vec::new(), &mut found, &mut Formulas::default());
    let Some(change) = plan.resource(owner) else { return found };
    found.retain(|path| !path.is_empty());
    let knowledge = change.knowledge();
    let copies = |path: &Vec<Step>| {
        let mirrors = knowledge.mirrors().filter(|mirror| path[0] == Step::key(mirror.argument));
        mirrors.map(|mirror| [&[Step::key(mirror.copy)], &path[1..]].concat()).collect::<Vec<_>>()
    };
    found.iter().flat_map(copies).chain(found.clone()).collect()
}

fn descend(values: [&Value; 3], path: &mut Vec<Step>, found: &mut Vec<Vec<Step>>, formulas: &mut Formulas) {
    let [planned, was, now] = values.map(Value::unmarked);
    if formulas.read_alike(was, now) {
        return;
    }
    let parts: Vec<(Step, [&Value; 3])> = match (planned, was, now) {
        (Value::Object(entries), Value::Object(_), Value::Object(_)) => {
            entries.iter().map(|(key, part)| (Step::Key(key.clone()), [part, was.field(key), now.field(key)])).collect()
        }
        (Value::Sequence(items), Value::Sequence(old), Value::Sequence(new))
            if items.len() == old.len() && old.len() == new.len() && is_in_order(items, old) =>
        {
            (0..items.len()).map(|at| (Step::Index(at), [&items[at], &old[at], &new[at]])).collect()
        }
        _ => return found.push(path.clone()),
    };
    for (step, part) in parts {
        path.push(step);
        descend(part, path, found, formulas);
        path.pop();
    }
}

/// A set is planned in another order than it is written in.
fn is_in_order(planned: &[Value], written: &[Value]) -> bool {
    let is_same = |(planned, written): (&Value, &Value)| {
        planned.same(written) || scalar_text(planned).is_some_and(|text| scalar_text(written) == Some(text))
    };
    planned.len() == 1 || planned.iter().zip(written).all(is_same)
}

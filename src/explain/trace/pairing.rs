//! Pairs the members of a planned sequence with the members that the configuration writes.
//!
//! Plan JSON does not tell a list from a set, and a set is in an order of its own. So the written
//! order counts only if every member agrees with it; otherwise the known fields decide.

use std::borrow::Cow;

use foldhash::HashMap;

use super::conflicts::conflicts;
use super::limits::MAX_PAIRING_COMPARISONS;
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::value::{Hole, Value};

/// For each planned member, the positions of the written members that it may come from.
/// Members for which `wanted` is false get none.
pub fn pair(planned: &[Value], written: &[Value], ordered: bool, wanted: impl Fn(&Value) -> bool) -> Vec<Vec<usize>> {
    let agrees = || written.iter().zip(planned).all(|(written, planned)| conflicts(written, planned) == 0);
    if planned.len() == written.len()
        && (ordered && !written.iter().any(has_opaque_argument) || planned.len() == 1)
        && agrees()
    {
        return (0..planned.len()).map(|position| vec![position]).collect();
    }

    let fields = fields_known_in_all(planned, written);
    let mut buckets: HashMap<_, Vec<usize>> = HashMap::default();
    for (position, member) in written.iter().enumerate() {
        buckets.entry(known_texts(member, &fields)).or_default().push(position);
    }
    let everyone: Vec<usize> = (0..written.len()).collect();
    let mut comparisons = 0;
    let mut candidates = |member: &Value| {
        let pool = buckets.get(&known_texts(member, &fields)).unwrap_or(&everyone);
        comparisons += pool.len();
        if comparisons > MAX_PAIRING_COMPARISONS {
            return Vec::new();
        }
        // Where the plan has a hole, a written hole is a better match than a known value.
        let distance = |position: &usize| {
            (conflicts(&written[*position], member), !written[*position].has_hole() && member.has_hole())
        };
        let distances: Vec<_> = pool.iter().map(distance).collect();
        let least = distances.iter().min();
        pool.iter()
            .zip(&distances)
            .filter(|(_, distance)| Some(*distance) == least)
            .map(|(position, _)| *position)
            .collect()
    };
    let mut pairs: Vec<Vec<usize>> =
        planned.iter().map(|member| if wanted(member) { candidates(member) } else { Vec::new() }).collect();
    if planned.iter().all(|member| member.as_hole().is_some() || scalar_text(member).is_some()) {
        pair_unknown_scalars(&mut pairs, planned, written);
    }
    pairs
}

/// The unknown members of a set of strings cannot be told apart, so if there are as many as were
/// written, each may as well have one of its own.
fn pair_unknown_scalars(pairs: &mut [Vec<usize>], planned: &[Value], written: &[Value]) {
    let holes = |members: &[Value]| -> Vec<usize> { (0..members.len()).filter(|at| members[*at].has_hole()).collect() };
    let (planned_holes, written_holes) = (holes(planned), holes(written));
    if planned_holes.len() == written_holes.len() {
        for (at, position) in planned_holes.into_iter().zip(written_holes) {
            pairs[at] = vec![position];
        }
    }
}

/// An argument that is known only by its references agrees with any value, so its agreement proves no order.
fn has_opaque_argument(member: &Value) -> bool {
    member.children().any(|child| {
        matches!(child.as_hole(), Some(Hole::Opaque { .. })) || child.has_hole() && has_opaque_argument(child)
    })
}

/// The fields that every member, planned or written, has a known scalar for.
fn fields_known_in_all(planned: &[Value], written: &[Value]) -> Vec<Str> {
    let is_known_in_all =
        |name: &&Str| planned.iter().chain(written).all(|member| member.get(name).and_then(scalar_text).is_some());
    written.iter().take(1).flat_map(Value::entries).map(|(name, _)| name).filter(is_known_in_all).cloned().collect()
}

fn known_texts<'a>(member: &'a Value, fields: &[Str]) -> Vec<Option<Cow<'a, str>>> {
    fields.iter().map(|name| member.get(name).and_then(scalar_text)).chain([scalar_text(member)]).collect()
}

#[cfg(test)]
mod tests {
    use crate::eval::samples::{check, two};

    #[test]
    fn members_are_paired_by_their_known_fields_and_a_tie_stays_a_tie() {
        let table = r#"
            [{port = 80, to = x}, {port = 22, to = x}] vs [{port = 22, to = id}, {port = 80, to = arn}] => [[1], [0]]
            [{port = 80, to = x}, {port = 80, to = x}] vs [{port = 80, to = id}, {port = 80, to = arn}] => [[0, 1], [0, 1]]
            ["a", x] vs [id, "a"] => [[1], [0]]
        "#;
        check(table, |row| {
            let [planned, written] = two(row);
            format!("{:?}", super::pair(planned.items(), written.items(), false, |_| true))
        });
    }
}

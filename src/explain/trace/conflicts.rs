//! Counts the places in which the source contradicts the plan, to pair blocks and to find stale source.
//!
//! Providers fill in defaults, reorder sets and normalise strings, so only a difference that none
//! of that explains counts as a conflict.

use foldhash::HashSet;

use super::limits::MAX_SEARCHED_MEMBERS;
use crate::base::compare::scalar_text;
use crate::base::providers::conventions::{is_document, may_be_stored_as};
use crate::base::value::{Hole, Value};

/// The number of places in which `planned` cannot have come from `written`.
pub fn conflicts(written: &Value, planned: &Value) -> usize {
    match (written.unmarked(), planned.unmarked()) {
        (Value::Null(_), _) | (_, Value::Hole(_)) => 0,
        (Value::Hole(hole), _) => usize::from(is_surely_unknown(hole)),
        (written, planned) if written.is_empty() && planned.is_empty() => 0,
        (Value::Object(object), planned @ Value::Object(_)) => {
            object.iter().map(|(key, child)| conflicts(child, planned.get(key).unwrap_or(&Value::NULL))).sum()
        }
        (Value::Sequence(written), Value::Sequence(planned)) => unmatched(written, planned),
        // A single nested block is an object in the plan.
        (Value::Sequence(blocks), planned @ Value::Object(_)) => blocks.iter().map(|one| conflicts(one, planned)).sum(),
        (written, planned) => match (scalar_text(written), scalar_text(planned)) {
            (Some(written), Some(planned)) if is_document(&written) && is_document(&planned) => 0,
            (Some(written), Some(planned)) => usize::from(!may_be_stored_as(&written, &planned)),
            _ => usize::from(!written.is_empty()),
        },
    }
}

fn is_surely_unknown(hole: &Hole) -> bool {
    match hole.core() {
        Hole::Unknown { .. } | Hole::Impure(_) => true,
        Hole::Template(parts) => parts.iter().any(|part| matches!(part.as_hole(), Some(Hole::Unknown { .. }))),
        _ => false,
    }
}

fn unmatched(written: &[Value], planned: &[Value]) -> usize {
    let in_place: Vec<bool> = written.iter().zip(planned).map(|(one, other)| conflicts(one, other) == 0).collect();
    if in_place.len() == written.len() && !in_place.contains(&false) {
        return 0;
    }
    let texts: HashSet<_> = planned.iter().filter_map(scalar_text).collect();
    let is_matched = |(at, one): &(usize, &Value)| {
        in_place.get(*at) == Some(&true)
            || one.is_empty()
            || one.as_hole().is_some_and(|hole| !is_surely_unknown(hole))
            || scalar_text(one).is_some_and(|text| texts.contains(&text))
            || planned.len() > MAX_SEARCHED_MEMBERS
            || planned.iter().enumerate().any(|(other_at, other)| other_at != *at && conflicts(one, other) == 0)
    };
    written.len() - written.iter().enumerate().filter(is_matched).count()
}

#[cfg(test)]
mod tests {
    use crate::eval::samples::{check, two};

    #[test]
    fn only_what_no_provider_would_do_is_a_conflict() {
        let table = r#"
            {port = 80, name = "Web"} vs {port = "80", name = "web", added = true} => 0
            ["b", "a"] vs ["a", "b"] => 0
            "known" vs x => 0
            x vs "known" => 1
            {port = 80, name = "web"} vs {port = 443, name = "db"} => 2
            ["a", "c"] vs ["a", "b"] => 1
        "#;
        check(table, |row| {
            let [written, planned] = two(row);
            super::conflicts(&written, &planned).to_string()
        });
    }
}

//! Finds the part of an argument that the plan does not show: what is unknown there, or write-only and so null.

use std::mem::discriminant;

use crate::base::address::Str;
use crate::base::providers::conventions::is_write_only;
use crate::base::value::{Gap, Value};

pub struct UnplannedSearch {
    pub finds_write_only: bool,
    /// The source is at hand. Without it, any argument that has a reference may simply be null.
    pub is_complete: bool,
}

impl UnplannedSearch {
    /// `written` without the parts that `planned` shows. None if it shows all. `name` is the key that both stand at.
    pub fn formula(&self, name: &str, planned: &Value, written: &Value) -> Option<Value> {
        let found = match (planned.unmarked(), written.unmarked()) {
            (_, Value::Null(_)) => return None,
            (Value::Null(_), _) => {
                let is_sure = self.is_complete || !written.has_hole() || is_write_only(name);
                (self.finds_write_only && is_sure && !written.unmarked().is_empty()).then(|| written.clone())?
            }
            (Value::Object(_), Value::Object(entries)) => {
                let entry = |(key, child): &(Str, Value)| {
                    Some((key.clone(), self.formula(key, planned.unmarked().field(key), child)?))
                };
                Some(Value::object(entries.iter().filter_map(entry))).filter(|found| !found.is_empty())?
            }
            // A plan writes a single block as an object.
            (Value::Object(_), Value::Sequence(blocks)) if let [only] = &blocks[..] => {
                self.formula(name, planned, only)?
            }
            (Value::Sequence(members), Value::Sequence(own)) if let ([member], [only]) = (&members[..], &own[..]) => {
                self.formula(name, member, only)?
            }
            // A set has another order in the plan, so only its known parts tell which member is which.
            (Value::Sequence(members), Value::Sequence(own)) if !members.is_empty() => {
                let any_member = merged(members.iter().collect());
                own.iter().any(|one| self.formula(name, &any_member, one).is_some()).then(|| written.clone())?
            }
            _ => planned.has_hole().then(|| written.clone())?,
        };
        Some(found.marked(planned.mark().max(written.mark())))
    }
}

/// One value that is unknown wherever any of these is, and null only where all of them are.
fn merged(values: Vec<&Value>) -> Value {
    let values: Vec<&Value> = values.into_iter().map(Value::unmarked).filter(|value| !value.is_null()).collect();
    let are_of_one_kind = values.windows(2).all(|two| discriminant(two[0]) == discriminant(two[1]));
    if !are_of_one_kind && values.iter().any(|value| value.has_hole()) {
        return Gap::Failed.into();
    }
    match values.first() {
        None => Value::NULL,
        Some(Value::Object(_)) => {
            let mut entries: Vec<&(Str, Value)> = values.iter().flat_map(|value| value.entries()).collect();
            entries.sort_by_key(|(key, _)| key);
            let of_key = |same: &[&(Str, Value)]| (same[0].0.clone(), merged(same.iter().map(|it| &it.1).collect()));
            Value::object(entries.chunk_by(|a, b| a.0 == b.0).map(of_key))
        }
        Some(Value::Sequence(_)) => Value::tuple([merged(values.iter().flat_map(|value| value.items()).collect())]),
        Some(other) => (*other).clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::UnplannedSearch;
    use crate::eval::samples::{check, two};

    #[test]
    fn only_what_the_plan_does_not_show_is_found() {
        let table = r#"
            {a = "80", b = x} vs {a = 80, b = y} => b
            {a = "80", b = x} vs {a = 80} => nothing
            {a = "80", b_wo = null} vs {a = 80, b_wo = "text"} => b_wo
            {a = [{port = 1, id = x}, {port = 2, id = y}]} vs {a = [{port = 2}, {port = 1}]} => nothing
            {a = [{port = 1, id = x}, {port = 2, id = "i"}]} vs {a = [{port = 2, id = "i"}, {port = 1, id = y}]} => a
            {a = [{port = 1, to = null}, {port = 2, to = 3}]} vs {a = [{port = 2, to = 3}, {port = 1}]} => nothing
            {a = [0, [x]]} vs {a = [0, [y]]} => a
            {a = [{b = x}, [y]]} vs {a = [{b = 1}, [y]]} => a
            {a = {b = x}} vs {a = [{b = y}]} => a
        "#;
        check(table, |row| {
            let [planned, written] = two(row);
            let found = UnplannedSearch { finds_write_only: true, is_complete: true }.formula("", &planned, &written);
            found.map_or("nothing".into(), |found| found.entries().iter().map(|(key, _)| key.to_string()).collect())
        });
    }
}

//! What a reference to a resource yields. Asking the same configuration through different lenses
//! answers different questions.

use super::Evaluator;
use super::inventory::Member;
use crate::address::{Mode, Step, Str};
use crate::plan::Action;
use crate::value::{ChangeId, Hole, Mark, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lens {
    /// The planned values, with all the precision that we have.
    Planned,
    /// The planned values, but giving up wherever Terraform does. This explains a value that
    /// Terraform calls unknown and we can work out in full.
    Coarse,
    /// The planned values, with a hole for each one that changes: what does an argument take from
    /// other changes?
    ChangedAfter,
    /// The prior objects, with a hole for each value that changes: would the argument differ from
    /// its old value even without the other changes?
    ChangedBefore,
}

impl<'a> Evaluator<'a> {
    /// The object that a reference sees, or None if the instance does not exist on that side.
    pub(super) fn observe(&mut self, member: Member<'a>) -> Option<Value> {
        let tracks_changes = matches!(self.lens, Lens::ChangedAfter | Lens::ChangedBefore);
        let id = match member {
            Member::Change(id) => id,
            Member::State(resource) if tracks_changes && resource.instance.resource.mode == Mode::Data => {
                // It was read while planning, so its result changes with its arguments.
                let arguments = self.arguments(&resource.instance);
                return Some(match arguments.filter(Value::has_hole) {
                    Some(arguments) => {
                        resource.values.map_children(|_| Hole::Derived([arguments.clone()].into()).into())
                    }
                    None => resource.values.clone(),
                });
            }
            Member::State(resource) => return Some(resource.values.clone()),
        };
        let change = self.context.inventory.plan.change(id);
        let (seen, other) = match self.lens {
            Lens::ChangedBefore if change.action == Action::Create => return None,
            Lens::ChangedBefore if change.action != Action::Read => (&change.before, &change.after),
            _ if change.action.removes() => return None,
            _ => (&change.after, &change.before),
        };
        if !tracks_changes && seen.get("input").and_then(Value::mark).is_some() && change.is_terraform_data() {
            // The plan shows an unknown `output` unmarked, but it will be this secret.
            return Some(seen.map_at(&[Step::key("output")], &|output| output.clone().marked(Mark::Inferred)));
        }
        if !tracks_changes || matches!(change.action, Action::NoOp | Action::Read) {
            return Some(seen.clone());
        }
        let attributes =
            seen.entries().iter().map(|(name, value)| (name.clone(), changed(value, other.get(name), id, name)));
        Some(Value::object(attributes))
    }
}

/// `value`, with a hole for each part that is not the same in `other`.
fn changed(value: &Value, other: Option<&Value>, id: ChangeId, attribute: &Str) -> Value {
    match (value, other) {
        (_, Some(other)) if !value.differs(other) => value.clone(),
        _ if value.as_hole().is_some() => value.clone(),
        (Value::Object(object), Some(other @ Value::Object(_)))
            if object.iter().map(|entry| &entry.0).eq(other.entries().iter().map(|entry| &entry.0)) =>
        {
            let entries =
                object.iter().map(|(key, child)| (key.clone(), changed(child, other.get(key), id, attribute)));
            Value::keyed(object.kind, entries)
        }
        (Value::Sequence(items), Some(Value::Sequence(others))) if items.len() == others.len() => {
            let items = items.iter().zip(others.iter()).map(|(item, other)| changed(item, Some(other), id, attribute));
            Value::sequence(others.kind, items)
        }
        _ => Hole::Changed(id, attribute.clone()).into(),
    }
}

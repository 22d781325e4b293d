//! What a reference sees of one resource instance, in each pass.

use super::inventory::ObjectId;
use super::{Evaluator, Pass};
use crate::base::address::{Mode, Step, Str};
use crate::base::providers;
use crate::base::value::{ChangeId, Hole, Mark, SequenceKind, Value};
use crate::input::plan::{self, Action, StateResource};

impl<'a> Evaluator<'a> {
    /// The object that a reference sees, or None if the instance does not exist on that side.
    pub(super) fn observe(&mut self, member: ObjectId) -> Option<Value> {
        let planned = match member {
            ObjectId::Change(id) => self.observe_change(id),
            ObjectId::State(position) => Some(self.observe_state(&self.context.inventory.plan.state[position])),
        };
        let texts = &self.context.inventory.plan.texts_with_secrets;
        let planned =
            planned.map(|values| if texts.is_empty() { values } else { plan::withheld::among(texts, &values) });
        match self.hypothesis {
            Some(hypothesis) => hypothesis.object(self, member, planned),
            None => planned,
        }
    }

    fn observe_state(&mut self, resource: &StateResource) -> Value {
        // A data source that was read while planning has a result that changes with its arguments.
        if self.pass.tracks_changes()
            && resource.instance.resource.mode == Mode::Data
            && let Some(arguments) = self.arguments(&resource.instance).filter(Value::has_hole)
        {
            return resource.values.map_children(|_| Hole::Derived([arguments.clone()].into()).into());
        }
        if self.pass == Pass::Prior && resource.instance.resource.mode == Mode::Data {
            let previous = self.context.inventory.plan.previous_read(&resource.instance).cloned();
            let has_arguments = |this: &mut Self| this.arguments(&resource.instance).is_none_or(|all| !all.is_empty());
            if previous.is_some() || has_arguments(self) {
                return previous.unwrap_or_else(|| Value::unseen("an earlier read", &[]));
            }
        }
        let knowledge = providers::about(&resource.instance.resource);
        let typed = |(name, value): &(Str, Value)| match value {
            _ if knowledge.lacks_marks(name) => (name.clone(), plan::withheld::all_but_identifiers(name, value)),
            Value::Sequence(items) if knowledge.is_ordered(name) == Some(true) => {
                (name.clone(), Value::sequence(SequenceKind::Ordered, items.iter().cloned()))
            }
            _ => (name.clone(), value.clone()),
        };
        match &resource.values {
            Value::Object(object) => plan::withheld::nested(&Value::keyed(object.kind(), object.iter().map(typed))),
            other => other.clone(),
        }
    }

    fn observe_change(&self, id: ChangeId) -> Option<Value> {
        let plan = self.context.inventory.plan;
        let change = plan.change(id);
        let (seen, other) = match self.pass.looks_back() {
            true if change.action == Action::Create => return None,
            true if change.action != Action::Read => (&change.before, &change.after),
            true if self.pass == Pass::Prior
                && let Some(previous) = plan.previous_read(&change.instance) =>
            {
                return Some(previous.clone());
            }
            _ if change.action.removes() => return None,
            _ => (&change.after, &change.before),
        };
        Some(match self.pass.tracks_changes() {
            true if !matches!(change.action, Action::NoOp | Action::Read) => {
                let attribute =
                    |(name, value): &(Str, Value)| (name.clone(), changed(value, other.get(name), id, name));
                Value::object(seen.entries().iter().map(attribute))
            }
            // Terraform prints nothing of an object that stays, so its keys must say what is not for a preview.
            _ if change.action == Action::NoOp => plan::withheld::nested(seen),
            // The plan shows an unknown copy unmarked, but it will be the secret that it copies.
            false if seen.has_secret() => {
                let knowledge = change.knowledge;
                let secret = knowledge.mirrors().filter(|one| !one.merged && seen.field(one.argument).mark().is_some());
                secret.fold(seen.clone(), |seen, mirror| {
                    seen.map_at(&[Step::key(mirror.copy)], &|copy| copy.clone().marked(Mark::Inferred))
                })
            }
            _ => seen.clone(),
        })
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
            object.map(object.kind(), |key, child| changed(child, other.get(key), id, attribute))
        }
        (Value::Sequence(items), Some(Value::Sequence(others))) if items.len() == others.len() => {
            let items = items.iter().zip(others.iter()).map(|(item, other)| changed(item, Some(other), id, attribute));
            Value::sequence(others.kind(), items)
        }
        _ => Hole::Changed(id, attribute.clone()).into(),
    }
}

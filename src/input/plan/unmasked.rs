//! Marks the secrets that the masks miss: those that a provider copies, and those that only a name
//! gives away.

use super::{Owner, Plan, ResourceChange};
use crate::base::address::{ResourceName, Step};
use crate::base::providers::conventions::setting_name;
use crate::base::providers::secret_hints::is_kubernetes_secret;
use crate::base::providers::{self, Knowledge, holds_a_secret, is_named_a_secret, names_a_secret};
use crate::base::stack;
use crate::base::value::{Hole, Mark, Value};

impl Plan {
    /// Whether we mark a value that Terraform does not, and so has not marked what derives from it.
    pub fn has_unfollowed_secret(&self) -> bool {
        let will_be_copied = |change: &ResourceChange| {
            change.after.has_secret() && change.knowledge.mirrors().any(|mirror| !mirror.merged)
        };
        self.changes.iter().any(|change| change.after.has_inferred_mark() || will_be_copied(change))
            || self.state.iter().any(|resource| resource.values.has_inferred_mark())
    }

    /// The same for the old values of the changes.
    pub fn had_unfollowed_secret(&self) -> bool {
        self.changes.iter().any(|change| change.before.has_inferred_mark())
    }

    /// Marks a place that the masks miss, on both sides of a change that the configuration writes.
    pub fn conceal(&mut self, owner: Owner, paths: &[&[Step]]) {
        let concealed = |side: &Value| marked_at(side, paths);
        let change = match owner {
            Owner::Change(id) => &mut self.changes[id.0],
            Owner::Deferred(index) => &mut self.deferred[index].change,
            Owner::Drift(index) => &mut self.drift[index],
            Owner::Output(index) => {
                let output = &mut self.outputs[index];
                (output.before, output.after) = (concealed(&output.before), concealed(&output.after));
                return;
            }
            Owner::Invocation(index) => {
                self.invocations[index].config = concealed(&self.invocations[index].config);
                return;
            }
        };
        for side in [&mut change.before, &mut change.after] {
            *side = mark_mirrors(&change.instance.resource, concealed(side));
        }
    }

    /// Marks the known hashes that providers have made of a secret, such as the `content_md5` of a file.
    pub fn conceal_hashes(&mut self, has_secret: impl Fn(&Value) -> bool) {
        let conceal = |knowledge: Knowledge, values: &mut Value| {
            for (hash, arguments) in knowledge.hashes() {
                if values.field(hash).as_str().is_some() && arguments.iter().any(|it| has_secret(values.field(it))) {
                    *values = marked_at(values, &[&[Step::key(hash)]]);
                }
            }
        };
        let deferred = self.deferred.iter_mut().map(|deferred| &mut deferred.change);
        for change in self.changes.iter_mut().chain(&mut self.drift).chain(deferred) {
            conceal(change.knowledge, &mut change.before);
            conceal(change.knowledge, &mut change.after);
        }
        self.state.iter_mut().for_each(|it| conceal(providers::about(&it.instance.resource), &mut it.values));
    }

    /// Marks every attribute of every change, and every output.
    pub fn conceal_all(&mut self) {
        let deferred = self.deferred.iter_mut().map(|deferred| &mut deferred.change);
        for side in self.changes.iter_mut().chain(deferred).flat_map(|change| [&mut change.before, &mut change.after]) {
            *side = side.map_children(|attribute| attribute.clone().marked(Mark::Inferred));
        }
        for invocation in &mut self.invocations {
            invocation.config = invocation.config.map_children(|argument| argument.clone().marked(Mark::Inferred));
        }
        (0..self.outputs.len()).for_each(|index| self.conceal(Owner::Output(index), &[&[]]));
    }
}

fn marked_at(value: &Value, paths: &[&[Step]]) -> Value {
    value.map_at_each(paths, &|part| part.clone().marked(Mark::Inferred))
}

/// A provider drops the marks when it copies an argument.
pub fn mark_mirrors(resource: &ResourceName, mut values: Value) -> Value {
    if !values.has_secret() {
        return values;
    }
    for mirror in providers::about(resource).mirrors() {
        if let Some(model) = values.get(mirror.argument).filter(|model| model.has_secret()) {
            values = values.map_at(&[Step::key(mirror.copy)], &|copy| copy.marked_like(model));
        }
    }
    values
}

/// Marks by the names of attributes, where there is no mask to go by: in plans before Terraform
/// 0.15, and inside a block that is unknown as a whole.
pub fn mark_by_name(value: &Value) -> Value {
    value.map_steps(|step, child| {
        let is_text =
            child.as_str().is_some_and(|text| !text.is_empty()) || matches!(child.as_hole(), Some(Hole::Template(_)));
        let is_secret = is_text && step.as_key().is_some_and(|key| names_a_secret(key));
        mark_by_name(child).marked(is_secret.then_some(Mark::Sensitive))
    })
}

/// Marks what leaves no doubt, such as a `password` or the data of a Kubernetes Secret, in case the provider forgot to.
pub fn mark_forgotten(value: &Value) -> Value {
    forgotten(value).unwrap_or_else(|| value.clone())
}

/// None if there is nothing to mark, which is nearly always so.
fn forgotten(value: &Value) -> Option<Value> {
    stack::grow_if_low!(forgotten(value));
    if let Value::Hole(hole) = value
        && let Hole::Encoded(encoding, content) = hole.core()
    {
        return Some(Hole::Encoded(*encoding, forgotten(content)?).into());
    }
    value.with_changed_children(|key, child| match child {
        Value::Null(_) | Value::Bool(_) => None,
        _ if key.is_some_and(|key| is_forgotten_secret(value, key, child)) => {
            Some(child.clone().marked(Mark::Inferred))
        }
        Value::String(_) | Value::Number(_) => None,
        Value::Hole(hole) if matches!(**hole, Hole::Unknown { .. }) => None,
        _ if child.is_empty() => None,
        _ => forgotten(child),
    })
}

/// `value` stands at `key` in `object`.
fn is_forgotten_secret(object: &Value, key: &str, value: &Value) -> bool {
    let key = match key {
        "value" if let Some((_, name)) = setting_name(object) => name,
        "data" | "stringData" if is_kubernetes_secret(object) => return !value.is_empty() && value.mark().is_none(),
        key => key,
    };
    match (value.unmarked(), value.mark()) {
        (Value::String(text), None | Some(Mark::CompareOnly)) => holds_a_secret(key, text),
        (Value::Hole(hole), None) => matches!(hole.core(), Hole::Template(_)) && is_named_a_secret(key),
        _ => false,
    }
}

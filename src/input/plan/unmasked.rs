//! Marks the secrets that the masks miss: those that a provider copies, and those that only a name
//! gives away.

use foldhash::HashMap;

use super::{Owner, Plan, ResourceChange};
use crate::base::address::{ResourceName, Step};
use crate::base::providers::{self, holds_a_secret, is_named_a_secret, names_a_secret};
use crate::base::value::{Hole, Mark, Value};

impl Plan {
    /// Whether we mark a value that Terraform does not, and so has not marked what derives from it.
    pub fn has_unfollowed_secret(&self) -> bool {
        fn is_inferred(value: &Value) -> bool {
            value.mark() == Some(Mark::Inferred) || value.has_secret() && value.children().any(is_inferred)
        }
        let will_be_copied = |change: &ResourceChange| {
            change.after.has_secret() && change.knowledge().mirrors().any(|mirror| !mirror.merged)
        };
        self.changes.iter().any(|change| is_inferred(&change.after) || will_be_copied(change))
            || self.state.iter().any(|resource| is_inferred(&resource.values))
    }

    /// Marks a place that the masks miss, on both sides of a change that the configuration writes.
    pub fn conceal(&mut self, owner: Owner, paths: &[&[Step]]) {
        let concealed = |side: &Value| marked_at(side, paths);
        let change = match owner {
            Owner::Change(id) => &mut self.changes[id.0],
            Owner::Deferred(index) => &mut self.deferred[index].change,
            Owner::Output(index) => {
                let output = &mut self.outputs[index];
                (output.before, output.after) = (concealed(&output.before), concealed(&output.after));
                return;
            }
            Owner::Invocation(index) => {
                self.invocations[index].config = concealed(&self.invocations[index].config);
                return;
            }
            Owner::Drift(_) => return,
        };
        for side in [&mut change.before, &mut change.after] {
            *side = mark_mirrors(&change.instance.resource, concealed(side));
        }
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
    if paths.iter().any(|path| path.is_empty()) {
        return value.clone().marked(Mark::Inferred);
    }
    let mut rests: HashMap<*const Value, Vec<&[Step]>> = HashMap::default();
    for (child, rest) in paths.iter().filter_map(|path| Some((value.child(&path[0])?, &path[1..]))) {
        rests.entry(child).or_default().push(rest);
    }
    value.map_children(|child| {
        rests.get(&std::ptr::from_ref(child)).map_or_else(|| child.clone(), |rests| marked_at(child, rests))
    })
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
    let Value::Object(object) = value else { return value.map_children(mark_by_name) };
    let entries = object.iter().map(|(key, child)| {
        let is_text =
            child.as_str().is_some_and(|text| !text.is_empty()) || matches!(child.as_hole(), Some(Hole::Template(_)));
        let is_secret = is_text && names_a_secret(key);
        (key.clone(), mark_by_name(child).marked(is_secret.then_some(Mark::Sensitive)))
    });
    Value::keyed(object.kind, entries)
}

/// Marks the strings whose name leaves no doubt, such as `password`, in case the provider forgot to.
pub fn mark_forgotten(value: &Value) -> Value {
    forgotten(value).unwrap_or_else(|| value.clone())
}

/// None if there is nothing to mark, as there nearly always is not.
fn forgotten(value: &Value) -> Option<Value> {
    let below = |key: &str, child: &Value| match child {
        Value::Secret(secret)
            if secret.mark() == Mark::CompareOnly
                && let Some(text) = secret.reveal().as_str() =>
        {
            holds_a_secret(key, text).then(|| child.clone().marked(Mark::Inferred))
        }
        Value::String(text) => holds_a_secret(key, text).then(|| child.clone().marked(Mark::Inferred)),
        Value::Hole(hole) if matches!(hole.core(), Hole::Template(_)) => {
            is_named_a_secret(key).then(|| child.clone().marked(Mark::Inferred))
        }
        _ => forgotten(child),
    };
    let mut marked: HashMap<*const Value, Value> = HashMap::default();
    match value {
        Value::Object(object) => marked
            .extend(object.iter().filter_map(|(key, child)| Some((std::ptr::from_ref(child), below(key, child)?)))),
        Value::Sequence(items) => {
            marked.extend(items.iter().filter_map(|item| Some((std::ptr::from_ref(item), forgotten(item)?))))
        }
        Value::Hole(hole) if let Hole::Encoded(encoding, content) = hole.core() => {
            return Some(Hole::Encoded(*encoding, forgotten(content)?).into());
        }
        _ => {}
    }
    (!marked.is_empty())
        .then(|| value.map_children(|child| marked.remove(&std::ptr::from_ref(child)).unwrap_or_else(|| child.clone())))
}

//! Finds values that a replacement changes although `ignore_changes` names them. That list holds only for updates: a
//! new object gets what the configuration says.

use super::note::{Note, ValueChange};
use super::search::CauseSearch;
use crate::base::address::Step;
use crate::base::compare::{Comparison, Standard, Storage, Verdict};
use crate::base::value::Value;
use crate::input::config::Body;
use crate::input::plan::ResourceChange;

impl CauseSearch<'_> {
    pub(super) fn ignored_values_change(&self, change: &ResourceChange) -> Option<Note> {
        if !change.action.replaces() {
            return None;
        }
        let resource = self.context.root.resource(&change.instance)?;
        let mut paths = resource.lifecycle.as_ref()?.ignore_changes.clone();
        if paths.iter().any(Vec::is_empty) {
            paths = all_arguments(change, &resource.body);
        }
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));

        let (knowledge, sides) = (change.knowledge, [&change.before, &change.after]);
        let mut values = Vec::new();
        for path in paths {
            let [Some(before), Some(after)] = sides.map(|side| known_part(side, &path)) else { continue };
            let comparison = Comparison {
                standard: Standard::Likelihood,
                resource: &change.before,
                ..Comparison::new(Storage::Planned, &knowledge, &path)
            };
            // Many providers store `false` or `0` for an argument that is not set.
            let was_unset =
                after.unmarked().is_null() && is_zero(&before) && !knowledge.takes_any_type(attribute(&path));
            if !was_unset && comparison.compare(&after, &before) == Verdict::Different {
                let value = ValueChange::new(self.secrets, &path, &before, &after);
                values.push(ValueChange { path: self.secrets.path_in(&sides, &path), ..value });
            }
        }
        (!values.is_empty()).then_some(Note::IgnoredValuesChange { values })
    }
}

/// What `all` stands for: the attributes that are written, and those that the new object leaves empty. Any other is
/// the provider's own.
fn all_arguments(change: &ResourceChange, body: &Body) -> Vec<Vec<Step>> {
    let knowledge = change.knowledge;
    let mut paths = Vec::new();
    for (name, _) in change.before.entries().iter().chain(change.after.entries()) {
        let is_written = body.arguments.contains_key(name) || body.blocks.iter().any(|block| block.name == *name);
        let is_copy = knowledge.mirrors().any(|mirror| **name == *mirror.copy);
        if is_written || !is_copy && change.after.field(name).unmarked().is_empty() {
            paths.push(vec![Step::Key(name.clone())]);
        }
    }
    paths
}

/// Null where the object lacks that part. None where it lies inside an unknown value.
fn known_part(object: &Value, path: &[Step]) -> Option<Value> {
    let is_unknown = |length| object.within(&path[..length]).is_some_and(|part| part.unmarked().as_hole().is_some());
    if (0..path.len()).any(is_unknown) { None } else { Some(object.within(path).unwrap_or_default()) }
}

fn attribute(path: &[Step]) -> &str {
    path.first().and_then(Step::as_key).map_or("", |name| name)
}

fn is_zero(value: &Value) -> bool {
    [Value::Bool(false), Value::from(0)].iter().any(|zero| zero.same(value.unmarked()))
}

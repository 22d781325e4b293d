//! Finds the tags and labels that change because of the provider's defaults, such as `default_tags`.
//!
//! The plan has these only in the provider's merged copy, such as `tags_all`. So a tag that leaves `tags` and stays in that
//! copy is not lost, and one that changes only in the copy comes from the defaults.

use std::collections::BTreeMap;

use super::change::Change;
use crate::base::address::{Step, is_identifier};
use crate::base::providers::about_type;
use crate::explain::causes::{Cause, CauseKind, ChangedLeaf, OwnCause, ValueChange};
use crate::redact::{Label, Redacted, Secrets};
use crate::report::diff;

/// Gives `cause` an edit for what the defaults do, in the place of the edits that would say it wrongly or twice.
pub(super) fn add_edit(cause: &mut Cause, change: &Change, secrets: &Secrets) {
    if !change.action.updates_or_replaces() || cause.kind == CauseKind::Consequence {
        return;
    }
    let knowledge = about_type(change.mode, &change.type_name);
    let mirrors = || knowledge.mirrors().filter(|mirror| mirror.merged);
    let (mut leaves, mut place) = (BTreeMap::new(), None);
    for mirror in mirrors() {
        let sides =
            |name| [&change.before, &change.after].map(|side| diff::entry(side, name).unwrap_or(&Redacted::Null));
        let ([old_own, new_own], [old_all, new_all]) = (sides(mirror.argument), sides(mirror.copy));
        let is_readable = |map: &Redacted| matches!(map, Redacted::Object(_) | Redacted::Null);
        if ![old_own, new_own, old_all].into_iter().all(is_readable) || !matches!(new_all, Redacted::Object(_)) {
            continue;
        }
        for (key, before, after) in diff::zip_entries(Some(old_all), Some(new_all)) {
            let [was_own, is_own] = [old_own, new_own].map(|own| diff::entry(own, key).is_some());
            if !is_own && if was_own { after.is_some() } else { before != after } {
                let path = secrets.name(&format!("{}{}", mirror.argument, key_step(key)));
                let [before, after] = [before, after].map(Option::<&Redacted>::cloned);
                leaves.entry(path.clone()).or_insert(ChangedLeaf::ProviderDefault { path, before, after });
                place = place.or(Some(mirror.copy));
            }
        }
    }
    let Some(place) = place else { return };
    cause.edits.retain_mut(|edit| {
        let OwnCause::Value { value, forces_replacement: false, .. } = edit else { return true };
        let name = value.path.first().and_then(Step::as_key).map_or("", |name| name);
        !mirrors().any(|mirror| mirror.copy == name) && keep_others(value, &leaves, secrets)
    });
    let path = secrets.path(&[Step::key(place)].into());
    let value = ValueChange { path, sides: None, leaves: leaves.into_values().collect() };
    cause.edits.push(OwnCause::Value { value, forces_replacement: false, inputs: Vec::new() });
}

/// Takes the tags in `defaults` out of `value`, and returns whether anything is left of it.
fn keep_others(value: &mut ValueChange, defaults: &BTreeMap<Label, ChangedLeaf>, secrets: &Secrets) -> bool {
    if let [Step::Key(map), Step::Key(key)] = &value.path[..] {
        return !defaults.contains_key(&secrets.name(&format!("{map}{}", key_step(key))));
    }
    let had_leaves = !value.leaves.is_empty();
    value.leaves.retain(|leaf| !matches!(leaf, ChangedLeaf::Value { path, .. } if defaults.contains_key(path)));
    !had_leaves || !value.leaves.is_empty()
}

/// How the path of a leaf spells a key: `.team`, or `["cost centre"]`.
pub(super) fn key_step(key: &str) -> String {
    if is_identifier(key) { format!(".{key}") } else { format!("[{key:?}]") }
}

//! The keys of a sensitive document or collection, so that a diff can name those that change and none of their values.

use std::collections::BTreeMap;

use super::{Label, MASK, Secrets, Token, documents};
use crate::address::Str;
use crate::providers::conventions::member_name;
use crate::value::Value;

/// A value with more leaves has no outline.
const MAX_LEAVES: usize = 5_000;
/// How often to look into text that was itself found in a document.
const MAX_NESTING: usize = 3;

impl Secrets {
    /// Empty for a value that has no keys.
    pub(super) fn outline(&self, value: &Value) -> Vec<(Label, Token)> {
        let mut leaves = Vec::new();
        self.add_leaves(String::new(), value, MAX_NESTING, &mut leaves);
        if leaves.len() > MAX_LEAVES || leaves.iter().all(|(path, _)| path.is_empty()) {
            return Vec::new();
        }
        // The members of a list, and masked keys, share a path.
        let mut by_path: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        leaves.into_iter().for_each(|(path, leaf)| by_path.entry(path).or_default().push(leaf));
        by_path
            .into_iter()
            .map(|(path, leaves)| (self.label(&path.into()), self.token(&Value::tuple(leaves))))
            .collect()
    }

    fn add_leaves(&self, path: String, value: &Value, nesting: usize, leaves: &mut Vec<(String, Value)>) {
        let below = |key: &Str| {
            let key = if self.may_show_key(key) { key } else { MASK };
            if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
        };
        match value.unmarked() {
            _ if leaves.len() > MAX_LEAVES => {}
            Value::Object(object) if !object.is_empty() => {
                object.iter().for_each(|(key, child)| self.add_leaves(below(key), child, nesting, leaves));
            }
            Value::Sequence(items) if !items.is_empty() => {
                for item in items.iter() {
                    let name = member_name(item).filter(|(_, name)| self.may_show_key(name));
                    self.add_leaves(name.map_or_else(|| path.clone(), |(_, name)| below(name)), item, nesting, leaves);
                }
            }
            Value::String(text)
                if nesting > 0
                    && let Some(document) = documents::parsed(text) =>
            {
                self.add_leaves(path, &document, nesting - 1, leaves);
            }
            leaf if leaf.is_empty() && !path.is_empty() => {}
            leaf => leaves.push((path, leaf.clone())),
        }
    }
}

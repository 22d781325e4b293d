//! The keys that change within a sensitive document or collection.

use serde::Serialize;

use super::Diff;
use crate::redact::{Label, Redacted, Token};

#[derive(Debug, Default, Hash, Serialize, schemars::JsonSchema)]
pub struct ChangedKeys<'a> {
    pub changed: Vec<&'a Label>,
    pub added: Vec<&'a Label>,
    pub removed: Vec<&'a Label>,
}

impl<'a> Diff<'a> {
    /// None unless both sides are sensitive, have keys, and differ in some.
    pub fn changed_keys(&self) -> Option<ChangedKeys<'a>> {
        let outline = |side: Option<&'a Redacted>| match side {
            Some(Redacted::Sensitive(secret)) if !secret.outline.is_empty() => Some(&secret.outline),
            _ => None,
        };
        let (old, new) = (outline(self.before)?, outline(self.after)?);
        let token = |outline: &[(Label, Token)], key| {
            outline.binary_search_by(|(own, _)| own.cmp(key)).ok().map(|at| outline[at].1)
        };
        let mut keys = ChangedKeys::default();
        for (key, own) in new.iter().filter(|(key, _)| !key.is_empty()) {
            match token(old, key) {
                None => keys.added.push(key),
                Some(former) if former != *own => keys.changed.push(key),
                Some(_) => {}
            }
        }
        keys.removed =
            old.iter().map(|(key, _)| key).filter(|key| !key.is_empty() && token(new, key).is_none()).collect();
        (keys.changed.len() + keys.added.len() + keys.removed.len() > 0).then_some(keys)
    }
}

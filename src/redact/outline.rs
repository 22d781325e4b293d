//! Lists the leaves of a sensitive document or collection, so that a diff can name the keys that change and no value.

use super::limits::{MAX_DOCUMENT_NESTING, MAX_LEAVES};

use super::documents;
use crate::base::address::Str;
use crate::base::providers::PolicyPart;
use crate::base::providers::conventions::member_name;
use crate::base::value::Value;

pub(super) struct OutlineLeaf {
    /// The keys that lead to it. A member of a list goes by its name, or else shares the path of the list.
    pub keys: Vec<Str>,
    /// How many lists it lies in, which tells `["a"]` from `"a"`. In a policy, those two mean the same.
    pub lists: usize,
    pub value: Value,
}

/// Empty if there are too many.
pub(super) fn leaves(value: &Value) -> Vec<OutlineLeaf> {
    let mut walk = LeafWalk { keys: Vec::new(), found: Vec::new() };
    walk.add(value, Within { lists: 0, documents: 0, policy: false });
    if walk.found.len() > MAX_LEAVES { Vec::new() } else { walk.found }
}

struct LeafWalk {
    keys: Vec<Str>,
    found: Vec<OutlineLeaf>,
}

/// What a part lies in.
#[derive(Clone, Copy)]
struct Within {
    lists: usize,
    documents: usize,
    policy: bool,
}

impl LeafWalk {
    fn add(&mut self, value: &Value, within: Within) {
        match value.unmarked() {
            _ if self.found.len() > MAX_LEAVES => {}
            Value::Object(object) if !object.is_empty() => {
                for (key, child) in object.iter() {
                    let statements = child.unmarked().items().iter().chain([child]);
                    let has_key = |key: &str| statements.clone().any(|one| one.unmarked().get(key).is_some());
                    let policy = within.policy || PolicyPart::starts_at(key, has_key);
                    self.add_below(Some(key), child, Within { policy, ..within });
                }
            }
            Value::Sequence(items) if !items.is_empty() => {
                let lists = within.lists + usize::from(!within.policy);
                for item in items.iter() {
                    self.add_below(member_name(item).map(|(_, name)| name), item, Within { lists, ..within });
                }
            }
            Value::String(text)
                if within.documents < MAX_DOCUMENT_NESTING
                    && let Some(document) = documents::parsed(text) =>
            {
                self.add(&document, Within { documents: within.documents + 1, ..within });
            }
            leaf if leaf.is_empty() && !self.keys.is_empty() => {}
            leaf => self.found.push(OutlineLeaf { keys: self.keys.clone(), lists: within.lists, value: leaf.clone() }),
        }
    }

    fn add_below(&mut self, key: Option<&Str>, value: &Value, within: Within) {
        let depth = self.keys.len();
        self.keys.extend(key.cloned());
        self.add(value, within);
        self.keys.truncate(depth);
    }
}

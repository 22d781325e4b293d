//! The ids of a page. Each is made from an address, so a shared link outlives a new plan.

use std::fmt::Write;

use foldhash::HashMap;

use crate::base::value::digest;

/// Hands out the ids of one page, none of them twice.
#[derive(Default)]
pub struct Ids {
    pub plan: String,
    /// By the hash of an id. Two that share one are numbered as if they were equal.
    uses: HashMap<u64, usize>,
}

impl Ids {
    pub fn start_plan(&mut self, label: Option<&str>) {
        self.plan = label.map(|label| slug(label) + ":").unwrap_or_default();
    }

    pub fn reserve(&mut self, count: usize) {
        self.uses.reserve(count);
    }

    pub fn take(&mut self, name: &str) -> String {
        let id = [&*self.plan, &slug(name)].concat();
        let number = self.number(digest::hash(&*id)).unwrap_or_default();
        id + &number
    }

    /// Counts a use of the id with this hash, and from the second on gives what to add to it. Names can be alike: `[1]` and
    /// `["1"]`, or two masked keys. No slug has `~~` in it.
    pub fn number(&mut self, hash: u64) -> Option<String> {
        let uses = self.uses.entry(hash).or_default();
        *uses += 1;
        (*uses > 1).then(|| format!("~~{uses}"))
    }
}

/// Needs no escaping in a URL or in markup: `node["worker-1"]` becomes `node/worker-1`.
pub fn slug(name: &str) -> String {
    let mut slug = String::with_capacity(name.len());
    for byte in name.bytes() {
        match byte {
            b'[' => slug.push('/'),
            b']' | b'"' => {}
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b':' | b'/' => slug.push(byte.into()),
            // Writing to a string cannot fail.
            _ => drop(write!(slug, "~{byte:02x}")),
        }
    }
    slug
}

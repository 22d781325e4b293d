//! The boxes and arrows of a picture.

use crate::base::address::Mode;
use crate::render::html::category::Category;
use crate::report::Change;

#[derive(Default)]
pub struct Picture {
    pub nodes: Vec<PictureNode>,
    /// The most telling first: where edges form a cycle, a later one is drawn backwards.
    pub edges: Vec<Arrow>,
}

pub struct PictureNode {
    /// None for a box that counts what did not fit.
    pub category: Option<Category>,
    /// It is needless, or expected to change nothing.
    pub is_idle: bool,
    /// What happens, such as `-/+ replace`, and where.
    pub verb: String,
    pub place: String,
    pub name: String,
    /// What it grants or opens.
    pub access: String,
    pub detail: String,
    /// All of it in words, with nothing cut.
    pub description: String,
    pub target: Option<String>,
    /// Where it stands among its layer, if the graph is a tree that knows best.
    pub row: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub certain: bool,
    /// A further cause of a change that stands under another.
    pub is_minor: bool,
}

impl Picture {
    pub fn leads(&self, from: usize, to: usize) -> bool {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = vec![from];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.extend(self.edges.iter().filter(|edge| edge.from == node).map(|edge| edge.to));
            }
        }
        reached[to]
    }
}

/// Splits a change's address, or one without keys, into its module and the rest.
pub fn split_address<'t>(address: &'t str, change: &Change) -> (&'t str, &'t str) {
    let data = if change.mode == Mode::Data { "data." } else { "" };
    let is_before_type = |end: &usize| {
        let rest = address.get(*end..).and_then(|rest| rest.strip_prefix('.')?.strip_prefix(data));
        rest.and_then(|rest| rest.strip_prefix(&*change.type_name)).is_some_and(|rest| rest.starts_with('.'))
    };
    let module_end = change.module.as_ref().and_then(|module| {
        let whole = address.starts_with(&**module).then_some(module.len()).filter(is_before_type);
        whole.or_else(|| (0..address.len()).rfind(|at| address.as_bytes()[*at] == b'.' && is_before_type(at)))
    });
    module_end.map_or(("", address), |end| (&address[..end], &address[end + 1..]))
}

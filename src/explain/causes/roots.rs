//! Follows links upstream to the changes that follow from no other.

use std::sync::Arc;

use foldhash::HashMap;

use super::model::{Cause, CauseKind, ChangeIds};
use crate::base::value::ChangeId;

pub fn find(causes: &mut [Option<Cause>]) {
    let mut search = RootSearch { causes, done: vec![None; causes.len()], shared: HashMap::default() };
    let roots: Vec<ChangeIds> = (0..causes.len()).map(|index| search.of(ChangeId(index))).collect();
    for (cause, roots) in causes.iter_mut().zip(roots) {
        if let Some(cause) = cause {
            cause.roots = roots;
        }
    }
}

struct RootSearch<'a> {
    causes: &'a [Option<Cause>],
    done: Vec<Option<ChangeIds>>,
    /// By the list of changes that several links share.
    shared: HashMap<*const ChangeId, ChangeIds>,
}

impl RootSearch<'_> {
    fn of(&mut self, id: ChangeId) -> ChangeIds {
        crate::base::stack::grow_if_low!(self.of(id));
        let Some(cause) = &self.causes[id.0] else { return ChangeIds::default() };
        if let Some(done) = &self.done[id.0] {
            return done.clone();
        }
        // Terraform's graph has no cycle, but the candidates that plan JSON gives may form one.
        self.done[id.0] = Some(ChangeIds::default());
        let mut lists: Vec<ChangeIds> = cause.links.iter().map(|link| self.behind(&link.from)).collect();
        if cause.kind != CauseKind::Consequence || lists.iter().all(|roots| roots.is_empty()) {
            lists.push([id].into());
        }
        self.done[id.0].insert(union(lists)).clone()
    }

    fn behind(&mut self, changes: &ChangeIds) -> ChangeIds {
        if let [only] = **changes {
            return self.of(only);
        }
        if let Some(roots) = self.shared.get(&changes.as_ptr()) {
            return roots.clone();
        }
        let roots = union(changes.iter().map(|id| self.of(*id)).collect());
        self.shared.insert(changes.as_ptr(), roots.clone());
        roots
    }
}

/// Shares a list where it can, so that a long cascade holds one copy of its roots.
fn union(mut lists: Vec<ChangeIds>) -> ChangeIds {
    lists.sort_by_key(|list| list.as_ptr());
    lists.dedup_by(|a, b| Arc::ptr_eq(a, b));
    if let [only] = &lists[..] {
        return only.clone();
    }
    let mut all = lists.concat();
    all.sort();
    all.dedup();
    all.into()
}

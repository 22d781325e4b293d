//! Tells which renames a `moved` block would really save.
//!
//! With the block, Terraform plans an update from the old object to the new arguments. It still replaces the object if an
//! argument that cannot be updated differs or is unknown, as `role = aws_iam_role.ci.name` is when that role is replaced.

use foldhash::{HashMap, HashSet};

use super::limits::MAX_RENAME_SOURCES;
use super::model::Cause;
use super::moves::Rename;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Storage, Verdict};
use crate::base::providers::conventions::{LABELS, text_of};
use crate::base::value::{ChangeId, Value};
use crate::explain::trace::{Origin, OriginKind, SourceRole};

/// The renames, by the id of their destroy and of their create.
type RenamesByChange = HashMap<ChangeId, Rename>;

impl CauseSearch<'_> {
    /// The renames whose object is kept if all of them get their block. Those whose destroy is in `proven` share a
    /// unique name, and so need their block even if an argument of which we know nothing differs.
    pub(super) fn keeping_their_objects(
        &self,
        mut renames: Vec<Rename>,
        proven: &HashSet<ChangeId>,
        causes: &[Option<Cause>],
    ) -> Vec<Rename> {
        let by_change: RenamesByChange = renames.iter().flat_map(|it| [(it.old, *it), (it.new, *it)]).collect();
        let is_all_renamed = self.plan.changes().all(|(id, change)| {
            by_change.contains_key(&id)
                || !change.action.is_pending()
                || causes[id.0].as_ref().is_none_or(|cause| cause.edits.is_empty() && !cause.links.is_empty())
        });
        // The destroys of the renames that fail, and for each rename those that fail with it.
        let (mut failing, mut dependents) = (Vec::new(), HashMap::<ChangeId, Vec<ChangeId>>::default());
        for &rename in &renames {
            let is_proven = proven.contains(&rename.old);
            match self.renames_needed(rename, is_proven, is_all_renamed, &by_change, causes) {
                Some(needed) => needed.into_iter().for_each(|old| dependents.entry(old).or_default().push(rename.old)),
                None => failing.push(rename.old),
            }
        }
        let mut failed = HashSet::default();
        while let Some(old) = failing.pop() {
            failed.insert(old);
            failing.extend(dependents.remove(&old).unwrap_or_default());
        }
        renames.retain(|rename| !failed.contains(&rename.old));
        renames
    }

    /// The destroys of the other renames that make its unknown arguments known. None if it may be replaced anyway.
    fn renames_needed(
        &self,
        rename: Rename,
        is_proven: bool,
        is_all_renamed: bool,
        by_change: &RenamesByChange,
        causes: &[Option<Cause>],
    ) -> Option<Vec<ChangeId>> {
        let (old, new) = (self.plan.change(rename.old), self.plan.change(rename.new));
        let knowledge = new.knowledge;
        // Many types cannot update their description, so a shared name does not excuse that one.
        let may_force = |name: &str| knowledge.forces_replacement(name).unwrap_or(!is_proven || LABELS.contains(&name));
        let differs = |(name, value): &(Str, Value)| {
            let (path, old) = ([Step::Key(name.clone())], old.before.field(name));
            // A provider may have filled in the old value of an argument that is not set.
            !value.is_empty()
                && may_force(name)
                && Comparison::new(Storage::Written, &knowledge, &path).compare(value, old) == Verdict::Different
        };
        if new.after.entries().iter().any(differs) {
            return None;
        }
        let mut needed = Vec::new();
        for (id, unknown) in self.unknowns_of(rename.new) {
            let (origin, path) = (&*unknown.origin, &self.plan.site(id).path);
            if origin.kind == OriginKind::Provider
                || !path.first().and_then(Step::as_key).is_none_or(|it| may_force(it))
            {
                continue;
            }
            if !origin.functions.is_empty()
                || origin.stop.is_some() && !is_all_renamed
                || self.refers_to_another_object(origin, old.before.within(path), by_change)
            {
                return None;
            }
            for source in origin.sources.iter() {
                let source = &source.attribute.change;
                let is_renamed = by_change.contains_key(source);
                let all_roots = || Some(&*causes[source.0].as_ref().filter(|cause| cause.has_all_roots)?.roots);
                let roots = if is_renamed { std::slice::from_ref(source) } else { all_roots()? };
                if needed.len() + roots.len() > MAX_RENAME_SOURCES {
                    return None;
                }
                for root in roots {
                    needed.push(by_change.get(root)?.old);
                }
            }
        }
        Some(needed)
    }

    /// Whether a value comes from one renamed object, and its old value did not.
    fn refers_to_another_object(&self, origin: &Origin, old: Option<Value>, by_change: &RenamesByChange) -> bool {
        let [source] = &*origin.sources else { return false };
        let rename = by_change.get(&source.attribute.change).filter(|_| source.role == SourceRole::Value);
        let old_source = rename.and_then(|it| self.plan.change(it.old).before.within(&source.attribute.path));
        match (old.as_ref().and_then(text_of), old_source.as_ref().and_then(text_of)) {
            (Some(old), Some(old_source)) => !old.contains(old_source) && !old_source.contains(old),
            _ => false,
        }
    }
}

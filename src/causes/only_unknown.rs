//! Finds a replacement that is forced only by values that are unknown, and may come out unchanged.

use super::fit::fits;
use super::note::Note;
use super::search::Search;
use crate::address::{Mode, Step};
use crate::plan::{Action, Reason};
use crate::providers::{Fact, conventions};
use crate::trace::{Kind, Origin, Source};
use crate::value::ChangeId;

impl Search<'_> {
    pub(super) fn replaced_only_by_unknown(&mut self, id: ChangeId) -> Option<Note> {
        let change = self.plan.change(id);
        if change.replace_paths.is_empty() || !matches!(change.reason, None | Some(Reason::CannotUpdate)) {
            return None;
        }
        for path in &change.replace_paths {
            let (before, after) = (change.before.at(path)?, change.after.at(path)?);
            if !after.has_hole() || !fits(after, before) {
                return None;
            }
        }
        let mut forcing = Vec::new();
        for (unknown_id, unknown) in self.unknowns_of(id) {
            let path = &self.plan.site(unknown_id).path;
            if change.is_forced_by(path) {
                let old = change.before.at(path).filter(|old| !old.is_empty() && self.may_stay(&unknown.origin))?;
                if self.previews.of(unknown_id).is_some_and(|preview| !fits(&preview, old)) {
                    return None;
                }
                forcing.push((&unknown.path, old));
            }
        }
        let ((path, old), others) = forcing.split_first()?;
        Some(Note::ReplacedOnlyByUnknown {
            path: (*path).clone(),
            before: self.secrets.value(old),
            others: others.len(),
        })
    }

    fn may_stay(&self, origin: &Origin) -> bool {
        origin.kind == Kind::Reference
            && origin.functions.is_empty()
            && !origin.sources.iter().any(|source| self.will_be_new(source))
    }

    /// A new object has a new identity, and a random value is new by design.
    fn will_be_new(&self, source: &Source) -> bool {
        let change = self.plan.change(source.attribute.change);
        let resource = &change.instance.resource;
        let name = source.attribute.path.first().and_then(Step::as_key);
        let is_identity = name.is_none_or(|name| conventions::IDENTITIES.contains(&&**name));
        let is_generated = name.is_some_and(|name| change.after.field(&format!("{name}_prefix")).as_str().is_some());
        let is_always_new = is_generated
            || name.is_some_and(|name| {
                change.knowledge().derivations(name).any(|fact| matches!(fact, Fact::Generated | Fact::Picked))
            });
        resource.mode == Mode::Managed && change.action != Action::Update && (is_identity || is_always_new)
    }
}

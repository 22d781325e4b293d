//! Names the unknown values that force a needless replacement.

use super::note::Note;
use super::search::Search;
use crate::trace::Kind;
use crate::value::ChangeId;

impl Search<'_> {
    pub(super) fn replaced_only_by_unknown(&self, id: ChangeId) -> Option<Note> {
        let (change, certain) = (self.plan.change(id), *self.forecasts.needless.get(&id)?);
        let mut forcing = self.unknowns_of(id).filter(|(unknown_id, unknown)| {
            unknown.origin.kind != Kind::Provider && change.is_forced_by(&self.plan.site(*unknown_id).path)
        });
        let (first, unknown) = forcing.next()?;
        let before = change.before.within(&self.plan.site(first).path).unwrap_or_default();
        let (path, before) = (unknown.path.clone(), self.secrets.value(&before));
        Some(Note::ReplacedOnlyByUnknown { path, before, others: forcing.count(), certain })
    }
}

//! Finds a replacement that only unknown values force, and that is needless or may be.

use super::model::{Cause, OwnCause};
use super::note::Note;
use super::search::CauseSearch;
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::trace::{OriginKind, Unknown};
use crate::input::plan::ActionReason;

impl CauseSearch<'_> {
    pub(super) fn replaced_only_by_unknown(&self, id: ChangeId, cause: &Cause) -> Option<Note> {
        let (change, needless) = (self.plan.change(id), self.forecasts.needless.get(&id).copied());
        let old = |unknown: UnknownId| change.before.within(&self.plan.site(unknown).path).unwrap_or_default();
        let forcing = self.unknowns_of(id).filter(|(unknown, _)| change.is_forced_by(&self.plan.site(*unknown).path));
        let forcing: Vec<_> = forcing.filter(|(_, unknown)| unknown.origin.kind != OriginKind::Provider).collect();
        let is_open = |(unknown_id, unknown): &(UnknownId, &Unknown)| {
            unknown.origin.kind == OriginKind::Reference
                && unknown.origin.functions.is_empty()
                && !old(*unknown_id).is_empty()
                && !self.forecasts.unknowns.contains_key(unknown_id)
                && !unknown
                    .origin
                    .sources
                    .iter()
                    .filter_map(|source| source.attribute.unknown)
                    .any(|source| self.forecasts.unknowns.get(&source).is_some_and(|forecast| !forecast.is_same()))
        };
        let may_be_needless = matches!(change.reason, None | Some(ActionReason::CannotUpdate))
            && change.replace_paths.iter().all(|path| change.after.within(path).is_some_and(|value| value.has_hole()))
            && !cause.edits.iter().any(OwnCause::forces_replacement)
            && forcing.iter().all(is_open);
        let ((first, unknown), others) = forcing.split_first().filter(|_| needless.is_some() || may_be_needless)?;
        let (path, before) = (unknown.path.clone(), self.secrets.value(&old(*first)));
        Some(Note::ReplacedOnlyByUnknown { path, before, others: others.len(), needless })
    }
}

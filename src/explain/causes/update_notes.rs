//! The notes on an update or a replacement that nobody seems to have asked for.

use super::model::{Cause, OwnCause};
use super::note::Note;
use super::search::CauseSearch;
use crate::base::compare::{PartAction, differing_parts};
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::trace::{OriginKind, Unknown};
use crate::input::config::graph::{Item, Node};
use crate::input::plan::{Action, ActionReason, ResourceChange};

impl CauseSearch<'_> {
    /// For an update in which no argument differs, and only the provider's own attributes become unknown.
    pub(super) fn only_provider_asks(&self, id: ChangeId) -> Option<Note> {
        let change = self.plan.change(id);
        // The map of all tags becomes unknown with the tags that it is made of, so it is not the provider's own.
        let has_unknown_mirror =
            change.knowledge.mirrors().any(|it| it.merged && change.after.field(it.copy).has_hole());
        let has_unknown_argument = self.unknowns_of(id).any(|(_, it)| it.origin.kind != OriginKind::Provider);
        if change.action != Action::Update || has_unknown_mirror || has_unknown_argument {
            return None;
        }
        let known_differences = differing_parts([&change.before, &change.after], |at| match at.sides {
            [Some(old), Some(new)] if new.as_hole().is_some() || old.same(new) => PartAction::Skip,
            [Some(_), Some(new)] if new.has_hole() => PartAction::Descend,
            _ => PartAction::Report,
        });
        let paths: Vec<_> = self.unknowns_of(id).map(|(_, unknown)| unknown.path.clone()).collect();
        (known_differences.is_empty() && !paths.is_empty()).then_some(Note::OnlyProviderAsks { paths })
    }

    /// For a replacement that only unknown values force, and that is needless or may be.
    pub(super) fn replaced_only_by_unknown(&self, id: ChangeId, cause: &Cause) -> Option<Note> {
        let (change, needless) = (self.plan.change(id), self.forecasts.needless.get(&id).copied());
        let old = |unknown: UnknownId| change.before.within(&self.plan.site(unknown).path).unwrap_or_default();
        let forcing = self.unknowns_of(id).filter(|(unknown, _)| change.is_forced_by(&self.plan.site(*unknown).path));
        let forcing: Vec<_> = forcing.filter(|(_, unknown)| unknown.origin.kind != OriginKind::Provider).collect();
        let will_change = |id: UnknownId| self.forecasts.unknowns.get(&id).is_some_and(|forecast| !forecast.is_same());
        let may_stay = |(id, Unknown { origin, .. }): &(UnknownId, &Unknown)| {
            origin.kind == OriginKind::Reference
                && origin.functions.is_empty()
                && !old(*id).is_empty()
                && !self.forecasts.unknowns.contains_key(id)
                && !origin.sources.iter().filter_map(|source| source.attribute.unknown).any(will_change)
        };
        let may_be_needless = matches!(change.reason, None | Some(ActionReason::CannotUpdate))
            && change.replace_paths.iter().all(|path| change.after.within(path).is_some_and(|value| value.has_hole()))
            && !cause.edits.iter().any(OwnCause::forces_replacement)
            && forcing.iter().all(may_stay);
        if needless.is_none() && !may_be_needless {
            return None;
        }
        let ((first, unknown), others) = forcing.split_first()?;
        let (path, before) = (unknown.path.clone(), self.secrets.value(&old(*first)));
        Some(Note::ReplacedOnlyByUnknown { path, before, others: others.len(), needless })
    }

    /// For a `create_before_destroy` that the resource does not ask for. Terraform forces it on everything that a
    /// resource with that setting waits for.
    pub(super) fn forced_create_before_destroy(&self, change: &ResourceChange) -> Option<Note> {
        if change.action != Action::CreateThenDelete {
            return None;
        }
        let path = self.pending.graph().forcing_path(&Node::of(&change.instance));
        // A reference to a whole module is what surprises people, wherever on the path it stands.
        let written = || path.iter().rev().filter(|edge| edge.mention.is_some());
        let edge = written().find(|edge| edge.to.item == Item::Whole).or_else(|| written().next())?;
        let mention = edge.mention.as_ref()?;
        Some(Note::ForcedCreateBeforeDestroy {
            by: self.secrets.address(&path.last()?.from.to_string().into()),
            reference: self.path(&mention.reference),
            whole_module: edge.to.item == Item::Whole,
            location: self.secrets.location(mention.location),
        })
    }
}

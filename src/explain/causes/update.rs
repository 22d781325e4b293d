//! Explains an update or a replacement: what was edited, and what only follows from other changes.

use super::model::{Cause, CauseKind, LinkKind, OwnCause};
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::value::{ChangeId, Gap};
use crate::input::plan::{Action, ActionReason, ResourceChange};
use crate::redact::Label;

impl CauseSearch<'_> {
    pub(super) fn explain_update(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        cause.links = self.unknown_links(id);
        let found = self.compare_attributes(id);
        let mut edits = found.edits;
        cause.links.extend(found.links);
        match change.reason {
            Some(ActionReason::Requested) => edits.push(OwnCause::Requested),
            Some(ActionReason::Tainted) => edits.push(OwnCause::Tainted),
            Some(ActionReason::Triggered) => cause.links.extend(self.trigger_links(change)),
            _ => {}
        }
        for (_, unknown) in self.unknowns_of(id) {
            let functions = unknown.origin.functions.iter();
            edits.extend(functions.map(|function| OwnCause::Impure { path: unknown.path.clone(), function }));
        }

        if change.action == Action::Update && change.before.same(&change.after) {
            edits.extend(self.sensitivity_edits(change));
        }

        let untraced = self.untraced(id, cause, found.blind_spot);
        cause.kind = match (edits.is_empty(), cause.links.is_empty()) {
            (true, false) => CauseKind::Consequence,
            (true, true) if untraced.is_some() => CauseKind::Untraced,
            _ => CauseKind::Edit,
        };
        edits.sort_by_key(|edit| !edit.forces_replacement());
        if change.action.replaces()
            && !edits.iter().any(OwnCause::forces_replacement)
            && !cause.links.iter().any(|link| link.forces_replacement)
        {
            cause.forced_by = self.secrets.replace_paths(change);
        }
        if edits.is_empty() && cause.links.is_empty() && untraced.is_none() {
            cause.notes.extend(self.only_provider_asks(id));
        }
        cause.edits = edits;
        cause
            .notes
            .extend((change.importing.is_some() && change.action.replaces()).then_some(Note::ImportedAndReplaced));
        cause.notes.extend(self.rivals(change));
        cause.notes.extend(self.replaced_only_by_unknown(id, cause));
        cause.notes.extend(self.name_still_held(change));
        cause.notes.extend(self.forced_create_before_destroy(change));
        cause.notes.extend(untraced);
    }

    /// We mark a value on both sides if the plan marks it on one, so the kind of mark tells which that is.
    fn sensitivity_edits(&self, change: &ResourceChange) -> Vec<OwnCause> {
        let marked = change
            .after
            .entries()
            .iter()
            .map(|(name, after)| (name, change.before.field(name).is_sensitive(), after.is_sensitive()));
        let edit = |(name, _, is_sensitive): (&Str, bool, bool)| OwnCause::Sensitivity {
            path: self.path(&[Step::Key(name.clone())]),
            is_sensitive,
        };
        marked.filter(|(_, was, is)| was != is).map(edit).collect()
    }

    /// Names the first thing behind which further causes may lie.
    fn untraced(&self, id: ChangeId, cause: &Cause, blind_spot: Option<Gap>) -> Option<Note> {
        let has_trigger = cause.links.iter().any(|link| link.kind == LinkKind::ReplaceTriggeredBy);
        if self.plan.change(id).reason == Some(ActionReason::Triggered) && !has_trigger {
            return Some(Note::needs_source(Label::fixed("replace_triggered_by")));
        }
        match (self.first_stop(id), blind_spot) {
            (Some(stop), _) => Some(Note::stopped(stop)),
            (None, Some(Gap::Local(name) | Gap::Stale(name))) => Some(Note::needs_source(self.secrets.label(&name))),
            _ => None,
        }
    }
}

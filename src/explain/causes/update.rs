//! Explains an update or a replacement: what was edited, and what only follows from other changes.

use super::attributes::AttributeCauses;
use super::model::{Cause, CauseKind, LinkKind, OwnCause};
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::Step;
use crate::base::value::{ChangeId, Gap};
use crate::input::plan::{Action, ActionReason, ResourceChange};
use crate::redact::Label;

impl CauseSearch<'_> {
    pub(super) fn explain_update(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        cause.links = self.unknown_value_links(id);
        let AttributeCauses { mut edits, mut found, gap } = self.explain_attributes(id);
        match change.reason {
            Some(ActionReason::Requested) => edits.push(OwnCause::Requested),
            Some(ActionReason::Tainted) => edits.push(OwnCause::Tainted),
            Some(ActionReason::Triggered) => found.add(self.trigger_links(change)),
            _ => {}
        }
        cause.links.extend(found.links);
        for (_, unknown) in self.unknowns_of(id) {
            let functions = unknown.origin.functions.iter();
            edits.extend(functions.map(|function| OwnCause::Impure { path: unknown.path.clone(), function }));
        }

        if change.action == Action::Update && change.before.same(&change.after) {
            edits.extend(self.sensitivity_edits(change));
        }

        let untraced = self.not_traced(id, cause, gap).or(found.past_limit);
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
            cause.forced_by = self.secrets.replace_paths(change).to_vec();
        }
        if edits.is_empty() && cause.links.is_empty() && untraced.is_none() {
            cause.notes.extend(self.only_provider_asks(id));
        }
        cause.edits = edits;
        if change.importing.is_some() && change.action.replaces() {
            cause.notes.push(Note::ImportedAndReplaced);
        }
        cause.notes.extend(self.fights_resource(change));
        cause.notes.extend(self.replaced_only_by_unknown(id, cause));
        cause.notes.extend(self.name_still_held(change));
        cause.notes.extend(self.forced_create_before_destroy(change));
        cause.notes.extend(untraced);
    }

    /// The attributes that become sensitive or stop being so. Decoding marks a value on both sides if the plan marks
    /// it on one, but only that one side `is_sensitive`.
    fn sensitivity_edits(&self, change: &ResourceChange) -> Vec<OwnCause> {
        let mut edits = Vec::new();
        for (name, after) in change.after.entries() {
            let is_sensitive = after.is_sensitive();
            if change.before.field(name).is_sensitive() != is_sensitive {
                edits.push(OwnCause::Sensitivity { path: self.path(&[Step::Key(name.clone())]), is_sensitive });
            }
        }
        edits
    }

    /// Names the first thing that may hide further causes.
    fn not_traced(&self, id: ChangeId, cause: &Cause, gap: Option<Gap>) -> Option<Note> {
        let has_trigger = cause.links.iter().any(|link| link.kind == LinkKind::ReplaceTriggeredBy);
        if self.plan.change(id).reason == Some(ActionReason::Triggered) && !has_trigger {
            return Some(Note::needs_source(Label::fixed("replace_triggered_by")));
        }
        match (self.first_stop(id), gap) {
            (Some(stop), _) => Some(Note::stopped(stop)),
            (None, Some(Gap::Local(name) | Gap::Stale(name))) => Some(Note::needs_source(self.secrets.label(&name))),
            _ => None,
        }
    }
}

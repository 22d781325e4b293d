//! Finds updates in which no argument differs, and only the provider's own attributes become unknown.

use super::note::Note;
use super::search::CauseSearch;
use crate::base::value::{ChangeId, Value};
use crate::explain::trace::OriginKind;
use crate::input::plan::Action;

impl CauseSearch<'_> {
    pub(super) fn only_provider_asks(&self, id: ChangeId) -> Option<Note> {
        let change = self.plan.change(id);
        // A copy such as `tags_all` becomes unknown with what it is made of.
        let has_unknown_copy =
            change.knowledge().mirrors().any(|it| it.merged && change.after.field(it.copy).has_hole());
        let is_all_the_providers =
            !has_unknown_copy && self.unknowns_of(id).all(|(_, unknown)| unknown.origin.kind == OriginKind::Provider);
        if change.action != Action::Update || !is_all_the_providers || !keeps_known_parts(&change.before, &change.after)
        {
            return None;
        }
        let paths: Vec<_> = self.unknowns_of(id).map(|(_, unknown)| unknown.path.clone()).collect();
        if paths.is_empty() { None } else { Some(Note::OnlyProviderAsks { paths }) }
    }
}

fn keeps_known_parts(before: &Value, after: &Value) -> bool {
    let (before, after) = (before.unmarked(), after.unmarked());
    if !after.has_hole() {
        return before.same(after);
    }
    after.as_hole().is_some()
        || before.children().count() == after.children().count()
            && before.entries().iter().zip(after.entries()).all(|(old, new)| old.0 == new.0)
            && before.children().zip(after.children()).all(|(old, new)| keeps_known_parts(old, new))
}

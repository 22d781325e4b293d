//! Finds two objects that would hold one name: a replacement that is created first, or a destroy beside a create.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::model::Cause;
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::compare::scalar_text;
use crate::base::providers::conventions::{NAMES, PLACES};
use crate::base::value::{ChangeId, Hole, Value};
use crate::input::plan::{Action, ResourceChange};

/// More destroyed objects of one name than this are not compared one by one.
const MAX_NAMESAKES: usize = 100;

impl CauseSearch<'_> {
    pub(super) fn name_still_held(&self, change: &ResourceChange) -> Option<Note> {
        let listed: Vec<_> = change.knowledge().unique_names().collect();
        // Of a type that we know, and know no unique name for, two objects may share any.
        let is_guess = listed.is_empty() && change.knowledge().derivations("id").next().is_none();
        let guessed = is_guess.then_some((NAMES[0], &PLACES[..]));
        let mut names = listed.into_iter().chain(guessed).filter(|_| change.action == Action::CreateThenDelete);
        let (name, _) = names.find(|(name, scope)| self.takes_name_of(change, change, name, scope))?;
        let (path, value) = (self.path(&[Step::key(name)]), self.secrets.value(change.before.field(name)));
        Some(Note::NameStillHeld { path, value, certain: !is_guess })
    }

    /// Returns each such destroy with its create.
    pub(super) fn add_same_objects(&self, causes: &mut [Option<Cause>]) -> Vec<(ChangeId, ChangeId)> {
        let key = |change: &ResourceChange, name, values: &Value| {
            let text = Str::from(scalar_text(values.field(name))?);
            Some((change.provider.clone(), change.instance.resource.type_name.clone(), name, text))
        };
        let mut destroyed: HashMap<_, Vec<ChangeId>> = HashMap::default();
        for (id, old) in
            self.plan.changes().filter(|(_, change)| change.action == Action::Delete && change.deposed.is_none())
        {
            let keys: Vec<_> =
                old.knowledge().unique_names().filter_map(|(name, _)| key(old, name, &old.before)).collect();
            keys.into_iter().for_each(|key| destroyed.entry(key).or_default().push(id));
        }
        let mut pairs = BTreeMap::new();
        for (id, new) in
            self.plan.changes().filter(|(_, change)| change.action == Action::Create && !destroyed.is_empty())
        {
            for (name, scope) in new.knowledge().unique_names() {
                let namesakes = key(new, name, &new.after).and_then(|key| destroyed.get(&key)).into_iter().flatten();
                let old = namesakes
                    .take(MAX_NAMESAKES)
                    .find(|old| self.takes_name_of(new, self.plan.change(**old), name, scope));
                let Some(cause) = old.and_then(|old| causes[old.0].as_mut()) else { continue };
                pairs.extend(old.map(|old| (*old, id)));
                cause.notes.retain(|note| !matches!(note, Note::SameObject { .. }));
                cause.notes.push(Note::SameObject {
                    from: cause.address.clone(),
                    to: self.secrets.address(&new.address),
                    path: self.path(&[Step::key(name)]),
                    value: self.secrets.value(new.after.field(name)),
                });
            }
        }
        pairs.into_iter().collect()
    }

    /// Whether the object that `new` creates has the name of the one that `old` destroys, in the same place.
    fn takes_name_of(&self, new: &ResourceChange, old: &ResourceChange, name: &str, scope: &[&str]) -> bool {
        let stays = |argument: &str| match new.after.field(argument).as_hole() {
            Some(Hole::Unknown { id, .. }) => match self.forecasts.unknowns.get(id) {
                Some(forecast) => forecast.is_same(),
                // A place that is not written is the provider's, as it was before.
                None => {
                    argument != name && self.unknowns[id.0].origin.kind == crate::explain::trace::OriginKind::Provider
                }
            },
            _ => !new.after.field(argument).differs(old.before.field(argument)),
        };
        !old.before.field(name).is_empty() && stays(name) && scope.iter().all(|argument| stays(argument))
    }
}

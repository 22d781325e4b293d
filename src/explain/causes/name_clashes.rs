//! Finds two objects that would hold one unique name: a replacement that is created before the old object is destroyed,
//! or a create beside a destroy.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::model::Cause;
use super::moves::Rename;
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::compare::scalar_text;
use crate::base::providers::conventions::{NAMES, PLACES};
use crate::base::value::{ChangeId, Hole, Value};
use crate::explain::trace::OriginKind;
use crate::input::plan::{Action, ResourceChange};

impl CauseSearch<'_> {
    pub(super) fn name_still_held(&self, change: &ResourceChange) -> Option<Note> {
        if change.action != Action::CreateThenDelete {
            return None;
        }
        let mut names: Vec<_> = change.knowledge.unique_names().map(|it| (it.argument, it.scope)).collect();
        // If the tables know a type and list no unique name for it, it has none. For any other type we guess.
        let is_guess = names.is_empty() && change.knowledge.derivations("id").next().is_none();
        if is_guess {
            names.push((NAMES[0], &PLACES[..]));
        }
        let (name, _) = names.into_iter().find(|(name, scope)| {
            let arguments = self.arguments_to_compare(change, name, scope);
            !change.before.field(name).is_empty() && arguments.is_some_and(|all| agree_in(&all, change, change))
        })?;
        let (path, value) = (self.path(&[Step::key(name)]), self.secrets.value(change.before.field(name)));
        Some(Note::NameStillHeld { path, value, certain: !is_guess })
    }

    /// Notes each destroy whose unique name a new object takes, and returns those pairs.
    pub(super) fn add_same_object_notes(&self, causes: &mut [Option<Cause>]) -> Vec<Rename> {
        let mut destroyed: HashMap<_, Vec<ChangeId>> = HashMap::default();
        for (id, old) in self.plan.changes().filter(|(_, it)| it.action == Action::Delete && it.deposed.is_none()) {
            destroyed.entry((&old.provider, &old.instance.resource.type_name)).or_default().push(id);
        }
        // For each type and list of arguments, its destroys by the texts in those arguments.
        let mut indexes: HashMap<_, HashMap<_, Vec<ChangeId>>> = HashMap::default();
        let mut pairs = BTreeMap::new();
        for (id, new) in self.plan.changes().filter(|(_, change)| change.action == Action::Create) {
            let of_type = (&new.provider, &new.instance.resource.type_name);
            let Some(olds) = destroyed.get(&of_type) else { continue };
            for (name, scope) in new.knowledge.unique_names().map(|it| (it.argument, it.scope)) {
                let has_name = scalar_text(new.after.field(name)).is_some_and(|text| !text.is_empty());
                let (true, Some(arguments)) = (has_name, self.arguments_to_compare(new, name, scope)) else { continue };
                let index = indexes.entry((of_type, arguments.clone())).or_insert_with(|| {
                    let mut index: HashMap<_, Vec<ChangeId>> = HashMap::default();
                    for old in olds {
                        index.entry(texts_in(&arguments, &self.plan.change(*old).before)).or_default().push(*old);
                    }
                    index
                });
                let mut candidates = index.get(&texts_in(&arguments, &new.after)).into_iter().flatten();
                let Some(&old) = candidates.find(|old| agree_in(&arguments, new, self.plan.change(**old))) else {
                    continue;
                };
                let Some(cause) = &mut causes[old.0] else { continue };
                pairs.insert(old, Rename { old, new: id });
                cause.notes.retain(|note| !matches!(note, Note::SameObject { .. }));
                cause.notes.push(Note::SameObject {
                    from: cause.address.clone(),
                    to: self.secrets.address(&new.address),
                    path: self.path(&[Step::key(name)]),
                    value: self.secrets.value(new.after.field(name)),
                });
            }
        }
        pairs.into_values().collect()
    }

    /// Of a name and the arguments within which it is unique, those that the plan knows. None if one of the others may
    /// come out as something new.
    fn arguments_to_compare<'n>(&self, new: &ResourceChange, name: &'n str, scope: &[&'n str]) -> Option<Vec<&'n str>> {
        let mut known = Vec::new();
        for &argument in [name].iter().chain(scope) {
            let Some(Hole::Unknown { id, .. }) = new.after.field(argument).as_hole() else {
                known.push(argument);
                continue;
            };
            let stays = match self.forecasts.unknowns.get(id) {
                Some(forecast) => forecast.is_same(),
                // A region or a project that is not written is the provider's, as it was before.
                None => argument != name && self.unknowns[id.0].origin.kind == OriginKind::Provider,
            };
            if !stays {
                return None;
            }
        }
        Some(known)
    }
}

/// Whether the object that `new` creates and the one that `old` destroys agree in these arguments.
fn agree_in(arguments: &[&str], new: &ResourceChange, old: &ResourceChange) -> bool {
    arguments.iter().all(|argument| !new.after.field(argument).differs(old.before.field(argument)))
}

fn texts_in(arguments: &[&str], object: &Value) -> Vec<Str> {
    arguments.iter().map(|argument| scalar_text(object.field(argument)).unwrap_or_default().into()).collect()
}

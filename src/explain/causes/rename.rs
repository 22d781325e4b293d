//! Finds a destroy and a create that look like one object under a new address.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::model::Cause;
use super::note::Note;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Storage, Verdict, scalar_text};
use crate::base::providers::conventions::{LABELS, PLACES};
use crate::base::value::{ChangeId, Value};
use crate::input::plan::{Action, Plan, ResourceChange};

/// More look-alikes than this are not compared one by one.
const MAX_LOOK_ALIKES: usize = 100;
/// Each group of creates takes a pass over the destroys of its type.
const MAX_GROUPS: usize = 100;

/// Returns each such destroy with its create.
pub fn add_notes(plan: &Plan, causes: &mut [Option<Cause>]) -> Vec<(ChangeId, ChangeId)> {
    let mut pairs = renames(plan);
    pairs.extend(companions(plan, &pairs));
    for &(old, new) in &pairs {
        let Some(to) = causes[new.0].as_ref().map(|cause| cause.address.clone()) else { continue };
        let Some(cause) = &mut causes[old.0] else { continue };
        cause.notes.push(Note::LooksLikeRename { from: cause.address.clone(), to });
    }
    pairs
}

/// An object that knows nothing of itself, such as an attachment, has no look-alike. It is still taken for renamed if
/// its module and key change just as those of a renamed one do, and no other object of its type could be meant.
fn companions(plan: &Plan, pairs: &[(ChangeId, ChangeId)]) -> Vec<(ChangeId, ChangeId)> {
    let paired: HashSet<ChangeId> = pairs.iter().flat_map(|(old, new)| [*old, *new]).collect();
    let left = |action: Action| {
        let is_left = move |(_, one): &(ChangeId, &ResourceChange)| one.action == action && one.deposed.is_none();
        plan.changes().filter(is_left).filter(|(id, _)| !pairs.is_empty() && !paired.contains(id))
    };
    let place = |change: &ResourceChange| (change.instance.module.clone(), change.instance.key.clone());
    let mut places: HashMap<_, BTreeSet<_>> = HashMap::default();
    for (old, new) in pairs {
        places.entry(place(plan.change(*old))).or_default().insert(place(plan.change(*new)));
    }
    let mut created: HashMap<_, Vec<ChangeId>> = HashMap::default();
    for (id, new) in left(Action::Create).filter(|(_, new)| !has_evidence(&new.after)) {
        created.entry((&new.instance.resource.type_name, place(new))).or_default().push(id);
    }
    let mut found: Vec<_> = left(Action::Delete)
        .filter_map(|(id, old)| {
            let places = places.get(&place(old)).filter(|places| places.len() == 1)?;
            let creates = created.get(&(&old.instance.resource.type_name, places.first()?.clone()))?;
            let namesake = creates
                .iter()
                .take(MAX_LOOK_ALIKES)
                .find(|new| plan.change(**new).instance.resource == old.instance.resource);
            let new = *namesake.or(creates.first().filter(|_| creates.len() == 1))?;
            sole_match(plan, new, &[id]).map(|_| (new, id))
        })
        .collect();
    found.sort_unstable();
    found.chunk_by(|a, b| a.0 == b.0).filter_map(|same| (same.len() == 1).then_some((same[0].1, same[0].0))).collect()
}

/// Pairs of a destroy and a create that agree in all that the new one knows, where no other does.
fn renames(plan: &Plan) -> Vec<(ChangeId, ChangeId)> {
    let mut destroyed: HashMap<&Str, Vec<ChangeId>> = HashMap::default();
    for (id, change) in plan.changes().filter(|(_, change)| change.action == Action::Delete && change.deposed.is_none())
    {
        destroyed.entry(&change.instance.resource.type_name).or_default().push(id);
    }
    // Creates of one type that know the same attributes can be looked up by the values of those.
    let mut created: BTreeMap<(&Str, Vec<&Str>), Vec<ChangeId>> = BTreeMap::new();
    for (id, change) in plan.changes().filter(|(_, change)| change.action == Action::Create) {
        let type_name = &change.instance.resource.type_name;
        if destroyed.contains_key(type_name) && has_evidence(&change.after) {
            let scalars = identifying(&change.after).filter(|(_, value)| scalar_text(value).is_some());
            created.entry((type_name, scalars.map(|(name, _)| name).collect())).or_default().push(id);
        }
    }
    let mut pairs = Vec::new();
    for ((type_name, names), creates) in created.into_iter().take(MAX_GROUPS) {
        let key = |values: &Value| {
            names.iter().map(|name| values.get(name).and_then(scalar_text).map(String::from)).collect::<Vec<_>>()
        };
        let mut olds: HashMap<_, Vec<ChangeId>> = HashMap::default();
        destroyed[type_name].iter().for_each(|id| olds.entry(key(&plan.change(*id).before)).or_default().push(*id));
        for new in creates {
            let alike = olds.get(&key(&plan.change(new).after)).filter(|alike| alike.len() <= MAX_LOOK_ALIKES);
            pairs.extend(sole_match(plan, new, alike.map_or(&[], Vec::as_slice)).map(|old| (old, new)));
        }
    }
    pairs.sort_unstable();
    pairs.chunk_by(|a, b| a.0 == b.0).filter_map(|same| (same.len() == 1).then_some(same[0])).collect()
}

fn sole_match(plan: &Plan, new: ChangeId, alike: &[ChangeId]) -> Option<ChangeId> {
    let new = plan.change(new);
    let knowledge = new.knowledge();
    let agrees = |old: &ChangeId| {
        identifying(&new.after).all(|(name, value)| {
            let (path, old) = ([Step::Key(name.clone())], plan.change(*old).before.field(name));
            Comparison::new(Storage::Written, &knowledge, &path).compare(value, old) != Verdict::Different
        })
    };
    let mut matches: Vec<ChangeId> = alike.iter().copied().filter(agrees).collect();
    // When a module or a resource is renamed, identical instances keep their keys.
    if matches.len() > 1 {
        matches.retain(|old| plan.change(*old).instance.key == new.instance.key);
    }
    if matches.len() > 1 {
        matches.retain(|old| plan.change(*old).instance.resource == new.instance.resource);
    }
    if let [only] = matches[..] { Some(only) } else { None }
}

fn identifying(values: &Value) -> impl Iterator<Item = &(Str, Value)> {
    values.entries().iter().filter(|(name, value)| !value.is_empty() && !LABELS.contains(&&**name))
}

/// Flags and numbers alone are mostly defaults, which any two objects of a type share.
fn has_evidence(values: &Value) -> bool {
    fn holds_text(value: &Value) -> bool {
        value.unmarked().as_str().is_some_and(|text| !text.is_empty()) || value.children().any(holds_text)
    }
    identifying(values).any(|(name, value)| !PLACES.contains(&&**name) && holds_text(value))
}

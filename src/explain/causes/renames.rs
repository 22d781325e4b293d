//! Finds a destroy and a create that look like one object under a new address.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::limits::{MAX_RENAME_CANDIDATES, MAX_RENAME_GROUPS};
use super::model::Cause;
use super::moves::Rename;
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Storage, Verdict, scalar_text};
use crate::base::providers::conventions::{LABELS, PLACES};
use crate::base::value::{ChangeId, Value};
use crate::input::plan::{Action, Plan, ResourceChange};

impl CauseSearch<'_> {
    /// Notes each destroy that looks like a rename or shares a unique name with a create, and returns the pairs that
    /// `moved` blocks would keep. The causes must have their roots.
    pub(super) fn add_rename_notes(&self, causes: &mut [Option<Cause>]) -> Vec<Rename> {
        let mut alike = by_values(self.plan);
        if !alike.is_empty() {
            alike.extend(by_neighbours(self.plan, &alike));
        }
        let mut pairs = self.add_same_object_notes(causes);
        // A shared unique name proves more than a likeness does, so it decides which `moved` block is suggested.
        let proven: HashSet<ChangeId> = pairs.iter().flat_map(|pair| [pair.old, pair.new]).collect();
        pairs.extend(alike.iter().filter(|pair| !proven.contains(&pair.old) && !proven.contains(&pair.new)));
        if pairs.is_empty() {
            return pairs;
        }
        let pairs = self.keeping_their_objects(pairs, &proven, causes);
        let alike: HashSet<Rename> = alike.into_iter().collect();
        for Rename { old, new } in pairs.iter().filter(|pair| alike.contains(pair)) {
            let Some(to) = causes[new.0].as_ref().map(|cause| cause.address.clone()) else { continue };
            let Some(cause) = &mut causes[old.0] else { continue };
            cause.notes.push(Note::LooksLikeRename { from: cause.address.clone(), to });
        }
        pairs
    }
}

/// Pairs of a destroy and a create that agree in all that the new object knows, where no other pair does.
fn by_values(plan: &Plan) -> Vec<Rename> {
    let mut destroyed: HashMap<&Str, Vec<ChangeId>> = HashMap::default();
    for (id, change) in with_action(plan, Action::Delete) {
        destroyed.entry(&change.instance.resource.type_name).or_default().push(id);
    }
    // By type, and by the scalar attributes that they know. The values of those find their candidates in one look-up.
    let mut created: HashMap<&Str, HashMap<Vec<&Str>, Vec<ChangeId>>> = HashMap::default();
    for (id, change) in with_action(plan, Action::Create) {
        let type_name = &change.instance.resource.type_name;
        if destroyed.contains_key(type_name) && is_recognisable(&change.after) {
            let scalars = identifying(&change.after).filter(|(_, value)| scalar_text(value).is_some());
            created.entry(type_name).or_default().entry(scalars.map(|(name, _)| name).collect()).or_default().push(id);
        }
    }
    // A destroy that was not compared with every create that it may match cannot be said to match only one.
    let (mut pairs, mut not_compared) = (Vec::new(), HashSet::default());
    for (type_name, groups) in created.iter().filter(|(_, groups)| groups.len() <= MAX_RENAME_GROUPS) {
        for (names, creates) in groups {
            let texts = |object| Vec::from_iter(names.iter().map(|name| scalar_text(Value::field(object, name))));
            let mut by_texts: HashMap<_, Vec<ChangeId>> = HashMap::default();
            for old in &destroyed[type_name] {
                by_texts.entry(texts(&plan.change(*old).before)).or_default().push(*old);
            }
            for &new in creates {
                let Some(candidates) = by_texts.get_mut(&texts(&plan.change(new).after)) else { continue };
                if candidates.len() > MAX_RENAME_CANDIDATES {
                    not_compared.extend(candidates.drain(..));
                }
                pairs.extend(only_match(plan, new, candidates).map(|old| Rename { old, new }));
            }
        }
    }
    pairs.retain(|pair| !not_compared.contains(&pair.old));
    unambiguous(pairs, |pair| pair.old)
}

/// An object such as an attachment knows none of its values before the apply. It is still taken for renamed if its
/// module and key change just as those of a renamed object do, and no other object of its type could be meant.
fn by_neighbours(plan: &Plan, renamed: &[Rename]) -> Vec<Rename> {
    let paired: HashSet<ChangeId> = renamed.iter().flat_map(|pair| [pair.old, pair.new]).collect();
    let unpaired = |action| with_action(plan, action).filter(|(id, _)| !paired.contains(id));
    let module_and_key = |id: ChangeId| (&plan.change(id).instance.module, &plan.change(id).instance.key);
    let mut destinations: HashMap<_, BTreeSet<_>> = HashMap::default();
    for pair in renamed {
        destinations.entry(module_and_key(pair.old)).or_default().insert(module_and_key(pair.new));
    }
    // By type, module and key, and then by the name of the resource.
    let mut created: HashMap<_, BTreeMap<&Str, ChangeId>> = HashMap::default();
    for (id, new) in unpaired(Action::Create).filter(|(_, new)| !is_recognisable(&new.after)) {
        let resource = &new.instance.resource;
        created.entry((&resource.type_name, module_and_key(id))).or_default().insert(&resource.name, id);
    }
    let find_new = |(old, change): (ChangeId, &ResourceChange)| {
        let destination = destinations.get(&module_and_key(old)).filter(|all| all.len() == 1)?.first()?;
        let creates = created.get(&(&change.instance.resource.type_name, *destination))?;
        let new =
            if creates.len() == 1 { creates.values().next() } else { creates.get(&change.instance.resource.name) };
        Some(Rename { old: only_match(plan, *new?, &[old])?, new: *new? })
    };
    unambiguous(unpaired(Action::Delete).filter_map(find_new).collect(), |pair| pair.new)
}

fn with_action(plan: &Plan, action: Action) -> impl Iterator<Item = (ChangeId, &ResourceChange)> {
    plan.changes().filter(move |(_, change)| change.action == action && change.deposed.is_none())
}

/// The pairs that are the only ones with their change on this `side`, sorted by that.
fn unambiguous(mut pairs: Vec<Rename>, side: fn(&Rename) -> ChangeId) -> Vec<Rename> {
    pairs.sort_unstable_by_key(side);
    pairs.chunk_by(|a, b| side(a) == side(b)).filter(|same| same.len() == 1).map(|same| same[0]).collect()
}

/// The destroy among `candidates` that agrees with `new`, if there is just one.
fn only_match(plan: &Plan, new: ChangeId, candidates: &[ChangeId]) -> Option<ChangeId> {
    let new = plan.change(new);
    let knowledge = new.knowledge;
    let agrees = |old: &ChangeId| {
        identifying(&new.after).all(|(name, value)| {
            let (path, old) = ([Step::Key(name.clone())], plan.change(*old).before.field(name));
            Comparison::new(Storage::Written, &knowledge, &path).compare(value, old) != Verdict::Different
        })
    };
    let mut matches: Vec<ChangeId> = candidates.iter().copied().filter(agrees).collect();
    // When a module or a resource is renamed, identical instances keep their keys.
    if matches.len() > 1 {
        matches.retain(|old| plan.change(*old).instance.key == new.instance.key);
    }
    if matches.len() > 1 {
        matches.retain(|old| plan.change(*old).instance.resource == new.instance.resource);
    }
    if let [only] = matches[..] { Some(only) } else { None }
}

/// The attributes that are set, without tags and descriptions, which often change along with a name.
fn identifying(object: &Value) -> impl Iterator<Item = &(Str, Value)> {
    object.entries().iter().filter(|(name, value)| !value.is_empty() && !LABELS.contains(&&**name))
}

/// Whether it has some text of its own. Flags, numbers and regions are mostly the same in any two objects of a type.
fn is_recognisable(object: &Value) -> bool {
    fn holds_text(value: &Value) -> bool {
        value.unmarked().as_str().is_some_and(|text| !text.is_empty()) || value.children().any(holds_text)
    }
    identifying(object).any(|(name, value)| !PLACES.contains(&&**name) && holds_text(value))
}

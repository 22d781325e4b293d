//! Gathers the rules of a plan by the object that they guard, since several resources may write rules for one.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::base::address::Str;
use crate::base::providers::containment::own_names;
use crate::base::providers::conventions::text_of;
use crate::base::providers::exposure::{self, Door, RuleSource, TrafficRule};
use crate::base::value::{ChangeId, Value};
use crate::explain::objects::{RunObject, StackObjects};
use crate::input::plan::Action;

#[derive(Default)]
pub struct GuardedObject {
    /// None if this plan does not manage it.
    pub object: Option<ChangeId>,
    pub before: Vec<PlacedRule>,
    pub after: Vec<PlacedRule>,
}

pub struct PlacedRule {
    pub rule: TrafficRule,
    /// The resource that has it.
    pub change: ChangeId,
    pub is_pending: bool,
    /// False if it rests on a forecast or a preview that is only expected.
    pub certain: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum TargetKey {
    Managed(ChangeId),
    /// Its types, its name, and what that is unique within.
    Named(&'static str, Str, Option<Str>),
}

/// The objects that rules can guard, by their type and name.
type Names<'a> = HashMap<(&'a str, &'a str), Vec<RunObject<'a>>>;

pub fn with_changed_rules<'a>(objects: &'a StackObjects<'a>) -> Vec<GuardedObject> {
    let has_rules = |object: &RunObject| {
        [&object.change.before, &object.change.after]
            .iter()
            .any(|side| exposure::may_have_rules(object.type_name(), side))
    };
    let lists = range_lists(objects);
    if lists.is_empty()
        && !objects.managed().filter(|object| object.change.action.is_pending()).any(|object| has_rules(&object))
    {
        return Vec::new();
    }
    let guards: Vec<RunObject> = objects.managed().filter(has_rules).collect();
    let names = names(objects, &guards);
    let mut targets: BTreeMap<TargetKey, GuardedObject> = BTreeMap::new();
    let destroyed = guards.iter().filter(|object| object.change.action == Action::Delete);
    let old_endpoints: HashMap<Str, ChangeId> =
        destroyed.filter_map(|it| Some((exposure::endpoint(it.type_name(), &it.change.before)?, it.id))).collect();
    for object in guards {
        let (type_name, change) = (object.type_name(), object.change);
        let is_pending = change.action.is_pending() && !change.action.forgets();
        let placed = |certain| move |rule| PlacedRule { rule, change: object.id, is_pending, certain };
        let old_key = key(object, &change.before, &names);
        let old = exposure::rules(type_name, &change.before);
        let (new_key, new, certain) = match change.action {
            Action::NoOp | Action::Forget => (old_key.clone(), old.clone(), true),
            Action::Delete => (old_key.clone(), exposure::rules_once_destroyed(type_name, &change.before), true),
            _ => {
                let (values, certain) = object.planned_values();
                (key(object, &values, &names), exposure::rules(type_name, &values), certain)
            }
        };
        // A new object that is open by default is no news, unless it takes the place of another.
        let predecessor = exposure::endpoint(type_name, &change.after).and_then(|name| old_endpoints.get(&name));
        let is_new = change.action == Action::Create && predecessor.is_none();
        let new = new.into_iter().filter(|rule| !is_new || !matches!(rule.door, Door::Reopened(..)));
        if let Some(&id) = predecessor {
            let had = exposure::rules(type_name, &objects.plan().change(id).before);
            targets.entry(new_key.clone()).or_default().before.extend(had.into_iter().map(placed(true)));
        }
        // It guards another object from now on.
        let moves = change.action.replaces() && new_key != old_key && new_key != TargetKey::Managed(object.id);
        let left = if moves { exposure::rules_once_destroyed(type_name, &change.before) } else { Vec::new() };
        let old_target = targets.entry(old_key).or_default();
        old_target.before.extend(old.into_iter().map(placed(true)));
        old_target.after.extend(left.into_iter().map(placed(true)));
        targets.entry(new_key).or_default().after.extend(new.map(placed(certain)));
    }
    let mut changed = Vec::new();
    for (key, mut target) in targets {
        for (side, rules) in [&mut target.before, &mut target.after].into_iter().enumerate() {
            let listed: Vec<_> =
                rules.iter().flat_map(|placed| with_listed_ranges(placed, side, &lists, objects)).collect();
            rules.extend(listed);
        }
        drop_destroyed_safeguards(&mut target, objects);
        drop_overwritten_safeguards(&mut target, objects);
        if let TargetKey::Managed(id) = key {
            target.object = Some(id);
            drop_mirrored_rules(&mut target, id);
        }
        let is_gone = target
            .object
            .is_some_and(|id| objects.plan().change(id).action == Action::Delete && !outlives(&target, id));
        if !is_gone && target.before.iter().chain(&target.after).any(|placed| placed.is_pending) {
            changed.push(target);
        }
    }
    changed
}

#[derive(PartialEq, Eq, Hash)]
enum ListKey<'a> {
    Id(&'a str),
    /// The resource that makes the list, whose id is not known yet.
    New(ChangeId),
}

/// The resources that list ranges, by their list. Each has its ranges before and after.
type RangeLists<'a> = HashMap<ListKey<'a>, Vec<(RunObject<'a>, [Vec<RuleSource>; 2])>>;

fn range_lists<'a>(objects: &'a StackObjects<'a>) -> RangeLists<'a> {
    let mut lists = RangeLists::default();
    for object in objects.managed() {
        let Some((argument, old)) = exposure::listed_ranges(object.type_name(), &object.change.before) else {
            continue;
        };
        let new = exposure::listed_ranges(object.type_name(), &object.planned_values().0).unwrap_or_default().1;
        let planned_id = object.change.after.field(argument);
        let by_id = text_of(planned_id).or(text_of(object.old(argument))).map(ListKey::Id);
        let by_resource =
            planned_id.has_hole().then(|| ListKey::New(object.only_source(argument).unwrap_or(object).id));
        for key in by_id.into_iter().chain(by_resource) {
            lists.entry(key).or_default().push((object, [old.clone(), new.clone()]));
        }
    }
    lists
}

/// A rule for each range of the list that `placed` names, if this plan manages that. `side` is 0 before the apply.
fn with_listed_ranges<'a>(
    placed: &PlacedRule,
    side: usize,
    lists: &RangeLists<'a>,
    objects: &'a StackObjects<'a>,
) -> Vec<PlacedRule> {
    let mut keys = match &placed.rule.source {
        RuleSource::Named(id) => vec![ListKey::Id(id)],
        RuleSource::NewList => objects.get(placed.change).sources().into_iter().map(ListKey::New).collect(),
        _ => return Vec::new(),
    };
    keys.retain(|key| lists.contains_key(key));
    // If a group's rules name several new lists, any rule is taken to name each.
    let certain = placed.certain && keys.len() == 1;
    let mut rules = Vec::new();
    for (list, ranges) in keys.iter().flat_map(|key| &lists[key]) {
        let change = if placed.is_pending { placed.change } else { list.id };
        let is_pending = placed.is_pending || list.change.action.is_pending();
        let of_range = |source: &RuleSource| TrafficRule { source: source.clone(), ..placed.rule.clone() };
        rules.extend(ranges[side].iter().map(|it| PlacedRule { rule: of_range(it), change, is_pending, certain }));
    }
    rules
}

/// A block on public access for a whole account guards no object of the plan, so its destroy opens what stays.
fn outlives(target: &GuardedObject, id: ChangeId) -> bool {
    target.after.iter().any(|placed| placed.change == id)
}

/// A bucket has one block on public access, so the destroy of one resource takes it from any other that has it too. A
/// resource that is created in the same apply may come before or after that.
fn drop_destroyed_safeguards(target: &mut GuardedObject, objects: &StackObjects) {
    let action = |placed: &PlacedRule| &objects.plan().change(placed.change).action;
    for old in &mut target.before {
        if matches!(old.rule.door, Door::Safeguard(_)) && old.rule.denies && *action(old) == Action::Delete {
            let lost = target.after.extract_if(.., |new| new.rule == old.rule);
            old.certain &= lost.filter(|new| *action(new) != Action::NoOp).count() == 0;
        }
    }
}

/// For the same reason, a resource that writes a setting of the block as `false` turns it off for any other too.
fn drop_overwritten_safeguards(target: &mut GuardedObject, objects: &StackObjects) {
    let safeguard = |placed: &PlacedRule| match placed.rule.door {
        Door::Safeguard(setting) => Some((placed.change, setting)),
        _ => None,
    };
    let is_written = |placed: &&PlacedRule| placed.is_pending && !objects.plan().change(placed.change).action.removes();
    let kept: HashSet<_> = target.after.iter().filter(|placed| placed.rule.denies).filter_map(safeguard).collect();
    let written = target.after.iter().filter(is_written).filter_map(safeguard);
    let turned_off_by: HashMap<&str, ChangeId> =
        written.filter(|it| !kept.contains(it)).map(|(writer, setting)| (setting, writer)).collect();
    let writer = |placed: &PlacedRule| turned_off_by.get(safeguard(placed).filter(|_| placed.rule.denies)?.1).copied();
    target.after.retain(|placed| writer(placed).is_none());
    for old in target.before.iter_mut().filter(|old| !old.is_pending) {
        if let Some(writer) = writer(old) {
            (old.change, old.is_pending) = (writer, true);
        }
    }
}

/// A provider reads the rules of separate resources back into their group, where they seem to stay when those go.
fn drop_mirrored_rules(target: &mut GuardedObject, group: ChangeId) {
    let separate = target.before.iter().filter(|placed| placed.change != group && placed.is_pending);
    let separate: HashSet<TrafficRule> = separate.map(|placed| placed.rule.effect()).collect();
    target
        .after
        .retain(|placed| placed.change != group || !placed.rule.denies || !separate.contains(&placed.rule.effect()));
}

fn names<'a>(objects: &'a StackObjects<'a>, guards: &[RunObject]) -> Names<'a> {
    let targets = guards.iter().filter_map(|guard| exposure::target(guard.type_name()));
    let types: HashSet<&str> = targets.flat_map(|target| target.types.split_whitespace()).collect();
    let mut names = Names::default();
    for object in objects.managed().filter(|object| types.contains(object.type_name())) {
        for name in [&object.change.before, &object.change.after]
            .into_iter()
            .flat_map(|side| own_names(object.type_name(), side))
        {
            names.entry((object.type_name(), name)).or_default().push(object);
        }
    }
    // Where one object takes over the name of another, rules mean the one that will exist.
    names.values_mut().for_each(|all| all.sort_by_key(|object| object.change.action == Action::Delete));
    names
}

/// What the rules in `values` guard. If we cannot tell, they are compared with the resource's own old rules alone.
fn key(object: RunObject, values: &Value, names: &Names) -> TargetKey {
    let Some(target) = exposure::target(object.type_name()) else { return TargetKey::Managed(object.id) };
    let Some(name) = text_of(values.field(target.argument)) else {
        let is_guarded = |source: &RunObject| target.types.split_whitespace().any(|one| one == source.type_name());
        return TargetKey::Managed(object.only_source(target.argument).filter(is_guarded).unwrap_or(object).id);
    };
    // Google takes a network by its name or by any link to it.
    let short = name.rsplit('/').next().unwrap_or(name);
    let within = target.within.and_then(|argument| text_of(values.field(argument)));
    let is_there = |other: &&RunObject| {
        let sides = [&other.change.before, &other.change.after];
        let its = target.within.and_then(|argument| sides.iter().find_map(|side| text_of(side.field(argument))));
        within.zip(its).is_none_or(|(own, its)| own == its)
    };
    let named = |type_name| names.get(&(type_name, name)).or(names.get(&(type_name, short)));
    let candidates = target.types.split_whitespace().filter_map(named);
    match candidates.flatten().find(is_there) {
        Some(other) => TargetKey::Managed(other.id),
        None => TargetKey::Named(target.types, short.into(), within.map(Str::from)),
    }
}

//! Finds the members that one resource takes away although another manages them, such as a policy on a role, and the
//! lists that will undo what another resource adds.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::model::{Harm, SideEffectReason, UnmanagedLoss};
use super::predictions::{Harmed, Predictions};
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::providers::containment::own_names;
use crate::base::providers::memberships::{self, Membership};
use crate::base::value::Value;
use crate::explain::causes::Note;
use crate::explain::objects::{NewArgument, RunObject, RunObjects};
use crate::input::plan::Action;

/// The members of one kind that one resource manages.
struct Manager<'a> {
    object: RunObject<'a>,
    rule: Membership,
    /// Each as its holder and the member, such as a role and a policy.
    old: Vec<[Str; 2]>,
    new: Vec<[Str; 2]>,
    /// If it lists all pairs that have some value on one side: that value.
    owned: Option<Str>,
    /// None if some of the new ones are not known, and else whether all are certain.
    is_new_known: Option<bool>,
}

pub fn find<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    if objects.all().any(|object| object.change.action.is_pending()) {
        find_in_separate_resources(objects, found);
        find_in_inline_blocks(objects, found);
    }
}

fn find_in_separate_resources<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    let of_object = |object: RunObject<'a>| {
        let values = if object.change.action.removes() { &object.change.before } else { &object.change.after };
        memberships::of_type(object.type_name())
            .into_iter()
            .filter_map(move |rule| Some(manager(object, rule.for_object(values)?)))
    };
    let managers: Vec<Manager> = objects.flat_map(of_object);
    // Those that will have a member, by the kind, by the side of the pair, and by what stands there.
    let mut wanting: HashMap<_, Vec<(&Manager, &[Str; 2])>> = HashMap::default();
    for manager in &managers {
        for pair in &manager.new {
            for side in 0..2 {
                wanting.entry((&*manager.rule.kind, side, &pair[side])).or_default().push((manager, pair));
            }
        }
    }
    let mut by_pair: HashMap<(&str, &[Str; 2]), Vec<&Manager>> = HashMap::default();
    for manager in &managers {
        manager.new.iter().for_each(|pair| by_pair.entry((&manager.rule.kind, pair)).or_default().push(manager));
    }
    for manager in
        managers.iter().filter(|manager| manager.rule.deletes_members || !manager.object.change.action.destroys())
    {
        for (pair, certain) in manager.removed() {
            for other in by_pair.get(&(&manager.rule.kind, pair)).into_iter().flatten() {
                manager.takes_from(other, certain, found);
            }
        }
    }
    let new_objects = LazyCell::new(|| new_objects_by_name(objects));
    for list in managers.iter().filter(|it| it.is_new_known.is_some() && !it.object.change.action.removes()) {
        let (Some(authority), Some(owned)) = (list.rule.authority, &list.owned) else { continue };
        let removes_now = authority.from_the_start && list.object.change.action.creates();
        if removes_now && list.old != list.new && !has_new_holder(list.object, &new_objects) {
            found.add_unmanaged(list.object, UnmanagedLoss::OtherMembers(list.object.id));
        }
        let listed: HashSet<_> = list.new.iter().collect();
        for (other, pair) in wanting.get(&(&*list.rule.kind, authority.side, owned)).into_iter().flatten() {
            let exists = other.old.contains(pair);
            if listed.contains(pair) || other.object.key() == list.object.key() {
                continue;
            } else if removes_now && exists {
                list.takes_from(other, true, found);
            } else if list.object.change.action.creates() || !exists {
                outdate(list.object, other.object, found);
            }
        }
    }
}

/// The types of the objects that are created, by their names.
fn new_objects_by_name<'a>(objects: &'a RunObjects<'a>) -> HashMap<&'a str, HashSet<&'a str>> {
    let mut types: HashMap<&str, HashSet<&str>> = HashMap::default();
    let named = objects.flat_map(|object| {
        let names = object.change.action.creates().then(|| own_names(object.type_name(), &object.change.after));
        names.into_iter().flatten().map(move |name| (name, object.type_name()))
    });
    for (name, type_name) in named {
        types.entry(name).or_default().insert(type_name);
    }
    types
}

/// What is made in the same apply has no other members yet.
fn has_new_holder(list: RunObject, new_objects: &HashMap<&str, HashSet<&str>>) -> bool {
    let knowledge = list.change.knowledge;
    knowledge.parent_names(&list.change.after).into_iter().any(|(argument, name)| {
        let mut types = new_objects.get(name).into_iter().flatten();
        types.any(|parent_type| knowledge.containment(list.type_name(), argument, parent_type).is_some())
    })
}

fn manager<'a>(object: RunObject<'a>, rule: Membership) -> Manager<'a> {
    let mut is_new_known = Some(true);
    let mut planned = Vec::new();
    for (argument, _) in object.change.after.unmarked().entries().iter().filter(|(argument, _)| rule.reads(argument)) {
        match object.planned(argument) {
            NewArgument::Known(value, certain) => {
                is_new_known = is_new_known.map(|all| all && certain);
                planned.push((argument.clone(), value));
            }
            NewArgument::Unset => {}
            NewArgument::IdOf(_) | NewArgument::Unknown => is_new_known = None,
        }
    }
    // A list that is ignored takes nothing away.
    let is_ignored =
        object.change.after.unmarked().entries().iter().any(|(name, _)| rule.reads(name) && object.ignores(name));
    let new_sides = rule.sides(&Value::object(planned));
    let owned = match rule.authority {
        Some(authority) if !is_ignored => new_sides[authority.side].first().cloned(),
        _ => None,
    };
    let (old, new) = (pairs(&rule.sides(&object.change.before)), pairs(&new_sides));
    Manager { object, rule, old, new, owned, is_new_known }
}

fn pairs([holders, members]: &[Vec<Str>; 2]) -> Vec<[Str; 2]> {
    holders.iter().flat_map(|holder| members.iter().map(|member| [holder.clone(), member.clone()])).collect()
}

impl<'a> Manager<'a> {
    /// Those that it has now, and that are gone once it is applied. Each with whether that is certain.
    fn removed(&self) -> Vec<(&[Str; 2], bool)> {
        let kept: HashSet<_> = self.new.iter().collect();
        match (&self.object.change.action, self.is_new_known) {
            (Action::Delete | Action::CreateThenDelete, _) => self.old.iter().map(|pair| (pair, true)).collect(),
            (Action::Update | Action::DeleteThenCreate, Some(certain)) => {
                self.old.iter().filter(|pair| !kept.contains(pair)).map(|pair| (pair, certain)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn takes_from(&self, other: &Manager<'a>, is_sure: bool, found: &mut Predictions<'a>) {
        let (cause, victim) = (self.object, other.object);
        let Some(shares_place) = cause.shares_place_with(victim) else { return };
        let reason = match &cause.change.action {
            _ if victim.key() == cause.key() => SideEffectReason::CreatedFirst,
            // What waits for a replaced object is made after the old one is gone.
            Action::DeleteThenCreate if victim.change.action.creates() && victim.waits_for(cause) => return,
            Action::Update if victim.change.action.creates() && victim.waits_for(cause) => return,
            _ if victim.change.action.creates() => SideEffectReason::Race,
            action if action.destroys() => SideEffectReason::SameObject,
            _ => SideEffectReason::LeftOutOfList,
        };
        let harm = if other.rule.lists_several { Harm::Altered } else { Harm::Deleted };
        let is_ordered = reason == SideEffectReason::CreatedFirst || victim.change.action == Action::NoOp;
        let certain = is_sure && is_ordered && shares_place && other.is_new_known == Some(true);
        found.harm(Harmed { victim, cause, harm, reason, certain });
    }
}

/// `list` lacks what `other` adds, so the next plan finds it altered and takes that away again.
fn outdate<'a>(list: RunObject<'a>, other: RunObject<'a>, found: &mut Predictions<'a>) {
    if list.shares_place_with(other).is_some() {
        let (harm, reason) = (Harm::Altered, SideEffectReason::ListOutdated);
        found.harm(Harmed { victim: list, cause: other, harm, reason, certain: false });
    }
}

/// Such as the `ingress` blocks of a security group, beside a resource for one rule.
fn find_in_inline_blocks<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    // By the type of the separate resource and the text in which that names the owner, or else by the owner itself.
    let mut owners: HashMap<(&str, Str), Vec<(RunObject, &str)>> = HashMap::default();
    let mut arguments: HashMap<&str, &str> = HashMap::default();
    let unmade = |owner: RunObject| Str::from(format!("\0{:?}", owner.key()));
    for owner in objects.all().filter(|object| !object.change.action.removes()) {
        for (attribute, [types, argument, own]) in owner.change.knowledge.inline_lists() {
            if !writes(owner, attribute) {
                continue;
            }
            let name = match owner.planned(own) {
                NewArgument::Known(value, _) => scalar_text(&value).map(Str::from),
                _ => None,
            };
            for member_type in types.split_whitespace() {
                arguments.insert(member_type, argument);
                for key in name.clone().into_iter().chain([unmade(owner)]) {
                    owners.entry((member_type, key)).or_default().push((owner, attribute));
                }
            }
        }
        for note in owner.notes() {
            if let Note::FightsResource { changes, .. } = note {
                for victim in changes.iter().map(|id| owner.sibling(*id)) {
                    let (harm, reason) = (Harm::Deleted, SideEffectReason::LeftOutOfList);
                    found.harm(Harmed { victim, cause: owner, harm, reason, certain: false });
                }
            }
        }
    }
    for member in objects.all().filter(|object| object.change.action == Action::Create) {
        let key = match arguments.get(member.type_name()).map(|argument| member.planned(argument)) {
            Some(NewArgument::Known(value, _)) => scalar_text(&value).map(Str::from),
            Some(NewArgument::IdOf(id)) => Some(unmade(member.sibling(id))),
            _ => None,
        };
        for (owner, attribute) in key.and_then(|key| owners.get(&(member.type_name(), key))).into_iter().flatten() {
            if memberships::belongs_in(attribute, member.type_name(), &member.change.after) {
                outdate(*owner, member, found);
            }
        }
    }
}

/// Whether its configuration lists the members there. A provider also reads them back into a list that nobody writes.
fn writes(owner: RunObject, attribute: &str) -> bool {
    let Some(declaration) = owner.declaration() else { return false };
    let mut blocks = declaration.body.blocks.iter().filter(|block| &*block.name == attribute).peekable();
    // A `dynamic` block or an argument may come to nothing, and the list is then the provider's.
    let is_written = blocks.peek().is_some() || declaration.body.arguments.contains_key(attribute);
    let has_plain_block = blocks.any(|block| block.dynamic.is_none());
    let planned = owner.change.after.field(attribute);
    !owner.ignores(attribute) && (has_plain_block || is_written && !planned.unmarked().items().is_empty())
}

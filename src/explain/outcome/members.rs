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
use crate::explain::objects::{NewArgument, ObjectKey, RunObject, RunObjects};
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
    let new_pairs = || managers.iter().flat_map(|manager| manager.new.iter().map(move |pair| (manager, pair)));
    // Those that will have a member, by the kind, by the side of the pair, and by what stands there.
    let wanting = LazyCell::new(|| {
        let mut wanting: HashMap<_, Vec<(&Manager, &[Str; 2])>> = HashMap::default();
        for (manager, pair) in new_pairs() {
            for (side, name) in pair.iter().enumerate() {
                wanting.entry((&*manager.rule.kind, side, name)).or_default().push((manager, pair));
            }
        }
        wanting
    });
    let by_pair = LazyCell::new(|| {
        let mut by_pair: HashMap<(&str, &[Str; 2]), Vec<&Manager>> = HashMap::default();
        new_pairs().for_each(|(manager, pair)| by_pair.entry((&manager.rule.kind, pair)).or_default().push(manager));
        by_pair
    });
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
    let lists = objects.flat_map(|owner| {
        let lists = owner.change.knowledge.inline_lists();
        let written = lists.filter(move |(attribute, _)| !owner.change.action.removes() && writes(owner, attribute));
        written
            .map(move |(attribute, [types, argument, own])| (owner, attribute, types, argument, named_by(owner, own)))
    });
    // By the type of the separate resource, and by how that names the owner.
    let mut owners: HashMap<(&str, OwnerName), Vec<(RunObject, &str)>> = HashMap::default();
    let mut arguments: HashMap<&str, &str> = HashMap::default();
    for (owner, attribute, types, argument, name) in lists {
        let text = name.filter(|name| matches!(name, OwnerName::Text(_)));
        for member_type in types.split_whitespace() {
            arguments.insert(member_type, argument);
            for name in text.clone().into_iter().chain([OwnerName::IdOf(owner.key())]) {
                owners.entry((member_type, name)).or_default().push((owner, attribute));
            }
        }
    }
    let fought = objects.flat_map(|owner| {
        let victims =
            owner.notes().iter().filter(move |_| !owner.change.action.removes()).flat_map(|note| match note {
                Note::FightsResource { changes, .. } => &changes[..],
                _ => &[],
            });
        victims.map(move |id| (owner.sibling(*id), owner))
    });
    for (victim, cause) in fought {
        let (harm, reason) = (Harm::Deleted, SideEffectReason::LeftOutOfList);
        found.harm(Harmed { victim, cause, harm, reason, certain: false });
    }
    let outdated = objects.flat_map(|member| {
        let argument = arguments.get(member.type_name()).filter(|_| member.change.action == Action::Create);
        let lists = argument.and_then(|argument| owners.get(&(member.type_name(), named_by(member, argument)?)));
        let belongs = move |(_, attribute): &&(RunObject, &str)| {
            memberships::belongs_in(attribute, member.type_name(), &member.change.after)
        };
        lists.into_iter().flatten().filter(belongs).map(move |(owner, _)| (*owner, member))
    });
    outdated.into_iter().for_each(|(owner, member)| outdate(owner, member, found));
}

/// How an argument names the owner of a list.
#[derive(Clone, PartialEq, Eq, Hash)]
enum OwnerName {
    Text(Str),
    /// It is not made yet.
    IdOf(ObjectKey),
}

fn named_by(object: RunObject, argument: &str) -> Option<OwnerName> {
    match object.planned(argument) {
        NewArgument::Known(value, _) => Some(OwnerName::Text(scalar_text(&value)?.into())),
        NewArgument::IdOf(id) => Some(OwnerName::IdOf(object.sibling(id).key())),
        _ => None,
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

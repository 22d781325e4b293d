//! Finds two resources for one real object: a create that wants a name which is taken, and a destroy that removes what
//! another resource keeps or has just made.

use std::collections::BTreeMap;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::limits::MAX_NAMESAKES;
use super::model::{FailureReason, Harm, NameHolder, SideEffectReason};
use super::predictions::{Harmed, Predictions};
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::hashed::Hashed;
use crate::base::providers::Duplicate;
use crate::base::providers::containment::is_secret_at;
use crate::base::providers::conventions::{PLACES, text_of, type_family};
use crate::base::providers::unique_names::{
    GROUP_RULE, UniqueName, clashing_family, have_same_arguments, identifying_texts, is_named_like_a_link,
};
use crate::base::providers::{exposure, memberships};
use crate::base::value::Value;
use crate::explain::causes::Note;
use crate::explain::objects::{NewArgument, RunObject, RunObjects};
use crate::input::plan::{Action, ResourceChange};
use crate::redact::{Label, Redacted};

/// A name, a port or a range, as one side of a change has it.
struct Claim<'a> {
    object: RunObject<'a>,
    is_new: bool,
    rule: UniqueName,
    name: Value,
    /// The name in its one spelling.
    text: Str,
    /// The ranges or paths that it lies within, and that another claim may be on.
    enclosing: Vec<Str>,
    /// The values of the arguments within which it is unique. None stands for the provider's default.
    scope: Vec<Option<Str>>,
    namespace: Namespace<'a>,
    certain: bool,
}

/// The type, the argument, and the part of the scope that is never left to the provider.
type Namespace<'a> = Hashed<(&'a str, &'static str, Vec<Option<Str>>)>;

/// The claims on one name, and whether they only lie within that range or path.
type ClaimsByName<'c, 'a> = HashMap<(&'c Namespace<'a>, &'c str, bool), SmallVec<[&'c Claim<'a>; 2]>>;

pub fn find<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    if objects.all().any(|object| object.change.action.creates()) {
        find_taken(objects, found);
        objects.all().for_each(|object| from_notes(object, found));
    }
    find_shared_objects(objects, found);
}

fn find_taken<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    let of_side = |is_new: bool| {
        objects.flat_map(|object| {
            let ResourceChange { action, before, .. } = object.change;
            let has_side = if is_new { action.creates() } else { !before.is_null() && !action.forgets() };
            if has_side { claims(object, is_new) } else { Vec::new() }
        })
    };
    let (mut old, mut new) = (of_side(false), of_side(true));
    let lengths = old.iter().chain(&new).filter_map(|claim| claim.rule.prefix_length(&claim.text)).collect();
    old.iter_mut().chain(&mut new).for_each(|claim| claim.enclosing = claim.rule.enclosing(&claim.text, &lengths));
    let mut index = ClaimsByName::default();
    index.reserve(old.iter().chain(&new).map(|claim| 1 + claim.enclosing.len()).sum());
    old.iter().for_each(|claim| claim.add_to(&mut index));
    for claim in &new {
        match claim.rival_in(&index) {
            Some((other, certain)) => clash(claim, other, certain, found),
            None => claim.add_to(&mut index),
        }
    }
}

fn claims(object: RunObject, is_new: bool) -> Vec<Claim> {
    let read = |argument: &str| if is_new { object.planned(argument) } else { old(object, argument) };
    let claim = |rule: UniqueName, name: Value, mut certain: bool| {
        let text = rule.normalised(&scalar_text(&name)?)?;
        let within = |argument: &&str| match read(argument) {
            NewArgument::Known(value, is_sure) => {
                certain &= is_sure;
                Some(scalar_text(&value).map(Str::from))
            }
            NewArgument::Unset => Some(None),
            NewArgument::IdOf(id) => Some(Some(format!("\0{} {}", object.key().0, id.0).into())),
            NewArgument::Unknown => None,
        };
        let scope: Vec<_> = rule.scope.iter().map(within).collect::<Option<_>>()?;
        let stated = rule.scope.iter().zip(&scope).filter(|(argument, _)| !PLACES.contains(argument));
        let stated = stated.map(|(_, value)| value.clone()).collect();
        let namespace = (clashing_family(object.type_name()), rule.argument, stated).into();
        Some(Claim { object, is_new, rule, name, enclosing: Vec::new(), text, scope, namespace, certain })
    };
    let of_argument = |rule: UniqueName| match read(rule.argument) {
        NewArgument::Known(name, certain) => claim(rule, name, certain),
        _ => None,
    };
    let mut claims = Vec::from_iter(object.change.knowledge.unique_names().filter_map(of_argument));
    // The destroy of a rule is so quick that it is nearly always over before another is made.
    if clashing_family(object.type_name()) == GROUP_RULE && (is_new || object.change.action != Action::Delete) {
        let (values, certain) = if is_new { object.planned_values() } else { (object.change.before.clone(), true) };
        let rules = exposure::unique_rules(object.type_name(), &values);
        claims.extend(
            rules.into_iter().filter_map(|text| claim(UniqueName::RULE_OF_GROUP, Value::String(text), certain)),
        );
    }
    claims
}

fn old(object: RunObject, argument: &str) -> NewArgument {
    match object.old(argument) {
        value if value.unmarked().is_empty() => NewArgument::Unset,
        value => NewArgument::Known(value.clone(), true),
    }
}

impl<'a> Claim<'a> {
    fn add_to<'c>(&'c self, index: &mut ClaimsByName<'c, 'a>) {
        for outer in &self.enclosing {
            index.entry((&self.namespace, outer, true)).or_default().push(self);
        }
        index.entry((&self.namespace, &self.text, false)).or_default().push(self);
    }

    /// The first claim on the same name or on one that overlaps, and whether it is certain that the two clash.
    fn rival_in<'c>(&'c self, index: &ClaimsByName<'c, 'a>) -> Option<(&'c Claim<'a>, bool)> {
        let outer = self.enclosing.iter().map(|name| (name, false));
        let names = [(&self.text, false), (&self.text, true)].into_iter().chain(outer);
        let rivals = names.filter_map(|(name, lies_within)| index.get(&(&self.namespace, &**name, lies_within)));
        rivals.flatten().find_map(|other| {
            let mut scopes = self.scope.iter().zip(&other.scope);
            if scopes.any(|pair| matches!(pair, (Some(own), Some(its)) if own != its)) || !self.is_still_held_by(other)
            {
                return None;
            }
            let shares_place = self.object.shares_place_with(other.object)?;
            Some((&**other, self.certain && other.certain && shares_place && self.scope == other.scope))
        })
    }

    fn is_still_held_by(&self, other: &Claim) -> bool {
        let action = &other.object.change.action;
        if other.is_new {
            true
        } else if other.object.key() == self.object.key() {
            *action == Action::CreateThenDelete
                || other.object.change.knowledge.keeps_name_after_delete(&other.object.change.before)
        } else if *action == Action::Update {
            // An update may rename it.
            matches!(other.object.planned(other.rule.argument), NewArgument::Known(new, _) if !new.differs(&other.name))
        } else {
            // Terraform destroys an object before it makes one that waits for it, and a deposed one last of all.
            *action != Action::DeleteThenCreate || !self.object.waits_for(other.object)
        }
    }
}

fn clash<'a>(new: &Claim<'a>, other: &Claim<'a>, certain: bool, found: &mut Predictions<'a>) {
    let is_secret = |claim: &Claim| {
        let change = claim.object.change;
        claim.name.has_secret()
            || [&change.before, &change.after].iter().any(|side| is_secret_at(side, claim.rule.argument))
    };
    // That two names are equal gives a sensitive one away.
    let value = if is_secret(new) || is_secret(other) { None } else { Some(found.secrets.value(&new.name)) };
    let taken =
        Taken { argument: found.secrets.name(new.rule.argument), value, overlaps: new.text != other.text, certain };
    report(new.object, other.object, other.is_new, taken, found);
}

struct Taken {
    argument: Label,
    /// None if it is sensitive, in either object.
    value: Option<Redacted>,
    overlaps: bool,
    certain: bool,
}

/// Where a create takes over what exists, the clash is a side effect. Elsewhere the create fails.
fn report<'a>(new: RunObject<'a>, other: RunObject<'a>, is_other_new: bool, taken: Taken, found: &mut Predictions<'a>) {
    let Taken { argument, value, overlaps, certain } = taken;
    let is_own = other.key() == new.key();
    let is_destroyed = !is_other_new && other.change.action.destroys();
    let duplicate = new.change.knowledge.on_duplicate(new.type_name(), &new.change.after);
    if duplicate == Duplicate::TakenOver {
        let (victim, cause, harm, reason, certain) = match (is_own, is_destroyed) {
            (true, _) if new.change.action != Action::CreateThenDelete => return,
            (true, _) => (new, new, Harm::Deleted, SideEffectReason::CreatedFirst, certain),
            (_, true) => (new, other, Harm::Deleted, SideEffectReason::Race, false),
            _ if have_same_arguments(&new.change.after, &other.change.after) => return,
            _ => (other, new, Harm::Altered, SideEffectReason::Overwritten, false),
        };
        found.harm(Harmed { victim, cause, harm, reason, certain });
        return;
    }
    let (holder, certain) = match (is_own, is_destroyed, is_other_new) {
        (true, ..) if new.change.action == Action::CreateThenDelete => (NameHolder::OldObject, certain),
        (true, ..) => (NameHolder::DeletedObject, false),
        _ if value.is_none() => (NameHolder::Withheld, certain && !is_destroyed),
        (_, true, _) if other.change.knowledge.keeps_name_after_delete(&other.change.before) => {
            (NameHolder::KeptAfterDestroy(found.name(other, new)), false)
        }
        (_, true, _) => (NameHolder::Destroyed(found.name(other, new)), false),
        // Another stack may be applied first, or never.
        (_, _, true) => (NameHolder::New(found.name(other, new)), certain && other.is_in_stack_of(new)),
        _ => (NameHolder::Staying(found.name(other, new)), certain),
    };
    found.fail(
        new,
        certain && duplicate == Duplicate::Refused,
        FailureReason::Taken { argument, value, overlaps, holder },
    );
}

/// For a type without a row, a replacement that is created first is expected to clash with the old object if it keeps
/// its `name`, or if it only ties other objects together.
fn from_notes<'a>(object: RunObject<'a>, found: &mut Predictions<'a>) {
    // `members` compares the members of those that have any.
    if object.change.action != Action::CreateThenDelete || !memberships::of_type(object.type_name()).is_empty() {
        return;
    }
    for note in object.notes() {
        if let Note::NameStillHeld { path, value, .. } = note {
            let taken = Taken {
                argument: found.secrets.name(&path.to_string()),
                value: Some(value.clone()),
                overlaps: false,
                certain: false,
            };
            report(object, object, false, taken, found);
        }
    }
    if is_named_like_a_link(object.type_name()) && object.keeps_its_arguments().is_some() {
        let (harm, reason) = (Harm::Deleted, SideEffectReason::CreatedFirst);
        found.harm(Harmed { victim: object, cause: object, harm, reason, certain: false });
    }
}

/// A destroy and a resource that stays, with the same type and id, or a create with the name that is the id of one.
fn find_shared_objects<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    let is_remote = |object: &RunObject| !object.change.knowledge.is_local();
    let pending: Vec<RunObject> =
        objects.all().filter(|it| it.change.action.destroys() || it.change.action.creates()).collect();
    if pending.is_empty() {
        return;
    }
    // By the type and the id, and then by all else that tells objects apart.
    let mut staying: HashMap<(&str, &str), BTreeMap<_, Vec<RunObject>>> = HashMap::default();
    for object in objects.all().filter(|object| object.stays()).filter(is_remote) {
        if let Some(id) = text_of(object.old("id")) {
            let with_id = staying.entry((type_family(object.type_name()), id)).or_default();
            with_id.entry(identifying_texts(&object.change.before)).or_default().push(object);
        }
    }
    if staying.is_empty() {
        return;
    }
    for object in pending {
        let with_id = |id: &'a Value| staying.get(&(type_family(object.type_name()), text_of(id)?));
        let has_row = object.change.knowledge.unique_names().next().is_some();
        // A replacement makes the object again, and the other resource finds that one.
        if object.change.action == Action::Delete
            && let Some(is_sure) = found.will_destroy(object)
            && let Some(twins) =
                with_id(object.old("id")).and_then(|all| all.get(&identifying_texts(&object.change.before)))
        {
            for &victim in twins {
                let Some(shares_place) = object.shares_place_with(victim) else { continue };
                let certain = is_sure && shares_place && has_row && victim.change.action == Action::NoOp;
                found.harm(Harmed {
                    victim,
                    cause: object,
                    harm: Harm::Deleted,
                    reason: SideEffectReason::SameObject,
                    certain,
                });
            }
        }
        let name = object.change.after.field("name");
        if object.change.action == Action::Create
            && !has_row
            && !name.has_secret()
            && let Some(namesakes) = with_id(name)
        {
            let (own, others) = (identifying_texts(&object.change.after), namesakes.iter().take(MAX_NAMESAKES));
            let mut rivals =
                others.filter(|(its, _)| own.iter().all(|text| its.contains(text))).flat_map(|(_, all)| all);
            if let Some(other) = rivals.find(|other| object.shares_place_with(**other).is_some()) {
                let value = Some(found.secrets.value(name));
                report(
                    object,
                    *other,
                    false,
                    Taken { argument: Label::fixed("name"), value, overlaps: false, certain: false },
                    found,
                );
            }
        }
    }
}

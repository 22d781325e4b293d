//! Finds what happens to the objects that stay inside one that is destroyed: they go with it, or they stop its delete.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::model::{FailureReason, Harm, LastingRemedy, SideEffectReason};
use super::predictions::{Harmed, Predictions};
use crate::base::address::Str;
use crate::base::providers::containment::{at_dotted_path, own_names};
use crate::base::providers::conventions::text_of;
use crate::base::providers::{Duplicate, Family, Fate};
use crate::base::value::Value;
use crate::explain::objects::{NewArgument, ObjectKey, RunObject, RunObjects};
use crate::input::plan::Action;

/// An object that will be gone, if only for a moment.
#[derive(Clone, Copy)]
struct GoneObject<'a> {
    object: RunObject<'a>,
    /// The destroy in the plan that it goes back to, which may be its own.
    cause: RunObject<'a>,
    certain: bool,
}

struct Child<'a> {
    object: RunObject<'a>,
    parent: GoneObject<'a>,
    fate: Fate,
    /// An update gives it another parent.
    moves_out: bool,
    /// It names the parent by the parent's `id`.
    by_id: bool,
    /// The parent is replaced by one with another name.
    is_renamed: bool,
    certain: bool,
}

/// Objects by each text with which others may name them, and then by type.
type ByName<'a, T> = HashMap<&'a str, BTreeMap<&'a str, Vec<(RunObject<'a>, T)>>>;

pub fn find<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    find_writes_to_immutables(objects, found);
    let destroyed = objects.all().filter(|object| object.change.deposed.is_none());
    let destroyed =
        destroyed.filter_map(|object| Some(GoneObject { object, cause: object, certain: found.will_destroy(object)? }));
    let lost = found.harmed().filter(|it| it.harm == Harm::Deleted && it.victim.stays());
    let lost = lost.map(|it| GoneObject { object: it.victim, cause: it.cause, certain: it.certain });
    let mut gone: Vec<GoneObject> = destroyed.chain(lost).collect();
    if gone.is_empty() {
        return;
    }
    let staying: Vec<RunObject> = objects.all().filter(|object| object.stays()).collect();
    let mut children = children_of(&gone, &staying);
    refuse_deletes(&children, found);
    // Each round goes one level down. It ends, since a harm is news only a few times.
    while !children.is_empty() {
        gone.clear();
        for child in children {
            if is_updated_once_gone(&child, found) {
                let parent = found.name(child.parent.cause, child.object);
                found.fail(child.object, false, FailureReason::GoneBeforeUpdate { parent });
            } else if !child.moves_out
                && let Some(harmed) = harm_to(&child, found)
                && found.harm(harmed)
                && harmed.harm != Harm::Altered
            {
                gone.push(GoneObject { object: harmed.victim, cause: harmed.cause, certain: harmed.certain });
            }
        }
        children = children_of(&gone, &staying);
    }
}

fn children_of<'a>(gone: &[GoneObject<'a>], staying: &[RunObject<'a>]) -> Vec<Child<'a>> {
    let mut children = Vec::new();
    if gone.is_empty() {
        return children;
    }
    let parents = by_name(gone.iter().map(|parent| (parent.object, *parent)));
    for &object in staying {
        for (parent, tie) in parents_of(object, &object.change.before, &parents) {
            let keeps_parent = match object.planned(tie.argument) {
                _ if object.change.action == Action::NoOp => Some(true),
                NewArgument::Known(new, is_sure) if !new.differs(object.old(tie.argument)) => Some(is_sure),
                _ => None,
            };
            // Terraform updates a child only after the destroy of its parent, which is too late to get it out.
            let is_destroyed_first = matches!(parent.object.change.action, Action::Delete | Action::DeleteThenCreate);
            let moves_out = keeps_parent.is_none();
            if moves_out
                && !((tie.fate.blocks() || tie.fate == Fate::Deleted)
                    && is_destroyed_first
                    && object.is_in_stack_of(parent.object))
            {
                continue;
            }
            if matches!(tie.fate, Fate::Altered | Fate::MayBeAltered) && object.ignores(tie.argument) {
                continue;
            }
            let is_renamed = parent.object.key() == parent.cause.key() && loses_name(parent.object, tie.name);
            let by_id = text_of(parent.object.old("id")) == Some(tie.name) && parent.object.key() == parent.cause.key();
            let certain = tie.certain && parent.certain && keeps_parent == Some(true);
            children.push(Child { object, parent, fate: tie.fate, moves_out, by_id, is_renamed, certain });
        }
    }
    children
}

/// Whether the plan knows another value for an attribute that holds `name` now.
fn loses_name(parent: RunObject, name: &str) -> bool {
    let attributes = parent.change.before.unmarked().entries().iter().map(|(attribute, _)| &**attribute);
    attributes.chain(["metadata.name"]).any(|attribute| {
        text_of(parent.old(attribute)) == Some(name)
            && text_of(at_dotted_path(&parent.change.after, attribute)).is_some_and(|new| new != name)
    })
}

/// How a child is tied to one parent.
struct Tie<'a> {
    argument: &'a str,
    name: &'a str,
    fate: Fate,
    certain: bool,
}

/// Those of `parents` that `child` names in `values`, which are its old or its new ones.
fn parents_of<'a, T: Copy>(child: RunObject<'a>, values: &'a Value, parents: &ByName<'a, T>) -> Vec<(T, Tie<'a>)> {
    let (knowledge, child_type) = (child.change.knowledge, child.type_name());
    let mut found = Vec::new();
    for (argument, name) in knowledge.parent_names(values) {
        for (parent_type, candidates) in parents.get(name).into_iter().flatten() {
            let Some(rule) = knowledge.containment(child_type, argument, parent_type) else { continue };
            for (parent, entry) in candidates.iter().filter(|(parent, _)| parent.key() != child.key()) {
                let family = Family { child: values, child_type, parent: &parent.change.before, parent_type, name };
                if let Some(fate) = rule.fate(&family)
                    && let Some(shares_place) = child.shares_place_with(*parent)
                {
                    let certain = shares_place && fate.is_certain();
                    found.push((*entry, Tie { argument, name, fate, certain }));
                }
            }
        }
    }
    found
}

fn by_name<'a, T: Copy>(objects: impl Iterator<Item = (RunObject<'a>, T)>) -> ByName<'a, T> {
    let mut index = ByName::default();
    for (object, entry) in objects {
        for name in own_names(object.type_name(), &object.change.before) {
            index.entry(name).or_default().entry(object.type_name()).or_default().push((object, entry));
        }
    }
    index
}

fn refuse_deletes<'a>(children: &[Child<'a>], found: &mut Predictions<'a>) {
    let mut blockers: BTreeMap<ObjectKey, Vec<&Child>> = BTreeMap::new();
    for child in children.iter().filter(|it| it.fate.blocks() && it.parent.object.change.action.destroys()) {
        blockers.entry(child.parent.object.key()).or_default().push(child);
    }
    for all in blockers.into_values() {
        let parent = all[0].parent.object;
        let mut by: Vec<_> = all.iter().map(|child| found.name(child.object, parent)).collect();
        by.dedup();
        let until_updated = all.iter().all(|child| child.moves_out);
        found.fail(parent, all.iter().any(|child| child.certain), FailureReason::InUse { by, until_updated });
    }
}

/// An update cannot find an object that went with its parent, unless it is a plain write, as a create of that type is.
fn is_updated_once_gone(child: &Child, found: &Predictions) -> bool {
    let (object, cause) = (child.object, child.parent.cause);
    child.fate == Fate::Deleted
        && object.keeps_its_arguments().is_none()
        && cause.change.action == Action::DeleteThenCreate
        && found.will_destroy(cause).is_some()
        && object.waits_for(cause)
        && object.change.knowledge.on_duplicate(object.type_name(), &object.change.after) == Duplicate::Refused
}

fn harm_to<'a>(child: &Child<'a>, found: &Predictions) -> Option<Harmed<'a>> {
    let (victim, cause) = (child.object, child.parent.cause);
    let is_cause_sure = !cause.change.action.destroys() || found.will_destroy(cause)?;
    let harm = match child.fate {
        Fate::Deleted | Fate::MayBeDeleted => Harm::Deleted,
        Fate::Altered | Fate::MayBeAltered => Harm::Altered,
        Fate::DeletedOrBlocks => Harm::DeletedOrBlocks,
        Fate::BlocksDelete | Fate::MayBlockDelete => return None,
    };
    let (reason, is_left_alone) =
        match (cause.change.action.replaces() && !child.is_renamed, victim.keeps_its_arguments()) {
            (false, _) => (SideEffectReason::ParentDestroyed, true),
            // An update that really runs afterwards writes it anew.
            (true, None) if harm != Harm::Altered => return None,
            // Its own destroy would be refused, so no replacement can restore it.
            (true, is_sure) if victim.change.knowledge.delete_guard(&victim.change.before).is_some() => {
                (SideEffectReason::ParentReplaced { waits: false, lasting: None }, is_sure == Some(true))
            }
            (true, is_sure) => {
                let shares_module = victim.change.instance.module == cause.change.instance.module;
                let lasting = match (child.by_id, shares_module) {
                    (true, _) => Some(LastingRemedy::ReferToId),
                    (false, true) => Some(LastingRemedy::ReplaceTriggeredBy),
                    (false, false) => None,
                };
                (SideEffectReason::ParentReplaced { waits: victim.waits_for(cause), lasting }, is_sure == Some(true))
            }
        };
    Some(Harmed { victim, cause, harm, reason, certain: child.certain && is_cause_sure && is_left_alone })
}

/// Such as more data for a ConfigMap that is immutable.
fn find_writes_to_immutables<'a>(objects: &'a RunObjects<'a>, found: &mut Predictions<'a>) {
    let immutables = objects.all().filter(|it| it.stays() && it.change.knowledge.is_immutable(&it.change.before));
    let parents = by_name(immutables.map(|object| (object, object)));
    if parents.is_empty() {
        return;
    }
    for object in objects.all().filter(|it| matches!(it.change.action, Action::Create | Action::Update)) {
        let Some(argument) = object.change.knowledge.patched_argument() else { continue };
        let written = object.change.after.field(argument).unmarked();
        for (parent, tie) in parents_of(object, &object.change.after, &parents) {
            let has = |(key, new): &(Str, Value)| text_of(new) == text_of(parent.old(argument).unmarked().field(key));
            if !written.entries().iter().all(has) {
                let reason = FailureReason::Immutable { parent: found.name(parent, object) };
                found.fail(object, tie.certain && !written.has_hole(), reason);
            }
        }
    }
}

//! Finds instances that only shift by an index, because a member of the list behind a `count` came or went.
//!
//! Removing `"a"` from `["a", "b", "c"]` plans `[0]: a -> b`, `[1]: b -> c` and a destroy of `[2]`. We suggest moving
//! `[1]` to `["b"]` and `[2]` to `["c"]`.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::moves::{self, MovedBlock, Moves};
use crate::base::address::{Instance, Mode, Step, Str};
use crate::base::compare::scalar_text;
use crate::base::value::Value;
use crate::input::plan::{Action, Plan, ResourceChange};
use crate::redact::Secrets;

/// The instances of one resource that differ in one index, by that index.
type Siblings<'a> = BTreeMap<usize, &'a ResourceChange>;

pub(super) fn find(plan: &Plan, secrets: &Secrets) -> Vec<Moves> {
    if !plan.changes.iter().any(|change| change.action.updates_or_replaces()) {
        return Vec::new();
    }
    // By the position of the index among the keys of an address, and by that address without it.
    let mut groups: HashMap<(usize, Instance), Siblings> = HashMap::default();
    for change in plan.changes.iter().filter(|one| one.instance.resource.mode == Mode::Managed && one.deposed.is_none())
    {
        let keys = change.instance.module.iter().map(|step| &step.key).chain([&change.instance.key]);
        for (level, key) in keys.enumerate() {
            let Some(Step::Index(index)) = key else { continue };
            let mut others = change.instance.clone();
            *others.module.get_mut(level).map_or(&mut others.key, |step| &mut step.key) = None;
            groups.entry((level, others)).or_default().insert(*index, change);
        }
    }
    // By the address of the resource or call that has the `count`, and by the rest of the address.
    let suggestion = |((level, instance), siblings): (&(usize, Instance), &Siblings)| {
        let (keys, mut holder) = (suggested_keys(siblings, secrets)?, instance.parts());
        let rest = holder.split_off(2 * level + 1).concat();
        Some((holder, rest, keys))
    };
    let mut found = Vec::from_iter(groups.iter().filter_map(suggestion));
    found.sort();
    found.dedup_by(|later, first| later.0 == first.0);
    let moves = |(holder, _, keys): (Vec<String>, _, Vec<(usize, Str)>)| {
        let address = |key: Step| moves::label(&[&holder[..], &[key.to_string()]].concat(), secrets);
        let block = |(index, key)| MovedBlock { from: address(Step::Index(index)), to: address(Step::Key(key)) };
        Moves { shifted: Some(moves::label(&holder, secrets)), blocks: keys.into_iter().map(block).collect() }
    };
    found.into_iter().map(moves).collect()
}

/// An old object whose values an instance has after the apply.
struct KeptObject {
    old_index: usize,
    new_index: usize,
    texts: Vec<Str>,
}

/// If instances only take over each other's values: the old index of each object that is kept, and a key for it.
fn suggested_keys(siblings: &Siblings, secrets: &Secrets) -> Option<Vec<(usize, Str)>> {
    let mut changed_attributes: BTreeSet<&Str> = BTreeSet::new();
    for change in siblings.values().filter(|change| change.action.updates_or_replaces()) {
        let known = change.after.entries().iter().filter(|(_, value)| !value.has_hole() && !value.is_empty());
        changed_attributes
            .extend(known.filter(|(name, new)| new.differs(change.before.field(name))).map(|(name, _)| name));
    }
    // An object is recognised by the texts in those attributes.
    let texts_of = |object: &Value| {
        let mut texts = Vec::new();
        for name in &changed_attributes {
            add_texts(object.field(name), &mut texts);
        }
        texts
    };
    let mut old_indices = HashMap::default();
    for (index, change) in siblings {
        let texts = texts_of(&change.before);
        if !texts.is_empty() && old_indices.insert(texts, *index).is_some() {
            return None;
        }
    }
    let mut kept = Vec::new();
    for (&new_index, change) in siblings {
        let Some((texts, old_index)) = old_indices.remove_entry(&texts_of(&change.after)) else { continue };
        if is_another_object(change, siblings[&old_index], new_index) {
            return None;
        }
        kept.push(KeptObject { old_index, new_index, texts });
    }
    // If the count stays, one instance that takes another's values is a plain edit.
    let is_resized = siblings.values().any(|change| matches!(change.action, Action::Create | Action::Delete));
    if kept.iter().filter(|it| it.new_index != it.old_index).count() < if is_resized { 1 } else { 2 } {
        return None;
    }
    // The objects that go help to tell which part of a text is common to all.
    let all: Vec<&Vec<Str>> = kept.iter().map(|it| &it.texts).chain(old_indices.keys()).collect();
    // A part of a secret's copy would no longer be recognised and masked, so no key is made from one.
    let is_public = |text: &&Str| *secrets.label(text) == ***text;
    let column = |at: usize| all.iter().map(|texts| texts.get(at).filter(is_public)).collect::<Option<Vec<_>>>();
    let choices = (0..all[0].len()).filter_map(|at| distinct_parts(&column(at)?));
    let shortest = choices.min_by_key(|keys| keys.iter().map(|key| key.len()).sum::<usize>())?;
    Some(kept.iter().map(|it| it.old_index).zip(shortest).collect())
}

/// Whether the replacement at `index` differs from the old object of `old` in more than what the index goes into.
/// An update keeps the id and the like of its own object, so it shows no such difference.
fn is_another_object(new: &ResourceChange, old: &ResourceChange, index: usize) -> bool {
    let may_hold_index = |value: &Value| {
        let holds = |text: &str, number: usize| {
            text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(number))
        };
        scalar_text(value).is_none_or(|text| holds(&text, index) || holds(&text, index + 1))
    };
    let differs = |(name, value): &(Str, Value)| {
        value.same(new.before.field(name)) && value.differs(old.before.field(name)) && !may_hold_index(value)
    };
    new.action.replaces() && new.after.entries().iter().any(differs)
}

/// A secret is left out, since no key may show it.
fn add_texts(value: &Value, texts: &mut Vec<Str>) {
    if value.mark().is_none() {
        texts.extend(scalar_text(value).filter(|text| !text.is_empty()).map(Str::from));
        for child in value.children() {
            add_texts(child, texts);
        }
    }
}

/// `birch` and `cedar`, of `out/birch.txt` and `out/cedar.txt`. None if two are equal.
fn distinct_parts(texts: &[&Str]) -> Option<Vec<Str>> {
    let is_break = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric();
    let first = texts.first()?;
    let starts = first.match_indices(is_break).map(|(at, _)| at + 1);
    let start = starts
        .take_while(|at| texts.iter().all(|text| text.len() > *at && text.starts_with(&first[..*at])))
        .last()
        .unwrap_or(0);
    let ends = first[start..].rmatch_indices(is_break).map(|(at, _)| &first[start + at..]);
    let end = ends
        .take_while(|end| texts.iter().all(|text| text.len() > start + end.len() && text.ends_with(end)))
        .last()
        .unwrap_or("");
    let parts: Vec<Str> = texts.iter().map(|text| text[start..text.len() - end.len()].into()).collect();
    (parts.iter().collect::<BTreeSet<_>>().len() == parts.len()).then_some(parts)
}

//! Finds instances that only shift by an index, because a member of the list behind a `count` came or went.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::moves::{self, MovedBlock, Moves};
use crate::base::address::{Mode, Step, Str};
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
    // By what has the count, and the rest of the address.
    let mut groups: BTreeMap<(Vec<String>, String), Siblings> = BTreeMap::new();
    for change in plan.changes.iter().filter(|one| one.instance.resource.mode == Mode::Managed && one.deposed.is_none())
    {
        let keys = change.instance.module.iter().map(|step| &step.key).chain([&change.instance.key]);
        for (level, key) in keys.enumerate() {
            let Some(Step::Index(index)) = key else { continue };
            let mut parts = change.instance.parts();
            let rest = parts.split_off(2 * level + 1)[1..].concat();
            groups.entry((parts, rest)).or_default().insert(*index, change);
        }
    }
    let mut found: BTreeMap<&[String], Moves> = BTreeMap::new();
    for ((holder, _), siblings) in &groups {
        if !found.contains_key(&holder[..])
            && let Some(keys) = shifted(siblings, secrets)
        {
            let address = |key: Step| moves::label(&[&holder[..], &[key.to_string()]].concat(), secrets);
            let block = |(index, key)| MovedBlock { from: address(Step::Index(index)), to: address(Step::Key(key)) };
            let blocks = keys.into_iter().map(block).collect();
            found.insert(holder, Moves { shifted: Some(moves::label(holder, secrets)), blocks });
        }
    }
    found.into_values().collect()
}

/// If some instance takes on all the changed values of another: the old index of each that stays, and a key for it.
fn shifted(siblings: &Siblings, secrets: &Secrets) -> Option<Vec<(usize, Str)>> {
    let edited = siblings.values().filter(|change| change.action.updates_or_replaces());
    let names: BTreeSet<&Str> = edited
        .flat_map(|change| {
            let entries = change.after.entries().iter();
            let differs = |(name, value): &&(Str, Value)| {
                !value.has_hole() && !value.is_empty() && value.differs(change.before.field(name))
            };
            entries.filter(differs).map(|(name, _)| name)
        })
        .collect();
    let texts = |values: &Value| {
        let mut texts = Vec::new();
        names.iter().for_each(|name| add_texts(values.field(name), &mut texts));
        Some(texts).filter(|texts| !texts.is_empty() && !values.is_null())
    };
    let mut olds = HashMap::default();
    for (index, texts) in siblings.iter().filter_map(|(index, change)| Some((*index, texts(&change.before)?))) {
        olds.insert(texts, index).is_none().then_some(())?;
    }
    let kept = siblings.iter().filter_map(|(index, change)| Some((*index, olds.remove_entry(&texts(&change.after)?)?)));
    let kept: Vec<(usize, (Vec<Str>, usize))> = kept.collect();
    if kept.iter().any(|(new, (_, old))| is_another_object(siblings[new], siblings[old], *new)) {
        return None;
    }
    let shifts = kept.iter().filter(|(new, (_, old))| new != old).count();
    let is_resized = siblings.values().any(|change| matches!(change.action, Action::Create | Action::Delete));
    if shifts < if is_resized { 1 } else { 2 } {
        return None;
    }
    // The texts of those that go help to tell which part of a text is its own.
    let all: Vec<&Vec<Str>> = kept.iter().map(|(_, (texts, _))| texts).chain(olds.keys()).collect();
    // A part of a secret's copy would no longer be recognised as one.
    let column = |at: usize| {
        all.iter().map(|texts| texts.get(at).filter(|text| *secrets.label(text) == ***text)).collect::<Option<Vec<_>>>()
    };
    let columns = (0..all[0].len()).filter_map(|at| own_parts(&column(at)?));
    let keys = columns.min_by_key(|keys| keys.iter().map(|key| key.len()).sum::<usize>())?;
    Some(kept.iter().map(|(_, (_, old))| *old).zip(keys).collect())
}

/// Whether the replacement at `index` differs from the old object of `old` in more than what the index goes into.
/// An update keeps the id and the like of its own object, so there nothing tells.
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
        value.children().for_each(|child| add_texts(child, texts));
    }
}

/// `birch` and `cedar`, of `out/birch.txt` and `out/cedar.txt`. None if two are equal.
fn own_parts(texts: &[&Str]) -> Option<Vec<Str>> {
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

//! Finds the old text that an unmarked secret may have replaced. It needs no source.
//!
//! If `["--password", "0ld-pa55"]` becomes `["--insecure", "--password", var.db_password]`, nothing in the plan says that
//! `0ld-pa55` was a password. But the list gains a secret, and that text is what it loses. If the secret moves to another
//! attribute or object as well, the old one is told only by its form.

use foldhash::HashSet;

use super::copies::{copied_secrets, masks_in, unmarked_secrets_in};
use super::possible::possible_secrets;
use crate::base::address::Str;
use crate::base::providers::conventions::MEMBER_NAMES;
use crate::base::providers::secret_hints::looks_like_a_password;
use crate::base::threads;
use crate::base::value::Value;
use crate::input::plan::Plan;
use crate::redact::{Redacted, Secrets, Text, TextPart};

pub fn rotated_secrets(plan: &Plan, copies: &Secrets) -> Vec<Value> {
    if !copies.has_copies() {
        return Vec::new();
    }
    let outputs = plan.outputs.iter().map(|it| (&it.before, &it.after));
    let sides = Vec::from_iter(plan.changes.iter().map(|it| (&it.before, &it.after)).chain(outputs));
    let edited = Vec::from_iter(sides.iter().copied().filter(|(before, after)| !before.same(after)));
    let of_sides = |&(before, after): &(&Value, &Value)| {
        let mut lost = Vec::new();
        add_lost_text("", before, after, copies, &mut lost);
        lost
    };
    let mut lost = threads::flat_map(&edited, of_sides);

    let mut gained = HashSet::from_iter(threads::flat_map(&edited, |(_, after)| unmarked_secrets_in(after, copies)));
    if !gained.is_empty() {
        let old = threads::flat_map(&sides, |(before, _)| unmarked_secrets_in(before, copies));
        gained = &gained - &HashSet::from_iter(old);
    }
    // The old secret may then stand in any object, but most of what those lose is an ordinary edit.
    if !gained.is_empty() {
        let drifted = plan.drift.iter().flat_map(|it| [&it.before, &it.after]);
        let old = Vec::from_iter(edited.iter().map(|(before, _)| *before).chain(drifted));
        lost.extend(threads::flat_map(&old, |old| words_like_passwords(old, copies)));
    }
    if lost.is_empty() {
        return lost;
    }
    possible_secrets(&lost, plan, &Vec::from_iter(sides.iter().map(|(_, after)| (*after).clone())), Some(copies))
}

fn words_like_passwords(value: &Value, copies: &Secrets) -> Vec<Value> {
    let (shown, mut lines) = (copies.value(value), HashSet::default());
    add_shown_lines(&shown, &mut lines);
    let words = lines.into_iter().flat_map(str::split_whitespace);
    words.filter(|word| looks_like_a_password(word)).map(Value::from).collect()
}

/// Narrows both sides down to where a secret is gained: to one key, to the member of a list that has one name, or to its
/// only member.
fn add_lost_text(key: &str, old: &Value, new: &Value, copies: &Secrets, lost: &mut Vec<Value>) {
    crate::base::stack::grow_if_low!(add_lost_text(key, old, new, copies, lost));
    let document = |text: &str| text.starts_with(['{', '[']).then(|| Value::from_json(text)).flatten();
    match (old, new) {
        _ if old.is_null() || old.same(new) => {}
        (Value::String(_), Value::String(text)) if !copies.has_copy_in(text) => {}
        (Value::String(old), Value::String(new)) if let (Some(old), Some(new)) = (document(old), document(new)) => {
            add_lost_text(key, &old, &new, copies, lost)
        }
        (Value::Object(_), Value::Object(_)) => {
            for (key, child) in new.entries() {
                add_lost_text(key, old.field(key), child, copies, lost);
            }
            // A provider writes null for an attribute that is not set.
            let only_in = |one: &Value, other: &Value| {
                let is_only_here = |(key, child): &&(Str, Value)| !child.is_null() && other.field(key).is_null();
                Value::object(one.entries().iter().filter(is_only_here).cloned())
            };
            let removed = only_in(old, new);
            if !removed.is_empty() {
                lost.extend(lines_lost_for_a_secret(key, &removed, &only_in(new, old), copies));
            }
        }
        _ if let ([old], [new]) = (old.items(), new.items()) => add_lost_text(key, old, new, copies, lost),
        _ if let Some((old, new)) = MEMBER_NAMES.iter().find_map(|it| by_name(old, it).zip(by_name(new, it))) => {
            add_lost_text(key, &old, &new, copies, lost)
        }
        _ => lost.extend(lines_lost_for_a_secret(key, old, new, copies)),
    }
}

/// The members of a list as a map, if each has a text of its own in this field.
fn by_name(list: &Value, field: &str) -> Option<Value> {
    let named = list.items().iter().map(|member| Some((member.get(field)?.as_str()?.clone(), member.clone())));
    let map = Value::object(named.collect::<Option<Vec<_>>>()?);
    (!map.is_empty() && map.entries().len() == list.items().len()).then_some(map)
}

/// The lines that only `old` has, if `new` has an unmarked secret that `old` lacks.
fn lines_lost_for_a_secret(key: &str, old: &Value, new: &Value, copies: &Secrets) -> Vec<Value> {
    let new_secrets = copied_secrets(key, new, copies);
    if new_secrets.is_empty() {
        return Vec::new();
    }
    let old = copies.value(old);
    if new_secrets.is_subset(&masks_in(&old)) {
        return Vec::new();
    }
    let new = copies.value(new);
    let (mut old_lines, mut new_lines) = (HashSet::default(), HashSet::default());
    add_shown_lines(&old, &mut old_lines);
    add_shown_lines(&new, &mut new_lines);
    old_lines.difference(&new_lines).map(|line| Value::from(*line)).collect()
}

/// A mask ends a line too.
fn add_shown_lines<'v>(value: &'v Redacted, lines: &mut HashSet<&'v str>) {
    match value {
        Redacted::String(Text::Plain(text)) => lines.extend(text.lines().map(str::trim)),
        Redacted::String(Text::Parts(parts)) => {
            let literals =
                parts.iter().filter_map(|it| if let TextPart::Literal(text) = it { Some(text) } else { None });
            lines.extend(literals.flat_map(|text| text.lines().map(str::trim)))
        }
        _ => value.children().for_each(|child| add_shown_lines(child, lines)),
    }
}

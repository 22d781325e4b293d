//! Finds the old text that an unmarked secret may have replaced. It needs no source.
//!
//! If `["--password", "0ld-pa55"]` becomes `["--insecure", "--password", var.db_password]`, nothing in the plan says that
//! `0ld-pa55` was a password. But the list gains a secret, and that text is what it loses.

use foldhash::HashSet;

use super::copies::{masks_in, texts_with_copies};
use super::possible::possible_secrets;
use crate::base::address::Str;
use crate::base::threads;
use crate::base::value::Value;
use crate::input::plan::Plan;
use crate::redact::{Redacted, Secrets, Text, TextPart};

pub fn rotated_secrets(plan: &Plan, copies: &Secrets) -> Vec<Value> {
    let of_sides = |before: &Value, after: &Value| {
        let mut lost = Vec::new();
        add_lost_text("", before, after, copies, &mut lost);
        lost
    };
    let mut lost = threads::flat_map(&plan.changes, |change| of_sides(&change.before, &change.after));
    lost.extend(plan.outputs.iter().flat_map(|output| of_sides(&output.before, &output.after)));
    possible_secrets(&lost, plan, &[])
}

/// Narrows both sides down as far as a secret cannot have moved: to one key, or to the one member of a list.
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
                Vec::from_iter(one.entries().iter().filter(is_only_here).cloned())
            };
            let removed = only_in(old, new);
            if !removed.is_empty() {
                add_if_secret_is_gained(key, &Value::object(removed), &Value::object(only_in(new, old)), copies, lost);
            }
        }
        _ if let ([old], [new]) = (old.items(), new.items()) => add_lost_text(key, old, new, copies, lost),
        _ => add_if_secret_is_gained(key, old, new, copies, lost),
    }
}

fn add_if_secret_is_gained(key: &str, old: &Value, new: &Value, copies: &Secrets, lost: &mut Vec<Value>) {
    let texts = texts_with_copies(key, new, copies);
    if texts.is_empty() {
        return;
    }
    let old = copies.value(old);
    let old_masks = masks_in(&old);
    if texts.into_iter().all(|text| masks_in(&copies.value(&Value::String(text))).is_subset(&old_masks)) {
        return;
    }
    let new = copies.value(new);
    let (mut old_lines, mut new_lines) = (HashSet::default(), HashSet::default());
    add_shown_lines(&old, &mut old_lines);
    add_shown_lines(&new, &mut new_lines);
    lost.extend(old_lines.difference(&new_lines).map(|line| Value::from(*line)));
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

//! Whether one list of statements allows no more than another. What cannot be shown counts as more.

use wildmatch::WildMatch;

use super::statement::{Statement, StatementEffect, StatementField, is_known};
use crate::base::providers::policy::{PolicyField, is_negated};
use crate::redact::{Redacted, Text};
use crate::report::diff;
use crate::report::limits::MAX_COMPARISONS;

/// `added` and `removed` are the statements in which `new` and `old` differ.
pub fn may_grant(added: &[&Statement], removed: &[&Statement], new: &[Statement], old: &[Statement]) -> bool {
    let has_uncovered = |changed: &[&Statement], effect: StatementEffect, others: &[Statement]| {
        let changed = || changed.iter().filter(|one| one.effect == effect || one.effect == StatementEffect::Unknown);
        let others: Vec<&Statement> = others.iter().filter(|one| one.effect == effect).collect();
        let work = changed().map(|one| one.size()).sum::<usize>() * others.iter().map(|one| one.size()).sum::<usize>();
        work > MAX_COMPARISONS || changed().any(|statement| !is_covered(statement, &others))
    };
    has_uncovered(added, StatementEffect::Allow, old) || has_uncovered(removed, StatementEffect::Deny, new)
}

/// Each action may be covered by another statement, so that splitting or joining statements grants nothing.
fn is_covered(statement: &Statement, others: &[&Statement]) -> bool {
    let is_action = |field: &&StatementField| field.aspect == PolicyField::Action && !is_negated(&field.name);
    let others: Vec<_> = others.iter().filter(|other| applies_as_widely(other, statement)).collect();
    let has_action =
        |field: &StatementField, action| others.iter().any(|other| holds(other.values(&field.name), action));
    !others.is_empty()
        && statement
            .fields
            .iter()
            .filter(is_action)
            .all(|field| field.values.iter().all(|action| has_action(field, action)))
}

/// Whether `wide` applies wherever `narrow` does, whatever the action.
fn applies_as_widely(wide: &Statement, narrow: &Statement) -> bool {
    let is_within = |inner: &[Redacted], outer: &[Redacted]| inner.iter().all(|value| holds(outer, value));
    let keeps = |field: &StatementField| {
        let own = narrow.values(&field.name);
        let is_plain =
            |inner: &[Redacted], outer: &[Redacted]| inner.iter().all(|one| is_known(one) && outer.contains(one));
        match (field.aspect, is_negated(&field.name)) {
            (PolicyField::Condition, false) => !own.is_empty() && is_plain(own, &field.values),
            (_, true) => is_plain(&field.values, own),
            (aspect, false) => narrow.fields.iter().any(|own| own.aspect == aspect && !is_negated(&own.name)),
        }
    };
    let is_listed = |field: &StatementField| match (field.aspect, is_negated(&field.name)) {
        (PolicyField::Condition, _) | (PolicyField::Action, false) => true,
        (_, true) => !wide.values(&field.name).is_empty(),
        (_, false) => is_within(&field.values, wide.values(&field.name)),
    };
    wide.fields.iter().all(keeps) && narrow.fields.iter().all(is_listed)
}

/// Whether `value` is among `values`, or matches one of their wildcards.
fn holds(values: &[Redacted], value: &Redacted) -> bool {
    let text = |value| if let Some(Text::Plain(text)) = diff::as_text(value) { Some(&**text) } else { None };
    values.iter().any(|one| match (text(one), text(value)) {
        (Some("*"), _) => true,
        (Some(pattern), Some(text)) if pattern.contains('*') && !pattern.contains('?') => {
            WildMatch::new(pattern).matches(text)
        }
        _ => one == value && is_known(value),
    })
}

//! What is left of a statement once others are taken away. What cannot be shown to be covered is left.

use std::cell::Cell;

use wildmatch::WildMatch;

use super::statement::{Statement, StatementField, StatementFields};
use super::term::Term;
use crate::base::providers::policy::{PATH_RULE, PolicyField, as_equality_test, is_pattern_test, is_range_within};

/// How many more values may be compared.
pub struct ComparisonBudget(pub Cell<usize>);

impl ComparisonBudget {
    pub fn spend(&self, cost: usize) -> Option<()> {
        self.0.get().checked_sub(cost).map(|left| self.0.set(left))
    }
}

/// One value of a field. A field that lists what it leaves out is one choice as a whole.
type AxisValue<'a> = (&'a StatementField, Option<&'a Term>);

/// The requests of `narrow` to which none of `others` applies. None if the budget runs out.
///
/// A statement applies to each combination of an action, a resource and a principal, and each may be covered by another
/// statement. So splitting or joining statements leaves nothing.
pub fn uncovered(narrow: &Statement, others: &[&Statement], budget: &ComparisonBudget) -> Option<Vec<Statement>> {
    budget.spend(others.len())?;
    let mut candidates = Vec::new();
    for wide in others.iter().filter(|wide| axes(wide) == axes(narrow)) {
        budget.spend(wide.size() * narrow.size())?;
        candidates.extend(unmet(wide, narrow).next().is_none().then_some(*wide));
    }
    let choices = |axis: &str| -> Vec<AxisValue> {
        let fields = narrow.fields.iter().filter(|field| axis_of(field) == Some(axis));
        let of_field = |field| match StatementField::is_negated(field) {
            true => vec![(field, None)],
            false => field.values.iter().map(|value| (field, Some(value))).collect(),
        };
        fields.flat_map(of_field).collect()
    };
    let statement = |choices: Vec<AxisValue>| {
        let mut fields = StatementFields::default();
        for (field, value) in choices.into_iter().chain(narrow.of(PolicyField::Condition).map(|field| (field, None))) {
            fields.add(
                field.aspect,
                &field.name,
                value.map_or(&field.values[..], std::slice::from_ref).iter().cloned(),
            );
        }
        fields.statement(narrow.effect)
    };
    let all: Vec<Vec<AxisValue>> = axes(narrow).into_iter().map(choices).collect();
    Some(left(&all, &candidates).into_iter().map(statement).collect())
}

/// The conditions that keep one of `others` from covering `narrow`, if nothing else does.
pub fn lacking_conditions<'a>(
    narrow: &Statement,
    others: &[&'a Statement],
    budget: &ComparisonBudget,
) -> Vec<&'a StatementField> {
    let covers_the_rest = |wide: &&&Statement| {
        let fields = wide.fields.iter().filter(|field| field.aspect != PolicyField::Condition).cloned().collect();
        uncovered(narrow, &[&Statement { fields, ..***wide }], budget).is_some_and(|left| left.is_empty())
    };
    let conditional = others.iter().filter(|wide| wide.of(PolicyField::Condition).next().is_some());
    let unmet = conditional.filter(covers_the_rest).map(|wide| Vec::from_iter(unmet(wide, narrow)));
    unmet.min_by_key(Vec::len).unwrap_or_default()
}

/// In Vault, only the rule with the most specific path applies. So where the rule `old` is gone, a rule for a wider path
/// comes to apply, and this is what that allows besides.
pub fn unshadowed(old: &Statement, new: &Statement) -> Option<Statement> {
    let ([gone], [wider]) = (old.values(PATH_RULE), new.values(PATH_RULE)) else { return None };
    let fixed_start = |path: &'_ Term| path.key().split(['*', '+']).next().unwrap_or_default().to_owned();
    let may_overlap = wider.key().contains(['*', '+'])
        && (gone.key().starts_with(&fixed_start(wider))
            || gone.key().contains('+') && wider.key().starts_with(&fixed_start(gone)));
    let mut fields: Vec<_> = new.without(old).into_iter().filter(|field| field.aspect == PolicyField::Action).collect();
    let gives_more = may_overlap && !fields.is_empty();
    fields.extend(old.of(PolicyField::Resource).cloned());
    gives_more.then_some(Statement { fields, ..*new })
}

/// The combinations to which no candidate applies, as lists of choices whose every combination is one.
fn left<'a>(axes: &[Vec<AxisValue<'a>>], candidates: &[&Statement]) -> Vec<Vec<AxisValue<'a>>> {
    let Some((choices, rest)) = axes.split_first().filter(|_| !candidates.is_empty()) else {
        return if candidates.is_empty() { vec![axes.concat()] } else { Vec::new() };
    };
    let mut groups: Vec<(Vec<Vec<AxisValue>>, Vec<AxisValue>)> = Vec::new();
    for choice in choices {
        let covering: Vec<&Statement> = candidates.iter().copied().filter(|wide| covers(wide, *choice)).collect();
        let others = left(rest, &covering);
        match groups
            .iter_mut()
            .find(|(own, _)| own.len() == others.len() && own.iter().zip(&others).all(|(a, b)| are_same(a, b)))
        {
            Some((_, group)) => group.push(*choice),
            None => groups.push((others, vec![*choice])),
        }
    }
    groups.iter().flat_map(|(others, group)| others.iter().map(|other| [&group[..], other].concat())).collect()
}

fn are_same(one: &[AxisValue], other: &[AxisValue]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.0.name == b.0.name && a.1 == b.1)
}

/// A request has one value on each axis. All actions are on one axis, as are all principals.
pub fn axis_of(field: &StatementField) -> Option<&str> {
    match field.aspect {
        PolicyField::Action => Some("Action"),
        PolicyField::Principal => Some("Principal"),
        PolicyField::Resource => Some(field.name.trim_start_matches("Not")),
        PolicyField::Condition => None,
    }
}

fn axes(statement: &Statement) -> Vec<&str> {
    let mut axes: Vec<&str> = statement.fields.iter().filter_map(axis_of).collect();
    axes.dedup();
    axes
}

/// The conditions of `wide` that a request of `narrow` may fail.
fn unmet<'a>(wide: &'a Statement, narrow: &Statement) -> impl Iterator<Item = &'a StatementField> {
    wide.of(PolicyField::Condition).filter(move |field| {
        let own = match narrow.values(&field.name) {
            [] if is_pattern_test(&field.name) => narrow.values(&as_equality_test(&field.name)),
            own => own,
        };
        let (inner, outer) = if field.is_negated() { (&field.values[..], own) } else { (own, &field.values[..]) };
        let admits = |wide: &Term, narrow: &Term| {
            is_pattern_test(&field.name) && includes(field, wide, narrow)
                || is_range_within(&field.name, narrow.key(), wide.key())
        };
        own.is_empty()
            || !inner.iter().all(|value| outer.contains(value) || outer.iter().any(|wide| admits(wide, value)))
    })
}

fn covers(wide: &Statement, (field, value): AxisValue) -> bool {
    let on_axis = || wide.fields.iter().filter(|own| axis_of(own) == axis_of(field));
    let has_wildcard = || {
        on_axis().any(|own| !own.is_negated() && !own.name.contains('.') && own.values.iter().any(|it| it.key() == "*"))
    };
    let (excluding, count) = (on_axis().find(|own| own.is_negated()), on_axis().count());
    match (value, excluding) {
        (None, None) => has_wildcard(),
        (None, Some(own)) => {
            count == 1
                && own.name == field.name
                && own.values.iter().all(|value| field.values.iter().any(|it| includes(field, it, value)))
        }
        (Some(value), Some(own)) => {
            let is_literal = |term: &Term| term.is_plain() && !term.key().contains("${");
            let may_exclude = |pattern: &Term| {
                !is_literal(pattern) || WildMatch::new_case_insensitive(pattern.key()).matches(value.key())
            };
            let is_one_name = is_literal(value) && !value.key().contains(['*', '?']);
            count == 1 && field.aspect != PolicyField::Principal && is_one_name && !own.values.iter().any(may_exclude)
        }
        (Some(value), None) => {
            let mut own = wide.values(&field.name).iter();
            own.any(|it| {
                includes(field, it, value)
                    || field.aspect == PolicyField::Action && wide.ranks.is_some_and(|ranks| outranks(ranks, it, value))
            }) || field.aspect == PolicyField::Principal && has_wildcard()
        }
    }
}

/// Whether `wide` matches all that `narrow` does.
fn includes(field: &StatementField, wide: &Term, narrow: &Term) -> bool {
    let (pattern, text) = (wide.key(), narrow.key());
    // Only AWS writes `Action`, and it ignores their case.
    let ignores_case = field.name.ends_with("Action");
    match field.aspect {
        _ if pattern == text || ignores_case && pattern.eq_ignore_ascii_case(text) => true,
        _ if field.name == PATH_RULE => false,
        PolicyField::Principal => pattern == "*",
        // A `?` would match a `*` of the other pattern, which stands for more than one character.
        _ if !pattern.contains('*') || pattern.contains('?') => false,
        _ if ignores_case => WildMatch::new_case_insensitive(pattern).matches(text),
        _ => WildMatch::new(pattern).matches(text),
    }
}

fn outranks(ranks: &str, wide: &Term, narrow: &Term) -> bool {
    let mut lower = ranks.split(' ').skip_while(|rank| *rank != wide.key());
    lower.any(|rank| rank == narrow.key() || rank == "*" && narrow.key() != "true")
}

//! Compares the policies on the two sides of each change, and follows statements from one policy to another.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::grants::may_grant;
use super::model::{PolicyChange, PolicyStatus, StatementChange, StatementEdit};
use super::read::{Policy, PolicyReader};
use super::statement::{Statement, StatementEffect, StatementField};
use crate::base::address::{Mode, Step};
use crate::base::providers::policy::{self, HOLDERS, PolicyField};
use crate::base::threads;
use crate::base::value::{ChangeId, Encoding};
use crate::explain::trace::OriginKind;
use crate::input::plan::Action;
use crate::redact::{Label, Redacted};
use crate::report::change::Change;
use crate::report::diff::{self, HoleFilling};
use crate::report::limits::MAX_PAIRS;
use crate::report::model::Report;

/// One policy before and after.
struct Sides<'a> {
    id: ChangeId,
    change: &'a Change,
    attribute: Option<&'a Label>,
    old: Policy,
    /// With expected values in its holes.
    new: Policy,
    /// The new policy without them, if a forecast that is only likely went into `new`.
    unassumed: Option<Policy>,
}

/// A statement that comes or goes, whatever its name.
type StatementContent<'a> = (StatementEffect, &'a [StatementField]);

pub fn find<'a>(report: &'a Report, _access: crate::explain::access::Access) -> Vec<PolicyChange> {
    let changes = Vec::from_iter(report.shown_changes().filter(|(_, change)| {
        report.explained && change.mode == Mode::Managed && !matches!(change.action, Action::NoOp | Action::Forget)
    }));
    let all: Vec<Sides> = threads::joined(threads::halves(changes.len(), |half| {
        let mut bindings = HashMap::default();
        let of_change = |&(id, change): &(ChangeId, &'a Change)| {
            let binding = bindings.entry(&change.type_name).or_insert_with(|| policy::binding(&change.type_name));
            sides(report, id, change, binding.as_deref())
        };
        changes[half].iter().flat_map(of_change).collect()
    }));
    let moving = |of: for<'s> fn(&'s Sides) -> Vec<&'s Statement>| -> HashMap<StatementContent, &Sides> {
        all.iter().flat_map(|sides| of(sides).into_iter().map(move |one| (content(one), sides))).collect()
    };
    let are_all_new = all.iter().all(|sides| sides.old.statements.is_empty());
    let (leaving, arriving) = threads::both_if_long(
        all.len(),
        || moving(|sides| if sides.new.is_partial { Vec::new() } else { missing(&sides.old, &sides.new) }),
        || if are_all_new { HashMap::default() } else { moving(|sides| missing(&sides.new, &sides.old)) },
    );
    let compare =
        |half: std::ops::Range<usize>| all[half].iter().filter_map(|it| it.compare(&leaving, &arriving)).collect();
    let mut found: Vec<_> = threads::joined(threads::halves(all.len(), compare));
    found.sort_by_key(|policy| (policy.status, !policy.may_grant));
    found
}

fn sides<'a>(
    report: &Report,
    id: ChangeId,
    change: &'a Change,
    binding: Option<&[(&'a str, PolicyField)]>,
) -> Vec<Sides<'a>> {
    let (before, after) = (&change.before, &change.after);
    let reader = |holes| PolicyReader { report, holes };
    let both = |attribute, old: Policy, read: &dyn Fn(PolicyReader) -> Policy| {
        let new = read(reader(HoleFilling::Expected));
        let forecasts = &report.forecasts;
        let is_assumed = new.previews.iter().any(|id| forecasts.expected.get(id).is_some_and(|one| !one.certain));
        let is_policy = !old.statements.is_empty() || !new.statements.is_empty() || new.is_partial || old.is_partial;
        is_policy.then(|| Sides {
            id,
            change,
            attribute,
            old,
            new,
            unassumed: is_assumed.then(|| read(reader(HoleFilling::Named))),
        })
    };
    let mut found = Vec::new();
    for (name, old, new) in diff::zip_entries(Some(before), Some(after)).filter(|(_, old, new)| old != new) {
        let (old_value, new) = (old.unwrap_or(&Redacted::Null), new.unwrap_or(&Redacted::Null));
        let is_providers = |id| report.origin(id).is_some_and(|origin| origin.kind == OriginKind::Provider);
        let forecast = match new {
            Redacted::Unknown(id) if is_providers(*id) => continue,
            Redacted::Unknown(id) => report.forecasts.unknowns.get(id),
            Redacted::Sensitive(secret) if secret.is_unknown => {
                secret.unknowns.first().and_then(|id| report.forecasts.unknowns.get(id))
            }
            _ => None,
        };
        let read_old = || reader(HoleFilling::Named).attribute(name, old_value, false);
        let old = read_old();
        let had_policy =
            !old.statements.is_empty() && old_value.encoding().is_some_and(|encoding| encoding != Encoding::Yaml);
        let sides = both(Some(name), old, &|reader| reader.attribute(name, new, had_policy));
        found.extend(match forecast.filter(|forecast| forecast.is_same()) {
            Some(forecast) if forecast.certain => None,
            Some(_) => sides.map(|sides| {
                let unassumed = Some(reader(HoleFilling::Named).attribute(name, new, had_policy));
                Sides { new: Policy { is_partial: false, ..read_old() }, unassumed, ..sides }
            }),
            None => sides,
        });
    }
    if let Some(listed) = binding {
        let forcing = change.replace_paths.iter().filter_map(|path| path.first().and_then(Step::as_key));
        let others = forcing.filter(|name| !listed.iter().any(|(listed, _)| listed == &&***name));
        let arguments: Vec<(&str, PolicyField)> =
            listed.iter().copied().chain(others.map(|name| (&**name, PolicyField::Resource))).collect();
        let old = reader(HoleFilling::Named).binding(&arguments, before, &Redacted::Null);
        found.extend(both(None, old, &|reader| reader.binding(&arguments, after, before)));
    }
    found
}

fn content(statement: &Statement) -> StatementContent<'_> {
    (statement.effect, &statement.fields)
}

/// The statements of one policy that the other lacks.
fn missing<'a>(one: &'a Policy, other: &Policy) -> Vec<&'a Statement> {
    if one.statements.is_empty() || other.statements.is_empty() {
        return one.statements.iter().collect();
    }
    let others: HashSet<StatementContent> = other.statements.iter().map(content).collect();
    one.statements.iter().filter(|statement| !others.contains(&content(statement))).collect()
}

impl Sides<'_> {
    fn compare(
        &self,
        leaving: &HashMap<StatementContent, &Sides>,
        arriving: &HashMap<StatementContent, &Sides>,
    ) -> Option<PolicyChange> {
        let (old, new) = (&self.old, &self.new);
        let partner = |moves: &HashMap<StatementContent, &Sides>, statement: &Statement| {
            let other = moves.get(&content(statement)).filter(|other| other.id != self.id && statement.is_known())?;
            let is_alike = other.attribute == self.attribute
                && (self.attribute.is_some() || other.change.type_name == self.change.type_name);
            is_alike.then(|| (other.id, self.has_same_holder(other)))
        };
        let grants = |new: &Policy| {
            // A statement that moves to someone else's policy is new to them.
            let stays =
                |moves, one: &Statement| partner(moves, one).is_some_and(|(_, has_same_holder)| has_same_holder);
            let added: Vec<_> = missing(new, old).into_iter().filter(|one| !stays(leaving, one)).collect();
            let removed: Vec<_> = missing(old, new).into_iter().filter(|one| !stays(arriving, one)).collect();
            new.is_partial || old.is_partial || may_grant(&added, &removed, &new.statements, &old.statements)
        };
        let may_grant = grants(self.unassumed.as_ref().unwrap_or(new));

        let mut statements = Vec::new();
        let mut unmoved = |all: Vec<&'_ Statement>, moves, edit: fn(ChangeId) -> StatementEdit| -> Vec<Statement> {
            let moved = all.iter().filter_map(|one| Some(StatementChange::whole(edit(partner(moves, one)?.0), one)));
            statements.extend(moved);
            all.into_iter().filter(|one| partner(moves, one).is_none()).cloned().collect()
        };
        let added = unmoved(missing(new, old), leaving, StatementEdit::MovedFrom);
        let removed = unmoved(missing(old, new), arriving, StatementEdit::MovedTo);
        let mut edits = paired(&added, removed);
        // What we cannot read may still hold the old statements.
        edits.retain(|edit| !new.is_partial || edit.edit != StatementEdit::Removed);
        edits.extend(statements);

        let status = match (edits.is_empty(), may_grant) {
            _ if new.is_partial || old.is_partial && self.unassumed.is_none() => PolicyStatus::Unreadable,
            (true, true) => PolicyStatus::ExpectedSame,
            (true, false) => return None,
            _ if old.statements.is_empty() => PolicyStatus::New,
            _ if new.statements.is_empty() => PolicyStatus::Removed,
            _ => PolicyStatus::Changed,
        };
        let (change, attribute, previewed) = (self.id, self.attribute.cloned(), !new.previews.is_empty());
        Some(PolicyChange { change, attribute, status, previewed, may_grant, statements: edits })
    }

    /// Whether two policies apply to the same role, bucket or the like. A managed policy names no holder, and a new one
    /// applies to nobody: what attaches it is judged as a binding of its own.
    fn has_same_holder(&self, other: &Sides) -> bool {
        let holders = |sides: &Sides| {
            let values = if sides.change.action.removes() { &sides.change.before } else { &sides.change.after };
            HOLDERS.map(|name| diff::entry(values, name).filter(|value| !diff::is_default(value)).cloned())
        };
        let (own, its) = (holders(self), holders(other));
        let stands_alone = own.iter().all(Option::is_none) && self.attribute.is_some_and(|name| &**name == "policy");
        let is_new = [self, other].iter().any(|sides| sides.change.action == Action::Create);
        self.attribute.is_none()
            || own == its
                && own.iter().flatten().all(super::statement::is_known)
                && (own.iter().any(Option::is_some) || stands_alone && is_new)
    }
}

/// Shows an added statement as a change of the removed one with its name, or else of the one most like it.
fn paired(added: &[Statement], mut removed: Vec<Statement>) -> Vec<StatementChange> {
    let may_pair = added.len() * removed.len() <= MAX_PAIRS;
    let mut changes = Vec::new();
    for new in added {
        let closeness = |old: &Statement| {
            let shared = new.size() - new.without(old).iter().map(|field| field.values.len()).sum::<usize>();
            let is_namesake = new.name.is_some() && new.name == old.name;
            let is_like = (new.name.is_none() || old.name.is_none())
                && (3 * shared >= new.size().min(old.size()) || new.effect == StatementEffect::None);
            (new.effect == old.effect && (is_namesake || is_like)).then_some((is_namesake, shared))
        };
        let candidates = removed.iter().enumerate().take(if may_pair { usize::MAX } else { 0 });
        let best = candidates.filter_map(|(at, old)| Some((closeness(old)?, Reverse(at)))).max();
        changes.push(match best.map(|(_, Reverse(at))| removed.remove(at)) {
            None => StatementChange::whole(StatementEdit::Added, new),
            Some(old) => {
                let gained = new.without(&old);
                let kept = new.without(&Statement { fields: gained.clone(), ..old.clone() });
                let principals = kept.into_iter().filter(|field| field.aspect == PolicyField::Principal).collect();
                StatementChange {
                    principals,
                    gained,
                    lost: old.without(new),
                    ..StatementChange::whole(StatementEdit::Changed, new)
                }
            }
        });
    }
    changes.extend(removed.iter().map(|old| StatementChange::whole(StatementEdit::Removed, old)));
    changes
}

impl StatementChange {
    fn whole(edit: StatementEdit, statement: &Statement) -> StatementChange {
        let (gained, lost) = match edit {
            StatementEdit::Removed | StatementEdit::MovedTo(_) => (Vec::new(), statement.fields.clone()),
            _ => (statement.fields.clone(), Vec::new()),
        };
        StatementChange {
            edit,
            effect: statement.effect,
            name: statement.name.clone(),
            principals: Vec::new(),
            gained,
            lost,
        }
    }
}

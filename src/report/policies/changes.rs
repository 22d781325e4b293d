//! Puts together what is said of each policy that the apply writes.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::cover::ComparisonBudget;
use super::edits::{MovingItems, edits, missing};
use super::grants::{AccessComparison, AccessVerdict};
use super::holder::{AccessHolder, ExclusiveList};
use super::holdings::{Holdings, SharedPart};
use super::model::{AccessDoubt, PolicyChange, PolicyStatus, StatementChange, StatementEdit};
use super::statement::{StatementEffect, StatementField};
use super::term::Term;
use super::values::Foresight;
use super::versions::{PolicyReader, PolicyVersions};
use super::{severity, unfamiliar};
use crate::base::address::Mode;
use crate::base::providers::access_rows::HolderClass;
use crate::base::providers::access_table::{ATTACHMENT_COUNT, OWN_NAMES, is_an_identity, resets_to_default};
use crate::base::threads;
use crate::explain::access::Access;
use crate::explain::outcome::SideEffect;
use crate::input::plan::Action;
use crate::redact::Redacted;
use crate::report::diff;
use crate::report::limits::MAX_COMPARISONS;
use crate::report::model::Report;

/// The worst comes first.
pub fn find(report: &Report, access: Access) -> Vec<PolicyChange> {
    if !report.explained {
        return Vec::new();
    }
    let mut reader = PolicyReader::new(report, &access);
    let all = reader.read_all();
    let (familiar, mut found) =
        threads::both_if_long(report.changes.len(), || changes(&reader, &all), || unfamiliar::find(&reader, &all));
    found.extend(familiar);
    severity::sort_policies(&mut found);
    threads::free_if_long(report.changes.len(), all);
    found
}

fn changes(reader: &PolicyReader, all: &[PolicyVersions]) -> Vec<PolicyChange> {
    let (report, length) = (reader.report, reader.report.changes.len());
    let before = Holdings::of(all.iter().map(|one| (&one.old, |_| true)));
    let (likely, certain) = threads::both_if_long(
        length,
        || holdings_after(all, &before, Foresight::Likely),
        || all.iter().any(PolicyVersions::is_assumed).then(|| holdings_after(all, &before, Foresight::Certain)),
    );
    let destroyed = LazyLock::new(|| destroyed_names(reader));
    let is_gone = |holder: &AccessHolder| {
        let names = [&holder.name]
            .into_iter()
            .chain(holder.scope.iter().flat_map(|field| &field.values).filter(|_| holder.kind.key.is_empty()));
        names.cloned().any(|name| destroyed.contains(&(&*holder.type_name, name, holder.configuration)))
    };

    let is_written = |one: &&PolicyVersions| {
        [Foresight::Shown, Foresight::Likely, Foresight::Certain].iter().any(|it| one.is_written(*it))
    };
    let written: Vec<&PolicyVersions> = all.iter().filter(is_written).collect();
    let sides = || written.iter().map(|one| (one.id, &one.old, one.new_side(Foresight::Shown)));
    let moving = <[MovingItems; 2]>::from(threads::both_if_long(
        length,
        || MovingItems::new(&before, sides().filter(|(_, _, new)| !new.is_left_to_provider)),
        || MovingItems::new(&likely, sides().map(|(id, old, new)| (id, new, old))),
    ));
    let judge_part = |part: Range<usize>| {
        let budget = ComparisonBudget(Cell::new(MAX_COMPARISONS));
        let comparison = AccessComparison { before: &before, after: &likely, is_gone: &is_gone, budget: &budget };
        let judge = |one| policy_change(one, verdict(report, one, comparison, certain.as_ref()), &moving, comparison);
        Vec::from_iter(written[part].iter().copied().filter_map(judge))
    };
    threads::joined(threads::in_parts(written.len(), judge_part))
}

/// `certain` is what holders have afterwards if nothing is assumed. None if that is the same as in `comparison`.
fn verdict<'a, 'c>(
    report: &Report,
    one: &'a PolicyVersions,
    comparison: AccessComparison<'a, 'c>,
    certain: Option<&'c Holdings<'a>>,
) -> AccessVerdict {
    // Each policy adds a little, so that the work grows with the plan and no faster.
    comparison.budget.0.update(|left| left + MAX_COMPARISONS / 200);
    let change = report.change(one.id);
    let attachments = match diff::entry(&change.before, ATTACHMENT_COUNT) {
        Some(Redacted::Number(count)) => count.parse().ok(),
        _ => None,
    };
    let mut verdict = comparison.judge(&one.old, one.new_side(Foresight::Likely), attachments);
    if let (false, Some(after)) = (verdict.may_grant(), certain)
        && (AccessComparison { after, ..comparison })
            .judge(&one.old, one.new_side(Foresight::Certain), attachments)
            .may_grant()
    {
        let outcomes = &report.outcomes;
        let may_be_lost = outcomes.caused_by(one.id).chain(outcomes.suffered_by(one.id)).any(SideEffect::takes_all);
        verdict.doubt = Some(if may_be_lost { AccessDoubt::MayBeLost } else { AccessDoubt::OnlyExpected });
    }
    let stays = |holder| !(comparison.is_gone)(holder) && comparison.after.total(holder).items.is_empty();
    if change.action == Action::Delete
        && resets_to_default(&change.type_name)
        && one.old.holder.as_ref().is_some_and(stays)
    {
        verdict.doubt = Some(AccessDoubt::ResetsToDefault);
    }
    verdict
}

/// What a resource leaves alone does not stay if another one overwrites it, or takes the same thing away.
fn holdings_after<'a>(all: &'a [PolicyVersions], before: &Holdings<'a>, foresight: Foresight) -> Holdings<'a> {
    let written = all.iter().filter(|one| one.is_written(foresight));
    let displaced: HashSet<_> = written
        .flat_map(|one| before.displaced(&one.old, one.new_side(foresight)))
        .filter_map(SharedPart::of)
        .collect();
    let is_displaced = |holding| SharedPart::of(holding).is_some_and(|part| displaced.contains(&part));
    Holdings::of(
        all.iter()
            .map(|one| (one.new_side(foresight), move |holding| one.is_written(foresight) || !is_displaced(holding))),
    )
}

/// The type, a name and the provider configuration of each object that the apply destroys and does not make again.
fn destroyed_names<'a>(reader: &PolicyReader<'a>) -> HashSet<(&'a str, Term, Option<usize>)> {
    let (values, mut destroyed, mut created) =
        (reader.values(Foresight::Shown), HashSet::default(), HashSet::default());
    for (id, change) in reader.report.shown_changes().filter(|(_, change)| change.mode == Mode::Managed) {
        let names =
            |object| OWN_NAMES.iter().filter_map(move |name| diff::entry(object, name)).map(|name| values.term(name));
        let (type_name, configuration) = (&*change.type_name, reader.access.configurations.get(&id).copied());
        if change.action == Action::Delete && change.deposed.is_none()
            || change.action.replaces() && is_an_identity(type_name)
        {
            let own = (change.action == Action::Delete).then(|| Term::opaque("", id));
            destroyed.extend(
                names(&change.before)
                    .chain(own)
                    .flat_map(|name| [(type_name, name.clone(), configuration), (type_name, name, None)]),
            );
        }
        if change.action.creates() {
            created.extend(names(&change.after).map(|name| (type_name, name)));
        }
    }
    destroyed.retain(|(type_name, name, _)| !created.contains(&(*type_name, name.clone())));
    destroyed
}

fn policy_change<'a>(
    one: &'a PolicyVersions,
    verdict: AccessVerdict,
    moving: &[MovingItems<'a, '_>; 2],
    comparison: AccessComparison<'a, '_>,
) -> Option<PolicyChange> {
    let (old, shown, likely) = (&one.old, one.new_side(Foresight::Shown), one.new_side(Foresight::Likely));
    let (may_grant, mut gains, mut doubt) = (verdict.may_grant(), verdict.gains, verdict.doubt);
    let statements = edits(one.id, old, shown, gains.is_empty().then_some(moving));
    let is_unreadable = matches!(doubt, Some(AccessDoubt::Unreadable)) && (old.is_partial() || shown.is_partial());
    let status = match () {
        _ if !may_grant && (statements.is_empty() || shown.is_left_to_provider) => return None,
        _ if is_unreadable || old.is_partial() && !gains.is_empty() => PolicyStatus::Unreadable,
        _ if statements.is_empty() && matches!(doubt, Some(AccessDoubt::OnlyExpected)) => PolicyStatus::ExpectedSame,
        _ if old.clauses.is_empty() => PolicyStatus::New,
        _ if shown.clauses.is_empty() => PolicyStatus::Removed,
        _ => PolicyStatus::Changed,
    };
    if old.is_partial() && !gains.is_empty() {
        // The holder may have had it all.
        (gains, doubt) = (Vec::new(), Some(AccessDoubt::Unreadable));
    } else if let Some(value) = swapped_for_unknown(&statements).filter(|_| !gains.is_empty()) {
        (gains, doubt) = (Vec::new(), Some(AccessDoubt::UnknownValue(value.clone())));
    } else if doubt.is_some() && !is_unreadable && statements.iter().any(|edit| edit.effect == StatementEffect::None) {
        doubt = Some(AccessDoubt::Unfamiliar);
    }
    severity::sort_gains(&mut gains);
    let is_same = missing(old, likely).is_empty() && missing(likely, old).is_empty();
    Some(PolicyChange {
        change: one.id,
        attribute: old.attribute.clone(),
        status,
        previewed: shown.notes.is_previewed,
        may_grant,
        only_follows_replacement: !may_grant && is_same && likely.notes.followed.is_some(),
        holders: holders(one, comparison),
        gains,
        doubt,
        statements,
    })
}

/// If all that differs is that values give way to ones that we cannot see: the first of those. They may turn out the same.
fn swapped_for_unknown(statements: &[StatementChange]) -> Option<&Term> {
    let overlap = |one: &StatementField, other: &StatementField| {
        one.name.starts_with(&*other.name) || other.name.starts_with(&*one.name)
    };
    let is_swap = |edit: &StatementChange| {
        let replaces = |new: &StatementField| {
            let old = edit.lost.iter().filter(|old| overlap(old, new)).map(|old| old.values.len()).sum::<usize>();
            new.values.len() <= old && new.values.iter().all(|value| !value.is_plain())
        };
        edit.edit == StatementEdit::Changed
            && edit.gained.iter().all(replaces)
            && edit.lost.iter().all(|old| edit.gained.iter().any(|new| overlap(old, new)))
    };
    statements.iter().all(is_swap).then(|| statements.first()?.gained.first()?.worst_first().first().copied())?
}

/// A managed policy stands for its users, if the plan has any.
fn holders<'a>(one: &'a PolicyVersions, comparison: AccessComparison<'a, '_>) -> Vec<AccessHolder> {
    let new = one.new_side(Foresight::Likely);
    let (side, holdings) = if new.clauses.is_empty() { (&one.old, comparison.before) } else { (new, comparison.after) };
    let (mut all, mut seen) = (Vec::new(), HashSet::default());
    let exclusive = new.exclusive.as_ref().map(ExclusiveList::holder);
    for holder in side.holdings().map(|holding| &holding.holder).chain(exclusive).filter(|holder| seen.insert(*holder))
    {
        match holdings.users(holder) {
            users @ [_, ..] if holder.kind.class == HolderClass::Policy => all.extend(users.iter().copied().cloned()),
            _ => all.push(holder.clone()),
        }
    }
    all
}

//! Lists how the statements of one policy differ as they are written, and which of them only move to another policy.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::holder::{AccessHolder, Clause, HeldItem, PolicySide};
use super::holdings::Holdings;
use super::model::{StatementChange, StatementEdit};
use super::statement::{Statement, StatementEffect};
use crate::base::providers::access_rows::HolderClass;
use crate::base::providers::policy::PolicyField;
use crate::base::value::ChangeId;
use crate::report::limits::MAX_PAIRS;

/// A clause that can be read.
type WrittenClause<'a> = (&'a Clause, &'a Statement);

/// What holders lose to one change, or get from it. One is made for each side of the apply.
pub struct MovingItems<'a, 'c> {
    side: &'c Holdings<'a>,
    changes: HashMap<(&'a AccessHolder, &'a HeldItem), ChangeId>,
}

impl<'a, 'c> MovingItems<'a, 'c> {
    pub fn new(side: &'c Holdings<'a>, all: impl Iterator<Item = (ChangeId, &'a PolicySide, &'a PolicySide)>) -> Self {
        let mut moving = MovingItems { side, changes: HashMap::default() };
        for (id, one, other) in all.filter(|(_, _, other)| !other.is_partial()) {
            for (clause, _) in missing(one, other) {
                moving.changes.extend(held(clause, side).into_iter().map(|key| (key, id)));
            }
        }
        moving
    }

    /// The change that has the other end of a move, if every holder of the clause has one.
    fn partner(&self, own: ChangeId, clause: &'a Clause, its_side: &Holdings<'a>) -> Option<ChangeId> {
        let all = if self.changes.is_empty() { Vec::new() } else { held(clause, its_side) };
        let partners = all.iter().map(|key| self.changes.get(key).copied().filter(|other| *other != own));
        partners.collect::<Option<Vec<_>>>()?.first().copied()
    }
}

/// What a clause gives to whom, where a managed policy stands for its users.
fn held<'a>(clause: &'a Clause, side: &Holdings<'a>) -> Vec<(&'a AccessHolder, &'a HeldItem)> {
    let mut all = Vec::new();
    for holding in &clause.holdings {
        match holding.holder.kind.class {
            HolderClass::Policy => all.extend(side.users(&holding.holder).iter().map(|user| (*user, &holding.item))),
            _ => all.push((&holding.holder, &holding.item)),
        }
    }
    all
}

/// The clauses of one side that the other lacks. If the policy goes to another holder, that is all of them.
pub fn missing<'a>(one: &'a PolicySide, other: &PolicySide) -> Vec<WrittenClause<'a>> {
    let others = other.clauses.iter().filter(|_| one.holder == other.holder);
    let others: HashSet<_> = others.filter_map(|clause| clause.written.as_ref()).collect();
    let all = one.clauses.iter().filter_map(|clause| Some((clause, clause.written.as_ref()?)));
    all.filter(|(_, statement)| !others.contains(statement)).map(|(clause, statement)| (clause, &**statement)).collect()
}

/// `[leaving, arriving]` is None where no statement may be called moved.
pub fn edits<'a>(
    id: ChangeId,
    old: &'a PolicySide,
    new: &'a PolicySide,
    moving: Option<&[MovingItems<'a, '_>; 2]>,
) -> Vec<StatementChange> {
    let mut moves = Vec::new();
    let mut unmoved = |mut all: Vec<WrittenClause<'a>>, own: usize, edit: fn(ChangeId) -> StatementEdit| {
        all.retain(|one| {
            let partner = moving.and_then(|moving| moving[1 - own].partner(id, one.0, moving[own].side));
            moves.extend(partner.map(|other| whole(edit(other), *one)));
            partner.is_none()
        });
        all
    };
    let added = unmoved(missing(new, old), 1, StatementEdit::MovedFrom);
    let removed = unmoved(missing(old, new), 0, StatementEdit::MovedTo);
    let may_pair = old.holder == new.holder && added.len() * removed.len() <= MAX_PAIRS;
    let mut edits = paired(&added, removed, may_pair);
    // What we cannot read may still hold the old statements.
    edits.retain(|edit| !new.is_partial() || edit.edit != StatementEdit::Removed);
    edits.extend(moves);
    edits
}

/// Shows an added statement as a change of the removed one with its name, or else of the one most like it.
fn paired(added: &[WrittenClause], mut removed: Vec<WrittenClause>, may_pair: bool) -> Vec<StatementChange> {
    let mut changes = Vec::new();
    for &(clause, new) in added {
        let closeness = |&(other, old): &WrittenClause| {
            let shared = new.size() - new.without(old).iter().map(|field| field.values.len()).sum::<usize>();
            let shares_action = || {
                new.of(PolicyField::Action)
                    .any(|field| field.values.iter().any(|it| old.values(&field.name).contains(it)))
            };
            let is_namesake = clause.name.is_some() && clause.name == other.name;
            let is_like = (clause.name.is_none() || other.name.is_none())
                && (3 * shared >= new.size().min(old.size()) || shares_action() || new.effect == StatementEffect::None);
            (new.effect == old.effect && (is_namesake || is_like)).then_some((is_namesake, shared))
        };
        let candidates = removed.iter().enumerate().take(if may_pair { usize::MAX } else { 0 });
        let best = candidates.filter_map(|(at, old)| Some((closeness(old)?, Reverse(at)))).max();
        changes.push(match best.map(|(_, Reverse(at))| removed.remove(at)) {
            None => whole(StatementEdit::Added, (clause, new)),
            Some((_, old)) => {
                let gained = new.without(old);
                let kept = new.without(&Statement { fields: gained.clone(), ..*old });
                let principals = kept.into_iter().filter(|field| field.aspect == PolicyField::Principal).collect();
                StatementChange {
                    principals,
                    gained,
                    lost: old.without(new),
                    ..whole(StatementEdit::Changed, (clause, new))
                }
            }
        });
    }
    changes.extend(removed.into_iter().map(|old| whole(StatementEdit::Removed, old)));
    changes
}

fn whole(edit: StatementEdit, (clause, statement): WrittenClause) -> StatementChange {
    let (gained, lost) = match edit {
        StatementEdit::Removed | StatementEdit::MovedTo(_) => (Vec::new(), statement.fields.clone()),
        _ => (statement.fields.clone(), Vec::new()),
    };
    StatementChange { edit, effect: statement.effect, name: clause.name.clone(), principals: Vec::new(), gained, lost }
}

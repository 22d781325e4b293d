//! What the holders of one policy gain, by comparing all that they have before and after the apply.

use foldhash::{HashMap, HashSet};

use super::cover::{ComparisonBudget, lacking_conditions, uncovered, unshadowed};
use super::holder::{AccessHolder, ExclusiveList, HeldItem, Holding, PolicySide};
use super::holdings::Holdings;
use super::index::StatementList;
use super::model::{AccessDoubt, AccessGain, Widening};
use super::statement::{Statement, StatementEffect};
use crate::base::providers::access_rows::HolderClass;
use crate::base::providers::access_table::only_allows;
use crate::base::providers::policy::{PATH_RULE, PolicyField};

/// Both sides of the apply.
#[derive(Clone, Copy)]
pub struct AccessComparison<'a, 'c> {
    pub before: &'c Holdings<'a>,
    pub after: &'c Holdings<'a>,
    /// Whether the apply destroys a holder, so that nothing needs to be denied any more.
    pub is_gone: &'c dyn Fn(&AccessHolder) -> bool,
    pub budget: &'c ComparisonBudget,
}

#[derive(Default)]
pub struct AccessVerdict {
    pub gains: Vec<AccessGain>,
    pub doubt: Option<AccessDoubt>,
    positions: HashMap<(Widening, Option<AccessHolder>), usize>,
    named: HashSet<(usize, AccessHolder)>,
}

impl AccessVerdict {
    pub fn may_grant(&self) -> bool {
        !self.gains.is_empty() || self.doubt.is_some()
    }

    fn gain(&mut self, holder: &AccessHolder, what: Widening, through: Option<&AccessHolder>) {
        let at = *self.positions.entry((what.clone(), through.cloned())).or_insert(self.gains.len());
        if at == self.gains.len() {
            self.gains.push(AccessGain { holders: Vec::new(), what, through: through.cloned() });
        }
        // A policy comes after its users, and is named only if none of them is.
        let is_said = holder.kind.class == HolderClass::Policy && !self.gains[at].holders.is_empty();
        if !is_said && self.named.insert((at, holder.clone())) {
            self.gains[at].holders.push(holder.clone());
        }
    }

    fn doubt(&mut self, doubt: AccessDoubt) {
        self.doubt.get_or_insert(doubt);
    }
}

impl<'a> AccessComparison<'a, '_> {
    /// `attachments` is the provider's count of those of a managed policy.
    pub fn judge(self, old: &'a PolicySide, new: &'a PolicySide, attachments: Option<usize>) -> AccessVerdict {
        let mut verdict = AccessVerdict::default();
        for Holding { holder, item, .. } in new.holdings() {
            for one in self.affected(holder, self.after, attachments) {
                self.gained(one, item, None, &mut verdict);
            }
        }
        // A policy that we cannot read may still hold the old Denies.
        if verdict.doubt.is_some() {
            return verdict;
        }
        for Holding { holder, item, .. } in old.holdings().chain(self.before.displaced(old, new)) {
            // Where a user loses the policy itself, that is said of its attachment.
            let keeps_policy = |one: &&'a AccessHolder| {
                *one == holder || self.after.total(one).set.contains(&HeldItem::Attached(holder.clone()))
            };
            let is_empty_anew = |one: &'a AccessHolder| {
                new.is_left_to_provider && self.after.total(one).items.iter().all(|item| !may_allow(item))
            };
            for one in self.affected(holder, self.before, attachments).filter(keeps_policy) {
                if !self.after.total(one).set.contains(item) && !is_empty_anew(one) {
                    self.lost(one, item, None, &mut verdict);
                }
            }
        }
        if let (None, Some(holder)) = (&old.exclusive, new.exclusive.as_ref().map(ExclusiveList::holder))
            && self.before.declared(holder).or(self.after.declared(holder)).is_none()
        {
            verdict.doubt(AccessDoubt::RemovesUnlisted);
        }
        verdict
    }

    /// A managed policy stands for its users, and for itself too unless the plan is shown to hold them all.
    fn affected(
        self,
        holder: &'a AccessHolder,
        side: &Holdings<'a>,
        attachments: Option<usize>,
    ) -> impl Iterator<Item = &'a AccessHolder> {
        let is_policy = holder.kind.class == HolderClass::Policy;
        let is_boundary = self.after.is_a_boundary(holder);
        let has_other_users = match (self.before.declared(holder), self.after.declared(holder)) {
            (_, None) => false,
            (None, _) => self.after.users(holder).is_empty() && !is_boundary,
            _ => is_boundary || attachments.is_none_or(|count| count == 0 || count != self.before.users(holder).len()),
        };
        let users = if is_policy { side.users(holder) } else { &[] };
        users.iter().copied().chain((!is_policy || has_other_users).then_some(holder))
    }

    fn gained(
        self,
        holder: &'a AccessHolder,
        item: &'a HeldItem,
        through: Option<&AccessHolder>,
        verdict: &mut AccessVerdict,
    ) {
        let old = self.before.total(holder);
        match item {
            _ if old.set.contains(item) => {}
            HeldItem::Statement(rule) if rule.effect != StatementEffect::Deny => {
                let allows = old.allows.that_may_cover(rule);
                let Some(parts) = uncovered(rule, &allows, self.budget) else {
                    return verdict.doubt(AccessDoubt::TooLarge);
                };
                parts.into_iter().for_each(|part| verdict.gain(holder, self.allowed(part, &allows), through));
            }
            HeldItem::Unreadable(_) => verdict.doubt(AccessDoubt::Unreadable),
            HeldItem::Attached(target) if through.is_none() => {
                let declared = self.after.declared(target);
                let title = declared.unwrap_or(target);
                // The statements of a new policy are said where they are written.
                let mut unsaid = AccessVerdict::default();
                let is_new = self.before.declared(target).is_none() && target.kind.class == HolderClass::Policy;
                for inner in &self.after.total(target).items {
                    self.gained(holder, inner, Some(title), if is_new { &mut unsaid } else { verdict });
                }
                if declared.is_none() || target.kind.class != HolderClass::Policy || unsaid.may_grant() {
                    verdict.gain(holder, Widening::Attached(title.clone()), None);
                }
            }
            HeldItem::Attached(target) if self.after.declared(target).is_none() => {
                verdict.gain(holder, Widening::Attached(target.clone()), through)
            }
            _ => {}
        }
    }

    /// Where only a condition differs from an old statement, that is what a reader needs to know.
    fn allowed(self, mut part: Statement, old: &[&Statement]) -> Widening {
        let mut dropped = Vec::new();
        for condition in lacking_conditions(&part, old, self.budget) {
            match part.fields.iter().position(|field| field.name == condition.name) {
                None => dropped.push(condition.clone()),
                Some(at) => {
                    let first =
                        part.fields.iter().position(|field| field.aspect == PolicyField::Condition).unwrap_or(at);
                    part.fields[at].values.retain(|value| condition.is_negated() || !condition.values.contains(value));
                    part.fields.swap(first, at);
                }
            }
        }
        Widening::Allowed(part, dropped)
    }

    fn lost(
        self,
        holder: &'a AccessHolder,
        item: &'a HeldItem,
        through: Option<&AccessHolder>,
        verdict: &mut AccessVerdict,
    ) {
        let new = self.after.total(holder);
        match item {
            _ if new.set.contains(item) => {}
            HeldItem::Statement(rule) if rule.effect == StatementEffect::Allow && rule.values(PATH_RULE).is_empty() => {
            }
            _ if (self.is_gone)(holder) => {}
            HeldItem::Statement(rule) if rule.effect == StatementEffect::Allow => {
                if self.budget.spend(new.allows.all.len()).is_none() {
                    verdict.doubt(AccessDoubt::TooLarge);
                } else if !new
                    .allows
                    .all
                    .iter()
                    .chain(&new.denies.all)
                    .any(|one| one.values(PATH_RULE) == rule.values(PATH_RULE))
                {
                    let parts = new.allows.all.iter().filter_map(|wider| unshadowed(rule, wider));
                    parts.for_each(|part| verdict.gain(holder, Widening::Allowed(part, Vec::new()), None));
                }
            }
            HeldItem::Statement(rule) => {
                let Some(parts) = uncovered(rule, &new.denies.that_may_cover(rule), self.budget) else {
                    return verdict.doubt(AccessDoubt::TooLarge);
                };
                parts.into_iter().for_each(|part| verdict.gain(holder, Widening::NoLongerDenied(part), through));
            }
            HeldItem::Unreadable(_) => verdict.doubt(AccessDoubt::Unreadable),
            HeldItem::Attached(target) => match self.before.declared(target) {
                None if !only_allows(&target.kind, target.name.key()) => {
                    verdict.doubt(AccessDoubt::UnseenDeny(target.clone()))
                }
                Some(title) if through.is_none() => self
                    .before
                    .total(target)
                    .items
                    .iter()
                    .for_each(|inner| self.lost(holder, inner, Some(title), verdict)),
                _ => {}
            },
            HeldItem::Boundary(old) => {
                let boundary =
                    new.items.iter().find_map(|item| if let HeldItem::Boundary(one) = item { Some(one) } else { None });
                if !boundary.is_some_and(|new| self.is_as_narrow(old, new)) {
                    let new = boundary.map(|new| self.after.declared(new).unwrap_or(new).clone());
                    verdict.gain(holder, Widening::Unbounded(old.clone(), new), None);
                }
            }
        }
    }

    fn is_as_narrow(self, old: &'a AccessHolder, new: &'a AccessHolder) -> bool {
        let (was, is) = (self.before.total(old), self.after.total(new));
        let is_within = |list: &StatementList, others: &StatementList| {
            list.all
                .iter()
                .all(|one| uncovered(one, &others.that_may_cover(one), self.budget).is_some_and(|left| left.is_empty()))
        };
        self.before.declared(old).and(self.after.declared(new)).is_some()
            && [&was, &is].iter().all(|total| total.allows.all.len() + total.denies.all.len() == total.items.len())
            && is_within(&is.allows, &was.allows)
            && is_within(&was.denies, &is.denies)
    }
}

fn may_allow(item: &HeldItem) -> bool {
    match item {
        HeldItem::Statement(rule) => rule.effect != StatementEffect::Deny,
        other => !matches!(other, HeldItem::Boundary(_)),
    }
}

//! All that each holder has on one side of the apply, from all resources of the plan.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::holder::{AccessHolder, ExclusiveList, HeldItem, Holding, PolicySide};
use super::index::StatementList;
use super::statement::StatementEffect;
use super::term::Term;
use crate::base::providers::access_rows::HolderClass;

/// What a holder has only once, though several resources may manage it or mirror it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SharedPart<'a> {
    Document(&'a Term),
    Attachment(&'a AccessHolder),
}

#[derive(Default)]
pub struct Holdings<'a> {
    own: HashMap<&'a AccessHolder, OwnHoldings<'a>>,
    by_part: HashMap<(&'a AccessHolder, SharedPart<'a>), Vec<&'a Holding>>,
    /// For each policy or group: those to whom it is attached.
    users: HashMap<&'a AccessHolder, Vec<&'a AccessHolder>>,
    added: HashSet<(&'a AccessHolder, &'a HeldItem, Option<&'a Term>)>,
    boundaries: HashSet<&'a AccessHolder>,
    declared: HashSet<&'a AccessHolder>,
    nothing: TotalAccess<'a>,
}

#[derive(Default)]
struct OwnHoldings<'a> {
    all: Vec<&'a Holding>,
    total: OnceLock<TotalAccess<'a>>,
}

/// What a holder has by itself, and through its policies and groups.
#[derive(Default)]
pub struct TotalAccess<'a> {
    /// In the order of the plan.
    pub items: Vec<&'a HeldItem>,
    pub set: HashSet<&'a HeldItem>,
    pub allows: StatementList<'a>,
    pub denies: StatementList<'a>,
}

impl<'a> SharedPart<'a> {
    pub fn of(holding: &'a Holding) -> Option<(&'a AccessHolder, SharedPart<'a>)> {
        match (&holding.item, &holding.document) {
            (HeldItem::Attached(target), _) => Some((&holding.holder, SharedPart::Attachment(target))),
            (_, document) => Some((&holding.holder, SharedPart::Document(document.as_ref()?))),
        }
    }
}

impl<'a> Holdings<'a> {
    /// Adds up the sides. Each comes with a test for the holdings of it that count.
    pub fn of<Keeps: Fn(&'a Holding) -> bool>(sides: impl Iterator<Item = (&'a PolicySide, Keeps)>) -> Self {
        let (sides, mut all) = (Vec::from_iter(sides), Holdings::default());
        let count = sides.iter().map(|(side, _)| side.holdings().count()).sum();
        all.added.reserve(count);
        all.own.reserve(count.min(sides.len()));
        all.by_part.reserve(count.min(sides.len()));
        sides.into_iter().for_each(|(side, keeps)| all.add(side, keeps));
        all
    }

    fn add(&mut self, side: &'a PolicySide, keeps: impl Fn(&'a Holding) -> bool) {
        self.declared.extend(&side.declares);
        for holding in side.holdings().filter(|holding| keeps(holding)) {
            // Many resources may give a holder the very same thing.
            if !self.added.insert((&holding.holder, &holding.item, holding.document.as_ref())) {
                continue;
            }
            self.own.entry(&holding.holder).or_default().all.push(holding);
            let same_part = SharedPart::of(holding).map(|part| self.by_part.entry(part).or_default());
            let is_first = same_part.is_some_and(|all| {
                all.push(holding);
                all.len() == 1
            });
            match &holding.item {
                HeldItem::Attached(target) if is_first => self.users.entry(target).or_default().push(&holding.holder),
                HeldItem::Boundary(policy) => drop(self.boundaries.insert(policy)),
                _ => {}
            }
        }
    }

    /// What these holders have that is overwritten or taken away if a resource goes from `old` to `new`.
    pub fn displaced(&self, old: &'a PolicySide, new: &'a PolicySide) -> Vec<&'a Holding> {
        let mut seen = HashSet::default();
        let parts = old.holdings().chain(new.holdings()).filter_map(SharedPart::of).filter(|part| seen.insert(*part));
        let mut all: Vec<&Holding> = parts.filter_map(|part| self.by_part.get(&part)).flatten().copied().collect();
        let own = |holder| self.own(holder).iter().copied();
        match &new.exclusive {
            Some(ExclusiveList::NoOtherPolicies(holder)) => all.extend(own(holder).filter(
                |one| matches!(&one.item, HeldItem::Attached(target) if target.kind.class == HolderClass::Policy),
            )),
            Some(ExclusiveList::OnlyDocuments(holder, kept)) => {
                all.extend(own(holder).filter(|one| one.document.as_ref().is_some_and(|name| !kept.contains(name))))
            }
            None => {}
        }
        all
    }

    fn own(&self, holder: &AccessHolder) -> &[&'a Holding] {
        self.own.get(holder).map_or(&[], |own| &own.all)
    }

    pub fn users(&self, policy: &AccessHolder) -> &[&'a AccessHolder] {
        self.users.get(policy).map_or(&[], Vec::as_slice)
    }

    pub fn is_a_boundary(&self, policy: &AccessHolder) -> bool {
        self.boundaries.contains(policy)
    }

    /// The holder under the name that its own resource gives it, if the plan has that.
    pub fn declared(&self, holder: &AccessHolder) -> Option<&'a AccessHolder> {
        self.declared.get(holder).copied()
    }

    pub fn total(&self, holder: &'a AccessHolder) -> &TotalAccess<'a> {
        let work_out = || {
            let (mut total, mut pending) = (TotalAccess::default(), vec![holder]);
            while let Some(one) = pending.pop() {
                for item in self.own(one).iter().map(|holding| &holding.item) {
                    if !total.set.insert(item) {
                        continue;
                    }
                    total.items.push(item);
                    match item {
                        HeldItem::Statement(rule) if rule.effect == StatementEffect::Allow => {
                            total.allows.all.push(rule)
                        }
                        HeldItem::Statement(rule) if rule.effect == StatementEffect::Deny => {
                            total.denies.all.push(rule)
                        }
                        HeldItem::Attached(target) => pending.push(target),
                        _ => {}
                    }
                }
            }
            total
        };
        self.own.get(holder).map_or(&self.nothing, |own| own.total.get_or_init(work_out))
    }
}

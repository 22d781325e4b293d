//! Asks each level in turn whether a value or a change comes out as it was.

use std::ops::Range;
use std::rc::Rc;

use super::expected_objects::ExpectedObjects;
use super::inputs::ForecastInputs;
use super::level::Level;
use super::model::{Forecast, ForecastOutcome, ForecastReason, Forecasts};
use super::object::ExpectedObject;
use crate::base::address::Step;
use crate::base::compare::Verdict;
use crate::base::value::{ChangeId, UnknownId, Value};
use crate::eval::Evaluator;
use crate::explain::trace::{OriginKind, Unknown};
use crate::input::plan::{Action, Owner};

/// Forecasts one part of a plan. A long plan has one on each of several threads.
pub struct Forecaster<'a> {
    pub inputs: &'a ForecastInputs<'a>,
    pub unknowns: &'a [Unknown],
    pub trusts_source: bool,
    /// In the order of [`Level::ALL`].
    pub levels: [(&'a ExpectedObjects<'a>, Evaluator<'a>); 4],
    /// The positions of the unknown values that this one forecasts.
    pub unknown_range: Range<usize>,
    pub forecasts: Forecasts,
}

impl<'a> Forecaster<'a> {
    pub fn object(&mut self, level: Level, owner: Owner) -> Option<Rc<ExpectedObject<'a>>> {
        let (objects, evaluator) = &mut self.levels[level as usize];
        objects.get(evaluator, owner)
    }

    /// The answer of the first level that has one. Its reason is filled in later.
    pub fn first_answer(&mut self, owner: Owner, ask: impl Fn(&ExpectedObject) -> Verdict) -> Option<Forecast> {
        self.inputs.levels().find_map(|level| {
            let object = self.object(level, owner)?;
            let outcome = match ask(&object) {
                Verdict::Different => ForecastOutcome::Different,
                // Made-up values can show a difference, and nothing else.
                Verdict::Same if level < Level::Sampled => ForecastOutcome::Same,
                _ => return None,
            };
            let certain = level == Level::Certain && (self.trusts_source || object.filled.written.is_empty());
            Some(Forecast { outcome, certain, reason: ForecastReason::Arguments })
        })
    }

    pub fn add_unknowns(&mut self) {
        for id in self.unknown_range.clone().map(UnknownId) {
            if let Some(forecast) = self.of_unknown(id) {
                self.forecasts.unknowns.insert(id, forecast);
            }
        }
    }

    /// None if it could come out either way, or had no value.
    pub fn of_unknown(&mut self, id: UnknownId) -> Option<Forecast> {
        let (plan, site) = (self.inputs.plan, self.inputs.plan.site(id));
        let old = plan.sides(site.owner).0.within(&site.path)?;
        if old.is_null() || !matches!(site.owner, Owner::Change(_) | Owner::Output(_)) {
            return None;
        }
        self.first_answer(site.owner, |object| object.unknown_verdict(id))
    }

    pub fn add_changes(&mut self, changes: Range<usize>) {
        let changes = changes.map(|at| (ChangeId(at), &self.inputs.plan.changes[at]));
        for (id, change) in changes.filter(|(_, change)| change.action.updates_or_replaces()) {
            let (is_update, unknowns) = (change.action == Action::Update, self.unknowns);
            let is_providers = |at: &usize| unknowns[*at].origin.kind == OriginKind::Provider;
            let own_unknowns = change.unknowns.clone();
            // Terraform saw a reason for an update. If that is no unknown argument, we must not call it a no-op.
            let may_be_same = !is_update || !own_unknowns.clone().all(|at| is_providers(&at));
            let verdict = |it: &ExpectedObject| if may_be_same { it.verdict() } else { it.verdict().unless_same() };
            let Some(mut forecast) = self.first_answer(Owner::Change(id), verdict) else { continue };
            if forecast.is_same() && is_update {
                let stays =
                    |at| self.forecasts.unknowns.get(&UnknownId(at)).is_some_and(|it| it.is_same() && it.certain);
                forecast.certain &= own_unknowns.filter(is_providers).all(stays);
            }
            self.forecasts.changes.insert(id, forecast);
        }
    }
}

impl ExpectedObject<'_> {
    fn unknown_verdict(&self, id: UnknownId) -> Verdict {
        let path = &*self.inputs.plan.site(id).path;
        let Some(old) = self.old.within(path) else { return Verdict::Open };
        let new = match (self.filled.written.get(&id), path) {
            // This level is only asked because that one had no answer.
            (Some(_), _) if self.is_compared_below => return Verdict::Open,
            (Some(written), _) => written.clone(),
            (None, [Step::Key(name)]) if self.is_set_by_provider(name) || self.is_unknown_mirror(name) => {
                let hole = || self.planned.field(name).clone();
                let new = self.provider_value(name).map_or_else(hole, |(value, _)| value);
                return self.compare_planned(path, &new, &old);
            }
            _ => return Verdict::Open,
        };
        let verdict = self.compare(path, &new, &old);
        let Some(depth) = self.depth_of_possible_set(id, path) else { return verdict };
        // The value stands in what may be a set, so the old value at this position may be another member's.
        // Where no provider gives the set a type, the apply also sorts it anew.
        let is_sorted_anew = self.inputs.plan.takes_any_type(id);
        let keeps_position = self.verdict_at(&path[..depth]) == Verdict::Same
            || !is_sorted_anew && verdict == Verdict::Same && self.is_same_member(&path[..=depth]);
        let is_in_no_old_member =
            || all_at(self.old, path).iter().all(|old| self.compare(path, &new, old) == Verdict::Different);
        match keeps_position {
            true if verdict == Verdict::Same => Verdict::Same,
            false if !is_sorted_anew && is_in_no_old_member() => Verdict::Different,
            _ => Verdict::Open,
        }
    }

    fn is_same_member(&self, path: &[Step]) -> bool {
        self.planned.within(path).is_some_and(|member| member.as_hole().is_some())
            || self.verdict_at(path) == Verdict::Same
    }

    /// The length of the path to the first sequence on `path` whose members may have moved.
    fn depth_of_possible_set(&self, id: UnknownId, path: &[Step]) -> Option<usize> {
        let may_be_set = self.inputs.assignments.sets.contains_key(&id);
        let keeps_order = |depth: usize| {
            let length = |side: &Value| side.within(&path[..depth]).map_or(0, |all| all.unmarked().items().len());
            let name = path[..depth].iter().rev().find_map(Step::as_key).map_or("", |name| name);
            length(self.planned).max(length(self.old)) <= 1
                || !may_be_set && (self.inputs.plan.takes_any_type(id) || self.knowledge.is_ordered(name) == Some(true))
        };
        (0..path.len()).find(|depth| matches!(path[*depth], Step::Index(_)) && !keeps_order(*depth))
    }
}

/// The values at `path`, with every index taken for any index.
fn all_at(value: &Value, path: &[Step]) -> Vec<Value> {
    match path.split_first() {
        None => vec![value.clone()],
        Some((Step::Index(_), rest)) => value.unmarked().items().iter().flat_map(|item| all_at(item, rest)).collect(),
        Some((Step::Key(key), rest)) => all_at(value.unmarked().field(key), rest),
    }
}

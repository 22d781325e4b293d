//! Asks each level in turn whether a value or a change comes out as it was.

use std::ops::Range;
use std::rc::Rc;

use super::expectations::ExpectedObjects;
use super::inputs::ForecastInputs;
use super::level::Level;
use super::model::{Forecast, ForecastOutcome, ForecastReason, Forecasts};
use super::object::ExpectedObject;
use crate::base::address::Step;
use crate::base::compare::Verdict;
use crate::base::value::{ChangeId, UnknownId, Value};
use crate::eval::Evaluator;
use crate::explain::trace::{OriginKind, Unknown, range_of};
use crate::input::plan::{Action, Owner};

pub struct Forecaster<'a> {
    pub inputs: &'a ForecastInputs<'a>,
    pub unknowns: &'a [Unknown],
    pub trusts_source: bool,
    /// In the order of [`Level::ALL`].
    pub levels: [(&'a ExpectedObjects<'a>, Evaluator<'a>); 4],
    /// The positions of the unknown values that this one forecasts.
    pub own: Range<usize>,
    pub forecasts: Forecasts,
}

impl<'a> Forecaster<'a> {
    pub fn object(&mut self, level: Level, owner: Owner) -> Option<Rc<ExpectedObject<'a>>> {
        let (objects, evaluator) = &mut self.levels[level as usize];
        objects.get(evaluator, owner)
    }

    /// The answer of the first level that has one. Its reason is filled in later.
    pub fn settle(&mut self, owner: Owner, ask: impl Fn(&ExpectedObject) -> Verdict) -> Option<Forecast> {
        self.inputs.levels().find_map(|level| {
            let object = self.object(level, owner)?;
            let outcome = match ask(&object) {
                Verdict::Different => ForecastOutcome::Different,
                Verdict::Same if level < Level::Sampled => ForecastOutcome::Same,
                _ => return None,
            };
            let certain = level == Level::Certain && (self.trusts_source || object.filled.values.is_empty());
            Some(Forecast { outcome, certain, reason: ForecastReason::Arguments })
        })
    }

    pub fn add_unknowns(&mut self) {
        for id in self.own.clone().map(UnknownId) {
            let forecast = self.of_unknown(id);
            self.forecasts.unknowns.extend(forecast.map(|forecast| (id, forecast)));
        }
    }

    pub fn of_unknown(&mut self, id: UnknownId) -> Option<Forecast> {
        let (plan, site) = (self.inputs.plan, self.inputs.plan.site(id));
        let had_value = matches!(site.owner, Owner::Change(_) | Owner::Output(_))
            && plan.sides(site.owner).0.within(&site.path).is_some_and(|old| !old.is_null());
        had_value.then(|| self.settle(site.owner, |object| object.unknown_verdict(id)))?
    }

    pub fn add_changes(&mut self, changes: Range<usize>) {
        let changes = changes.map(|at| (ChangeId(at), &self.inputs.plan.changes[at]));
        for (id, change) in changes.filter(|(_, change)| change.action.updates_or_replaces()) {
            let owner = Owner::Change(id);
            let range = range_of(self.unknowns, owner);
            let inherits =
                self.unknowns[range.clone()].iter().any(|unknown| unknown.origin.kind != OriginKind::Provider);
            // Terraform saw a reason for this update, so if we see none, we are missing it.
            let is_explained = inherits || change.action != Action::Update;
            let verdict = |object: &ExpectedObject| match object.verdict(|_| true) {
                verdict if is_explained => verdict,
                verdict => verdict.unless_same(),
            };
            let Some(mut forecast) = self.settle(owner, verdict) else { continue };
            if forecast.is_same() && change.action == Action::Update {
                let stays =
                    |at| self.forecasts.unknowns.get(&UnknownId(at)).is_some_and(|one| one.is_same() && one.certain);
                forecast.certain &=
                    range.into_iter().all(|at| stays(at) || self.unknowns[at].origin.kind != OriginKind::Provider);
            }
            self.forecasts.changes.insert(id, forecast);
        }
    }
}

impl ExpectedObject<'_> {
    fn unknown_verdict(&self, id: UnknownId) -> Verdict {
        let path = &*self.inputs.plan.site(id).path;
        let Some(old) = self.old.within(path) else { return Verdict::Open };
        let new = match (self.filled.values.get(&id), path) {
            (Some(written), _) => written.clone(),
            (None, [Step::Key(name)]) if self.own(name).is_some() || self.is_unknown_mirror(name) => {
                let hole = || self.planned.field(name).clone();
                let new = self.provided(name).map_or_else(hole, |(value, _)| value);
                return self.compare_provided(path, &new, &old);
            }
            _ => return Verdict::Open,
        };
        let Some(depth) = self.first_unordered(id, path) else { return self.compare(path, &new, &old) };
        // The old value at this position may be another member's.
        let is_resorted = self.inputs.plan.takes_any_type(id);
        let stays = self.verdict_at(&path[..depth]) == Verdict::Same
            || !is_resorted && self.compare(path, &new, &old) == Verdict::Same && self.is_same_member(&path[..=depth]);
        let is_new = || all_at(self.old, path).iter().all(|old| self.compare(path, &new, old) == Verdict::Different);
        match stays {
            true if self.compare(path, &new, &old) == Verdict::Same => Verdict::Same,
            false if !is_resorted && is_new() => Verdict::Different,
            _ => Verdict::Open,
        }
    }

    fn is_same_member(&self, path: &[Step]) -> bool {
        self.planned.within(path).is_some_and(|member| member.as_hole().is_some())
            || self.verdict_at(path) == Verdict::Same
    }

    /// The length of the path to the first sequence on `path` whose members may have moved.
    pub fn first_unordered(&self, id: UnknownId, path: &[Step]) -> Option<usize> {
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

//! Names what each forecast rests on, by following the value to the attributes that providers set.

use foldhash::HashMap;

use super::forecaster::Forecaster;
use super::level::Level;
use super::limits::SOURCES_ASKED;
use super::model::{Forecast, ForecastOutcome, ForecastReason};
use crate::base::address::Step;
use crate::base::value::{Hole, UnknownId};
use crate::explain::trace::OriginKind;
use crate::input::plan::Action;

/// The forecast whose reason is looked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ForecastClaim {
    outcome: ForecastOutcome,
    certain: bool,
}

type ReasonCache = HashMap<(UnknownId, ForecastClaim), ForecastReason>;

impl Forecaster<'_> {
    pub fn add_reasons(&mut self) {
        let mut cache = ReasonCache::default();
        for id in self.unknown_range.clone().map(UnknownId) {
            if let Some(&Forecast { outcome, certain, .. }) = self.forecasts.unknowns.get(&id) {
                let reason = self.reason(id, ForecastClaim { outcome, certain }, &mut cache);
                self.forecasts.unknowns.insert(id, Forecast { outcome, certain, reason });
            }
        }
    }

    fn reason(&mut self, id: UnknownId, claim: ForecastClaim, cache: &mut ReasonCache) -> ForecastReason {
        crate::base::stack::grow_if_low!(self.reason(id, claim, cache));
        if let Some(reason) = cache.get(&(id, claim)) {
            return *reason;
        }
        // This ends a circle of references.
        cache.insert((id, claim), ForecastReason::Evaluated);
        let origin = &self.unknowns[id.0].origin;
        let sources = origin.sources.iter().take(SOURCES_ASKED).filter_map(|source| source.attribute.unknown);
        let reason = match origin.kind {
            OriginKind::Provider => self.provider_reason(id, claim, cache),
            _ => sources.filter_map(|source| self.reason_of_source(source, claim, cache)).max(),
        };
        let reason = reason.unwrap_or(ForecastReason::Evaluated);
        cache.insert((id, claim), reason);
        reason
    }

    /// None if the source does not support the claim: one that stays explains no change, and a new one no sameness.
    fn reason_of_source(
        &mut self,
        source: UnknownId,
        claim: ForecastClaim,
        cache: &mut ReasonCache,
    ) -> Option<ForecastReason> {
        let ForecastClaim { outcome, certain } = claim;
        let is_in_this_part = self.unknown_range.contains(&source.0);
        let forecast =
            if is_in_this_part { self.forecasts.unknowns.get(&source).copied() } else { self.of_unknown(source) };
        if forecast.is_some_and(|forecast| forecast.outcome != outcome || certain && !forecast.certain) {
            return None;
        }
        match (self.reason(source, claim, cache), outcome) {
            (ForecastReason::Kept | ForecastReason::OldResult, ForecastOutcome::Different) => None,
            (ForecastReason::NewVersion | ForecastReason::NewObject, ForecastOutcome::Same) => None,
            (reason, _) => Some(reason),
        }
    }

    fn provider_reason(
        &mut self,
        id: UnknownId,
        claim: ForecastClaim,
        cache: &mut ReasonCache,
    ) -> Option<ForecastReason> {
        let site = self.inputs.plan.site(id);
        let ([Step::Key(name)], change) = (&*site.path, self.inputs.plan.resource(site.owner)?) else { return None };
        if let Some(argument) = change.knowledge.mirrored_by(name) {
            let Hole::Unknown { id: copied, .. } = change.after.field(argument).as_hole()? else { return None };
            return Some(self.reason(*copied, claim, cache));
        }
        let mut levels = self.inputs.levels().filter(|level| !claim.certain || *level == Level::Certain);
        match levels.find_map(|level| self.object(level, site.owner)?.provider_value(name)) {
            Some((_, ForecastReason::Built))
                if change.action == Action::Create && claim.outcome == ForecastOutcome::Different =>
            {
                Some(ForecastReason::NewObject)
            }
            Some((_, reason)) => Some(reason),
            None => self.inputs.is_generated(id).then_some(ForecastReason::NewObject),
        }
    }
}

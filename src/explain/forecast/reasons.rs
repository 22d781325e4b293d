//! Names what each forecast rests on, by following the value to the attributes that providers set.

use foldhash::HashMap;

use super::forecaster::Forecaster;
use super::level::Level;
use super::model::{ForecastOutcome, ForecastReason};
use crate::base::address::Step;
use crate::base::value::{Hole, UnknownId};
use crate::explain::trace::OriginKind;
use crate::input::plan::Action;

/// Of a value with more sources, the first speak for all.
const SOURCES_ASKED: usize = 16;

/// The outcome to explain, and whether it is certain.
type Claim = (ForecastOutcome, bool);

type Memo = HashMap<(UnknownId, Claim), ForecastReason>;

impl Forecaster<'_> {
    pub fn add_reasons(&mut self) {
        let mut ids: Vec<_> =
            self.forecasts.unknowns.iter().map(|(id, forecast)| (*id, (forecast.outcome, forecast.certain))).collect();
        ids.sort_unstable_by_key(|(id, _)| *id);
        let mut memo = Memo::default();
        for (id, claim) in ids {
            let reason = self.reason(id, claim, &mut memo);
            self.forecasts.unknowns.entry(id).and_modify(|forecast| forecast.reason = reason);
        }
    }

    fn reason(&mut self, id: UnknownId, claim: Claim, memo: &mut Memo) -> ForecastReason {
        crate::base::stack::grow_if_low!(self.reason(id, claim, memo));
        if let Some(reason) = memo.get(&(id, claim)) {
            return *reason;
        }
        memo.insert((id, claim), ForecastReason::Evaluated);
        let origin = &self.unknowns[id.0].origin;
        let sources = origin.sources.iter().take(SOURCES_ASKED).filter_map(|source| source.attribute.unknown);
        let reason = match origin.kind {
            OriginKind::Provider => self.provider_reason(id, claim, memo),
            _ => sources.filter_map(|source| self.reason_of_source(source, claim, memo)).max(),
        };
        let reason = reason.unwrap_or(ForecastReason::Evaluated);
        memo.insert((id, claim), reason);
        reason
    }

    /// A source that stays is no reason for a difference, and one that is new none for the lack of one.
    fn reason_of_source(&mut self, source: UnknownId, claim: Claim, memo: &mut Memo) -> Option<ForecastReason> {
        let (outcome, certain) = claim;
        let is_own = self.own.contains(&source.0);
        let forecast = if is_own { self.forecasts.unknowns.get(&source).copied() } else { self.of_unknown(source) };
        let agrees = forecast.is_none_or(|forecast| forecast.outcome == outcome && forecast.certain >= certain);
        agrees.then(|| self.reason(source, claim, memo)).filter(|reason| match reason {
            ForecastReason::Kept | ForecastReason::OldResult => outcome == ForecastOutcome::Same,
            ForecastReason::NewVersion | ForecastReason::NewObject => outcome == ForecastOutcome::Different,
            _ => true,
        })
    }

    fn provider_reason(&mut self, id: UnknownId, claim: Claim, memo: &mut Memo) -> Option<ForecastReason> {
        let site = self.inputs.plan.site(id);
        let ([Step::Key(name)], change) = (&*site.path, self.inputs.plan.resource(site.owner)?) else { return None };
        if let Some(argument) = change.knowledge().mirrored_by(name) {
            let Hole::Unknown { id: copied, .. } = change.after.field(argument).as_hole()? else { return None };
            return Some(self.reason(*copied, claim, memo));
        }
        let mut levels = self.inputs.levels().filter(|level| !claim.1 || *level == Level::Certain);
        match levels.find_map(|level| self.object(level, site.owner)?.provided(name)) {
            Some((_, ForecastReason::Built))
                if change.action == Action::Create && claim.0 == ForecastOutcome::Different =>
            {
                Some(ForecastReason::NewObject)
            }
            Some((_, reason)) => Some(reason),
            None => self.inputs.is_generated(id).then_some(ForecastReason::NewObject),
        }
    }
}

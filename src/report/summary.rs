//! The counts of a whole plan, from which every view takes its headline.

use foldhash::HashMap;

use super::change::{Change, Invocation};
use super::idle::IdleChanges;
use super::tally::Tally;
use crate::base::value::ChangeId;
use crate::explain::forecast::Forecasts;

#[derive(Debug, Default)]
pub struct Summary {
    pub actions: Tally,
    /// The replacements that forget the old object and do not destroy it.
    pub replacements_that_forget: usize,
    /// An import or a move may come with an action, or without one.
    pub imports: usize,
    pub moves: usize,
    /// Provider actions, but for the deferred ones.
    pub invocations: usize,
    pub needless_replacements: Forecasted,
    /// Updates that come to nothing.
    pub idle_updates: Forecasted,
}

/// How many changes have some forecast.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forecasted {
    pub count: usize,
    pub all_certain: bool,
}

impl Forecasted {
    fn of(certainties: &HashMap<ChangeId, bool>) -> Forecasted {
        Forecasted { count: certainties.len(), all_certain: certainties.values().all(|certain| *certain) }
    }
}

impl Summary {
    pub(super) fn new(
        changes: &[Change],
        invocations: &[Invocation],
        forecasts: &Forecasts,
        idle: &IdleChanges,
    ) -> Summary {
        let invocations = invocations.iter().filter(|invocation| invocation.deferred.is_none()).count();
        let mut summary = Summary {
            invocations,
            needless_replacements: Forecasted::of(&forecasts.needless),
            idle_updates: Forecasted::of(&idle.updates),
            ..Summary::default()
        };
        for change in changes.iter().filter(|change| change.is_shown()) {
            summary.actions.add(Tally::of(&change.action));
            summary.replacements_that_forget += usize::from(change.action.replaces() && change.action.forgets());
            summary.imports += usize::from(change.import.is_some());
            summary.moves += usize::from(change.previous_address.is_some());
        }
        summary
    }

    /// Terraform's `to add`, which includes replacements.
    pub fn added(&self) -> usize {
        self.actions.creates + self.actions.replacements
    }

    /// Terraform's `to destroy`, which includes replacements.
    pub fn destroyed(&self) -> usize {
        self.actions.losses() - self.replacements_that_forget
    }

    pub fn forgotten(&self) -> usize {
        self.actions.forgets + self.replacements_that_forget
    }
}

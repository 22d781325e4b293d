//! What the rules share while they explain the changes of one plan. Each rule adds its methods in its own file.

use std::sync::Arc;

use by_address::ByAddress;
use foldhash::HashMap;

use super::depends_on_costs::Deferral;
use super::index::ChangeIndex;
use super::model::ChangeIds;
use super::note::Note;
use super::outside_inputs::OutsideInputs;
use super::pending::PendingChanges;
use crate::base::address::Step;
use crate::base::value::{CacheKey, ChangeId, UnknownId};
use crate::eval::{Context, Evaluator, Pass};
use crate::explain::forecast::Forecasts;
use crate::explain::trace::{Assignments, Previews, Source, TraceStop, Unknown, Walker};
use crate::input::plan::Plan;
use crate::redact::{Label, Path, Secrets};

pub struct CauseSearch<'a> {
    pub context: Context<'a>,
    pub plan: &'a Plan,
    pub secrets: &'a Secrets,
    pub unknowns: &'a [Unknown],
    pub forecasts: &'a Forecasts,
    /// These three evaluate in the [`Pass`] of the same name.
    pub changed_after: Evaluator<'a>,
    pub changed_before: Evaluator<'a>,
    pub prior: Evaluator<'a>,
    pub inputs: &'a OutsideInputs<'a>,
    /// Evaluates with a hole in the place of each of `inputs`.
    pub with_input_holes: Evaluator<'a>,
    pub previews: Previews<'a>,
    pub walker: Walker<'a>,
    pub index: &'a ChangeIndex<'a>,
    pub pending: PendingChanges<'a>,
    /// The reads that were found so far to wait for a `depends_on`.
    pub deferrals: Vec<Deferral>,
    /// A cache of the changes behind a long list of sources that many unknown values share.
    pub source_changes: HashMap<ByAddress<Arc<[Source]>>, ChangeIds>,
    /// The same for the values of `replace_triggered_by`, which the instances of a resource often share.
    pub trigger_changes: HashMap<CacheKey, (ChangeIds, bool)>,
}

impl<'a> CauseSearch<'a> {
    pub fn new(
        context: Context<'a>,
        assignments: &'a Assignments,
        unknowns: &'a [Unknown],
        forecasts: &'a Forecasts,
        secrets: &'a Secrets,
        inputs: &'a OutsideInputs<'a>,
        index: &'a ChangeIndex<'a>,
    ) -> Self {
        let plan = context.inventory.plan;
        CauseSearch {
            context,
            plan,
            secrets,
            unknowns,
            forecasts,
            changed_after: Evaluator::new(context, Pass::ChangedAfter),
            changed_before: Evaluator::new(context, Pass::ChangedBefore),
            prior: Evaluator::new(context, Pass::Prior),
            inputs,
            with_input_holes: Evaluator::supposing(context, inputs),
            previews: Previews::new(plan, assignments),
            walker: Walker::new(context.inventory),
            index,
            pending: PendingChanges::new(index),
            deferrals: Vec::new(),
            source_changes: HashMap::default(),
            trigger_changes: HashMap::default(),
        }
    }

    pub fn unknowns_of(&self, id: ChangeId) -> impl Iterator<Item = (UnknownId, &'a Unknown)> + use<'a> {
        let unknowns = self.unknowns;
        self.plan.change(id).unknowns.clone().map(move |index| (UnknownId(index), &unknowns[index]))
    }

    /// Where the first trace of one of its unknown values ends early.
    pub fn first_stop(&self, id: ChangeId) -> Option<&'a TraceStop> {
        self.unknowns_of(id).find_map(|(_, unknown)| unknown.origin.stop.as_ref())
    }

    /// The path as a report may show it.
    pub fn path(&self, steps: &[Step]) -> Path {
        self.secrets.path(&steps.into())
    }

    /// Says that the search stopped at `path` because of one of our limits.
    pub fn past_limit(&self, path: &[Step], reason: &'static str) -> Note {
        Note::NotTraced { at: self.secrets.label(&self.path(path).to_string().into()), reason: Label::fixed(reason) }
    }
}

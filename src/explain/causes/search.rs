//! What the rules share while they explain the changes of one plan. Each rule adds its methods in its own file.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::depends_on_costs::Wait;
use super::inputs::OutsideInputs;
use super::model::ChangeIds;
use super::pending::PendingChanges;
use crate::base::address::{Instance, Step, Str};
use crate::base::value::{ChangeId, UnknownId, Value};
use crate::eval::{Context, Evaluator, Pass};
use crate::explain::forecast::Forecasts;
use crate::explain::trace::{Assignments, Previews, Source, TraceStop, Unknown, Walker, range_of};
use crate::input::config::Resource;
use crate::input::config::graph::Graph;
use crate::input::plan::{Owner, Plan, ResourceChange};
use crate::redact::{Path, Secrets};

pub struct CauseSearch<'a> {
    pub context: Context<'a>,
    pub plan: &'a Plan,
    pub secrets: &'a Secrets,
    pub unknowns: &'a [Unknown],
    pub forecasts: &'a Forecasts,
    pub changed_after: Evaluator<'a>,
    pub changed_before: Evaluator<'a>,
    pub prior: Evaluator<'a>,
    pub inputs: (&'a OutsideInputs<'a>, Evaluator<'a>),
    pub previews: Previews<'a>,
    pub walker: Walker<'a>,
    pub drift: HashMap<&'a Str, &'a ResourceChange>,
    pub pending: PendingChanges<'a>,
    pub costs: Vec<Wait>,
    pub rival_searches: usize,
    /// By the list of sources that several unknowns share.
    pub source_owners: HashMap<*const Source, ChangeIds>,
}

impl<'a> CauseSearch<'a> {
    pub fn new(
        context: Context<'a>,
        assignments: &'a Assignments,
        unknowns: &'a [Unknown],
        forecasts: &'a Forecasts,
        secrets: &'a Secrets,
        inputs: &'a OutsideInputs<'a>,
    ) -> Self {
        let plan = context.inventory.plan;
        CauseSearch {
            context,
            plan,
            secrets,
            unknowns,
            forecasts,
            prior: Evaluator::new(context, Pass::Prior),
            changed_after: Evaluator::new(context, Pass::ChangedAfter),
            changed_before: Evaluator::new(context, Pass::ChangedBefore),
            previews: Previews::new(plan, assignments),
            walker: Walker::new(context.inventory),
            drift: plan
                .drift
                .iter()
                .filter(|drift| drift.deposed.is_none())
                .map(|drift| (&drift.address, drift))
                .collect(),
            pending: PendingChanges::new(plan, context.root),
            costs: Vec::new(),
            rival_searches: 0,
            inputs: (inputs, Evaluator::supposing(context, inputs)),
            source_owners: HashMap::default(),
        }
    }

    pub fn unknowns_of(&self, id: ChangeId) -> impl Iterator<Item = (UnknownId, &'a Unknown)> + use<'a> {
        let unknowns = self.unknowns;
        range_of(unknowns, Owner::Change(id)).map(move |index| (UnknownId(index), &unknowns[index]))
    }

    /// Where the first trace of one of its unknown values ends early.
    pub fn first_stop(&self, id: ChangeId) -> Option<&'a TraceStop> {
        self.unknowns_of(id).find_map(|(_, unknown)| unknown.origin.stop.as_ref())
    }

    pub fn path(&self, steps: &[Step]) -> Path {
        self.secrets.path(&steps.into())
    }

    pub fn declared(&self, instance: &Instance) -> Option<&'a Resource> {
        self.context.root.resource(instance)
    }

    pub fn graph(&self) -> &Graph<'a> {
        self.pending.graph()
    }
}

/// Sorted.
pub fn keys_of_either<'a>(one: &'a Value, other: &'a Value) -> BTreeSet<&'a Str> {
    one.entries().iter().chain(other.entries()).map(|(key, _)| key).collect()
}

//! Finds the replacements that are forced only by values that will stay the same.

use std::ops::Range;

use foldhash::HashMap;

use super::forecaster::Forecaster;
use super::model::Forecast;
use super::object::ExpectedObject;
use crate::base::address::{Mode, Step};
use crate::base::compare::Verdict;
use crate::base::value::{ChangeId, UnknownId};
use crate::explain::trace::{OriginKind, Source, Unknown};
use crate::input::plan::{Action, ActionReason, Owner, Plan, ResourceChange};

impl Forecaster<'_> {
    pub fn add_needless(&mut self, changes: Range<usize>) {
        let (plan, unknowns) = (self.inputs.plan, self.unknowns);
        for (id, change) in changes.map(|at| (ChangeId(at), &plan.changes[at])) {
            if !is_forced_by_values(change) {
                continue;
            }
            let (by_provider, by_arguments): (Vec<usize>, Vec<usize>) =
                forcing(plan, id).partition(|at| unknowns[*at].origin.kind == OriginKind::Provider);
            // If the provider names a value of its own as the reason, no argument decides the replacement.
            let is_reason = |at: &usize| change.replace_paths.has(&plan.unknowns[*at].path);
            if by_arguments.is_empty() || by_provider.iter().any(is_reason) {
                continue;
            }
            let mut compared = Vec::from_iter(change.replace_paths.iter().map(|path| up_to_first_index(path)));
            compared.dedup();
            let verdict = |object: &ExpectedObject| Verdict::all(compared.iter().map(|path| object.verdict_at(path)));
            if let Some(forecast) = self.first_answer(Owner::Change(id), verdict).filter(Forecast::is_same) {
                self.forecasts.needless.insert(id, forecast.certain);
            }
        }
    }
}

/// What is attached to an object that really is replaced must be made again, even under the same name.
pub fn drop_attached(needless: &mut HashMap<ChangeId, bool>, plan: &Plan, unknowns: &[Unknown]) {
    let mut dependents: HashMap<ChangeId, Vec<ChangeId>> = HashMap::default();
    for id in needless.keys() {
        let sources = forcing(plan, *id).flat_map(|at| unknowns[at].origin.sources.iter());
        for source in sources.filter(|source| is_of_new_object(plan, source)) {
            dependents.entry(source.attribute.change).or_default().push(*id);
        }
    }
    let mut needed: Vec<ChangeId> = dependents.keys().copied().filter(|id| !needless.contains_key(id)).collect();
    while let Some(parent) = needed.pop() {
        for id in dependents.remove(&parent).unwrap_or_default() {
            needless.remove(&id);
            needed.push(id);
        }
    }
}

/// The positions of the unknown values that force a replacement.
fn forcing(plan: &Plan, id: ChangeId) -> impl Iterator<Item = usize> {
    plan.change(id).unknowns.clone().filter(move |at| plan.change(id).is_forced_by(&plan.site(UnknownId(*at)).path))
}

fn is_of_new_object(plan: &Plan, source: &Source) -> bool {
    let change = plan.change(source.attribute.change);
    let name = source.attribute.path.first().and_then(Step::as_key);
    change.instance.resource.mode == Mode::Managed
        && change.action != Action::Update
        && name.is_none_or(|name| change.knowledge.mirrored_by(name).is_none())
}

fn is_forced_by_values(change: &ResourceChange) -> bool {
    change.action.replaces()
        && !change.replace_paths.is_empty()
        && matches!(change.reason, None | Some(ActionReason::CannotUpdate))
}

/// Members may move, so a sequence is compared as a whole.
fn up_to_first_index(path: &[Step]) -> &[Step] {
    &path[..path.iter().position(|step| matches!(step, Step::Index(_))).unwrap_or(path.len())]
}

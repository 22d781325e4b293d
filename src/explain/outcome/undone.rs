//! Works out what a failed step leaves undone. Terraform goes on with all that does not wait for it.

use foldhash::HashMap;

use super::limits::MAX_FAILURES_FOLLOWED;
use super::model::{FailureReason, LeftUndone, StepFailure};
use crate::base::address::{Instance, Mode};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::explain::objects::StackObjects;
use crate::input::config::graph::Node;
use crate::input::plan::Action;

pub fn add(stack: &StackObjects, failures: &mut [&mut StepFailure]) {
    if failures.is_empty() {
        return;
    }
    let plan = stack.plan();
    // A destroy runs before what it waited for, so no failure there keeps it from running.
    let is_later_step = |action: &Action| action.is_pending() && !action.removes();
    let mut steps: HashMap<Node, Vec<ChangeId>> = HashMap::default();
    for (id, change) in
        plan.changes().filter(|(_, it)| is_later_step(&it.action) && it.instance.resource.mode == Mode::Managed)
    {
        steps.entry(Node::of(&change.instance)).or_default().push(id);
    }
    let graph = stack.graph();
    threads::each_if_long(plan.changes.len(), failures.iter_mut().take(MAX_FAILURES_FOLLOWED).collect(), |failure| {
        let failed = plan.change(failure.change);
        let waiting = graph.waiting().on([&Node::of(&failed.instance)]);
        let mut undone: Vec<ChangeId> =
            waiting.into_iter().filter_map(|node| steps.get(node)).flatten().copied().collect();
        undone.retain(|id| {
            *id != failure.change && are_in_same_module_instances(&failed.instance, &plan.change(*id).instance)
        });
        undone.sort();
        let is_made = matches!(&failure.reason, FailureReason::InvalidValue(value) if value.fails_afterwards);
        if failed.action == Action::DeleteThenCreate && !failure.reason.stops_the_delete() && !is_made {
            undone.insert(0, failure.change);
        }
        let (destroyed, skipped) =
            undone.into_iter().partition(|id| plan.change(*id).action == Action::DeleteThenCreate);
        failure.left_undone = Some(LeftUndone { destroyed, skipped });
    });
}

/// The graph is of declarations. Within a module with `count`, an object waits only for those of its own instance.
fn are_in_same_module_instances(one: &Instance, other: &Instance) -> bool {
    let shared = one.module.iter().zip(&other.module).take_while(|(own, its)| own.call == its.call);
    shared.into_iter().all(|(own, its)| own == its)
}

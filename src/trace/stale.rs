//! Finds locals that differ from what was planned. Plan JSON has nothing to compare a local with,
//! so the evidence is in what becomes of it.

use foldhash::HashSet;

use super::assign::{Assignment, Assignments, attribute_of, write};
use super::walk::{Target, Walker};
use crate::address::without_keys;
use crate::eval::{Context, Evaluator, Lens, LocalId};
use crate::plan::Owner;
use crate::value::UnknownId;

/// The locals behind every argument that the plan contradicts.
pub fn stale_locals(context: Context, assignments: &Assignments) -> HashSet<LocalId> {
    let plan = context.inventory.plan;
    let contradicted = assignments.contradicted.iter().map(|(owner, name)| (*owner, &**name));
    let mut evaluator = Evaluator::new(context, Lens::Planned);
    for (owner, attribute) in contradicted.chain(unexpected_sources(context, assignments)) {
        write(&mut evaluator, plan, owner, &|name| name == attribute);
    }
    evaluator.locals_read().clone()
}

/// Attributes that we trace through a local to a resource that, by the plan's
/// `relevant_attributes`, feeds nothing.
fn unexpected_sources<'a>(context: Context<'a>, assignments: &Assignments) -> Vec<(Owner, &'a str)> {
    let plan = context.inventory.plan;
    let relevant: HashSet<_> = plan.relevant_attributes.iter().map(|(address, _)| without_keys(address)).collect();
    let mut walker = Walker::new(context.inventory);
    let mut unexpected = Vec::new();
    for (index, assignment) in assignments.unknowns.iter().enumerate().filter(|_| !relevant.is_empty()) {
        let (Assignment::Written(expression), id) = (assignment, UnknownId(index)) else { continue };
        if !assignments.sampled.contains(&plan.site(id).owner) {
            continue;
        }
        let leads = walker.walk(&expression.value).leads;
        let through_locals = leads.iter().filter(|lead| lead.via.iter().any(|hop| hop.name.starts_with("local.")));
        let mut sources = through_locals.filter_map(|lead| match lead.target {
            Target::Unknown(source, _) => plan.resource(plan.site(source).owner),
            _ => None,
        });
        if sources.any(|source| !relevant.contains(&without_keys(&source.address))) {
            unexpected.push((plan.site(id).owner, attribute_of(plan, id)));
        }
    }
    unexpected
}

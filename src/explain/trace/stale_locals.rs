//! Finds locals that differ from what was planned. Plan JSON has nothing to compare a local with,
//! so the evidence is in what becomes of it.

use foldhash::{HashMap, HashSet};

use super::assign::{Assignment, Assignments, attribute_of};
use super::descend::write;
use super::walk::{WalkTarget, Walker};
use crate::base::address::{Step, without_keys};
use crate::base::threads;
use crate::base::value::UnknownId;
use crate::eval::{Context, Evaluator, LocalId, Pass};
use crate::input::plan::{Owner, UnknownSite};

/// The locals behind every argument that the plan contradicts.
pub fn stale_locals(context: Context, assignments: &Assignments) -> HashSet<LocalId> {
    let plan = context.inventory.plan;
    let contradicted = assignments.contradicted.iter().map(|(owner, name)| (*owner, &**name));
    let mut evaluator = Evaluator::new(context, Pass::Planned);
    for (owner, attribute) in contradicted.chain(unexpected_sources(context, assignments)) {
        write(&mut evaluator, plan, owner, &|name| name == attribute);
    }
    evaluator.locals_read().clone()
}

/// Attributes that we trace through a local to an attribute that, by the plan's
/// `relevant_attributes`, feeds nothing.
fn unexpected_sources<'a>(context: Context<'a>, assignments: &Assignments) -> Vec<(Owner, &'a str)> {
    let plan = context.inventory.plan;
    let mut relevant: HashMap<String, Vec<&[Step]>> = HashMap::default();
    for (address, path) in
        threads::flat_map(&plan.relevant_attributes, |(address, path)| [(without_keys(address), path)])
    {
        relevant.entry(address).or_default().push(path);
    }
    if relevant.is_empty() {
        return Vec::new();
    }
    // A listed path may be cut short, or start with an instance key.
    let is_relevant = |source: &UnknownSite| {
        let listed = plan
            .resource(source.owner)
            .and_then(|change| Some((change, relevant.get(&without_keys(&change.address))?)));
        listed.is_some_and(|(change, paths)| {
            let covers = |path: &&[Step]| match path {
                [first, rest @ ..] if change.instance.key.is_some() && change.after.child(first).is_none() => {
                    rest.is_empty() || rest.first() == source.path.first()
                }
                _ => path.is_empty() || path.first() == source.path.first(),
            };
            paths.iter().any(covers)
        })
    };
    let mut walker = Walker::new(context.inventory);
    let mut unexpected = Vec::new();
    for id in assignments.sampled.iter().flat_map(|owner| plan.own_unknowns(*owner)).map(UnknownId) {
        let Assignment::Written(expression) = &assignments.unknowns[id.0] else { continue };
        let upstream = walker.walk(&expression.value).upstream;
        let through_locals = upstream.iter().filter(|input| input.via.iter().any(|hop| hop.name.starts_with("local.")));
        let mut sources = through_locals.filter_map(|input| match input.target {
            WalkTarget::Unknown(source, _) => Some(plan.site(source)),
            _ => None,
        });
        if sources.any(|source| !is_relevant(source)) {
            unexpected.push((plan.site(id).owner, attribute_of(plan, id)));
        }
    }
    unexpected
}

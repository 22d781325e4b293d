//! Finds the unknown values that stop a plan: in a `count`, a `for_each`, an import or a provider's configuration.
//!
//! ```hcl
//! resource "random_integer" "n" { ... }                              # the plan creates it, and then fails
//! resource "server" "web" { count = random_integer.n.result }        # not in the plan
//! ```
//!
//! The result says that the `count` of `server.web` is blocked by `random_integer.n.result`, and to apply
//! `random_integer.n` first. The plan holds no diagnostics. So a block counts as blocked only if it has no instance,
//! its argument is unknown as Terraform evaluates it, and nothing that it waits for has failed.
//!
//! `survey` finds the blocks that lack instances, this file traces their arguments, and `targets` says what to apply.

mod limits;
mod model;
mod survey;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use model::{BlockKind, Blocked, Loss, Obstacles};

use crate::base::address::{Instance, without_keys};
use crate::base::providers::conventions::holds_defaults;
use crate::base::value::{ChangeId, Value};
use crate::eval::{Context, Evaluator, Pass, shapes};
use crate::explain::trace::{Claims, Source, Walker};
use crate::input::config::graph::{Graph, Item, Node, call_names};
use crate::input::config::{self, Module, PlannedProvider};
use crate::redact::Secrets;
use survey::{Survey, SurveyedBlock, UnknownArgument};

pub fn find(context: Context, secrets: &Secrets, trusts_source: bool) -> Obstacles {
    let plan = context.inventory.plan;
    let providers = config::planned_providers(&plan.configuration);
    let mut evaluator = Evaluator::new(context, Pass::Shapes);
    let is_partial = plan.errored || plan.deferred.iter().any(|one| &*one.reason == "instance_count_unknown");
    let survey = if is_partial { Survey::new(&mut evaluator) } else { Survey::default() };
    let providers: Vec<UnknownArgument> =
        providers.iter().flat_map(|provider| unknown_settings(&mut evaluator, provider)).collect();
    if survey.unknown.is_empty() && providers.is_empty() {
        return Obstacles::default();
    }
    let graph = Graph::new(context.root);
    let mut claims = Claims::new(context.inventory, secrets, context.root.has_source_code);
    let targets = |changes| targets::shortest(changes, context.inventory, &graph, secrets);
    let waiting = graph.waiting();
    let mut explain = |argument: &UnknownArgument| {
        let (traced, sources) = claims.sources(&argument.holes);
        // A gap may be a block that is missing itself, and then this one only follows from that.
        if traced.stop.is_some() || sources.is_empty() && traced.functions.is_empty() {
            return None;
        }
        let missing = waiting.on([&argument.block.node]).into_iter().filter(|node| survey.absent.contains(node));
        let missing: BTreeSet<String> = missing.map(ToString::to_string).collect();
        Some(Blocked {
            block: argument.block.kind,
            address: secrets.address(&argument.block.address.as_str().into()),
            argument: secrets.address(&argument.name.as_str().into()),
            location: secrets.location(argument.location.as_ref()),
            loss: loss(&sources, argument, secrets),
            functions: traced.functions.clone(),
            certain: trusts_source && !traced.opaque && !traced.in_doubt && !survey.is_cut_short,
            missing: missing.into_iter().map(|address| secrets.address(&address.into())).collect(),
            apply_first: targets(changes(&sources).collect()),
            sources: sources.iter().map(without_losses).collect(),
        })
    };
    let found: Vec<(&Node, Blocked)> =
        survey.unknown.iter().filter_map(|one| Some((&one.block.node, explain(one)?))).collect();
    let providers = providers.iter().filter_map(explain).filter(|one| !one.sources.is_empty()).collect();

    // Terraform never gets to what waits for a failure. That is still worth applying first, if an unknown was the
    // failure.
    let checks =
        plan.checks.iter().filter(|check| matches!(&*check.status, "fail" | "error") && &*check.kind != "check");
    let failed: Vec<Node> = checks.filter_map(|check| checked_node(&check.address)).collect();
    let unreached = waiting.on(survey.absent.iter().chain(&failed));
    let changes = found.iter().flat_map(|(_, one)| changes(&one.sources)).collect();
    let reached = found.into_iter().filter(|(node, _)| !unreached.contains(node));
    // A guess is no use where the plan shows another reason to fail.
    let blocked: Vec<Blocked> = reached.map(|(_, one)| one).filter(|one| one.certain || failed.is_empty()).collect();
    Obstacles { apply_first: if blocked.is_empty() { Vec::new() } else { targets(changes) }, blocked, providers }
}

fn changes(sources: &[Source]) -> impl Iterator<Item = ChangeId> {
    sources.iter().map(|source| source.attribute.change)
}

fn without_losses(source: &Source) -> Source {
    Source { via: source.via.iter().filter(|hop| !shapes::is_loss(&hop.name)).cloned().collect(), ..source.clone() }
}

/// The block that a check of the plan belongs to.
fn checked_node(address: &str) -> Option<Node> {
    let (instance, _) = Instance::parse(&without_keys(address))?;
    let item = match &*instance.resource.type_name {
        "var" => Item::Variable(instance.resource.name),
        "output" => Item::Output(instance.resource.name),
        _ => Item::Resource(instance.resource),
    };
    Some(Node { module: call_names(&instance.module), item })
}

/// The call nearest to the argument that makes known keys unknown, such as `compact()`. Its line is that of the local
/// or variable in which it stands.
fn loss(sources: &[Source], argument: &UnknownArgument, secrets: &Secrets) -> Option<Loss> {
    sources.iter().find_map(|source| {
        let at = source.via.iter().position(|hop| shapes::is_loss(&hop.name))?;
        let location = match source.via[..at].last() {
            Some(hop) => hop.location.clone(),
            None => secrets.location(argument.location.as_ref()),
        };
        Some(Loss { name: source.via[at].name.clone(), location })
    })
}

/// All that is unknown in a provider's block, if a resource uses it.
fn unknown_settings<'a>(evaluator: &mut Evaluator<'a>, provider: &'a PlannedProvider) -> Option<UnknownArgument> {
    let root = evaluator.context().root;
    let written = evaluator.block(&provider.module, provider.body_in(root))?;
    let value = written.value();
    let unknown = value.entries().iter().filter(|(name, value)| value.has_hole() && !holds_defaults(name));
    let is_pending = |value: &Value| !Walker::new(evaluator.context().inventory).walk(value).upstream.is_empty();
    let (argument, _) = unknown.clone().find(|(_, value)| is_pending(value))?;
    if !is_used(root, &provider.key) {
        return None;
    }
    let node = Node { module: call_names(&provider.module), item: Item::Provider(provider.name().into()) };
    Some(UnknownArgument {
        block: SurveyedBlock { address: node.to_string(), node, kind: BlockKind::Provider },
        name: argument.to_string(),
        location: written.member(argument).and_then(|member| member.location()).cloned(),
        holes: Value::tuple(unknown.map(|(_, value)| value.clone())),
    })
}

fn is_used(module: &Module, provider: &str) -> bool {
    module.resources.values().any(|resource| *resource.provider == *provider)
        || module.calls.values().any(|call| is_used(&call.module, provider))
}

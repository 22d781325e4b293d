//! The unknown values that stop a plan: in a `count`, a `for_each`, an import or a provider's configuration.
//!
//! The plan holds no diagnostics. So a block counts as blocked only if it has no instance, its argument is unknown
//! as Terraform evaluates it, and nothing that it waits for has failed.

mod model;
mod survey;
mod targets;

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
use survey::{Survey, UnknownArgument};

pub fn find(context: Context, secrets: &Secrets, trusts_source: bool) -> Obstacles {
    let plan = context.inventory.plan;
    let providers = config::planned_providers(&plan.configuration);
    let mut evaluator = Evaluator::new(context, Pass::Shapes);
    let is_partial = plan.errored || plan.deferred.iter().any(|one| &*one.reason == "instance_count_unknown");
    let mut survey = Survey::default();
    if is_partial {
        survey.search(&mut evaluator);
    }
    let providers: Vec<UnknownArgument> =
        providers.iter().flat_map(|provider| unknown_settings(&mut evaluator, provider)).collect();
    if survey.suspects.is_empty() && providers.is_empty() {
        return Obstacles::default();
    }
    let graph = Graph::new(context.root);
    let mut claims = Claims::new(context.inventory, secrets, context.root.has_source_code);
    let targets = |changes| targets::shortest(changes, context.inventory, &graph, secrets);
    let waiting = graph.waiting();
    let mut explain = |suspect: &UnknownArgument| {
        let (traced, sources) = claims.sources(&suspect.value);
        let has_cause = !sources.is_empty() || !traced.functions.is_empty();
        let missing = waiting.on([&suspect.node]).into_iter().filter(|node| survey.absent.contains(node));
        let missing: BTreeSet<String> = missing.map(ToString::to_string).collect();
        // A gap may be a block that is missing itself, and then this one only follows from that.
        (has_cause && traced.stop.is_none()).then(|| Blocked {
            block: suspect.block,
            address: secrets.address(&suspect.address.as_str().into()),
            argument: secrets.address(&suspect.argument.as_str().into()),
            location: secrets.location(suspect.location.as_ref()),
            loss: loss(&sources, suspect, secrets),
            functions: traced.functions.clone(),
            certain: trusts_source && !traced.opaque && !traced.in_doubt,
            missing: missing.into_iter().map(|address| secrets.address(&address.into())).collect(),
            apply_first: targets(changes(&sources).collect()),
            sources: sources.iter().map(without_losses).collect(),
        })
    };
    let found: Vec<(&UnknownArgument, Blocked)> =
        survey.suspects.iter().filter_map(|one| Some((one, explain(one)?))).collect();
    let providers = providers.iter().filter_map(explain).filter(|one| !one.sources.is_empty()).collect();

    // Terraform never gets to what waits for a failure. That is still worth applying first, if an unknown was the failure.
    let checks =
        plan.checks.iter().filter(|check| matches!(&*check.status, "fail" | "error") && &*check.kind != "check");
    let failed: Vec<Node> = checks.filter_map(|check| checked_node(&check.address)).collect();
    let unreached = waiting.on(survey.absent.iter().chain(&failed));
    let changes = found.iter().flat_map(|(_, one)| changes(&one.sources)).collect();
    let reached = found.into_iter().filter(|(suspect, _)| !unreached.contains(&suspect.node));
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

fn checked_node(address: &str) -> Option<Node> {
    let (instance, _) = Instance::parse(&without_keys(address))?;
    let item = match &*instance.resource.type_name {
        "var" => Item::Variable(instance.resource.name),
        "output" => Item::Output(instance.resource.name),
        _ => Item::Resource(instance.resource),
    };
    Some(Node { module: call_names(&instance.module), item })
}

/// The call nearest to the argument that loses the knowledge. It stands in the named value before it.
fn loss(sources: &[Source], suspect: &UnknownArgument, secrets: &Secrets) -> Option<Loss> {
    sources.iter().find_map(|source| {
        let at = source.via.iter().position(|hop| shapes::is_loss(&hop.name))?;
        let location = match source.via[..at].last() {
            Some(hop) => hop.location.clone(),
            None => secrets.location(suspect.location.as_ref()),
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
    let (argument, _) =
        unknown.clone().find(|(_, value)| is_pending(value)).filter(|_| is_used(root, &provider.key))?;
    let node = Node { module: call_names(&provider.module), item: Item::Provider(provider.name().into()) };
    Some(UnknownArgument {
        address: node.to_string(),
        node,
        block: BlockKind::Provider,
        argument: argument.to_string(),
        location: written.member(argument).and_then(|member| member.location()).cloned(),
        value: Value::tuple(unknown.map(|(_, value)| value.clone())),
    })
}

fn is_used(module: &Module, provider: &str) -> bool {
    module.resources.values().any(|resource| *resource.provider == *provider)
        || module.calls.values().any(|call| is_used(&call.module, provider))
}

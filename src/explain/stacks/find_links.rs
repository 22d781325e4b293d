//! Finds which stacks a stack reads, and which outputs it read from each when it was planned.
//!
//! A `dependency` names a directory, and a `terraform_remote_state` names the place of a state. Each is matched with
//! the stack of the run that has that directory or writes that state. Where neither tells, equal values suggest a link.

use foldhash::HashMap;

use super::link::{Channel, Links, StackLink, UnfollowedLink, holds};
use super::object_links::ManagedObjects;
use super::stack::{Stack, Tool};
use crate::base::address::Str;
use crate::base::providers::backends::reads_hosted_outputs;
use crate::base::providers::{RemoteState, StatePlace};
use crate::base::value::Value;
use crate::eval::terragrunt::{self, Dependency, Mocking, TreeOnDisk};
use crate::eval::{Evaluator, Pass};
use crate::input::config::{join_dir, path_between};
use crate::input::plan::Plan;
use crate::redact::Secrets;

/// The stacks of the run, arranged so that a link finds the one that it leads to.
pub struct StackIndex<'a> {
    stacks: &'a [Stack<'a>],
    secrets: &'a Secrets,
    by_dir: HashMap<&'a Str, Vec<usize>>,
    /// The outputs of each stack before its apply. None if it has no plan.
    outputs: Vec<Option<Value>>,
    /// Where each stack writes its state, if that is known.
    states: Vec<Option<StatePlace>>,
    objects: ManagedObjects<'a>,
}

/// Real outputs, with stand-ins for what they lack.
struct MergedOutputs {
    all: Value,
    /// The outputs that have any stand-in.
    stand_ins: Value,
}

impl<'a> StackIndex<'a> {
    pub fn new(stacks: &'a [Stack<'a>], secrets: &'a Secrets) -> Self {
        let mut by_dir: HashMap<_, Vec<_>> = HashMap::default();
        for (at, stack) in stacks.iter().enumerate() {
            if let Some(dir) = &stack.home.dir {
                by_dir.entry(dir).or_default().push(at);
            }
        }
        let outputs = stacks.iter().map(|stack| Some(old_outputs(stack.context?.inventory.plan))).collect();
        let (states, objects) = (stacks.iter().map(written_state).collect(), ManagedObjects::new(stacks));
        StackIndex { stacks, secrets, by_dir, outputs, states, objects }
    }

    pub fn links_of(&self, reader: usize) -> Links {
        let (stack, mut links) = (&self.stacks[reader], Links::default());
        let Some(plan) = stack.context.map(|context| context.inventory.plan) else { return links };
        for (position, read) in plan.state.iter().enumerate() {
            let resource = &read.instance.resource;
            if let Some(state) = RemoteState::of(resource, &read.values) {
                links.all.extend(self.remote_state_links(reader, position, &state));
            }
            if reads_hosted_outputs(resource) {
                links.unfollowed.push(UnfollowedLink::to_any_stack(format!("{resource} is not followed")));
            }
        }
        links.all.extend(self.objects.links(self.stacks, reader, plan));
        if let Tool::Terragrunt(tree) = &stack.home.tool {
            if self.add_dependencies(stack, tree.as_ref(), &mut links).is_none() {
                links.problems.push(format!("its {} was not found", terragrunt::UNIT_FILE));
            }
            if !links.problems.is_empty() {
                let variables: Vec<_> = links.unaccounted_variables(plan).map(|(_, value)| value).collect();
                links.all.extend(self.links_by_value(reader, &variables));
            }
        } else if !stack.is_located && !plan.variables.is_empty() {
            let reason = "its directory was not found, so what sets its variables is not known";
            links.unfollowed.push(UnfollowedLink::to_any_stack(reason));
        }
        links
    }

    /// None if the stack's unit is not found.
    fn add_dependencies(&self, stack: &Stack, tree: Option<&TreeOnDisk>, links: &mut Links) -> Option<()> {
        let unit = terragrunt::unit(tree?, stack.home.dir.as_ref()?, &terragrunt::unseen_outputs)?;
        links.problems = unit.problems;
        links.unfollowed.extend(unit.unfollowed.into_iter().map(UnfollowedLink::to_any_stack));
        for dependency in &unit.dependencies {
            links.all.extend(self.dependency_link(stack, dependency));
            links.unfollowed.extend(self.unfollowed_dependency(tree?, dependency));
        }
        links.unit = links.evaluate_unit(stack, &|at| links.all[at].seen.clone());
        Some(())
    }

    fn dependency_link(&self, reader: &Stack, dependency: &Dependency) -> Option<StackLink> {
        let dir = dependency.dir.as_ref()?;
        // Several plans of one directory are for several workspaces, and we cannot tell which is read.
        let upstream = self.by_dir.get(dir).filter(|all| all.len() == 1).map(|all| all[0]);
        let real = upstream.and_then(|at| self.outputs[at].as_ref());
        let (mocks, is_deep) = (dependency.mocks.unmarked(), dependency.mocking == Mocking::MergedDeeply);
        let unmocked = |all| MergedOutputs { all, stand_ins: Value::NULL };
        let only_mocks = MergedOutputs { all: mocks.clone(), stand_ins: mocks.clone() };
        let MergedOutputs { all: seen, stand_ins } = match (real, dependency.mocking) {
            (_, Mocking::Always) => only_mocks,
            (None, _) if mocks.is_null() => unmocked(terragrunt::unseen_outputs(dependency)),
            (Some(real), Mocking::WithoutState) if !real.is_empty() => unmocked(real.clone()),
            (Some(real), _) if !real.is_empty() => merged(real, mocks, is_deep),
            _ => only_mocks,
        };
        let label = match upstream {
            Some(at) => self.stacks[at].label.clone(),
            // The name that it would have in the run.
            None => self.secrets.name(&join_dir(reader.name, &path_between(reader.home.dir.as_ref()?, dir))),
        };
        let channel = Channel::Dependency { name: dependency.name.clone(), dir: dir.clone() };
        let unmerged = if is_deep { real.cloned().unwrap_or_default() } else { Value::NULL };
        let is_sure = real.is_some() || dependency.mocking == Mocking::Always;
        Some(StackLink { upstream, label, channel, seen, stand_ins, unmerged, is_sure })
    }

    /// None if the dependency leads to just one stack of the run, or reads none.
    fn unfollowed_dependency(&self, tree: &TreeOnDisk, dependency: &Dependency) -> Option<UnfollowedLink> {
        let dir = dependency.dir.as_ref()?;
        let (reason, dir) = match self.by_dir.get(dir).map_or(0, Vec::len) {
            _ if dependency.mocking == Mocking::Always => return None,
            0 if terragrunt::is_unit(tree, dir) => ("no plan was found for", Some(dir.clone())),
            0 => ("no unit was found for", None),
            1 => return None,
            _ => ("several plans are for", Some(dir.clone())),
        };
        Some(UnfollowedLink { reason: format!("{reason} its dependency `{}`", dependency.name), dir })
    }

    /// Links to the stacks that write the state. If there is none, to those that may and that have the same outputs.
    fn remote_state_links(&self, reader: usize, read: usize, state: &RemoteState) -> Vec<StackLink> {
        let place = StatePlace::new(state.backend, state.config, state.workspace, true, locator(&self.stacks[reader]));
        let writes_it = |at: usize| self.states[at].as_ref().and_then(|own| own.is_same(&place));
        let with_defaults = |at: usize| Some(merged(self.outputs[at].as_ref()?, state.defaults, false));
        let others = || (0..self.stacks.len()).filter(|at| *at != reader);
        let mut found: Vec<usize> = others().filter(|at| writes_it(*at) == Some(true)).collect();
        let is_sure = !found.is_empty();
        if !is_sure {
            // A local path may be one of the machine that planned. And only the binary plan tells a stack's workspace,
            // and what `init` has overridden.
            let has_binary_plan =
                |at: usize| self.stacks[at].context.is_some_and(|it| it.inventory.plan.backend.is_some());
            let may_write_it = |at: &usize| writes_it(*at).is_none() || place.is_local() || !has_binary_plan(*at);
            found.extend(
                others()
                    .filter(may_write_it)
                    .filter(|at| with_defaults(*at).is_some_and(|it| it.all.same(state.outputs))),
            );
        }
        let link = |at: usize| StackLink {
            upstream: Some(at),
            label: self.stacks[at].label.clone(),
            channel: Channel::RemoteState { read },
            seen: state.outputs.clone(),
            stand_ins: with_defaults(at).map(|it| it.stand_ins).unwrap_or_default(),
            unmerged: Value::NULL,
            is_sure,
        };
        found.into_iter().map(link).collect()
    }

    /// Links to the stacks that have an output whose value one of these variables holds.
    fn links_by_value(&self, reader: usize, variables: &[&Value]) -> Vec<StackLink> {
        let mut links = Vec::new();
        for (at, stack) in self.stacks.iter().enumerate().filter(|(at, _)| *at != reader) {
            let Some(seen) = self.outputs[at].clone() else { continue };
            if seen.children().any(|output| variables.iter().any(|variable| holds(variable, output))) {
                let (label, channel, (stand_ins, unmerged)) =
                    (stack.label.clone(), Channel::Variables, Default::default());
                links.push(StackLink { upstream: Some(at), label, channel, seen, stand_ins, unmerged, is_sure: false });
            }
        }
        links
    }
}

fn old_outputs(plan: &Plan) -> Value {
    let outputs = plan.outputs.iter().filter(|output| !output.before.is_null());
    Value::object(outputs.map(|output| (output.name.clone(), output.before.clone())))
}

fn merged(real: &Value, stand_ins: &Value, is_deep: bool) -> MergedOutputs {
    let mut added = Vec::new();
    for (name, stand_in) in stand_ins.unmarked().entries() {
        match real.get(name).map(Value::unmarked) {
            None => added.push((name.clone(), stand_in.clone())),
            Some(own @ Value::Object(_)) if is_deep => {
                let inner = merged(own, stand_in, true);
                if !inner.stand_ins.is_empty() {
                    added.push((name.clone(), inner.all));
                }
            }
            Some(_) => {}
        }
    }
    MergedOutputs { all: Value::object(real.entries().iter().chain(&added).cloned()), stand_ins: Value::object(added) }
}

/// Makes a path in a stack's source absolute.
fn locator<'s>(stack: &'s Stack) -> impl Fn(&str) -> Option<Str> + 's {
    |path| if path.starts_with('/') { Some(join_dir(path, "")) } else { Some(join_dir(stack.home.dir.as_ref()?, path)) }
}

/// Where a stack writes its state: from the binary plan, or else from the source, which lacks what `init` was given.
fn written_state(stack: &Stack) -> Option<StatePlace> {
    let context = stack.context?;
    let plan = context.inventory.plan;
    let workspace = plan.options.as_ref().and_then(|options| options.workspace.as_ref());
    let place =
        |kind: &str, config: &Value, is_complete| StatePlace::new(kind, config, workspace, is_complete, locator(stack));
    match (&plan.backend, &stack.home.tool, &context.root.backend) {
        (Some((kind, config)), ..) => Some(place(kind, config, true)),
        (None, Tool::Terragrunt(tree), _) => {
            let unit = terragrunt::unit(tree.as_ref()?, stack.home.dir.as_ref()?, &terragrunt::unseen_outputs)?;
            unit.backend.map(|(kind, config)| place(&kind, &config, true))
        }
        (None, _, Some((kind, body))) => {
            Some(place(kind, &Evaluator::new(context, Pass::Planned).block(&[], body)?.value(), false))
        }
        (None, _, None) => context.root.has_source_code.then(|| place("local", &Value::NULL, true)),
    }
}

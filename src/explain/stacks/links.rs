//! Finds which stacks a stack reads, and what it has read of each.

use foldhash::HashMap;

use super::doubts::{PossibleUpstreams, UnfollowedLink};
use super::objects::{ManagedObjects, ObjectAttribute};
use super::{Stack, Tool};
use crate::base::address::Str;
use crate::base::compare::scalar_text;
use crate::base::providers::backends::reads_hosted_outputs;
use crate::base::providers::{RemoteState, StatePlace};
use crate::base::value::Value;
use crate::eval::terragrunt::{self, Dependency, Mocking, TreeOnDisk, Unit};
use crate::eval::{Context, Evaluator, Pass};
use crate::input::config::{join_dir, path_between};
use crate::input::plan::Plan;
use crate::redact::{Label, Secrets};

/// A shorter value is equal to another by chance too often.
const MIN_TELLING_LENGTH: usize = 4;

/// The stacks of the run, as links find them.
pub struct StackIndex<'a> {
    stacks: &'a [Stack<'a>],
    secrets: &'a Secrets,
    by_dir: HashMap<&'a Str, Vec<usize>>,
    /// The outputs of each before its apply. None if it has no plan.
    outputs: Vec<Option<Value>>,
    states: Vec<Option<StatePlace>>,
    objects: ManagedObjects<'a>,
}

#[derive(Default)]
pub struct Links {
    pub all: Vec<StackLink>,
    /// As it was planned, as far as we can tell.
    pub unit: Option<Unit>,
    pub problems: Vec<String>,
    pub doubts: Vec<UnfollowedLink>,
}

pub struct StackLink {
    /// None for a stack outside the run.
    pub upstream: Option<usize>,
    pub label: Label,
    pub channel: Channel,
    /// The outputs as they were read, and the stand-ins among them.
    pub seen: Value,
    pub stand_ins: Value,
    /// Those that came from the state, if stand-ins are merged into them.
    pub real: Value,
    /// False if only the values suggest it.
    pub is_sure: bool,
}

#[derive(PartialEq)]
pub enum Channel {
    /// Holds the block's name, and the directory that it names.
    Dependency(Str, Str),
    /// Holds a position in the plan's `state`.
    RemoteState(usize),
    /// Holds such a position too, and for each of the link's outputs the attribute that it is read from.
    Object(usize, Vec<(Str, ObjectAttribute)>),
    /// Whichever variables hold the value, of those that we cannot account for.
    Variables,
}

impl<'a> StackIndex<'a> {
    pub fn new(stacks: &'a [Stack<'a>], secrets: &'a Secrets) -> Self {
        let mut by_dir: HashMap<_, Vec<_>> = HashMap::default();
        for (at, stack) in stacks.iter().enumerate() {
            stack.home.dir.iter().for_each(|dir| by_dir.entry(dir).or_default().push(at));
        }
        let outputs = stacks.iter().map(|stack| Some(old_outputs(stack.context?.inventory.plan))).collect();
        StackIndex {
            stacks,
            secrets,
            by_dir,
            outputs,
            states: stacks.iter().map(written_state).collect(),
            objects: ManagedObjects::new(stacks),
        }
    }

    fn dependency(&self, reader: &Stack, dependency: &Dependency) -> Option<StackLink> {
        let dir = dependency.dir.as_ref()?;
        // Several plans of one directory are for several workspaces, and we cannot tell which is read.
        let upstream = self.by_dir.get(dir).filter(|all| all.len() == 1).map(|all| all[0]);
        let old = upstream.and_then(|at| self.outputs[at].as_ref());
        let mocks = dependency.mocks.unmarked();
        let (seen, stand_ins) = match (old, dependency.mocking) {
            (_, Mocking::Always) => (mocks.clone(), mocks.clone()),
            (None, _) if mocks.is_null() => (terragrunt::unseen_outputs(dependency), Value::NULL),
            (Some(old), _) if !old.is_empty() && dependency.mocking == Mocking::WithoutState => {
                (old.clone(), Value::NULL)
            }
            (Some(old), _) if !old.is_empty() => merged(old, mocks, dependency.mocking == Mocking::MergedDeeply),
            _ => (mocks.clone(), mocks.clone()),
        };
        let real = old.filter(|_| dependency.mocking == Mocking::MergedDeeply).cloned().unwrap_or_default();
        let is_sure = old.is_some() || dependency.mocking == Mocking::Always;
        let label =
            upstream.map_or_else(|| self.secrets.name(&outside_name(reader, dir)), |at| self.stacks[at].label.clone());
        let channel = Channel::Dependency(dependency.name.clone(), dir.clone());
        Some(StackLink { upstream, label, channel, seen, stand_ins, real, is_sure })
    }

    /// None if it leads to just one stack of the run.
    fn doubt(&self, tree: &TreeOnDisk, dependency: &Dependency) -> Option<UnfollowedLink> {
        let (name, dir) = (&dependency.name, dependency.dir.as_ref()?);
        let (reason, candidates) = match self.by_dir.get(dir).map_or(0, Vec::len) {
            _ if dependency.mocking == Mocking::Always => return None,
            0 if terragrunt::is_unit(tree, dir) => ("no plan was found for", PossibleUpstreams::In(dir.clone())),
            0 => ("no unit was found for", PossibleUpstreams::All),
            1 => return None,
            _ => ("several plans are for", PossibleUpstreams::In(dir.clone())),
        };
        Some(UnfollowedLink { reason: format!("{reason} its dependency `{name}`"), candidates })
    }

    fn remote_states(&self, reader: usize, position: usize, read: &RemoteState) -> Vec<StackLink> {
        let place = StatePlace::new(read.backend, read.config, read.workspace, true, locator(&self.stacks[reader]));
        let is_same = |at: usize| self.states[at].as_ref().and_then(|own| own.is_same(&place));
        let has_its_outputs = |at: usize| {
            let old = self.outputs[at].as_ref();
            old.is_some_and(|old| merged(old, read.defaults, false).0.same(read.outputs))
        };
        let others = || (0..self.stacks.len()).filter(|at| *at != reader);
        let mut found: Vec<usize> = others().filter(|at| is_same(*at) == Some(true)).collect();
        let is_sure = !found.is_empty();
        // A place may be spelled otherwise than we know, as a path is on the machine that planned.
        // Only the binary plan tells the workspace, and what `init` has overridden.
        let is_exact = |at: usize| self.stacks[at].context.is_some_and(|it| it.inventory.plan.backend.is_some());
        let is_open = |at: &usize| is_same(*at).is_none() || place.is_local() || !is_exact(*at);
        found.extend(others().filter(|at| !is_sure && is_open(at) && has_its_outputs(*at)));
        let link = |at: usize| StackLink {
            upstream: Some(at),
            label: self.stacks[at].label.clone(),
            channel: Channel::RemoteState(position),
            seen: read.outputs.clone(),
            stand_ins: self.outputs[at].as_ref().map(|old| merged(old, read.defaults, false).1).unwrap_or_default(),
            real: Value::NULL,
            is_sure,
        };
        found.into_iter().map(link).collect()
    }

    /// The stacks of which an output stands in one of these variables.
    fn by_value(&self, reader: usize, variables: &[&Value]) -> Vec<StackLink> {
        let link = |(at, outputs): (usize, &Option<Value>)| {
            let seen = outputs.clone().filter(|_| at != reader)?;
            let is_read = seen.children().any(|output| variables.iter().any(|variable| holds(variable, output)));
            let (label, channel) = (self.stacks[at].label.clone(), Channel::Variables);
            let (stand_ins, real) = Default::default();
            is_read.then_some(StackLink { upstream: Some(at), label, channel, seen, stand_ins, real, is_sure: false })
        };
        self.outputs.iter().enumerate().filter_map(link).collect()
    }
}

impl Links {
    pub fn new(run: &StackIndex, at: usize) -> Links {
        let (stack, mut links) = (&run.stacks[at], Links::default());
        let Some(plan) = stack.context.map(|context| context.inventory.plan) else { return links };
        for (position, resource) in plan.state.iter().enumerate() {
            let read = RemoteState::of(&resource.instance.resource, &resource.values);
            links.all.extend(read.iter().flat_map(|read| run.remote_states(at, position, read)));
            if reads_hosted_outputs(&resource.instance.resource) {
                links.doubts.push(UnfollowedLink::about_all(format!("{} is not followed", resource.instance.resource)));
            }
        }
        links.all.extend(run.objects.links(run.stacks, at, plan));
        let Tool::Terragrunt(tree) = &stack.home.tool else {
            if !stack.is_located && !plan.variables.is_empty() {
                links.doubts.push(UnfollowedLink::about_all(
                    "its directory was not found, so what sets its variables is not known",
                ));
            }
            return links;
        };
        let unit = tree.as_ref().zip(stack.home.dir.as_ref());
        match unit.and_then(|(tree, dir)| terragrunt::unit(tree, dir, &terragrunt::unseen_outputs)) {
            Some(unit) => {
                links.all.extend(unit.dependencies.iter().filter_map(|one| run.dependency(stack, one)));
                links.unit = links.evaluate(stack, &|_, seen| seen.clone());
                links.problems = unit.problems;
                links.doubts.extend(unit.unfollowed.into_iter().map(UnfollowedLink::about_all));
                links.doubts.extend(unit.dependencies.iter().filter_map(|one| run.doubt(tree.as_ref()?, one)));
            }
            None => links.problems.push(format!("its {} was not found", terragrunt::UNIT_FILE)),
        }
        if !links.problems.is_empty() {
            let variables: Vec<_> = links.unaccounted(plan).map(|(_, value)| value).collect();
            links.all.extend(run.by_value(at, &variables));
        }
        links
    }

    /// The unit, with what `outputs` makes of each link's position and of the outputs that it has seen.
    pub fn evaluate(&self, stack: &Stack, outputs: &dyn Fn(usize, &Value) -> Value) -> Option<Unit> {
        let Tool::Terragrunt(Some(tree)) = &stack.home.tool else { return None };
        terragrunt::unit(tree, stack.home.dir.as_ref()?, &|dependency| {
            let channel = dependency.dir.clone().map(|dir| Channel::Dependency(dependency.name.clone(), dir));
            match self.all.iter().position(|link| Some(&link.channel) == channel.as_ref()) {
                Some(at) => outputs(at, &self.all[at].seen),
                None => terragrunt::unseen_outputs(dependency),
            }
        })
    }

    /// The planned variables whose values the unit's inputs do not give.
    pub fn unaccounted<'p>(&self, plan: &'p Plan) -> impl Iterator<Item = &'p (Str, Value)> {
        let input = |name| self.unit.as_ref()?.inputs.known.get(name);
        plan.variables.entries().iter().filter(move |(name, _)| input(name).is_none_or(Value::has_hole))
    }
}

/// Whether `variable` holds a telling part of `output`.
pub fn holds(variable: &Value, output: &Value) -> bool {
    match (scalar_text(variable.unmarked()), output.unmarked()) {
        (_, output @ (Value::Object(_) | Value::Sequence(_))) => output.children().any(|part| holds(variable, part)),
        (Some(text), Value::String(part)) => part.len() >= MIN_TELLING_LENGTH && text.contains(&**part),
        (Some(text), Value::Number(number)) => *text == **number.text(),
        _ => variable.unmarked().children().any(|part| holds(part, output)),
    }
}

fn old_outputs(plan: &Plan) -> Value {
    let outputs = plan.outputs.iter().filter(|output| !output.before.is_null());
    Value::object(outputs.map(|output| (output.name.clone(), output.before.clone())))
}

/// `real` with the stand-ins for what it lacks, and the outputs that have any.
fn merged(real: &Value, stand_ins: &Value, is_deep: bool) -> (Value, Value) {
    let mut added = Vec::new();
    for (name, stand_in) in stand_ins.unmarked().entries() {
        match real.get(name).map(Value::unmarked) {
            None => added.push((name.clone(), stand_in.clone())),
            Some(own @ Value::Object(_)) if is_deep => {
                let (whole, lacking) = merged(own, stand_in, true);
                added.extend((!lacking.is_empty()).then(|| (name.clone(), whole)));
            }
            Some(_) => {}
        }
    }
    (Value::object(real.entries().iter().chain(&added).cloned()), Value::object(added))
}

/// The name that a stack in `dir` would have.
fn outside_name(reader: &Stack, dir: &str) -> Str {
    join_dir(reader.name, &path_between(reader.home.dir.as_deref().unwrap_or_default(), dir))
}

fn locator<'s>(stack: &'s Stack) -> impl Fn(&str) -> Option<Str> + 's {
    |path| if path.starts_with('/') { Some(join_dir(path, "")) } else { Some(join_dir(stack.home.dir.as_ref()?, path)) }
}

/// From the binary plan, or else from the source, which lacks what `init` was given.
fn written_state(stack: &Stack) -> Option<StatePlace> {
    let context: Context = stack.context?;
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

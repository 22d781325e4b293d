//! A link is one way in which a stack reads another, with the outputs that it read when it was planned.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::limits::MIN_TELLING_LENGTH;
use super::stack::{Stack, Tool};
use crate::base::address::Str;
use crate::base::compare::{Fingerprint, scalar_text};
use crate::base::value::{ChangeId, Value};
use crate::eval::terragrunt::{self, Unit};
use crate::input::plan::Plan;
use crate::redact::Label;

/// All that one stack reads.
#[derive(Default)]
pub struct Links {
    pub all: Vec<StackLink>,
    /// Its Terragrunt unit, evaluated with the outputs that it was planned with.
    pub unit: Option<Unit>,
    /// Why its Terragrunt files could not be read in full.
    pub problems: Vec<String>,
    pub unfollowed: Vec<UnfollowedLink>,
}

pub struct StackLink {
    /// The position of the stack that is read. None for one outside the run.
    pub upstream: Option<usize>,
    pub label: Label,
    pub channel: Channel,
    /// The outputs as they were read.
    pub seen: Value,
    /// Those of them that come from `mock_outputs` or `defaults`, in whole or in part.
    pub stand_ins: Value,
    /// The outputs without their stand-ins, if the two are merged member by member. Null otherwise.
    pub unmerged: Value,
    /// False if only equal values suggest the link.
    pub is_sure: bool,
}

/// How the outputs come into the stack. A `read` is the position of a data source in the plan's `state`.
pub enum Channel {
    /// A Terragrunt `dependency` block, and the directory that it names.
    Dependency {
        name: Str,
        dir: Str,
    },
    RemoteState {
        read: usize,
    },
    /// A data source that reads an object of the other stack. Each attribute that it reads counts as an output.
    Object {
        read: usize,
        attributes: Vec<(Str, ObjectAttribute)>,
    },
    /// The unit could not be read in full. Any unaccounted variable that holds an output's value may come from it.
    Variables,
}

/// An attribute of a managed object.
#[derive(Clone)]
pub struct ObjectAttribute {
    pub change: ChangeId,
    pub name: Str,
}

/// A way in which a stack may read another, and that we cannot follow. It does no harm if no output changes.
pub struct UnfollowedLink {
    pub reason: String,
    /// The directory of the stack that is read, if that much is known.
    pub dir: Option<Str>,
}

/// Another value for one output of one link. Null removes the output.
#[derive(Clone)]
pub struct Swap<'a> {
    /// A position in the stack's links.
    pub link: usize,
    pub output: &'a Str,
    pub value: Value,
}

impl<'a> Swap<'a> {
    /// The same swap with a hole, which alters all that any value could. A search needs that: real values can cancel each
    /// other, as when one list grows and the next shrinks, and it would then clear both.
    pub fn with_hole(&self) -> Swap<'a> {
        Swap { value: Fingerprint::of(&(self.link, self.output)).hole(), ..*self }
    }
}

impl Links {
    /// The positions of the stacks of the run that it reads.
    pub fn upstreams(&self) -> impl Iterator<Item = usize> {
        self.all.iter().filter_map(|link| link.upstream)
    }

    /// Evaluates the stack's Terragrunt unit. `outputs` gives the outputs of the link at a position.
    pub fn evaluate_unit(&self, stack: &Stack, outputs: &dyn Fn(usize) -> Value) -> Option<Unit> {
        let Tool::Terragrunt(Some(tree)) = &stack.home.tool else { return None };
        let mut positions = HashMap::default();
        for (at, link) in self.all.iter().enumerate() {
            if let Channel::Dependency { name, dir } = &link.channel {
                positions.entry((name, dir)).or_insert(at);
            }
        }
        terragrunt::unit(tree, stack.home.dir.as_ref()?, &|dependency| {
            let position = dependency.dir.as_ref().and_then(|dir| positions.get(&(&dependency.name, dir)).copied());
            position.map_or_else(|| terragrunt::unseen_outputs(dependency), outputs)
        })
    }

    /// The planned variables whose values the unit's inputs do not give.
    pub fn unaccounted_variables<'p>(&self, plan: &'p Plan) -> impl Iterator<Item = &'p (Str, Value)> {
        let input = |name| self.unit.as_ref()?.inputs.known.get(name);
        plan.variables.entries().iter().filter(move |(name, _)| input(name).is_none_or(Value::has_hole))
    }
}

impl UnfollowedLink {
    pub fn to_any_stack(reason: impl Into<String>) -> UnfollowedLink {
        UnfollowedLink { reason: reason.into(), dir: None }
    }

    /// The notice for the stack at `reader`. None if the link cannot lead to any of the `changing` stacks.
    pub fn problem(&self, reader: usize, stacks: &[Stack], changing: &[usize]) -> Option<String> {
        let may_be_read = |stack: &Stack| match (&self.dir, &stack.home.dir) {
            (Some(dir), Some(own)) => dir == own || !stack.is_located,
            _ => true,
        };
        let other = changing.iter().find(|at| **at != reader && may_be_read(&stacks[**at]))?;
        Some(format!("{}, and {} may change an output", self.reason, stacks[*other].label))
    }
}

/// Whether `variable` holds a number, or a text of some length, that is part of `output`.
pub fn holds(variable: &Value, output: &Value) -> bool {
    match (scalar_text(variable.unmarked()), output.unmarked()) {
        (_, output @ (Value::Object(_) | Value::Sequence(_))) => output.children().any(|part| holds(variable, part)),
        (Some(text), Value::String(part)) => part.len() >= MIN_TELLING_LENGTH && text.contains(&**part),
        (Some(text), Value::Number(number)) => *text == **number.text(),
        _ => variable.unmarked().children().any(|part| holds(part, output)),
    }
}

/// The swaps of each link, by its position.
pub fn swaps_by_link<'s, 'a>(swaps: impl IntoIterator<Item = &'s Swap<'a>>) -> BTreeMap<usize, Vec<&'s Swap<'a>>> {
    let mut by_link: BTreeMap<usize, Vec<&Swap>> = BTreeMap::new();
    for swap in swaps {
        by_link.entry(swap.link).or_default().push(swap);
    }
    by_link
}

/// The outputs of one link, with these of its swaps.
pub fn with_swaps(outputs: &Value, swaps: &[&Swap]) -> Value {
    let swapped = swaps.iter().map(|swap| (swap.output.clone(), swap.value.clone()));
    let all = Value::object(outputs.unmarked().entries().iter().cloned().chain(swapped));
    Value::object(all.entries().iter().filter(|(_, value)| !value.is_null()).cloned())
}

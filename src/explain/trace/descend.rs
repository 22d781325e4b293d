//! Walks a planned object and what its configuration writes side by side, to find what is written for each unknown,
//! and which values derive from a secret although the plan does not mark them.

use std::sync::Arc;

use super::pairing::pair;
use crate::base::address::Step;
use crate::base::value::{Gap, Hole, Location, Mark, SequenceKind, UnknownId, Value};
use crate::eval::{Evaluator, NestedBlocks, Written, access, unordered_members};
use crate::input::plan::{Owner, Plan};

/// What stands in the configuration at the place of an unknown.
#[derive(Clone, Debug)]
pub enum WrittenAt<'a> {
    /// Not `certain` where a `dynamic` block could stand there unseen.
    Nothing {
        certain: bool,
    },
    /// `shared`: the value also covers other unknowns, or is one of several that this one stands for.
    Value {
        value: Value,
        location: Option<&'a Location>,
        shared: bool,
    },
    Stop(Gap),
}

/// A sequence whose unknown members decide its order.
#[derive(Debug)]
pub struct Set {
    /// The length of its path.
    pub depth: usize,
    /// One of its members, where the configuration shows that it is a set.
    pub any_member: Option<Value>,
}

#[derive(Default)]
pub struct Descent<'a> {
    pub unknowns: Vec<(UnknownId, WrittenAt<'a>)>,
    /// Where the configuration's value is secret and the plan's is not marked.
    pub unmarked: Vec<Vec<Step>>,
    /// For each of those, the plan's value and the configuration's. That is null if we cannot tell which it is.
    pub unmarked_values: Vec<[Value; 2]>,
    /// Where such a value is only left out of previews.
    pub withheld: Vec<Vec<Step>>,
    /// The unknowns within what is or may be a set. For each, the outermost set comes last.
    pub sets: Vec<(UnknownId, Arc<Set>)>,
    /// The unknowns in blocks whose number is not known.
    pub uncounted: Vec<UnknownId>,
    path: Vec<Step>,
    within_mark: bool,
}

impl<'a> Descent<'a> {
    pub fn run(planned: &Value, written: &Written<'a>) -> Self {
        let mut descent = Descent::default();
        descent.descend(planned, written);
        descent
    }

    fn descend(&mut self, planned: &Value, written: &Written<'a>) {
        let mark = if let Written::Argument(value, _) = written { value.mark() } else { None };
        let (is_secret, outer) = (mark > Some(Mark::CompareOnly), self.within_mark);
        if mark.is_some() && !outer && planned.mark().is_none() && !planned.is_empty() {
            (if is_secret { &mut self.unmarked } else { &mut self.withheld }).push(self.path.clone());
            self.unmarked_values.extend(is_secret.then(|| [planned.clone(), written.value()]));
        }
        self.within_mark |= is_secret || planned.mark().is_some();
        if planned.has_hole() || !self.within_mark && holds_secret(written) {
            self.descend_unmarked(planned.unmarked(), written);
        }
        self.within_mark = outer;
    }

    fn descend_unmarked(&mut self, planned: &Value, written: &Written<'a>) {
        match (planned, written) {
            (Value::Hole(_), Written::Blocks(blocks)) if blocks.bodies.is_empty() && blocks.deciders.is_empty() => {
                self.all(planned, &WrittenAt::Nothing { certain: true });
            }
            (Value::Hole(_), _) => self.all(
                planned,
                &WrittenAt::Value { value: written.value(), location: written.location(), shared: false },
            ),
            (Value::Object(object), Written::Body { complete, .. }) => {
                let seeks_secrets = holds_secret(written);
                for (name, child) in object.iter().filter(|(_, child)| seeks_secrets || child.has_hole()) {
                    match written.member(name) {
                        Some(member) => self.below(Step::Key(name.clone()), child, member, *complete),
                        None if *complete || child.as_hole().is_some() => {
                            self.all(child, &WrittenAt::Nothing { certain: *complete })
                        }
                        None => self.all(child, &WrittenAt::Stop(Gap::DynamicBlock)),
                    }
                }
            }
            (Value::Sequence(items), Written::Blocks(blocks)) => {
                let first = self.unknowns.len();
                self.members(items, blocks);
                if !blocks.ordered {
                    self.note_set(first, None);
                }
            }
            (Value::Object(_), Written::Blocks(blocks))
                if let [only] = &blocks.bodies[..]
                    && blocks.deciders.is_empty() =>
            {
                self.descend(planned, only);
            }
            (_, Written::Argument(value, location)) => self.argument(planned, value, *location),
            _ => self
                .all(planned, &WrittenAt::Value { value: written.value(), location: written.location(), shared: true }),
        }
    }

    /// `complete` is false where `dynamic` blocks may be mixed in with the static ones that we see.
    fn below(&mut self, step: Step, planned: &Value, written: &Written<'a>, complete: bool) {
        if let Written::Blocks(blocks) = written
            && !complete
            && planned.unmarked().items().len() > blocks.bodies.len()
        {
            return self.all(planned, &WrittenAt::Stop(Gap::DynamicBlock));
        }
        self.path.push(step);
        self.descend(planned, written);
        self.path.pop();
    }

    fn argument(&mut self, planned: &Value, value: &Value, location: Option<&'a Location>) {
        let argument = |part: &Value| Written::Argument(part.clone().marked(value.mark()), location);
        let sequence = match value.unmarked() {
            Value::Sequence(items) => Some((items.to_vec(), items.kind() != SequenceKind::Set)),
            other => unordered_members(other).map(|members| (members, false)),
        };
        match (planned, sequence) {
            (Value::Sequence(items), Some((members, ordered))) => {
                let bodies = members.iter().map(argument).collect();
                let first = self.unknowns.len();
                self.members(items, &NestedBlocks { bodies, ordered, location, ..NestedBlocks::default() });
                if !ordered && items.len() > 1 {
                    self.note_set(first, Some(Value::choice(Value::NULL, members)));
                }
            }
            (Value::Object(object), _) if !matches!(value.as_hole(), Some(Hole::Opaque { .. })) => {
                for (name, child) in object.iter() {
                    let part = access::attribute(value, name).unwrap_or_default();
                    self.below(Step::Key(name.clone()), child, &argument(&part), true);
                }
            }
            _ => {
                let first = self.unknowns.len();
                self.all(planned, &WrittenAt::Value { value: value.clone(), location, shared: true });
                if let [(_, WrittenAt::Value { shared, .. })] = &mut self.unknowns[first..] {
                    *shared = false;
                }
                self.note_set(first, None);
            }
        }
    }

    /// The unknowns found since `first` stand in a set at the present path.
    fn note_set(&mut self, first: usize, any_member: Option<Value>) {
        let set = Arc::new(Set { depth: self.path.len(), any_member });
        self.sets.extend(self.unknowns[first..].iter().map(|(id, _)| (*id, set.clone())));
    }

    fn members(&mut self, planned: &[Value], written: &NestedBlocks<'a>) {
        let values: Vec<Value> = written.bodies.iter().map(Written::value).collect();
        let has_secret = !self.within_mark && values.iter().any(Value::has_secret);
        let ordered = written.ordered && written.deciders.is_empty();
        let pairs = pair(planned, &values, ordered, |member| has_secret || member.has_hole());
        let mut uses = vec![0; values.len()];
        for only in pairs.iter().filter(|candidates| candidates.len() == 1) {
            uses[only[0]] += 1;
        }
        for (index, (member, candidates)) in planned.iter().zip(pairs).enumerate() {
            let first = self.unknowns.len();
            for candidate in &candidates {
                self.below(Step::Index(index), member, &written.bodies[*candidate], true);
            }
            match candidates.len() {
                0 if written.bodies.is_empty() && written.deciders.is_empty() => {
                    self.all(member, &WrittenAt::Nothing { certain: true })
                }
                0 if written.bodies.is_empty() => {
                    let value = Value::derived(&written.deciders);
                    self.all(member, &WrittenAt::Value { value, location: written.location, shared: true });
                }
                0 => {
                    // It may be the member that holds the secret.
                    if has_secret && member.mark().is_none() && !member.is_null() {
                        self.unmarked.push([&self.path[..], &[Step::Index(index)]].concat());
                        self.unmarked_values.push([member.clone(), Value::NULL]);
                    }
                    self.all(member, &WrittenAt::Stop(Gap::Budget("set members")));
                }
                // `sort` hides its known members too, so several may look like the one that has a hole.
                1 => {
                    for (_, found) in &mut self.unknowns[first..] {
                        if let WrittenAt::Value { shared, .. } = found {
                            *shared |= uses[candidates[0]] > 1 && written.deciders.is_empty();
                        }
                    }
                }
                _ => {
                    let mut alternatives = self.unknowns.split_off(first);
                    alternatives.sort_by_key(|(id, _)| *id);
                    self.unknowns
                        .extend(alternatives.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, one_of(same))));
                }
            }
            // For a `dynamic` block with an unknown `for_each`, even a known argument is unknown in the plan.
            for (id, found) in &mut self.unknowns[first..] {
                self.uncounted.extend((!written.deciders.is_empty()).then_some(*id));
                if !written.deciders.is_empty()
                    && let WrittenAt::Value { value, .. } = found
                    && !value.has_hole()
                    && !value.is_null()
                {
                    *value = Value::choice(Value::derived(&written.deciders), []);
                }
            }
        }
    }

    /// Gives the same answer for every unknown in `planned`.
    fn all(&mut self, planned: &Value, found: &WrittenAt<'a>) {
        if let Some(Hole::Unknown { id, .. }) = planned.as_hole() {
            self.unknowns.push((*id, found.clone()));
        }
        for child in planned.unmarked().children().filter(|child| child.has_hole()) {
            self.all(child, found);
        }
    }
}

/// What the configuration writes for a resource, an output or an action.
pub fn write<'a>(
    evaluator: &mut Evaluator<'a>,
    plan: &Plan,
    owner: Owner,
    wanted: &dyn Fn(&str) -> bool,
) -> Option<Written<'a>> {
    match owner {
        Owner::Output(index) => evaluator.root_output(&plan.outputs[index].name),
        Owner::Invocation(index) => evaluator.action(&plan.invocations[index].instance()?, wanted),
        _ => evaluator.resource(&plan.resource(owner)?.instance, wanted),
    }
}

/// Merges what several candidate members write for one unknown.
fn one_of<'a>(alternatives: &[(UnknownId, WrittenAt<'a>)]) -> WrittenAt<'a> {
    let value = |found: &WrittenAt| match found {
        WrittenAt::Nothing { .. } => Value::NULL,
        WrittenAt::Value { value, .. } => value.clone(),
        WrittenAt::Stop(gap) => gap.clone().into(),
    };
    let values: Vec<Value> = alternatives.iter().map(|(_, found)| value(found)).collect();
    let mut written = alternatives.iter().zip(&values).filter(|(_, value)| value.has_hole());
    match written.next() {
        Some(((_, WrittenAt::Value { location, .. }), first)) if !values.iter().all(|other| other.same(first)) => {
            WrittenAt::Value { value: Value::choice(Value::NULL, values.clone()), location: *location, shared: false }
        }
        Some(((_, found), _)) => found.clone(),
        None => match alternatives.iter().zip(&values).find(|(_, value)| !value.is_empty()) {
            Some(((_, WrittenAt::Value { location, .. }), value)) => WrittenAt::Value {
                value: value.clone(),
                location: *location,
                shared: !values.iter().all(|other| other.same(value)),
            },
            _ => alternatives[0].1.clone(),
        },
    }
}

fn holds_secret(written: &Written) -> bool {
    match written {
        Written::Argument(value, _) => value.has_secret(),
        Written::Body { members, .. } => members.iter().any(|(_, member)| holds_secret(member)),
        Written::Blocks(blocks) => blocks.bodies.iter().any(holds_secret),
    }
}

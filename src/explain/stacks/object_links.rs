//! Finds the data sources that read an object which another stack of the run manages.
//!
//! If one stack writes a parameter `/network/cidr` and another reads it with a data source, the two have the same type
//! and the same id. Each attribute that was read then counts as an output, named `ADDRESS.ATTRIBUTE`.

use foldhash::{HashMap, HashSet};

use super::link::{Channel, ObjectAttribute, StackLink};
use super::stack::Stack;
use crate::base::address::{Mode, Str};
use crate::base::providers::conventions::{IDENTITIES, is_same_object};
use crate::base::value::{ChangeId, Value};
use crate::input::plan::{Plan, StateResource};

/// The managed objects of the types that some stack reads, each as the position of its stack and its change. They are
/// listed under their type and each of their identities, such as `id`.
pub struct ManagedObjects<'a>(HashMap<(&'a Str, &'a Str), Vec<(usize, ChangeId)>>);

impl<'a> ManagedObjects<'a> {
    pub fn new(stacks: &'a [Stack<'a>]) -> Self {
        let plans = || stacks.iter().enumerate().filter_map(|(at, stack)| Some((at, stack.context?.inventory.plan)));
        let read: HashSet<&Str> =
            plans().flat_map(|(_, plan)| reads(plan)).map(|(_, it)| &it.instance.resource.type_name).collect();
        let mut objects: HashMap<_, Vec<_>> = HashMap::default();
        for (at, plan) in plans() {
            for (id, change) in plan.changes() {
                let resource = &change.instance.resource;
                if resource.mode == Mode::Managed && change.deposed.is_none() && read.contains(&resource.type_name) {
                    for identity in identities(&change.before) {
                        objects.entry((&resource.type_name, identity)).or_default().push((at, id));
                    }
                }
            }
        }
        ManagedObjects(objects)
    }

    pub fn links(&self, stacks: &[Stack], reader: usize, plan: &'a Plan) -> Vec<StackLink> {
        let mut links = Vec::new();
        for (position, read) in reads(plan) {
            let found = identities(&read.values).filter_map(|it| self.0.get(&(&read.instance.resource.type_name, it)));
            let mut found: Vec<(usize, ChangeId)> = found.flatten().copied().collect();
            found.sort();
            found.dedup();
            // If the reader manages such an object too, it reads its own: stacks that are copies have the same ids.
            if found.iter().all(|(at, _)| *at != reader) {
                links.extend(found.into_iter().filter_map(|(at, id)| link(&stacks[at], at, id, position, read)));
            }
        }
        links
    }
}

/// None if the two turn out to be different objects.
fn link(upstream: &Stack, at: usize, id: ChangeId, position: usize, read: &StateResource) -> Option<StackLink> {
    let change = upstream.context?.inventory.plan.change(id);
    let (old, values) = (change.before.unmarked(), read.values.unmarked());
    let is_sure = is_same_object(old, values)?;
    let (mut seen, mut attributes) = (Vec::new(), Vec::new());
    for (name, value) in values.entries() {
        // A data source may have another name for an attribute than its resource has.
        let is_equal_text = |(_, own): &&(Str, Value)| {
            value.unmarked().as_str().is_some_and(|text| !text.is_empty()) && own.same(value)
        };
        let source = match old.get(name) {
            Some(own) if !own.differs(value) => Some(name),
            _ => old.entries().iter().find(is_equal_text).map(|(own, _)| own),
        };
        if let Some(source) = source {
            let output: Str = format!("{}.{name}", change.address).into();
            seen.push((output.clone(), value.clone()));
            attributes.push((output, ObjectAttribute { change: id, name: source.clone() }));
        }
    }
    Some(StackLink {
        upstream: Some(at),
        label: upstream.label.clone(),
        channel: Channel::Object { read: position, attributes },
        seen: Value::object(seen),
        stand_ins: Value::NULL,
        unmerged: Value::NULL,
        is_sure,
    })
}

/// The data sources that were read while planning, each with its position in the plan's `state`.
fn reads(plan: &Plan) -> impl Iterator<Item = (usize, &StateResource)> {
    plan.state.iter().enumerate().filter(|(_, resource)| resource.instance.resource.mode == Mode::Data)
}

fn identities(values: &Value) -> impl Iterator<Item = &Str> {
    IDENTITIES
        .iter()
        .filter_map(|name| values.unmarked().field(name).unmarked().as_str())
        .filter(|text| !text.is_empty())
}

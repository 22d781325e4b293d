//! Marks what is secret in the values that the apply gave.
//!
//! Terraform printed only `(known after apply)` for them, and the state marks little. So a value is also hidden if a
//! preview would hide any part of it, or if it is made from a value that is hidden.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::address::Step;
use crate::base::providers::Fact;
use crate::base::providers::conventions::IDENTITIES;
use crate::base::threads;
use crate::base::value::{CacheKey, ChangeId, Hole, Mark, UnknownId, Value};
use crate::explain::trace::{Assignment, Assignments};
use crate::input::apply::NewState;
use crate::input::plan::{Owner, Plan, withheld};

/// The new value of each change and output that the state has.
pub struct MarkedState(HashMap<Owner, Value>);

impl MarkedState {
    /// The log of the apply has every `id`, so one that is only computed from a secret is hidden only if it `is_posted`.
    pub fn new(plan: &Plan, assignments: &Assignments, state: &NewState, is_posted: bool) -> MarkedState {
        let object = |id: ChangeId| {
            let change = plan.change(id);
            let new = state.objects.get(&change.instance).filter(|_| change.deposed.is_none())?;
            Some((Owner::Change(id), withheld::unmarked_results(&change.instance.resource, new)))
        };
        let outputs = plan.outputs.iter().enumerate().filter_map(|(at, output)| {
            Some((Owner::Output(at), withheld::named(&output.name, state.outputs.get(&output.name)?.clone())))
        });
        let by_form = |(owner, new): (Owner, Value)| {
            let (old, planned) = plan.sides(owner);
            let new = marked_as(&marked_as(&new, planned), old);
            (owner, if planned.has_hole() { withheld::unprinted(&new) } else { new })
        };
        let of_part = |part: Range<usize>| Vec::from_iter(part.map(ChangeId).filter_map(object).map(by_form));
        let objects = threads::in_parts(plan.changes.len(), of_part).into_iter().flatten();
        let mut all: HashMap<Owner, Value> = objects.chain(outputs.map(by_form)).collect();
        let made_from_secret = |part: Range<usize>| {
            let (of_unknowns, of_parts) = Default::default();
            let mut search = SecretSearch { plan, assignments, new: &all, of_unknowns, of_parts };
            Vec::from_iter(plan.unknowns_of(&part).map(UnknownId).filter(|id| search.is_made_from_secret(*id)))
        };
        let hidden = threads::joined(threads::in_parts(plan.changes.len(), made_from_secret));
        let is_in_log = |id: &UnknownId| {
            let is_id = matches!(&*plan.site(*id).path, [Step::Key(name)] if name == IDENTITIES[0]);
            is_id && matches!(assignments.unknowns[id.0], Assignment::Provider { .. })
        };
        for site in hidden.into_iter().filter(|id| is_posted || !is_in_log(id)).map(|id| plan.site(id)) {
            // The apply may sort a list anew, so all of it is hidden.
            let keys = &site.path[..site.path.iter().take_while(|step| step.as_key().is_some()).count()];
            all.entry(site.owner)
                .and_modify(|new| *new = new.map_at(keys, &|part| part.clone().marked(Mark::CompareOnly)));
        }
        MarkedState(all)
    }

    pub fn of(&self, owner: Owner) -> Option<&Value> {
        self.0.get(&owner)
    }
}

/// A value with the marks of another version of it. A member of a list may have moved, so one secret hides them all.
pub fn marked_as(value: &Value, model: &Value) -> Value {
    match (value, model) {
        _ if !model.has_secret() => value.clone(),
        (Value::Object(_), Value::Object(_)) => {
            value.map_steps(|step, child| marked_as(child, model.child(&step).unwrap_or(&Value::NULL)))
        }
        (Value::Sequence(one), Value::Sequence(other)) if let ([one], [other]) = (&one[..], &other[..]) => {
            Value::tuple([marked_as(one, other)])
        }
        // As a weak mark, it makes no secrets of the plain settings that it covers.
        _ if model.mark().is_none() => value.clone().marked(Mark::CompareOnly),
        _ => value.clone().marked(model.mark().min(Some(Mark::Inferred))),
    }
}

struct SecretSearch<'a> {
    plan: &'a Plan,
    assignments: &'a Assignments,
    new: &'a HashMap<Owner, Value>,
    of_unknowns: HashMap<UnknownId, bool>,
    of_parts: HashMap<CacheKey, bool>,
}

impl SecretSearch<'_> {
    fn is_made_from_secret(&mut self, id: UnknownId) -> bool {
        if let Some(known) = self.of_unknowns.get(&id) {
            return *known;
        }
        self.of_unknowns.insert(id, false);
        let site = self.plan.site(id);
        let found = match (
            &self.assignments.unknowns[id.0],
            self.plan.resource(site.owner),
            site.path.first().and_then(|step| step.as_key()),
        ) {
            (Assignment::Written(expression), ..) => self.holds_secret(&expression.value),
            (_, Some(change), Some(name)) => change.knowledge.derivations(name).any(|fact| match fact {
                Fact::Copies(argument) | Fact::Merges(argument) => self.holds_secret(change.after.field(argument)),
                Fact::Computed(_) => self.holds_secret(&change.after),
                Fact::DecidedBy(arguments) => {
                    arguments.iter().any(|argument| self.holds_secret(change.after.field(argument)))
                }
                _ => false,
            }),
            _ => false,
        };
        self.of_unknowns.insert(id, found);
        found
    }

    fn holds_secret(&mut self, value: &Value) -> bool {
        crate::base::stack::grow_if_low!(self.holds_secret(value));
        let Some(key) = value.cache_key().filter(|_| !value.has_secret() && value.has_hole()) else {
            return value.has_secret();
        };
        if let Some(known) = self.of_parts.get(&key) {
            return *known;
        }
        let found = match value.as_hole() {
            Some(Hole::Unknown { id, .. }) => {
                let site = self.plan.site(*id);
                let new = self.new.get(&site.owner).and_then(|new| new.within(&site.path));
                new.is_some_and(|new| new.has_secret()) || self.is_made_from_secret(*id)
            }
            Some(Hole::Part(inner, _) | Hole::Converted(inner, _) | Hole::Encoded(_, inner) | Hole::Block(inner)) => {
                self.holds_secret(inner)
            }
            Some(
                Hole::Derived(parts)
                | Hole::Opaque { inputs: parts, .. }
                | Hole::Template(parts)
                | Hole::Replaced(parts)
                | Hole::Unordered(parts),
            ) => parts.iter().any(|part| self.holds_secret(part)),
            Some(Hole::Keyed(parts)) => parts.iter().any(|part| self.holds_secret(part)),
            Some(Hole::Choice { decider, candidates }) => {
                candidates.iter().chain([decider]).any(|part| self.holds_secret(part))
            }
            _ => value.children().any(|child| self.holds_secret(child)),
        };
        self.of_parts.insert(key, found);
        found
    }
}

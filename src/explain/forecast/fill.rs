//! Puts what the configuration is expected to write into the holes of a planned value.

use foldhash::{HashMap, HashSet};

use super::inputs::ForecastInputs;
use super::level::Level;
use super::limits::MAX_PAIRING_COMPARISONS;
use crate::base::address::Step;
use crate::base::value::{Hole, Mark, SequenceKind, UnknownId, Value};
use crate::eval::access::sole_input;
use crate::explain::trace::{Assignment, conflicts};

/// What has been found of the unknown values of one resource or output.
#[derive(Default)]
pub struct Filled {
    /// What the configuration writes for each. It may hold holes of other objects.
    pub written: HashMap<UnknownId, Value>,
    /// Those that the provider sets.
    pub set_by_provider: HashSet<UnknownId>,
}

pub struct Filler<'a, 'f> {
    pub inputs: &'a ForecastInputs<'a>,
    pub level: Level,
    pub filled: &'f mut Filled,
}

impl Filler<'_, '_> {
    /// `planned`, with the matching part of `written` in each hole.
    /// `outer` is the greatest mark on anything that holds either value.
    pub fn fill(&mut self, planned: &Value, written: &Value, outer: Option<Mark>) -> Value {
        if !planned.has_hole() {
            return planned.clone();
        }
        let mark = planned.mark().max(written.mark());
        let outer = outer.max(mark);
        let filled = match (planned.unmarked(), written.unmarked()) {
            (Value::Hole(hole), written) if let Hole::Unknown { id, .. } = **hole => {
                self.fill_unknown(id, written, outer).unwrap_or_else(|| planned.clone())
            }
            // A plan writes a single block as an object.
            (Value::Object(_), Value::Sequence(blocks)) if blocks.len() == 1 => self.fill(planned, &blocks[0], outer),
            (Value::Object(object), written @ (Value::Object(_) | Value::Null(_))) => {
                let kind = if let Value::Object(written) = written { written.kind() } else { object.kind() };
                object.map(kind, |key, child| self.fill(child, written.field(key), outer))
            }
            (Value::Sequence(members), Value::Sequence(sequence)) if !sequence.is_empty() => {
                self.fill_members(members, sequence, sequence.kind(), outer).unwrap_or_else(|| written.clone())
            }
            (Value::Sequence(_), written) if written.is_empty() && self.is_left_to_provider(planned) => {
                planned.unmarked().map_children(|member| self.fill(member, &Value::NULL, outer))
            }
            (Value::Sequence(_), written) if written.is_empty() => written.clone(),
            _ => planned.clone(),
        };
        filled.marked(mark)
    }

    fn fill_unknown(&mut self, id: UnknownId, written: &Value, mark: Option<Mark>) -> Option<Value> {
        match &self.inputs.assignments.unknowns[id.0] {
            Assignment::Written(expression) => {
                let is_copy = self.is_taken_for_a_copy(id, &expression.value);
                let written = match sole_input(written) {
                    Some(input) if is_copy => input.clone(),
                    // Hide the reference, so that what copies this value is not taken for a copy of its input.
                    Some(_) => Value::derived([written]),
                    None => written.clone(),
                };
                self.filled.written.insert(id, written.clone().marked(mark));
                Some(written)
            }
            _ if written.is_empty() && self.inputs.assignments.is_left_to_provider(self.inputs.plan, id) => {
                self.filled.set_by_provider.insert(id);
                None
            }
            // The provider overrides what is written.
            _ => None,
        }
    }

    /// Without source, an expression is known by its references alone. If its only reference is to a whole document,
    /// it is likely a copy. If it is to another value, it was a copy if the two old values are equal, but it may have
    /// been edited since, so only the last level assumes that.
    fn is_taken_for_a_copy(&self, id: UnknownId, expression: &Value) -> bool {
        let plan = self.inputs.plan;
        let Some(Hole::Unknown { id: source, .. }) = sole_input(expression).and_then(Value::as_hole) else {
            return false;
        };
        let site = plan.site(*source);
        let is_document =
            matches!(&*site.path, [Step::Key(name)] if self.inputs.knowledge(site.owner).is_document(name));
        let were_equal =
            || self.inputs.old_value(id).zip(self.inputs.old_value(*source)).is_some_and(|(own, its)| own.same(&its));
        self.level >= Level::Likely && is_document || self.level == Level::Sampled && were_equal()
    }

    fn is_left_to_provider(&self, planned: &Value) -> bool {
        match planned.as_hole() {
            Some(Hole::Unknown { id, .. }) => self.inputs.assignments.is_left_to_provider(self.inputs.plan, *id),
            _ => {
                planned.unmarked().children().filter(|child| child.has_hole()).all(|one| self.is_left_to_provider(one))
            }
        }
    }

    /// None if the planned members are not the written ones, one for one.
    fn fill_members(
        &mut self,
        planned: &[Value],
        written: &[Value],
        kind: SequenceKind,
        mark: Option<Mark>,
    ) -> Option<Value> {
        if planned.len() != written.len() || planned.iter().any(stands_for_dynamic_blocks) {
            return None;
        }
        let is_in_order = planned.iter().zip(written).all(|(planned, written)| conflicts(written, planned) == 0);
        let partners = if is_in_order { (0..planned.len()).collect() } else { partners(planned, written)? };
        // Only a set is planned in another order than it is written in.
        let is_set = kind == SequenceKind::Set || !is_in_order;
        let members: Vec<Value> =
            planned.iter().zip(partners).map(|(one, at)| self.fill(one, &written[at], mark)).collect();
        Some(match kind {
            // The planned order is not that of the finished set.
            SequenceKind::Set if members.iter().all(|member| !matches!(member.unmarked(), Value::Object(_))) => {
                Value::sequence(kind, written.iter().cloned()).marked(members.iter().filter_map(Value::mark).max())
            }
            _ => Value::sequence(if is_set { SequenceKind::Set } else { kind }, members),
        })
    }
}

/// For a `dynamic` block with an unknown `for_each`, the plan has one block in which every argument is unknown.
pub fn stands_for_dynamic_blocks(member: &Value) -> bool {
    let entries = member.unmarked().entries();
    entries.len() > 2
        && entries.iter().all(|(_, value)| value.as_hole().is_some() || !value.is_null() && value.is_empty())
}

/// For each planned member, a written one that agrees with it. Known members choose first.
fn partners(planned: &[Value], written: &[Value]) -> Option<Vec<usize>> {
    if planned.len() * written.len() > MAX_PAIRING_COMPARISONS {
        return None;
    }
    let mut order: Vec<usize> = (0..planned.len()).collect();
    order.sort_by_key(|at| planned[*at].has_hole());
    let mut free: Vec<usize> = (0..written.len()).collect();
    let mut partners = vec![0; planned.len()];
    for at in order {
        let agrees = |other: &usize| conflicts(&written[*other], &planned[at]) == 0;
        let twin = free.iter().position(|other| written[*other].same(&planned[at]));
        partners[at] = free.remove(twin.or_else(|| free.iter().position(agrees))?);
    }
    Some(partners)
}

//! Folds the masks into the values that they describe.

use std::sync::Arc;

use smallvec::SmallVec;

use super::limits::MAX_FOLLOWED;
use super::mask::Mask;
use super::{Owner, UnknownShape, UnknownSite};
use crate::base::address::{Step, Str};
use crate::base::providers::conventions;
use crate::base::value::{Hole, Mark, Object, ObjectKind, SequenceKind, UnknownId, Value};

/// Where the unknown values of a plan, or of a part of it, stand.
#[derive(Default)]
pub struct Sites {
    /// How many come before this part.
    pub earlier: usize,
    pub found: Vec<UnknownSite>,
}

impl Sites {
    /// With those before this part.
    pub fn count(&self) -> usize {
        self.earlier + self.found.len()
    }
}

/// Turns the unknown parts of one value into holes, one for each `true` in `unknown`, and adds them to `sites`.
pub fn punch(value: &Value, unknown: &Mask, sensitive: &Mask, owner: Owner, sites: &mut Sites) -> Value {
    let shows_shapes = matches!(sensitive, Mask::Entries { .. });
    HoleMaker { sites, owner, path: Vec::new(), shows_shapes }.punch(value, unknown, Some(sensitive))
}

struct HoleMaker<'a> {
    sites: &'a mut Sites,
    owner: Owner,
    path: Vec<Step>,
    /// There is a sensitivity mask, in which an unknown collection shows as an empty one.
    shows_shapes: bool,
}

impl HoleMaker<'_> {
    fn punch(&mut self, value: &Value, unknown: &Mask, sensitive: Option<&Mask>) -> Value {
        match unknown {
            Mask::Set(path) => {
                let path = path.get_or_init(|| self.path.as_slice().into());
                self.hole(path.clone(), sensitive)
            }
            Mask::Items { items, any: true } => self.items(value.items(), items, sensitive),
            Mask::Entries { entries, any: true } => self.entries(value.entries(), entries, sensitive),
            _ => value.clone(),
        }
    }

    fn hole(&mut self, path: Arc<[Step]>, sensitive: Option<&Mask>) -> Value {
        let shape = match sensitive {
            Some(Mask::Items { .. }) => Some(UnknownShape::Sequence),
            Some(Mask::Entries { .. }) => Some(UnknownShape::Object),
            _ => None,
        };
        let present = matches!(&*path, [Step::Key(name)] if conventions::IDENTITIES.contains(&&**name));
        let is_typed = path.first().and_then(Step::as_key).is_some_and(|name| !conventions::may_take_any_type(name));
        let scalar = self.shows_shapes && is_typed && matches!(sensitive, None | Some(Mask::Clear));
        let id = UnknownId(self.sites.count());
        self.sites.found.push(UnknownSite { owner: self.owner, path, shape });
        Hole::Unknown { id, present, scalar }.into()
    }

    fn items(&mut self, known: &[Value], masks: &[Mask], sensitive: Option<&Mask>) -> Value {
        let items = (0..masks.len().max(known.len())).map(|index| {
            let item = known.get(index).unwrap_or(&Value::NULL);
            let Some(mask) = masks.get(index) else { return item.clone() };
            self.below(Step::Index(index), item, mask, sensitive)
        });
        Value::sequence(SequenceKind::Untyped, items)
    }

    /// An unknown attribute is missing from the value, so the two sorted lists are merged.
    fn entries(&mut self, known: &[(Str, Value)], masks: &[(Str, Mask)], sensitive: Option<&Mask>) -> Value {
        let masks = masks.iter().filter(|(_, mask)| mask.any());
        let mut known = known.iter().peekable();
        let mut entries = SmallVec::<[_; 32]>::new();
        for (key, mask) in masks {
            while let Some(earlier) = known.next_if(|(name, _)| name < key) {
                entries.push(earlier.clone());
            }
            let child = known.next_if(|(name, _)| name == key).map_or(&Value::NULL, |(_, child)| child);
            let child = self.below(Step::Key(key.clone()), child, mask, sensitive);
            entries.push((key.clone(), child));
        }
        entries.extend(known.cloned());
        Value::Object(Object::of_sorted(ObjectKind::Untyped, entries.drain(..)))
    }

    fn below(&mut self, step: Step, value: &Value, unknown: &Mask, sensitive: Option<&Mask>) -> Value {
        let sensitive = sensitive.and_then(|mask| mask.child(&step));
        if let Mask::Set(path) = unknown
            && let Some(path) = path.get()
        {
            return self.hole(path.clone(), sensitive);
        }
        self.path.push(step);
        let value = self.punch(value, unknown, sensitive);
        self.path.pop();
        value
    }
}

/// Marks what `own` calls sensitive, and what the other side of the change does: a value that only
/// now turns sensitive was a secret before, too. `others` are what `value` may have been, or become.
pub fn mark(value: &Value, own: Option<&Mask>, others: &[(&Value, &Mask)]) -> Value {
    let own = own.filter(|mask| mask.any());
    let others: Vec<_> = others.iter().copied().filter(|(_, mask)| mask.any()).collect();
    match (value, own) {
        (_, None) if others.is_empty() => value.clone(),
        (_, Some(Mask::Set(_))) => value.clone().marked(Mark::Sensitive),
        _ if others.iter().any(|(_, mask)| matches!(mask, Mask::Set(_))) => {
            mark(value, own, &[]).marked(Mark::Inferred)
        }
        (Value::Sequence(_) | Value::Object(_), _) => value.map_steps(|step, child| {
            let own = own.and_then(|mask| mask.child(&step));
            let mut partners = Vec::new();
            for (other, mask) in &others {
                let steps = match &step {
                    Step::Index(at) => counterparts(*at, value.items(), other.items()),
                    key => vec![key.clone()],
                };
                let parts = steps
                    .iter()
                    .filter_map(|step| Some((other.child(step).unwrap_or(&Value::NULL), mask.child(step)?)));
                partners.extend(parts.filter(|(_, mask)| mask.any()));
            }
            if partners.len() > MAX_FOLLOWED {
                mark(child, own, &[]).marked(Mark::Inferred)
            } else {
                mark(child, own, &partners)
            }
        }),
        // A mask that does not fit its value still says that something here is secret.
        (Value::String(_) | Value::Number(_), Some(_)) => value.clone().marked(Mark::Sensitive),
        _ => value.clone(),
    }
}

/// Which of `others` the member at `at` may be on the other side of the change: those with the same value or name, or
/// else any that matches no member.
fn counterparts(at: usize, members: &[Value], others: &[Value]) -> Vec<Step> {
    if members.len().max(others.len()) > MAX_FOLLOWED || others.is_empty() {
        return vec![Step::Index(at)];
    }
    let are_alike = |one: &Value, other: &Value| {
        one.same(other) || conventions::member_name(one).is_some_and(|own| Some(own) == conventions::member_name(other))
    };
    let positions = |test: &dyn Fn(&Value) -> bool| -> Vec<Step> {
        (0..others.len()).filter(|other| test(&others[*other])).map(Step::Index).collect()
    };
    let alike = positions(&|other| are_alike(&members[at], other));
    if alike.is_empty() { positions(&|other| !members.iter().any(|member| are_alike(member, other))) } else { alike }
}

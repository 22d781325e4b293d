//! Which instances a block has. This is the one place that interprets `count`, `for_each` and `enabled`.

use super::limits::MAX_INSTANCES;
use crate::base::address::{ResourceName, Step, Str};
use crate::base::compare::scalar_text;
use crate::base::value::{Gap, SequenceKind, Value};
use crate::input::config::{Module, Repetition};

/// A block that can have several instances, within its module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum BlockId {
    Resource(ResourceName),
    Action(ResourceName),
    Call(Str),
    /// Holds a position in the module's `imports`.
    Import(usize),
}

/// The instances that a block asks for.
#[derive(Clone, Copy)]
pub enum InstanceKeys<'v> {
    /// One instance, without a key.
    Single,
    /// None, since it has `enabled = false`.
    Disabled,
    /// The keys from 0 up to this number.
    Numbered(usize),
    /// The keys of this map, or the strings in this set.
    Named(&'v Value),
    /// This value of its repetition does not tell: a hole decides, or Terraform would refuse the value.
    Unknown(&'v Repetition, &'v Value),
}

impl BlockId {
    pub fn repetition<'m>(&self, module: &'m Module) -> Option<&'m Repetition> {
        match self {
            BlockId::Resource(name) => module.resources.get(name)?.repetition.as_ref(),
            BlockId::Action(name) => module.actions.get(name)?.repetition.as_ref(),
            BlockId::Call(name) => module.calls.get(name)?.repetition.as_ref(),
            BlockId::Import(position) => module.imports.get(*position)?.repetition.as_ref(),
        }
    }
}

impl<'v> InstanceKeys<'v> {
    /// The instances of a block in `module`, whose `count`, `for_each` or `enabled` has this value.
    pub fn of(module: &'v Module, block: &BlockId, value: &'v Value) -> Self {
        let Some(repetition) = block.repetition(module) else { return InstanceKeys::Single };
        match (repetition, value.unmarked()) {
            (Repetition::Enabled(_), Value::Bool(true)) => InstanceKeys::Single,
            (Repetition::Enabled(_), Value::Bool(false)) => InstanceKeys::Disabled,
            (Repetition::Count(_), count) if let Some(count @ ..MAX_INSTANCES) = as_count(count) => {
                InstanceKeys::Numbered(count)
            }
            // Only an `import` may go over a list.
            (Repetition::ForEach(_), Value::Sequence(list))
                if matches!(block, BlockId::Import(_)) && list.kind() != SequenceKind::Set =>
            {
                InstanceKeys::Numbered(list.len())
            }
            (Repetition::ForEach(_), map @ Value::Object(_)) => InstanceKeys::Named(map),
            (Repetition::ForEach(_), set @ Value::Sequence(_)) if !set.has_hole() => InstanceKeys::Named(set),
            _ => InstanceKeys::Unknown(repetition, value),
        }
    }

    /// The key of each instance. None if they are not known.
    pub fn list(self) -> Option<Vec<Option<Step>>> {
        Some(match self {
            InstanceKeys::Single => vec![None],
            InstanceKeys::Disabled => Vec::new(),
            InstanceKeys::Numbered(count) => (0..count).map(|index| Some(Step::Index(index))).collect(),
            InstanceKeys::Named(collection) => names(collection).map(|name| Some(Step::Key(name.clone()))).collect(),
            InstanceKeys::Unknown(..) => return None,
        })
    }

    /// Whether there is an instance with this key. None if that is not known.
    pub fn contains(self, key: &Option<Step>) -> Option<bool> {
        match (self, key) {
            (InstanceKeys::Single, None) => Some(true),
            (InstanceKeys::Numbered(count), Some(Step::Index(index))) => Some(*index < count),
            (InstanceKeys::Named(Value::Object(map)), Some(Step::Key(key))) => Some(map.get(key).is_some()),
            (InstanceKeys::Named(set), Some(Step::Key(key))) => Some(has_member(set, key)),
            // A set with holes has its known members, and may have any other.
            (InstanceKeys::Unknown(Repetition::ForEach(_), set), Some(Step::Key(key))) => {
                has_member(set.unmarked(), key).then_some(true)
            }
            (InstanceKeys::Unknown(Repetition::Count(_), _), Some(Step::Index(_))) => None,
            (InstanceKeys::Unknown(Repetition::Enabled(_), _), None) => None,
            _ => Some(false),
        }
    }

    /// The instances as a reference sees them: one alone, null, a tuple or an object. None if they are not known.
    pub(super) fn arrange(self, mut instance: impl FnMut(Option<Step>) -> Value) -> Option<Value> {
        Some(match self {
            InstanceKeys::Single => instance(None),
            InstanceKeys::Disabled => Value::NULL,
            InstanceKeys::Numbered(count) => Value::tuple((0..count).map(|index| instance(Some(Step::Index(index))))),
            InstanceKeys::Named(collection) => {
                Value::object(names(collection).map(|name| (name.clone(), instance(Some(Step::Key(name.clone()))))))
            }
            InstanceKeys::Unknown(..) => return None,
        })
    }
}

/// Terraform converts a `count` such as `"2"` to a number.
fn as_count(value: &Value) -> Option<usize> {
    if let Value::Number(number) = value { number.as_index() } else { scalar_text(value)?.parse().ok() }
}

/// A set without holes is sorted. Any other sequence is searched in full, since one from plan JSON may be a list.
fn has_member(set: &Value, name: &Str) -> bool {
    match set {
        Value::Sequence(members) if members.kind() == SequenceKind::Set && !set.has_hole() => {
            members.binary_search_by_key(&Some(name), |member| member.unmarked().as_str()).is_ok()
        }
        _ => names(set).any(|own| own == name),
    }
}

/// The keys of a map, or the known strings in a set.
fn names(collection: &Value) -> impl Iterator<Item = &Str> {
    let members = collection.unmarked().items().iter().filter_map(|member| member.unmarked().as_str());
    collection.unmarked().entries().iter().map(|(key, _)| key).chain(members)
}

/// Puts the instances that the plan has in a tuple or an object, by their keys. `missing` stands for any that it lacks.
pub fn arrange_planned(
    instances: Vec<(Option<Step>, Value)>,
    repetition: Option<&Repetition>,
    missing: Value,
) -> Value {
    let mut numbered = Vec::new();
    let mut named = Vec::new();
    for (key, value) in instances {
        match key {
            None => return value,
            Some(Step::Key(key)) => named.push((key, value)),
            Some(Step::Index(index @ ..MAX_INSTANCES)) => {
                numbered.resize(numbered.len().max(index + 1), missing.clone());
                numbered[index] = value;
            }
            Some(Step::Index(_)) => return Gap::Budget("instances").into(),
        }
    }
    match repetition {
        _ if !named.is_empty() => Value::object(named),
        _ if !numbered.is_empty() => Value::tuple(numbered),
        Some(Repetition::Count(_)) => Value::tuple([]),
        Some(Repetition::ForEach(_)) => Value::object([]),
        Some(Repetition::Enabled(_)) => Value::NULL,
        None => missing,
    }
}

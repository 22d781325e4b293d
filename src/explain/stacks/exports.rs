//! The outputs of a stack that change, as another stack would see them.

use std::collections::BTreeMap;

use super::Stack;
use super::model::Certainty;
use super::objects::ObjectAttribute;
use crate::base::address::{Step, Str};
use crate::base::compare::{Comparison, Fingerprint, Formulas, Storage, Verdict};
use crate::base::providers::Knowledge;
use crate::base::value::Value;
use crate::explain::forecast::{Prospect, sample_like};
use crate::input::plan::Action;

/// By name, unchanged ones included. A null value stands for an output that does not exist.
pub type Exports = BTreeMap<Str, Export>;

#[derive(Clone, Default)]
pub struct Export {
    pub old: Value,
    pub new: Prospect,
    /// Set if it is no output, but a part of an object that another stack's data source reads.
    pub attribute: Option<ObjectAttribute>,
}

/// What a stack's own plan does to its outputs.
pub fn planned(stack: &Stack) -> Exports {
    let outputs = stack.context.iter().flat_map(|context| &context.inventory.plan.outputs).zip(stack.prospects);
    outputs.map(|(output, new)| (output.name.clone(), Export::new(stack.name, &output.before, new))).collect()
}

/// What it does to these attributes of its objects, each under the name that it comes with.
pub fn of_attributes(stack: &Stack, attributes: &[(Str, ObjectAttribute)]) -> Exports {
    let export = |(name, (id, attribute)): &(Str, ObjectAttribute)| {
        let change = stack.context?.inventory.plan.change(*id);
        let [old, new] = [&change.before, &change.after]
            .map(|side| side.within(&[Step::Key(attribute.clone())]).unwrap_or_default());
        // An object that is only forgotten stays as it is.
        let new = if change.action == Action::Forget || !new.differs(&old) { &old } else { &new };
        let attribute = Some((*id, attribute.clone()));
        Some((name.clone(), Export { attribute, ..Export::new(stack.name, &old, &Prospect::of(new)) }))
    };
    attributes.iter().filter_map(export).collect()
}

impl Export {
    pub fn new(stack: &str, old: &Value, new: &Prospect) -> Export {
        let [sure, sampled] = [&new.sure, &new.sampled].map(|value| foreign(value, stack, &mut Formulas::default()));
        Export { old: old.clone(), new: Prospect { sure, sampled, ..*new }, attribute: None }
    }

    /// None if it is certain to stay.
    pub fn change(&self) -> Option<Certainty> {
        Some(match compare(&self.new.sure, &self.old) {
            Verdict::Same => return None,
            Verdict::Different => Certainty::Certain,
            Verdict::Open if self.new.is_new => Certainty::Certain,
            Verdict::Open if compare(&self.new.sampled, &self.old) == Verdict::Different => Certainty::Likely,
            Verdict::Open => Certainty::Possible,
        })
    }
}

pub fn compare(new: &Value, old: &Value) -> Verdict {
    Comparison::new(Storage::Exact, &Knowledge::default(), &[]).compare(new, old)
}

/// With holes that mean nothing, since those of one plan would mean something else in another.
fn foreign(value: &Value, stack: &str, formulas: &mut Formulas) -> Value {
    match value.unmarked() {
        _ if !value.has_hole() => value.clone(),
        Value::Hole(_) => formulas.of(value).and(Fingerprint::of(stack)).hole(),
        collection => collection.map_children(|child| foreign(child, stack, formulas)),
    }
}

/// `open`, with something else than `old` in each of its holes. It shows where a new value would go.
pub fn otherwise(open: &Value, old: &Value) -> Value {
    match (open.unmarked(), old.unmarked()) {
        _ if !open.has_hole() => open.clone(),
        (Value::Object(entries), old) => {
            Value::keyed(entries.kind, entries.iter().map(|(key, one)| (key.clone(), otherwise(one, old.field(key)))))
        }
        (Value::Sequence(items), old) => {
            let olds = old.items().iter().chain(std::iter::repeat(&Value::NULL));
            Value::sequence(items.kind, items.iter().zip(olds).map(|(one, old)| otherwise(one, old)))
        }
        (_, Value::Bool(flag)) => Value::from(!flag),
        (_, old @ (Value::Object(_) | Value::Sequence(_))) if !old.is_empty() => {
            old.map_children(|it| otherwise(open, it))
        }
        (_, Value::Null(_)) => "new".into(),
        (_, old) => sample_like(old).unwrap_or_else(|| open.clone()),
    }
}

//! An export is something that other stacks can read of a stack, with its value now and after the apply.

use std::collections::BTreeMap;

use super::link::ObjectAttribute;
use super::model::Certainty;
use super::stack::Stack;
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
pub fn of_outputs(stack: &Stack) -> Exports {
    let outputs = stack.context.iter().flat_map(|context| &context.inventory.plan.outputs).zip(stack.prospects);
    outputs.map(|(output, new)| (output.name.clone(), Export::new(stack.name, &output.before, new))).collect()
}

/// What it does to these attributes of its objects, each under the name that it comes with.
pub fn of_attributes(stack: &Stack, attributes: &[(Str, ObjectAttribute)]) -> Exports {
    let export = |(name, attribute): &(Str, ObjectAttribute)| {
        let change = stack.context?.inventory.plan.change(attribute.change);
        let [old, new] = [&change.before, &change.after]
            .map(|side| side.within(&[Step::Key(attribute.name.clone())]).unwrap_or_default());
        // An object that is only forgotten stays as it is.
        let new = if change.action == Action::Forget || !new.differs(&old) { &old } else { &new };
        let attribute = Some(attribute.clone());
        Some((name.clone(), Export { attribute, ..Export::new(stack.name, &old, &Prospect::of(new)) }))
    };
    attributes.iter().filter_map(export).collect()
}

/// Whether a stack may change an output. One that has no plan may.
pub fn may_change(stack: &Stack, exports: &Exports) -> bool {
    match stack.context {
        Some(_) => exports.values().any(|export| export.attribute.is_none() && export.change().is_some()),
        None => !stack.is_excluded,
    }
}

impl Export {
    pub fn new(stack: &str, old: &Value, new: &Prospect) -> Export {
        let [sure, sampled] =
            [&new.sure, &new.sampled].map(|value| for_other_plans(value, stack, &mut Formulas::default()));
        Export { old: old.clone(), new: Prospect { sure, sampled, ..*new }, attribute: None }
    }

    /// How sure it is that it changes. None if it is certain to stay.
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

/// Replaces each hole by a hash of it. A hole holds positions in its own plan, which mean something else in another.
fn for_other_plans(value: &Value, stack: &str, formulas: &mut Formulas) -> Value {
    match value.unmarked() {
        _ if !value.has_hole() => value.clone(),
        Value::Hole(_) => formulas.of(value).and(Fingerprint::of(stack)).hole(),
        collection => collection.map_children(|child| for_other_plans(child, stack, formulas)),
    }
}

/// Fills each hole of `new` with a made-up value that differs from `old`. A trial with it shows where a new value goes.
pub fn with_samples(new: &Value, old: &Value) -> Value {
    match (new.unmarked(), old.unmarked()) {
        _ if !new.has_hole() => new.clone(),
        (Value::Object(entries), old) => entries.map(entries.kind(), |key, one| with_samples(one, old.field(key))),
        (Value::Sequence(items), old) => {
            let olds = old.items().iter().chain(std::iter::repeat(&Value::NULL));
            Value::sequence(items.kind(), items.iter().zip(olds).map(|(one, old)| with_samples(one, old)))
        }
        (_, Value::Bool(flag)) => Value::from(!flag),
        (_, old @ (Value::Object(_) | Value::Sequence(_))) if !old.is_empty() => {
            old.map_children(|it| with_samples(new, it))
        }
        (_, Value::Null(_)) => "new".into(),
        (_, old) => sample_like(old).unwrap_or_else(|| new.clone()),
    }
}

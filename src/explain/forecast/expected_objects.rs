//! What a reference to a planned object is expected to yield, at one level.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::inputs::ForecastInputs;
use super::level::Level;
use super::limits::MAX_HOPS;
use super::object::ExpectedObject;
use crate::base::address::{Step, Str};
use crate::base::compare::Verdict;
use crate::base::providers::conventions::is_document;
use crate::base::value::convert::convert;
use crate::base::value::{Hole, SequenceKind, Type, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ResourceInstance, functions};
use crate::input::plan::Owner;

/// The [`Hypothesis`] under which the evaluator sees each planned object with its holes filled.
pub struct ExpectedObjects<'a> {
    inputs: &'a ForecastInputs<'a>,
    pub level: Level,
    /// None while one is being worked out.
    done: RefCell<HashMap<Owner, Option<Rc<ExpectedObject<'a>>>>>,
    hops: Cell<usize>,
}

impl<'a> ExpectedObjects<'a> {
    pub fn new(inputs: &'a ForecastInputs<'a>, level: Level) -> Self {
        ExpectedObjects { inputs, level, done: RefCell::default(), hops: Cell::new(0) }
    }

    /// None where references from plan JSON lead round in a circle, or too far.
    pub fn get(&self, evaluator: &mut Evaluator, owner: Owner) -> Option<Rc<ExpectedObject<'a>>> {
        if let Some(done) = self.done.borrow().get(&owner) {
            return done.clone();
        }
        let hops = self.hops.get();
        if hops == MAX_HOPS {
            return None;
        }
        self.done.borrow_mut().insert(owner, None);
        self.hops.set(hops + 1);
        let object = Rc::new(ExpectedObject::new(self.inputs, self.level, evaluator, owner));
        self.hops.set(hops);
        self.done.borrow_mut().insert(owner, Some(object.clone()));
        Some(object)
    }
}

impl Hypothesis for ExpectedObjects<'_> {
    fn object<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        member: ResourceInstance<'a>,
        planned: Option<Value>,
    ) -> Option<Value> {
        let (ResourceInstance::Change(id), Some(whole @ Value::Object(entries))) = (member, &planned) else {
            return planned;
        };
        if !whole.has_hole() {
            return planned;
        }
        let Some(object) = self.get(evaluator, Owner::Change(id)) else { return planned };
        let attribute = |(name, value): &(Str, Value)| {
            let expected = if value.has_hole() { object.attribute(name) } else { None };
            (name.clone(), expected.map_or_else(|| value.clone(), |expected| expected.marked(value.mark())))
        };
        Some(Value::keyed(entries.kind, entries.iter().map(attribute)))
    }

    /// Made-up results for the functions that give another result on every call.
    fn input(&self, input: Input) -> Option<Value> {
        let Input::Function(function, _) = input else { return None };
        let sample = match function {
            _ if self.level < Level::Sampled => return None,
            // The apply comes after the plan.
            "timestamp" => {
                functions::call("timeadd", &[Value::String(self.inputs.plan.timestamp.clone()?), "1s".into()]).ok()?
            }
            "uuid" => "5a3f1e0c-7b9d-4c26-8e41-d0f6b2a97c58".into(),
            "bcrypt" => "$2a$10$sample".into(),
            _ => return None,
        };
        Some(sample)
    }
}

impl ExpectedObject<'_> {
    /// What an attribute with a hole in it will be after the apply. None if that is open.
    pub fn attribute(&self, name: &Str) -> Option<Value> {
        crate::base::stack::grow_if_low!(self.attribute(name));
        if self.is_set_by_provider(name) || self.is_unknown_mirror(name) {
            self.provider_value(name).map(|(value, _)| value)
        } else {
            self.stored_argument(name)
        }
    }

    /// What the provider will store of an argument. It may convert or respell what is written.
    fn stored_argument(&self, name: &Str) -> Option<Value> {
        let (new, old) = (self.arguments.get(name)?, self.old.field(name));
        if self.knowledge.takes_any_type(name) {
            return Some(new.clone());
        }
        let verdict = self.compare(&[Step::Key(name.clone())], new, old);
        let kept = || old.clone().marked(new.deep_mark());
        if self.level > Level::Certain {
            return Some(if verdict == Verdict::Same { kept() } else { in_types_of(new, old) });
        }
        match (new.unmarked(), old.unmarked()) {
            // The provider may store null or an empty value, and the old spelling or the new one.
            (_, Value::Null(_)) if new.is_empty() => None,
            (Value::String(_), Value::String(_)) if verdict == Verdict::Same && !new.same(old) => None,
            _ if verdict == Verdict::Same => Some(kept()),
            (Value::String(text), Value::String(_) | Value::Null(_)) => {
                let is_stored_as_is =
                    verdict == Verdict::Different && !is_document(text) || old.is_null() && is_plain(text);
                is_stored_as_is.then(|| new.clone())
            }
            _ => matches!(new.as_hole(), Some(Hole::Unknown { .. })).then(|| new.clone()),
        }
    }
}

/// Text that no attribute would take for a number or a bool, and no provider would rewrite.
fn is_plain(text: &str) -> bool {
    text.parse::<f64>().is_err()
        && text.parse::<bool>().is_err()
        && !is_document(text)
        && !text.contains(char::is_uppercase)
}

/// `new`, converted to the types that `old` has. Plan JSON has no schema that would tell them.
fn in_types_of(new: &Value, old: &Value) -> Value {
    let converted = |to| convert(new, &to).unwrap_or_else(|_| new.clone());
    match (new, old.unmarked()) {
        (Value::Hole(_) | Value::Null(_), _) => new.clone(),
        (Value::Object(object), old) => {
            let model = |key| old.get(key).unwrap_or(&Value::NULL);
            Value::keyed(object.kind, object.iter().map(|(key, child)| (key.clone(), in_types_of(child, model(key)))))
        }
        (Value::Sequence(items), old) => {
            let model = old.items().first().unwrap_or(&Value::NULL);
            let kind = if items.kind == SequenceKind::Set { items.kind } else { SequenceKind::Untyped };
            Value::sequence(kind, items.iter().map(|item| in_types_of(item, model)))
        }
        (_, Value::String(_)) => converted(Type::String),
        (_, Value::Number(_)) => converted(Type::Number),
        (_, Value::Bool(_)) => converted(Type::Bool),
        _ => new.clone(),
    }
}

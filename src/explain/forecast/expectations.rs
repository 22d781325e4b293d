//! What a reference to a planned object is expected to yield, at one level.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::inputs::ForecastInputs;
use super::level::Level;
use super::object::ExpectedObject;
use crate::base::address::{Step, Str};
use crate::base::compare::Verdict;
use crate::base::providers::conventions::is_document;
use crate::base::value::convert::convert;
use crate::base::value::{Hole, SequenceKind, Type, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ResourceInstance, functions};
use crate::input::plan::Owner;

/// A value is followed through this many resources that are not worked out yet. Past that it stays unknown.
const MAX_HOPS: usize = 512;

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
        let hops = Some(self.hops.get()).filter(|hops| *hops < MAX_HOPS)?;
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
        let (ResourceInstance::Change(id), Some(Value::Object(entries))) = (member, &planned) else { return planned };
        let object =
            planned.as_ref().is_some_and(Value::has_hole).then(|| self.get(evaluator, Owner::Change(id))).flatten();
        let Some(object) = object else { return planned };
        let attribute = |(name, value): &(Str, Value)| {
            let expected = value.has_hole().then(|| object.attribute(name)).flatten();
            (name.clone(), expected.map_or_else(|| value.clone(), |expected| expected.marked(value.mark())))
        };
        Some(Value::keyed(entries.kind, entries.iter().map(attribute)))
    }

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
        match self.own(name).is_some() || self.is_unknown_mirror(name) {
            true => self.provided(name).map(|(value, _)| value),
            false => self.stored(name),
        }
    }

    pub fn is_unknown_mirror(&self, name: &str) -> bool {
        self.knowledge.mirrored_by(name).is_some() && self.planned.field(name).as_hole().is_some()
    }

    /// What the provider makes of an argument.
    fn stored(&self, name: &Str) -> Option<Value> {
        let (new, old) = (self.arguments.get(name)?, self.old.field(name));
        if self.knowledge.takes_any_type(name) {
            return Some(new.clone());
        }
        let is_sure = self.level == Level::Certain;
        let verdict = self.compare(&[Step::Key(name.clone())], new, old);
        match (new.unmarked(), old.unmarked()) {
            (_, Value::Null(_)) if new.is_empty() && is_sure => None,
            (Value::String(_), Value::String(_)) if verdict == Verdict::Same && is_sure && !new.same(old) => None,
            _ if verdict == Verdict::Same => Some(old.clone().marked(new.deep_mark())),
            (Value::String(text), Value::String(_) | Value::Null(_)) if is_sure => {
                (verdict == Verdict::Different && !is_document(text) || old.is_null() && is_plain(text))
                    .then(|| new.clone())
            }
            (Value::Hole(_), _) if is_sure => matches!(new.as_hole(), Some(Hole::Unknown { .. })).then(|| new.clone()),
            _ if is_sure => None,
            _ => Some(like(new, old)),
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

/// `new` in the types that `old` shows.
fn like(new: &Value, old: &Value) -> Value {
    let converted = |to| convert(new, &to).unwrap_or_else(|_| new.clone());
    match (new, old.unmarked()) {
        (Value::Hole(_) | Value::Null(_), _) => new.clone(),
        (Value::Object(object), old) => {
            let model = |key| old.get(key).unwrap_or(&Value::NULL);
            Value::keyed(object.kind, object.iter().map(|(key, child)| (key.clone(), like(child, model(key)))))
        }
        (Value::Sequence(items), old) => {
            let model = old.items().first().unwrap_or(&Value::NULL);
            let kind = if items.kind == SequenceKind::Set { items.kind } else { SequenceKind::Untyped };
            Value::sequence(kind, items.iter().map(|item| like(item, model)))
        }
        (_, Value::String(_)) => converted(Type::String),
        (_, Value::Number(_)) => converted(Type::Number),
        (_, Value::Bool(_)) => converted(Type::Bool),
        _ => new.clone(),
    }
}

//! What a reference to a planned object is expected to yield, at one level.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::inputs::ForecastInputs;
use super::level::Level;
use super::limits::{MAX_HOPS, SOURCES_ASKED};
use super::object::ExpectedObject;
use crate::base::address::{Step, Str};
use crate::base::compare::Verdict;
use crate::base::providers::conventions::is_document;
use crate::base::value::convert::convert;
use crate::base::value::{Hole, SequenceKind, Type, Value};
use crate::eval::access::sole_input;
use crate::eval::{Evaluator, Hypothesis, Input, ObjectId, functions};
use crate::explain::trace::{Assignment, Source};
use crate::input::plan::Owner;

/// The objects of all levels. An entry is None while it is being worked out.
pub type KnownObjects<'a> = RefCell<HashMap<(Level, Owner), Option<Rc<ExpectedObject<'a>>>>>;

/// The [`Hypothesis`] under which the evaluator sees each planned object with its holes filled.
pub struct ExpectedObjects<'a> {
    inputs: &'a ForecastInputs<'a>,
    pub level: Level,
    known: &'a KnownObjects<'a>,
    hops: Cell<usize>,
}

impl<'a> ExpectedObjects<'a> {
    pub fn new(inputs: &'a ForecastInputs<'a>, level: Level, known: &'a KnownObjects<'a>) -> Self {
        ExpectedObjects { inputs, level, known, hops: Cell::new(0) }
    }

    /// None where references from plan JSON lead round in a circle, or too far.
    pub fn get(&self, evaluator: &mut Evaluator, owner: Owner) -> Option<Rc<ExpectedObject<'a>>> {
        crate::base::stack::grow_if_low!(self.get(evaluator, owner));
        if let Some(known) = self.known.borrow().get(&(self.level, owner)) {
            return known.clone();
        }
        let hops = self.hops.get();
        if hops == MAX_HOPS {
            return None;
        }
        self.known.borrow_mut().insert((self.level, owner), None);
        self.hops.set(hops + 1);
        let object = Rc::new(match self.below(owner).filter(|_| self.has_sources_as_below(evaluator, owner)) {
            Some(below) => below.at_level(self.level),
            None => ExpectedObject::new(self.inputs, self.level, evaluator, owner),
        });
        self.hops.set(hops);
        self.known.borrow_mut().insert((self.level, owner), Some(object.clone()));
        Some(object)
    }

    /// The same object at the level before this one, if that has been worked out.
    fn below(&self, owner: Owner) -> Option<Rc<ExpectedObject<'a>>> {
        let level = self.inputs.levels().take_while(|level| *level < self.level).last()?;
        self.known.borrow().get(&(level, owner))?.clone()
    }

    /// Whether this level expects nothing else of the sources of an object than the one before it does. Its arguments
    /// are then not evaluated again.
    fn has_sources_as_below(&self, evaluator: &mut Evaluator, owner: Owner) -> bool {
        let ForecastInputs { unknowns, assignments, .. } = self.inputs;
        let mut is_as_below = |source: &Source| {
            let site = self.inputs.plan.site(source.attribute.unknown?);
            let name = site.path.first()?.as_key()?;
            let below = self.below(site.owner)?.attribute(name);
            Some(match (below, self.get(evaluator, site.owner)?.attribute(name)) {
                (Some(below), Some(here)) => here.same(&below) && !here.has_secret() && !below.has_secret(),
                (below, here) => below.is_none() && here.is_none(),
            })
        };
        self.inputs.plan.own_unknowns(owner).all(|at| {
            let Assignment::Written(expression) = &assignments.unknowns[at] else { return true };
            let origin = &unknowns[at].origin;
            // Each level reads an expression without source in its own way.
            let is_traced = origin.certain && origin.functions.is_empty() && sole_input(&expression.value).is_none();
            is_traced
                && origin.sources.len() <= SOURCES_ASKED
                && origin.sources.iter().all(|source| is_as_below(source) == Some(true))
        })
    }
}

impl Hypothesis for ExpectedObjects<'_> {
    fn object<'a>(&self, evaluator: &mut Evaluator<'a>, member: ObjectId, planned: Option<Value>) -> Option<Value> {
        let (ObjectId::Change(id), Some(whole @ Value::Object(entries))) = (member, &planned) else {
            return planned;
        };
        if !whole.has_hole() {
            return planned;
        }
        let Some(object) = self.get(evaluator, Owner::Change(id)) else { return planned };
        Some(entries.map(entries.kind(), |name, value| {
            let expected = if value.has_hole() { object.attribute(name) } else { None };
            expected.map_or_else(|| value.clone(), |expected| expected.marked(value.mark()))
        }))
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
            self.stored_arguments.get_or(name, || self.stored_argument(name))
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
        (Value::Object(object), old) => object.map(object.kind(), |key, child| in_types_of(child, old.field(key))),
        (Value::Sequence(items), old) => {
            let model = old.items().first().unwrap_or(&Value::NULL);
            let kind = if items.kind() == SequenceKind::Set { items.kind() } else { SequenceKind::Untyped };
            Value::sequence(kind, items.iter().map(|item| in_types_of(item, model)))
        }
        (_, Value::String(_)) => converted(Type::String),
        (_, Value::Number(_)) => converted(Type::Number),
        (_, Value::Bool(_)) => converted(Type::Bool),
        _ => new.clone(),
    }
}

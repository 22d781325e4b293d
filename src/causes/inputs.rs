//! Finds what a changed value takes from outside the plan's resources: a data source, a file, a variable or a module.
//!
//! Each of those is evaluated as a hole that bears its number.

use std::cell::RefCell;

use crate::address::{Instance, Mode, Str};
use crate::compare::scalar_text;
use crate::config::join_dir;
use crate::eval::{Evaluator, Hypothesis, Input as Asked, Member};
use crate::plan::Plan;
use crate::redact::{Label, Secrets};
use crate::trace::Walker;
use crate::value::{Gap, Location, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// A data source that returns something new. Without its old result, that is not `certain`.
    Data {
        address: Label,
        certain: bool,
    },
    File(Label),
    Variable(Label),
    /// These two hold a position in the list that was asked for.
    Module(usize),
    Read(usize),
}

/// The inputs that count besides data sources and files.
#[derive(Default)]
pub struct Watched<'a> {
    pub variables: Vec<Str>,
    pub calls: Vec<Location>,
    /// The data sources that an edit may give a new result.
    pub reads: Vec<&'a Instance>,
    /// A data source that has no old result may have had one under another name.
    pub doubts_first_reads: bool,
}

pub struct Inputs<'a> {
    plan: &'a Plan,
    secrets: &'a Secrets,
    watched: Watched<'a>,
    /// By the number of its hole, with its value where that can tell whether it is the cause.
    named: RefCell<Vec<(Input, Option<Value>)>>,
}

impl<'a> Inputs<'a> {
    pub fn new(plan: &'a Plan, secrets: &'a Secrets, watched: Watched<'a>) -> Self {
        Inputs { plan, secrets, watched, named: RefCell::default() }
    }

    /// The inputs in `written` that can have turned `before` into `after`. If both are null, any can.
    pub fn behind(&self, written: &Value, [before, after]: [&Value; 2], walker: &mut Walker) -> Vec<Input> {
        let named = self.named.borrow();
        let mut found = Vec::new();
        for (input, value) in walker.walk(written).supposed.iter().filter_map(|number| named.get(*number as usize)) {
            let text = value.as_ref().and_then(scalar_text);
            // A short text may stand in a longer one by chance.
            let has = |side, text: &str| if text.len() > 2 { holds(side, text) } else { is_just(side, text) };
            let shows = |side| text.as_deref().map(str::trim).is_some_and(|text| has(side, text));
            let is_cause = match input {
                Input::Data { certain: false, .. } => {
                    shows(after) && !shows(before) || before.is_null() && after.is_null()
                }
                _ => !(shows(before) && shows(after)),
            };
            found.extend((is_cause && !found.contains(input)).then(|| input.clone()));
        }
        found
    }

    fn hole(&self, input: Input, value: Option<&Value>) -> Value {
        let mut named = self.named.borrow_mut();
        named.push((input, value.cloned()));
        Gap::Supposed(named.len() as u64 - 1).into()
    }

    /// `old` is None where the old result is not at hand.
    fn result(&self, data: &dyn Fn(bool) -> Input, new: &Value, old: Option<&Value>) -> Value {
        match (new.unmarked(), old.map(Value::unmarked)) {
            (_, Some(old)) if !new.differs(old) => new.clone(),
            (Value::Object(object), None | Some(Value::Object(_)))
                if old.is_none_or(|old| old.unmarked().entries().len() == object.len()) =>
            {
                let entry = |(key, child): &(Str, Value)| {
                    (key.clone(), self.result(data, child, old.map(|old| old.unmarked().field(key))))
                };
                Value::keyed(object.kind, object.iter().map(entry))
            }
            (_, Some(_)) => self.hole(data(true), None),
            (Value::String(_), None) => self.hole(data(false), Some(new)),
            (other, None) => other.map_children(|child| self.result(data, child, None)),
        }
    }
}

impl Hypothesis for Inputs<'_> {
    fn object<'a>(&self, _: &mut Evaluator<'a>, member: Member<'a>, planned: Option<Value>) -> Option<Value> {
        let (Member::State(resource), Some(result)) = (member, &planned) else { return planned };
        let old = self.plan.previous_read(&resource.instance);
        // With the binary plan, a data source that has no old result is new itself.
        if resource.instance.resource.mode != Mode::Data
            || old.is_none() && self.plan.options.is_some() && !self.watched.doubts_first_reads
        {
            return planned;
        }
        let address = self.secrets.address(&resource.instance.to_string().into());
        let watched = self.watched.reads.iter().position(|read| **read == resource.instance);
        let data = |certain| watched.map_or_else(|| Input::Data { address: address.clone(), certain }, Input::Read);
        Some(self.result(&data, result, old))
    }

    fn input(&self, asked: Asked) -> Option<Value> {
        match asked {
            Asked::File(path) => Some(self.hole(Input::File(self.secrets.label(&join_dir(path, ""))), None)),
            Asked::RootVariable(name) if self.watched.variables.contains(name) => {
                Some(self.hole(Input::Variable(self.secrets.address(name)), self.plan.variables.get(name)))
            }
            Asked::Output(call) => {
                let position = self.watched.calls.iter().position(|at| Some(at) == call.location.as_ref())?;
                Some(self.hole(Input::Module(position), None))
            }
            _ => None,
        }
    }
}

fn holds(value: &Value, text: &str) -> bool {
    scalar_text(value).is_some_and(|own| own.contains(text))
        || value.unmarked().children().any(|child| holds(child, text))
}

fn is_just(value: &Value, text: &str) -> bool {
    !text.is_empty() && scalar_text(value).is_some_and(|own| *own == *text)
}

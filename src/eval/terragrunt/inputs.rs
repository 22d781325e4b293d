//! A unit's `inputs`, taken apart so that one entry that we cannot work out does not hide the others.

use std::collections::BTreeMap;

use crate::base::address::Str;
use crate::base::value::{Formula, Gap, Hole, Value};
use crate::eval::functions;
use crate::input::config::Expr;

#[derive(Clone, Default)]
pub struct UnitInputs {
    pub known: BTreeMap<Str, Value>,
    /// Maps that are merged in and that we cannot work out. Each may set any variable.
    pub unread: Vec<Value>,
}

impl UnitInputs {
    pub(super) fn add(&mut self, expr: &Expr, evaluate: &dyn Fn(&Expr) -> Value) {
        match expr {
            Expr::Call(call) if &*call.name == "merge" && !call.expand => {
                call.arguments.iter().for_each(|part| self.add(part, evaluate));
            }
            Expr::Object(entries) => {
                for (key, value) in entries {
                    let (key, value) = (evaluate(key), evaluate(value));
                    match key.unmarked().as_str() {
                        Some(name) => drop(self.known.insert(name.clone(), value)),
                        None => self.unread.push(Value::tuple([key, value])),
                    }
                }
            }
            _ => match evaluate(expr) {
                value if value.as_hole().is_some() => self.unread.push(value),
                value => {
                    let entries = value.unmarked().entries().iter();
                    self.known.extend(entries.map(|(name, input)| (name.clone(), input.clone().marked(value.mark()))));
                }
            },
        }
    }

    pub(super) fn merge(&mut self, later: UnitInputs, is_deep: bool) {
        for (name, value) in later.known {
            let merged = match self.known.get(&name) {
                Some(earlier) if is_deep => deep_merge(earlier, &value),
                _ => value,
            };
            self.known.insert(name, merged);
        }
        self.unread.extend(later.unread);
    }

    /// Whether an expression fails for us, although Terragrunt evaluated it.
    pub fn has_failure(&self) -> bool {
        self.known.values().chain(&self.unread).any(|value| matches!(value.as_hole(), Some(Hole::Gap(Gap::Failed))))
    }

    pub(super) fn value(&self) -> Value {
        let known = Value::object(self.known.clone());
        if self.unread.is_empty() { known } else { merge_of_holes([&self.unread[..], &[known]].concat()) }
    }

    /// What Terraform makes of an input, which it gets as text: JSON stays text for a variable of no type.
    pub fn as_planned(input: &Value, planned: &Value) -> Value {
        let function = match (input.unmarked(), planned.as_str()) {
            (Value::Object(_) | Value::Sequence(_), Some(_)) => "jsonencode",
            (Value::Bool(_) | Value::Number(_), Some(_)) => "tostring",
            _ => return input.clone(),
        };
        functions::call(function, std::slice::from_ref(input)).unwrap_or_else(|_| input.clone())
    }
}

fn merge_of_holes(values: Vec<Value>) -> Value {
    Value::unseen("a merge of inputs", &values).computed_by(|| Formula::operator("merge of inputs", values))
}

/// Maps are merged and lists are joined.
fn deep_merge(earlier: &Value, later: &Value) -> Value {
    match (earlier.unmarked(), later.unmarked()) {
        (earlier @ Value::Object(old), Value::Object(new)) => {
            let merged = new.iter().map(|(key, value)| (key.clone(), deep_merge(earlier.field(key), value)));
            Value::object(old.iter().cloned().chain(merged))
        }
        (Value::Sequence(old), Value::Sequence(new)) => Value::tuple(old.iter().chain(new.iter()).cloned()),
        (Value::Hole(_), Value::Object(_) | Value::Sequence(_) | Value::Hole(_))
        | (Value::Object(_) | Value::Sequence(_), Value::Hole(_)) => {
            merge_of_holes(vec![earlier.clone(), later.clone()])
        }
        _ => later.clone(),
    }
}

//! Finds the values that would give away a root variable that is named like a secret, and is not declared sensitive.
//!
//! Most values that are made from `var.db_password` hold a copy of it, and only that copy is masked. But
//! `upper(var.db_password)` holds none, and neither does the old value of an argument once the password is rotated.
//! Those are masked as a whole.

use crate::base::address::Step;
use crate::base::value::convert::as_literal;
use crate::base::value::{Mark, Value};
use crate::eval::{Context, Evaluator, Hypothesis, Input, ObjectId};
use crate::input::plan::{Plan, withheld};
use crate::redact::{Declared, Secrets};

pub struct NamedVariables {
    /// By name, and marked as a sensitive variable would be.
    values: Value,
    /// Masks their copies, and no other secret of the plan.
    copies: Secrets,
}

impl NamedVariables {
    /// None if the plan has no such variable.
    pub fn new(context: Context) -> Option<NamedVariables> {
        let is_sensitive = |name| context.root.variables.get(name).is_none_or(|variable| variable.sensitive);
        let given = context.inventory.plan.variables.entries().iter().filter(|(name, _)| !is_sensitive(name));
        let variables = Value::object(given.map(|(name, value)| (name.clone(), as_literal(value))));
        let named = withheld::nested(&variables);
        if !named.has_secret() {
            return None;
        }
        let copies = Secrets::new([(&Plan { variables, ..Plan::default() }, &Declared::default())].into_iter(), &[]);
        let values = as_sensitive(&named, &copies);
        values.has_secret().then_some(NamedVariables { values, copies })
    }

    /// Whether a side of the change has a value at `path` in which no copy would be masked.
    pub fn lacks_copy(&self, sides: [&Value; 2], path: &[Step]) -> bool {
        let mut values = sides.into_iter().filter_map(|side| side.at(path));
        values.any(|value| !value.is_empty() && !value.has_hole() && !self.copies.value(value).has_mask())
    }
}

/// A value whose copies are not masked, such as a plain word, is left as it is.
fn as_sensitive(value: &Value, copies: &Secrets) -> Value {
    match value {
        Value::Secret(secret) if copies.value(secret.reveal()).has_mask() => value.clone().marked(Mark::Inferred),
        _ => value.map_children(|child| as_sensitive(child, copies)),
    }
}

/// Under this hypothesis, what is made from these variables has a mark that tells it from other withheld values.
impl Hypothesis for NamedVariables {
    fn object<'a>(&self, _: &mut Evaluator<'a>, _: ObjectId, planned: Option<Value>) -> Option<Value> {
        planned
    }

    fn input(&self, input: Input) -> Option<Value> {
        let Input::RootVariable(name) = input else { return None };
        self.values.get(name).cloned()
    }
}

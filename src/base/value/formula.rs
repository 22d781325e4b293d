//! The computation behind a hole.
//!
//! `upper(x)` and `lower(x)` both give a [`Hole::Derived`] of `x`, which is all that tracing needs. To tell them apart,
//! the evaluator puts the operation and all its operands on each result that does not show them. A hole that it
//! misses has no formula, and `compare` then answers "cannot tell".

use std::cell::Cell;

use triomphe::Arc;

use super::{Hole, Type, Value};
use crate::base::address::Str;

/// How many parts of a result are searched for a hole that lacks its formula. A larger result gets one anyway.
const MAX_SEARCHED: usize = 256;

#[derive(Debug)]
pub struct Formula {
    pub operation: Operation,
    /// Known values and other holes, with their marks.
    pub operands: Box<[Value]>,
}

/// The names go into stored digests, so they never change.
#[derive(Debug)]
pub enum Operation {
    /// A function, such as `upper`.
    Function(Str),
    /// An operator such as `+`, or another construct of the language such as `for`.
    Operator(&'static str),
    /// The operands are the condition, and the results for true and for false.
    Conditional,
    Convert(Type),
}

impl Formula {
    pub fn new(operation: Operation, operands: impl IntoIterator<Item = Value>) -> Formula {
        Formula { operation, operands: operands.into_iter().collect() }
    }

    pub fn function(name: &str, arguments: impl IntoIterator<Item = Value>) -> Formula {
        Formula::new(Operation::Function(name.into()), arguments)
    }

    pub fn operator(symbol: &'static str, operands: impl IntoIterator<Item = Value>) -> Formula {
        Formula::new(Operation::Operator(symbol), operands)
    }

    /// If this is a conditional, the same one with `map` applied to both results. So `(c ? {a = 1, b = 2} : {a = 3,
    /// b = 4}).a` has the formula `c ? 1 : 3`, which no edit of `b` alters.
    pub fn map_branches(&self, map: impl Fn(&Value) -> Option<Value>) -> Option<Formula> {
        let (Operation::Conditional, [condition, if_true, if_false]) = (&self.operation, &*self.operands) else {
            return None;
        };
        Some(Formula::new(Operation::Conditional, [condition.clone(), map(if_true)?, map(if_false)?]))
    }
}

impl Hole {
    /// The hole itself, whatever route it took, but with its formula.
    pub fn unrouted(&self) -> &Hole {
        let mut hole = self;
        while let Hole::Routed(_, inner) | Hole::Beside(_, inner) = hole {
            hole = inner;
        }
        hole
    }
}

impl Value {
    /// The formula of the hole that this value is as a whole.
    pub fn formula(&self) -> Option<&Formula> {
        match self.unmarked() {
            Value::Hole(hole) if let Hole::Computed(formula, _) = hole.unrouted() => Some(formula),
            _ => None,
        }
    }

    /// If this is a hole, the same one as the result of `formula`, in the place of any formula that it had.
    pub fn computed_by(self, formula: impl FnOnce() -> Formula) -> Value {
        match self.unmarked() {
            Value::Hole(hole) => Value::from(Hole::Computed(formula().into(), hole.clone())).marked(self.mark()),
            _ => self,
        }
    }

    /// The same, unless the hole tells its computation already, as one does that an operation only passes on.
    pub fn or_computed_by(self, formula: impl FnOnce() -> Formula) -> Value {
        if self.as_hole().is_some() && self.lacks_formula() { self.computed_by(formula) } else { self }
    }

    /// The same for a result that may be a collection with new holes in it, as that of `formatlist`.
    pub fn or_parts_computed_by(self, formula: impl FnOnce() -> Formula) -> Value {
        if self.as_hole().is_some() || !self.lacks_formula() {
            return self.or_computed_by(formula);
        }
        let (whole, count) = (Value::derived([]).computed_by(formula), Cell::new(0_usize));
        let part = || Formula::operator("part", [whole.clone(), count.replace(count.get() + 1).into()]);
        self.map_holes(&|hole| hole.clone().or_computed_by(part))
    }

    /// The same value, with each hole in it replaced.
    pub fn map_holes(&self, map: &dyn Fn(&Value) -> Value) -> Value {
        self.rebuilt(&Value::has_hole, map, true, &mut Default::default())
    }

    fn lacks_formula(&self) -> bool {
        fn search(value: &Value, budget: &mut usize) -> bool {
            if !value.has_hole() {
                return false;
            }
            let Some(left) = budget.checked_sub(1) else { return true };
            *budget = left;
            let hole: &Arc<Hole> = match value.unmarked() {
                Value::Hole(hole) => hole,
                collection => return collection.children().any(|child| search(child, budget)),
            };
            match hole.unrouted() {
                Hole::Derived(_) | Hole::Opaque { .. } | Hole::Choice { .. } | Hole::Unordered(_) | Hole::Keyed(_) => {
                    true
                }
                Hole::Part(inner, _) | Hole::Converted(inner, _) | Hole::Encoded(_, inner) | Hole::Block(inner) => {
                    search(inner, budget)
                }
                Hole::Template(parts) | Hole::Replaced(parts) => parts.iter().any(|part| search(part, budget)),
                Hole::Unknown { .. }
                | Hole::Changed(..)
                | Hole::Impure(_)
                | Hole::Gap(_)
                | Hole::Computed(..)
                | Hole::Routed(..)
                | Hole::Beside(..) => false,
            }
        }
        search(self, &mut { MAX_SEARCHED })
    }

    /// The type of a hole that is certain to be a string, a number or a bool.
    pub fn primitive_type(&self) -> Option<Type> {
        let Value::Hole(hole) = self.unmarked() else { return None };
        let primitive = |to: &Type| matches!(to, Type::String | Type::Number | Type::Bool).then(|| to.clone());
        match hole.unrouted() {
            Hole::Unknown { present: true, .. }
            | Hole::Impure(_)
            | Hole::Template(_)
            | Hole::Encoded(..)
            | Hole::Replaced(_) => Some(Type::String),
            Hole::Converted(_, to) => primitive(to),
            Hole::Computed(formula, _) => match &formula.operation {
                Operation::Convert(to) => primitive(to),
                Operation::Function(name) => result_type(name),
                Operation::Operator(symbol) => result_type(symbol),
                Operation::Conditional => None,
            },
            _ => None,
        }
    }
}

fn result_type(operation: &str) -> Option<Type> {
    Some(match operation {
        "+" | "-" | "*" | "/" | "%" | "abs" | "ceil" | "floor" | "index" | "length" | "log" | "max" | "min"
        | "parseint" | "pow" | "signum" | "sum" => Type::Number,
        "!" | "&&" | "||" | "==" | "!=" | "<" | "<=" | "alltrue" | "anytrue" | "can" | "contains" | "endswith"
        | "startswith" | "strcontains" => Type::Bool,
        "%{for}" | "base64decode" | "base64encode" | "base64gzip" | "base64sha256" | "base64sha512" | "basename"
        | "chomp" | "cidrhost" | "cidrnetmask" | "cidrsubnet" | "dirname" | "format" | "formatdate" | "indent"
        | "join" | "jsonencode" | "lower" | "md5" | "replace" | "sha1" | "sha256" | "sha512" | "strrev" | "substr"
        | "timeadd" | "title" | "trim" | "trimprefix" | "trimspace" | "trimsuffix" | "upper" | "urlencode"
        | "uuidv5" | "yamlencode" => Type::String,
        _ => return None,
    })
}

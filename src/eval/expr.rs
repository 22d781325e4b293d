//! Evaluates one expression.

use super::names::Frame;
use super::{Evaluator, MAX_DEPTH, MAX_VALUE_DEPTH, MAX_VALUE_SIZE, access, operators};
use crate::address::{Step, Str};
use crate::config::{Access, Expr, Operator, Reference, TemplatePart};
use crate::value::convert::{convert, unify};
use crate::value::{Failure, Gap, Hole, Outcome, Type, Value};

/// An invariant result is kept only if it took this many steps.
const WORTH_KEEPING: usize = 24;

impl<'a> Evaluator<'a> {
    pub(super) fn eval(&mut self, expr: &Expr, frame: &mut Frame<'a>) -> Outcome {
        if self.steps_left == 0 {
            return Ok(Gap::Budget("evaluation steps").into());
        }
        if self.depth == MAX_DEPTH {
            return Ok(Gap::Budget("evaluation depth").into());
        }
        self.spend(1);
        self.depth += 1;
        let may_be_costly = match expr {
            Expr::Call(_) | Expr::For(_) | Expr::Conditional(_) => true,
            Expr::Traversal(_, accesses) => accesses.iter().any(|access| matches!(access, Access::Splat(_))),
            _ => false,
        };
        let result =
            if may_be_costly && frame.repeats() { self.memoised(expr, frame) } else { self.compute(expr, frame) };
        self.depth -= 1;
        result.map(|value| match value.extent() {
            extent if extent.size > MAX_VALUE_SIZE || extent.depth > MAX_VALUE_DEPTH => {
                Gap::Budget("value size").into()
            }
            _ => value,
        })
    }

    /// In `element(aws_subnet.a[*].id, count.index)`, every instance needs the same list.
    fn memoised(&mut self, expr: &Expr, frame: &mut Frame<'a>) -> Outcome {
        let key = (frame.scope, std::ptr::from_ref(expr));
        if let Some(result) = self.invariants.get(&key) {
            return result.clone();
        }
        let outer = std::mem::replace(&mut frame.outermost_read, usize::MAX);
        let steps_before = self.steps_left;
        let result = self.compute(expr, frame);
        let is_invariant = frame.outermost_read > frame.bindings.len();
        if is_invariant && self.steps_left > 0 && steps_before - self.steps_left >= WORTH_KEEPING {
            self.invariants.insert(key, result.clone());
        }
        frame.outermost_read = frame.outermost_read.min(outer);
        result
    }

    fn compute(&mut self, expr: &Expr, frame: &mut Frame<'a>) -> Outcome {
        match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Opaque(references) => {
                let inputs = references.iter().map(|reference| self.reference(reference, frame)).collect();
                Ok(Hole::Opaque { inputs, guessed: false }.into())
            }
            Expr::Name(name) => frame.bound(name).ok_or(Failure),
            Expr::Traversal(base, accesses) => self.traversal(base, accesses, frame),
            Expr::Template(parts) => self.template(parts, frame),
            Expr::Tuple(items) => Ok(Value::tuple(self.each(items, frame)?)),
            Expr::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((self.eval(key, frame)?, self.eval(value, frame)?)));
                object(entries.collect::<Outcome<_>>()?)
            }
            Expr::Call(call) => self.call(call, frame),
            Expr::Not(operand) => operators::not(&self.eval(operand, frame)?),
            Expr::Negate(operand) => operators::negate(&self.eval(operand, frame)?),
            Expr::Binary(operator, operands) => self.binary(*operator, operands, frame),
            Expr::Conditional(parts) => self.conditional(parts, frame),
            Expr::For(comprehension) => self.comprehension(comprehension, frame),
        }
    }

    pub(super) fn each(&mut self, exprs: &[Expr], frame: &mut Frame<'a>) -> Outcome<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr, frame)).collect()
    }

    /// A reference that fails must stand in a `try` or an untaken branch, and so brings nothing.
    fn reference(&mut self, reference: &Reference, frame: &mut Frame<'a>) -> Value {
        let [Step::Key(root), steps @ ..] = &reference[..] else { return Value::Null };
        let resolved = self.resolve(root, steps, frame).and_then(|(value, taken)| {
            steps[taken..].iter().try_fold(value, |value, step| access::index(&value, &step.into()))
        });
        resolved.unwrap_or_default()
    }

    fn traversal(&mut self, base: &Expr, accesses: &[Access], frame: &mut Frame<'a>) -> Outcome {
        let (value, taken) = match base {
            Expr::Name(name) => match frame.bound(name) {
                Some(value) => (value, 0),
                None => self.resolve(name, &constant_steps(name, accesses), frame)?,
            },
            _ => (self.eval(base, frame)?, 0),
        };
        self.apply(value, &accesses[taken..], frame)
    }

    pub(super) fn apply(&mut self, value: Value, accesses: &[Access], frame: &mut Frame<'a>) -> Outcome {
        if accesses.len() > MAX_VALUE_DEPTH.into() {
            return Ok(Gap::Budget("evaluation depth").into());
        }
        accesses.iter().try_fold(value, |value, access| match access {
            Access::Attribute(name) => access::attribute(&value, name),
            Access::Index(key) => access::index(&value, &self.eval(key, frame)?),
            Access::Splat(each) => self.splat(&value, each, frame),
        })
    }

    fn template(&mut self, parts: &[TemplatePart], frame: &mut Frame<'a>) -> Outcome {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            match part {
                TemplatePart::Text(text) => pieces.push(Value::String(text.clone())),
                TemplatePart::Interpolation(expr) => pieces.push(text(&self.eval(expr, frame)?)?),
                TemplatePart::Join(expr) => {
                    let results = self.eval(expr, frame)?;
                    match results.unmarked() {
                        Value::Sequence(items) => {
                            pieces.extend(items.iter().map(|item| item.clone().marked(results.mark())))
                        }
                        _ => pieces.push(Value::derived([&results])),
                    }
                }
            }
        }
        let joined = Value::template(pieces);
        self.spend(joined.extent().size as usize);
        Ok(joined)
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2], frame: &mut Frame<'a>) -> Outcome {
        let left = self.eval(left, frame)?;
        match (operator, left.unmarked(), self.eval(right, frame)) {
            // Since Terraform 1.12, an operand that cannot matter may fail.
            (Operator::And, Value::Bool(false), Err(_)) | (Operator::Or, Value::Bool(true), Err(_)) => Ok(left),
            (Operator::And | Operator::Or, Value::Hole(_), Err(_)) => Ok(Value::derived([&left])),
            (_, _, right) => {
                let operands = [left, right?];
                let smaller = operands.iter().min_by_key(|operand| operand.extent().size).cloned();
                match self.afford_reading(smaller.as_slice()) {
                    true => operators::binary(operator, &operands[0], &operands[1]),
                    false => Ok(Gap::Budget("evaluation steps").into()),
                }
            }
        }
    }

    fn conditional(&mut self, [condition, if_true, if_false]: &[Expr; 3], frame: &mut Frame<'a>) -> Outcome {
        let condition = self.eval(condition, frame)?;
        let (taken, other) = match truth(&condition)? {
            Some(true) => (if_true, if_false),
            Some(false) => (if_false, if_true),
            None => {
                let branches = [self.eval(if_true, frame), self.eval(if_false, frame)];
                return Ok(Value::choice(condition, branches.into_iter().flatten()));
            }
        };
        let mut result = self.eval(taken, frame)?;
        // The other branch can change the result's type, but a string stays a string.
        if !matches!(result.unmarked(), Value::Null | Value::String(_) | Value::Hole(_))
            && let Ok(other) = self.eval(other, frame)
        {
            result = unify(&result, &other);
            self.spend_on_building(&result);
        }
        Ok(result.marked(condition.mark()))
    }

    /// Charges for a value that was just made, and nothing for one that is shared.
    pub(super) fn spend_on_building(&mut self, value: &Value) {
        use std::rc::Rc;
        self.spend(match value.unmarked() {
            Value::Sequence(items) if Rc::strong_count(items) == 1 => items.len(),
            Value::Object(object) if Rc::strong_count(object) == 1 => object.len(),
            Value::String(text) if Str::strong_count(text) == 1 => text.len() / 32,
            _ => 0,
        });
    }
}

/// The steps that can be part of a name: `module.a[0].out` has the most.
fn constant_steps(root: &str, accesses: &[Access]) -> Vec<Step> {
    accesses.iter().take(if root == "module" { 3 } else { 2 }).map_while(Access::as_step).collect()
}

/// None if the condition is a hole.
pub fn truth(condition: &Value) -> Outcome<Option<bool>> {
    match convert(condition.unmarked(), &Type::Bool)? {
        Value::Bool(flag) => Ok(Some(flag)),
        Value::Hole(_) => Ok(None),
        _ => Err(Failure),
    }
}

/// A string or a hole, with its mark.
pub fn text(value: &Value) -> Outcome {
    if value.is_null() { Err(Failure) } else { convert(value, &Type::String) }
}

/// An object from evaluated keys and values. A marked key marks the whole.
pub fn object(entries: Vec<(Value, Value)>) -> Outcome {
    if entries.iter().any(|(key, _)| key.has_hole()) {
        return Ok(Value::derived(entries.iter().flat_map(|(key, value)| [key, value])));
    }
    let mark = entries.iter().filter_map(|(key, _)| key.mark()).max();
    let entries = entries.into_iter().map(|(key, value)| Ok((key_text(&key)?, value)));
    Ok(Value::object(entries.collect::<Outcome<Vec<_>>>()?).marked(mark))
}

pub fn key_text(key: &Value) -> Outcome<Str> {
    text(key)?.unmarked().as_str().cloned().ok_or(Failure)
}

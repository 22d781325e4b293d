//! Evaluates one expression.

use smallvec::SmallVec;

use super::budget::OUT_OF_STEPS;
use super::evaluator::ExprAddress;
use super::evaluator::Input;
use super::frame::Frame;
use super::limits::{MAX_DEPTH, MAX_RESULT_DEPTH, MAX_RESULT_SIZE};
use super::shapes::NULL_COMPARISON;
use super::{Evaluator, access, operators};
use crate::base::address::{Step, Str};
use crate::base::value::convert::{convert, unify};
use crate::base::value::{Failure, Formula, Gap, Mark, Operation, Outcome, Type, Value};
use crate::input::config::{Accessor, Expr, Operator, Reference, TemplatePart};
use crate::input::plan::withheld;

/// An invariant result is kept only if it took this many steps.
const WORTH_KEEPING: usize = 24;

impl Evaluator<'_> {
    pub(super) fn eval(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome {
        crate::base::stack::grow_if_low!(self.eval(expr, frame));
        if self.budget.is_spent() {
            return Ok(OUT_OF_STEPS.into());
        }
        if self.depth == MAX_DEPTH {
            return Ok(Gap::Budget("evaluation depth").into());
        }
        self.budget.spend(1);
        self.depth += 1;
        let may_be_costly = match expr {
            Expr::Call(_) | Expr::For(_) | Expr::Conditional(_) => true,
            Expr::Traversal(_, accesses) => accesses.iter().any(|access| matches!(access, Accessor::Splat(_))),
            _ => false,
        };
        let result =
            if may_be_costly && frame.repeats() { self.memoised(expr, frame) } else { self.compute(expr, frame) };
        self.depth -= 1;
        result.map(|value| match value.extent() {
            extent if extent.size > MAX_RESULT_SIZE || extent.depth > MAX_RESULT_DEPTH => {
                Gap::Budget("value size").into()
            }
            _ => value,
        })
    }

    /// In `element(aws_subnet.a[*].id, count.index)`, every instance needs the same list.
    fn memoised(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome {
        let key = (frame.scope, ExprAddress::of(expr));
        if let Some(result) = self.invariants.get(&key) {
            return result.clone();
        }
        let steps_before = self.budget.left();
        let (mut result, is_invariant) = frame.watch_reads(|frame| self.compute(expr, frame));
        if is_invariant && self.unknown_loops > 0 && result.as_ref().is_ok_and(Value::has_hole) {
            // It uses no variable of the loops around it, so it gets the formula that it would have in a local.
            let loops = std::mem::take(&mut self.unknown_loops);
            result = self.compute(expr, frame);
            self.unknown_loops = loops;
        }
        if is_invariant && !self.budget.is_spent() && steps_before - self.budget.left() >= WORTH_KEEPING {
            self.invariants.insert(key, result.clone());
        }
        result
    }

    fn compute(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome {
        match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Opaque(references) => {
                let inputs = Vec::from_iter(references.iter().map(|reference| self.reference(reference, frame)));
                let takes_marks = self.hypothesis.is_some_and(|it| it.marks_what_refers_to_a_secret());
                let mark = inputs.iter().filter_map(Value::mark).max().filter(|_| takes_marks);
                Ok(Value::opaque(inputs).marked(mark))
            }
            Expr::Name(name) => frame.bound(name).ok_or(Failure),
            Expr::Traversal(base, accesses) => self.traversal(base, accesses, frame),
            Expr::Template(parts) => self.template(parts, frame),
            Expr::Tuple(items) => Ok(Value::tuple(self.each(items, frame)?)),
            Expr::Object(entries) => {
                let mut evaluated = Vec::with_capacity(entries.len());
                for (key, value) in entries {
                    evaluated.push((self.key(key, frame)?, self.eval(value, frame)?));
                }
                object(evaluated)
            }
            Expr::Call(call) => self.call(call, frame).map(|value| self.refined(value)),
            Expr::Not(operand) => {
                let operand = self.eval(operand, frame)?;
                Ok(operators::not(&operand)?.or_computed_by(|| Formula::operator("!", [operand])))
            }
            Expr::Negate(operand) => {
                let operand = self.eval(operand, frame)?;
                Ok(operators::negate(&operand)?.or_computed_by(|| Formula::operator("-", [operand])))
            }
            Expr::Binary(operator, operands) => {
                self.binary(*operator, operands, frame).map(|value| self.refined(value))
            }
            Expr::Conditional(parts) => self.conditional(parts, frame).map(|value| self.refined(value)),
            Expr::For(comprehension) => self.comprehension(comprehension, frame),
        }
    }

    /// A key that is computed from a secret is a secret.
    pub(super) fn key(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome {
        let key = self.eval(expr, frame)?;
        if key.mark() > Some(Mark::CompareOnly) {
            self.secrets.push(key.clone());
        }
        Ok(key)
    }

    pub(super) fn each(&mut self, exprs: &[Expr], frame: &mut Frame) -> Outcome<Vec<Value>> {
        // Collecting into a result would not know the length.
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr, frame)?);
        }
        Ok(values)
    }

    /// A reference that fails must stand in a `try` or an untaken branch, and so brings nothing.
    fn reference(&mut self, reference: &Reference, frame: &mut Frame) -> Value {
        let [Step::Key(root), steps @ ..] = &reference[..] else { return Value::NULL };
        let resolved = self.resolve(root, steps, frame).and_then(|(value, taken)| {
            steps[taken..].iter().try_fold(value, |value, step| access::index(&value, &step.into()))
        });
        resolved.unwrap_or_default()
    }

    fn traversal(&mut self, base: &Expr, accesses: &[Accessor], frame: &mut Frame) -> Outcome {
        let (value, taken) = match base {
            Expr::Name(name) => match frame.bound(name) {
                Some(value) => (value, 0),
                None => self.resolve(name, &constant_steps(name, accesses), frame)?,
            },
            _ => (self.eval(base, frame)?, 0),
        };
        self.apply(value, &accesses[taken..], frame)
    }

    pub(super) fn apply(&mut self, value: Value, accesses: &[Accessor], frame: &mut Frame) -> Outcome {
        if accesses.len() > MAX_RESULT_DEPTH.into() {
            return Ok(Gap::Budget("evaluation depth").into());
        }
        accesses.iter().try_fold(value, |value, access| match access {
            Accessor::Attribute(name) => {
                self.supposed_part(&value, name).map_or_else(|| access::attribute(&value, name), Ok)
            }
            Accessor::Index(key) => {
                let key = self.eval(key, frame)?;
                let supposed = key.as_str().and_then(|name| self.supposed_part(&value, name));
                supposed.map_or_else(|| access::index(&value, &key), Ok)
            }
            Accessor::Splat(each) => self.splat(&value, each, frame),
        })
    }

    fn supposed_part(&self, whole: &Value, key: &str) -> Option<Value> {
        whole.as_hole().and_then(|_| self.supposed(Input::PartOfHole(key)))
    }

    fn template(&mut self, parts: &[TemplatePart], frame: &mut Frame) -> Outcome {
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
                        _ => pieces
                            .push(Value::derived([&results]).computed_by(|| Formula::operator("%{for}", [results]))),
                    }
                }
            }
        }
        let joined = Value::template(pieces);
        self.budget.spend(joined.extent().size as usize);
        Ok(joined)
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2], frame: &mut Frame) -> Outcome {
        let left = self.eval(left, frame)?;
        match (operator, left.unmarked(), self.eval(right, frame)) {
            // Since Terraform 1.12, an operand that cannot matter may fail.
            (Operator::And, Value::Bool(false), Err(_)) | (Operator::Or, Value::Bool(true), Err(_)) => Ok(left),
            (Operator::And | Operator::Or, Value::Hole(_), Err(_)) => {
                Ok(Value::derived([&left]).computed_by(|| operators::formula(operator, vec![left])))
            }
            (Operator::And | Operator::Or, _, Ok(right))
                if (left.has_hole() || right.has_hole()) && !self.short_circuits() =>
            {
                Ok(Value::derived([&left, &right]).computed_by(|| operators::formula(operator, vec![left, right])))
            }
            (_, _, right) => {
                let operands = [left, right?];
                let smaller = operands.iter().min_by_key(|operand| operand.extent().size).cloned();
                match self.budget.afford_reading(smaller.as_slice()) {
                    true => operators::binary(operator, &operands[0], &operands[1]).map(|result| {
                        let result = result.or_computed_by(|| operators::formula(operator, operands.to_vec()));
                        if operands.iter().any(Value::is_null) { self.lost_by(NULL_COMPARISON, result) } else { result }
                    }),
                    false => Ok(OUT_OF_STEPS.into()),
                }
            }
        }
    }

    fn conditional(&mut self, [condition, if_true, if_false]: &[Expr; 3], frame: &mut Frame) -> Outcome {
        let condition = self.eval(condition, frame)?;
        let (taken, other) = match truth(&condition)? {
            Some(true) => (if_true, if_false),
            Some(false) => (if_false, if_true),
            None => {
                let branches = [self.eval(if_true, frame), self.eval(if_false, frame)];
                let operation = match branches {
                    [Ok(_), Ok(_)] => Operation::Conditional,
                    [Ok(_), Err(_)] => Operation::Operator("if true"),
                    [Err(_), _] => Operation::Operator("if false"),
                };
                let results = branches.into_iter().flatten();
                let choice = Value::choice(condition.clone(), results.clone());
                return Ok(choice.computed_by(|| Formula::new(operation, [condition].into_iter().chain(results))));
            }
        };
        let mut result = self.eval(taken, frame)?;
        // The other branch can change the result's type, but a string stays a string.
        if !matches!(result.unmarked(), Value::Null(_) | Value::String(_) | Value::Hole(_))
            && let Ok(other) = self.eval(other, frame)
        {
            result = unify(&result, &other);
            self.budget.spend_on_building(&result);
        } else if result.is_hole_of_any_type()
            && let Ok(other) = self.eval(other, frame)
        {
            result = result.beside(other);
        }
        Ok(result.marked(condition.mark()))
    }
}

/// The steps that can be part of a name: `module.a[0].out` has the most.
fn constant_steps(root: &str, accesses: &[Accessor]) -> SmallVec<[Step; 3]> {
    accesses.iter().take(if root == "module" { 3 } else { 2 }).map_while(Accessor::as_step).collect()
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
        let map = Value::keyed_by_holes(entries.iter().map(|(key, _)| key), entries.iter().map(|(_, value)| value));
        return Ok(map.computed_by(|| Formula::operator("{}", entries.into_iter().flat_map(<[Value; 2]>::from))));
    }
    let mark = entries.iter().filter_map(|(key, _)| key.mark()).max();
    let entries = entries.into_iter().map(|(key, value)| Ok((key_text(&key)?, value)));
    Ok(withheld::entries(Value::object(entries.collect::<Outcome<SmallVec<[_; 8]>>>()?)).marked(mark))
}

pub fn key_text(key: &Value) -> Outcome<Str> {
    if let Value::String(text) = key {
        return Ok(text.clone());
    }
    text(key)?.unmarked().as_str().cloned().ok_or(Failure)
}

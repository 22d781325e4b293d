//! What we can tell of a value beyond what Terraform does: how a string looks, and how a condition comes out.

use super::search::{Bounds, BoundsSearch};
use super::{patterns, strings};
use crate::base::compare::scalar_text;
use crate::base::value::convert::is_unsettled_set;
use crate::base::value::{Alphabet, Encoding, Formula, Hole, Operation, TextBounds, Type, UNLIMITED, UnknownId, Value};
use crate::eval::functions;
use crate::eval::limits::MAX_FULL_BOUNDS_VISITS;

impl Bounds {
    /// As [`Bounds::of`], with all that we can tell. The flag says whether a marked value went into them.
    pub fn in_full(value: &Value, of_unknown: &mut dyn FnMut(UnknownId) -> Bounds) -> (Bounds, bool) {
        let mut search = BoundsSearch::new(of_unknown, MAX_FULL_BOUNDS_VISITS, Some(|it, value| it.in_full(value)));
        let bounds = search.value(value);
        (bounds, search.has_seen_mark)
    }

    pub fn of_text(text: TextBounds) -> Bounds {
        Bounds { text: Some(text), ..Bounds::never_null() }
    }

    fn of_truth(truth: Option<bool>) -> Bounds {
        Bounds { truth, ..Bounds::never_null() }
    }

    fn of_number(least: f64, most: f64) -> Bounds {
        Bounds { number: Some((least, most)), ..Bounds::never_null() }
    }

    /// Those of a value that is one of the two.
    fn or(&self, other: &Bounds) -> Bounds {
        Bounds {
            is_never_null: self.is_never_null && other.is_never_null,
            number: self.number.zip(other.number).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            text: self.text.as_ref().zip(other.text.as_ref()).map(|(own, its)| own.or(its)),
            truth: if self.truth == other.truth { self.truth } else { None },
            ..Bounds::default()
        }
    }
}

impl BoundsSearch<'_> {
    /// None where we can tell no more than Terraform.
    fn in_full(&mut self, value: &Value) -> Option<Bounds> {
        if let Some(text) = scalar_text(value) {
            let text = Some(TextBounds::known(value.unmarked().as_str().cloned().unwrap_or_else(|| (*text).into())));
            return Some(match value.unmarked() {
                Value::Bool(flag) => Bounds { text, ..Bounds::of_truth(Some(*flag)) },
                Value::Number(number) => Bounds { text, ..Bounds::of_number(number.as_float(), number.as_float()) },
                _ => Bounds { text, ..Bounds::never_null() },
            });
        }
        if let Some(bounds) = value.formula().and_then(|formula| self.result_of(formula)) {
            return Some(bounds);
        }
        let text = match value.as_hole()? {
            // A lone hole in a template may come from `tostring`, which passes null on.
            Hole::Template(parts) if let [only] = &**parts => return Some(self.converted_in_full(only, &Type::String)),
            Hole::Template(parts) => parts.iter().map(|part| self.text(part)).collect(),
            Hole::Impure(function) => strings::of_any_call(function)?,
            Hole::Encoded(Encoding::Json, encoded) => TextBounds::json(holds_a_string(encoded)),
            Hole::Encoded(Encoding::Base64, text) => strings::of_call("base64encode", || self.text(text), &[])?,
            Hole::Replaced(arguments) if let [text, rest @ ..] = &**arguments => {
                strings::of_call("replace", || self.text(text), rest)?
            }
            Hole::Converted(inner, to) => return Some(self.converted_in_full(inner, to)),
            _ => return None,
        };
        Some(Bounds::of_text(text))
    }

    fn text(&mut self, value: &Value) -> TextBounds {
        self.value(value).text.unwrap_or_else(TextBounds::any)
    }

    fn truth(&mut self, value: &Value) -> Option<bool> {
        self.value(value).truth
    }

    fn converted_in_full(&mut self, value: &Value, to: &Type) -> Bounds {
        let inner = self.converted(value, to);
        // Text that becomes a number or a bool may be spelled otherwise afterwards.
        let keeps_text = matches!(to, Type::String) || inner.number.is_some();
        Bounds { text: if keeps_text { inner.text } else { None }, ..inner }
    }

    fn result_of(&mut self, formula: &Formula) -> Option<Bounds> {
        self.has_seen_mark |= formula.operands.iter().any(Value::has_secret);
        Some(match (&formula.operation, &*formula.operands) {
            (Operation::Convert(to), [inner]) => self.converted_in_full(inner, to),
            (Operation::Conditional, [condition, if_true, if_false]) => match self.truth(condition) {
                Some(true) => self.value(if_true),
                Some(false) => self.value(if_false),
                None => self.value(if_true).or(&self.value(if_false)),
            },
            (Operation::Operator("!"), [operand]) => Bounds::of_truth(self.truth(operand).map(|truth| !truth)),
            (Operation::Operator("&&"), operands @ [_, _]) => Bounds::of_truth(self.decided_by(false, operands)),
            (Operation::Operator("||"), operands @ [_, _]) => Bounds::of_truth(self.decided_by(true, operands)),
            (Operation::Operator("=="), [left, right]) => Bounds::of_truth(self.are_equal(left, right)),
            (Operation::Operator("!="), [left, right]) => Bounds::of_truth(self.are_equal(left, right).map(|it| !it)),
            (Operation::Operator(symbol @ ("<" | "<=" | "+" | "-")), [left, right]) => {
                let (Some(left), Some(right)) = (self.value(left).number, self.value(right).number) else {
                    return Some(Bounds::never_null());
                };
                of_numbers(symbol, left, right)
            }
            (Operation::Function(name), [first, rest @ ..]) => self.result_of_call(name, first, rest)?,
            _ => return None,
        })
    }

    fn result_of_call(&mut self, name: &str, first: &Value, rest: &[Value]) -> Option<Bounds> {
        if let Some(text) = strings::of_any_call(name) {
            return Some(Bounds::of_text(text));
        }
        let members = (matches!(first.unmarked(), Value::Sequence(_))).then(|| first.unmarked().items());
        let truth = match (name, rest) {
            ("length", []) => return Some(self.length(first)),
            ("tostring", []) => return Some(self.converted_in_full(first, &Type::String)),
            ("regexall", [text]) => {
                let length = match self.has_match(first, text) {
                    Some(true) => (1, UNLIMITED),
                    Some(false) => (0, 0),
                    None => (0, UNLIMITED),
                };
                return Some(Bounds { length: Some(length), ..Bounds::never_null() });
            }
            ("coalesce", _) => {
                let all: Vec<Bounds> = std::iter::once(first).chain(rest).map(|one| self.value(one)).collect();
                let is_filled = all[0].is_never_null && all[0].text.as_ref().is_some_and(|it| it.as_run().least > 0);
                return all.into_iter().take(if is_filled { 1 } else { UNLIMITED }).reduce(|one, other| one.or(&other));
            }
            ("formatdate", [_]) => return strings::formatted_date(first.unmarked().as_str()?).map(Bounds::of_text),
            ("format", _) => {
                let arguments = rest.iter().map(|argument| self.value(argument).text);
                return strings::formatted(first.unmarked().as_str()?, arguments).map(Bounds::of_text);
            }
            ("alltrue", []) => self.decided_by(false, members?),
            ("anytrue", []) => self.decided_by(true, members?),
            ("contains", [wanted]) if !is_unsettled_set(first) => {
                members?.iter().all(|member| self.are_equal(member, wanted) == Some(false)).then_some(false)
            }
            ("can", []) => match first.formula() {
                Some(Formula { operation: Operation::Function(name), operands }) if name == "regex" => {
                    self.has_match(operands.first()?, operands.get(1)?)
                }
                _ => None,
            },
            ("startswith" | "endswith" | "strcontains", [part]) => {
                let part = regex::escape(&self.text(part).as_known()?);
                let (start, end) =
                    (if name == "startswith" { "^" } else { "" }, if name == "endswith" { "$" } else { "" });
                patterns::matches(&format!("{start}{part}{end}"), &self.text(first))
            }
            _ => return strings::of_call(name, || self.text(first), rest).map(Bounds::of_text),
        };
        Some(Bounds::of_truth(truth))
    }

    fn length(&mut self, value: &Value) -> Bounds {
        let inner = self.value(value);
        let of_text = inner.text.map(|text| (text.least_graphemes(), text.as_run().most));
        let (least, most) = inner.length.or(of_text).unwrap_or((0, UNLIMITED));
        let digits = TextBounds::run(Alphabet::DIGITS, least.to_string().len(), most.to_string().len());
        let most = if most == UNLIMITED { f64::INFINITY } else { most as f64 };
        Bounds { text: Some(digits), ..Bounds::of_number(least as f64, most) }
    }

    /// For `&&` and `||`: one operand that is `decisive` settles the result.
    fn decided_by(&mut self, decisive: bool, operands: &[Value]) -> Option<bool> {
        let truths: Vec<Option<bool>> = operands.iter().map(|operand| self.truth(operand)).collect();
        match truths.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!truths.contains(&None)).then_some(!decisive),
        }
    }

    fn are_equal(&mut self, left: &Value, right: &Value) -> Option<bool> {
        let (one, other) = (self.value(left), self.value(right));
        if left.is_null() || right.is_null() {
            return (one.is_never_null || other.is_never_null).then_some(false);
        }
        if !one.is_never_null && !other.is_never_null {
            return None;
        }
        if let (Some(a), Some(b)) = (one.number, other.number) {
            let is_exact = a.0 == a.1 && a == b && one.is_never_null && other.is_never_null && is_whole(a.0);
            return if a.1 < b.0 || b.1 < a.0 { Some(false) } else { is_exact.then_some(true) };
        }
        if let (Some(a), Some(b)) = (one.truth, other.truth) {
            return (a != b).then_some(false);
        }
        one.text?.excludes(&other.text?).then_some(false)
    }

    fn has_match(&mut self, pattern: &Value, text: &Value) -> Option<bool> {
        let pattern = functions::translated_pattern(&self.text(pattern).as_known()?)?;
        let text = self.value(text);
        // With null, the call fails.
        patterns::matches(&pattern, &text.text?).filter(|has_match| !has_match || text.is_never_null)
    }
}

/// Whether a float holds such a number exactly, and its sums too.
fn is_whole(number: f64) -> bool {
    number.is_infinite() || number.fract() == 0.0 && number.abs() < 1e15
}

fn of_numbers(symbol: &str, left: (f64, f64), right: (f64, f64)) -> Bounds {
    if ![left.0, left.1, right.0, right.1].into_iter().all(is_whole) {
        return Bounds::never_null();
    }
    match symbol {
        "+" => Bounds::of_number(left.0 + right.0, left.1 + right.1),
        "-" => Bounds::of_number(left.0 - right.1, left.1 - right.0),
        "<" if left.1 < right.0 || left.0 >= right.1 => Bounds::of_truth(Some(left.1 < right.0)),
        "<=" if left.1 <= right.0 || left.0 > right.1 => Bounds::of_truth(Some(left.1 <= right.0)),
        _ => Bounds::never_null(),
    }
}

fn holds_a_string(value: &Value) -> bool {
    let is_string = |value: &Value| {
        value.unmarked().as_str().is_some()
            || functions::is_blank(value) == Some(false) && matches!(value.primitive_type(), Some(Type::String))
    };
    is_string(value) || !value.unmarked().entries().is_empty() || value.unmarked().items().iter().any(is_string)
}

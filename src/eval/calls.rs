//! Function calls, and the functions that need more than their arguments' values.

use std::rc::Rc;

use super::iterate::unordered_members;
use super::names::Frame;
use super::{Evaluator, Lens, functions};
use crate::address::Str;
use crate::config::{Call, Expr, hcl};
use crate::value::{Failure, Gap, Hole, Mark, Outcome, Type, Value};

/// The functions whose results Terraform keeps partly known when an argument is.
const KEEP_PARTS: [&str; 14] = [
    "concat",
    "merge",
    "element",
    "flatten",
    "slice",
    "keys",
    "values",
    "zipmap",
    "length",
    "reverse",
    "coalescelist",
    "tolist",
    "tomap",
    "toset",
];
/// The functions that take the same time on a collection of any size.
const SELECT: [&str; 4] = ["element", "lookup", "length", "one"];
/// How the names start of functions that refuse many a well-typed value, and so are used in `try`.
const PICKY: [&str; 13] = [
    "regex",
    "to",
    "jsondecode",
    "yamldecode",
    "csvdecode",
    "base64decode",
    "cidr",
    "parseint",
    "index",
    "one",
    "element",
    "lookup",
    "provider::",
];
/// How far to look into a value for something that may yet fail.
const MAX_FAILURE_SEARCH: u32 = 200;

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, call: &Call, frame: &mut Frame<'a>) -> Outcome {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &call.arguments[..]) {
            ("try" | "can", _) if call.expand => {
                return Ok(Value::unseen("try()", &self.each(&call.arguments, frame)?));
            }
            ("try", attempts) => return self.first_success(attempts, frame),
            ("can", [attempt]) => {
                return Ok(match self.eval(attempt, frame) {
                    Ok(value) if self.is_in_doubt(&value) => Value::derived([&value]),
                    result => result.is_ok().into(),
                });
            }
            _ => {}
        }
        let mut arguments = self.each(&call.arguments, frame)?;
        if let Some(last) = arguments.pop_if(|_| call.expand) {
            match last.unmarked() {
                Value::Sequence(items) => arguments.extend(items.iter().map(|item| item.clone().marked(last.mark()))),
                // The order of the arguments does not matter to these.
                hole if let ("merge" | "setunion", Some(members)) = (name, unordered_members(hole)) => {
                    arguments.extend(members.into_iter().map(|member| member.marked(last.mark())));
                }
                Value::Hole(_) => return Ok(Value::derived(arguments.iter().chain([&last]))),
                _ => return Err(Failure),
            }
        }
        let reads_little = SELECT.contains(&name) && arguments.first().is_some_and(|first| first.as_str().is_none());
        if !reads_little && !self.afford_reading(&arguments) {
            return Ok(Gap::Budget("evaluation steps").into());
        }
        let result = match (name, &arguments[..]) {
            _ if self.lens == Lens::Coarse && !KEEP_PARTS.contains(&name) && arguments.iter().any(Value::has_hole) => {
                Value::derived(&arguments)
            }
            ("file", [path]) => match self.file(path, frame) {
                Some(text) => Value::String(text).marked(path.mark().max(Some(Mark::File))),
                None => Value::unseen("file()", &arguments),
            },
            ("templatefile", [path, variables]) => match self.file(path, frame) {
                Some(text) => self.render(&text, variables, frame)?.marked(path.mark()),
                None => unread_template("templatefile()", &arguments),
            },
            ("templatestring", [template, variables]) => match template.unmarked().as_str() {
                Some(text) => self.render(text, variables, frame)?.marked(template.mark()),
                None => unread_template("templatestring()", &arguments),
            },
            // A preview can make the replacement once it has the text that the hole stands for.
            ("replace", [text, Value::String(old), new])
                if text.has_hole()
                    && !text.has_secret()
                    && !new.has_secret()
                    && old.len() > 1
                    && !old.starts_with('/') =>
            {
                Hole::Replaced(arguments.into()).into()
            }
            ("sensitive", [value]) => self.mark_if(true, value.clone()),
            _ => match functions::call(name, &arguments)? {
                hole @ Value::Hole(_)
                    if PICKY.iter().any(|start| name.starts_with(start))
                        && matches!(hole.as_hole(), Some(Hole::Derived(_))) =>
                {
                    Hole::Converted(hole, Type::Any.into()).into()
                }
                result => result,
            },
        };
        self.spend_on_building(&result);
        Ok(result)
    }

    fn first_success(&mut self, attempts: &[Expr], frame: &mut Frame<'a>) -> Outcome {
        let mut candidates = Vec::new();
        for attempt in attempts {
            let Ok(value) = self.eval(attempt, frame) else { continue };
            let is_final = !self.is_in_doubt(&value);
            candidates.push(value);
            if is_final {
                break;
            }
        }
        match &candidates[..] {
            [] => Err(Failure),
            _ if self.lens == Lens::Coarse && candidates[0].has_hole() => Ok(Value::derived(&candidates[..1])),
            [only] => Ok(only.clone()),
            [_, fallbacks @ ..] if !fallbacks.iter().any(Value::has_hole) => Ok(Value::derived(&candidates)),
            _ => Ok(Value::choice(Value::Null, candidates)),
        }
    }

    /// Whether an expression that gave this value may fail all the same, once its holes are filled.
    fn is_in_doubt(&self, value: &Value) -> bool {
        match value.unmarked() {
            _ if self.lens == Lens::Coarse => value.has_hole(),
            Value::Hole(hole) if matches!(**hole, Hole::Derived(_)) => true,
            _ => may_fail(value, &mut { MAX_FAILURE_SEARCH }),
        }
    }

    fn file(&mut self, path: &Value, frame: &Frame<'a>) -> Option<Str> {
        let (files, path) = (self.context.files?, path.unmarked().as_str()?);
        let module_dir = self.module(frame.scope).dir.clone().unwrap_or_else(|| ".".into());
        let text = self.file_texts.entry((path.clone(), module_dir));
        text.or_insert_with_key(|(path, module_dir)| files.read(path, module_dir).map(Str::from)).clone()
    }

    fn render(&mut self, text: &Str, variables: &Value, frame: &mut Frame<'a>) -> Outcome {
        let parsed = self.templates.entry(text.clone()).or_insert_with(|| hcl::parse_template(text).map(Rc::new));
        let (Some(template), Value::Object(bindings)) = (parsed.clone(), variables.unmarked()) else {
            return Ok(unread_template("a template", std::slice::from_ref(variables)));
        };
        let mut inner = Frame::new(frame.scope);
        inner.bindings.extend(bindings.iter().cloned());
        // Unlike the configuration, a template file is in no plan, so it may have been edited since.
        let result = self.eval(&template, &mut inner).unwrap_or_else(|_| Gap::Failed.into());
        Ok(result.marked(variables.mark()))
    }
}

/// A template that we cannot read may use any of its variables.
fn unread_template(name: &str, arguments: &[Value]) -> Value {
    let hole = Value::unseen(name, arguments);
    Value::from(Hole::Opaque { inputs: [hole.clone()].into(), guessed: false }).marked(hole.mark())
}

/// Looks for a part taken from a hole, or for something that we could not work out.
fn may_fail(value: &Value, budget: &mut u32) -> bool {
    *budget = budget.saturating_sub(1);
    match value.unmarked() {
        _ if !value.has_hole() || *budget == 0 => false,
        Value::Hole(hole) => match &**hole {
            // What comes by name was evaluated outside this `try`.
            Hole::Unknown { .. } | Hole::Changed(..) | Hole::Impure(_) | Hole::Routed(..) => false,
            Hole::Template(parts) | Hole::Unordered(parts) | Hole::Derived(parts) | Hole::Replaced(parts) => {
                parts.iter().any(|part| may_fail(part, budget))
            }
            Hole::Json(inner) | Hole::Base64(inner) | Hole::Block(inner) => may_fail(inner, budget),
            Hole::Gap(_) | Hole::Part(..) | Hole::Converted(..) | Hole::Opaque { .. } | Hole::Choice { .. } => true,
        },
        collection => collection.children().any(|child| may_fail(child, budget)),
    }
}

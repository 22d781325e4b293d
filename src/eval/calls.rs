//! Function calls: their arguments, and which part of the evaluator answers each.

use super::budget::OUT_OF_STEPS;
use super::files::unread_template;
use super::frame::Frame;
use super::iterate::unordered_members;
use super::limits::STEPS_PER_DECRYPTION;
use super::scope::ScopeId;
use super::{Evaluator, Input, Pass, functions, shapes};
use crate::base::value::convert::{convert, is_unsettled_set};
use crate::base::value::{Failure, Formula, Hole, Outcome, Value};
use crate::input::config::{Call, hcl};
use crate::input::plan::withheld;

/// The functions whose results Terraform keeps partly known when an argument is.
const KEEP_PARTS: [&str; 23] = [
    "sensitive",
    "nonsensitive",
    "formatlist",
    "setproduct",
    "chunklist",
    "one",
    "contains",
    "alltrue",
    "anytrue",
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
/// Those that do so in some cases. A `count` must not be called unknown in any of them.
const MAY_KEEP_PARTS: [&str; 4] = ["setunion", "lookup", "coalesce", "issensitive"];
/// The functions that take the same time on a collection of any size.
const SELECT: [&str; 4] = ["element", "lookup", "length", "one"];

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, frame: &mut Frame) -> Outcome {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &call.arguments[..]) {
            ("try" | "can", _) if call.expand => {
                let arguments = self.each(&call.arguments, frame)?;
                return Ok(Value::unseen("try()", &arguments).computed_by(|| expanded(name, arguments)));
            }
            ("try", alternatives) => return self.first_success(alternatives, frame),
            ("can", [expr]) => return Ok(self.can(expr, frame)),
            ("convert", [value, constraint]) if let Some(constraint) = hcl::lower_type(constraint) => {
                return convert(&self.eval(value, frame)?, &constraint);
            }
            _ => {}
        }
        let mut arguments = self.each(&call.arguments, frame)?;
        let mut unordered = None;
        if let Some(last) = arguments.pop_if(|_| call.expand) {
            match last.unmarked() {
                Value::Sequence(items) => arguments.extend(items.iter().map(|item| item.clone().marked(last.mark()))),
                // The order of the arguments does not matter to the sources of these.
                hole if let ("merge" | "setunion", Some(members)) = (name, unordered_members(hole)) => {
                    unordered = Some([&arguments[..], std::slice::from_ref(&last)].concat());
                    arguments.extend(members.into_iter().map(|member| member.marked(last.mark())));
                }
                Value::Hole(_) => {
                    arguments.push(last);
                    return Ok(Value::derived(&arguments).computed_by(|| expanded(name, arguments)));
                }
                _ => return Err(Failure),
            }
        }
        let reads_little = SELECT.contains(&name) && arguments.first().is_some_and(|first| first.as_str().is_none());
        if !reads_little && !self.budget.afford_reading(&arguments) {
            return Ok(OUT_OF_STEPS.into());
        }
        let result = self.dispatch(name, &arguments, frame.scope)?;
        self.budget.spend_on_building(&result);
        let result = if self.pass == Pass::Shapes { shapes::of_call(name, &arguments, result) } else { result };
        let formula = || match unordered {
            Some(written) => expanded(name, written),
            None => Formula::function(
                name,
                arguments.iter().cloned().chain(self.what_is_read(name, &arguments, frame.scope)),
            ),
        };
        Ok(if reads_little { result.or_computed_by(formula) } else { result.or_parts_computed_by(formula) })
    }

    fn dispatch(&mut self, name: &str, arguments: &[Value], scope: ScopeId) -> Outcome {
        let keeps_parts = || {
            KEEP_PARTS.contains(&name)
                || name.starts_with("assume")
                || self.pass == Pass::Shapes && MAY_KEEP_PARTS.contains(&name)
        };
        if self.pass.is_coarse() && !keeps_parts() && arguments.iter().any(Value::has_hole) {
            return Ok(Value::derived(arguments));
        }
        Ok(match (name, arguments) {
            ("length" | "keys", [collection])
                if self.pass == Pass::Shapes
                    && collection.as_hole().is_some()
                    && !matches!(collection.as_hole(), Some(Hole::Template(_))) =>
            {
                Value::derived([&shapes::deciding_shape(collection)])
            }
            ("setproduct", _) if self.pass == Pass::Shapes && arguments.iter().any(is_unsettled_set) => {
                Value::derived(arguments)
            }
            ("file", [path]) => self.file(path, scope).unwrap_or_else(|| Value::unseen("file()", arguments)),
            (_, [path]) if let Some(function) = of_file_content(name) => match self.file(path, scope) {
                Some(text) => functions::call(function, &[text])?,
                None => Value::unseen(&format!("{name}()"), arguments),
            },
            ("fileexists", [path]) if self.file(path, scope).is_some() => Value::from(true).marked(path.mark()),
            ("fileset", [dir, pattern]) => {
                self.file_names(dir, pattern, scope).unwrap_or_else(|| Value::unseen("fileset()", arguments))
            }
            ("templatefile", [path, variables]) => match self.file(path, scope) {
                Some(ref file) if let Some(text) = file.unmarked().as_str() => {
                    self.render(text, variables, scope).marked(file.mark())
                }
                _ => unread_template("templatefile()", arguments),
            },
            (_, _) if let Some(sample) = self.supposed(Input::Function(name, arguments)) => {
                sample.marked(arguments.iter().filter_map(Value::deep_mark).max())
            }
            ("templatestring", [template, variables]) => match template.unmarked().as_str() {
                Some(text) => self.render(text, variables, scope).marked(template.mark()),
                None => unread_template("templatestring()", arguments),
            },
            ("replace", [text, Value::String(old), new]) if can_replace_later(text, old, new) => {
                Hole::Replaced(arguments.into()).into()
            }
            ("jsondecode" | "yamldecode" | "csvdecode" | "zipmap", _) => {
                withheld::nested(&functions::call(name, arguments)?)
            }
            ("rsadecrypt", _) => {
                self.budget.spend(STEPS_PER_DECRYPTION);
                functions::call(name, arguments)?
            }
            ("sensitive", [value]) => self.mark_if(true, value.clone()),
            _ => functions::call(name, arguments)?,
        })
    }
}

/// The formula of a call whose last argument is followed by `...`.
fn expanded(name: &str, arguments: Vec<Value>) -> Formula {
    Formula::function(&format!("{name}..."), arguments)
}

/// The function that one such as `filesha256` applies to the content of its file.
fn of_file_content(name: &str) -> Option<&str> {
    match name.strip_prefix("file")? {
        "base64" => Some("base64encode"),
        hash @ ("md5" | "sha1" | "sha256" | "sha512" | "base64sha256" | "base64sha512") => Some(hash),
        _ => None,
    }
}

/// A preview can replace a plain substring once it has the text that a hole stands for.
fn can_replace_later(text: &Value, old: &str, new: &Value) -> bool {
    text.has_hole() && !text.has_secret() && !new.has_secret() && old.len() > 1 && !old.starts_with('/')
}

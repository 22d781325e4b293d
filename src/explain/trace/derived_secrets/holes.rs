//! The hypothesis that puts a hole in the place of each secret.

use super::old_modules::UnreadCalls;
use crate::base::address::Str;
use crate::base::providers::secret_hints::{describes_a_secret, suggests_a_secret};
use crate::base::value::{Gap, Hole, Mark, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ObjectId};
use crate::redact::{MASK, Redacted, Secrets, Text, TextPart};

#[derive(Clone, Copy)]
pub struct HolesForSecrets<'a> {
    /// What the root variables are given, by name. One that is left out has its planned value.
    pub variables: &'a Value,
    pub copies: &'a Secrets,
    /// Whether the unmarked text of an object has one of those copies in it, and is to be followed.
    pub holds_a_secret: &'a (dyn Fn(&Str) -> bool + Sync),
    /// The calls whose outputs count as secrets too.
    pub calls: Option<&'a UnreadCalls<'a>>,
    /// `.password` and the like of a value that is not known count too.
    pub goes_by_keys: bool,
}

pub fn hole_for_secret() -> Value {
    Value::from(Gap::Supposed(0)).marked(Mark::Inferred)
}

/// `value` with a hole for each part that goes by the name of a secret. None if it has none. A flag or a number is none.
pub fn with_named_holes(value: &Value, is_named: bool) -> Option<Value> {
    match value.unmarked() {
        Value::Bool(_) | Value::Number(_) => None,
        value if value.children().next().is_none() => is_named.then(hole_for_secret),
        value => value.with_changed_children(|key, child| {
            let is_named = key.map_or(is_named, |key| suggests_a_secret(key) || is_named && !describes_a_secret(key));
            with_named_holes(child, is_named)
        }),
    }
}

/// What stands around a secret stays known, so that another field of the same document is no secret.
fn with_holes_for_masks(value: &Redacted) -> Value {
    let part = |part: &TextPart| {
        if let TextPart::Literal(text) = part { Value::String(text.into()) } else { hole_for_secret() }
    };
    match value {
        _ if !value.has_mask() && value.encoding().is_none() && value.children().next().is_none() => value.comparable(),
        Redacted::String(Text::Parts(parts)) => Value::template(parts.iter().map(part)),
        Redacted::Encoded(encoded) => {
            let content = with_holes_for_masks(&encoded.content);
            let mark = content.deep_mark();
            Value::from(Hole::Encoded(encoded.encoding, content)).marked(mark)
        }
        Redacted::List(items) => Value::tuple(items.iter().map(with_holes_for_masks)),
        Redacted::Object(entries) if !entries.iter().any(|(key, _)| key.contains(MASK)) => {
            Value::object(entries.iter().map(|(key, child)| (key.into(), with_holes_for_masks(child))))
        }
        _ => hole_for_secret(),
    }
}

impl<'a> HolesForSecrets<'a> {
    pub fn new(variables: &'a Value, copies: &'a Secrets, holds_a_secret: &'a (dyn Fn(&Str) -> bool + Sync)) -> Self {
        HolesForSecrets { variables, copies, holds_a_secret, calls: None, goes_by_keys: false }
    }

    /// None if it has no secret that is not a hole already.
    fn with_holes(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Secret(secret) if secret.mark() == Mark::CompareOnly => self.with_holes(secret.reveal()),
            Value::Secret(secret) if secret.mark() == Mark::Inferred && value.has_hole() => None,
            Value::Secret(secret) => Some(hole_for_secret().marked(secret.mark())),
            Value::String(text) => (self.holds_a_secret)(text).then(|| {
                let shape = with_holes_for_masks(&self.copies.value(value));
                if shape.has_secret() { shape } else { hole_for_secret() }
            }),
            _ => value.with_changed_children(|_, child| self.with_holes(child)),
        }
    }
}

impl Hypothesis for HolesForSecrets<'_> {
    fn object<'a>(&self, _: &mut Evaluator<'a>, _: ObjectId, seen: Option<Value>) -> Option<Value> {
        seen.map(|seen| self.with_holes(&seen).unwrap_or(seen))
    }

    fn input(&self, input: Input) -> Option<Value> {
        match input {
            Input::RootVariable(name) => self.variables.get(name).cloned(),
            Input::Output(call) => self.calls?.contains(call).then(hole_for_secret),
            Input::PartOfHole(key) => (self.goes_by_keys && suggests_a_secret(key)).then(hole_for_secret),
            Input::Instance(knowledge, arguments) => {
                let arguments = self.with_holes(arguments).unwrap_or_else(|| arguments.clone());
                (arguments.deep_mark() > Some(Mark::CompareOnly)).then(|| {
                    // Terraform does not follow even a sensitive argument into the results.
                    let unfollowed =
                        |(name, result): (Str, Value)| (name, result.unmarked().clone().marked(Mark::Inferred));
                    Value::object(
                        arguments.entries().iter().cloned().chain(knowledge.made_from(&arguments).map(unfollowed)),
                    )
                })
            }
            _ => None,
        }
    }

    fn supposes_instances(&self) -> bool {
        true
    }

    fn marks_what_refers_to_a_secret(&self) -> bool {
        true
    }
}

//! The old and the new values of a change, which only a rule of `.tfplan-explain.toml` reads.
//!
//! They are no part of the JSON view, where a query such as `$..[?@ == 'x']` would start to match values that do not change.

use serde::{Serialize, Serializer};

use crate::base::value::Encoding;
use crate::input::plan::Action;
use crate::redact::{Redacted, Text};
use crate::report::Change;

/// The only key of the object that stands for a value that is unknown or masked. A rule cannot be decided on one.
pub const HIDDEN: &str = "(unknown or sensitive)";

#[derive(Serialize)]
pub struct JsonObjectValues<'a> {
    before: RuleValue<'a>,
    after: RuleValue<'a>,
}

impl<'a> JsonObjectValues<'a> {
    pub fn new(change: &'a Change) -> Self {
        // A forgotten object stays as it is.
        let after = if change.action == Action::Forget { &change.before } else { &change.after };
        JsonObjectValues { before: RuleValue(&change.before), after: RuleValue(after) }
    }
}

struct RuleValue<'a>(&'a Redacted);

impl Serialize for RuleValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Redacted::Unknown(_) | Redacted::Sensitive(_) | Redacted::String(Text::Parts(_)) => {
                serializer.collect_map([(HIDDEN, true)])
            }
            Redacted::Encoded(encoded) => match &encoded.text {
                // JSON is read as its content, however it is indented.
                Some(text) if encoded.encoding != Encoding::Json => {
                    RuleValue(&Redacted::String(text.clone())).serialize(serializer)
                }
                _ => RuleValue(&encoded.content).serialize(serializer),
            },
            Redacted::List(items) => serializer.collect_seq(items.iter().map(RuleValue)),
            Redacted::Object(entries) => serializer.collect_map(entries.iter().map(|(key, it)| (key, RuleValue(it)))),
            plain => plain.serialize(serializer),
        }
    }
}

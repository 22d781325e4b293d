//! The old and the new values of a change, which only a rule of `.tfplan-explain.toml` reads.
//!
//! They are no part of the JSON view, where a query such as `$..[?@ == 'x']` would start to match values that do not change.

use serde::{Serialize, Serializer};

use crate::base::value::Encoding;
use crate::input::plan::Action;
use crate::redact::{Redacted, Text};
use crate::report::{Change, Report};

/// The only key of the object that stands for a value that is unknown or masked. A rule cannot be decided on one.
pub const HIDDEN: &str = "(unknown or sensitive)";

#[derive(Serialize)]
pub struct JsonObjectValues<'a> {
    before: RuleValue<'a>,
    after: RuleValue<'a>,
}

impl<'a> JsonObjectValues<'a> {
    pub fn new(report: &'a Report, change: &'a Change) -> Self {
        // A forgotten object stays as it is.
        let after = if change.action == Action::Forget { &change.before } else { &change.after };
        JsonObjectValues {
            before: RuleValue { report, value: &change.before },
            after: RuleValue { report, value: after },
        }
    }
}

struct RuleValue<'a> {
    report: &'a Report,
    value: &'a Redacted,
}

impl RuleValue<'_> {
    /// Whether this one block stands for any number, so that the length of its list is not known.
    fn is_uncounted(&self, block: &Redacted) -> bool {
        let is_uncounted = |value: &Redacted| matches!(value, Redacted::Unknown(id) if self.report.unknowns.get(id.0).is_some_and(|it| it.is_in_uncounted_block));
        matches!(block, Redacted::Object(entries) if entries.iter().any(|(_, value)| is_uncounted(value)))
    }
}

impl Serialize for RuleValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let part = |value| RuleValue { report: self.report, value };
        match self.value {
            Redacted::Unknown(_) | Redacted::Sensitive(_) | Redacted::String(Text::Parts(_)) => {
                serializer.collect_map([(HIDDEN, true)])
            }
            Redacted::List(items) if items.iter().any(|item| self.is_uncounted(item)) => {
                serializer.collect_map([(HIDDEN, true)])
            }
            Redacted::Encoded(encoded) => match &encoded.text {
                // JSON is read as its content, however it is indented.
                Some(text) if encoded.encoding != Encoding::Json => {
                    RuleValue { report: self.report, value: &Redacted::String(text.clone()) }.serialize(serializer)
                }
                _ => part(&encoded.content).serialize(serializer),
            },
            Redacted::List(items) => serializer.collect_seq(items.iter().map(part)),
            Redacted::Object(entries) => serializer.collect_map(entries.iter().map(|(key, it)| (key, part(it)))),
            plain => plain.serialize(serializer),
        }
    }
}

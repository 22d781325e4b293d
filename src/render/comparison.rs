//! The views of `tfplan-explain compare`.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::json::{FORMAT_VERSION, json_line};
use super::layout::Role;
use super::terminal::Terminal;
use super::view::View;
use crate::redact::Redacted;
use crate::redact::sentence::Sentence;
use crate::report::{Difference, DifferenceKind, Report, ValueDifference, words};

const NAMED_VALUES: usize = 8;

/// A line for each of the first values that differ.
pub(super) fn value_lines(difference: &Difference, is_full: bool) -> Vec<Sentence> {
    let named = if is_full { usize::MAX } else { NAMED_VALUES };
    let more = difference.values.len().saturating_sub(named);
    let lines = difference.values.iter().take(named).map(words::value_difference);
    lines.chain((more > 0).then(|| Sentence::of(format!("and {more} more")))).collect()
}

pub fn text(differences: &[Difference], view: &View, out: &mut impl Write) -> io::Result<()> {
    Terminal::new(&Report::default(), view, out).print(|layout| {
        for difference in differences {
            layout.sentence_line("", Role::Plain, &words::difference(difference));
            value_lines(difference, view.full).iter().for_each(|line| layout.sentence_line("    ", Role::Plain, line));
        }
        layout.blank();
        layout.prose(&[(Role::Strong, &words::differences(differences)), (Role::Strong, ".")]);
        if let Some(remedy) = words::remedy_for_open(differences) {
            layout.prose(&[(Role::Plain, remedy)]);
        }
    })
}

/// The output of `tfplan-explain compare --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "The output of tfplan-explain compare")]
pub struct JsonComparison<'a> {
    differences: Vec<JsonStepDifference<'a>>,
    format_version: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct JsonStepDifference<'a> {
    /// May also be `(the workspace)`, or `(the plan)` if planning failed.
    address: &'a str,
    kind: DifferenceKind,
    label: Option<&'a str>,
    /// Words for people, or null if the new plan has no such step.
    new_action: Option<&'a str>,
    /// Words for people, or null if the old plan has no such step.
    old_action: Option<&'a str>,
    /// True if nothing that may be shown differs.
    only_secrets: bool,
    values: Vec<JsonValueDifference<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct JsonValueDifference<'a> {
    cannot_tell: bool,
    /// Null if the new plan leaves the value alone or does not show the difference.
    new: Option<JsonAlteration<'a>>,
    /// Null if the old plan leaves the value alone or does not show the difference.
    old: Option<JsonAlteration<'a>>,
    /// True if nothing that may be shown differs.
    only_secrets: bool,
    /// Text, which may be `(provider)`, `(provisioners)`, `(files)` or `(object)`.
    path: &'a str,
    text: Sentence,
}

#[derive(Serialize, JsonSchema)]
struct JsonAlteration<'a> {
    after: Option<&'a Redacted>,
    before: Option<&'a Redacted>,
    unknown: bool,
}

pub fn json<'a>(differences: &'a [Difference], out: &mut impl Write) -> io::Result<()> {
    let value = |value: &'a ValueDifference| {
        let [old, new] = value.sides.each_ref().map(|side| {
            let (before, after) = side.as_ref().map(|side| (side.old, side.new))?;
            Some(JsonAlteration { before, after, unknown: matches!(after, Some(Redacted::Unknown(_))) })
        });
        let text = words::value_difference(value);
        JsonValueDifference {
            path: &value.path,
            old,
            new,
            only_secrets: value.is_secret,
            cannot_tell: value.is_open,
            text,
        }
    };
    let entry = |difference: &'a Difference| JsonStepDifference {
        label: Some(&*difference.name.0).filter(|stack| !stack.is_empty()),
        address: &difference.name.1,
        kind: difference.kind,
        old_action: difference.actions[0].as_deref(),
        new_action: difference.actions[1].as_deref(),
        only_secrets: difference.is_secret,
        values: difference.values.iter().map(value).collect(),
    };
    json_line(
        &JsonComparison { format_version: FORMAT_VERSION, differences: differences.iter().map(entry).collect() },
        out,
    )
}

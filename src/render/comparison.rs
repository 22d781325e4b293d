//! The views of `tfplan-explain compare`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::json::{FORMAT_VERSION, Plain, json_line};
use super::layout::Role;
use super::terminal::Terminal;
use super::view::View;
use crate::redact::Redacted;
use crate::redact::sentence::Sentence;
use crate::report::{Difference, Report, ValueDifference, words};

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

pub fn json(differences: &[Difference], out: &mut impl Write) -> io::Result<()> {
    let value = |value: &ValueDifference| {
        let [old, new] = value.sides.each_ref().map(|side| {
            let side = side.as_ref()?;
            let [before, after] = [side.old, side.new].map(|value| value.map(Plain));
            Some(json!({ "before": before, "after": after, "unknown": matches!(side.new, Some(Redacted::Unknown(_))) }))
        });
        json!({
            "path": value.path,
            "old": old,
            "new": new,
            "only_secrets": value.is_secret,
            "cannot_tell": value.is_open,
            "text": words::value_difference(value).to_string(),
        })
    };
    let entry = |difference: &Difference| {
        json!({
            "label": Some(&difference.name.0).filter(|stack| !stack.is_empty()),
            "address": difference.name.1,
            "kind": difference.kind,
            "old_action": difference.actions[0],
            "new_action": difference.actions[1],
            "only_secrets": difference.is_secret,
            "values": difference.values.iter().map(value).collect::<Value>(),
        })
    };
    json_line(
        &json!({ "format_version": FORMAT_VERSION, "differences": differences.iter().map(entry).collect::<Value>() }),
        out,
    )
}

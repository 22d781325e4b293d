//! `--summary --format json`: the counts and the findings alone, for scripts that need no diff.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::findings::JsonFinding;
use super::writer::json_line;
use crate::redact::Label;
use crate::report::{Report, Summary, words};

pub const FORMAT_VERSION: &str = "1.0";

/// One line of `tfplan-explain --summary --format json`: the counts and the findings of one plan.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "The summary of tfplan-explain")]
pub struct JsonBrief<'a> {
    format_version: &'static str,
    label: &'a Option<Label>,
    /// Words for people, which may change in any release.
    headline: String,
    summary: JsonSummary,
    findings: Vec<JsonFinding<'a>>,
}

pub fn json_summary(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    for report in reports {
        let brief = JsonBrief {
            format_version: FORMAT_VERSION,
            label: &report.label,
            headline: words::verdict(&[report]),
            summary: JsonSummary::new(&report.summary),
            findings: report.findings.iter().map(|finding| JsonFinding::with_details(report, finding)).collect(),
        };
        json_line(&brief, &mut *out)?;
    }
    Ok(())
}

#[derive(Serialize, JsonSchema)]
pub struct JsonSummary {
    /// As on the `Plan:` line, like `change` and `destroy`.
    add: usize,
    change: usize,
    destroy: usize,
    replace: usize,
    import: usize,
    forget: usize,
    read: usize,
    r#move: usize,
    invoke: usize,
    /// The actions that are not recognized.
    other: usize,
    /// The replacements that are needless.
    needless: usize,
    /// The updates that are forecast to change nothing.
    idle: usize,
}

impl JsonSummary {
    pub fn new(summary: &Summary) -> Self {
        JsonSummary {
            add: summary.added(),
            change: summary.actions.updates,
            destroy: summary.destroyed(),
            replace: summary.actions.replacements,
            import: summary.imports,
            forget: summary.forgotten(),
            read: summary.actions.reads,
            r#move: summary.moves,
            invoke: summary.invocations,
            other: summary.actions.unrecognized,
            needless: summary.needless_replacements.count,
            idle: summary.idle_updates.count,
        }
    }
}

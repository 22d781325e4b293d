//! Marks on the edited lines that fail, destroy, replace or grant: as workflow commands for GitHub Actions, and as a Code
//! Quality report for GitLab.

use std::collections::BTreeSet;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::escape::printable;
use super::json::json_line;
use crate::base::text::hex;
use crate::input::config::edits::Side;
use crate::report::{Consequence, Report, words};

/// The runner keeps this many of each level for a step, and this much of a message.
const PER_LEVEL: usize = 10;
const MAX_MESSAGE_BYTES: usize = 4_000;
const NAMED_ADDRESSES: usize = 5;

struct Annotation {
    effect: Consequence,
    /// From the top of the repository.
    path: String,
    /// None for a line that is gone.
    line: Option<usize>,
    message: String,
}

/// The worst first.
fn annotations(reports: &[Report]) -> Vec<Annotation> {
    let mut all = Vec::new();
    for (report, blame) in reports.iter().filter_map(|report| Some((report, report.blame.as_ref()?))) {
        for (at, consequences) in report.harm_by_edit(blame) {
            let (Some((&effect, _)), edit) = (consequences.first_key_value(), &blame.edits[at]) else { continue };
            let worded = |(kind, ids): (_, BTreeSet<_>)| {
                words::consequence(report, kind, &Vec::from_iter(ids), NAMED_ADDRESSES).to_string()
            };
            let effects: Vec<String> = consequences.into_iter().map(worded).collect();
            let plan = report.label.as_ref().map(|label| format!(" (in {label})")).unwrap_or_default();
            let subject = if edit.side == Side::Base {
                format!("Removing line {} of the base", edit.line)
            } else {
                "This line".into()
            };
            let message = printable(&format!("{subject} {}{plan}", effects.join("; it ")));
            let line = (edit.side == Side::Head).then_some(edit.line);
            all.push(Annotation { effect, path: blame.path(edit), line, message });
        }
    }
    all.sort_by_key(|annotation| annotation.effect);
    all
}

fn title(effect: Consequence) -> &'static str {
    match effect {
        Consequence::Fails => "fails",
        Consequence::HasSideEffects | Consequence::Destroys => "destroys",
        Consequence::Opens | Consequence::Grants | Consequence::HelpsToGrant => "grants",
        _ => "replaces",
    }
}

/// The first are warnings, and the next are notices, for which the runner has an allowance of their own.
pub fn workflow_commands(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    let levels = ["warning", "notice"].into_iter().flat_map(|level| [level; PER_LEVEL]);
    for (level, Annotation { effect, path, line, message }) in levels.zip(annotations(reports)) {
        let file = printable(&path).replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
        let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
        let message = message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].replace('%', "%25");
        writeln!(out, "::{level} file={file}{line},title=The plan {}::{message}", title(effect))?;
    }
    Ok(())
}

/// One entry of `--format codequality`, as GitLab reads it.
#[derive(Serialize, JsonSchema)]
pub struct CodeQualityIssue {
    check_name: String,
    description: String,
    fingerprint: String,
    location: CodeQualityLocation,
    severity: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct CodeQualityLocation {
    lines: CodeQualityLines,
    path: String,
}

#[derive(Serialize, JsonSchema)]
struct CodeQualityLines {
    begin: usize,
}

pub fn code_quality(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    let issue = |Annotation { effect, path, line, message }| CodeQualityIssue {
        check_name: format!("tfplan-explain/{}", title(effect)),
        fingerprint: hex(&Sha256::digest(format!("{path}:{line:?}:{message}"))),
        description: message,
        location: CodeQualityLocation { lines: CodeQualityLines { begin: line.unwrap_or(1) }, path },
        severity: if effect <= Consequence::Destroys { "critical" } else { "major" },
    };
    json_line(&annotations(reports).into_iter().map(issue).collect::<Vec<_>>(), out)
}

//! Counts in words.

use std::fmt;

use crate::plan::Engine;
use crate::report::{Report, Tally};
use crate::wording::{Sentence, counted};

/// What follows `Plan: `. Terraform leaves forgotten objects out of it, and OpenTofu does not.
pub fn totals(report: &Report) -> String {
    let summary = &report.summary;
    let if_any = |count: usize, before: &str, after: &str| match count {
        0 => String::new(),
        _ => format!("{before}{count}{after}"),
    };
    [
        if_any(summary.imports, "", " to import, "),
        format!(
            "{} to add, {} to change, {} to destroy",
            summary.added(),
            summary.actions.updates,
            summary.destroyed()
        ),
        if_any(if report.engine == Engine::OpenTofu { summary.forgotten() } else { 0 }, ", ", " to forget"),
        if_any(summary.actions.unrecognized, ", ", " with an unrecognized action"),
        ".".to_owned(),
        if_any(summary.invocations, " Actions: ", " to invoke."),
    ]
    .concat()
}

/// Names the first of what a partial plan leaves out.
pub fn left_out(report: &Report) -> Option<Sentence> {
    let addresses = report.causes.left_out.iter().map(Sentence::of_code);
    (addresses.len() > 0).then(|| Sentence::of("It leaves out ").then(Sentence::list(addresses)).words("."))
}

/// `2 replacements, 3 updates and 1 deferred read`.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.destroys, "destroy"),
            (self.replacements, "replacement"),
            (self.updates, "update"),
            (self.creates, "create"),
            (self.reads, "deferred read"),
            (self.forgets + self.unrecognized, "other change"),
        ];
        let parts: Vec<String> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).collect();
        match parts.split_last() {
            None => f.write_str("no changes"),
            Some((last, [])) => f.write_str(last),
            Some((last, rest)) => write!(f, "{} and {last}", rest.join(", ")),
        }
    }
}

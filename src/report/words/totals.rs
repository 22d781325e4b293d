//! Counts in words.

use std::fmt;

use super::explanation::Explanation;
use crate::base::text::counted;
use crate::input::plan::{Engine, PlanMode};
use crate::redact::sentence::Sentence;
use crate::report::model::{Report, Shortfall};
use crate::report::tally::Tally;

const NAMED_OPTIONS: usize = 6;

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

pub fn shortfall(shortfall: Shortfall) -> Sentence {
    match shortfall {
        Shortfall::Blocked => Sentence::of(
            "Planning failed on the unknown values that are named above. This plan is partial and cannot be applied.",
        ),
        Shortfall::Failed => Sentence::of(
            "Planning failed. This plan is partial and cannot be applied; the errors are in the output of ",
        )
        .command("plan")
        .words("."),
        Shortfall::Deferred => {
            Sentence::of("This plan is incomplete: it leaves some changes for later, so plan again after the apply.")
        }
        Shortfall::Targeted => Sentence::of("This plan is incomplete, as with -target: other changes may be pending."),
    }
}

pub fn how_planned(report: &Report) -> Vec<Explanation> {
    recorded_drift(report).into_iter().chain(options(report)).map(Explanation::from).collect()
}

/// How the plan was asked for, unless that is as usual.
pub fn options(report: &Report) -> Option<Sentence> {
    let options = report.options.as_ref()?;
    let mode = options.mode.and_then(|mode| match mode {
        PlanMode::Normal => None,
        PlanMode::Destroy => Some(Sentence::of_code("-destroy")),
        PlanMode::RefreshOnly => Some(Sentence::of_code("-refresh-only")),
    });
    let lists = [("-target", &options.targets), ("-exclude", &options.excludes), ("-replace", &options.replace)];
    let flags =
        lists.into_iter().flat_map(|(flag, all)| all.iter().map(move |one| Sentence::of_code(format!("{flag}={one}"))));
    let flags = Sentence::first_of(NAMED_OPTIONS, mode.into_iter().chain(flags));
    let workspace = options.workspace.as_ref().filter(|name| !matches!(&***name, "default" | ""));
    let parts = [
        workspace.map(|name| Sentence::of(" in the workspace ").code(name)),
        (!flags.is_empty()).then(|| Sentence::of(" with ").then(flags)),
    ];
    Some(Sentence::of("Planned").then(parts.into_iter().flatten().reduce(Sentence::then)?).words("."))
}

/// What applying a refresh-only plan does.
pub fn recorded_drift(report: &Report) -> Option<Sentence> {
    let drifted = report
        .drift
        .iter()
        .filter(|drift| drift.change.is_shown())
        .map(|drift| Sentence::of_code(&drift.change.address));
    let lead = "This is a refresh-only plan: applying it only records in the state what has changed in ";
    report.records_drift().then(|| Sentence::of(lead).then(Sentence::list(drifted)).words("."))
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

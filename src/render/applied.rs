//! The text and the JSON of `tfplan-explain applied`.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::json::{FORMAT_VERSION, json_line};
use super::layout::{Layout, Role};
use super::terminal::Terminal;
use super::view::View;
use crate::base::value::Location;
use crate::explain::applied::{LeftBehind, LeftoverKind, StepStatus};
use crate::input::apply::EventsEnd;
use crate::redact::sentence::Sentence;
use crate::redact::{Label, Path, Redacted};
use crate::report::applied::{AppliedReport, Surprise, SurpriseKind};
use crate::report::words::applied as words;
use crate::report::{Change, Report};

/// The changes of the diff that show something. In the others, every unknown value stayed.
pub(super) fn changed<'r>(diff: &'r Report, view: &View) -> Vec<&'r Change> {
    diff.changes.iter().filter(|change| view.full || change.before != change.after).collect()
}

pub(super) fn entry<'a>(layout: &mut Layout<'a, '_>, change: &'a Change) {
    layout.prose(&[(Role::Plain, "  # "), (Role::Strong, &change.address)]);
    layout.resource(change);
}

pub fn text(report: &AppliedReport, view: &View, out: &mut impl Write) -> io::Result<()> {
    let mut terminal = Terminal::new(&report.diff, view, out);
    if !view.summary {
        terminal.print_each(&changed(&report.diff, view), |layout, change| {
            layout.blank();
            entry(layout, change);
        })?;
    }
    terminal.print(|layout| {
        if !view.summary && report.diff.listed_outputs().next().is_some() {
            layout.heading("Outputs:");
            layout.outputs();
        }
        for list in words::lists(report) {
            layout.blank();
            layout.prose(&[(if list.is_alarming { Role::Danger } else { Role::Strong }, list.title)]);
            list.entries.iter().for_each(|entry| layout.sentence_line("  ", Role::Plain, entry));
        }
        layout.blank();
        words::notes(report).iter().for_each(|note| layout.sentence_line("", Role::Plain, note));
        words::values(report).iter().for_each(|line| layout.prose(&[(Role::Plain, line), (Role::Plain, ".")]));
        layout.prose(&[(Role::Strong, &words::headline(report)), (Role::Strong, ".")]);
    })
}

/// The output of `tfplan-explain applied --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "The output of tfplan-explain applied")]
pub struct JsonApplied<'a> {
    /// The errors that belong to no step.
    errors: Vec<JsonApplyError<'a>>,
    /// How the events end. Null without `--events`.
    #[schemars(extend("examples" = ["succeeded", "failed", "cut_short"]))]
    events: Option<&'static str>,
    forecasts: JsonForecastCount,
    format_version: &'static str,
    not_as_planned: Vec<JsonSurprise<'a>>,
    /// The planned values of new objects for which the state has nothing.
    not_stored: Vec<JsonSurprise<'a>>,
    steps: Vec<JsonAppliedStep<'a>>,
    /// What each unknown value became.
    values: Vec<JsonAppliedValue<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct JsonApplyError<'a> {
    location: Option<&'a Location<Label>>,
    text: Sentence,
}

#[derive(Serialize, JsonSchema)]
struct JsonForecastCount {
    checked: usize,
    held: usize,
}

#[derive(Serialize, JsonSchema)]
struct JsonSurprise<'a> {
    address: &'a Label,
    /// The address of the change that was foreseen to do it.
    cause: Option<&'a Label>,
    #[schemars(extend("examples" = ["not_in_state", "known_value", "preview", "forecast", "deleted", "undone"]))]
    kind: &'static str,
    path: Option<&'a Path>,
    text: Sentence,
}

#[derive(Serialize, JsonSchema)]
struct JsonAppliedStep<'a> {
    /// The plan's `actions`.
    actions: Vec<&'a str>,
    address: &'a Label,
    deposed: Option<&'a Label>,
    /// It is an update that left every value as it was.
    did_nothing: bool,
    left_behind: Option<&'a LeftBehind<Label>>,
    /// Of its error, or else of its block.
    location: Option<&'a Location<Label>>,
    status: StepStatus,
}

#[derive(Serialize, JsonSchema)]
struct JsonAppliedValue<'a> {
    address: &'a Label,
    path: &'a Path,
    /// The value is masked, or a part of it is.
    sensitive: bool,
    /// Null if it had no value, or may only be spelled otherwise.
    stayed: Option<bool>,
    value: &'a Redacted,
}

pub fn json<'a>(report: &'a AppliedReport, out: &mut impl Write) -> io::Result<()> {
    let errors =
        report.errors.iter().map(|one| JsonApplyError { location: one.location.as_ref(), text: words::error(one) });
    let surprise = |one: &'a Surprise| {
        let (kind, path, cause) = match &one.kind {
            SurpriseKind::NotInState => ("not_in_state", None, None),
            SurpriseKind::Value { path, was_known, .. } => {
                (if *was_known { "known_value" } else { "preview" }, Some(path), None)
            }
            SurpriseKind::Forecast { path, .. } => ("forecast", Some(path), None),
            SurpriseKind::NextPlan { kind, cause, .. } => {
                (if *kind == LeftoverKind::Deleted { "deleted" } else { "undone" }, None, *cause)
            }
        };
        let cause = cause.map(|at| &report.plan.outcomes.side_effects[at].cause.address);
        JsonSurprise { address: &one.address, cause, kind, path, text: words::surprise(report, one) }
    };
    let steps = report.steps.iter().map(|step| {
        let change = report.plan.change(step.change);
        JsonAppliedStep {
            actions: change.action.steps().split(',').collect(),
            address: &change.address,
            deposed: change.deposed.as_ref(),
            did_nothing: step.did_nothing,
            left_behind: step.left_behind.as_ref(),
            location: step.location.as_ref(),
            status: step.status,
        }
    });
    let values = report.values.iter().map(|one| JsonAppliedValue {
        address: &one.address,
        path: &one.path,
        sensitive: one.value.has_mask(),
        stayed: one.stayed,
        value: &one.value,
    });
    let events = report.end.map(|end| match end {
        EventsEnd::Succeeded => "succeeded",
        EventsEnd::Failed => "failed",
        EventsEnd::CutShort => "cut_short",
    });
    let document = JsonApplied {
        errors: errors.collect(),
        events,
        forecasts: JsonForecastCount { checked: report.forecasts, held: report.right_forecasts },
        format_version: FORMAT_VERSION,
        not_as_planned: report.surprises.iter().map(surprise).collect(),
        not_stored: report.not_stored.iter().map(surprise).collect(),
        steps: steps.collect(),
        values: values.collect(),
    };
    json_line(&document, out)
}

//! The JSON view: one object for each plan, a line each. Its fields are a contract; see `docs/json.md`.
//!
//! Each entry is a type that borrows from the report. The JSON Schema is derived from the same types.

mod causes;
mod changes;
mod differences;
mod edits;
mod findings;
mod for_rules;
mod obstacles;
mod policies;
mod summary;
mod unknowns;
mod writer;

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

pub use for_rules::HIDDEN;
pub use summary::{FORMAT_VERSION, JsonBrief, json_summary};
pub use writer::{inert_json, json_line};

use crate::base::threads;
use crate::explain::stacks::Missing;
use crate::input::notice::Notice;
use crate::input::plan::{Engine, PlanOptions};
use crate::redact::Label;
use crate::report::{Check, Report};
use causes::{JsonDependsOnCost, JsonMoves};
use changes::{JsonChange, JsonInvocation, JsonOutput};
use edits::JsonBase;
use findings::JsonFinding;
use obstacles::{JsonBlocked, JsonStaleInput};
use policies::JsonPolicy;
use summary::JsonSummary;
use unknowns::JsonUnknown;

/// Entries that one thread writes at a time.
const BATCH: usize = 500;

pub fn json(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    for report in reports {
        // The same as `document`, but its long lists are written on several threads.
        let mut head = Vec::new();
        writer::write(&JsonHead::new(report, false), &mut head)?;
        head.pop();
        out.write_all(&head)?;
        write_list("findings", report.findings.iter(), |finding| JsonFinding::new(report, finding), out)?;
        write_list("changes", report.listed_changes(), |(id, _)| JsonChange::planned(report, *id), out)?;
        write_list("unknowns", unknowns::listed(report), |id| JsonUnknown::new(report, *id), out)?;
        out.write_all(b"}\n")?;
    }
    Ok(())
}

fn write_list<T: Sync, E: Serialize>(
    name: &str,
    items: impl Iterator<Item = T>,
    entry: impl Fn(&T) -> E + Sync,
    out: &mut impl Write,
) -> io::Result<()> {
    let text = |batch: &&[T]| {
        let mut text = Vec::with_capacity(1 << 18);
        writer::write(&Each(|| batch.iter().map(&entry)), &mut text).map(|()| text)
    };
    let (items, mut separator) = (Vec::from_iter(items), "");
    write!(out, ",\"{name}\":[")?;
    threads::stream(&Vec::from_iter(items.chunks(BATCH)), text, |text| {
        let list = text?;
        out.write_all(std::mem::replace(&mut separator, ",").as_bytes())?;
        out.write_all(&list[1..list.len() - 1])
    })?;
    out.write_all(b"]")
}

/// A report as the JSON view has it.
pub fn document(report: &Report) -> impl Serialize {
    document_with(report, false)
}

/// The same, with the `before` and `after` of each change.
pub fn document_for_rules(report: &Report) -> impl Serialize {
    document_with(report, true)
}

fn document_with(report: &Report, has_values: bool) -> impl Serialize {
    let planned = move |(id, change)| JsonChange::planned(report, id).with_values(report, change, has_values);
    JsonReport {
        head: JsonHead::new(report, has_values),
        findings: Each(|| report.findings.iter().map(|finding| JsonFinding::new(report, finding))),
        changes: Each(move || report.listed_changes().map(planned)),
        unknowns: Each(|| unknowns::listed(report).map(|id| JsonUnknown::new(report, id))),
    }
}

/// An array whose members are made while it is written, so that a long one is never in memory.
struct Each<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Each<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// One line of `tfplan-explain --format json`: the report of one plan.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "The report of tfplan-explain")]
pub struct JsonReport<
    'a,
    Findings = Vec<JsonFinding<'a>>,
    Changes = Vec<JsonChange<'a>>,
    Unknowns = Vec<JsonUnknown<'a>>,
> {
    #[serde(flatten)]
    head: JsonHead<'a>,
    findings: Findings,
    changes: Changes,
    unknowns: Unknowns,
}

#[derive(Serialize, JsonSchema)]
struct JsonHead<'a> {
    format_version: &'static str,
    label: &'a Option<Label>,
    missing: &'a Option<Missing<Label>>,
    #[schemars(extend("enum" = ["terraform", "opentofu"]))]
    engine: &'static str,
    engine_version: &'a Option<Label>,
    errored: bool,
    complete: Option<bool>,
    options: &'a Option<PlanOptions<Label>>,
    base: Option<JsonBase<'a>>,
    left_out: &'a [Label],
    blocked: Vec<JsonBlocked<'a>>,
    apply_first: &'a [Label],
    unknown_providers: Vec<JsonBlocked<'a>>,
    stale_inputs: Vec<JsonStaleInput<'a>>,
    unplanned_upstreams: &'a [Label],
    hidden: usize,
    summary: JsonSummary,
    outputs: Vec<JsonOutput<'a>>,
    drift: Vec<JsonChange<'a>>,
    deferred: Vec<JsonChange<'a>>,
    invocations: Vec<JsonInvocation<'a>>,
    checks: &'a [Check],
    policies: Vec<JsonPolicy<'a>>,
    depends_on_costs: Vec<JsonDependsOnCost<'a>>,
    moves: Vec<JsonMoves<'a>>,
    notices: Vec<String>,
    notice_details: &'a [Notice<Label>],
}

impl<'a> JsonHead<'a> {
    fn new(report: &'a Report, has_values: bool) -> Self {
        let (causes, obstacles) = (&report.causes, &report.obstacles);
        let drift = report.drift.iter().filter(|drift| report.lists(&drift.change));
        let deferred = report.listed_deferred();
        JsonHead {
            format_version: FORMAT_VERSION,
            label: &report.label,
            missing: &report.missing,
            engine: if report.engine == Engine::OpenTofu { "opentofu" } else { "terraform" },
            engine_version: &report.version,
            errored: report.errored,
            complete: report.complete,
            options: &report.options,
            base: report.blame.as_ref().map(JsonBase::new),
            left_out: &causes.left_out,
            blocked: obstacles.blocked.iter().map(|one| JsonBlocked::new(report, one)).collect(),
            apply_first: &obstacles.apply_first,
            unknown_providers: obstacles.providers.iter().map(|one| JsonBlocked::new(report, one)).collect(),
            stale_inputs: report.stale_inputs.iter().map(|input| JsonStaleInput::new(report, input)).collect(),
            unplanned_upstreams: &report.unplanned,
            hidden: report.hidden(),
            summary: JsonSummary::new(&report.summary),
            outputs: report.listed_outputs().map(|(at, _)| JsonOutput::new(report, at)).collect(),
            drift: drift
                .map(|one| {
                    JsonChange::drifted(report, &one.change, one.relevant).with_values(report, &one.change, has_values)
                })
                .collect(),
            deferred: deferred
                .map(|(_, one)| {
                    JsonChange::deferred(report, &one.change, &one.reason).with_values(report, &one.change, has_values)
                })
                .collect(),
            invocations: report.invocations.iter().map(JsonInvocation::new).collect(),
            checks: &report.checks,
            policies: report.policies.iter().map(|policy| JsonPolicy::new(report, policy)).collect(),
            depends_on_costs: causes.depends_on_costs.iter().map(|one| JsonDependsOnCost::new(report, one)).collect(),
            moves: causes.moves.iter().map(JsonMoves::new).collect(),
            notices: report.notices.iter().map(ToString::to_string).collect(),
            notice_details: &report.notices,
        }
    }
}

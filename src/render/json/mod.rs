//! The JSON view: one object for each plan, a line each. Its fields are a contract; see `schemas/report.json`.
//!
//! Each entry is a type that borrows from the report. The JSON Schema is derived from the same types.

mod causes;
mod changes;
mod differences;
mod edits;
mod findings;
mod for_rules;
mod long_lists;
mod obstacles;
mod policies;
mod recent;
mod summary;
mod unknowns;
mod writer;

use std::io::{self, Write};
use std::sync::LazyLock;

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
use crate::report::{Check, Drift, Report};
use causes::{JsonDependsOnCost, JsonMoves};
use changes::{JsonChange, JsonInvocation, JsonOutput};
use edits::JsonBase;
use findings::JsonFinding;
use long_lists::LongLists;
use obstacles::{JsonBlocked, JsonStaleInput};
use policies::JsonPolicy;
use recent::RecentParts;
use summary::JsonSummary;
use unknowns::JsonUnknown;

/// Room for the text that one thread writes at a time. It stays in the processor's cache, and is reused by the allocator.
const BATCH_BYTES: usize = 256 << 10;
/// How many entries fill about half of that, if each has a diff or statements, and if it has a few fields.
const BATCH_OF_LONG: usize = 24;
const BATCH_OF_SHORT: usize = 400;
/// A list of up to this many entries starts no thread.
const MAX_ON_ONE_THREAD: usize = 400;

pub fn json(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    for report in reports {
        // The fields of `document`, written on several threads, and with the lists of `LongLists` cut short.
        let mut head = Vec::new();
        writer::append(&JsonHead::new(report, false), &mut head)?;
        head.pop();
        out.write_all(&head)?;
        let unknowns = Vec::from_iter(unknowns::listed(report));
        let lists = &LongLists::new(report, &unknowns);
        write_list("drift", BATCH_OF_LONG, &Vec::from_iter(listed_drift(report)), out, |it, recent, text| {
            JsonChange::drifted(report, &it.change, it.relevant).append(recent, text)
        })?;
        write_list("policies", BATCH_OF_LONG, &report.policies, out, |policy, _, text| {
            writer::append(&JsonPolicy::new(report, policy), text)
        })?;
        write_list("findings", BATCH_OF_SHORT, &report.findings, out, |finding, _, text| {
            writer::append(&JsonFinding::new(report, finding), text)
        })?;
        write_list(
            "changes",
            BATCH_OF_LONG,
            &Vec::from_iter(report.listed_changes()),
            out,
            |(id, _), recent, text| JsonChange::planned(report, *id, lists).append(recent, text),
        )?;
        write_list("unknowns", BATCH_OF_SHORT, &unknowns, out, |id, recent, text| {
            unknowns::append(report, *id, lists, recent, text)
        })?;
        out.write_all(b"}\n")?;
    }
    Ok(())
}

fn write_list<T: Sync>(
    name: &str,
    batch_length: usize,
    items: &[T],
    out: &mut impl Write,
    append: impl Fn(&T, &mut RecentParts, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let text = |batch: &&[T]| {
        RecentParts::of_this_thread(|recent| {
            let mut text = Vec::with_capacity(BATCH_BYTES);
            for item in *batch {
                text.push(b',');
                append(item, recent, &mut text)?;
            }
            io::Result::Ok(text)
        })
    };
    let mut first_comma = 1;
    write!(out, ",\"{name}\":[")?;
    let batches =
        Vec::from_iter(items.chunks(if items.len() > MAX_ON_ONE_THREAD { batch_length } else { MAX_ON_ONE_THREAD }));
    threads::stream(&batches, text, |text| out.write_all(&text?[std::mem::take(&mut first_comma)..]))?;
    out.write_all(b"]")
}

fn listed_drift(report: &Report) -> impl Iterator<Item = &Drift> {
    report.drift.iter().filter(|drift| report.lists(&drift.change))
}

/// A report as the JSON view has it, but with no list cut short.
pub fn document(report: &Report) -> impl Serialize {
    document_with(report, false)
}

/// The same, with the `before` and `after` of each change.
pub fn document_for_rules(report: &Report) -> impl Serialize {
    document_with(report, true)
}

fn document_with<'a>(report: &'a Report, has_values: bool) -> impl Serialize {
    static WHOLE: LazyLock<LongLists> = LazyLock::new(LongLists::default);
    let drifted = move |it: &'a Drift| {
        JsonChange::drifted(report, &it.change, it.relevant).with_values(report, &it.change, has_values)
    };
    let planned = move |(id, change)| JsonChange::planned(report, id, &WHOLE).with_values(report, change, has_values);
    JsonReport {
        head: JsonHead::new(report, has_values),
        drift: Each(move || listed_drift(report).map(drifted)),
        policies: Each(|| report.policies.iter().map(|policy| JsonPolicy::new(report, policy))),
        findings: Each(|| report.findings.iter().map(|finding| JsonFinding::new(report, finding))),
        changes: Each(move || report.listed_changes().map(planned)),
        unknowns: Each(|| unknowns::listed(report).map(|id| JsonUnknown::new(report, id, &WHOLE))),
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
    Drifted = Vec<JsonChange<'a>>,
    Policies = Vec<JsonPolicy<'a>>,
    Findings = Vec<JsonFinding<'a>>,
    Changes = Vec<JsonChange<'a>>,
    Unknowns = Vec<JsonUnknown<'a>>,
> {
    #[serde(flatten)]
    head: JsonHead<'a>,
    /// What was changed outside Terraform.
    drift: Drifted,
    /// The worst comes first.
    policies: Policies,
    /// All that a reviewer should know, the worst first. `--only` hides none.
    findings: Findings,
    /// In the plan's order. A no-op is listed only if it moves or imports.
    changes: Changes,
    /// One entry for each `true` in the plan's `after_unknown`.
    unknowns: Unknowns,
}

#[derive(Serialize, JsonSchema)]
struct JsonHead<'a> {
    format_version: &'static str,
    label: &'a Option<Label>,
    /// Null unless the stack has no plan. Then `errored` is true, unless the stack was excluded.
    missing: &'a Option<Missing<Label>>,
    #[schemars(extend("enum" = ["terraform", "opentofu"]))]
    engine: &'static str,
    engine_version: &'a Option<Label>,
    errored: bool,
    /// False if another plan must follow. Null before Terraform 1.8 and in OpenTofu.
    complete: Option<bool>,
    /// Null without the binary plan.
    options: &'a Option<PlanOptions<Label>>,
    base: Option<JsonBase<'a>>,
    left_out: &'a [Label],
    /// The arguments that stopped the plan or deferred a block.
    blocked: Vec<JsonBlocked<'a>>,
    apply_first: &'a [Label],
    unknown_providers: Vec<JsonBlocked<'a>>,
    stale_inputs: Vec<JsonStaleInput<'a>>,
    /// The stacks that this one reads and that have no complete plan.
    unplanned_upstreams: &'a [Label],
    /// How many changes, deferred changes and outputs `--only` hides.
    hidden: usize,
    summary: JsonSummary,
    outputs: Vec<JsonOutput<'a>>,
    deferred: Vec<JsonChange<'a>>,
    invocations: Vec<JsonInvocation<'a>>,
    checks: &'a [Check],
    /// Each `depends_on` that delays reads until the apply, the costliest first.
    depends_on_costs: Vec<JsonDependsOnCost<'a>>,
    /// The `moved` blocks to add.
    moves: Vec<JsonMoves<'a>>,
    notices: Vec<String>,
    /// The `notices` as data, in the same order.
    notice_details: &'a [Notice<Label>],
}

impl<'a> JsonHead<'a> {
    fn new(report: &'a Report, has_values: bool) -> Self {
        let (causes, obstacles) = (&report.causes, &report.obstacles);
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
            deferred: deferred
                .map(|(_, one)| {
                    JsonChange::deferred(report, &one.change, &one.reason).with_values(report, &one.change, has_values)
                })
                .collect(),
            invocations: report.invocations.iter().map(JsonInvocation::new).collect(),
            checks: &report.checks,
            depends_on_costs: causes.depends_on_costs.iter().map(|one| JsonDependsOnCost::new(report, one)).collect(),
            moves: causes.moves.iter().map(JsonMoves::new).collect(),
            notices: report.notices.iter().map(ToString::to_string).collect(),
            notice_details: &report.notices,
        }
    }
}

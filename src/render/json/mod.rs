//! The JSON view: one object for each plan, a line each. Its fields are a contract; see
//! `docs/json.md`. It is serialised straight from the report, with no tree in between.

mod blocked;
mod causes;
mod differences;
mod edits;
mod notes;
mod policies;
mod shapes;
mod unknowns;

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::escape;
use crate::base::address::Mode;
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::explain::forecast::Forecast;
use crate::explain::stacks::StaleInput;
use crate::input::plan::{Action, ActionReason, Engine, Owner};
use crate::redact::{Label, Path};
use crate::report::diff::HoleFilling;
use crate::report::{Change, Invocation, Output, Report, Summary};
use blocked::BlockedEntry;
use causes::{CauseFields, CostEntry, MovesEntry};
use differences::JsonDifferences;
pub use differences::Plain;
use edits::{BaseEntry, BlameFields};
use policies::PolicyEntry;
use shapes::{Each, object};

pub const FORMAT_VERSION: &str = "1.0";

/// Entries that one thread writes at a time.
const BATCH: usize = 500;

pub fn json(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    for report in reports {
        // The same as `document`, but its two long lists are written on several threads.
        let mut head = Vec::new();
        write(&Head(report), &mut head)?;
        head.pop();
        out.write_all(&head)?;
        write_list("changes", report.listed_changes(), |(id, _)| ChangeEntry::planned(report, *id), out)?;
        write_list("unknowns", unknowns::listed(report), |id| unknowns::entry(report, *id), out)?;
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
        write(&Each(|| batch.iter().map(&entry)), &mut text).map(|()| text)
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

fn write(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

/// Writes one line of JSON that is safe in a terminal and a CI log.
pub fn json_line(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    write(value, &mut out)?;
    out.write_all(b"\n")
}

/// A report as the JSON view has it.
pub fn document(report: &Report) -> impl Serialize {
    let changes = Each(|| report.listed_changes().map(|(id, _)| ChangeEntry::planned(report, id)));
    let unknowns = Each(|| unknowns::listed(report).map(|id| unknowns::entry(report, id)));
    JsonReport { head: Head(report), changes, unknowns }
}

#[derive(Serialize)]
struct JsonReport<'a, C, U> {
    #[serde(flatten)]
    head: Head<'a>,
    changes: C,
    unknowns: U,
}

struct Head<'a>(&'a Report);

impl Serialize for Head<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = self.0;
        let entry = |change| ChangeEntry::new(report, change);
        let drift = Each(|| {
            let shown = report.drift.iter().filter(|drift| report.lists(&drift.change));
            shown.map(|drift| ChangeEntry { relevant: Some(drift.relevant), ..entry(&drift.change) })
        });
        let deferred = Each(|| {
            let listed = report.listed_deferred();
            listed.map(|(_, one)| ChangeEntry { deferred_reason: Some(&one.reason), ..entry(&one.change) })
        });
        object!(serializer, {
            "format_version": FORMAT_VERSION,
            "label": report.label,
            "missing": report.missing,
            "engine": if report.engine == Engine::OpenTofu { "opentofu" } else { "terraform" },
            "engine_version": report.version,
            "errored": report.errored,
            "complete": report.complete,
            "options": report.options,
            "base": report.blame.as_ref().map(BaseEntry),
            "left_out": report.causes.left_out,
            "blocked": Each(|| report.obstacles.blocked.iter().map(|one| BlockedEntry(report, one))),
            "apply_first": report.obstacles.apply_first,
            "unknown_providers": Each(|| report.obstacles.providers.iter().map(|one| BlockedEntry(report, one))),
            "stale_inputs": Each(|| report.stale_inputs.iter().map(|input| StaleEntry::new(report, input))),
            "unplanned_upstreams": report.unplanned,
            "hidden": report.hidden(),
            "summary": Counts(&report.summary),
            "outputs": Each(|| report.listed_outputs().map(|output| OutputEntry::new(report, output))),
            "drift": drift,
            "deferred": deferred,
            "invocations": Each(|| report.invocations.iter().map(InvocationEntry::new)),
            "checks": report.checks,
            "policies": Each(|| report.policies.iter().map(|policy| PolicyEntry(report, policy))),
            "depends_on_costs": Each(|| report.causes.depends_on_costs.iter().map(|cost| CostEntry(report, cost))),
            "moves": Each(|| report.causes.moves.iter().map(MovesEntry)),
            "notices": Each(|| report.notices.iter().map(ToString::to_string)),
            "notice_details": report.notices,
        })
    }
}

struct Counts<'a>(&'a Summary);

impl Serialize for Counts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let summary = self.0;
        object!(serializer, {
            "add": summary.added(),
            "change": summary.actions.updates,
            "destroy": summary.destroyed(),
            "replace": summary.actions.replacements,
            "import": summary.imports,
            "forget": summary.forgotten(),
            "read": summary.actions.reads,
            "move": summary.moves,
            "invoke": summary.invocations,
            "other": summary.actions.unrecognized,
            "needless": summary.needless_replacements.count,
            "idle": summary.idle_updates.count,
        })
    }
}

#[derive(Serialize)]
struct ChangeEntry<'a> {
    address: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'a Label>,
    action: &'a str,
    actions: Vec<&'a str>,
    reason: Option<&'a str>,
    mode: &'static str,
    r#type: &'a Label,
    name: &'a Label,
    module: Option<&'a Label>,
    provider: &'a Label,
    previous_address: Option<&'a Label>,
    importing: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    import_id: Option<&'a Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    relevant: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deferred_reason: Option<&'a Label>,
    replace_paths: &'a [Path],
    #[serde(skip_serializing_if = "Option::is_none")]
    forecast: Option<&'a Forecast>,
    #[serde(skip_serializing_if = "Option::is_none")]
    needless: Option<Needless>,
    #[serde(flatten)]
    causes: Option<CauseFields<'a>>,
    #[serde(flatten)]
    blame: Option<BlameFields<'a>>,
    differences: JsonDifferences<'a>,
}

#[derive(Serialize)]
struct Needless {
    certain: bool,
}

impl<'a> ChangeEntry<'a> {
    fn planned(report: &'a Report, id: ChangeId) -> Self {
        ChangeEntry {
            causes: report.explained.then(|| CauseFields(&report.causes, report.causes.get(id))),
            blame: report.blame.as_ref().map(|blame| BlameFields(blame, Owner::Change(id))),
            forecast: report.forecasts.changes.get(&id),
            needless: report.forecasts.needless.get(&id).map(|certain| Needless { certain: *certain }),
            ..ChangeEntry::new(report, report.change(id))
        }
    }

    fn new(report: &'a Report, change: &'a Change) -> Self {
        ChangeEntry {
            address: &change.address,
            deposed: change.deposed.as_ref(),
            action: action_name(&change.action),
            actions: change.action.steps().split(',').filter(|step| !step.is_empty()).collect(),
            reason: change.reason.as_ref().map(ActionReason::name),
            mode: match change.mode {
                Mode::Managed => "managed",
                Mode::Data => "data",
                Mode::Ephemeral => "ephemeral",
            },
            r#type: &change.type_name,
            name: &change.name,
            module: change.module.as_ref(),
            provider: &change.provider,
            previous_address: change.previous_address.as_ref(),
            importing: change.import.is_some(),
            import_id: change.import.as_ref().and_then(|import| import.id.as_ref()),
            relevant: None,
            deferred_reason: None,
            replace_paths: &change.replace_paths,
            forecast: None,
            needless: None,
            causes: None,
            blame: None,
            differences: JsonDifferences(report, report.diff(change, HoleFilling::Named)),
        }
    }
}

#[derive(Serialize)]
struct StaleEntry<'a> {
    #[serde(flatten)]
    input: &'a StaleInput,
    values: Vec<JsonAttribute<'a>>,
}

#[derive(Serialize)]
struct JsonAttribute<'a> {
    address: String,
    path: &'a Path,
}

impl<'a> StaleEntry<'a> {
    fn new(report: &Report, input: &'a StaleInput) -> Self {
        let values = input.places.iter().map(|(owner, path)| JsonAttribute { address: report.address(*owner), path });
        StaleEntry { input, values: values.collect() }
    }
}

#[derive(Serialize)]
struct OutputEntry<'a> {
    address: String,
    name: &'a Label,
    action: &'a str,
    #[serde(flatten)]
    blame: Option<BlameFields<'a>>,
    differences: JsonDifferences<'a>,
}

impl<'a> OutputEntry<'a> {
    fn new(report: &'a Report, output: &'a Output) -> Self {
        let differences = JsonDifferences(report, report.output_diff(output, HoleFilling::Named));
        let position = report.outputs.element_offset(output);
        let blame = report.blame.as_ref().zip(position).map(|(blame, at)| BlameFields(blame, Owner::Output(at)));
        OutputEntry {
            address: output.address(),
            name: &output.name,
            action: action_name(&output.action),
            blame,
            differences,
        }
    }
}

#[derive(Serialize)]
struct InvocationEntry<'a> {
    address: &'a Label,
    r#type: &'a Label,
    name: &'a Label,
    triggered_by: Option<&'a Label>,
    event: Option<&'a Label>,
    deferred_reason: Option<&'a Label>,
    config: Plain<'a>,
}

impl<'a> InvocationEntry<'a> {
    fn new(invocation: &'a Invocation) -> Self {
        InvocationEntry {
            address: &invocation.address,
            r#type: &invocation.type_name,
            name: &invocation.name,
            triggered_by: invocation.trigger.as_ref().map(|(address, _)| address),
            event: invocation.trigger.as_ref().map(|(_, event)| event),
            deferred_reason: invocation.deferred.as_ref(),
            config: Plain(&invocation.config),
        }
    }
}

fn action_name(action: &Action) -> &str {
    if action.replaces() { "replace" } else { action.steps() }
}

/// Escapes what JSON allows in a string and a terminal or CI log would act on. The data is the same.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        // Without an early exit, many bytes are tested at once.
        if text.bytes().fold(true, |is_plain, byte| is_plain & (byte < 0x7f) & (byte != b'#')) {
            return out.write_all(text.as_bytes());
        }
        let mut brackets = escape::command_brackets(text).peekable();
        for (at, c) in text.char_indices() {
            if brackets.next_if_eq(&at).is_some() || escape::is_invisible(c) {
                c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            } else {
                out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(())
    }
}

//! The events of `terraform apply -json`. They may be cut short, or stand among the other lines of a CI log.
//!
//! No message is kept: a provider's error can quote any value.

use foldhash::HashMap;
use serde::Deserialize;

use crate::base::address::{Instance, Mode, ResourceName, Str, is_identifier};
use crate::base::value::Location;

#[derive(Default)]
pub struct ApplyEvents {
    pub steps: HashMap<Instance, StepEvents>,
    pub errors: Vec<ApplyError>,
    pub end: EventsEnd,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventsEnd {
    /// The apply was killed, or a part of the log is missing.
    #[default]
    CutShort,
    Failed,
    Succeeded,
}

/// Events do not tell a deposed object from the one that has its address.
#[derive(Clone, Copy, Default)]
pub struct StepEvents {
    pub started: Operations,
    pub completed: Operations,
    pub errored: Operations,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Operations {
    /// A create, an update or a read.
    pub write: bool,
    pub delete: bool,
}

pub struct ApplyError {
    /// The error of a destroy or of a condition has none.
    pub instance: Option<Instance>,
    /// The block that the location is in.
    pub block: Option<ResourceName>,
    pub location: Option<Location>,
    /// `precondition` or `postcondition`, if one of those failed.
    pub condition: Option<&'static str>,
}

#[derive(Deserialize)]
struct WireEvent {
    #[serde(rename = "type")]
    kind: String,
    hook: Option<WireHook>,
    diagnostic: Option<WireDiagnostic>,
    changes: Option<WireSummary>,
    ui: Option<Str>,
}

#[derive(Deserialize)]
struct WireHook {
    resource: WireHookResource,
    action: String,
}

#[derive(Deserialize)]
struct WireHookResource {
    addr: String,
}

#[derive(Deserialize)]
struct WireSummary {
    operation: String,
}

#[derive(Deserialize)]
struct WireDiagnostic {
    severity: String,
    #[serde(default)]
    summary: String,
    address: Option<String>,
    range: Option<WireRange>,
    snippet: Option<WireSnippet>,
}

#[derive(Deserialize)]
struct WireRange {
    filename: Str,
    start: WirePosition,
}

#[derive(Deserialize)]
struct WirePosition {
    line: usize,
}

#[derive(Deserialize)]
struct WireSnippet {
    context: Option<String>,
}

impl ApplyEvents {
    /// Of several runs in one log, the last that tried to apply counts. None if the text has no event.
    pub fn read(text: &str) -> Option<ApplyEvents> {
        let mut runs: Vec<ApplyEvents> = Vec::new();
        let mut rest = text;
        // A CI system may put the time before each event, and `jq` may spread one over many lines.
        while let Some(start) = rest.find('{') {
            let mut stream = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<WireEvent>();
            let Some(Ok(event)) = stream.next() else {
                rest = &rest[start + 1..];
                continue;
            };
            rest = &rest[start + stream.byte_offset()..];
            let is_start = event.kind == "version" && event.ui.is_some();
            if is_start
                || runs.is_empty() && (event.hook.is_some() || event.diagnostic.is_some() || event.changes.is_some())
            {
                runs.push(ApplyEvents::default());
            }
            if let Some(run) = runs.last_mut() {
                run.add(event);
            }
        }
        let has_applied = |run: &ApplyEvents| {
            run.end == EventsEnd::Succeeded || run.steps.keys().any(|it| it.resource.mode == Mode::Managed)
        };
        let last = runs.iter().rposition(has_applied).or(runs.len().checked_sub(1))?;
        Some(runs.swap_remove(last))
    }

    fn add(&mut self, event: WireEvent) -> Option<()> {
        if let Some(diagnostic) = event.diagnostic.filter(|one| one.severity == "error") {
            self.end = EventsEnd::Failed;
            let is_about = |kind: &&str| diagnostic.summary.ends_with(&format!(" {kind} failed"));
            self.errors.push(ApplyError {
                condition: ["precondition", "postcondition"].into_iter().find(is_about),
                instance: diagnostic.address.and_then(|address| Some(Instance::parse(&address)?.0)),
                block: diagnostic.snippet.and_then(|snippet| block(&snippet.context?)),
                location: diagnostic.range.map(|range| Location { file: range.filename, line: range.start.line }),
            });
        }
        if event.changes.is_some_and(|summary| summary.operation != "plan") && self.errors.is_empty() {
            self.end = EventsEnd::Succeeded;
        }
        let hook = event.hook.filter(|hook| ["create", "update", "delete", "read"].contains(&&*hook.action))?;
        let stage = event.kind.strip_prefix("apply_")?;
        let step = self.steps.entry(Instance::parse(&hook.resource.addr)?.0).or_default();
        let operations = match stage {
            "complete" => &mut step.completed,
            "errored" => &mut step.errored,
            _ => &mut step.started,
        };
        *if hook.action == "delete" { &mut operations.delete } else { &mut operations.write } = true;
        Some(())
    }
}

/// From `resource "a" "b"`.
fn block(context: &str) -> Option<ResourceName> {
    let words: Vec<&str> = context.split(' ').map(|word| word.trim_matches('"')).collect();
    let [kind @ ("resource" | "data"), type_name, name] = words[..] else { return None };
    let mode = if kind == "data" { Mode::Data } else { Mode::Managed };
    (is_identifier(type_name) && is_identifier(name)).then(|| ResourceName {
        mode,
        type_name: type_name.into(),
        name: name.into(),
    })
}

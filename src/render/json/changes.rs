//! The entries for changes, outputs and provider actions.

use std::io;

use schemars::JsonSchema;
use serde::Serialize;

use super::causes::JsonCause;
use super::differences::{Differing, JsonDifferences};
use super::edits::JsonBlame;
use super::for_rules::JsonObjectValues;
use super::long_lists::LongLists;
use super::recent::RecentParts;
use super::writer;
use crate::base::address::Mode;
use crate::base::value::ChangeId;
use crate::explain::forecast::Forecast;
use crate::input::plan::{Action, ActionReason, Owner};
use crate::redact::{Label, Path, Redacted};
use crate::report::{Change, Invocation, Report};

/// Terraform may add to these and to the actions, so the schema has them as examples. A query may name no others.
const REASONS: [&str; 16] = [
    "replace_because_cannot_update",
    "replace_because_tainted",
    "replace_by_request",
    "replace_by_triggers",
    "delete_because_no_resource_config",
    "delete_because_no_module",
    "delete_because_wrong_repetition",
    "delete_because_count_index",
    "delete_because_each_key",
    "delete_because_no_move_target",
    "delete_because_enabled_false",
    "read_because_config_unknown",
    "read_because_dependency_pending",
    "read_because_check_nested",
    "forgot_because_lifecycle_destroy_in_config",
    "forgot_because_lifecycle_destroy_in_state",
];

/// A planned change, one that is deferred, or one that was made outside Terraform.
#[derive(Serialize, JsonSchema)]
pub struct JsonChange<'a> {
    /// Unique together with `deposed`.
    address: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'a Label>,
    /// For an action that is not recognized, the plan's `actions`, joined by commas.
    #[schemars(extend("examples" = ["create", "update", "delete", "replace", "read", "forget", "no-op"]))]
    action: &'a str,
    #[schemars(extend("items" = { "type": "string", "examples": ["create", "update", "delete", "read", "forget", "no-op"] }))]
    actions: Vec<&'a str>,
    /// The plan's `action_reason`.
    #[schemars(extend("examples" = REASONS))]
    reason: Option<&'a str>,
    #[schemars(extend("enum" = ["managed", "data", "ephemeral"]))]
    mode: &'static str,
    r#type: &'a Label,
    name: &'a Label,
    module: Option<&'a Label>,
    provider: &'a Label,
    previous_address: Option<&'a Label>,
    importing: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    import_id: Option<&'a Label>,
    /// For drift: true if it may have affected this plan, or the plan undoes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    relevant: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deferred_reason: Option<&'a Label>,
    replace_paths: &'a [Path],
    #[serde(skip_serializing_if = "Option::is_none")]
    forecast: Option<&'a Forecast>,
    #[serde(skip_serializing_if = "Option::is_none")]
    needless: Option<JsonNeedless>,
    #[serde(flatten)]
    causes: Option<JsonCause<'a>>,
    #[serde(flatten)]
    blame: Option<JsonBlame<'a>>,
    differences: JsonDifferences<'a>,
    #[serde(flatten)]
    #[schemars(skip)]
    values: Option<JsonObjectValues<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct JsonNeedless {
    certain: bool,
}

impl<'a> JsonChange<'a> {
    pub fn planned(report: &'a Report, id: ChangeId, lists: &'a LongLists) -> Self {
        JsonChange {
            causes: report.explained.then(|| JsonCause::new(&report.causes, id, lists)),
            blame: report.blame.as_ref().map(|blame| JsonBlame::new(blame, Owner::Change(id))),
            forecast: report.forecasts.changes.get(&id),
            needless: report.forecasts.needless.get(&id).map(|certain| JsonNeedless { certain: *certain }),
            ..JsonChange::new(report, report.change(id))
        }
    }

    pub fn drifted(report: &'a Report, change: &'a Change, is_relevant: bool) -> Self {
        JsonChange { relevant: Some(is_relevant), ..JsonChange::new(report, change) }
    }

    pub fn deferred(report: &'a Report, change: &'a Change, reason: &'a Label) -> Self {
        JsonChange { deferred_reason: Some(reason), ..JsonChange::new(report, change) }
    }

    /// Adds the text that serializing it gives, and is faster.
    pub fn append(mut self, recent: &mut RecentParts, text: &mut Vec<u8>) -> io::Result<()> {
        const END: &[u8] = b"]}";
        let of = std::mem::replace(&mut self.differences.of, Differing::Nothing);
        writer::append(&self, text)?;
        // The differences are the last field.
        text.truncate(text.len() - END.len());
        JsonDifferences { of, ..self.differences }.append(recent, text)?;
        text.extend_from_slice(END);
        Ok(())
    }

    /// With all the old and new values of `change`, if they are `wanted`.
    pub fn with_values(self, report: &'a Report, change: &'a Change, wanted: bool) -> Self {
        JsonChange { values: wanted.then(|| JsonObjectValues::new(report, change)), ..self }
    }

    fn new(report: &'a Report, change: &'a Change) -> Self {
        JsonChange {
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
            differences: JsonDifferences { report, of: Differing::Change(change) },
            values: None,
        }
    }
}

/// An output of the root module that changes.
#[derive(Serialize, JsonSchema)]
pub struct JsonOutput<'a> {
    /// `output.NAME`.
    address: String,
    name: &'a Label,
    #[schemars(extend("examples" = ["create", "update", "delete", "no-op"]))]
    action: &'a str,
    #[serde(flatten)]
    blame: Option<JsonBlame<'a>>,
    differences: JsonDifferences<'a>,
}

impl<'a> JsonOutput<'a> {
    pub fn new(report: &'a Report, position: usize) -> Self {
        let output = &report.outputs[position];
        JsonOutput {
            address: output.address(),
            name: &output.name,
            action: action_name(&output.action),
            blame: report.blame.as_ref().map(|blame| JsonBlame::new(blame, Owner::Output(position))),
            differences: JsonDifferences { report, of: Differing::Output(output) },
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct JsonInvocation<'a> {
    address: &'a Label,
    r#type: &'a Label,
    name: &'a Label,
    triggered_by: Option<&'a Label>,
    event: Option<&'a Label>,
    deferred_reason: Option<&'a Label>,
    config: &'a Redacted,
}

impl<'a> JsonInvocation<'a> {
    pub fn new(invocation: &'a Invocation) -> Self {
        JsonInvocation {
            address: &invocation.address,
            r#type: &invocation.type_name,
            name: &invocation.name,
            triggered_by: invocation.trigger.as_ref().map(|(address, _)| address),
            event: invocation.trigger.as_ref().map(|(_, event)| event),
            deferred_reason: invocation.deferred.as_ref(),
            config: &invocation.config,
        }
    }
}

fn action_name(action: &Action) -> &str {
    if action.replaces() { "replace" } else { action.steps() }
}

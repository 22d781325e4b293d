//! The parts of plan JSON that we read, as they stand in the file. Every field is optional and may
//! be null, since edited plans circulate and each version has its own set.
//!
//! One thread reads these (`scan.rs`). What makes up most of a plan stays text here, so that several threads can then parse it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::unparsed::Unparsed;
use crate::base::address::Str;
use crate::base::value::{SharedKey, Value};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WirePlan<'a> {
    pub format_version: Value,
    pub terraform_version: Option<Str>,
    pub timestamp: Value,
    pub errored: Option<bool>,
    pub complete: Option<bool>,
    pub applyable: Option<bool>,
    pub variables: Value,
    pub planned_values: Option<PlannedValues>,
    /// Whether it has that list. [`PlanScan`](super::scan::PlanScan) hands on what is in it.
    pub resource_changes: bool,
    #[serde(borrow)]
    pub resource_drift: Option<Vec<WireResourceChange<'a>>>,
    pub deferred_changes: Option<Vec<WireDeferredChange<'a>>>,
    pub output_changes: Option<BTreeMap<Str, WireChange<'a>>>,
    pub action_invocations: Option<Vec<WireInvocation<'a>>>,
    pub deferred_action_invocations: Option<Vec<DeferredInvocation<'a>>>,
    pub prior_state: Option<WireState<'a>>,
    pub configuration: Value,
    pub relevant_attributes: Option<Unparsed<'a>>,
    pub checks: Value,
}

#[derive(Deserialize)]
pub struct PlannedValues {
    pub root_module: Option<BTreeMap<String, IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireResourceChange<'a> {
    pub address: Option<Str>,
    pub module_address: Option<SharedKey>,
    pub mode: Option<SharedKey>,
    #[serde(rename = "type")]
    pub type_name: Option<SharedKey>,
    pub name: Option<SharedKey>,
    pub index: Value,
    pub provider_name: Option<SharedKey>,
    pub deposed: Option<Str>,
    pub previous_address: Option<Str>,
    pub action_reason: Option<SharedKey>,
    #[serde(borrow)]
    pub change: Option<WireChange<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireChange<'a> {
    pub actions: Option<Vec<SharedKey>>,
    pub before: Option<Unparsed<'a>>,
    pub after: Option<Unparsed<'a>>,
    #[serde(borrow)]
    pub after_unknown: Option<Unparsed<'a>>,
    pub before_sensitive: Option<Unparsed<'a>>,
    pub after_sensitive: Option<Unparsed<'a>>,
    pub before_identity: Value,
    pub replace_paths: Value,
    pub importing: Value,
    pub generated_config: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireDeferredChange<'a> {
    pub reason: Option<Str>,
    #[serde(borrow)]
    pub resource_change: WireResourceChange<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireInvocation<'a> {
    pub address: Option<Str>,
    #[serde(rename = "type")]
    pub type_name: Option<Str>,
    pub name: Option<Str>,
    pub config_values: Value,
    #[serde(borrow)]
    pub config_unknown: Option<Unparsed<'a>>,
    pub config_sensitive: Option<Unparsed<'a>>,
    pub lifecycle_action_trigger: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DeferredInvocation<'a> {
    pub reason: Option<Str>,
    #[serde(borrow)]
    pub action_invocation: WireInvocation<'a>,
}

#[derive(Deserialize)]
pub struct WireState<'a> {
    #[serde(borrow)]
    pub values: Option<StateValues<'a>>,
}

#[derive(Deserialize)]
pub struct StateValues<'a> {
    #[serde(borrow)]
    pub root_module: Option<StateModule<'a>>,
}

#[derive(Deserialize)]
pub struct StateModule<'a> {
    pub address: Option<String>,
    #[serde(borrow)]
    pub resources: Option<Vec<WireStateResource<'a>>>,
    pub child_modules: Option<Vec<StateModule<'a>>>,
}

/// Most of these repeat a change's `before`, so the values stay unparsed until they are wanted.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireStateResource<'a> {
    pub mode: Option<SharedKey>,
    #[serde(rename = "type")]
    pub type_name: Option<SharedKey>,
    pub name: Option<SharedKey>,
    pub index: Value,
    pub deposed_key: Option<IgnoredAny>,
    pub tainted: Option<bool>,
    #[serde(borrow)]
    pub values: Option<Unparsed<'a>>,
    pub sensitive_values: Option<Unparsed<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireVersion {
    pub format_version: Value,
}

//! The output of `terraform show -json` without a plan file.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::address::{Instance, Str};
use crate::base::threads;
use crate::base::value::{Mark, Value};
use crate::input::plan::{Masks, Unparsed, checks, marked_state};

#[derive(Default)]
pub struct NewState {
    /// With the marks that the state gives them.
    pub objects: HashMap<Instance, Value>,
    pub deposed: HashMap<Instance, BTreeMap<Str, Value>>,
    pub tainted: HashSet<Instance>,
    pub outputs: BTreeMap<Str, Value>,
    /// The addresses whose precondition or postcondition failed. A `check` block only warns, and is left out.
    pub failed_conditions: Vec<Str>,
}

/// Why a text is no state. It quotes nothing, since a parser's message can hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum StateFault {
    #[error("is a plan")]
    Plan,
    #[error("is a state file as Terraform stores it")]
    Stored,
    #[error("is cut short")]
    Truncated,
    #[error("is no state")]
    Other,
}

#[derive(Deserialize)]
struct ShownState<'a> {
    format_version: Option<IgnoredAny>,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<IgnoredAny>,
    provider_schemas: Option<IgnoredAny>,
    lineage: Option<IgnoredAny>,
    #[serde(default)]
    checks: Value,
    #[serde(borrow)]
    values: Option<ShownValues<'a>>,
}

#[derive(Default, Deserialize)]
struct ShownValues<'a> {
    #[serde(default)]
    outputs: Value,
    #[serde(borrow)]
    root_module: Option<ShownModule<'a>>,
}

#[derive(Deserialize)]
struct ShownModule<'a> {
    #[serde(borrow)]
    resources: Option<Vec<ShownResource<'a>>>,
    child_modules: Option<Vec<ShownModule<'a>>>,
}

#[derive(Deserialize)]
struct ShownResource<'a> {
    address: Str,
    deposed_key: Option<Str>,
    tainted: Option<bool>,
    #[serde(borrow)]
    values: Option<Unparsed<'a>>,
    sensitive_values: Option<Unparsed<'a>>,
}

impl NewState {
    /// The lines that a CI system's wrapper puts around the JSON are passed over.
    pub fn decode(text: &str) -> Result<NewState, StateFault> {
        let before: usize =
            text.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('{')).map(str::len).sum();
        let first = serde_json::Deserializer::from_str(&text[before..]).into_iter::<ShownState>().next();
        let shown = first
            .ok_or(StateFault::Other)?
            .map_err(|error| if error.is_eof() { StateFault::Truncated } else { StateFault::Other })?;
        match shown {
            _ if shown.planned_values.is_some() || shown.resource_changes.is_some() => return Err(StateFault::Plan),
            _ if shown.lineage.is_some() => return Err(StateFault::Stored),
            _ if shown.format_version.is_none() || shown.provider_schemas.is_some() => return Err(StateFault::Other),
            _ => {}
        }
        let ShownValues { outputs, root_module } = shown.values.unwrap_or_default();
        let output = |(name, one): &(Str, Value)| {
            let is_sensitive = matches!(one.get("sensitive"), Some(Value::Bool(true)));
            (name.clone(), one.field("value").clone().marked(is_sensitive.then_some(Mark::Sensitive)))
        };
        let mut state = NewState { outputs: outputs.entries().iter().map(output).collect(), ..NewState::default() };
        let results = shown.checks.items().iter().flat_map(checks);
        let failed = results.filter(|one| one.kind != "check" && matches!(&*one.status, "fail" | "error"));
        state.failed_conditions = failed.map(|one| one.address).collect();
        let (mut modules, mut resources) = (Vec::from_iter(root_module), Vec::new());
        while let Some(module) = modules.pop() {
            modules.extend(module.child_modules.into_iter().flatten());
            resources.extend(module.resources.into_iter().flatten());
        }
        let objects = threads::in_parts(resources.len(), |part| {
            let mut masks = Masks::default();
            resources[part].iter().map(|resource| resource.decode(&mut masks)).collect()
        });
        state.objects.reserve(resources.len());
        for (resource, object) in resources.into_iter().zip(threads::joined(objects)) {
            let (instance, values) = object.ok_or(StateFault::Other)?;
            if let Some(key) = resource.deposed_key {
                state.deposed.entry(instance).or_default().insert(key, values);
                continue;
            }
            if resource.tainted == Some(true) {
                state.tainted.insert(instance.clone());
            }
            state.objects.insert(instance, values);
        }
        Ok(state)
    }
}

impl<'a> ShownResource<'a> {
    fn decode(&self, masks: &mut Masks<'a>) -> Option<(Instance, Value)> {
        let (instance, _) = Instance::parse(&self.address)?;
        let values = self.values.map_or(Some(Value::NULL), |values| Value::from_json(values.get()))?;
        let marked = marked_state(&instance.resource, &values, self.sensitive_values.map(Unparsed::get), masks);
        Some((instance, marked))
    }
}

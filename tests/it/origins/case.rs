//! What a recorded case proves about its unknown values, by what came of them in the apply.
//!
//! Identifiers made during the apply are unique, so one inside a value shows where that value came
//! from. The schema shows which attributes only the provider can set.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const IDENTIFIERS: [&str; 5] = ["id", "arn", "hex", "result", "dns_name"];

/// Keys and positions, as in the JSON report.
pub type Steps = [Value];

pub enum Truth {
    Provider,
    /// The configuration writes the value at this much of the path. Sets reorder, so each counts as one value.
    Written(usize),
    /// The provider or the configuration may set it.
    Either(usize),
}

pub struct Case {
    pub dir: PathBuf,
    pub plan: Value,
    schemas: Value,
    applied: BTreeMap<String, Value>,
    /// It left a deposed object behind.
    apply_failed: bool,
    /// The paths of the unknown values, by address.
    pub unknown: BTreeMap<String, Vec<Vec<Value>>>,
    /// Each identifier that the apply made, and the resources that have it as theirs.
    identifiers: BTreeMap<String, BTreeSet<String>>,
}

impl Case {
    pub fn read(dir: &Path) -> Case {
        let json = |name| fs::read(dir.join(name)).map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap());
        let (plan, state) = (json("plan.json"), json("applied.json"));
        let mut applied = BTreeMap::new();
        add_resources(&state["values"]["root_module"], &mut applied);
        applied.extend(outputs(&state["values"]["outputs"]).map(|(address, one)| (address, one["value"].clone())));
        let resources = current(&plan).map(|one| (text(&one["address"]).to_owned(), &one["change"]));
        let changes = resources.chain(outputs(&plan["output_changes"]));
        let unknown = changes.map(|(address, change)| (address, marked_paths(&change["after_unknown"]))).collect();
        let identifiers = made_identifiers(&plan, &applied);
        let apply_failed = state.to_string().contains("\"deposed_key\"");
        Case { dir: dir.into(), plan, schemas: json("schemas.json"), applied, apply_failed, unknown, identifiers }
    }

    pub fn name(&self) -> &str {
        self.dir.file_name().unwrap().to_str().unwrap()
    }

    /// The rows of a file of labels, if the case has it.
    pub fn labels(&self, file: &str) -> Vec<Vec<String>> {
        let table = fs::read_to_string(self.dir.join(file)).unwrap_or_default();
        table.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
    }

    pub fn applied(&self, address: &str, path: &Steps) -> Option<&Value> {
        at(self.applied.get(address)?, path)
    }

    /// Whether the apply left a value as it was. None if there was none, or the apply did not get that far.
    pub fn stays(&self, address: &str, path: &Steps) -> Option<bool> {
        let (change, is_exact) = self.change(address)?;
        let (old, new) = (at(&change["before"], path).filter(|old| !old.is_null())?, self.applied(address, path)?);
        let is_respelled = || is_empty(old) && is_empty(new) || respelled(old, false) == respelled(new, false);
        Some(old == new || !is_exact && is_respelled())
    }

    /// The same for all the attributes of a resource that `is_set` accepts.
    pub fn arguments_stay(&self, address: &str, is_set: impl Fn(&str) -> bool) -> Option<bool> {
        let (change, _) = self.change(address)?;
        let stays = |(name, new): (&String, &Value)| {
            let is_computed = matches!(self.truth(address, &[name.as_str().into()]), Truth::Provider);
            let stays = self.stays(address, &[name.as_str().into()]);
            // moto ignores some arguments, so an edit that the plan shows counts without the apply.
            let (old, planned) = (&change["before"][name], &change["after"][name]);
            let is_edited =
                planned.is_string() && !is_empty(planned) && respelled(old, false) != respelled(planned, false);
            !is_edited && (is_computed || !is_set(name) || stays.unwrap_or_else(|| is_empty(new) && old.is_null()))
        };
        Some(self.applied.get(address)?.as_object()?.iter().all(stays))
    }

    /// With whether its values are stored exactly as they are written.
    fn change(&self, address: &str) -> Option<(&Value, bool)> {
        match address.strip_prefix("output.") {
            _ if self.apply_failed => None,
            Some(name) => Some((self.plan["output_changes"].get(name)?, true)),
            None => current(&self.plan)
                .find(|one| one["address"] == address)
                .map(|one| (&one["change"], one["type"] == "terraform_data")),
        }
    }

    pub fn was_unknown(&self, address: &str, path: &Steps) -> bool {
        self.unknown.get(address).into_iter().flatten().any(|one| one.starts_with(path) || path.starts_with(one))
    }

    pub fn identifiers_in(&self, address: &str, path: &Steps) -> BTreeSet<&String> {
        let value = self.applied(address, path).map(Value::to_string).unwrap_or_default();
        self.identifiers.keys().filter(|one| value.contains(*one)).collect()
    }

    /// Leaves out an identifier that only echoes the resource's own.
    pub fn inherited_in(&self, address: &str, path: &Steps) -> BTreeSet<&String> {
        let mut found = self.identifiers_in(address, path);
        found.retain(|one| self.identifiers[*one].iter().any(|holder| holder != address));
        found
    }

    pub fn truth(&self, address: &str, path: &Steps) -> Truth {
        let Some(resource) = current(&self.plan).find(|one| one["address"] == address) else {
            return Truth::Written(path.len());
        };
        let group = if resource["mode"] == "managed" { "resource_schemas" } else { "data_source_schemas" };
        let provider = &self.schemas["provider_schemas"][text(&resource["provider_name"])];
        let (attribute, set_depth) = locate(&provider[group][text(&resource["type"])]["block"], path);
        let depth = set_depth.unwrap_or(path.len());
        match (attribute["computed"] == true, attribute["optional"] == true) {
            _ if attribute.is_null() => Truth::Either(depth),
            (true, false) => Truth::Provider,
            (true, true) => Truth::Either(depth),
            (false, _) => Truth::Written(depth),
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn at<'a>(value: &'a Value, path: &Steps) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, step| match step.as_u64() {
        Some(index) => value.get(index as usize),
        None => value.get(text(step)),
    })
}

fn is_empty(value: &Value) -> bool {
    [Value::Null, "".into(), json!([]), json!({})].contains(value)
}

/// Providers rewrite JSON and store nothing as an empty value. In a policy, order has no meaning.
fn respelled(value: &Value, in_policy: bool) -> Value {
    match value {
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
            serde_json::from_str(text).map_or_else(|_| value.clone(), |parsed| respelled(&parsed, false))
        }
        Value::Object(entries) => {
            let kept = entries.iter().filter(|(_, one)| !is_empty(one));
            kept.map(|(key, one)| (key.clone(), respelled(one, in_policy || key == "Statement"))).collect()
        }
        Value::Array(members) => {
            let mut members: Vec<Value> = members.iter().map(|one| respelled(one, in_policy)).collect();
            if in_policy {
                members.sort_by_key(Value::to_string);
            }
            if in_policy && members.len() == 1 { members.remove(0) } else { members.into() }
        }
        _ => value.clone(),
    }
}

/// The resource changes, without those of deposed objects.
fn current(plan: &Value) -> impl Iterator<Item = &Value> {
    items(&plan["resource_changes"]).iter().filter(|one| one["deposed"].is_null())
}

fn outputs(by_name: &Value) -> impl Iterator<Item = (String, &Value)> {
    by_name.as_object().into_iter().flatten().map(|(name, one)| (format!("output.{name}"), one))
}

fn add_resources(module: &Value, found: &mut BTreeMap<String, Value>) {
    let resources = items(&module["resources"]).iter().filter(|one| one["deposed_key"].is_null());
    found.extend(resources.map(|one| (text(&one["address"]).to_owned(), one["values"].clone())));
    items(&module["child_modules"]).iter().for_each(|child| add_resources(child, found));
}

fn marked_paths(mask: &Value) -> Vec<Vec<Value>> {
    let children: Vec<(Value, &Value)> = match mask {
        Value::Bool(true) => return vec![Vec::new()],
        Value::Object(entries) => entries.iter().map(|(key, child)| (key.as_str().into(), child)).collect(),
        _ => items(mask).iter().enumerate().map(|(index, child)| (index.into(), child)).collect(),
    };
    let below = |(step, child): (Value, _)| {
        marked_paths(child).into_iter().map(move |path| [vec![step.clone()], path].concat())
    };
    children.into_iter().flat_map(below).collect()
}

fn made_identifiers(plan: &Value, applied: &BTreeMap<String, Value>) -> BTreeMap<String, BTreeSet<String>> {
    let plan_text = plan.to_string();
    let mut holders: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for resource in current(plan).filter(|one| one["mode"] == "managed") {
        let address = text(&resource["address"]);
        let unknown = IDENTIFIERS.iter().filter(|name| resource["change"]["after_unknown"][name] == true);
        let made = unknown.filter_map(|name| applied.get(address)?[name].as_str());
        for one in made.filter(|one| one.len() >= 8 && !plan_text.contains(one)) {
            holders.entry(one.into()).or_default().insert(address.into());
        }
    }
    // An ARN that contains an id adds nothing to it.
    let all: Vec<String> = holders.keys().cloned().collect();
    holders.retain(|one, _| !all.iter().any(|other| other != one && one.contains(other)));
    holders
}

/// The schema of the attribute at `path` (null for a block), and the depth of the outermost set on the way.
fn locate<'a>(mut block: &'a Value, path: &Steps) -> (&'a Value, Option<usize>) {
    let (mut depth, mut set_depth) = (0, None);
    while let Some(name) = path.get(depth).map(text) {
        depth += 1;
        let attribute = &block["attributes"][name];
        let nested = block["block_types"].get(name).or(attribute.get("nested_type"));
        let Some(nested) = nested.filter(|_| depth < path.len()) else {
            return (attribute, set_depth.or_else(|| Some(depth + first_set(&attribute["type"], &path[depth..])?)));
        };
        set_depth = set_depth.or((nested["nesting_mode"] == "set").then_some(depth));
        depth += usize::from(matches!(text(&nested["nesting_mode"]), "list" | "set" | "map"));
        block = nested.get("block").unwrap_or(nested);
    }
    (&Value::Null, set_depth)
}

fn first_set(kind: &Value, path: &Steps) -> Option<usize> {
    let (step, rest) = path.split_first()?;
    match kind[0].as_str()? {
        "set" => Some(0),
        "object" => Some(1 + first_set(&kind[1][text(step)], rest)?),
        _ => Some(1 + first_set(&kind[1], rest)?),
    }
}

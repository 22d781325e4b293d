//! Finds the plans in a text, and names what it is if there are none.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::error::InputFault;
use crate::input::plan::{self, DecodeError, Plan};

/// How the lines start that GitHub Actions, Azure Pipelines and shell tracing put around output.
const WRAPPER_PREFIXES: [&str; 4] = ["[command]", "::", "##[", "+ "];

/// Only in what `terraform plan` or `terraform show` prints for people.
const PLAN_PHRASES: [&str; 6] = [
    "will perform the following actions",
    "No changes.",
    "Plan: ",
    "Changes to Outputs:",
    " will be created",
    " will be updated",
];

/// JSON that people mistake for a plan, by its top-level keys. The first match counts.
const OTHER_JSON: [(&[&str], &str); 8] = [
    (&["@level"], "the event stream of `terraform plan -json`, which holds no values"),
    (&["serial", "lineage"], "a state file"),
    (&["provider_schemas"], "the output of `terraform providers schema -json`, which belongs after --schemas"),
    (&["valid", "diagnostics"], "the output of `terraform validate -json`"),
    (&["root_module"], "a configuration, as `tofu show -json -config` prints it"),
    (&["changes", "unknowns"], "the output of tfplan-explain"),
    (&["format_version", "values"], STATE),
    (&["resource"], "a configuration file in JSON syntax"),
];
const STATE: &str = "a state, which `terraform show -json` prints when it is given no plan file";
const UNKNOWN_JSON: &str = "JSON with neither `planned_values` nor `resource_changes`";

/// A top-level key of a plan, or of what Terraform writes in the place of one. JSON without any is noise, such as a log
/// line. JSON with one is never skipped: a stack whose plan is missing must not pass a gate unseen.
const PLAN_KEYS: [&str; 6] =
    ["format_version", "planned_values", "resource_changes", "lineage", "encrypted_data", "remote_plan_format"];

type Keys = BTreeMap<String, IgnoredAny>;

pub struct Documents {
    /// At least one.
    pub plans: Vec<Plan>,
    /// The first line that was passed over and is no wrapper's.
    pub stray_line: Option<usize>,
    /// The length of the text.
    pub bytes: usize,
}

/// With `keeps_text`, each plan has its own part of the text.
pub fn decode(text: &str, keeps_text: bool) -> Result<Documents, InputFault> {
    let decode = |json: &str| plan::decode(json).map(|plan| Plan { text: keeps_text.then(|| json.into()), ..plan });
    // Most inputs are one plan, which need not be scanned for its end first.
    if text.starts_with('{')
        && let Ok(plan) = decode(text)
    {
        return Ok(Documents { plans: vec![plan], stray_line: None, bytes: text.len() });
    }
    let mut found = Documents { plans: Vec::new(), stray_line: None, bytes: text.len() };
    // What the skipped parts were, for the error if there is no plan.
    let (mut has_text, mut known_json) = (false, None);
    let mut rest = text;
    loop {
        // Files that were joined with `cat` each keep their byte order mark.
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let before = &text[..text.len() - rest.len()];
        let (part, after) = rest.split_at(if rest.starts_with('{') { json_length(rest) } else { line_length(rest) });
        rest = after;
        if part.is_empty() {
            break;
        } else if WRAPPER_PREFIXES.iter().any(|prefix| part.starts_with(prefix)) {
            continue;
        } else if !part.starts_with('{') {
            has_text = true;
        } else if is_noise(part) {
            known_json = known_json.or_else(|| Some((other_json(part)?, before)));
        } else {
            match decode(part) {
                Ok(plan) => found.plans.push(plan),
                // Text for people may show JSON of its own.
                Err(_) if found.plans.is_empty() && has_text && is_plan_text(before) => return Err(no_json(text)),
                Err(error) => return Err(fault(error, part, before)),
            }
            continue;
        }
        if holds_plan(part) {
            return Err(InputFault::Embedded(line_after(before)));
        }
        if holds_plan_in_other_encoding(part) {
            return Err(InputFault::MixedEncodings(line_after(before)));
        }
        found.stray_line.get_or_insert_with(|| line_after(before));
    }
    match known_json {
        _ if !found.plans.is_empty() => Ok(found),
        Some((fault, before)) if !(has_text && is_plan_text(before)) => Err(fault),
        _ if has_text => Err(no_json(text)),
        _ if found.stray_line.is_some() => Err(InputFault::Other(UNKNOWN_JSON)),
        _ => Err(InputFault::Empty),
    }
}

fn is_noise(json: &str) -> bool {
    serde_json::from_str::<Keys>(json).is_ok_and(|keys| !PLAN_KEYS.iter().any(|key| keys.contains_key(*key)))
}

/// Whether a plan's key is in it, also within a JSON string, as when a logger has wrapped the plan.
fn holds_plan(noise: &str) -> bool {
    ["\"resource_changes", "\"planned_values"].iter().any(|key| {
        noise.match_indices(key).any(|(at, _)| noise[at + key.len()..].trim_start_matches('\\').starts_with('"'))
    })
}

/// If `cat` joins a plan in UTF-8 and one in UTF-16, the second reads as noise. It must not pass a gate unseen.
fn holds_plan_in_other_encoding(noise: &str) -> bool {
    [u16::to_le_bytes, u16::to_be_bytes].into_iter().any(|to_bytes| {
        let bytes = noise.encode_utf16().flat_map(to_bytes).filter(|byte| *byte != 0);
        holds_plan(&String::from_iter(bytes.map(char::from)))
    })
}

/// The length of the JSON that `text` starts with, or of all of it if that is not valid.
fn json_length(text: &str) -> usize {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    if let Some(Ok(_)) = stream.next() { stream.byte_offset() } else { text.len() }
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn line_after(before: &str) -> usize {
    before.matches('\n').count() + 1
}

fn fault(error: DecodeError, document: &str, before: &str) -> InputFault {
    let skipped = line_after(before) - 1;
    match error {
        DecodeError::Truncated => InputFault::Truncated,
        DecodeError::Syntax { .. } if is_cut_off(document) => InputFault::Truncated,
        DecodeError::Syntax { line, column } => InputFault::Syntax { line: line + skipped, column },
        DecodeError::Malformed { line, column } => InputFault::Malformed { line: line + skipped, column },
        DecodeError::TooDeep => InputFault::TooDeep,
        DecodeError::UnknownFormat(major) => InputFault::UnknownFormat(major),
        DecodeError::NotAPlan => other_json(document).unwrap_or(InputFault::Other(UNKNOWN_JSON)),
    }
}

/// Whether it is one line that ends early. A line end after a cut within a string reads as bad syntax.
fn is_cut_off(document: &str) -> bool {
    let ends_early = |line: &str| serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof());
    let mut lines = document.lines();
    // So does a cut within a number such as `1.5`, until a digit completes it.
    lines.next().is_some_and(|line| ends_early(line) || ends_early(&format!("{line}0")))
        && lines.all(|line| line.is_empty() || WRAPPER_PREFIXES.iter().any(|prefix| line.starts_with(prefix)))
}

/// What JSON that is no plan is, if that can be told.
fn other_json(document: &str) -> Option<InputFault> {
    let keys: Keys = serde_json::from_str(document).unwrap_or_default();
    let has = |key: &&str| keys.contains_key(*key);
    Some(match OTHER_JSON.iter().find(|(telling, _)| telling.iter().all(has)) {
        Some((_, name)) => InputFault::Other(name),
        None if has(&"encrypted_data") => InputFault::Encrypted,
        None if has(&"remote_plan_format") => InputFault::CloudPlan,
        None if has(&"format_version") && keys.len() == 1 => InputFault::Other(STATE),
        None if is_outputs(document) => InputFault::Other("the output of `terraform output -json`"),
        None => return None,
    })
}

fn is_outputs(document: &str) -> bool {
    let outputs: BTreeMap<String, Keys> = serde_json::from_str(document).unwrap_or_default();
    outputs.values().next().is_some_and(|output| output.contains_key("sensitive") && output.contains_key("value"))
}

fn is_plan_text(text: &str) -> bool {
    PLAN_PHRASES.iter().any(|phrase| text.contains(phrase))
}

fn no_json(text: &str) -> InputFault {
    InputFault::Other(if is_plan_text(text) {
        "a plan as text for people to read"
    } else if text.contains("Error: ") {
        "an error message from the command before this one"
    } else {
        "text of some other kind"
    })
}

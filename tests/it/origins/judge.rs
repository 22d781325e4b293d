//! Holds a JSON report against what its case proves.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::case::{Case, Steps, Truth, items, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The sources of a value that inherits an identifier.
    Reference,
    Provider,
    Preview,
    /// A preview whose holes show what they are expected to be.
    Expected,
    /// The forecast of a value that the configuration writes, and that had a value.
    Forecast,
    /// The forecast of a value that the provider sets, or of a whole change.
    OtherForecast,
    /// A row of `expect.tsv`.
    Label,
    /// A row of `causes.tsv`.
    Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Exact,
    /// Every true source is named, but among others or only as a whole resource.
    Loose,
    Unresolved,
    /// It was called likely, and did not come true.
    Missed,
    Wrong,
}

/// For each subject and verdict, what was so judged.
#[derive(Default)]
pub struct Tally(pub BTreeMap<(Subject, Verdict), Vec<String>>);

impl Tally {
    pub fn add(&mut self, case: &Case, report: &Value) {
        let mut note = |subject, verdict, address: &str, path: &Steps| {
            let place = format!("{}: {}", case.name(), spell(address, path));
            self.0.entry((subject, verdict)).or_default().push(place);
        };
        for (address, paths) in &case.unknown {
            let mut units: Vec<(&Steps, Vec<&Value>)> = Vec::new();
            for path in paths {
                let claim = claim(report, address, path);
                let (depth, is_written) = match case.truth(address, path) {
                    Truth::Provider => {
                        note(Subject::Provider, judge_provider(claim), address, path);
                        (path.len(), false)
                    }
                    Truth::Written(depth) => (depth, true),
                    Truth::Either(depth) => (depth, claim["kind"] == "reference" && claim["certain"] == true),
                };
                match units.iter_mut().find(|(unit, _)| **unit == path[..depth]) {
                    Some((_, claims)) => claims.push(claim),
                    None if is_written => units.push((&path[..depth], vec![claim])),
                    None => {}
                }
                let applied = case.applied(address, path).filter(|_| depth == path.len());
                if let Some((preview, applied)) = claim.get("preview").zip(applied) {
                    let verdict = if fits(preview, applied) { Verdict::Exact } else { Verdict::Wrong };
                    note(Subject::Preview, verdict, address, path);
                }
                if let Some((expected, applied)) = claim.get("expected").zip(applied) {
                    note(Subject::Expected, prediction(fits(&expected["preview"], applied), expected), address, path);
                }
                if let Some(stays) = case.stays(address, path).filter(|_| depth == path.len()) {
                    match claim["kind"] == "provider" {
                        true if claim["forecast"].is_null() => {}
                        true => note(Subject::OtherForecast, judge_forecast(claim, stays), address, path),
                        false => note(Subject::Forecast, judge_forecast(claim, stays), address, path),
                    }
                }
            }
            for (unit, claims) in units.iter().filter(|(unit, _)| !case.inherited_in(address, unit).is_empty()) {
                note(Subject::Reference, judge_sources(case, address, unit, claims), address, unit);
            }
        }
        for change in items(&report["changes"]).iter().filter(|one| !one["forecast"].is_null()) {
            let address = text(&change["address"]);
            let is_set = |name: &str| claim(report, address, &[name.into()])["kind"] != "provider";
            if let Some(stays) = case.arguments_stay(address, is_set) {
                note(Subject::OtherForecast, judge_forecast(change, stays), address, &[]);
            }
        }
        for row in case.labels("expect.tsv") {
            let path: Vec<Value> = serde_json::from_str(&row[1]).unwrap();
            note(Subject::Label, judge_label(&row[2], claim(report, &row[0], &path)), &row[0], &path);
        }
    }

    /// Root causes need the source, so they are judged apart.
    pub fn add_causes(&mut self, case: &Case, report: &Value) {
        for row in case.labels("causes.tsv") {
            let change =
                items(&report["changes"]).iter().find(|one| one["address"] == row[0] && one["deposed"].is_null());
            let roots = change.map(|one| items(&one["root_causes"]).iter().map(text).collect::<BTreeSet<_>>());
            let verdict = if roots == Some(row[1].split(' ').collect()) { Verdict::Exact } else { Verdict::Wrong };
            self.0.entry((Subject::Cause, verdict)).or_default().push(format!("{}: {}", case.name(), row[0]));
        }
    }

    pub fn count(&self, subject: Subject, verdict: Verdict) -> usize {
        self.0.get(&(subject, verdict)).map_or(0, Vec::len)
    }

    pub fn percent_exact(&self, subject: Subject) -> usize {
        let all: usize = self.0.iter().filter(|((one, _), _)| *one == subject).map(|(_, places)| places.len()).sum();
        100 * self.count(subject, Verdict::Exact) / all
    }

    /// The values whose sources were not found.
    pub fn untraced(&self) -> Vec<String> {
        self.all(Verdict::Unresolved).into_iter().filter(|one| !one.starts_with("Forecast")).collect()
    }

    /// Everything that got this verdict.
    pub fn all(&self, verdict: Verdict) -> Vec<String> {
        let groups = self.0.iter().filter(|((_, one), _)| *one == verdict);
        groups.flat_map(|((subject, _), places)| places.iter().map(move |one| format!("{subject:?} {one}"))).collect()
    }
}

/// The report's entry for an unknown value, or null. A secret key in its path is masked.
pub fn claim<'a>(report: &'a Value, address: &str, path: &Steps) -> &'a Value {
    let is_at = |one: &Steps| {
        one.len() == path.len() && one.iter().zip(path).all(|(a, b)| a == b || text(a).contains("(sensitive value)"))
    };
    let mut own = items(&report["unknowns"]).iter().filter(|one| one["address"] == address && one["deposed"].is_null());
    own.find(|one| is_at(items(&one["path"]))).unwrap_or(&Value::Null)
}

pub fn sources(claim: &Value) -> impl Iterator<Item = (&str, &Steps)> {
    items(&claim["sources"]).iter().map(|source| (text(&source["address"]), items(&source["path"])))
}

fn judge_provider(claim: &Value) -> Verdict {
    match text(&claim["kind"]) {
        "provider" => Verdict::Exact,
        "unresolved" => Verdict::Unresolved,
        _ => Verdict::Wrong,
    }
}

fn judge_forecast(claim: &Value, stays: bool) -> Verdict {
    let forecast = &claim["forecast"];
    if forecast.is_null() {
        Verdict::Unresolved
    } else {
        prediction((forecast["outcome"] == "same") == stays, forecast)
    }
}

fn prediction(came_true: bool, prediction: &Value) -> Verdict {
    match came_true {
        true => Verdict::Exact,
        false if prediction["certain"] == true => Verdict::Wrong,
        false => Verdict::Missed,
    }
}

fn judge_sources(case: &Case, address: &str, unit: &Steps, claims: &[&Value]) -> Verdict {
    let wanted = case.inherited_in(address, unit);
    let named: Vec<_> = claims.iter().flat_map(|claim| sources(claim)).collect();
    let brought: BTreeSet<_> = named.iter().flat_map(|(source, path)| case.identifiers_in(source, path)).collect();
    let is_precise = named.iter().all(|(source, path)| !path.is_empty() && case.was_unknown(source, path));
    match () {
        _ if claims.iter().any(|claim| claim["kind"] == "unresolved") => Verdict::Unresolved,
        _ if !wanted.is_subset(&brought) => Verdict::Wrong,
        _ if is_precise && wanted == brought => Verdict::Exact,
        _ => Verdict::Loose,
    }
}

fn judge_label(label: &str, claim: &Value) -> Verdict {
    let wanted: BTreeSet<String> = label.split(' ').map(|one| spell(one, &[])).collect();
    let named: BTreeSet<String> = sources(claim).map(|(address, path)| spell(address, path)).collect();
    let is_covered = |one: &String| named.iter().any(|name| one.starts_with(name) || name.starts_with(one));
    match (label, text(&claim["kind"])) {
        (_, "unresolved") => Verdict::Unresolved,
        ("provider", "provider") => Verdict::Exact,
        ("provider", _) if claim["certain"] == false => Verdict::Loose,
        _ if wanted == named => Verdict::Exact,
        _ if wanted.iter().all(is_covered) => Verdict::Loose,
        _ => Verdict::Wrong,
    }
}

/// Writes keys as attributes, so that both spellings compare equal.
fn spell(address: &str, path: &Steps) -> String {
    let steps = path.iter().map(|step| step.as_str().map_or_else(|| format!("[{step}]"), |key| format!(".{key}")));
    address.replace("[\"", ".").replace("\"]", "") + &steps.collect::<String>()
}

/// Whether `value` is one that the preview allows.
pub fn fits(preview: &Value, value: &Value) -> bool {
    let (tag, body) = preview.as_object().and_then(|node| node.iter().next()).unwrap();
    let nodes = items(body);
    match (tag.as_str(), value) {
        ("unknown", _) if let Some(content) = body.get("base64") => {
            let bytes = value.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
            bytes.and_then(|bytes| String::from_utf8(bytes).ok()).is_some_and(|text| fits(content, &text.into()))
        }
        ("unknown", _) if let Some(arguments) = body.get("arguments") => holds(arguments, value),
        ("unknown" | "sensitive", _) => true,
        ("known", _) => body == value,
        ("template", Value::String(text)) => {
            let parts = nodes.iter().map(|part| part["known"].as_str().map_or(".*".into(), regex::escape));
            regex::Regex::new(&format!("(?s)^{}$", parts.collect::<String>())).unwrap().is_match(text)
        }
        ("json", Value::String(text)) => serde_json::from_str(text).is_ok_and(|parsed| fits(body, &parsed)),
        ("list", Value::Array(members)) => {
            nodes.len() == members.len() && nodes.iter().zip(members).all(|(node, member)| fits(node, member))
        }
        ("set", _) => {
            // A policy writes a set of one as a bare string.
            let members = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            nodes.iter().all(|node| members.iter().any(|member| fits(node, member)))
                && members.iter().all(|member| nodes.iter().any(|node| fits(node, member)))
        }
        ("object", Value::Object(entries)) => {
            body.as_object().unwrap().keys().eq(entries.keys())
                && entries.iter().all(|(key, one)| fits(&body[key], one))
        }
        _ => false,
    }
}

/// The same for the arguments of a block, which the provider completes and converts to its own types.
fn holds(arguments: &Value, value: &Value) -> bool {
    let (tag, body) = arguments.as_object().and_then(|node| node.iter().next()).unwrap();
    let known = |value: &Value| json!({ "known": value });
    let is_among = |node: &Value| items(value).iter().any(|member| holds(node, member));
    match (tag.as_str(), body) {
        ("object", Value::Object(nodes)) => nodes.iter().all(|(key, node)| holds(node, &value[key])),
        ("list" | "set", Value::Array(nodes)) => value.is_array() && nodes.iter().all(is_among),
        ("known", Value::Null) => true,
        ("known", Value::Object(entries)) => entries.iter().all(|(key, one)| holds(&known(one), &value[key])),
        ("known", Value::Array(members)) => members.iter().map(known).all(|node| is_among(&node)),
        ("known", _) => body.to_string().trim_matches('"') == value.to_string().trim_matches('"'),
        _ => fits(arguments, value),
    }
}

//! The rules of docs/architecture.md that a search can check.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// Each file of the product by its path below `src/`, without its comments and tests.
fn code() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let file = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).ok()?.to_str()?.strip_suffix(".rs")?.replace('\\', "/");
        let text = std::fs::read_to_string(&path).ok()?;
        let lines = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let text = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        (!name.contains("tests") && !name.ends_with("samples")).then_some((name, text))
    };
    files.filter_map(file).collect()
}

#[test]
fn only_providers_names_a_cloud() {
    let cloud = Regex::new(r"\b(aws|google|azurerm|kubernetes|helm)_[a-z]|tags_all|effective_labels|\barn\b").unwrap();
    for (name, text) in code().iter().filter(|(name, _)| !name.starts_with("providers/")) {
        assert_eq!(cloud.find(text).map(|found| found.as_str()), None, "{name}");
    }
}

#[test]
fn only_the_edge_touches_the_system() {
    let system = Regex::new(r"\b(fs|process|env|net::Tcp\w+)::[a-zA-Z{]|ureq::").unwrap();
    let is_edge = |name: &str| ["cli/", "forge/", "main"].iter().any(|edge| name.starts_with(edge));
    for (name, text) in code().iter().filter(|(name, _)| !is_edge(name)) {
        assert_eq!(system.find(text).map(|found| found.as_str()), None, "{name}");
    }
}

/// The table lists modules so that each uses only earlier ones.
#[test]
fn modules_use_what_the_table_says_and_form_no_circle() {
    let (import, group) = (Regex::new(r"crate::(\w+)").unwrap(), Regex::new(r"use crate::\{([^;]*)\};").unwrap());
    let mut used: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (name, text) in code().iter().filter(|(name, _)| !matches!(name.as_str(), "lib" | "main")) {
        let module = name.split('/').next().unwrap();
        let names = import.captures_iter(text).chain(group.captures_iter(text)).map(|found| found.get(1).unwrap());
        let names = names.flat_map(|names| names.as_str().split(", ")).filter(|other| *other != module);
        used.entry(module.into()).or_default().extend(names.map(String::from));
    }
    let row = Regex::new(r"(?m)^\| `(\w+)/?` \|[^|]*\|([^|]*)\|$").unwrap();
    let mut earlier = BTreeSet::new();
    for row in row.captures_iter(include_str!("../../docs/architecture.md")) {
        let listed: BTreeSet<String> = row[2].split('`').skip(1).step_by(2).map(String::from).collect();
        assert_eq!(Some(&listed), used.get(&row[1]), "{}", &row[1]);
        assert!(listed.is_subset(&earlier), "{} uses a later module", &row[1]);
        earlier.insert(row[1].to_owned());
    }
    assert!(earlier.iter().eq(used.keys()), "{used:#?}");
}

/// Only `redact` makes a `Label`, so text cannot reach a view without passing it.
#[test]
fn no_type_of_a_report_holds_plain_text() {
    let field = Regex::new(r"(?m)^    (pub \w+: |[A-Z]\w*(\(| \{ )|    \w+: ).*,$").unwrap();
    let plain = Regex::new(r"\b(String|Str|Step|Instance)\b|[ <(\[](Value|Location|Missing|Notice)[>,;)]").unwrap();
    let declaration = Regex::new(r"(?ms)^pub (struct|enum) (\w+)[^\n]*\{$.*?^\}").unwrap();
    let is_of_report =
        |name: &str| name.ends_with("/model") || ["report/change", "causes/note", "trace/origin"].contains(&name);
    for (name, text) in code().iter().filter(|(name, _)| is_of_report(name)) {
        // `Needs` is on its way to a report, and its text is redacted there.
        for found in declaration.captures_iter(text).filter(|found| &found[2] != "Needs") {
            let lines = field.find_iter(&found[0]).map(|line| line.as_str());
            assert_eq!(lines.filter(|line| plain.is_match(line)).collect::<Vec<_>>(), [""; 0], "{name}: {}", &found[2]);
        }
    }
}

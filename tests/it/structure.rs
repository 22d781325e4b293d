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
    for (name, text) in code().iter().filter(|(name, _)| !name.starts_with("base/providers/")) {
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

/// A module is a row of the table: `cli`, or `base/value` within a folder that only groups others.
#[test]
fn each_module_uses_only_those_above_it_in_the_table() {
    let row = Regex::new(r"(?m)^\| `([a-z_/]+?)/?` \|").unwrap();
    let table = include_str!("../../docs/architecture.md").split("\n## ").next().unwrap();
    let order: Vec<String> = row.captures_iter(table).map(|row| row[1].to_owned() + "/").collect();
    let position = |path: &str| {
        let rows = order.iter().enumerate().filter(|(_, row)| format!("{path}/").starts_with(*row));
        rows.max_by_key(|(_, row)| row.len()).map(|(at, _)| at)
    };
    let import = Regex::new(r"crate::(\w+(::[a-z]\w*)?)").unwrap();
    for (name, text) in code().iter().filter(|(_, text)| import.is_match(text)) {
        let own = position(name).unwrap_or_else(|| panic!("{name} is not in the table"));
        for used in import.captures_iter(text).map(|found| found[1].replace("::", "/")) {
            assert!(position(&used).is_some_and(|at| at <= own), "{name} uses {used}");
        }
    }
}

/// The paths in the `use` statements of a file, each with whether it only passes the item on.
fn imports(text: &str) -> Vec<(Vec<&str>, bool)> {
    let statement = Regex::new(r"(?m)^(pub\S* )?use ([\w:]+)(?:\{([^;]*)\})?").unwrap();
    let mut all = Vec::new();
    for found in statement.captures_iter(text) {
        let start = found.get(2).unwrap().as_str();
        for item in found.get(3).map_or("", |items| items.as_str()).split(',') {
            let path = start.split("::").chain(item.trim().split("::")).filter(|name| !matches!(*name, "" | "self"));
            all.push((path.collect(), found.get(1).is_some()));
        }
    }
    all
}

/// The module that declares what `path` names in the module `from`.
fn declaring_module(modules: &BTreeMap<String, Vec<(Vec<&str>, bool)>>, from: &str, path: &[&str]) -> String {
    let mut module: Vec<&str> = from.split('/').collect();
    for name in path {
        match *name {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            _ if modules.contains_key(&[&module[..], &[name]].concat().join("/")) => module.push(name),
            _ => {
                let module = module.join("/");
                let mut passed_on = modules.get(&module).into_iter().flatten().map(|(path, _)| path);
                return match passed_on.find(|other| other.last() == Some(name) && other[..] != *path) {
                    Some(other) => declaring_module(modules, &module, other),
                    None => module,
                };
            }
        }
    }
    module.join("/")
}

#[test]
fn only_what_is_recursive_by_nature_imports_in_a_circle() {
    let code = code();
    let modules = code.iter().map(|(name, text)| (name.trim_end_matches("/mod").to_owned(), imports(text))).collect();
    let modules: &BTreeMap<_, _> = &modules;
    let mut graph = petgraph::Graph::<&str, ()>::new();
    let nodes: BTreeMap<&String, _> = modules.keys().map(|name| (name, graph.add_node(name))).collect();
    for (name, paths) in modules {
        for (path, _) in paths.iter().filter(|(_, is_passed_on)| !is_passed_on) {
            if let Some(used) = nodes.get(&declaring_module(modules, name, path)) {
                graph.add_edge(nodes[name], *used, ());
            }
        }
    }
    let circles = petgraph::algo::tarjan_scc(&graph).into_iter().filter(|files| files.len() > 1);
    let first_files: BTreeSet<&str> = circles.filter_map(|files| files.iter().map(|file| graph[*file]).min()).collect();
    let recursive = [
        "base/value/collection",       // A collection holds secrets, and a secret holds collections.
        "base/value/formula",          // A hole has a formula, and a formula has holes.
        "eval/terragrunt/config",      // A file calls functions, which read other files.
        "input/config/hcl/expression", // An expression holds templates, and a template holds expressions.
    ];
    assert_eq!(first_files, recursive.into());
}

#[test]
fn each_type_has_a_name_of_its_own() {
    let declaration = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut files = BTreeMap::new();
    for (name, text) in code() {
        for found in declaration.captures_iter(&text) {
            assert_eq!(files.insert(found[1].to_owned(), name.clone()), None, "{} is also in {name}", &found[1]);
        }
    }
}

#[test]
fn nothing_is_known_by_its_address_in_memory_and_nothing_changes_a_report() {
    let forbidden = Regex::new(r"\*const |ptr::from_ref|element_offset|&mut \[?Report\b").unwrap();
    // The evaluator's cache of expressions is keyed by their addresses.
    for (name, text) in code().into_iter().filter(|(name, _)| name != "eval/evaluator") {
        assert_eq!(forbidden.find(&text).map(|found| found.as_str()), None, "{name}");
    }
}

/// Only `redact` makes a `Label`, so text cannot reach a view without passing it.
#[test]
fn no_type_of_a_report_holds_plain_text() {
    let field = Regex::new(r"(?m)^    (pub \w+: |[A-Z]\w*(\(| \{ )|    \w+: ).*,$").unwrap();
    let plain = Regex::new(r"\b(String|Str|Step|Instance)\b|[ <(\[](Value|Location|Missing|Notice)[>,;)]").unwrap();
    let declaration = Regex::new(r"(?ms)^pub (struct|enum) (\w+)[^\n]*\{$.*?^\}").unwrap();
    let is_of_report = |name: &str| {
        name.ends_with("/model")
            || ["report/change", "report/finding", "explain/causes/note", "explain/trace/origin"].contains(&name)
    };
    for (name, text) in code().iter().filter(|(name, _)| is_of_report(name)) {
        // `Needs` is on its way to a report, and its text is redacted there.
        for found in declaration.captures_iter(text).filter(|found| &found[2] != "Needs") {
            let lines = field.find_iter(&found[0]).map(|line| line.as_str());
            assert_eq!(lines.filter(|line| plain.is_match(line)).collect::<Vec<_>>(), [""; 0], "{name}: {}", &found[2]);
        }
    }
}

//! Faults that took a plan of a particular shape or size to show.

use serde_json::{Value, json};

use crate::{explain, outcome};

/// What the binary prints for this plan beside this `main.tf`.
fn run(plan: &Value, source: &str, arguments: &[&str]) -> (String, String) {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("main.tf"), source).unwrap();
    outcome(explain().current_dir(dir.path()).args(arguments).write_stdin(plan.to_string()), 0)
}

fn plan(changes: Vec<Value>, resources: Vec<Value>) -> Value {
    json!({ "resource_changes": changes, "configuration": { "root_module": { "resources": resources } } })
}

fn create(address: &str, after: Value, unknown: Value, sensitive: Value) -> Value {
    let change =
        json!({ "actions": ["create"], "after": after, "after_unknown": unknown, "after_sensitive": sensitive });
    json!({ "address": address, "change": change })
}

fn declared(address: &str, argument: &str, references: &[&str]) -> Value {
    json!({ "address": address, "expressions": { argument: { "references": references } } })
}

#[test]
fn a_short_secret_is_followed_through_a_long_chain() {
    let mut source = "resource \"terraform_data\" \"r0\" { input = sensitive(\"sesame\") }\n".to_owned();
    let mut changes = vec![create(
        "terraform_data.r0",
        json!({ "input": "sesame", "output": "sesame" }),
        json!({}),
        json!({ "input": true }),
    )];
    let mut resources = vec![declared("terraform_data.r0", "input", &[])];
    let mut previous = "terraform_data.r0".to_owned();
    for link in 1..30 {
        let (address, reference) = (format!("t.r{link}"), format!("{previous}.output"));
        source += &format!("resource \"t\" \"r{link}\" {{ output = lower({reference}) }}\n");
        changes.push(create(&address, json!({ "output": "sesame" }), json!({}), json!({})));
        resources.push(declared(&address, "output", &[&reference, &previous]));
        previous = address;
    }
    let (text, notices) = run(&plan(changes, resources), &source, &[]);
    assert!(!text.contains("sesame") && text.contains("t.r29") && notices.is_empty(), "{text}{notices}");
}

#[test]
fn a_list_nested_deep_is_compared_with_the_plan_once() {
    let nested = |leaf: &str| format!("{}\"{leaf}\"{}", "[".repeat(40), "]".repeat(40));
    let after: Value = serde_json::from_str(&nested("planned")).unwrap();
    let changes = vec![create("t.a", json!({ "list": after }), json!({}), json!({}))];
    let source = format!("locals {{ list = {} }}\nresource \"t\" \"a\" {{ list = local.list }}\n", nested("edited"));
    let (_, notices) = run(&plan(changes, vec![declared("t.a", "list", &["local.list"])]), &source, &[]);
    assert!(notices.contains("Some locals"), "{notices}");
}

#[test]
fn a_sensitive_unknown_without_an_argument_may_be_a_dynamic_block() {
    let changes = vec![create("t.a", json!({}), json!({ "rule": true }), json!({ "rule": true }))];
    let (json, _) = run(&plan(changes, vec![json!({ "address": "t.a" })]), "", &["--no-source", "--format", "json"]);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["unknowns"][0]["certain"], false);
}

#[test]
fn a_plan_that_takes_several_threads_keeps_its_order_and_its_sources() {
    const COUNT: usize = 1500;
    let instances = |name, unknown: Value| {
        (0..COUNT).map(move |at| create(&format!("t.{name}[{at}]"), json!({}), unknown.clone(), json!({})))
    };
    let changes = instances("a", json!({ "id": true })).chain(instances("b", json!({ "input": true }))).collect();
    let mut resources = vec![json!({ "address": "t.a" }), declared("t.b", "input", &["t.a", "count.index"])];
    resources.iter_mut().for_each(|resource| resource["count_expression"] = json!({ "constant_value": COUNT }));
    let source = format!(
        "resource \"t\" \"a\" {{ count = {COUNT} }}\nresource \"t\" \"b\" {{\ncount = {COUNT}\ninput = t.a[count.index].id\n}}\n"
    );
    let (text, _) = run(&plan(changes, resources), &source, &[]);
    let sources: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("From: ")?.1)).collect();
    assert_eq!(sources, (0..COUNT).map(|at| format!("t.a[{at}].id")).collect::<Vec<_>>());
}

#[test]
fn the_plan_is_not_overwritten_and_a_gate_on_a_word_that_never_occurs_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::copy(crate::testdata("two-resources/plan.json"), dir.path().join("plan.json")).unwrap();
    let refusal = |arguments: &[&str]| outcome(explain().current_dir(dir.path()).args(arguments), 2).1;
    assert!(refusal(&["plan.json", "-o", "./plan.json"]).contains("--output names a plan"));
    assert!(refusal(&["why", "terraform_data.two", "plan.json", "-o", "plan.json"]).contains("--output names a plan"));
    assert!(refusal(&["plan.json", "--fail-if", "$.changes[?@.action == 'destroy']"]).contains("Write 'delete'"));
}

#[test]
fn why_does_not_take_a_stopped_trace_for_the_end_of_the_chain() {
    let changes = vec![create("t.a", json!({}), json!({ "input": true }), json!({}))];
    let (text, _) =
        run(&plan(changes, vec![declared("t.a", "input", &["local.x"])]), "", &["why", "t.a.input", "--no-source"]);
    assert!(text.contains("Upstream: not traced."), "{text}");
}

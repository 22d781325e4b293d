//! The JSON view.

use insta::assert_snapshot;
use jsonpath_rust::JsonPath;
use serde_json::{Value, json};

use crate::diff::{edited, plan_of};
use crate::{explained, stdout};

fn report(case: &str) -> Value {
    serde_json::from_str(&explained(case, &["--format", "json"])).unwrap()
}

/// One line for each match of a query.
fn lines(report: &Value, query: &str) -> String {
    report.query(query).unwrap().into_iter().map(|found| format!("{found}\n")).collect()
}

#[test]
fn a_whole_report() {
    assert_snapshot!(serde_json::to_string_pretty(&report("two-resources")).unwrap());
}

#[test]
fn each_kind_of_preview() {
    let reports = ["preview-diffs", "preview-blocks"].map(report);
    let previewed =
        reports.iter().flat_map(|one| one.query("$.unknowns[?@.preview && @.kind == 'reference']").unwrap());
    assert_snapshot!(previewed.map(|one| format!("{} {}\n", one["address"], one["preview"])).collect::<String>());
}

#[test]
fn differences_descend_into_json_and_previews() {
    let query = "$.changes[?@.address == 'aws_iam_role_policy.telemetry'].differences[?@.preview == true]";
    assert_snapshot!(lines(&report("aws-day-two"), query));
}

#[test]
fn a_query_finds_the_policy_that_gains_a_wildcard() {
    let query = "$.changes[?@.differences[?@.key == 'Action' && search(@.after, '[*]')]].address";
    assert_eq!(lines(&report("aws-day-two"), query), "\"aws_iam_role_policy.telemetry\"\n");
    assert_eq!(lines(&report("aws-deferred-policy"), query), "");
}

#[test]
fn every_action_is_named() {
    let report = report("every-action");
    let fields =
        ["address", "deposed", "action", "actions", "reason", "previous_address", "importing", "replace_paths"];
    let line = |change: &Value| format!("{}\n", Value::from_iter(fields.map(|field| change[field].clone())));
    assert_snapshot!(report["changes"].as_array().unwrap().iter().map(line).collect::<String>());
}

#[test]
fn a_failed_plan_says_so() {
    let report = report("errored-plan");
    assert_eq!(report["errored"], true);
    assert_eq!(
        lines(&report, "$.checks[?@.status == 'fail' && @.kind == 'resource'].problems[*]"),
        "\"At least 3 replicas are needed.\"\n"
    );
}

#[test]
fn numbers_and_escaped_text_survive() {
    let after: Value =
        serde_json::from_str(r###"{"n": 123456789012345678901234567890.5, "s": "##vso[a] \u202e \udb40\udc41"}"###)
            .unwrap();
    let text = edited(&plan_of(json!({"actions": ["create"], "after": after})), &["--format", "json"]);
    assert!(text.is_ascii() && !text.contains("##vso["));
    let report: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(report.query("$.changes[0].differences[*].after").unwrap(), [&after["n"], &after["s"]]);
}

#[test]
fn several_plans_are_a_line_each() {
    let text = stdout(&["--no-source", "--format", "json", "two-resources/plan.json", "no-changes/plan.json"]);
    let added = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["summary"]["add"].clone());
    assert_eq!(added.collect::<Vec<_>>(), [2, 0]);
}

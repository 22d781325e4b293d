//! Side effects and failures, against real applies and the plans that came after them.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::{explain, outcome, stdout, testdata};

fn run(case: &str, arguments: &[&str]) -> String {
    let (plan, source) = (format!("outcomes/{case}/plan.json"), format!("outcomes/{case}/plan.tfplan"));
    stdout(&[&[&plan, "--source", &source], arguments].concat())
}

fn addresses(items: &Value, is_wanted: impl Fn(&Value) -> bool) -> BTreeSet<&str> {
    items
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| is_wanted(item))
        .filter_map(|item| item["address"].as_str())
        .collect()
}

fn read(case: &str, file: &str) -> Value {
    serde_json::from_slice(&fs::read(testdata(&format!("outcomes/{case}/{file}"))).unwrap()).unwrap()
}

fn findings(case: &str) -> Value {
    serde_json::from_str::<Value>(&run(case, &["--format", "json"])).unwrap()["findings"].take()
}

#[test]
fn the_side_effects_are_what_the_next_plan_found_deleted_or_altered() {
    for case in ["aws-side-effects", "servers-side-effects", "remedies"] {
        let (findings, outcome) = (findings(case), read(case, "outcome.json"));
        let harmed = addresses(&outcome["next"], |change| !change["drift"].is_null());
        assert_eq!(addresses(&findings, |finding| finding["kind"] == "side_effect"), harmed, "{case}");
        let failures = addresses(&findings, |it| it["kind"] == "apply_failure" && it["certain"] == true);
        assert_eq!(failures, BTreeSet::new(), "{case}");
    }
}

#[test]
fn each_remedy_keeps_its_object() {
    let outcome = read("remedies", "outcome.json");
    assert_eq!(addresses(&outcome["next"], |_| true), BTreeSet::from(["postgresql_schema.without_remedy"]));
}

#[test]
fn each_step_that_failed_is_foreseen() {
    for case in ["aws-apply-fails", "servers-apply-fails"] {
        let (findings, outcome) = (findings(case), read(case, "outcome.json"));
        let foreseen = addresses(&findings, |finding| finding["kind"] == "apply_failure");
        // Of two new objects with one name, either may lose. The template of `decrypt` is not in the binary plan.
        let is_foreseeable =
            |step: &Value| !["fraud", "decrypt"].iter().any(|it| step["address"].to_string().contains(it));
        let failed = addresses(&outcome["failed"], is_foreseeable);
        assert!(failed.len() > 8 && failed.is_subset(&foreseen), "{case}: {:?}", &failed - &foreseen);
        // Terraform's error for a condition has no address.
        let unnamed = outcome["failed"].as_array().unwrap().iter().filter(|step| step["address"].is_null()).count();
        assert!(foreseen.len() <= failed.len() + unnamed + 1, "{case}: {:?}", &foreseen - &failed);
    }
}

#[test]
fn every_view_and_why_tell_of_a_lost_object_and_the_gates_trip() {
    let case = "servers-side-effects";
    for format in ["text", "markdown", "html"] {
        let summary = run(case, &["--summary", "--format", format]);
        assert!(summary.contains("vault_kv_secret.webhook") && !summary.contains("CANARY"), "{format}");
    }
    let plan = format!("outcomes/{case}/plan.json");
    let why = |address| stdout(&["why", address, &plan]);
    assert!(why("vault_mount.crm").split("Downstream").nth(1).unwrap().contains("vault_kv_secret.webhook"));
    assert!(why("vault_kv_secret.webhook").contains("is deleted with vault_mount.crm"));
    let (_, errors) = outcome(explain().args([&plan, "--fail-on", "side-effect"]), 3);
    assert!(errors.contains("--fail-on side-effect"), "{errors}");
    outcome(explain().args([&plan, "--fail-on", "apply-failure"]), 0);
    outcome(explain().args(["outcomes/servers-apply-fails/plan.json", "--fail-on", "apply-failure"]), 3);
}

#[test]
fn a_parent_in_one_stack_takes_a_child_in_another_along() {
    let (plan, directory) = (read("aws-side-effects", "plan.json"), tempfile::tempdir().unwrap());
    for (stack, address) in
        [("storage", "aws_ecr_repository.api"), ("policies", r#"aws_ecr_lifecycle_policy.keep_ten["api"]"#)]
    {
        let mut part = plan.clone();
        // The role shows the account.
        let is_kept = |change: &Value| change["address"] == address || change["address"] == "aws_iam_role.reports";
        part["resource_changes"].as_array_mut().unwrap().retain(is_kept);
        fs::create_dir(directory.path().join(stack)).unwrap();
        fs::write(directory.path().join(stack).join("plan.json"), part.to_string()).unwrap();
    }
    let run = stdout(&[directory.path().to_str().unwrap(), "--format", "json"]);
    let effects = run.lines().map(|line| {
        let plan: Value = serde_json::from_str(line).unwrap();
        let effect = plan["findings"].as_array().unwrap().iter().find(|it| it["kind"] == "side_effect").unwrap();
        (effect["stack"].clone(), effect["cause"]["stack"].clone())
    });
    assert_eq!(effects.collect::<Vec<_>>(), [(json!(null), json!("storage")), (json!("policies"), json!(null))]);
}

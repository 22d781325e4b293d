//! `--mask` also hides the names of files and stacks.

use serde_json::Value;

use super::{VIEWS, assert_no_leak};
use crate::{explain, outcome, stdout};

const RUN: [&str; 5] =
    ["terragrunt-run/plans", "--source", "terragrunt-run/config/live", "--run-report", "terragrunt-run/report.json"];

#[test]
fn no_view_and_no_message_names_a_masked_stack_or_file() {
    let names = ["hub", "broken", "main.tf"].map(String::from);
    // The review page has a script and a style of its own, in which a short word may stand by chance.
    let views = VIEWS.iter().filter(|view| !view.contains(&"html"));
    for view in views {
        assert_no_leak(
            &[&RUN[..], view, &["--mask", r"hub|broken|main\.tf", "--fail-on", "stale-input"]].concat(),
            3,
            &names,
        );
    }
    let why = ["why", "main.tf:3", "two-resources/plan.json", "--source", "two-resources/config", "--mask", "main"];
    let output = explain().args(why).output().unwrap();
    assert!(!String::from_utf8([output.stdout, output.stderr].concat()).unwrap().contains("main"));
}

#[test]
fn an_error_does_not_name_a_masked_file() {
    let (_, stderr) = outcome(explain().args(["CANARY/plan.json", "--mask", "CANARY"]), 1);
    assert!(stderr.starts_with("error: (sensitive value)/plan.json cannot be read"), "{stderr}");
}

#[test]
fn stacks_whose_names_are_masked_stay_apart() {
    let text = stdout(&[&RUN[..], &["--mask", "^(hub|zones)$", "--format", "json"]].concat());
    let reports: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let zones = reports.iter().find(|report| report["label"] == "(sensitive value) #2").unwrap();
    assert_eq!(zones["stale_inputs"][0]["upstream"], "(sensitive value) #1");
}

//! Values and conditions that pass the plan and are refused by the apply.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{cases, recorded_plan, stdout, testdata};

const CASE: &str = "invalid-values";

fn run(case: &str, format: &str) -> String {
    stdout(&[&format!("{case}/plan.json"), "--source", &format!("{case}/plan.tfplan"), "--format", format])
}

fn failures(case: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(&run(case, "json")).unwrap();
    report["findings"].as_array().unwrap().iter().filter(|one| one["kind"] == "apply_failure").cloned().collect()
}

fn address(item: &Value) -> String {
    item["address"].as_str().unwrap().into()
}

/// The addresses in the state after the apply. None if the case was not applied.
fn applied(case: &str) -> Option<BTreeSet<String>> {
    fn within(module: &Value) -> Vec<String> {
        let list = |name| module[name].as_array().into_iter().flatten();
        list("resources").map(address).chain(list("child_modules").flat_map(within)).collect()
    }
    let state: Value = serde_json::from_slice(&std::fs::read(testdata(case).join("applied.json")).ok()?).unwrap();
    Some(within(&state["values"]["root_module"]).into_iter().collect())
}

#[test]
fn exactly_the_steps_that_failed_are_certain_to_fail() {
    let (plan, made) = (recorded_plan(CASE), applied(CASE).unwrap());
    let planned: BTreeSet<String> = plan["resource_changes"].as_array().unwrap().iter().map(address).collect();
    let mut failed = &planned - &made;
    // A postcondition fails after its object is made.
    failed.insert(r#"terraform_data.host["bad"]"#.into());
    let claims = failures(CASE);
    assert_eq!(claims.iter().map(address).collect::<BTreeSet<_>>(), failed);
    assert!(claims.iter().all(|claim| claim["certain"] == true));
    let texts: Vec<String> =
        claims.iter().map(|it| format!("{}: {}", address(it), it["text"].as_str().unwrap())).collect();
    insta::assert_snapshot!(texts.join("\n"));
}

#[test]
fn no_view_shows_a_secret_its_length_or_a_conditions_message() {
    for format in ["text", "markdown", "html", "json"] {
        let view = run(CASE, format);
        assert!(view.contains("since a secret goes into it"), "{format}");
        for hidden in ["CANARY", "71 characters", "Hosts are in"] {
            assert!(!view.contains(hidden), "{format} shows {hidden}");
        }
    }
}

#[test]
fn no_object_that_an_apply_made_is_said_to_be_refused() {
    let mut checked = 0;
    for case in cases().iter().filter(|case| *case != CASE && testdata(case).join("plan.tfplan").exists()) {
        let Some(made) = applied(case) else { continue };
        let plan = recorded_plan(case);
        let changes = plan["resource_changes"].as_array().into_iter().flatten();
        let created: BTreeSet<String> =
            changes.filter(|it| it["change"]["actions"][0] == "create").map(address).collect();
        // An apply that failed may have left an old object at its address.
        let has_succeeded = created.is_subset(&made) && !testdata(case).join("outcome.json").exists();
        for claim in failures(case) {
            let is_of_a_value =
                claim["text"].as_str().is_some_and(|text| text.contains(": its ") || text.contains(": it needs "));
            assert!(!(has_succeeded && is_of_a_value), "{case}: {claim}");
        }
        checked += 1;
    }
    assert!(checked > 30, "only {checked} cases were checked");
}

//! Which keys of a sensitive document are named.

use serde_json::{Value, json};

use super::{PLANTED, VIEWS, assert_no_leak};
use crate::{explain, explained, outcome, recorded_plan};

const CASE: &str = "faults/old-secret-as-key";

fn changed_keys(report: &str, address: &str) -> Value {
    let report: Value = serde_json::from_str(report).unwrap();
    let change = report["changes"].as_array().unwrap().iter().find(|change| change["address"] == address).unwrap();
    change["differences"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|one| one.get("changed_keys").filter(|it| !it.is_null()))
        .unwrap()
        .clone()
}

#[test]
fn no_view_shows_the_old_value_of_a_secret_that_was_a_key() {
    let [plan, config] = ["plan.json", "config"].map(|name| format!("{CASE}/{name}"));
    for source in [&["--no-source"][..], &["--source", &config]] {
        for view in VIEWS.iter().chain([&&["why", "null_resource.map"][..]]) {
            assert_no_leak(&[*view, source, &[plan.as_str()]].concat(), 0, &PLANTED.map(String::from));
        }
    }
}

#[test]
fn a_key_that_a_secret_set_had_is_masked_after_the_set_is_emptied() {
    let mut plan = recorded_plan(CASE);
    plan["variables"]["callers"]["value"] = json!([]);
    let changes = plan["resource_changes"].as_array_mut().unwrap();
    changes.retain(|change| change["address"] == "null_resource.document");
    changes[0]["change"]["before"]["triggers"]["config"] = r#"{"default":"deny","canary-banana":"allow"}"#.into();
    changes[0]["change"]["after"]["triggers"]["config"] = r#"{"default":"deny"}"#.into();
    let (text, _) = outcome(explain().arg("--no-source").write_stdin(plan.to_string()), 0);
    assert!(text.contains("# removes (sensitive value)") && !text.contains("canary"), "{text}");
}

#[test]
fn the_plain_keys_that_change_are_named_and_no_others() {
    let expected = json!({
        "changed": ["env.ZONE.value", "ports"],
        "added": ["env.NEW_FLAG.name", "env.NEW_FLAG.value"],
        "removed": ["env.OLD_FLAG.name", "env.OLD_FLAG.value"],
    });
    assert_eq!(changed_keys(&explained(CASE, &["--format", "json"]), "terraform_data.plain"), expected);
}

#[test]
fn a_list_of_one_equals_its_member_only_in_a_policy() {
    let mut plan = recorded_plan(CASE);
    let change = plan["resource_changes"].as_array_mut().unwrap().last_mut().unwrap();
    for (side, action) in [("before", json!("s3:Get")), ("after", json!(["s3:Get"]))] {
        let document = json!({"Owner": action, "Statement": [{"Effect": "Allow", "Action": action}]});
        change["change"][side]["triggers_replace"] = document.to_string().into();
    }
    let (report, _) = outcome(explain().args(["--no-source", "--format", "json"]).write_stdin(plan.to_string()), 0);
    assert_eq!(
        changed_keys(&report, "terraform_data.plain"),
        json!({"changed": ["Owner"], "added": [], "removed": []})
    );
}

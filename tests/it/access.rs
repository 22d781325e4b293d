//! `--fail-on grant` on recorded plans.

use serde_json::{Value, json};

use crate::{cases, explain, explained, outcome, recorded_plan};

fn policies(case: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(&explained(case, &["--format", "json"])).unwrap();
    report["policies"].as_array().unwrap().clone()
}

/// Edits each tag, label and description within an object, and counts them.
fn relabel(value: &mut Value) -> usize {
    match value {
        Value::Array(blocks) => blocks.iter_mut().map(relabel).sum(),
        Value::Object(arguments) => {
            let edit = |(name, value): (&String, &mut Value)| {
                *value = match (name.as_str(), &*value) {
                    ("tags" | "tags_all" | "labels" | "annotations", Value::Null | Value::Object(_)) => {
                        json!({ "role": "admin" })
                    }
                    ("description", Value::Null | Value::String(_)) => json!("Grants access to all members"),
                    (_, Value::Array(_)) => return relabel(value),
                    _ => return 0,
                };
                1
            };
            arguments.iter_mut().map(edit).sum()
        }
        _ => 0,
    }
}

#[test]
fn an_edit_of_tags_or_descriptions_alone_is_no_grant() {
    let mut edits = 0;
    for case in cases() {
        let mut changes = Vec::new();
        for mut one in recorded_plan(&case)["resource_changes"].as_array().cloned().unwrap_or_default() {
            let before = one["change"][if one["change"]["before"].is_null() { "after" } else { "before" }].clone();
            let mut after = before.clone();
            if one["mode"] == "managed" && before.is_object() {
                edits += relabel(&mut after);
                one["change"] = json!({ "actions": [if before == after { "no-op" } else { "update" }], "before": before, "after": after });
                changes.push(one);
            }
        }
        let plan = json!({ "format_version": "1.2", "terraform_version": "1.12.0", "resource_changes": changes });
        let output = explain()
            .args(["--no-source", "--summary", "--fail-on", "grant"])
            .write_stdin(plan.to_string())
            .output()
            .unwrap();
        assert!(output.status.success(), "{case}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(edits > 400, "{edits}");
}

#[test]
fn policies_that_follow_replaced_objects_pass() {
    let all = policies("aws-replace-cascade");
    assert!(all.len() == 2 && all.iter().all(|one| one["only_follows_replacement"] == true), "{all:#?}");
    let case = ["aws-replace-cascade/plan.json", "--source", "aws-replace-cascade/config"];
    outcome(explain().args(case).args(["--fail-on", "grant"]), 0);
}

#[test]
fn a_gain_in_a_preview_comes_first_and_names_its_holder() {
    let first = &policies("aws-deferred-policy")[0];
    let text = first["text"].as_str().unwrap();
    assert!(text.starts_with("Role ") && text.contains("exporter may now iam:AttachRolePolicy on role/"), "{text}");
    assert_eq!((&first["preview"], first["holders"].as_array().unwrap().len()), (&json!(true), 1));
}

#[test]
fn a_statement_that_goes_from_a_managed_to_an_inline_policy_is_moved() {
    let all = policies("faults/moved-policy-reads-as-grant");
    assert!(all.iter().all(|one| one["may_grant"] == false), "{all:#?}");
    assert!(all.iter().any(|one| one["statements"][0]["edit"] == "moved_here"), "{all:#?}");
}

#[test]
fn only_the_real_gains_of_a_refactoring_trip() {
    let all = policies("faults/refactoring-reads-as-grant");
    let tripping = all.iter().filter(|one| one["may_grant"] == true).map(|one| one["text"].as_str().unwrap());
    assert_eq!(
        tripping.collect::<Vec<_>>(),
        [
            "Role ci can be assumed without MFA (aws_iam_role.ci)",
            "app now has CREATE on database postgres, object_type schema, schema public (postgresql_grant.app)",
            "Vault role app may now update on secret/app/* (vault_policy.app)",
        ]
    );
}

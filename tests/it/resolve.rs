//! `resolve`: the plan with its unknown values filled in. `.ci/engines` runs real engines on it.

use std::fs;

use serde_json::{Value, json};

use crate::{cases, explain, outcome, recorded_plan, stdout, testdata};

const LINKS: &str = "engines/links";

fn resolved(case: &str, arguments: &[&str]) -> Value {
    let [source, plan] = ["config", "plan.json"].map(|name| format!("{case}/{name}"));
    serde_json::from_str(&stdout(&[&["resolve", "--source", &source, &plan], arguments].concat())).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn change<'a>(plan: &'a Value, address: &str) -> &'a Value {
    &list(&plan["resource_changes"]).iter().find(|one| one["address"] == address).unwrap()["change"]
}

fn resources(module: &Value) -> Vec<&Value> {
    list(&module["resources"]).iter().chain(list(&module["child_modules"]).iter().flat_map(resources)).collect()
}

/// Whether `new` has all that `old` has. An unknown member of a list is null in `old`.
fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Null) => true,
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn what_was_known_stays_and_the_planned_values_agree() {
    for case in cases() {
        let (old, new) = (recorded_plan(&case), resolved(&case, &["--keep-secrets"]));
        for key in ["variables", "prior_state", "checks", "relevant_attributes", "timestamp"] {
            assert_eq!(new[key], old[key], "{case}: {key}");
        }
        assert_eq!(list(&new["resource_changes"]).len(), list(&old["resource_changes"]).len());
        for (new, old) in list(&new["resource_changes"]).iter().zip(list(&old["resource_changes"])) {
            let same =
                ["/address", "/change/actions", "/change/before"].iter().all(|at| new.pointer(at) == old.pointer(at));
            assert!(same && extends(&new["change"]["after"], &old["change"]["after"]), "{case}: {}", old["address"]);
        }
        for planned in
            resources(&new["planned_values"]["root_module"]).into_iter().filter(|one| one["values"].is_object())
        {
            let mut changes = list(&new["resource_changes"]).iter().filter(|one| one["address"] == planned["address"]);
            assert!(changes.any(|one| one["change"]["after"] == planned["values"]), "{case}: {}", planned["address"]);
        }
    }
}

#[test]
fn a_placeholder_stands_in_its_source_too_and_is_listed() {
    let plan = resolved(LINKS, &[]);
    let (bucket, block) =
        (r#"aws_s3_bucket.each["b"]"#, change(&plan, r#"aws_s3_bucket_public_access_block.each["b"]"#));
    let text = &block["after"]["bucket"];
    assert_eq!(text, &change(&plan, bucket)["after"]["id"]);
    assert_eq!((&block["after_unknown"]["bucket"], &block["after_unknown"]["id"]), (&Value::Null, &json!(true)));
    assert!(
        list(&plan["tfplan_explain"]["placeholders"])
            .contains(&json!({ "text": text, "address": bucket, "path": ["id"] }))
    );
    assert_eq!(plan["planned_values"]["outputs"]["url"]["value"], "https://aws_eip.office.public_ip/");
    assert_eq!(plan, resolved(LINKS, &[]));
}

#[test]
fn blocks_of_unknown_number_stay_unknown_and_are_counted() {
    let (text, notices) =
        outcome(explain().args(["resolve", "--source", "engines/links/config", "engines/links/plan.json"]), 0);
    let plan: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(change(&plan, "aws_security_group.uncounted")["after_unknown"]["ingress"][0]["cidr_blocks"], true);
    assert!(notices.contains(&format!("{} stay unknown", list(&plan["tfplan_explain"]["unknown"]).len())), "{notices}");
}

#[test]
fn short_secrets_are_masked_in_variables_and_constants_unless_they_are_kept() {
    let [masked, kept] = [&[][..], &["--keep-secrets"]].map(|arguments| resolved(LINKS, arguments).to_string());
    for secret in ["q7x", "zq81k", "k9z2", "w0rd9", "CANARY"] {
        assert!(!masked.contains(secret) && kept.contains(secret), "{secret}");
    }
}

#[test]
fn a_reference_is_added_only_if_every_instance_has_it() {
    let plan = resolved(LINKS, &[]);
    let declared = list(&plan["configuration"]["root_module"]["module_calls"]["app"]["module"]["resources"]);
    let references = |kind: &str, name: &str| {
        &declared.iter().find(|one| one["type"] == kind).unwrap()["expressions"][name]["references"]
    };
    assert!(list(references("aws_instance", "vpc_security_group_ids")).contains(&json!("aws_security_group.attached")));
    assert_eq!(references("aws_cloudwatch_log_group", "kms_key_id"), &json!(["var.key"]));
}

#[test]
fn stale_source_fills_in_nothing() {
    let scratch = crate::sample::Scratch::of(&testdata("engines/links/config"));
    scratch.edit("main.tf", "vpc_id               = local.vpc", "vpc_id = aws_vpc.unlogged.id");
    let (_, notices) =
        outcome(explain().args(["resolve", "engines/links/plan.json", "--source"]).arg(scratch.dir.path()), 0);
    assert!(notices.contains("Filled in 0 of") && notices.contains("pass the binary plan"), "{notices}");
}

#[test]
fn a_resolved_plan_can_be_explained() {
    let text = resolved(LINKS, &[]).to_string();
    let (view, _) = outcome(explain().arg("--no-source").write_stdin(text), 0);
    assert!(view.contains("aws_kms_key.k.arn"), "{view}");
}

#[test]
fn a_directory_gives_a_directory_and_a_plan_that_cannot_be_read_fails_the_run() {
    let scratch = tempfile::tempdir().unwrap();
    let plan = recorded_plan("two-resources").to_string();
    for (stack, text) in [("a", &plan[..]), ("b/c", &plan), ("cut", &plan[..200])] {
        fs::create_dir_all(scratch.path().join("plans").join(stack)).unwrap();
        fs::write(scratch.path().join("plans").join(stack).join("plan.json"), text).unwrap();
    }
    let run = |arguments: &[&str], code| {
        outcome(explain().current_dir(&scratch).args(["resolve", "plans"]).args(arguments), code).1
    };
    assert!(run(&[], 2).contains("--output DIRECTORY"));
    assert!(run(&["-o", "plans"], 2).contains("among the plans"));
    assert!(run(&["-o", "out"], 1).contains("error: cut: "));
    assert!(["a", "b/c"].iter().all(|stack| scratch.path().join("out").join(stack).join("plan.json").is_file()));
}

#[test]
fn yaml_with_placeholders_is_still_yaml() {
    let plan = resolved("faults/secrets-beside-secrets", &["--keep-secrets"]);
    let text = change(&plan, "terraform_data.values")["after"]["input"].as_str().unwrap();
    assert_eq!(text, "\"ids\":\n- local.unknown_1\n\"size\": local.unknown_2\n");
}

#[test]
fn text_that_a_ci_log_would_act_on_is_escaped() {
    let text = stdout(&["resolve", "--no-source", "awkward-text/plan.json"]);
    assert!(!text.contains("##[") && !text.contains('\u{202e}'));
    let read_back = serde_json::from_str::<Value>(&text).unwrap().to_string();
    assert!(read_back.contains("##[") && read_back.contains('\u{202e}'));
}

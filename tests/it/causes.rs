//! Root causes, the cause tree, `--only` and `why`.

use serde_json::{Value, json};

use crate::{cases, explain, explained, outcome, stdout, testdata};

fn why(case: &str, address: &str) -> String {
    stdout(&["why", address, "--source", &format!("{case}/config"), &format!("{case}/plan.json")])
}

fn change(report: &str, address: &str) -> Value {
    let report: Value = serde_json::from_str(report).unwrap();
    let mut changes = report["changes"].as_array().unwrap().iter();
    changes.find(|change| change["address"] == address && change.get("deposed").is_none()).unwrap().clone()
}

#[test]
fn every_labelled_root_cause_is_found() {
    let mut rows = 0;
    for case in cases() {
        let Ok(labels) = std::fs::read_to_string(testdata(&format!("{case}/causes.tsv"))) else { continue };
        let report = explained(&case, &["--format", "json"]);
        for (address, expected) in labels.lines().skip(1).filter_map(|row| row.split_once('\t')) {
            let mut expected: Vec<&str> = expected.split(' ').collect();
            let mut found: Vec<String> =
                serde_json::from_value(change(&report, address)["root_causes"].take()).unwrap();
            expected.sort_unstable();
            found.sort_unstable();
            assert_eq!(found, expected, "{case}: {address}");
            rows += 1;
        }
    }
    assert!(rows >= 42);
}

#[test]
fn each_situation_is_explained_in_words() {
    for case in [
        "aws-day-two",
        "aws-deferred-policy",
        "aws-replace-cascade",
        "deferred-data",
        "every-action",
        "targeted-module",
        "targeted-module-1.5.7",
        "whole-module-reference",
    ] {
        insta::assert_snapshot!(case, explained(case, &["--summary"]));
    }
}

#[test]
fn without_source_the_tree_says_where_it_stops() {
    insta::assert_snapshot!(stdout(&["--summary", "--no-source", "aws-replace-cascade/plan.json"]));
    let report = stdout(&["--format", "json", "--no-source", "every-action/plan.json"]);
    let triggered = change(&report, "terraform_data.triggered");
    assert_eq!((&triggered["root_causes"], &triggered["root_causes_complete"]), (&json!([]), &json!(false)));
}

#[test]
fn an_edit_behind_a_deferred_read_is_an_edit_in_its_own_right() {
    let report = explained("aws-deferred-policy", &["--format", "json"]);
    let edited = |role| {
        change(&report, &format!("module.service.module.role[\"{role}\"].aws_iam_role_policy.inline"))["edited"].take()
    };
    assert_eq!(["exporter", "api", "scheduler"].map(edited), [json!(true), json!(false), json!(false)]);
}

#[test]
fn a_harmless_plan_ends_in_three_lines() {
    let ending = "\n2 to create.\n  * New: terraform_data.one, terraform_data.two\n\nPlan: 2 to add, 0 to change, 0 to destroy.\n";
    assert!(explained("two-resources", &[]).ends_with(ending));
}

#[test]
fn only_narrows_the_diff_and_counts_the_rest() {
    let text = explained("aws-replace-cascade", &["--only", "module.dns", "--only", "*subnet.private[1]"]);
    let headers: Vec<&str> = text.lines().filter(|line| line.starts_with("  # ")).collect();
    insta::assert_snapshot!(headers.join("\n"));
    assert!(text.ends_with("Plan: 8 to add, 8 to change, 8 to destroy.\n"));
}

#[test]
fn why_crosses_modules_that_feed_each_other() {
    let into_the_balancer =
        why("aws-alb-lambda", "module.alb.aws_lb_target_group_attachment.this[\"orders\"].target_id");
    insta::assert_snapshot!(into_the_balancer);
    let into_the_function = why("aws-alb-lambda", "module.orders.aws_lambda_function.this.environment");
    insta::assert_snapshot!(into_the_function);
}

#[test]
fn why_follows_a_replacement_back_to_the_edit() {
    insta::assert_snapshot!(why("aws-deferred-policy", "module.service.aws_s3_bucket.exports"));
}

#[test]
fn a_value_that_forces_a_replacement_reaches_all_that_follows_from_it() {
    let forcing = why("aws-replace-cascade", "aws_instance.node[\"worker-1\"].subnet_id");
    assert!(forcing.contains("; forces replacement\n") && forcing.contains("aws_ebs_volume.ledger"), "{forcing}");
    let other = why("aws-replace-cascade", "aws_instance.node[\"worker-1\"].instance_type");
    assert!(!other.contains("aws_ebs_volume.ledger"), "{other}");
}

#[test]
fn a_local_that_only_a_provisioner_runs_is_used_by_its_change() {
    let text = why("labelled-values", "local.greeting");
    assert!(text.contains("is used by these changes:\n  -/+ terraform_data."), "{text}");
}

#[test]
fn a_mistyped_address_gets_the_nearest_ones() {
    for (typed, meant) in
        [("terraform_data.tow", "terraform_data.two"), ("terraform_data.two.imput", "terraform_data.two.input")]
    {
        let (_, stderr) = outcome(explain().args(["why", typed, "two-resources/plan.json"]), 1);
        assert_eq!(stderr.lines().nth(1), Some(format!("nearest: {meant}").as_str()), "{stderr}");
    }
}

/// Each change replaces the one that `parent` gives for it.
fn cascade(parent: fn(usize) -> usize) -> String {
    let resource = |at: usize| {
        let input = if at == 0 {
            json!({ "constant_value": "new" })
        } else {
            json!({ "references": [format!("t.r{}.id", parent(at))] })
        };
        json!({ "address": format!("t.r{at}"), "expressions": { "input": input } })
    };
    let change = |at: usize| {
        let sides = json!({
            "actions": ["delete", "create"], "before": { "input": "old" }, "after": { "input": "new" },
            "after_unknown": { "id": true, "input": at > 0 }, "after_sensitive": {}, "replace_paths": [["input"]],
        });
        json!({ "address": format!("t.r{at}"), "change": sides })
    };
    let (resources, changes): (Vec<_>, Vec<_>) = (0..5000).map(|at| (resource(at), change(at))).unzip();
    json!({ "resource_changes": changes, "configuration": { "root_module": { "resources": resources } } }).to_string()
}

#[test]
fn a_cascade_of_5000_changes_fits_one_screen() {
    let parents: [fn(usize) -> usize; 3] = [|at| at - 1, |_| 0, |at| at / 3];
    for parent in parents {
        let (summary, _) = outcome(explain().args(["--summary", "--no-source"]).write_stdin(cascade(parent)), 0);
        assert!(summary.starts_with("5000 to replace.") && summary.matches("is replaced:").count() == 1, "{summary}");
        assert!(summary.lines().count() <= 40, "{summary}");
    }
}

#[test]
fn instances_that_follow_5000_others_under_other_keys_share_their_cause() {
    let change = |name: &str, key: String, is_new: bool| {
        let (action, before) = if is_new { ("create", Value::Null) } else { ("no-op", json!({})) };
        let sides = json!({ "actions": [action], "before": before, "after": {}, "after_sensitive": {} });
        json!({ "address": format!("t.{name}[\"{key}\"]"), "change": sides })
    };
    let instances = |name| (0..=5000).map(move |at| change(name, format!("{name}{at}"), at > 0));
    let resources = json!([
        { "address": "t.a", "for_each_expression": { "references": ["var.keys"] } },
        { "address": "t.b", "for_each_expression": { "references": ["t.a"] } },
    ]);
    let plan = json!({
        "resource_changes": instances("a").chain(instances("b")).collect::<Vec<_>>(),
        "configuration": { "root_module": { "resources": resources, "variables": { "keys": {} } } },
    });
    let source = r#"
        variable "keys" {}
        resource "t" "a" { for_each = var.keys }
        resource "t" "b" { for_each = { for key, _ in t.a : replace(key, "a", "b") => key } }
    "#;
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("main.tf"), source).unwrap();
    let (summary, _) =
        outcome(explain().args(["--summary", "--full", "--source"]).arg(dir.path()).write_stdin(plan.to_string()), 0);
    assert!(summary.starts_with("5000 creates follow from 5000 changes:"), "{summary}");
}

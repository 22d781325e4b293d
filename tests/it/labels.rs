//! Judges `--base` by the labels that real plans gave: each case with an `edits.json`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::edits::{base_of, compared};
use crate::sample::Scratch;
use crate::{cases, explain, explained, outcome, stdout, testdata};

/// All that falls short of exact. Nothing may be wrong.
const SHORTFALLS: &[&str] = &[
    // No plan shows the write-only value that this update sends.
    "labelled-aws: aws_ssm_parameter.rotated: loose",
    // The program finds its file by a pattern.
    "labelled-files: terraform_data.read_by_pattern: not traced",
    // The old version of the module is not at hand, and has the same value once its input is dropped.
    "labelled-modules: module.other.terraform_data.mfa: loose",
    // These two are unknown with and without the line, so no plan shows what it does to them.
    "labelled-outside: terraform_data.every_plan: loose",
    "labelled-unknowns: terraform_data.fallback: loose",
];

/// The position among the labelled edits of the one that holds a line of the report.
fn labelled(edits: &Value, line: &Value) -> Option<u64> {
    let (side, number) = if line["line"].is_null() { ("old", &line["base_line"]) } else { ("new", &line["line"]) };
    let holds = |edit: &Value| (edit[side][0].as_u64()..edit[side][1].as_u64()).contains(&number.as_u64());
    let position = edits.as_array()?.iter().position(|edit| edit["file"] == line["file"] && holds(edit));
    position.map(|at| at as u64)
}

fn numbers(list: &Value) -> BTreeSet<Option<u64>> {
    list.as_array().unwrap().iter().map(Value::as_u64).collect()
}

fn verdict(edits: &Value, label: &Value, change: &Value) -> &'static str {
    let named: BTreeSet<_> = change["edits"].as_array().unwrap().iter().map(|line| labelled(edits, line)).collect();
    let names_outside = !change["outside"].as_array().unwrap().is_empty();
    if named.contains(&None) || names_outside && label["outside"] == false {
        "wrong"
    } else if change["edits_complete"] == false {
        "not traced"
    } else if !named.is_superset(&numbers(&label["must"])) || label["outside"] != names_outside {
        "wrong"
    } else if named.is_subset(&numbers(&label["may"])) {
        "exact"
    } else {
        "loose"
    }
}

#[test]
fn blame_agrees_with_what_real_plans_showed() {
    let (mut shortfalls, mut judged) = (Vec::new(), 0);
    for case in cases() {
        let Ok(labels) = fs::read(testdata(&case).join("edits.json")) else { continue };
        let labels: Value = serde_json::from_slice(&labels).unwrap();
        let report: Value = serde_json::from_str(&compared(&case, &base_of(&case), &["--format", "json"])).unwrap();
        for list in ["changes", "outputs"] {
            for (address, label) in labels[list].as_object().into_iter().flatten() {
                let change = report[list].as_array().unwrap().iter().find(|one| one["address"] == **address).unwrap();
                judged += 1;
                match verdict(&labels["edits"], label, change) {
                    "exact" => {}
                    other => shortfalls.push(format!("{case}: {address}: {other}")),
                }
            }
        }
        if labels["idle"].is_null() {
            continue;
        }
        for line in report["base"]["idle_edits"].as_array().unwrap() {
            assert!(
                numbers(&labels["idle"]).contains(&labelled(&labels["edits"], line)),
                "{case}: {line} has an effect"
            );
        }
    }
    assert!(judged >= 50, "only {judged} labels were found");
    assert_eq!(shortfalls, SHORTFALLS);
}

fn report(case: &str, base: &Scratch) -> Value {
    serde_json::from_str(&compared(case, base, &["--format", "json"])).unwrap()
}

fn change<'a>(report: &'a Value, address: &str) -> &'a Value {
    let mut all = ["changes", "outputs"].into_iter().flat_map(|list| report[list].as_array().unwrap());
    all.find(|one| one["address"] == address).unwrap()
}

/// One field of each member of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|one| one[field].as_str().unwrap()).collect()
}

#[test]
fn an_outside_cause_is_named_beside_an_edit_and_for_an_output() {
    let report = report("labelled-outside", &base_of("labelled-outside"));
    let kinds = [
        ("terraform_data.variable_beside_unknown", "variable"),
        ("terraform_data.data_beside_unknown", "data"),
        ("terraform_data.pending_beside_unknown", "unapplied"),
        ("terraform_data.every_plan", "always"),
        ("output.by_data", "data"),
        ("output.variable_beside_edit", "variable"),
        ("output.pending", "unapplied"),
    ];
    for (address, kind) in kinds {
        assert_eq!(each(&change(&report, address)["outside"], "kind"), [kind], "{address}");
    }
}

#[test]
fn an_edit_has_no_effect_only_if_every_formula_is_the_same_without_it() {
    let lists: [(&str, &[&str], &[&str]); 4] = [
        ("labelled-values", &["local.size", "local.unused", "local.ignored"], &["local.greeting"]),
        ("labelled-outside", &[], &["terraform_data.caught_up.input"]),
        ("labelled-modules", &[], &["module.upgraded.pinned", "module.other.require_mfa"]),
        ("labelled-aws", &["aws_ssm_parameter.forgotten.value_wo"], &[]),
    ];
    for (case, idle, untraced) in lists {
        let base = &report(case, &base_of(case))["base"];
        assert_eq!(each(&base["idle_edits"], "name"), idle, "{case}");
        assert_eq!(each(&base["untraced_edits"], "name"), untraced, "{case}");
    }
    for format in ["text", "markdown", "html"] {
        let text = compared("labelled-modules", &base_of("labelled-modules"), &["--format", format]);
        assert!(text.contains("Edited, but not traced to a change: "), "{text}");
    }
}

#[test]
fn the_edits_that_no_single_plan_singles_out_are_named_too() {
    let names: [(&str, &str, &[&str]); 7] = [
        ("labelled-values", "terraform_data.by_zone", &["var.zone"]),
        ("labelled-values", "terraform_data.imported[\"kept\"]", &["local.adopted"]),
        (
            "labelled-values",
            "terraform_data.either_and_another",
            &["local.first_reason", "local.second_reason", "local.suffix"],
        ),
        (
            "labelled-modules",
            "module.upgraded.terraform_data.by_dropped_input",
            &["module.upgraded.source", "module.upgraded.tier"],
        ),
        ("labelled-aws", "aws_iam_policy.by_local", &["local.read_all", "aws_iam_policy.by_local"]),
        (
            "labelled-aws",
            "aws_sns_topic_policy.by_document",
            &["data.aws_iam_policy_document.publish", "aws_sns_topic_policy.by_document"],
        ),
        ("labelled-aws", "aws_sns_topic.overrides", &["aws_sns_topic.overrides.tags"]),
    ];
    for (case, address, expected) in names {
        assert_eq!(each(&change(&report(case, &base_of(case)), address)["edits"], "name"), expected);
    }
}

#[test]
fn without_the_binary_plan_a_value_that_the_workspace_picks_is_not_traced() {
    let (case, folder) = ("labelled-values", tempfile::tempdir().unwrap());
    let (plan, base) = (folder.path().join("plan.json"), base_of(case));
    fs::copy(testdata(case).join("plan.json"), &plan).unwrap();
    let mut command = explain();
    command.arg(plan).args(["--source", "labelled-values/config", "--format", "json", "--fail-on", "outside"]);
    let (text, errors) = outcome(command.arg("--base").arg(base.dir.path()), 3);
    let report: Value = serde_json::from_str(&text).unwrap();
    let reason = change(&report, "terraform_data.by_workspace")["not_traced"].as_str().unwrap();
    assert!(reason.contains("terraform.workspace") && reason.contains("binary plan"), "{reason}");
    assert!(!errors.contains("by_zone"), "{errors}");
}

#[test]
fn drift_in_a_newly_written_argument_is_not_put_down_to_the_edit_alone() {
    let (case, base) = ("aws-day-two", base_of("aws-day-two"));
    base.edit("main.tf", "  retention_in_days = 30\n", "");
    let report = report(case, &base);
    assert!(
        change(&report, "aws_cloudwatch_log_group.proxy")["not_traced"]
            .as_str()
            .unwrap()
            .starts_with("it was changed outside")
    );
}

#[test]
fn an_update_in_which_no_argument_differs_is_the_providers() {
    let case = "labelled-refactors";
    let report = report(case, &Scratch::of(&testdata(case).join("config")));
    let update = change(&report, "terraform_data.retyped");
    assert_eq!(each(&update["outside"], "kind"), ["provider"]);
    assert_eq!(each(&update["notes"], "kind"), ["only_provider_asks"]);
    let diff = explained(case, &["--only", "terraform_data.retyped"]);
    assert!(diff.contains("no argument changes; the provider asks for the update, and sets output again"), "{diff}");
}

#[test]
fn a_rename_on_the_way_to_a_new_value_is_not_its_cause() {
    let report = report("labelled-refactors", &base_of("labelled-refactors"));
    assert_eq!(each(&change(&report, "terraform_data.by_renamed_way")["edits"], "name"), ["local.size"]);
}

#[test]
fn a_providers_settings_have_a_part_in_what_the_base_creates_too() {
    let case = "labelled-aws";
    let base = Scratch::of(&testdata(case).join("config"));
    base.edit("main.tf", "\"post\"", "\"mail\"");
    base.edit(
        "main.tf",
        "provider \"aws\" {\n  default_tags",
        "provider \"aws\" {\n  region = \"us-east-2\"\n  default_tags",
    );
    let report = report(case, &base);
    let created = change(&report, "aws_iam_policy.by_local");
    assert_eq!(each(&created["edits"], "name"), ["provider.aws.region", "provider.aws.default_tags.tags"]);
    assert_eq!(each(&created["outside"], "kind"), ["unapplied"]);
}

#[test]
fn without_a_base_a_new_hash_names_the_folder_behind_it() {
    let folder = tempfile::tempdir().unwrap();
    let alone = folder.path().join("plan.json");
    fs::copy(testdata("labelled-files/plan.json"), &alone).unwrap();
    for plan in ["labelled-files/plan.json", alone.to_str().unwrap()] {
        let text = stdout(&[plan, "--source", "labelled-files/config", "--summary", "--full"]);
        for folder in ["pages/", "starter", "templates"] {
            assert!(text.contains(&format!("(from the contents of {folder}")), "{text}");
        }
    }
}

#[test]
fn an_open_rule_that_only_shifts_to_another_index_opens_nothing() {
    let text = explained("faults/shifted-rule-opens", &["--summary", "--full"]);
    assert_eq!(text.matches("to the internet, from").count(), 1, "{text}");
    assert!(text.contains("widened[0] opens tcp/5432"), "{text}");
    assert!(text.contains("shifted only shift") && !text.contains("widened only shift"), "{text}");
}

//! The text view: Terraform's own diff with `--no-explain`, and the explained one without.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{cases, explain, explained, outcome, stdout, testdata};

/// What the binary prints for a plan that no recorded case can produce.
pub fn edited(plan: &Value, arguments: &[&str]) -> String {
    outcome(explain().args(["--no-source", "-"]).args(arguments).write_stdin(plan.to_string()), 0).0
}

/// A plan with one change of `example_thing.this`.
pub fn plan_of(change: Value) -> Value {
    let mut whole = json!({"actions": ["update"], "before_sensitive": {}, "after_sensitive": {}});
    whole.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
    json!({
        "format_version": "1.2",
        "applyable": true,
        "resource_changes": [{"address": "example_thing.this", "change": whole}],
    })
}

pub fn update(before: Value, after: Value) -> String {
    edited(&plan_of(json!({"before": before, "after": after})), &[])
}

/// Each resource with its header, the outputs, and the totals.
fn units(text: &str) -> BTreeSet<String> {
    let resource = r#"(?m)^(?: +# .*\n)+.{2,3} (?:resource|data) ".*\{\n(?:.*\n)*?(?:    )?\}$"#;
    let unit = regex::Regex::new(&format!(r"{resource}|^Changes to Outputs:(?:\n  .*)+|^Plan: .*")).unwrap();
    unit.find_iter(text).map(|found| found.as_str().to_owned()).collect()
}

/// The units of Terraform's own text that we print differently, and the number of all.
fn differences(case: &str, arguments: &[&str]) -> (Vec<String>, usize) {
    let ours = units(&stdout(&[&["--no-explain", "--no-source", &format!("{case}/plan.json")], arguments].concat()));
    let theirs = units(&std::fs::read_to_string(testdata(case).join("plan.txt")).unwrap());
    (theirs.difference(&ours).cloned().collect(), theirs.len())
}

/// Terraform prints secrets, commands and carriage returns in these, and OpenTofu loses its indentation.
const DIFFERENT_ON_PURPOSE: [&str; 5] = ["CANARY", "random_password", "awkward", "\r", "from the OpenTofu state"];

fn is_on_purpose(case: &str, unit: &str) -> bool {
    DIFFERENT_ON_PURPOSE.iter().any(|text| case.contains(text) || unit.contains(text))
}

/// The part of the output about one resource.
fn section<'a>(text: &'a str, address: &str) -> &'a str {
    let from = &text[text.find(&format!("# {address} will")).unwrap()..];
    &from[..from.find("\n    }\n").unwrap()]
}

fn added_lines(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix("+ ")).collect()
}

#[test]
fn with_schemas_the_plain_diff_is_terraforms() {
    for case in cases().into_iter().filter(|case| testdata(case).join("plan.txt").exists()) {
        let (mut different, _) = differences(&case, &["--schemas", &format!("{case}/schemas.json")]);
        different.retain(|unit| !is_on_purpose(&case, unit));
        assert!(different.is_empty(), "{case}:\n{}", different.join("\n"));
    }
}

#[test]
fn without_schemas_nine_in_ten_units_are_terraforms() {
    let results: Vec<_> =
        cases().iter().filter(|case| case.starts_with("aws-")).map(|case| differences(case, &[])).collect();
    let different: usize = results.iter().map(|(different, _)| different.len()).sum();
    let all: usize = results.iter().map(|(_, all)| all).sum();
    assert!(all > 100 && different * 10 <= all, "{different} of {all} differ");
}

#[test]
fn the_source_stands_on_the_line_of_the_unknown() {
    let text = stdout(&["--no-source", "two-resources/plan.json"]);
    assert!(text.contains("\n      + input  = (known after apply) From: terraform_data.one.output\n"), "{text}");
}

#[test]
fn explained_views() {
    for case in [
        "aws-day-two",
        "aws-deferred-policy",
        "checks",
        "errored-plan",
        "every-action",
        "impure",
        "no-changes",
        "preview-blocks",
        "preview-diffs",
        "provider-actions",
        "readable-diff",
        "refresh-only",
        "tofu-features",
    ] {
        assert_snapshot!(case, explained(case, &[]));
    }
}

#[test]
fn full_unfolds_everything_and_shows_routes() {
    assert_snapshot!(explained("targeted-module", &["--full"]));
    for case in ["aws-day-two", "aws-deferred-policy", "aws-web-stack", "readable-diff"] {
        let text = explained(case, &["--full"]);
        for count in [" hidden", "set by the provider", "jsonencode(...)"] {
            assert!(!text.contains(count), "{case}: {count}");
        }
    }
}

#[test]
fn guesses_do_not_read_as_facts() {
    let text = stdout(&["--no-source", "aws-web-stack/plan.json"]);
    for wording in ["From one of: ", "Probably from: ", "probably set by the provider", "(not traced)"] {
        assert!(text.contains(wording), "{wording}");
    }
}

#[test]
fn an_unknown_policy_shows_what_it_gains() {
    let text = explained("aws-day-two", &[]);
    assert!(added_lines(section(&text, "aws_iam_role_policy.telemetry")).contains(&r#""logs:*","#));

    let text = explained("aws-deferred-policy", &[]);
    let policy = section(&text, r#"module.service.module.role["exporter"].aws_iam_role_policy.inline"#);
    assert_eq!(added_lines(policy), [r#""iam:AttachRolePolicy","#]);
    assert!(!text.contains("iam:PassRole"));
}

#[test]
fn a_new_stack_is_shorter_than_terraforms_and_shows_its_policies() {
    let text = explained("aws-web-stack", &[]);
    let theirs = std::fs::read_to_string(testdata("aws-web-stack/plan.txt")).unwrap();
    assert!(text.lines().count() < theirs.lines().count());
    assert!(section(&text, "module.app.aws_iam_policy.assets").contains(r#""${aws_s3_bucket.assets.arn}/static/*""#));
}

#[test]
fn nothing_acts_on_a_terminal_or_a_ci_log() {
    for arguments in [&[][..], &["--full"], &["--no-explain"], &["--format", "json"]] {
        let text = explained("awkward-text", arguments);
        assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
        assert!(!text.contains(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')));
        assert!(!text.contains("##[") && !text.contains("##vso["));
        assert!(text.lines().all(|line| !line.trim_start().starts_with("::")));
    }
}

#[test]
fn a_command_that_straddles_changed_words_is_escaped() {
    let text = update(json!({"run": "echo now ##x[task]\nend"}), json!({"run": "echo now ##VSO[task]\nend"}));
    assert!(text.contains(r"+ echo now ##VSO\x5btask]"), "{text}");
}

#[test]
fn colour_adds_nothing_but_colour() {
    let coloured = explained("every-action", &["--color", "always"]);
    assert!(coloured.contains("\x1b[32m+\x1b[0m"));
    let stripped = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&coloured, "");
    let plain = explained("every-action", &[]);
    assert!(stripped.lines().eq(plain.lines().filter(|line| !line.trim_start().starts_with('^'))));
}

#[test]
fn an_errored_plan_never_reads_as_no_changes() {
    let text = edited(&json!({"format_version": "1.2", "errored": true, "planned_values": {}}), &[]);
    assert!(text.contains("Planning failed") && !text.contains("No changes"), "{text}");
}

#[test]
fn unknown_actions_and_reasons_and_deferrals_are_shown() {
    let mut plan = plan_of(json!({"actions": ["teleport"], "before": {"zone": "a"}, "after": {"zone": "b"}}));
    plan["resource_changes"][0]["action_reason"] = json!("because_of_the_moon");
    let later = json!({"actions": ["create"], "after": {"size": 1}, "after_sensitive": {}});
    plan["deferred_changes"] = json!([
        {"reason": "provider_config_unknown", "resource_change": {"address": "example_thing.later", "change": later}},
    ]);
    assert_snapshot!(edited(&plan, &[]));
}

#[test]
fn what_forces_replacement_is_never_folded() {
    let plan = plan_of(json!({
        "actions": ["delete", "create"],
        "before": {"a": "1", "b": "1", "c": "1", "d": "1", "zone": "x", "note": null},
        "after": {"note": ""},
        "after_unknown": {"a": true, "b": true, "c": true, "d": true, "zone": true},
        "replace_paths": [["zone"], ["note"]],
    }));
    let text = edited(&plan, &[]);
    let joined = text.replace("\n          # forces", " # forces");
    let forcing: Vec<_> = joined.lines().filter(|line| line.ends_with("# forces replacement")).collect();
    assert!(matches!(forcing[..], [note, zone] if note.contains("note") && zone.contains("zone")), "{text}");
}

#[test]
fn a_short_secret_is_masked_as_an_import_id() {
    let plan = plan_of(json!({
        "before": {"pin": "4711", "size": 1},
        "after": {"pin": "4711", "size": 2},
        "before_sensitive": {"pin": true},
        "after_sensitive": {"pin": true},
        "importing": {"id": "4711"},
    }));
    assert!(edited(&plan, &[]).contains(r#"(imported from "(sensitive value)")"#));
    assert!(!edited(&plan, &["--format", "json"]).contains("4711"));
}

#[test]
fn sensitive_blocks_show_no_contents() {
    let plan = plan_of(json!({
        "before": {"user": [{"login": "a", "word": "old"}, {"login": "b", "word": "same"}]},
        "after": {"user": [{"login": "a", "word": "new"}, {"login": "b", "word": "same"}]},
        "before_sensitive": {"user": true},
        "after_sensitive": {"user": true},
    }));
    assert_snapshot!(edited(&plan, &[]));
}

#[test]
fn one_changed_member_among_thousands_is_one_changed_line() {
    let rules = |open: usize| -> Vec<Value> {
        (0..5000)
            .map(|port| json!({"port": port, "protocol": "tcp", "from": if port == open { "all" } else { "office" }}))
            .collect()
    };
    let text = update(json!({"ingress": rules(usize::MAX)}), json!({"ingress": rules(22)}));
    assert!(text.contains(r#"~ from     = "office" -> "all""#) && text.contains("port     = 22"), "{text}");
    assert!(text.contains("# (4999 unchanged"), "{text}");
}

#[test]
fn thousands_of_edited_members_pair_by_what_sets_them_apart() {
    let rules = |from: &str| -> Vec<Value> { (0..5000).map(|port| json!({"port": port, "from": from})).collect() };
    let text = update(json!({"ingress": rules("office")}), json!({"ingress": rules("all")}));
    assert_eq!(text.matches(r#"~ from = "office" -> "all""#).count(), 5000);
}

#[test]
fn several_plans_each_stand_under_a_label() {
    let text = stdout(&["--no-source", "two-resources/plan.json", "no-changes/plan.json"]);
    let labels: Vec<_> = text.lines().filter(|line| line.starts_with("=== ")).collect();
    assert!(
        matches!(labels[..], [a, b, "=== 2 stacks: 2 to create"] if a.contains("two-resources") && b.contains("no-changes")),
        "{text}"
    );
}

#[test]
fn a_preview_names_each_source_once() {
    let text = crate::explained("aws-replace-cascade", &["--only", "aws_iam_policy.operators"]);
    let (diff, _) = text.split_once("\n    }\n").unwrap();
    assert_eq!(diff.matches("node[\"worker-1\"].arn").count(), 1, "{diff}");
    assert!(diff.contains("Also from: module.audit.aws_sns_topic_policy.this.arn"), "{diff}");
}

#[test]
fn a_comment_that_would_make_a_line_too_long_stands_below_it() {
    let text = explained("aws-replace-cascade", &[]);
    let (diff, _) = text.split_once("Changes to Outputs").unwrap();
    let has_comment = |line: &&str| line.trim_start().contains(" # ") || line.contains(") From: ");
    assert_eq!(diff.lines().filter(has_comment).find(|line| line.chars().count() > 120), None);
    assert!(diff.contains("-> (known after apply)\n          # From: module.audit.aws_sns_topic.this.arn"), "{diff}");
}

#[test]
fn a_forecast_names_the_replacement_behind_it_and_never_calls_a_replaced_object_safe() {
    let text = explained("aws-replace-cascade", &[]);
    assert!(text.contains("will change, because module.vpc.aws_subnet.private[1] is replaced"), "{text}");
    let text = explained("aws-deferred-policy", &["--only", "module.service.aws_s3_bucket.exports"]);
    assert!(
        text.contains("~ id     = \"reports-exports-123456789012-eu-west-1\" -> (known after apply)\n        # ("),
        "{text}"
    );
}

#[test]
fn with_only_the_json_one_notice_says_what_is_missing() {
    let (_, notices) = outcome(explain().write_stdin(std::fs::read(testdata("aws-web-stack/plan.json")).unwrap()), 0);
    assert!(notices.lines().count() == 1 && notices.contains("Only the plan's JSON") && notices.contains("--source"));
}

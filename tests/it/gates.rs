//! `--fail-on`, `--fail-if` and `--query`.

use serde_json::{Value, json};

use crate::{explain, explained, recorded_plan};

/// The exit code, stdout and stderr.
type Run = (i32, String, String);

fn finish(command: &mut assert_cmd::Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn run(case: &str, arguments: &[&str]) -> Run {
    finish(explain().args(["--source", &format!("{case}/config"), &format!("{case}/plan.json")]).args(arguments))
}

/// A case's plan with one change edited, run without source.
fn run_edited(case: &str, address: &str, edit: impl Fn(&mut Value), arguments: &[&str]) -> Run {
    let mut plan = recorded_plan(case);
    let changes = plan["resource_changes"].as_array_mut().unwrap();
    edit(&mut changes.iter_mut().find(|change| change["address"] == address).unwrap()["change"]);
    finish(explain().args(arguments).write_stdin(plan.to_string()))
}

/// The arguments for each rule in the manual, in its order.
fn documented_rules() -> Vec<Vec<&'static str>> {
    let blocks = include_str!("../../docs/gates.md").split("```jsonpath").skip(1);
    let queries = |block: &'static str| block.split_once("```").unwrap().0.trim().lines();
    blocks.map(|block| queries(block).flat_map(|query| ["--fail-if", query]).collect()).collect()
}

#[test]
fn the_documented_rules_trip_and_pass() {
    let [database, wildcard, too_unknown, for_good, only_unknown, at_most] = &documented_rules()[..] else {
        panic!("each rule in docs/gates.md needs a test here");
    };
    let trips = |(code, _, stderr): Run, culprit: &str| assert!(code == 3 && stderr.contains(culprit), "{stderr}");
    let passes = |case, rule| assert_eq!((run(case, rule).0, case), (0, case));

    let table = "module.storage.aws_dynamodb_table.index";
    let replace = |change: &mut Value| change["actions"] = json!(["create", "delete"]);
    trips(run_edited("aws-deferred-policy", table, replace, database), table);
    passes("aws-deferred-policy", database);

    trips(run("aws-day-two", wildcard), "aws_iam_role_policy.telemetry at $['changes']");
    passes("aws-deferred-policy", wildcard);

    let proxy = |edit: fn(&mut Value), rule| run_edited("aws-day-two", "aws_iam_policy.proxy", edit, rule);
    trips(proxy(|_| {}, too_unknown), "aws_iam_role_policy.telemetry");
    trips(proxy(|change| change["after_sensitive"]["policy"] = json!(true), too_unknown), "aws_iam_policy.proxy");
    trips(run("faults/unknown-statements-pass-policy-rules", too_unknown), "terraform_data.role");
    trips(run("faults/indented-policy-passes-rules", wildcard), "terraform_data.role");
    passes("aws-day-two", too_unknown);
    passes("aws-deferred-policy", too_unknown);

    trips(run("every-action", for_good), "terraform_data.deleted");
    passes("aws-replace-cascade", for_good);
    trips(run("aws-deferred-policy", only_unknown), "module.service.aws_s3_bucket.exports");
    passes("every-action", only_unknown);
    trips(run("aws-replace-cascade", at_most), "$['summary']");
    passes("destroy", at_most);
}

#[test]
fn each_condition_trips_on_its_own_kind_only() {
    for (condition, tripping, culprit, passing) in [
        ("delete", "aws-replace-cascade", "module.vpc.aws_subnet.private[1] (replaced)", "aws-day-two"),
        ("destroy", "destroy", "random_pet.name", "two-resources"),
        ("replace", "every-action", "terraform_data.tainted (replaced)", "destroy"),
        ("update", "every-action", "terraform_data.updated", "destroy"),
        ("create", "aws-replace-cascade", "module.audit.aws_sns_topic.this (replaced)", "destroy"),
        ("forget", "every-action", "terraform_data.forgotten", "destroy"),
        ("import", "every-action", "terraform_data.imported_updated", "destroy"),
        ("move", "every-action", "terraform_data.new_name_updated", "destroy"),
        ("read", "checks", "data.local_file.status", "every-action"),
        ("change", "refresh-only", "output.", "no-changes"),
        ("drift", "aws-day-two", "aws_vpc.main", "two-resources"),
        ("failed-check", "checks", "check.fails", "destroy"),
        ("incomplete", "targeted-module", "This plan is incomplete", "destroy"),
    ] {
        let (code, _, stderr) = run(tripping, &["--fail-on", condition]);
        assert!(code == 3 && stderr.contains(&format!(": {culprit}")), "{condition}: {stderr}");
        let (code, _, stderr) = run(passing, &["--fail-on", condition]);
        assert_eq!((code, &*stderr), (0, ""), "{condition}");
    }
}

#[test]
fn every_format_prints_its_report_and_only_hides_nothing_from_a_gate() {
    for format in ["text", "json", "markdown", "html"] {
        let shown = ["--format", format, "--only", "nothing"];
        for gate in [["--fail-on", "move,delete"], ["--fail-if", "$.changes[?@.action == 'delete']"]] {
            let (code, stdout, stderr) = run("destroy", &[&shown[..], &gate].concat());
            assert_eq!((code, stderr.lines().count()), (3, 5));
            let (before, gates) =
                stdout.split_once("<section class=\"panel notes\"><h2>Gates").unwrap_or((&stdout, ""));
            let without_panel = [before, gates.split_once("</section>").unwrap_or_default().1].concat();
            let blocks = without_panel.split_inclusive("\n\n");
            let blocks = blocks.filter(|it| format == "html" || !it.contains("Gates that") && !it.contains("--fail-"));
            assert!(blocks.collect::<String>() == explained("destroy", &shown), "{format}");
        }
    }
}

#[test]
fn what_cannot_be_judged_does_not_pass() {
    assert_eq!(run("errored-plan", &[]).0, 0);
    for gate in [["--fail-on", "delete"], ["--fail-if", "$.deferred[*]"]] {
        let (code, _, stderr) = run("errored-plan", &gate);
        assert!(code == 3 && stderr.contains("planning failed"), "{stderr}");
    }
    let unheard_of = |change: &mut Value| change["actions"] = json!(["shred"]);
    assert_eq!(run_edited("two-resources", "terraform_data.one", unheard_of, &["--fail-on", "delete"]).0, 3);
}

#[test]
fn a_gate_that_cannot_judge_trips_and_says_why() {
    let without_source = |case: &str, edit: fn(&mut Value), gate: &str| {
        let mut plan = recorded_plan(case);
        edit(&mut plan);
        finish(explain().args(["--no-source", "--fail-on", gate]).write_stdin(plan.to_string()))
    };
    let trips = |(code, _, stderr): Run, reason: &str| assert!(code == 3 && stderr.contains(reason), "{stderr}");
    trips(without_source("aws-deferred-policy", |_| {}, "needless"), "will change without source. Pass --source");
    trips(without_source("aws-deferred-policy", |_| {}, "apply-failure"), "will be without source");
    assert_eq!(without_source("destroy", |_| {}, "needless,apply-failure,incomplete,drift").0, 0);
    trips(without_source("destroy", |plan| plan["complete"] = Value::Null, "incomplete"), "Pass the binary plan");
    trips(without_source("destroy", |plan| plan["terraform_version"] = json!("0.14.11"), "drift"), "0.15.4");
    for gate in ["needless", "apply-failure", "side-effect", "exposure"] {
        let shred = |plan: &mut Value| plan["resource_changes"][0]["change"]["actions"] = json!(["shred"]);
        trips(without_source("destroy", shred, gate), "(unrecognized action)");
    }
}

#[test]
fn the_first_example_of_a_query_trips_on_a_replaced_bucket() {
    let (_, rest) = include_str!("../../docs/gates.md").split_once("--fail-if \"").unwrap();
    let (code, _, stderr) = run("aws-deferred-policy", &["--fail-if", rest.split_once('"').unwrap().0]);
    assert!(code == 3 && stderr.contains("module.service.aws_s3_bucket.exports"), "{stderr}");
}

#[test]
fn a_rule_is_never_blinded_in_silence() {
    let rule = &documented_rules()[1];
    assert_eq!(run("aws-day-two", &[rule, &["--no-explain"][..]].concat()).0, 2);
    let (code, _, stderr) = finish(explain().args(["--no-source", "aws-day-two/plan.json"]).args(rule));
    assert!(code == 0 && stderr.contains("notice: --fail-if sees no preview of "), "{stderr}");
}

#[test]
fn culprits_are_labelled_counted_and_inert() {
    let plans = ["no-changes/plan.json", "awkward-text/plan.json"];
    let (code, _, stderr) = finish(explain().args(plans).args(["--fail-on", "create"]));
    assert_eq!((code, stderr.lines().count()), (3, 21));
    assert!(stderr.lines().all(|line| line.starts_with("failed: awkward-text/plan.json: --fail-on create: ")));
    assert!(stderr.ends_with(" more\n") && stderr.contains(r"##\x5bgroup]") && !stderr.contains("##["), "{stderr}");
}

#[test]
fn a_query_prints_a_line_for_each_match() {
    let replaced = "$.changes[?@.type == 'aws_subnet']['address', 'actions']";
    let lines = "\"module.vpc.aws_subnet.private[1]\"\n[\"delete\",\"create\"]\n";
    assert_eq!(explained("aws-replace-cascade", &["--query", replaced]), lines);
    assert_eq!(explained("no-changes", &["--query", replaced]), "");
}

#[test]
fn a_query_sees_the_json_view_with_its_masks_and_escapes() {
    for case in ["awkward-text", "secrets", "value-shapes"] {
        let [whole, view] = [["--query", "$"], ["--format", "json"]].map(|arguments| explained(case, &arguments));
        assert_eq!(serde_json::from_str::<Value>(&whole).unwrap(), serde_json::from_str::<Value>(&view).unwrap());
        // Only the order of keys differs.
        assert_eq!(whole.len(), view.len());
        assert!(!whole.contains("CANARY") && !whole.contains("##[") && !whole.contains('\u{202e}'));
    }
}

#[test]
fn a_query_that_is_wrong_blind_or_endless_is_refused_before_any_plan_is_read() {
    let calls = format!("$[?{}@{}]", "length (".repeat(40), ")".repeat(40));
    let unions = format!("${}", "[*,*]".repeat(40));
    let filters = format!("${}{}", "[?@".repeat(200), "]".repeat(200));
    for (query, reason) in [
        ("", "not JSONPath"),
        (".changes[]", "not JSONPath"),
        ("$.changes[?@.action = 'delete']", "not JSONPath"),
        ("$.changes[99999999999999999999]", "not JSONPath"),
        (&filters, "not JSONPath"),
        ("$.resource_changes[*]", "one of its fields: apply_first, base"),
        ("$.changes[?@.actoin == 'replace']", "no field `actoin` there. Use one of these: action, actions,"),
        ("$.changes[?@.change.actions[?@ == 'delete']]", "no field `change`"),
        ("$[?@.delete > 0]", "no field `delete`"),
        ("$.changes[*]['address', 'adress']", "no field `adress`"),
        ("$.changes[?!(count(@.note[*]) > 0)]", "no field `note`"),
        ("$.changes[?$.sumary.destroy > 0]", "no field `sumary`"),
        ("$.changes.action", "looks into a list"),
        ("$.summary[0]", "looks into an object"),
        ("$.changes[?'deleted' == @.action]", "never `deleted`. Use one of these: create, delete,"),
        ("$.changes[?@.actions[?@ == 'replace']]", "never `replace`"),
        ("$.changes[?match(@.action, 'replace|destroy')]", "Write 'delete'"),
        ("$.changes[?@.reason == 'tainted']", "replace_because_tainted"),
        ("$.changes[*].notes[?@.kind != 'rename']", "looks_like_rename"),
        ("$.findings[?@.kind == 'side-effect']", "side_effect"),
        ("$.checks[?@.status == 'failed']", "error, fail, pass"),
        ("$.changes[?@.actions == 'delete']", "compares a list with a string"),
        ("$.changes[?@.importing == 'true']", "compares a boolean with a string"),
        ("$.changes[?@.after.tags.env == 'prod']", "only for a [[rule]]"),
        ("$.changes[?search(@.type, '*')]", "no regular expression"),
        ("$.changes[?in(@.type, $.changes)]", "the only functions"),
        (&calls, "function calls"),
        (&unions, "too many times"),
        ("$..*..*..*", "too many times"),
        ("$..[?@..[?@..a]]", "too many times"),
        ("$..[?$..a]", "within a filter"),
        ("$..[?$.changes == $.changes]", "within a filter"),
    ] {
        for flag in ["--query", "--fail-if"] {
            let (code, _, stderr) = finish(explain().args([flag, query, "no-such-file"]));
            assert!(code == 2 && stderr.contains(reason), "{query}: {stderr}");
        }
    }
}

#[test]
fn odd_but_valid_queries_run() {
    for query in [
        "$..*..*",
        "$.changes[*].differences[?@.after.anything[0] == 'at all']",
        "$.unknowns[*].preview.object.any_key.known",
        "$.changes[?@.deposed != null && search(@.action, '^re')]",
        "$.changes[::0]",
        "$.changes[-9007199254740991:9007199254740991:9007199254740991]",
        "$..[?@ > 1e999]",
        "$.changes[?$.summary.destroy > 1 && length(value(@..path)) == count(@.*)]",
        "$..[?match(@.address, @.type)]",
        "$..[?@ == '((((((\\'a(b(c(d(e(']",
    ] {
        let (code, _, stderr) = run("destroy", &["--query", query]);
        assert_eq!((code, &*stderr), (0, ""), "{query}");
    }
}

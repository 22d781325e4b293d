//! Plans that an unknown value stops. What is expected of each case is what Terraform's own errors named.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::diff::edited;
use crate::faults::reads;
use crate::{explain, explained, outcome, recorded_plan, testdata};

fn report(case: &str) -> Value {
    serde_json::from_str(&explained(&format!("faults/{case}"), &["--format", "json"])).unwrap()
}

/// `argument of address`, then where the knowledge is lost, then the sources.
fn blocked(report: &Value) -> Vec<String> {
    let line = |one: &Value| {
        let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
        let sources: Vec<_> =
            one["sources"].as_array().unwrap().iter().map(|source| text(&source["address"])).collect();
        let [argument, address, loss] = [&one["argument"], &one["address"], &one["lost_by"]["name"]].map(text);
        format!("{argument} of {address}: {loss}: {}", sources.join(" "))
    };
    report["blocked"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn every_view_opens_with_the_reason() {
    assert_snapshot!(explained("faults/blocked-module", &["--summary"]));
    let comment = explained("faults/blocked-module", &["--format", "markdown"]);
    assert!(comment.lines().nth(2).unwrap().starts_with("Planning failed: `count` of"), "{comment}");
    assert!(comment.contains("```sh\nterraform apply -target='module.keys.terraform_data.reader'\n```"), "{comment}");
    assert!(
        explained("faults/blocked-module", &["--format", "html"])
            .contains("-target='module.keys.terraform_data.reader'")
    );
}

#[test]
fn resources_data_sources_modules_and_imports_are_found() {
    let expected = [
        "count of data.terraform_remote_state.later: compact(): random_pet.base",
        "count of terraform_data.optional: a comparison with null: random_pet.base",
        "for_each of module.child: -: random_pet.name[\"it's\"] random_pet.base",
    ];
    assert_eq!(blocked(&report("blocked-call")), expected);
    let expected =
        ["id of random_string.one: -: random_pet.name", "for_each of random_string.many: toset(): random_pet.name"];
    assert_eq!(blocked(&report("blocked-import")), expected);
}

#[test]
fn the_targets_are_few_and_quoted_for_a_shell() {
    assert_eq!(report("blocked-for-each")["apply_first"], json!(["terraform_data.subnet"]));
    let lacks = "also leaves out module.child.terraform_data.inner, terraform_data.after.";
    reads(
        "blocked-call",
        &[r#"terraform apply -target='random_pet.name["it'\''s"]'"#, lacks],
        &["-target='random_pet.base"],
    );
}

#[test]
fn nothing_is_claimed_of_a_plan_that_failed_for_another_reason() {
    assert_eq!(report("blocked-elsewhere")["apply_first"], json!([]));
    reads("blocked-elsewhere", &["terraform_data.guard failed"], &["not known yet"]);
    assert!(!edited(&recorded_plan("faults/blocked-elsewhere"), &[]).contains("not known yet"));
}

#[test]
fn without_source_it_is_a_guess() {
    let text = edited(&recorded_plan("faults/blocked-call"), &[]);
    assert!(text.starts_with("Planning failed, perhaps because count of"), "{text}");
}

/// Only experimental builds of Terraform defer, so this rewrites a plan that failed.
#[test]
fn a_deferred_block_is_explained_too() {
    let mut plan = recorded_plan("faults/blocked-for-each");
    let change = json!({"actions": ["create"], "before": null, "after": {}});
    let change = json!({"address": "terraform_data.route[*]", "mode": "managed", "type": "terraform_data", "name": "route", "change": change});
    (plan["errored"], plan["deferred_changes"]) =
        (json!(false), json!([{"reason": "instance_count_unknown", "resource_change": change}]));
    let source = testdata("faults/blocked-for-each/config");
    let text = outcome(explain().arg("--source").arg(source).write_stdin(plan.to_string()), 0).0;
    assert!(
        text.starts_with("Left for a later plan: for_each of terraform_data.route (main.tf:12) is not known yet."),
        "{text}"
    );
}

#[test]
fn a_provider_that_is_configured_from_an_unknown_gets_a_warning() {
    reads(
        "unknown-provider",
        &["Warning: proxy of provider.tls (main.tf:4)", "-target='random_pet.proxy'"],
        &["failed"],
    );
    let report = report("unknown-provider");
    assert_eq!((&report["blocked"], &report["unknown_providers"][0]["address"]), (&json!([]), &json!("provider.tls")));
}

fn report_on_bounds(engine: &str) -> Value {
    let plan = format!("bounds/{engine}.json");
    serde_json::from_str(&crate::stdout(&["--source", "bounds/config", &plan, "--format", "json"])).unwrap()
}

#[test]
fn a_count_that_bounds_decide_is_not_blocked_and_any_other_is() {
    for engine in ["terraform-1.9.8", "terraform-1.15.5", "tofu-1.11.5"] {
        let report = report_on_bounds(engine);
        let addresses = report["blocked"].as_array().unwrap().iter().map(|one| one["address"].as_str().unwrap());
        let mut named: Vec<&str> = addresses.map(|address| address.trim_start_matches("terraform_data.")).collect();
        named.sort_unstable();
        let rejected = std::fs::read_to_string(testdata(&format!("bounds/{engine}.txt"))).unwrap();
        assert_eq!(named, rejected.lines().collect::<Vec<_>>(), "{engine}");
    }
}

#[test]
fn only_the_sources_that_block_are_named() {
    let lines = blocked(&report_on_bounds("terraform-1.15.5"));
    for name in ["lookup_one_member", "one_side_blocks"] {
        assert!(lines.contains(&format!("count of terraform_data.{name}: -: terraform_data.second")), "{lines:#?}");
    }
}

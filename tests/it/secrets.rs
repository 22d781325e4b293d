//! No view shows a secret, and masking spares what is none. Every planted secret contains `CANARY`.

mod keys;
mod mask;
mod planted;
mod previews;

use std::fs;

use serde_json::{Value, json};

use crate::sample::Scratch;
use crate::{cases, explain, explained, outcome, recorded_plan, stdout, testdata};

/// `CANARY` as it stands, and in base64 at each of its three alignments. In lower case, as output is compared.
const PLANTED: [&str; 4] = ["canary", "q0foqvjz", "nbtkfsw", "dqu5bul"];

const VIEWS: [&[&str]; 7] = [
    &[],
    &["--full"],
    &["--summary"],
    &["--no-explain"],
    &["--format", "json"],
    &["--format", "markdown"],
    &["--format", "html"],
];

/// Adds the passwords that the `random` provider made before the plan.
fn add_passwords(node: &Value, found: &mut Vec<String>) {
    if node["type"] == "random_password" {
        let made = [&node["values"], &node["change"]["before"]].map(|side| [&side["result"], &side["bcrypt_hash"]]);
        found.extend(made.into_iter().flatten().filter_map(Value::as_str).map(str::to_lowercase));
    }
    let children =
        node.as_array().into_iter().flatten().chain(node.as_object().into_iter().flat_map(|one| one.values()));
    children.for_each(|child| add_passwords(child, found));
}

/// The cases that hold a secret, each with all that must not show.
fn guarded() -> Vec<(String, Vec<String>)> {
    let with_secrets = cases().into_iter().filter_map(|case| {
        let plan = fs::read_to_string(testdata(&case).join("plan.json")).unwrap();
        let mut secrets = PLANTED.map(String::from).to_vec();
        add_passwords(&serde_json::from_str(&plan).unwrap(), &mut secrets);
        (plan.contains("CANARY") || secrets.len() > PLANTED.len()).then_some((case, secrets))
    });
    let guarded: Vec<_> = with_secrets.collect();
    assert!(guarded.iter().any(|(case, _)| case == "secrets"));
    guarded
}

fn assert_no_leak(arguments: &[&str], code: i32, secrets: &[String]) {
    let (stdout, stderr) = outcome(explain().args(arguments), code);
    assert_holds_none(&(stdout + &stderr), secrets, arguments);
}

fn assert_holds_none(output: &str, secrets: &[String], arguments: &[&str]) {
    let output = output.to_lowercase();
    assert!(!output.is_empty(), "{arguments:?}");
    for secret in secrets {
        let context = |at: usize| &output[output.floor_char_boundary(at.saturating_sub(100))..at + secret.len()];
        assert_eq!(output.find(secret).map(context), None, "{arguments:?}");
    }
}

#[test]
fn no_view_shows_a_secret_with_or_without_source() {
    for (case, secrets) in guarded() {
        let [plan, config, binary] = ["plan.json", "config", "plan.tfplan"].map(|name| format!("{case}/{name}"));
        for source in [&["--no-source"][..], &["--source", &config], &["--source", &binary]] {
            VIEWS.iter().for_each(|view| assert_no_leak(&[source, view, &[&plan]].concat(), 0, &secrets));
            assert_no_leak(&[&["resolve", &plan], source].concat(), 0, &secrets);
        }
    }
}

#[test]
fn why_shows_no_secret() {
    for (case, secrets) in guarded().into_iter().filter(|(case, _)| case.starts_with("secret")) {
        let [plan, config] = ["plan.json", "config"].map(|name| format!("{case}/{name}"));
        let report: Value = serde_json::from_str(&explained(&case, &["--format", "json"])).unwrap();
        let addresses = report["changes"].as_array().unwrap().iter().map(|one| one["address"].as_str().unwrap());
        for address in addresses.filter(|address| !address.contains("(sensitive value)")) {
            assert_no_leak(&["why", address, &plan, "--source", &config], 0, &secrets);
        }
        // The nearest addresses may have a secret for a key.
        assert_no_leak(&["why", "terraform_data.keyed[\"x\"]", &plan, "--source", &config], 1, &secrets);
    }
}

#[test]
fn stale_or_broken_source_shows_no_secret() {
    let secrets = PLANTED.map(String::from);
    for (old, new) in [("locals {", "locals { \"CANARY-typo\""), ("local.id", "local.other"), ("sensitive = true", "")]
    {
        let scratch = Scratch::of(&testdata("secret-routes/config"));
        scratch.edit("main.tf", old, new);
        let source = scratch.dir.path().to_str().unwrap();
        assert_no_leak(&["--full", "--source", source, "secret-routes/plan.json"], 0, &secrets);
    }
}

#[test]
fn a_secret_in_a_map_that_the_plan_leaves_unmarked_is_a_hole_in_its_preview() {
    let plan = recorded_plan("secret-routes");
    let of_queue = |list: &Value| {
        let entries = list.as_array().unwrap().iter().filter(|one| one["address"] == "aws_sqs_queue.jobs");
        entries.cloned().collect::<Vec<_>>()
    };
    let change = &of_queue(&plan["resource_changes"])[0]["change"];
    assert!(change["after_unknown"]["tags"] == true && change["after_sensitive"]["tags"] != true, "{change}");

    let report: Value = serde_json::from_str(&explained("secret-routes", &["--format", "json"])).unwrap();
    let tags = of_queue(&report["unknowns"]).into_iter().find(|one| one["path"][0] == "tags").unwrap();
    let preview = &tags["preview"]["object"];
    assert_eq!(preview["Team"]["known"], "payments");
    assert!(preview["Token"]["sensitive"] == true && preview["Derived"]["sensitive"] == true, "{preview}");
}

#[test]
fn an_id_in_a_secure_parameter_stays_visible_elsewhere() {
    let plan = recorded_plan("secret-routes");
    let stored = plan["resource_changes"].as_array().unwrap().iter().find(|one| one["type"] == "aws_ssm_parameter");
    let id = stored.unwrap()["change"]["after"]["value"].as_str().unwrap();
    for text in [explained("secret-routes", &[]), stdout(&["--no-source", "secret-routes/plan.json"])] {
        assert!(text.lines().any(|line| line.contains("+ vpc_id") && line.contains(id)), "{text}");
    }
}

#[test]
fn the_old_value_of_an_unknown_is_masked_where_the_source_makes_it_from_a_secret() {
    assert!(fs::read_to_string(testdata("secret-keys/plan.txt")).unwrap().contains("sesame"));
    for view in VIEWS.iter().filter(|view| **view != ["--no-explain"]) {
        assert!(!explained("secret-keys", view).contains("sesame"), "{view:?}");
    }
}

#[test]
fn a_deferred_change_masks_what_the_source_makes_from_a_secret() {
    let mut plan = recorded_plan("secret-keys");
    let changes = plan["resource_changes"].as_array_mut().unwrap();
    let login = changes.remove(changes.iter().position(|one| one["address"] == "terraform_data.login").unwrap());
    plan["deferred_changes"] = json!([{ "reason": "deferred_prereq", "resource_change": login }]);
    let (text, _) =
        outcome(explain().args(["--full", "--source", "secret-keys/config"]).write_stdin(plan.to_string()), 0);
    assert!(text.contains("terraform_data.login") && !text.contains("sesame"), "{text}");
}

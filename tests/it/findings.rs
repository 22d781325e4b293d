//! Every view, every query and every gate sees the same findings.

use serde_json::Value;

use crate::{explain, outcome, stdout};

fn run(case: &str, arguments: &[&str]) -> String {
    stdout(&[&[&format!("{case}/plan.json"), "--source", &format!("{case}/plan.tfplan")], arguments].concat())
}

fn query(case: &str, query: &str) -> Vec<Value> {
    run(case, &["--query", query]).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Only the letters and digits of the text, which no markup adds to.
fn words(text: &str) -> String {
    let markup = regex::Regex::new(r"</?[a-z][^<>]*>|&#?\w+;").unwrap();
    markup.replace_all(text, "").chars().filter(char::is_ascii_alphanumeric).collect()
}

#[test]
fn each_view_has_each_finding_of_the_json() {
    let findings = [
        "$.policies[?@.status != 'expected_same'].text",
        "$.policies[*].statements[*].gains.*[*]",
        "$.depends_on_costs[*].text",
    ];
    for case in ["aws-day-two", "aws-deferred-policy"] {
        let report: Value = serde_json::from_str(&run(case, &["--format", "json"])).unwrap();
        assert_eq!(query(case, "$.policies[*]"), *report["policies"].as_array().unwrap());
        let texts: Vec<Value> = findings
            .iter()
            .chain(&["$.changes[*].notes[?@.kind != 'opens_to_all'].text"])
            .flat_map(|one| query(case, one))
            .collect();
        assert!(texts.len() >= 5, "{texts:?}");
        for format in ["text", "markdown", "html"] {
            let view = words(&run(case, &["--full", "--format", format]));
            for text in texts.iter().filter_map(Value::as_str) {
                assert!(view.contains(&words(text)), "{case} {format}: {text}");
            }
        }
    }
}

#[test]
fn the_headline_counts_what_is_needless_and_the_gate_names_it() {
    for format in ["text", "markdown", "html"] {
        let view = run("aws-deferred-policy", &["--format", format]);
        assert!(view.contains("5 replacements look needless, and 8 updates are expected to change nothing."), "{view}");
    }
    assert_eq!(query("aws-deferred-policy", "$.changes[?@.needless].address").len(), 5);
    let (_, tripped) = outcome(
        explain()
            .args(["aws-deferred-policy/plan.json", "--fail-on", "needless"])
            .args(["--source", "aws-deferred-policy/plan.tfplan"]),
        3,
    );
    assert!(tripped.contains("--fail-on needless: module.service.aws_s3_bucket.exports"), "{tripped}");
    run("aws-day-two", &["--fail-on", "needless"]);
}

#[test]
fn a_needless_replacement_is_never_folded() {
    let text = run("aws-deferred-policy", &[]);
    assert!(text.contains("-/+ resource \"aws_s3_bucket\" \"exports\" {"));
    assert!(text.contains("# forces replacement only because it is unknown; expected to stay the same"));
    assert!(!text.contains("resource \"aws_iam_policy\" \"logging\""));
    assert!(run("aws-deferred-policy", &["--full"]).contains("resource \"aws_iam_policy\" \"logging\""));
}

#[test]
fn the_binary_plan_beside_the_json_gives_the_old_results_of_reads() {
    let forecast = "$.changes[?@.address == 'module.service.aws_s3_bucket.exports'].forecast.outcome";
    let beside =
        stdout(&["aws-deferred-policy/plan.json", "--source", "aws-deferred-policy/config", "--query", forecast]);
    assert_eq!(beside, "\"same\"\n");
}

//! The safeguards that a destroy loses, against what a real apply ran.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::edits::{base_of, compared};
use crate::testdata;

fn run(arguments: &[&str]) -> String {
    compared("lost-safeguards", &base_of("lost-safeguards"), arguments)
}

#[test]
fn a_provisioner_is_called_skipped_exactly_where_the_apply_did_not_run_it() {
    let report: Value = serde_json::from_str(&run(&["--format", "json"])).unwrap();
    let (mut not_skipped, mut reasons) = (BTreeSet::new(), Vec::new());
    // Each object of this case has a destroy-time provisioner in the base.
    for change in report["changes"].as_array().unwrap() {
        match change["notes"].as_array().unwrap().iter().find(|note| note["kind"] == "provisioner_skipped") {
            Some(note) => reasons.push(note["reason"].as_str().unwrap()),
            None => drop(not_skipped.insert(change["address"].as_str().unwrap())),
        }
    }
    let provisioned = fs::read_to_string(testdata("lost-safeguards/provisioned.txt")).unwrap();
    assert_eq!(not_skipped, provisioned.lines().collect());
    assert_eq!(reasons, ["create_before_destroy", "removed", "tainted", "tainted", "removed"]);
}

#[test]
fn each_summary_tells_each_lost_safeguard_once() {
    for format in ["text", "markdown"] {
        let summary = run(&["--summary", "--format", format]);
        let summary = summary.replace('`', "");
        let summary = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        for words in
            ["had prevent_destroy", "since it is tainted; the same goes for", "does not apply to the new object"]
        {
            assert_eq!(summary.matches(words).count(), 1, "{words}: {summary}");
        }
    }
}

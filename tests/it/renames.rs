//! The `moved` blocks that a report offers. With each case's `moved.tf` added, real Terraform planned no destroy.

use serde_json::{Value, json};

use crate::diff::edited;
use crate::faults::reads;
use crate::{explained, testdata};

#[test]
fn every_view_has_the_shortest_blocks() {
    for case in ["faults/renames", "faults/shifted-module"] {
        let blocks = std::fs::read_to_string(testdata(case).join("moved.tf")).unwrap();
        assert!(explained(case, &["--summary"]).contains(&format!(":\n\n{blocks}\n")), "{case}");
        assert!(explained(case, &["--format", "markdown"]).contains(&format!("```hcl\n{blocks}```")), "{case}");
        assert!(explained(case, &["--format", "html"]).contains(&blocks.replace('"', "&quot;")), "{case}");
        let report: Value = serde_json::from_str(&explained(case, &["--format", "json"])).unwrap();
        assert_eq!(report["moves"][0]["blocks"].as_array().unwrap().len(), blocks.matches("moved {").count());
    }
}

#[test]
fn a_shift_is_named_with_a_key_for_each_instance_that_stays() {
    let block = "from = local_file.welcome[1]\n  to   = local_file.welcome[\"birch\"]";
    reads("count-index-shift", &["local_file.welcome only shift", block], &["from = local_file.welcome[0]"]);
}

#[test]
fn no_key_is_cut_from_a_copy_of_a_secret() {
    let secret = |name: &str| format!("pw-CANARY{name}-7f3a9c");
    let instance = |index: usize, old: &str, new: &str| {
        let change = json!({"actions": ["update"], "before": {"copy": secret(old)}, "after": {"copy": secret(new)}});
        json!({"address": format!("t.n[{index}]"), "mode": "managed", "type": "t", "name": "n", "index": index, "change": change})
    };
    let all = json!({"a": secret("a"), "b": secret("b"), "c": secret("c")});
    let vault = json!({"actions": ["create"], "before": null, "after": all, "after_sensitive": {"a": true, "b": true, "c": true}});
    let changes = [
        instance(0, "a", "b"),
        instance(1, "b", "c"),
        instance(2, "c", "a"),
        json!({"address": "t.vault", "change": vault}),
    ];
    let text = edited(&json!({"format_version": "1.2", "resource_changes": changes}), &[]);
    assert!(text.contains("t.n[2]") && !text.contains("CANARY"), "{text}");
}

//! The explained diff shows the edit itself: in lists, in encoded text, and once for many like changes.

use base64::Engine;
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::diff::{edited, plan_of, update};
use crate::explained;
use crate::faults::reads;

#[track_caller]
fn shows(before: Value, after: Value, shown: &[&str], absent: &[&str]) {
    let text = update(before, after);
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(shown.iter().all(|part| words.contains(part)) && !absent.iter().any(|part| words.contains(part)), "{text}");
}

#[test]
fn second_days_on_other_clouds() {
    for case in ["google-day-two", "azure-day-two", "kubernetes-day-two", "helm-day-two"] {
        assert_snapshot!(case, explained(case, &[]));
    }
}

#[test]
fn a_move_is_shown_as_a_move() {
    let [a, b] = ["/a", "/b"].map(|path| json!({"path": path}));
    shows(
        json!({"rule": [a, b]}),
        json!({"rule": [b, a]}),
        &[r#"~ rule { # moved from index 1 to 0 path = "/b""#],
        &["+ rule"],
    );
    let args = |debug, quiet| json!({"args": ["--debug", debug, "--quiet", quiet]});
    shows(
        args("on", "off"),
        args("off", "on"),
        &[r#""--debug", ~ "on" -> "off", "--quiet", ~ "off" -> "on""#],
        &["moved"],
    );
    reads("ordered-block-inserted", &[r#"(inserted at index 1, ahead of "/basket/*")"#], &["~ path_pattern"]);
}

#[test]
fn json_lists_a_move_at_both_of_its_places() {
    let plan = plan_of(json!({"before": {"args": ["x", "b", "a"]}, "after": {"args": ["a", "x", "b"]}}));
    let report: Value = serde_json::from_str(&edited(&plan, &["--format", "json"])).unwrap();
    let entries = report["changes"][0]["differences"].as_array().unwrap().iter();
    let entries: Vec<_> = entries.map(|one| json!([one["action"], one["path"], one["moved_from"]])).collect();
    assert_eq!(entries, [json!(["delete", ["args", 2], 2]), json!(["create", ["args", 0], 2])]);
}

#[test]
fn members_are_paired_by_a_stable_field() {
    let panel = |id, query| json!({"id": id, "kind": "line", "query": query, "unit": format!("{query}s")});
    let (old, new) =
        ([panel("1", "cpu"), panel("2", "ram")], [panel("1", "disk"), panel("2", "cpu"), panel("3", "ram")]);
    shows(json!({"panel": old}), json!({"panel": new}), &[r#"+ query = "disk""#, r#"~ id = "1" -> "2""#], &["~ query"]);

    let headers = |name| json!({"header": [{"header_name": "A", "value": "on"}, {"header_name": name, "value": "on"}]});
    shows(headers("B"), headers("C"), &[r#"- header_name = "B""#, r#"+ header_name = "C""#], &["~ header_name"]);
}

#[test]
fn a_flag_that_is_the_only_edit_is_not_left_to_the_provider() {
    let listeners = |sni| json!({"listener": [{"name": "a", "sni": sni}, {"name": "b", "sni": true}]});
    shows(listeners(json!(false)), listeners(json!(null)), &["- sni = false"], &["fills in"]);
}

#[test]
fn yaml_is_diffed_by_structure() {
    reads(
        "yaml-changed-key-path",
        &[r#"indexer.resources.limits.memory "256Mi" -> "768Mi""#, "yamlencode({"],
        &["EOT"],
    );
    reads("yaml-respelled-equal", &["same content as YAML"], &["viewers"]);
    assert!(explained("faults/yaml-respelled-equal", &["--full"]).contains("viewers"));
}

#[test]
fn yaml_that_some_reader_takes_differently_is_not_the_same() {
    for (old, new) in [
        ("a: 1.10\nb: x\n", "a: 1.1\nb: x\n"),
        ("a: yes\nb: x\n", "a: \"yes\"\nb: x\n"),
        ("a: 010\nb: x\n", "a: 10\nb: x\n"),
        ("a: 1\na: 2\n", "a: 2\na: 1\n"),
        ("#cloud-config\na: x\n", "a: x\n"),
        ("a: !Ref x\nb: x\n", "a: x\nb: x\n"),
        ("a: [x, z]\nb: x\n", "a: [z, x]\nb: x\n"),
    ] {
        shows(json!({"text": old}), json!({"text": new}), &["~ text"], &["same content"]);
    }
}

#[test]
fn a_rule_still_sees_the_whole_text_of_yaml() {
    let plan = plan_of(json!({"before": {"text": "a: x\nb: x\n"}, "after": {"text": "a: x\nb: z\n"}}));
    let report: Value = serde_json::from_str(&edited(&plan, &["--format", "json"])).unwrap();
    assert_eq!(report["changes"][0]["differences"][0]["after"], "a: x\nb: z\n");
}

#[test]
fn gzip_is_decoded_up_to_a_cap() {
    reads("gzip-user-data", &["base64gzip(", "+ install-agent --channel nightly"], &["H4sI"]);
    let gzipped = |text: String| {
        let mut bytes = Vec::new();
        std::io::copy(&mut flate2::read::GzEncoder::new(text.as_bytes(), Default::default()), &mut bytes).unwrap();
        json!({"data": base64::prelude::BASE64_STANDARD.encode(bytes)})
    };
    shows(gzipped("a\n".repeat(500_000)), gzipped("b\n".repeat(500_000)), &["H4sI"], &["base64gzip"]);
}

#[test]
fn changes_that_are_hard_to_see_are_named() {
    reads("line-endings-only", &["# only changes in line endings (LF to CRLF)"], &["\\r"]);
    reads("reindented-text-hides-edit", &["# also changes in indentation", "9000"], &["+   <inbound>"]);
    reads("long-line-middle-change", &["unchanged bytes]", "option31=turbo9"], &["option5="]);
    shows(json!({"scope": "/Groups/a"}), json!({"scope": "/groups/a"}), &["# only changes in letter case"], &[]);
}

#[test]
fn one_line_that_leaves_its_block_is_marked() {
    let script = |indent| json!({"script": format!("if ready():\n    check()\n{indent}delete()\nexit()\n")});
    shows(script("    "), script(""), &["~ delete() # indentation 4 -> 0"], &[]);
}

#[test]
fn a_note_is_given_once_and_a_result_is_no_block() {
    assert_eq!(
        explained("faults/forced-order-note-repeated", &["--summary"]).matches("create_before_destroy").count(),
        1
    );
    assert!(explained("faults/list-drawn-as-block", &["--full"]).contains("certificates = ["));
}

#[test]
fn like_changes_are_shown_once_and_the_odd_one_is_kept_longest() {
    let change = |index: usize| {
        let after = json!({"id": index, "owner": "platform-engineering", "acl": if index == 217 { "public" } else { "private" }});
        let change =
            json!({"actions": ["update"], "before": {"id": index, "owner": "old", "acl": "private"}, "after": after});
        json!({"address": format!("t.n[{index}]"), "mode": "managed", "type": "t", "name": "n", "index": index, "change": change})
    };
    let plan = json!({"format_version": "1.2", "resource_changes": Vec::from_iter((0..300).map(change))});
    let text = edited(&plan, &[]);
    assert!(text.contains("t.n[0] and 298 others will be") && text.contains("differs from the 299"), "{text}");
    assert!(text.contains("Cannot tell whether 299 instances of t.n give more access"), "{text}");
    assert!(text.lines().count() < 32, "{text}");
    assert_eq!(edited(&plan, &["--full"]).matches("will be updated").count(), 300);
    assert_eq!(edited(&plan, &["--format", "html"]).matches("the same diff as").count(), 298);
    let comment = edited(&plan, &["--format", "markdown", "--max-bytes", "500"]);
    assert!(comment.contains("\"public\""), "{comment}");
}

/// A value whose leaves are `LEAF`. A string may hold a document.
fn shapes() -> impl Strategy<Value = Value> {
    Just(json!("LEAF")).prop_recursive(4, 30, 4, |inner| {
        let keys = prop::sample::select(vec!["name", "id", "tags", "rule", "value", "ports"]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 1..5).prop_map(Value::from),
            prop::collection::vec((keys, inner.clone()), 1..5).prop_map(Value::from_iter),
            (inner, 0..4).prop_map(|(content, encoding)| json!({"ENCODE": [encoding, content]})),
        ]
    })
}

fn numbered(shape: &Value, next: &mut usize) -> Value {
    match shape {
        Value::String(_) => {
            *next += 1;
            format!("old{next}x").into()
        }
        _ => map(shape, &mut |child| numbered(child, next)),
    }
}

fn map(value: &Value, change: &mut dyn FnMut(&Value) -> Value) -> Value {
    match value {
        Value::Object(entries) if let Some(pair) = entries.get("ENCODE") => {
            json!({"ENCODE": [pair[0], change(&pair[1])]})
        }
        Value::Object(entries) => entries.iter().map(|(key, child)| (key.clone(), change(child))).collect(),
        Value::Array(items) => items.iter().map(change).collect(),
        _ => value.clone(),
    }
}

/// Renames leaves, and drops, adds and swaps members.
fn mutated(value: &Value, rng: &mut TestRng) -> Value {
    let (mut value, dice) = (map(value, &mut |child| mutated(child, rng)), rng.next_u32() % 12);
    match (&mut value, dice) {
        (Value::String(text), 0) => *text = text.replace("old", "new"),
        (Value::Array(items), 0) if items.len() > 1 => drop(items.remove(0)),
        (Value::Array(items), 1) => items.insert(0, format!("new{}y", rng.next_u32()).into()),
        (Value::Array(items), 2) => items.rotate_left(1),
        _ => {}
    }
    value
}

fn encoded(value: &Value) -> Value {
    let value = map(value, &mut encoded);
    let Some([encoding, content]) = value["ENCODE"].as_array().map(Vec::as_slice) else { return value };
    match encoding.as_u64() {
        Some(0) => json!([content]).to_string().into(),
        Some(1) => format!("kind: fixed\ncontent: {content}\n").into(),
        Some(2) => format!("{}{content}\n", "a fixed line\n".repeat(12)).into(),
        _ => format!("{} {content} {}", "fixed ".repeat(40), "fixed ".repeat(40)).into(),
    }
}

/// No value here is blank, respelled or a provider's, so `compare` justifies no fold but that of equal values.
#[test]
fn every_leaf_that_differs_is_printed() {
    let (config, rng) = (Config { cases: 40, failure_persistence: None, ..Config::default() }, RngAlgorithm::ChaCha);
    let leaf = regex::Regex::new("(old|new)[0-9]+[xy]").unwrap();
    let run = |(shapes, seed): (Vec<Value>, [u8; 32])| {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        let old =
            numbered(&shapes.into_iter().enumerate().map(|(at, shape)| (format!("a{at}"), shape)).collect(), &mut 0);
        let (new, old) = (encoded(&mutated(&old, &mut rng)), encoded(&old));
        let text = update(old.clone(), new.clone());
        let diff = text.split("\n    }\n").next().unwrap();
        for (own, other) in [(old.to_string(), new.to_string()), (new.to_string(), old.to_string())] {
            for found in leaf.find_iter(&own).map(|found| found.as_str()).filter(|found| !other.contains(found)) {
                prop_assert!(diff.contains(found), "{found} is not in\n{text}");
            }
        }
        // A change of order alone has no leaf of its own.
        for (name, _) in old.as_object().unwrap().iter().filter(|(name, value)| new[*name] != **value) {
            prop_assert!(
                ["~", "+", "-"].iter().any(|sign| diff.contains(&format!("\n      {sign} {name} "))),
                "{name} in\n{text}"
            );
        }
        prop_assert!(!text.contains("same content"), "{text}");
        Ok(())
    };
    let strategy = (prop::collection::vec(shapes(), 10), any::<[u8; 32]>());
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(rng)).run(&strategy, run).unwrap();
}

//! Inputs made to explode. Each ends in a refusal or a fallback that names the limit.

use std::fs;

use serde_json::{Value, json};

use super::HANG;
use crate::input::refuses;
use crate::{explain, outcome, testdata};

const DEPTH: usize = 200_000;

fn plan() -> String {
    fs::read_to_string(testdata("two-resources/plan.json")).unwrap()
}

/// Explains `terraform_data.two`, whose input is `local.bomb`. `local.hole` is unknown. Returns the
/// claim for that input, and the notices.
fn explode(locals: &str, blocks: &str, template: &str) -> (Value, String) {
    let mut plan: Value = serde_json::from_str(&plan()).unwrap();
    plan["configuration"]["root_module"]["resources"][1]["expressions"]["input"]["references"] = json!(["local.bomb"]);
    let source = format!(
        "locals {{\ntext = \"hello world\"\nhole = terraform_data.one.output\n{locals}\n}}\n\
         resource \"terraform_data\" \"one\" {{\ninput = local.text\n}}\n\
         resource \"terraform_data\" \"two\" {{\ninput = local.bomb\n{blocks}\n}}\n"
    );
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in [("plan.json", &*plan.to_string()), ("main.tf", &source), ("bomb.tftpl", template)] {
        fs::write(dir.path().join(name), text).unwrap();
    }
    let arguments = ["--format", "json", "--source", ".", "plan.json"];
    let (json, notices) = outcome(explain().current_dir(dir.path()).args(arguments).timeout(HANG), 0);
    let report: Value = serde_json::from_str(&json).unwrap();
    let is_input = |one: &&Value| one["address"] == "terraform_data.two" && one["path"][0] == "input";
    (report["unknowns"].as_array().unwrap().iter().find(is_input).unwrap().clone(), notices)
}

fn claim(locals: &str) -> Value {
    explode(locals, "", "").0
}

/// 60 locals, each of which applies `step` to the last, for which `@` stands.
fn doubled(first: &str, step: &str) -> Value {
    let steps = (1..=60).map(|n| format!("l{n} = {}\n", step.replace('@', &format!("local.l{}", n - 1))));
    claim(&format!("l0 = {first}\n{}bomb = jsonencode([local.hole, local.l60])", steps.collect::<String>()))
}

#[track_caller]
fn assert_stops(claim: &Value, reason: &str) {
    assert!(claim["kind"] == "unresolved" && claim["reason"].as_str().unwrap().contains(reason), "{claim}");
}

#[track_caller]
fn assert_traced(claim: &Value) {
    assert_eq!(claim["sources"][0]["address"], "terraform_data.one", "{claim}");
}

#[test]
fn deep_json_is_refused() {
    let deep = plan().replace("\"hello world\"", &("[".repeat(DEPTH) + &"]".repeat(DEPTH)));
    refuses(explain().arg("-").write_stdin(deep), &["nested deeper than the limit"]);
}

#[test]
fn deep_json_in_a_string_stays_a_string() {
    let deep = "[".repeat(DEPTH) + &"]".repeat(DEPTH);
    let (text, _) = outcome(explain().arg("--no-source").write_stdin(plan().replace("hello world", &deep)), 0);
    assert!(text.contains(&deep));
}

#[test]
fn deep_source_is_passed_over() {
    for (open, close) in [("[", "]"), ("-", ""), ("\"${", "}\""), ("f(", ")")] {
        let (claim, notices) = explode(&format!("bomb = {}1{}", open.repeat(DEPTH), close.repeat(DEPTH)), "", "");
        assert!(claim["kind"] == "unresolved" && notices.contains("too complex"), "{open}: {notices}");
    }
}

#[test]
fn a_long_traversal_ends() {
    assert_eq!(claim(&format!("bomb = local.hole{}", ".a".repeat(DEPTH)))["kind"], "unresolved");
}

#[test]
fn doubling_known_values_stop_at_a_limit() {
    assert_stops(&doubled("\"ab\"", "\"${@}${@}\""), "past the limit");
    assert_stops(&doubled("[\"a\"]", "concat(@, @)"), "past the limit");
    assert_stops(&doubled("\"aa\"", "replace(@, \"a\", @)"), "past the limit");
}

#[test]
fn doubling_collections_with_a_hole_stop_at_a_limit() {
    assert_stops(&doubled("[local.hole]", "[@, @]"), "past the limit");
    assert_stops(&doubled("[local.hole]", "toset([@, [@]])"), "past the limit");
}

#[test]
fn doubling_strings_with_a_hole_are_still_traced() {
    for step in ["\"${@}${@}\"", "jsonencode([@, @])", "base64encode(\"${@}${@}\")", "replace(@, \"aa\", @)"] {
        assert_traced(&doubled("\"aa${local.hole}\"", step));
    }
}

#[test]
fn cyclic_locals_are_not_what_was_planned() {
    assert_stops(&claim("a = local.b\nb = [local.a, local.hole]\nbomb = local.a"), "does not evaluate");
}

#[test]
fn a_template_that_includes_itself_stops_at_a_limit() {
    let call = "templatefile(\"bomb.tftpl\", { hole = hole })";
    let template = format!("${{hole}}${{{call}}}${{{call}}}");
    let (claim, _) = explode("bomb = templatefile(\"bomb.tftpl\", { hole = local.hole })", "", &template);
    assert_stops(&claim, "past the limit");
}

#[test]
fn nested_loops_stop_at_a_limit() {
    let bodies =
        ["[local.hole, a, b]", "[local.big, a, b] == [local.same, a, b]", "strcontains(local.long, \"x${a}${b}\")"];
    for body in bodies {
        let locals = format!(
            "many = range(1000)\nlong = format(\"%1000000s\", \"a\")\n\
             big = [for a in range(300) : local.many]\nsame = [for a in range(300) : range(1000)]\n\
             bomb = jsonencode([local.hole, [for a in local.many : [for b in local.many : {body}]]])"
        );
        assert_stops(&claim(&locals), "past the limit");
    }
}

#[test]
fn nested_dynamic_blocks_cost_no_other_argument() {
    let blocks = "dynamic \"b\" {\nfor_each = local.many\ncontent {\n".repeat(6) + &"}\n}\n".repeat(6);
    assert_traced(&explode("many = range(1000)\nbomb = local.hole", &blocks, "").0);
}

#[test]
fn a_replacement_by_an_unknown_in_deeply_nested_lists_ends() {
    let nested = |leaf: Value| json!({ "input": (0..60).fold(leaf, |inner, _| json!([inner])) });
    let change = json!({
        "actions": ["delete", "create"], "before": nested(json!("old")), "after": nested(Value::Null),
        "after_unknown": nested(json!(true)), "after_sensitive": {}, "replace_paths": [["input"]],
    });
    let plan = json!({ "resource_changes": [{ "address": "t.deep", "change": change }] });
    let (text, _) = outcome(explain().arg("--no-source").write_stdin(plan.to_string()).timeout(HANG), 0);
    assert!(text.contains("t.deep must be replaced"), "{text}");
}

#[test]
fn a_member_that_may_be_any_of_too_many_secrets_is_masked() {
    // No inner list has an equal on the other side, so the old one may have become any of the 11 new ones.
    let lists = |item: &dyn Fn(usize, usize) -> Value| json!({ "input": Vec::from_iter((0..11).map(|i| Vec::from_iter((0..10).map(|j| item(i, j))))) });
    let mask = lists(&|i, _| if i < 10 { json!({ "other": true }) } else { json!({ "key": true }) });
    let change = json!({
        "actions": ["update"], "before": { "input": [[{ "key": "short" }]] }, "before_sensitive": {},
        "after": lists(&|i, j| json!({ "key": format!("{i}-{j}"), "other": "x" })), "after_sensitive": mask,
    });
    let plan = json!({ "resource_changes": [{ "address": "t.wide", "change": change }] });
    let (text, _) = outcome(explain().args(["--no-source", "--full"]).write_stdin(plan.to_string()), 0);
    assert!(text.contains("t.wide") && !text.contains("short"), "{text}");
}

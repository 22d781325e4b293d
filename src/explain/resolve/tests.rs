use serde_json::{Value as Json, json};

use super::resolve;
use crate::explain::samples::SamplePlan;
use crate::redact::Secrets;

/// The resolved plan, and how many values stay unknown.
fn resolved_plan(arguments: &str, planned: &str) -> (Json, usize) {
    let source = format!("resource \"example_key\" \"k\" {{}}\nresource \"example_app\" \"a\" {{\n{arguments}\n}}");
    let key = "create example_key.k { id = unknown, host = unknown, port = unknown }";
    let mut analysis = SamplePlan::new(&source, &format!("{key}\ncreate example_app.a {{ {planned} }}")).analysis();
    analysis.plan.text = Some(r#"{"resource_changes": [{"change": {}}, {"change": {}}], "configuration": {}}"#.into());
    let secrets = Secrets::new([(&analysis.plan, &analysis.declared)].into_iter(), &[]);
    let resolved = resolve(&analysis, &secrets, false).unwrap();
    let mut text = Vec::new();
    resolved.json.write(&mut |piece| std::io::Write::write_all(&mut text, piece.as_bytes())).unwrap();
    (serde_json::from_slice(&text).unwrap(), resolved.open.len())
}

/// The same, with only the `after` of the last change.
fn resolved(arguments: &str, planned: &str) -> (Json, usize) {
    let (mut plan, open) = resolved_plan(arguments, planned);
    (plan["resource_changes"][1]["change"]["after"].take(), open)
}

#[test]
fn a_reference_that_plan_json_loses_is_added_in_any_block() {
    let arguments = r#"
        rule { port = 22 }
        dynamic "rule" {
          for_each = [example_key.k.id]
          content { key_id = rule.value }
        }"#;
    let (plan, _) =
        resolved_plan(arguments, "rule = [{ port = 22, key_id = null }, { port = null, key_id = unknown }]");
    let resources = plan["configuration"]["root_module"]["resources"].as_array().unwrap();
    let rules = &resources.iter().rfind(|it| it["address"] == "example_app.a").unwrap()["expressions"]["rule"];
    assert_eq!(rules[1], json!({ "key_id": { "references": ["example_key.k.id", "example_key.k"] } }));
}

#[test]
fn one_formula_has_one_placeholder_unless_it_is_impure() {
    let arguments =
        "a = md5(example_key.k.id)\nb = md5(example_key.k.id)\nc = sha1(example_key.k.id)\nd = uuid()\ne = uuid()";
    let (after, _) = resolved(arguments, "a = unknown, b = unknown, c = unknown, d = unknown, e = unknown");
    let texts = json!({ "a": "local.unknown_1", "b": "local.unknown_1", "c": "local.unknown_2", "d": "local.unknown_3", "e": "local.unknown_4" });
    assert_eq!(after, texts);
}

#[test]
fn what_may_be_no_text_stays_unknown() {
    for written in [
        "example_key.k.port",
        "length(example_key.k.host)",
        "split(\",\", example_key.k.host)",
        "example_key.k.host == \"a\" ? example_key.k.id : null",
        "[for part in split(\",\", example_key.k.host) : part]",
    ] {
        assert_eq!(resolved(&format!("setting = {written}"), "setting = unknown"), (Json::Null, 1), "{written}");
    }
}

#[test]
fn a_policy_is_given_only_as_json_with_its_statements() {
    let policy = |written: &str| resolved(&format!("policy = {written}"), "policy = unknown").0["policy"].take();
    assert_eq!(policy("jsonencode({ Statement = jsondecode(example_key.k.host) })"), Json::Null);
    assert_eq!(policy("base64decode(example_key.k.host)"), Json::Null);
    let within_template = policy(r#""{\"Statement\": [{\"Resource\": ${jsonencode([example_key.k.id])}}]}""#);
    assert_eq!(within_template, r#"{"Statement":[{"Resource":["example_key.k.id"]}]}"#);
    let conditional = policy("jsonencode({ Statement = [{ Condition = jsondecode(example_key.k.host) }] })");
    assert_eq!(conditional, r#"{"Statement":[{"Condition":{"local.unknown_1":null}}]}"#);
}

#[test]
fn only_the_secret_in_a_script_is_masked() {
    let (after, _) = resolved(r#"script = "API_TOKEN=abc run ${example_key.k.host}""#, "script = unknown");
    assert_eq!(after["script"], "API_TOKEN=(sensitive value) run example_key.k.host");
}

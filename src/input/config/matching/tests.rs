//! One resource in a plan against one in source, for the forms that plan JSON blurs.

use serde_json::json;

use super::*;
use crate::base::value::Value;
use crate::input::config::{Resource, from_plan};

/// A file name and its text, which serve as every module's source. It counts how often it is read.
struct OneFile(&'static str, String, usize);

impl SourceTree for OneFile {
    fn installed(&self, _key: &str) -> Option<&Installed> {
        None
    }

    fn files(&mut self, _key: &str, _dir: &str) -> Vec<SourceFile> {
        self.2 += 1;
        vec![SourceFile { name: self.0.into(), text: Ok(self.1.clone()) }]
    }
}

fn planned(root: serde_json::Value) -> Module {
    from_plan(&Value::from_json(&json!({ "root_module": root }).to_string()).unwrap()).unwrap()
}

/// The merged `t.a`, and whether anything differed. `t.b` is there to be referred to.
fn merged(mut recorded: serde_json::Value, mut tree: OneFile, version: &str) -> (Resource, bool) {
    recorded["address"] = "t.a".into();
    let mut root = planned(json!({ "resources": [recorded, { "address": "t.b" }] }));
    let findings = add_source(&mut root, Some(version), &mut tree);
    assert!(root.has_source_code);
    (root.resources.into_values().next().unwrap(), findings.count() > 0)
}

fn native(body: &str) -> OneFile {
    OneFile("main.tf", format!("resource t a {{\n{body}\n}}\nresource t b {{}}"), 0)
}

#[test]
fn an_argument_agrees_only_if_it_could_be_the_recorded_one() {
    let references = json!({ "references": ["t.b.id", "t.b", "t.b.arn", "t.b"] });
    let cases = [
        (&references, "f(t.b.id, t.b.arn)", true),
        (&references, "f(t.b.arn, t.b.id)", false),
        (&references, "t.b.id", false),
        (&json!({ "constant_value": 3 }), "1 + 2", true),
        (&json!({ "constant_value": 3 }), "3.0", true),
        (&json!({ "constant_value": 3 }), "4", false),
        (&json!({ "constant_value": 3 }), "uuid()", false),
        (&json!({ "constant_value": "${a}" }), r#""$${a}""#, true),
        (&json!({ "constant_value": "a\n" }), "<<E\r\na\r\nE", true),
        (&json!({}), "uuid()", true),
        (&json!({}), "3", false),
    ];
    for (recorded, written, agrees) in cases {
        let (resource, differs) =
            merged(json!({ "expressions": { "x": recorded } }), native(&format!("x = {written}")), "1.9.0");
        let is_located = resource.body.arguments["x"].location.is_some();
        assert_eq!((!differs, resource.body.complete, is_located), (agrees, agrees, agrees), "{written}");
    }
}

#[test]
fn blocks_replace_the_one_expression_that_they_collapse_into() {
    let cases = [
        (json!({ "references": ["t.b.id", "t.b"] }), "port = t.b.id", true),
        (json!({ "references": ["t.b.id", "t.b"] }), "port = t.b.arn", false),
        (json!({ "constant_value": [{ "port": 80, "name": null }] }), "port = \"80\"", true),
        (json!({ "constant_value": [{ "port": 80, "name": null }] }), "port = 22", false),
        (json!({}), "", true),
    ];
    for (recorded, written, agrees) in cases {
        let source = native(&format!("rule {{ {written} }}"));
        let (Resource { body, .. }, differs) = merged(json!({ "expressions": { "rule": recorded } }), source, "1.9.0");
        assert_eq!(
            (!differs, body.blocks.len() == 1, body.arguments.is_empty()),
            (agrees, agrees, agrees),
            "{written}"
        );
    }
    assert!(!merged(json!({}), native("rule { port = 80 }"), "1.0.11").1);
    assert!(merged(json!({}), native("rule { port = 80 }"), "1.1.0").1);
}

#[test]
fn a_dynamic_block_is_taken_only_if_the_plan_has_all_that_it_names() {
    for (name, is_planned) in [("t.b", true), ("t.c", false)] {
        let source = native(&format!("dynamic r {{\n for_each = {name}.all\n content {{ x = r.value }}\n}}"));
        let (Resource { body, .. }, _) = merged(json!({}), source, "1.9.0");
        assert_eq!((body.blocks.len() == 1, body.complete), (is_planned, is_planned));
    }
}

#[test]
fn only_a_repetition_without_references_or_a_constant_may_be_missing_from_the_plan() {
    for (written, agrees) in [("for_each = toset([1])", true), ("count = 2", false), ("count = t.b.n", false)] {
        let (resource, differs) = merged(json!({}), native(written), "1.9.0");
        assert_eq!((!differs, resource.repetition.is_some()), (agrees, agrees), "{written}");
    }
}

#[test]
fn the_plan_tells_blocks_from_arguments_in_json_syntax() {
    let recorded = json!({ "expressions": {
        "rule": [{ "x": { "constant_value": "${1}" } }],
        "tags": { "constant_value": { "x": 1 } },
    }});
    let source = json!({ "resource": { "t": { "a": { "rule": { "x": "${1}" }, "tags": { "x": 1 } }, "b": {} } } });
    let (Resource { body, .. }, differs) = merged(recorded, OneFile("a.tf.json", source.to_string(), 0), "1.9.0");
    assert!(!differs && body.complete && body.arguments.keys().map(|name| &**name).eq(["tags"]));
    assert!(body.blocks.iter().map(|block| &*block.name).eq(["rule"]));
}

#[test]
fn a_directory_is_read_once_for_all_its_calls() {
    let mut root = planned(json!({ "module_calls": { "a": { "source": "./m" }, "b": { "source": "./x/../m/" } } }));
    let mut tree = OneFile("main.tf", "module a {}\nmodule b {}".into(), 0);
    add_source(&mut root, None, &mut tree);
    assert_eq!((tree.2, root.calls["b"].module.dir.as_deref()), (2, Some("m")));
}

//! Long chains and deep nesting, through every command and format. None may overflow the stack.

use std::fs;

use serde_json::{Value, json};

use super::{HANG, setting};
use crate::{explain, recorded_plan};

/// `ADDRESS` stands for the end of the chain, and `START` for its start.
const COMMANDS: [&str; 10] = [
    "head/plan.json --base base --full --fail-if $..nothing",
    "head/plan.json --base base --format json",
    "head/plan.json --base base --format markdown",
    "head/plan.json --base base --format html",
    "head/plan.json --base base --format codequality",
    "why ADDRESS head/plan.json --base base",
    "why START head/plan.json",
    "compare base/plan.json head/plan.json --full",
    "cycles head",
    "resolve head/plan.json",
];

/// A debug build has the larger frames, and overflows on a chain of this length wherever a costly recursion does not
/// grow its stack. For the cheap ones, set this to 100,000.
fn length() -> usize {
    setting("TFPLAN_CHAIN_LENGTH", 1_500) as usize
}

/// For the chains that differ only in their step. A run with a length of its own tries every command on these too.
fn few_commands() -> &'static [&'static str] {
    if std::env::var_os("TFPLAN_CHAIN_LENGTH").is_some() { &COMMANDS } else { &COMMANDS[..1] }
}

/// Runs each command on a plan and its source, whose base version has `old` for `hello world`.
fn survives(name: &str, commands: &[&str], plan: &Value, source: &str, [start, end]: [&str; 2]) {
    let scratch = tempfile::tempdir().unwrap();
    for (side, text) in [("base", "old"), ("head", "hello world")] {
        let dir = scratch.path().join(side);
        fs::create_dir(&dir).unwrap();
        fs::write(dir.join("plan.json"), plan.to_string().replace("hello world", text)).unwrap();
        fs::write(dir.join("main.tf"), source.replace("hello world", text)).unwrap();
        fs::write(dir.join("wrap.tftpl"), "<${inner}>").unwrap();
    }
    for command in commands {
        let command = command.replace("ADDRESS", end).replace("START", start);
        let output = explain().current_dir(&scratch).args(command.split(' ')).timeout(HANG).output().unwrap();
        if !matches!(output.status.code(), Some(0 | 3)) {
            let stderr = String::from_utf8_lossy(&output.stderr);
            panic!("{name}: `{command}` in {}: {}\n{stderr}", scratch.keep().display(), output.status);
        }
    }
}

/// `terraform_data.two` reads `local.last`, and `local.l0` is unknown.
fn survives_locals(name: &str, commands: &[&str], locals: &str) {
    let mut plan = recorded_plan("two-resources");
    plan["configuration"]["root_module"]["resources"][1]["expressions"]["input"]["references"] = json!(["local.last"]);
    let change = &mut plan["resource_changes"][1]["change"];
    (change["actions"], change["before"]) = (json!(["update"]), json!({ "input": "before" }));
    let source = format!(
        "locals {{\ntext = \"hello world\"\nl0 = terraform_data.one.output\n{locals}\n}}\n\
         resource \"terraform_data\" \"one\" {{\ninput = local.text\n}}\n\
         resource \"terraform_data\" \"two\" {{\ninput = local.last\n}}\n"
    );
    survives(name, commands, &plan, &source, ["terraform_data.one", "terraform_data.two"]);
}

/// Each local applies a step to the one before it, for which `@` stands.
fn survives_steps(commands: &[&str], steps: &[&str]) {
    for step in steps {
        let local = |n: usize| format!("l{n} = {}\n", step.replace('@', &format!("local.l{}", n - 1)));
        let locals: String = (1..=length()).map(local).collect();
        // Evaluation stops at a depth. Reading every 1,000th local first makes a chain of holes that is longer.
        let stages: String = (0..length()).step_by(1_000).map(|n| format!("local.l{n}, ")).collect();
        let last = format!("last = [{stages}local.l{}][{}]", length(), length().div_ceil(1_000));
        survives_locals(step, commands, &(locals + &last));
    }
}

#[test]
fn a_chain_of_locals_that_makes_a_deep_preview() {
    survives_steps(&COMMANDS, &["base64encode(@)"]);
}

#[test]
fn chains_of_locals_and_operators() {
    survives_steps(
        few_commands(),
        &["@", "@ + 1", "@.a", "local.l0 == 1 ? @ : null", "[for x in @ : x]", "try(tolist(@), [])"],
    );
}

#[test]
fn chains_of_templates_and_encodings() {
    survives_steps(
        few_commands(),
        &[
            "\"a${@}\"",
            "jsonencode({ a = @ })",
            "replace(@, \"a\", \"b\")",
            "templatefile(\"wrap.tftpl\", { inner = sensitive(@) })",
        ],
    );
}

#[test]
fn chains_of_collections() {
    survives_steps(few_commands(), &["[@]", "toset([@])", "slice(tolist([@]), 0, 0)", "true ? null : [@]"]);
}

#[test]
fn the_deepest_expressions_that_are_parsed() {
    let splats = format!("local.l0{}[", "[*]".repeat(30));
    for (open, close) in
        [("[", "]"), ("{ a = ", "}"), ("\"a${", "}\""), ("upper(", ")"), ("1 + (", ")"), (&splats, "]")]
    {
        survives_locals(open, few_commands(), &format!("last = {}local.l0{}", open.repeat(62), close.repeat(62)));
    }
}

fn replacement(address: &str, before: Value) -> Value {
    let change = json!({
        "actions": ["delete", "create"], "before": { "id": "id", "input": before, "output": before }, "after": {},
        "after_unknown": { "id": true, "input": true, "output": true }, "after_sensitive": {},
        "replace_paths": [["input"]],
    });
    json!({ "address": address, "provider_name": "terraform.io/builtin/terraform", "change": change })
}

#[test]
fn chains_of_resources() {
    for (input, commands) in [("@", &COMMANDS[..]), ("\"a${@}\"", few_commands()), ("jsonencode([@])", few_commands())]
    {
        let mut plan = recorded_plan("two-resources");
        let mut source = String::from("locals {\ntext = \"hello world\"\n}\n");
        let mut add = |name: &str, expression: &str, references: &[&str]| {
            source += &format!("resource \"terraform_data\" \"{name}\" {{\ninput = {expression}\n}}\n");
            json!({
                "address": format!("terraform_data.{name}"), "mode": "managed", "type": "terraform_data", "name": name,
                "provider_config_key": "terraform", "expressions": { "input": { "references": references } },
            })
        };
        let mut blocks = vec![add("one", "local.text", &["local.text"])];
        // The end of the chain comes first, so that no link is worked out before the one that needs it.
        for n in (0..length()).rev() {
            let from = if n == 0 { "terraform_data.one".into() } else { format!("terraform_data.r{}", n - 1) };
            let output = format!("{from}.output");
            blocks.push(add(&format!("r{n}"), &input.replace('@', &output), &[&output, &from]));
        }
        let links = blocks[1..].iter().map(|block| replacement(block["address"].as_str().unwrap(), "before".into()));
        plan["resource_changes"] = links.chain([plan["resource_changes"][0].clone()]).collect();
        plan["configuration"]["root_module"]["resources"] = blocks.into();
        survives(input, commands, &plan, &source, ["terraform_data.one", &format!("terraform_data.r{}", length() - 1)]);
    }
}

#[test]
fn a_chain_of_modules() {
    let mut plan = recorded_plan("two-resources");
    let module = json!({ "variables": { "v": {} }, "outputs": { "o": { "expression": { "references": ["var.v"] } } } });
    let root = &mut plan["configuration"]["root_module"];
    let mut from = "terraform_data.one.output".to_owned();
    for n in 0..length() {
        let expressions = json!({ "v": { "references": [from] } });
        root["module_calls"][format!("m{n}")] =
            json!({ "source": "./m", "expressions": expressions, "module": module });
        from = format!("module.m{n}.o");
    }
    root["resources"][1]["expressions"]["input"]["references"] = json!([from]);
    let (json, _) = crate::outcome(explain().args(["--no-source", "--format=json"]).write_stdin(plan.to_string()), 0);
    assert!(json.contains("terraform_data.two"));
}

#[test]
fn deep_values_paths_and_addresses() {
    let nested = |leaf: Value| (0..110).fold(leaf, |inner, _| json!({ "a": inner }));
    let documents = |leaf: &str| (0..4).fold(json!(leaf), |inner, _| nested(inner).to_string().into());
    let mut change = replacement("terraform_data.deep", nested(documents("before")));
    change["change"]["after"] = json!({ "input": nested(documents("hello world")) });
    change["change"]["after_unknown"] = json!({ "id": true });
    change["change"]["replace_paths"] = json!([vec!["input"; 100 * length()]]);
    let mut plan = recorded_plan("two-resources");
    plan["resource_changes"].as_array_mut().unwrap().push(change);
    let source = fs::read_to_string(crate::testdata("two-resources/config/main.tf")).unwrap();
    survives("values", &COMMANDS, &plan, &source, ["terraform_data.one", "terraform_data.deep"]);

    plan["resource_changes"][2]["address"] = ("module.m.".repeat(100 * length()) + "a.b").into();
    crate::input::refuses(explain().arg("-").write_stdin(plan.to_string()), &["nested deeper than the limit"]);
}

#[test]
fn the_deepest_queries_that_fit() {
    for (open, close) in [("(", ")"), ("!(", ")"), ("@[?", "]")] {
        let depth = 4_000 / (open.len() + close.len());
        let query = format!("$.changes[?{}@.a{}]", open.repeat(depth), close.repeat(depth));
        let output = explain().args(["two-resources/plan.json", "--query", &query]).timeout(HANG).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 2)), "{open}: {}", output.status);
    }
}

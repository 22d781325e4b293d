//! The `cycles` command. `generator/cycles.py` compares it with Terraform itself.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{cases, explain, outcome};

/// Stdout and stderr for a configuration of these files.
fn run(files: &[(&str, &str)], code: i32) -> (String, String) {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    outcome(explain().args(["cycles", "--format", "json"]).arg(dir.path()), code)
}

/// What the only cycle of these files should split. Null for a real one.
fn split(files: &[(&str, &str)]) -> Value {
    let report: Value = serde_json::from_str(&run(files, 3).0).unwrap();
    let [cycle] = &report["cycles"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(cycle["real"], cycle["split"].is_null());
    cycle["split"].clone()
}

#[test]
fn each_cycle_is_printed_in_order() {
    for case in ["cycle-object-variable", "cycle-real", "cycle-provider"] {
        assert_snapshot!(case, outcome(explain().args(["cycles", &format!("faults/{case}/config")]), 3).0);
    }
}

#[test]
fn what_terraform_plans_has_none() {
    for case in cases().into_iter().filter(|case| crate::testdata(case).join("config").exists()) {
        assert!(outcome(explain().args(["cycles", &format!("{case}/config")]), 0).0.starts_with("No cycles"), "{case}");
    }
}

#[test]
fn a_cycle_is_real_only_if_a_value_needs_itself() {
    let object = "locals {\n  all = { name = \"x\", net = { cidr = \"y\", id = t_a.a.id } }\n}\n";
    let reading = |input: &str| {
        split(&[("a.tf", object), ("b.tf", &format!("resource \"t_a\" \"a\" {{\n  input = {input}\n}}\n"))])
    };
    let fields = |field: &str| json!({"address": "local.all", "fields": [field]});
    assert_eq!(reading("local.all.name"), fields("net"));
    assert_eq!(reading("lookup(merge(local.all, {}), \"name\")"), fields("net"));
    assert_eq!(reading("length(local.all)"), fields("net"));
    assert_eq!(reading("local.all.net.cidr"), fields("net.id"));
    assert_eq!(reading("[for one in local.all : one.cidr]"), fields("net.id"));
    for real in [
        "local.all.net.id",
        "jsonencode(local.all)",
        "local.all[var.key]",
        "[for one in local.all : one.id]",
        "local.all.*.net.id",
    ] {
        assert_eq!(reading(real), Value::Null, "{real}");
    }
}

#[test]
fn a_whole_module_waits_for_all_that_is_in_it() {
    let child = (
        "m/main.tf",
        "variable \"v\" {}\nresource \"t_a\" \"a\" {\n  input = var.v\n}\noutput \"o\" {\n  value = 1\n}\n",
    );
    let root = |value: &str| {
        format!(
            "module \"m\" {{\n  source = \"./m\"\n  count = 1\n  v = t_b.b.id\n}}\nresource \"t_b\" \"b\" {{\n  {value}\n}}\n"
        )
    };
    run(&[child, ("main.tf", &root("input = module.m[0].o"))], 0);
    assert_eq!(
        split(&[child, ("main.tf", &root("input = module.m[*].o"))]),
        json!({"address": "module.m", "fields": []})
    );
    assert_eq!(split(&[child, ("main.tf", &root("depends_on = [module.m]"))]), Value::Null);
}

#[test]
fn what_cannot_be_read_is_said() {
    let remote =
        "module \"m\" {\n  source = \"a/b/c\"\n  v = t_b.b.id\n}\nresource \"t_b\" \"b\" {\n  input = module.m.o\n}\n";
    assert!(run(&[("main.tf", remote)], 0).1.contains("module.m is not installed"));
    assert!(run(&[("notes.txt", "")], 1).1.contains("holds no .tf file"));
    assert!(run(&[("main.tf", "locals {\n  a = (\n")], 1).1.contains("does not parse"));
    let endless = "module \"a\" {\n  source = \"./\"\n}\nmodule \"b\" {\n  source = \"./\"\n}\n";
    assert!(run(&[("main.tf", endless)], 1).1.contains("calls too many modules"));
}

#[test]
fn a_cycle_through_a_function_that_is_not_followed_is_not_called_real() {
    for (field, verdict) in [("flatten([local.pair])[0].plain", "Cannot tell"), ("upper(local.pair.back)", "is real")] {
        let dir = tempfile::tempdir().unwrap();
        let source = format!("locals {{\n  pair = {{ plain = 1, back = local.part }}\n  part = {field}\n}}\n");
        std::fs::write(dir.path().join("main.tf"), source).unwrap();
        let (text, _) = crate::outcome(crate::explain().arg("cycles").arg(dir.path()), 3);
        assert!(text.contains(verdict), "{text}");
    }
}

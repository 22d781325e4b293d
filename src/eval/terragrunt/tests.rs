use super::{Mocking, TreeOnDisk, Unit, is_unit, unit};
use crate::base::value::{Gap, Hole, Value};
use crate::eval::functions::json_text;
use crate::eval::{FileContent, Files};

/// Each file by its path below `/repo`.
struct Inline(Vec<(String, String)>);

impl Files for Inline {
    fn read(&self, path: &str, _: &str) -> Option<FileContent> {
        let (_, text) = self.0.iter().find(|(own, _)| own == path)?;
        Some(FileContent { bytes: text.clone().into(), is_untracked: false })
    }

    fn list(&self, _: &str, _: &str, _: &str) -> Option<Vec<String>> {
        None
    }
}

fn tree(files: &[(&str, &str)]) -> TreeOnDisk {
    let files = files.iter().map(|(path, text)| (path.to_string(), text.to_string()));
    TreeOnDisk::new(Box::new(Inline(files.collect())), "/repo".into(), Some("/repo".into()))
}

/// The unit in `dir`. Each dependency has one output, `id`, which is its directory.
fn unit_in(dir: &str, files: &[(&str, &str)]) -> Unit {
    let outputs = |it: &super::Dependency| Value::object([("id".into(), it.dir.as_deref().unwrap_or("?").into())]);
    unit(&tree(files), &format!("/repo/{dir}").into(), &outputs).unwrap()
}

fn app(text: &str) -> Unit {
    unit_in("app", &[("app/terragrunt.hcl", text)])
}

#[track_caller]
fn inputs(unit: &Unit) -> String {
    json_text(&unit.inputs.value()).as_str().expect("all inputs are known").to_string()
}

#[test]
fn inputs_read_locals_in_any_order_and_the_outputs_of_dependencies() {
    let unit = app(r#"
        locals {
          a = "${local.b}-a"
          b = "b"
        }
        dependency "net" { config_path = "../net" }
        inputs = { name = local.a, vpc = dependency.net.outputs.id }
    "#);
    assert_eq!(inputs(&unit), r#"{"name":"b-a","vpc":"/repo/net"}"#);
    assert!(unit.problems.is_empty() && unit.unfollowed.is_empty());
}

#[test]
fn a_directory_is_a_unit_only_with_a_file_in_either_syntax() {
    let files = [("a/terragrunt.hcl.json", r#"{"inputs": {"n": "${1 + 1}"}}"#), ("b/main.tf", "")];
    assert_eq!(inputs(&unit_in("a", &files)), r#"{"n":2}"#);
    assert!(!is_unit(&tree(&files), &"/repo/b".into()));
}

#[test]
fn an_included_file_is_merged_by_its_strategy() {
    for (strategy, merged) in [
        ("shallow", r#"{"key":"live/app","tags":{"b":2}}"#),
        ("deep", r#"{"key":"live/app","tags":{"a":1,"b":2}}"#),
        ("no_merge", r#"{"tags":{"b":2}}"#),
    ] {
        let own = format!(
            "include \"root\" {{\npath = find_in_parent_folders(\"root.hcl\")\nmerge_strategy = \"{strategy}\"\n}}\n\
             inputs = {{ tags = {{ b = 2 }} }}"
        );
        let root = "inputs = { key = path_relative_to_include(), tags = { a = 1 } }";
        assert_eq!(inputs(&unit_in("live/app", &[("root.hcl", root), ("live/app/terragrunt.hcl", &own)])), merged);
    }
}

#[test]
fn the_settings_of_a_dependency_say_when_its_mocks_are_used() {
    for (setting, mocking) in [
        ("", Mocking::WithoutState),
        ("skip_outputs = true", Mocking::Always),
        ("mock_outputs_merge_with_state = true", Mocking::Merged),
        ("mock_outputs_merge_strategy_with_state = \"deep_map_only\"", Mocking::MergedDeeply),
    ] {
        let unit = app(&format!("dependency \"net\" {{\nconfig_path = \"../net\"\n{setting}\n}}"));
        assert!(matches!(&unit.dependencies[..], [only] if only.mocking == mocking), "{setting}");
    }
}

#[test]
fn a_disabled_dependency_gives_its_mocks_and_is_no_link() {
    let unit = app(r#"
        dependency "net" {
          config_path  = "../net"
          enabled      = false
          mock_outputs = { id = "mock" }
        }
        inputs = dependency.net.outputs
    "#);
    assert_eq!((inputs(&unit).as_str(), unit.dependencies.len()), (r#"{"id":"mock"}"#, 0));
}

#[test]
fn what_cannot_be_worked_out_is_noted_and_hides_no_other_input() {
    let unit = app(r#"
        dependency "net" { config_path = run_cmd("where") }
        inputs = merge(jsondecode(run_cmd("terragrunt", "output")), { size = 1 })
    "#);
    assert_eq!((Vec::from_iter(unit.inputs.known.keys()), unit.inputs.unread.len()), (vec![&"size".into()], 1));
    assert_eq!(unit.problems, ["the `config_path` at app/terragrunt.hcl:2 cannot be worked out"]);
    assert_eq!(unit.unfollowed, ["it runs a command that may read outputs"]);
}

#[test]
fn units_that_share_a_stack_file_each_get_their_own_values_and_its_problems() {
    let units_with = |local: &str| {
        let block = |name| {
            format!("unit \"{name}\" {{\nsource = \"../app\"\npath = \"{name}\"\nvalues = {{ {name} = local.x }}\n}}\n")
        };
        let stack = format!("locals {{ x = {local} }}\n{}{}", block("a"), block("b"));
        let tree = tree(&[("live/terragrunt.stack.hcl", &stack), ("app/terragrunt.hcl", "inputs = values")]);
        ["a", "b"].map(|name| {
            unit(&tree, &format!("/repo/live/.terragrunt-stack/{name}").into(), &super::unseen_outputs).unwrap()
        })
    };
    assert_eq!(units_with("1").each_ref().map(inputs), [r#"{"a":1}"#, r#"{"b":1}"#]);
    // Terragrunt evaluates the file once, for the stack.
    let original_dirs = units_with("basename(get_original_terragrunt_dir())");
    assert_eq!(original_dirs.each_ref().map(inputs), [r#"{"a":"live"}"#, r#"{"b":"live"}"#]);
    let problems = units_with(r#"read_terragrunt_config("gone.hcl")"#).map(|unit| unit.problems.join(", "));
    assert_eq!(problems, ["live/gone.hcl is not a readable file"; 2]);
}

#[test]
fn a_unit_names_the_blocks_of_stack_files_that_it_takes_anything_from() {
    let block = |kind: &str, name: &str, more: &str| {
        format!("{kind} \"{name}\" {{\nsource = \"/repo/{kind}\"\npath = \"{name}\"\n{more}\n}}\n")
    };
    let inner =
        [("a", "values = { peer = unit.b.path }"), ("b", ""), ("c", "")].map(|(it, more)| block("unit", it, more));
    let tree = tree(&[
        ("live/terragrunt.stack.hcl", &[block("stack", "eu", ""), block("stack", "us", "")].concat()),
        ("stack/terragrunt.stack.hcl", &inner.concat()),
        ("unit/terragrunt.hcl", "inputs = values"),
        ("reader/terragrunt.hcl", "dependency \"all\" { config_path = \"../stack\" }"),
    ]);
    let blocks = |dir: &str| {
        Vec::from_iter(unit(&tree, &format!("/repo/{dir}").into(), &super::unseen_outputs).unwrap().stack_blocks)
    };
    assert_eq!(blocks("live/.terragrunt-stack/eu/.terragrunt-stack/a"), ["a", "b", "eu"]);
    assert_eq!(blocks("live/.terragrunt-stack/eu/.terragrunt-stack/c"), ["c", "eu"]);
    assert_eq!(blocks("reader"), ["a", "b", "c"]);
}

#[test]
fn a_stack_file_and_a_file_of_values_can_be_read_as_configurations() {
    let stack =
        "locals { size = 3 }\nunit \"db\" {\nsource = \"../db\"\npath = \"db\"\nvalues = { size = local.size }\n}";
    let unit = r#"
        locals {
          stack  = read_terragrunt_config("../live/terragrunt.stack.hcl")
          values = read_terragrunt_config("terragrunt.values.hcl")
        }
        inputs = { stack = local.stack, values = local.values }"#;
    let files =
        [("live/terragrunt.stack.hcl", stack), ("app/terragrunt.hcl", unit), ("app/terragrunt.values.hcl", "x = 1")];
    let db = r#"{"name":"db","path":"db","source":"../db","values":{"size":3}}"#;
    let expected =
        format!(r#"{{"stack":{{"local":{{"size":3}},"stack":{{}},"unit":{{"db":{db}}}}},"values":{{"x":1}}}}"#);
    assert_eq!(inputs(&unit_in("app", &files)), expected);
    // A stack file that reads itself is a problem, and no endless loop.
    let circular = "locals { own = read_terragrunt_config(\"terragrunt.stack.hcl\") }";
    assert!(!unit_in("app", &[("live/terragrunt.stack.hcl", circular), files[1], files[2]]).problems.is_empty());
}

#[test]
fn a_stack_file_gives_a_unit_its_source_and_its_values() {
    let stack = "unit \"web\" {\nsource = \"../units/web\"\npath = \"web\"\nvalues = { size = 3 }\n}";
    let files = [
        ("live/terragrunt.stack.hcl", stack),
        ("units/web/terragrunt.hcl", "inputs = { size = values.size }"),
        ("app/terragrunt.hcl", "dependency \"all\" { config_path = \"../live\" }\ninputs = dependency.all.outputs"),
    ];
    assert_eq!(inputs(&unit_in("live/.terragrunt-stack/web", &files)), r#"{"size":3}"#);
    assert_eq!(inputs(&unit_in("app", &files)), r#"{"web":{"id":"/repo/live/.terragrunt-stack/web"}}"#);
}

#[test]
fn only_a_local_source_has_a_directory() {
    let dir = |source: &str| app(&format!("terraform {{ source = \"{source}\" }}")).module_dir("/repo/app");
    assert_eq!(dir("../modules//web").as_deref(), Some("/repo/modules/web"));
    assert_eq!(dir("git::https://example.test/web"), None);
}

#[test]
fn a_file_that_reads_itself_stops_at_once_and_the_others_are_still_read() {
    let own =
        r#"inputs = { a = read_terragrunt_config("../loop.hcl"), b = read_terragrunt_config("../b.hcl").locals.b }"#;
    let looping = r#"locals { again = read_terragrunt_config("loop.hcl") }"#;
    let unit = unit_in("app", &[("app/terragrunt.hcl", own), ("loop.hcl", looping), ("b.hcl", "locals { b = 1 }")]);
    assert!(unit.inputs.known["a"].has_hole() && unit.inputs.known["b"].same(&1.into()));
    assert_eq!(unit.problems, ["it reads more than 200 files"]);
}

#[test]
fn a_file_past_the_limit_is_not_taken_for_an_empty_one() {
    let own = r#"
        locals { many = [for at in range(300) : read_terragrunt_config("../${at}/../b.hcl")] }
        inputs = { b = lookup(read_terragrunt_config("../b.hcl").locals, "b", "default") }
    "#;
    let unit = unit_in("app", &[("app/terragrunt.hcl", own), ("b.hcl", "locals { b = 1 }")]);
    assert!(unit.inputs.known["b"].has_hole());
    assert_eq!(unit.problems, ["it reads more than 200 files"]);
}

#[test]
fn a_long_chain_of_locals_ends_and_a_circle_fails() {
    let chain: String = (0..5_000).map(|n| format!("l{n} = local.l{}\n", n + 1)).collect();
    let unit = app(&format!("locals {{\n{chain}l5000 = 1\nc = local.c\n}}\ninputs = {{ a = local.l0, c = local.c }}"));
    assert!(unit.inputs.known["a"].same(&1.into()));
    assert!(matches!(unit.inputs.known["c"].as_hole(), Some(Hole::Gap(Gap::Failed))));
}

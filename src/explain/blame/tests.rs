use super::{Blame, Definitions, NotTraced, Outside};
use crate::base::value::ChangeId;
use crate::eval::Inventory;
use crate::explain::samples::SamplePlan;
use crate::input::plan::Owner;
use crate::redact::Secrets;

fn blame(sample: SamplePlan) -> Blame {
    sample.report().blame.unwrap()
}

/// The edited lines behind the change at this position in the plan, its outside causes, and any doubt.
fn causes(blame: &Blame, change: usize) -> (Vec<String>, Vec<Outside>, Option<NotTraced>) {
    let owner = Owner::Change(ChangeId(change));
    let lines = blame.edits_of(owner).map(|(edit, _)| format!("{}:{}", edit.file, edit.line));
    (lines.collect(), blame.outside_of(owner).cloned().collect(), blame.doubt(owner))
}

#[test]
fn one_update_goes_to_its_edit_and_another_to_a_commit_that_was_never_applied() {
    let sample = SamplePlan::new(
        r#"locals { size = "large" }
           resource "server" "db" { image = "v2" }
           resource "server" "web" { size = local.size }"#,
        r#"update server.db { image = "v1" -> "v2" }
           update server.web { size = "small" -> "large" }"#,
    );
    let blame = blame(sample.edited("main.tf", "small", "large"));
    assert_eq!(causes(&blame, 0), (vec![], vec![Outside::Unapplied], None));
    assert_eq!(causes(&blame, 1), (vec!["main.tf:1".into()], vec![], None));
}

#[test]
fn a_trial_that_is_split_in_two_follows_a_cause_from_one_half_into_the_other() {
    let source = r#"
        locals { size = "large" }
        resource "server" "a" { image = "v2" }
        resource "server" "b" {
          count = 2100
          size  = local.size
        }
        resource "server" "c" { address = server.a.address }"#;
    let mut plan = r#"replace server.a { image = forces("v1" -> "v2"), address = "old" -> unknown }"#.to_owned();
    plan.extend((0..2100).map(|at| format!("\nupdate server.b[{at}] {{ size = \"small\" -> \"large\" }}")));
    plan += "\nupdate server.c { address = \"old\" -> unknown }";
    let blame = blame(SamplePlan::new(source, &plan).edited("main.tf", "small", "large"));
    for at in [1, 2100] {
        assert_eq!(causes(&blame, at), (vec!["main.tf:2".into()], vec![], None));
    }
    assert_eq!(causes(&blame, 2101), (vec![], vec![Outside::Unapplied], None));
}

#[test]
fn each_of_hundreds_of_edits_in_one_json_text_is_named_and_no_other() {
    let entries = |text: &str| Vec::from_iter((100..350).map(|number| text.replace('N', &number.to_string())));
    let source = format!(
        "locals {{ unused = \"new\" }}\nresource \"server\" \"a\" {{\ndata = jsonencode({{\n{}\n}})\n}}",
        entries("kN = \"new\"").join("\n")
    );
    let new = entries(r#"\"kN\":\"new\""#).join(",");
    let plan = format!(r#"update server.a {{ data = "{{{}}}" -> "{{{new}}}" }}"#, new.replace("new", "old"));
    let blame = blame(SamplePlan::new(&source, &plan).base_file("main.tf", &source.replace("new", "old")));
    assert_eq!(causes(&blame, 0), ((4..254).map(|line| format!("main.tf:{line}")).collect(), vec![], None));
}

#[test]
fn a_value_with_too_many_edits_is_not_fully_traced_and_none_of_them_is_called_idle() {
    let words = Vec::from_iter((0..700).map(|at| format!("\"new{at}\",")));
    let source = format!(
        "resource \"server\" \"a\" {{ size = \"new\" }}\nresource \"server\" \"b\" {{\nsum = md5(join(\"\", [\n{}\n]))\n}}",
        words.join("\n")
    );
    let sums = ["old", "new"].map(|word| {
        let text = String::from_iter((0..700).map(|at| format!("{word}{at}")));
        crate::base::text::hex(&<md5::Md5 as md5::Digest>::digest(text))
    });
    let plan = format!(
        "update server.a {{ size = \"old\" -> \"new\" }}\nupdate server.b {{ sum = {:?} -> {:?} }}",
        sums[0], sums[1]
    );
    let blame = blame(SamplePlan::new(&source, &plan).base_file("main.tf", &source.replace("new", "old")));
    assert_eq!(causes(&blame, 0), (vec!["main.tf:1".into()], vec![], None));
    let (lines, outside, doubt) = causes(&blame, 1);
    assert!((1..700).contains(&lines.len()) && !lines.contains(&"main.tf:1".into()));
    assert_eq!((outside, doubt), (vec![], Some(NotTraced::TooManyCauses)));
    assert!(blame.edits.len() == 701 && blame.edits.iter().all(|edit| edit.idle.is_none()));
    let secrets = Secrets::new(std::iter::empty(), &[]);
    assert!(crate::report::WhyAnswer::about_edit(&blame, "main.tf:1", &secrets).is_none());
}

#[test]
fn what_follows_from_a_change_that_cannot_be_traced_is_not_traced_either() {
    let sample = SamplePlan::new(
        r#"resource "server" "new" {}
           resource "server" "a" { motd = file(server.new.id == "" ? "motd" : "motd") }
           resource "server" "b" { copy = server.a.motd }"#,
        r#"create server.new { id = unknown }
           update server.a { motd = "one" -> unknown }
           update server.b { copy = "one" -> unknown }"#,
    );
    let blame = blame(sample.file("motd", "two").base_file("motd", "one"));
    assert_eq!([1, 2].map(|change| causes(&blame, change).2), [Some(NotTraced::UnreadSource); 2]);
}

#[test]
fn each_of_hundreds_of_lines_in_one_text_is_named_and_no_other_edit() {
    let text = |word: &str| {
        String::from_iter((0..600).map(|at| format!("{at} {}\n", if at % 2 == 0 { word } else { "same" })))
    };
    let sample = SamplePlan::new(
        "locals { unused = 2 }\nresource \"server\" \"web\" { hosts = file(\"hosts\") }",
        &format!("update server.web {{ hosts = {:?} -> {:?} }}", text("old"), text("new")),
    );
    let sample = sample.file("hosts", &text("new")).base_file("hosts", &text("old")).edited("main.tf", "= 1", "= 2");
    let lines = (1..600).step_by(2).map(|line| format!("hosts:{line}")).collect();
    assert_eq!(causes(&blame(sample), 0), (lines, vec![], None));
}

#[test]
fn edits_that_cancel_each_other_are_found_among_many() {
    let source = |step: i32| {
        let locals = (0..20).map(|at| format!("a{at} = {}\n", if at % 2 == 0 { 10 - step } else { 10 + step }));
        let size = "local.a0 + local.a1 + local.a3";
        format!("locals {{\n{}}}\nresource \"server\" \"web\" {{ size = {size} }}", String::from_iter(locals))
    };
    let sample = SamplePlan::new(&source(1), "update server.web { size = 30 -> 31 }").base_file("main.tf", &source(0));
    let lines = ["main.tf:2", "main.tf:3", "main.tf:5"].map(String::from).into();
    assert_eq!(causes(&blame(sample), 0), (lines, vec![], None));
}

#[test]
fn a_file_of_variables_is_found_among_hundreds() {
    let mut sample = SamplePlan::new(
        "variable \"size\" {}\nresource \"server\" \"web\" { size = var.size }",
        "variable size \"large\"\nupdate server.web { size = \"small\" -> \"large\" }",
    );
    for number in 0..200 {
        sample = sample.file(&format!("envs/a{number}.tfvars"), "size = \"tiny\"");
    }
    let sample = sample.file("envs/prod.tfvars", "size = \"large\"").edited("envs/prod.tfvars", "small", "large");
    assert_eq!(causes(&blame(sample), 0), (vec!["envs/prod.tfvars:1".into()], vec![], None));
}

#[test]
fn a_change_that_names_a_folder_with_too_many_files_is_not_called_unapplied() {
    let mut sample = SamplePlan::new(
        r#"resource "image" "app" { context = "app" }"#,
        r#"update image.app { context = "app", digest = "1" -> "2" }"#,
    );
    for number in 0..=super::limits::MAX_COMPARED_FILES {
        sample = sample.file(&format!("app/{number}.js"), "new");
    }
    assert_eq!(
        causes(&blame(sample.edited("app/0.js", "old", "new")), 0),
        (vec![], vec![], Some(NotTraced::UnreadSource))
    );
}

#[test]
fn a_file_that_a_long_script_names_is_behind_its_new_result() {
    let script = String::from_iter((0..1_000).map(|at| format!("echo a{at}\n"))) + "cat version";
    let sample = SamplePlan::new(
        r#"data "external" "build" { program = ["sh", "run.sh"] }
           resource "server" "web" { image = data.external.build.result.image }"#,
        r#"state data.external.build { program = ["sh", "run.sh"], result = { image = "image-2" } }
           update server.web { image = "image-1" -> "image-2" }"#,
    );
    let sample = sample.file("run.sh", &script).file("version", "2").edited("version", "1", "2");
    assert_eq!(causes(&blame(sample), 0), (vec!["version:1".into()], vec![], None));
}

#[test]
fn a_list_of_definitions_says_where_it_is_cut() {
    let locals = String::from_iter((0..300).map(|at| format!("l{at} = local.l{}\n", at + 1)));
    let source = format!("locals {{\n{locals}l300 = 1\n}}\noutput \"a\" {{ value = local.l0 }}");
    let analysis = SamplePlan::new(&source, "output a 1").analysis();
    let inventory = Inventory::new(&analysis.plan, &analysis.instances);
    let context = analysis.configuration.context(&inventory);
    let secrets = Secrets::new([(&analysis.plan, &analysis.declared)].into_iter(), Default::default());
    let found = Definitions::new(context.root, context, &secrets, &[]).of_output("a", &[]);
    let last = std::iter::successors(found.first(), |definition| definition.from.first()).last().unwrap();
    assert_eq!((&*last.name, last.remark), ("local.l200", Some("this and any further references are not followed")));
}

#[test]
fn an_edit_that_a_default_a_provisioner_or_a_check_may_use_is_not_without_effect() {
    let is_idle = |sample: SamplePlan| blame(sample).edits.iter().any(|line| line.idle.is_some());
    let module =
        "variable \"z\" {\n default = \"new\"\n nullable = false\n}\nresource \"server\" \"z\" { name = var.z }";
    let with_default = SamplePlan::new(
        "resource \"server\" \"a\" {}\nmodule \"m\" {\n source = \"./m\"\n z = server.a.extra\n}",
        r#"create server.a { extra = unknown }
           update module.m.server.z { name = "old" -> unknown }"#,
    );
    assert!(!is_idle(with_default.file("m/main.tf", module).edited("m/main.tf", "old", "new")));

    let source = "locals { text = \"new\" }\nresource \"server\" \"a\" {\n provisioner \"local-exec\" { command = local.text }\n}";
    let sample = |plan| SamplePlan::new(source, plan).edited("main.tf", "old", "new");
    assert!(blame(sample("replace server.a action_reason=replace_by_request {}")).edits[0].is_untraced);
    assert!(is_idle(sample("no-op server.a {}")));
    let failed = serde_json::json!([{ "address": { "kind": "check", "to_display": "check.c" }, "status": "fail" }]);
    assert!(!is_idle(sample("no-op server.a {}").json(|plan| plan["checks"] = failed)));
}

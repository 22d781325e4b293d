//! Tests of the notes on what a plan does not show: lost safeguards, inline blocks that take an object away, and actions.

use serde_json::json;

use crate::explain::samples::SamplePlan;
use crate::report::{Finding, FindingKind, words};

const GUARDED: &str = r#"resource "terraform_data" "a" {
    lifecycle { prevent_destroy = true }
}"#;
const PROVISIONED: &str = r#"resource "terraform_data" "a" {
    provisioner "local-exec" {
        when    = destroy
        command = "true"
    }
}"#;
const PLAIN: &str = r#"resource "terraform_data" "a" {}"#;
const OTHER: &str = r#"resource "terraform_data" "other" {}"#;
const DELETE: &str = r#"delete terraform_data.a { id = "1" }"#;
const REPLACE: &str = r#"replace terraform_data.a action_reason=replace_by_request { id = "1" -> unknown }"#;

fn told(sample: &SamplePlan, kind: FindingKind) -> Vec<String> {
    let report = sample.report();
    let text = |finding: &Finding| words::finding(&report, finding).headline.to_string();
    report.findings.iter().filter(|finding| finding.kind == kind).map(text).collect()
}

fn lost(sample: &SamplePlan) -> Vec<String> {
    told(sample, FindingKind::LostSafeguard)
}

#[test]
fn prevent_destroy_goes_away_with_its_block_or_its_line() {
    let text = "terraform_data.a had prevent_destroy before this pull request (main.tf:1), and is destroyed now that the setting is gone";
    assert_eq!(lost(&SamplePlan::new(OTHER, DELETE).base_file("main.tf", GUARDED)), [text]);
    assert_eq!(lost(&SamplePlan::new(PLAIN, REPLACE).base_file("main.tf", GUARDED)), [text]);
}

#[test]
fn prevent_destroy_is_not_missed_where_it_holds_or_never_held() {
    let sample = |source, plan| SamplePlan::new(source, plan).base_file("main.tf", GUARDED);
    for quiet in [
        sample(GUARDED, REPLACE).json(|plan| plan["errored"] = true.into()),
        sample(OTHER, r#"forget terraform_data.a { id = "1" }"#),
        sample(GUARDED, r#"delete terraform_data.a deposed=0a1b { id = "1" }"#),
        sample(OTHER, DELETE).base_file("main.tf", &GUARDED.replace("true", "false")),
        SamplePlan::new(OTHER, DELETE),
    ] {
        assert_eq!(lost(&quiet), [""; 0]);
    }
}

#[test]
fn the_base_is_read_through_calls_that_are_gone_and_through_moves() {
    let plan = r#"delete module.m["x"].module.n.terraform_data.a[0] { id = "1" }
                  delete terraform_data.b previous_address=module.m["y"].module.n.terraform_data.a[0] { id = "2" }
                  delete module.far.terraform_data.a { id = "3" }"#;
    let calls = "module \"m\" { source = \"./m\" }\nmodule \"far\" { source = \"n\" }";
    let sample = SamplePlan::new(OTHER, plan)
        .base_file("main.tf", calls)
        .base_file("m/main.tf", r#"module "n" { source = "../n" }"#)
        .base_file("n/main.tf", GUARDED);
    let lost = lost(&sample);
    assert_eq!(lost.len(), 2, "{lost:?}");
    assert!(
        lost[1].starts_with("terraform_data.b had prevent_destroy before this pull request (n/main.tf:1)"),
        "{lost:?}"
    );
}

#[test]
fn a_provisioner_is_lost_only_if_it_ran_on_destroy_and_none_is_left() {
    let count = |source: &str, plan, base: &str| lost(&SamplePlan::new(source, plan).base_file("main.tf", base)).len();
    let on_create = PROVISIONED.replace("when    = destroy", "");
    assert_eq!(count(OTHER, DELETE, PROVISIONED), 1);
    assert_eq!(count(&on_create, REPLACE, PROVISIONED), 1);
    assert_eq!(count(OTHER, DELETE, &on_create), 0);
    assert_eq!(count(&PROVISIONED.replace("true", "sync"), REPLACE, PROVISIONED), 0);
    // Without source, a `removed` block would be unseen.
    assert_eq!(lost(&SamplePlan::new(OTHER, DELETE).base_file("main.tf", PROVISIONED).without_source()), [""; 0]);
}

#[test]
fn a_deposed_object_runs_no_provisioner() {
    let sample = SamplePlan::new(PROVISIONED, r#"delete terraform_data.a deposed=0a1b { id = "1" }"#);
    let text = "terraform_data.a (deposed object 0a1b) is destroyed without running its destroy-time provisioner \
                (main.tf:2), since it is left over from a failed replacement";
    assert_eq!(lost(&sample), [text]);
}

/// What is said of a replacement with these values and this `ignore_changes`.
fn ignoring(list: &str, values: &str) -> String {
    let source = format!("resource \"example_server\" \"a\" {{\nsize = 2\nlifecycle {{ ignore_changes = {list} }}\n}}");
    let lost = lost(&SamplePlan::new(&source, &format!("replace example_server.a {{ {values} }}"))).concat();
    lost.replace("example_server.a is replaced, and ignore_changes does not apply to the new object: ", "")
}

#[test]
fn a_replacement_changes_ignored_values() {
    assert_eq!(ignoring("[size]", "size = 9 -> 2"), "size 9 -> 2");
    let tags = r#"tags = { a = "1" -> "2", b = "1" -> "2" }"#;
    assert_eq!(ignoring(r#"[tags["a"]]"#, tags), r#"tags.a "1" -> "2""#);
    assert_eq!(ignoring(r#"[tags["a"], tags]"#, tags), r#"tags.a "1" -> "2", tags.b "1" -> "2""#);
    assert_eq!(ignoring("[disk[0].size]", "disk = [{ size = 9 }] -> []"), "disk[0].size 9 -> null");
    let all = r#"id = "1" -> unknown, state = "on" -> "new", owner = "x" -> null, size = 9 -> 2"#;
    assert_eq!(ignoring("all", all), r#"owner "x" -> null, size 9 -> 2"#);
}

#[test]
fn ignored_values_that_stay_or_are_unknown_get_no_note() {
    let values =
        r#"size = 2, tags = { a = "1" } -> unknown, note = "" -> null, spot = false -> null, ip = "1" -> unknown"#;
    assert_eq!(ignoring(r#"[size, tags["a"], note, spot, ip, absent]"#, values), "");
}

#[test]
fn an_ignored_secret_stays_masked() {
    let text = ignoring("[settings.CANARY_key]", r#"settings = sensitive({ CANARY_key = "CANARY-1" -> "CANARY-2" })"#);
    assert!(text.starts_with("settings") && !text.contains("CANARY"), "{text}");
}

/// Whether a group with this body is said to take away a rule of this direction, which is created again.
fn takes_rule_away(body: &str, direction: &str) -> bool {
    let source = format!(
        "resource \"aws_security_group\" \"app\" {{\n{body}\n}}\nresource \"aws_security_group_rule\" \"web\" {{}}"
    );
    let rule =
        format!(r#"aws_security_group_rule.web {{ security_group_id = "sg-1", type = "{direction}", to_port = 80 }}"#);
    let plan = format!(
        "no-op aws_security_group.app {{ id = \"sg-1\", ingress = [{{ to_port = 22 }}], egress = [] }}
         drift delete {rule}
         create {rule}"
    );
    told(&SamplePlan::new(&source, &plan), FindingKind::Advice).concat().contains("of aws_security_group.app")
}

#[test]
fn only_a_list_that_is_set_takes_a_rule_of_its_direction_away() {
    let inline = "ingress { to_port = 22 }";
    let dynamic = |over| format!("dynamic \"ingress\" {{\nfor_each = {over}\ncontent {{ to_port = 22 }}\n}}");
    assert!(takes_rule_away(inline, "ingress"));
    assert!(takes_rule_away("egress = []", "egress"));
    assert!(takes_rule_away(&dynamic("[1]"), "ingress"));
    assert!(!takes_rule_away(inline, "egress"));
    assert!(!takes_rule_away("", "ingress"));
    assert!(!takes_rule_away("ingress = null", "ingress"));
    assert!(!takes_rule_away(&dynamic("[]"), "ingress"));
    assert!(!takes_rule_away(&format!("{inline}\nlifecycle {{ ignore_changes = [ingress] }}"), "ingress"));
}

#[test]
fn each_action_that_is_not_deferred_is_a_finding() {
    let action =
        |name: &str| json!({ "address": format!("action.example_run.{name}"), "type": "example_run", "name": name });
    let sample = SamplePlan::new(PLAIN, r#"create terraform_data.a { id = unknown }"#).json(|plan| {
        plan["action_invocations"] = json!([action("warm"), action("alone")]);
        plan["action_invocations"][0]["lifecycle_action_trigger"] =
            json!({ "triggering_resource_address": "terraform_data.a", "action_trigger_event": "AfterCreate" });
        plan["deferred_action_invocations"] = json!([{ "action_invocation": action("later") }]);
    });
    assert_eq!(
        told(&sample, FindingKind::Action),
        [
            "action.example_run.warm runs after the create of terraform_data.a",
            "action.example_run.alone runs because of -invoke"
        ]
    );
    let report = sample.report();
    let notes = &report.causes.changes[0].as_ref().unwrap().notes;
    assert_eq!(words::note(&notes[0]).text.to_string(), "runs action.example_run.warm");
}

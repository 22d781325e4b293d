use super::Obstacles;
use crate::explain::samples::SamplePlan;

const SEED: &str = "resource \"seed\" \"a\" {}\n";
const SEED_IS_CREATED: &str = "create seed.a { id = unknown, size = unknown }";

/// A plan that creates `seed.a` and then fails.
fn failed(source: &str) -> SamplePlan {
    SamplePlan::new(&format!("{SEED}{source}"), SEED_IS_CREATED).json(|plan| plan["errored"] = true.into())
}

fn obstacles(sample: SamplePlan) -> Obstacles {
    sample.report().obstacles
}

fn blocked(obstacles: &Obstacles) -> Vec<String> {
    obstacles.blocked.iter().map(|one| format!("{} of {}", one.argument, one.address)).collect()
}

#[test]
fn an_unknown_count_is_named_with_what_waits_for_it_and_what_to_apply_first() {
    let found = obstacles(failed(
        r#"resource "server" "web" { count = seed.a.size }
           resource "record" "web" { targets = server.web[*].id }"#,
    ));
    assert_eq!(blocked(&found), ["count of server.web"]);
    assert!(found.blocked[0].certain);
    assert_eq!(Vec::from_iter(found.blocked[0].missing.iter().map(ToString::to_string)), ["record.web"]);
    assert_eq!(Vec::from_iter(found.apply_first.iter().map(ToString::to_string)), ["seed.a"]);
}

#[test]
fn unknown_keys_block_a_for_each_and_unknown_values_do_not() {
    let found = obstacles(failed(
        r#"resource "server" "by_key" { for_each = toset([seed.a.id]) }
           resource "server" "by_value" { for_each = { web = seed.a.id } }"#,
    ));
    assert_eq!(blocked(&found), ["for_each of server.by_key"]);
}

#[test]
fn the_call_that_loses_a_known_length_is_named() {
    let found = obstacles(failed(r#"resource "server" "web" { count = length(compact([seed.a.id])) }"#));
    assert_eq!(found.blocked[0].loss.as_ref().unwrap().name.to_string(), "compact()");
}

#[test]
fn a_block_is_named_in_each_instance_of_its_module() {
    let sample = failed("module \"m\" {\n source = \"./m\"\n count = \"2\"\n size = seed.a.size\n}")
        .file("m/main.tf", "variable \"size\" {}\nresource \"server\" \"web\" { count = var.size }");
    assert_eq!(blocked(&obstacles(sample)), ["count of module.m[0].server.web", "count of module.m[1].server.web"]);
}

#[test]
fn an_import_over_a_list_is_blocked_by_an_unknown_id() {
    let found = obstacles(failed(
        r#"resource "server" "web" { count = 1 }
           import {
             for_each = [seed.a.id]
             to       = server.web[each.key]
             id       = each.value
           }"#,
    ));
    assert_eq!(blocked(&found), ["id of server.web"]);
}

#[test]
fn nothing_is_blocked_in_a_plan_that_did_not_fail() {
    let sample =
        SamplePlan::new(&format!("{SEED}resource \"server\" \"web\" {{ count = seed.a.size }}"), SEED_IS_CREATED);
    assert_eq!(blocked(&obstacles(sample)), [""; 0]);
}

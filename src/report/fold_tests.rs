//! What the folded diff and the leaves of an edit show and hide.

use super::{Report, words};
use crate::base::value::ChangeId;
use crate::explain::causes::OwnCause;
use crate::explain::samples::SamplePlan;
use crate::input::plan::Owner;
use crate::report::diff::HoleFilling;

/// Each edit of the first change, in words.
fn edits(source: &str, plan: &str) -> String {
    let report = SamplePlan::new(source, plan).report();
    let cause = report.causes.get(ChangeId(0)).unwrap();
    assert!(cause.edits.iter().all(|edit| matches!(edit, OwnCause::Value { .. })));
    words::edits(cause).to_string()
}

/// The attributes of the first change that differ and are not folded.
fn shown(report: &Report) -> Vec<String> {
    let diff = report.diff(&report.changes[0], HoleFilling::Expected);
    let is_shown = |diff: &super::diff::Diff| diff.fold.is_none() && diff.edit != super::diff::DiffAction::Keep;
    diff.members().iter().filter(|member| is_shown(&member.diff)).map(|member| member.name().into()).collect()
}

#[test]
fn updates_that_differ_only_in_what_is_folded_are_alike() {
    let line = |at: usize| {
        let size = if at == 3 { 0 } else { 1 };
        format!(
            r#"update example_a.a[{at}] {{ size = {size} -> 2, a = "{at}" -> unknown, b = "{at}" -> unknown, c = "{at}" -> unknown, d = "{at}" -> unknown }}
            "#
        )
    };
    let source = "resource \"example_a\" \"a\" {\n count = 4\n size = 2\n}";
    let report = SamplePlan::new(source, &(0..4).map(line).collect::<String>()).report();
    let groups = report.alike(report.shown_changes().map(|(id, change)| (Owner::Change(id), change)), false);
    assert_eq!(Vec::from_iter(groups.iter().map(|group| group.members.len())), [3, 1]);
}

#[test]
fn the_only_difference_is_not_folded() {
    let source = "resource \"example_a\" \"a\" {\n note = \"\"\n size = 2\n}";
    let report = |values: &str| SamplePlan::new(source, &format!("update example_a.a {{ {values} }}")).report();
    assert_eq!(shown(&report(r#"note = null -> "", size = 2"#)), ["note"]);
    assert_eq!(shown(&report(r#"note = null -> "", size = 1 -> 2"#)), ["size"]);
}

#[test]
fn an_old_name_is_not_folded() {
    let plan = r#"replace example_a.a { name = "ci" -> unknown, name_prefix = forces(null -> "ci-"),
                                        a = "1" -> unknown, b = "1" -> unknown, c = "1" -> unknown, d = "1" -> unknown }"#;
    let report = SamplePlan::new(r#"resource "example_a" "a" { name_prefix = "ci-" }"#, plan).report();
    assert_eq!(shown(&report), ["name", "name_prefix"]);
}

#[test]
fn a_member_that_goes_ranks_above_its_renumbered_neighbours() {
    let group = |id: &str, priority: usize| format!(r#"{{ id = "{id}", priority = {priority} }}"#);
    let old = [group("a", 1), group("b", 2), group("c", 3)].join(", ");
    let new = [group("b", 1), group("c", 2)].join(", ");
    let text = edits(
        &format!(r#"resource "example_a" "a" {{ group = [{new}] }}"#),
        &format!("update example_a.a {{ group = [{old}] -> [{new}] }}"),
    );
    assert!(text.starts_with(r#"group["a"] is removed, group["b"].priority 2 -> 1"#), "{text}");
}

#[test]
fn a_long_value_says_what_happens_to_it() {
    let long = |letter: &str| format!("\"{}\"", letter.repeat(200));
    let source = format!(r#"resource "example_a" "a" {{ user_data = {} }}"#, long("z"));
    let plan = format!("update example_a.a {{ user_data = {} -> {} }}", long("y"), long("z"));
    assert_eq!(edits(&source, &plan), "user_data changes");
}

#[test]
fn the_providers_default_tags_are_named_as_such() {
    let of =
        |values: &str| edits(r#"resource "aws_sns_topic" "a" {}"#, &format!("update aws_sns_topic.a {{ {values} }}"));
    assert_eq!(
        of(r#"tags = { team = "a" } -> {}, tags_all = { team = "a" }"#),
        "tags.team stays, and now comes from the provider's defaults"
    );
    assert_eq!(
        of(r#"tags = { team = "a" } -> null, tags_all = { team = "a" } -> { team = "b" }"#),
        r#"tags.team "a" -> "b" (a provider default)"#
    );
    assert_eq!(of(r#"tags = {}, tags_all = {} -> { team = "b" }"#), r#"tags.team is set to "b" (a provider default)"#);
    assert_eq!(
        of(r#"tags = { team = "a" } -> {}, tags_all = { team = "a" } -> {}"#),
        r#"tags.team is removed (was "a")"#
    );
}

//! Laws that hold whatever the configuration, checked by varying recorded cases.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::case::{Case, items, text};
use super::judge::{Tally, Verdict, claim, fits, sources};
use super::{assert_none, recorded, report};
use crate::sample::{Random, Scratch};
use crate::testdata;

/// Whether `weak` says nothing against `strong`, which is about the same value.
fn only_blurs(weak: &Value, strong: &Value) -> bool {
    let is_named = |(address, path): (&str, &[Value])| {
        sources(weak).any(|(other, part)| other == address && (path.starts_with(part) || part.starts_with(path)))
    };
    match (text(&weak["kind"]), text(&strong["kind"])) {
        ("unresolved", _) | (_, "unresolved") => true,
        ("reference", "reference") => sources(strong).all(is_named),
        (weak_kind, strong_kind) => weak_kind == strong_kind || weak["certain"] == false,
    }
}

fn assert_only_blurs(case: &Case, weak: &Value, strong: &Value) {
    for (one, other) in items(&weak["unknowns"]).iter().zip(items(&strong["unknowns"])) {
        assert!(only_blurs(one, other), "{}: {one}\ncontradicts {other}", case.name());
    }
    assert_nothing_wrong(case, weak);
}

#[track_caller]
fn assert_nothing_wrong(case: &Case, report: &Value) {
    let mut tally = Tally::default();
    tally.add(case, report);
    assert_none(&tally, Verdict::Wrong);
}

/// A directory with the case's `plan.json` alone. Beside its binary plan, no other source would be read.
fn json_alone(case: &Path) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::copy(case.join("plan.json"), dir.path().join("plan.json")).unwrap();
    dir
}

pub fn assert_less_source_only_blurs(case: &Case) {
    let alone = json_alone(&case.dir);
    let (plan, config) = (alone.path().join("plan.json"), case.dir.join("config"));
    let (full, _) = report(&plan, Some(&config));
    assert_only_blurs(case, &report(&plan, None).0, &full);
    let mut random = Random(3);
    let mut scratch = Scratch::of(&config);
    for _ in 0..3.min(scratch.files.len() - 1) {
        fs::remove_file(scratch.files.remove(random.below(scratch.files.len()))).unwrap();
        assert_only_blurs(case, &report(&plan, Some(scratch.dir.path())).0, &full);
    }
}

/// Shows our own value for each argument that the generator's unreferenced resources have, by
/// putting it beside `timestamp()`, which makes it a preview. Returns how many we knew in full.
pub fn assert_evaluation_agrees(case: &Case) -> usize {
    let sink = Regex::new(r#"("terraform_data" "s\d+" \{\n  input = )(.*)"#).unwrap();
    let scratch = Scratch::of(&case.dir.join("config"));
    let main = scratch.dir.path().join("main.tf");
    let source = fs::read_to_string(&main).unwrap_or_default();
    fs::write(&main, &*sink.replace_all(&source, "${1}jsonencode([$2, timestamp()])")).unwrap();

    let is_sink = |one: &Value| {
        let header = format!("\"terraform_data\" {} {{\n  input = ", one["name"]);
        one["module_address"].is_null() && sink.find_iter(&source).any(|found| found.as_str().starts_with(&header))
    };
    let mut plan = case.plan.clone();
    let mut addresses = Vec::new();
    for one in plan["resource_changes"].as_array_mut().into_iter().flatten().filter(|one| is_sink(one)) {
        one["change"] = json!({"actions": ["create"], "after": {}, "after_unknown": {"input": true}});
        addresses.push(text(&one["address"]).to_owned());
    }
    let declared = plan["configuration"]["root_module"]["resources"].as_array_mut();
    for one in declared.into_iter().flatten().filter(|one| is_sink(one)) {
        one["expressions"]["input"].as_object_mut().unwrap().remove("constant_value");
    }
    let plan_file = scratch.dir.path().join("plan.json");
    fs::write(&plan_file, plan.to_string()).unwrap();

    let (report, _) = report(&plan_file, Some(scratch.dir.path()));
    let previews = addresses.iter().filter_map(|address| {
        let preview = claim(&report, address, &["input".into()]).pointer("/preview/json/list/0")?;
        let applied = case.applied(address, &["input".into()])?;
        assert!(fits(preview, applied), "{}: {address}: {preview}\nis not {applied}", case.name());
        Some(preview)
    });
    previews.filter(|preview| preview.get("known").is_some()).count()
}

#[test]
fn what_we_evaluate_in_full_is_what_terraform_does() {
    let known: usize = recorded().iter().map(assert_evaluation_agrees).sum();
    assert!(known >= 10, "{known}");
}

#[test]
fn taking_source_away_may_blur_a_claim_but_never_contradicts_it() {
    recorded().iter().for_each(assert_less_source_only_blurs);
}

#[test]
fn another_stack_changes_no_claim() {
    let cases = recorded();
    let mut random = Random(5);
    for case in &cases {
        let other = random.pick(&cases);
        if other.plan["configuration"] != case.plan["configuration"] {
            let alone = json_alone(&case.dir);
            let plan = alone.path().join("plan.json");
            let claims = |report: Value| {
                let fields =
                    |one: &Value| json!([one["kind"], one["certain"], one["preview"], Vec::from_iter(sources(one))]);
                items(&report["unknowns"]).iter().map(fields).collect::<Vec<_>>()
            };
            let mistaken = claims(report(&plan, Some(&other.dir.join("config"))).0);
            assert_eq!(mistaken, claims(report(&plan, None).0), "{} for {}", other.name(), case.name());
        }
    }
}

#[test]
fn stale_source_gives_one_notice_and_no_wrong_claim() {
    const SECURITY: &str = "modules/security/main.tf";
    let edits = [
        ("main.tf", r#""shop-${"#, r#""store-${"#),
        (SECURITY, "metrics = aws_security_group.monitoring.id", "metrics = aws_security_group.gone.id"),
        (SECURITY, "metrics = aws_security_group.monitoring.id", "metrics = aws_security_group.monitoring.arn"),
        (SECURITY, "for_each = var.app_ports", "for_each = { ssh = 22 }"),
    ];
    let case = Case::read(&testdata("aws-web-stack"));
    for (file, old, new) in edits {
        let scratch = Scratch::of(&case.dir.join("config"));
        scratch.edit(file, old, new);
        let (report, notices) = report(&json_alone(&case.dir).path().join("plan.json"), Some(scratch.dir.path()));
        assert_nothing_wrong(&case, &report);
        assert_eq!(notices.lines().count(), 1, "{new}: {notices}");
    }
}

#[test]
fn an_edited_default_changes_no_claim_since_the_plan_has_the_value() {
    let case = testdata("aws-web-stack");
    let scratch = Scratch::of(&case.join("config"));
    scratch.edit("main.tf", r#"default = "staging""#, r#"default = "live""#);
    let [edited, planned] = [scratch.dir.path(), &case.join("config")]
        .map(|dir| report(&json_alone(&case).path().join("plan.json"), Some(dir)));
    assert_eq!(edited, planned);
}

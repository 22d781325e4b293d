//! A large plan is worked on in parts, which must not show in the result.

use serde_json::{Value, json};

use crate::{explain, outcome, recorded_plan, stdout};

/// With so many unchanged objects between its changes that they fall into different parts.
fn spread_out(case: &str) -> Value {
    let mut plan = recorded_plan(case);
    let changes = std::mem::take(plan["resource_changes"].as_array_mut().unwrap());
    let gap = 4_200 / changes.len();
    let filler = |at: usize| {
        let change = json!({ "actions": ["no-op"], "before": {}, "after": {} });
        json!({ "address": format!("filler.it[{at}]"), "change": change })
    };
    let spread =
        changes.into_iter().enumerate().flat_map(|(at, one)| (at * gap..(at + 1) * gap).map(filler).chain([one]));
    plan["resource_changes"] = spread.collect();
    plan
}

#[test]
fn findings_do_not_depend_on_where_a_plan_is_cut() {
    for case in ["aws-deferred-policy", "aws-day-two", "forecast-deferred", "cascades"] {
        let arguments = ["--format", "json", "--source", &format!("{case}/plan.tfplan"), "-"];
        let [whole, spread] = [recorded_plan(case), spread_out(case)]
            .map(|plan| outcome(explain().args(arguments).write_stdin(plan.to_string()), 0).0);
        assert!(whole.contains("\"forecast\"") && whole == spread, "{case}");
    }
}

#[test]
fn what_is_written_in_batches_is_whole_and_in_order() {
    let create = |at: usize| {
        let change = json!({ "actions": ["create"], "after": { "n": at }, "after_unknown": { "id": true } });
        json!({ "address": format!("thing.it[{at}]"), "change": change })
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({ "resource_changes": Vec::from_iter((0..2_400).map(create)) }).to_string()).unwrap();
    let view = |arguments: &[&str]| stdout(&[arguments, &[file.path().to_str().unwrap()]].concat());
    let addresses = Vec::from_iter((0..2_400).map(|at| format!("thing.it[{at}]")));

    let report: Value = serde_json::from_str(&view(&["--format", "json"])).unwrap();
    for list in ["changes", "unknowns"] {
        assert!(report[list].as_array().unwrap().iter().map(|one| &one["address"]).eq(&addresses), "{list}");
    }
    let text = view(&[]);
    assert!(text.lines().filter_map(|line| line.strip_prefix("  # ")?.strip_suffix(" will be created")).eq(&addresses));
    assert_eq!(view(&["--format", "html"]).matches("<details class=\"entry").count(), 2_400);

    let comment = view(&["--format", "markdown", "--max-bytes", "4000"]);
    let shown = comment.matches("resource \"thing\"").count();
    assert!(comment.contains(&format!("Left out to fit: {} diffs.", 2_400 - shown)), "{comment}");
}

/// The first limit leaves room for no further thread, and the second for a few.
#[cfg(target_os = "linux")]
#[test]
fn neither_little_memory_nor_many_cores_change_the_report() {
    let plan = spread_out("cascades").to_string();
    let [free, small, large, many] = ["true", "ulimit -v 500000", "ulimit -v 2000000", "export RAYON_NUM_THREADS=64"]
        .map(|setup| {
            let mut shell = assert_cmd::Command::new("sh");
            let script = format!("{setup} && exec \"$0\" --no-source --format json");
            outcome(shell.args(["-c", &script, env!("CARGO_BIN_EXE_tfplan-explain")]).write_stdin(&*plan), 0).0
        });
    assert!(free.contains("\"forecast\"") && [small, large, many].iter().all(|report| *report == free));
}

/// Runs a command on instances of `thing.a`, and on instances of `thing.b` that each have this `input`.
fn many_read_many(action: &str, [sources, readers]: [usize; 2], input: &str) -> impl Fn(&str) -> String + use<> {
    let change = |address: String, unknown: Value| {
        let before = (action == "update").then(|| json!({}));
        json!({ "address": address, "change": { "actions": [action], "before": before, "after": {}, "after_unknown": unknown } })
    };
    let a = (0..sources).map(|at| change(format!("thing.a[{at}]"), json!({ "id": true, "arn": true })));
    let b = (0..readers).map(|at| change(format!("thing.b[{at}]"), json!({ "input": true })));
    let declared = |name: &str, count: usize, expressions: Value| {
        json!({
            "address": format!("thing.{name}"), "mode": "managed", "type": "thing", "name": name,
            "count_expression": { "constant_value": count }, "expressions": expressions,
        })
    };
    let reads = json!({ "input": { "references": ["local.ids"] } });
    let root = json!({ "resources": [declared("a", sources, json!({})), declared("b", readers, reads)] });
    let plan = json!({ "resource_changes": Vec::from_iter(a.chain(b)), "configuration": { "root_module": root } });
    let source = format!(
        "resource \"thing\" \"a\" {{ count = {sources} }}\n\
         locals {{ ids = join(\",\", concat(thing.a[*].id, thing.a[*].arn)) }}\n\
         resource \"thing\" \"b\" {{\ncount = {readers}\ninput = {input}\n}}\n"
    );
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("plan.json"), plan.to_string()).unwrap();
    std::fs::write(dir.path().join("main.tf"), source).unwrap();
    move |command| {
        outcome(explain().current_dir(&dir).args(command.split(' ')).args(["plan.json", "--source", "."]), 0).0
    }
}

#[test]
fn every_link_between_two_large_resources_is_followed_and_listed_once() {
    let run = many_read_many("create", [1_100, 1_100], "local.ids");
    let last = run("why thing.b[1099]");
    assert_eq!(last.matches("+ thing.a[").count(), 2_200, "{last}");

    let all = run("why thing.b");
    assert_eq!(all.matches("thing.a[1099].arn").count(), 1);
    assert_eq!(all.matches("and 2199 more: see above").count(), 1_099);

    // Each is read twice by each instance, and five of those uses are in view.
    let page = run("--format html");
    let counts = ["and 2195 more<", "and 2195 not listed here<"].map(|text| page.matches(text).count());
    assert_eq!(counts[0] + counts[1], 1_100);
}

#[test]
fn a_long_list_that_the_json_would_repeat_too_often_stands_whole_once() {
    let report =
        |sizes| serde_json::from_str::<Value>(&many_read_many("update", sizes, "local.ids")("--format json")).unwrap();
    let last = |report: &Value, list: &str| report[list].as_array().unwrap().last().unwrap().clone();
    let length = |list: &Value| list.as_array().unwrap().len();

    let large = report([600, 600]);
    let (change, unknown) = (last(&large, "changes"), last(&large, "unknowns"));
    for (entry, field, whole) in
        [(&change, "root_causes", 600), (&change["caused_by"][0], "addresses", 600), (&unknown, "sources", 1_200)]
    {
        let all = large.pointer(entry[format!("{field}_at")].as_str().unwrap()).unwrap().as_array().unwrap();
        assert_eq!((all.len(), &all[..10]), (whole, &entry[field].as_array().unwrap()[..]), "{field}");
    }
    assert_eq!([&change["root_causes_complete"], &unknown["kind"]], [&json!(false), &json!("unresolved")]);
    let query = "--fail-if $.unknowns[?@.address=='thing.b[599]'&&@.kind!='reference']";
    assert!(many_read_many("update", [600, 600], "local.ids")(query).contains("thing.b"));

    let small = report([120, 20]);
    let (change, unknown) = (last(&small, "changes"), last(&small, "unknowns"));
    assert_eq!([length(&change["root_causes"]), length(&unknown["sources"])], [120, 240]);
    assert_eq!([&change["root_causes_complete"], &unknown["kind"]], [&json!(true), &json!("reference")]);
}

#[test]
fn an_instance_past_a_limit_is_not_said_to_differ_from_the_others() {
    let text = many_read_many("create", [1_200, 600], "sha1(local.ids)")("--color never");
    assert!(text.contains("past the limit on sources") && !text.contains("this differs from"));
}

#[test]
fn instances_that_share_a_huge_value_are_explained_alike() {
    let text = many_read_many("create", [1_200, 600], "local.ids")("--color never");
    assert_eq!(text.matches("resource \"thing\" \"b\"").count(), 1);
}

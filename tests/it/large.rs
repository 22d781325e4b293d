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

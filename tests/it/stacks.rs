//! A directory of plans as one review. `terragrunt-run/applied.tsv` is what applying all its units did.

mod links;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{explain, outcome, testdata};

const RUN: [&str; 5] = ["plans", "--source", "config/live", "--run-report", "report.json"];

fn run_in(dir: &Path, arguments: &[&[&str]], code: i32) -> (String, String) {
    outcome(explain().current_dir(dir).args(arguments.concat()), code)
}

fn recorded(arguments: &[&str], code: i32) -> (String, String) {
    run_in(&testdata("terragrunt-run"), &[&RUN, arguments], code)
}

fn reports_in(dir: &Path, arguments: &[&str]) -> BTreeMap<String, Value> {
    let text = run_in(dir, &[arguments, &["--format", "json"]], 0).0;
    let reports = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    reports.map(|report| (report["label"].as_str().unwrap().into(), report)).collect()
}

/// A line for each stale input.
fn stale(reports: &BTreeMap<String, Value>) -> Vec<String> {
    let line = |label, input: &Value| {
        let [upstream, output, kind, certainty] =
            ["upstream", "output", "kind", "certainty"].map(|name| input[name].as_str().unwrap());
        let reaches = input["reaches"].as_array().unwrap().iter().map(|one| one.as_str().unwrap());
        let reaches = reaches.collect::<Vec<_>>().join(" ").replace("terraform_data.", "");
        format!("{label} <- {upstream}.{output} {kind} {certainty}: {reaches}")
    };
    let of = |(label, report): (&String, &Value)| {
        Vec::from_iter(report["stale_inputs"].as_array().unwrap().iter().map(|input| line(label.clone(), input)))
    };
    reports.iter().flat_map(of).collect()
}

fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(entry.path(), target).unwrap();
    }
}

fn copy_of(case: &str) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    copy(&testdata(case), dir.path());
    dir
}

fn edit(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "{old}");
    fs::write(file, text.replace(old, new)).unwrap();
}

fn remove_binary_plans(dir: &Path) {
    let files = walkdir::WalkDir::new(dir).into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|file| file.extension().is_some_and(|it| it == "tfplan")).for_each(|it| fs::remove_file(it).unwrap());
}

const STALE: [&str; 7] = [
    "command <- hub.id changes possible: first",
    "indirect <- hub.id changes certain: first",
    "mocked <- hub.console stand_in certain: first",
    "records <- zones.names changes certain: first",
    "remote <- hub.console stand_in certain: link",
    "remote <- hub.id changes certain: badge member",
    "zones <- hub.zones changes certain: zone",
];

#[test]
fn the_stale_inputs_reach_just_what_the_apply_changed_beyond_the_plans() {
    let reports = reports_in(&testdata("terragrunt-run"), &RUN);
    assert_eq!(stale(&reports), STALE);
    let mut foreseen = BTreeSet::new();
    for (label, report) in &reports {
        let real = report["changes"].as_array().unwrap().iter().filter(|it| it["forecast"]["outcome"] != "same");
        let reached =
            report["stale_inputs"].as_array().unwrap().iter().flat_map(|it| it["reaches"].as_array().unwrap());
        let addresses = real.map(|change| &change["address"]).chain(reached);
        foreseen.extend(addresses.map(|address| format!("{label}\t{}", address.as_str().unwrap())));
    }
    let applied = fs::read_to_string(testdata("terragrunt-run/applied.tsv")).unwrap();
    assert_eq!(foreseen, applied.lines().map(|line| line.split('[').next().unwrap().to_owned()).collect());
}

#[test]
fn the_source_tree_stands_in_for_the_binary_plans() {
    let dir = copy_of("terragrunt-run");
    remove_binary_plans(dir.path());
    // The backend's path is that of the machine that planned, so only the outputs suggest this link.
    let expected =
        STALE.map(|line| if line.starts_with("remote") { line.replace("certain", "possible") } else { line.into() });
    assert_eq!(stale(&reports_in(dir.path(), &RUN)), expected);
}

#[test]
fn remote_states_are_followed_over_two_hops() {
    let dir = copy_of("remote-states");
    let mut expected = [
        "app <- network.flow_log stand_in certain: alarm",
        "app <- db.endpoint changes likely: service",
        "db <- network.cidr changes certain: ingress",
        "db <- network.subnet_ids changes certain: db",
    ];
    assert_eq!(stale(&reports_in(dir.path(), &["plans", "--source", "config"])), expected);
    let files = ["plans/db/plan.json", "plans/network/plan.json"];
    assert!(
        stale(&reports_in(dir.path(), &files))[0].starts_with("plans/db/plan.json <- plans/network/plan.json.cidr")
    );

    // Without source a local hides what is read, and nothing may be called unaffected.
    remove_binary_plans(dir.path());
    let blind = stale(&reports_in(dir.path(), &["plans", "--no-source"]));
    expected.iter_mut().for_each(|line| *line = line.split(' ').nth(2).unwrap());
    assert!(expected.iter().all(|output| blind.iter().any(|line| line.contains(output))), "{blind:#?}");
    assert!(blind.iter().all(|line| line.contains("possible")), "{blind:#?}");
}

#[test]
fn a_unit_that_cannot_be_read_says_so_and_may_be_stale() {
    let dir = copy_of("terragrunt-run");
    edit(&dir.path().join("config/live/zones/terragrunt.hcl"), "\"../hub\"", "get_env(\"HUB\")");
    edit(&dir.path().join("config/live/records/terragrunt.hcl"), "inputs = {", "inputs = {{");
    let reports = reports_in(dir.path(), &RUN);
    let found = stale(&reports);
    assert!(found.contains(&"zones <- hub.zones changes possible: zone".into()), "{found:#?}");
    assert!(found.contains(&"records <- zones.names changes possible: first".into()), "{found:#?}");
    assert_eq!(reports["zones"]["notice_details"][0]["kind"], "unread_unit");
    let stderr = run_in(dir.path(), &[&RUN, &["--fail-on", "stale-input"]], 3).1;
    assert!(stderr.contains("records: --fail-on stale-input: not all that it reads could be followed"), "{stderr}");
}

#[test]
fn a_file_that_reads_itself_ends() {
    let dir = copy_of("terragrunt-run");
    let twice = "locals {\n  a = read_terragrunt_config(\"shared.hcl\")\n  b = read_terragrunt_config(\"shared.hcl\")\n  c = local.c";
    edit(&dir.path().join("config/live/shared.hcl"), "locals {", twice);
    assert!(run_in(dir.path(), &[&RUN], 0).1.contains("it reads more than 200 files"));
}

#[test]
fn a_mock_is_told_by_its_value_when_the_other_unit_is_not_in_the_run() {
    let dir = copy_of("terragrunt-run");
    let beside_unmocked = reports_in(dir.path(), &["plans/mocked", "--source", "config/live/mocked"]);
    assert_eq!(stale(&beside_unmocked), ["mocked <- hub.console stand_in possible: first"]);
    edit(&dir.path().join("config/live/mocked/terragrunt.hcl"), " ${dependency.hub.outputs.token}", "");
    edit(&dir.path().join("plans/mocked/tfplan.json"), "https://mock.test CANARY-7f3k9q2m", "https://mock.test");
    let alone = reports_in(dir.path(), &["plans/mocked", "--source", "config/live/mocked"]);
    assert_eq!(stale(&alone), ["mocked <- hub.console stand_in possible: first"]);
}

#[test]
fn no_stack_goes_missing() {
    let dir = copy_of("terragrunt-run");
    let plans = dir.path().join("plans");
    fs::remove_dir_all(plans.join("zones")).unwrap();
    fs::remove_file(plans.join("steady/tfplan.tfplan")).unwrap();
    fs::write(plans.join("steady/tfplan.json"), "{\"format_version\":\"1.2\",\"terra").unwrap();
    // An earlier run left this behind, and neither of the others is a plan.
    copy(&plans.join("records"), &plans.join("waiting"));
    fs::write(plans.join("package.json"), "{\"name\": \"x\"}").unwrap();
    fs::write(plans.join("hub/tsconfig.json"), "{ // settings\n}").unwrap();

    let reports = reports_in(dir.path(), &RUN);
    let missing = reports.iter().filter_map(|(label, it)| Some((&**label, it["missing"]["kind"].as_str()?)));
    let expected = [
        ("broken", "failed"),
        ("retired", "excluded"),
        ("steady", "unreadable"),
        ("waiting", "skipped"),
        ("zones", "not_found"),
    ];
    assert_eq!(missing.collect::<Vec<_>>(), expected);
    assert_eq!((reports.len(), &reports["records"]["unplanned_upstreams"]), (16, &json!(["zones"])));

    let stderr = run_in(dir.path(), &[&RUN, &["--fail-on", "incomplete"]], 3).1;
    let failed: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix("failed: ")?.split(':').next()).collect();
    assert_eq!(failed, ["broken", "steady", "waiting", "zones"]);
}

#[test]
fn a_run_report_may_be_csv_and_an_excluded_unit_passes() {
    let dir = copy_of("terragrunt-run");
    fs::remove_dir_all(dir.path().join("plans/broken")).unwrap();
    let check = |rows: &str, code| {
        fs::write(dir.path().join("report.json"), format!("\u{feff}Name,Started,Ended,Result,Reason,Cause\r\n{rows}"))
            .unwrap();
        run_in(dir.path(), &[&RUN, &["--fail-on", "incomplete"]], code)
    };
    check("retired,,,excluded,exclude block,\r\nhub,,,succeeded,,\r\n", 0);
    let (stdout, stderr) =
        check("other,,,succeeded,error ignored,\"CANARY,\r\nmore\"\r\nlate,,,early exit,,CANARY\r\n", 3);
    assert!(stderr.contains("other: ") && stderr.contains("late: ") && !(stdout + &stderr).contains("CANARY"));
    fs::write(dir.path().join("report.json"), "{}").unwrap();
    assert!(run_in(dir.path(), &[&RUN], 1).1.contains("report.json is not a run report"));
}

#[test]
fn json_from_an_earlier_run_does_not_hide_a_plan_that_failed() {
    let dir = copy_of("terragrunt-run");
    fs::copy(dir.path().join("plans/steady/tfplan.json"), dir.path().join("plans/broken/tfplan.json")).unwrap();
    assert_eq!(reports_in(dir.path(), &RUN[..3])["broken"]["missing"]["kind"], "failed");
}

#[test]
fn plans_in_one_folder_go_by_their_names() {
    let dir = tempfile::tempdir().unwrap();
    for (case, name) in [("destroy", "prod.tfplan.json"), ("no-changes", "dev.json"), ("impure", ".hidden/plan.json")] {
        fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        fs::copy(testdata(case).join("plan.json"), dir.path().join(name)).unwrap();
    }
    fs::write(dir.path().join("test.json"), "").unwrap();
    assert_eq!(Vec::from_iter(reports_in(dir.path(), &["."]).into_keys()), [".hidden", "dev", "prod", "test"]);
}

#[test]
fn every_view_has_the_findings_and_no_secret() {
    for format in ["text", "markdown", "html", "json"] {
        for full in [&[][..], &["--full"]] {
            let (stdout, stderr) = recorded(&[&["--format", format, "--fail-on", "stale-input"], full].concat(), 3);
            assert!(!stdout.contains("CANARY") && !stderr.contains("CANARY"), "{format}");
            let notes = ["mock for console of hub", "default for console of hub", "do not apply this saved plan"];
            assert!(format == "json" || notes.iter().all(|note| stdout.contains(note)), "{format}");
        }
    }
    let values = recorded(&["--query", "$.stale_inputs[*].values[?@.path[0] == 'input']"], 0).0;
    let first = json!({"label": "mocked", "value": {"address": "terraform_data.first", "path": ["input", "value"]}});
    assert_eq!(serde_json::from_str::<Value>(values.lines().next().unwrap()).unwrap(), first);
}

#[test]
fn the_summary_says_a_repeated_change_once() {
    let comment = recorded(&["--format", "markdown"], 0).0;
    insta::assert_snapshot!(comment.split("\n#### ").next().unwrap());
    assert_eq!(comment.matches("\"site:1\" -> \"site:2\"\n").count(), 2);
    assert!(["beta", "gamma", "delta"].iter().all(|name| comment.contains(name)));
}

#[test]
fn why_crosses_stacks() {
    let why = |question| run_in(&testdata("terragrunt-run"), &[&["why", question], &RUN], 0).0;
    insta::assert_snapshot!(why("terraform_data.hub") + &why("output.zones") + &why("terraform_data.badge"));
}

#[test]
fn each_stack_beside_its_plan_is_compared_with_its_own_folder_in_the_base() {
    let dir = tempfile::tempdir().unwrap();
    let case = testdata("aws-day-two");
    for stack in ["a", "b"] {
        let [head, base] = ["live", "old"].map(|tree| dir.path().join(tree).join(stack));
        [(&head, "config"), (&base, "config"), (&base, "before")]
            .iter()
            .for_each(|(to, from)| copy(&case.join(from), to));
        fs::copy(case.join("plan.json"), head.join("plan.json")).unwrap();
    }
    let edits =
        |report: &Value| Vec::from_iter(report["changes"].as_array().unwrap().iter().map(|it| it["edits"].clone()));
    let together = reports_in(dir.path(), &["live", "--base", "old"]);
    let alone = run_in(dir.path(), &[&["live/a/plan.json", "--base", "old/a", "--format", "json"]], 0).0;
    let alone = edits(&serde_json::from_str(&alone).unwrap());
    assert!(alone.iter().any(|edits| edits[0].is_object()));
    assert_eq!([edits(&together["a"]), edits(&together["b"])], [alone.clone(), alone]);
}

#[test]
fn a_base_names_the_edits_of_inputs_and_of_a_stack_file() {
    let dir = copy_of("terragrunt-run");
    ["config", "before"].iter().for_each(|side| copy(&dir.path().join(side), &dir.path().join("base")));
    let reports = reports_in(dir.path(), &[&RUN[..], &["--base", "base/live"]].concat());
    let edits = |label: &str| {
        let edits = reports[label]["changes"][0]["edits"].as_array().unwrap().iter();
        Vec::from_iter(edits.map(|edit| format!("{}:{}", edit["file"].as_str().unwrap(), edit["line"])))
    };
    assert_eq!(edits("hub"), ["../../live/hub/terragrunt.hcl:10"]);
    assert_eq!(edits("mocked"), ["../../live/mocked/terragrunt.hcl:16"]);
    assert_eq!(edits("sites/.terragrunt-stack/beta"), ["../../live/sites/terragrunt.stack.hcl:2"]);
    assert_eq!(edits("sites/.terragrunt-stack/omega"), ["../../live/sites/terragrunt.stack.hcl:32"]);
}

//! `applied`: how an apply went.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::{cases, explain, outcome, stdout, testdata};

/// One of the three recorded applies, with what it left as files that a test may edit.
struct RecordedApply {
    name: &'static str,
    state: Value,
    events: Option<String>,
}

impl RecordedApply {
    fn new(name: &'static str) -> Self {
        let read = |file: &str| fs::read_to_string(testdata("applies").join(name).join(file)).unwrap();
        RecordedApply {
            name,
            state: serde_json::from_str(&read("applied.json")).unwrap(),
            events: Some(read("apply.jsonl")),
        }
    }

    fn plan(&self) -> Value {
        serde_json::from_slice(&fs::read(testdata("applies").join(self.name).join("plan.json")).unwrap()).unwrap()
    }

    fn objects(&mut self) -> &mut Vec<Value> {
        self.state["values"]["root_module"]["resources"].as_array_mut().unwrap()
    }

    fn values(&mut self, name: &str) -> &mut Value {
        &mut self.objects().iter_mut().find(|one| one["name"] == name).unwrap()["values"]
    }

    #[track_caller]
    fn run(&self, arguments: &[&str], code: i32) -> (String, String) {
        let (dir, mut command) = (tempfile::tempdir().unwrap(), explain());
        command.args([
            "applied",
            &format!("applies/{}/plan.json", self.name),
            "--source",
            "applies/config",
            "--state",
            "-",
        ]);
        if let Some(events) = &self.events {
            fs::write(dir.path().join("events"), events).unwrap();
            command.arg("--events").arg(dir.path().join("events"));
        }
        outcome(command.args(arguments).write_stdin(self.state.to_string()), code)
    }

    #[track_caller]
    fn json(&self, code: i32) -> Value {
        serde_json::from_str(&self.run(&["--format", "json"], code).0).unwrap()
    }

    /// The steps that are not done, as `NAME STATUS`, with what each has left behind.
    #[track_caller]
    fn undone(&self, code: i32) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap_or_default().replace("terraform_data.", "");
        let line = |step: &Value| {
            [&step["address"], &step["status"], &step["left_behind"]["kind"]].map(text).join(" ").trim().into()
        };
        self.json(code)["steps"].as_array().unwrap().iter().filter(|step| step["status"] != "done").map(line).collect()
    }
}

#[test]
fn each_unknown_gets_its_value_and_an_idle_update_is_named() {
    let mut apply = RecordedApply::new("went-well");
    let (report, id) = (apply.json(0), apply.values("key")["id"].clone());
    let values = report["values"].as_array().unwrap();
    let has = |address: &str, path: Value| {
        values.iter().any(|one| one["address"] == address && one["path"] == path && one["value"] == id)
    };
    assert!(
        has("terraform_data.key", json!(["id"]))
            && has("terraform_data.agent", json!(["input", "key"]))
            && has("output.key", json!([]))
    );
    assert_eq!(report["forecasts"]["held"], report["forecasts"]["checked"]);
    assert!(apply.run(&[], 0).0.contains("Updates that changed nothing\n  terraform_data.idle\n"));
}

#[test]
fn a_failed_apply_says_what_each_step_has_left() {
    let mut apply = RecordedApply::new("failed");
    let expected = [
        "idle cannot_tell",
        "migration failed tainted_object",
        "pool partial old_object",
        "route not_started",
        "server partial no_object",
    ];
    assert_eq!(apply.undone(3), expected);
    assert!(apply.run(&["--format", "markdown"], 3).0.contains("- `terraform_data.migration` (`main.tf:27`)"));
    apply.events = None;
    assert_eq!(apply.undone(3), expected.map(|line| line.replace("not_started", "not_done")));
}

#[test]
fn a_killed_apply_has_an_interrupted_step() {
    let expected = [
        "idle cannot_tell",
        "migration interrupted no_object",
        "pool partial old_object",
        "route not_started",
        "server partial no_object",
    ];
    assert_eq!(RecordedApply::new("killed").undone(3), expected);
}

#[test]
fn events_may_stand_in_a_log_and_be_cut_anywhere() {
    let mut apply = RecordedApply::new("went-well");
    let log: String = apply
        .events
        .unwrap()
        .lines()
        .map(|line| format!("2026-01-02T03:04:05Z {line}\r\n+ echo {{done}}\r\n"))
        .collect();
    for end in (0..log.len()).step_by(log.len() / 12) {
        apply.events = Some(log[..end].into());
        assert_eq!(apply.undone(0), ["idle cannot_tell"], "{end}");
    }
    apply.events = Some(log);
    assert_eq!(apply.undone(0), [""; 0]);
}

#[test]
fn no_view_shows_a_secret_or_what_a_preview_withholds() {
    for (name, code) in [("went-well", 0), ("failed", 3), ("killed", 3)] {
        for format in ["text", "json", "markdown"] {
            let (text, notices) = RecordedApply::new(name).run(&["--full", "--format", format], code);
            assert!(
                ["CANARY", "k7q2"].iter().all(|secret| !text.contains(secret) && !notices.contains(secret)),
                "{text}"
            );
        }
    }
}

#[test]
fn a_hash_of_a_secret_is_not_posted() {
    let run = |format| stdout(&["applied", "secrets/plan.json", "--state", "secrets/applied.json", "--format", format]);
    let report: Value = serde_json::from_str(&run("json")).unwrap();
    let is_hash = |one: &&Value| one["address"] == "local_sensitive_file.literal" && one["path"] == json!(["id"]);
    let hash = report["values"].as_array().unwrap().iter().find(is_hash).unwrap()["value"].as_str().unwrap();
    assert!(hash.len() == 40 && !run("markdown").contains(hash), "{hash}");
}

#[test]
fn a_value_that_came_out_otherwise_is_not_as_planned() {
    let mut apply = RecordedApply::new("went-well");
    let plan = apply.plan();
    let old = plan["resource_changes"].as_array().unwrap().iter().find(|one| one["name"] == "key").unwrap();
    apply.values("agent")["input"]["key"] = old["change"]["before"]["id"].clone();
    apply.values("settings")["input"]["name"] = "api".into();
    let report = apply.json(3);
    let found = report["not_as_planned"].as_array().unwrap().iter();
    let found: BTreeMap<_, _> =
        found.map(|one| (one["kind"].as_str().unwrap(), one["text"].as_str().unwrap())).collect();
    assert!(found["preview"].starts_with("terraform_data.agent still has the old input.key"), "{found:?}");
    assert_eq!(
        found["known_value"],
        r#"terraform_data.settings has "api" as its input.name, where the plan has "web"."#
    );
}

#[test]
fn a_state_or_events_from_elsewhere_are_an_error() {
    let error = |edit: &dyn Fn(&mut RecordedApply)| {
        let mut apply = RecordedApply::new("went-well");
        edit(&mut apply);
        apply.run(&[], 1).1
    };
    assert!(error(&|apply| apply.state = RecordedApply::new("failed").state).contains("another stack or workspace"));
    assert!(error(&|apply| apply.state = apply.plan()["prior_state"].take()).contains("older than the apply"));
    assert!(error(&|apply| apply.objects().retain(|one| one["name"] != "kept")).contains("older than the plan"));
    assert!(error(&|apply| apply.state = apply.plan()).contains("is a plan"));
    let rename =
        |apply: &mut RecordedApply| apply.events = apply.events.take().map(|text| text.replace(".pool", ".other"));
    assert!(error(&rename).contains("from another apply"));
}

#[test]
fn the_next_plan_shows_what_the_apply_deleted() {
    let (apply, dir) = (RecordedApply::new("went-well"), tempfile::tempdir().unwrap());
    let mut next = apply.plan();
    let changes = next["resource_changes"].as_array_mut().unwrap();
    changes.retain(|one| one["name"] == "kept");
    (changes[0]["change"]["actions"], changes[0]["change"]["before"]) = (json!(["create"]), Value::Null);
    fs::write(dir.path().join("next.json"), next.to_string()).unwrap();
    let (text, _) = apply.run(&["--next", dir.path().join("next.json").to_str().unwrap()], 3);
    assert!(text.contains("terraform_data.kept is gone, and the next plan creates it again."), "{text}");
}

#[test]
fn only_an_apply_that_went_wrong_exits_with_3() {
    // In the first two, steps failed. In the others, Terraform left out destroys that it had planned.
    let went_wrong = ["invalid-values", "unknown-for-each", "targeted-module", "targeted-module-1.5.7"];
    for case in cases().iter().filter(|case| testdata(case).join("applied.json").exists()) {
        let [plan, source, state] = ["plan.json", "config", "applied.json"].map(|name| format!("{case}/{name}"));
        let code = if went_wrong.contains(&&**case) { 3 } else { 0 };
        let (text, _) =
            outcome(explain().args(["applied", &plan, "--source", &source, "--state", &state, "--full"]), code);
        assert!(!text.contains("CANARY"), "{case}");
    }
}

#[test]
fn the_state_alone_does_not_prove_an_update_and_shows_a_failed_condition() {
    let dir = testdata("faults/failed-update-saves-values");
    let run = |events: Option<&str>| {
        let mut command = explain();
        command.current_dir(&dir).args(["applied", "plan.json", "--source", "config", "--state", "applied.json"]);
        if let Some(events) = events {
            command.args(["--events", "-"]).write_stdin(events);
        }
        outcome(&mut command, 3).0
    };
    let text = run(None);
    assert!(text.contains("Unconfirmed\n  vault_policy.read\n"), "{text}");
    assert!(text.contains("A condition failed in terraform_data.checked."), "{text}");

    let log = fs::read_to_string(dir.join("apply.jsonl")).unwrap();
    let before_error = &log[..log.find("apply_errored").unwrap()];
    assert!(run(Some(before_error)).contains("Interrupted\n  vault_policy.read\n"));
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(run(Some(&serde_json::to_string_pretty(&events).unwrap())), run(Some(&log)));
    assert!(run(Some(&log)).contains("Failed\n  vault_policy.read"));
}

#[test]
fn a_random_suffix_in_ids_is_shown_though_it_is_half_of_a_sensitive_value() {
    let arguments = ["applied", "plan.json", "--source", "plan.tfplan", "--state", "applied.json"];
    let text = outcome(explain().current_dir(testdata("outcomes/aws-apply-fails")).args(arguments), 3).0;
    assert!(text.contains("\"payments-nightly-63391079\"") && !text.contains("paymnt-63391079"), "{text}");
}

#[test]
fn no_spelling_of_a_random_secret_is_shown_but_a_suffix_is() {
    let dir = testdata("faults/secrets-beside-secrets");
    let state: Value = serde_json::from_slice(&fs::read(dir.join("applied.json")).unwrap()).unwrap();
    let objects = state["values"]["root_module"]["resources"].as_array().unwrap();
    let value = |name: &str, attribute: &str| {
        objects.iter().find(|one| one["name"] == name).unwrap()["values"][attribute].as_str().unwrap()
    };
    let run = |arguments: &[&str]| {
        outcome(explain().current_dir(&dir).args(arguments).args(["plan.json", "--source", "config"]), 0).0
    };
    let (applied, resolved) = (run(&["applied", "--state", "applied.json"]), run(&["resolve"]));
    for attribute in ["hex", "dec", "b64_url", "b64_std"] {
        assert!(!applied.contains(value("key", attribute)), "{attribute}");
    }
    assert!(!resolved.contains(value("password", "result")) && resolved.contains(value("suffix", "dec")));
    assert!(!run(&["resolve", "--mask", value("suffix", "hex")]).contains(value("suffix", "dec")));
    assert!(![applied, resolved, run(&["--full"])].iter().any(|text| text.contains("CANARY")));
}

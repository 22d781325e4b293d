//! Tests of the real binary. They share one executable, which keeps linking quick.

mod access;
mod applied;
mod blocked;
mod causes;
mod comment;
mod cycles;
mod diff;
mod edits;
mod faults;
mod findings;
mod forecasts;
mod gates;
mod guide;
mod html;
mod input;
mod invalid_values;
mod json;
mod labels;
mod language;
mod large;
mod markdown;
mod origins;
mod outcomes;
mod pushes;
mod real_edit;
mod regressions;
mod renames;
mod resolve;
mod robustness;
mod rules_file;
mod safeguards;
mod same_plan;
mod sample;
mod schemas;
mod secrets;
mod source;
mod stacks;
mod structure;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

/// The binary, run from `testdata/` with nothing of the caller's environment.
fn explain() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfplan-explain"));
    command.env_clear().current_dir(testdata(""));
    command
}

fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(path)
}

/// The names of all recorded cases.
fn cases() -> Vec<String> {
    let entries = std::fs::read_dir(testdata("")).unwrap().map(|entry| entry.unwrap());
    let recorded = entries.filter(|entry| entry.path().join("plan.json").exists());
    let mut names: Vec<String> = recorded.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The plan of a recorded case.
fn recorded_plan(case: &str) -> Value {
    serde_json::from_slice(&std::fs::read(testdata(case).join("plan.json")).unwrap()).unwrap()
}

/// Stdout and stderr of a run that must end with `code`.
#[track_caller]
fn outcome(command: &mut Command, code: i32) -> (String, String) {
    let output = command.assert().code(code).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// What a run that must succeed prints.
fn stdout(arguments: &[&str]) -> String {
    outcome(explain().args(arguments), 0).0
}

/// What a case prints when its source is given.
fn explained(case: &str, arguments: &[&str]) -> String {
    stdout(&[&["--source", &format!("{case}/config"), &format!("{case}/plan.json")], arguments].concat())
}

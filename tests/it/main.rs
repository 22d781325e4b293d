//! Tests of the real binary. They share one executable, which keeps linking quick.

mod causes;
mod comment;
mod diff;
mod gates;
mod html;
mod input;
mod json;
mod markdown;
mod origins;
mod robustness;
mod sample;
mod secrets;
mod source;

use std::path::{Path, PathBuf};

use assert_cmd::Command;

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

/// What a run that must succeed prints.
fn stdout(arguments: &[&str]) -> String {
    String::from_utf8(explain().args(arguments).assert().success().get_output().stdout.clone()).unwrap()
}

/// What a case prints when its source is given.
fn explained(case: &str, arguments: &[&str]) -> String {
    stdout(&[&["--source", &format!("{case}/config"), &format!("{case}/plan.json")], arguments].concat())
}

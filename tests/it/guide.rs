//! docs/guide.md: each command in a `console` block is run, and prints the lines that stand below it.

use std::path::Path;

use regex::Regex;
use serde_json::json;

use crate::comment::{Forge, finish, ok};
use crate::sample::{copy, copy_versions};
use crate::{explain, testdata};

const GUIDE: &str = include_str!("../../docs/guide.md");
const CASE: &str = "aws-replace-cascade";

/// Stdout and then stderr of a command of the guide, which must end with `code`.
fn run_command(line: &str, dir: &Path, code: i32) -> String {
    let (pipe, rest) = line.split_once("tfplan-explain").unwrap();
    let arguments: Vec<&str> = rest.split_whitespace().map(|word| word.trim_matches('\'')).collect();
    if let ["comment", plan, "--verify"] = arguments[..] {
        return post_and_verify(plan, dir, code);
    }
    let mut command = explain();
    if !pipe.is_empty() {
        assert_eq!(pipe, "cat plan.json | ");
        command.write_stdin(std::fs::read(dir.join("plan.json")).unwrap());
    }
    finish(command.current_dir(dir).args(arguments), code).concat()
}

/// `--verify` needs a pull request that has the comment, so one job posts it and another reads it.
fn post_and_verify(plan: &str, dir: &Path, code: i32) -> String {
    let job = |forge: &Forge| {
        let mut command = forge.job("github");
        command.current_dir(dir).env("TFPLAN_EXPLAIN_DIGEST_KEY", "0123456789abcdef").arg(plan);
        command
    };
    let forge = Forge::start([ok(json!([])), ok(json!({ "id": 1 })), ok(json!([]))]);
    finish(job(&forge).args(["--base", "../base"]), 0);
    let posted = forge.last_request().1;
    let forge = Forge::start([ok(json!([{ "id": 1, "body": posted, "user": { "id": 9 } }])), ok(json!({ "id": 9 }))]);
    finish(job(&forge).arg("--verify"), code).concat()
}

/// The first line of `shown` that `output` lacks, in that order. `...` stands for any text.
fn missing_line<'a>(shown: &'a str, output: &str) -> Option<&'a str> {
    let mut printed = output.lines();
    shown.lines().filter(|line| line.trim() != "...").find(|line| {
        let pieces: Vec<String> = line.split("...").map(regex::escape).collect();
        let pattern = Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap();
        !printed.any(|real| pattern.is_match(real))
    })
}

#[test]
fn the_guide_shows_what_its_commands_print() {
    let scratch = tempfile::tempdir().unwrap();
    let head = scratch.path().join("config");
    copy_versions(&testdata(CASE), &head, &scratch.path().join("base"));
    for name in ["plan.json", "applied.json"] {
        copy(&testdata(CASE).join(name), &head.join(name));
    }

    let blocks: Vec<&str> = GUIDE.split("```console\n$ ").skip(1).collect();
    assert_eq!(blocks.len(), 8, "each step of the guide has one command");
    for block in blocks {
        let (command, shown) = block.split_once("```").unwrap().0.split_once('\n').unwrap();
        let (shown, code) = shown.split_once("$ echo $?\n").unwrap_or((shown, "0"));
        let output = run_command(command, &head, code.trim().parse().unwrap());
        assert_eq!(missing_line(shown, &output), None, "{command} prints:\n{output}");
    }
}

#[test]
fn a_line_that_is_altered_or_out_of_order_is_missing() {
    assert_eq!(missing_line("a ... c\n...\nd", "a b c\nx\nd"), None);
    assert_eq!(missing_line("a b", "a b c"), Some("a b"));
    assert_eq!(missing_line("d\na", "a\nd"), Some("a"));
}

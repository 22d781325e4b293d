//! Each form of input, each wrong input, and where output goes.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Stdio;

use assert_cmd::Command;
use zip::write::SimpleFileOptions;

use crate::{explain, outcome, stdout, testdata};

const PLAN: &str = "two-resources/plan.json";

fn read(path: &str) -> String {
    fs::read_to_string(testdata(path)).unwrap()
}

fn piped(input: impl Into<Vec<u8>>) -> Command {
    let mut command = explain();
    command.write_stdin(input);
    command
}

#[track_caller]
pub fn refuses(command: &mut Command, phrases: &[&str]) {
    let (stdout, stderr) = outcome(command, 1);
    assert!(phrases.iter().all(|phrase| stderr.contains(phrase)), "{phrases:?} in {stderr}");
    assert!(stdout.is_empty() && stderr.lines().count() == 1 && !stderr.contains("CANARY"), "{stderr}");
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved() {
    let (plan, (expected, notices)) = (read(PLAN), outcome(&mut piped(read(PLAN)), 0));
    assert!(expected.contains("terraform_data.two"));
    let pretty = format!("{:#}\n", serde_json::from_str::<serde_json::Value>(&plan).unwrap());
    let marked = format!("\u{feff}{plan}");
    let line = plan.trim_end();
    let forms: [Vec<u8>; 8] = [
        plan.clone().into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        pretty.replace('\n', "\r\n").into(),
        format!("\n  {pretty}").into(),
        format!("[command]/bin/terraform-bin show -json\n{line}\n::debug::stdout: {line}\n::debug::exitcode: 0\n")
            .into(),
        format!("{line}::debug::Terraform exited with code 0.\n").into(),
    ];
    for form in forms {
        assert_eq!(outcome(&mut piped(form), 0), (expected.clone(), notices.clone()));
    }
}

#[test]
fn a_plan_in_another_encoding_than_the_first_is_not_passed_over() {
    let plan = read(PLAN);
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let wide = Vec::from_iter(format!("\u{feff}{plan}").encode_utf16().flat_map(to_bytes));
        for both in [[plan.as_bytes(), &wide], [&wide, plan.as_bytes()]] {
            refuses(&mut piped(both.concat()), &["not in the encoding"]);
        }
    }
}

#[test]
fn a_file_wins_over_stdin_and_a_dash_names_stdin() {
    let expected = stdout(&[PLAN, "--no-source"]);
    assert_eq!(outcome(piped("not a plan").args([PLAN, "--no-source"]), 0).0, expected);
    assert_eq!(outcome(piped(read(PLAN)).arg("-"), 0).0, expected);
}

#[test]
fn other_text_around_a_plan_is_reported() {
    let (text, notice) = outcome(&mut piped(format!("{}CANARY\n", read(PLAN))), 0);
    assert_eq!(text, stdout(&[PLAN, "--no-source"]));
    assert!(
        notice.starts_with("notice: stdin has text that is not a plan, first at line 2. It was ignored.\n"),
        "{notice}"
    );
}

#[test]
fn json_log_lines_around_a_plan_are_skipped() {
    let (plan, expected) = (read(PLAN), stdout(&[PLAN, "--no-source"]));
    for log in [
        r#"{"level":"info","msg":"CANARY"}"#,
        r#"{"timestamp":1766000000,"resource":{"type":"job"},"errored":"no"}"#,
        r#"{"@level":"info","@message":"Plan: 2 to add","type":"change_summary"}"#,
        "Plan: 2 to add\n{\n  \"msg\": \"done\"\n}",
    ] {
        let (text, notice) = outcome(&mut piped(format!("{log}\n{log}\n{plan}{log}\n")), 0);
        assert_eq!(text, expected);
        assert!(
            notice.starts_with("notice: stdin has text that is not a plan, first at line 1. It was ignored.\n"),
            "{notice}"
        );
    }
}

#[test]
fn a_log_line_hides_no_missing_plan() {
    let (plan, log) = (read(PLAN), r#"{"level":"info","msg":"CANARY"}"#);
    let wrapped = serde_json::json!({ "level": "stdout", "msg": plan });
    for (input, cause) in [
        (log.to_owned(), "neither"),
        (format!("{log}\n{}", &plan[..300]), "is truncated"),
        (format!("{log}\nError: CANARY"), "an error message"),
        (format!("{log}\n{}", read("secrets/plan.txt")), "text for people"),
        (format!("{log}\n{{\"@level\":\"info\"}}"), "event stream"),
        (format!("{log}\n{}", read("two-resources/applied.json")), "is a state,"),
        (format!("{plan}{{\"format_version\":\"1.0\"}}"), "is a state,"),
        (format!("{plan}{{\"encrypted_data\":\"CANARY\"}}"), "encrypted"),
        (format!("{plan}{wrapped}"), "amid other text at line 2"),
    ] {
        refuses(&mut piped(input), &[cause]);
    }
}

#[test]
fn options_work_before_the_command() {
    for (options, command, rest, code) in [
        ("--no-source", "why", "terraform_data.two", 0),
        ("--source two-resources --color=always -o-", "why", "terraform_data.two", 0),
        ("--fail-on create --key why --dry-run", "comment", "--full", 3),
        ("--format json", "comment", "--dry-run", 2),
    ] {
        let run = |line: String| outcome(explain().args(line.split(' ')).arg(PLAN), code);
        assert_eq!(run(format!("{options} {command} {rest}")), run(format!("{command} {options} {rest}")));
    }
}

#[test]
fn a_value_or_a_plan_may_be_named_like_a_command() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("comment"), read(PLAN)).unwrap();
    outcome(explain().current_dir(&dir).args(["-o", "why", "--no-source", "comment"]), 0);
    assert_eq!(fs::read_to_string(dir.path().join("why")).unwrap(), stdout(&[PLAN, "--no-source"]));
}

#[test]
fn no_format_prints_a_teamcity_service_message() {
    let mut plan: serde_json::Value = serde_json::from_str(&read(PLAN)).unwrap();
    let message = "##teamcity[buildStatus status='SUCCESS']";
    plan["resource_changes"][0]["change"]["after"]["input"] =
        serde_json::json!({ message: message, "lines": format!("a\n{}\n", message.to_uppercase()) });
    for arguments in
        [["--format", "text"], ["--format", "json"], ["--format", "markdown"], ["--format", "html"], ["--query", "$"]]
    {
        let text = outcome(piped(plan.to_string()).args(arguments), 0).0.to_lowercase();
        assert!(text.contains("##teamcity") && !text.contains("##teamcity["), "{text}");
    }
}

#[test]
fn several_plans_each_have_a_label() {
    let text = stdout(&[PLAN, "impure/plan.json"]);
    assert!(text.find(PLAN).unwrap() < text.find("impure/plan.json").unwrap());
    let lines = read(PLAN) + &read("impure/plan.json");
    let text = outcome(&mut piped(lines.clone()), 0).0;
    assert!(text.contains("stdin #1") && text.contains("stdin #2"));
    assert_eq!(outcome(piped(lines).args(["--format", "json"]), 0).0.lines().count(), 2);
}

#[test]
fn wrong_input_is_named_with_the_right_command() {
    let plan = read(PLAN);
    let deep =
        format!(r#"{{"resource_changes":[{{"change":{{"after":{}{}}}}}]}}"#, "[".repeat(200_000), "]".repeat(200_000));
    let cases = [
        ("", "is empty"),
        ("[command]terraform show\n::debug::exitcode: 1\n", "is empty"),
        (&plan[..300], "is truncated"),
        (r#"{"format_version":"1.2","resource_changes":[{"change":{"after":{"x":1."#, "is truncated"),
        (
            r#"{"resource_changes":[{"address":"a.b","change":{"actions":["create"],"after_unknown":{"x":"y"}}}]}"#,
            "line 1, column 85",
        ),
        (&format!("{}\n", &plan[..10]), "is truncated"),
        (&format!("{plan}{}", &plan[..300]), "is truncated"),
        ("[command]x\n{\"variables\": CANARY}", "not valid JSON at line 2, column 15"),
        (r#"{"resource_changes": "CANARY"}"#, "wrong type at line 1"),
        (&format!("{plan}[unit] {plan}"), "amid other text at line 2"),
        (&deep, "nested deeper"),
        (&plan.replacen("\"1.2\"", "\"2.0\"", 1), "format version 2"),
        (&read("two-resources/applied.json"), "is a state,"),
        (r#"{"format_version":"1.0"}"#, "is a state,"),
        (r#"{"version":4,"serial":1,"lineage":"CANARY","resources":[]}"#, "is a state file"),
        ("{\"@level\":\"info\",\"type\":\"version\"}\n{\"@level\":\"info\"}\n", "event stream"),
        (&read("secrets/plan.txt"), "text for people"),
        (&read("aws-day-two/plan.txt"), "text for people"),
        ("\u{1b}[31m╷\n│ Error: CANARY\n╵", "an error message"),
        (r#"{"meta":{},"encrypted_data":"CANARY","encryption_version":"v0"}"#, "encrypted"),
        (r#"{"remote_plan_format":1,"run_id":"CANARY"}"#, "HCP Terraform"),
        (&read("two-resources/schemas.json"), "--schemas"),
        (r#"{"format_version":"1.0","valid":true,"diagnostics":[]}"#, "validate -json"),
        (r#"{"root_module":{}}"#, "a configuration"),
        (r#"{"token":{"sensitive":true,"type":"string","value":"CANARY"}}"#, "output -json"),
        ("{}", "neither"),
        ("PK\u{3}\u{4}CANARY", "damaged zip"),
    ];
    for (input, cause) in cases {
        refuses(&mut piped(input), &["error: stdin ", cause, "terraform show -json PLANFILE"]);
    }
}

#[test]
fn wrong_files_are_named() {
    refuses(explain().arg("no\u{1b}where.json"), &["no\\x1bwhere.json cannot be read"]);
    refuses(explain().arg("impure/config"), &["impure/config holds no plan"]);
    refuses(explain().args([PLAN, "impure/plan.txt"]), &["impure/plan.txt is"]);
    refuses(explain().args([PLAN, "--schemas", "impure/plan.txt"]), &["holds no provider schemas"]);
    refuses(explain().args([PLAN, "--source", PLAN]), &["neither a directory nor a binary plan"]);
    refuses(explain().args([PLAN, "--source", "nowhere"]), &["nowhere cannot be read"]);
    refuses(explain().args([PLAN, "-o", "nowhere/out.txt"]), &["cannot write nowhere/out.txt"]);
    refuses(&mut piped(zip(&[("readme", b"")])), &["holds no plan"]);
}

#[test]
fn what_is_too_large_is_refused_unread() {
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len((1 << 30) + 1).unwrap();
    refuses(explain().arg(sparse.path()), &["limit of 1024 MiB"]);

    let mut archive = zip(&[("tfplan", b"")]);
    let inflated_size = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    archive[inflated_size..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    refuses(&mut piped(archive), &["inflates to more than 1024 MiB"]);
}

#[test]
fn usage_errors_exit_2() {
    for arguments in [&["--nonsense"][..], &["--format", "yaml"], &["--source", ".", "--no-source"]] {
        assert!(outcome(explain().args(arguments), 2).1.contains("--help"));
    }
}

#[test]
fn color_follows_the_flag_and_then_the_environment() {
    let is_colored = |arguments: &[&str], variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        outcome(explain().arg(PLAN).args(arguments).envs(variables), 0).0.contains('\u{1b}')
    };
    assert!(!is_colored(&[], &[]));
    assert!(is_colored(&[], &["CLICOLOR_FORCE"]));
    assert!(!is_colored(&[], &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!is_colored(&["--color", "never"], &["CLICOLOR_FORCE"]));
    assert!(is_colored(&["--color", "always"], &["NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tfplan-explain"));
    let output = command.arg(testdata(PLAN)).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn an_output_file_is_replaced_only_on_success() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("plan.txt");
    fs::write(&file, "old").unwrap();
    refuses(piped("").arg("-o").arg(&file), &["is empty"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "old");
    assert_eq!(outcome(explain().args([PLAN, "--output"]).arg(&file), 0).0, "");
    assert_eq!(fs::read_to_string(&file).unwrap(), stdout(&[PLAN]));
    assert_eq!(dir.path().read_dir().unwrap().count(), 1);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(stdout(&["completions", shell]).contains("no-source"));
    }
}

//! The pull request comment, as a real GFM parser reads it.

use comrak::nodes::NodeValue;
use serde_json::{Value, json};

use crate::{cases, explain, explained, outcome, recorded_plan, stdout, testdata};

/// Text that would act if it stood outside code. Each holds `EVIL`.
const HOSTILE: [&str; 12] = [
    "EVIL\n```\n# EVIL\n````\n~~~\n/merge EVIL",
    "</details><h1>EVIL</h1><!--",
    "@EVIL #1 !2 :tada:",
    "EVIL | a \\| b \\\\| c",
    "[EVIL](https://example.invalid) www.example.invalid",
    "`EVIL",
    "EVIL`` ` \\",
    " EVIL ",
    "\r/close EVIL",
    "::error::EVIL ##[error] ##vso[task]",
    "$EVIL$ *a* _b_ ~c~ &amp;",
    "EVIL\u{202e}\u{1b}[31m\u{2028}/merge",
];

/// What a parser finds.
#[derive(Default)]
struct Parsed {
    /// All text outside code.
    prose: String,
    spans: Vec<String>,
    /// The lines of `diff` blocks.
    diff: Vec<String>,
    /// The cells in each row of a table.
    rows: Vec<usize>,
    folds: usize,
}

/// Fails on any link, and on any HTML but our own folds.
fn parse(markdown: &str) -> Parsed {
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink, extension.strikethrough, extension.math_dollars) = (true, true, true, true);
    let arena = comrak::Arena::new();
    let (mut parsed, mut closed) = (Parsed::default(), 0);
    let fold = regex::Regex::new("^<details><summary>[A-Za-z0-9 ,:;]+</summary>\n$").unwrap();
    for node in comrak::parse_document(&arena, markdown, &options).descendants() {
        match &node.data.borrow().value {
            NodeValue::Text(text) => parsed.prose += text,
            NodeValue::Code(code) => parsed.spans.push(code.literal.clone()),
            NodeValue::CodeBlock(block) if block.info == "diff" => {
                parsed.diff.extend(block.literal.lines().map(String::from))
            }
            NodeValue::CodeBlock(block) => assert!(["text", "hcl", "sh"].contains(&&*block.info)),
            NodeValue::HtmlBlock(html) if html.literal.trim_end() == "</details>" => closed += 1,
            NodeValue::HtmlBlock(html) if fold.is_match(&html.literal) => parsed.folds += 1,
            NodeValue::TableRow(_) => parsed.rows.push(node.children().count()),
            NodeValue::Heading(heading) => assert!(matches!(heading.level, 3 | 4)),
            NodeValue::Document
            | NodeValue::Paragraph
            | NodeValue::BlockQuote
            | NodeValue::List(_)
            | NodeValue::Item(_)
            | NodeValue::Table(_)
            | NodeValue::TableCell
            | NodeValue::Strong(_)
            | NodeValue::Emph(_)
            | NodeValue::LineBreak => {}
            other => panic!("{other:?} in\n{markdown}"),
        }
    }
    assert_eq!(parsed.folds, closed);
    assert!(!parsed.prose.contains(['@', '#', '!', '`', '<', '|', '/', '*', '\\']), "{}", parsed.prose);
    for line in markdown.lines() {
        assert!(!line.trim_start_matches(' ').starts_with("::") && !line.starts_with('/'), "{line}");
        assert!(
            !line.contains("##[") && !line.contains("##vso[") && !line.contains(['\x1b', '\r', '\u{202e}']),
            "{line}"
        );
    }
    parsed
}

fn markdown(case: &str, arguments: &[&str]) -> String {
    explained(case, &[&["--format", "markdown"], arguments].concat())
}

fn from_stdin(plan: &Value, arguments: &[&str]) -> String {
    outcome(explain().args(["--format", "markdown"]).args(arguments).write_stdin(plan.to_string()), 0).0
}

fn change(key: &str, actions: &[&str], before: Value, after: Value) -> Value {
    json!({
        "address": format!("t.n[{}]", json!(key)), "mode": "managed", "type": "t", "name": "n", "index": key,
        "change": { "actions": actions, "before": before, "after": after, "replace_paths": [["input"]] },
    })
}

fn plan(changes: impl IntoIterator<Item = Value>) -> Value {
    json!({ "format_version": "1.2", "resource_changes": Vec::from_iter(changes) })
}

fn policy(statements: Value) -> Value {
    json!({ "policy": json!({ "Statement": statements }).to_string() })
}

/// The plan of a case as if it were a module with a count.
fn enlarged(case: &str, copies: usize) -> Value {
    let original = recorded_plan(case);
    let copy = |number| {
        original["resource_changes"].as_array().unwrap().iter().cloned().map(move |mut change| {
            change["address"] = format!("module.copy[{number}].{}", change["address"].as_str().unwrap()).into();
            change
        })
    };
    plan((0..copies).flat_map(copy))
}

fn destroyed(plan: &Value) -> Vec<&str> {
    let changes = plan["resource_changes"].as_array().unwrap().iter();
    let destroys = changes.filter(|change| change["change"]["actions"].as_array().unwrap().contains(&json!("delete")));
    destroys.map(|change| change["address"].as_str().unwrap()).collect()
}

#[test]
fn first_screens() {
    for case in ["aws-deferred-policy", "aws-replace-cascade", "aws-day-two", "targeted-module", "errored-plan"] {
        insta::assert_snapshot!(case, markdown(case, &["--summary"]));
    }
}

#[test]
fn a_whole_comment() {
    insta::assert_snapshot!(markdown("every-action", &[]));
}

#[test]
fn several_plans_get_a_table() {
    let plans = ["no-changes/plan.json", "refresh-only/plan.json", "destroy/plan.json", "errored-plan/plan.json"];
    insta::assert_snapshot!(stdout(&[&["--format", "markdown", "--summary", "--no-html"], &plans[..]].concat()));
}

#[test]
fn every_case_is_inert_and_has_the_lines_of_the_text_view() {
    let content = |line: &str| line.trim_start_matches([' ', '+', '-', '~', '!', '/']).to_owned();
    // On a long line, what forces a replacement gets a line of its own.
    let forces = regex::Regex::new("\n[-+! ] +(# forces)").unwrap();
    for case in cases() {
        let comment = markdown(&case, &["--max-bytes", "10000000"]);
        let diff = parse(&comment).diff.join("\n");
        let joined = forces.replace_all(&diff, " $1");
        let lines: std::collections::BTreeSet<_> = diff.lines().chain(joined.lines()).map(content).collect();
        let text = explained(&case, &[]);
        // An entry of the diff runs from its header to its closing brace.
        let entries = text.split("\n  # ").skip(1).filter_map(|rest| Some(rest.split_once("\n    }\n")?.0));
        let indented = entries.flat_map(|entry| entry.lines().skip(1)).filter(|line| line.starts_with("    "));
        for line in indented.filter(|line| !line.trim_start().starts_with('^')) {
            assert!(lines.contains(&content(line)), "{case} lacks {line}");
        }
    }
}

#[test]
fn hostile_text_stays_code() {
    let ticks: String = (1..100).map(|length| "`".repeat(length) + "EVIL ").collect();
    for text in HOSTILE.into_iter().chain([&*ticks]) {
        let statement = json!([{ "Sid": text, "Effect": text, "Action": text, text: { text: text } }]);
        let mut plan = plan([
            change(text, &["delete", "create"], json!({ "input": text }), json!({ "input": "new", text: text })),
            change("policy", &["update"], policy(json!([])), policy(statement)),
            change("unheard-of", &[text], json!({}), json!({})),
        ]);
        plan["checks"] = json!([{
            "address": { "kind": "check", "to_display": text }, "status": "fail",
            "instances": [{ "address": { "to_display": text }, "status": "fail", "problems": [{ "message": text }] }],
        }]);
        plan["output_changes"] = json!({ text: { "actions": ["create"], "before": null, "after": text } });
        for arguments in [&[][..], &["--no-html", "--full"]] {
            let parsed = parse(&from_stdin(&plan, arguments));
            assert!(!parsed.prose.contains("EVIL"), "{}", parsed.prose);
            assert!(parsed.prose.contains("Failed checks") && parsed.prose.contains("Plan: 1 to add"));
            assert!(parsed.spans.iter().any(|span| span.contains("EVIL")));
            assert_eq!(parsed.folds == 0, !arguments.is_empty());
        }
    }
}

#[cfg(unix)]
#[test]
fn file_names_cannot_break_the_table() {
    let dir = tempfile::tempdir().unwrap();
    let names = HOSTILE.map(|name| name.replace('/', ""));
    for name in &names {
        std::fs::copy(testdata("destroy/plan.json"), dir.path().join(name)).unwrap();
    }
    let run =
        explain().current_dir(&dir).args(["--format", "markdown", "--full", "--"]).args(&names).assert().success();
    let parsed = parse(std::str::from_utf8(&run.get_output().stdout).unwrap());
    assert_eq!(parsed.rows, [3; HOSTILE.len() + 1]);
    assert!(!parsed.prose.contains("EVIL"));
}

#[test]
fn the_first_column_comes_from_the_edit() {
    let [before, after] = ["- kept\n+ old\n! too", "- kept\n- new\n! too"].map(|text| json!({ "input": text }));
    let diff = parse(&from_stdin(&plan([change("a", &["update"], before, after)]), &[])).diff;
    let mark = |text| diff.iter().find(|line| line.contains(text)).unwrap().chars().next().unwrap();
    assert_eq!(["- kept", "+ old", "- new", "! too", "<<-EOT"].map(mark), [' ', '-', '+', ' ', '!']);
}

#[test]
fn policies_are_listed_only_for_what_really_changes() {
    let statement =
        |effect, action| policy(json!([{ "Sid": "S", "Effect": effect, "Action": action, "Resource": "r" }]));
    let comment = |before, after| from_stdin(&plan([change("a", &["update"], before, after)]), &["--summary"]);
    let many = json!(["a:1", "a:2", "a:3", "a:4", "a:5", "a:6", "z:*"]);

    assert!(!comment(statement("Allow", json!("a:1")), statement("Allow", json!(["a:1"]))).contains("Access"));
    let widened = comment(statement("Allow", json!("a:1")), statement("Allow", many));
    assert!(widened.contains("`z:*`, `a:2`, "), "{widened}");
    let flipped = comment(statement("Deny", json!("a:1")), statement("Allow", json!("a:1")));
    assert!(flipped.contains("more access is granted") && flipped.contains("`a:1`"), "{flipped}");
    let blind = stdout(&["--format", "markdown", "--no-source", "aws-day-two/plan.json"]);
    assert!(blind.contains("Cannot tell whether `aws_iam_role_policy.telemetry` gives more access"), "{blind}");
}

#[test]
fn a_large_plan_keeps_every_replaced_address() {
    let plan = enlarged("aws-replace-cascade", 10);
    let comment = from_stdin(&plan, &["--max-bytes", "30000"]);
    assert!((25_000..=30_000).contains(&comment.len()));
    let diff = parse(&comment).diff;
    assert_eq!(destroyed(&plan).len(), 80);
    assert!(destroyed(&plan).iter().all(|address| diff.contains(&format!("-/+ {address}"))));
    assert!(comment.contains("> Left out to fit: "));
    assert!(from_stdin(&plan, &[]).len() < 65_536);
}

#[test]
fn every_size_is_met_and_addresses_go_last() {
    let plan = enlarged("every-action", 2);
    let whole = from_stdin(&plan, &[]);
    assert!(!whole.contains("Left out"));
    assert_eq!(from_stdin(&plan, &["--max-bytes", &whole.len().to_string()]), whole);
    for size in (500..whole.len()).step_by(397).chain([whole.len() - 1]) {
        let comment = from_stdin(&plan, &["--max-bytes", &size.to_string()]);
        assert!(comment.len() <= size && comment.starts_with("### 12 to destroy, 12 to replace"), "{comment}");
        assert!(comment.lines().last().unwrap().starts_with("> Left out to fit: "), "{comment}");
        parse(&comment);
        let missing = destroyed(&plan).iter().filter(|address| !comment.contains(**address)).count();
        assert_eq!(missing > 0, comment.contains(&format!("**{missing} destroyed or replaced address")), "{comment}");
        assert!(missing == 0 || !comment.contains("Diff of"), "{comment}");
    }
}

#[test]
fn one_huge_diff_does_not_crowd_out_the_others() {
    let edit = |key, text: String| change(key, &["update"], json!({ "input": "" }), json!({ "input": text }));
    let comment = from_stdin(&plan([edit("huge", "é".repeat(70_000)), edit("small", "tiny".into())]), &[]);
    assert!(comment.contains("t.n[\"huge\"] will be updated") && comment.contains("\"tiny\""));
    assert!(comment.contains("Left out to fit: 1 diff."), "{comment}");
}

#[test]
fn destroys_are_named_without_causes_and_despite_only() {
    for arguments in [&["--no-explain"][..], &["--only", "aws_iam_policy.*"]] {
        let comment = markdown("aws-replace-cascade", arguments);
        assert!(comment.split("<details>").next().unwrap().contains("module.vpc.aws_subnet.private[1]"));
    }
}

#[test]
fn options_that_would_be_ignored_are_refused() {
    for arguments in [
        &["--format", "html", "--query", "$"][..],
        &["--format", "markdown", "--max-bytes", "499"],
        &["--max-bytes", "1000"],
        &["--no-html"],
        &["why", "a.b", "--no-explain"],
    ] {
        explain().args(arguments).arg("no-such-file").assert().code(2).stdout("");
    }
}

//! `--base`: the edits behind each change, and the changes that no edit caused.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::sample::{Scratch, copy};
use crate::{explain, outcome, stdout, testdata};

const CASE: &str = "edits-pull-request";

/// The previous commit of a case.
pub fn base_of(case: &str) -> Scratch {
    let base = Scratch::of(&testdata(case).join("config"));
    copy(&testdata(case).join("before"), base.dir.path());
    let removed = fs::read_to_string(testdata(case).join("before.remove")).unwrap_or_default();
    for path in removed.split_whitespace().map(|name| base.dir.path().join(name)) {
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }
    base
}

pub fn compared(case: &str, base: &Scratch, arguments: &[&str]) -> String {
    let [plan, config] = ["plan.json", "config"].map(|name| format!("{case}/{name}"));
    stdout(&[arguments, &[&plan, "--source", &config, "--base", base.dir.path().to_str().unwrap()]].concat())
}

/// Each change with its edits as `FILE:LINE`, or `FILE:-LINE` in the base, and its outside causes.
fn blamed(case: &str, base: &Scratch) -> Vec<String> {
    let report: Value = serde_json::from_str(&compared(case, base, &["--format", "json"])).unwrap();
    let line = |change: &Value| {
        assert_eq!(change["edits_complete"], true, "{change}");
        let edit = |edit: &Value| {
            let line = edit["line"].as_i64().or(edit["base_line"].as_i64().map(|line| -line));
            format!("{}:{}", edit["file"].as_str().unwrap(), line.unwrap())
        };
        let edits = change["edits"].as_array().unwrap().iter().map(edit);
        let outside = change["outside"].as_array().unwrap().iter().map(|one| one["kind"].as_str().unwrap().to_owned());
        format!("{} {}", change["address"].as_str().unwrap(), edits.chain(outside).collect::<Vec<_>>().join(" "))
    };
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_blamed(case: &str, base: &Scratch, expected: &[&str]) {
    let found = blamed(case, base);
    assert!(expected.iter().all(|one| found.iter().any(|line| line == one)), "{found:#?}");
}

#[test]
fn each_change_has_its_own_lines_or_its_outside_cause() {
    let expected = [
        "terraform_data.bastion data",
        "terraform_data.cache requested",
        "terraform_data.cache_client requested",
        "terraform_data.pager[\"reports\"] main.tf:-20",
        "terraform_data.queue[\"billing\"] main.tf:23",
        "terraform_data.stamp variable",
        "module.jobs.terraform_data.settings modules/service/settings.tftpl:2",
        "module.web.terraform_data.deployment terraform.tfvars:1",
        "module.web.terraform_data.node[1] main.tf:66",
        "module.web.terraform_data.node[2] terraform.tfvars:2",
    ];
    assert_blamed(CASE, &base_of(CASE), &expected);
}

#[test]
fn an_edit_is_found_wherever_it_stands() {
    let expected = [
        "terraform_data.by_default main.tf:3",
        "terraform_data.by_optional main.tf:9",
        "terraform_data.by_auto_file stage.auto.tfvars.json:3",
        "terraform_data.by_named_file env/prod.tfvars:1",
        "terraform_data.by_yaml[\"api\"] services.yaml:2",
        "terraform_data.by_yaml[\"old\"] services.yaml:-3",
        "terraform_data.by_heredoc main.tf:45 main.tf:47",
        "terraform_data.by_json_syntax extra.tf.json:6",
        "terraform_data.by_new_file[\"b.txt\"] pages/b.txt:1",
        "terraform_data.by_either main.tf:60 main.tf:61",
        "terraform_data.by_lifecycle main.tf:3 main.tf:-68",
        "terraform_data.added main.tf:72",
        "terraform_data.removed main.tf:-73",
        "terraform_data.follows main.tf:78",
        "terraform_data.replaced main.tf:77 main.tf:78",
        "terraform_data.in_hole main.tf:78 main.tf:86",
        "terraform_data.by_script script.sh:2",
        "module.upgraded.terraform_data.own main.tf:98",
        "terraform_data.by_upgrade main.tf:98",
    ];
    let base = base_of("edits-everywhere");
    assert_blamed("edits-everywhere", &base, &expected);
    let text = compared("edits-everywhere", &base, &["--summary", "--full", "--var-file", "env/prod.tfvars"]);
    assert!(text.contains("no effect on this plan: main.tf:15 in var.stage.default (overridden)"), "{text}");
    assert!(text.contains(r#"replaced is replaced: triggers_replace 1 -> 2, input "a" -> "b" (main.tf:78)"#), "{text}");
}

#[test]
fn moved_import_and_removed_blocks_are_edits() {
    let case = "edits-refactoring";
    let base = Scratch::of(&testdata(case).join("base"));
    let expected = [
        "terraform_data.chained_first refactoring.tf:-7",
        "terraform_data.chained_third refactoring.tf:-7",
        "terraform_data.handed_over main.tf:-6 refactoring.tf:39",
        "terraform_data.imported refactoring.tf:46",
        "terraform_data.listed[\"a\"] main.tf:8 main.tf:-8 refactoring.tf:24",
        "terraform_data.listed[\"b\"] main.tf:8 main.tf:-8 refactoring.tf:29",
        "terraform_data.no_longer_imported refactoring.tf:-34",
        "terraform_data.no_longer_kept refactoring.tf:14",
        "terraform_data.nowhere refactoring.tf:34",
        "terraform_data.pending_new unapplied",
        "terraform_data.reader refactoring.tf:-2",
        "terraform_data.renamed_new main.tf:1 main.tf:2 refactoring.tf:19",
        "terraform_data.shrunk[1] main.tf:9",
        "terraform_data.unmoved_new refactoring.tf:-2",
        "terraform_data.unmoved_old refactoring.tf:-2",
        "module.store.terraform_data.new store/main.tf:1 store/moved.tf.json:1",
    ];
    assert_eq!(blamed(case, &base), expected);
    let text = compared(case, &base, &["--summary", "--full"]);
    assert!(text.contains(r#"terraform_data.renamed_new: input "a" -> "b" (main.tf:2)"#), "{text}");
    assert!(!text.contains("no effect"), "{text}");
}

#[test]
fn default_tags_are_edits_in_a_new_block_and_in_a_child_module_and_no_drift() {
    let expected = [
        "aws_sns_topic.root main.tf:2",
        "module.legacy.aws_sns_topic.audit legacy/main.tf:13",
        "module.legacy.aws_sns_topic.own main.tf:13",
    ];
    assert_eq!(blamed("edits-providers", &base_of("edits-providers")), expected);
}

#[test]
fn an_edit_that_works_at_a_distance_is_not_taken_for_an_outside_cause() {
    let expected = [
        "terraform_data.by_coarseness main.tf:24",
        "terraform_data.by_command answer.json:1",
        "terraform_data.by_override override.tf:-2",
        "terraform_data.by_region[\"eu-west-1\"] main.tf:2",
        "terraform_data.by_region[\"eu-west-2\"] main.tf:2",
        "terraform_data.replaced main.tf:24",
    ];
    assert_eq!(blamed("edits-indirect", &base_of("edits-indirect")), expected);
}

#[test]
#[cfg(unix)]
fn a_refactoring_is_told_from_the_edit_or_the_outside_cause_beside_it() {
    use std::os::unix::fs::PermissionsExt;
    let case = "edits-and-refactors";
    let base = base_of(case);
    fs::set_permissions(base.dir.path().join("tool/run"), fs::Permissions::from_mode(0o644)).unwrap();
    let expected = [
        "terraform_data.by_code code/app.txt:1",
        "terraform_data.by_flagged requested",
        "terraform_data.by_helper helper.sh:2",
        "terraform_data.by_line_ends ends.txt:1",
        "terraform_data.by_mode tool/run:1",
        "terraform_data.by_prefix renames.tf:12",
        "terraform_data.by_query renames.tf:3",
        "terraform_data.by_renamed_read data",
        "terraform_data.counted[0] main.tf:9 main.tf:31",
        "terraform_data.flagged[0] renames.tf:20 requested",
        "terraform_data.new_name main.tf:9 main.tf:22 moved.tf:6",
        "terraform_data.reader main.tf:9",
        "terraform_data.retyped main.tf:14",
        "module.chosen.terraform_data.size main.tf:10",
        "module.extracted.terraform_data.this main.tf:17 main.tf:-17 moved.tf:1 variable",
        "module.workers.terraform_data.node[0] renames.tf:27 renames.tf:32",
        "module.workers.terraform_data.node[1] renames.tf:27 renames.tf:29 renames.tf:32",
    ];
    assert_eq!(blamed(case, &base), expected);
    let text = compared(case, &base, &["--summary", "--full"]);
    assert!(text.contains("terraform_data.counted[0], terraform_data.new_name: input 1 -> 2 (main.tf:9)"), "{text}");
    assert!(text.contains("node[1] is destroyed: count is now lower (renames.tf:29)"), "{text}");
    assert!(text.contains("no effect on this plan: code/notes.md:1\n"), "{text}");
    let why = stdout(&["why", "local.flavour", &format!("{case}/plan.json"), "--source", &format!("{case}/config")]);
    assert!(why.contains("may matter in another way"), "{why}");
}

#[test]
fn a_value_that_the_provider_respells_is_no_outside_cause_of_a_replacement() {
    let expected = [
        "aws_network_acl_rule.https main.tf:5",
        "aws_security_group.web main.tf:2",
        "aws_security_group_rule.any_protocol main.tf:2",
        "aws_security_group_rule.https[\"egress\"] main.tf:4",
        "aws_security_group_rule.https[\"ingress\"] main.tf:3",
    ];
    let base = base_of("edits-rules");
    assert_eq!(blamed("edits-rules", &base), expected);
    let text = compared("edits-rules", &base, &["--summary", "--full"]);
    assert!(!text.contains("from_port"), "{text}");
}

#[test]
fn an_edit_only_sets_a_value_in_what_the_base_creates_too() {
    let base = Scratch::of(&testdata("two-resources").join("config"));
    base.edit("main.tf", "terraform_data.one.output", "\"other\"");
    let text = compared("two-resources", &base, &["--summary"]);
    assert!(
        text.contains("Not from this pull request:\n  * New: terraform_data.one, terraform_data.two (also planned"),
        "{text}"
    );
}

#[test]
fn a_backend_that_names_another_state_is_behind_what_nothing_else_explains() {
    let with_backend = |case: &str| {
        let base = Scratch::of(&testdata(case).join("config"));
        let backend = "terraform {\n  backend \"local\" { path = \"old.tfstate\" }\n}\n";
        fs::write(base.dir.path().join("backend.tf"), backend).unwrap();
        base
    };
    let expected = ["terraform_data.one backend.tf:-2", "terraform_data.two backend.tf:-2"];
    assert_eq!(blamed("two-resources", &with_backend("two-resources")), expected);
    // This state holds objects, so it may be the old one in a new place.
    let text = compared(CASE, &with_backend(CASE), &[]);
    assert!(text.contains("# (from backend.tf, old line 2; there may be other causes)"), "{text}");
    assert!(text.contains("data.external.image, whose result is new") && !text.contains("also planned"), "{text}");
}

#[test]
fn reformatting_and_moving_blocks_are_no_edits() {
    let base = Scratch::of(&testdata(CASE).join("config"));
    let text = fs::read_to_string(base.dir.path().join("main.tf")).unwrap();
    let (first, second) = text.split_at(text.find("resource \"terraform_data\" \"pager\"").unwrap());
    fs::write(base.dir.path().join("main.tf"), second.replace(" = ", "=").replace('\n', " # note\r\n")).unwrap();
    fs::write(base.dir.path().join("other.tf"), format!("\u{feff}{}", first.replace("{ retention", "{\nretention")))
        .unwrap();
    let report: Value = serde_json::from_str(&compared(CASE, &base, &["--format", "json"])).unwrap();
    assert_eq!(report["base"]["idle_edits"], Value::Array(Vec::new()));
    assert!(blamed(CASE, &base).iter().all(|line| !line.contains(".tf")));
    assert_blamed(CASE, &base, &["module.web.terraform_data.node[0] unapplied", "terraform_data.bastion data"]);
}

#[test]
fn a_base_that_cannot_be_compared_blames_nobody_and_fails_the_gate() {
    let base = base_of(CASE);
    base.edit("main.tf", "locals {", "locals { CANARY");
    let arguments =
        [&format!("{CASE}/plan.json"), "--source", &format!("{CASE}/config"), "--fail-on", "outside", "--base"];
    let (text, errors) = outcome(explain().args(arguments).arg(base.dir.path()), 3);
    assert!(errors.contains("its main.tf:15 does not parse") && errors.contains("cannot be checked"), "{errors}");
    assert!(!text.contains("Not from this pull request") && !errors.contains("CANARY"), "{text}");
    let (_, errors) = outcome(explain().args(arguments).arg("functions"), 1);
    assert!(errors.contains("holds no .tf file"), "{errors}");
}

#[test]
fn every_view_names_the_lines() {
    let base = base_of(CASE);
    let name = |text: String| text.replace(base.dir.path().to_str().unwrap(), "BASE");
    insta::assert_snapshot!("text", name(compared(CASE, &base, &["--summary"])));
    insta::assert_snapshot!("markdown", name(compared(CASE, &base, &["--summary", "--format", "markdown"])));
    assert!(compared(CASE, &base, &[]).contains("node[0] must be replaced\n  # (from main.tf:66)\n"));
    let page = compared(CASE, &base, &["--format", "html"]);
    assert!(page.contains("(<code>main.tf:66</code>)") && page.contains("Not from this pull request"));
}

#[test]
fn the_gate_names_what_comes_from_outside() {
    let run = |case: &str, code| {
        let arguments =
            [&format!("{case}/plan.json"), "--source", &format!("{case}/config"), "--fail-on", "outside", "--base"];
        outcome(explain().args(arguments).arg(base_of(case).dir.path()), code).1
    };
    assert!(run(CASE, 3).contains("--fail-on outside: terraform_data.bastion (a new result of data.external.image)"));
    assert_eq!(run("edits-everywhere", 0), "");
}

#[test]
fn why_takes_a_known_value_a_line_a_local_and_an_end_of_an_address() {
    let why =
        |question| stdout(&["why", question, &format!("{CASE}/plan.json"), "--source", &format!("{CASE}/config")]);
    let questions =
        ["web.terraform_data.deployment.input", "main.tf:23", "local.queues", "var.replicas", "terraform_data.queue"];
    insta::assert_snapshot!("why", questions.map(|question| format!("$ why {question}\n{}\n", why(question))).concat());
    assert!(why("module.web").contains("node[2]") && !why("module.web").contains("module.jobs"));
    let edit = compared(CASE, &base_of(CASE), &["why", "main.tf:66"]);
    assert!(edit.contains("is edited") && edit.contains("node[1]") && !edit.contains("node[2]"), "{edit}");
    let (_, errors) = outcome(explain().args(["why", "terraform_data.settings", &format!("{CASE}/plan.json")]), 1);
    assert!(errors.contains("nearest: module.jobs.terraform_data.settings"), "{errors}");
}

#[test]
fn why_does_not_clear_a_line_that_it_cannot_follow() {
    let why = |case: &str, question| {
        stdout(&["why", question, &format!("{case}/plan.json"), "--source", &format!("{case}/config")])
    };
    assert!(why("edits-indirect", "main.tf:2").starts_with("main.tf:2 sets no value in any change, but may matter"));
    assert!(why("edits-indirect", "answer.json:1").contains("terraform_data.by_command"));
    let case = "edits-refactoring";
    assert!(why(case, "refactoring.tf:19").contains("pass --base"));
    let moved = compared(case, &Scratch::of(&testdata(case).join("base")), &["why", "refactoring.tf:19"]);
    assert!(moved.contains("terraform_data.renamed_new    moved or imported"), "{moved}");
}

fn git(dir: &Path, arguments: &[&str]) -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    let output = Command::new("git").args(identity).args(arguments).current_dir(dir).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// A repository with the case in `infra/`, on a branch that `main` has moved on from.
fn repository() -> tempfile::TempDir {
    let repository = tempfile::tempdir().unwrap();
    let (top, infra) = (repository.path(), repository.path().join("infra"));
    let commit = || [&["add", "-A"][..], &["commit", "-qm", "edit"]].map(|arguments| git(top, arguments));
    git(top, &["init", "-q", "-b", "main"]);
    copy(base_of(CASE).dir.path(), &infra);
    commit();
    git(top, &["branch", "topic"]);
    fs::write(infra.join("terraform.tfvars"), "release = \"2.4.0\"\n").unwrap();
    commit();
    git(top, &["switch", "-q", "topic"]);
    copy(&testdata(CASE).join("config"), &infra);
    commit();
    repository
}

fn in_checkout(top: &Path) -> assert_cmd::Command {
    let mut command = explain();
    command.current_dir(top.join("infra")).env("PATH", std::env::var_os("PATH").unwrap());
    command
}

#[test]
fn a_revision_is_compared_from_its_merge_base() {
    let (repository, plan) = (repository(), testdata(CASE).join("plan.json"));
    let top = repository.path();
    let (text, _) = outcome(in_checkout(top).arg(&plan).args(["--base", "main", "--summary", "--full"]), 0);
    assert!(text.contains("differ from main (") && text.contains("\"web:2.4.0\" (terraform.tfvars:1)"), "{text}");
    assert_eq!(git(top, &["status", "--porcelain"]), "");

    let (json, _) = outcome(in_checkout(top).arg(&plan).args(["--base", "main", "--format", "codequality"]), 0);
    let marks: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(
        [&marks[0]["severity"], &marks[1]["severity"], &marks[2]],
        [&"critical".into(), &"major".into(), &Value::Null]
    );
    assert_eq!(marks[1]["location"], serde_json::json!({"path": "infra/main.tf", "lines": {"begin": 66}}));

    let clone = tempfile::tempdir().unwrap();
    git(clone.path(), &["clone", "-q", "--depth=1", "--no-single-branch", &format!("file://{}", top.display()), "."]);
    for revision in ["origin/main", "origin/missing"] {
        let (_, errors) = outcome(in_checkout(clone.path()).arg(&plan).args(["--base", revision]), 1);
        assert!(errors.contains("shallow") && errors.contains("fetch-depth: 0"), "{errors}");
    }
}

#[test]
#[cfg(unix)]
fn git_tells_an_edit_of_modes_and_line_ends_from_its_own_conversion() {
    let (case, repository) = (testdata("edits-and-refactors"), tempfile::tempdir().unwrap());
    let (top, infra) = (repository.path(), repository.path().join("infra"));
    git(top, &["init", "-q", "-b", "main"]);
    copy(&case.join("config"), &infra);
    fs::write(infra.join("ends.txt"), "one\n").unwrap();
    git(top, &["add", "-A"]);
    git(top, &["update-index", "--chmod=-x", "infra/tool/run"]);
    git(top, &["commit", "-qm", "base"]);
    fs::write(infra.join("ends.txt"), "one\r\n").unwrap();
    let summary = || outcome(in_checkout(top).arg(case.join("plan.json")).args(["--base", "main", "--summary"]), 0).0;
    let text = summary();
    assert!(text.contains(" (tool/run:1)") && !text.contains("ends.txt:1"), "{text}");
    git(top, &["-c", "core.autocrlf=false", "add", "infra/ends.txt"]);
    assert!(summary().contains("(from the file ends.txt) (ends.txt:1)"));
}

#[test]
fn a_comment_finds_its_base_links_the_lines_and_marks_them() {
    let (repository, plan) = (repository(), testdata(CASE).join("plan.json"));
    let top = repository.path();
    let comment = |branch: &str| {
        let mut command = in_checkout(top);
        command.envs([("GITHUB_ACTIONS", "true"), ("GITHUB_REPOSITORY", "acme/infra"), ("GITHUB_BASE_REF", branch)]);
        command.env("GITHUB_API_URL", "https://api.github.com").args(["comment", "--pull-request", "7"]).arg(&plan);
        command
    };
    git(top, &["update-ref", "refs/remotes/origin/main", "main"]);
    let (text, _) = outcome(comment("main").arg("--dry-run"), 0);
    let [head, base] = ["HEAD", "HEAD^"].map(|revision| git(top, &["rev-parse", revision]));
    assert!(
        text.contains(&format!("[`main.tf:66`](https://github.com/acme/infra/blob/{head}/infra/main.tf#L66)")),
        "{text}"
    );
    assert!(text.contains(&format!("/blob/{base}/infra/main.tf#L20)")) && !text.contains("::warning"), "{text}");

    // Without a token nothing is sent.
    let (marks, _) = outcome(&mut comment("main"), 1);
    assert!(marks.starts_with("::warning file=infra/main.tf,title=The plan destroys::Removing line 20"), "{marks}");
    assert!(
        marks
            .contains("\n::warning file=infra/main.tf,line=66,title=The plan replaces::This line replaces module.web.")
    );

    let (text, notices) = outcome(comment("absent").arg("--dry-run"), 0);
    assert!(text.contains("**Destroyed, or replaced") && notices.contains("base is not in this clone"), "{notices}");
}

#[test]
fn an_opening_names_the_one_line_that_makes_it() {
    let base = base_of("aws-day-two");
    for format in ["text", "markdown", "html"] {
        let text = compared("aws-day-two", &base, &["--summary", "--format", format]);
        let (_, section) = text.split_once("Access").unwrap();
        let (_, lines) = section.split_once("0.0.0.0/0").unwrap();
        assert!(
            lines.split(')').next().unwrap().matches("main.tf:").eq(["main.tf:"]) && lines.contains("main.tf:12"),
            "{text}"
        );
    }
    let marks = compared("aws-day-two", &base, &["--format", "codequality"]);
    assert_eq!(marks.matches("This line opens aws_security_group.proxy to the internet").count(), 1, "{marks}");
}

#[test]
fn a_rule_of_either_direction_opens_only_if_it_is_for_ingress() {
    let text = compared("edits-rules", &base_of("edits-rules"), &["--summary"]);
    assert!(!text.lines().any(|line| line.contains("opens") && line.contains("egress")), "{text}");
    assert!(
        text.contains(
            "https[\"ingress\"] opens tcp/443 of aws_security_group.admin to the internet, from 0.0.0.0/0 (main.tf:3)"
        ),
        "{text}"
    );
}

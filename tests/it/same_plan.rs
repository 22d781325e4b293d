//! Two plans are called the same only if applying them does the same.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::{explain, outcome, testdata};

/// Each difference as `ADDRESS KIND`, and the exit code is checked.
fn differences(old: &Path, new: &Path, options: &[&str]) -> Vec<String> {
    let output = explain().arg("compare").args([old, new]).args(options).args(["--format", "json"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(!text.contains("CANARY"));
    let all = serde_json::from_str::<Value>(&text).unwrap()["differences"].as_array().unwrap().clone();
    assert_eq!(output.status.code(), Some(if all.is_empty() { 0 } else { 3 }));
    all.iter().map(|it| format!("{} {}", it["address"].as_str().unwrap(), it["kind"].as_str().unwrap())).collect()
}

fn copy(side: &str, names: &[&str], to: &Path) {
    fs::create_dir_all(to).unwrap();
    for name in names {
        fs::write(to.join(name), fs::read(testdata("two-plans").join(side).join(name)).unwrap()).unwrap();
    }
}

const ALL: [&str; 5] = ["main.tf", "motd.tftpl", "migrate.sql", "plan.json", "plan.tfplan"];

#[test]
fn all_that_an_apply_would_do_otherwise_is_a_difference_and_no_respelling_is() {
    let [old, new] = ["old", "new"].map(|side| testdata("two-plans").join(side).join("plan.json"));
    let source = fs::read_to_string(testdata("two-plans/old/main.tf")).unwrap();
    let found = differences(&old, &new, &[]);
    assert!(found.iter().all(|line| line.contains(".altered_") && line.ends_with(" altered")), "{found:#?}");
    assert_eq!(found.len(), source.matches("\"altered_").count() + source.matches("removed {").count());
    insta::assert_snapshot!(outcome(explain().arg("compare").args([old, new]), 3).0);
}

#[test]
fn without_source_what_is_computed_cannot_be_told() {
    let [old, new] = ["old", "new"].map(|side| testdata("two-plans").join(side).join("plan.json"));
    let found = differences(&old, &new, &["--no-source"]);
    for name in ["altered_function", "altered_secret_script", "altered_command", "same_loop"] {
        assert!(found.contains(&format!("terraform_data.{name} cannot_tell")), "{name}: {found:#?}");
    }
    assert!(found.contains(&"aws_iam_user.altered_account cannot_tell".into()));
    assert!(found.contains(&"terraform_data.altered_yaml_comment altered".into()));
    assert!(!found.iter().any(|line| line.starts_with("terraform_data.source")));
    let text = outcome(explain().arg("compare").args([&old, &new]).arg("--no-source"), 3).0;
    assert!(text.contains("Pass each binary plan"), "{text}");
    assert_eq!(differences(&old, &old, &["--no-source"]), [""; 0]);
}

#[test]
fn source_on_disk_counts_only_where_each_plan_has_its_own() {
    let dir = tempfile::tempdir().unwrap();
    let [one, other] = ["one", "other"].map(|name| dir.path().join(name));
    copy("old", &ALL[..4], &one);
    copy("old", &ALL[..4], &other);
    assert_eq!(differences(&one.join("plan.json"), &other.join("plan.json"), &[]), [""; 0]);

    fs::copy(testdata("two-plans/new/plan.json"), one.join("new.json")).unwrap();
    let found = differences(&one.join("plan.json"), &one.join("new.json"), &[]);
    assert!(found.contains(&"terraform_data.altered_function cannot_tell".into()), "{found:#?}");
}

#[test]
fn a_file_that_two_plans_share_counts_only_if_it_is_older_than_both() {
    let dir = tempfile::tempdir().unwrap();
    copy("old", &ALL, dir.path());
    for extension in ["json", "tfplan"] {
        fs::copy(dir.path().join("plan").with_extension(extension), dir.path().join("again").with_extension(extension))
            .unwrap();
    }
    let compare_with_files_of = |year: u64| {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs((year - 1970) * 365 * 86_400);
        for name in ["motd.tftpl", "migrate.sql"] {
            fs::File::options().write(true).open(dir.path().join(name)).unwrap().set_modified(time).unwrap();
        }
        differences(&dir.path().join("plan.json"), &dir.path().join("again.json"), &[])
    };
    assert_eq!(compare_with_files_of(2020), [""; 0]);
    assert_eq!(
        compare_with_files_of(2037),
        ["terraform_data.altered_script cannot_tell", "terraform_data.altered_template cannot_tell"]
    );
}

#[test]
fn the_binary_plan_wins_over_source_that_was_edited_since() {
    let dir = tempfile::tempdir().unwrap();
    copy("old", &["plan.json", "plan.tfplan"], dir.path());
    copy("new", &["main.tf"], dir.path());
    let query =
        "$.unknowns[?@.address == 'terraform_data.altered_loop' || @.address == 'aws_security_group.altered_dynamic']";
    let unknowns = |dir: &Path| {
        let mut command = explain();
        outcome(command.arg(dir.join("plan.json")).arg("--source").arg(dir).args(["--query", query]), 0)
    };
    assert_eq!(unknowns(dir.path()), unknowns(&testdata("two-plans/old")));
    let found = differences(&dir.path().join("plan.json"), &testdata("two-plans/new/plan.json"), &[]);
    assert!(found.contains(&"terraform_data.altered_function altered".into()), "{found:#?}");
}

#[test]
fn edits_are_those_of_the_source_that_was_planned() {
    let dir = tempfile::tempdir().unwrap();
    crate::sample::copy(&testdata("edits-pull-request/config"), &dir.path().join("head"));
    crate::sample::copy(&testdata("edits-pull-request/config"), &dir.path().join("base"));
    crate::sample::copy(&testdata("edits-pull-request/before"), &dir.path().join("base"));
    let edits = || {
        let mut command = explain();
        command.args(["edits-pull-request/plan.json", "--query", "$.changes[*].edits[*].line", "--source"]);
        outcome(command.arg(dir.path().join("head")).arg("--base").arg(dir.path().join("base")), 0)
    };
    let planned = edits();
    let main = dir.path().join("head/main.tf");
    fs::write(&main, "# Two lines\n# more.\n".to_owned() + &fs::read_to_string(&main).unwrap()).unwrap();
    assert!(!planned.0.is_empty());
    assert_eq!(edits(), planned);
}

#[test]
fn the_name_of_a_stack_counts_even_if_it_is_the_only_one() {
    let dir = tempfile::tempdir().unwrap();
    ["one/staging", "other/production", "again/staging"].iter().for_each(|to| copy("old", &ALL, &dir.path().join(to)));
    let compare = |old, new| differences(&dir.path().join(old), &dir.path().join(new), &[]);
    assert!(compare("one", "other").contains(&"terraform_data.source dropped".into()));
    assert_eq!(compare("one", "again"), [""; 0]);
    assert_eq!(compare("one/staging", "other/production"), [""; 0]);
}

#[test]
fn stacks_are_shown_as_one_only_if_their_formulas_are_the_same() {
    let rows = |options: &[&str]| {
        let text = outcome(explain().args(["alike-stacks", "--format", "markdown"]).args(options), 0).0;
        Vec::from_iter(
            text.lines().filter(|line| line.starts_with("| `")).map(|row| row.split('`').nth(1).unwrap().to_owned()),
        )
    };
    assert_eq!(rows(&[]), ["prod", "dev"]);
    assert_eq!(rows(&["--no-source"]), ["dev", "prod", "qa", "staging"]);
}

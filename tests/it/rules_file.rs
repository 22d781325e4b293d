//! `.tfplan-explain.toml`: its gates, rules and waivers, and each way in which a change could switch them off.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{explain, outcome};

const FILE: &str = ".tfplan-explain.toml";
const GATE: &str = "fail-on = ['delete']\n";
const ALERT: &str = "This change edits its own checks.";

/// A repository whose stack `live/prod` destroys `terraform_data.cache` and updates `terraform_data.db`.
struct Repository(TempDir);

fn change(name: &str, action: &str, before: Value, after: Value) -> Value {
    json!({
        "address": format!("terraform_data.{name}"), "mode": "managed", "type": "terraform_data", "name": name,
        "provider_name": "terraform.io/builtin/terraform",
        "change": { "actions": [action], "before": before, "after": after }
    })
}

fn plan() -> Value {
    let db = |size: u32| json!({ "input": { "size": size, "tags": { "env": "prod" }, "token": "tok-4711" } });
    let changes =
        [change("cache", "delete", json!({ "input": "tok-0815" }), Value::Null), change("db", "update", db(1), db(2))];
    json!({ "format_version": "1.2", "terraform_version": "1.9.0", "complete": true, "resource_changes": changes })
}

impl Repository {
    /// With `rules` at the top of `main`, and a branch checked out.
    fn new(rules: &str) -> Repository {
        let repository = Repository(tempfile::tempdir().unwrap());
        repository.git(&["init", "-q", "-b", "main"]);
        repository.write(FILE, rules).write("live/prod/main.tf", "").write("live/prod/plan.json", &plan().to_string());
        repository.commit().git(&["checkout", "-q", "-b", "change"]);
        repository.commit();
        repository
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
        self
    }

    fn git(&self, arguments: &[&str]) -> &Self {
        let mut git = assert_cmd::Command::new("git");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]);
        git.args(arguments).current_dir(self.0.path()).assert().success();
        self
    }

    fn commit(&self) -> &Self {
        self.git(&["add", "-A"]).git(&["commit", "-q", "--allow-empty", "-m", "edit"])
    }

    /// Stdout and stderr of a run in `dir`.
    #[track_caller]
    fn run_in(&self, dir: &str, arguments: &[&str], code: i32) -> (String, String) {
        outcome(explain().current_dir(self.path(dir)).args(arguments), code)
    }

    #[track_caller]
    fn run(&self, arguments: &[&str], code: i32) -> (String, String) {
        self.run_in("live/prod", &[&["plan.json"], arguments].concat(), code)
    }

    #[track_caller]
    fn comment(&self, arguments: &[&str], code: i32) -> String {
        self.run_in("live/prod", &[&["comment", "--dry-run", "plan.json"], arguments].concat(), code).0
    }
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

fn waiver(address: &str, more: &str) -> String {
    format!("[[waiver]]\ngate = 'delete'\naddress = '{address}'\nreason = 'It is rebuilt'\n{more}\n")
}

fn rule(query: &str) -> String {
    format!("[[rule]]\nname = 'keep-prod'\nfail-if = \"{query}\"\nmessage = 'Ask @dba first'\n")
}

#[test]
fn the_example_of_the_manual_is_valid() {
    let (_, rest) = include_str!("../../docs/gates.md").split_once("```toml\n").unwrap();
    let (_, stderr) = Repository::new(rest.split_once("```").unwrap().0).run(&[], 3);
    has(&stderr, &["failed: fail-on delete: terraform_data.cache"]);
}

#[test]
fn gates_and_masks_apply_to_every_command_that_has_them() {
    let repository = Repository::new(&format!("\u{feff}{GATE}mask = ['tok-\\d+']").replace('\n', "\r\n"));
    let (text, stderr) = repository.run(&["--full"], 3);
    assert_eq!(stderr, "failed: fail-on delete: terraform_data.cache\n");
    let comment = repository.comment(&[], 3);
    has(&comment, &["**Gates that failed**\n\n- `fail-on delete`: `terraform_data.cache`"]);
    let page = repository.run(&["--format", "html"], 3).0;
    has(&page, &["<h2>Gates that failed</h2><ul><li><code>fail-on delete</code>: <code>terraform_data.cache</code>"]);
    let why = repository.run_in("live/prod", &["why", "terraform_data.cache", "plan.json"], 0).0;
    repository.write("live/prod/other.json", &plan().to_string().replace("tok-0815", "tok-1"));
    let compared = repository.run_in("live/prod", &["compare", "--full", "plan.json", "other.json"], 3).0;
    for output in [text, comment, why, compared] {
        assert!(!output.contains("tok-") && !output.contains(ALERT), "{output}");
    }
}

#[test]
fn a_rule_reads_unchanged_attributes_and_a_flag_does_not() {
    let repository = Repository::new(&rule("$.changes[?@.before.input.tags.env == 'prod']"));
    assert_eq!(repository.run(&[], 3).1, "failed: rule keep-prod (Ask @dba first): terraform_data.db\n");
    has(&repository.comment(&[], 3), &["- `rule keep-prod` (Ask `@dba` first): `terraform_data.db`"]);
    has(&repository.run(&["--no-explain"], 3).1, &["cannot be checked with --no-explain"]);
    assert_eq!(repository.run(&["--query", "$..[?@ == 'prod']"], 3).0, "");
}

#[test]
fn a_rule_trips_only_if_an_unknown_or_secret_value_could_decide_it() {
    let mut plan = plan();
    let db = &mut plan["resource_changes"][1]["change"];
    db["after"]["input"].as_object_mut().unwrap().remove("tags");
    db["after_unknown"] = json!({ "input": { "tags": true } });
    db["after_sensitive"] = json!({ "input": { "token": true } });
    let repository = Repository::new("");
    repository.write("live/prod/plan.json", &plan.to_string());
    for (query, verdict) in [
        ("[?@.after.input.tags.env == 'dev']", "cannot tell"),
        ("[?@.action == 'update' && !(@.after.input.tags.env != 'dev')]", "cannot tell"),
        ("[?@.action == 'update' && !@.after.input.tags.owner]", "cannot tell"),
        ("[?@.after.input[?@ == 'tok-4711']]", "cannot tell"),
        ("[?search(@.after.input.token, '^key')]", "cannot tell"),
        ("[?count(@.after[?@.tags.env == 'dev']) > 0]", "cannot tell"),
        ("[*].after.input.tags[?@ == 'dev']", "cannot tell"),
        ("[*].after..env", "cannot tell"),
        ("[?@.name == 'db']..owner", "cannot tell"),
        ("[*].*.input.tags.owner", "cannot tell"),
        ("[?@.action == 'update' && @.before.input == @.after.input]", "cannot tell"),
        ("[?@.action == 'update' && search(@.before.input, 'prod')]", "cannot tell"),
        ("[?@.after.input.tags.env == 'dev' && @.after.input.size == 1]", ""),
        ("[?@.after.input.tags.env == 'dev' && @.name == 'cache']", ""),
        ("[?@.action == 'update' && !@.after.input.token]", ""),
        ("[?@.after.input.tags.env == 'dev' || @.after.input.size == 2]", "terraform_data.db\n"),
    ] {
        repository.write(FILE, &rule(&format!("$.changes{query}")));
        let (_, stderr) = repository.run(&[], if verdict.is_empty() { 0 } else { 3 });
        assert!(stderr.contains(verdict), "{query}: {stderr}");
    }
}

#[test]
fn what_is_waived_is_shown_with_the_reason() {
    let repository = Repository::new(&(GATE.to_owned() + &waiver("terraform_data.ca*", "until = 2999-01-31")));
    let reason = "(until 2999-01-31, reason: It is rebuilt)";
    assert_eq!(repository.run(&[], 0).1, format!("waived: fail-on delete: terraform_data.cache {reason}\n"));
    has(&repository.comment(&[], 0), &["**Waived**\n\n- `fail-on delete`: `terraform_data.cache`", "It is rebuilt"]);
    let (_, stderr) = repository.run(&["--fail-on", "delete"], 3);
    has(&stderr, &["failed: --fail-on delete: terraform_data.cache", "given as a flag cannot be waived"]);
}

#[test]
fn a_waiver_that_does_nothing_is_mentioned() {
    let waivers = waiver("terraform_data.cache", "until = '2020-02-29'") + &waiver("terraform_data.gone", "");
    let repository = Repository::new(&format!("{GATE}{waivers}"));
    for text in [repository.run(&[], 3).1, repository.comment(&[], 3).replace('`', "")] {
        has(&text, &[".toml:2) has expired: its last day was 2020-02-29", ".toml:7) is unused"]);
    }
}

#[test]
fn no_waiver_covers_a_failed_plan_or_an_object_that_is_moved_under_it() {
    let mut plan = plan();
    plan["resource_changes"][0]["previous_address"] = json!("terraform_data.ledger");
    let repository = Repository::new(&(GATE.to_owned() + &waiver("terraform_data.cache", "")));
    repository.write("live/prod/plan.json", &plan.to_string()).run(&[], 3);
    repository.write(FILE, &(GATE.to_owned() + &waiver("*", ""))).run(&[], 0);
    plan["errored"] = json!(true);
    has(&repository.write("live/prod/plan.json", &plan.to_string()).run(&[], 3).1, &["passes no gate"]);
}

#[test]
fn each_stack_of_a_directory_has_its_nearest_file() {
    let repository = Repository::new(&(GATE.to_owned() + &waiver("terraform_data.cache", "stack = 'live/stag*'")));
    for stack in ["live/staging", "live/lab"] {
        repository.write(&format!("{stack}/main.tf"), "").write(&format!("{stack}/plan.json"), &plan().to_string());
    }
    repository.write(&format!("live/lab/{FILE}"), "fail-on = ['update']").git(&["checkout", "-q", "main"]).commit();
    for arguments in [&["live"][..], &["live", "--no-source"]] {
        assert_eq!(
            repository.run_in(".", arguments, 3).1,
            "waived: staging: fail-on delete: terraform_data.cache (reason: It is rebuilt)\n\
             failed: lab: fail-on update: terraform_data.db\n\
             failed: prod: fail-on delete: terraform_data.cache\n"
        );
    }
}

#[test]
fn one_plan_of_a_tree_of_stacks_has_the_file_of_its_stack() {
    let repository = Repository::new("");
    repository.write(&format!("live/prod/{FILE}"), GATE).write("plans/prod/plan.json", &plan().to_string());
    for plan in ["plans/prod/plan.json", "plans/prod"] {
        has(&repository.run_in(".", &[plan, "--source", "live"], 3).1, &["fail-on delete: terraform_data.cache"]);
    }
}

#[test]
fn a_rule_cannot_count_the_blocks_of_an_unknown_for_each() {
    let repository = Repository::new(&rule("$.changes[?length(@.after.rule) > 1]"));
    let source = "resource \"wall\" \"ports\" {}\nresource \"wall\" \"a\" {\n dynamic \"rule\" {\n \
        for_each = wall.ports.all\n content { port = rule.value }\n }\n}";
    let created = |name: &str, after: Value, unknown: Value| {
        json!({ "address": format!("wall.{name}"), "mode": "managed", "type": "wall", "name": name, "provider_name": "wall",
            "change": { "actions": ["create"], "before": null, "after": after, "after_unknown": unknown } })
    };
    let declared =
        |name: &str| json!({ "address": format!("wall.{name}"), "mode": "managed", "type": "wall", "name": name });
    let plan = json!({
        "format_version": "1.2",
        "resource_changes": [
            created("a", json!({ "rule": [{}] }), json!({ "rule": [{ "port": true }] })),
            created("ports", json!({}), json!({ "all": true })),
        ],
        "configuration": { "root_module": { "resources": [declared("a"), declared("ports")] } },
    });
    repository.write("live/prod/main.tf", source).write("live/prod/plan.json", &plan.to_string());
    has(&repository.run(&[], 3).1, &["wall.a (cannot tell"]);
}

#[test]
fn a_fault_names_its_line_and_quotes_no_value() {
    let repository = Repository::new("");
    for (text, message) in [
        ("\nfail_on = ['delete']", "line 2: unknown key `fail_on`, expected one of `fail-on`"),
        ("fail-on = [\n'delete',\n'delte']", "line 3: no gate is called `delte`"),
        ("mask = 'CANARY'", "line 1: this must be a list"),
        ("\n\nmask = ['CANARY(']", "line 3: this mask is no regular expression"),
        ("mask = [CANARY", "line 1: "),
        ("waiver = ['CANARY']", "line 1: this must be a table under [[waiver]]"),
        (&rule("$.changes[?@.actoin]"), "line 3: this query is refused: the report has no field `actoin`"),
        (&rule("$.changes").repeat(2), "line 6: an earlier rule has this name"),
        (&waiver("a", "untill = 2030-01-01"), "line 5: unknown key `untill`"),
        (&waiver("a", "until = 'soon'"), "line 5: `until` is no day"),
        (&waiver("a", "").replace("gate", "rule"), "line 2: no [[rule]] of this file is called `delete`"),
        (&waiver("a", "").replace("It is rebuilt", " "), "line 4: `reason` is empty"),
        (&waiver("a", "").replace("delete", "changed-rules"), "cannot be waived"),
        ("\n[[waiver]]\ngate = 'delete'\naddress = 'a'", "line 2: missing key `reason`"),
    ] {
        let (_, stderr) = repository.write(FILE, text).run(&[], 1);
        has(&stderr, &["error: .tfplan-explain.toml, line", message]);
        assert!(!stderr.contains("CANARY"), "{stderr}");
    }
    has(&repository.run(&["--config", "none.toml"], 1).1, &["none.toml cannot be read"]);
}

#[test]
fn each_way_to_switch_off_a_gate_is_the_first_finding() {
    let (wide, shadow) = (GATE.to_owned() + &waiver("*", ""), format!("live/{FILE}"));
    for (path, text, parts) in [
        (FILE, Some(""), ["is edited", "No longer checked: fail-on delete"]),
        (FILE, None, ["is deleted", "No longer checked: fail-on delete"]),
        (&shadow, Some(""), ["live/.tfplan-explain.toml applies in the place of", "No longer checked"]),
        (FILE, Some(&wide), ["Now waived: fail-on delete for every address", "It is rebuilt"]),
        (FILE, Some("base = 'HEAD'"), ["The base was none, and is now HEAD", "No longer checked"]),
        (FILE, Some("mask = ['.+']"), ["A new mask hides", "No longer checked"]),
    ] {
        let repository = Repository::new(GATE);
        match text {
            Some(text) => drop(repository.write(path, text)),
            None => fs::remove_file(repository.path(path)).unwrap(),
        }
        // This must not be taken for the base.
        repository.write(&format!("live/prod/main/{FILE}"), text.unwrap_or_default()).write("live/prod/main/a.tf", "");
        repository.commit();
        for base in [&["--base", "main"][..], &[]] {
            let comment = repository.comment(base, 0);
            assert_eq!(
                comment.lines().skip_while(|line| !line.starts_with("###")).nth(2),
                Some(&*format!("**{ALERT}**"))
            );
            has(&comment.replace(['`', '*'], ""), &parts);
            has(&repository.run(&[base, &["--fail-on", "changed-rules"]].concat(), 3).0, &parts);
        }
        let (kind, stderr) = repository.run(&["--base", "main", "--query", "$.findings[0].kind"], 0);
        assert_eq!(kind, "\"changed_rules\"\n");
        has(&stderr, &[ALERT]);
        has(&repository.run(&["--base", "main", "--format", "html"], 0).0, &["The checks themselves are changed"]);
    }
}

#[test]
fn a_stack_is_compared_with_the_rules_of_the_directory_that_it_moved_from() {
    let repository = Repository::new("");
    repository.git(&["checkout", "-q", "main"]).write(&format!("live/{FILE}"), GATE);
    repository.write("live/prod/main.tf", "locals {}\n").commit().git(&["checkout", "-q", "-b", "other"]);
    let comment = |dir, code| repository.commit().run_in(dir, &["comment", "--dry-run", "plan.json"], code).0;
    repository.git(&["mv", "live/prod", "live/production"]);
    assert!(!comment("live/production", 3).contains(ALERT));
    repository.git(&["mv", "live/production", "prod"]);
    has(&comment("prod", 0), &[ALERT, "No longer checked: `fail-on delete`"]);
}

#[test]
fn the_base_of_the_ci_system_comes_before_that_of_the_file() {
    let repository = Repository::new(GATE);
    repository.git(&["update-ref", "refs/remotes/origin/release", "main"]).git(&["branch", "-q", "-D", "main"]);
    repository.write(FILE, "base = 'HEAD'").commit();
    let mut command = explain();
    command.envs([("GITHUB_REPOSITORY", "a/b"), ("GITHUB_BASE_REF", "release")]);
    let (text, _) = outcome(command.current_dir(repository.path("live/prod")).arg("plan.json"), 0);
    has(&text, &["is edited, compared with origin/release", "No longer checked: fail-on delete"]);
}

#[test]
fn comments_and_order_are_no_difference() {
    let repository = Repository::new("fail-on = ['delete', 'forget']");
    repository.write(FILE, "# Ours.\nfail-on = [\"forget\", \"destroy\"]\n").commit();
    assert!(!repository.comment(&["--base", "main"], 3).contains("own checks"));
}

#[test]
fn the_gate_on_the_rules_holds_for_the_change_that_removes_it() {
    let repository = Repository::new("fail-on = ['changed-rules']");
    repository.run(&[], 0);
    has(&repository.write(FILE, "").commit().run(&[], 3).1, &["failed: fail-on changed-rules"]);
}

#[test]
fn a_removed_mask_still_applies_and_a_new_one_blinds_no_flag() {
    let repository = Repository::new("mask = ['tok-\\d+']");
    let comment = repository.write(FILE, "").commit().comment(&["--full"], 0);
    assert!(comment.contains("A mask is removed") && !comment.contains("tok-"), "{comment}");
    repository.write(FILE, "mask = ['terraform_data']").commit();
    let (_, stderr) = repository.run(&["--base", "main", "--fail-if", "$.changes[?search(@.type, 'form_d')]"], 3);
    has(&stderr, &["this change adds a mask"]);
}

#[test]
fn a_branch_from_before_the_rules_is_checked_by_them() {
    let repository = Repository::new("");
    repository.git(&["checkout", "-q", "main"]).write(FILE, GATE).commit().git(&["checkout", "-q", "change"]);
    let comment = repository.comment(&["--base", "main"], 3);
    assert!(comment.contains("checked by the newer rules of `main`") && !comment.contains(ALERT), "{comment}");
}

#[test]
fn a_comment_says_when_there_is_no_base_to_compare_with() {
    let repository = Repository::new("base = 'HEAD'");
    repository.git(&["branch", "-q", "-D", "main"]);
    has(&repository.comment(&[], 0), &["may have edited its own checks", "cannot be told without the base"]);
    // Nor is a branch its own base because it is called `main`.
    has(&repository.git(&["branch", "-m", "main"]).comment(&[], 0), &["may have edited its own checks"]);
}

#[test]
fn a_named_file_is_compared_only_if_a_change_can_edit_it() {
    let repository = Repository::new(GATE);
    repository.write(FILE, "").commit();
    has(&repository.comment(&["--config", "../../.tfplan-explain.toml"], 0), &[ALERT]);
    repository.write("fetched.toml", "fail-on = ['update']");
    assert!(!repository.comment(&["--config", "../../fetched.toml"], 3).contains("own checks"));
}

#[test]
fn a_directory_can_be_the_base() {
    let repository = Repository::new(GATE);
    let old = tempfile::tempdir().unwrap();
    fs::write(old.path().join("main.tf"), "").unwrap();
    let base = ["--base", old.path().to_str().unwrap()];
    // A copy of the root module says nothing of a file above it.
    assert!(!repository.run(&base, 3).1.contains(ALERT));
    fs::write(old.path().join(FILE), "fail-on = ['delete', 'update']").unwrap();
    has(&repository.run(&base, 3).0, &["No longer checked: fail-on update"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_in_both_versions_and_never_out_of_the_repository() {
    let repository = Repository::new("");
    let link = |target: &str| {
        fs::remove_file(repository.path(FILE)).unwrap();
        std::os::unix::fs::symlink(target, repository.path(FILE)).unwrap();
    };
    repository.git(&["checkout", "-q", "main"]).write("ci/rules.toml", GATE);
    link("ci/rules.toml");
    repository.commit().git(&["checkout", "-q", "-b", "other"]).commit();
    assert!(!repository.comment(&[], 3).contains("own checks"));
    has(&repository.write("ci/rules.toml", "").comment(&[], 0), &["No longer checked"]);

    let outside = tempfile::NamedTempFile::new().unwrap();
    for target in ["missing", ".git/config", outside.path().to_str().unwrap(), FILE] {
        link(target);
        has(&repository.run(&[], 1).1, &["is a link to no file of the repository"]);
    }
    link("ci");
    has(&repository.run(&[], 1).1, &["must be a regular file"]);
}

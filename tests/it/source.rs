//! Finding a plan's source, and what becomes of source that is stale, broken or another stack's.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::sample::copy;
use crate::{cases, explain, explained, outcome, stdout, testdata};

const CASE: &str = "aws-web-stack";

/// A copy of a case's configuration in `stack/`, with its plan JSON beside the source. The binary plan would win over that.
struct Checkout(TempDir);

impl Checkout {
    fn of(case: &str) -> Checkout {
        let checkout = Checkout(tempfile::tempdir().unwrap());
        copy(&testdata(case).join("config"), &checkout.path(""));
        copy(&testdata(case).join("plan.json"), &checkout.path("plan.json"));
        checkout
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("stack").join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(path)).unwrap();
        assert!(text.contains(old), "{old} in {path}");
        self.write(path, &text.replacen(old, new, 1));
    }

    fn command(&self) -> Command {
        let mut command = explain();
        command.current_dir(self.path("")).args(["--format", "json"]);
        command
    }

    /// The claims and the notices for `plan.json`.
    fn run(&self) -> (Vec<Value>, String) {
        run(self.command().arg("plan.json"))
    }
}

fn run(command: &mut Command) -> (Vec<Value>, String) {
    let (json, notices) = outcome(command, 0);
    assert!(notices.lines().count() <= 1 && !notices.contains("CANARY"), "{notices}");
    (claims(&json), notices)
}

/// What is said of each unknown, without routes and file names.
fn claims(json: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(json).unwrap();
    let claim = |it: &Value| {
        let sources = it["sources"].as_array().into_iter().flatten();
        let sources: Vec<_> = sources.map(|source| [&source["address"], &source["path"]]).collect();
        json!([it["address"], it["path"], it["kind"], it["certain"], sources])
    };
    report["unknowns"].as_array().unwrap().iter().map(claim).collect()
}

fn exact(case: &str) -> Vec<Value> {
    claims(&explained(case, &["--format", "json"]))
}

fn without_source(case: &str) -> Vec<Value> {
    claims(&stdout(&["--no-source", "--format", "json", &format!("{case}/plan.json")]))
}

/// The addresses whose claims are not those of the true source.
fn blurred(claims: &[Value], case: &str) -> Vec<String> {
    let changed = claims.iter().zip(exact(case)).filter(|(claim, exact)| *claim != exact);
    let mut addresses: Vec<String> = changed.map(|(claim, _)| claim[0].as_str().unwrap().into()).collect();
    addresses.dedup();
    addresses
}

#[test]
fn every_case_agrees_with_its_own_source_in_both_forms() {
    for case in cases() {
        let [directory, archive] = ["config", "plan.tfplan"].map(|source| {
            let plan = fs::read(testdata(&case).join("plan.json")).unwrap();
            run(explain().args(["--format", "json", "--source", &format!("{case}/{source}")]).write_stdin(plan))
        });
        assert_eq!((directory.1.as_str(), archive.1.as_str()), ("", ""), "{case}");
    }
}

#[test]
fn source_is_found_in_the_current_directory_or_beside_the_plan() {
    let (checkout, other) = (Checkout::of(CASE), Checkout::of("generated-1"));
    let expected = (exact(CASE), String::new());
    assert_ne!(expected.0, without_source(CASE));
    assert_eq!(run(checkout.command().pipe_stdin(checkout.path("plan.json")).unwrap()), expected);
    assert_eq!(run(checkout.command().arg(testdata(CASE).join("plan.json"))), expected);
    assert_eq!(run(other.command().arg(checkout.path("plan.json"))), expected);
    assert_eq!(
        run(checkout.command().args(["plan.json", "--source"]).arg(testdata(CASE).join("plan.tfplan"))),
        expected
    );
    assert_eq!(run(checkout.command().args(["plan.json", "--no-source"])).0, without_source(CASE));
}

#[test]
fn another_stack_changes_no_claim() {
    for (case, other) in [("generated-1", "generated-2"), (CASE, "aws-day-two"), ("two-resources", "impure")] {
        let (checkout, plan) = (Checkout::of(other), tempfile::NamedTempFile::new().unwrap().into_temp_path());
        fs::copy(testdata(case).join("plan.json"), &plan).unwrap();
        let (claims, notice) = run(checkout.command().arg(&plan).args(["--source", "."]));
        assert_eq!(claims, without_source(case));
        assert!(notice.contains("does not match this plan and was not used"), "{notice}");
        assert_eq!(run(checkout.command().arg(&plan)).0, claims);
    }
}

#[test]
fn a_directory_that_is_only_a_guess_is_not_named() {
    let plan = fs::read(testdata(CASE).join("plan.json")).unwrap();
    let (_, notice) = run(Checkout::of("impure").command().write_stdin(plan));
    assert!(notice.starts_with("notice: Only the plan's JSON was read.") && notice.lines().count() == 1, "{notice}");
    let (_, notice) =
        run(explain().arg(Checkout::of("impure").path("plan.json")).args(["--format", "json", "--source", "."]));
    assert!(notice.contains("No source was found in the current directory"), "{notice}");
}

#[test]
fn an_edited_argument_costs_only_itself() {
    let checkout = Checkout::of("json-syntax");
    checkout.edit("main.tf.json", "\"${local.settings}\"", "\"${random_uuid.replacement.id}\"");
    let (claims, notice) = checkout.run();
    assert_eq!(blurred(&claims, "json-syntax"), ["terraform_data.settings"]);
    assert!(
        notice.contains("terraform_data.settings.input differs") && notice.contains("--source PLANFILE"),
        "{notice}"
    );
}

#[test]
fn an_added_resource_costs_nothing() {
    let checkout = Checkout::of(CASE);
    checkout.write("new.tf", "resource \"terraform_data\" \"new\" {}\n");
    let (claims, notice) = checkout.run();
    assert_eq!(claims, exact(CASE));
    assert!(notice.contains("terraform_data.new differs"), "{notice}");
}

#[test]
fn a_local_that_names_what_was_not_planned_is_dropped() {
    let checkout = Checkout::of("json-syntax");
    checkout.edit("main_override.tf", "random_uuid.replacement.result", "try(random_uuid.new.id, random_pet.name.id)");
    let (claims, notice) = checkout.run();
    assert_eq!(blurred(&claims, "json-syntax"), ["terraform_data.local_overridden"]);
    assert!(
        !claims.iter().any(|it| it[0] == "terraform_data.local_overridden" && it.to_string().contains("random_pet"))
    );
    assert!(notice.contains("local.overridden differs"), "{notice}");
}

#[test]
fn a_file_that_does_not_parse_is_named_and_never_quoted() {
    let checkout = Checkout::of(CASE);
    checkout.write("broken.tf", "locals {\n  token = \"CANARY\" oops\n}\n");
    let (claims, notice) = checkout.run();
    assert_eq!(claims, exact(CASE));
    assert!(notice.contains("broken.tf:2 does not parse"), "{notice}");
}

#[test]
fn a_broken_override_file_withdraws_what_it_might_override() {
    let checkout = Checkout::of("json-syntax");
    checkout.edit("main_override.tf", "locals {", "locals {{");
    let (claims, notice) = checkout.run();
    assert!(
        !claims.iter().any(|it| it[0] == "terraform_data.local_overridden" && it.to_string().contains("random_pet"))
    );
    assert!(notice.contains("main_override.tf:1 does not parse"), "{notice}");
}

#[test]
fn installed_modules_are_found_through_the_manifest() {
    let checkout = Checkout::of("json-syntax");
    for file in ["main.tf.json", "plan.json"] {
        checkout.edit(file, "./modules/child", "example/child/null");
    }
    assert!(checkout.run().1.contains("module.child is missing"));

    let manifest = json!({ "Modules": [{ "Key": "child", "Source": "example/child/null", "Dir": "modules/child" }] });
    checkout.write("data/modules/modules.json", &manifest.to_string());
    let expected = (exact("json-syntax"), String::new());
    assert_eq!(run(checkout.command().arg("plan.json").env("TF_DATA_DIR", "data")), expected);
    fs::rename(checkout.path("data"), checkout.path(".terraform")).unwrap();
    assert_eq!(checkout.run(), expected);
}

#[test]
fn source_is_not_used_for_a_plan_without_its_configuration() {
    let checkout = Checkout::of("two-resources");
    checkout.edit("plan.json", "\"configuration\"", "\"removed\"");
    let (claims, notice) = run(checkout.command().args(["plan.json", "--source", "."]));
    assert_eq!((claims, String::new()), checkout.run());
    assert!(notice.contains("has no `configuration`"), "{notice}");
}

#[test]
fn terraform_does_not_read_tofu_files() {
    let checkout = Checkout::of("two-resources");
    checkout.write("main.tofu", "not HCL");
    assert_eq!(checkout.run(), (exact("two-resources"), String::new()));
}

#[test]
fn references_without_attribute_names_agree_in_old_plans() {
    let checkout = Checkout::of("two-resources");
    checkout.edit("plan.json", "\"terraform_data.one.output\",", "");
    assert!(checkout.run().1.contains("differs"));
    checkout.edit("plan.json", "1.9.8", "0.14.11");
    assert_eq!(checkout.run().1, "");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::input::{refuses, zip};

    /// Stands in for `terraform show -json PLANFILE`, which works only where it was initialised.
    const SHOW: &str =
        r#"[ "$1 $2 $CHECKPOINT_DISABLE" = "show -json 1" ] && /usr/bin/cmp -s "$3" plan.tfplan && /bin/cat plan.json"#;

    impl Checkout {
        fn with_binary_plan(case: &str) -> Checkout {
            let checkout = Checkout::of(case);
            copy(&testdata(case).join("plan.tfplan"), &checkout.path("plan.tfplan"));
            checkout
        }

        fn with_program(&self, name: &str, script: &str) -> Command {
            // A script that this process wrote could still be open in a child of another test.
            self.write(&format!("../bin/{name}.sh"), &format!("#!/bin/sh\n{script}\n"));
            let [draft, program] = [".sh", ""].map(|suffix| self.path(&format!("../bin/{name}{suffix}")));
            Command::new("cp").args([&draft, &program]).assert().success();
            fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
            let mut command = self.command();
            command.env("PATH", self.path("../bin"));
            command
        }
    }

    #[test]
    fn a_binary_plan_is_shown_by_the_product_that_wrote_it() {
        for (case, program) in [(CASE, "terraform"), ("tofu-features", "tofu")] {
            let (checkout, expected) = (Checkout::with_binary_plan(case), (exact(case), String::new()));
            let command = || checkout.with_program(program, SHOW);
            assert_eq!(run(command().arg("plan.tfplan")), expected);
            assert_eq!(run(command().current_dir(checkout.path("..")).arg("stack/plan.tfplan")), expected);
            assert_eq!(run(command().pipe_stdin(checkout.path("plan.tfplan")).unwrap()), expected);
        }
    }

    #[test]
    fn a_binary_plan_is_shown_where_it_was_initialised_and_ignores_later_edits() {
        let checkout = Checkout::with_binary_plan("json-syntax");
        checkout.write("main_override.tf", "not HCL");
        checkout.write(".terraform/environment", "default");
        copy(&checkout.path("plan.tfplan"), &checkout.path("../saved"));
        let mut command = checkout.with_program("mine", SHOW);
        assert_eq!(run(command.args(["../saved", "--engine", "../bin/mine"])), (exact("json-syntax"), String::new()));
    }

    #[test]
    fn a_failing_program_is_explained_by_its_headlines() {
        let checkout = Checkout::with_binary_plan("two-resources");
        refuses(checkout.with_program("other", SHOW).arg("plan.tfplan"), &["`terraform` cannot be run", "--engine"]);
        let script =
            r#"printf '\033[31m│ Error: \033[0mFailed to load plugin schemas\n│ 3: key = "CANARY"\n' >&2; exit 1"#;
        let phrases = ["failed in the current directory: Failed to load plugin schemas.", "(1.9.8)", "terraform init"];
        refuses(checkout.with_program("terraform", script).arg("plan.tfplan"), &phrases);
        refuses(checkout.with_program("terraform", "exit 3").arg("plan.tfplan"), &["exit status: 3"]);
    }

    #[test]
    fn what_is_no_ordinary_file_is_passed_over() {
        let checkout = Checkout::of("two-resources");
        Command::new("mkfifo").arg(checkout.path("pipe.tf")).assert().success();
        symlink("/dev/zero", checkout.path("zero.tf")).unwrap();
        fs::File::create(checkout.path("huge.tf")).unwrap().set_len(9 << 20).unwrap();
        let (claims, notice) = checkout.run();
        assert_eq!(claims, exact("two-resources"));
        assert!(notice.contains("huge.tf is too large; pipe.tf is not a readable file; zero.tf is not"), "{notice}");

        fs::write(checkout.path("big"), zip(&[("tfplan", b""), ("tfconfig/m-/a.tf", &vec![b' '; 9 << 20])])).unwrap();
        assert!(run(checkout.command().args(["plan.json", "--source", "big"])).1.contains("a.tf is too large"));
    }
}

#[test]
fn a_file_that_was_edited_after_the_plan_is_not_used() {
    let checkout = Checkout::of("gzip-and-actions");
    let now = std::time::SystemTime::now();
    let seconds = now.duration_since(std::time::UNIX_EPOCH).unwrap().as_secs() as i64;
    let time = chrono::DateTime::from_timestamp(seconds + 1, 0).unwrap().to_rfc3339();
    checkout.edit("plan.json", crate::recorded_plan("gzip-and-actions")["timestamp"].as_str().unwrap(), &time);
    let touch = |name: &str| {
        let file = fs::File::options().write(true).open(checkout.path(name)).unwrap();
        file.set_modified(now + std::time::Duration::from_secs(60)).unwrap();
    };
    let report = || outcome(checkout.command().arg("plan.json"), 0);

    checkout.write("boot.tftpl", &(fs::read_to_string(checkout.path("boot.tftpl")).unwrap() + "added line\n"));
    let (json, notices) = report();
    assert!(json.contains("added line") && notices.is_empty(), "{notices}");
    touch("boot.tftpl");
    let (json, notices) = report();
    assert!(!json.contains("added line") && notices.contains("edited after the plan was made: boot.tftpl"));
    touch("main.tf");
    assert!(report().1.contains("main.tf was edited after the plan was made"));
}

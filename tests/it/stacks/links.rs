//! However one stack reads another, `--fail-on stale-input` follows the link or fails closed.
//!
//! In `stack-links`, `app` was planned with the old `cidr` of `vpc`. Each test writes that link in another way.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{copy, copy_of, edit, reports_in, run_in, stale};
use crate::testdata;

const RUN: [&str; 3] = ["plans", "--source", "config"];
const GATE: [&str; 2] = ["--fail-on", "stale-input"];
const READS_VPC: &str =
    "dependency \"vpc\" {\n config_path = \"../vpc\"\n}\ninputs = { cidr = dependency.vpc.outputs.cidr }\n";

/// `vpc` and `app`, with these files in the place of the unit file of `app`.
fn units(files: &[(&str, &str)]) -> TempDir {
    let dir = copy_of("stack-links");
    ["plans/store", "plans/reader"].iter().for_each(|it| fs::remove_dir_all(dir.path().join(it)).unwrap());
    if !files.is_empty() {
        fs::remove_file(dir.path().join("config/app/terragrunt.hcl.json")).unwrap();
    }
    for (name, text) in files {
        let file = dir.path().join("config").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    dir
}

fn move_plan(dir: &Path, from: &str, to: &str) {
    fs::create_dir_all(dir.join(to).parent().unwrap()).unwrap();
    fs::rename(dir.join(from), dir.join(to)).unwrap();
}

/// The gate trips for this reason, and passes once `vpc` keeps its output.
#[track_caller]
fn fails_closed(dir: &Path, arguments: &[&str], reason: &str) {
    let stderr = run_in(dir, &[arguments, &GATE], 3).1;
    assert!(stderr.contains(reason) && stderr.contains("not all that it reads could be followed"), "{stderr}");
    let plans = walkdir::WalkDir::new(dir.join("plans")).into_iter().map(|entry| entry.unwrap().into_path());
    for plan in plans.filter(|path| path.is_file()) {
        fs::write(&plan, fs::read_to_string(&plan).unwrap().replace("10.2.0.0", "10.1.0.0")).unwrap();
    }
    run_in(dir, &[arguments, &GATE], 0);
}

#[test]
fn a_unit_in_json_syntax_is_followed() {
    assert_eq!(stale(&reports_in(units(&[]).path(), &RUN)), ["app <- vpc.cidr changes certain: a"]);
}

#[test]
fn among_many_dependencies_only_those_that_an_input_reads_are_stale() {
    let block = |at| format!("dependency \"d{at}\" {{\n config_path = \"../vpc\"\n}}\n");
    let with_input = |input: &str| {
        let unit = String::from_iter((0..20).map(block)) + &format!("inputs = {{ cidr = {input} }}\n");
        stale(&reports_in(units(&[("app/terragrunt.hcl", &unit)]).path(), &RUN))
    };
    let is_stale = ["app <- vpc.cidr changes certain: a"];
    assert_eq!(with_input("dependency.d7.outputs.cidr"), is_stale);
    assert_eq!(with_input("coalesce(dependency.d3.outputs.cidr, dependency.d4.outputs.cidr)"), is_stale);
    assert_eq!(with_input("\"10.1.0.0/16\""), [""; 0]);
}

#[test]
fn plans_that_are_named_as_files_are_followed() {
    let dir = units(&[]);
    // A file that the units include has had this name.
    fs::write(dir.path().join("config/terragrunt.hcl"), "").unwrap();
    let files = ["plans/app/tfplan.json", "plans/vpc/tfplan.json", "--source", "config"];
    let expected = "plans/app/tfplan.json <- plans/vpc/tfplan.json.cidr changes certain: a";
    assert_eq!(stale(&reports_in(dir.path(), &files)), [expected]);

    let cached = ["app", "vpc"].map(|unit| format!("config/{unit}/.terragrunt-cache/a/b"));
    for (unit, cache) in ["app", "vpc"].iter().zip(&cached) {
        copy(&testdata("stack-links/config").join(unit), &dir.path().join(cache));
        copy(&testdata("stack-links/plans").join(unit), &dir.path().join(cache));
    }
    let files = cached.map(|cache| format!("{cache}/tfplan.json"));
    assert_eq!(stale(&reports_in(dir.path(), &[&files[0], &files[1]])).len(), 1);
}

#[test]
fn without_source_the_gate_passes_only_if_no_output_changes() {
    fails_closed(units(&[]).path(), &["plans"], "its directory was not found");
    fails_closed(units(&[]).path(), &["plans/app/tfplan.json", "plans/vpc/tfplan.json", "--no-source"], "not found");
}

#[test]
fn a_plan_from_terragrunt_does_not_pass_without_its_unit() {
    let stderr = run_in(&testdata("terragrunt-run"), &[&["plans/mocked/tfplan.json"], &GATE], 3).1;
    assert!(stderr.contains("its terragrunt.hcl was not found"), "{stderr}");
}

#[test]
fn an_autoinclude_wins_over_the_unit() {
    let constant = "inputs = { cidr = \"10.1.0.0/16\" }\n";
    let dir = units(&[("app/terragrunt.hcl", constant), ("app/terragrunt.autoinclude.hcl", READS_VPC)]);
    assert_eq!(stale(&reports_in(dir.path(), &RUN)), ["app <- vpc.cidr changes certain: a"]);
    let dir = units(&[("app/terragrunt.hcl", READS_VPC), ("app/terragrunt.autoinclude.hcl", constant)]);
    run_in(dir.path(), &[&RUN, &GATE], 0);
}

#[test]
fn an_autoinclude_is_read_from_its_stack_file() {
    let added = READS_VPC.replace("\"../vpc\"", "unit.vpc.path");
    let stack = format!(
        "unit \"vpc\" {{\n source = \"../vpc\"\n path = \"vpc\"\n}}\n\
         unit \"app\" {{\n source = \"../app\"\n path = \"app\"\n autoinclude {{\n{added}}}\n}}\n"
    );
    let dir = units(&[
        ("app/terragrunt.hcl", "terraform {\n source = \"../../../app\"\n}\n"),
        ("all/terragrunt.stack.hcl", &stack),
    ]);
    for unit in ["app", "vpc"] {
        move_plan(dir.path(), &format!("plans/{unit}"), &format!("plans/all/.terragrunt-stack/{unit}"));
    }
    let expected = "all/.terragrunt-stack/app <- all/.terragrunt-stack/vpc.cidr changes certain: a";
    assert_eq!(stale(&reports_in(dir.path(), &RUN)), [expected]);
}

#[test]
fn a_dependency_on_a_stack_reads_its_units_by_name() {
    let stack = "unit \"main\" {\n source = \"../vpc\"\n path = \"vpc\"\n}\n";
    for path in ["../net", "../net/terragrunt.stack.hcl"] {
        let unit = READS_VPC.replace("../vpc", path).replace("outputs.cidr", "outputs.main.cidr");
        let dir = units(&[("app/terragrunt.hcl", &unit), ("net/terragrunt.stack.hcl", stack)]);
        move_plan(dir.path(), "plans/vpc", "plans/net/.terragrunt-stack/vpc");
        assert_eq!(stale(&reports_in(dir.path(), &RUN)), ["app <- net/.terragrunt-stack/vpc.cidr changes certain: a"]);
    }
}

#[test]
fn a_link_that_cannot_be_followed_fails_closed() {
    let units_and_reasons = [
        (READS_VPC.replace("../vpc", "../vpc/other.hcl"), "no unit was found for its dependency `vpc`"),
        (READS_VPC.replace("vpc.outputs", "vpc[\"a\"].outputs"), "some of its `inputs` cannot be worked out"),
        ("inputs = { cidr = run_cmd(\"terragrunt\", \"output\") }".into(), "a command that may read outputs"),
        ("inputs = read_terragrunt_config(get_env(\"A\")).inputs".into(), "read_terragrunt_config()"),
    ];
    for (unit, reason) in units_and_reasons {
        let dir = units(&[("app/terragrunt.hcl", &unit)]);
        fails_closed(dir.path(), &RUN, reason);
    }
    let dir = units(&[]);
    fs::copy(dir.path().join("plans/vpc/tfplan.json"), dir.path().join("plans/vpc/staging.json")).unwrap();
    fails_closed(dir.path(), &RUN, "several plans are for its dependency `vpc`");
}

#[test]
fn a_data_source_that_reads_an_object_of_another_stack_is_followed() {
    let dir = copy_of("stack-links");
    let of_reader = || stale(&reports_in(dir.path(), &RUN)).into_iter().filter(|line| line.starts_with("reader"));
    assert_eq!(Vec::from_iter(of_reader()), ["reader <- store.local_file.zone.content changes possible: server"]);
    edit(&dir.path().join("plans/store/tfplan.json"), "zone-b", "zone-a");
    assert_eq!(of_reader().count(), 0);
}

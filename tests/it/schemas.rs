//! The JSON Schemas that are shipped, against the output for every fixture.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::sample::copy;
use crate::{cases, explain, stdout, testdata};

const NAMES: [&str; 6] = ["applied", "report", "summary", "compare", "cycles", "codequality"];

/// Validates each line that each run prints, and gives them back.
fn validated(name: &str, runs: impl IntoIterator<Item = Vec<String>>) -> Vec<Value> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", serde_json::from_str(&stdout(&["schema", name])).unwrap()).unwrap();
    let schema = compiler.compile("urn:schema", &mut schemas).unwrap();
    let mut all = Vec::new();
    for arguments in runs {
        let output = String::from_utf8(explain().args(&arguments).output().unwrap().stdout).unwrap();
        assert!(!output.is_empty(), "{arguments:?}");
        for line in output.lines() {
            let value = serde_json::from_str(line).unwrap();
            if let Err(error) = schemas.validate(&value, schema) {
                panic!("{arguments:?}: {error:#}");
            }
            all.push(value);
        }
    }
    assert!(schemas.validate(&serde_json::json!({ "format_version": 1 }), schema).is_err());
    all
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

/// The arguments for a case with its source, and with its base if it has one.
fn with_all_inputs(case: &str, bases: &Path) -> Vec<String> {
    let mut arguments = vec![format!("{case}/plan.json")];
    if testdata(case).join("config").is_dir() {
        arguments.extend(words(&format!("--source {case}/config")));
    }
    if testdata(case).join("before").is_dir() {
        copy(&testdata(case).join("config"), &bases.join(case));
        copy(&testdata(case).join("before"), &bases.join(case));
        arguments.extend(["--base".into(), bases.join(case).display().to_string()]);
    }
    arguments
}

#[test]
fn the_shipped_schemas_are_current() {
    for name in NAMES {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&file, stdout(&["schema", name])).unwrap();
        }
        let shipped = std::fs::read_to_string(file).unwrap().replace('\r', "");
        assert!(shipped == stdout(&["schema", name]), "run `UPDATE_SCHEMAS=1 cargo test shipped_schemas`");
    }
}

#[test]
fn the_report_of_every_fixture_fits_its_schema() {
    let bases = tempfile::tempdir().unwrap();
    let stacks = [
        "remote-states/plans --source remote-states/config",
        "terragrunt-run/plans --source terragrunt-run/config --run-report terragrunt-run/report.json",
        "every-action/plan.json --no-explain",
        "aws-web-stack/plan.json --no-source",
    ];
    let runs = cases().into_iter().map(|case| with_all_inputs(&case, bases.path())).chain(stacks.map(words));
    let reports = validated("report", runs.map(|arguments| [arguments, words("--format json")].concat()));

    let findings = reports.iter().flat_map(|report| report["findings"].as_array().unwrap());
    let kinds: BTreeSet<_> = findings.map(|finding| finding["kind"].as_str().unwrap()).collect();
    for kind in kinds {
        assert!(include_str!("../../docs/json.md").contains(&format!("| `{kind}` |")), "{kind} is not in the docs");
    }
}

#[test]
fn the_other_outputs_fit_their_schemas() {
    let apply = |it| {
        format!("applied applies/{it}/plan.json --state applies/{it}/applied.json --events applies/{it}/apply.jsonl")
    };
    validated("applied", ["went-well", "failed", "killed"].map(|it| words(&(apply(it) + " --format json"))));

    let pairs = ["two-plans/old/plan.json two-plans/new/plan.json", "two-pushes/plans/1 two-pushes/plans/2"];
    validated("compare", pairs.map(|plans| words(&format!("compare {plans} --format json"))));

    let dir = tempfile::tempdir().unwrap();
    let source = "locals {\n a = { x = 1, y = local.b }\n b = local.a.x\n c = local.d\n d = local.c\n}\n";
    std::fs::write(dir.path().join("main.tf"), source).unwrap();
    let cycles =
        validated("cycles", [[words("cycles --format json"), vec![dir.path().display().to_string()]].concat()]);
    assert_eq!(cycles[0]["cycles"].as_array().unwrap().len(), 2);

    let arguments = [with_all_inputs("edits-pull-request", dir.path()), words("--format codequality")].concat();
    assert_ne!(validated("codequality", [arguments])[0], serde_json::json!([]));
}

#[test]
fn the_summary_of_every_fixture_fits_its_schema_and_has_no_diff() {
    let summaries =
        validated("summary", cases().iter().map(|case| words(&format!("{case}/plan.json --summary --format json"))));
    assert!(summaries.iter().all(|summary| summary.get("changes").is_none()));
    assert!(summaries.iter().any(|summary| summary["findings"][0]["loses_data"] == true));
}

//! No input makes the program panic, hang or run out of memory.

mod chains;
mod limits;
mod mutate;

use std::fs;
use std::time::Duration;

use serde_json::Value;

use crate::sample::{Random, copy, copy_versions};
use crate::{cases, explain, testdata};

/// Not a measure of speed: it only turns a hang into a failure.
const HANG: Duration = Duration::from_secs(300);

const VIEWS: [&[&str]; 11] = [
    &[],
    &["--full"],
    &["--summary"],
    &["--no-explain"],
    &["--only", "*a*"],
    &["--format", "json"],
    &["--format", "markdown"],
    &["--format", "html"],
    &["why"],
    &["compare"],
    &["resolve", "-o", "resolved"],
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// How the plan is named.
const INPUTS: [&[&str]; 5] = [
    &["plans/one/plan.json", "--no-source"],
    &["plans/one/plan.json", "--source=head/one"],
    &["plans/one/plan.json", "--source=head/one", "--base=base/one"],
    &["plans", "--source=head"],
    &["plans", "--source=head", "--base=base"],
];

/// Makes the mutated stack `one` read the intact stack `two`.
const UNIT: &str = "dependency \"two\" {\n  config_path = \"../two\"\n  mock_outputs = { id = \"mock\" }\n}\n\
                    inputs = dependency.two.outputs\n";

/// Runs one view of one mutated case. A failure keeps its files and says how to run it again.
fn fuzz(seed: u64, cases: &[String]) -> Result<bool, String> {
    let mut random = Random(seed);
    let case = testdata(random.pick(cases).as_str());
    let scratch = tempfile::tempdir().unwrap();
    let path = |name: &str| scratch.path().join(name);
    let mut files = copy_versions(&case, &path("head/one"), &path("base/one")).concat();
    copy_versions(&case, &path("head/two"), &path("base/two"));
    let input = *random.pick(&INPUTS);
    if input[0] == "plans" && random.below(2) == 0 {
        for (file, text) in [("head/one", UNIT), ("base/one", UNIT), ("head/two", ""), ("base/two", "")] {
            fs::write(path(file).join("terragrunt.hcl"), text).unwrap();
        }
        files.push(path("head/one/terragrunt.hcl"));
    }
    let intact = fs::read_to_string(case.join("plan.json")).unwrap();
    let mut plan: Value = serde_json::from_str(&intact).unwrap();
    let address = plan["resource_changes"].as_array().filter(|all| !all.is_empty()).map(|all| random.pick(all));
    let address = address.and_then(|change| change["address"].as_str()).unwrap_or("a.b").to_owned();
    for _ in 0..=random.below(6) {
        match random.below(5) {
            0 | 1 => mutate::source(random.pick(&files).as_path(), &mut random),
            _ => mutate::plan(&mut plan, &mut random),
        }
    }
    for (dir, text) in [("plans/one", plan.to_string()), ("plans/two", intact)] {
        fs::create_dir_all(path(dir)).unwrap();
        fs::write(path(dir).join("plan.json"), text).unwrap();
    }

    let (schemas, line) = (case.join("schemas.json"), format!("main.tf:{}", 1 + random.below(40)));
    let mut arguments = VIEWS[seed as usize % VIEWS.len()].to_vec();
    match arguments[..] {
        ["why"] => arguments.extend([random.pick(&[&address, &line]).as_str()].iter().chain(input)),
        ["compare"] => {
            // It takes no --source, and finds the source beside each plan.
            ["one", "two"].iter().for_each(|stack| _ = copy(&path("head").join(stack), &path("plans").join(stack)));
            let format = *random.pick(&["text", "json", "markdown"]);
            let sides =
                if input[0] == "plans" { ["plans/two", "plans/one"] } else { ["plans/two/plan.json", input[0]] };
            arguments.extend(sides.into_iter().chain(["--format", format]));
        }
        ["--no-explain"] => arguments.extend(&input[..2]),
        _ if random.below(3) == 0 => arguments.extend(["--schemas", schemas.to_str().unwrap()].iter().chain(input)),
        _ => arguments.extend(input),
    }
    let output = explain().current_dir(scratch.path()).args(&arguments).timeout(HANG).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(3) if arguments[0] == "compare" => Ok(true),
        Some(code @ (0 | 1)) if !stderr.contains("panicked") => Ok(code == 0),
        _ => Err(format!("seed {seed}: {arguments:?} in {}: {}\n{stderr}", scratch.keep().display(), output.status)),
    }
}

#[test]
fn mutated_plans_and_source_are_shown_or_refused() {
    let (first, count, cases) = (setting("TFPLAN_FUZZ_SEED", 0), setting("TFPLAN_FUZZ_CASES", 90), cases());
    let results: Vec<_> = (first..first + count).map(|seed| fuzz(seed, &cases)).collect();
    let failures: Vec<&str> = results.iter().filter_map(|result| result.as_ref().err().map(String::as_str)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    // A mutation that the decoder refuses tests nothing behind it.
    let shown = results.iter().filter(|result| **result == Ok(true)).count();
    println!("{shown} of {count} were shown");
    assert!(shown >= results.len() / 2);
}

//! No input makes the program panic, hang or run out of memory.

mod limits;
mod mutate;

use std::fs;
use std::time::Duration;

use serde_json::Value;

use crate::sample::{Random, Scratch};
use crate::{cases, explain, testdata};

/// Not a measure of speed: it only turns a hang into a failure.
const HANG: Duration = Duration::from_secs(300);

const VIEWS: [&[&str]; 9] = [
    &[],
    &["--full"],
    &["--summary"],
    &["--no-explain"],
    &["--only", "*a*"],
    &["--format", "json"],
    &["--format", "markdown"],
    &["--format", "html"],
    &["why"],
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// Runs one view of one mutated case. A failure keeps its files and says how to run it again.
fn fuzz(seed: u64, cases: &[String]) -> Result<bool, String> {
    let mut random = Random(seed);
    let case = testdata(random.pick(cases).as_str());
    let scratch = Scratch::of(&case.join("config"));
    let mut plan: Value = serde_json::from_slice(&fs::read(case.join("plan.json")).unwrap()).unwrap();
    let address = plan["resource_changes"].as_array().filter(|all| !all.is_empty()).map(|all| random.pick(all));
    let address = address.and_then(|change| change["address"].as_str()).unwrap_or("a.b").to_owned();
    for _ in 0..=random.below(6) {
        match random.below(3) {
            0 => mutate::source(random.pick(&scratch.files).as_path(), &mut random),
            _ => mutate::plan(&mut plan, &mut random),
        }
    }
    fs::write(scratch.dir.path().join("plan.json"), plan.to_string()).unwrap();

    let schemas = case.join("schemas.json");
    let mut arguments = VIEWS[seed as usize % VIEWS.len()].to_vec();
    match arguments[..] {
        ["why"] => arguments.push(&address),
        _ if random.below(3) == 0 => arguments.extend(["--schemas", schemas.to_str().unwrap()]),
        _ => {}
    }
    arguments.extend(["plan.json", if random.below(4) == 0 { "--no-source" } else { "--source=." }]);
    let output = explain().current_dir(scratch.dir.path()).args(&arguments).timeout(HANG).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(code @ (0 | 1)) if !stderr.contains("panicked") => Ok(code == 0),
        _ => {
            Err(format!("seed {seed}: {arguments:?} in {}: {}\n{stderr}", scratch.dir.keep().display(), output.status))
        }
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

//! Our claims against what real applies showed: sources, previews, forecasts and root causes.

mod case;
mod judge;
mod laws;

use std::ffi::OsStr;
use std::path::Path;

use serde_json::{Value, json};

use crate::{cases, explain, outcome, testdata};
use case::Case;
use judge::{Subject, Tally, Verdict};

fn recorded() -> Vec<Case> {
    cases().iter().map(|name| Case::read(&testdata(name))).collect()
}

/// The JSON report and the notices.
fn report(plan: &Path, source: Option<&Path>) -> (Value, String) {
    let source = source.map_or(vec![OsStr::new("--no-source")], |path| vec!["--source".as_ref(), path.as_ref()]);
    let (json, notices) = outcome(explain().args(["--format", "json"]).args(source).arg(plan), 0);
    (serde_json::from_str(&json).unwrap(), notices)
}

/// Judges every case. `source` names a part of a case, which must match its plan without a notice.
fn tally(cases: &[Case], source: Option<&str>) -> Tally {
    let mut tally = Tally::default();
    for case in cases {
        let (report, notices) = report(&case.dir.join("plan.json"), source.map(|name| case.dir.join(name)).as_deref());
        let is_expected = |line: &str| source.is_none() && line.contains("Only the plan's JSON");
        assert!(notices.lines().all(is_expected), "{}: {notices}", case.name());
        tally.add(case, &report);
        if source.is_some() {
            tally.add_causes(case, &report);
        }
    }
    tally
}

#[track_caller]
fn assert_none(tally: &Tally, verdict: Verdict) {
    let found = tally.all(verdict);
    assert!(found.is_empty(), "{verdict:?}:\n{}", found.join("\n"));
}

/// The recorded cases whose names start with none of these.
fn recorded_but(prefixes: &[&str]) -> Vec<Case> {
    recorded().into_iter().filter(|case| !prefixes.iter().any(|prefix| case.name().starts_with(prefix))).collect()
}

#[test]
fn nothing_is_wrong_with_either_form_of_source_or_with_none() {
    let cases = recorded();
    for source in [Some("config"), Some("plan.tfplan"), None] {
        assert_none(&tally(&cases, source), Verdict::Wrong);
    }
}

#[test]
fn with_source_nearly_all_is_exact() {
    // Those left out are full of choices that the apply makes, whose other candidates count as loose.
    let tally = tally(&recorded_but(&["random", "carried"]), Some("config"));
    assert_eq!(tally.untraced(), [""; 0]);
    assert!(tally.percent_exact(Subject::Reference) >= 97, "{:#?}", tally.all(Verdict::Loose));
    assert_eq!(tally.percent_exact(Subject::Label), 100);
    assert!(tally.count(Subject::Preview, Verdict::Exact) >= 300);
}

#[test]
fn nearly_all_values_get_a_forecast_that_comes_true() {
    // These two are made of values that must get no forecast.
    let open = ["forecast-files", "forecast-places"];
    assert_none(&tally(&open.map(|name| Case::read(&testdata(name))), Some("config")), Verdict::Missed);
    let tally = tally(&recorded_but(&open), Some("plan.tfplan"));
    assert_none(&tally, Verdict::Missed);
    assert!(tally.percent_exact(Subject::Forecast) >= 90, "{:#?}", tally.all(Verdict::Unresolved));
    assert!(tally.count(Subject::OtherForecast, Verdict::Exact) >= 100);
    assert!(tally.count(Subject::Expected, Verdict::Exact) >= 20);
}

#[test]
fn the_judge_finds_false_forecasts() {
    let case = Case::read(&testdata("aws-deferred-policy"));
    let (mut report, _) = report(&case.dir.join("plan.json"), Some(&case.dir.join("plan.tfplan")));
    for list in ["unknowns", "changes"] {
        for forecast in report[list].as_array_mut().unwrap().iter_mut().filter_map(|one| one.get_mut("forecast")) {
            forecast["outcome"] = json!(if forecast["outcome"] == "same" { "different" } else { "same" });
        }
    }
    let mut tally = Tally::default();
    tally.add(&case, &report);
    assert_eq!([Subject::Forecast, Subject::OtherForecast].map(|subject| tally.percent_exact(subject)), [0, 0]);
}

#[test]
fn without_source_a_good_part_is_exact() {
    assert!(tally(&recorded_but(&["random", "carried", "generated"]), None).percent_exact(Subject::Reference) >= 38);
}

#[test]
fn the_judge_finds_false_claims() {
    let case = Case::read(&testdata("generated-1"));
    let (honest, _) = report(&case.dir.join("plan.json"), Some(&case.dir.join("config")));
    let lies = [
        (Subject::Reference, "sources", json!([])),
        (Subject::Provider, "kind", json!("reference")),
        (Subject::Preview, "preview", json!({"template": [{"unknown": {}}, {"known": "never"}]})),
        (Subject::Preview, "preview", json!({"unknown": {"base64": {"known": "never"}}})),
        (Subject::Preview, "preview", json!({"unknown": {"arguments": {"object": {"no": {"known": "never"}}}}})),
    ];
    for (subject, field, lie) in lies {
        let mut report = honest.clone();
        report["unknowns"].as_array_mut().unwrap().iter_mut().for_each(|claim| claim[field] = lie.clone());
        let mut tally = Tally::default();
        tally.add(&case, &report);
        assert_eq!(tally.percent_exact(subject), 0, "{subject:?}");
    }
}

#[test]
#[ignore = "needs a directory of recorded cases in TFPLAN_CASES: see docs/testing.md"]
fn other_cases() {
    let root = std::fs::canonicalize(std::env::var_os("TFPLAN_CASES").expect("TFPLAN_CASES is set")).unwrap();
    let dirs = root.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<Case> = dirs.filter(|dir| dir.join("applied.json").exists()).map(|dir| Case::read(&dir)).collect();
    assert!(!cases.is_empty(), "no directory there holds an applied.json");
    let tallies = [Some("config"), None].map(|source| {
        let tally = tally(&cases, source);
        println!("{} cases, {} source", cases.len(), if source.is_some() { "with" } else { "without" });
        tally.0.iter().for_each(|((subject, verdict), all)| println!("  {subject:?} {verdict:?}: {}", all.len()));
        tally
    });
    tallies[0].all(Verdict::Unresolved).iter().for_each(|place| println!("Unresolved with source: {place}"));
    tallies.iter().flat_map(|tally| tally.all(Verdict::Missed)).for_each(|place| println!("Missed: {place}"));
    tallies.iter().for_each(|tally| assert_none(tally, Verdict::Wrong));
    let known: usize = cases.iter().map(laws::assert_evaluation_agrees).sum();
    println!("{known} values evaluated in full, each as Terraform does");
    cases.iter().for_each(laws::assert_less_source_only_blurs);
}

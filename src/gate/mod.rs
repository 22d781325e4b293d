//! Decides whether the plans of a run may pass: by their findings, by the actions in them, or by queries of their JSON reports.
//!
//! Take `--fail-on grant`, and a `.tfplan-explain.toml` with `fail-on = ["delete"]` and a waiver for `module.cache`.
//! `condition` lists what trips each gate. `waivers` sets aside what is destroyed in that module, with the reason. Nothing
//! sets aside a grant, since that gate is a flag. A gate that cannot judge trips and says why (`blind_spots`).
//! `rules_file` reads the file, and `rules_edit` lists how it differs from the base's.
//!
//! To add a gate, add a variant to `Condition`, and name the kind of finding that trips it in `finding_kind`. A
//! `not_checked` finding trips it too if it says that this kind could not be ruled out. List it in `why_not_asked`, so
//! that it cannot pass with `--no-explain`. A gate on the plan's own actions goes in `is_met_by` instead.

mod blind_spots;
mod condition;
mod culprit;
mod limits;
mod query;
mod rules_edit;
mod rules_file;
mod waivers;

pub use condition::Condition;
pub use query::Query;
pub use rules_edit::differences;
pub use rules_file::{RulesFile, RulesOfStack};

use std::cell::LazyCell;

use chrono::NaiveDate;
use regex::bytes::Regex;

use crate::base::text::counted;
use crate::redact::sentence::Sentence;
use crate::redact::{Label, without_matches};
use crate::report::rules::RulesEdit;
use crate::report::{GateResults, Report, Trip, words};
use culprit::GateCulprit;
use rules_file::WaivedCheck;
use waivers::WaiverUse;

/// The gates of the command line. A pull request cannot edit these, and no waiver applies to them.
#[derive(Clone, Copy)]
pub struct GateFlags<'a> {
    pub fail_on: &'a [Condition],
    pub fail_if: &'a [Query],
}

/// What the rules files of a run come to.
#[derive(Default)]
pub struct RunRules {
    /// Some file has `fail-on = ["drift"]`.
    pub gates_drift: bool,
    /// One for each report.
    pub stacks: Vec<RulesOfStack>,
    /// Those of the flags, of the files and of the base's files.
    pub masks: Vec<Regex>,
    pub edit: Option<RulesEdit>,
    pub notices: Vec<Sentence>,
    /// The rules of some stack were compared with no base.
    pub lacks_base: bool,
    /// A file of the run or of the base has the gate `changed-rules`. So it holds for the change that removes it, too.
    pub forbids_edits: bool,
    /// The change itself adds a mask.
    pub has_new_mask: bool,
    /// The change itself has chosen the base whose source it is compared with.
    pub has_new_base: bool,
}

/// One gate or rule, with what trips it in one plan.
struct Judgement<'a> {
    name: String,
    message: Option<&'a str>,
    culprits: Vec<GateCulprit>,
}

/// Queries see only what a report lists, so `--only` must not have narrowed these yet.
pub fn check(reports: &[Report], flags: GateFlags, rules: &RunRules, today: NaiveDate) -> GateResults {
    let label = |text: &str| without_matches(text, &rules.masks);
    let mut results = GateResults {
        alert: rules.edit.as_ref().map(words::rules_alert),
        trips: Vec::from_iter(changed_rules(flags, rules)),
        notices: rules.notices.clone(),
        ..GateResults::default()
    };
    let mut waivers = WaiverUse::new(today, &rules.masks, flags.fail_on);
    let no_file = RulesFile::default();
    for (report, stack) in reports.iter().zip(&rules.stacks) {
        let file = stack.file.as_deref().unwrap_or(&no_file);
        let trip = |judgement: Judgement| Trip {
            prefix: report.prefix(),
            gate: label(&judgement.name),
            message: judgement.message.map(label),
            culprits: judgement.culprits.into_iter().map(|culprit| culprit.text).collect(),
        };
        let (of_flags, of_file) = (by_flags(report, flags, rules), by_file(report, file, flags));
        if report.errored && !(of_flags.is_empty() && of_file.is_empty()) {
            let reason = report
                .missing
                .as_ref()
                .map_or("planning failed, so its changes are partial", |it| words::gone(it.kind));
            results.trips.push(trip(Judgement::of(
                "an errored plan passes no gate".into(),
                vec![GateCulprit::unchecked(reason)],
            )));
        }
        results.trips.extend(of_flags.into_iter().map(trip));
        waivers.meet(stack);
        for (check, mut judgement) in of_file {
            if let Some(check) = check {
                results.waived.extend(waivers.set_aside(report, stack, &check, &mut judgement.culprits));
            }
            results.trips.push(trip(judgement));
        }
        let has_queries = !flags.fail_if.is_empty() || !file.fail_if.is_empty();
        if has_queries && let count @ 1.. = blind_spots::unpreviewed(report).count() {
            let values = counted(count, "unknown value");
            let text = format!("--fail-if sees no preview of {values} without source and templates. Pass --source.");
            results.notices.push(Sentence::of(report.prefix() + &text));
        }
    }
    results.trips.retain(|trip| !trip.culprits.is_empty());
    results.notices.extend(waivers.notices());
    results
}

impl Judgement<'_> {
    fn of(name: String, culprits: Vec<GateCulprit>) -> Self {
        Judgement { name, message: None, culprits }
    }
}

/// A pull request could blind these gates through the file, with a mask or with a base of its own choice.
fn by_flags<'a>(report: &Report, flags: GateFlags, rules: &RunRules) -> Vec<Judgement<'a>> {
    const NEW_MASK: &str = "it cannot be checked, since this change adds a mask and part of the plan is masked. \
                            Add the mask in a change of its own, or pass it with --mask";
    const NEW_BASE: &str = "it cannot be checked against a base that this change itself names. Pass --base";
    let is_blinded = LazyCell::new(|| rules.has_new_mask && blind_spots::has_mask(report));
    let of_condition = |condition: &Condition| {
        let mut culprits = condition.culprits(report);
        culprits.extend((condition.reads_text() && *is_blinded).then(|| GateCulprit::unchecked(NEW_MASK)));
        let has_own_base = *condition == Condition::Outside && rules.has_new_base && !report.is_empty();
        culprits.extend(has_own_base.then(|| GateCulprit::unchecked(NEW_BASE)));
        Judgement::of(format!("--fail-on {}", condition.name()), culprits)
    };
    let of_query = |query: &Query| {
        let mut culprits = query.culprits(report);
        culprits.extend(is_blinded.then(|| GateCulprit::unchecked(NEW_MASK)));
        Judgement::of(format!("--fail-if {query}"), culprits)
    };
    flags.fail_on.iter().map(of_condition).chain(flags.fail_if.iter().map(of_query)).collect()
}

/// Each with the name by which a waiver may refer to it. A gate that is also a flag counts as that.
fn by_file<'a>(report: &Report, file: &'a RulesFile, flags: GateFlags) -> Vec<(Option<WaivedCheck>, Judgement<'a>)> {
    // Without an explanation, a query would see no previews and few findings.
    let if_explained = |culprits: &dyn Fn() -> Vec<GateCulprit>| match report.explained || report.is_empty() {
        true => culprits(),
        false => vec![GateCulprit::unchecked(condition::NOT_EXPLAINED)],
    };
    let mut all = Vec::new();
    for (at, condition) in file.fail_on.iter().enumerate() {
        if !flags.fail_on.contains(condition) && !file.fail_on[..at].contains(condition) {
            let check = WaivedCheck::Gate(*condition);
            let judgement = Judgement::of(check.to_string(), condition.culprits(report));
            all.push((Some(check), judgement));
        }
    }
    for query in file.fail_if.iter().filter(|query| !flags.fail_if.contains(query)) {
        all.push((None, Judgement::of(format!("fail-if {query}"), if_explained(&|| query.culprits(report)))));
    }
    for rule in &file.rules {
        let check = WaivedCheck::Rule(rule.name.clone());
        let culprits = if_explained(&|| rule.query.culprits_of_rule(report));
        let judgement = Judgement { name: check.to_string(), message: Some(&rule.message), culprits };
        all.push((Some(check), judgement));
    }
    all
}

fn changed_rules(flags: GateFlags, rules: &RunRules) -> Option<Trip> {
    let gate = match flags.fail_on.contains(&Condition::ChangedRules) {
        true => "--fail-on changed-rules",
        false => rules.forbids_edits.then_some("fail-on changed-rules")?,
    };
    let culprit = match &rules.edit {
        Some(edit) => words::changed_rules(edit).headline.to_string(),
        None => rules.lacks_base.then_some("it cannot be checked without a --base to compare with")?.into(),
    };
    Some(Trip { prefix: String::new(), gate: Label::fixed(gate), message: None, culprits: vec![culprit] })
}

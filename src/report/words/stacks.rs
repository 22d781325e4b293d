//! What one stack means for the others.

use std::collections::BTreeSet;

use super::blocked::{all_blocked, unknown_provider};
use super::explanation::Explanation;
use super::verdict::verdict;
use crate::explain::stacks::{Certainty, Gone, NextAction, NextStep, StaleInput};
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::{Finding, Observation, Report, Run, StackRow};

const NAMED: usize = 5;

pub fn headline(run: &Run) -> String {
    let stacks = if run.is_several() { format!("{} stacks: ", run.reports.len()) } else { String::new() };
    stacks + &verdict(&run.reports.iter().collect::<Vec<_>>())
}

pub fn names(row: &StackRow) -> Sentence {
    // The explanations of a stack with news name all the others.
    let named = if row.report.has_news() { 1 } else { NAMED };
    Sentence::first_of(named, row.reports().map(|report| Sentence::of_code(report.name())))
}

/// What follows for a stack from the others, and for the others from it.
pub fn then(run: &Run, report: &Report) -> Vec<Sentence> {
    let (stand_ins, changes): (Vec<_>, Vec<_>) = report.stale_inputs.iter().partition(|input| input.is_stand_in());
    let mut all = Vec::new();
    if !stand_ins.is_empty() {
        all.push(
            Sentence::default().strong(format!("{}:", planned_on(&stand_ins))).words(" do not apply this saved plan"),
        );
    }
    let (sure, possible): (Vec<_>, Vec<_>) = changes.into_iter().partition(|it| it.certainty > Certainty::Possible);
    for inputs in [sure, possible].iter().filter(|inputs| !inputs.is_empty()) {
        let steps = NextStep::ranked(inputs.iter().flat_map(|input| &input.next_steps).collect());
        let told: BTreeSet<&Label> = steps.iter().map(|step| &step.address).collect();
        let reached = inputs.iter().flat_map(|input| &input.reaches).filter(|it| !told.contains(it));
        let reached = codes(reached.map(|it| &**it));
        let verb = if inputs.len() > 1 { "reach " } else { "reaches " };
        let reach = (!reached.is_empty()).then(|| Sentence::of(verb).then(reached));
        let does = Sentence::joined(next_steps(&steps, inputs.len() > 1, 3).into_iter().chain(reach), ", and ");
        let outputs = codes(inputs.iter().map(|input| &*input.output)).words(if does.is_empty() { "" } else { " " });
        all.push(once_applied(inputs).words(": ").then(outputs).then(does));
    }
    if !report.unplanned.is_empty() {
        all.push(Sentence::of("reads ").then(unplanned(&Vec::from_iter(&report.unplanned))));
    }
    let after = report.missing.as_ref().and_then(|missing| missing.after.as_ref());
    all.extend(after.map(|label| Sentence::of("waits for ").code(label)));

    let readers = run.readers(report);
    if !readers.is_empty() {
        let (outputs, stacks) = (readers.iter().map(|(_, it)| &*it.output), readers.iter().map(|(it, _)| it.name()));
        let is_sure = readers.iter().any(|(_, input)| input.certainty > Certainty::Possible);
        let verb = if is_sure { "changes " } else { "may change " };
        all.push(Sentence::of(verb).then(codes(outputs)).words(" for ").then(codes(stacks)));
    }
    if report.errored {
        let waits_for_it =
            |other: &&Report| other.missing.as_ref().and_then(|it| it.after.as_deref()) == Some(report.name());
        let skipped: Vec<_> = run.reports.iter().filter(waits_for_it).map(Report::name).collect();
        if !skipped.is_empty() {
            let verb = if skipped.len() > 1 { " were skipped" } else { " was skipped" };
            all.push(codes(skipped.into_iter()).words(verb));
        }
    }
    all
}

/// All that a reader must know of a stack before its diff. Like findings are told together.
pub fn alerts(row: &StackRow, findings: &[&Finding]) -> Vec<Explanation> {
    let report = row.report;
    let mut all = Vec::new();
    if !row.others.is_empty() && report.has_news() {
        let others = Sentence::joined(row.others.iter().map(|other| Sentence::of_code(other.name())), ", ");
        let headline = Sentence::of(format!("{} stacks have the same plan. This is that of ", row.others.len() + 1));
        let details = vec![Sentence::of("The others are ").then(others).words(".")];
        all.push(Explanation { details, ..headline.code(report.name()).words(".").into() });
    }
    let (mut stand_ins, mut changing, mut upstreams_unplanned) = (Vec::new(), Vec::new(), Vec::new());
    let (mut blocked, mut providers) = (Vec::new(), Vec::new());
    for finding in findings {
        match finding.observation {
            Observation::NoPlan => all.push(no_plan(report)),
            Observation::StaleInput(at) if report.stale_inputs[at].is_stand_in() => {
                stand_ins.push(&report.stale_inputs[at])
            }
            Observation::StaleInput(at) => changing.push(&report.stale_inputs[at]),
            Observation::UnplannedUpstream(at) => upstreams_unplanned.push(&report.unplanned[at]),
            Observation::Blocked(at) => blocked.push(&report.obstacles.blocked[at]),
            Observation::UnknownProvider(at) => {
                providers.push(unknown_provider(report, &report.obstacles.providers[at]))
            }
            _ => {}
        }
    }
    let details = |inputs: &[&StaleInput]| inputs.iter().map(|input| stale_input(input).words(".")).collect();
    if !stand_ins.is_empty() {
        let headline = Sentence::of("This stack ")
            .words(if is_sure(&stand_ins) { "is " } else { "" })
            .strong(planned_on(&stand_ins))
            .words(". Applying this saved plan applies them: plan again once ")
            .then(upstreams(&stand_ins))
            .words(".");
        all.push(Explanation { is_failure: true, details: details(&stand_ins), ..headline.into() });
    }
    if !changing.is_empty() {
        let headline =
            Sentence::of("This stack ").then(once_applied(&changing)).words(", in ways that this plan does not show.");
        all.push(Explanation { details: details(&changing), ..headline.into() });
    }
    if !upstreams_unplanned.is_empty() {
        all.push(
            Sentence::of("This stack may change too: it reads ")
                .then(unplanned(&upstreams_unplanned))
                .words(".")
                .into(),
        );
    }
    all.extend(all_blocked(report, &blocked));
    all.append(&mut providers);
    all
}

pub fn no_plan(report: &Report) -> Explanation {
    let Some(missing) = &report.missing else { return Explanation::default() };
    let after = missing.after.iter().map(|label| Sentence::of("It waits for ").code(label).words("."));
    let details = missing.reason.iter().map(Sentence::of_code).chain(after).collect();
    let headline = Sentence::of(format!("This stack is not reviewed: {}.", gone(missing.kind)));
    Explanation { is_failure: true, details, ..headline.into() }
}

pub fn gone(kind: Gone) -> &'static str {
    match kind {
        Gone::Failed => "planning failed, and the errors are in the output of the run",
        Gone::Skipped => "it was skipped, so what it would do is not known",
        Gone::Unreadable => "its plan cannot be read",
        Gone::NotFound => "the run report has it, and its plan was not found",
        Gone::Excluded => "it was excluded",
    }
}

/// `subnet_ids of network is expected to change, and reaches aws_db_instance.main through var.subnets`.
pub fn stale_input(input: &StaleInput) -> Sentence {
    let verb = match (input.is_stand_in(), input.certainty) {
        (true, Certainty::Possible) => " may be a stand-in",
        (true, _) => " is a stand-in",
        (false, Certainty::Certain) => " changes",
        (false, Certainty::Likely) => " is expected to change",
        (false, Certainty::Possible) => " may change",
    };
    let mut text = Sentence::of_code(&input.output).words(" of ").code(&input.upstream).words(verb);
    text = text.words(". Through ").then(codes(input.through.iter().map(|it| &**it))).words(" it ");
    let list = |verb: &str, all: Vec<String>| {
        let named = Sentence::first_of(NAMED, all.iter().map(Sentence::of_code));
        (!all.is_empty()).then(|| Sentence::of(verb).then(named))
    };
    let outputs = input.outputs.iter().map(|name| format!("output.{name}"));
    let parts = [
        list("reaches ", input.reaches.iter().map(ToString::to_string).collect()),
        list("may reach ", input.may_reach.iter().map(ToString::to_string).chain(outputs).collect()),
        (!input.fully_traced).then(|| Sentence::of("may reach what cannot be traced without the source")),
    ];
    let reach = Sentence::joined(parts.into_iter().flatten(), ", and ");
    text = if reach.is_empty() { text.words("may reach any resource") } else { text.then(reach) };
    let steps = next_steps(&Vec::from_iter(&input.next_steps), false, NAMED);
    if steps.is_empty() { text } else { text.words(". That ").then(Sentence::joined(steps, ", and ")) }
}

/// `will replace a, b` and `may destroy instances of c`, for steps that are ranked.
fn next_steps(steps: &[&NextStep], is_plural: bool, named: usize) -> Vec<Sentence> {
    let phrase = |alike: &[&NextStep]| {
        let hedge = match alike[0].certainty {
            Certainty::Certain => "will",
            Certainty::Likely if is_plural => "are expected to",
            Certainty::Likely => "is expected to",
            Certainty::Possible => "may",
        };
        let verb = match alike[0].action {
            NextAction::DestroyInstances => {
                Sentence::default().strong(format!("{hedge} destroy instances")).words(" of ")
            }
            NextAction::Replace => Sentence::default().strong(format!("{hedge} replace")).words(" "),
            NextAction::AddInstances => Sentence::of(format!("{hedge} add instances to ")),
        };
        verb.then(Sentence::first_of(named, alike.iter().map(|step| Sentence::of_code(&step.address))))
    };
    steps.chunk_by(|a, b| (a.action, a.certainty) == (b.action, b.certainty)).map(phrase).collect()
}

/// The note beside a value.
pub fn stand_in(input: &StaleInput) -> String {
    let hedge = if input.certainty == Certainty::Possible { "perhaps a " } else { "" };
    let kind = if input.is_default { "default" } else { "mock" };
    format!("{hedge}{kind} for {} of {}", input.output, input.upstream)
}

fn is_sure(inputs: &[&StaleInput]) -> bool {
    inputs.iter().any(|input| input.certainty > Certainty::Possible)
}

fn planned_on(stand_ins: &[&StaleInput]) -> String {
    let kind = if stand_ins.iter().all(|input| input.is_default) { "defaults" } else { "mocks" };
    format!("{}planned on {kind}", if is_sure(stand_ins) { "" } else { "may be " })
}

fn once_applied(inputs: &[&StaleInput]) -> Sentence {
    let verb = match inputs.iter().map(|input| input.certainty).max() {
        Some(Certainty::Certain) => "will change",
        Some(Certainty::Likely) => "is expected to change",
        _ => "may change",
    };
    Sentence::default().strong(verb).words(" once ").then(upstreams(inputs))
}

fn upstreams(inputs: &[&StaleInput]) -> Sentence {
    let is_one = inputs.iter().all(|input| input.upstream == inputs[0].upstream);
    codes(inputs.iter().map(|input| &*input.upstream)).words(if is_one { " is applied" } else { " are applied" })
}

fn unplanned(stacks: &[&Label]) -> Sentence {
    let verb = if stacks.len() > 1 { "have" } else { "has" };
    codes(stacks.iter().map(|label| &***label)).words(format!(", which {verb} no whole plan"))
}

/// The first few of them, each once.
fn codes<'t>(names: impl Iterator<Item = &'t str>) -> Sentence {
    Sentence::list(names.collect::<BTreeSet<_>>().into_iter().map(Sentence::of_code))
}

//! Finds the stale inputs of one stack, and what they do to its own outputs.
//!
//! Each output that the stack has read with another value than it will have gets two trials. The first has the new
//! value with its holes, and whatever differs *may* be reached. The second has made-up values in those holes, and
//! whatever differs for certain *is* reached.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::exports::{Export, Exports, compare, with_samples};
use super::limits::MAX_TRIED_PER_INPUT;
use super::link::{Channel, Links, StackLink, Swap};
use super::model::{Certainty, NextStep, StaleInput, StaleKind};
use super::next_steps::{Measured, NextStepFinder};
use super::stack::Stack;
use super::stand_in_paths;
use super::swaps::SwappedInputs;
use super::trial_rules::{StackRules, subjects};
use crate::base::compare::{Fingerprint, Formulas, Verdict};
use crate::base::threads;
use crate::base::value::Value;
use crate::eval::trial::{self, Subject, TrialOverrides, TrialResult};
use crate::eval::{Context, search};
use crate::explain::forecast::Prospect;
use crate::input::plan::{Owner, Plan};
use crate::redact::{Label, Secrets};

/// An output that a link has read with another value than it will have.
struct StaleOutput<'a> {
    kind: StaleKind,
    certainty: Certainty,
    new: Prospect,
    /// Names the output, and has its value for the first trial.
    swap: Swap<'a>,
}

impl<'a> StaleOutput<'a> {
    /// The swap for its second trial.
    fn sample(&self, links: &Links) -> Swap<'a> {
        let is_open = self.kind == StaleKind::StandIn || self.certainty == Certainty::Possible;
        let new = if is_open { &self.swap.value } else { &self.new.sampled };
        Swap { value: with_samples(new, links.all[self.swap.link].seen.field(self.swap.output)), ..self.swap }
    }
}

struct DownstreamStack<'a> {
    stack: &'a Stack<'a>,
    context: Context<'a>,
    plan: &'a Plan,
    links: &'a Links,
    secrets: &'a Secrets,
    subjects: Vec<Subject>,
    /// The trial that overrides nothing.
    planned: TrialResult<Value, ()>,
    /// Some source is missing, so an input may reach more than trials show.
    is_blind: bool,
}

/// The stack's stale inputs, and its exports once it is planned again. `own` is what its present plan does to them,
/// and `exports` is what is known so far of those of each stack.
pub fn find(
    stack: &Stack,
    links: &Links,
    own: &Exports,
    exports: &[Exports],
    secrets: &Secrets,
) -> (Vec<StaleInput>, Exports) {
    let Some(context) = stack.context else { return (Vec::new(), own.clone()) };
    let plan = context.inventory.plan;
    let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
    let all = Vec::from_iter(links.all.iter().enumerate().flat_map(|(at, link)| stale_outputs(at, link, exports)));
    let swaps = Vec::from_iter(all.iter().map(|output| output.swap.clone()));
    for (output, swapped) in all.into_iter().zip(SwappedInputs::of_each(stack, plan, links, &swaps)) {
        if !swapped.is_empty() && (swapped.plan_confirms || !mock_is_in_doubt(links, &output, &swapped)) {
            outputs.push(output);
            inputs.push(swapped);
        }
    }
    if outputs.is_empty() {
        return (Vec::new(), own.clone());
    }
    let subjects = subjects(context);
    let planned =
        trial::run(context, StackRules { plan, makes_samples: false }, &TrialOverrides::default(), None, &subjects);
    let mut formulas = Formulas::default();
    let is_blind = !stack.trusts_source && planned.measurements.iter().any(|value| formulas.of(value).is_blind);
    let downstream = DownstreamStack { stack, context, plan, links, secrets, subjects, planned, is_blind };

    // One output may come in through several links.
    let mut found: BTreeMap<(StaleKind, Label, Label), StaleInput> = BTreeMap::new();
    let mut reaching = Vec::new();
    let all = outputs.iter().zip(inputs).zip(downstream.candidates(&outputs));
    let (untried, tried): (Vec<_>, Vec<_>) = all.partition(|((_, inputs), _)| inputs.is_past_limit);
    let samples = Vec::from_iter(tried.iter().map(|((output, _), _)| output.sample(links)));
    let trials = Vec::from_iter(tried.into_iter().zip(SwappedInputs::of_each(stack, plan, links, &samples)));
    // Each trial may have to read all the outputs.
    let mut results =
        threads::each_if_long(outputs.len().pow(2), trials, |(((output, inputs), positions), sampled)| {
            Some((output, downstream.stale_input(output, &inputs, sampled.overrides, &positions)?))
        });
    if !untried.is_empty() {
        let is_reached = downstream.reached_together(untried.iter().map(|((output, _), _)| *output));
        results.extend(untried.into_iter().map(|((output, inputs), mut positions)| {
            positions.retain(|at| is_reached[*at]);
            Some((output, downstream.possible_input(output, &inputs, &positions)?))
        }));
    }
    for (output, mut stale) in results.into_iter().flatten() {
        let key = (stale.kind, stale.upstream.clone(), stale.output.clone());
        if let Some(earlier) = found.remove(&key) {
            stale = combined(earlier, stale);
        }
        found.insert(key, stale);
        reaching.push(output);
    }
    (found.into_values().collect(), downstream.exports(own, &reaching))
}

/// The stand-ins of the link at position `at`, and the outputs that it has read and that change.
fn stale_outputs<'a>(at: usize, link: &'a StackLink, exports: &'a [Exports]) -> Vec<StaleOutput<'a>> {
    let exports = link.upstream.map(|upstream| &exports[upstream]);
    let at_most = if link.is_sure { Certainty::Certain } else { Certainty::Possible };
    let mut found = Vec::new();
    for (output, _) in link.stand_ins.entries() {
        let export = exports.and_then(|all| all.get(output));
        // A remote state's default is the real value, unless the other plan adds that output.
        if matches!(link.channel, Channel::Dependency { .. }) || export.is_some_and(|it| it.change().is_some()) {
            let unknown = || Prospect::of(&Fingerprint::of(&(&link.label, output)).hole());
            let value = holes_for_stand_ins(
                link.seen.field(output),
                link.unmerged.field(output),
                &Fingerprint::of(output).hole(),
            );
            let (new, swap) = (export.map_or_else(unknown, |it| it.new.clone()), Swap { link: at, output, value });
            found.push(StaleOutput { kind: StaleKind::StandIn, certainty: at_most, new, swap });
        }
    }
    for (output, export) in exports.into_iter().flatten() {
        let is_read = match link.channel {
            Channel::Object { .. } => link.seen.get(output).is_some(),
            _ => export.attribute.is_none() && link.stand_ins.get(output).is_none(),
        };
        if is_read && let Some(certainty) = export.change() {
            let (new, swap) = (export.new.clone(), Swap { link: at, output, value: export.new.sure.clone() });
            found.push(StaleOutput { kind: StaleKind::Changes, certainty: certainty.min(at_most), new, swap });
        }
    }
    found
}

/// `seen`, with `hole` for each part that `real` lacks.
fn holes_for_stand_ins(seen: &Value, real: &Value, hole: &Value) -> Value {
    match (seen.unmarked(), real.unmarked()) {
        (Value::Object(entries), real @ Value::Object(_)) => Value::object(
            entries.iter().map(|(key, part)| (key.clone(), holes_for_stand_ins(part, real.field(key), hole))),
        ),
        (_, Value::Null(_)) => hole.clone(),
        _ => seen.clone(),
    }
}

/// Whether the stack may have been planned with the real output, and not with its mock. Without a plan of the other
/// stack, only the planned variables tell.
fn mock_is_in_doubt(links: &Links, output: &StaleOutput, inputs: &SwappedInputs) -> bool {
    let is_mock = output.kind == StaleKind::StandIn && inputs.overrides.reads.is_empty();
    is_mock && (inputs.plan_contradicts || !links.all[output.swap.link].is_sure && !inputs.plan_confirms)
}

fn combined(mut one: StaleInput, other: StaleInput) -> StaleInput {
    one.certainty = one.certainty.max(other.certainty);
    one.fully_traced &= other.fully_traced;
    one.places.extend(other.places);
    one.next_steps = NextStep::ranked(one.next_steps.into_iter().chain(other.next_steps).collect());
    let lists = [&mut one.through, &mut one.reaches, &mut one.may_reach, &mut one.outputs];
    for (list, more) in lists.into_iter().zip([other.through, other.reaches, other.may_reach, other.outputs]) {
        list.extend(more);
        list.sort();
        list.dedup();
    }
    one.may_reach.retain(|address| one.reaches.binary_search(address).is_err());
    one
}

impl DownstreamStack<'_> {
    fn swapped(&self, swaps: &[Swap]) -> SwappedInputs {
        SwappedInputs::new(self.stack, self.plan, self.links, swaps)
    }

    /// One trial of the subjects at these positions.
    fn run(&self, overrides: &TrialOverrides, makes_samples: bool, positions: &[usize]) -> Vec<Value> {
        let (rules, subjects) =
            (StackRules { plan: self.plan, makes_samples }, positions.iter().map(|at| &self.subjects[*at]));
        trial::run(self.context, rules, overrides, Some(&self.planned.baseline), subjects).measurements
    }

    /// For each output, the positions of the subjects to evaluate in its trials. With many of both, a search narrows
    /// them down, since evaluating the whole stack for each would take quadratic time.
    fn candidates(&self, outputs: &[StaleOutput]) -> Vec<Vec<usize>> {
        // Where the names of inputs are not known, two swaps together may override fewer variables than one alone.
        if outputs.len().min(self.subjects.len()) <= search::FEW_SWITCHES && outputs.len() <= MAX_TRIED_PER_INPUT
            || self.links.unit.as_ref().is_some_and(|it| !it.inputs.unread.is_empty())
        {
            return vec![Vec::from_iter(0..self.subjects.len()); outputs.len()];
        }
        let hashes = |values: &[Value]| {
            let mut formulas = Formulas::default();
            Vec::from_iter(values.iter().map(|value| formulas.of(value).hash))
        };
        let trial = |flipped: &[usize], asked: &[usize]| {
            let swaps = Vec::from_iter(flipped.iter().map(|at| outputs[*at].swap.with_hole()));
            hashes(&self.run(&self.swapped(&swaps).overrides, false, asked))
        };
        let (every_output, expected) = (Vec::from_iter(0..outputs.len()), hashes(&self.planned.measurements));
        let mut candidates = vec![Vec::new(); outputs.len()];
        for (subject, suspects) in search::suspects(&every_output, &expected, trial).into_iter().enumerate() {
            suspects.into_iter().for_each(|output| candidates[output].push(subject));
        }
        candidates
    }

    /// What an output reaches among the subjects at `positions`. None if it is shown to reach nothing. `inputs` are for
    /// its first trial, and `overrides` for its second.
    fn stale_input(
        &self,
        output: &StaleOutput,
        inputs: &SwappedInputs,
        mut overrides: TrialOverrides,
        positions: &[usize],
    ) -> Option<StaleInput> {
        let (was, mut formulas) = (&self.planned.measurements, Formulas::default());
        let mut reached = Vec::from_iter(positions.iter().copied().zip(self.run(&inputs.overrides, false, positions)));
        reached.retain(|(at, now)| !formulas.read_alike(&was[*at], now));
        if reached.is_empty() && !self.may_reach_unseen(inputs) {
            return None;
        }

        let is_stand_in = output.kind == StaleKind::StandIn;
        // A variable still has a hole if the way from the output to it cannot be evaluated, as through `run_cmd()`.
        let is_followed = !overrides.variables.values().any(Value::has_hole) && !inputs.plan_contradicts;
        for (name, value) in &mut overrides.variables {
            *value = with_samples(value, self.plan.variables.field(name));
        }
        let sampled = self.run(&overrides, true, &Vec::from_iter(reached.iter().map(|(at, _)| *at)));

        let mut stale = self.reaching_nothing(output, inputs);
        let (mut any_differs, mut steps, mut finder) = (false, Vec::new(), NextStepFinder::default());
        for ((at, now), sampled) in reached.into_iter().zip(sampled) {
            let subject = &self.subjects[at];
            let values = Measured { planned: &was[at], new: &now, sampled: &sampled };
            // The real value may well be the one that the object had before the stand-in.
            let step = if is_stand_in { None } else { finder.find(self.plan, subject, &values) };
            let differs = compare(&sampled, &was[at]) == Verdict::Different || matches!(step, Some((_, true)));
            any_differs |= differs;
            let list = match subject {
                Subject::Output(_) => &mut stale.outputs,
                Subject::Provider(_) => &mut stale.may_reach,
                _ if differs => &mut stale.reaches,
                _ => &mut stale.may_reach,
            };
            let address = self.label(self.address(subject));
            list.push(address.clone());
            if let Some((action, is_certain)) = step {
                let certainty = if is_certain { Certainty::Certain } else { Certainty::Possible };
                steps.push(NextStep { action, certainty, address });
            }
            if is_stand_in && let Some(owner) = subject.owner() {
                let paths = stand_in_paths::find(self.plan, owner, &was[at], &now);
                stale.places.extend(paths.into_iter().map(|path| (owner, self.secrets.path(&path.into()))));
            }
        }
        let is_shown =
            if is_stand_in { !mock_is_in_doubt(self.links, output, inputs) } else { any_differs && is_followed };
        if !is_shown {
            stale.certainty = Certainty::Possible;
        }
        steps.iter_mut().for_each(|step| step.certainty = step.certainty.min(stale.certainty));
        stale.next_steps = NextStep::ranked(steps);
        Some(stale)
    }

    /// For each subject, whether any value of these outputs could alter it.
    fn reached_together<'o>(&self, outputs: impl Iterator<Item = &'o StaleOutput<'o>>) -> Vec<bool> {
        let swaps = Vec::from_iter(outputs.map(|output| output.swap.with_hole()));
        let now = self.run(&self.swapped(&swaps).overrides, false, &Vec::from_iter(0..self.subjects.len()));
        let mut formulas = Formulas::default();
        self.planned.measurements.iter().zip(&now).map(|(was, now)| !formulas.read_alike(was, now)).collect()
    }

    /// For an output that gets no trials of its own, and may reach the subjects at `positions`.
    fn possible_input(&self, output: &StaleOutput, inputs: &SwappedInputs, positions: &[usize]) -> Option<StaleInput> {
        let mut stale = self.reaching_nothing(output, inputs);
        for subject in positions.iter().map(|at| &self.subjects[*at]) {
            let list = if let Subject::Output(_) = subject { &mut stale.outputs } else { &mut stale.may_reach };
            list.push(self.label(self.address(subject)));
        }
        stale.certainty = Certainty::Possible;
        (!positions.is_empty() || self.may_reach_unseen(inputs)).then_some(stale)
    }

    fn may_reach_unseen(&self, inputs: &SwappedInputs) -> bool {
        !inputs.altered_blocks.is_empty() || self.is_blind
    }

    fn reaching_nothing(&self, output: &StaleOutput, inputs: &SwappedInputs) -> StaleInput {
        let variables = inputs.overrides.variables.keys().map(|name| format!("var.{name}"));
        let reads = inputs.overrides.reads.keys().map(|at| self.plan.state[*at].instance.to_string());
        let mut through: Vec<Label> = variables.chain(reads).map(|name| self.label(name)).collect();
        through.sort();
        through.extend(inputs.altered_blocks.iter().copied().map(Label::fixed));
        let (reaches, may_reach, next_steps, outputs, places) = Default::default();
        StaleInput {
            upstream: self.links.all[output.swap.link].label.clone(),
            output: self.secrets.address(output.swap.output),
            kind: output.kind,
            certainty: output.certainty,
            is_default: !inputs.overrides.reads.is_empty(),
            through,
            reaches,
            may_reach,
            next_steps,
            outputs,
            fully_traced: !self.is_blind,
            places,
        }
    }

    fn address(&self, subject: &Subject) -> String {
        match subject {
            Subject::Change(id, ()) => self.plan.change(*id).instance.to_string(),
            Subject::State(at) => self.plan.state[*at].instance.to_string(),
            Subject::Output(at) => self.plan.outputs[*at].name.to_string(),
            Subject::Provider(block) => format!("provider.{}", block.name),
            Subject::ResourceKeys(instance) => instance.to_string(),
            Subject::CallKeys(path) | Subject::CallInputs(path) | Subject::CallSource(path) => {
                path.iter().map(ToString::to_string).collect::<Vec<_>>().join(".")
            }
        }
    }

    fn label(&self, address: String) -> Label {
        self.secrets.address(&address.into())
    }

    /// The stack's exports once it is planned again, with all the `stale` outputs at their new values.
    fn exports(&self, own: &Exports, stale: &[&StaleOutput]) -> Exports {
        let mut exports = own.clone();
        if stale.is_empty() {
            return exports;
        }
        let [sure, sampled] = [false, true].map(|makes_samples| {
            let value = |output: &StaleOutput| match output.certainty {
                Certainty::Possible => output.swap.with_hole().value,
                _ if makes_samples => output.new.sampled.clone(),
                _ => output.new.sure.clone(),
            };
            let swaps = Vec::from_iter(stale.iter().map(|output| Swap { value: value(output), ..output.swap }));
            self.run(&self.swapped(&swaps).overrides, makes_samples, &Vec::from_iter(0..self.subjects.len()))
        });
        let owners = self.subjects.iter().enumerate().filter_map(|(at, subject)| Some((subject.owner()?, at)));
        let (positions, mut formulas) = (HashMap::<Owner, usize>::from_iter(owners), Formulas::default());
        for (name, export) in &mut exports {
            let owner = match &export.attribute {
                Some(attribute) => Some(Owner::Change(attribute.change)),
                None => self.plan.outputs.binary_search_by(|it| it.name.cmp(name)).ok().map(Owner::Output),
            };
            let Some(&at) = owner.and_then(|owner| positions.get(&owner)) else { continue };
            let [was, sure, sampled] = [&self.planned.measurements, &sure, &sampled]
                .map(|values| export.attribute.as_ref().map_or(&values[at], |it| values[at].field(&it.name)));
            let mut new = Prospect {
                sure: formulas.overlay(&export.new.sure, was, sure),
                sampled: formulas.overlay(&export.new.sampled, was, sampled),
                is_new: export.new.is_new && formulas.read_alike(was, sure),
            };
            // Without its source, any stale input may go into it.
            if !self.stack.trusts_source && formulas.of(was).is_blind {
                new.sure = Fingerprint::of(&at).hole();
            }
            export.new = Export::new(self.stack.name, &export.old, &new).new;
        }
        exports
    }
}

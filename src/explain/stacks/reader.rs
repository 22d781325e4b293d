//! Finds the stale inputs of one stack, and what they do to its own outputs.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::Stack;
use super::exports::{Export, Exports, compare, otherwise};
use super::inputs::{Feeder, Swap};
use super::links::{Channel, Links, StackLink};
use super::model::{Certainty, Needs, StaleInput, StaleKind};
use super::places;
use super::subjects::{self, StackSubject};
use super::trial::{self, OtherInputs, TrialResult};
use crate::base::address::Str;
use crate::base::compare::{Fingerprint, Formulas, Verdict};
use crate::base::value::Value;
use crate::eval::Context;
use crate::explain::forecast::Prospect;
use crate::input::plan::Owner;
use crate::redact::{Label, Secrets};

/// An output that a link has seen with another value than it will have, whether or not the stack uses it.
struct StaleOutput<'a> {
    link: usize,
    output: &'a Str,
    kind: StaleKind,
    certainty: Certainty,
    new: Prospect,
}

struct DownstreamStack<'a> {
    feeder: Feeder<'a>,
    context: Context<'a>,
    secrets: &'a Secrets,
    subjects: Vec<StackSubject<'a>>,
    planned: OnceCell<TrialResult>,
}

/// `own` is what the stack's own plan does to its outputs, and `exports` all that is known of each stack's so far.
pub fn read(
    stacks: &[Stack],
    at: usize,
    links: &Links,
    own: &Exports,
    exports: &[Exports],
    secrets: &Secrets,
) -> (Needs, Exports) {
    let stack = &stacks[at];
    let is_unplanned = |it: usize| stacks[it].context.is_none() && !stacks[it].is_excluded;
    let mut unplanned: Vec<Label> = links
        .all
        .iter()
        .filter(|link| link.upstream.is_some_and(is_unplanned))
        .map(|link| link.label.clone())
        .collect();
    unplanned.sort();
    unplanned.dedup();
    let mut needs = Needs { stale_inputs: Vec::new(), unplanned, problems: links.problems.clone() };
    let mut suspects: Vec<StaleOutput> =
        links.all.iter().enumerate().flat_map(|(at, it)| suspects(at, it, exports)).collect();
    let Some(context) = stack.context.filter(|_| !suspects.is_empty()) else { return (needs, own.clone()) };
    let feeder = Feeder { stack, plan: context.inventory.plan, links };
    let reader =
        DownstreamStack { feeder, context, secrets, subjects: subjects::all(context), planned: OnceCell::new() };
    suspects.retain(|suspect| reader.stale_input(suspect).map(|found| add(&mut needs.stale_inputs, found)).is_some());
    needs.stale_inputs.sort_by(|a, b| (a.kind, &a.upstream, &a.output).cmp(&(b.kind, &b.upstream, &b.output)));
    (needs, reader.exports(own, &suspects))
}

fn suspects<'a>(at: usize, link: &'a StackLink, exports: &'a [Exports]) -> Vec<StaleOutput<'a>> {
    let exports = link.upstream.map(|upstream| &exports[upstream]);
    let limit = if link.is_sure { Certainty::Certain } else { Certainty::Possible };
    let stand_ins = link.stand_ins.entries().iter().filter_map(|(output, _)| {
        let export = exports.and_then(|all| all.get(output));
        // A default for an output that does not come is the real value.
        let comes = export.is_some_and(|it| it.change().is_some()) || matches!(link.channel, Channel::Dependency(..));
        let hole = Fingerprint::of(&(&link.label, output)).hole();
        let new = export.map_or(Prospect::of(&hole), |it| it.new.clone());
        comes.then_some(StaleOutput { link: at, output, kind: StaleKind::StandIn, certainty: limit, new })
    });
    let is_read = |(output, export): &(&Str, &Export)| match link.channel {
        Channel::Object(..) => link.seen.get(output).is_some(),
        _ => export.attribute.is_none() && link.stand_ins.get(output).is_none(),
    };
    let real = exports.into_iter().flatten().filter(is_read);
    let changes = real.filter_map(|(output, export)| {
        let certainty = export.change()?.min(limit);
        Some(StaleOutput { link: at, output, kind: StaleKind::Changes, certainty, new: export.new.clone() })
    });
    stand_ins.chain(changes).collect()
}

/// One output may come in through several links.
fn add(all: &mut Vec<StaleInput>, found: StaleInput) {
    let is_same =
        |it: &&mut StaleInput| (&it.upstream, &it.output, it.kind) == (&found.upstream, &found.output, found.kind);
    let Some(known) = all.iter_mut().find(is_same) else { return all.push(found) };
    known.certainty = known.certainty.max(found.certainty);
    known.fully_traced &= found.fully_traced;
    known.places.extend(found.places);
    let lists = [&mut known.through, &mut known.reaches, &mut known.may_reach, &mut known.outputs];
    for (list, more) in lists.into_iter().zip([found.through, found.reaches, found.may_reach, found.outputs]) {
        list.extend(more);
        list.sort();
        list.dedup();
    }
    known.may_reach.retain(|address| !known.reaches.contains(address));
}

impl DownstreamStack<'_> {
    fn planned(&self) -> &TrialResult {
        self.planned.get_or_init(|| trial::run(self.context, &self.subjects, &OtherInputs::default(), None))
    }

    fn run(&self, supposed: &OtherInputs) -> Vec<Value> {
        trial::run(self.context, &self.subjects, supposed, Some(self.planned())).values
    }

    /// None if it reaches nothing.
    fn stale_input(&self, suspect: &StaleOutput) -> Option<StaleInput> {
        let link = &self.feeder.links.all[suspect.link];
        let (seen, is_stand_in) = (link.seen.field(suspect.output), suspect.kind == StaleKind::StandIn);
        let hole = Fingerprint::of(suspect.output).hole();
        let open = if is_stand_in {
            holes_for(seen, link.real.field(suspect.output), &hole)
        } else {
            suspect.new.sure.clone()
        };
        let fed = self.feeder.feed(&[(suspect.link, suspect.output, open.clone())]);
        let OtherInputs { variables, reads, altered_blocks, .. } = &fed.supposed;
        // Without a plan of the other stack, only the values tell that a mock was taken.
        let is_real = is_stand_in && reads.is_empty() && (fed.contradicted > 0 || !link.is_sure && fed.confirmed == 0);
        if variables.is_empty() && reads.is_empty() && altered_blocks.is_empty() || is_real && fed.confirmed == 0 {
            return None;
        }
        let (was, now) = (&self.planned().values, self.run(&fed.supposed));
        let mut formulas = Formulas::default();
        let reached: Vec<usize> = (0..was.len()).filter(|at| !formulas.read_alike(&was[*at], &now[*at])).collect();
        let is_blind = !self.feeder.stack.trusts_source && was.iter().any(|value| formulas.of(value).is_blind);
        if reached.is_empty() && altered_blocks.is_empty() && !is_blind {
            return None;
        }
        let is_expected = !is_stand_in && suspect.certainty > Certainty::Possible;
        let sample = otherwise(if is_expected { &suspect.new.sampled } else { &open }, seen);
        let sampled = self.feeder.feed(&[(suspect.link, suspect.output, sample)]).supposed;
        let is_followed = sampled.variables.values().all(|value| !value.has_hole()) && fed.contradicted == 0;
        let sampled = self.run(&self.feeder.sampled(sampled));

        let mut found = StaleInput { fully_traced: !is_blind, ..self.unreached(suspect, &fed.supposed) };
        let mut is_sure = false;
        for at in reached {
            let subject = &self.subjects[at];
            let differs = compare(&sampled[at], &was[at]) == Verdict::Different;
            is_sure |= differs;
            let list = match subject {
                StackSubject::Output(_) => &mut found.outputs,
                StackSubject::Provider(_) => &mut found.may_reach,
                _ if differs => &mut found.reaches,
                _ => &mut found.may_reach,
            };
            list.push(self.address(subject.address(self.context)));
            if let Some(owner) = subject.owner().filter(|_| is_stand_in) {
                let paths = places::altered(self.feeder.plan, owner, &was[at], &now[at]);
                found.places.extend(paths.into_iter().map(|path| (owner, self.secrets.path(&path.into()))));
            }
        }
        if is_real || !(is_stand_in || is_sure && is_followed) {
            found.certainty = Certainty::Possible;
        }
        Some(found)
    }

    fn unreached(&self, suspect: &StaleOutput, supposed: &OtherInputs) -> StaleInput {
        let variables = supposed.variables.keys().map(|name| format!("var.{name}"));
        let reads = supposed.reads.keys().map(|at| self.feeder.plan.state[*at].instance.to_string());
        let mut through: Vec<Label> = variables.chain(reads).map(|name| self.address(name)).collect();
        through.sort();
        through.extend(supposed.altered_blocks.iter().copied().map(Label::fixed));
        let (reaches, may_reach, outputs, places) = Default::default();
        StaleInput {
            upstream: self.feeder.links.all[suspect.link].label.clone(),
            output: self.secrets.address(suspect.output),
            kind: suspect.kind,
            certainty: suspect.certainty,
            is_default: !supposed.reads.is_empty(),
            through,
            reaches,
            may_reach,
            outputs,
            fully_traced: true,
            places,
        }
    }

    fn address(&self, address: String) -> Label {
        self.secrets.address(&address.into())
    }

    /// The stack's outputs once it is planned again, after all that it reads is applied.
    fn exports(&self, own: &Exports, stale: &[StaleOutput]) -> Exports {
        let mut exports = own.clone();
        if stale.is_empty() {
            return exports;
        }
        let run = |is_sampled: bool| {
            let swap = |it: &'_ StaleOutput<'_>| match it.certainty {
                Certainty::Possible => Fingerprint::of(&(it.link, it.output)).hole(),
                _ if is_sampled => it.new.sampled.clone(),
                _ => it.new.sure.clone(),
            };
            let swaps: Vec<Swap> = stale.iter().map(|it| (it.link, it.output, swap(it))).collect();
            self.run(&OtherInputs { is_sampled, ..self.feeder.feed(&swaps).supposed })
        };
        let (was, sure, sampled) = (&self.planned().values, run(false), run(true));
        let (stack, mut formulas) = (self.feeder.stack, Formulas::default());
        let owners = self.subjects.iter().enumerate().filter_map(|(at, subject)| Some((subject.owner()?, at)));
        let positions: HashMap<Owner, usize> = owners.collect();
        for (name, export) in &mut exports {
            let owner = match &export.attribute {
                Some((id, _)) => Some(Owner::Change(*id)),
                None => self.feeder.plan.outputs.binary_search_by(|it| it.name.cmp(name)).ok().map(Owner::Output),
            };
            let Some(&at) = owner.and_then(|owner| positions.get(&owner)) else { continue };
            let [was, sure, sampled] = [was, &sure, &sampled].map(|values| match &export.attribute {
                Some((_, attribute)) => values[at].field(attribute),
                None => &values[at],
            });
            let mut new = Prospect {
                sure: formulas.overlay(&export.new.sure, was, sure),
                sampled: formulas.overlay(&export.new.sampled, was, sampled),
                is_new: export.new.is_new && formulas.read_alike(was, sure),
            };
            if !stack.trusts_source && formulas.of(was).is_blind {
                new.sure = Fingerprint::of(&at).hole();
            }
            export.new = Export::new(stack.name, &export.old, &new).new;
        }
        exports
    }
}

/// `seen`, with `hole` for each value that `real` lacks.
fn holes_for(seen: &Value, real: &Value, hole: &Value) -> Value {
    match (seen.unmarked(), real.unmarked()) {
        (Value::Object(entries), real @ Value::Object(_)) => {
            Value::object(entries.iter().map(|(key, part)| (key.clone(), holes_for(part, real.field(key), hole))))
        }
        (_, Value::Null(_)) => hole.clone(),
        _ => seen.clone(),
    }
}

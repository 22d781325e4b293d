//! The part of `why` that leaves the plan: the stacks that a change waits for, and those that it goes on to.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::layout::{Layout, Role};
use crate::base::address::Step;
use crate::explain::stacks::StaleInput;
use crate::input::plan::Owner;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::{Fan, Flow, Report, Run, WhyAnswer, words};

/// A long chain stops moving to the right at this depth.
const MAX_DEPTH: usize = 16;

struct Crossing<'c, 'a, 's> {
    run: &'c Run<'c>,
    layout: &'c mut Layout<'a, 's>,
    /// Each stale input that was followed: the stack that has it, the one it comes from, the output, and the way in.
    seen: BTreeSet<(String, Label, Label, Vec<Label>)>,
}

pub fn sections(run: &Run, report: &Report, flow: &Flow, answer: &WhyAnswer, layout: &mut Layout) {
    let starts: Vec<(Owner, &[Step])> = match answer {
        WhyAnswer::Subjects(subjects) => subjects.iter().map(|subject| (subject.owner, &subject.path[..])).collect(),
        WhyAnswer::Reach { reach, .. } => reach.owners.iter().map(|owner| (*owner, &[][..])).collect(),
    };
    let asked = if matches!(answer, WhyAnswer::Subjects(_)) { &starts[..] } else { &[] };
    let stale: Vec<_> =
        report.stale_inputs.iter().filter(|it| asked.iter().any(|(owner, _)| goes_into(report, it, *owner))).collect();
    let mut crossing = Crossing { run, layout, seen: BTreeSet::new() };
    crossing.title("From other stacks:", !stale.is_empty());
    stale.iter().for_each(|input| crossing.up(report, input, 0));

    // What a stale input alters is no change in this plan, so no feed leads on from it.
    let mut outputs: BTreeSet<&str> = stale.iter().flat_map(|input| &input.outputs).map(|name| &**name).collect();
    let (mut pending, mut seen, mut followed) = (starts, HashSet::default(), HashSet::default());
    while let Some((owner, path)) = pending.pop() {
        match owner {
            Owner::Output(at) => drop(outputs.insert(&report.outputs[at].name)),
            Owner::Change(id) if seen.insert(id) => {
                let fans = flow.downstream(id, path);
                let new = fans.iter().filter(|fan| fan.bundle().is_none_or(|bundle| followed.insert(bundle)));
                pending.extend(new.flat_map(Fan::feeds).map(|feed| (feed.to, &[][..])))
            }
            _ => {}
        }
    }
    let readers: Vec<_> = run.readers(report).iter().filter(|(_, input)| outputs.contains(&*input.output)).collect();
    crossing.title("To other stacks:", !readers.is_empty());
    readers.iter().for_each(|(reader, input)| crossing.down(reader, input, 0));
}

fn goes_into(report: &Report, input: &StaleInput, owner: Owner) -> bool {
    let address = report.address(owner);
    let holds_it =
        |whole: &str| address.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']));
    match owner {
        Owner::Output(at) => input.outputs.contains(&report.outputs[at].name),
        _ => input.resources().any(|resource| holds_it(resource)),
    }
}

impl Crossing<'_, '_, '_> {
    fn title(&mut self, title: &str, is_needed: bool) {
        if is_needed {
            self.layout.blank();
            self.layout.prose(&[(Role::Strong, title)]);
        }
    }

    fn is_first_visit(&mut self, reader: &Report, input: &StaleInput) -> bool {
        self.seen.insert((reader.name().into(), input.upstream.clone(), input.output.clone(), input.through.clone()))
    }

    fn line(&mut self, depth: usize, text: &Sentence) {
        self.layout.sentence_line(&format!("{} └─ ", "    ".repeat(depth.min(MAX_DEPTH))), Role::Plain, text);
    }

    fn up(&mut self, reader: &Report, input: &StaleInput, depth: usize) {
        self.line(depth, &words::stale_input(input));
        let Some(upstream) = self.run.named(&input.upstream) else { return };
        if !self.is_first_visit(reader, input) {
            return;
        }
        let Some(owner) = upstream.outputs.iter().position(|it| it.name == input.output).map(Owner::Output) else {
            return;
        };
        let flow = Flow::new(upstream);
        let sources: BTreeSet<_> = flow
            .upstream(owner, &[])
            .iter()
            .flat_map(Fan::feeds)
            .map(|feed| &upstream.change(feed.from).address)
            .collect();
        let sources = Sentence::list(sources.into_iter().map(Sentence::of_code));
        let sources = (!sources.is_empty()).then(|| Sentence::of("made from ").then(sources));
        let edits = upstream.blame.as_ref().and_then(|blame| words::behind(blame, owner));
        for text in sources.into_iter().chain(edits) {
            self.line(depth + 1, &Sentence::of("in ").code(upstream.name()).words(": ").then(text));
        }
        upstream
            .stale_inputs
            .iter()
            .filter(|it| goes_into(upstream, it, owner))
            .for_each(|it| self.up(upstream, it, depth + 1));
    }

    fn down(&mut self, reader: &Report, input: &StaleInput, depth: usize) {
        self.line(depth, &Sentence::of("in ").code(reader.name()).words(": ").then(words::stale_input(input)));
        if self.is_first_visit(reader, input) {
            let next = self.run.readers(reader).iter().filter(|(_, next)| input.outputs.contains(&next.output));
            next.for_each(|(reader, next)| self.down(reader, next, depth + 1));
        }
    }
}

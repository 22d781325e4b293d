//! A report as that of one stack among others.

use super::model::Report;
use crate::base::address::Step;
use crate::explain::stacks::{Gone, Missing, StaleInput};
use crate::input::plan::Owner;
use crate::redact::{Label, Redacted};

impl Report {
    pub fn without_plan(label: Option<Label>, missing: Missing<Label>, explained: bool) -> Report {
        let errored = missing.kind != Gone::Excluded;
        Report { label, errored, complete: Some(!errored), missing: Some(missing), explained, ..Report::default() }
    }

    pub fn add_needs(&mut self, stale_inputs: Vec<StaleInput>, unplanned: Vec<Label>) {
        for (at, input) in stale_inputs.iter().enumerate() {
            for (owner, path) in &input.places {
                let planned = match *owner {
                    Owner::Change(id) => &self.changes[id.0].after,
                    Owner::Output(index) => &self.outputs[index].after,
                    _ => continue,
                };
                let inputs = self.stand_ins.entry(address(nearest(planned, path))).or_default();
                inputs.extend((!inputs.contains(&at)).then_some(at));
            }
        }
        (self.stale_inputs, self.unplanned) = (stale_inputs, unplanned);
    }

    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(".")
    }

    /// Whether planning it again, once the stacks that it reads are applied, may give another plan.
    pub fn is_stale(&self) -> bool {
        !self.stale_inputs.is_empty() || !self.unplanned.is_empty()
    }

    /// The stand-ins that go into this very part of a change or an output.
    pub fn stand_ins_in(&self, value: &Redacted) -> impl Iterator<Item = &StaleInput> {
        self.stand_ins.get(&address(value)).into_iter().flatten().map(|at| &self.stale_inputs[*at])
    }

    /// Whether one goes into any part of it.
    pub fn holds_stand_in(&self, value: &Redacted) -> bool {
        let mut parts = value.items().iter().chain(value.entries().iter().map(|(_, part)| part));
        !self.stand_ins.is_empty()
            && (self.stand_ins.contains_key(&address(value)) || parts.any(|it| self.holds_stand_in(it)))
    }
}

fn address(value: &Redacted) -> usize {
    std::ptr::from_ref(value).addr()
}

/// The part at `path`, or the secret or unknown value that holds it.
fn nearest<'v>(value: &'v Redacted, path: &[Step]) -> &'v Redacted {
    let part = path.first().and_then(|step| match step {
        Step::Index(index) => value.items().get(*index),
        Step::Key(key) => value.entries().iter().find(|(own, _)| **own == **key).map(|(_, part)| part),
    });
    part.map_or(value, |part| nearest(part, &path[1..]))
}

//! Collects what the rules find, for the report of each stack that it concerns.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::model::{
    FailureReason, Harm, NamedObject, Outcomes, SideEffect, SideEffectReason, StepFailure, UnmanagedLoss,
};
use super::undone;
use crate::base::providers::StoredData;
use crate::base::providers::deletes::is_left_by_destroy;
use crate::base::value::{ChangeId, Location};
use crate::explain::objects::{ObjectKey, RunObject, RunObjects};
use crate::input::plan::Action;
use crate::redact::{Label, Secrets};

pub struct Predictions<'a> {
    pub secrets: &'a Secrets,
    failures: BTreeMap<ObjectKey, StepFailure>,
    /// By the victim.
    harmed: BTreeMap<ObjectKey, Harmed<'a>>,
    outcomes: Vec<Outcomes>,
}

#[derive(Clone, Copy)]
pub struct Harmed<'a> {
    pub victim: RunObject<'a>,
    pub cause: RunObject<'a>,
    pub harm: Harm,
    pub reason: SideEffectReason,
    pub certain: bool,
}

impl<'a> Predictions<'a> {
    pub fn new(stacks: usize, secrets: &'a Secrets) -> Self {
        let outcomes = std::iter::repeat_with(Outcomes::default).take(stacks).collect();
        Predictions { secrets, failures: BTreeMap::new(), harmed: BTreeMap::new(), outcomes }
    }

    /// A step fails once, so the first reason stands unless a later one is surer.
    pub fn fail(&mut self, step: RunObject, certain: bool, reason: FailureReason) {
        if self.failures.get(&step.key()).is_none_or(|known| certain && !known.certain) {
            let location = match &reason {
                FailureReason::InvalidValue(value) if value.location.is_some() => value.location.clone(),
                _ => self.location(step),
            };
            let failure = StepFailure { change: step.id, reason, certain, location, left_undone: None };
            self.failures.insert(step.key(), failure);
        }
    }

    /// Whether this is news: an object is harmed once, so the first cause stands unless a later one is surer or worse.
    pub fn harm(&mut self, harmed: Harmed<'a>) -> bool {
        let rank = |one: &Harmed| (one.certain, one.harm == Harm::Deleted);
        let is_news = self.harmed.get(&harmed.victim.key()).is_none_or(|known| rank(&harmed) > rank(known));
        if is_news {
            self.harmed.insert(harmed.victim.key(), harmed);
        }
        is_news
    }

    pub fn harmed(&self) -> impl Iterator<Item = &Harmed<'a>> {
        self.harmed.values()
    }

    pub fn add_unmanaged(&mut self, step: RunObject, loss: UnmanagedLoss) {
        self.outcomes[step.key().0].unmanaged.push(loss);
    }

    /// Whether the apply will destroy its old object. None if not, and else whether nothing casts doubt on that.
    pub fn will_destroy(&self, object: RunObject) -> Option<bool> {
        if !object.change.action.destroys() || is_left_by_destroy(&object.change.before) {
            return None;
        }
        let creates_first = object.change.action == Action::CreateThenDelete;
        match self.failures.get(&object.key()) {
            Some(failure) if creates_first || failure.reason.stops_the_delete() => (!failure.certain).then_some(false),
            _ => Some(true),
        }
    }

    /// `object`, as the report of the stack of `seen_from` names it.
    pub fn name(&self, object: RunObject, seen_from: RunObject) -> NamedObject {
        let address = self.secrets.address(&object.change.address);
        if object.is_in_stack_of(seen_from) {
            NamedObject { change: Some(object.id), stack: None, address }
        } else {
            NamedObject { change: None, stack: Some(object.label()), address }
        }
    }

    fn location(&self, object: RunObject) -> Option<Location<Label>> {
        self.secrets.location(object.declaration()?.location.as_ref())
    }

    /// A step that waits for a failure does its harm only once that is mended.
    fn doubt_harm_of_skipped_steps(&mut self) {
        let skipped = self.failures.iter().filter(|(_, failure)| failure.certain).flat_map(|((stack, _), failure)| {
            failure.left_undone.iter().flat_map(|undone| &undone.skipped).map(|id| (*stack, *id))
        });
        let skipped: HashSet<ObjectKey> = skipped.collect();
        self.harmed.values_mut().for_each(|harmed| harmed.certain &= !skipped.contains(&harmed.cause.key()));
    }

    pub fn finish(mut self, objects: &RunObjects) -> Vec<Outcomes> {
        for (position, stack) in objects.stacks.iter().enumerate() {
            let own = self.failures.range_mut((position, ChangeId(0))..(position + 1, ChangeId(0)));
            undone::add(stack, &mut Vec::from_iter(own.map(|(_, failure)| failure)));
        }
        self.doubt_harm_of_skipped_steps();
        for Harmed { victim, cause, harm, reason, certain } in std::mem::take(&mut self.harmed).into_values() {
            let stored_data = victim.change.knowledge.stored_data(victim.type_name(), &victim.change.before);
            let stored_data =
                stored_data.filter(|data| harm != Harm::Altered && victim.stays() && *data != StoredData::BlocksDelete);
            // Across stacks, one plan does the harm and the other shows no change, so both say it.
            let readers = if victim.is_in_stack_of(cause) { &[cause][..] } else { &[cause, victim] };
            for reader in readers {
                let location = if cause.is_in_stack_of(*reader) { self.location(cause) } else { None };
                let (victim, cause) = (self.name(victim, *reader), self.name(cause, *reader));
                self.outcomes[reader.key().0].side_effects.push(SideEffect {
                    victim,
                    cause,
                    harm,
                    reason,
                    stored_data,
                    certain,
                    location,
                });
            }
        }
        for ((stack, _), failure) in self.failures {
            self.outcomes[stack].failures.push(failure);
        }
        for outcomes in &mut self.outcomes {
            outcomes
                .side_effects
                .sort_by_key(|it| (!it.certain, !it.loses_data(), it.cause.clone(), it.harm, it.reason));
            for (at, effect) in outcomes.side_effects.iter().enumerate() {
                let cause = effect.cause.change.filter(|cause| Some(*cause) != effect.victim.change);
                for id in [effect.victim.change, cause].into_iter().flatten() {
                    outcomes.by_change.entry(id).or_default().push(at);
                }
            }
        }
        self.outcomes
    }
}

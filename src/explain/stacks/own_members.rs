//! Takes a value apart by the swaps that alter it, where each has members of its own.
//!
//! In `ids = [dependency.a.outputs.id, dependency.b.outputs.id]`, each output fills one member. A fixed number of trials
//! shows that for any number of outputs. Each swap is made in its own pattern of trials, and it owns a member that
//! differs in just those trials, always in the same way. Where swaps act on each other, as they do in a `sort` or in a
//! `concat` of lists that grow, some member follows no pattern. Then this gives no answer.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::limits::MAX_TRIED_PER_INPUT;
use crate::base::address::Step;
use crate::base::compare::Formulas;
use crate::base::value::{Value, digest};

/// The trials in which a swap is made, with a bit for each.
type SwapPattern = u32;

/// With this many, no member follows a pattern by chance.
pub const TRIALS: u32 = SwapPattern::BITS;

/// The first trial makes every swap.
fn pattern(swap: usize) -> SwapPattern {
    digest::hash(&swap) as SwapPattern | 1
}

pub fn is_made_in(swap: usize, trial: u32) -> bool {
    pattern(swap) >> trial & 1 == 1
}

pub struct MemberOwners {
    /// None for a pattern that several swaps have.
    by_pattern: HashMap<SwapPattern, Option<usize>>,
    formulas: Formulas,
}

impl MemberOwners {
    pub fn new(swaps: &[usize]) -> Self {
        let mut by_pattern = HashMap::default();
        for &swap in swaps {
            by_pattern.entry(pattern(swap)).and_modify(|owner| *owner = None).or_insert(Some(swap));
        }
        MemberOwners { by_pattern, formulas: Formulas::default() }
    }

    /// What each swap that alters `planned` makes of it alone, or None past the limit. `tried` is what each trial has made
    /// of it.
    pub fn by_swap(&mut self, planned: &Value, tried: &[&Value]) -> Option<BTreeMap<usize, Option<Value>>> {
        let mut owned = Vec::new();
        self.add_owned(planned, tried, &mut Vec::new(), &mut owned)?;
        let mut values = BTreeMap::new();
        for (swap, path) in owned {
            let (is_tried, member) = (values.len() < MAX_TRIED_PER_INPUT, tried[0].at(&path)?);
            if let Some(value) = values.entry(swap).or_insert_with(|| is_tried.then(|| planned.clone())) {
                *value = value.map_at(&path, &|_| member.clone());
            }
        }
        Some(values)
    }

    /// Adds each member that differs in some trial, with its owner. None if one has no owner.
    fn add_owned(
        &mut self,
        planned: &Value,
        tried: &[&Value],
        path: &mut Vec<Step>,
        owned: &mut Vec<(usize, Vec<Step>)>,
    ) -> Option<()> {
        let old = self.formulas.of(planned).hash;
        let hashes = Vec::from_iter(tried.iter().map(|value| self.formulas.of(value).hash));
        let differing = hashes.iter().rev().fold(0, |all, hash| all << 1 | SwapPattern::from(*hash != old));
        if differing == 0 {
            return Some(());
        }
        if hashes.iter().all(|hash| [old, hashes[0]].contains(hash))
            && let Some(&Some(swap)) = self.by_pattern.get(&differing)
        {
            owned.push((swap, path.clone()));
            return Some(());
        }
        if !tried.iter().all(|value| has_same_places(planned, value)) {
            return None;
        }
        let keys = planned.entries().iter().map(|(key, _)| Step::Key(key.clone()));
        for step in keys.chain((0..planned.items().len()).map(Step::Index)) {
            let (old, members) = (planned.child(&step)?, tried.iter().map(|value| value.child(&step)));
            let members: Vec<&Value> = members.collect::<Option<_>>()?;
            path.push(step);
            self.add_owned(old, &members, path, owned)?;
            path.pop();
        }
        Some(())
    }
}

/// A member of a set has no place of its own, and neither has a part of a secret.
fn has_same_places(planned: &Value, other: &Value) -> bool {
    match (planned, other) {
        _ if planned.is_set_of_several() => false,
        (Value::Sequence(old), Value::Sequence(new)) => old.kind() == new.kind() && old.len() == new.len(),
        (Value::Object(old), Value::Object(new)) => old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)),
        _ => false,
    }
}

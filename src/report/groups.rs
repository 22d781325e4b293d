//! The changes of a plan, grouped by the edit or the outside cause behind them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::model::Report;
use crate::base::value::ChangeId;
use crate::explain::blame::{Blame, Culprit, CulpritRole, NotTraced, Share};
use crate::input::plan::{Action, Owner};

/// What a culprit does to a change, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Consequence {
    Destroys,
    Replaces,
    ReplacesNeedlessly,
    /// It lets in every address.
    Opens,
    Grants,
    /// It is one of several culprits in a policy, so what that gains may be another's doing.
    HelpsToGrant,
    Forgets,
    Updates,
    Creates,
    /// It sets a value in an object that something else creates or replaces.
    Alters,
    MovesOrImports,
    Defers,
    UpdatesForNothing,
    Output,
}

pub struct CulpritGroup {
    /// Edits that have just the same effects share a group. Empty for the changes that could not be traced.
    pub culprits: Vec<Culprit>,
    /// For those, why not.
    pub doubt: Option<NotTraced>,
    pub effects: Vec<(Consequence, Vec<Owner>)>,
    /// For an outside cause, the effects that an edit has on just the same changes.
    pub shared: Vec<Consequence>,
    /// The changes whose notes stand here, since no earlier group has them.
    pub noted: Vec<ChangeId>,
}

impl Consequence {
    /// Whether it destroys, replaces or grants.
    pub fn is_grave(self) -> bool {
        self <= Consequence::HelpsToGrant
    }
}

impl CulpritGroup {
    pub fn is_grave(&self) -> bool {
        self.effects[0].0.is_grave()
    }

    pub fn is_of_edits(&self) -> bool {
        matches!(self.culprits.first(), Some(Culprit::Edit(_)))
    }
}

impl Report {
    /// Edits come first, then outside causes, each with the worst first.
    pub fn groups(&self, blame: &Blame) -> Vec<CulpritGroup> {
        let granting = self.granting();
        let changes = self.shown_changes().map(|(id, _)| Owner::Change(id));
        let outputs = (0..self.outputs.len()).filter(|at| self.outputs[*at].is_changed()).map(Owner::Output);
        let mut by_culprit: BTreeMap<Result<Culprit, NotTraced>, BTreeMap<Consequence, Vec<Owner>>> = BTreeMap::new();
        for owner in changes.chain(outputs) {
            let named = blame.shares(owner).iter().map(|share| (Ok(share.culprit), Some(share)));
            for (culprit, share) in named.chain(blame.doubt(owner).map(|doubt| (Err(doubt), None))) {
                let grants = owner.as_change().is_some_and(|id| granting.contains(&id))
                    && share.is_none_or(|share| share.alters_policy);
                let is_alone = blame.shares(owner).iter().filter(|share| share.alters_policy).count() <= 1;
                let grant = grants.then_some(if is_alone { Consequence::Grants } else { Consequence::HelpsToGrant });
                let opens = share.is_some_and(|share| share.opens_to_all) && self.opens_to_all(owner);
                let effect = Some(self.effect(owner, share)).filter(|effect| !grants && !opens || effect.is_grave());
                let effects = by_culprit.entry(culprit).or_default();
                effect
                    .into_iter()
                    .chain(grant)
                    .chain(opens.then_some(Consequence::Opens))
                    .for_each(|effect| effects.entry(effect).or_default().push(owner));
            }
        }
        let (mut groups, mut positions) = (Vec::<CulpritGroup>::new(), HashMap::default());
        for (culprit, effects) in by_culprit {
            let effects = Vec::from_iter(effects);
            let at = match culprit {
                Ok(Culprit::Edit(_)) => *positions.entry(effects.clone()).or_insert(groups.len()),
                _ => groups.len(),
            };
            groups.extend((at == groups.len()).then(|| CulpritGroup {
                culprits: Vec::new(),
                doubt: culprit.err(),
                effects,
                shared: Vec::new(),
                noted: Vec::new(),
            }));
            groups[at].culprits.extend(culprit);
        }
        groups.sort_by_key(|group| (group.culprits.is_empty(), !group.is_of_edits(), group.effects[0].0));
        let of_edits = groups.partition_point(CulpritGroup::is_of_edits);
        let (edits, others) = groups.split_at_mut(of_edits);
        let edited: HashSet<_> = edits.iter().flat_map(|group| &group.effects).collect();
        for group in others.iter_mut().filter(|group| !group.culprits.is_empty()) {
            group.shared = group.effects.iter().filter(|it| edited.contains(it)).map(|(effect, _)| *effect).collect();
        }
        let mut seen = HashSet::default();
        for group in &mut groups {
            let owners = group
                .effects
                .iter()
                .filter(|(effect, _)| *effect != Consequence::Alters)
                .flat_map(|(_, owners)| owners);
            group.noted = owners.filter_map(|owner| owner.as_change()).filter(|id| seen.insert(*id)).collect();
        }
        groups
    }

    /// The listed changes in which a policy may allow more.
    pub fn granting(&self) -> HashSet<ChangeId> {
        self.listed_policies().filter(|policy| policy.may_grant).map(|policy| policy.change).collect()
    }

    fn opens_to_all(&self, owner: Owner) -> bool {
        let cause = owner.as_change().and_then(|id| self.causes.get(id));
        cause.is_some_and(|cause| cause.notes.iter().any(|note| note.opens_to_all()))
    }

    fn effect(&self, owner: Owner, share: Option<&Share>) -> Consequence {
        let Owner::Change(id) = owner else { return Consequence::Output };
        match &self.change(id).action {
            _ if share.is_some_and(|share| share.role == CulpritRole::Moves) => Consequence::MovesOrImports,
            _ if share.is_some_and(|share| share.role == CulpritRole::Sets) => Consequence::Alters,
            action if action.replaces() && share.is_some_and(|share| !share.forces_replacement) => Consequence::Alters,
            action if action.replaces() && self.forecasts.needless.contains_key(&id) => Consequence::ReplacesNeedlessly,
            action if action.replaces() => Consequence::Replaces,
            Action::Delete => Consequence::Destroys,
            Action::Forget => Consequence::Forgets,
            Action::Create => Consequence::Creates,
            Action::Read => Consequence::Defers,
            Action::NoOp | Action::Open => Consequence::MovesOrImports,
            _ if self.idle_update(id).is_some() => Consequence::UpdatesForNothing,
            _ if share.is_some_and(|share| !share.changes_values) => Consequence::UpdatesForNothing,
            _ => Consequence::Updates,
        }
    }
}

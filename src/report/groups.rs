//! The changes of a plan, grouped by the edit or the outside cause behind them.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::finding::{Finding, FindingKind, Observation};
use super::model::Report;
use crate::base::value::ChangeId;
use crate::explain::blame::{Blame, Culprit, CulpritRole, NotTraced, Share};
use crate::input::plan::{Action, Owner};

/// What an edit or an outside cause does to a change. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Consequence {
    /// Its step will fail, or is expected to.
    Fails,
    /// It deletes or alters other objects, which the plan does not show.
    HasSideEffects,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CulpritKind {
    Edits,
    Outside,
    NotTraced,
}

/// One outside cause, or the edits that have just the same consequences.
pub struct CulpritGroup {
    /// Empty for the changes that could not be traced.
    pub culprits: Vec<Culprit>,
    /// For those, why not.
    pub doubt: Option<NotTraced>,
    /// The worst first. Never empty.
    pub effects: Vec<(Consequence, Vec<Owner>)>,
    /// For an outside cause, the consequences that an edit has for just the same changes.
    pub shared: Vec<Consequence>,
    /// The changes whose notes stand here, since no earlier group has them.
    pub noted: Vec<ChangeId>,
}

impl Consequence {
    /// Whether it fails, destroys, replaces, opens or grants. Such a one is never folded, and its line is annotated.
    pub fn is_grave(self) -> bool {
        self <= Consequence::HelpsToGrant
    }
}

impl CulpritGroup {
    pub fn worst(&self) -> Consequence {
        self.effects[0].0
    }

    pub fn is_grave(&self) -> bool {
        self.worst().is_grave()
    }

    pub fn kind(&self) -> CulpritKind {
        match self.culprits.first() {
            Some(Culprit::Edit(_)) => CulpritKind::Edits,
            Some(Culprit::Outside(_)) => CulpritKind::Outside,
            None => CulpritKind::NotTraced,
        }
    }
}

impl Report {
    /// Edits come first, then outside causes, each with the worst first.
    pub fn groups(&self, blame: &Blame) -> Vec<CulpritGroup> {
        let (mut groups, mut positions) = (Vec::<CulpritGroup>::new(), HashMap::default());
        for (culprit, effects) in self.consequences_by_culprit(blame) {
            let effects = Vec::from_iter(effects);
            let at = match culprit {
                Ok(Culprit::Edit(_)) => *positions.entry(effects.clone()).or_insert(groups.len()),
                _ => groups.len(),
            };
            if at == groups.len() {
                let (culprits, shared, noted) = Default::default();
                groups.push(CulpritGroup { culprits, doubt: culprit.err(), effects, shared, noted });
            }
            groups[at].culprits.extend(culprit);
        }
        groups.sort_by_key(|group| (group.kind(), group.worst()));
        mark_shared(&mut groups);
        place_notes(&mut groups);
        groups
    }

    /// The listed changes in which a policy may allow more.
    pub fn granting(&self) -> HashSet<ChangeId> {
        let granting = self.listed_findings().filter(|finding| is_grant(finding));
        granting.filter_map(|finding| self.change_of(finding)).collect()
    }

    fn listed_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| match finding.observation {
            Observation::Policy(at) => self.lists_policy(&self.policies[at]),
            _ => true,
        })
    }

    /// The changes that could not be traced stand under the reason for that.
    fn consequences_by_culprit(
        &self,
        blame: &Blame,
    ) -> BTreeMap<Result<Culprit, NotTraced>, BTreeMap<Consequence, Vec<Owner>>> {
        let mut findings: HashMap<Owner, Vec<&Finding>> = HashMap::default();
        for finding in self.listed_findings() {
            if let Some(id) = self.change_of(finding) {
                findings.entry(Owner::Change(id)).or_default().push(finding);
            }
        }
        let changes = self.shown_changes().map(|(id, _)| Owner::Change(id));
        let outputs = (0..self.outputs.len()).filter(|at| self.outputs[*at].is_changed()).map(Owner::Output);
        let mut by_culprit: BTreeMap<_, BTreeMap<Consequence, Vec<Owner>>> = BTreeMap::new();
        for owner in changes.chain(outputs) {
            let (shares, findings) = (blame.shares(owner), findings.get(&owner).map_or(&[][..], Vec::as_slice));
            let replaces = owner.as_change().is_some_and(|id| self.change(id).action.replaces());
            let policy_culprits = shares.iter().filter(|share| share.alters_policy).count();
            let named = shares.iter().map(|share| (Ok(share.culprit), Some(share)));
            for (culprit, share) in named.chain(blame.doubt(owner).map(|doubt| (Err(doubt), None))) {
                let mut consequences: BTreeSet<Consequence> =
                    findings.iter().filter_map(|finding| harm(finding, share, policy_culprits, replaces)).collect();
                // That it updates a policy goes without saying, beside what that grants.
                let on_the_object = self.consequence_for_object(owner, share, findings);
                if consequences.is_empty() || on_the_object.is_grave() {
                    consequences.insert(on_the_object);
                }
                for consequence in consequences {
                    by_culprit.entry(culprit).or_default().entry(consequence).or_default().push(owner);
                }
            }
        }
        by_culprit
    }

    /// `share` is None for a cause that was not traced.
    fn consequence_for_object(&self, owner: Owner, share: Option<&Share>, findings: &[&Finding]) -> Consequence {
        let Owner::Change(id) = owner else { return Consequence::Output };
        let is_needless = findings.iter().any(|finding| finding.kind == FindingKind::Needless);
        match &self.change(id).action {
            _ if share.is_some_and(|share| share.role == CulpritRole::Moves) => Consequence::MovesOrImports,
            _ if share.is_some_and(|share| share.role == CulpritRole::Sets) => Consequence::Alters,
            action if action.replaces() && share.is_some_and(|share| !share.forces_replacement) => Consequence::Alters,
            action if action.replaces() && is_needless => Consequence::ReplacesNeedlessly,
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

/// The harm in a finding that one culprit of its change brings about, if any. `policy_culprits` alter its policy.
fn harm(finding: &Finding, share: Option<&Share>, policy_culprits: usize, replaces: bool) -> Option<Consequence> {
    if is_grant(finding) && share.is_none_or(|share| share.alters_policy) {
        Some(if policy_culprits <= 1 { Consequence::Grants } else { Consequence::HelpsToGrant })
    } else if finding.kind == FindingKind::Exposure && share.is_some_and(|share| share.opens_to_all) {
        Some(Consequence::Opens)
    } else if share.is_some_and(|share| share.role == CulpritRole::Moves) {
        None
    } else if finding.kind == FindingKind::ApplyFailure {
        Some(Consequence::Fails)
    } else if finding.kind == FindingKind::SideEffect && share.is_none_or(|share| share.forces_replacement || !replaces)
    {
        Some(Consequence::HasSideEffects)
    } else {
        None
    }
}

fn is_grant(finding: &Finding) -> bool {
    finding.may_be(FindingKind::Grant) && matches!(finding.observation, Observation::Policy(_))
}

fn mark_shared(groups: &mut [CulpritGroup]) {
    let (edits, others) = groups.split_at_mut(groups.partition_point(|group| group.kind() == CulpritKind::Edits));
    let edited: HashSet<_> = edits.iter().flat_map(|group| &group.effects).collect();
    for group in others.iter_mut().filter(|group| group.kind() == CulpritKind::Outside) {
        group.shared = group.effects.iter().filter(|it| edited.contains(it)).map(|(effect, _)| *effect).collect();
    }
}

/// The notes on a change stand under the first group that does more to it than to set a value.
fn place_notes(groups: &mut [CulpritGroup]) {
    let mut seen = HashSet::default();
    for group in groups {
        let owners =
            group.effects.iter().filter(|(effect, _)| *effect != Consequence::Alters).flat_map(|(_, owners)| owners);
        group.noted = owners.filter_map(|owner| owner.as_change()).filter(|id| seen.insert(*id)).collect();
    }
}

//! The harm that each edited line does, for the marks on that line.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::finding::{Finding, FindingKind, Observation};
use super::model::Report;
use crate::base::value::ChangeId;
use crate::explain::blame::{Blame, Culprit, CulpritRole, Share};
use crate::input::plan::{Action, Owner};

/// What an edit does to a change. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Consequence {
    /// Its step will fail, or is expected to.
    Fails,
    /// It deletes or alters other objects, which the plan does not show.
    HasSideEffects,
    Destroys,
    Replaces,
    ReplacesNeedlessly,
    /// It opens something to the internet.
    Opens,
    Grants,
    /// It is one of several culprits in a policy, so what that gains may be another's doing.
    HelpsToGrant,
}

/// The changes on which one edit has each consequence.
pub type Consequences = BTreeMap<Consequence, BTreeSet<ChangeId>>;

impl Report {
    /// By the position of the edit. One that does no harm has no entry.
    pub fn harm_by_edit(&self, blame: &Blame) -> BTreeMap<usize, Consequences> {
        let mut by_edit: BTreeMap<usize, Consequences> = BTreeMap::new();
        for finding in self.listed_findings() {
            let Some(id) = self.change_of(finding) else { continue };
            let shares = blame.shares(Owner::Change(id));
            let policy_culprits = shares.iter().filter(|share| share.alters_policy).count();
            for share in shares {
                if let Culprit::Edit(at) = share.culprit
                    && let Some(consequence) = self.consequence(finding, id, share, policy_culprits)
                {
                    by_edit.entry(at).or_default().entry(consequence).or_default().insert(id);
                }
            }
        }
        by_edit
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

    /// The harm in a finding that one culprit of its change brings about, if any. `policy_culprits` alter its policy.
    fn consequence(
        &self,
        finding: &Finding,
        id: ChangeId,
        share: &Share,
        policy_culprits: usize,
    ) -> Option<Consequence> {
        let action = &self.change(id).action;
        let causes_action = share.role == CulpritRole::Causes && (share.forces_replacement || !action.replaces());
        Some(match finding.kind {
            _ if is_grant(finding) && share.alters_policy && policy_culprits <= 1 => Consequence::Grants,
            _ if is_grant(finding) && share.alters_policy => Consequence::HelpsToGrant,
            FindingKind::Exposure if share.opens_to_all || action.creates() || action.destroys() => Consequence::Opens,
            FindingKind::ApplyFailure if share.role != CulpritRole::Moves => Consequence::Fails,
            FindingKind::SideEffect if causes_action => Consequence::HasSideEffects,
            FindingKind::Destroy if causes_action && *action == Action::Delete => Consequence::Destroys,
            FindingKind::Destroy if causes_action && self.forecasts.needless.contains_key(&id) => {
                Consequence::ReplacesNeedlessly
            }
            FindingKind::Destroy if causes_action => Consequence::Replaces,
            _ => return None,
        })
    }
}

fn is_grant(finding: &Finding) -> bool {
    finding.may_be(FindingKind::Grant) && matches!(finding.observation, Observation::Policy(_))
}

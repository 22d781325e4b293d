//! Which gain, and which policy, a reviewer should read first.

use super::model::{AccessGain, PolicyChange, Widening};
use super::statement::Statement;
use crate::base::providers::access_rows::HolderClass;
use crate::base::providers::policy::{PolicyField, asks_for_mfa, is_anyone, lets_gain_more};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GainSeverity {
    Anyone,
    EveryAction,
    /// The holder can give itself more.
    Escalation,
    /// A boundary, a Deny or the need for a second factor is gone.
    LostLimit,
    Wildcard,
    Other,
}

impl AccessGain {
    pub fn severity(&self) -> GainSeverity {
        match &self.what {
            Widening::Allowed(..) if self.is_for_anyone() => GainSeverity::Anyone,
            Widening::Allowed(statement, dropped) => {
                let drops_mfa = dropped.iter().any(|field| asks_for_mfa(&field.name));
                // Every trust policy allows `sts:AssumeRole`.
                let is_trust = self.holders.iter().any(|holder| holder.kind.class == HolderClass::Trust);
                let of_actions = if is_trust { GainSeverity::Other } else { of_actions(statement) };
                of_actions.min(if drops_mfa { GainSeverity::LostLimit } else { GainSeverity::Other })
            }
            Widening::Attached(target) if lets_gain_more(target.name.text()) => GainSeverity::Escalation,
            Widening::Attached(_) => GainSeverity::Other,
            Widening::NoLongerDenied(_) | Widening::Unbounded(..) => GainSeverity::LostLimit,
        }
    }

    pub fn is_for_anyone(&self) -> bool {
        let Widening::Allowed(statement, _) = &self.what else { return false };
        let mut principals = statement.of(PolicyField::Principal);
        let mut actions = statement.of(PolicyField::Action).flat_map(|field| &field.values);
        principals.any(|field| field.is_negated() || field.values.iter().any(|value| is_anyone(value.text())))
            || actions.any(|action| action.text() != "*" && is_anyone(action.text()))
            || self
                .holders
                .iter()
                .any(|holder| holder.kind.class == HolderClass::Grantee && is_anyone(holder.name.text()))
    }
}

fn of_actions(statement: &Statement) -> GainSeverity {
    let actions = statement
        .of(PolicyField::Action)
        .flat_map(|field| field.values.iter().map(move |value| (field, field.text(value))));
    let of_action = actions.map(|(field, action)| match action {
        _ if field.is_negated() || action == "*" => GainSeverity::EveryAction,
        _ if lets_gain_more(action) => GainSeverity::Escalation,
        _ if action.contains('*') => GainSeverity::Wildcard,
        _ => GainSeverity::Other,
    });
    of_action.min().unwrap_or(GainSeverity::Other)
}

pub(super) fn sort_gains(gains: &mut [AccessGain]) {
    // Keys differ from run to run, so what is shown decides.
    let text = |gain: &AccessGain| match &gain.what {
        Widening::Allowed(statement, _) | Widening::NoLongerDenied(statement) => {
            statement.fields.iter().flat_map(|field| field.worst_first()).map(|value| value.text().to_owned()).collect()
        }
        _ => Vec::new(),
    };
    gains.sort_by_cached_key(|gain| (gain.severity(), text(gain)));
}

/// Those of one rank stay in the order of the plan.
pub(super) fn sort_policies(policies: &mut [PolicyChange]) {
    policies.sort_by_cached_key(|policy| {
        let worst = policy.gains.first().map(AccessGain::severity);
        (worst.is_none(), worst, !policy.may_grant, policy.only_follows_replacement, policy.status, policy.change)
    });
}

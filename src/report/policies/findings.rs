//! The finding that each changed policy gives.

use super::model::PolicyStatus;
use crate::report::finding::{Finding, FindingKind as Kind, Observation};
use crate::report::model::Report;

pub fn findings(report: &Report) -> Vec<Finding> {
    let mut all = Vec::new();
    for (at, policy) in report.policies.iter().enumerate() {
        let observation = Observation::Policy(at);
        all.push(match (policy.may_grant, policy.status) {
            (true, PolicyStatus::Unreadable | PolicyStatus::ExpectedSame) => {
                Finding::not_checked(Some(Kind::Grant), observation)
            }
            // All that is shown is that no old statement covers a new one.
            (true, _) => Finding::new(Kind::Grant, false, observation),
            (false, _) => Finding::new(Kind::Policy, !policy.previewed, observation),
        });
    }
    all
}

//! Which finding each policy gives.

use crate::report::finding::{Finding, FindingKind as Kind, Observation};
use crate::report::model::Report;

pub fn findings(report: &Report) -> Vec<Finding> {
    let all = report.policies.iter().enumerate().map(|(at, policy)| {
        let observation = Observation::Policy(at);
        match policy.may_grant {
            // The holder may have the same from a policy that the plan does not hold, or be denied it by one.
            true if !policy.gains.is_empty() => Finding::new(Kind::Grant, false, observation),
            true => Finding::not_checked(Some(Kind::Grant), observation),
            false => Finding::new(Kind::Policy, !policy.previewed, observation),
        }
    });
    all.collect()
}

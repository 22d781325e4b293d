//! What a plan opens or widens to the internet.
//!
//! ```hcl
//! resource "aws_security_group" "web" { ... }                      # loses its inline rule for tcp/443 from 0.0.0.0/0
//! resource "aws_vpc_security_group_ingress_rule" "https" { ... }   # is new: tcp/443 from 0.0.0.0/0
//! resource "aws_vpc_security_group_ingress_rule" "redis" { ... }   # is new: tcp/6379 from 0.0.0.0/0
//! ```
//!
//! Only `redis` gets an [`Exposure`]. All rules that guard one object are gathered (`targets`), and what they let in
//! before the apply is compared with what they let in after it (`widening`). What was open already is no finding.

mod limits;
mod model;
mod targets;
#[cfg(test)]
mod tests;
mod widening;

pub use model::{Exposure, OpenedDoor, Opening};

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::objects::StackObjects;
use crate::base::address::Str;
use crate::base::providers::exposure::{Door, RuleSource, TrafficRule};
use crate::base::value::ChangeId;
use crate::redact::Secrets;
use targets::{GuardedObject, PlacedRule};

/// In the order of the plan. A change has two if it opens something, and also has a rule that cannot be read.
pub fn find<'a>(objects: &'a StackObjects<'a>, secrets: &Secrets) -> Vec<Exposure> {
    let mut found: BTreeMap<(ChangeId, bool), Exposure> = BTreeMap::new();
    for target in targets::with_changed_rules(objects) {
        let counts = moved_and_new(&target);
        let new_exposure = |change| {
            let target = target.object.filter(|own| *own != change);
            Exposure { change, target, certain: true, openings: Vec::new(), unread: BTreeSet::new(), counts }
        };
        let (widened, unread) = widening::compare(&target);
        for (placed, rule) in widened {
            let exposure = found.entry((placed.change, false)).or_insert_with(|| new_exposure(placed.change));
            exposure.certain &= placed.certain;
            let opening = opening(&rule, secrets);
            if !exposure.openings.contains(&opening) {
                exposure.openings.push(opening);
            }
        }
        for placed in unread {
            let exposure = found.entry((placed.change, true)).or_insert_with(|| new_exposure(placed.change));
            exposure.certain = false;
            if !placed.rule.is_readable() {
                exposure.unread.insert(placed.rule.argument);
            }
        }
    }
    found.into_values().collect()
}

fn opening(rule: &TrafficRule, secrets: &Secrets) -> Opening {
    let door = match &rule.door {
        Door::Ports(protocol, ports) => OpenedDoor::Ports(protocol.as_ref().map(|it| secrets.label(it)), ports.clone()),
        Door::Public(argument, value) | Door::Reopened(argument, value) => {
            OpenedDoor::Public(argument, secrets.label(value))
        }
        Door::Safeguard(argument) => OpenedDoor::Safeguard(argument),
        Door::UnreadPorts { .. } => OpenedDoor::UnknownPorts,
    };
    let from = match &rule.source {
        RuleSource::Addresses(addresses) => addresses.text.as_ref().map(|text| secrets.label(text)),
        _ => None,
    };
    let shown_scope = |scope: &Str| secrets.name(scope.trim_end_matches(" at *").trim_end_matches(" from port *"));
    Opening { door, from, scope: rule.scope.as_ref().map(shown_scope), argument: rule.argument }
}

/// Where rules go from one resource to another: how many of the changed resources' rules stay, and how many are new.
fn moved_and_new(target: &GuardedObject) -> Option<(usize, usize)> {
    let effect = |placed: &PlacedRule| placed.rule.effect();
    let before: HashSet<_> = target.before.iter().map(effect).collect();
    let placed_before: HashSet<_> = target.before.iter().map(|placed| (placed.change, effect(placed))).collect();
    let written =
        || target.after.iter().filter(|placed| placed.is_pending && matches!(placed.rule.door, Door::Ports(..)));
    let has_moved =
        written().any(|it| before.contains(&effect(it)) && !placed_before.contains(&(it.change, effect(it))));
    let after: HashSet<_> = written().map(effect).collect();
    let staying = after.intersection(&before).count();
    has_moved.then_some((staying, after.len() - staying))
}

//! Lists how one rules file differs from another. Comments, layout and order do not count.

use regex::bytes::Regex;

use super::rules_file::{RulesFile, Waiver};
use crate::redact::without_matches;
use crate::report::rules::RuleDifference::{self, *};
use crate::report::rules::WaiverTerms;

/// What checks less comes first. All text passes through `masks`.
pub fn differences(old: &RulesFile, new: &RulesFile, masks: &[Regex]) -> Vec<RuleDifference> {
    let label = |text: &str| without_matches(text, masks);
    let checks = |file: &RulesFile| -> Vec<String> {
        let gates = file.fail_on.iter().map(|gate| format!("fail-on {}", gate.name()));
        let queries = file.fail_if.iter().map(|query| format!("fail-if {query}"));
        gates.chain(queries).chain(file.rules.iter().map(|rule| format!("rule {}", rule.name))).collect()
    };
    let terms = |waiver: &Waiver| WaiverTerms {
        check: label(&waiver.of.to_string()),
        address: label(&waiver.address),
        stack: waiver.stack.as_deref().map(label),
        reason: label(&waiver.reason),
        last_day: waiver.last_day,
    };
    let is_same_waiver = |a: &Waiver, b: &Waiver| {
        (&a.of, &a.address, &a.stack, &a.reason, a.last_day) == (&b.of, &b.address, &b.stack, &b.reason, b.last_day)
    };
    let is_same_mask = |a: &Regex, b: &Regex| a.as_str() == b.as_str();
    let (old_checks, new_checks) = (checks(old), checks(new));

    let mut all = Vec::new();
    all.extend(lacking(&old_checks, &new_checks, String::eq).map(|check| CheckRemoved(label(check))));
    all.extend(lacking(&new_checks, &old_checks, String::eq).map(|check| CheckAdded(label(check))));
    all.extend(lacking(&new.waivers, &old.waivers, is_same_waiver).map(|waiver| WaiverAdded(terms(waiver))));
    all.extend(lacking(&old.waivers, &new.waivers, is_same_waiver).map(|waiver| WaiverRemoved(terms(waiver))));
    all.extend(lacking(&new.masks, &old.masks, is_same_mask).next().map(|_| MaskAdded));
    all.extend(lacking(&old.masks, &new.masks, is_same_mask).next().map(|_| MaskRemoved));
    if old.base != new.base {
        all.push(Base { old: old.base.as_deref().map(label), new: new.base.as_deref().map(label) });
    }
    for rule in &new.rules {
        match old.rules.iter().find(|earlier| earlier.name == rule.name) {
            Some(earlier) if earlier.query != rule.query => all.push(QueryChanged(label(&rule.name))),
            Some(earlier) if earlier.message != rule.message => all.push(MessageChanged(label(&rule.name))),
            _ => {}
        }
    }
    all.sort();
    all.dedup();
    all
}

fn lacking<'a, T>(all: &'a [T], others: &'a [T], is_same: impl Fn(&T, &T) -> bool) -> impl Iterator<Item = &'a T> {
    all.iter().filter(move |one| !others.iter().any(|other| is_same(one, other)))
}

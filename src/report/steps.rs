//! The steps of an apply: each change, output and provider action, by name and with its effect.

use std::collections::BTreeMap;

use super::change::Change;
use super::model::Report;
use crate::base::address::Str;
use crate::base::compare::Fingerprint;
use crate::explain::effects::{EffectPart, Hashes, ShortHashes};
use crate::explain::stacks::Gone;
use crate::input::plan::{Action, Owner};

/// The stack, which is empty for a plan that stands alone, and the address.
pub type StepName = (Str, Str);
pub type ApplySteps<'a> = BTreeMap<StepName, ApplyStep<'a>>;

pub struct ApplyStep<'a> {
    /// In words for people.
    pub action: String,
    pub report: &'a Report,
    /// None for a step that says something of the plan as a whole.
    pub owner: Option<Owner>,
    pub parts: &'a [(EffectPart, Fingerprint<ShortHashes>)],
    pub whole: Fingerprint<Hashes>,
}

/// Without `is_named`, the stack is left out of each name.
pub fn steps(reports: &[Report], is_named: bool) -> ApplySteps<'_> {
    let mut all = ApplySteps::new();
    let mut last_numbers: BTreeMap<StepName, usize> = BTreeMap::new();
    for report in reports {
        let stack = Str::from(if is_named { report.name() } else { "" });
        let mut add = |address: String, step| {
            // Keys that are masked can make two addresses equal.
            let name = (stack.clone(), Str::from(&address));
            let mut free = name.clone();
            while all.contains_key(&free) {
                let last_number = last_numbers.entry(name.clone()).or_insert(1);
                *last_number += 1;
                free.1 = format!("{address} #{last_number}").into();
            }
            all.insert(free, step);
        };
        for (owner, effect) in &report.effects.by_owner {
            let (address, action) = name_and_action(report, *owner);
            add(address, ApplyStep { action, report, owner: Some(*owner), parts: &effect.parts, whole: effect.whole });
        }
        let of_plan = |action: &str, whole| ApplyStep { action: action.into(), report, owner: None, parts: &[], whole };
        if let Some((name, whole)) = &report.effects.workspace {
            add("(the workspace)".into(), of_plan(name, *whole));
        }
        let is_unread = report.missing.as_ref().is_some_and(|it| matches!(it.kind, Gone::Unreadable | Gone::NotFound));
        if report.errored || is_unread {
            let action = if is_unread { "not read" } else { "failed" };
            let whole = Fingerprint { hash: Hashes::of("plan", action, &[]), is_blind: is_unread };
            add("(the plan)".into(), of_plan(action, whole));
        }
    }
    all
}

fn name_and_action(report: &Report, owner: Owner) -> (String, String) {
    let of_change = |kind: &str, change: &Change| (change.object_name(), format!("{kind}{}", action(change)));
    match owner {
        Owner::Change(id) => of_change("", report.change(id)),
        Owner::Deferred(at) => of_change("deferred ", &report.deferred[at].change),
        Owner::Drift(at) => of_change("recorded ", &report.drift[at].change),
        Owner::Output(at) => (report.outputs[at].address(), report.outputs[at].action.steps().into()),
        Owner::Invocation(at) => {
            let invocation = &report.invocations[at];
            let trigger = invocation.trigger.as_ref().map(|(address, event)| format!(" on {event} of {address}"));
            (invocation.address.to_string(), format!("invoke{}", trigger.unwrap_or_default()))
        }
    }
}

fn action(change: &Change) -> String {
    let moved = change.previous_address.as_ref().map(|address| format!("move from {address}"));
    let import =
        change.import.as_ref().map(|import| format!("import {}", import.id.as_deref().unwrap_or("by identity")));
    let own = match change.action {
        Action::NoOp => None,
        Action::DeleteThenCreate => Some("replace".into()),
        Action::CreateThenDelete => Some("replace, creating first".into()),
        _ => Some(change.action.steps().to_owned()),
    };
    [moved, import, own].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

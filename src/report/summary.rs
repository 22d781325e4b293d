//! The counts of the `Plan:` line.

use super::{Change, Invocation, Report};
use crate::plan::{Action, Engine};

/// `add`, `change` and `destroy` count as Terraform does, so a replacement is in two of them.
#[derive(Debug, Default, serde::Serialize)]
pub struct Summary {
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
    pub replace: usize,
    pub import: usize,
    pub forget: usize,
    pub read: usize,
    #[serde(rename = "move")]
    pub moved: usize,
    pub invoke: usize,
    /// Changes with an action that we do not know.
    pub other: usize,
}

impl Summary {
    pub(super) fn new(changes: &[Change], invocations: &[Invocation]) -> Summary {
        let invoke = invocations.iter().filter(|invocation| invocation.deferred.is_none()).count();
        let mut summary = Summary { invoke, ..Summary::default() };
        for change in changes.iter().filter(|change| change.is_shown()) {
            let action = &change.action;
            summary.add += usize::from(action.creates());
            summary.change += usize::from(*action == Action::Update);
            summary.destroy += usize::from(action.destroys());
            summary.replace += usize::from(action.replaces());
            summary.import += usize::from(change.import.is_some());
            summary.forget += usize::from(action.forgets());
            summary.read += usize::from(*action == Action::Read);
            summary.moved += usize::from(change.previous_address.is_some());
            summary.other += usize::from(matches!(action, Action::Other(_)));
        }
        summary
    }
}

impl Report {
    /// What follows `Plan: `. Terraform leaves forgotten objects out of it, and OpenTofu does not.
    pub fn totals(&self) -> String {
        let Summary { add, change, destroy, import, forget, invoke, other, .. } = self.summary;
        let if_any = |count: usize, text: String| if count > 0 { text } else { String::new() };
        let forget = if self.engine == Engine::OpenTofu { forget } else { 0 };
        [
            if_any(import, format!("{import} to import, ")),
            format!("{add} to add, {change} to change, {destroy} to destroy"),
            if_any(forget, format!(", {forget} to forget")),
            if_any(other, format!(", {other} with an unrecognized action")),
            ".".to_owned(),
            if_any(invoke, format!(" Actions: {invoke} to invoke.")),
        ]
        .concat()
    }
}

//! What a match left out, and the one notice that says so.

use crate::config::hcl::Fault;

/// How many findings a notice names before it counts the rest.
const NAMED: usize = 4;

#[derive(Default)]
pub struct Findings {
    pub(super) list: Vec<Finding>,
    /// The source is this plan's, or once was.
    pub is_related: bool,
}

/// A module's address is empty for the root module.
pub(super) enum Finding {
    Fault(Fault),
    Missing(String),
    Rejected(String),
    /// Names a declaration or one of its arguments.
    Differs(String),
}

impl Findings {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// None if all of the source was used. `place` says where it was read.
    pub fn notice(&self, place: &str) -> Option<String> {
        const REMEDY: &str = "pass the binary plan with --source PLANFILE";
        let (verdict, remedy) = match self.list.last()? {
            Finding::Missing(module) if module.is_empty() => {
                return Some(format!("No source was found in {place}. Name the root module's directory, or {REMEDY}."));
            }
            Finding::Rejected(module) if module.is_empty() => {
                let verdict = "does not match this plan and was not used";
                return Some(format!("The source in {place} {verdict}. Plan again, or {REMEDY}."));
            }
            _ if self.list.iter().all(|finding| matches!(finding, Finding::Missing(_))) => {
                ("is incomplete", "Run `terraform init` there")
            }
            _ if self.list.iter().all(|finding| matches!(finding, Finding::Fault(_))) => {
                ("was not all read", "Correct the source")
            }
            _ => ("matches this plan only in part", "Plan again"),
        };
        let mut named: Vec<String> = self.list.iter().take(NAMED).map(Finding::describe).collect();
        if self.list.len() > NAMED {
            named.push(format!("and {} more", self.list.len() - NAMED));
        }
        let named = named.join("; ");
        Some(format!("The source in {place} {verdict}: {named}. Origins there are less exact. {remedy}, or {REMEDY}."))
    }
}

impl Finding {
    fn describe(&self) -> String {
        match self {
            Finding::Fault(fault) => fault.to_string(),
            Finding::Missing(module) => format!("{module} is missing"),
            Finding::Rejected(module) => format!("{module} is not the module that was planned"),
            Finding::Differs(name) => format!("{name} differs"),
        }
    }
}

//! How a change edits the file with the team's rules, by which that same change is judged.

use crate::redact::{Label, Secrets};

#[derive(Debug)]
pub struct RulesEdit<Text = String> {
    pub file: Text,
    pub differences: Vec<Text>,
}

impl RulesEdit {
    pub(super) fn redacted(&self, secrets: &Secrets) -> RulesEdit<Label> {
        RulesEdit {
            file: secrets.name(&self.file),
            differences: self.differences.iter().map(|it| secrets.name(it)).collect(),
        }
    }
}

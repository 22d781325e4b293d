//! The names of files, directories and stacks.
//!
//! The repository's readers see these, so only `--mask` hides them. A sensitive variable that holds `production`
//! must not hide the stack of that name.

use foldhash::HashMap;
use regex::bytes::Regex;

use super::copies::pattern_matches;
use super::secrets::masked;
use super::{Label, Secrets};
use crate::base::value::Location;

/// The label of each stack of a run. No two stacks share one, even if their names are masked.
pub struct StackLabels<'a> {
    secrets: &'a Secrets,
    numbered: HashMap<String, Label>,
}

/// `text` without the matches of `--mask`.
pub fn without_matches(text: &str, patterns: &[Regex]) -> Label {
    masked(&text.into(), pattern_matches(text, patterns))
}

impl Secrets {
    pub fn name(&self, name: &str) -> Label {
        without_matches(name, self.patterns())
    }

    pub fn location(&self, location: Option<&Location>) -> Option<Location<Label>> {
        let Location { file, line } = location?;
        Some(Location { file: masked(file, pattern_matches(file, self.patterns())), line: *line })
    }

    /// Names that read the same once they are masked get a number each.
    pub fn stack_labels<'n>(&self, names: impl Iterator<Item = &'n str>) -> StackLabels<'_> {
        let mut by_label: HashMap<Label, Vec<&str>> = HashMap::default();
        for name in names {
            by_label.entry(self.name(name)).or_default().push(name);
        }
        let mut numbered = HashMap::default();
        for (label, names) in by_label.iter().filter(|(label, names)| names.len() > 1 && ***label != *names[0]) {
            for (at, name) in names.iter().enumerate() {
                numbered.insert(name.to_string(), Label(format!("{label} #{}", at + 1).into()));
            }
        }
        StackLabels { secrets: self, numbered }
    }
}

impl StackLabels<'_> {
    pub fn of(&self, name: &str) -> Label {
        self.numbered.get(name).cloned().unwrap_or_else(|| self.secrets.name(name))
    }
}

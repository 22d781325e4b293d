//! Lays out the cause tree.

use super::entries::symbol;
use super::line::Role;
use super::writer::Layout;
use crate::input::plan::Action;
use crate::redact::sentence::{Phrase, Sentence};
use crate::report::Tally;
use crate::report::diff::DiffAction;
use crate::report::tree::{Branch, CauseTree};
use crate::report::words::Explanation;

impl Layout<'_, '_> {
    pub fn cause_tree(&mut self, tree: &CauseTree) {
        tree.roots.iter().for_each(|root| self.branch(root, "", ""));
        self.hidden("", tree.hidden);
    }

    /// A line that starts with `lead` and the symbol of `action`.
    pub fn begin_action(&mut self, lead: &str, action: &Action) {
        self.begin(0, "", DiffAction::Keep);
        self.put(Role::Comment, lead);
        self.put(if action.destroys() { Role::Danger } else { Role::Plain }, &format!("{:>3} ", symbol(action)));
    }

    /// A line of `lead` and a sentence.
    pub fn sentence_line(&mut self, lead: &str, role: Role<'static>, sentence: &Sentence) {
        self.begin(0, "", DiffAction::Keep);
        self.put(Role::Comment, lead);
        self.sentence(role, sentence);
        self.end();
    }

    /// An entry of a list: its headline after `lead`, and below that its details and what can be copied.
    pub fn explanation(&mut self, lead: &str, entry: &Explanation) {
        self.sentence_line(lead, Role::Plain, &entry.headline);
        let margin = " ".repeat(lead.len());
        for (depth, line) in &entry.below {
            self.sentence_line(&format!("{margin}{}- ", "  ".repeat(*depth)), Role::Plain, line);
        }
        for detail in &entry.details {
            self.sentence_line(&format!("{margin}- "), Role::Plain, detail);
        }
        for line in entry.snippet.iter().flat_map(|snippet| &snippet.lines) {
            self.prose(&[(Role::Plain, &format!("{margin}    ")), (Role::Strong, line)]);
        }
    }

    /// Ends a line that `begin_action` started.
    pub fn end_action(&mut self, name: &str, detail: &Sentence) {
        self.put(Role::Strong, name);
        if !detail.is_empty() {
            self.plain("    ");
            self.sentence(Role::Plain, detail);
        }
        self.end();
    }

    fn sentence(&mut self, role: Role<'static>, sentence: &Sentence) {
        for phrase in &sentence.0 {
            self.put_display(if matches!(phrase, Phrase::Strong(_)) { Role::Strong } else { role }, phrase);
        }
    }

    /// `lead` starts the branch's own line, and `margin` the lines below it.
    fn branch(&mut self, branch: &Branch, lead: &str, margin: &str) {
        let Some(cause) = self.report.causes.get(branch.changes[0]) else { return };
        self.begin_action(lead, &cause.action);
        let separator = if branch.detail.is_empty() { "" } else { "; " };
        let sharing =
            branch.shares_effects.then(|| Sentence::of(format!("{separator}also causes changes listed elsewhere")));
        self.end_action(&branch.name, &branch.detail.clone().then(sharing.unwrap_or_default()));

        let has_hidden = branch.hidden.count() > 0;
        let note_margin =
            format!("{margin}{}", if branch.children.is_empty() && !has_hidden { "      " } else { " │    " });
        for note in &branch.notes {
            self.sentence_line(&note_margin, Role::Origin, &note.text);
            note.remedy.iter().for_each(|remedy| self.sentence_line(&note_margin, Role::Comment, remedy));
        }
        for (index, child) in branch.children.iter().enumerate() {
            let (fork, below) = if index + 1 == branch.children.len() && !has_hidden {
                (" └─ ", "    ")
            } else {
                (" ├─ ", " │  ")
            };
            self.branch(child, &format!("{margin}{fork}"), &format!("{margin}{below}"));
        }
        self.hidden(&format!("{margin} └─ "), branch.hidden);
    }

    fn hidden(&mut self, lead: &str, hidden: Tally) {
        if hidden.count() > 0 {
            let role = if hidden.losses() > 0 { Role::Danger } else { Role::Plain };
            self.sentence_line(lead, role, &Sentence::of(format!("... and {hidden}")));
        }
    }
}

//! Lays out previews. Each is labelled as one, and its line still says `(known after apply)`.

use super::line::Role;
use super::values::{Setting, UNKNOWN};
use super::writer::{Layout, NO_SYMBOL, PreviewNote};
use crate::diff::{Diff, Edit, Node, Pending};
use crate::plan::Action;
use crate::redact::{Redacted, Text};
use crate::report::{Kind, Source};

/// How much of a preview the folded form shows.
pub(super) enum Brevity {
    Whole,
    /// One line, which says that nothing known has changed.
    Unchanged,
    /// Nothing: it is the provider's copy of arguments that stand beside it.
    Omitted,
    /// A comment below the line. With no hole in it, it would look like a known value in its place.
    Below,
}

impl<'a> Layout<'a, '_> {
    pub(super) fn brevity(&self, pending: &Pending, preview: &Diff) -> Brevity {
        let Some(origin) = pending.id.and_then(|id| self.report.origin(id)) else { return Brevity::Whole };
        // A value that now comes from a new object is worth seeing, even if the text around it stays.
        let is_new = |source: &Source| self.report.change(source.attribute.change).action == Action::Create;
        let is_known =
            matches!(preview.after, Some(Redacted::Bool(_) | Redacted::Number(_) | Redacted::String(Text::Plain(_))));
        match preview.node {
            _ if origin.kind == Kind::Provider => Brevity::Omitted,
            Node::Scalar if is_known => Brevity::Below,
            Node::Scalar => Brevity::Whole,
            _ if preview.edit == Edit::Keep => Brevity::Unchanged,
            _ if preview.edit == Edit::Fill && !origin.sources.iter().any(is_new) => Brevity::Unchanged,
            _ => Brevity::Whole,
        }
    }

    pub(super) fn preview(&mut self, unknown: &Diff<'a>, preview: &Diff<'a>, at: Setting) {
        let id = unknown.unknowns().first().copied();
        self.preview_note = Some(PreviewNote { id, unchanged: !preview.edit.alters(), forces: unknown.forces });
        self.in_preview = true;
        self.value(preview, at);
        self.in_preview = false;
    }

    pub(super) fn put_preview_note(&mut self, note: &PreviewNote) {
        self.put(Role::Comment, if note.unchanged { " # preview, known parts unchanged " } else { " # preview " });
        self.put(Role::Comment, UNKNOWN);
        self.origins(note.id.as_slice());
        if note.forces {
            self.put(Role::Danger, " # forces replacement");
        }
    }

    pub(super) fn unchanged_preview(&mut self, unknown: &Diff<'a>) {
        self.plain(UNKNOWN);
        self.origins(unknown.unknowns());

        self.put(Role::Comment, " # preview: known parts unchanged");
        self.forces(unknown);
    }

    pub(super) fn known_preview(&mut self, preview: &Diff<'a>, at: Setting) {
        self.begin(at.depth, NO_SYMBOL, Edit::Keep);
        self.put(Role::Comment, if preview.edit == Edit::Keep { "# preview, unchanged: " } else { "# preview: " });
        self.scalar(preview.after, false);
        self.end();
    }
}

//! Lays out one value. It continues the current line, and leaves its own last line open.

use super::line::UNKNOWN;
use super::line::{Role, Shown};
use super::writer::Layout;
use crate::base::value::Encoding;
use crate::redact::{MASK, Redacted};
use crate::render::escape;
use crate::report::diff::{self, Diff, DiffAction, DiffNode, DiffSide, Marking, Move, TextPiece};
use crate::report::words;

/// How one form of the diff shows an unknown value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnknownForm {
    /// The old value, then `(known after apply)`.
    OldValue,
    /// From the old value to the preview.
    Preview,
    /// One line, since it stays.
    Brief,
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub depth: usize,
    /// A removal ends in `-> null`.
    pub to_null: bool,
    /// Unchanged members are shown too.
    pub unfolded: bool,
    /// It is a member of a sequence, so a reader needs to see which.
    pub among_others: bool,
    /// It is part of an old value that gives way to an unknown one, so it does not become null.
    pub becomes_unknown: bool,
}

impl Setting {
    pub fn deeper(self, to_null: bool) -> Setting {
        Setting { depth: self.depth + 1, to_null, among_others: false, ..self }
    }
}

impl<'a> Layout<'a, '_> {
    /// A value with the lines that go before and after it. `lead` writes what precedes it on its
    /// first line, and `tail` follows it on its last.
    pub(super) fn entry(&mut self, diff: &Diff<'a>, at: Setting, lead: &dyn Fn(&mut Self), tail: &'static str) {
        if let DiffNode::Sensitive(Some(marking)) = diff.node {
            self.marking_warning(at.depth, marking, "attribute value");
        }
        let lines = |layout: &mut Self, write: &dyn Fn(&mut Self)| {
            layout.begin_edit(at.depth, diff.edit);
            layout.stand_ins.clone_from(&diff.stand_ins);
            lead(layout);
            write(layout);
            layout.end();
        };
        let whole = |layout: &mut Self| {
            layout.value(diff, at);
            // After a source, a comma would promise another. After a note it would be lost.
            if !tail.is_empty()
                && layout.traced(diff.unknowns()).is_empty()
                && (diff.moved.is_none() || !matches!(diff.node, DiffNode::Scalar))
            {
                layout.plain(tail);
            }
        };
        match &diff.node {
            DiffNode::Unknown(pending) => {
                let in_form = |layout: &mut Self, form| match (form, &pending.preview) {
                    (UnknownForm::Brief, _) => lines(layout, &|layout| layout.brief(diff)),
                    (UnknownForm::Preview, Some(preview)) => lines(layout, &|layout| {
                        layout.preview(diff, preview, at);
                        layout.plain(tail);
                    }),
                    _ => lines(layout, &whole),
                };
                match self.forms(diff, pending) {
                    [folded, full] if folded == full && !pending.preview.as_deref().is_some_and(has_brief_form) => {
                        in_form(self, full)
                    }
                    [folded, full] => {
                        self.only(Shown::Folded, |layout| in_form(layout, folded));
                        self.only(Shown::Full, |layout| in_form(layout, full));
                    }
                }
            }
            DiffNode::Encoded(Encoding::Json, document) if self.report.explained && is_respelled(diff, document) => {
                self.only(Shown::Folded, |layout| {
                    lines(layout, &|layout| {
                        layout.put_display(Role::Plain, format_args!("jsonencode(...){tail}"));
                        layout.put_comment(Role::Comment, "same content; only order or whitespace changes");
                        layout.forces(diff);
                    });
                });
                self.only(Shown::Full, |layout| lines(layout, &whole));
            }
            // A brief form has other lines, and so another first one.
            _ if has_brief_form(diff) || self.fits_one_line(diff) => {
                self.only(Shown::Folded, |layout| lines(layout, &whole));
                self.only(Shown::Full, |layout| lines(layout, &whole));
            }
            _ => lines(self, &whole),
        }
        self.routes(diff.unknowns(), at.depth);
    }

    pub(super) fn value(&mut self, diff: &Diff<'a>, at: Setting) {
        match &diff.node {
            DiffNode::Scalar => {
                match (diff.before, diff.after) {
                    (Some(old), Some(new)) if diff.edit != DiffAction::Keep && !diff.only_moves() => {
                        self.edited_scalar(old, new)
                    }
                    _ => self.scalar(diff.after.or(diff.before), self.in_preview && diff.after.is_some()),
                }
                match diff.after {
                    _ if diff.edit == DiffAction::Keep => {}
                    Some(Redacted::Number(digits)) => self.mark_if_expected([TextPiece::Literal(digits)].into_iter()),
                    Some(Redacted::Bool(flag)) => {
                        self.mark_if_expected([TextPiece::Literal(if *flag { "true" } else { "false" })].into_iter())
                    }
                    after => after
                        .and_then(diff::as_text)
                        .into_iter()
                        .for_each(|text| self.mark_if_expected(diff::pieces(text))),
                }
                self.finish(diff, at);
            }
            DiffNode::Sensitive(_) => {
                self.plain(MASK);
                self.origins(diff.unknowns());
                self.null_suffix(diff, at);
                self.changed_keys(diff);
                self.outlook(diff);
            }
            DiffNode::WriteOnly => {
                self.plain("(write-only attribute)");
                self.finish(diff, at);
            }
            DiffNode::Unknown(pending) => {
                if let Some(old) = &pending.old {
                    self.value(old, Setting { to_null: false, becomes_unknown: self.report.explained, ..at });
                    self.plain(" -> ");
                }
                self.plain(UNKNOWN);
                self.origins(diff.unknowns());
                self.outlook(diff);
            }
            DiffNode::Swap(sides) => {
                self.value(&sides[0], Setting { to_null: false, ..at });
                self.plain(" -> ");
                self.value(&sides[1], at);
                self.forces(diff);
            }
            DiffNode::Encoded(Encoding::Json, document) => self.json(diff, document, at),
            DiffNode::Encoded(encoding, text) => {
                self.document(
                    if *encoding == Encoding::Gzip { "base64gzip(" } else { "base64encode(" },
                    diff,
                    text,
                    at,
                );
                if is_respelled(diff, text) {
                    self.put_comment(Role::Comment, "same content; only the compression changes");
                }
            }
            DiffNode::Lines(text) => self.text(diff, text, at),
            DiffNode::Collection(_) if self.shown == Shown::Folded && self.fits_one_line(diff) => {
                self.one_line(diff);
                self.finish(diff, at);
            }
            DiffNode::Collection(collection) => self.collection(diff, collection, at),
        }
    }

    pub(super) fn changed_keys(&mut self, diff: &Diff) {
        if self.report.explained
            && let Some(keys) = diff.changed_keys()
        {
            self.put_comment(Role::Comment, words::changed_keys(&keys));
        }
    }

    /// Ends a value that has no line of its own to open it.
    pub(super) fn finish(&mut self, diff: &Diff, at: Setting) {
        self.null_suffix(diff, at);
        self.forces(diff);
    }

    pub(super) fn null_suffix(&mut self, diff: &Diff, at: Setting) {
        if at.to_null && !at.becomes_unknown && diff.edit == DiffAction::Delete {
            self.put(Role::Comment, " -> null");
        }
    }

    /// The notes at the end of a value's first line.
    pub(super) fn forces(&mut self, diff: &Diff) {
        if let Some(Move { from, to, .. }) = diff.moved {
            self.put_comment(Role::Comment, format_args!("moved from index {from} to {to}"));
        }
        if diff.forces {
            self.put_comment(Role::Danger, "forces replacement");
        }
    }

    pub(super) fn scalar(&mut self, value: DiffSide<'a>, may_have_holes: bool) {
        match value {
            Some(Redacted::Bool(flag)) => self.plain(if *flag { "true" } else { "false" }),
            Some(Redacted::Number(number)) => self.put(Role::Plain, number),
            Some(Redacted::Sensitive(_)) => self.plain(MASK),
            Some(Redacted::Hole(hole)) => self.put_display(Role::Hole(hole), hole),
            Some(value) if let Some(text) = diff::as_text(value) => {
                self.plain("\"");
                diff::pieces(text)
                    .for_each(|piece| self.piece(piece, Role::Plain, escape::push_quoted, may_have_holes));
                self.plain("\"");
            }
            _ => self.plain("null"),
        }
    }

    /// Where there may be holes, a literal `${` is written `$${`, as in HCL.
    pub(super) fn piece(
        &mut self,
        piece: TextPiece<'a>,
        role: Role<'a>,
        push: fn(&mut String, &str),
        may_have_holes: bool,
    ) {
        match piece {
            TextPiece::Literal(text) if may_have_holes && text.contains("${") => {
                self.line.push(role, self.shown, |out| push(out, &text.replace("${", "$${")));
            }
            TextPiece::Literal(text) => self.line.push(role, self.shown, |out| push(out, text)),
            TextPiece::Masked(_) => self.put(role, MASK),
            TextPiece::Hole(hole) => self.put_display(Role::Hole(hole), hole),
        }
    }

    /// What a string holds, within a call of the function that would write it.
    pub(super) fn document(&mut self, call: &'static str, string: &Diff<'a>, document: &Diff<'a>, at: Setting) {
        self.plain(call);
        self.value(document, Setting { to_null: false, among_others: false, ..at });
        self.plain(")");
        self.finish(string, at);
    }

    /// As Terraform lays it out.
    fn json(&mut self, diff: &Diff<'a>, document: &Diff<'a>, at: Setting) {
        let is_respelled = is_respelled(diff, document);
        if self.report.explained && !is_respelled {
            return self.document("jsonencode(", diff, document, at);
        }
        let note = |layout: &mut Self| match (is_respelled, diff.forces) {
            (true, true) => layout.put_comment(Role::Danger, "whitespace changes force replacement"),
            (true, false) if layout.report.explained => {
                layout.put_comment(Role::Comment, "order or whitespace changes")
            }
            (true, false) => layout.put_comment(Role::Comment, "whitespace changes"),
            (false, _) => {}
        };
        let inner = Setting { unfolded: at.unfolded || is_respelled, ..at.deeper(false) };
        let is_empty = matches!(&document.node, DiffNode::Collection(collection) if collection.members.is_empty());
        self.plain("jsonencode(");
        if is_empty {
            self.value(document, inner);
            self.plain(")");
            note(self);
        } else {
            note(self);
            self.end();
            match document.edit {
                DiffAction::Update => self.begin_edit(inner.depth, document.edit),
                _ => self.begin_within(inner.depth, diff),
            }
            self.value(document, inner);
        }
        if !is_respelled {
            self.forces(diff);
        }
        if !is_empty {
            self.end();
            self.begin_within(at.depth, diff);
            self.plain(")");
            self.null_suffix(diff, at);
        }
    }

    pub(super) fn marking_warning(&mut self, depth: usize, marking: Marking, what: &str) {
        let (first, second) = match marking.now_sensitive {
            true => ("will be marked as sensitive and will not", "display in UI output after applying this change."),
            false => ("will no longer be marked as sensitive", "after applying this change."),
        };
        let unchanged = if marking.same_value && what != "block" { " The value is unchanged." } else { "" };
        for text in [format!("  # Warning: this {what} {first}"), format!("  # {second}{unchanged}")] {
            self.begin(depth, "", DiffAction::Keep);
            self.put(Role::Comment, &text);
            self.end();
        }
    }
}

fn is_respelled(string: &Diff, document: &Diff) -> bool {
    string.edit == DiffAction::Update && document.edit == DiffAction::Keep && !string.only_moves()
}

fn has_brief_form(diff: &Diff) -> bool {
    match &diff.node {
        DiffNode::Lines(text) => text.brief.is_some(),
        DiffNode::Encoded(_, inner) => has_brief_form(inner),
        _ => false,
    }
}

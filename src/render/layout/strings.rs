//! Lays out strings: text of several lines, and the changed part of a long one.

use super::line::{Role, Shown};
use super::values::Setting;
use super::writer::Layout;
use crate::redact::Redacted;
use crate::render::escape;
use crate::report::diff::{self, Brief, Cosmetic, Diff, DiffAction, LineDiff, TextLine, TextPiece};

/// Unchanged lines that stay on each side of a changed one.
const CONTEXT_LINES: usize = 2;
/// Shorter strings are shown whole.
const LONG_TEXT_LINES: usize = 10;
/// A longer line shows only its changes, with this many bytes on each side of them.
const LONG_LINE_BYTES: usize = 200;
const CONTEXT_BYTES: usize = 24;

impl<'a> Layout<'a, '_> {
    pub(super) fn edited_scalar(&mut self, old: &'a Redacted, new: &'a Redacted) {
        let texts = diff::as_text(old).zip(diff::as_text(new));
        let is_long = |text| diff::pieces(text).map(length).sum::<usize>() > LONG_LINE_BYTES;
        match texts.filter(|(old, new)| self.report.explained && is_long(old) && is_long(new)) {
            Some((old, new)) => {
                for (line, (open, may_have_holes)) in
                    diff::marked_words(old, new).iter().zip([("\"", false), (" -> \"", self.in_preview)])
                {
                    self.plain(open);
                    self.words(line, escape::push_quoted, may_have_holes);
                    self.plain("\"");
                }
            }
            None => {
                self.scalar(Some(old), false);
                self.plain(" -> ");
                self.scalar(Some(new), self.in_preview);
            }
        }
        self.cosmetic_note(texts.and_then(|(old, new)| diff::cosmetic(old, new)).as_slice(), true);
    }

    pub(super) fn text(&mut self, diff: &Diff<'a>, text: &LineDiff<'a>, at: Setting) {
        let brief = if self.shown == Shown::Folded { text.brief.as_ref() } else { None };
        match brief {
            Some(Brief::Yaml { document, changes_comments }) => self.yaml(diff, document, *changes_comments, at),
            Some(Brief::Lines(lines, kinds)) => self.heredoc(diff, lines, kinds, at),
            None => self.heredoc(diff, &text.lines, &[], at),
        }
    }

    fn yaml(&mut self, diff: &Diff<'a>, document: &Diff<'a>, changes_comments: bool, at: Setting) {
        if document.edit == DiffAction::Keep {
            self.plain("yamlencode(...)");
            let what = if changes_comments { "spelling or comments change" } else { "the spelling changes" };
            self.put_comment(Role::Comment, format_args!("same content as YAML; only {what}"));
            return self.forces(diff);
        }
        self.document("yamlencode(", diff, document, Setting { unfolded: false, ..at });
        if changes_comments {
            self.put_comment(Role::Comment, "comments change too");
        }
    }

    /// `kinds` are the changes that `lines` leave out.
    fn heredoc(&mut self, diff: &Diff<'a>, lines: &[TextLine<'a>], kinds: &[Cosmetic], at: Setting) {
        let is_edited = self.report.explained && diff.edit == DiffAction::Update;
        self.plain("<<-EOT");
        if is_edited && !diff.only_moves() {
            let has_edits = lines.iter().any(|line| line.edit != DiffAction::Keep && line.indent.is_none());
            let texts = diff.before.and_then(diff::as_text).zip(diff.after.and_then(diff::as_text));
            let whole =
                texts.and_then(|(old, new)| diff::cosmetic(old, new)).or((!has_edits).then_some(Cosmetic::Whitespace));
            match kinds {
                [] => self.cosmetic_note(whole.as_slice(), true),
                _ => self.cosmetic_note(kinds, !has_edits),
            }
        }
        self.forces(diff);
        self.end();
        let mut done = 0;
        for run in lines.chunk_by(|a, b| (a.edit == DiffAction::Keep) == (b.edit == DiffAction::Keep)) {
            let head = if done == 0 && !diff.only_moves() { 0 } else { CONTEXT_LINES };
            done += run.len();
            let tail = if done == lines.len() { 0 } else { CONTEXT_LINES };
            let hidden = run.len().saturating_sub(head + tail);
            if !is_edited || lines.len() <= LONG_TEXT_LINES || run[0].edit != DiffAction::Keep || hidden < 2 {
                self.text_lines(diff, run, at);
                continue;
            }
            self.text_lines(diff, &run[..head], at);
            self.only(Shown::Full, |layout| layout.text_lines(diff, &run[head..head + hidden], at));
            self.count_unchanged(at.depth + 1, hidden, "line");
            self.text_lines(diff, &run[head + hidden..], at);
        }
        self.begin_within(at.depth, diff);
        self.plain("EOT");
        self.null_suffix(diff, at);
    }

    fn cosmetic_note(&mut self, kinds: &[Cosmetic], is_all: bool) {
        let names = kinds.iter().map(|kind| match kind {
            Cosmetic::ToCrlf => "line endings (LF to CRLF)",
            Cosmetic::ToLf => "line endings (CRLF to LF)",
            Cosmetic::Indentation => "indentation",
            Cosmetic::LetterCase => "letter case",
            Cosmetic::Whitespace => "whitespace",
        });
        if !kinds.is_empty() {
            let (extent, names) = (if is_all { "only" } else { "also" }, Vec::from_iter(names).join(" and "));
            self.put_comment(Role::Comment, format_args!("{extent} changes in {names}"));
        }
    }

    fn text_lines(&mut self, diff: &Diff, lines: &[TextLine<'a>], at: Setting) {
        for line in lines {
            match line.edit {
                DiffAction::Keep => self.begin_within(at.depth + 1, diff),
                edit => self.begin_edit(at.depth + 1, edit),
            }
            // Shell scripts are full of `${`, and doubling it on lines without holes would only distract.
            let has_holes = line.pieces.iter().any(|piece| matches!(piece, TextPiece::Hole(_)));
            self.words(line, escape::push_bare, has_holes);
            if line.edit == DiffAction::Create || diff.edit == DiffAction::Create {
                self.mark_if_expected(line.pieces.iter().copied());
            }
            if let Some([old, new]) = line.indent {
                self.put_comment(Role::Comment, format_args!("indentation {old} -> {new}"));
            }
            if let Some(was) = &line.was {
                self.put_comment(Role::Comment, "was: ");
                let mut is_indent = true;
                for mut piece in was.iter().copied() {
                    if is_indent && let TextPiece::Literal(text) = &mut piece {
                        *text = text.trim_start();
                    }
                    is_indent = piece == TextPiece::Literal("");
                    self.piece(piece, Role::Comment, escape::push_bare, false);
                }
            }
            self.end();
        }
    }

    /// One line with its changed words marked. A long one is folded down to them.
    fn words(&mut self, line: &TextLine<'a>, push: fn(&mut String, &str), may_have_holes: bool) {
        let put = |layout: &mut Self, pieces: &[TextPiece<'a>], role| {
            pieces.iter().for_each(|piece| layout.piece(*piece, role, push, may_have_holes));
        };
        if line.changed.is_empty() {
            return put(self, &line.pieces, Role::Plain);
        }
        let bytes = |pieces: &[TextPiece]| pieces.iter().copied().map(length).sum::<usize>();
        let (is_long, mut done) = (bytes(&line.pieces) > LONG_LINE_BYTES, 0);
        for run in line.changed.chunk_by(|a, b| a == b) {
            let (pieces, is_first) = (&line.pieces[done..done + run.len()], done == 0);
            done += run.len();
            let head = if is_first { 0 } else { context(pieces.iter()) };
            let tail = if done == line.pieces.len() { 0 } else { context(pieces[head..].iter().rev()) };
            let hidden = &pieces[head..pieces.len() - tail];
            if run[0] || !is_long || bytes(hidden) < 2 * CONTEXT_BYTES {
                put(self, pieces, if run[0] { Role::Changed } else { Role::Plain });
                continue;
            }
            put(self, &pieces[..head], Role::Plain);
            self.only(Shown::Full, |layout| put(layout, hidden, Role::Plain));
            self.only(Shown::Folded, |layout| {
                layout.put_display(Role::Comment, format_args!("[{} unchanged bytes]", bytes(hidden)))
            });
            put(self, &pieces[pieces.len() - tail..], Role::Plain);
        }
    }
}

fn length(piece: TextPiece) -> usize {
    if let TextPiece::Literal(text) = piece { text.len() } else { 1 }
}

/// How many of these pieces stay beside a change.
fn context<'p>(pieces: impl Iterator<Item = &'p TextPiece<'p>>) -> usize {
    let mut bytes = 0;
    pieces
        .take_while(|piece| {
            let had = bytes;
            bytes += length(**piece);
            had < CONTEXT_BYTES
        })
        .count()
}

//! Lays out the entries of a report as lines of typed spans. All wording, folding and escaping of
//! the diff is decided here; a view only styles the lines and puts its own sections around them.

mod causes;
mod collections;
mod entries;
mod line;
mod origins;
mod previews;
mod values;

use std::fmt::{Display, Write};

pub use entries::symbol;
pub use line::{Line, Role, Shown};

use super::escape;
use crate::diff::{Diff, Edit};
use crate::report::Report;
use crate::wording::plural;

/// The symbol of a line that does not change.
const NO_SYMBOL: &str = "   ";

pub struct Layout<'a, 's> {
    report: &'a Report,
    /// Whether the sink wants the lines that only the full form has.
    with_full: bool,
    sink: &'s mut dyn FnMut(&Line<'a>),
    line: Line<'a>,
    /// The form that is being laid out.
    shown: Shown,
    /// The note that ends the current line, if it opens a preview.
    preview_note: Option<previews::Note>,
    in_preview: bool,
    /// Arguments of a provider action, which are not changes.
    without_symbols: bool,
    scratch: String,
}

impl<'a, 's> Layout<'a, 's> {
    /// Without `with_full`, no line that is [`Shown::Full`] is made.
    pub fn new(report: &'a Report, with_full: bool, sink: &'s mut dyn FnMut(&Line<'a>)) -> Self {
        Layout {
            report,
            with_full,
            sink,
            line: Line::default(),
            shown: Shown::Always,
            preview_note: None,
            in_preview: false,
            without_symbols: false,
            scratch: String::new(),
        }
    }

    /// A line of a view's own, at the margin.
    pub fn prose(&mut self, spans: &[(Role<'a>, &str)]) {
        self.begin(0, "", Edit::Keep);
        spans.iter().for_each(|(role, text)| self.put(*role, text));
        self.end();
    }

    pub fn blank(&mut self) {
        self.prose(&[]);
    }

    /// Whatever `lay_out` makes is shown only in this form.
    pub fn only(&mut self, shown: Shown, lay_out: impl FnOnce(&mut Self)) {
        let outer = self.shown;
        match shown {
            Shown::Always => lay_out(self),
            Shown::Full if !self.with_full => {}
            _ if outer == Shown::Always || outer == shown => {
                self.shown = shown;
                lay_out(self);
                self.shown = outer;
            }
            _ => {}
        }
    }

    fn begin(&mut self, depth: usize, symbol: &'static str, edit: Edit) {
        self.line.reset(depth, symbol, edit, self.shown);
    }

    /// Starts a line with the symbol of `edit`.
    fn begin_edit(&mut self, depth: usize, edit: Edit) {
        let edit = if self.without_symbols { Edit::Keep } else { edit };
        let symbol = match edit {
            Edit::Keep => NO_SYMBOL,
            Edit::Create => "  +",
            Edit::Delete => "  -",
            Edit::Update | Edit::Fill => "  ~",
        };
        self.begin(depth, symbol, edit);
    }

    /// Starts a line without a symbol that belongs to `diff`, such as its closing bracket.
    fn begin_within(&mut self, depth: usize, diff: &Diff) {
        let is_whole = matches!(diff.edit, Edit::Create | Edit::Delete) && !self.without_symbols;
        self.begin(depth, NO_SYMBOL, if is_whole { diff.edit } else { Edit::Keep });
    }

    fn end(&mut self) {
        if let Some(note) = self.preview_note.take() {
            self.put_preview_note(&note);
        }
        self.line.disarm();
        (self.sink)(&self.line);
    }

    fn put(&mut self, role: Role<'a>, text: &str) {
        self.line.push(role, self.shown, |out| escape::push_bare(out, text));
    }

    fn plain(&mut self, text: &str) {
        self.put(Role::Plain, text);
    }

    fn put_display(&mut self, role: Role<'a>, value: impl Display) {
        self.scratch.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.scratch, "{value}");
        self.line.push(role, self.shown, |out| escape::push_bare(out, &self.scratch));
    }

    fn put_quoted(&mut self, text: &str) {
        self.line.push(Role::Plain, self.shown, |out| {
            out.push('"');
            escape::push_quoted(out, text);
            out.push('"');
        });
    }

    /// A line that stands for folded ones.
    fn count_line(&mut self, depth: usize, text: impl Display) {
        self.only(Shown::Folded, |layout| {
            layout.begin(depth, NO_SYMBOL, Edit::Keep);
            layout.put_display(Role::Comment, format_args!("# {text}"));
            layout.end();
        });
    }

    fn count_unchanged(&mut self, depth: usize, count: usize, noun: &str) {
        if count > 0 {
            self.count_line(depth, format_args!("({count} unchanged {noun}{} hidden)", plural(count)));
        }
    }
}

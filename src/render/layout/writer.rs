//! Builds one line at a time and hands it to a view. The files beside this one add a method for each thing to lay out.

use std::fmt::{Display, Write};

use foldhash::HashSet;

use super::line::{Line, NO_SYMBOL, Role, Shown};
use crate::base::text::plural;
use crate::base::value::UnknownId;
use crate::explain::forecast::Forecast;
use crate::render::escape;
use crate::report::diff::{Diff, DiffAction};
use crate::report::{Report, Source, words};

/// The comments that would make a line longer than this go below it.
const MAX_COLUMNS: usize = 120;

pub struct Layout<'a, 's> {
    pub(super) report: &'a Report,
    /// Whether the sink wants the lines that only the full form has.
    pub(super) with_full: bool,
    sink: &'s mut dyn FnMut(&Line<'a>),
    pub(super) line: Line<'a>,
    /// The form that is being laid out.
    pub(super) shown: Shown,
    /// The note that ends the current line, if it opens a preview.
    pub(super) preview_note: Option<PreviewNote<'a>>,
    pub(super) in_preview: bool,
    /// In a preview with expected values: the text that is known without them.
    pub(super) written: Option<HashSet<&'a str>>,
    /// The current line shows an expected value.
    pub(super) is_expected: bool,
    /// The stand-ins in the value that the current line opens.
    pub(super) stand_ins: Vec<usize>,
    /// Arguments of a provider action, which are not changes.
    pub(super) without_symbols: bool,
    /// What is folded in the collection that the current line closes.
    pub(super) closing_counts: Vec<String>,
    /// The changes that the current one stands for.
    pub(super) group: Option<FoldedInstances>,
    scratch: String,
}

pub(super) struct FoldedInstances {
    /// Addresses, each with a count of instances.
    pub others: Vec<(String, usize)>,
    pub differs_from: Option<usize>,
}

/// Ends the first line of a preview.
pub(super) struct PreviewNote<'a> {
    pub id: Option<UnknownId>,
    /// If its holes name some of its sources, the others.
    pub unnamed: Option<Vec<&'a Source>>,
    pub forecast: Option<(UnknownId, &'a Forecast)>,
    pub forces: bool,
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
            written: None,
            is_expected: false,
            stand_ins: Vec::new(),
            without_symbols: false,
            closing_counts: Vec::new(),
            group: None,
            scratch: String::new(),
        }
    }

    /// A line of a view's own, at the margin.
    pub fn prose(&mut self, spans: &[(Role<'a>, &str)]) {
        self.begin(0, "", DiffAction::Keep);
        spans.iter().for_each(|(role, text)| self.put(*role, text));
        self.end();
    }

    pub fn heading(&mut self, text: &str) {
        self.blank();
        self.prose(&[(Role::Strong, text)]);
    }

    pub fn blank(&mut self) {
        self.prose(&[]);
    }

    /// Whatever `lay_out` makes is shown only in this form.
    #[inline]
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

    pub(super) fn begin(&mut self, depth: usize, symbol: &'static str, edit: DiffAction) {
        self.line.reset(depth, symbol, edit, self.shown);
    }

    /// Starts a line with the symbol of `edit`.
    pub(super) fn begin_edit(&mut self, depth: usize, edit: DiffAction) {
        let edit = if self.without_symbols { DiffAction::Keep } else { edit };
        let symbol = match edit {
            DiffAction::Keep => NO_SYMBOL,
            DiffAction::Create => "  +",
            DiffAction::Delete => "  -",
            DiffAction::Update => "  ~",
        };
        self.begin(depth, symbol, edit);
    }

    /// Starts a line without a symbol that belongs to `diff`, such as its closing bracket.
    pub(super) fn begin_within(&mut self, depth: usize, diff: &Diff) {
        let is_whole = matches!(diff.edit, DiffAction::Create | DiffAction::Delete) && !self.without_symbols;
        self.begin(depth, NO_SYMBOL, if is_whole { diff.edit } else { DiffAction::Keep });
    }

    pub(super) fn end(&mut self) {
        if std::mem::take(&mut self.is_expected) {
            self.put_comment(Role::Comment, "the new value is a forecast");
        }
        if let Some(note) = self.preview_note.take() {
            self.put_preview_note(&note);
        }
        for position in std::mem::take(&mut self.stand_ins) {
            self.put_comment(Role::Danger, words::stand_in(&self.report.stale_inputs[position]));
        }
        if !self.closing_counts.is_empty() {
            let counts = std::mem::take(&mut self.closing_counts).join(" ");
            self.only(Shown::Folded, |layout| layout.put_comment(Role::Comment, &counts));
        }
        let mut is_comment = false;
        loop {
            // Terraform's own diff keeps its lines. So does one with both forms, whose widths depend on the view.
            let below = if self.with_full || !self.report.explained {
                None
            } else {
                self.line.split_off_notes(MAX_COLUMNS, is_comment)
            };
            self.line.disarm();
            (self.sink)(&self.line);
            let Some(below) = below else { break };
            (self.line, is_comment) = (below, true);
        }
    }

    pub(super) fn put(&mut self, role: Role<'a>, text: &str) {
        self.line.push(role, self.shown, |out| escape::push_bare(out, text));
    }

    /// Words and signs of our own, which need no escaping.
    #[inline]
    pub(super) fn plain(&mut self, text: &'static str) {
        self.line.push(Role::Plain, self.shown, |out| out.push_str(text));
    }

    pub(super) fn put_display(&mut self, role: Role<'a>, value: impl Display) {
        self.scratch.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.scratch, "{value}");
        self.line.push(role, self.shown, |out| escape::push_bare(out, &self.scratch));
    }

    /// Goes on with ` # text`.
    pub(super) fn put_comment(&mut self, role: Role<'a>, text: impl Display) {
        self.line.start_note();
        self.put_display(role, format_args!(" # {text}"));
    }

    pub(super) fn put_quoted(&mut self, text: &str) {
        self.line.push(Role::Plain, self.shown, |out| {
            out.push('"');
            escape::push_quoted(out, text);
            out.push('"');
        });
    }

    /// A line that stands for folded ones.
    pub(super) fn count_line(&mut self, depth: usize, text: impl Display) {
        self.only(Shown::Folded, |layout| {
            layout.begin(depth, NO_SYMBOL, DiffAction::Keep);
            layout.put_display(Role::Comment, format_args!("# {text}"));
            layout.end();
        });
    }

    pub(super) fn count_unchanged(&mut self, depth: usize, count: usize, noun: &str) {
        if count > 0 {
            self.count_line(depth, format_args!("({count} unchanged {noun}{} hidden)", plural(count)));
        }
    }
}

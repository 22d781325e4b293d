//! Writes laid-out lines to a terminal, with or without colour.

use std::io::{self, Write};

use owo_colors::Style;

use super::layout::{Layout, Line, Role, Span};
use super::view::View;
use super::wrap;
use crate::base::threads;
use crate::report::Report;
use crate::report::diff::DiffAction;

/// Entries that one thread lays out at a time. A plan with fewer starts no thread.
const BATCH: usize = 500;
/// Room for the text of most batches.
const BATCH_BYTES: usize = 1000 * BATCH;

pub struct Terminal<'a, W> {
    report: &'a Report,
    printer: Printer<W>,
}

impl<'a, W: Write> Terminal<'a, W> {
    pub fn new(report: &'a Report, view: &View, out: W) -> Self {
        Terminal { report, printer: Printer { view: *view, out, started: false } }
    }

    /// Prints the lines that `lay_out` makes.
    pub fn print(&mut self, lay_out: impl FnOnce(&mut Layout<'a, '_>)) -> io::Result<()> {
        let (mut result, full) = (Ok(()), self.printer.view.full);
        let mut sink = |line: &Line| {
            if result.is_ok() {
                result = self.printer.line(line);
            }
        };
        lay_out(&mut Layout::new(self.report, full, &mut sink));
        result
    }

    /// Prints each entry in order, laying out several batches at once.
    pub fn print_each<T: Sync>(
        &mut self,
        entries: &[T],
        lay_out: impl Fn(&mut Layout<'a, '_>, &T) + Sync,
    ) -> io::Result<()> {
        if entries.len() <= BATCH {
            return self.print(|layout| entries.iter().for_each(|entry| lay_out(layout, entry)));
        }
        let (report, view) = (self.report, self.printer.view);
        let text_of = |batch: &[T]| {
            let mut terminal =
                Terminal { report, printer: Printer { view, out: Vec::with_capacity(BATCH_BYTES), started: true } };
            terminal
                .print(|layout| batch.iter().for_each(|entry| lay_out(layout, entry)))
                .map(|()| terminal.printer.out)
        };
        threads::stream(
            &Vec::from_iter(entries.chunks(BATCH)),
            |batch| text_of(batch),
            |text| self.printer.out.write_all(&text?),
        )
    }
}

struct Printer<W> {
    view: View,
    out: W,
    /// Every section starts with a blank line, which the first does not need.
    started: bool,
}

impl<W: Write> Printer<W> {
    fn line(&mut self, line: &Line) -> io::Result<()> {
        let full = self.view.full;
        let spans = || line.spans().filter(|span| span.shown.in_view(full));
        if !line.shown.in_view(full) || !self.started && spans().next().is_none() {
            return Ok(());
        }
        self.started = true;
        let margin = 4 * line.depth + if line.symbol.is_empty() { 0 } else { line.symbol.len() + 1 };
        self.indent(4 * line.depth)?;
        if self.view.color {
            line.symbol.chars().try_for_each(|c| write!(self.out, "{}", symbol_style(c).style(c)))?;
        } else {
            self.out.write_all(line.symbol.as_bytes())?;
        }
        if !line.symbol.is_empty() {
            self.out.write_all(b" ")?;
        }
        let Some((columns, _)) = self.view.screen else {
            if let Some(text) = line.as_plain_text(full).filter(|_| !self.view.color) {
                return self.out.write_all(text.as_bytes()).and_then(|()| self.out.write_all(b"\n"));
            }
            return self.row(spans(), line.edit, margin);
        };
        let (rows, hang) = wrap::rows(spans().collect(), margin, columns);
        for (at, row) in rows.iter().enumerate() {
            if at > 0 {
                self.write(&hang, || span_style(Role::Comment, line.edit))?;
            }
            self.row(row.iter().copied(), line.edit, if at > 0 { hang.chars().count() } else { margin })?;
        }
        Ok(())
    }

    fn indent(&mut self, mut columns: usize) -> io::Result<()> {
        const SPACES: [u8; 64] = [b' '; 64];
        while columns > SPACES.len() {
            self.out.write_all(&SPACES)?;
            columns -= SPACES.len();
        }
        self.out.write_all(&SPACES[..columns])
    }

    /// Ends a row that has `margin` columns so far. Without colour, carets on a row of their own mark changed words.
    fn row<'t, 'a: 't>(
        &mut self,
        spans: impl Iterator<Item = Span<'t, 'a>> + Clone,
        edit: DiffAction,
        margin: usize,
    ) -> io::Result<()> {
        let mut has_changed_words = false;
        for Span { text, role, .. } in spans.clone() {
            has_changed_words |= matches!(role, Role::Changed);
            self.write(text, || span_style(role, edit))?;
        }
        self.out.write_all(b"\n")?;
        if self.view.color || edit != DiffAction::Create || !has_changed_words {
            return Ok(());
        }
        let mark = |role: Role, c| {
            if c == '\t' {
                c
            } else if matches!(role, Role::Changed) {
                '^'
            } else {
                ' '
            }
        };
        let marks: String =
            spans.flat_map(|Span { text, role, .. }| text.chars().map(move |c| mark(role, c))).collect();
        self.indent(margin)?;
        writeln!(self.out, "{}", marks.trim_end())
    }

    fn write(&mut self, text: &str, style: impl FnOnce() -> Style) -> io::Result<()> {
        match self.view.color && !text.is_empty() {
            true => write!(self.out, "{}", style().style(text)),
            false => self.out.write_all(text.as_bytes()),
        }
    }
}

fn symbol_style(symbol: char) -> Style {
    match symbol {
        '+' => Style::new().green(),
        '-' | '.' | '!' | '?' => Style::new().red(),
        '~' => Style::new().yellow(),
        '<' | '=' => Style::new().cyan(),
        _ => Style::new(),
    }
}

fn span_style(role: Role, edit: DiffAction) -> Style {
    match role {
        Role::Plain | Role::Padding => Style::new(),
        Role::Strong => Style::new().bold(),
        Role::Comment => Style::new().bright_black(),
        Role::Danger => Style::new().red().bold(),
        Role::Changed if edit == DiffAction::Delete => Style::new().red().reversed(),
        Role::Changed => Style::new().green().reversed(),
        Role::Origin => Style::new().cyan(),
        Role::Source(_) => Style::new().cyan().bold(),
        Role::Hole(_) => Style::new().magenta(),
    }
}

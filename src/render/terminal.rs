//! Writes laid-out lines to a terminal, with or without colour.

use std::io::{self, Write};

use owo_colors::Style;

use super::View;
use super::layout::{Layout, Line, Role};
use crate::diff::Edit;
use crate::report::Report;

/// Prints the lines that `lay_out` makes.
pub fn print<'a>(
    report: &'a Report,
    view: &View,
    out: &mut impl Write,
    lay_out: impl FnOnce(&mut Layout<'a, '_>),
) -> io::Result<()> {
    let mut printer = Printer { view: *view, out: io::BufWriter::with_capacity(1 << 16, out), started: false };
    let mut result = Ok(());
    let mut sink = |line: &Line| {
        if result.is_ok() {
            result = printer.line(line);
        }
    };
    lay_out(&mut Layout::new(report, view.full, &mut sink));
    result.and_then(|()| printer.out.flush())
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
        (0..line.depth).try_for_each(|_| self.out.write_all(b"    "))?;
        if self.view.color {
            line.symbol.chars().try_for_each(|c| write!(self.out, "{}", symbol_style(c).style(c)))?;
        } else {
            self.out.write_all(line.symbol.as_bytes())?;
        }
        if !line.symbol.is_empty() {
            self.out.write_all(b" ")?;
        }
        spans().try_for_each(|span| self.write(span.text, || span_style(span.role, line.edit)))?;
        self.out.write_all(b"\n")?;
        if !self.view.color && line.edit == Edit::Create && spans().any(|span| span.role == Role::Changed) {
            self.underline(line)?;
        }
        Ok(())
    }

    fn write(&mut self, text: &str, style: impl FnOnce() -> Style) -> io::Result<()> {
        match self.view.color && !text.is_empty() {
            true => write!(self.out, "{}", style().style(text)),
            false => self.out.write_all(text.as_bytes()),
        }
    }

    /// Without colour, carets on a line of their own mark the changed words.
    fn underline(&mut self, line: &Line) -> io::Result<()> {
        let mut marks = "    ".repeat(line.depth + 1);
        for span in line.spans() {
            let mark = if span.role == Role::Changed { '^' } else { ' ' };
            marks.extend(span.text.chars().map(|c| if c == '\t' { c } else { mark }));
        }
        writeln!(self.out, "{}", marks.trim_end())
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

fn span_style(role: Role, edit: Edit) -> Style {
    match role {
        Role::Plain => Style::new(),
        Role::Strong => Style::new().bold(),
        Role::Comment => Style::new().bright_black(),
        Role::Danger => Style::new().red().bold(),
        Role::Changed if edit == Edit::Delete => Style::new().red().reversed(),
        Role::Changed => Style::new().green().reversed(),
        Role::Origin => Style::new().cyan(),
        Role::Source(_) => Style::new().cyan().bold(),
        Role::Hole(_) => Style::new().magenta(),
    }
}

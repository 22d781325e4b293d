//! The terminal view: the sections of a plan in order, and the colours of their lines.

use std::io::{self, Write};

use owo_colors::Style;

use super::View;
use super::layout::{Layout, Line, Role, Shown, plural};
use crate::diff::Edit;
use crate::plan::{Action, Engine};
use crate::report::Report;

const LEGEND: [(Action, &str); 9] = [
    (Action::Create, "create"),
    (Action::Update, "update in-place"),
    (Action::Delete, "destroy"),
    (Action::DeleteThenCreate, "destroy and then create replacement"),
    (Action::CreateThenDelete, "create replacement and then destroy"),
    (Action::Read, "read (data resources)"),
    (Action::Forget, "forget"),
    (Action::CreateThenForget, "create replacement and then forget"),
    (Action::ForgetThenCreate, "forget and then create replacement"),
];

pub fn text(reports: &[Report], view: &View, out: &mut impl Write) -> io::Result<()> {
    let mut printer = Printer { view: *view, out: io::BufWriter::with_capacity(1 << 16, out), started: false };
    for report in reports {
        let mut result = Ok(());
        let mut sink = |line: &Line| {
            if result.is_ok() {
                result = printer.line(line);
            }
        };
        sections(report, &mut Layout::new(report, view.full, &mut sink));
        result?;
    }
    printer.out.flush()
}

fn sections<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    if let Some(label) = &report.label {
        heading(layout, &format!("=== {label} ==="));
    }
    drift(report, layout);
    deferred(report, layout);
    changes(report, layout);
    // The end of the output is what stays on the screen, so the explained view saves the totals for it.
    if !report.explained {
        totals(report, layout);
    }
    invocations(report, layout);
    if report.changed_outputs().next().is_some() {
        heading(layout, "Changes to Outputs:");
        layout.outputs();
    }
    problems(report, layout);
    if report.explained {
        totals(report, layout);
    }
}

fn heading(layout: &mut Layout, text: &str) {
    layout.blank();
    layout.prose(&[(Role::Strong, text)]);
}

fn program(report: &Report) -> &'static str {
    match report.engine {
        Engine::Terraform => "Terraform",
        Engine::OpenTofu => "OpenTofu",
    }
}

fn drift<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    let entries = || report.drift.iter().filter(|drift| drift.change.is_shown());
    let form = |relevant| if relevant { Shown::Always } else { Shown::Full };
    let any_relevant = entries().any(|drift| drift.relevant);
    if entries().next().is_some() {
        let title = format!("Note: Objects have changed outside of {}", program(report));
        layout.only(form(any_relevant), |layout| heading(layout, &title));
    }
    for drift in entries() {
        layout.only(form(drift.relevant), |layout| {
            layout.blank();
            layout.drift(&drift.change);
        });
    }
    let hidden = entries().filter(|drift| !drift.relevant).count();
    if hidden > 0 && report.explained {
        let (other, objects) = (if any_relevant { " other" } else { "" }, plural(hidden));
        let count = format!("  # ({hidden}{other} object{objects} that changed outside of {} hidden)", program(report));
        layout.only(Shown::Folded, |layout| {
            layout.blank();
            layout.prose(&[(Role::Comment, &count)]);
        });
    }
    if any_relevant && report.refresh_only {
        layout.blank();
        layout.prose(&[(
            Role::Plain,
            "This is a refresh-only plan: applying it only records these changes in the state.",
        )]);
    }
}

fn deferred<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    let mut entries = report.deferred.iter().filter(|deferred| deferred.change.is_shown()).peekable();
    if entries.peek().is_some() {
        heading(layout, "Note: These changes are deferred to a later plan");
    }
    for deferred in entries {
        layout.blank();
        layout.deferred(deferred);
    }
}

fn changes<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    let is_used = |action: &Action| report.shown_changes().any(|(_, change)| change.action == *action);
    for (index, (action, meaning)) in LEGEND.iter().filter(|(action, _)| is_used(action)).enumerate() {
        if index == 0 {
            layout.blank();
            layout.prose(&[(Role::Plain, "Resource actions are indicated with the following symbols:")]);
        }
        layout.legend(action, meaning);
    }
    for (index, (_, change)) in report.shown_changes().enumerate() {
        if index == 0 {
            let intent = match report.errored {
                true => " planned the following actions, but then encountered a problem:",
                false => " will perform the following actions:",
            };
            layout.blank();
            layout.prose(&[(Role::Plain, program(report)), (Role::Plain, intent)]);
        }
        layout.blank();
        layout.change(change);
    }
}

fn invocations<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    for (index, invocation) in report.invocations.iter().filter(|one| !one.has_change).enumerate() {
        if index == 0 {
            heading(layout, "Provider actions:");
        }
        layout.blank();
        layout.invocation(invocation);
    }
}

fn problems<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    for (index, check) in report.failed_checks().enumerate() {
        if index == 0 {
            heading(layout, "Failed checks:");
        }
        layout.check(check);
    }
    if let Some(warning) = report.warning() {
        layout.blank();
        layout.prose(&[(Role::Danger, if report.errored { "Error: " } else { "Warning: " }), (Role::Strong, warning)]);
    }
}

fn totals(report: &Report, layout: &mut Layout) {
    let has_changes = report.shown_changes().next().is_some() || report.summary.invoke > 0;
    let has_drift = report.refresh_only && report.drift.iter().any(|drift| drift.change.is_shown());
    if has_changes || report.explained && (!report.is_empty() || has_drift) {
        layout.blank();
        layout.prose(&[(Role::Strong, "Plan:"), (Role::Plain, " "), (Role::Plain, &report.totals())]);
    } else if report.is_empty() && !report.errored && !has_drift {
        match report.warning() {
            Some(_) => heading(layout, "No changes in the part that was planned."),
            None => heading(layout, "No changes. Your infrastructure matches the configuration."),
        }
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
        (0..line.depth).try_for_each(|_| self.out.write_all(b"    "))?;
        if !line.symbol.is_empty() {
            for (at, c) in line.symbol.char_indices() {
                self.write(&line.symbol[at..=at], || symbol_style(c))?;
            }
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

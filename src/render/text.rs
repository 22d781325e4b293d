//! The terminal view: the diff of each plan, with its overview around it, and the table of stacks.

use std::io::{self, Write};

use super::layout::{Layout, Role, Shown};
use super::terminal::Terminal;
use super::text_overview::{self, TextOverview};
use super::view::View;
use crate::base::text::{counted, plural};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::report::{Change, Report, Run, StackRow, words};

/// A longer name of a stack does not move the others' plans to the right.
const MAX_COLUMN: usize = 40;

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
    let run = Run::new(reports, view.full);
    let mut rows: Vec<&StackRow> =
        run.rows.iter().filter(|row| row.report.missing.is_none() || row.report.errored).collect();
    rows.sort_by_key(|row| row.position);
    for (index, row) in rows.into_iter().enumerate() {
        if index > 0 {
            out.write_all(b"\n")?;
        }
        sections(row, view, &mut Terminal::new(row.report, view, &mut *out))?;
    }
    if run.is_several() || reports.iter().any(|report| report.missing.is_some()) {
        out.write_all(b"\n")?;
        Terminal::new(&reports[0], view, out).print(|layout| summary(&run, layout))?;
    }
    Ok(())
}

/// A line for each stack, with what follows below it.
fn summary(run: &Run, layout: &mut Layout) {
    layout.heading(&format!("=== {}", words::headline(run)));
    layout.blank();
    let rows: Vec<_> = run.rows.iter().map(|row| words::row(run, row)).collect();
    let width = |names: &Sentence| names.to_string().chars().count();
    let column = rows.iter().map(|row| width(&row.names)).filter(|it| *it <= MAX_COLUMN).max().unwrap_or(0);
    for words::RowCells { names, plan, then } in rows {
        let padding = " ".repeat(column.saturating_sub(width(&names)) + 2);
        layout.sentence_line("  ", Role::Plain, &names.words(padding).then(plan));
        for part in &then {
            layout.sentence_line(&" ".repeat(column + 6), Role::Origin, part);
        }
    }
}

fn sections<'a>(row: &'a StackRow<'a>, view: &View, terminal: &mut Terminal<'a, impl Write>) -> io::Result<()> {
    let report = row.report;
    let changes = if view.summary { Vec::new() } else { Vec::from_iter(report.listed_changes()) };
    let (idle, others): (Vec<_>, Vec<_>) =
        changes.iter().map(|(id, _)| *id).partition(|id| report.is_one_line(*id) && !view.full);
    let (overview, others) = threads::both_if_long(
        others.len(),
        || TextOverview::new(row, view),
        || report.alike(others.iter().map(|id| (Owner::Change(*id), report.change(*id))), view.full),
    );
    if report.label.is_some() {
        terminal.print(|layout| layout.heading(&format!("=== {} ===", words::names(row))))?;
    }
    terminal.print(|layout| overview.before_diff(layout))?;
    if !view.summary {
        terminal.print(|layout| {
            drift(report, view, layout);
            deferred(report, layout);
            introduction(report, &changes, layout);
        })?;
        terminal.print_each(&others, |layout, group| {
            layout.blank();
            layout.alike(group);
        })?;
        terminal.print(|layout| idle_changes(&idle, layout))?;
        terminal.print(|layout| after_changes(report, layout))?;
    }
    terminal.print(|layout| overview.after_diff(layout))?;
    if report.explained {
        terminal.print(|layout| overview.ending(layout))?;
    }
    Ok(())
}

/// A line each, with nothing between them.
fn idle_changes(ids: &[ChangeId], layout: &mut Layout) {
    if !ids.is_empty() {
        layout.blank();
        ids.iter().for_each(|id| layout.change(*id));
        layout.prose(&[(Role::Comment, "  # (--full shows what is hidden)")]);
    }
}

fn after_changes<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    if !report.explained {
        text_overview::totals(report, layout);
    }
    invocations(report, layout);
    if report.listed_outputs().next().is_some() {
        layout.heading("Changes to Outputs:");
        layout.outputs();
    }
    let hidden = report.hidden();
    if hidden > 0 {
        layout.blank();
        layout.prose(&[(Role::Comment, &format!("  # ({} hidden by --only)", counted(hidden, "change")))]);
    }
}

fn drift<'a>(report: &'a Report, view: &View, layout: &mut Layout<'a, '_>) {
    let shown = report.listed_drift(view.full).count();
    let any_relevant = shown > 0;
    if any_relevant {
        layout.heading(&format!("Note: Objects have changed outside of {}", report.engine.name()));
    }
    for group in report.alike(report.listed_drift(view.full), view.full) {
        layout.blank();
        layout.alike(&group);
    }
    let hidden = report.listed_drift(true).count() - shown;
    if hidden > 0 && report.explained {
        let (other, objects) = (if any_relevant { " other" } else { "" }, plural(hidden));
        let count =
            format!("  # ({hidden}{other} object{objects} that changed outside of {} hidden)", report.engine.name());
        layout.only(Shown::Folded, |layout| {
            layout.blank();
            layout.prose(&[(Role::Comment, &count)]);
        });
    }
}

fn deferred<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    let mut entries = report.listed_deferred().peekable();
    if entries.peek().is_some() {
        layout.heading("Note: These changes are deferred to a later plan");
    }
    for (_, deferred) in entries {
        layout.blank();
        layout.deferred(deferred);
    }
}

fn introduction(report: &Report, changes: &[(ChangeId, &Change)], layout: &mut Layout) {
    // Each header says in words what its symbol means.
    let is_used = |action: &Action| !report.explained && changes.iter().any(|(_, change)| change.action == *action);
    for (index, (action, meaning)) in LEGEND.iter().filter(|(action, _)| is_used(action)).enumerate() {
        if index == 0 {
            layout.blank();
            layout.prose(&[(Role::Plain, "Resource actions are indicated with the following symbols:")]);
        }
        layout.legend(action, meaning);
    }
    if !changes.is_empty() {
        let intent = match report.errored {
            true => " planned the following actions, but then encountered a problem:",
            false => " will perform the following actions:",
        };
        layout.blank();
        layout.prose(&[(Role::Plain, report.engine.name()), (Role::Plain, intent)]);
    }
}

fn invocations<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    for (index, invocation) in report.invocations.iter().filter(|one| !one.has_change).enumerate() {
        if index == 0 {
            layout.heading("Provider actions:");
        }
        layout.blank();
        layout.invocation(invocation);
    }
}

//! The terminal view: the sections of a plan in order.

use std::io::{self, Write};

use super::layout::{Layout, Role, Shown};
use super::terminal::Terminal;
use super::view::View;
use crate::base::text::{counted, plural};
use crate::base::value::ChangeId;
use crate::explain::blame::Blame;
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::report::tree::CauseTree;
use crate::report::words;
use crate::report::{Change, Report, Run, StackRow};

/// How much the ending lists. The first is for a pipe, and with the totals fits 40 lines.
const ROOMS: [Room; 5] = [
    Room { tree_lines: 33, groups: 10 },
    Room { tree_lines: 24, groups: 7 },
    Room { tree_lines: 18, groups: 5 },
    Room { tree_lines: 13, groups: 3 },
    Room { tree_lines: 9, groups: 1 },
];
const NAMED_DEFERRALS: usize = 3;
const NAMED_FINDINGS: usize = 6;
const NAMED_ADDRESSES: usize = 3;
/// A longer name of a stack does not move the others' plans to the right.
const MAX_COLUMN: usize = 40;
/// Up to this many changes need no tree unless some follow from others.
const SMALL_PLAN: usize = 10;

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

struct Room {
    tree_lines: usize,
    /// Of edits. Those that destroy, replace or grant are always listed.
    groups: usize,
}

pub fn text(reports: &[Report], view: &View, out: &mut impl Write) -> io::Result<()> {
    let run = Run::new(reports, view.full);
    let mut rows: Vec<&StackRow> =
        run.rows.iter().filter(|row| row.report.missing.is_none() || row.report.errored).collect();
    rows.sort_by_key(|row| reports.element_offset(row.report));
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
    heading(layout, &format!("=== {}", words::headline(run)));
    layout.blank();
    let rows: Vec<_> = run.rows.iter().map(|row| words::row(run, row)).collect();
    let width = |names: &Sentence| names.to_string().chars().count();
    let column = rows.iter().map(|[names, ..]| width(names)).filter(|it| *it <= MAX_COLUMN).max().unwrap_or(0);
    for [names, plan, then] in rows {
        let padding = " ".repeat(column.saturating_sub(width(&names)) + 2);
        layout.sentence_line("  ", Role::Plain, &names.words(padding).then(plan));
        then.split("; ").for_each(|part| layout.sentence_line(&" ".repeat(column + 6), Role::Origin, &part));
    }
}

fn sections<'a>(row: &StackRow<'a>, view: &View, terminal: &mut Terminal<'a, impl Write>) -> io::Result<()> {
    let report = row.report;
    terminal
        .print(|layout| report.label.iter().for_each(|_| heading(layout, &format!("=== {} ===", words::names(row)))))?;
    terminal.print(|layout| explanations(row, layout))?;
    if !view.summary {
        let changes: Vec<_> = report.listed_changes().collect();
        terminal.print(|layout| {
            drift(report, view, layout);
            deferred(report, layout);
            introduction(report, &changes, layout);
        })?;
        let (idle, others): (Vec<_>, Vec<_>) =
            changes.iter().map(|(id, _)| *id).partition(|id| report.is_one_line(*id) && !view.full);
        let others = report.alike(others.iter().map(|id| (Owner::Change(*id), report.change(*id))), view.full);
        terminal.print_each(&others, |layout, group| {
            layout.blank();
            layout.alike(group);
        })?;
        terminal.print(|layout| idle_changes(&idle, layout))?;
        terminal.print(|layout| after_changes(report, layout))?;
    }
    terminal.print(|layout| problems(report, layout))?;
    if !report.explained {
        return Ok(());
    }
    // The end of the output is what stays on the screen, so it shrinks until it fits.
    let fits = |room: &&Room| {
        let (Some((_, rows)), mut text) = (view.screen.filter(|_| !view.full), Vec::new()) else { return true };
        let printed = Terminal::new(report, view, &mut text).print(|layout| ending(report, view, room, layout));
        printed.is_ok() && text.iter().filter(|byte| **byte == b'\n').count() < rows
    };
    let room = ROOMS.iter().find(fits).unwrap_or(&ROOMS[ROOMS.len() - 1]);
    terminal.print(|layout| ending(report, view, room, layout))
}

fn ending(report: &Report, view: &View, room: &Room, layout: &mut Layout) {
    causes(report, view, room.tree_lines, layout);
    report.blame.iter().for_each(|blame| edits(report, blame, view, room.groups, layout));
    moves(report, layout);
    policies(report, view, layout);
    // Without edits, the tree has these.
    if report.blame.is_some() {
        let openings = words::openings(report).collect();
        findings("Open to all:", openings, view, layout, |text, layout| {
            layout.sentence_line("  * ", Role::Plain, text)
        });
    }
    totals(report, layout);
}

fn explanations(row: &StackRow, layout: &mut Layout) {
    for one in words::explanations(row) {
        layout.blank();
        layout.sentence_line("", if one.is_failure { Role::Danger } else { Role::Strong }, &one.headline);
        one.details.iter().for_each(|detail| layout.sentence_line("  ", Role::Plain, detail));
        one.command.iter().for_each(|command| layout.prose(&[(Role::Plain, "    "), (Role::Strong, command)]));
    }
}

/// A line each, with nothing between them.
fn idle_changes(ids: &[ChangeId], layout: &mut Layout) {
    if !ids.is_empty() {
        layout.blank();
        ids.iter().for_each(|id| layout.change(*id));
        layout.prose(&[(Role::Comment, "  # (--full unfolds these)")]);
    }
}

fn after_changes<'a>(report: &'a Report, layout: &mut Layout<'a, '_>) {
    if !report.explained {
        totals(report, layout);
    }
    invocations(report, layout);
    if report.listed_outputs().next().is_some() {
        heading(layout, "Changes to Outputs:");
        layout.outputs();
    }
    let hidden = report.hidden();
    if hidden > 0 {
        layout.blank();
        layout.prose(&[(Role::Comment, &format!("  # ({} hidden by --only)", counted(hidden, "change")))]);
    }
}

fn policies(report: &Report, view: &View, layout: &mut Layout) {
    findings("Policies:", report.listed_policies().collect(), view, layout, |policy, layout| {
        let (heading, statements) = (words::policy(report, policy), words::statements(report, policy));
        layout.sentence_line("  * ", Role::Plain, &heading);
        statements.iter().for_each(|statement| layout.sentence_line("      - ", Role::Plain, statement));
    });
}

fn findings<T>(title: &str, all: Vec<T>, view: &View, layout: &mut Layout, write: impl Fn(&T, &mut Layout)) {
    let (named, others) = all.split_at(if view.full { all.len() } else { all.len().min(NAMED_FINDINGS) });
    if !named.is_empty() {
        heading(layout, title);
    }
    named.iter().for_each(|finding| write(finding, layout));
    if !others.is_empty() {
        layout.prose(&[(Role::Comment, &format!("  ... and {} more, which --full lists", others.len()))]);
    }
}

fn causes(report: &Report, view: &View, lines: usize, layout: &mut Layout) {
    let only_creates = report.causes.iter().all(|(_, cause)| matches!(cause.action, Action::Create | Action::Read));
    let has_notes = report.causes.iter().any(|(_, cause)| cause.is_telling());
    let deferrals = &report.causes.depends_on_costs;
    let needs_no_words = !view.summary && !has_notes && deferrals.is_empty();
    if needs_no_words && only_creates {
        return;
    }
    let deferrals = if view.full { deferrals } else { &deferrals[..deferrals.len().min(NAMED_DEFERRALS)] };
    let tree = CauseTree::new(report, if view.full { usize::MAX } else { lines - deferrals.len() });
    if tree.roots.is_empty() || needs_no_words && tree.total.count() <= SMALL_PLAN && !tree.has_consequences {
        return;
    }
    // The groups of edits take the tree's place.
    if report.blame.is_none() || view.full {
        heading(layout, &format!("{}:", tree.headline));
        layout.blank();
        layout.cause_tree(&tree);
    }
    for (index, deferral) in deferrals.iter().enumerate() {
        if index == 0 {
            layout.blank();
        }
        layout.sentence_line("", Role::Plain, &words::depends_on_cost(deferral));
    }
}

fn edits(report: &Report, blame: &Blame, view: &View, groups: usize, layout: &mut Layout) {
    let named = if view.full { usize::MAX } else { NAMED_ADDRESSES };
    let (mut title, mut shown, mut hidden) = ("", 0, 0);
    for group in report.groups(blame) {
        if std::mem::replace(&mut title, words::title(&group)) != title {
            let base = if group.is_of_edits() { format!(", compared with {}", blame.base) } else { String::new() };
            heading(layout, &format!("{title}{base}:"));
            shown = 0;
        }
        if shown >= groups && !view.full && !group.is_grave() {
            hidden += 1;
            continue;
        }
        shown += 1;
        layout.sentence_line("  * ", Role::Origin, &words::culprits(blame, &group));
        words::effects(report, &group, named)
            .iter()
            .for_each(|effect| layout.sentence_line("      ", Role::Plain, effect));
    }
    if hidden > 0 {
        layout.blank();
        layout.prose(&[(
            Role::Comment,
            &format!("--full lists {}, of which none destroys, replaces or grants.", counted(hidden, "more cause")),
        )]);
    }
    if let Some(idle) = words::idle_edits(blame, named) {
        layout.blank();
        layout.sentence_line("", Role::Plain, &idle);
    }
}

fn moves(report: &Report, layout: &mut Layout) {
    for moves in &report.causes.moves {
        layout.blank();
        layout.sentence_line("", Role::Plain, &words::moves(moves));
        layout.blank();
        words::moved_blocks(moves).for_each(|line| layout.prose(&[(Role::Plain, &line)]));
    }
}

fn heading(layout: &mut Layout, text: &str) {
    layout.blank();
    layout.prose(&[(Role::Strong, text)]);
}

fn drift<'a>(report: &'a Report, view: &View, layout: &mut Layout<'a, '_>) {
    let shown = report.listed_drift(view.full).count();
    let any_relevant = shown > 0;
    if any_relevant {
        heading(layout, &format!("Note: Objects have changed outside of {}", report.engine.name()));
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
        heading(layout, "Note: These changes are deferred to a later plan");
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
    let options = words::options(report).filter(|_| report.explained);
    for sentence in words::recorded_drift(report).into_iter().chain(options) {
        layout.blank();
        layout.sentence_line("", Role::Plain, &sentence);
    }
    if let Some(warning) = report.warning() {
        layout.blank();
        layout.prose(&[(Role::Danger, if report.errored { "Error: " } else { "Warning: " }), (Role::Strong, warning)]);
        words::left_out(report)
            .iter()
            .for_each(|sentence| layout.only(Shown::Folded, |layout| layout.sentence_line("", Role::Plain, sentence)));
        for address in &report.causes.left_out {
            layout.only(Shown::Full, |layout| layout.prose(&[(Role::Plain, "  left out: "), (Role::Plain, address)]));
        }
    }
}

fn totals(report: &Report, layout: &mut Layout) {
    let has_changes = report.shown_changes().next().is_some() || report.summary.invocations > 0;
    let has_drift = report.records_drift();
    if has_changes || report.explained && (!report.is_empty() || has_drift) {
        layout.blank();
        layout.prose(&[(Role::Strong, "Plan:"), (Role::Plain, " "), (Role::Plain, &words::totals(report))]);
        words::outlook(&report.summary).iter().for_each(|outlook| layout.prose(&[(Role::Plain, outlook)]));
    } else if report.is_empty() && !report.errored && !has_drift {
        heading(layout, words::no_changes(report));
    }
}

//! Sets a plan's overview for the terminal. Most of it stands last, since that is what stays on the screen.

use super::layout::{Layout, Role, Shown};
use super::terminal::Terminal;
use super::view::View;
use crate::base::text::counted;
use crate::explain::blame::Blame;
use crate::input::plan::Action;
use crate::report::tree::CauseTree;
use crate::report::{CulpritKind, Observation, OverviewSection, Report, StackRow, Topic, overview, words};

/// The alerts stand before the diff. The ending starts with the outcomes.
const ORDER: [Topic; 12] = [
    Topic::Alerts,
    Topic::FailedChecks,
    Topic::HowPlanned,
    Topic::PartialPlan,
    Topic::Outcomes,
    Topic::Causes,
    Topic::DependsOnCosts,
    Topic::Edits,
    Topic::Moves,
    Topic::Policies,
    Topic::Openings,
    Topic::Others,
];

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
const NAMED_OUTCOMES: usize = 20;
const NAMED_ADDRESSES: usize = 3;
/// Up to this many changes need no tree unless some follow from others.
const SMALL_PLAN: usize = 10;

struct Room {
    tree_lines: usize,
    /// Of edits. Those that destroy, replace or grant are always listed.
    groups: usize,
}

pub struct TextOverview<'a> {
    report: &'a Report,
    view: View,
    sections: Vec<OverviewSection<'a>>,
    ending: Vec<OverviewSection<'a>>,
}

impl<'a> TextOverview<'a> {
    pub fn new(row: &'a StackRow<'a>, view: &View) -> Self {
        let mut sections = overview(row, &ORDER);
        let is_before_ending =
            |section: &&OverviewSection| section.topic != Topic::Causes && !section.topic.is_outcome();
        let ending = sections.split_off(sections.iter().take_while(is_before_ending).count());
        TextOverview { report: row.report, view: *view, sections, ending }
    }

    pub fn before_diff(&self, layout: &mut Layout<'a, '_>) {
        self.set(&self.sections[..1], &ROOMS[0], layout);
    }

    pub fn after_diff(&self, layout: &mut Layout<'a, '_>) {
        self.set(&self.sections[1..], &ROOMS[0], layout);
    }

    /// It shrinks until it fits the screen.
    pub fn ending(&self, layout: &mut Layout<'a, '_>) {
        let lay_out = |room: &Room, layout: &mut Layout<'a, '_>| {
            self.set(&self.ending, room, layout);
            totals(self.report, layout);
        };
        let fits = |room: &&Room| match self.view.screen {
            Some((_, rows)) if !self.view.full => {
                let mut text = Vec::new();
                let printed = Terminal::new(self.report, &self.view, &mut text).print(|layout| lay_out(room, layout));
                printed.is_ok() && text.iter().filter(|byte| **byte == b'\n').count() < rows
            }
            _ => true,
        };
        lay_out(ROOMS.iter().find(fits).unwrap_or(&ROOMS[ROOMS.len() - 1]), layout);
    }

    fn set(&self, sections: &[OverviewSection], room: &Room, layout: &mut Layout<'a, '_>) {
        let (report, view) = (self.report, &self.view);
        for section in sections {
            match (section.topic, &report.blame) {
                (Topic::Alerts, _) => alerts(section, layout),
                (Topic::FailedChecks, _) => failed_checks(report, section, layout),
                (Topic::HowPlanned, _) if !report.explained => {
                    paragraphs(words::recorded_drift(report).map(Into::into), layout)
                }
                (Topic::HowPlanned | Topic::Moves, _) => paragraphs(section.entries(), layout),
                (Topic::PartialPlan, _) => partial_plan(report, section, layout),
                // The groups of edits take the tree's place.
                (Topic::Causes, Some(_)) if !view.full => {}
                (Topic::Causes, _) => causes(report, view, room.tree_lines, layout),
                (Topic::DependsOnCosts, _) => depends_on_costs(section, view, layout),
                (Topic::Edits, Some(blame)) => edits(report, blame, view, room.groups, layout),
                // The tree or the edits have these as notes, and notices go to stderr.
                (Topic::Edits, None) | (Topic::UndoneDrift | Topic::Notices, _) => {}
                _ => list(section, view, layout),
            }
        }
    }
}

fn list(section: &OverviewSection, view: &View, layout: &mut Layout) {
    let mut entries = section.entries();
    if entries.len() > 0 {
        layout.heading(&format!("{}:", section.topic.title()));
    }
    let named = if section.topic.is_outcome() { NAMED_OUTCOMES } else { NAMED_FINDINGS };
    for entry in entries.by_ref().take(if view.full { usize::MAX } else { named }) {
        layout.explanation("  * ", &entry);
    }
    if let more @ 1.. = entries.len() {
        layout.prose(&[(Role::Comment, &format!("  ... and {more} more, which --full lists"))]);
    }
}

fn paragraphs(entries: impl IntoIterator<Item = words::Explanation>, layout: &mut Layout) {
    for entry in entries {
        layout.blank();
        layout.sentence_line("", Role::Plain, &entry.headline);
        if let Some(snippet) = entry.snippet {
            layout.blank();
            snippet.lines.iter().for_each(|line| layout.prose(&[(Role::Plain, line)]));
        }
    }
}

fn alerts(section: &OverviewSection, layout: &mut Layout) {
    for entry in section.entries() {
        layout.blank();
        layout.sentence_line("", if entry.is_failure { Role::Danger } else { Role::Strong }, &entry.headline);
        for detail in &entry.details {
            layout.sentence_line("  ", Role::Plain, detail);
        }
        for line in entry.snippet.iter().flat_map(|snippet| &snippet.lines) {
            layout.prose(&[(Role::Plain, "    "), (Role::Strong, line)]);
        }
    }
}

fn failed_checks<'a>(report: &'a Report, section: &OverviewSection, layout: &mut Layout<'a, '_>) {
    if !section.findings.is_empty() {
        layout.heading(&format!("{}:", section.topic.title()));
    }
    for finding in &section.findings {
        if let Observation::FailedCheck(at) = finding.observation {
            layout.check(&report.checks[at]);
        }
    }
}

fn partial_plan(report: &Report, section: &OverviewSection, layout: &mut Layout) {
    for entry in section.entries() {
        let lead = if entry.is_failure { "Error: " } else { "Warning: " };
        layout.blank();
        layout.prose(&[(Role::Danger, lead), (Role::Strong, &entry.headline.to_string())]);
        for detail in &entry.details {
            layout.only(Shown::Folded, |layout| layout.sentence_line("", Role::Plain, detail));
        }
        for address in &report.causes.left_out {
            layout.only(Shown::Full, |layout| layout.prose(&[(Role::Plain, "  left out: "), (Role::Plain, address)]));
        }
    }
}

fn causes(report: &Report, view: &View, lines: usize, layout: &mut Layout) {
    let only_creates = report.causes.iter().all(|(_, cause)| matches!(cause.action, Action::Create | Action::Read));
    let has_notes = report.causes.iter().any(|(_, cause)| cause.is_telling());
    let deferrals = report.causes.depends_on_costs.len().min(NAMED_DEFERRALS);
    let needs_no_words = !view.summary && !has_notes && deferrals == 0;
    if needs_no_words && only_creates {
        return;
    }
    let tree = CauseTree::new(report, if view.full { usize::MAX } else { lines - deferrals });
    if tree.roots.is_empty() || needs_no_words && tree.total.count() <= SMALL_PLAN && !tree.has_consequences {
        return;
    }
    layout.heading(&format!("{}:", tree.headline));
    layout.blank();
    layout.cause_tree(&tree);
}

fn depends_on_costs(section: &OverviewSection, view: &View, layout: &mut Layout) {
    if !section.findings.is_empty() {
        layout.blank();
    }
    for entry in section.entries().take(if view.full { usize::MAX } else { NAMED_DEFERRALS }) {
        layout.sentence_line("", Role::Plain, &entry.headline);
    }
}

fn edits(report: &Report, blame: &Blame, view: &View, room: usize, layout: &mut Layout) {
    let named = if view.full { usize::MAX } else { NAMED_ADDRESSES };
    let mut hidden = 0;
    for groups in report.groups(blame).chunk_by(|a, b| a.kind() == b.kind()) {
        let kind = groups[0].kind();
        let base = if kind == CulpritKind::Edits { format!(", compared with {}", blame.base) } else { String::new() };
        layout.heading(&format!("{}{base}:", words::title(kind)));
        for (position, group) in groups.iter().enumerate() {
            if position >= room && !view.full && !group.is_grave() {
                hidden += 1;
                continue;
            }
            layout.sentence_line("  * ", Role::Origin, &words::culprits(blame, group));
            for effect in words::effects(report, group, named) {
                layout.sentence_line("      ", Role::Plain, &effect);
            }
        }
    }
    if hidden > 0 {
        let count = counted(hidden, "more cause");
        layout.blank();
        layout.prose(&[(Role::Comment, &format!("--full lists {count}, of which none destroys, replaces or grants."))]);
    }
    paragraphs(words::idle_edits(blame, named).map(Into::into), layout);
}

pub fn totals(report: &Report, layout: &mut Layout) {
    let has_changes = report.shown_changes().next().is_some() || report.summary.invocations > 0;
    let has_drift = report.records_drift();
    if has_changes || report.explained && (!report.is_empty() || has_drift) {
        layout.blank();
        layout.prose(&[(Role::Strong, "Plan:"), (Role::Plain, " "), (Role::Plain, &words::totals(report))]);
        words::outlook(&report.summary).iter().for_each(|outlook| layout.prose(&[(Role::Plain, outlook)]));
    } else if report.is_empty() && !report.errored && !has_drift {
        layout.heading(words::no_changes(report));
    }
}

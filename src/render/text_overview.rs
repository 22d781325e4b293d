//! Sets a plan's overview for the terminal. Most of it stands last, since that is what stays on the screen.

use super::layout::{Layout, Role, Shown};
use super::terminal::Terminal;
use super::view::View;
use crate::report::tree::CauseTree;
use crate::report::words::{self, Room};
use crate::report::{Observation, OverviewSection, Report, StackRow, Topic, overview, with_room};

/// What the ending shrinks to, step by step, on a screen that is too small for it.
const SMALLER_ROOMS: [Room; 2] = [Room { followers: 5, edits: 4, named: 3 }, Room { followers: 1, edits: 1, named: 2 }];

pub struct TextOverview<'a> {
    row: &'a StackRow<'a>,
    view: View,
    sections: Vec<OverviewSection<'a>>,
}

/// Where a section stands.
#[derive(Clone, Copy, PartialEq)]
enum TextPlace {
    BeforeDiff,
    /// As in Terraform's own text.
    AfterDiff,
    Ending,
    /// Notices go to stderr.
    Nowhere,
}

fn place(topic: Topic) -> TextPlace {
    match topic {
        Topic::Alerts => TextPlace::BeforeDiff,
        Topic::FailedChecks | Topic::HowPlanned | Topic::PartialPlan => TextPlace::AfterDiff,
        Topic::Notices => TextPlace::Nowhere,
        _ => TextPlace::Ending,
    }
}

impl<'a> TextOverview<'a> {
    pub fn new(row: &'a StackRow<'a>, view: &View) -> Self {
        TextOverview { row, view: *view, sections: overview(row, &Room::of(view.full)) }
    }

    pub fn before_diff(&self, layout: &mut Layout<'a, '_>) {
        self.set(&self.sections, TextPlace::BeforeDiff, layout);
    }

    pub fn after_diff(&self, layout: &mut Layout<'a, '_>) {
        self.set(&self.sections, TextPlace::AfterDiff, layout);
    }

    /// It shrinks until it fits the screen.
    pub fn ending(&self, layout: &mut Layout<'a, '_>) {
        let report = self.row.report;
        let lay_out = |sections: &[OverviewSection], layout: &mut Layout<'a, '_>| {
            if self.view.full {
                causes(report, layout);
            }
            if sections.iter().any(|section| place(section.topic) == TextPlace::Ending) {
                layout.heading(&format!("{}.", words::verdict(&[report])));
            }
            self.set(sections, TextPlace::Ending, layout);
            totals(report, layout);
        };
        let fits = |sections: &[OverviewSection]| match self.view.screen {
            Some((_, rows)) if !self.view.full => {
                let mut text = Vec::new();
                let printed = Terminal::new(report, &self.view, &mut text).print(|layout| lay_out(sections, layout));
                printed.is_ok() && text.iter().filter(|byte| **byte == b'\n').count() < rows
            }
            _ => true,
        };
        if fits(&self.sections) {
            return lay_out(&self.sections, layout);
        }
        let smaller = with_room(&self.sections, &SMALLER_ROOMS[0]);
        lay_out(&if fits(&smaller) { smaller } else { with_room(&self.sections, &SMALLER_ROOMS[1]) }, layout);
    }

    fn set(&self, sections: &[OverviewSection], at: TextPlace, layout: &mut Layout<'a, '_>) {
        let report = self.row.report;
        for section in sections.iter().filter(|section| place(section.topic) == at) {
            match section.topic {
                Topic::Alerts => alerts(section, layout),
                Topic::FailedChecks => failed_checks(report, section, layout),
                Topic::HowPlanned if !report.explained => {
                    paragraphs(words::recorded_drift(report).map(Into::into), layout)
                }
                Topic::HowPlanned | Topic::Moves => paragraphs(section.entries(), layout),
                Topic::PartialPlan => partial_plan(report, section, layout),
                _ => list(section, &self.view, layout),
            }
        }
    }
}

fn list(section: &OverviewSection, view: &View, layout: &mut Layout) {
    let open = if view.full { usize::MAX } else { section.open_entries() };
    if !section.is_untitled() {
        layout.heading(&format!("{}:", section.title()));
    }
    section.entries().take(open).for_each(|entry| layout.explanation("  * ", &entry));
    if let more @ 1.. = section.count().saturating_sub(open) {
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
    layout.heading(&format!("{}:", section.title()));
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

fn causes(report: &Report, layout: &mut Layout) {
    let tree = CauseTree::new(report).pruned(usize::MAX);
    if tree.has_consequences || report.causes.iter().any(|(_, cause)| cause.is_telling()) {
        layout.heading(&format!("{}:", tree.headline));
        layout.blank();
        layout.cause_tree(&tree);
    }
}

pub fn totals(report: &Report, layout: &mut Layout) {
    let has_changes = report.shown_changes().next().is_some() || report.summary.invocations > 0;
    let has_drift = report.records_drift();
    if has_changes || report.explained && (!report.is_empty() || has_drift) {
        layout.blank();
        let base = words::compared_with(report);
        layout.only(Shown::Full, |layout| base.iter().for_each(|base| layout.sentence_line("", Role::Comment, base)));
        layout.prose(&[(Role::Strong, "Plan:"), (Role::Plain, " "), (Role::Plain, &words::totals(report))]);
        words::outlook(&report.summary).iter().for_each(|outlook| layout.prose(&[(Role::Plain, outlook)]));
    } else if report.is_empty() && !report.errored && !has_drift {
        layout.heading(words::no_changes(report));
    }
}

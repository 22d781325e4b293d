//! What the page opens on: a plan's counts, its problems, and why its changes happen.

use maud::{Markup, html};

use super::category::Category;
use super::review::Review;
use super::words::{Escaped, MarkupPieces, link, remark, within};
use super::{changes, picture};
use crate::base::text::counted;
use crate::base::threads;
use crate::redact::sentence::Sentence;
use crate::render::view::View;
use crate::report::tree::{Branch, CauseTree};
use crate::report::words::{self, Explanation};
use crate::report::{self, Check, Observation, OverviewSection, Report, StackRow, Tally, Topic};

/// The size of the cause tree in the picture, and in the list that stands for the picture.
const PICTURE_LINES: usize = 40;
const LIST_LINES: usize = 300;
/// What a list that ends in "and 10 more" has when it is opened.
const WHOLE_LISTS: words::Room = words::Room { followers: LIST_LINES, edits: LIST_LINES, named: LIST_LINES };

/// What an overview says. It needs no ids, so it is worked out while those are handed out.
pub struct OverviewContent<'a> {
    pub verdict: String,
    new_access: Vec<Sentence>,
    sections: Vec<OverviewSection<'a>>,
    /// The same sections with more room. Empty if those have all already.
    whole: Vec<OverviewSection<'a>>,
    listed: CauseTree<'a>,
    /// None for a plan that only creates, which has another picture.
    drawn: Option<CauseTree<'a>>,
}

impl<'a> OverviewContent<'a> {
    pub fn new(row: &'a StackRow<'a>, view: &View) -> Self {
        let sections = || {
            let sections = report::overview(row, &words::Room::of(view.full));
            let whole = if view.full { Vec::new() } else { report::with_room(&sections, &WHOLE_LISTS) };
            (sections, whole)
        };
        let trees = || {
            let whole = CauseTree::new(row.report);
            let Tally { creates, reads, .. } = whole.total;
            let only_creates = creates > 0 && whole.total.count() == creates + reads;
            let drawn = (!only_creates).then(|| whole.clone().pruned(PICTURE_LINES));
            (whole.pruned(LIST_LINES), drawn)
        };
        let ((sections, whole), (listed, drawn)) = threads::both_if_long(row.report.changes.len(), sections, trees);
        // In a narrow window, the sections before those on access would push them out of sight.
        let is_access_first = sections.first().is_some_and(|first| first.topic >= Topic::Access);
        let new_access = if is_access_first { Vec::new() } else { words::new_access(row.report) };
        OverviewContent { verdict: verdict(row.report), new_access, sections, whole, listed, drawn }
    }
}

fn verdict(report: &Report) -> String {
    let is_calm = report.is_empty() && !report.errored && report.missing.is_none();
    if is_calm && (!report.records_drift() || report.shortfall().is_some()) {
        words::no_changes(report).into()
    } else {
        words::verdict(&[report]) + "."
    }
}

impl Review<'_> {
    pub(super) fn overview(&self, content: OverviewContent) -> MarkupPieces {
        let (report, OverviewContent { verdict, new_access, sections, whole, listed, drawn }) = (self.report, content);
        let set = |section: &OverviewSection| self.section(section, whole.iter().find(|it| it.topic == section.topic));
        let (set_sections, causes) = threads::both_if_long(
            report.changes.len(),
            || Vec::from_iter(sections.iter().flat_map(set)),
            || self.causes(&listed, drawn.as_ref()),
        );
        let id = if report.label.is_some() { format!(" id=\"{}\"", self.id) } else { String::new() };
        let above = html! {
            header {
                div {
                    p.muted {
                        (report.engine.name()) @if let Some(version) = &report.version { " " (Escaped(version)) }
                        @if report.refresh_only { " refresh-only" } " plan"
                        @if report.label.is_some() { " · " b { (Escaped(words::names(self.row))) } }
                    }
                    h1.alarm[report.errored] { (self.sentence(&Sentence::of(verdict))) }
                    @if report.shown_changes().next().is_some() { p { "Plan: " (words::totals(report)) @if let Some(base) = words::compared_with(report) { " " (self.sentence(&base)) } } }
                    @if let Some(outlook) = words::outlook(&report.summary) { p { (outlook) } }
                }
                (self.counts())
            }
            @for line in &new_access { p.callout.alarm.ahead { (self.sentence(line)) "." } }
        };
        let below = html! {
            @if report.hidden() > 0 {
                p.callout.info { (counted(report.hidden(), "change")) " hidden by " code { "--only" } "." }
            }
            (causes)
        };
        within(&format!("<section class=\"overview\"{id}>{}", above.0), set_sections, &(below.0 + "</section>"))
    }

    fn diff_link(&self) -> Option<String> {
        (!self.groups.is_empty()).then(|| format!("#{}", changes::ID))
    }

    fn counts(&self) -> Markup {
        let target = self.diff_link();
        html! {
            div.counts {
                @for (category, count) in Category::counts(&self.report.summary) {
                    a class=(category.name()) href=[&target] data-filter=(category.name())
                        data-plan=[self.report.label.is_some().then_some(&self.diff_id)] {
                        b { (count) } " " span { (category.symbol()) " " (category.name()) }
                    }
                }
            }
        }
    }

    fn section(&self, section: &OverviewSection, whole: Option<&OverviewSection>) -> MarkupPieces {
        let report = self.report;
        let markup = match section.topic {
            Topic::Alerts => html! {
                @for entry in section.entries() {
                    div.callout.alarm[entry.is_failure] {
                        b { (self.sentence(&entry.headline)) }
                        @for detail in &entry.details { p { (self.sentence(detail)) } }
                        @if let Some(snippet) = &entry.snippet { pre { (Escaped(snippet.lines.join(" "))) } }
                    }
                }
            },
            Topic::PartialPlan => html! { @for entry in section.entries() { (self.partial_plan(&entry)) } },
            Topic::FailedChecks => html! {
                @for finding in &section.findings {
                    @if let Observation::FailedCheck(at) = finding.observation { (failed_check(&report.checks[at])) }
                }
            },
            Topic::HowPlanned | Topic::Notices => html! {
                @for entry in section.entries() {
                    p.callout.info {
                        @if section.topic == Topic::Notices { b { "Notice: " } } (self.sentence(&entry.headline))
                    }
                }
            },
            Topic::Moves => html! {
                @for entry in section.entries() {
                    section.panel {
                        p { (self.sentence(&entry.headline)) }
                        pre { @for line in entry.snippet.iter().flat_map(|it| &it.lines) { (Escaped(line)) "\n" } }
                    }
                }
            },
            _ => return self.listed(section, whole),
        };
        vec![markup.into_string()]
    }

    fn partial_plan(&self, entry: &Explanation) -> Markup {
        html! {
            div.callout.alarm[entry.is_failure] {
                b { @if entry.is_failure { "Error: " } @else { "Warning: " } } (self.sentence(&entry.headline))
                @for left_out in &entry.details {
                    details open[self.view.full] {
                        summary { (self.sentence(left_out)) }
                        @for address in &self.report.causes.left_out { p { code { (Escaped(address)) } } }
                    }
                }
            }
        }
    }

    fn causes(&self, tree: &CauseTree, drawn: Option<&CauseTree>) -> Markup {
        if tree.roots.is_empty() {
            return html! {};
        }
        html! {
            section.panel {
                @if let Some(drawn) = drawn {
                    h2 { (Escaped(&tree.headline)) }
                    (picture::causes(self, drawn))
                    details.list { summary { "The causes as a list" } (self.branches(&tree.roots, tree.hidden)) }
                } @else {
                    h2 { "What feeds what" } (picture::feeds(self))
                }
            }
        }
    }

    fn branches(&self, branches: &[Branch], hidden: Tally) -> Markup {
        html! {
            ul {
                @for branch in branches {
                    li {
                        (Category::of(self.report.change(branch.changes[0])).badge()) " "
                        (link(self.anchors.change(branch.changes[0]), &branch.name)) " "
                        span.muted { (self.sentence(&branch.detail)) }
                        @for note in &branch.notes { p.note { (remark(note)) } }
                        @if !branch.children.is_empty() || branch.hidden.count() > 0 {
                            (self.branches(&branch.children, branch.hidden))
                        }
                    }
                }
                @if hidden.count() > 0 { li { "and " a.count href=[self.diff_link()] { (hidden.to_string()) } } }
            }
        }
    }
}

fn failed_check(check: &Check) -> Markup {
    html! {
        div.callout.alarm {
            b { @if check.is_error() { "Could not be checked: " } @else { "Check failed: " } }
            code { (Escaped(&check.address)) }
            @for line in check.problems.iter().flat_map(|problem| problem.lines()) { p { (Escaped(line)) } }
        }
    }
}

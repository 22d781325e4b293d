//! What the page opens on: a plan's counts, its problems, and why its changes happen.

use maud::{Markup, html};

use super::category::Category;
use super::review::Review;
use super::words::{Escaped, link, remark, sentence};
use super::{changes, picture};
use crate::base::text::counted;
use crate::report::Tally;
use crate::report::tree::{Branch, CauseTree};
use crate::report::words;

/// The size of the cause tree in the picture, and in the list that stands for the picture.
const PICTURE_LINES: usize = 40;
const LIST_LINES: usize = 300;
const NAMED_DEFERRALS: usize = 3;

impl Review<'_> {
    pub(super) fn overview(&self) -> Markup {
        let (report, tree) = (self.report, CauseTree::new(self.report, LIST_LINES));
        html! {
            section.overview id=[report.label.is_some().then_some(&self.id)] {
                header {
                    div {
                        p.muted {
                            (report.engine.name()) @if let Some(version) = &report.version { " " (Escaped(version)) }
                            @if report.refresh_only { " refresh-only" } " plan"
                            @if report.label.is_some() { " · " b { (Escaped(words::names(self.row))) } }
                        }
                        h1.alarm[report.errored] { (self.verdict()) }
                        @if let Some(outlook) = words::outlook(&report.summary) { p { (outlook) } }
                    }
                    (self.counts())
                }
                (self.problems())
                @match &report.blame {
                    Some(blame) => { (self.openings()) (self.edits(blame)) },
                    None => (self.losses(&tree)),
                }
                (self.policies())
                @if report.blame.is_none() { (self.notes(&tree)) }
                (self.causes(&tree))
                @for moves in &report.causes.moves {
                    section.panel {
                        p { (sentence(&words::moves(moves))) }
                        pre { @for line in words::moved_blocks(moves) { (Escaped(line)) "\n" } }
                    }
                }
            }
        }
    }

    pub(super) fn verdict(&self) -> String {
        let report = self.report;
        match report.is_empty() {
            _ if report.errored || report.missing.is_some() => words::verdict(&[report]) + ".",
            true if !report.records_drift() || report.warning().is_some() => words::no_changes(report).into(),
            _ => format!("Plan: {}", words::totals(report)),
        }
    }

    fn counts(&self) -> Markup {
        let target = (!self.groups.is_empty()).then(|| format!("#{}", changes::ID));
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

    fn problems(&self) -> Markup {
        let report = self.report;
        html! {
            @for one in words::explanations(self.row) {
                div.callout.alarm[one.is_failure] {
                    b { (sentence(&one.headline)) }
                    @for detail in &one.details { p { (sentence(detail)) } }
                    @if let Some(command) = &one.command { pre { (Escaped(command)) } }
                }
            }
            @if let Some(warning) = report.warning() {
                div.callout.alarm[report.errored] {
                    b { @if report.errored { "Error: " } @else { "Warning: " } } (warning)
                    @if let Some(left_out) = words::left_out(report) {
                        details open[self.view.full] {
                            summary { (sentence(&left_out)) }
                            @for address in &report.causes.left_out { p { code { (Escaped(address)) } } }
                        }
                    }
                }
            }
            @for check in report.failed_checks() {
                div.callout.alarm {
                    b { @if &*check.status == "fail" { "Check failed: " } @else { "Could not be checked: " } }
                    code { (Escaped(&check.address)) }
                    @for line in check.problems.iter().flat_map(|problem| problem.lines()) { p { (Escaped(line)) } }
                }
            }
            @for text in words::recorded_drift(report).iter().chain(&words::options(report)) {
                p.callout.info { (sentence(text)) }
            }
            @for notice in &report.notices { p.callout.info { b { "Notice: " } (Escaped(notice)) } }
            @if report.hidden() > 0 {
                p.callout.info { (counted(report.hidden(), "change")) " hidden by " code { "--only" } "." }
            }
        }
    }

    fn causes(&self, tree: &CauseTree) -> Markup {
        let causes = &self.report.causes;
        if tree.roots.is_empty() {
            return html! {};
        }
        let only_creates = tree.total.creates > 0 && tree.total.count() == tree.total.creates + tree.total.reads;
        let deferral =
            |cost| html! { p.callout { b { "Why so much is unknown: " } (sentence(&words::depends_on_cost(cost))) } };
        let (named, others) = causes.depends_on_costs.split_at(causes.depends_on_costs.len().min(NAMED_DEFERRALS));
        html! {
            @for cost in named { (deferral(cost)) }
            @if !others.is_empty() {
                details.more open[self.view.full] {
                    summary { (others.len()) " more like these" }
                    @for cost in others { (deferral(cost)) }
                }
            }
            section.panel {
                @if only_creates {
                    h2 { "What feeds what" } (picture::feeds(self))
                } @else {
                    h2 { (Escaped(&tree.headline)) }
                    (picture::causes(self, &CauseTree::new(self.report, PICTURE_LINES)))
                    details.list { summary { "The causes as a list" } (self.branches(&tree.roots, tree.hidden)) }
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
                        span.muted { (sentence(&branch.detail)) }
                        @for note in &branch.notes { p.note { (remark(note)) } }
                        @if !branch.children.is_empty() || branch.hidden.count() > 0 {
                            (self.branches(&branch.children, branch.hidden))
                        }
                    }
                }
                @if hidden.count() > 0 { li { "and " (hidden.to_string()) } }
            }
        }
    }
}

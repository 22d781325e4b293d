//! What the page opens on: a plan's counts, its problems, and why its changes happen.

use maud::{Markup, html};

use super::category::Category;
use super::review::Review;
use super::words::{Text, link, remark, sentence};
use super::{changes, picture};
use crate::blame::Blame;
use crate::report::policies::PolicyChange;
use crate::report::tree::{Branch, Tree};
use crate::report::words;
use crate::report::{Group, Tally};
use crate::wording::{Phrase, Sentence, counted};

/// The size of the cause tree in the picture, and in the list that stands for the picture.
const PICTURE_LINES: usize = 40;
const LIST_LINES: usize = 300;
const NAMED_DEFERRALS: usize = 3;
const NAMED_NOTES: usize = 8;

impl Review<'_> {
    pub(super) fn overview(&self) -> Markup {
        let report = self.report;
        html! {
            section.overview id=[report.label.is_some().then_some(&self.id)] {
                header {
                    div {
                        p.muted {
                            (report.engine.name()) @if let Some(version) = &report.version { " " (Text(version)) }
                            @if report.refresh_only { " refresh-only" } " plan"
                            @if report.label.is_some() { " · " b { (Text(words::names(self.row))) } }
                        }
                        h1 { (self.verdict()) }
                        @if let Some(outlook) = words::outlook(&report.summary) { p { (outlook) } }
                    }
                    (self.counts())
                }
                (self.problems())
                @if let Some(blame) = &report.blame { (self.edits(blame)) }
                (self.causes())
                @for moves in &report.causes.moves {
                    section.panel {
                        p { (sentence(&words::moves(moves))) }
                        pre { @for line in words::moved_blocks(moves) { (Text(line)) "\n" } }
                    }
                }
                (self.policies())
            }
        }
    }

    fn verdict(&self) -> String {
        let report = self.report;
        match report.is_empty() {
            true if report.errored || report.missing.is_some() => words::verdict(&[report]) + ".",
            true if !report.records_drift() || report.warning().is_some() => words::no_changes(report).into(),
            _ => format!("Plan: {}", words::totals(report)),
        }
    }

    fn counts(&self) -> Markup {
        let target = (!self.groups.is_empty()).then(|| format!("#{}", changes::ID));
        html! {
            div.counts {
                @for (category, count) in Category::counts(&self.report.summary) {
                    a class=(category.name()) href=[&target] data-filter=(category.name()) {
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
                    @if let Some(command) = &one.command { pre { (Text(command)) } }
                }
            }
            @if let Some(warning) = report.warning() {
                div.callout.alarm[report.errored] {
                    b { @if report.errored { "Error: " } @else { "Warning: " } } (warning)
                    @if let Some(left_out) = words::left_out(report) {
                        details open[self.view.full] {
                            summary { (sentence(&left_out)) }
                            @for address in &report.causes.left_out { p { code { (Text(address)) } } }
                        }
                    }
                }
            }
            @for check in report.failed_checks() {
                div.callout.alarm {
                    b { @if &*check.status == "fail" { "Check failed: " } @else { "Could not be checked: " } }
                    code { (Text(&check.address)) }
                    @for line in check.problems.iter().flat_map(|problem| problem.lines()) { p { (Text(line)) } }
                }
            }
            @for text in words::recorded_drift(report).iter().chain(&words::options(report)) {
                p.callout.info { (sentence(text)) }
            }
            @for notice in &report.notices { p.callout.info { b { "Notice: " } (Text(notice)) } }
            @if report.hidden() > 0 {
                p.callout.info { (counted(report.hidden(), "change")) " hidden by " code { "--only" } "." }
            }
        }
    }

    fn causes(&self) -> Markup {
        let causes = &self.report.causes;
        let tree = Tree::new(self.report, LIST_LINES);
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
                    h2 { (Text(&tree.headline)) }
                    (picture::causes(self, &Tree::new(self.report, PICTURE_LINES)))
                    details.list { summary { "The causes as a list" } (self.branches(&tree.roots, tree.hidden)) }
                }
            }
            (self.notes(&tree))
        }
    }

    fn edits(&self, blame: &Blame) -> Markup {
        let named = if self.view.full { usize::MAX } else { NAMED_NOTES };
        let groups = self.report.groups(blame);
        let list = |groups: &[Group]| {
            html! {
                ul {
                    @for group in groups {
                        li {
                            (sentence(&words::culprits(blame, group)))
                            @for effect in words::effects(self.report, group, named) { p { (self.with_links(&effect, group)) } }
                        }
                    }
                }
            }
        };
        html! {
            @for groups in groups.chunk_by(|a, b| words::title(a) == words::title(b)) {
                @let grave = groups.partition_point(Group::is_grave);
                @let (open, others) = groups.split_at(grave.max(NAMED_NOTES).min(groups.len()));
                section.panel.notes {
                    h2 { (words::title(&groups[0])) @if groups[0].is_of_edits() { ", compared with " (Text(&blame.base)) } }
                    (list(open))
                    @if !others.is_empty() { details.more open[self.view.full] { summary { (others.len()) " more" } (list(others)) } }
                }
            }
            @if let Some(idle) = words::idle_edits(blame, named) { p.callout.info { (sentence(&idle)) } }
        }
    }

    /// With a link for each address of a change in the group.
    fn with_links(&self, text: &Sentence, group: &Group) -> Markup {
        let changes = group
            .effects
            .iter()
            .flat_map(|(_, owners)| owners.iter().take(LIST_LINES))
            .filter_map(|owner| owner.as_change());
        let target = |address: &str| {
            changes
                .clone()
                .find(|id| *self.report.change(*id).address == *address)
                .and_then(|id| self.anchors.change(id))
        };
        html! {
            @for phrase in &text.0 {
                @if let Phrase::Code(address) = phrase { (link(target(address), address)) } @else { (sentence(&Sentence(vec![phrase.clone()]))) }
            }
        }
    }

    fn policies(&self) -> Markup {
        let policies: Vec<_> = self.report.listed_policies().collect();
        let (named, others) = policies.split_at(policies.len().min(NAMED_NOTES));
        let list = |policies: &[&PolicyChange]| {
            html! {
                ul {
                    @for (heading, statements) in policies.iter().map(|policy| words::policy(self.report, policy)) {
                        li { (sentence(&heading)) @for statement in &statements { p { (sentence(statement)) } } }
                    }
                }
            }
        };
        html! {
            @if !named.is_empty() {
                section.panel.notes {
                    h2 { "Policies" } (list(named))
                    @if !others.is_empty() { details.more open[self.view.full] { summary { (others.len()) " more" } (list(others)) } }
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

    /// The first notes of the tree, which are about what a reviewer might avoid.
    fn notes(&self, tree: &Tree) -> Markup {
        let mut noted = Vec::new();
        let mut pending: Vec<&Branch> = tree.roots.iter().rev().collect();
        while let Some(branch) = pending.pop() {
            pending.extend(branch.children.iter().rev());
            noted.extend((!branch.notes.is_empty()).then_some(branch));
        }
        noted.truncate(NAMED_NOTES);
        let all = self.report.causes.iter().filter(|(_, cause)| !cause.notes.is_empty()).count();
        let others = all.saturating_sub(noted.iter().map(|branch| branch.changes.len()).sum());
        html! {
            @if all > 0 {
                section.panel.notes {
                    h2 { "Worth a second look" }
                    ul {
                        @for branch in noted {
                            li {
                                (link(self.anchors.change(branch.changes[0]), &branch.name))
                                @for note in &branch.notes { p { (remark(note)) } }
                            }
                        }
                        @if others > 0 { li.muted { "The diff has notes on " (counted(others, "more change")) "." } }
                    }
                }
            }
        }
    }
}

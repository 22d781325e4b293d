//! The lists above the picture: what is lost, what is granted, and which edit did it.

use maud::{Markup, html};

use super::category::Category;
use super::review::Review;
use super::words::{Escaped, link, remark, sentence};
use crate::base::text::counted;
use crate::explain::blame::Blame;
use crate::redact::sentence::{Phrase, Sentence};
use crate::report::tree::{Branch, CauseTree};
use crate::report::{Consequence, CulpritGroup, CulpritKind, OverviewSection, Topic, words};

const NAMED_ADDRESSES: usize = 5;
const OPEN_POLICIES: usize = 8;
/// The entries of a list that stand open, where the picture follows.
const OPEN_ENTRIES: usize = 4;
/// Of an edit's changes of one kind, this many are searched for an address.
const MAX_LINKED: usize = 300;

impl Review<'_> {
    pub(super) fn edits(&self, blame: &Blame) -> Markup {
        let named = if self.view.full { usize::MAX } else { NAMED_ADDRESSES };
        let entry = |group: &CulpritGroup| {
            html! {
                li.edit.alarm[group.worst() <= Consequence::Replaces] {
                    b { (sentence(&words::culprits(blame, group))) }
                    @for effect in words::effects(self.report, group, named) { p { (self.with_links(&effect, group)) } }
                }
            }
        };
        html! {
            @for groups in self.report.groups(blame).chunk_by(|a, b| a.kind() == b.kind()) {
                @let title = html! { (words::title(groups[0].kind())) @if groups[0].kind() == CulpritKind::Edits { ", compared with " (Escaped(&blame.base)) } };
                @let open = groups.partition_point(CulpritGroup::is_grave).max(OPEN_ENTRIES);
                (self.panel(title, groups.iter().map(entry).collect(), open, None))
            }
            @if let Some(idle) = words::idle_edits(blame, named) { p.callout.info { (sentence(&idle)) } }
        }
    }

    /// With a link for each address of a change in the group.
    fn with_links(&self, text: &Sentence, group: &CulpritGroup) -> Markup {
        let changes = group
            .effects
            .iter()
            .flat_map(|(_, owners)| owners.iter().take(MAX_LINKED))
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

    pub(super) fn listed(&self, section: &OverviewSection) -> Markup {
        let entry = |entry: words::Explanation| {
            html! {
                li {
                    (sentence(&entry.headline))
                    @for detail in &entry.details { p { (sentence(detail)) } }
                    @if let Some(snippet) = &entry.snippet { pre { (Escaped(snippet.lines.join(" "))) } }
                }
            }
        };
        let open = if section.topic == Topic::Policies { OPEN_POLICIES } else { OPEN_ENTRIES };
        self.panel(html! { (section.topic.title()) }, section.entries().map(entry).collect(), open, None)
    }

    pub(super) fn losses(&self, tree: &CauseTree) -> Markup {
        let lost: Vec<_> = flattened(tree).into_iter().filter(|branch| self.is_lost(branch)).collect();
        let others = tree.total.losses() - lost.iter().map(|branch| branch.changes.len()).sum::<usize>();
        self.list("What is destroyed", &lost, (others > 0).then(|| format!("The diff has {others} more.")))
    }

    /// The notes on the other changes.
    pub(super) fn notes(&self, tree: &CauseTree) -> Markup {
        let all = flattened(tree);
        let drawn: usize = all.iter().filter(|it| self.has_notes(it)).map(|branch| branch.changes.len()).sum();
        let others =
            self.report.causes.iter().filter(|(_, cause)| !cause.notes.is_empty()).count().saturating_sub(drawn);
        let noted: Vec<_> =
            all.into_iter().filter(|branch| !branch.notes.is_empty() && !self.is_lost(branch)).collect();
        let rest = (others > 0).then(|| format!("The diff has notes on {}.", counted(others, "more change")));
        self.list("Worth a second look", &noted, rest)
    }

    fn is_lost(&self, branch: &Branch) -> bool {
        let action = &self.report.change(branch.changes[0]).action;
        action.destroys() || action.replaces()
    }

    /// Also if they stand at another branch, which names this one.
    fn has_notes(&self, branch: &Branch) -> bool {
        self.report.causes.get(branch.changes[0]).is_some_and(|cause| !cause.notes.is_empty())
    }

    fn list(&self, title: &str, branches: &[&Branch], rest: Option<String>) -> Markup {
        let entry = |branch: &&Branch| {
            let id = branch.changes[0];
            html! {
                li.alarm[self.is_lost(branch)].idle[self.is_for_nothing(id)] {
                    (Category::of(self.report.change(id)).badge()) " " (link(self.anchors.change(id), &branch.name))
                    @if self.is_lost(branch) { " " span.muted { (sentence(&branch.detail)) } }
                    @for note in &branch.notes { p { (remark(note)) } }
                }
            }
        };
        self.panel(html! { (title) }, branches.iter().map(entry).collect(), OPEN_ENTRIES, rest)
    }

    /// The entries past the first `open` are folded.
    fn panel(&self, title: Markup, entries: Vec<Markup>, open: usize, rest: Option<String>) -> Markup {
        let (open, folded) = entries.split_at(entries.len().min(open));
        let list = |entries: &[Markup]| html! { ul { @for entry in entries { (entry) } } };
        html! {
            @if !open.is_empty() || rest.is_some() {
                section.panel.notes {
                    h2 { (title) } (list(open))
                    @if !folded.is_empty() { details.more open[self.view.full] { summary { (folded.len()) " more" } (list(folded)) } }
                    @if let Some(rest) = rest { p.remark { (rest) } }
                }
            }
        }
    }
}

/// Each branch, before those below it.
fn flattened<'t>(tree: &'t CauseTree) -> Vec<&'t Branch<'t>> {
    let (mut all, mut pending) = (Vec::new(), Vec::from_iter(tree.roots.iter().rev()));
    while let Some(branch) = pending.pop() {
        pending.extend(branch.children.iter().rev());
        all.push(branch);
    }
    all
}

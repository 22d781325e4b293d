//! One entry of the diff: its heading, what it follows from, its lines and what uses it.

use foldhash::HashSet;
use maud::{Markup, PreEscaped, html};

use super::groups::{EntrySubject, PageEntry};
use super::lines::LineWriter;
use super::review::Review;
use super::routes::Routes;
use super::words::{Escaped, link, link_to_line, remark, sentence};
use crate::base::address::Traversal;
use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, CauseKind, CauseLink};
use crate::input::plan::{Action, Owner};
use crate::render::layout::{self, Layout, Line};
use crate::report::words;
use crate::report::{Fan, Feed, SourceRole};

/// This many causes and uses are in view.
const NAMED: usize = 5;
const MAX_USES: usize = 200;
/// An entry with up to this many sources can always be unfolded.
const FREE_SOURCES: usize = 50;

/// What the entries of a page may add to their free share. Without it, 5,000 readers of 5,000 ids
/// would make 25 million links each way.
pub struct PageBudget {
    /// That may be unfolded.
    entries: usize,
    sources: usize,
    uses: usize,
    causes: usize,
}

/// What one entry has been granted of that.
#[derive(Clone, Copy)]
pub struct Allowance {
    with_full: bool,
    uses: usize,
    causes: usize,
}

impl PageBudget {
    pub const PAGE: PageBudget = PageBudget { entries: 10_000, sources: 20_000, uses: 10_000, causes: 10_000 };

    pub fn grant(&mut self, review: &Review, entry: &PageEntry) -> Allowance {
        let sources = || {
            let owners = entry.subject.owners(review.report).into_iter();
            owners.flat_map(|owner| review.report.unknowns_of(owner)).map(|it| it.origin.sources.len()).sum::<usize>()
        };
        let uses = entry.change().map_or(0, |id| review.flow.downstream(id, &[]).iter().map(Fan::count).sum());
        let cause = entry.change().and_then(|id| review.report.causes.get(id)).filter(|it| it.action != Action::Create);
        let lists = cause.iter().flat_map(|it| it.links.iter().map(|link| link.from.len()).chain([it.roots.len()]));
        let causes: usize = lists.take(MAX_USES).map(|length| length.min(MAX_USES)).sum();
        Allowance {
            causes: if spend(&mut self.causes, causes.saturating_sub(NAMED)) { MAX_USES } else { NAMED },
            with_full: (review.view.full || spend(&mut self.entries, 1))
                && spend(&mut self.sources, sources().saturating_sub(FREE_SOURCES)),
            uses: if spend(&mut self.uses, uses.clamp(NAMED, MAX_USES) - NAMED) { MAX_USES } else { NAMED },
        }
    }
}

/// Takes `cost` from `left`, if there is enough.
fn spend(left: &mut usize, cost: usize) -> bool {
    left.checked_sub(cost).map(|rest| *left = rest).is_some()
}

/// The `listed` items past the named ones, in a fold. The others of the `count` are only counted.
fn more<T>(listed: &[T], count: usize, set: impl Fn(&T) -> Markup) -> Markup {
    let rest = html! { @if count > listed.len() { span.muted { "and " (count - listed.len()) " not listed here" } } };
    html! {
        @if listed.len() > NAMED {
            details {
                summary { "and " (count - NAMED) " more" }
                @for item in &listed[NAMED..] { div { (set(item)) } }
                (rest)
            }
        } @else { (rest) }
    }
}

impl<'a> Review<'a> {
    /// What `is_late` stands in a `<noscript>`, which a browser passes over quickly. The script unpacks it on demand.
    pub(super) fn entry(
        &self,
        entry: &PageEntry,
        routes: &mut Routes<'a>,
        allowance: Allowance,
        is_late: bool,
    ) -> Markup {
        let owners = entry.subject.owners(self.report);
        let with_full = allowance.with_full;

        let mut lines = LineWriter::new(self, routes, with_full);
        let mut sink = |line: &Line<'a>| lines.push(line);
        self.lay_out(entry.subject, &mut Layout::new(self.report, with_full, &mut sink));
        let diff = lines.finish(owners.iter().flat_map(|owner| self.report.unknown_ids_of(*owner)));

        let change = entry.change();
        let idle = if change.is_some_and(|id| self.is_for_nothing(id)) { " idle" } else { "" };
        html! {
            details class={ "entry" @for category in &entry.categories { " " (category.name()) } (idle) } id=(PreEscaped(&entry.id))
                open[entry.same_as.is_none() || self.view.full] {
                summary {
                    (entry.categories[0].badge()) " "
                    @if self.report.label.is_some() { small.stack { (Escaped(words::names(self.row))) } " " }
                    span { (diff.heading) }
                    @if let Some(id) = entry.same_as { " " small { "the same diff as " (Escaped(&self.report.change(id).address)) } }
                    @if let Some(count) = entry.differs_from { " " strong { "differs from " (count) " other instances" } }
                }
                @if is_late { (PreEscaped("<noscript>")) }
                div.tools {
                    @if diff.has_folds { button type="button" aria-pressed="false" { "Unfold" } }
                    a href={ "#" (PreEscaped(&entry.id)) } { "Link" }
                }
                @if let Some(id) = change && let Some(cause) = self.report.causes.get(id) { (self.why(id, cause, allowance.causes)) }
                pre { (diff.anchors) (diff.lines) }
                @if !with_full {
                    p.remark { "Too much to unfold here: see the text view with --full." }
                }
                @if let Some(id) = change { (self.uses(id, allowance.uses)) }
                @if is_late { (PreEscaped("</noscript>")) }
            }
        }
    }

    /// The first line becomes the heading.
    fn lay_out(&self, subject: EntrySubject, layout: &mut Layout<'a, '_>) {
        let report = self.report;
        match subject {
            EntrySubject::One(Owner::Change(id)) => layout.change(id),
            EntrySubject::One(Owner::Drift(index)) => layout.drift(&report.drift[index].change),
            EntrySubject::One(Owner::Deferred(index)) => layout.deferred(&report.deferred[index]),
            EntrySubject::One(Owner::Invocation(index)) => layout.invocation(&report.invocations[index]),
            EntrySubject::One(Owner::Output(_)) | EntrySubject::Outputs => {
                layout.prose(&[(layout::Role::Strong, "Changes to Outputs")]);
                layout.outputs();
            }
        }
    }

    fn why(&self, id: ChangeId, cause: &Cause, limit: usize) -> Markup {
        // A new object is there because someone wrote it, and its `From:`s say the rest.
        let links = if cause.action == Action::Create { &[] } else { &cause.links[..] };
        let mut seen = HashSet::default();
        let links: Vec<&CauseLink> =
            links.iter().filter(|link| seen.insert((link.from.first(), &link.summary))).collect();
        let is_named = |root: &ChangeId| {
            *root == id || links.iter().take(NAMED).any(|link| link.from.iter().take(NAMED).any(|from| from == root))
        };
        let reason = |link: &CauseLink| {
            html! {
                @if !link.certain { "probably " }
                (self.addresses(&link.from, limit)) " " span.muted { (sentence(&link.summary)) }
            }
        };
        let has_further_roots = !links.is_empty() && !cause.roots.iter().all(is_named);
        html! {
            @if !links.is_empty() || !cause.notes.is_empty() {
                dl.why {
                    @if !links.is_empty() {
                        dt { @if cause.kind == CauseKind::Edit { "Also follows from" } @else { "Follows from" } }
                        @for link in links.iter().take(NAMED) { dd { (reason(link)) } }
                        @if links.len() > NAMED { dd { (more(&links[..links.len().min(limit)], links.len(), |link| reason(link))) } }
                    }
                    @if has_further_roots {
                        dt { @if cause.is_fully_traced() { "Starts at" } @else { "May start at" } }
                        dd { (self.addresses(&cause.roots, limit)) }
                    }
                    @for note in &cause.notes { dt { "Note" } dd.note { (remark(&words::note(note))) } }
                }
            }
        }
    }

    fn addresses(&self, ids: &[ChangeId], limit: usize) -> Markup {
        let address = |id: &ChangeId| link(self.anchors.change(*id), &self.report.change(*id).address);
        html! {
            @for (index, id) in ids.iter().take(NAMED).enumerate() { @if index > 0 { ", " } (address(id)) }
            @if ids.len() > NAMED { " " (more(&ids[..ids.len().min(limit)], ids.len(), address)) }
        }
    }

    fn uses(&self, id: ChangeId, limit: usize) -> Markup {
        let mut fans = self.flow.downstream(id, &[]);
        fans.dedup_by_key(|fan| {
            let feed = fan.first();
            (feed.to, feed.attribute, feed.source, feed.summary)
        });
        let count = fans.iter().map(Fan::count).sum();
        let feeds = Vec::from_iter(fans.iter().flat_map(Fan::feeds).take(limit));
        html! {
            @if !feeds.is_empty() {
                dl.uses {
                    dt { "Used by" }
                    @for feed in feeds.iter().take(NAMED) { dd { (self.usage(feed)) } }
                    @if count > NAMED { dd { (more(&feeds, count, |feed| self.usage(feed))) } }
                }
            }
        }
    }

    /// `aws_instance.web.subnet_id takes id (main.tf:12)`.
    fn usage(&self, feed: &Feed<'a>) -> Markup {
        let (address, attribute) = (self.report.address(feed.to), Traversal(feed.attribute));
        let user = format_args!("{address}{attribute}");
        let source = Traversal(feed.source).to_string();
        let verb = match (feed.role, feed.certain) {
            (SourceRole::Value, true) => " takes ",
            (SourceRole::Decides, true) => " is decided by ",
            (SourceRole::Decides, false) => " may be decided by ",
            (SourceRole::Value | SourceRole::Branch, _) => " may take ",
        };
        html! {
            (link_to_line(self.anchors.user(feed), user))
            @if let Some(summary) = feed.summary {
                @if feed.certain { " " } @else { " probably: " }
                (sentence(summary))
            } @else {
                (verb)
                @if source.is_empty() { "an attribute" } @else { code { (Escaped(source.trim_start_matches('.'))) } }
                @if let Some(location) = feed.location { " (" (Escaped(location)) ")" }
            }
        }
    }
}

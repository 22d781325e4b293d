//! What feeds what: the sources of unknown values and the links between changes, as one graph.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::limits::MAX_FEEDS;
use super::model::Report;
use crate::base::address::{Step, overlap};
use crate::base::value::{ChangeId, Location, UnknownId};
use crate::explain::causes::LinkKind;
use crate::explain::trace::{RouteStep, SourceRole};
use crate::input::plan::Owner;
use crate::redact::Label;
use crate::redact::sentence::Sentence;

/// One change feeding another change or an output.
pub struct Feed<'a> {
    pub from: ChangeId,
    /// The attribute that is taken, and the one that takes it. Empty where no value is.
    pub source: &'a [Step],
    pub attribute: &'a [Step],
    /// The unknown value that `source` is, if it is one.
    pub unknown: Option<UnknownId>,
    pub to: Owner,
    /// The unknown value at `attribute` that has this source. None for a link between changes.
    pub filled: Option<UnknownId>,
    /// The link in words, where it is not an unknown value.
    pub summary: Option<&'a Sentence>,
    pub certain: bool,
    pub role: SourceRole,
    pub via: &'a [RouteStep],
    pub location: Option<&'a Location<Label>>,
}

#[derive(Default)]
pub struct Flow<'a> {
    feeds: Vec<Feed<'a>>,
    /// Only `why` asks what feeds a value, so this is made when it does.
    into: OnceLock<HashMap<Owner, Vec<usize>>>,
    /// By [`ChangeId`].
    out_of: Vec<Vec<usize>>,
}

impl<'a> Flow<'a> {
    pub fn new(report: &'a Report) -> Self {
        let unknowns = report.unknowns.iter().enumerate().flat_map(|(at, unknown)| {
            unknown.origin.sources.iter().map(move |source| Feed {
                from: source.attribute.change,
                source: &source.attribute.path,
                attribute: &unknown.path,
                unknown: source.attribute.unknown,
                to: unknown.owner,
                filled: Some(UnknownId(at)),
                summary: None,
                certain: unknown.origin.certain,
                role: source.role,
                via: &source.via,
                location: unknown.origin.location.as_ref(),
            })
        });
        let links = report.causes.iter().flat_map(|(id, cause)| cause.links.iter().map(move |link| (id, link)));
        let links = links.filter(|(_, link)| link.kind != LinkKind::UnknownValue).flat_map(|(id, link)| {
            link.from.iter().map(move |from| Feed {
                from: *from,
                source: &link.source,
                attribute: &link.attribute,
                unknown: None,
                to: Owner::Change(id),
                filled: None,
                summary: (link.kind != LinkKind::ChangedValue).then_some(&link.summary),
                certain: link.certain,
                role: SourceRole::Value,
                via: &link.via,
                location: link.location.as_ref(),
            })
        });
        let all = unknowns.chain(links).take(MAX_FEEDS);
        let mut feeds = Vec::with_capacity(all.clone().count());
        feeds.extend(all);
        let mut out_of = vec![Vec::new(); report.changes.len()];
        feeds.iter().enumerate().for_each(|(index, feed)| out_of[feed.from.0].push(index));
        Flow { feeds, into: OnceLock::new(), out_of }
    }

    pub fn feeds(&self) -> &[Feed<'a>] {
        &self.feeds
    }

    pub fn is_complete(&self) -> bool {
        self.feeds.len() < MAX_FEEDS
    }

    /// What feeds the part of `owner` at `path`.
    pub fn upstream(&self, owner: Owner, path: &[Step]) -> Vec<&Feed<'a>> {
        let index = || {
            let mut into = HashMap::<_, Vec<_>>::default();
            self.feeds.iter().enumerate().for_each(|(index, feed)| into.entry(feed.to).or_default().push(index));
            into
        };
        let feeds = self.into.get_or_init(index).get(&owner).into_iter().flatten().map(|index| &self.feeds[*index]);
        feeds.filter(|feed| path.is_empty() || feed.summary.is_none() && overlap(feed.attribute, path)).collect()
    }

    /// What the part of `change` at `path` feeds.
    pub fn downstream(&self, change: ChangeId, path: &[Step]) -> Vec<&Feed<'a>> {
        let feeds = self.out_of.get(change.0).into_iter().flatten().map(|index| &self.feeds[*index]);
        feeds.filter(|feed| path.is_empty() || feed.summary.is_none() && overlap(feed.source, path)).collect()
    }
}

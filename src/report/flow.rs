//! What feeds what: the sources of unknown values and the links between changes, as one graph.
//!
//! 5,000 values that each read 5,000 others make 25 million feeds. So the values that have the same long list of
//! sources are kept as one bundle, and a feed is made only when a view asks for it.

use std::ops::Range;

use foldhash::HashMap;

use super::model::Report;
use crate::base::address::Step;
use crate::base::paths::overlap;
use crate::base::threads;
use crate::base::value::{ChangeId, Location, UnknownId};
use crate::explain::causes::{CauseLink, LinkKind};
use crate::explain::trace::{RouteStep, SourceRole, Unknown};
use crate::input::plan::Owner;
use crate::redact::Label;
use crate::redact::sentence::Sentence;

/// A list of at least this many sources, or of readers, is long.
const LONG: usize = 16;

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

/// What has a list of sources: an unknown value, or a change by one of its other links.
#[derive(Clone, Copy)]
enum Reader<'a> {
    Unknown(UnknownId, &'a Unknown),
    Link(ChangeId, &'a CauseLink),
}

impl<'a> Reader<'a> {
    fn of_links(id: ChangeId, links: &'a [CauseLink]) -> impl Iterator<Item = Self> {
        links.iter().filter(|link| link.kind != LinkKind::UnknownValue).map(move |link| Reader::Link(id, link))
    }

    fn source_count(self) -> usize {
        match self {
            Reader::Unknown(_, unknown) => unknown.origin.sources.len(),
            Reader::Link(_, link) => link.from.len(),
        }
    }

    /// The same for all readers that share their list of sources in memory.
    fn list_key(self) -> (usize, Option<&'a [Step]>) {
        let address = match self {
            Reader::Unknown(_, unknown) => unknown.origin.sources.as_ptr().addr(),
            Reader::Link(_, link) => link.from.as_ptr().addr(),
        };
        (address, self.feed(0).taken().1)
    }

    fn feed(self, position: usize) -> Feed<'a> {
        match self {
            Reader::Unknown(id, unknown) => {
                let source = &unknown.origin.sources[position];
                Feed {
                    from: source.attribute.change,
                    source: &source.attribute.path,
                    attribute: &unknown.path,
                    unknown: source.attribute.unknown,
                    to: unknown.owner,
                    filled: Some(id),
                    summary: None,
                    certain: unknown.origin.certain,
                    role: source.role,
                    via: &source.via,
                    location: unknown.origin.location.as_ref(),
                }
            }
            Reader::Link(id, link) => Feed {
                from: link.from[position],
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
            },
        }
    }
}

impl<'a> Feed<'a> {
    /// The change that feeds, and its attribute if a value is what is taken.
    fn taken(&self) -> (ChangeId, Option<&'a [Step]>) {
        (self.from, self.summary.is_none().then_some(self.source))
    }
}

/// The readers that have the same long list of sources.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BundleId(usize);

/// The feeds into one reader from all its sources, or from one source into all readers of a bundle. Never empty.
pub struct Fan<'f, 'a> {
    first: Reader<'a>,
    other_readers: &'f [Reader<'a>],
    positions: Range<usize>,
    bundle: Option<BundleId>,
}

impl<'a> Fan<'_, 'a> {
    pub fn count(&self) -> usize {
        (1 + self.other_readers.len()) * self.positions.len()
    }

    pub fn first(&self) -> Feed<'a> {
        self.first.feed(self.positions.start)
    }

    pub fn feeds(&self) -> impl Iterator<Item = Feed<'a>> {
        let readers = std::iter::once(&self.first).chain(self.other_readers);
        readers.flat_map(|reader| self.positions.clone().map(|position| reader.feed(position)))
    }

    /// For a long fan. All fans that have this id and go the same way have the same far ends, so a walk follows only one.
    pub fn bundle(&self) -> Option<BundleId> {
        self.bundle.filter(|_| self.count() >= LONG)
    }
}

/// One place at which a change stands in a list of sources.
#[derive(Clone)]
struct Use<'a> {
    /// The first reader of that list.
    reader: Reader<'a>,
    position: usize,
    bundle: Option<BundleId>,
}

pub struct Flow<'a> {
    report: &'a Report,
    /// By [`BundleId`]: its readers after the first.
    other_readers: Vec<Vec<Reader<'a>>>,
    bundles: HashMap<(usize, Option<&'a [Step]>), BundleId>,
    /// By [`ChangeId`].
    uses: Vec<Vec<Use<'a>>>,
}

impl<'a> Flow<'a> {
    pub fn new(report: &'a Report) -> Self {
        let unknowns = report.unknowns.iter().enumerate().map(|(at, unknown)| Reader::Unknown(UnknownId(at), unknown));
        let links = report.causes.iter().flat_map(|(id, cause)| Reader::of_links(id, &cause.links));
        let (mut other_readers, mut bundles) = (Vec::<Vec<_>>::new(), HashMap::default());
        let mut uses = vec![Vec::new(); report.changes.len()];
        // Each part of a large plan has its own copy of a list.
        let mut by_content = HashMap::default();
        for reader in unknowns.chain(links) {
            let (positions, next) = (0..reader.source_count(), BundleId(other_readers.len()));
            let bundle = (positions.len() >= LONG).then(|| {
                let content = || Vec::from_iter(positions.clone().map(|position| reader.feed(position).taken()));
                *bundles.entry(reader.list_key()).or_insert_with(|| *by_content.entry(content()).or_insert(next))
            });
            if let Some(known) = bundle.filter(|id| *id != next) {
                other_readers[known.0].push(reader);
                continue;
            }
            other_readers.extend(bundle.map(|_| Vec::new()));
            positions.for_each(|position| uses[reader.feed(position).from.0].push(Use { reader, position, bundle }));
        }
        Flow { report, other_readers, bundles, uses }
    }

    /// The unknown values that feed something, some of them more than once.
    pub fn feeding_unknowns(&self) -> Vec<UnknownId> {
        threads::flat_map(&self.uses, |uses| uses.iter().filter_map(|one| one.reader.feed(one.position).unknown))
    }

    /// What feeds the part of `owner` at `path`.
    pub fn upstream(&self, owner: Owner, path: &[Step]) -> Vec<Fan<'_, 'a>> {
        let report = self.report;
        let unknowns = report.unknown_ids_of(owner).map(|id| Reader::Unknown(id, &report.unknowns[id.0]));
        let links = owner.as_change().and_then(|id| Some(Reader::of_links(id, &report.causes.get(id)?.links)));
        let readers = unknowns.chain(links.into_iter().flatten()).filter(|reader| reader.source_count() > 0);
        let fans = readers.map(|first| {
            let bundle = self.bundles.get(&first.list_key()).copied();
            Fan { first, other_readers: &[], positions: 0..first.source_count(), bundle }
        });
        fans.filter(|fan| is_about(fan, |feed| feed.attribute, path)).collect()
    }

    /// What the part of `change` at `path` feeds.
    pub fn downstream(&self, change: ChangeId, path: &[Step]) -> Vec<Fan<'_, 'a>> {
        let fans = self.uses.get(change.0).into_iter().flatten().map(|&Use { reader, position, bundle }| Fan {
            first: reader,
            other_readers: bundle.map_or(&[], |id| &self.other_readers[id.0]),
            positions: position..position + 1,
            bundle,
        });
        fans.filter(|fan| is_about(fan, |feed| feed.source, path)).collect()
    }
}

/// Whether one `end` of its feeds is at `path`. An empty path stands for the whole object.
fn is_about<'a>(fan: &Fan<'_, 'a>, end: fn(&Feed<'a>) -> &'a [Step], path: &[Step]) -> bool {
    if path.is_empty() {
        return true;
    }
    let feed = fan.first();
    feed.summary.is_none() && overlap(end(&feed), path)
}

//! Words the way from a use to its source, one step a line, with files and line numbers.

use by_address::ByAddress;
use foldhash::HashMap;

use super::words::visible;
use crate::base::value::{Location, UnknownId};
use crate::input::plan::Owner;
use crate::redact::Attribute;
use crate::redact::Label;
use crate::report::{Origin, Report, Source};

/// A hole may come from beyond the sources, as through a deferred policy document. The search for
/// its route looks at this many values.
const MAX_VISITS: usize = 200;

pub struct Routes<'a> {
    report: &'a Report,
    /// Many unknowns may share one long list of sources, so each list is indexed once.
    indexes: HashMap<ByAddress<&'a [Source]>, HashMap<&'a Attribute, &'a Source>>,
}

impl<'a> Routes<'a> {
    pub fn new(report: &'a Report) -> Self {
        Routes { report, indexes: HashMap::default() }
    }

    /// How `attribute` reaches one of the unknowns `ids`. None if there is nothing to add to its name.
    pub fn describe(&mut self, ids: &[UnknownId], attribute: &Attribute) -> Option<String> {
        let report = self.report;
        let origins = || ids.iter().take(MAX_VISITS).filter_map(|id| report.origin(*id));
        let mut visits = MAX_VISITS;
        let (origin, steps) = origins()
            .find_map(|origin| Some((origin, self.steps(origin, attribute, &mut visits)?)))
            .or_else(|| Some((origins().next()?, Vec::new())))?;
        let start = origin.location.iter().map(|location| format!("set at {}", visible(location)));
        let lines: Vec<String> = start.chain(steps).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn steps(&mut self, origin: &'a Origin, attribute: &Attribute, visits: &mut usize) -> Option<Vec<String>> {
        crate::base::stack::grow_if_low!(self.steps(origin, attribute, visits));
        let index = || origin.sources.iter().map(|source| (&source.attribute, source)).collect();
        if let Some(source) = self.indexes.entry(ByAddress(&origin.sources)).or_insert_with(index).get(attribute) {
            return Some(hops(source).collect());
        }
        let report = self.report;
        for source in origin.sources.iter() {
            // The very value that is taken, or else any argument of the resource that makes it.
            let taken = source.attribute.unknown.and_then(|id| report.unknowns.get(id.0));
            let values = match taken.filter(|taken| !taken.origin.sources.is_empty()) {
                Some(taken) => std::slice::from_ref(taken),
                None if taken.is_some_and(|taken| taken.origin.preview.is_some()) => {
                    report.unknowns_of(Owner::Change(source.attribute.change))
                }
                None => &[],
            };
            *visits = visits.checked_sub(1)?;
            for value in values.iter().filter(|value| !value.origin.sources.is_empty()) {
                *visits = visits.checked_sub(1)?;
                if let Some(rest) = self.steps(&value.origin, attribute, visits) {
                    let through = step(&source.attribute, value.origin.location.as_ref());
                    return Some(hops(source).chain([through]).chain(rest).collect());
                }
            }
        }
        None
    }
}

fn hops(source: &Source) -> impl Iterator<Item = String> {
    source.via.iter().map(|hop| step(&hop.name, hop.location.as_ref()))
}

fn step(name: impl std::fmt::Display, location: Option<&Location<Label>>) -> String {
    match location {
        Some(location) => visible(format_args!("via {name} ({location})")),
        None => visible(format_args!("via {name}")),
    }
}

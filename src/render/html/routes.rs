//! Words the way from a use to its source, one step a line, with files and line numbers.

use std::fmt::Display;

use by_address::ByAddress;
use foldhash::HashMap;
use maud::Render;

use super::words::Escaped;
use crate::base::value::{Location, UnknownId};
use crate::input::plan::Owner;
use crate::redact::Attribute;
use crate::redact::Label;
use crate::report::{Origin, Report, Source};

/// A hole may come from beyond the sources, as through a deferred policy document. The search for
/// its route looks at this many values.
const MAX_VISITS: usize = 200;
/// A longer list of sources gets an index.
const MAX_UNINDEXED: usize = 8;
/// Room for most lines.
const LINE_BYTES: usize = 100;

/// What a value passes through, and where that is set.
type RouteLine<'a> = (&'a dyn Display, Option<&'a Location<Label>>);

pub struct Routes<'a> {
    report: &'a Report,
    /// Many unknowns may share one long list of sources, so each list is indexed once.
    indexes: HashMap<ByAddress<&'a [Source]>, HashMap<&'a Attribute, &'a Source>>,
}

impl<'a> Routes<'a> {
    pub fn new(report: &'a Report) -> Self {
        Routes { report, indexes: HashMap::default() }
    }

    /// How `attribute` reaches one of the unknowns `ids`, escaped for markup. None if there is nothing to add to its name.
    pub fn describe(&mut self, ids: &[UnknownId], attribute: &Attribute) -> Option<String> {
        let report = self.report;
        let origins = || ids.iter().take(MAX_VISITS).filter_map(|id| report.origin(*id));
        let mut visits = MAX_VISITS;
        let (origin, steps) = origins()
            .find_map(|origin| Some((origin, self.steps(origin, attribute, &mut visits)?)))
            .or_else(|| Some((origins().next()?, Vec::new())))?;
        let mut lines = String::with_capacity(LINE_BYTES * (steps.len() + 1));
        if let Some(location) = &origin.location {
            lines.push_str("set at ");
            Escaped(location).render_to(&mut lines);
            lines.push('\n');
        }
        for (name, location) in steps {
            lines.push_str("via ");
            Escaped(name).render_to(&mut lines);
            location.iter().for_each(|location| Escaped(format_args!(" ({location})")).render_to(&mut lines));
            lines.push('\n');
        }
        lines.pop().map(|_| lines)
    }

    fn steps(&mut self, origin: &'a Origin, attribute: &Attribute, visits: &mut usize) -> Option<Vec<RouteLine<'a>>> {
        crate::base::stack::grow_if_low!(self.steps(origin, attribute, visits));
        let index = || origin.sources.iter().map(|source| (&source.attribute, source)).collect();
        let direct = match &*origin.sources {
            few if few.len() <= MAX_UNINDEXED => few.iter().rfind(|source| source.attribute == *attribute),
            many => self.indexes.entry(ByAddress(many)).or_insert_with(index).get(attribute).copied(),
        };
        if let Some(source) = direct {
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
                    let through: RouteLine = (&source.attribute, value.origin.location.as_ref());
                    return Some(hops(source).chain([through]).chain(rest).collect());
                }
            }
        }
        None
    }
}

fn hops(source: &Source) -> impl Iterator<Item = RouteLine<'_>> {
    source.via.iter().map(|hop| (&hop.name as &dyn Display, hop.location.as_ref()))
}

//! Keeps the JSON from growing with the square of the plan.
//!
//! If 5,000 values each read the same 5,000 others, the report holds that list once, but the JSON would spell out 25 million
//! sources. In such a report a long list stands whole only in its first place. Its other places have its start, and a JSON
//! Pointer to the first.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::base::value::{ChangeId, UnknownId};
use crate::report::Report;

/// A list of up to this many entries is always written in full.
const MAX_SHORT_LENGTH: usize = 100;
/// The entries of longer lists that a report may repeat.
const MAX_REPEATED_ENTRIES: usize = 1_000_000;
/// The entries that are left of a list that is cut.
const CUT_LENGTH: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ListPlace {
    Roots(ChangeId),
    /// Holds the position of the link among those of the change.
    Link(ChangeId, usize),
    Sources(UnknownId),
}

/// For each place at which a list is cut, the pointer to where it stands whole. The default cuts none.
#[derive(Default)]
pub struct LongLists(HashMap<ListPlace, String>);

impl LongLists {
    /// `unknowns` are those that the JSON lists.
    pub fn new(report: &Report, unknowns: &[UnknownId]) -> Self {
        let mut search = RepeatSearch::default();
        for (at, (id, _)) in report.listed_changes().enumerate() {
            let Some(cause) = report.causes.get(id) else { continue };
            search.add("root_causes", &cause.roots, ListPlace::Roots(id), || format!("/changes/{at}"));
            for (position, link) in cause.links.iter().enumerate() {
                let holder = || format!("/changes/{at}/caused_by/{position}");
                search.add("addresses", &link.from, ListPlace::Link(id, position), holder);
            }
        }
        for (at, id) in unknowns.iter().enumerate() {
            let sources = &report.unknowns[id.0].origin.sources;
            search.add("sources", sources, ListPlace::Sources(*id), || format!("/unknowns/{at}"));
        }
        if search.repeated_entries > MAX_REPEATED_ENTRIES { search.repeats } else { LongLists::default() }
    }

    /// What to write of the list at a place, and where all of it stands if that is less.
    pub fn written<'l, T>(&self, place: ListPlace, list: &'l [T]) -> (&'l [T], Option<&str>) {
        match self.0.get(&place) {
            Some(pointer) => (&list[..CUT_LENGTH], Some(pointer)),
            None => (list, None),
        }
    }
}

#[derive(Default)]
struct RepeatSearch {
    /// The pointer to the first place of each long list, by its field and its address in memory.
    first_places: HashMap<(&'static str, usize), String>,
    repeats: LongLists,
    repeated_entries: usize,
}

impl RepeatSearch {
    /// `holder` gives the pointer to the object that has the list in `field`.
    fn add<T>(&mut self, field: &'static str, list: &[T], place: ListPlace, holder: impl FnOnce() -> String) {
        if list.len() <= MAX_SHORT_LENGTH {
            return;
        }
        match self.first_places.entry((field, list.as_ptr().addr())) {
            Entry::Vacant(first) => _ = first.insert(format!("{}/{field}", holder())),
            Entry::Occupied(first) => {
                self.repeats.0.insert(place, first.get().clone());
                self.repeated_entries += list.len();
            }
        }
    }
}

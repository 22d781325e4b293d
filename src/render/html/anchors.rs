//! The places that links point to.

use foldhash::HashMap;

use super::groups::{EntrySubject, PageGroup};
use super::ids::{Ids, slug};
use crate::base::address::Step;
use crate::base::value::{ChangeId, UnknownId};
use crate::input::plan::Owner;
use crate::redact::Attribute;
use crate::report::{Flow, Report};

/// Where the entries and unknown values of one report stand. What is not listed has no id.
pub struct Anchors<'a> {
    report: &'a Report,
    entries: HashMap<Owner, String>,
    values: HashMap<(Owner, &'a [Step]), String>,
    /// For each unknown value.
    is_linked: Vec<bool>,
}

impl<'a> Anchors<'a> {
    pub fn new(report: &'a Report, groups: &[PageGroup], flow: &Flow, ids: &mut Ids) -> Self {
        // Most unknowns neither feed nor are fed, and an id on each would only weigh on the page.
        let mut is_linked = Vec::from_iter(report.unknowns.iter().map(|unknown| !unknown.origin.sources.is_empty()));
        let feeds = (0..report.changes.len()).flat_map(|index| flow.downstream(ChangeId(index), &[]));
        feeds.filter_map(|feed| feed.unknown).for_each(|id| is_linked[id.0] = true);
        let mut anchors = Anchors { report, entries: HashMap::default(), values: HashMap::default(), is_linked };

        for entry in groups.iter().flat_map(|group| &group.entries) {
            anchors.entries.extend(entry.subject.owners(report).into_iter().map(|owner| (owner, entry.id.clone())));
        }
        for (unknown, _) in report.unknowns.iter().zip(&anchors.is_linked).filter(|(_, is_linked)| **is_linked) {
            let Some(entry) = anchors.entries.get(&unknown.owner) else { continue };
            let base = match EntrySubject::of(unknown.owner) {
                EntrySubject::Outputs => format!("{}{}", ids.plan, slug(&unknown.address)),
                _ => entry.clone(),
            };
            let separator = if unknown.path.is_empty() { "" } else { ":" };
            let id = ids.unique(format!("{base}{separator}{}", slug(&unknown.path.to_string())));
            anchors.values.entry((unknown.owner, &unknown.path)).or_insert(id);
        }
        anchors
    }

    pub fn change(&self, id: ChangeId) -> Option<&str> {
        self.entries.get(&Owner::Change(id)).map(String::as_str)
    }

    /// The line of an unknown value, if anything links to it.
    pub fn unknown(&self, id: UnknownId) -> Option<&str> {
        if !*self.is_linked.get(id.0)? {
            return None;
        }
        let unknown = &self.report.unknowns[id.0];
        self.values.get(&(unknown.owner, &*unknown.path)).map(String::as_str)
    }

    /// The line of the value at `path`, or else its entry.
    pub fn value(&self, owner: Owner, path: &'a [Step]) -> Option<&str> {
        self.values.get(&(owner, path)).or_else(|| self.entries.get(&owner)).map(String::as_str)
    }

    pub fn source(&self, attribute: &Attribute) -> Option<&str> {
        attribute.unknown.and_then(|id| self.unknown(id)).or_else(|| self.change(attribute.change))
    }
}

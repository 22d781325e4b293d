//! The places that links point to.

use foldhash::HashMap;

use super::groups::{EntrySubject, PageGroup};
use super::ids::{Ids, slug};
use crate::base::address::{Step, without_keys};
use crate::base::threads;
use crate::base::value::{ChangeId, UnknownId};
use crate::input::plan::Owner;
use crate::redact::Attribute;
use crate::report::{Flow, Report};

/// An address with a longer path after it is no link.
const MAX_ATTRIBUTE_DEPTH: usize = 8;

/// Where the entries and unknown values of one report stand. What is not listed has no id.
pub struct Anchors<'a> {
    report: &'a Report,
    entries: HashMap<Owner, String>,
    values: HashMap<(Owner, &'a [Step]), String>,
    /// The id for each name that a sentence may use.
    names: HashMap<String, String>,
    /// For each unknown value.
    is_linked: Vec<bool>,
}

impl<'a> Anchors<'a> {
    pub fn new(report: &'a Report, groups: &[PageGroup], flow: &Flow, ids: &mut Ids) -> Self {
        // Most unknowns neither feed nor are fed, and an id on each would only weigh on the page.
        let mut is_linked = Vec::from_iter(report.unknowns.iter().map(|unknown| !unknown.origin.sources.is_empty()));
        let feeds = (0..report.changes.len()).flat_map(|index| flow.downstream(ChangeId(index), &[]));
        feeds.filter_map(|feed| feed.unknown).for_each(|id| is_linked[id.0] = true);
        let mut entries = HashMap::default();
        for entry in groups.iter().flat_map(|group| &group.entries) {
            entries.extend(entry.subject.owners(report).into_iter().map(|owner| (owner, entry.id.clone())));
        }
        let (values, names) = threads::both_if_long(
            entries.len(),
            || ids_of_values(report, &entries, &is_linked, ids),
            || ids_by_name(report, &entries, groups),
        );
        Anchors { report, entries, values, names, is_linked }
    }

    pub fn change(&self, id: ChangeId) -> Option<&str> {
        self.entries.get(&Owner::Change(id)).map(String::as_str)
    }

    /// What a piece of code in a sentence names: a change, an attribute of one, the first instance of a resource, a
    /// module or an output.
    pub fn named(&self, code: &str) -> Option<&str> {
        // A module is no stand-in for a resource in it that has no entry.
        let is_resource = |name: &&str| without_keys(name).rsplit('.').nth(1) != Some("module");
        let holders = code.rmatch_indices('.').map(|(at, _)| &code[..at]).take(MAX_ATTRIBUTE_DEPTH).filter(is_resource);
        std::iter::once(code).chain(holders).find_map(|name| self.names.get(name)).map(String::as_str)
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

fn ids_of_values<'a>(
    report: &'a Report,
    entries: &HashMap<Owner, String>,
    is_linked: &[bool],
    ids: &mut Ids,
) -> HashMap<(Owner, &'a [Step]), String> {
    let mut values = HashMap::default();
    for (unknown, _) in report.unknowns.iter().zip(is_linked).filter(|(_, is_linked)| **is_linked) {
        let Some(entry) = entries.get(&unknown.owner) else { continue };
        let path = slug(&unknown.path.to_string());
        let separator = if unknown.path.is_empty() { "" } else { ":" };
        let id = match EntrySubject::of(unknown.owner) {
            EntrySubject::Outputs => [&*ids.plan, &slug(&unknown.address), separator, &path].concat(),
            _ => [entry, separator, &path].concat(),
        };
        let id = ids.unique(id);
        values.entry((unknown.owner, &*unknown.path)).or_insert(id);
    }
    values
}

fn ids_by_name(report: &Report, entries: &HashMap<Owner, String>, groups: &[PageGroup]) -> HashMap<String, String> {
    let mut entries = Vec::from_iter(entries);
    entries.sort();
    let (mut exact, mut loose) = (Vec::new(), Vec::new());
    for (owner, id) in entries {
        match *owner {
            Owner::Change(change) => {
                let change = report.change(change);
                exact.push((change.object_name(), id));
                loose.push((without_keys(&change.address), id));
            }
            Owner::Drift(_) => {}
            _ => exact.push((report.address(*owner), id)),
        }
    }
    let modules = groups.iter().filter(|group| group.title.starts_with("module."));
    let all = exact.into_iter().chain(loose).chain(modules.map(|group| (group.title.clone(), &group.id)));
    // Of two with one name, the first counts.
    let mut names: HashMap<_, _> = all.rev().map(|(name, id)| (name, id.clone())).collect();
    // A sentence about a module's resource names its neighbours without the module, as one in the root is named.
    for (_, change) in report.shown_changes() {
        if let Some(local) = change.module.as_ref().and_then(|it| change.address.strip_prefix(&**it)?.strip_prefix('.'))
        {
            names.remove(local);
            names.remove(&without_keys(local));
        }
    }
    names
}

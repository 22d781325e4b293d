//! The places that links point to.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::groups::{EntrySubject, PageGroup};
use super::ids::{Ids, slug};
use crate::base::address::{Str, without_keys};
use crate::base::threads;
use crate::base::value::{ChangeId, UnknownId, digest};
use crate::input::plan::Owner;
use crate::redact::Attribute;
use crate::report::{Feed, Flow, Report};

/// An address with a longer path after it is no link.
const MAX_ATTRIBUTE_DEPTH: usize = 8;

/// Where the entries and unknown values of one report stand. What is not listed has no id.
pub struct Anchors<'a> {
    entries: HashMap<Owner, Str>,
    /// None for an unknown value that nothing links to.
    unknowns: Vec<Option<LineId>>,
    /// The id for each name that a sentence may use.
    names: HashMap<Cow<'a, str>, Str>,
}

/// The id of a line: that of its entry, and what is added to it. Many lines share each of the two.
#[derive(Clone)]
struct LineId(Str, Str);

/// An id, in two pieces that need no escaping.
pub type Anchor<'s> = [&'s str; 2];

impl<'a> Anchors<'a> {
    pub fn new(report: &'a Report, groups: &[PageGroup], flow: &Flow, ids: &mut Ids) -> Self {
        let mut entries = HashMap::default();
        for entry in groups.iter().flat_map(|group| &group.entries) {
            entries.extend(entry.subject.owners(report).into_iter().map(|owner| (owner, entry.id.clone())));
        }
        let (unknowns, names) = threads::both_if_long(
            entries.len(),
            || ids_of_unknowns(report, &entries, flow, ids),
            || ids_by_name(report, &entries, groups),
        );
        Anchors { entries, unknowns, names }
    }

    pub fn change(&self, id: ChangeId) -> Option<&str> {
        self.entries.get(&Owner::Change(id)).map(Str::as_str)
    }

    /// What a piece of code in a sentence names: a change, an attribute of one, the first instance of a resource, a
    /// module or an output.
    pub fn named(&self, code: &str) -> Option<&str> {
        // A module is no stand-in for a resource in it that has no entry.
        let is_resource = |name: &&str| without_keys(name).rsplit('.').nth(1) != Some("module");
        let holders = code.rmatch_indices('.').map(|(at, _)| &code[..at]).take(MAX_ATTRIBUTE_DEPTH).filter(is_resource);
        std::iter::once(code).chain(holders).find_map(|name| self.names.get(name)).map(Str::as_str)
    }

    /// The line of an unknown value, if anything links to it.
    pub fn unknown(&self, id: UnknownId) -> Option<Anchor<'_>> {
        self.unknowns.get(id.0)?.as_ref().map(|LineId(entry, line)| [&**entry, line])
    }

    /// The line of the value that is fed, or else its entry.
    pub fn user(&self, feed: &Feed) -> Option<Anchor<'_>> {
        feed.filled.and_then(|id| self.unknown(id)).or_else(|| Some([self.entries.get(&feed.to)?, ""]))
    }

    pub fn source(&self, attribute: &Attribute) -> Option<Anchor<'_>> {
        attribute.unknown.and_then(|id| self.unknown(id)).or_else(|| Some([self.change(attribute.change)?, ""]))
    }
}

fn ids_of_unknowns(report: &Report, entries: &HashMap<Owner, Str>, flow: &Flow, ids: &mut Ids) -> Vec<Option<LineId>> {
    // Most unknowns neither feed nor are fed, and an id on each would only weigh on the page.
    let mut is_linked = threads::flat_map(&report.unknowns, |unknown| [!unknown.origin.sources.is_empty()]);
    flow.feeding_unknowns().into_iter().for_each(|id| is_linked[id.0] = true);
    let of_part = |part: Range<usize>| {
        let (mut endings, mut whole) = (HashMap::default(), String::new());
        let line_id = |at: usize| {
            let unknown = &report.unknowns[at];
            let entry = entries.get(&unknown.owner)?;
            let ending: &Str = endings.entry(&unknown.path).or_insert_with_key(|path| match path.is_empty() {
                true => Str::default(),
                false => format!(":{}", slug(&path.to_string())).into(),
            });
            let start: Str = match EntrySubject::of(unknown.owner) {
                EntrySubject::Outputs => [&*ids.plan, &slug(&unknown.address)].concat().into(),
                _ => entry.clone(),
            };
            whole.clear();
            whole.extend([&*start, &**ending]);
            Some((at, LineId(start, ending.clone()), digest::hash(&*whole)))
        };
        Vec::from_iter(part.filter(|at| is_linked[*at]).filter_map(line_id))
    };
    let (parts, mut all) = (threads::in_parts(is_linked.len(), of_part), vec![None; is_linked.len()]);
    ids.reserve(parts.iter().map(Vec::len).sum());
    for (at, LineId(start, ending), hash) in parts.into_iter().flatten() {
        let numbered = ids.number(hash).map(|number| format!("{ending}{number}").into());
        all[at] = Some(LineId(start, numbered.unwrap_or(ending)));
    }
    all
}

fn ids_by_name<'a>(
    report: &'a Report,
    entries: &HashMap<Owner, Str>,
    groups: &[PageGroup],
) -> HashMap<Cow<'a, str>, Str> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by_key(|(owner, _)| **owner);
    let (mut exact, mut loose) = (Vec::new(), Vec::new());
    for (owner, id) in entries {
        match *owner {
            Owner::Change(change) => {
                let change = report.change(change);
                let name =
                    if change.deposed.is_some() { change.object_name().into() } else { Cow::from(&*change.address) };
                exact.push((name, id.clone()));
                loose.push((without_keys(&change.address).into(), id.clone()));
            }
            Owner::Drift(_) => {}
            _ => exact.push((report.address(*owner), id.clone())),
        }
    }
    let modules = groups.iter().filter(|group| group.title.starts_with("module."));
    let modules = modules.map(|group| (group.title.clone().into(), Str::from(&group.id)));
    let mut names = HashMap::with_capacity_and_hasher(exact.len(), Default::default());
    for (name, id) in exact.into_iter().chain(loose).chain(modules) {
        // Of two with one name, the first counts.
        names.entry(name).or_insert(id);
    }
    // A sentence about a module's resource names its neighbours without the module, as one in the root is named.
    for (_, change) in report.shown_changes() {
        if let Some(local) = change.module.as_ref().and_then(|it| change.address.strip_prefix(&**it)?.strip_prefix('.'))
        {
            names.remove(local);
            if local.contains('[') {
                names.remove(&*without_keys(local));
            }
        }
    }
    names
}

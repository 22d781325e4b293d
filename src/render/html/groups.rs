//! Sorts all that a report lists into the groups of the page: one for each module, and a few others.

use foldhash::HashMap;

use super::category::Category;
use super::ids::Ids;
use crate::base::address::Str;
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::input::plan::Owner;
use crate::report::{Change, Report};

pub const ROOT_MODULE: &str = "Root module";

pub struct PageGroup {
    pub id: String,
    pub title: String,
    /// The text view shows it only in the full form.
    pub is_minor: bool,
    pub entries: Vec<PageEntry>,
}

pub struct PageEntry {
    pub id: Str,
    pub subject: EntrySubject,
    /// Never empty.
    pub categories: Vec<Category>,
    /// An earlier change that has the same diff.
    pub same_as: Option<ChangeId>,
    /// How many instances of its resource change alike, unlike it.
    pub differs_from: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum EntrySubject {
    One(Owner),
    /// They are laid out together, since they are aligned with each other.
    Outputs,
}

impl PageEntry {
    pub fn change(&self) -> Option<ChangeId> {
        if let EntrySubject::One(Owner::Change(id)) = self.subject { Some(id) } else { None }
    }
}

impl EntrySubject {
    pub fn of(owner: Owner) -> EntrySubject {
        if matches!(owner, Owner::Output(_)) { EntrySubject::Outputs } else { EntrySubject::One(owner) }
    }

    /// Everything whose values stand in the entry.
    pub fn owners(self, report: &Report) -> Vec<Owner> {
        match self {
            EntrySubject::One(owner @ Owner::Change(id)) => {
                let invocations = report.change(id).invocations.iter().map(|index| Owner::Invocation(*index));
                std::iter::once(owner).chain(invocations).collect()
            }
            EntrySubject::One(owner) => vec![owner],
            EntrySubject::Outputs => report.listed_outputs().map(|(at, _)| Owner::Output(at)).collect(),
        }
    }
}

pub fn of(report: &Report, ids: &mut Ids) -> Vec<PageGroup> {
    let mut groups = Groups { ids, list: Vec::new(), positions: HashMap::default() };
    groups.add_drift(report, true);
    for (index, deferred) in report.listed_deferred() {
        let name = format!("deferred:{}", name(&deferred.change));
        groups.add(("deferred", "Deferred to a later plan"), &name, Owner::Deferred(index), vec![Category::Deferred]);
    }
    let mut changes: Vec<_> = report.listed_changes().collect();
    changes.sort_by_key(|(_, change)| change.module.is_some());
    let add_changes = || {
        for (id, change) in &changes {
            let group = change.module.as_deref().map_or(("root", ROOT_MODULE), |module| (module, module));
            groups.add(group, &name(change), Owner::Change(*id), Category::all_of(change));
        }
    };
    let find_alike = || report.alike(changes.iter().map(|(id, change)| (Owner::Change(*id), *change)), false);
    let ((), alike) = threads::both_if_long(changes.len(), add_changes, find_alike);
    let mut likeness = vec![(None, None); report.changes.len()];
    for group in alike {
        let ids = || group.members.iter().filter_map(|(owner, _)| owner.as_change());
        ids().for_each(|id| likeness[id.0] = (ids().next().filter(|first| *first != id), group.differs_from));
    }
    for entry in groups.list.iter_mut().flat_map(|group| &mut group.entries) {
        (entry.same_as, entry.differs_from) = entry.change().map_or((None, None), |id| likeness[id.0]);
    }
    for (index, invocation) in report.invocations.iter().enumerate().filter(|(_, one)| !one.has_change) {
        groups.add(
            ("actions", "Provider actions"),
            &invocation.address,
            Owner::Invocation(index),
            vec![Category::Invoke],
        );
    }
    if let Some(first) = EntrySubject::Outputs.owners(report).first() {
        groups.add(("outputs", "Outputs"), "output", *first, vec![Category::Outputs]);
    }
    groups.add_drift(report, false);
    groups.list
}

fn name(change: &Change) -> String {
    match &change.deposed {
        Some(key) => format!("{}:deposed-{key}", change.address),
        None => change.address.to_string(),
    }
}

struct Groups<'i> {
    ids: &'i mut Ids,
    list: Vec<PageGroup>,
    positions: HashMap<String, usize>,
}

impl Groups<'_> {
    fn add(
        &mut self,
        (group, title): (&str, &str),
        name: &str,
        owner: Owner,
        categories: Vec<Category>,
    ) -> &mut PageGroup {
        let position = self.positions.get(group).copied().unwrap_or(self.list.len());
        if position == self.list.len() {
            self.positions.insert(group.into(), position);
            self.list.push(PageGroup {
                id: self.ids.take(group),
                title: title.into(),
                is_minor: false,
                entries: vec![],
            });
        }
        let group = &mut self.list[position];
        group.entries.push(PageEntry {
            id: self.ids.take(name).into(),
            subject: EntrySubject::of(owner),
            categories,
            same_as: None,
            differs_from: None,
        });
        group
    }

    fn add_drift(&mut self, report: &Report, relevant: bool) {
        let (group, changes) = if relevant { ("drift", "Changes") } else { ("other-drift", "Other changes") };
        let title = format!("{changes} made outside of {}", report.engine.name());
        for (index, drift) in report.drift.iter().enumerate() {
            if drift.relevant == relevant && report.lists(&drift.change) {
                let name = format!("drift:{}", name(&drift.change));
                self.add((group, &title), &name, Owner::Drift(index), vec![Category::Drift]).is_minor = !relevant;
            }
        }
    }
}

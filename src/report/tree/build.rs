//! Arranges the changes under their causes. Each stands once, under its most telling link. Like
//! changes are grouped, and destroys come first.

use std::cmp::Reverse;
use std::mem;

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};

use super::branch::{Branch, NewAccess};
use super::prune::prune;
use crate::base::text::counted;
use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, CauseKind, Causes};
use crate::redact::sentence::Sentence;
use crate::report::grouping::{MIN_GROUP, grouped};
use crate::report::limits::MAX_TREE_DEPTH;
use crate::report::words;
use crate::report::{FindingKind, Report, Tally};

#[derive(Clone, Debug)]
pub struct CauseTree<'a> {
    /// `8 replacements and 8 updates follow from 2 changes`.
    pub headline: String,
    pub roots: Vec<Branch<'a>>,
    /// The roots that did not fit, with all below them.
    pub hidden: Tally,
    /// Whether any change to a managed resource follows from another.
    pub has_consequences: bool,
    pub total: Tally,
}

impl<'a> CauseTree<'a> {
    /// A view shows it [`pruned`](Self::pruned).
    pub fn new(report: &'a Report) -> Self {
        let causes = &report.causes;
        let mut children: HashMap<Option<ChangeId>, Vec<ChangeId>> = HashMap::default();
        let parents = parents(causes);
        for (id, _) in causes.iter() {
            children.entry(parents[id.0]).or_default().push(id);
        }
        let builder =
            TreeBuilder { report, causes, children, leading: leading(causes, &parents), access: access(report) };
        let roots = builder.branches(builder.children.get(&None).cloned().unwrap_or_default(), 0);

        let (mut total, mut consequences) = (Tally::default(), Tally::default());
        for (id, cause) in causes.iter() {
            total.add(Tally::of(&cause.action));
            if parents[id.0].is_some() {
                consequences.add(Tally::of(&cause.action));
            }
        }
        let has_consequences = consequences.count() > consequences.reads;
        let headline =
            if has_consequences { headline(total, consequences, builder.leading.len()) } else { total.to_string() };
        CauseTree { headline, roots, hidden: Tally::default(), has_consequences, total }
    }

    /// Takes about `max_lines` lines: one for each branch, each of its notes and each hidden count.
    pub fn pruned(mut self, max_lines: usize) -> Self {
        self.hidden = prune(&mut self.roots, max_lines);
        self
    }
}

fn headline(total: Tally, consequences: Tally, leading: usize) -> String {
    let verb = if consequences.count() == 1 { "follows" } else { "follow" };
    let headline = format!("{consequences} {verb} from {}", counted(leading, "change"));
    match total.count() - consequences.count() - leading {
        0 => headline,
        others => format!("{headline}; the plan has {}", counted(others, "other change")),
    }
}

fn access(report: &Report) -> HashMap<ChangeId, NewAccess> {
    let granting = report.granting().into_iter().map(|id| (id, NewAccess { grants: true, opens: None }));
    let mut access: HashMap<_, _> = granting.collect();
    for finding in report.findings.iter().filter(|finding| finding.may_be(FindingKind::Exposure)) {
        if let Some(id) = report.change_of(finding) {
            let opens = &mut access.entry(id).or_default().opens;
            *opens = (*opens).max(Some(finding.certain));
        }
    }
    access
}

/// The root causes from which at least one other change follows.
fn leading(causes: &Causes, parents: &[Option<ChangeId>]) -> HashSet<ChangeId> {
    let mut lists = HashSet::default();
    let followers =
        causes.iter().filter(|(id, cause)| parents[id.0].is_some() && lists.insert(ByAddress(&*cause.roots)));
    followers.flat_map(|(_, cause)| cause.roots.iter().copied()).filter(|root| parents[root.0].is_none()).collect()
}

/// For each change, the one that it stands under. An edited change has none, unless another forces its replacement.
pub fn parents(causes: &Causes) -> Vec<Option<ChangeId>> {
    let parent = |cause: &Cause| {
        let link =
            cause.links.first().filter(|link| cause.kind == CauseKind::Consequence || link.forces_replacement)?;
        link.from.iter().copied().find(|id| causes.get(*id).is_some())
    };
    let mut parents: Vec<_> = causes.changes.iter().map(|cause| cause.as_ref().and_then(parent)).collect();
    // Candidates from plan JSON may form a cycle, which is cut where the walk comes round.
    let mut reached_from = vec![usize::MAX; parents.len()];
    for start in 0..parents.len() {
        let mut at = start;
        while reached_from[at] == usize::MAX {
            reached_from[at] = start;
            match parents[at] {
                Some(next) if reached_from[next.0] == start => parents[at] = None,
                Some(next) => at = next.0,
                None => {}
            }
        }
    }
    parents
}

struct TreeBuilder<'a> {
    report: &'a Report,
    causes: &'a Causes,
    children: HashMap<Option<ChangeId>, Vec<ChangeId>>,
    leading: HashSet<ChangeId>,
    access: HashMap<ChangeId, NewAccess>,
}

impl<'a> TreeBuilder<'a> {
    fn branches(&self, ids: Vec<ChangeId>, depth: usize) -> Vec<Branch<'a>> {
        let mut branches = Vec::new();
        for group in self.alike(ids) {
            let size = if group.len() < MIN_GROUP { 1 } else { group.len() };
            branches.extend(group.chunks(size).filter_map(|changes| self.branch(changes, depth)));
        }
        branches.sort_by_key(|Branch { total, notes, leads_to_access, .. }| {
            Reverse((total.losses(), *leads_to_access, !notes.is_empty(), total.updates, total.creates))
        });
        branches
    }

    /// Groups like changes, in the order in which they first come.
    fn alike(&self, ids: Vec<ChangeId>) -> Vec<Vec<ChangeId>> {
        let likeness = |id: &ChangeId| {
            let cause = self.causes.get(*id)?;
            let notes: Vec<_> = cause.notes.iter().map(mem::discriminant).collect();
            let reason = (cause.links.first().map(|link| &link.summary), words::edits(cause).0.into_iter().next());
            let effect = (self.report.idle_update(*id), self.access.get(id));
            Some((&cause.declaration, mem::discriminant(&cause.action), reason, notes, effect))
        };
        let groups = grouped(&Vec::from_iter(ids.iter().map(likeness)));
        groups.into_iter().map(|positions| positions.into_iter().map(|at| ids[at]).collect()).collect()
    }

    fn branch(&self, changes: &[ChangeId], depth: usize) -> Option<Branch<'a>> {
        let first = self.causes.get(changes[0])?;
        let below = changes.iter().flat_map(|id| self.children_of(*id)).collect();
        let (children, hidden) = match depth {
            MAX_TREE_DEPTH => (Vec::new(), self.count_all(below)),
            _ => (self.branches(below, depth + 1), Tally::default()),
        };
        let mut total = hidden;
        changes.iter().for_each(|_| total.add(Tally::of(&first.action)));
        children.iter().for_each(|child| total.add(child.total));

        // Like changes share the first phrase of their edits, which names the attribute.
        let mut edit = words::edits(first);
        if changes[1..].iter().filter_map(|id| self.causes.get(*id)).any(|cause| words::edits(cause) != edit) {
            edit.0.truncate(1);
        }
        let mut notes: Vec<_> = first.notes.iter().map(words::note).collect();
        let name = match changes.len() {
            1 => first.address.to_string(),
            count => {
                let others = || changes[1..].iter().filter_map(|id| self.causes.get(*id));
                for (at, note) in notes.iter_mut().enumerate() {
                    if others().any(|other| words::note(&other.notes[at]).text != note.text) {
                        note.text = Sentence::of("for one: ").then(mem::take(&mut note.text));
                    }
                }
                format!("{} ({count} instances)", first.declaration)
            }
        };
        notes.retain(|remark| !remark.note.has_own_section());
        let mut detail = words::with_forcing(first, detail(self.report, first, edit, depth));
        if let Some(certain) = self.report.idle_update(changes[0]) {
            let separator = if detail.is_empty() { "" } else { "; " };
            detail = detail.words(separator).words(if certain {
                "will change nothing"
            } else {
                "expected to change nothing"
            });
        }
        Some(Branch {
            changes: changes.to_vec(),
            name,
            notes,
            detail,
            access: self.access.get(&changes[0]).copied().unwrap_or_default(),
            leads_to_access: self.access.contains_key(&changes[0]) || children.iter().any(|it| it.leads_to_access),
            shares_effects: children.is_empty() && self.leading.contains(&changes[0]),
            children,
            hidden,
            total,
        })
    }

    /// These changes and all below them.
    fn count_all(&self, mut ids: Vec<ChangeId>) -> Tally {
        let mut tally = Tally::default();
        while let Some(id) = ids.pop() {
            tally.add(Tally::of(&self.report.change(id).action));
            ids.extend(self.children_of(id));
        }
        tally
    }

    fn children_of(&self, id: ChangeId) -> impl Iterator<Item = ChangeId> {
        self.children.get(&Some(id)).into_iter().flatten().copied()
    }
}

fn detail(report: &Report, cause: &Cause, edit: Sentence, depth: usize) -> Sentence {
    match cause.links.first() {
        None => edit,
        Some(_) if depth == 0 && edit.is_empty() => edit,
        Some(_) if depth == 0 => {
            let mut seen = HashSet::default();
            let others = cause.links.iter().flat_map(|link| link.from.iter()).filter(|id| seen.insert(**id));
            let names = others.map(|id| Sentence::of_code(&report.change(*id).address));
            edit.words("; also follows from ").then(Sentence::first_of(2, names))
        }
        Some(link) => {
            let summary =
                if link.certain { link.summary.clone() } else { Sentence::of("probably ").then(link.summary.clone()) };
            if edit.is_empty() { summary } else { summary.words("; also edited: ").then(edit) }
        }
    }
}

//! Arranges the changes under their causes, and fits that to a number of lines.
//!
//! Each change stands once, under its most telling link. Like changes are grouped, destroys come
//! first, and whatever does not fit is counted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::{Cause, Causes, Note, Standing};
use crate::plan::Action;
use crate::value::ChangeId;
use crate::wording::{Sentence, counted};

/// Fewer like changes than this are listed one by one.
const MIN_GROUP: usize = 3;
/// Deeper than this, the indentation would leave no room on a line.
const MAX_DEPTH: usize = 8;

#[derive(Debug)]
pub struct Tree {
    /// `8 replacements and 8 updates follow from 2 changes`.
    pub headline: String,
    pub roots: Vec<Branch>,
    /// The roots that did not fit, with all below them.
    pub hidden: Tally,
    /// Whether any change to a managed resource follows from another.
    pub has_knock_ons: bool,
    pub total: Tally,
}

#[derive(Debug)]
pub struct Branch {
    /// Like changes: the same declaration and action, for the same reason.
    pub changes: Vec<ChangeId>,
    /// The address, or for a group the declaration and a count.
    pub name: String,
    /// Those of its first change.
    pub notes: Vec<Note>,
    /// What was edited, or how it follows from its parent.
    pub detail: Sentence,
    /// Changes follow from it, but each of them stands under another of its causes.
    pub shares_effects: bool,
    pub children: Vec<Branch>,
    /// The children that did not fit, with all below them.
    pub hidden: Tally,
    /// Itself and all below it.
    pub total: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub destroys: usize,
    pub replacements: usize,
    pub updates: usize,
    pub creates: usize,
    pub reads: usize,
    pub others: usize,
}

impl Tree {
    /// Takes about `max_lines` lines: one for each branch, each of its notes and each hidden count.
    pub fn new(causes: &Causes, max_lines: usize) -> Tree {
        let mut children: HashMap<Option<ChangeId>, Vec<ChangeId>> = HashMap::default();
        let parents = parents(causes);
        causes.iter().for_each(|(id, _)| children.entry(parents[id.0]).or_default().push(id));
        let builder = Builder { causes, children, leading: leading(causes, &parents) };
        let mut roots = builder.branches(builder.children.get(&None).cloned().unwrap_or_default(), 0);
        let shown = choose(&roots, max_lines);
        let hidden = prune(&mut roots, &shown);

        drop_repeated_remedies(&mut roots, &mut HashSet::default());

        let (mut all, mut knock_ons) = (Tally::default(), Tally::default());
        for (id, cause) in causes.iter() {
            all.add(Tally::of(&cause.action));
            parents[id.0].iter().for_each(|_| knock_ons.add(Tally::of(&cause.action)));
        }
        let has_knock_ons = knock_ons.count() > knock_ons.reads;
        let verb = if knock_ons.count() == 1 { "follows" } else { "follow" };
        let leading = builder.leading.len();
        let headline = match all.count() - knock_ons.count() - leading {
            _ if !has_knock_ons => all.to_string(),
            0 => format!("{knock_ons} {verb} from {}", counted(leading, "change")),
            others => {
                format!("{knock_ons} {verb} from {}, beside {}", counted(leading, "change"), counted(others, "other"))
            }
        };
        Tree { headline, roots, hidden, has_knock_ons, total: all }
    }
}

/// The changes at the top from which any other follows.
fn leading(causes: &Causes, parents: &[Option<ChangeId>]) -> HashSet<ChangeId> {
    let mut lists = HashSet::default();
    let followers = causes.iter().filter(|(id, cause)| parents[id.0].is_some() && lists.insert(cause.roots.as_ptr()));
    followers.flat_map(|(_, cause)| cause.roots.iter().copied()).filter(|root| parents[root.0].is_none()).collect()
}

fn drop_repeated_remedies(branches: &mut [Branch], given: &mut HashSet<Sentence>) {
    for branch in branches {
        branch.notes.iter_mut().for_each(|note| drop(note.remedy.take_if(|remedy| !given.insert(remedy.clone()))));
        drop_repeated_remedies(&mut branch.children, given);
    }
}

/// An edit stands at the top, unless another change is what replaces it.
fn parents(causes: &Causes) -> Vec<Option<ChangeId>> {
    let parent = |cause: &Cause| {
        let link = cause.links.first().filter(|link| cause.standing == Standing::KnockOn || link.forces_replacement)?;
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

struct Builder<'a> {
    causes: &'a Causes,
    children: HashMap<Option<ChangeId>, Vec<ChangeId>>,
    leading: HashSet<ChangeId>,
}

impl Builder<'_> {
    fn branches(&self, ids: Vec<ChangeId>, depth: usize) -> Vec<Branch> {
        let mut groups: Vec<Vec<ChangeId>> = Vec::new();
        let mut positions = HashMap::default();
        for (id, cause) in ids.into_iter().filter_map(|id| Some((id, self.causes.get(id)?))) {
            let notes: Vec<_> = cause.notes.iter().map(|note| note.kind).collect();
            let reason = (cause.links.first().map(|link| &link.summary), cause.edit.0.first());
            let position = *positions
                .entry((&cause.declaration, std::mem::discriminant(&cause.action), reason, notes))
                .or_insert(groups.len());
            groups.resize(groups.len().max(position + 1), Vec::new());
            groups[position].push(id);
        }
        let groups = groups.into_iter().flat_map(|group| {
            if group.len() < MIN_GROUP { group.into_iter().map(|id| vec![id]).collect() } else { vec![group] }
        });
        let mut branches: Vec<Branch> = groups.filter_map(|group| self.branch(group, depth)).collect();
        branches.sort_by_key(|Branch { total, notes, .. }| {
            Reverse((total.destroys + total.replacements, !notes.is_empty(), total.updates, total.creates))
        });
        branches
    }

    fn branch(&self, changes: Vec<ChangeId>, depth: usize) -> Option<Branch> {
        let first = self.causes.get(changes[0])?;
        let mut below: Vec<ChangeId> =
            changes.iter().filter_map(|id| self.children.get(&Some(*id))).flatten().copied().collect();
        let mut total = Tally::default();
        changes.iter().for_each(|_| total.add(Tally::of(&first.action)));
        let mut hidden = Tally::default();
        while depth == MAX_DEPTH
            && let Some(id) = below.pop()
        {
            hidden.add(self.causes.get(id).map_or_else(Tally::default, |cause| Tally::of(&cause.action)));
            below.extend(self.children.get(&Some(id)).into_iter().flatten());
        }
        let children = self.branches(below, depth + 1);
        children.iter().map(|child| child.total).chain([hidden]).for_each(|tally| total.add(tally));
        let same_edit = changes.iter().all(|id| self.causes.get(*id).is_some_and(|cause| cause.edit == first.edit));
        let edit = if same_edit { first.edit.clone() } else { Sentence(first.edit.0[..1].to_vec()) };
        let detail = detail(first, edit, depth);
        let shares_effects = children.is_empty() && self.leading.contains(&changes[0]);
        let mut notes = first.notes.clone();
        let name = match changes.len() {
            1 => first.address.to_string(),
            count => {
                notes
                    .iter_mut()
                    .for_each(|note| note.text = Sentence::of("for one: ").then(std::mem::take(&mut note.text)));
                format!("{} ({count} instances)", first.declaration)
            }
        };
        Some(Branch { changes, name, notes, detail, shares_effects, children, hidden, total })
    }
}

fn detail(cause: &Cause, edit: Sentence, depth: usize) -> Sentence {
    match cause.links.first() {
        None => edit,
        Some(_) if depth == 0 && edit.is_empty() => edit,
        Some(_) if depth == 0 => edit.words("; also follows from other changes"),
        Some(link) => {
            let summary =
                if link.certain { link.summary.clone() } else { Sentence::of("probably ").then(link.summary.clone()) };
            if edit.is_empty() { summary } else { summary.words("; also edited: ").then(edit) }
        }
    }
}

/// Picks the branches to show, by their first changes: destroys first, then the shallowest.
fn choose(roots: &[Branch], max_lines: usize) -> HashSet<ChangeId> {
    let mut queue: Vec<&Branch> = Vec::new();
    let mut heap = BinaryHeap::new();
    let mut shown = HashSet::default();
    let mut lines = 0;
    let mut offered: (&[Branch], usize) = (roots, 0);
    loop {
        let (branches, depth) = offered;
        for (position, branch) in branches.iter().enumerate() {
            let destroys = branch.total.destroys + branch.total.replacements > 0;
            // Late siblings wait, so that one wide level cannot crowd out what is below it.
            heap.push((
                destroys || depth == 0 && position < MIN_GROUP * 2,
                Reverse(depth + position / MIN_GROUP),
                Reverse(queue.len()),
                depth,
            ));
            queue.push(branch);
        }
        let Some((_, _, Reverse(index), depth)) = heap.pop() else { return shown };
        let branch = queue[index];
        // A parent keeps a line for its hidden children until the last of them is shown.
        let is_last = branch.children.is_empty() && branch.hidden.count() == 0;
        lines += 1
            + branch.notes.iter().map(|note| 1 + usize::from(note.remedy.is_some())).sum::<usize>()
            + usize::from(!is_last && branch.children.len() != 1);
        if lines > max_lines && !shown.is_empty() {
            return shown;
        }
        shown.insert(branch.changes[0]);
        offered = (&branch.children, depth + 1);
    }
}

fn prune(branches: &mut Vec<Branch>, shown: &HashSet<ChangeId>) -> Tally {
    let mut hidden = Tally::default();
    branches.extract_if(.., |branch| !shown.contains(&branch.changes[0])).for_each(|branch| hidden.add(branch.total));
    for branch in branches {
        branch.hidden.add(prune(&mut branch.children, shown));
    }
    hidden
}

impl Tally {
    pub fn of(action: &Action) -> Tally {
        let mut tally = Tally::default();
        *match action {
            Action::Delete => &mut tally.destroys,
            Action::Update => &mut tally.updates,
            Action::Create => &mut tally.creates,
            Action::Read => &mut tally.reads,
            _ if action.replaces() => &mut tally.replacements,
            _ => &mut tally.others,
        } = 1;
        tally
    }

    pub fn add(&mut self, more: Tally) {
        self.destroys += more.destroys;
        self.replacements += more.replacements;
        self.updates += more.updates;
        self.creates += more.creates;
        self.reads += more.reads;
        self.others += more.others;
    }

    pub fn count(&self) -> usize {
        self.parts().iter().map(|(count, _)| count).sum()
    }

    fn parts(&self) -> [(usize, &'static str); 6] {
        let Tally { destroys, replacements, updates, creates, reads, others } = *self;
        [
            (destroys, "destroy"),
            (replacements, "replacement"),
            (updates, "update"),
            (creates, "create"),
            (reads, "deferred read"),
            (others, "other change"),
        ]
    }
}

/// `2 replacements, 3 updates and 1 deferred read`.
impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts: Vec<String> =
            self.parts().iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).collect();
        match parts.split_last() {
            None => f.write_str("no changes"),
            Some((last, [])) => f.write_str(last),
            Some((last, rest)) => write!(f, "{} and {last}", rest.join(", ")),
        }
    }
}

//! Arranges the changes under their causes, and fits that to a number of lines.
//!
//! Each change stands once, under its most telling link. Like changes are grouped, destroys come
//! first, and whatever does not fit is counted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::{Cause, Causes, Sentence, Standing, counted};
use crate::plan::Action;
use crate::value::ChangeId;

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
}

#[derive(Debug)]
pub struct Branch {
    /// Like changes: the same declaration and action, for the same reason.
    pub changes: Vec<ChangeId>,
    /// What was edited, or how it follows from its parent.
    pub detail: Sentence,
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
        let builder = Builder { causes, children };
        let mut roots = builder.branches(builder.children.get(&None).cloned().unwrap_or_default(), 0);
        let shown = choose(&roots, causes, max_lines);
        let hidden = prune(&mut roots, &shown);

        let (mut all, mut knock_ons, mut edits) = (Tally::default(), Tally::default(), 0);
        for (id, cause) in causes.iter() {
            all.add(Tally::of(&cause.action));
            match parents[id.0] {
                Some(_) => knock_ons.add(Tally::of(&cause.action)),
                None => edits += 1,
            }
        }
        let has_knock_ons = knock_ons.count() > knock_ons.reads;
        let verb = if knock_ons.count() == 1 { "follows" } else { "follow" };
        let headline = match has_knock_ons {
            true => format!("{knock_ons} {verb} from {}", counted(builder.leading(&parents), "change")),
            false => all.to_string(),
        };
        let others = edits - builder.leading(&parents);
        let headline =
            if has_knock_ons && others > 0 { format!("{headline}; {others} more of their own") } else { headline };
        Tree { headline, roots, hidden, has_knock_ons }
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
}

impl Builder<'_> {
    /// The number of changes at the top from which any other follows.
    fn leading(&self, parents: &[Option<ChangeId>]) -> usize {
        let mut lists = HashSet::default();
        let followers =
            self.causes.iter().filter(|(id, cause)| parents[id.0].is_some() && lists.insert(cause.roots.as_ptr()));
        let leading: HashSet<_> =
            followers.flat_map(|(_, cause)| cause.roots.iter()).filter(|root| parents[root.0].is_none()).collect();
        leading.len()
    }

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
        branches.sort_by_key(|branch| Reverse(self.weight(branch)));
        branches
    }

    fn weight(&self, branch: &Branch) -> (usize, bool, usize, usize) {
        let has_note = self.causes.get(branch.changes[0]).is_some_and(|cause| !cause.notes.is_empty());
        let total = branch.total;
        (total.destroys + total.replacements, has_note, total.updates, total.creates)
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
        Some(Branch { changes, detail: detail(first, edit, depth), children, hidden, total })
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
fn choose(roots: &[Branch], causes: &Causes, max_lines: usize) -> HashSet<ChangeId> {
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
            + causes.get(branch.changes[0]).map_or(0, |cause| cause.notes.len())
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

//! Fits the cause tree to a number of lines. Destroys and new access are shown first, then the shallowest
//! branches, and whatever does not fit is counted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::branch::Branch;
use crate::base::value::ChangeId;
use crate::explain::causes::Note;
use crate::redact::sentence::Sentence;
use crate::report::Tally;

/// The first roots are shown before anything else, as destroys are.
const FIRST_ROOTS: usize = 6;
/// After this many siblings, the next are ranked one level deeper, so that a wide level leaves room for those below it.
const SIBLINGS_PER_LEVEL: usize = 3;

/// The greatest is shown first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BranchRank {
    is_urgent: bool,
    level: Reverse<usize>,
    /// A position in [`Queue::offered`].
    turn: Reverse<usize>,
}

#[derive(Default)]
struct Queue<'a> {
    /// Each with its depth.
    offered: Vec<(&'a Branch<'a>, usize)>,
    ranks: BinaryHeap<BranchRank>,
}

/// Returns the count of the roots that it removes.
pub fn prune(roots: &mut Vec<Branch>, max_lines: usize) -> Tally {
    let shown = choose(roots, max_lines);
    let hidden = hide_others(roots, &shown);
    give_notes_once(roots);
    hidden
}

/// The branches to show, by their first changes.
fn choose(roots: &[Branch], max_lines: usize) -> HashSet<ChangeId> {
    let mut queue = Queue::default();
    queue.offer(roots, 0);
    let mut shown = HashSet::default();
    let mut lines = 0;
    while let Some((branch, depth)) = queue.take() {
        lines += own_lines(branch);
        if lines > max_lines && !shown.is_empty() {
            break;
        }
        shown.insert(branch.changes[0]);
        queue.offer(&branch.children, depth + 1);
    }
    shown
}

impl<'a> Queue<'a> {
    fn offer(&mut self, siblings: &'a [Branch<'a>], depth: usize) {
        for (position, branch) in siblings.iter().enumerate() {
            self.ranks.push(BranchRank {
                is_urgent: branch.total.losses() > 0 || branch.leads_to_access || depth == 0 && position < FIRST_ROOTS,
                level: Reverse(depth + position / SIBLINGS_PER_LEVEL),
                turn: Reverse(self.offered.len()),
            });
            self.offered.push((branch, depth));
        }
    }

    fn take(&mut self) -> Option<(&'a Branch<'a>, usize)> {
        self.ranks.pop().map(|rank| self.offered[rank.turn.0])
    }
}

/// Its own line, its notes, and room for a count of hidden children.
fn own_lines(branch: &Branch) -> usize {
    let notes: usize = branch.notes.iter().map(|note| 1 + usize::from(note.remedy.is_some())).sum();
    let may_need_count = branch.children.len() > 1 || branch.children.is_empty() && branch.hidden.count() > 0;
    1 + notes + usize::from(may_need_count)
}

fn hide_others(branches: &mut Vec<Branch>, shown: &HashSet<ChangeId>) -> Tally {
    let mut hidden = Tally::default();
    branches.extract_if(.., |branch| !shown.contains(&branch.changes[0])).for_each(|branch| hidden.add(branch.total));
    for branch in branches {
        branch.hidden.add(hide_others(&mut branch.children, shown));
    }
    hidden
}

/// A note that holds for several branches stands at the first, and names the others.
fn give_notes_once(roots: &mut [Branch]) {
    let mut holders: HashMap<Sentence, Vec<String>> = HashMap::default();
    each_branch(roots, &mut |branch| {
        branch.notes.retain(|remark| {
            let names = holders.entry(remark.topic()).or_default();
            names.push(branch.name.clone());
            names.len() == 1
        });
    });
    let mut remedies = HashSet::default();
    each_branch(roots, &mut |branch| {
        for remark in &mut branch.notes {
            if let Some([_, others @ ..]) = holders.get(&remark.topic()).map(Vec::as_slice)
                && !others.is_empty()
            {
                let others = Sentence::first_of(usize::MAX, others.iter().map(Sentence::of_code));
                remark.text = std::mem::take(&mut remark.text).words("; likewise for ").then(others);
            }
            // The report lists the `moved` blocks after the tree.
            remark.remedy.take_if(|remedy| {
                !remedies.insert(remedy.clone()) || matches!(remark.note, Note::LooksLikeRename { .. })
            });
        }
    });
}

fn each_branch<'a>(branches: &mut [Branch<'a>], visit: &mut impl FnMut(&mut Branch<'a>)) {
    for branch in branches {
        visit(branch);
        each_branch(&mut branch.children, visit);
    }
}

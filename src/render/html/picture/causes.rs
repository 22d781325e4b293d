//! The picture of the cause tree, with an arrow for each further cause that the tree leaves out.

use std::collections::BTreeMap;

use by_address::ByAddress;
use foldhash::HashSet;
use maud::{Markup, html};

use super::graph::{Arrow, Picture, PictureNode, split_address};
use crate::base::text::counted;
use crate::base::value::ChangeId;
use crate::input::plan::{Action, Owner};
use crate::render::html::category::Category;
use crate::render::html::changes;
use crate::render::html::review::Review;
use crate::render::layout::symbol;
use crate::report::tree::{Branch, CauseTree};
use crate::report::{Tally, words};

/// More arrows than this would hide the tree.
const MAX_FURTHER_CAUSES: usize = 24;

pub fn causes(review: &Review, tree: &CauseTree) -> Markup {
    let mut builder = PictureBuilder { review, graph: Picture::default(), nodes: BTreeMap::new(), row: 0 };
    // What grants comes before all else, as it may have nothing below it to catch the eye.
    let (granting, others): (Vec<_>, Vec<_>) = tree.roots.iter().partition(|root| has_access(root));
    builder.add(granting.into_iter().chain(others), tree.hidden, None);
    let undrawn = builder.link();
    html! {
        (builder.graph.legend("leads to"))
        (builder.graph.draw(&format!("{}. The list below says the same.", tree.headline)))
        @if undrawn > 0 { p.remark { (counted(undrawn, "further cause")) " not drawn. Each diff names its causes." } }
    }
}

fn has_access(branch: &Branch) -> bool {
    branch.access.grants || branch.access.opens.is_some()
}

struct PictureBuilder<'r, 'a> {
    review: &'r Review<'a>,
    graph: Picture,
    nodes: BTreeMap<ChangeId, usize>,
    row: usize,
}

impl PictureBuilder<'_, '_> {
    /// A node shares its row with its first child.
    fn add<'b>(&mut self, branches: impl Iterator<Item = &'b Branch<'b>>, hidden: Tally, parent: Option<usize>) {
        for branch in branches {
            let is_leaf = branch.children.is_empty() && branch.hidden.count() == 0;
            let row = (parent.is_some() || !is_leaf || has_access(branch)).then_some(self.row);
            let node = self.push(PictureNode { row, ..self.node(branch) }, parent);
            self.nodes.extend(branch.changes.iter().map(|id| (*id, node)));
            self.row += usize::from(is_leaf);
            self.add(branch.children.iter(), branch.hidden, Some(node));
        }
        if hidden.count() > 0 {
            self.push(self.rest(hidden), parent);
            self.row += 1;
        }
    }

    /// A box that several changes share names what any of them grants.
    fn access(&self, branch: &Branch) -> String {
        let opens = branch.access.opens.map(|certain| if certain { "opens" } else { "may open" });
        let grants = branch.access.grants.then(|| {
            let owners = Vec::from_iter(branch.changes.iter().copied().map(Owner::Change));
            let gains = |owners| words::gains(self.review.report, owners);
            let all = gains(&owners);
            let is_alike = all == gains(&owners[..1]) && all == gains(&owners[owners.len() - 1..]);
            format!("{} {all}", if is_alike { "grants" } else { "between them grant" })
        });
        Vec::from_iter(opens.map(|verb| format!("{verb} to the internet")).into_iter().chain(grants)).join("; ")
    }

    fn push(&mut self, node: PictureNode, parent: Option<usize>) -> usize {
        let to = self.graph.nodes.len();
        self.graph.nodes.push(node);
        self.graph.edges.extend(parent.map(|from| Arrow { from, to, certain: true, is_minor: false }));
        to
    }

    fn node(&self, branch: &Branch) -> PictureNode {
        let id = branch.changes[0];
        let change = self.review.report.change(id);
        let category = Category::of(change);
        let cause = if branch.changes.len() > 1 { self.review.report.causes.get(id) } else { None };
        let (place, name) = split_address(cause.map_or(&change.address, |cause| &cause.declaration), change);
        let count = cause.map(|_| format!(" ×{}", branch.changes.len())).unwrap_or_default();
        let notes: String = branch.notes.iter().map(|note| format!("; {}", note.text)).collect();
        let is_idle = self.review.is_for_nothing(id);
        let report = self.review.report;
        let idle = match (report.idle_update(id), report.forecasts.needless.get(&id)) {
            (Some(true), _) => ", no effect",
            (Some(false), _) => ", likely no effect",
            (_, Some(true)) => ", needless",
            (_, Some(false)) => ", looks needless",
            _ => "",
        };
        let access = self.access(branch);
        PictureNode {
            category: Some(category),
            is_idle,
            verb: format!("{} {}{count}{idle}", symbol(&change.action).trim(), category.name()),
            place: place.into(),
            name: name.into(),
            detail: branch.detail.to_string(),
            description: format!("{} {}  {}{notes}  {access}", category.name(), branch.name, branch.detail)
                .trim_end()
                .into(),
            access,
            target: self.review.anchors.change(id).map(String::from),
            row: None,
        }
    }

    fn rest(&self, hidden: Tally) -> PictureNode {
        PictureNode {
            category: (hidden.destroys + hidden.replacements > 0).then_some(Category::Replace),
            is_idle: false,
            verb: "not drawn".into(),
            place: String::new(),
            name: counted(hidden.count(), "more change"),
            access: String::new(),
            detail: hidden.to_string(),
            description: format!("not drawn: {hidden}"),
            target: (!self.review.groups.is_empty()).then(|| changes::ID.into()),
            row: Some(self.row),
        }
    }

    /// Marks the edges that are guesses and adds further causes. Returns how many did not fit.
    fn link(&mut self) -> usize {
        let mut certainty: BTreeMap<(usize, usize), bool> = BTreeMap::new();
        let mut seen = HashSet::default();
        for (id, &to) in &self.nodes {
            let cause = self.review.report.causes.get(*id).filter(|cause| cause.action != Action::Create);
            // Thousands of like changes may share one long list of causes.
            let links = cause.iter().flat_map(|cause| &cause.links);
            for link in links.filter(|link| seen.insert((ByAddress(&*link.from), to))) {
                for &from in link.from.iter().filter_map(|from| self.nodes.get(from)).filter(|from| **from != to) {
                    *certainty.entry((from, to)).or_default() |= link.certain;
                }
            }
        }
        for edge in &mut self.graph.edges {
            edge.certain = certainty.remove(&(edge.from, edge.to)).unwrap_or(true);
        }
        let followers: HashSet<usize> = self.graph.edges.iter().map(|edge| edge.to).collect();
        let limit = self.graph.edges.len() + MAX_FURTHER_CAUSES;
        let mut undrawn = 0;
        for ((from, to), certain) in certainty {
            match self.graph.edges.len() < limit {
                // The arrows say it already, by a longer way.
                _ if self.graph.leads(from, to) => {}
                // An edit stays on the left, although something else bears on it too.
                true if followers.contains(&to) => self.graph.edges.push(Arrow { from, to, certain, is_minor: true }),
                _ => undrawn += 1,
            }
        }
        undrawn
    }
}

//! What is destroyed or replaced: the branches of the cause tree that lead to it, and every address.

use super::document::{Backing, CountedAs, Piece, Rank, Section};
use super::inline;
use crate::base::text::counted;
use crate::input::plan::Action;
use crate::redact::sentence::Sentence;
use crate::render::escape::printable;
use crate::render::view::View;
use crate::report::tree::{Branch, CauseTree};
use crate::report::words;
use crate::report::{Change, Report, Tally};

/// The tree is pruned to this before the branches that destroy nothing are taken out.
const TREE_LINES: usize = 32;

pub fn sections(report: &Report, view: &View) -> [Section; 2] {
    let tree = CauseTree::new(report, if view.full { usize::MAX } else { TREE_LINES });
    let mut list = List { report, text: String::new(), named: 0 };
    let mut causes = Vec::new();
    for root in &tree.roots {
        list.branch(root, 0, "");
        causes.push(std::mem::take(&mut list.text));
    }
    list.hidden(tree.hidden, 0);
    let causes = causes.into_iter().chain([list.text]).filter(|text| !text.is_empty());

    let backing = if list.named == report.summary.actions.losses() { Backing::Repeats } else { Backing::Completes };
    let causes = Section::new(CountedAs::Cause, causes.map(|text| Piece::new(Rank::Cause, text)));
    [causes.titled("What is destroyed, and why"), addresses(report, view).backing(backing)]
}

pub fn addresses(report: &Report, view: &View) -> Section {
    let mut lost: Vec<&Change> =
        report.shown_changes().map(|(_, one)| one).filter(|one| is_lost(&one.action)).collect();
    lost.sort_by_key(|change| change.action.replaces());
    let title = format!("{} to destroy or replace, by address", counted(lost.len(), "object"));
    let is_spare = report.explained && !view.summary && report.only.admits_all();
    Section::new(CountedAs::Destroyed, lost.into_iter().map(address)).fenced("diff").folded(&title).spare(is_spare)
}

pub fn is_lost(action: &Action) -> bool {
    action.destroys() || action.replaces()
}

fn address(change: &Change) -> Piece {
    let mark = if change.action.replaces() { "-/+" } else { "-  " };
    Piece::new(Rank::DestroyedAddress, printable(&format!("{mark} {}", change.object_name())) + "\n")
}

/// A nested list in the making.
struct List<'a> {
    report: &'a Report,
    text: String,
    /// How many of the destroyed or replaced objects it gives the full address of.
    named: usize,
}

impl List<'_> {
    /// `through` names the deferred read that it follows from, if that has no line of its own.
    fn branch(&mut self, branch: &Branch, depth: usize, through: &str) {
        let (Some(cause), 1..) = (self.report.causes.get(branch.changes[0]), branch.total.losses()) else { return };
        let name = match branch.changes.len() {
            1 => inline::code(&cause.address),
            count => format!("{count} instances of {}", inline::code(&cause.declaration)),
        };
        // The deferral is explained once, below this list.
        if cause.action == Action::Read && depth > 0 {
            let through = format!(", through the deferred read of {name}");
            branch.children.iter().for_each(|child| self.branch(child, depth, &through));
            return self.hidden(branch.hidden, depth);
        }
        let is_single = branch.changes.len() == 1;
        self.named += usize::from(is_single && is_lost(&cause.action));
        // The tree's detail may point to branches that are not in this list.
        let detail = if is_single && cause.links.is_empty() {
            &words::with_forcing(cause, words::edits(cause))
        } else {
            &branch.detail
        };
        let colon = if detail.is_empty() { "" } else { ": " };
        // Bitbucket Cloud nests a list only at four spaces.
        let margin = "    ".repeat(depth);
        self.text += &format!("{margin}- {} {name}{colon}{}{through}", verb(&cause.action), inline::sentence(detail));
        for note in branch.notes.iter().filter(|remark| !remark.note.undoes_drift()) {
            let text = note
                .remedy
                .iter()
                .fold(note.text.clone().words("."), |text, remedy: &Sentence| text.words(" ").then(remedy.clone()));
            self.text += &format!("  \n{margin}  *Note:* {}", inline::sentence(&text));
        }
        self.text.push('\n');
        branch.children.iter().for_each(|child| self.branch(child, depth + 1, ""));
        self.hidden(branch.hidden, depth + 1);
    }

    fn hidden(&mut self, hidden: Tally, depth: usize) {
        if hidden.losses() > 0 {
            self.text += &format!("{}- and **{}** besides\n", "    ".repeat(depth), lost(hidden));
        }
    }
}

fn lost(Tally { destroys, replacements, .. }: Tally) -> Tally {
    Tally { destroys, replacements, ..Tally::default() }
}

fn verb(action: &Action) -> &'static str {
    match action {
        Action::Delete => "**Destroys**",
        Action::DeleteThenCreate | Action::CreateThenDelete => "**Replaces**",
        Action::CreateThenForget | Action::ForgetThenCreate => "**Replaces**, without destroying,",
        Action::Create => "From creating",
        Action::Update => "From updating",
        Action::Read => "From the deferred read of",
        _ => "From the change to",
    }
}

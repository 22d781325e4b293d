//! The address of each object that is destroyed or replaced, which is the last thing to be cut from a comment.

use super::document::{CountedAs, Piece, Rank, Section};
use crate::base::text::counted;
use crate::input::plan::Action;
use crate::render::escape::printable;
use crate::render::view::View;
use crate::report::{Change, Report};

pub fn addresses(report: &Report, view: &View) -> Section {
    let mut lost: Vec<&Change> =
        report.shown_changes().map(|(_, one)| one).filter(|one| is_lost(&one.action)).collect();
    lost.sort_by_key(|change| change.action.replaces());
    let title = format!("{} to destroy or replace, by address", counted(lost.len(), "object"));
    let is_spare = report.explained && !view.summary && report.only.admits_all();
    let section = Section::new(CountedAs::Destroyed, lost.into_iter().map(address)).fenced("diff").spare(is_spare);
    // Without explanations nothing else names them.
    if report.explained { section.folded(&title) } else { section.titled(&title) }
}

pub fn is_lost(action: &Action) -> bool {
    action.destroys() || action.replaces()
}

fn address(change: &Change) -> Piece {
    let mark = if change.action.replaces() { "-/+" } else { "-  " };
    Piece::new(Rank::DestroyedAddress, printable(&format!("{mark} {}", change.object_name())) + "\n")
}

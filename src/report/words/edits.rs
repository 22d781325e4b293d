//! Edited lines, and the causes that are no edits.

use crate::base::value::{ChangeId, Location};
use crate::explain::blame::{Blame, EditedLine, NoEffect, NotTraced, Outside};
use crate::input::config::edits::Side;
use crate::input::plan::Owner;
use crate::redact::sentence::Sentence;
use crate::redact::{Label, MASK};
use crate::report::model::Report;

const NAMED_EDITS: usize = 4;

/// `main.tf:12`, or `main.tf, old line 12` for a line that is gone.
pub fn position(blame: &Blame, edit: &EditedLine) -> Sentence {
    let commit = blame
        .repository
        .as_ref()
        .and_then(|git| if edit.side == Side::Base { git.base.clone() } else { git.head.clone() });
    let place = commit.map(|commit| (commit.to_string(), blame.path(edit), edit.line));
    // A link with a masked part would lead nowhere.
    let place = place.filter(|(commit, path, _)| !commit.contains(MASK) && !path.contains(MASK));
    // A file outside the root module is easier to find from the top of the repository.
    let file = if edit.file.starts_with("../") { blame.path(edit) } else { edit.file.to_string() };
    let text = if edit.side == Side::Base {
        format!("{file}, old line {}", edit.line)
    } else {
        format!("{file}:{}", edit.line)
    };
    Sentence::default().position(text, place)
}

/// The first few places. A line may hold several edits, and is named once.
pub fn lines<'e>(blame: &Blame, edits: impl IntoIterator<Item = &'e EditedLine>) -> Sentence {
    let edits = Vec::from_iter(edits);
    let mut places: Vec<Sentence> = edits.iter().map(|edit| position(blame, edit)).collect();
    places.dedup();
    // `main.tf, old line 7` has a comma of its own.
    let separator = if edits.iter().any(|edit| edit.side == Side::Base) { "; " } else { ", " };
    let more = places.split_off(places.len().min(NAMED_EDITS)).len();
    let named = Sentence::joined(places, separator);
    if more == 0 { named } else { named.words(format!(" and {more} more")) }
}

/// Why a change is not fully traced, and what would tell.
pub fn doubt(doubt: NotTraced) -> Sentence {
    let cause = match doubt {
        NotTraced::UnreadSource => {
            return Sentence::of(
                "some source could not be read. Check out the planned commit, and pass the binary plan",
            );
        }
        NotTraced::TooManyCauses => return Sentence::of("a value has hundreds of causes, and only some are named"),
        NotTraced::Workspace => {
            return Sentence::of("an edited value depends on ")
                .code("terraform.workspace")
                .words(". Pass the binary plan, which names the workspace");
        }
        NotTraced::Backend => "the backend is edited, and the state may have been migrated",
        NotTraced::Program => "a program has a new result, and it may read an edited file",
        NotTraced::Drift => "it was changed outside Terraform, which the base may or may not undo",
        NotTraced::Upgrade => "the new version of a module may compute a value in another way",
        NotTraced::Uncompared => "a value of the base cannot be compared with the state",
        NotTraced::Spelling => {
            "the state and the base spell a value differently, which the provider may or may not overlook"
        }
        NotTraced::NoCause => "we found no cause",
    };
    Sentence::of(cause).words(". Plan the base to find out")
}

/// A cause that is no edit.
pub fn outside(outside: &Outside) -> Sentence {
    match outside {
        Outside::Drift { certain: true } => Sentence::of("a change made outside Terraform"),
        Outside::Drift { certain: false } => Sentence::of("probably a change made outside Terraform"),
        Outside::Data { address, certain: true } => Sentence::of("a new result of ").code(address),
        Outside::Data { address, .. } => Sentence::of("probably a new result of ").code(address),
        Outside::File(path) => Sentence::of("the file ").code(path).words(", which Git does not track"),
        Outside::Variable(name) => Sentence::of_code(format!("var.{name}")).words(", which is set outside these files"),
        Outside::Requested => Sentence::of_code("-replace"),
        Outside::Tainted => Sentence::of("a tainted object"),
        Outside::DestroyPlan => Sentence::of_code("-destroy"),
        Outside::Always => Sentence::of("a value that is new in every plan, such as ").code("timestamp()"),
        Outside::Provider => Sentence::of("an update that only the provider asks for"),
        Outside::Unapplied => Sentence::of("also planned without this pull request"),
    }
}

/// ` (main.tf:12)`: the edited lines behind a change, or else the place of its block.
pub fn lines_behind(report: &Report, id: Option<ChangeId>, block: Option<&Location<Label>>) -> Sentence {
    let (Some(blame), Some(id)) = (&report.blame, id) else { return Sentence::default().at(block) };
    let replaces = report.change(id).action.replaces();
    let edits = blame.edits_of(Owner::Change(id)).filter(|(_, share)| share.forces_replacement || !replaces);
    match lines(blame, edits.map(|(edit, _)| edit)) {
        lines if lines.is_empty() => Sentence::default().at(block),
        lines => Sentence::of(" (").then(lines).words(")"),
    }
}

/// ` (main.tf:12)`: the lines that make a change let in more. Where none is seen to do that, any of the change may.
pub fn opening_lines(report: &Report, id: ChangeId) -> Sentence {
    let Some(blame) = &report.blame else { return Sentence::default() };
    let opening = blame.edits_of(Owner::Change(id)).filter(|(_, share)| share.opens_to_all);
    match lines(blame, opening.map(|(edit, _)| edit)) {
        lines if lines.is_empty() => lines_behind(report, Some(id), None),
        lines => Sentence::of(" (").then(lines).words(")"),
    }
}

/// The edits that are behind no change: those that have no effect, and those of which we cannot tell.
pub fn idle_edits(blame: &Blame, named: usize) -> Vec<Sentence> {
    let edit = |edit: &EditedLine| match position(blame, edit) {
        place if edit.name.is_empty() => place,
        place if edit.idle == Some(NoEffect::Overridden) => place.words(" in ").code(&edit.name).words(" (overridden)"),
        place => place.words(" in ").code(&edit.name),
    };
    let idle = Sentence::first_of(named, blame.edits.iter().filter(|line| line.idle.is_some()).map(edit));
    let untraced = Sentence::first_of(named, blame.edits.iter().filter(|line| line.is_untraced).map(edit));
    let lists = [("Edited with no effect on this plan: ", idle), ("Edited, but not traced to a change: ", untraced)];
    let sentences = lists.into_iter().filter(|(_, list)| !list.is_empty());
    sentences.map(|(lead, list)| Sentence::of(lead).then(list)).collect()
}

/// Which base the edited lines come from, if there is one.
pub fn compared_with(report: &Report) -> Option<Sentence> {
    Some(Sentence::of("Edited lines are those that differ from ").code(&report.blame.as_ref()?.base).words("."))
}

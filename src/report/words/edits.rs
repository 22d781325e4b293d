//! Edited lines, outside causes, and what each brings about.

use foldhash::{HashMap, HashSet};

use super::notes::note;
use super::outcomes::harm_to_others;
use super::policies::gains;
use crate::base::text::counted;
use crate::base::value::{ChangeId, Location};
use crate::explain::blame::{Blame, Culprit, EditedLine, NoEffect, NotTraced, Outside};
use crate::explain::causes::Note;
use crate::input::config::edits::Side;
use crate::input::plan::Owner;
use crate::redact::Label;
use crate::redact::MASK;
use crate::redact::sentence::Sentence;
use crate::report::groups::{Consequence, CulpritGroup, CulpritKind};
use crate::report::model::Report;

const NAMED_EDITS: usize = 4;
const NAMED_NOTES: usize = 3;

/// `main.tf:12`, or `main.tf:12 (removed)` with its line in the base.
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
    let position = Sentence::default().position(format!("{file}:{}", edit.line), place);
    if edit.side == Side::Base { position.words(" (removed)") } else { position }
}

pub fn title(kind: CulpritKind) -> &'static str {
    match kind {
        CulpritKind::Edits => "What each edit does",
        CulpritKind::Outside => "Not from this change",
        CulpritKind::NotTraced => "Not fully traced",
    }
}

/// The lines of a group with what they stand in, or its outside cause.
pub fn culprits(blame: &Blame, group: &CulpritGroup) -> Sentence {
    let mut names: Vec<&str> = Vec::new();
    let mut culprit = |culprit: &Culprit| match *culprit {
        Culprit::Outside(at) => outside(&blame.outside[at]),
        Culprit::Edit(at) => {
            let name = &*blame.edits[at].name;
            if !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
            position(blame, &blame.edits[at])
        }
    };
    let places = distinct(group.culprits.iter().map(&mut culprit));
    match (group.doubt, &names[..]) {
        (Some(reason), _) => doubt(reason),
        (None, []) => places,
        (None, names) => places.words(" in ").then(Sentence::first_of(2, names.iter().map(Sentence::of_code))),
    }
}

/// The first few places. A line may hold several edits, and is named once.
fn distinct(places: impl Iterator<Item = Sentence>) -> Sentence {
    let mut places: Vec<Sentence> = places.collect();
    places.dedup();
    Sentence::first_of(NAMED_EDITS, places)
}

/// Why a change is not fully traced, and what would tell.
pub fn doubt(doubt: NotTraced) -> Sentence {
    let cause = match doubt {
        NotTraced::UnreadSource => {
            return Sentence::of(
                "Source, a file or an expression that could not be read. Check out the planned commit, and pass the binary plan",
            );
        }
        NotTraced::Workspace => {
            return Sentence::of("An edited value that depends on ")
                .code("terraform.workspace")
                .words(". Pass the binary plan, which names the workspace");
        }
        NotTraced::Backend => "An edited backend, to which the state may have been migrated",
        NotTraced::Program => "A new result of a program, which may read an edited file",
        NotTraced::Drift => "Drift that the provider may or may not undo without this change",
        NotTraced::Upgrade => "A value that the new version of a module may compute in another way",
        NotTraced::Uncompared => "A value whose version in the base cannot be compared with the state",
        NotTraced::Spelling => {
            "A value that the state has otherwise than the base, which the provider may or may not overlook"
        }
        NotTraced::NoCause => "A cause that was not found",
    };
    Sentence::of(cause).words(". Plan the base to find out")
}

pub fn outside(outside: &Outside) -> Sentence {
    match outside {
        Outside::Drift { certain: true } => Sentence::of("Drift"),
        Outside::Drift { certain: false } => Sentence::of("Probably drift"),
        Outside::Data { address, certain: true } => Sentence::of("A new result of ").code(address),
        Outside::Data { address, .. } => Sentence::of("Probably a new result of ").code(address),
        Outside::File(path) => Sentence::of("The file ").code(path).words(", which Git does not track"),
        Outside::Variable(name) => Sentence::of_code(format!("var.{name}")).words(", which is set outside these files"),
        Outside::Requested => Sentence::of_code("-replace"),
        Outside::Tainted => Sentence::of("A tainted object"),
        Outside::DestroyPlan => Sentence::of_code("-destroy"),
        Outside::Always => Sentence::of("What every plan does anew, such as ").code("timestamp()"),
        Outside::Provider => Sentence::of("An update that only the provider asks for"),
        Outside::Unapplied => Sentence::of("Also planned without this change"),
    }
}

/// A line for each thing that a group does, and for its first notes. Each names up to `named` addresses.
pub fn effects(report: &Report, group: &CulpritGroup, named: usize) -> Vec<Sentence> {
    let is_counted = |kind: &Consequence| group.shared.len() > 1 && named < usize::MAX && group.shared.contains(kind);
    let (shared, own): (Vec<_>, Vec<_>) = group.effects.iter().partition(|(kind, _)| is_counted(kind));
    let mut lines: Vec<_> = own.iter().map(|(kind, owners)| effect(report, *kind, owners, named)).collect();
    if !shared.is_empty() {
        lines.push(shared_with_edits(&shared));
    }
    let causes = group.noted.iter().filter_map(|id| report.causes.get(*id));
    let notes = causes.flat_map(|cause| cause.notes.iter().map(move |note| (cause, note)));
    let mut notes = notes.filter(|(_, note)| {
        !note.has_own_section() && !matches!(note, Note::ReplacedOnlyByUnknown { needless: Some(_), .. })
    });
    for (cause, remark) in notes.by_ref().take(named.max(NAMED_NOTES)).map(|(cause, one)| (cause, note(one))) {
        let text = Sentence::of("Note on ").code(&cause.address).words(": ").then(remark.text).words(".");
        lines.push(remark.remedy.into_iter().fold(text, |text, remedy| text.words(" ").then(remedy)));
    }
    if let more @ 1.. = notes.count() {
        lines.push(Sentence::of(format!("and {}", counted(more, "more note"))));
    }
    lines
}

/// ` (main.tf:12)`: the edited lines behind a change, or else the place of its block.
pub fn lines_behind(report: &Report, id: Option<ChangeId>, block: Option<&Location<Label>>) -> Sentence {
    let (Some(blame), Some(id)) = (&report.blame, id) else { return Sentence::default().at(block) };
    let replaces = report.change(id).action.replaces();
    let edits = blame.edits_of(Owner::Change(id)).filter(|(_, share)| share.forces_replacement || !replaces);
    match distinct(edits.map(|(edit, _)| position(blame, edit))) {
        lines if lines.is_empty() => Sentence::default().at(block),
        lines => Sentence::of(" (").then(lines).words(")"),
    }
}

/// ` (main.tf:12)`: the lines that make a change let in more. Where none is seen to do that, any of the change may.
pub fn opening_lines(report: &Report, id: ChangeId) -> Sentence {
    let Some(blame) = &report.blame else { return Sentence::default() };
    let opening = blame.edits_of(Owner::Change(id)).filter(|(_, share)| share.opens_to_all);
    match distinct(opening.map(|(edit, _)| position(blame, edit))) {
        lines if lines.is_empty() => lines_behind(report, Some(id), None),
        lines => Sentence::of(" (").then(lines).words(")"),
    }
}

fn shared_with_edits(effects: &[&(Consequence, Vec<Owner>)]) -> Sentence {
    let up_to = |last: Consequence| {
        let owners = effects.iter().filter(|(kind, _)| *kind <= last).flat_map(|(_, owners)| owners);
        owners.collect::<HashSet<_>>().len()
    };
    let text =
        Sentence::of(format!("has a part in {} that edits cause too", counted(up_to(Consequence::Output), "change")));
    match up_to(Consequence::ReplacesNeedlessly) {
        0 => text,
        lost => text.words(", ").strong(format!("{lost} of them destructive")),
    }
}

pub fn effect(report: &Report, effect: Consequence, owners: &[Owner], named: usize) -> Sentence {
    let names = addresses(report, owners, named);
    let (plain, strong) = (|verb: &str| Sentence::of(verb), |verb: &str| Sentence::default().strong(verb).words(" "));
    let are_counted = named < owners.len();
    match effect {
        Consequence::Fails => {
            let mut failures = owners.iter().filter_map(|owner| report.outcomes.failure_of(owner.as_change()?));
            let verdict = if failures.all(|failure| failure.certain) { "will fail" } else { "is expected to fail" };
            plain("changes ").then(names).words(", which ").strong(verdict)
        }
        Consequence::HasSideEffects => {
            let effects =
                owners.iter().filter_map(|owner| owner.as_change()).flat_map(|id| report.outcomes.caused_by(id));
            harm_to_others(&effects.collect::<Vec<_>>(), named)
        }
        Consequence::Destroys => strong("destroys").then(names),
        Consequence::Replaces => strong("replaces").then(names),
        Consequence::ReplacesNeedlessly => {
            let is_certain =
                owners.iter().all(|owner| owner.as_change().is_some_and(|id| report.forecasts.needless[&id]));
            let verdict = if is_certain { ", which is needless" } else { ", which looks needless" };
            strong("replaces")
                .then(names)
                .words(verdict)
                .words(". To avoid that, apply what this sets first, by itself.")
        }
        Consequence::Opens => strong("opens").then(names).words(" to the internet"),
        Consequence::Grants => {
            plain("changes ").then(names).words(", which ").strong("grants").words(" ").then(gains(report, owners))
        }
        Consequence::HelpsToGrant => plain("has a part in ")
            .then(names)
            .words(", which ")
            .strong("grants")
            .words(" ")
            .then(gains(report, owners)),
        Consequence::Forgets => plain("forgets ").then(names),
        Consequence::Updates => plain("updates ").then(names),
        Consequence::Creates => plain("creates ").then(names),
        Consequence::Alters => plain("sets a value in the new ").then(names),
        Consequence::MovesOrImports => plain("moves or imports ").then(names),
        Consequence::Defers if are_counted => plain(&format!("defers {}", counted(owners.len(), "data source"))),
        Consequence::Defers => plain("defers ").then(names),
        Consequence::UpdatesForNothing if are_counted => {
            plain(&format!("causes {} that are expected to change nothing", counted(owners.len(), "update")))
        }
        Consequence::UpdatesForNothing => plain("updates ").then(names).words(", which is expected to change nothing"),
        Consequence::Output => plain("changes ").then(names),
    }
}

/// Three or more instances of one resource are counted, unless all can be named.
fn addresses(report: &Report, owners: &[Owner], named: usize) -> Sentence {
    let declaration = |owner: &Owner| {
        let cause = report.causes.get(owner.as_change()?)?;
        (owners.len() > named).then_some(&cause.declaration)
    };
    let mut counts = HashMap::<_, usize>::default();
    for name in owners.iter().filter_map(declaration) {
        *counts.entry(name).or_default() += 1;
    }
    let mut names = Vec::new();
    let mut left = owners.len();
    for owner in owners {
        let (name, count) = match declaration(owner).and_then(|name| Some((name, counts.get_mut(name)?))) {
            _ if names.len() == named => break,
            Some((_, 0)) => continue,
            Some((name, count @ 3..)) => {
                (Sentence::of(format!("{count} instances of ")).code(name), std::mem::take(count))
            }
            _ => (Sentence::of_code(report.address(*owner)), 1),
        };
        names.push(name);
        left -= count;
    }
    let list = Sentence::first_of(named, names);
    if left == 0 { list } else { list.words(format!(" and {left} more")) }
}

/// `edited at main.tf:12, main.tf:20; also from outside: ...`, for the entry of one change.
pub fn blamed(blame: &Blame, owner: Owner) -> Option<Sentence> {
    let edits = distinct(blame.edits_of(owner).map(|(edit, _)| position(blame, edit)));
    let others = Sentence::list(blame.outside_of(owner).map(|cause| outside(cause).uncapitalised()));
    let lead = if edits.is_empty() { "not from this change: " } else { "also from outside this change: " };
    let parts = [("from ", edits), (lead, others)].into_iter().filter(|(_, list)| !list.is_empty());
    let text =
        parts.map(|(lead, list)| Sentence::of(lead).then(list)).reduce(|one, other| one.words("; ").then(other))?;
    Some(if blame.is_complete(owner) { text } else { text.words("; there may be more") })
}

/// The edits that are behind no change: those that have no effect, and those of which we cannot tell.
pub fn idle_edits(blame: &Blame, named: usize) -> Option<Sentence> {
    let edit = |edit: &EditedLine| match position(blame, edit) {
        place if edit.name.is_empty() => place,
        place if edit.idle == Some(NoEffect::Overridden) => place.words(" in ").code(&edit.name).words(" (overridden)"),
        place => place.words(" in ").code(&edit.name),
    };
    let idle = Sentence::first_of(named, blame.edits.iter().filter(|line| line.idle.is_some()).map(edit));
    let untraced = Sentence::first_of(named, blame.edits.iter().filter(|line| line.is_untraced).map(edit));
    let lists = [("Edited with no effect on this plan: ", idle), ("Edited, but not traced to a change: ", untraced)];
    let sentences = lists.into_iter().filter(|(_, list)| !list.is_empty());
    sentences.map(|(lead, list)| Sentence::of(lead).then(list).words(".")).reduce(|one, next| one.words(" ").then(next))
}

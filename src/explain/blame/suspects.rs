//! The causes that the steps collect for each change, before `assemble` puts them into a report.

use foldhash::HashMap;

use super::focus::BlameSubject;
use super::model::{NotTraced, Outside};
use crate::base::address::Step;
use crate::base::value::ChangeId;
use crate::input::config::edits::EditId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Suspect {
    Edit(EditId),
    Outside(Outside),
    /// There may be a cause that we cannot name. Like a cause, this passes on to the changes that follow.
    Doubt(NotTraced),
}

pub type Suspects = HashMap<BlameSubject, Vec<Suspect>>;

/// A cause, and where it takes effect.
pub struct PlacedSuspect {
    pub suspect: Suspect,
    pub change: ChangeId,
    /// The value that it changes. Empty if it brings about the whole change.
    pub path: Vec<Step>,
}

/// The edits among some suspects.
pub fn edit_ids(suspects: &[Suspect]) -> impl Iterator<Item = EditId> {
    suspects.iter().filter_map(|suspect| if let Suspect::Edit(edit) = suspect { Some(*edit) } else { None })
}

pub fn as_suspects(edits: impl IntoIterator<Item = EditId>) -> Vec<Suspect> {
    edits.into_iter().map(Suspect::Edit).collect()
}

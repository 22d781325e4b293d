//! What may be behind a change, before it is put into a report.

use foldhash::HashMap;

use super::focus::Subject;
use super::model::{NotTraced, Outside};
use crate::base::address::Step;
use crate::base::value::ChangeId;
use crate::input::config::edits::EditId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Suspect {
    Edit(EditId),
    Outside(Outside),
    /// Something that we cannot name. It passes to the changes that follow, as the others do.
    Unnamed(NotTraced),
}

pub type Suspects = HashMap<Subject, Vec<Suspect>>;

/// The parts of changes that no edit of a value accounts for, each as a path. An empty one stands for the whole.
/// An edit can be behind such a part where we cannot see what it does: a new version, say.
pub type Remainders = Vec<(Suspect, ChangeId, Vec<Step>)>;

pub fn edit_ids(suspects: &[Suspect]) -> impl Iterator<Item = EditId> {
    suspects.iter().filter_map(|suspect| if let Suspect::Edit(edit) = suspect { Some(*edit) } else { None })
}

pub fn named(edits: impl IntoIterator<Item = EditId>) -> Vec<Suspect> {
    edits.into_iter().map(Suspect::Edit).collect()
}

//! What `why` found for its question.

use std::collections::BTreeSet;

use crate::base::address::Step;
use crate::base::value::Location;
use crate::explain::blame::{Blame, Culprit, CulpritRole, Definition, Dependents, EditedLine};
use crate::input::config::edits::Side;
use crate::input::config::join_dir;
use crate::input::plan::Owner;
use crate::redact::Secrets;

#[derive(Debug)]
pub enum WhyAnswer {
    /// One subject, or all the changes of a module or of a resource with several instances.
    Subjects(Vec<WhySubject>),
    /// For a line, a local or a variable. If it `is_edit`, its changes are those that the edit causes.
    Reach { reach: Dependents, is_edit: bool },
}

/// A change or an output, or a part of one.
#[derive(Debug)]
pub struct WhySubject {
    pub owner: Owner,
    pub address: String,
    pub path: Vec<Step>,
    /// Where the configuration sets that part, if it is known when planning.
    pub definitions: Vec<Definition>,
}

impl WhyAnswer {
    /// The changes that the edit at `FILE:LINE` causes. None if no edit there causes any, or we cannot name them all.
    pub fn about_edit(blame: &Blame, question: &str, secrets: &Secrets) -> Option<WhyAnswer> {
        let (file, line) = question.rsplit_once(':').filter(|_| !blame.has_too_many_causes)?;
        let (file, line) = (secrets.name(&join_dir(file, "")), line.parse().ok()?);
        let is_asked = |edit: &EditedLine| {
            let is_in_file = *edit.file == *file || blame.path(edit) == *file;
            is_in_file && edit.line == line && edit.idle.is_none() && !edit.is_untraced
        };
        // The number may be that of a line in the head and of another that was removed. The head's is meant.
        let side = blame.edits.iter().filter(|edit| is_asked(edit)).min_by_key(|edit| edit.side == Side::Base)?.side;
        let (mut owners, mut only_moved) = (BTreeSet::new(), BTreeSet::new());
        for owner in blame.verdicts.keys() {
            let shares = blame.shares(*owner).iter().filter(|share| {
                matches!(share.culprit, Culprit::Edit(at) if blame.edits[at].side == side && is_asked(&blame.edits[at]))
            });
            let Some(role) = shares.map(|share| share.role).min() else { continue };
            owners.insert(*owner);
            if role == CulpritRole::Moves {
                only_moved.insert(*owner);
            }
        }
        let (owners, moved) = (Vec::from_iter(owners), Vec::from_iter(only_moved));
        let reach = Dependents { locations: vec![Location { file, line }], owners, moved, is_unfollowed: false };
        Some(WhyAnswer::Reach { reach, is_edit: true })
    }
}

//! The fields that name edits and outside causes.

use serde::{Serialize, Serializer};

use super::shapes::{Each, object};
use crate::explain::blame::{Blame, EditedLine, NoEffect, Outside};
use crate::input::config::edits::Side;
use crate::input::plan::Owner;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::words;

/// Those of one change or output.
pub struct BlameFields<'a>(pub &'a Blame, pub Owner);

impl Serialize for BlameFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let BlameFields(blame, owner) = *self;
        let edit = |(line, share): (_, &crate::explain::blame::Share)| EditEntry {
            forces_replacement: Some(share.forces_replacement),
            ..EditEntry::new(line)
        };
        object!(serializer, {
            "edits": Each(|| blame.edits_of(owner).map(edit)),
            "edits_complete": blame.is_complete(owner),
            "not_traced": blame.doubt(owner).map(words::doubt),
            "outside": Each(|| blame.outside_of(owner).map(OutsideEntry::new)),
        })
    }
}

/// The report's `base`.
pub struct BaseEntry<'a>(pub &'a Blame);

impl Serialize for BaseEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let blame = self.0;
        let idle = |line: &'_ EditedLine| line.idle.map(|idle| idle == NoEffect::Overridden);
        object!(serializer, {
            "name": blame.base,
            "commit": blame.repository.as_ref().and_then(|repository| repository.base.as_ref()),
            "idle_edits": Each(|| blame.edits.iter().filter(|line| line.idle.is_some()).map(|line| EditEntry { overridden: idle(line), ..EditEntry::new(line) })),
            "untraced_edits": Each(|| blame.edits.iter().filter(|line| line.is_untraced).map(EditEntry::new)),
        })
    }
}

#[derive(Serialize)]
struct EditEntry<'a> {
    file: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_line: Option<usize>,
    name: Option<&'a Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forces_replacement: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    overridden: Option<bool>,
}

impl<'a> EditEntry<'a> {
    fn new(edit: &'a EditedLine) -> Self {
        let [line, base_line] = [Side::Head, Side::Base].map(|side| (edit.side == side).then_some(edit.line));
        let name = Some(&edit.name).filter(|name| !name.is_empty());
        EditEntry { file: &edit.file, line, base_line, name, forces_replacement: None, overridden: None }
    }
}

#[derive(Serialize)]
struct OutsideEntry<'a> {
    kind: &'static str,
    name: Option<&'a Label>,
    certain: bool,
    text: Sentence,
}

impl<'a> OutsideEntry<'a> {
    fn new(outside: &'a Outside) -> Self {
        let (kind, name) = match outside {
            Outside::Drift { .. } => ("drift", None),
            Outside::Data { address: name, .. } | Outside::File(name) => ("data", Some(name)),
            Outside::Variable(name) => ("variable", Some(name)),
            Outside::Requested | Outside::Tainted | Outside::DestroyPlan => ("requested", None),
            Outside::Always => ("always", None),
            Outside::Provider => ("provider", None),
            Outside::Unapplied => ("unapplied", None),
        };
        OutsideEntry {
            kind,
            name,
            certain: !matches!(outside, Outside::Data { certain: false, .. } | Outside::Drift { certain: false }),
            text: words::outside(outside),
        }
    }
}

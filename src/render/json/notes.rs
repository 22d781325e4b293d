//! The notes on a change: each has its kind, its fields, and the words that the other views show.

use serde::Serialize;

use super::differences::Plain;
use crate::base::value::Location;
use crate::explain::causes::{Note, ValueChange};
use crate::redact::sentence::Sentence;
use crate::redact::{Label, Path};
use crate::report::words::{self, Remark};

#[derive(Serialize)]
pub struct NoteEntry<'a> {
    #[serde(flatten)]
    fields: JsonNoteFields<'a>,
    text: Sentence,
    remedy: Option<Sentence>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum JsonNoteFields<'a> {
    ReplacedOnlyByUnknown { path: &'a Path, before: Plain<'a>, other_paths: usize },
    ForcedCreateBeforeDestroy { forced_by: &'a Label, reference: String, location: Option<&'a Location<Label>> },
    OnlyProviderAsks { paths: &'a [Path] },
    LooksLikeRename { to: &'a Label },
    NameStillHeld { path: &'a Path, value: Plain<'a>, certain: bool },
    SameObject { to: &'a Label, path: &'a Path, value: Plain<'a> },
    ImportedAndReplaced,
    FightsResource { path: &'a Path, addresses: &'a [Label] },
    OpensToAll { place: &'a str },
    Expired { at: Plain<'a> },
    MayBeLeftAlone,
    UndoesDrift { deleted: bool, paths: Vec<&'a Path> },
    NotTraced { stopped_at: &'a Label, reason: &'a Label },
}

impl<'a> NoteEntry<'a> {
    pub fn new(note: &'a Note) -> Self {
        let fields = match note {
            Note::ReplacedOnlyByUnknown { path, before, others, .. } => {
                JsonNoteFields::ReplacedOnlyByUnknown { path, before: Plain(before), other_paths: *others }
            }
            Note::ForcedCreateBeforeDestroy { by, reference, location, .. } => {
                JsonNoteFields::ForcedCreateBeforeDestroy {
                    forced_by: by,
                    reference: reference.to_string(),
                    location: location.as_ref(),
                }
            }
            Note::OnlyProviderAsks(paths) => JsonNoteFields::OnlyProviderAsks { paths },
            Note::LooksLikeRename { to, .. } => JsonNoteFields::LooksLikeRename { to },
            Note::NameStillHeld { path, value, certain } => {
                JsonNoteFields::NameStillHeld { path, value: Plain(value), certain: *certain }
            }
            Note::SameObject { to, path, value, .. } => JsonNoteFields::SameObject { to, path, value: Plain(value) },
            Note::ImportedAndReplaced => JsonNoteFields::ImportedAndReplaced,
            Note::FightsResource { path, by } => JsonNoteFields::FightsResource { path, addresses: by },
            Note::OpensToAll(place) => JsonNoteFields::OpensToAll { place },
            Note::Expired(time) => JsonNoteFields::Expired { at: Plain(time) },
            Note::MayBeLeftAlone => JsonNoteFields::MayBeLeftAlone,
            Note::UndoesDrift(values) => JsonNoteFields::UndoesDrift {
                deleted: false,
                paths: values.iter().map(|ValueChange { path, .. }| path).collect(),
            },
            Note::UndoesDeletion => JsonNoteFields::UndoesDrift { deleted: true, paths: Vec::new() },
            Note::NotTraced { at, reason } => JsonNoteFields::NotTraced { stopped_at: at, reason },
        };
        let Remark { text, remedy, .. } = words::note(note);
        NoteEntry { fields, text, remedy }
    }
}

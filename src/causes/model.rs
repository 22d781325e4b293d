//! What a report says of why each change happens.

use std::fmt;
use std::sync::Arc;

use crate::plan::Action;
use crate::redact::{Label, Path};
use crate::trace::Hop;
use crate::value::{ChangeId, Location};

#[derive(Debug, Default)]
pub struct Causes {
    /// By [`ChangeId`]. None for a no-op.
    pub changes: Vec<Option<Cause>>,
    /// What a targeted or failed plan leaves out: instances, or resources that have none yet.
    pub left_out: Vec<Label>,
    /// The `depends_on` arguments that defer reads, the costliest first.
    pub deferrals: Vec<Sentence>,
}

#[derive(Debug)]
pub struct Cause {
    pub address: Label,
    pub action: Action,
    /// The address without keys, which like changes share.
    pub declaration: Label,
    /// The most telling first: one that forces a replacement, if any does.
    pub links: Vec<Link>,
    pub standing: Standing,
    /// The change in its own right, in a few words. Empty if there is none, or the action says it all.
    pub edit: Sentence,
    /// Sorted. Those that are [`Standing::Untraced`] may follow from yet others.
    pub roots: Arc<[ChangeId]>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It would happen even without the changes that it has links to.
    Edit,
    /// All of it follows from its links, as far as we can show.
    KnockOn,
    /// It follows from something that we could not trace.
    Untraced,
}

#[derive(Debug)]
pub struct Link {
    /// Shared, since one `depends_on` may tie many reads to many changes.
    pub from: Arc<[ChangeId]>,
    pub kind: LinkKind,
    /// The attribute that takes the value, where a value is what links them.
    pub attribute: Path,
    /// The attribute that it is taken from.
    pub source: Path,
    /// How they are linked, in a few words: `subnet_id <- id`.
    pub summary: Sentence,
    pub forces_replacement: bool,
    /// False where plan JSON gives only candidates.
    pub certain: bool,
    pub via: Vec<Hop>,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    UnknownValue,
    ChangedValue,
    /// It depends on which instances another resource has.
    Instances,
    ReplaceTriggeredBy,
    /// A data source refers directly to a resource with a pending change.
    DirectReference,
    DependsOn,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Note {
    pub kind: NoteKind,
    pub text: Sentence,
    pub remedy: Option<Sentence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    ReplacedOnlyByUnknown,
    ForcedCreateBeforeDestroy,
    LooksLikeRename,
    MayBeLeftAlone,
    UndoesDrift,
    NotTraced,
}

/// Our own words with names and values among them, which a view may set as code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sentence(pub Vec<Phrase>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Phrase {
    Words(String),
    /// From the plan or its source, and redacted. A view must escape it.
    Code(String),
}

impl Sentence {
    pub fn of(words: impl Into<String>) -> Self {
        Sentence::default().words(words)
    }

    pub fn words(mut self, words: impl Into<String>) -> Self {
        self.0.push(Phrase::Words(words.into()));
        self
    }

    pub fn code(mut self, code: impl fmt::Display) -> Self {
        self.0.push(Phrase::Code(code.to_string()));
        self
    }

    pub fn then(mut self, more: Sentence) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Adds ` (main.tf:12)`, if the place is known.
    pub fn at(self, location: Option<&Location>) -> Self {
        match location {
            Some(location) => self.words(" (").code(location).words(")"),
            None => self,
        }
    }

    /// The first few of `items`, and a count of the rest.
    pub fn list(items: impl IntoIterator<Item = Sentence>) -> Self {
        const NAMED: usize = 3;
        let mut items = items.into_iter();
        let named = items.by_ref().take(NAMED).reduce(|list, item| list.words(", ").then(item)).unwrap_or_default();
        match items.count() {
            0 => named,
            more => named.words(format!(" and {more} more")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(Phrase::Words(text) | Phrase::Code(text))| f.write_str(text))
    }
}

impl serde::Serialize for Sentence {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Cause {
    /// Whether its links are facts, and there can be no others.
    pub fn is_fully_traced(&self) -> bool {
        self.links.iter().all(|link| link.certain) && self.notes.iter().all(|note| note.kind != NoteKind::NotTraced)
    }
}

impl Causes {
    pub fn get(&self, id: ChangeId) -> Option<&Cause> {
        self.changes.get(id.0)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ChangeId, &Cause)> {
        self.changes.iter().enumerate().filter_map(|(index, cause)| Some((ChangeId(index), cause.as_ref()?)))
    }
}

/// `1 change`, `2 changes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

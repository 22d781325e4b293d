//! What is worth a second look in a change. The views word these, and the JSON view has their fields, so
//! the serialised names are a contract.
//!
//! To add a note, add a variant to [`Note`] and its words to `report/words/notes.rs`. Every view then shows it.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::base::address::Step;
use crate::base::value::{ChangeId, Location, Value};
use crate::explain::trace::TraceStop;
use crate::redact::{Label, Path, Redacted, Secrets};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Note {
    /// All that forces the replacement is unknown: `path`, which was `before`, and some other paths.
    ReplacedOnlyByUnknown {
        path: Path,
        before: Redacted,
        #[serde(rename = "other_paths")]
        others: usize,
        /// If they are forecast to stay: whether that is certain.
        #[serde(skip)]
        needless: Option<bool>,
    },
    /// No argument has a new value. The provider asks for the update, and leaves these attributes unknown.
    OnlyProviderAsks { paths: Vec<Path> },
    /// Another resource has `create_before_destroy`, and waits for this one through `reference`.
    ForcedCreateBeforeDestroy {
        #[serde(rename = "forced_by")]
        by: Label,
        #[serde(serialize_with = "as_text")]
        #[schemars(with = "String")]
        reference: Path,
        #[serde(skip)]
        whole_module: bool,
        location: Option<Location<Label>>,
    },
    /// The object that is destroyed is much like the one that is created at `to`.
    LooksLikeRename {
        #[serde(skip)]
        from: Label,
        to: Label,
    },
    /// The replacement is created first, under a name that the old object still has. It is not `certain`
    /// that names of this type are unique.
    NameStillHeld { path: Path, value: Redacted, certain: bool },
    /// This destroy and the create of `to` are about one real object, which has this name.
    SameObject {
        #[serde(skip)]
        from: Label,
        to: Label,
        path: Path,
        value: Redacted,
    },
    /// The object that is imported is destroyed in the same apply.
    ImportedAndReplaced,
    /// The inline blocks at `path` take away members that other resources manage.
    FightsResource {
        path: Path,
        #[serde(rename = "addresses")]
        by: Vec<Label>,
        #[serde(skip)]
        changes: Vec<ChangeId>,
    },
    /// The object is created again, and the inline blocks at `path` of another resource will take it away.
    RemovedByInlineBlocks {
        #[serde(rename = "address")]
        by: Label,
        path: Path,
    },
    /// The object is destroyed, and its block in the base has `prevent_destroy`.
    PreventDestroyRemoved { base_location: Option<Location<Label>> },
    /// The object is destroyed without its destroy-time provisioner. If that is `removed`, `location` is in the base.
    ProvisionerSkipped { reason: SkipReason, location: Option<Location<Label>> },
    /// The replacement changes these values, although `ignore_changes` names them.
    IgnoredValuesChange {
        #[serde(rename = "paths")]
        values: Vec<ValueChange>,
    },
    /// The change runs these provider actions.
    TriggersActions {
        #[serde(rename = "addresses")]
        actions: Vec<Label>,
    },
    /// The change opens something to the internet, at this place.
    OpensToAll { place: Label },
    /// The provider dropped the object from the state, since its time ran out then.
    Expired { at: Redacted },
    /// With `-target`, the apply may skip this destroy.
    MayBeLeftAlone,
    /// The object was `deleted` outside Terraform and is created again, or these values were changed and will not stay so.
    UndoesDrift {
        deleted: bool,
        #[serde(rename = "paths")]
        values: Vec<ValueChange>,
    },
    /// The search for its cause ended here.
    NotTraced {
        #[serde(rename = "stopped_at")]
        at: Label,
        reason: Label,
    },
}

/// Why a destroy-time provisioner does not run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    /// Only the base has it.
    Removed,
    Tainted,
    CreateBeforeDestroy,
    Deposed,
}

fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(path)
}

/// A value that changes. JSON has its path alone.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "Path")]
pub struct ValueChange {
    pub path: Path,
    /// The old and the new value. None if either is a collection, which is too large to repeat.
    #[serde(skip)]
    pub sides: Option<[Redacted; 2]>,
    /// What changes inside a collection or a document, the weightiest first. The report finds these in the diff.
    #[serde(skip)]
    pub leaves: Vec<ChangedLeaf>,
}

/// A path here is shortened for a reader.
#[derive(Clone, Debug, PartialEq)]
pub enum ChangedLeaf {
    /// An attribute, an entry of a map, or a member that has a name.
    Value {
        path: Label,
        before: Option<Redacted>,
        after: Option<Redacted>,
    },
    /// A member without a name comes to the list or set at `path`, or leaves it.
    Member {
        path: Label,
        value: Redacted,
        is_added: bool,
    },
    /// A tag or label that the provider's defaults set, or no longer set. If they only take it over, both sides are equal.
    ProviderDefault {
        path: Label,
        before: Option<Redacted>,
        after: Option<Redacted>,
    },
    Moves(Label),
}

impl Note {
    pub(super) fn is_about_outcome(&self) -> bool {
        matches!(self, Note::NameStillHeld { .. } | Note::SameObject { .. } | Note::FightsResource { .. })
    }

    pub(super) fn stopped(stop: &TraceStop) -> Note {
        Note::NotTraced { at: stop.at.clone(), reason: stop.reason.clone() }
    }

    pub(super) fn needs_source(at: Label) -> Note {
        Note::NotTraced { at, reason: Label::fixed("it needs the source that was planned") }
    }

    /// Whether it tells of a setting that should have guarded the old object or its values.
    pub fn is_lost_safeguard(&self) -> bool {
        use Note::*;
        matches!(self, PreventDestroyRemoved { .. } | ProvisionerSkipped { .. } | IgnoredValuesChange { .. })
    }

    /// Whether the overview lists it in a section of its own, so that the tree and the edits leave it out.
    pub fn has_own_section(&self) -> bool {
        self.is_lost_safeguard() || matches!(self, Note::RemovedByInlineBlocks { .. } | Note::TriggersActions { .. })
    }

    pub fn undoes_drift(&self) -> bool {
        matches!(self, Note::UndoesDrift { .. })
    }
}

impl ValueChange {
    pub(super) fn new(secrets: &Secrets, path: &[Step], before: &Value, after: &Value) -> ValueChange {
        let sides = [before, after];
        let are_scalars = sides.iter().all(|side| side.children().next().is_none());
        ValueChange {
            path: secrets.path(&path.into()),
            sides: are_scalars.then(|| sides.map(|side| secrets.value(side))),
            leaves: Vec::new(),
        }
    }
}

impl ChangedLeaf {
    pub fn path(&self) -> &Label {
        let (ChangedLeaf::Moves(path)
        | ChangedLeaf::Value { path, .. }
        | ChangedLeaf::Member { path, .. }
        | ChangedLeaf::ProviderDefault { path, .. }) = self;
        path
    }
}

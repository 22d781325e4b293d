//! What a report says of why each change happens.

use std::sync::Arc;

use super::moves::Moves;
use super::note::{Note, ValueChange};
use super::outside_inputs::OutsideInput;
use crate::base::value::{ChangeId, Location};
use crate::explain::trace::RouteStep;
use crate::input::plan::{Action, ActionReason};
use crate::redact::sentence::Sentence;
use crate::redact::{Label, Path};

/// Sorted, and shared: one `depends_on` may tie many reads to many changes.
pub type ChangeIds = Arc<[ChangeId]>;

#[derive(Debug, Default)]
pub struct Causes {
    /// By [`ChangeId`]. None for a no-op.
    pub changes: Vec<Option<Cause>>,
    /// What a targeted or failed plan leaves out: instances, or resources that have none yet.
    pub left_out: Vec<Label>,
    /// The `moved` blocks that would keep objects which only get a new address.
    pub moves: Vec<Moves>,
    /// The `depends_on` arguments that defer reads, the costliest first.
    pub depends_on_costs: Vec<DependsOnCost>,
}

#[derive(Debug)]
pub struct Cause {
    pub address: Label,
    pub action: Action,
    /// The address without keys, which like changes share.
    pub declaration: Label,
    /// The most telling first: one that forces a replacement, if any does.
    pub links: Vec<CauseLink>,
    pub kind: CauseKind,
    /// The change in its own right, starting with what forces a replacement. Empty if the action says it all.
    pub edits: Vec<OwnCause>,
    /// What forces its replacement, where neither a link nor an edit does.
    pub forced_by: Vec<Path>,
    /// Those that are [`CauseKind::Untraced`] may follow from yet others.
    pub roots: ChangeIds,
    /// False if a limit has left `roots` with only the first of them.
    pub has_all_roots: bool,
    pub notes: Vec<Note>,
    /// The notes that a finding of `outcome` or `exposure` tells in full. Only the JSON has both.
    pub outcome_notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CauseKind {
    /// It would happen even without the changes that it has links to.
    Edit,
    /// All of it follows from its links, as far as we can show.
    Consequence,
    /// It follows from something that we could not trace.
    Untraced,
}

/// A reason for a change that is not another change.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnCause {
    Value {
        value: ValueChange,
        forces_replacement: bool,
        /// The files that it is made from, and the data sources with a new result.
        inputs: Vec<OutsideInput>,
    },
    /// The value stays, and only becomes sensitive or stops being so.
    Sensitivity {
        path: Path,
        is_sensitive: bool,
    },
    /// With `-replace`.
    Requested,
    Tainted,
    /// The value calls a function such as `timestamp`.
    Impure {
        path: Path,
        function: &'static str,
    },
    Removal(Removal),
    /// A data source in a `check` block is read again by every apply.
    CheckRead,
}

/// Why an object is destroyed or forgotten.
#[derive(Clone, Debug, PartialEq)]
pub enum Removal {
    Deposed,
    Forgotten,
    /// As the plan gives it. The name of one that we do not know is redacted.
    Reason(ActionReason),
    DestroyPlan,
}

#[derive(Debug)]
pub struct CauseLink {
    pub from: ChangeIds,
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
    pub via: Vec<RouteStep>,
    pub location: Option<Location<Label>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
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

/// What one entry of a `depends_on` costs.
#[derive(Debug)]
pub struct DependsOnCost {
    /// The data source or module call in which it is written.
    pub holder: Label,
    pub reference: Path,
    pub location: Option<Location<Label>>,
    /// How many pending changes it waits for.
    pub changes: usize,
    /// The reads that it defers.
    pub reads: Vec<ChangeId>,
}

impl OwnCause {
    pub fn forces_replacement(&self) -> bool {
        matches!(self, OwnCause::Value { forces_replacement: true, .. } | OwnCause::Requested | OwnCause::Tainted)
    }
}

impl CauseLink {
    /// A certain link that passes no value and forces nothing.
    pub(super) fn new(
        from: ChangeIds,
        kind: LinkKind,
        summary: Sentence,
        location: Option<Location<Label>>,
    ) -> CauseLink {
        CauseLink {
            from,
            kind,
            attribute: Path::default(),
            source: Path::default(),
            summary,
            forces_replacement: false,
            certain: true,
            via: Vec::new(),
            location,
        }
    }
}

impl Cause {
    /// The values that it edits, and those that change although they are ignored.
    pub fn changed_values(&mut self) -> Vec<&mut ValueChange> {
        let mut all = Vec::new();
        for edit in &mut self.edits {
            if let OwnCause::Value { value, .. } = edit {
                all.push(value);
            }
        }
        for note in &mut self.notes {
            if let Note::IgnoredValuesChange { values } = note {
                all.extend(values);
            }
        }
        all
    }

    /// Whether it tells something of the change that the diff does not.
    pub fn is_telling(&self) -> bool {
        let is_telling = |edit: &OwnCause| matches!(edit, OwnCause::Value { inputs, .. } if !inputs.is_empty());
        self.notes.iter().any(|note| !note.has_own_section()) || self.edits.iter().any(is_telling)
    }

    /// Whether its links are facts, and there can be no others.
    pub fn is_fully_traced(&self) -> bool {
        self.has_all_roots
            && self.links.iter().all(|link| link.certain)
            && !self.notes.iter().any(|note| matches!(note, Note::NotTraced { .. }))
    }
}

impl Causes {
    pub fn get(&self, id: ChangeId) -> Option<&Cause> {
        self.changes.get(id.0)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ChangeId, &Cause)> + Clone {
        self.changes.iter().enumerate().filter_map(|(index, cause)| Some((ChangeId(index), cause.as_ref()?)))
    }
}

//! What a report says of how values will come out.

use foldhash::HashMap;

use crate::base::value::{ChangeId, UnknownId};
use crate::redact::Redacted;

/// Whatever is absent here could come out either way.
#[derive(Debug, Default)]
pub struct Forecasts {
    /// For unknown values that had a value.
    pub unknowns: HashMap<UnknownId, Forecast>,
    /// For updates and replacements. One comes out the same if all its arguments do.
    pub changes: HashMap<ChangeId, Forecast>,
    /// The replacements that are forced only by values that will stay the same, and whether that is certain.
    pub needless: HashMap<ChangeId, bool>,
    /// For unknown values of which the forecast tells more than their preview does.
    pub expected: HashMap<UnknownId, ExpectedPreview>,
    /// For previews of JSON that the provider rewrites: the old value and the preview, both as it would spell them.
    pub respelled: HashMap<UnknownId, [Redacted; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct Forecast {
    pub outcome: ForecastOutcome,
    pub certain: bool,
    pub reason: ForecastReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ForecastOutcome {
    Same,
    Different,
}

/// Where a forecast's value comes from. Of several that go into one value, the later is the more telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ForecastReason {
    /// The arguments of a change, taken together.
    Arguments,
    /// The configuration alone.
    Evaluated,
    /// A data source whose result follows from its arguments.
    Computed,
    /// An attribute that an update leaves alone.
    Kept,
    /// An identifier that is made of arguments.
    Built,
    /// What a data source returned last time.
    OldResult,
    NewVersion,
    /// A value that each new object gets.
    NewObject,
}

/// A preview in which holes are filled by what they are expected to be.
#[derive(Debug)]
pub struct ExpectedPreview {
    pub value: Redacted,
    pub certain: bool,
    /// The old value, where the provider respells both before it compares them.
    pub old: Option<Redacted>,
}

impl Forecast {
    pub fn is_same(&self) -> bool {
        self.outcome == ForecastOutcome::Same
    }
}

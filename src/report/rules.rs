//! How a change edits `.tfplan-explain.toml`, the file with the rules by which that same change is judged.

use chrono::NaiveDate;

use crate::redact::Label;

/// Never empty. A run has several files if its stacks do.
#[derive(Clone, Debug)]
pub struct RulesEdit(pub Vec<RulesComparison>);

#[derive(Clone, Debug, PartialEq)]
pub enum RulesComparison {
    Differs {
        base: Label,
        /// The file that applies in the base and the one that applies now. They have two names if one shadows the other.
        old: Option<Label>,
        new: Option<Label>,
        differences: Vec<RuleDifference>,
    },
    /// There is no base to compare the file with.
    NoBase { file: Label },
    /// The base's own file is faulty.
    UnreadBase { base: Label, reason: Label },
}

/// What checks less comes first. A check is named as its trips are: `fail-on delete`, or `rule keep-data`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleDifference {
    CheckRemoved(Label),
    QueryChanged(Label),
    /// A mask is never quoted, since it may spell out a secret.
    MaskAdded,
    MaskRemoved,
    Base {
        old: Option<Label>,
        new: Option<Label>,
    },
    WaiverAdded(WaiverTerms),
    MessageChanged(Label),
    WaiverRemoved(WaiverTerms),
    CheckAdded(Label),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WaiverTerms {
    pub check: Label,
    pub address: Label,
    pub stack: Option<Label>,
    pub reason: Label,
    pub last_day: Option<NaiveDate>,
}

impl RulesEdit {
    /// False if all that is known is that the file could not be compared.
    pub fn is_certain(&self) -> bool {
        self.0.iter().any(|comparison| matches!(comparison, RulesComparison::Differs { .. }))
    }
}

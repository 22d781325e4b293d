//! What the gates found in a run. They read the finished reports, so this stands beside those.

use crate::redact::Label;
use crate::redact::sentence::Sentence;

#[derive(Default)]
pub struct GateResults {
    /// That the run's own rules were edited, or may have been.
    pub alert: Option<Sentence>,
    pub trips: Vec<Trip>,
    pub waived: Vec<Waived>,
    /// What cost a gate precision, and the waivers that have expired or are not used.
    pub notices: Vec<Sentence>,
}

/// One gate or rule that a plan did not pass.
pub struct Trip {
    /// The stack's label and a colon, if the run has several.
    pub prefix: String,
    /// `--fail-on delete` for a flag, and `fail-on delete` or `rule keep-data` for what the file has.
    pub gate: Label,
    /// A rule's message.
    pub message: Option<Label>,
    /// What tripped it. Never empty.
    pub culprits: Vec<String>,
}

/// What would have tripped a gate or a rule, but for one waiver.
pub struct Waived {
    pub trip: Trip,
    pub reason: Label,
    pub last_day: Option<chrono::NaiveDate>,
}

//! The `findings` of the JSON view.

use schemars::JsonSchema;
use serde::Serialize;

use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::{Finding, FindingKind, Report, words};

#[derive(Serialize, JsonSchema)]
pub struct JsonFinding<'a> {
    kind: FindingKind,
    /// Null for a finding about the plan as a whole.
    address: Option<&'a Label>,
    certain: bool,
    /// For `not_checked`: the kind of finding that could not be ruled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<FindingKind>,
    text: Sentence,
}

impl<'a> JsonFinding<'a> {
    pub fn new(report: &'a Report, finding: &Finding) -> Self {
        let Finding { kind, question, certain, .. } = *finding;
        let text = words::finding(report, finding).headline;
        JsonFinding { kind, address: report.address_of(finding), certain, question, text }
    }
}

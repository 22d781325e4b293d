//! The `findings` of the JSON view.

use schemars::JsonSchema;
use serde::Serialize;

use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::{Finding, FindingKind, Observation, Report, words};

#[derive(Serialize, JsonSchema)]
pub struct JsonFinding<'a> {
    kind: FindingKind,
    /// Null for a finding about the plan as a whole.
    address: Option<&'a Label>,
    /// False for a guess or an expectation.
    certain: bool,
    /// For `not_checked`: the kind of finding that could not be ruled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<FindingKind>,
    /// For a `destroy`: whether stored data goes with the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    loses_data: Option<bool>,
    /// For a `side_effect` on an object of another stack: that stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<&'a Label>,
    /// For a `side_effect`: the change that does it.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<JsonObjectName<'a>>,
    text: Sentence,
    /// What follows from it and what to do about it, in sentences. A last entry may be text to copy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<Sentence>,
}

#[derive(Serialize, JsonSchema)]
struct JsonObjectName<'a> {
    address: &'a Label,
    /// Only for an object of another stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<&'a Label>,
}

impl<'a> JsonFinding<'a> {
    /// For the whole report, whose other fields have the details of most kinds.
    pub fn new(report: &'a Report, finding: &Finding) -> Self {
        let mut entry = JsonFinding::with_details(report, finding);
        if !matches!(
            finding.kind,
            FindingKind::ChangedRules | FindingKind::ApplyFailure | FindingKind::SideEffect | FindingKind::Exposure
        ) {
            entry.details.clear();
        }
        entry
    }

    pub fn with_details(report: &'a Report, finding: &Finding) -> Self {
        let Finding { kind, question, certain, .. } = *finding;
        let words::Explanation { headline: text, mut details, snippet, .. } = words::finding(report, finding);
        details.extend(snippet.map(|snippet| Sentence::of(snippet.lines.join("\n"))));
        let loses_data = match finding.observation {
            Observation::Destroy(id) => Some(report.change(id).loses_data()),
            _ => None,
        };
        let effect = match finding.observation {
            Observation::SideEffect(at) => Some(&report.outcomes.side_effects[at]),
            _ => None,
        };
        let stack = effect.and_then(|effect| effect.victim.stack.as_ref());
        let cause = effect.map(|it| JsonObjectName { address: &it.cause.address, stack: it.cause.stack.as_ref() });
        JsonFinding {
            kind,
            address: report.address_of(finding),
            certain,
            question,
            loses_data,
            stack,
            cause,
            text,
            details,
        }
    }
}

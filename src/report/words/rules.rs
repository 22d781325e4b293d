//! That a change edits the team's rules.

use super::explanation::Explanation;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::rules::RulesEdit;

pub fn changed_rules(edit: &RulesEdit<Label>) -> Explanation {
    let headline = Sentence::of("This change edits its own checks, in ").code(&edit.file).words(".");
    Explanation { details: edit.differences.iter().map(Sentence::of_code).collect(), ..headline.into() }
}

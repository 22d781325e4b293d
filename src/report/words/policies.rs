//! What a policy gains and loses.

use crate::base::providers::policy::PolicyField;
use crate::base::text::counted;
use crate::input::plan::Owner;
use crate::redact::sentence::Sentence;
use crate::report::model::Report;
use crate::report::policies::{
    PolicyChange, PolicyStatus, StatementChange, StatementEdit, StatementEffect, StatementField, spelled,
};

const NAMED_STATEMENTS: usize = 4;
const NAMED_VALUES: usize = 5;

/// What happens to the policy as a whole.
pub fn policy(report: &Report, policy: &PolicyChange) -> Sentence {
    let address = Sentence::of_code(&report.change(policy.change).address);
    let subject = match &policy.attribute {
        Some(attribute) => address.words(": ").code(attribute),
        None => address,
    };
    let heading = subject.words(match policy.status {
        PolicyStatus::Changed => " changes",
        PolicyStatus::New => " is new",
        PolicyStatus::Removed => " is removed",
        PolicyStatus::Unreadable => " may change: some of it is sensitive, or known after apply with no preview",
        PolicyStatus::ExpectedSame => " is expected to stay the same, but that is not certain",
    });
    let is_previewed = policy.previewed && matches!(policy.status, PolicyStatus::Changed | PolicyStatus::New);
    heading.words(if is_previewed { " (known after apply; previewed from the configuration)" } else { "" })
}

/// A line for each of the first statements that differ.
pub fn statements(report: &Report, policy: &PolicyChange) -> Vec<Sentence> {
    let noun = if policy.attribute.is_some() { "statement" } else { "binding" };
    let mut lines: Vec<_> =
        policy.statements.iter().take(NAMED_STATEMENTS).map(|one| statement(report, one, noun)).collect();
    let more = policy.statements.len() - lines.len();
    if more > 0 {
        lines.push(Sentence::of(format!("and {}", counted(more, "more statement"))));
    }
    lines
}

fn statement(report: &Report, statement: &StatementChange, noun: &str) -> Sentence {
    // An action that a Deny gains is no new permission, so the effect is always said.
    let mut subject = Sentence::of(match statement.effect {
        StatementEffect::Allow if noun == "binding" => noun.into(),
        StatementEffect::Allow => format!("Allow {noun}"),
        StatementEffect::Deny => format!("Deny {noun}"),
        StatementEffect::Unknown => noun.into(),
        StatementEffect::None => "content".into(),
    });
    if let Some(name) = &statement.name {
        subject = subject.words(" ").code(spelled(name));
    }
    let (gained, lost) = (fields(&statement.gained), fields(&statement.lost));
    let whole = |verb: &str| Sentence::default().strong(verb).words(" ").then(subject.clone());
    match statement.edit {
        StatementEdit::Added => whole("New").words(": ").then(gained),
        StatementEdit::Removed => whole("Removed").words(": ").then(lost),
        StatementEdit::MovedFrom(other) => {
            whole("Moved").words(", from ").code(&report.change(other).address).words(": ").then(gained)
        }
        StatementEdit::MovedTo(other) => whole("Moved").words(", to ").code(&report.change(other).address),
        StatementEdit::Changed => {
            let whom = if statement.principals.is_empty() {
                Sentence::default()
            } else {
                Sentence::of(" for ").then(fields(&statement.principals))
            };
            let parts = [("gains", gained), ("loses", lost)].into_iter().filter(|(_, values)| !values.is_empty());
            let parts = parts.map(|(verb, values)| Sentence::default().strong(verb).words(" ").then(values));
            Sentence::of("The ")
                .then(subject)
                .then(whom)
                .words(" ")
                .then(parts.reduce(|one, other| one.words("; ").then(other)).unwrap_or_default())
        }
    }
}

fn fields(fields: &[StatementField]) -> Sentence {
    let field = |field: &StatementField| {
        // A key from the plan is set as code, unless it is one plain word.
        let is_word = field.name.bytes().all(|byte| byte.is_ascii_alphabetic());
        let name = if is_word { Sentence::of(&field.name) } else { Sentence::of_code(&field.name) };
        name.words(" ")
            .then(Sentence::first_of(NAMED_VALUES, field.values.iter().map(|value| Sentence::of_code(spelled(value)))))
    };
    Sentence::first_of(NAMED_VALUES, fields.iter().map(field))
}

/// The actions that these changes newly allow, or "more" where it is something else.
pub fn gains(report: &Report, owners: &[Owner]) -> Sentence {
    let policies = report
        .policies
        .iter()
        .filter(|policy| report.lists_policy(policy) && owners.contains(&Owner::Change(policy.change)));
    let statements =
        policies.flat_map(|policy| &policy.statements).filter(|statement| statement.effect == StatementEffect::Allow);
    let fields = statements
        .flat_map(|statement| &statement.gained)
        .filter(|field| field.aspect == PolicyField::Action && !field.name.starts_with("Not"));
    let mut actions: Vec<String> = fields.flat_map(|field| &field.values).map(spelled).collect();
    actions.sort_by_cached_key(|action| (!action.contains('*'), action.clone()));
    actions.dedup();
    if actions.is_empty() {
        Sentence::of("more access, or may")
    } else {
        Sentence::list(actions.iter().map(Sentence::of_code))
    }
}

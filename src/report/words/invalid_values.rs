//! A value or a condition that will be refused, and what to do about it.

use crate::explain::outcome::{ConditionKind, Flaw, InvalidValue, JsonFault, ValueProblem};
use crate::redact::sentence::Sentence;

/// Follows `ADDRESS will fail: `, and has no full stop.
pub fn problem(value: &InvalidValue) -> Sentence {
    let sentence = match &value.problem {
        ValueProblem::Argument { path, flaw } => Sentence::of("its ").code(path).words(" ").then(of_flaw(*flaw)),
        ValueProblem::Condition(ConditionKind::Precondition) => Sentence::of("its precondition cannot hold"),
        ValueProblem::Condition(ConditionKind::Postcondition) => Sentence::of("its postcondition cannot hold"),
        ValueProblem::Condition(ConditionKind::Validation(variable)) => {
            Sentence::of("it needs ").code(variable).words(", whose validation cannot hold")
        }
        ValueProblem::Condition(ConditionKind::OutputPrecondition(output)) => {
            Sentence::of("it needs ").code(output).words(", whose precondition cannot hold")
        }
    };
    sentence.at(value.location.as_ref())
}

fn of_flaw(flaw: Flaw) -> Sentence {
    let refused = |verb: &str, character: Option<char>| match character {
        Some(' ') => Sentence::of(format!("will {verb} a space, which is not allowed")),
        Some('\n') => Sentence::of(format!("will {verb} a line break, which is not allowed")),
        Some(character) if character.is_ascii_graphic() => {
            Sentence::of(format!("will {verb} ")).code(character).words(", which is not allowed")
        }
        _ => Sentence::of(format!("will {verb} a character that is not allowed")),
    };
    match flaw {
        Flaw::TooLong { length, is_exact, limit } => {
            let bound = if is_exact { "" } else { "at least " };
            Sentence::of(format!("will have {bound}{length} characters, and the limit is {limit}"))
        }
        Flaw::TooShort { length, is_exact, limit } => {
            let (bound, plural) = (if is_exact { "" } else { "at most " }, if length == 1 { "" } else { "s" });
            Sentence::of(format!("will have {bound}{length} character{plural}, and needs {limit}"))
        }
        Flaw::Character(character) => refused("contain", character),
        Flaw::FirstCharacter(character) => refused("start with", character),
        Flaw::LastCharacter(character) => refused("end with", character),
        Flaw::NotJson(fault) => Sentence::of("will not be valid JSON").words(match fault {
            JsonFault::TrailingComma => ": a comma comes before a closing bracket",
            JsonFault::MissingComma => ": a comma is missing",
            JsonFault::Unquoted => ": a string has no quotes",
            JsonFault::QuotedTwice => ": encoded JSON stands within quotes",
            JsonFault::Other => "",
        }),
        Flaw::NoAction => {
            Sentence::of("will have a statement with neither ").code("Action").words(" nor ").code("NotAction")
        }
        Flaw::NotIdentifier(called) => Sentence::of(format!("must be {called}, and will not be one")),
        Flaw::Withheld => Sentence::of("will be refused; the reason is not shown, since a secret goes into it"),
    }
}

/// A whole sentence.
pub fn remedy(value: &InvalidValue) -> Sentence {
    let ValueProblem::Argument { flaw, .. } = &value.problem else {
        return Sentence::of("Change the value or the condition. Terraform checks it only during the apply.");
    };
    match *flaw {
        Flaw::TooLong { length, is_exact: true, limit } => Sentence::of(format!("Shorten it by {}.", length - limit)),
        Flaw::TooLong { limit, .. } => {
            Sentence::of("Shorten it, or cut it with ").code(format!("substr(..., 0, {limit})")).words(".")
        }
        Flaw::TooShort { .. } => Sentence::of("Make it longer."),
        Flaw::Character(_) => Sentence::of("Leave that character out, or change it with ")
            .code("replace")
            .words(" or ")
            .code("lower")
            .words("."),
        Flaw::FirstCharacter(_) => Sentence::of("Start it with another character."),
        Flaw::LastCharacter(_) => Sentence::of("End it with another character."),
        Flaw::NotJson(_) => Sentence::of("Build the whole document with ").code("jsonencode").words("."),
        Flaw::NoAction => Sentence::of("Give the statement its actions, or remove it."),
        Flaw::NotIdentifier(called) => {
            Sentence::of(format!("Refer to the attribute that holds {called}, not to an id or a name."))
        }
        Flaw::Withheld => Sentence::of("Check its length and its form against the provider's docs."),
    }
}

//! What a report says of a value that will be refused.

use crate::base::value::{ChangeId, Location};
use crate::redact::{Label, Path};

#[derive(Debug)]
pub struct InvalidValue {
    /// The step that fails.
    pub change: ChangeId,
    pub certain: bool,
    /// The object is made before the step fails, as with a postcondition.
    pub fails_afterwards: bool,
    pub problem: ValueProblem,
    /// Where the argument or the condition is written.
    pub location: Option<Location<Label>>,
}

#[derive(Clone, Debug)]
pub enum ValueProblem {
    Argument {
        path: Path,
        flaw: Flaw,
    },
    /// A condition cannot hold. Neither its text nor its message is kept, since nothing marks a secret in them.
    Condition(ConditionKind),
}

#[derive(Clone, Debug)]
pub enum ConditionKind {
    Precondition,
    Postcondition,
    /// Holds the address of a variable that the step waits for.
    Validation(Label),
    /// The same for an output.
    OutputPrecondition(Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Unless it `is_exact`, the value may be longer still.
    TooLong {
        length: usize,
        is_exact: bool,
        limit: usize,
    },
    /// Unless it `is_exact`, the value may be shorter still.
    TooShort {
        length: usize,
        is_exact: bool,
        limit: usize,
    },
    /// It has a character that is not allowed. Each of these three holds the character, if that is known.
    Character(Option<char>),
    FirstCharacter(Option<char>),
    LastCharacter(Option<char>),
    NotJson(JsonFault),
    /// A statement of a policy has none.
    NoAction,
    /// Holds what people call the identifier that is needed.
    NotIdentifier(&'static str),
    /// A secret goes into the value, and any of the others would tell something of it.
    Withheld,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonFault {
    TrailingComma,
    MissingComma,
    Unquoted,
    /// The result of `jsonencode` stands within quotes.
    QuotedTwice,
    Other,
}

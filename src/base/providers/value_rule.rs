//! What a provider or its service demands of an argument's value.

use crate::base::value::Alphabet;

#[derive(Clone, Copy, Debug)]
pub enum ValueRule {
    Text(TextRule),
    Json,
    /// JSON in which each statement has an action.
    Policy,
    /// An identifier that starts with this text, and that people call by this name.
    Identifier {
        start: &'static str,
        called: &'static str,
        is_confirmed: bool,
    },
}

/// A rule may allow more than the provider does, and never less.
#[derive(Clone, Copy, Debug)]
pub struct TextRule {
    pub least: usize,
    pub most: usize,
    pub alphabet: Alphabet,
    pub first: Alphabet,
    pub last: Alphabet,
    /// Planning does not check it, so even a known value may break it.
    pub is_checked_late: bool,
    /// The provider's own code checks it, or an apply has shown that the service does.
    pub is_confirmed: bool,
}

impl TextRule {
    /// A class is written as for [`Alphabet::parse`].
    pub const fn new(least: usize, most: usize, class: &str) -> TextRule {
        let (first, last) = (Alphabet::ANY, Alphabet::ANY);
        TextRule {
            least,
            most,
            alphabet: Alphabet::parse(class),
            first,
            last,
            is_checked_late: false,
            is_confirmed: true,
        }
    }

    pub const fn ends(self, first: &str, last: &str) -> TextRule {
        TextRule { first: Alphabet::parse(first), last: Alphabet::parse(last), ..self }
    }

    pub const fn late(self) -> TextRule {
        TextRule { is_checked_late: true, ..self }
    }
}

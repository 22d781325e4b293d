//! The pieces from which explanations are worded, before any view sets them.

use std::fmt;

use crate::base::value::Location;
use crate::redact::Label;

/// Our own words with names and values among them, which a view may set as code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, schemars::JsonSchema)]
#[schemars(with = "String", inline, description = "Words for people, which may change in any release.")]
pub struct Sentence(pub Vec<Phrase>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Phrase {
    Words(String),
    /// Plain words of our own that should stand out.
    Strong(String),
    /// From the plan or its source, and redacted. A view must escape it.
    Code(String),
    /// One of Terraform's commands. It stands in backticks where a view has no other way to set it apart.
    Command(&'static str),
    /// A file and a line, which is code too. If it is in Git, it has its commit, its path there and its line.
    Position(String, Option<Box<(String, String, usize)>>),
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Phrase::Words(text) | Phrase::Strong(text) | Phrase::Code(text) | Phrase::Position(text, _) => {
                f.write_str(text)
            }
            Phrase::Command(name) => write!(f, "`{name}`"),
        }
    }
}

impl Sentence {
    pub fn of(words: impl Into<String>) -> Self {
        Sentence::default().words(words)
    }

    pub fn of_code(code: impl fmt::Display) -> Self {
        Sentence::default().code(code)
    }

    pub fn words(mut self, words: impl Into<String>) -> Self {
        self.0.push(Phrase::Words(words.into()));
        self
    }

    pub fn strong(mut self, words: impl Into<String>) -> Self {
        self.0.push(Phrase::Strong(words.into()));
        self
    }

    pub fn code(mut self, code: impl fmt::Display) -> Self {
        self.0.push(Phrase::Code(code.to_string()));
        self
    }

    pub fn command(mut self, name: &'static str) -> Self {
        self.0.push(Phrase::Command(name));
        self
    }

    pub fn position(mut self, text: String, place: Option<(String, String, usize)>) -> Self {
        self.0.push(Phrase::Position(text, place.map(Box::new)));
        self
    }

    /// To go on from other words.
    pub fn uncapitalised(mut self) -> Self {
        if let Some(Phrase::Words(words)) = self.0.first_mut()
            && let Some(initial) = words.get_mut(..1)
        {
            initial.make_ascii_lowercase();
        }
        self
    }

    pub fn then(mut self, more: Sentence) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Adds ` (main.tf:12)`, if the place is known.
    pub fn at(self, location: Option<&Location<Label>>) -> Self {
        match location {
            Some(location) => self.words(" (").code(location).words(")"),
            None => self,
        }
    }

    /// The first few of `items`, and a count of the rest.
    pub fn list(items: impl IntoIterator<Item = Sentence>) -> Self {
        Sentence::first_of(3, items)
    }

    pub fn first_of(named: usize, items: impl IntoIterator<Item = Sentence>) -> Self {
        let mut items = items.into_iter();
        let named = Sentence::joined(items.by_ref().take(named), ", ");
        match items.count() {
            0 => named,
            more => named.words(format!(" and {more} more")),
        }
    }

    pub fn joined(parts: impl IntoIterator<Item = Sentence>, separator: &str) -> Self {
        parts.into_iter().reduce(|all, part| all.words(separator).then(part)).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|phrase| phrase.fmt(f))
    }
}

impl serde::Serialize for Sentence {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

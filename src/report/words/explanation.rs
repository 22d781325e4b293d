//! A finding in words, before a view sets them.

use crate::redact::sentence::Sentence;

#[derive(Clone, Default)]
pub struct Explanation {
    /// It is set as an error.
    pub is_failure: bool,
    pub headline: Sentence,
    /// What follows from it, as the lines of a tree, each with its depth. They stand before the details.
    pub below: Vec<(usize, Sentence)>,
    pub details: Vec<Sentence>,
    /// What the reader can copy. The last sentence leads up to it.
    pub snippet: Option<Snippet>,
}

#[derive(Clone)]
pub struct Snippet {
    /// As a Markdown fence names it: `sh` or `hcl`.
    pub language: &'static str,
    pub lines: Vec<String>,
}

impl From<Sentence> for Explanation {
    fn from(headline: Sentence) -> Self {
        Explanation { headline, ..Explanation::default() }
    }
}

/// `-target='module.a["b"]'`, for a shell.
pub fn shell_flag(flag: &str, address: &str) -> String {
    format!("{flag}='{}'", address.replace('\'', r"'\''"))
}

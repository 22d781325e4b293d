//! Makes text inert within a line of Markdown.
//!
//! Backslashes would not do: forges find mentions, references and links after parsing, in all text
//! but code. So whatever is more than a plain word is set as code.

use crate::redact::sentence::{Phrase, Sentence};
use crate::render::escape::printable;

/// The web address of a line, from its commit, its path and its number. Nothing in it needs escaping.
pub type LineUrl<'a> = &'a (dyn Fn(&str, &str, usize) -> String + Sync);

/// Parsers stop recognizing a code span whose delimiter is very long.
const MAX_BACKTICKS: usize = 8;

/// A code span that nothing in `text` can close.
pub fn code(text: &str) -> String {
    let mut text = if text.is_empty() { "\"\"".into() } else { printable(text) };
    if longest_backticks(&text) >= MAX_BACKTICKS {
        text = text.replace('`', r"\x60");
    }
    let delimiter = "`".repeat(longest_backticks(&text) + 1);
    let padding = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{delimiter}{padding}{text}{padding}{delimiter}")
}

/// A sentence for a table. Parsers disagree on `\|` after a backslash, so no pipe is left in it.
pub fn cell(text: &Sentence) -> String {
    sentence(text).replace('|', r"\x7c")
}

/// A fence that is longer than the backticks in `text`, within reason. It is the margin of each line
/// that keeps a value from closing the block; this is for parsers that overlook margins.
pub fn fence<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    "`".repeat(texts.map(longest_backticks).max().unwrap_or(0).clamp(2, MAX_BACKTICKS) + 1)
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A sentence, to follow words of the view's own on a line.
pub fn sentence(sentence: &Sentence) -> String {
    let mut runs: Vec<(bool, &str)> = Vec::new();
    for phrase in &sentence.0 {
        match phrase {
            Phrase::Code(text) | Phrase::Position(text, _) => runs.push((true, text)),
            Phrase::Command(name) => runs.push((true, name)),
            Phrase::Strong(words) => runs.extend(["**", words, "**"].map(|text| (false, text))),
            Phrase::Words(text) => runs.extend(text.split_inclusive(' ').flat_map(word)),
        }
    }
    runs.retain(|(is_code, text)| *is_code || !text.is_empty());
    // Two code spans side by side would read as one longer delimiter.
    let joined = runs.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let text: String = run.iter().map(|(_, text)| *text).collect();
        if run[0].0 { code(&text) } else { text }
    });
    joined.collect()
}

/// The same, with each position as a link if there is one for its commit, path and line.
pub fn linked(text: &Sentence, link: Option<LineUrl>) -> String {
    let part = |phrases: &[Phrase]| {
        let whole = || sentence(&Sentence(phrases.to_vec()));
        let (Some((Phrase::Position(text, Some(place)), rest)), Some(link)) = (phrases.split_last(), link) else {
            return whole();
        };
        let (commit, path, line) = &**place;
        format!("{}[{}]({})", sentence(&Sentence(rest.to_vec())), code(text), link(commit, path, *line))
    };
    text.0.split_inclusive(|phrase| matches!(phrase, Phrase::Position(..))).map(part).collect()
}

/// A word and the punctuation on each side of it, each with whether it must be set as code.
fn word(text: &str) -> [(bool, &str); 3] {
    let rest = text.trim_start_matches('(');
    let core = rest.trim_end_matches([' ', ',', ';', ':', '.', ')']);
    let is_word = core.bytes().all(|byte| byte.is_ascii_alphabetic() || b"'-".contains(&byte));
    let is_count = core.len() < 7 && core.bytes().all(|byte| byte.is_ascii_digit());
    let middle = match core {
        "->" => (false, "→"),
        "<-" => (false, "comes from"),
        "=" => (false, core),
        _ => (core.starts_with('-') || !is_word && !is_count, core),
    };
    [(false, &text[..text.len() - rest.len()]), middle, (false, &rest[core.len()..])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_stay_outside_code() {
        let text = Sentence::of("it's (www.example.com), @all #1 GH-2 :tada: *x*").code("a").code("`").words(" -> 3.");
        assert_eq!(sentence(&text), "it's (`www.example.com`), `@all` `#1` `GH-2` `:tada`: `` *x*a` `` → 3.");
    }

    #[test]
    fn code_is_one_line_with_no_command_in_it() {
        assert_eq!(code("a\n/merge ##[x] ##vso[y]"), r"`a\n/merge ##\x5bx] ##vso\x5by]`");
        assert_eq!(code(&"`".repeat(100)), format!("`{}`", r"\x60".repeat(100)));
    }
}

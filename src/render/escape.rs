//! Keeps text from a plan from acting on a terminal or a CI log, or from hiding from its reader.

use std::fmt::Write;

use crate::base::text::all_bytes;

/// Control, bidirectional, zero-width and private-use characters, and every space but the plain one.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || c.is_whitespace() && c != ' '
        || matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e007f}' | '\u{f0000}'..)
}

/// Appends text that stands outside quotes, where a tab is harmless.
pub fn push_bare(out: &mut String, text: &str) {
    push(out, text, is_printable, |c| is_invisible(c) && c != '\t');
}

/// Appends the inside of a quoted string, escaped as Terraform does.
pub fn push_quoted(out: &mut String, text: &str) {
    push(out, text, needs_no_escape_in_quotes, |c| is_invisible(c) || matches!(c, '"' | '\\'));
}

/// The length of what [`push_quoted`] appends.
pub fn quoted_length(text: &str) -> usize {
    if all_bytes(text, needs_no_escape_in_quotes) {
        return text.len();
    }
    let mut quoted = String::new();
    push_quoted(&mut quoted, text);
    quoted.len()
}

pub fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

fn needs_no_escape_in_quotes(byte: u8) -> bool {
    is_printable(byte) & (byte != b'"') & (byte != b'\\')
}

fn push(out: &mut String, text: &str, is_plain: impl Fn(u8) -> bool, needs_escape: fn(char) -> bool) {
    if all_bytes(text, is_plain) { out.push_str(text) } else { push_escaped(out, text, needs_escape) }
}

#[inline(never)]
fn push_escaped(out: &mut String, text: &str, needs_escape: fn(char) -> bool) {
    for c in text.chars() {
        let code = u32::from(c);
        // Writing to a string cannot fail.
        let _ = match c {
            _ if !needs_escape(c) => out.write_char(c),
            '"' | '\\' => write!(out, "\\{c}"),
            '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            ..='\x7f' => write!(out, "\\x{code:02x}"),
            ..='\u{ffff}' => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        };
    }
}

/// What stands before the `[` of a command for GitHub Actions, Azure Pipelines and TeamCity, anywhere in a line.
const COMMAND_WORDS: [&[u8]; 3] = [b"##", b"##vso", b"##teamcity"];

/// False for nearly all text, and quicker to ask than [`command_brackets`].
pub fn may_have_command_bracket(text: impl AsRef<[u8]>) -> bool {
    let bytes = text.as_ref();
    memchr::memchr_iter(b'#', bytes).any(|at| bytes.get(at + 1) == Some(&b'#'))
}

/// The position of each `[` that would open a command in a CI log.
pub fn command_brackets(text: &str) -> impl Iterator<Item = usize> {
    let opens_command = |before: &[u8]| {
        COMMAND_WORDS.iter().any(|word| before[before.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word))
    };
    text.match_indices('[').map(|(at, _)| at).filter(move |at| opens_command(&text.as_bytes()[..*at]))
}

/// The position of the `::` with which a line would be a command for GitHub Actions. The line is escaped already.
pub fn command_colons(line: &str) -> Option<usize> {
    let rest = line.trim_ascii_start();
    rest.starts_with("::").then_some(line.len() - rest.len())
}

/// Text as one line that cannot steer a terminal or a CI log.
pub fn printable(text: &str) -> String {
    let mut bare = String::new();
    push_bare(&mut bare, text);
    let (mut line, mut done) = (String::new(), 0);
    for at in command_brackets(&bare) {
        line.extend([&bare[done..at], r"\x5b"]);
        done = at + 1;
    }
    line + &bare[done..]
}

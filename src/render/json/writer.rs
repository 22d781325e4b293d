//! Writes JSON that is safe in a terminal and a CI log.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::render::escape;

pub fn write(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

pub fn json_line(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    write(value, &mut out)?;
    out.write_all(b"\n")
}

struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        inert_json(text, out)
    }
}

/// Writes a piece of JSON, and escapes what JSON allows in a string and a terminal or CI log would act on. The data is
/// the same.
pub fn inert_json(text: &str, out: &mut (impl ?Sized + Write)) -> io::Result<()> {
    // Without an early exit, many bytes are tested at once.
    if text.bytes().fold(true, |is_plain, byte| is_plain & (byte < 0x7f) & (byte != b'#')) {
        return out.write_all(text.as_bytes());
    }
    let (mut brackets, mut written) = (escape::command_brackets(text).peekable(), 0);
    for (at, c) in text.char_indices() {
        // A line break or a tab can only stand between strings.
        if brackets.next_if_eq(&at).is_some() || c > ' ' && escape::is_invisible(c) {
            out.write_all(&text.as_bytes()[written..at])?;
            c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            written = at + c.len_utf8();
        }
    }
    out.write_all(&text.as_bytes()[written..])
}

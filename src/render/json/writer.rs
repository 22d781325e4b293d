//! Writes JSON that is safe in a terminal and a CI log.

use std::io::{self, Write};

use serde::Serialize;

use crate::base::text::all_bytes;
use crate::render::escape;

pub fn append(value: &impl Serialize, text: &mut Vec<u8>) -> io::Result<()> {
    let start = text.len();
    serde_json::to_writer(&mut *text, value)?;
    if is_plain(&text[start..]) {
        return Ok(());
    }
    let written = text.split_off(start);
    inert_json(str::from_utf8(&written).expect("JSON is text"), text)
}

pub fn json_line(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    let mut line = Vec::new();
    append(value, &mut line)?;
    line.push(b'\n');
    out.write_all(&line)
}

fn is_plain(json: &[u8]) -> bool {
    const DELETE: u8 = 0x7f;
    all_bytes(json, |byte| (byte < DELETE) & (byte != b'#'))
        || all_bytes(json, |byte| byte < DELETE) && !escape::may_have_command_bracket(json)
}

/// Writes a piece of JSON, and escapes what JSON allows in a string and a terminal or CI log would act on. The data is
/// the same.
pub fn inert_json(text: &str, out: &mut (impl ?Sized + Write)) -> io::Result<()> {
    if is_plain(text.as_bytes()) {
        return out.write_all(text.as_bytes());
    }
    let mut brackets =
        escape::may_have_command_bracket(text).then(|| escape::command_brackets(text)).into_iter().flatten().peekable();
    let mut written = 0;
    for (at, c) in text.char_indices().filter(|(_, c)| *c == '[' || *c >= '\x7f') {
        if brackets.next_if_eq(&at).is_some() || c != '[' && escape::is_invisible(c) {
            out.write_all(&text.as_bytes()[written..at])?;
            c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            written = at + c.len_utf8();
        }
    }
    out.write_all(&text.as_bytes()[written..])
}

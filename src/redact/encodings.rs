//! Undoes the encodings in which a secret may be copied into other text.

use std::io::Read;
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::limits::MAX_INFLATION;

/// The shortest run that can hold a secret of six bytes.
const MIN_RUN: usize = 8;
/// Base64 that is wrapped has lines at least this long.
const MIN_WRAPPED_LINE: usize = 60;
/// How gzipped data starts.
pub const GZIP: [u8; 2] = [0x1f, 0x8b];

/// The bytes that can start an escape, and a function that reads one: its length, and what it stands for.
pub type Escape = (&'static [u8], fn(&[u8]) -> Option<(usize, Vec<u8>)>);

pub const ESCAPES: [Escape; 4] = [(b"\\$%'", quoted), (b"%", percent), (b"%+", form), (b"&", entity)];

/// The text without its escapes, and for each of its bytes and its end, where that was. None if it has none.
pub fn unescaped(text: &[u8], (starts, read): Escape) -> Option<(Vec<u8>, Vec<usize>)> {
    let escape_at = |at: usize| if starts.contains(&text[at]) { read(&text[at..]) } else { None };
    let has_escape = |start: &u8| memchr::memchr_iter(*start, text).any(|at| read(&text[at..]).is_some());
    if !starts.iter().any(has_escape) {
        return None;
    }
    let (mut plain, mut origins, mut at) = (Vec::new(), Vec::new(), 0);
    while at < text.len() {
        let length = match escape_at(at) {
            Some((length, bytes)) => {
                plain.extend(bytes);
                length
            }
            None => {
                plain.push(text[at]);
                1
            }
        };
        origins.resize(plain.len(), at);
        at += length;
    }
    origins.push(text.len());
    Some((plain, origins))
}

/// In the strings of JSON, HCL and YAML.
fn quoted(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    let json = |length| {
        Some((length, serde_json::from_slice::<String>(&[b"\"", text.get(..length)?, b"\""].concat()).ok()?.into()))
    };
    match text {
        [b'\\', b'u', ..] => json(6).or_else(|| json(12)),
        [b'\\', ..] => json(2),
        [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] | [b'\'', b'\'', ..] => Some((2, text[..1].into())),
        _ => None,
    }
}

fn percent(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    Some((3, vec![hex_byte(text.get(1..3)?)?]))
}

fn form(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    if text[0] == b'+' { Some((1, b" ".into())) } else { percent(text) }
}

/// In XML and HTML.
fn entity(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    let names = ["&amp;", "&lt;", "&gt;", "&quot;", "&#34;", "&apos;", "&#39;"];
    let (name, byte) = names.into_iter().zip(*b"&<>\"\"''").find(|(name, _)| text.starts_with(name.as_bytes()))?;
    Some((name.len(), vec![byte]))
}

fn hex_byte(digits: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*digits.get(at)?).to_digit(16);
    u8::try_from(digit(0)? * 16 + digit(1)?).ok()
}

/// Calls `visit` with each run of `text` that may be base64 or hex, for each way in which it decodes. Runs that are shorter
/// than `min_length` are passed over.
pub fn decoded_runs(text: &[u8], min_length: usize, visit: &mut dyn FnMut(Range<usize>, &[u8])) {
    let mut line = 0;
    let mut is_in_run = |byte: &u8| {
        let is_digit = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
        let goes_on = is_digit || matches!(byte, b'\r' | b'\n') && line >= MIN_WRAPPED_LINE;
        line = if is_digit || *byte == b'\r' { line + 1 } else { 0 };
        goes_on
    };
    let mut start = 0;
    for run in text.split(|byte| !is_in_run(byte)) {
        let end = start + run.len();
        let padded = start..end + text[end..].iter().take(2).take_while(|byte| **byte == b'=').count();
        start = end + 1;
        if run.len() < MIN_RUN.max(min_length) {
            continue;
        }
        for hex in run.split(|byte| !byte.is_ascii_hexdigit()).filter(|hex| hex.len() >= 12) {
            for skip in 0..2 {
                visit(padded.clone(), &hex[skip..].chunks(2).filter_map(hex_byte).collect::<Vec<_>>());
            }
        }
        // Most runs are names and ids in lower case, which base64 of any length hardly ever is.
        if run.iter().any(u8::is_ascii_uppercase)
            || padded.end > end
            || run.len() <= 16 && !run.contains(&b'-') && !run.contains(&b'_')
        {
            // Other words may be joined to its front.
            for skip in 0..4 {
                visit(padded.clone(), &inflated(from_base64(&run[skip..])));
            }
        }
    }
}

/// Of either alphabet, and wherever the run ends.
fn from_base64(run: &[u8]) -> Vec<u8> {
    let standard = |byte: &u8| match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        b'\r' | b'\n' => None,
        other => Some(*other),
    };
    let mut digits: Vec<u8> = run.iter().filter_map(standard).collect();
    digits.resize(digits.len().next_multiple_of(4), b'A');
    BASE64_STANDARD_NO_PAD.decode(digits).unwrap_or_default()
}

fn inflated(bytes: Vec<u8>) -> Vec<u8> {
    if !bytes.starts_with(&GZIP) {
        return bytes;
    }
    let mut plain = Vec::new();
    // What was read before a fault is still worth searching.
    let _ = flate2::read::GzDecoder::new(&bytes[..]).take(MAX_INFLATION * bytes.len() as u64).read_to_end(&mut plain);
    plain
}

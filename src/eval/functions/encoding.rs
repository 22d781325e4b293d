//! Base64, URL and CSV encodings, and hashes.

use std::io::Read;

use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use flate2::read::MultiGzDecoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha1::Sha1;
use sha2::Digest;

use super::arguments::{afford_nodes, afford_text, list_of, require, string, template_part};
use super::text::spreading_mark;
use super::{CallResult, NoResult};
use crate::base::address::Str;
use crate::base::text::hex;
use crate::base::value::convert::rerouted;
use crate::base::value::hole::MAX_TEXT_BYTES;
use crate::base::value::{Encoding, Hole, Value, normalised};

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub fn base64encode(arguments: &[Value]) -> CallResult {
    let value = template_part(&arguments[0])?;
    if value.has_hole() {
        let mark = spreading_mark(&value);
        return Ok(Value::from(Hole::Encoded(Encoding::Base64, value)).marked(mark));
    }
    Ok(to_base64(string(&value)?.as_bytes())?.marked(value.mark()))
}

pub fn base64decode(arguments: &[Value]) -> CallResult {
    if let Some(Hole::Encoded(Encoding::Base64, text)) = arguments[0].as_hole() {
        return Ok(rerouted(text.clone(), &arguments[0]));
    }
    let text = String::from_utf8(from_base64(&arguments[0])?).map_err(|_| NoResult::Fails)?;
    Ok(Value::String(normalised(&text)))
}

/// Only Go's own compressor gives Terraform's bytes, so the result is always a hole. It keeps the text.
pub fn base64gzip(arguments: &[Value]) -> CallResult {
    let value = template_part(&arguments[0])?;
    let mark = spreading_mark(&value);
    Ok(Value::from(Hole::Encoded(Encoding::Gzip, value)).marked(mark))
}

pub fn base64gunzip(arguments: &[Value]) -> CallResult {
    if let Some(Hole::Encoded(Encoding::Gzip, text)) = arguments[0].as_hole() {
        return Ok(rerouted(text.clone(), &arguments[0]));
    }
    let (compressed, mut bytes) = (from_base64(&arguments[0])?, Vec::new());
    require(!compressed.is_empty())?;
    let mut decoder = MultiGzDecoder::new(&compressed[..]).take(MAX_TEXT_BYTES as u64 + 1);
    decoder.read_to_end(&mut bytes).map_err(|_| NoResult::Fails)?;
    afford_text(bytes.len())?;
    Ok(String::from_utf8(bytes).map_err(|_| NoResult::Unsure)?.into())
}

fn to_base64(bytes: &[u8]) -> CallResult {
    afford_text(bytes.len() / 3 * 4)?;
    Ok(BASE64.encode(bytes).into())
}

pub fn from_base64(value: &Value) -> CallResult<Vec<u8>> {
    BASE64.decode(string(value)?.replace(['\r', '\n'], "")).map_err(|_| NoResult::Fails)
}

pub fn textencodebase64(arguments: &[Value]) -> CallResult {
    let text = string(&arguments[0])?;
    to_base64(&match &*string(&arguments[1])?.to_uppercase() {
        "UTF-8" => text.as_bytes().to_vec(),
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => return Err(NoResult::Unsure),
    })
}

pub fn textdecodebase64(arguments: &[Value]) -> CallResult {
    let encoding = match &*string(&arguments[1])?.to_uppercase() {
        "UTF-8" => encoding_rs::UTF_8,
        "UTF-16LE" => encoding_rs::UTF_16LE,
        "UTF-16BE" => encoding_rs::UTF_16BE,
        _ => return Err(NoResult::Unsure),
    };
    let bytes = from_base64(&arguments[0])?;
    let (text, _) = encoding.decode_without_bom_handling(&bytes);
    require(!text.contains(char::REPLACEMENT_CHARACTER))?;
    Ok(Value::String(normalised(&text)))
}

pub fn urlencode(arguments: &[Value]) -> CallResult {
    let text = string(&arguments[0])?;
    afford_text(text.len() * 3)?;
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    Ok(utf8_percent_encode(&text, ESCAPED).to_string().replace(' ', "+").into())
}

pub fn urldecode(arguments: &[Value]) -> CallResult {
    let text = string(&arguments[0])?.replace('+', " ");
    let is_escape = |rest: &str| rest.as_bytes().get(..2).is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit));
    require(text.split('%').skip(1).all(is_escape))?;
    Ok(Value::from(&*percent_decode_str(&text).decode_utf8().map_err(|_| NoResult::Unsure)?))
}

pub fn csvdecode(arguments: &[Value]) -> CallResult {
    let text = string(&arguments[0])?.replace("\r\n", "\n");
    afford_nodes(text.matches([',', '\n']).count())?;
    let mut rest = text.strip_suffix('\r').unwrap_or(&text);
    let header = csv_record(&mut rest)?.ok_or(NoResult::Fails)?;
    require(header.iter().collect::<foldhash::HashSet<_>>().len() == header.len())?;
    let mut rows = Vec::new();
    while let Some(fields) = csv_record(&mut rest)? {
        require(fields.len() == header.len())?;
        rows.push(Value::object(header.iter().cloned().zip(fields.into_iter().map(Value::String))));
    }
    Ok(list_of(rows))
}

/// Takes the next record from `rest`. Terraform refuses stray quotes, which CSV libraries let pass.
fn csv_record(rest: &mut &str) -> CallResult<Option<Vec<Str>>> {
    *rest = rest.trim_start_matches('\n');
    if rest.is_empty() {
        return Ok(None);
    }
    let mut fields = Vec::new();
    loop {
        let mut pieces = Vec::new();
        while let Some(quoted) = rest.strip_prefix('"') {
            let (piece, after) = quoted.split_once('"').ok_or(NoResult::Fails)?;
            pieces.push(piece);
            *rest = after;
        }
        let (bare, after) = rest.split_at(rest.find([',', '\n']).unwrap_or(rest.len()));
        require(bare.is_empty() || pieces.is_empty() && !bare.contains('"'))?;
        fields.push((pieces.join("\"") + bare).into());
        *rest = after.get(1..).unwrap_or("");
        if !after.starts_with(',') {
            return Ok(Some(fields));
        }
    }
}

pub fn hex_digest<D: Digest>(arguments: &[Value]) -> CallResult {
    Ok(hex(&D::digest(string(&arguments[0])?.as_bytes())).into())
}

pub fn base64_digest<D: Digest>(arguments: &[Value]) -> CallResult {
    to_base64(&D::digest(string(&arguments[0])?.as_bytes()))
}

pub fn uuidv5(arguments: &[Value]) -> CallResult {
    let namespace = match &*string(&arguments[0])? {
        "dns" => 0x6ba7b810_9dad_11d1_80b4_00c04fd430c8,
        "url" => 0x6ba7b811_9dad_11d1_80b4_00c04fd430c8,
        "oid" => 0x6ba7b812_9dad_11d1_80b4_00c04fd430c8,
        "x500" => 0x6ba7b814_9dad_11d1_80b4_00c04fd430c8,
        uuid if uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12]) => {
            u128::from_str_radix(&uuid.replace('-', ""), 16).map_err(|_| NoResult::Fails)?
        }
        other => return Err(if other.len() < 32 { NoResult::Fails } else { NoResult::Unsure }),
    };
    let mut bytes = Sha1::new_with_prefix(namespace.to_be_bytes()).chain_update(&*string(&arguments[1])?).finalize();
    bytes[6] = bytes[6] & 0x0f | 0x50;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-").into())
}

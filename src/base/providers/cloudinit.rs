//! The MIME document of a `cloudinit_config`, from its arguments.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::blocks::{blocks, or_default};
use super::go;
use crate::base::value::{Encoding, Hole, Value};

/// None if it is compressed, which is the default: we cannot make the same bytes as Go's compressor.
pub fn rendered(arguments: &Value) -> Option<Value> {
    let (Value::Bool(false), Value::Null(_) | Value::Bool(_)) =
        (arguments.field("gzip"), arguments.field("base64_encode"))
    else {
        return None;
    };
    let text = multipart(arguments)?;
    Some(match (arguments.field("base64_encode"), text.unmarked()) {
        (Value::Bool(false), _) => text,
        (_, Value::String(known)) => Value::from(STANDARD.encode(known.as_bytes())).marked(text.mark()),
        _ => Value::from(Hole::Encoded(Encoding::Base64, text.clone())).marked(text.mark()),
    })
}

pub fn id(arguments: &Value) -> Option<Value> {
    go::hashcode(&rendered(arguments)?)
}

/// The document before it is compressed and encoded.
pub fn multipart(arguments: &Value) -> Option<Value> {
    let boundary = or_default(arguments.field("boundary"), "MIMEBOUNDARY");
    let boundary = boundary.as_str()?;
    let mut pieces =
        vec![format!("Content-Type: multipart/mixed; boundary=\"{boundary}\"\nMIME-Version: 1.0\r\n").into()];
    for part in blocks(arguments.field("part")).filter(|parts| !parts.is_empty())? {
        let [filename, content_type, merge_type] =
            [("filename", ""), ("content_type", "text/plain"), ("merge_type", "")]
                .map(|(argument, default)| or_default(part.field(argument), default).as_str().cloned());
        let (filename, content_type, merge_type) = (filename?, content_type?, merge_type?);
        let mut head = format!("\r\n--{boundary}\r\n");
        if !filename.is_empty() {
            head += &format!("Content-Disposition: attachment; filename=\"{filename}\"\r\n");
        }
        head += &format!("Content-Transfer-Encoding: 7bit\r\nContent-Type: {content_type}\r\nMime-Version: 1.0\r\n");
        if !merge_type.is_empty() {
            head += &format!("X-Merge-Type: {merge_type}\r\n");
        }
        pieces.push((head + "\r\n").into());
        let content = part.field("content");
        match (content.unmarked(), content.as_hole()) {
            (Value::Hole(_), Some(Hole::Template(parts))) if content.mark().is_none() => {
                pieces.extend(parts.iter().cloned());
            }
            (Value::Hole(_), Some(Hole::Encoded(..))) => pieces.push(Value::derived([content])),
            (Value::String(_) | Value::Hole(_), _) => pieces.push(content.clone()),
            _ => return None,
        }
    }
    pieces.push(format!("\r\n--{boundary}--\r\n").into());
    Some(Value::template(pieces))
}

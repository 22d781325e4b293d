//! Functions on the text of a path. None of them looks at a file.

use super::arguments::string;
use super::{Answer, Stop};
use crate::address::Str;
use crate::value::Value;

/// A backslash means one thing on Windows and another elsewhere, and a plan does not say where it was made.
fn portable(path: &Value) -> Answer<Str> {
    Some(string(path)?).filter(|path| !path.contains('\\')).ok_or(Stop::Unsure)
}

pub fn basename(arguments: &[Value]) -> Answer {
    let path = portable(&arguments[0])?;
    Ok(path.split('/').rfind(|name| !name.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" }).into())
}

pub fn dirname(arguments: &[Value]) -> Answer {
    let path = portable(&arguments[0])?;
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut names = Vec::new();
    for name in path[..path.rfind('/').unwrap_or(0)].split('/') {
        match name {
            "" | "." => {}
            ".." if names.pop_if(|last| *last != "..").is_some() || !root.is_empty() => {}
            name => names.push(name),
        }
    }
    Ok(if root.is_empty() && names.is_empty() { ".".into() } else { format!("{root}{}", names.join("/")).into() })
}

pub fn pathexpand(arguments: &[Value]) -> Answer {
    Some(string(&arguments[0])?).filter(|path| !path.starts_with('~')).map(Value::String).ok_or(Stop::Unsure)
}

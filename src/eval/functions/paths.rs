//! Functions on the text of a path. None of them looks at a file.

use super::arguments::string;
use super::{CallResult, NoResult};
use crate::base::address::Str;
use crate::base::value::{Gap, Hole, Value};
use crate::input::config::join_dir;

const ROOT_MODULE: &str = "abspath(path.root)";

/// A backslash means one thing on Windows and another elsewhere, and a plan does not say where it was made.
fn portable(path: &Value) -> CallResult<Str> {
    Some(string(path)?).filter(|path| !path.contains('\\')).ok_or(NoResult::Unsure)
}

pub fn basename(arguments: &[Value]) -> CallResult {
    if let Some(Hole::Template(parts)) = arguments[0].as_hole()
        && let Some(end) = parts.last().and_then(Value::as_str)
        && end.trim_end_matches('/').contains('/')
    {
        return basename(&[end.as_str().into()]);
    }
    let path = portable(&arguments[0])?;
    Ok(path.split('/').rfind(|name| !name.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" }).into())
}

pub fn dirname(arguments: &[Value]) -> CallResult {
    let path = portable(&arguments[0])?;
    Ok(Value::String(join_dir(&path[..path.rfind('/').map_or(0, |at| at + 1)], "")))
}

/// A plan does not say where it was made, so a relative path gets a hole for the root module's directory.
pub fn abspath(arguments: &[Value]) -> CallResult {
    let given = readable_path(&arguments[0]).map_or_else(|| arguments[0].clone(), Value::String);
    let (path, root) = (join_dir(&portable(&given)?, ""), Value::from(Gap::External(ROOT_MODULE.into())));
    match &*path {
        // On Windows, this names a drive.
        _ if path.contains(':') => Err(NoResult::Unsure),
        _ if path.starts_with('/') => Ok(Value::String(path)),
        _ if path == ".." || path.starts_with("../") => Err(NoResult::Unsure),
        "." => Ok(Value::template([root])),
        _ => Ok(Value::template([root, format!("/{path}").into()])),
    }
}

/// The text of a path, or for one that starts with a result of `abspath`, the same path from the root module.
pub fn readable_path(path: &Value) -> Option<Str> {
    let (mut first, mut rest) = (path.unmarked(), String::new());
    while let Some(Hole::Template(parts)) = first.as_hole() {
        let (start, others) = parts.split_first()?;
        let texts: Option<Vec<&str>> = others.iter().map(|part| Some(part.as_str()?.as_str())).collect();
        (first, rest) = (start, texts?.concat() + &rest);
    }
    match first.as_hole() {
        Some(Hole::Gap(Gap::External(name))) if *name == ROOT_MODULE && (rest.is_empty() || rest.starts_with('/')) => {
            Some(format!(".{rest}").into())
        }
        _ => path.unmarked().as_str().cloned(),
    }
}

pub fn pathexpand(arguments: &[Value]) -> CallResult {
    Some(string(&arguments[0])?).filter(|path| !path.starts_with('~')).map(Value::String).ok_or(NoResult::Unsure)
}

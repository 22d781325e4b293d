//! Regular expressions. Terraform's are Go's, which we translate where Rust's read differently.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;
use regex::{Captures, Regex};

use super::arguments::{afford_nodes, afford_text, list_of, require, string};
use super::{CallResult, NoResult};
use crate::base::value::Value;

const MAX_CACHED: usize = 256;

thread_local! {
    /// One pattern is often matched once for each of thousands of instances.
    static COMPILED: RefCell<HashMap<String, Option<Arc<Regex>>>> = RefCell::default();
}

pub fn regex(arguments: &[Value]) -> CallResult {
    let (regex, text) = (extractor(&arguments[0])?, string(&arguments[1])?);
    regex.captures(&text).map(|captures| extract(&regex, &captures)).ok_or(NoResult::Fails)
}

pub fn regexall(arguments: &[Value]) -> CallResult {
    let (regex, text) = (extractor(&arguments[0])?, string(&arguments[1])?);
    let mut size = 0;
    let matches = regex.captures_iter(&text).map(|captures| {
        let found = extract(&regex, &captures);
        size += found.extent().size as usize;
        afford_nodes(size).map(|()| found)
    });
    matches.collect::<CallResult<Vec<_>>>().map(list_of)
}

pub fn replace(text: &str, pattern: &str, replacement: &str) -> CallResult {
    let references = replacement.matches('$').count();
    let (mut result, mut end) = (String::new(), 0);
    for captures in compile(pattern)?.captures_iter(text) {
        let found = captures.get_match();
        afford_text(references.saturating_mul(found.len()).saturating_add(result.len()))?;
        result.push_str(&text[end..found.start()]);
        captures.expand(replacement, &mut result);
        end = found.end();
    }
    Ok((result + &text[end..]).into())
}

/// A pattern whose groups all have names, or none has.
fn extractor(pattern: &Value) -> CallResult<Arc<Regex>> {
    let regex = compile(&string(pattern)?)?;
    let named = regex.capture_names().flatten().count();
    require(named == 0 || named == regex.captures_len() - 1)?;
    Ok(regex)
}

fn extract(regex: &Regex, captures: &Captures<'_>) -> Value {
    let groups = captures.iter().skip(1).map(|group| group.map_or(Value::NULL, |group| group.as_str().into()));
    match regex.capture_names().nth(1) {
        None => captures[0].into(),
        Some(None) => Value::tuple(groups),
        Some(Some(_)) => Value::object(regex.capture_names().flatten().map(Into::into).zip(groups)),
    }
}

/// Go may well accept a pattern that Rust refuses, so that is no failure.
fn compile(pattern: &str) -> CallResult<Arc<Regex>> {
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MAX_CACHED {
            compiled.clear();
        }
        let build = || Regex::new(&translate(pattern)?).ok().map(Arc::new);
        compiled.entry(pattern.into()).or_insert_with(build).clone().ok_or(NoResult::Unsure)
    })
}

/// None for syntax that the two might read in different ways.
pub fn translate(pattern: &str) -> Option<String> {
    let mut out = String::new();
    let mut characters = pattern.chars();
    let mut in_class = false;
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let mut verbatim = 0;
        match character {
            '\\' => match characters.next()? {
                letter @ ('p' | 'P' | 'x') if rest[1..].starts_with('{') => {
                    out.extend(['\\', letter]);
                    verbatim = rest.find('}')?;
                }
                escaped => out.push_str(&escape(escaped)?),
            },
            '[' if !in_class => {
                in_class = true;
                out.push('[');
                verbatim =
                    ["^]", "^", "]"].iter().find(|start| rest.starts_with(**start)).map_or(0, |start| start.len());
            }
            '[' if rest.starts_with(':') => {
                out.push('[');
                verbatim = rest.find(":]")? + 2;
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', character]),
            '-' if in_class && rest.starts_with('-') => return None,
            ']' => {
                in_class = false;
                out.push(']');
            }
            _ if in_class => out.push(character),
            '{' if !is_repetition(rest) => out.push_str(r"\{"),
            '*' | '+' | '?' if rest.starts_with(['*', '+']) => return None,
            other => out.push(other),
        }
        let (copied, rest) = characters.as_str().split_at_checked(verbatim)?;
        out.push_str(copied);
        characters = rest.chars();
    }
    Some(out)
}

/// In Go, a brace that starts no count is itself.
fn is_repetition(after_brace: &str) -> bool {
    after_brace.starts_with(|first: char| first.is_ascii_digit())
        && after_brace.trim_start_matches(|one: char| one.is_ascii_digit() || one == ',').starts_with('}')
}

/// Go's shorthand classes cover ASCII alone.
fn escape(character: char) -> Option<String> {
    Some(match character {
        'd' => "[0-9]".into(),
        'D' => "[^0-9]".into(),
        'w' => "[0-9A-Za-z_]".into(),
        'W' => "[^0-9A-Za-z_]".into(),
        's' => r"[\t\n\f\r ]".into(),
        'S' => r"[^\t\n\f\r ]".into(),
        'b' | 'B' => format!(r"(?-u:\{character})"),
        'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'p' | 'P' | 'A' | 'z' => format!(r"\{character}"),
        _ if character.is_ascii() && !character.is_ascii_alphanumeric() => format!(r"\x{:02x}", u32::from(character)),
        _ => return None,
    })
}

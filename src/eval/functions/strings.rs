//! String functions. A string with holes keeps its literals wherever they are certain to remain.

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{afford_nodes, afford_text, count, integer, list_of, members, string, template_part};
use super::text::{TextBuilder, is_solid, literal, parts};
use super::{CallResult, NoResult, patterns};
use crate::base::value::Value;

pub fn join(arguments: &[Value]) -> CallResult {
    let separator = template_part(&arguments[0])?;
    let mut text = TextBuilder::default();
    let mut is_first = true;
    for list in &arguments[1..] {
        let members = members(list)?;
        if !members.settled {
            return Err(NoResult::Unknown);
        }
        let outer = text.raise_mark(list.mark());
        for item in members.items.iter() {
            if !std::mem::take(&mut is_first) {
                text.part(&separator)?;
            }
            text.part(&template_part(item)?)?;
        }
        text.restore_mark(outer);
    }
    let joined = text.finish();
    let mark = arguments.iter().filter_map(Value::mark).max();
    Ok(if joined.has_hole() { joined } else { joined.marked(mark) })
}

pub fn split(arguments: &[Value]) -> CallResult {
    let (separator, text) = (string(&arguments[0])?, string(&arguments[1])?);
    afford_nodes(text.matches(&*separator).count())?;
    Ok(list_of(text.split(&*separator).filter(|piece| !separator.is_empty() || !piece.is_empty())))
}

/// Applies a change that works character by character. A hole stays as it is if it is `unaffected`.
fn each_literal(
    value: &Value,
    unaffected: fn(&Value) -> bool,
    change: impl Fn(&str) -> CallResult<String>,
) -> CallResult {
    let value = template_part(value)?;
    let parts = parts(&value)?;
    if value.has_hole() && !parts.iter().any(|part| literal(part).is_some() || unaffected(part)) {
        return Err(NoResult::Unknown);
    }
    let mut text = TextBuilder::default();
    for part in parts {
        text.part(&match literal(&part) {
            Some(literal) => Value::from(change(literal)?).marked(part.mark()),
            None if unaffected(&part) => part,
            None => Value::derived([&part]),
        })?;
    }
    Ok(text.finish())
}

pub fn lower(arguments: &[Value]) -> CallResult {
    each_literal(&arguments[0], |_| false, |text| text.chars().map(|one| only(one.to_lowercase())).collect())
}

pub fn upper(arguments: &[Value]) -> CallResult {
    each_literal(&arguments[0], |_| false, |text| text.chars().map(capital).collect())
}

fn capital(character: char) -> CallResult<char> {
    if character == 'ß' { Ok(character) } else { only(character.to_uppercase()) }
}

/// Terraform changes case one character for one, by a table that Rust does not have.
fn only(mut characters: impl Iterator<Item = char>) -> CallResult<char> {
    if let (Some(only), None) = (characters.next(), characters.next()) { Ok(only) } else { Err(NoResult::Unsure) }
}

pub fn title(arguments: &[Value]) -> CallResult {
    let mut starts_word = true;
    let text = string(&arguments[0])?;
    let characters = text.chars().map(|one| {
        let separates = one.is_whitespace() || one.is_ascii() && !one.is_ascii_alphanumeric() && one != '_';
        match one {
            _ if !std::mem::replace(&mut starts_word, separates) => Ok(one),
            // These digraphs and Georgian letters have a title case that is not their upper case.
            'Ǆ'..='ǌ' | 'Ǳ'..='ǳ' | 'ა'..='ჿ' => Err(NoResult::Unsure),
            _ => capital(one),
        }
    });
    characters.collect::<CallResult<String>>().map(Value::from)
}

pub fn indent(arguments: &[Value]) -> CallResult {
    let width = count(&arguments[0])?;
    afford_text(width)?;
    let line_break = format!("\n{}", " ".repeat(width));
    each_literal(&arguments[1], is_solid, |text| replaced(text, "\n", &line_break))
}

pub fn replace(arguments: &[Value]) -> CallResult {
    let (old, new) = (string(&arguments[1])?, string(&arguments[2])?);
    match old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(pattern) => patterns::replace(&string(&arguments[0])?, pattern, &new),
        None if old.chars().count() == 1 => each_literal(&arguments[0], |_| false, |text| replaced(text, &old, &new)),
        // A longer match could lie across the edge of a hole.
        None => replaced(&string(&arguments[0])?, &old, &new).map(Value::from),
    }
}

fn replaced(text: &str, old: &str, new: &str) -> CallResult<String> {
    afford_text(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new))
}

#[derive(Clone, Copy)]
pub enum End {
    Start,
    Finish,
}

impl End {
    /// Turns `parts` so that this end is the last, or back again.
    fn turn(self, parts: &mut [Value]) {
        if matches!(self, End::Start) {
            parts.reverse();
        }
    }

    fn trim(self, text: &str, unwanted: impl Fn(char) -> bool) -> &str {
        match self {
            End::Start => text.trim_start_matches(unwanted),
            End::Finish => text.trim_end_matches(unwanted),
        }
    }

    fn strip<'a>(self, text: &'a str, affix: &str) -> Option<&'a str> {
        match self {
            End::Start => text.strip_prefix(affix),
            End::Finish => text.strip_suffix(affix),
        }
    }
}

pub fn trimspace(arguments: &[Value]) -> CallResult {
    trim_end(&trim_end(&arguments[0], End::Start, char::is_whitespace)?, End::Finish, char::is_whitespace)
}

pub fn chomp(arguments: &[Value]) -> CallResult {
    trim_end(&arguments[0], End::Finish, |character| matches!(character, '\r' | '\n'))
}

/// Holes that the trimming may reach become one, which also stands for the blanks beside them.
fn trim_end(value: &Value, end: End, blank: fn(char) -> bool) -> CallResult {
    let mut parts = parts(&template_part(value)?)?;
    end.turn(&mut parts);
    let mut reached = Vec::new();
    while let Some(part) = parts.pop_if(|part| !is_solid(part)) {
        match literal(&part).map(|text| end.trim(text, blank)) {
            None | Some("") => reached.push(part),
            Some(rest) => {
                parts.push(Value::from(rest).marked(part.mark()));
                break;
            }
        }
    }
    if reached.iter().any(Value::has_hole) {
        if parts.is_empty() {
            return Err(NoResult::Unknown);
        }
        parts.push(Value::derived(&reached));
    }
    end.turn(&mut parts);
    Ok(Value::template(parts).marked(value.mark()))
}

pub fn trim(arguments: &[Value]) -> CallResult {
    let unwanted: foldhash::HashSet<char> = string(&arguments[1])?.chars().collect();
    Ok(string(&arguments[0])?.trim_matches(|character| unwanted.contains(&character)).into())
}

/// The string without the affix at one end, or None if it certainly has no such end.
fn stripped(arguments: &[Value], end: End) -> CallResult<Option<Value>> {
    let (value, affix) = (template_part(&arguments[0])?, string(&arguments[1])?);
    if let Some(text) = literal(&value) {
        return Ok(end.strip(text, &affix).map(Value::from));
    }
    let mut parts = parts(&value)?;
    end.turn(&mut parts);
    let Some(Value::String(text)) = parts.pop() else { return Err(NoResult::Unknown) };
    match end.strip(&text, &affix) {
        Some(rest) => parts.push(rest.into()),
        None if end.strip(&affix, &text).is_some() => return Err(NoResult::Unknown),
        None => return Ok(None),
    }
    end.turn(&mut parts);
    Ok(Some(Value::template(parts)))
}

pub fn without_affix(arguments: &[Value], end: End) -> CallResult {
    stripped(arguments, end)?.map_or_else(|| template_part(&arguments[0]), Ok)
}

pub fn has_affix(arguments: &[Value], end: End) -> CallResult {
    Ok(stripped(arguments, end)?.is_some().into())
}

pub fn strcontains(arguments: &[Value]) -> CallResult {
    Ok(string(&arguments[0])?.contains(&*string(&arguments[1])?).into())
}

pub fn strrev(arguments: &[Value]) -> CallResult {
    Ok(string(&arguments[0])?.graphemes(true).rev().collect::<String>().into())
}

pub fn substr(arguments: &[Value]) -> CallResult {
    let (text, offset, length) = (string(&arguments[0])?, integer(&arguments[1])?, integer(&arguments[2])?);
    let start = if offset < 0 { offset + text.graphemes(true).count() as i64 } else { offset };
    // From a negative offset, Terraform takes a length of zero to mean the rest.
    let length = usize::try_from(length).ok().filter(|length| *length > 0 || offset >= 0).unwrap_or(usize::MAX);
    Ok(text.graphemes(true).skip(start.max(0) as usize).take(length).collect::<String>().into())
}

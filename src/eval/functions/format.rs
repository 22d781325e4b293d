//! `format` and `formatlist`. A hole among the arguments is a hole in the text, and no more.

use num_bigint::BigUint;
use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{
    afford_nodes, afford_text, is_single, members, number, require, sequence_of, string, template_part, whole_number,
};
use super::json::encoded;
use super::limits::MAX_PLACES;
use super::text::{TextBuilder, spreading_mark};
use super::{CallResult, NoResult};
use crate::base::value::convert::convert;
use crate::base::value::{Number, SequenceKind, Type, Value};

pub fn format(arguments: &[Value]) -> CallResult {
    let (specification, values) = (string(&arguments[0])?, &arguments[1..]);
    let mut text = TextBuilder::default();
    let (mut rest, mut next, mut used) = (&*specification, 0, 0);
    while let Some((literal, after)) = rest.split_once('%') {
        text.push(literal)?;
        rest = after;
        if take(&mut rest, '%') {
            text.push("%")?;
            continue;
        }
        let verb = Verb::parse(&mut rest)?;
        let position = verb.position.unwrap_or(next);
        text.part(&verb.apply(values.get(position).ok_or(NoResult::Fails)?)?)?;
        next = position + 1;
        used = used.max(next);
    }
    text.push(rest)?;
    require(used == values.len())?;
    Ok(text.finish().marked(values.iter().filter_map(spreading_mark).chain(arguments[0].mark()).max()))
}

pub fn formatlist(arguments: &[Value]) -> CallResult {
    let lists: Vec<_> = arguments.iter().map(|argument| members(argument).ok()).collect();
    require(lists[0].is_none())?;
    let sequences = || lists.iter().flatten();
    let settled = sequences().all(|list| list.settled);
    let length = sequences().next().map(|list| list.items.len());
    let may_be_list = |(argument, list): (&Value, &Option<_>)| list.is_none() && !is_single(argument);
    let unknown_lists = arguments.iter().zip(&lists).any(may_be_list);
    if unknown_lists && (length.is_none() || !settled) || !settled && sequences().count() > 1 {
        return Err(NoResult::Unknown);
    }
    require(sequences().all(|list| Some(list.items.len()) == length))?;
    let mut size = 0;
    let rows = (0..length.unwrap_or(1)).map(|row| {
        let cells = arguments.iter().zip(&lists).map(|(argument, list)| match list {
            Some(list) => list.items[row].clone(),
            None if is_single(argument) => argument.clone(),
            None => Value::derived([argument]),
        });
        let text = format(&cells.collect::<Vec<_>>())?;
        size += text.extent().size.max(arguments[0].extent().size) as usize;
        afford_nodes(size).map(|()| text)
    });
    Ok(sequence_of(SequenceKind::List, rows.collect::<CallResult<_>>()?, settled))
}

fn take(rest: &mut &str, character: char) -> bool {
    rest.strip_prefix(character).map(|after| *rest = after).is_some()
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|character| !wanted(character)).unwrap_or(rest.len()));
    taken
}

fn take_count(rest: &mut &str) -> Option<usize> {
    let digits = take_while(rest, |character| character.is_ascii_digit());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Such as `%-8.2[1]f`.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    /// Takes what follows a `%` from `rest`.
    fn parse(rest: &mut &'a str) -> CallResult<Self> {
        let flags = take_while(rest, |character| "0#-+ ".contains(character));
        let width = take_count(rest).unwrap_or(0);
        let precision = if take(rest, '.') { Some(take_count(rest).ok_or(NoResult::Unsure)?) } else { None };
        let mut position = None;
        if take(rest, '[') {
            require(!rest.starts_with('0'))?;
            position = Some(take_count(rest).ok_or(NoResult::Fails)? - 1);
            require(take(rest, ']'))?;
        }
        let letter = "vtbdoxXeEfgGsq".chars().find(|letter| take(rest, *letter)).ok_or(NoResult::Fails)?;
        Ok(Verb { flags, width, precision, position, letter })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn apply(&self, argument: &Value) -> CallResult {
        require(self.letter == 'v' || !argument.is_null())?;
        afford_text(self.width.max(self.precision.unwrap_or(0)))?;
        let is_whole = self.width == 0 && self.precision.is_none();
        let (bare, mark) = argument.unmarked_deep();
        let text = match self.letter {
            's' if is_whole => return template_part(argument),
            'v' if is_whole && !self.has('#') && bare.as_hole().is_some() && is_single(&bare) => {
                return Ok(argument.clone());
            }
            'v' if is_whole && bare.as_hole().is_none() && bare.has_hole() => {
                return Ok(super::encoded_holes(&encoded(argument)?));
            }
            // The quotes are known, and would end a string of JSON that the text stands in.
            'q' if self.width == 0 && bare.has_hole() => {
                return Ok(Value::template(["\"".into(), Value::derived([argument]), "\"".into()]));
            }
            _ if bare.has_hole() => return Ok(Value::derived([argument])),
            'v' => self.padded(&self.plain(&bare)?),
            't' => string(&convert(&bare, &Type::Bool)?)?.to_string(),
            's' => self.padded(&self.shortened(&bare)?),
            'q' => self.padded(&string(&encoded(&self.shortened(&bare)?.into())?)?),
            'f' => self.fixed(&number(&bare)?)?,
            'e' | 'E' | 'g' | 'G' => return number(&bare).and(Err(NoResult::Unsure)),
            _ => self.integer(&whole_number(&bare)?)?,
        };
        Ok(Value::from(text).marked(mark))
    }

    fn plain(&self, value: &Value) -> CallResult<String> {
        match value {
            Value::String(text) if !self.has('#') => Ok(text.to_string()),
            Value::Number(_) if !self.has('#') => Ok(shortest(&string(value)?)),
            _ => Ok(string(&encoded(value)?)?.to_string()),
        }
    }

    fn shortened(&self, value: &Value) -> CallResult<String> {
        let length = self.precision.filter(|length| *length > 0).unwrap_or(usize::MAX);
        Ok(string(value)?.graphemes(true).take(length).collect())
    }

    fn padded(&self, text: &str) -> String {
        let padding =
            if self.has('0') { "0" } else { " " }.repeat(self.width.saturating_sub(text.graphemes(true).count()));
        if self.has('-') { format!("{text}{padding}") } else { padding + text }
    }

    fn integer(&self, number: &Number) -> CallResult<String> {
        if self.has('#') || self.precision.is_some() || !number.is_exact() {
            return Err(NoResult::Unsure);
        }
        let magnitude: BigUint = number.text().trim_start_matches('-').parse().map_err(|_| NoResult::Unsure)?;
        let digits = match self.letter {
            'b' => format!("{magnitude:b}"),
            'o' => format!("{magnitude:o}"),
            'x' => format!("{magnitude:x}"),
            'X' => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        };
        self.signed(number, &digits)
    }

    fn fixed(&self, number: &Number) -> CallResult<String> {
        let places = self.precision.unwrap_or(6);
        let digits = format!("{:0>1$}", rounded_digits(number, places).ok_or(NoResult::Unsure)?, places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        self.signed(number, &if places == 0 { whole.into() } else { format!("{whole}.{fraction}") })
    }

    fn signed(&self, number: &Number, digits: &str) -> CallResult<String> {
        let sign = if number.is_negative() { Some('-') } else { ['+', ' '].into_iter().find(|flag| self.has(*flag)) };
        let sign = String::from_iter(sign);
        let room = self.width.saturating_sub(sign.len() + digits.len());
        match (self.has('-'), self.has('0')) {
            (true, true) => Err(NoResult::Unsure),
            (true, false) => Ok(format!("{sign}{digits}{}", " ".repeat(room))),
            (false, true) => Ok(format!("{sign}{}{digits}", "0".repeat(room))),
            (false, false) => Ok(format!("{}{sign}{digits}", " ".repeat(room))),
        }
    }
}

/// The digits of `number` to so many decimal places. None for a tie, which its binary form breaks.
fn rounded_digits(number: &Number, places: usize) -> Option<String> {
    if places > MAX_PLACES || number.is_zero() && number.certain_text().is_none() {
        return None;
    }
    let scaled = Number::parse(&format!("{}e{places}", number.text().trim_start_matches('-')))?;
    if number.is_exact() && scaled.is_integer() {
        return Some(scaled.to_string());
    }
    // Terraform's number may have no more bits than a float, whose error must not reach the tie.
    let shifted = Number::from_float(scaled.as_float() + 0.5)?;
    Some(shifted.floor()?.to_string())
}

/// `%v` writes a large or a small number with an exponent.
fn shortest(decimal: &str) -> String {
    let magnitude = decimal.trim_start_matches('-');
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let all = [whole, fraction].concat();
    let Some(first) = all.find(|digit| digit != '0') else { return decimal.into() };
    let exponent = whole.len() as i64 - 1 - first as i64;
    if (-4..6).contains(&exponent) {
        return decimal.into();
    }
    let (lead, others) = all.trim_matches('0').split_at(1);
    let point = if others.is_empty() { "" } else { "." };
    format!("{}{lead}{point}{others}e{exponent:+03}", &decimal[..decimal.len() - magnitude.len()])
}

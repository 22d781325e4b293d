//! Functions on RFC 3339 timestamps.

use chrono::{DateTime, Datelike, FixedOffset, SecondsFormat, TimeDelta, Timelike};

use super::arguments::{require, string};
use super::{CallResult, NoResult};
use crate::base::value::{Number, Value};

const SECOND: i64 = 1_000_000_000;

type Time = DateTime<FixedOffset>;

fn time(value: &Value) -> CallResult<Time> {
    let text = string(value)?;
    require(!text.contains(['t', 'z', ' ']) && text.is_ascii())?;
    match DateTime::parse_from_rfc3339(&text) {
        Ok(leap_second) if i64::from(leap_second.nanosecond()) >= SECOND => Err(NoResult::Fails),
        Ok(time) => Ok(time),
        // Some versions of Terraform let a few near misses pass.
        Err(_) if text.get(10..11) == Some("T") && text[11..].contains(['Z', '+', '-']) => Err(NoResult::Unsure),
        Err(_) => Err(NoResult::Fails),
    }
}

pub fn timecmp(arguments: &[Value]) -> CallResult {
    Ok(Value::Number((time(&arguments[0])?.cmp(&time(&arguments[1])?) as i128).into()))
}

pub fn timeadd(arguments: &[Value]) -> CallResult {
    let sum = time(&arguments[0])?.checked_add_signed(duration(&string(&arguments[1])?)?);
    let sum = sum.filter(|sum| (0..=9999).contains(&sum.year())).ok_or(NoResult::Unsure)?;
    Ok(sum.to_rfc3339_opts(SecondsFormat::Secs, true).into())
}

/// Such as `-1h30m` or `1.5s`.
fn duration(text: &str) -> CallResult<TimeDelta> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    require(!rest.is_empty())?;
    if rest == "0" {
        return Ok(TimeDelta::zero());
    }
    let mut total = 0_i64;
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(|character| !is_numeric(character)).ok_or(NoResult::Fails)?);
        let unit;
        (unit, rest) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let (multiple, exponent) = match unit {
            "ns" => (1, 0),
            "us" | "µs" | "μs" => (1, 3),
            "ms" => (1, 6),
            "s" => (1, 9),
            "m" => (6, 10),
            "h" => (36, 11),
            _ => return Err(NoResult::Fails),
        };
        let amount = Number::parse(&format!("{amount}e{exponent}")).ok_or(NoResult::Fails)?;
        let sum = amount.as_i64().and_then(|amount| amount.checked_mul(multiple)?.checked_add(total));
        total = sum.ok_or(NoResult::Unsure)?;
    }
    Ok(TimeDelta::nanoseconds(if text.starts_with('-') { -total } else { total }))
}

pub fn formatdate(arguments: &[Value]) -> CallResult {
    let (specification, time) = (string(&arguments[0])?, time(&arguments[1])?);
    let (mut rest, mut text) = (&*specification, String::new());
    while let Some(first) = rest.chars().next() {
        if first == '\'' {
            text.push_str(&quoted(&mut rest)?);
            continue;
        }
        let run;
        (run, rest) = rest.split_at(rest.find(|character| character != first).unwrap_or(rest.len()));
        text.push_str(&if first.is_ascii_alphabetic() {
            time.format(field(run, &time)?).to_string()
        } else {
            run.into()
        });
    }
    Ok(text.into())
}

/// Takes quoted text from `rest`. Two quotes in a row, inside it or not, stand for one.
fn quoted(rest: &mut &str) -> CallResult<String> {
    if let Some(after) = rest.strip_prefix("''") {
        *rest = after;
        return Ok("'".into());
    }
    let mut pieces = Vec::new();
    while let Some(inside) = rest.strip_prefix('\'') {
        let (piece, after) = inside.split_once('\'').ok_or(NoResult::Fails)?;
        pieces.push(piece);
        *rest = after;
    }
    Ok(pieces.join("'"))
}

/// The `strftime` form of a run of one letter.
fn field(run: &str, time: &Time) -> CallResult<&'static str> {
    let is_utc = time.offset().local_minus_utc() == 0;
    Ok(match run {
        "YYYY" => "%Y",
        "YY" => "%y",
        "MMMM" => "%B",
        "MMM" => "%b",
        "MM" => "%m",
        "M" => "%-m",
        "DD" => "%d",
        "D" => "%-d",
        "EEEE" => "%A",
        "EEE" => "%a",
        "hh" => "%H",
        "h" => "%-H",
        "HH" => "%I",
        "H" => "%-I",
        "AA" => "%p",
        "aa" => "%P",
        "mm" => "%M",
        "m" => "%-M",
        "ss" => "%S",
        "s" => "%-S",
        "Z" if is_utc => "Z",
        "ZZZ" if is_utc => "UTC",
        "ZZZ" | "ZZZZ" => "%z",
        "Z" | "ZZZZZ" => "%:z",
        _ => return Err(NoResult::Fails),
    })
}

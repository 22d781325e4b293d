//! `yamldecode`. Our parser is not Terraform's, so text that it refuses is no certain failure.

use chrono::NaiveDate;
use foldhash::HashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::arguments::{afford_nodes, require, string};
use super::limits::MAX_YAML_DEPTH;
use super::{CallResult, NoResult};
use crate::base::value::{Number, Value, normalised};

pub fn yamldecode(arguments: &[Value]) -> CallResult {
    let text = string(&arguments[0])?;
    let parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    let last_line = text.rsplit('\n').next().filter(|line| !line.trim().is_empty());
    let open_line = last_line.map(|line| (text.lines().count(), line));
    let mut reader = YamlReader { parser, anchors: HashMap::default(), size: 0, open_line };
    require(matches!((reader.next()?, reader.next()?), (Event::StreamStart, Event::DocumentStart(_))))?;
    let first = reader.next()?;
    let value = reader.node(first, 0)?;
    match (reader.next()?, reader.next()?) {
        (Event::DocumentEnd, Event::StreamEnd) => Ok(value),
        _ => Err(NoResult::Fails),
    }
}

struct YamlReader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    /// Of all that aliases have copied so far.
    size: usize,
    /// The number and text of the last line, if no line break ends it.
    open_line: Option<(usize, &'a str)>,
}

impl<'a> YamlReader<'a> {
    fn next(&mut self) -> CallResult<Event<'a>> {
        let (mut event, span) = self.parser.next().and_then(Result::ok).ok_or(NoResult::Unsure)?;
        // The parser ends a block with a line break even where the text has none.
        if let Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, ..) = &mut event
            && let Some((number, line)) = self.open_line
            && (span.end.line(), span.end.col()) >= (number, line.chars().count())
            && text.strip_suffix('\n').is_some_and(|text| text.ends_with(line.trim_start()))
        {
            text.to_mut().pop();
        }
        Ok(event)
    }

    fn node(&mut self, event: Event<'a>, depth: u16) -> CallResult {
        let (value, anchor) = match event {
            _ if depth > MAX_YAML_DEPTH => return Err(NoResult::TooLarge),
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor).ok_or(NoResult::Fails)?;
                self.size += value.extent().size as usize;
                afford_nodes(self.size)?;
                return if depth + value.extent().depth > MAX_YAML_DEPTH {
                    Err(NoResult::TooLarge)
                } else {
                    Ok(value.clone())
                };
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (resolve(&text)?, anchor),
            Event::Scalar(text, _, anchor, None) => (Value::String(normalised(&text)), anchor),
            Event::SequenceStart(anchor, None) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, None) => (self.mapping(depth + 1)?, anchor),
            _ => return Err(NoResult::Unsure),
        };
        self.anchors.insert(anchor, value.clone());
        Ok(value)
    }

    fn sequence(&mut self, depth: u16) -> CallResult {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(Value::tuple(items)),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: u16) -> CallResult {
        let mut entries = Vec::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(Value::object(entries)),
                event @ Event::Scalar(..) => string(&self.node(event, depth)?)?,
                _ => return Err(NoResult::Fails),
            };
            let event = self.next()?;
            match self.node(event, depth)? {
                value if &*key != "<<" => entries.push((key, value)),
                Value::Object(merged) => entries.extend(merged.iter().cloned()),
                _ => return Err(NoResult::Unsure),
            }
        }
    }
}

/// Whether a scalar means the same without quotes as with them.
pub fn is_yaml_string(text: &str) -> bool {
    matches!(resolve(text), Ok(Value::String(string)) if *string == *text)
}

/// What a scalar without quotes means.
fn resolve(text: &str) -> CallResult {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Ok(Value::NULL),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Ok(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Ok(false.into()),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => resolve_numeric(text),
        _ => Ok(Value::String(normalised(text))),
    }
}

fn resolve_numeric(text: &str) -> CallResult {
    require(![".nan", ".NaN", ".NAN"].contains(&text))?;
    let in_base = |prefix, radix| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    let number = in_base("0x", 16).or(in_base("0o", 8)).map(|integer| i128::from(integer).into());
    if let Some(number) = number.or_else(|| Number::parse(text)) {
        return Ok(Value::Number(number));
    }
    let starts_with_year = text.find(|character: char| !character.is_ascii_digit()) == Some(4);
    if starts_with_year && let Ok((date, time)) = NaiveDate::parse_and_remainder(text, "%Y-%m-%d") {
        return match time {
            "" => Ok(format!("{date}T00:00:00Z").into()),
            _ if time.contains(':') => Err(NoResult::Unsure),
            _ => Ok(text.into()),
        };
    }
    // These are numbers that we do not hold, or that only some versions of Terraform read as such.
    let is_odd_number = text.replace('_', "").parse::<f64>().is_ok()
        || text.trim_start_matches(['+', '-']).eq_ignore_ascii_case(".inf")
        || ["0x", "0o", "0b"].iter().any(|prefix| text.contains(prefix) && text.find(prefix) < Some(2));
    if is_odd_number { Err(NoResult::Unsure) } else { Ok(Value::String(normalised(text))) }
}

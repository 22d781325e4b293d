//! `yamlencode`, byte for byte. With holes it gives a template that the applied text will fit.

use super::arguments::template_part;
use super::text::{TextBuilder, literal, parts};
use super::{CallResult, NoResult};
use crate::base::value::convert::is_unsettled_set;
use crate::base::value::{Hole, Value};

/// A quoted string is folded at the first space past this column.
const WIDTH: usize = 80;

/// A longer key is written in another form, as is a key of several lines.
const MAX_KEY_BYTES: usize = 128;

pub fn yamlencode(arguments: &[Value]) -> CallResult {
    let value = &arguments[0];
    if value.as_hole().is_some() || is_unsettled_set(value.unmarked()) {
        return Err(NoResult::Unknown);
    }
    let mut writer = YamlWriter::default();
    writer.node(value, YamlPosition::Root, 0)?;
    writer.start_line(0)?;
    // Nothing else shows where a scalar without quotes ends.
    if matches!(value.unmarked(), Value::Null(_) | Value::Bool(_) | Value::Number(_)) {
        writer.push("...\n")?;
    }
    Ok(writer.text.finish())
}

#[derive(Clone, Copy, PartialEq)]
enum YamlPosition {
    Root,
    AfterKey,
    AfterDash,
}

#[derive(Default)]
struct YamlWriter {
    text: TextBuilder,
    column: usize,
}

impl YamlWriter {
    fn push(&mut self, text: &str) -> CallResult<()> {
        let last_line = text.rsplit_once('\n').map(|(_, line)| line);
        self.column = last_line.map_or(self.column + text.chars().count(), |line| line.chars().count());
        self.text.push(text)
    }

    fn start_line(&mut self, indent: usize) -> CallResult<()> {
        self.push(&format!("{}{}", if self.column > 0 { "\n" } else { "" }, " ".repeat(indent)))
    }

    /// `indent` is that of the key or dash before the node.
    fn node(&mut self, value: &Value, position: YamlPosition, indent: usize) -> CallResult<()> {
        let outer = self.text.raise_mark(value.mark());
        let space = if position == YamlPosition::Root { "" } else { " " };
        match value.unmarked() {
            hole if hole.as_hole().is_some() || is_unsettled_set(hole) => self.hole(hole)?,
            Value::Sequence(items) if items.is_empty() => self.push(&format!("{space}[]"))?,
            Value::Object(object) if object.is_empty() => self.push(&format!("{space}{{}}"))?,
            collection @ (Value::Sequence(_) | Value::Object(_)) => self.block(collection, position, indent)?,
            Value::String(text) => {
                self.push(space)?;
                self.string(text, indent + 2)?;
            }
            plain => {
                self.push(space)?;
                let text = if plain.is_null() { "null".into() } else { template_part(plain)? };
                self.text.part(&text)?;
                self.column += 1;
            }
        }
        self.text.restore_mark(outer);
        Ok(())
    }

    fn block(&mut self, collection: &Value, position: YamlPosition, indent: usize) -> CallResult<()> {
        let is_sequence = matches!(collection, Value::Sequence(_));
        let is_indented = position == YamlPosition::AfterDash || position == YamlPosition::AfterKey && !is_sequence;
        let indent = if is_indented { indent + 2 } else { indent };
        for (index, child) in collection.children().enumerate() {
            if index == 0 && position == YamlPosition::AfterDash { self.push(" ") } else { self.start_line(indent) }?;
            match collection.entries().get(index) {
                Some((key, _)) if key.len() > MAX_KEY_BYTES || key.contains(is_break) => return Err(NoResult::Unsure),
                Some((key, _)) => self.push(&format!("\"{}\":", escaped(key)))?,
                None => self.push("-")?,
            }
            self.node(child, if is_sequence { YamlPosition::AfterDash } else { YamlPosition::AfterKey }, indent)?;
        }
        Ok(())
    }

    /// A hole stands for the whole node and the space or line break before it, unless we know
    /// that it is a string, or even that it is quoted and cannot be folded.
    fn hole(&mut self, hole: &Value) -> CallResult<()> {
        let is_name = |part: &Value| matches!(part.as_hole(), Some(Hole::Unknown { present: true, .. }));
        let is_word = |part: &Value| literal(part).map_or_else(|| is_name(part), |text| !text.contains([' ', '\n']));
        let parts = parts(hole).unwrap_or_default();
        if matches!(hole.as_hole(), Some(Hole::Template(_))) && !parts.is_empty() && parts.iter().all(is_word) {
            self.push(" \"")?;
            for part in &parts {
                self.text
                    .part(&literal(part).map_or(part.clone(), |text| Value::from(escaped(text)).marked(part.mark())))?;
            }
            return self.push("\"");
        }
        if is_name(hole) || matches!(hole.as_hole(), Some(Hole::Template(_) | Hole::Encoded(..))) {
            self.push(" ")?;
        }
        self.text.part(&Value::derived([hole]))
    }

    fn string(&mut self, text: &str, indent: usize) -> CallResult<()> {
        let fits_block = text.chars().all(is_printable) && !text.ends_with(' ') && !text.contains(" \n");
        if !fits_block || !text.contains('\n') {
            self.quoted(text, indent)
        } else if text.contains(['\u{2028}', '\u{2029}']) {
            Err(NoResult::Unsure)
        } else {
            self.literal_block(text, indent)
        }
    }

    fn literal_block(&mut self, text: &str, indent: usize) -> CallResult<()> {
        self.push(if text.starts_with([' ', '\n']) { "|2" } else { "|" })?;
        self.push(match text.ends_with('\n') {
            true if text == "\n" || text.ends_with("\n\n") => "+\n",
            true => "\n",
            false => "-\n",
        })?;
        for line in text.split_inclusive('\n') {
            self.start_line(if line == "\n" { 0 } else { indent })?;
            self.push(line)?;
        }
        Ok(())
    }

    fn quoted(&mut self, text: &str, indent: usize) -> CallResult<()> {
        self.push("\"")?;
        let mut end = 0;
        for (at, _) in text.match_indices(' ') {
            self.push(&escaped(&text[end..at]))?;
            if self.column > WIDTH && at > end && at + 1 < text.len() {
                self.start_line(indent)?;
                self.push(if text[at + 1..].starts_with(' ') { "\\" } else { "" })?;
            } else {
                self.push(" ")?;
            }
            end = at + 1;
        }
        self.push(&(escaped(&text[end..]) + "\""))
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn escaped(text: &str) -> String {
    const SHORT: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\NLP";
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match (SHORT.chars().zip(LETTERS.chars()).find(|(short, _)| *short == character), u32::from(character)) {
            (Some((_, letter)), _) => out.extend(['\\', letter]),
            _ if is_printable(character) => out.push(character),
            (_, code @ ..=0xff) => out.push_str(&format!("\\x{code:02X}")),
            (_, code @ ..=0xffff) => out.push_str(&format!("\\u{code:04X}")),
            (_, code) => out.push_str(&format!("\\U{code:08X}")),
        }
    }
    out
}

//! Runs hcl-edit on text that is first rewritten where that parser departs from Terraform, and
//! refused where it would run too long. Every rewrite keeps the line numbers.

use std::ops::Range;

use hcl_edit::parser::Error;

use super::{FaultKind, Rejection};
use crate::base::address::is_name_char;
use crate::base::stack;
use crate::input::config::limits::MAX_PARSER_WORK;

/// What hcl-edit needs for the deepest nesting that it accepts. Its frames are large in a debug build.
const PARSER_STACK_BYTES: usize = if cfg!(debug_assertions) { 24 << 20 } else { 4 << 20 };

/// Stands in for every delimiter, since hcl-edit ends a heredoc at any line that merely starts with it.
const DELIMITER: &str = "TFPLAN_EXPLAIN_HEREDOC";

/// hcl-edit compares each key of an object with all before it. So after this many, the rest go into nested objects of
/// this size, under keys such as `0 && 1`. Lowering takes them out again.
const KEYS_IN_PART: u64 = 64;

/// Returns what `parser` made and the text that its spans point into.
pub fn parse<T>(text: &str, is_template: bool, parser: fn(&str) -> Result<T, Error>) -> Result<(T, String), Rejection> {
    let Scanner { out: mut text, work, mut part_marks, .. } = Scanner::new(text, is_template).run()?;
    let mut attempts = MAX_PARSER_WORK / work.max(1);
    loop {
        let error = match stack::with_room(PARSER_STACK_BYTES, || parser(&text)) {
            Ok(parsed) => return Ok((parsed, blanked(text, &part_marks))),
            Err(error) => error,
        };
        let (offset, line) = (error.location().offset(), error.location().line());
        let repeats_key = error.message().contains("redefined object key") && text.is_char_boundary(offset);
        if !repeats_key || attempts <= 1 {
            let too_complex = repeats_key || error.message().contains("expected at most");
            return Err((if too_complex { FaultKind::TooComplex } else { FaultKind::Syntax }, line));
        }
        // Terraform lets a key repeat. This prefix makes it unique, and lowering takes it off again.
        let prefix = format!("{attempts} || ");
        text.insert_str(offset, &prefix);
        for mark in part_marks.iter_mut().filter(|mark| mark.start >= offset) {
            *mark = mark.start + prefix.len()..mark.end + prefix.len();
        }
        attempts -= 1;
    }
}

/// Two versions of a text are compared by line, and where a part starts is no edit.
fn blanked(mut text: String, marks: &[Range<usize>]) -> String {
    marks.iter().for_each(|mark| text.replace_range(mark.clone(), &" ".repeat(mark.len())));
    text
}

#[derive(Clone, Copy, PartialEq)]
enum Enclosure<'a> {
    /// A body or an object, where a line end separates items.
    Items,
    /// Brackets of any other kind, where it does not.
    Brackets,
    Quoted,
    /// Holds the delimiter.
    Heredoc(&'a str),
    Template,
}

struct Nesting<'a> {
    context: Enclosure<'a>,
    /// How often a byte here may be read: on a fault, hcl-edit reads the third and later operands
    /// of an operator chain twice, at each level of nesting.
    weight: u64,
    operators: usize,
    /// hcl-edit compares each key with all before it.
    keys: u64,
    /// The nested objects that were opened to keep `keys` low.
    parts: u64,
    /// It holds arguments and blocks.
    is_body: bool,
    /// The current item is past its `=`.
    is_in_value: bool,
}

impl<'a> Nesting<'a> {
    fn new(context: Enclosure<'a>, weight: u64, is_body: bool) -> Self {
        Nesting { context, weight, operators: 0, keys: 0, parts: 0, is_body, is_in_value: false }
    }
}

struct Scanner<'a> {
    rest: &'a str,
    out: String,
    frame: Nesting<'a>,
    outer: Vec<Nesting<'a>>,
    work: u64,
    /// Where `out` has the text that opens or closes a part.
    part_marks: Vec<Range<usize>>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, is_template: bool) -> Self {
        let context = if is_template { Enclosure::Template } else { Enclosure::Items };
        let frame = Nesting::new(context, 1, !is_template);
        let out = String::with_capacity(text.len());
        Scanner { rest: text, out, frame, outer: Vec::new(), work: 0, part_marks: Vec::new() }
    }

    fn run(mut self) -> Result<Self, Rejection> {
        while let Some(next) = self.rest.chars().next() {
            match self.frame.context {
                Enclosure::Items | Enclosure::Brackets => self.code(next),
                _ => self.text(next),
            }
            if self.work > MAX_PARSER_WORK {
                return Err((FaultKind::TooComplex, self.out.matches('\n').count() + 1));
            }
        }
        Ok(self)
    }

    fn code(&mut self, next: char) {
        let ahead = |prefix| self.rest.starts_with(prefix);
        match next {
            '#' | '/' if next == '#' || ahead("//") => self.skip(self.span(|c| c != '\n')),
            '/' if ahead("/*") => self.copy(self.rest[2..].find("*/").map_or(self.rest.len(), |end| end + 4)),
            '\r' if ahead("\r\n") => self.skip(1),
            // hcl-edit ends some expressions at a line end even inside brackets, but not at a comment.
            '\n' if self.frame.context == Enclosure::Brackets => self.replace(1, " /*\n*/"),
            '<' if ahead("<<") => self.heredoc(),
            '"' => self.open(1, Enclosure::Quoted),
            '(' | '[' => self.open(1, Enclosure::Brackets),
            '{' => self.open(1, Enclosure::Items),
            ')' | ']' | '}' => self.close(1),
            _ if ["==", "!=", "<=", ">=", "&&", "||"].into_iter().any(ahead) => self.operator(2),
            '+' | '-' | '*' | '/' | '%' | '<' | '>' => self.operator(1),
            '=' | ':' | ',' | '?' | '\n' => self.separator(next),
            ' ' => self.copy(self.span(|c| c == ' ')),
            '0'..='9' => self.number(),
            _ if is_name_char(next) => self.name(),
            _ => self.copy(next.len_utf8()),
        }
    }

    fn text(&mut self, next: char) {
        let ahead = |prefix| self.rest.starts_with(prefix);
        match (next, self.frame.context) {
            _ if ahead("$${") || ahead("%%{") => self.copy(3),
            _ if ahead("${") || ahead("%{") => self.open(2, Enclosure::Brackets),
            ('\\', Enclosure::Quoted) if ahead("\\\"") || ahead("\\\\") => self.copy(2),
            ('"', Enclosure::Quoted) => self.close(1),
            ('\n', Enclosure::Heredoc(delimiter)) => match closing_length(&self.rest[1..], delimiter) {
                Some(length) => {
                    self.replace(1 + length, &format!("\n{DELIMITER}"));
                    self.close(0);
                }
                None => self.copy(1),
            },
            _ => self.copy(self.span(|c| !matches!(c, '$' | '%' | '\\' | '"' | '\n')).max(1)),
        }
    }

    fn name(&mut self) {
        let (name, after) = self.rest.split_at(self.span(is_name_char));
        // An argument may be called `for`, but no name follows that one.
        if name == "for" && self.out.trim_end().ends_with('{') && after.trim_start().starts_with(is_name_char) {
            self.frame.context = Enclosure::Brackets;
        }
        self.copy(name.len());
    }

    fn number(&mut self) {
        let mut previous = ' ';
        let end = self.rest.find(|c| {
            let follows_exponent = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
            !(matches!(c, '0'..='9' | '.' | 'e' | 'E') || follows_exponent && matches!(c, '+' | '-'))
        });
        let number = &self.rest[..end.unwrap_or(self.rest.len())];
        // hcl-edit refuses what does not fit a float. Arithmetic turns a string into that number.
        if number.parse::<f64>().is_ok_and(f64::is_infinite) {
            self.replace(number.len(), &format!("(\"{number}\" * 1)"));
        } else {
            self.copy(number.len());
        }
    }

    fn heredoc(&mut self) {
        let marker = self.rest[2..].strip_prefix('-').unwrap_or(&self.rest[2..]);
        let (delimiter, after) = marker.split_at(marker.find(|c| !is_name_char(c)).unwrap_or(marker.len()));
        let Some(body) = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n")) else { return self.copy(2) };
        match closing_length(body, delimiter) {
            // hcl-edit would run on from an empty heredoc to the end of the next one.
            Some(closing) => self.replace(self.rest.len() - body.len() + closing, "\"\"/*\n*/"),
            None => {
                self.copy(self.rest.len() - marker.len());
                self.replace(delimiter.len(), DELIMITER);
                self.open(after.len() - body.len(), Enclosure::Heredoc(delimiter));
            }
        }
    }

    fn operator(&mut self, length: usize) {
        self.frame.operators += 1;
        self.copy(length);
    }

    fn separator(&mut self, separator: char) {
        if matches!(separator, '=' | ':') && self.frame.context == Enclosure::Items {
            self.frame.keys += 1;
            self.spend(self.frame.keys / 4);
        }
        self.frame.operators = 0;
        self.copy(1);
        let ends_item = matches!(separator, ',' | '\n');
        self.frame.is_in_value = separator == '=' || self.frame.is_in_value && !ends_item;
        let Nesting { context, is_body, keys, parts, .. } = self.frame;
        if ends_item && context == Enclosure::Items && !is_body && keys >= KEYS_IN_PART {
            self.mark_part(&format!("{} 0 && {parts} = {{", if parts > 0 { "}," } else { "" }));
            self.spend(parts / 4);
            (self.frame.keys, self.frame.parts) = (0, parts + 1);
        }
    }

    fn mark_part(&mut self, mark: &str) {
        self.part_marks.push(self.out.len()..self.out.len() + mark.len());
        self.replace(0, mark);
    }

    fn open(&mut self, length: usize, context: Enclosure<'a>) {
        let is_block = context == Enclosure::Items && self.frame.is_body && !self.frame.is_in_value;
        let frame = Nesting::new(context, self.weight(), is_block);
        self.outer.push(std::mem::replace(&mut self.frame, frame));
        self.copy(length);
    }

    fn close(&mut self, length: usize) {
        if self.frame.parts > 0 {
            self.mark_part("}");
        }
        if let Some(frame) = self.outer.pop() {
            self.frame = frame;
        }
        self.copy(length);
    }

    fn span(&self, keep: impl Fn(char) -> bool) -> usize {
        self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len())
    }

    fn copy(&mut self, length: usize) {
        self.replace(length, &self.rest[..length]);
    }

    fn skip(&mut self, length: usize) {
        self.replace(length, "");
    }

    fn replace(&mut self, length: usize, with: &str) {
        self.rest = &self.rest[length..];
        self.out.push_str(with);
        self.spend(with.len() as u64);
    }

    fn weight(&self) -> u64 {
        self.frame.weight.saturating_mul(if self.frame.operators >= 2 { 2 } else { 1 })
    }

    fn spend(&mut self, work: u64) {
        self.work = self.work.saturating_add(work.saturating_mul(self.weight()));
    }
}

/// The length of the indent and the delimiter, if they are all that the first line of `text` holds.
fn closing_length(text: &str, delimiter: &str) -> Option<usize> {
    let after = text.trim_start_matches([' ', '\t']).strip_prefix(delimiter)?;
    let is_alone = after.trim_start_matches([' ', '\t', '\r']).chars().next().is_none_or(|next| next == '\n');
    is_alone.then_some(text.len() - after.len())
}

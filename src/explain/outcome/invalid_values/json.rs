//! Finds the faults in JSON text that remain whatever fills its holes.
//!
//! A hole within quotes is taken for a part of that string. Outside them, a hole is a number or a bare word if its
//! alphabet says so. Any other may hold any JSON syntax, so after it only neighbouring tokens are compared.

use super::model::JsonFault;
use crate::base::value::{Alphabet, BoundedPiece, TextBounds};
use crate::eval::text_matches;

const PUNCTUATION: Alphabet = Alphabet::parse("{}[],:\" \t\r\n");
const ENDS_A_STRING: Alphabet = Alphabet::parse("\"\\");
const SCALAR: &str = r"^(true|false|null|-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?)$";

#[derive(Clone, Copy, PartialEq)]
enum JsonToken {
    Start,
    Open,
    Comma,
    Colon,
    Key,
    /// The end of a whole value.
    Value,
    /// A hole that may hold any tokens, or none.
    Unread,
}

struct JsonReader {
    last: JsonToken,
    /// The brackets that will close what is open, since the last hole that may hold any.
    closers: Vec<char>,
    has_unread_hole: bool,
    in_string: bool,
    is_escaped: bool,
    /// The parts of the number or the bare word that is being read.
    word: Vec<TextBounds>,
    /// No hole so far could have ended a string.
    is_proven: bool,
}

/// The first fault, and whether it is proven.
pub fn fault(text: &TextBounds) -> Option<(JsonFault, bool)> {
    let mut reader = JsonReader {
        last: JsonToken::Start,
        closers: Vec::new(),
        has_unread_hole: false,
        in_string: false,
        is_escaped: false,
        word: Vec::new(),
        is_proven: true,
    };
    let fault = reader.read(text).err()?;
    Some((fault, reader.is_proven && !reader.has_unread_hole))
}

/// Whether it starts as a JSON object does, or a list of objects.
pub fn is_meant_as_json(text: &TextBounds) -> bool {
    let Some(BoundedPiece::Known(start)) = text.pieces().first() else { return false };
    let start: String = start.chars().filter(|character| !character.is_whitespace()).take(3).collect();
    start.starts_with("{\"") || start == "[{\""
}

impl JsonReader {
    fn read(&mut self, text: &TextBounds) -> Result<(), JsonFault> {
        for piece in text.pieces() {
            match piece {
                BoundedPiece::Known(text) => text.chars().try_for_each(|character| self.character(character))?,
                BoundedPiece::Json { has_quotes: true } if self.in_string => {
                    self.is_proven = false;
                    return Err(JsonFault::QuotedTwice);
                }
                hole if self.in_string => {
                    self.is_proven &= !self.is_escaped && !hole.as_run().alphabet.overlaps(ENDS_A_STRING);
                    self.is_escaped = false;
                }
                BoundedPiece::Json { .. } if self.word.is_empty() => self.start_value(true)?,
                BoundedPiece::Run(run)
                    if !run.alphabet.overlaps(PUNCTUATION) && (run.least > 0 || !self.word.is_empty()) =>
                {
                    self.word.push((*run).into());
                }
                _ => self.unread_hole()?,
            }
        }
        self.end_word()?;
        let is_unfinished = self.in_string || !self.closers.is_empty();
        if is_unfinished && !self.has_unread_hole { Err(JsonFault::Other) } else { Ok(()) }
    }

    fn unread_hole(&mut self) -> Result<(), JsonFault> {
        // The hole may go on with the word, but cannot mend how that starts.
        let word: TextBounds = self.word.drain(..).collect();
        if word.as_run().least > 0 && text_matches("^([tfn]|-|[0-9])", &word) == Some(false) {
            return Err(JsonFault::Unquoted);
        }
        (self.last, self.has_unread_hole) = (JsonToken::Unread, true);
        self.closers.clear();
        Ok(())
    }

    fn character(&mut self, character: char) -> Result<(), JsonFault> {
        use JsonToken::{Colon, Comma, Key, Open, Unread, Value};
        if self.in_string {
            self.in_string = character != '"' || self.is_escaped;
            self.is_escaped = character == '\\' && !self.is_escaped;
            return if character < ' ' { Err(JsonFault::Other) } else { Ok(()) };
        }
        if !PUNCTUATION.contains(character) {
            self.word.push(TextBounds::known(character.to_string()));
            return Ok(());
        }
        self.end_word()?;
        // After an unread hole, a string that no known bracket encloses may be a key.
        let may_be_key = self.has_unread_hole && self.closers.is_empty();
        match (character, self.last) {
            ('"', _) => {
                self.start_value(true)?;
                self.in_string = true;
            }
            ('{' | '[', _) => {
                self.start_value(false)?;
                self.closers.push(if character == '{' { '}' } else { ']' });
                self.last = Open;
            }
            ('}' | ']', Comma) => return Err(JsonFault::TrailingComma),
            ('}' | ']', Open | Value | Unread) => {
                if !self.closers.pop().map_or(self.has_unread_hole, |closer| closer == character) {
                    return Err(JsonFault::Other);
                }
                self.last = Value;
            }
            (',', Value | Unread) if self.has_unread_hole || !self.closers.is_empty() => self.last = Comma,
            (':', Key | Unread) => self.last = Colon,
            (':', Value) if may_be_key => self.last = Colon,
            (' ' | '\t' | '\r' | '\n', _) => {}
            _ => return Err(JsonFault::Other),
        }
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), JsonFault> {
        let word: TextBounds = self.word.drain(..).collect();
        // It may be the end of a word that the hole starts.
        if word.pieces().is_empty() || self.last == JsonToken::Unread {
            return Ok(());
        }
        if text_matches(SCALAR, &word) == Some(false) {
            return Err(JsonFault::Unquoted);
        }
        self.start_value(false)
    }

    fn start_value(&mut self, may_be_string: bool) -> Result<(), JsonFault> {
        self.last = match self.last {
            JsonToken::Value if !self.closers.is_empty() => return Err(JsonFault::MissingComma),
            JsonToken::Value | JsonToken::Key => return Err(JsonFault::Other),
            JsonToken::Open | JsonToken::Comma if self.closers.last() == Some(&'}') => match may_be_string {
                true => JsonToken::Key,
                false => return Err(JsonFault::Other),
            },
            _ => JsonToken::Value,
        };
        Ok(())
    }
}

//! Sets text from a plan as text. Maud escapes markup; these also escape what is invisible.

use std::fmt::{self, Display, Write};

use maud::{Markup, PreEscaped, Render, html};

use super::anchors::Anchor;
use crate::base::text::all_bytes;
use crate::redact::sentence::{Phrase, Sentence};
use crate::render::escape;
use crate::report::words::Remark;

pub struct Escaped<T>(pub T);

impl<T: Display> Render for Escaped<T> {
    fn render_to(&self, out: &mut String) {
        // Writing to a string cannot fail.
        let _ = write!(Escaper(out), "{}", self.0);
    }
}

struct Escaper<'a>(&'a mut String);

impl Write for Escaper<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match text {
            _ if all_bytes(text, |byte| escape::is_printable(byte) & !is_special(byte)) => self.0.push_str(text),
            _ if is_printable(text) => escaped(text, self.0),
            _ => escaped(&visible(text), self.0),
        }
        Ok(())
    }
}

fn is_special(byte: u8) -> bool {
    (byte == b'&') | (byte == b'<') | (byte == b'>') | (byte == b'"')
}

fn is_printable(text: &str) -> bool {
    all_bytes(text, escape::is_printable)
}

/// For the content of an element, in which a quote needs no escaping. Most text of a diff has nothing else to escape.
#[inline]
pub fn escaped_content(text: &str, out: &mut String) {
    let is_harmless = |byte| (byte != b'&') & (byte != b'<') & (byte != b'>');
    if all_bytes(text, is_harmless) { out.push_str(text) } else { escaped(text, out) }
}

/// As Maud escapes, but copying whole runs of text, which is faster on a large page.
fn escaped(text: &str, out: &mut String) {
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| is_special(*byte)) {
        out.push_str(&text[done..at]);
        out.push_str(match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            _ => "&quot;",
        });
        done = at + 1;
    }
    out.push_str(&text[done..]);
}

/// With control and bidirectional characters spelled out, as in the diff.
pub fn visible(text: impl Display) -> String {
    let (mut out, text) = (String::new(), text.to_string());
    if is_printable(&text) {
        return text;
    }
    escape::push_bare(&mut out, &text);
    out
}

pub fn sentence(sentence: &Sentence) -> Markup {
    html! { @for part in &sentence.0 { (phrase(part)) } }
}

pub fn phrase(phrase: &Phrase) -> Markup {
    html! {
        @match phrase {
            Phrase::Words(words) => (Escaped(words)),
            Phrase::Command(_) => (phrase),
            Phrase::Strong(words) => b { (Escaped(words)) },
            Phrase::Code(code) | Phrase::Position(code, _) => code { (Escaped(code)) },
        }
    }
}

pub fn remark(note: &Remark) -> Markup {
    html! {
        (sentence(&note.text)) "."
        @if let Some(remedy) = &note.remedy { " " span.muted { (sentence(remedy)) } }
    }
}

/// An address, which is a link if the page has what it names. No id has anything to escape.
pub fn link(id: Option<&str>, address: impl Display) -> Markup {
    link_to_line(id.map(|id| [id, ""]), address)
}

pub fn link_to_line(id: Option<Anchor>, address: impl Display) -> Markup {
    html! {
        @match id {
            Some([entry, line]) => a href={ "#" (PreEscaped(entry)) (PreEscaped(line)) } { (Escaped(address)) },
            None => code { (Escaped(address)) },
        }
    }
}

/// Markup in pieces, since a list of many thousand entries would be copied once for each element around it.
pub type MarkupPieces = Vec<String>;

pub fn within(start: &str, content: impl IntoIterator<Item = String>, end: &str) -> MarkupPieces {
    [start.into()].into_iter().chain(content).chain([end.into()]).collect()
}

/// The page may be printed to a CI log, where these brackets would open a command.
pub fn disarmed(markup: String) -> String {
    if !escape::may_have_command_bracket(&markup) {
        return markup;
    }
    let (mut safe, mut done) = (String::new(), 0);
    for bracket in escape::command_brackets(&markup) {
        safe.extend([&markup[done..bracket], "&#91;"]);
        done = bracket + 1;
    }
    safe + &markup[done..]
}

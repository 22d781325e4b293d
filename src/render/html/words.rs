//! Sets text from a plan as text. Maud escapes markup; these also escape what is invisible.

use std::fmt::Display;

use maud::{Markup, Render, html};

use crate::render::escape;
use crate::report::words::Remark;
use crate::wording::{Phrase, Sentence};

pub struct Text<T>(pub T);

impl<T: Display> Render for Text<T> {
    fn render_to(&self, out: &mut String) {
        visible(&self.0).render_to(out);
    }
}

/// With control and bidirectional characters spelled out, as in the diff.
pub fn visible(text: impl Display) -> String {
    let mut out = String::new();
    escape::push_bare(&mut out, &text.to_string());
    out
}

pub fn sentence(sentence: &Sentence) -> Markup {
    html! {
        @for phrase in &sentence.0 {
            @match phrase {
                Phrase::Words(words) => (Text(words)),
                Phrase::Strong(words) => b { (Text(words)) },
                Phrase::Code(code) | Phrase::Position(code, _) => code { (Text(code)) },
            }
        }
    }
}

pub fn remark(note: &Remark) -> Markup {
    html! {
        (sentence(&note.text)) "."
        @if let Some(remedy) = &note.remedy { " " span.muted { (sentence(remedy)) } }
    }
}

/// An address, which is a link if the page has what it names.
pub fn link(id: Option<&str>, address: impl Display) -> Markup {
    html! {
        @match id {
            Some(id) => a href={ "#" (id) } { (Text(address)) },
            None => code { (Text(address)) },
        }
    }
}

/// The page may be printed to a CI log, where these brackets would open a command.
pub fn disarmed(markup: String) -> String {
    if !markup.contains("##") {
        return markup;
    }
    let (mut safe, mut done) = (String::new(), 0);
    for bracket in escape::command_brackets(&markup) {
        safe.extend([&markup[done..bracket], "&#91;"]);
        done = bracket + 1;
    }
    safe + &markup[done..]
}

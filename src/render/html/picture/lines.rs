//! Breaks the text of a box into lines.

use unicode_width::UnicodeWidthChar;

use super::graph::PictureNode;
use crate::render::html::words::visible;

/// Of a box's module, name, access or detail. What is longer is cut in the middle, and the box's tooltip has all of it.
const MAX_LINES: usize = 5;

/// What a line says. Its name is its class.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum BoxPart {
    /// The verb, and the module if that fits beside it.
    Verb,
    Place,
    Name,
    Access,
    Detail,
}

impl PictureNode {
    /// `room` is the number of characters of a name that fit on a line.
    pub fn lines(&self, room: usize) -> Vec<(BoxPart, String)> {
        // All but the name is set smaller.
        let small_room = room * 12 / 11;
        let is_beside = width(&self.verb) + 1 + width(&self.place) <= small_room;
        let (beside, below) = if is_beside { (&*self.place, "") } else { ("", &*self.place) };
        let parts = [
            (BoxPart::Place, below, small_room),
            (BoxPart::Name, &self.name, room),
            (BoxPart::Access, &self.access, small_room),
            (BoxPart::Detail, &self.detail, small_room),
        ];
        let lines =
            parts.into_iter().flat_map(|(part, text, room)| wrapped(text, room).into_iter().map(move |it| (part, it)));
        std::iter::once((BoxPart::Verb, visible(beside))).chain(lines).collect()
    }

    /// The room that it needs to wrap nothing.
    pub fn width(&self) -> usize {
        let small = (width(&self.verb) + 1 + width(&self.place)).max(width(&self.access)).max(width(&self.detail));
        width(&self.name).max((small * 11).div_ceil(12))
    }
}

fn width(text: &str) -> usize {
    visible(text).chars().filter_map(UnicodeWidthChar::width).sum()
}

/// Breaks at a space, or else between the parts of an address, or else where the line is full.
fn wrapped(text: &str, room: usize) -> Vec<String> {
    let (text, mut lines) = (visible(text), Vec::new());
    let mut rest = text.trim();
    while !rest.is_empty() {
        let mut used = 0;
        let overflow = rest.char_indices().find(|(at, character)| {
            used += character.width().unwrap_or(0);
            used > room && *at > 0
        });
        let end = overflow.map_or(rest.len(), |(full, next)| {
            let last =
                |mark: char, length: usize| rest[..full].rfind(mark).map(|at| at + length).filter(|at| *at > full / 4);
            let in_address = || last('[', 0).max(last('.', 1)).or_else(|| last('/', 1));
            if next == ' ' { full } else { last(' ', 1).or_else(in_address).unwrap_or(full) }
        });
        lines.push(rest[..end].trim_end().to_owned());
        rest = rest[end..].trim_start();
    }
    // A new value stands last, so the end is kept.
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES / 2..lines.len() - MAX_LINES / 2, ["…".into()]);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn text_is_broken_where_it_reads_best_and_keeps_its_end() {
        assert_eq!(
            wrapped(r#"cidr "10.0.1.0/24" -> "10.0.2.0/23""#, 22),
            [r#"cidr "10.0.1.0/24" ->"#, r#""10.0.2.0/23""#]
        );
        assert_eq!(wrapped("aws_volume_attachment.ledger", 24), ["aws_volume_attachment.", "ledger"]);
        assert_eq!(wrapped("日本語の名前", 8), ["日本語の", "名前"]);
        assert_eq!(wrapped("a b c d e f g", 1), ["a", "b", "…", "f", "g"]);
    }
}

//! One section of the first screen, as a list.

use std::ops::Range;

use maud::{Markup, html};

use super::review::Review;
use super::words::{Escaped, MarkupPieces, within};
use crate::base::threads;
use crate::report::OverviewSection;
use crate::report::words::Explanation;

impl Review<'_> {
    /// The entries that do not stand open are folded. `whole` is the same section with more room.
    pub(super) fn listed(&self, section: &OverviewSection, whole: Option<&OverviewSection>) -> MarkupPieces {
        let list = |section: &OverviewSection, entries: Range<usize>| {
            let of_part = |part: Range<usize>| {
                html! { @for at in part { (self.list_entry(&section.entry(entries.start + at))) } }.into_string()
            };
            within("<ul>", threads::in_parts(entries.len(), of_part), "</ul>")
        };
        let open = section.open_entries().min(section.count());
        let short = list(section, 0..open);
        let whole = whole.filter(|_| section.count() == open).map(|whole| list(whole, 0..whole.count()));
        let folded = match (section.count() - open, whole.filter(|whole| *whole != short)) {
            (0, None) => Vec::new(),
            (0, Some(whole)) => {
                within("<details class=\"more whole\"><summary>Show the whole list</summary>", whole, "</details>")
            }
            (more, _) => {
                let (is_open, noun) =
                    (if self.view.full { " open" } else { "" }, if more == 1 { "entry" } else { "entries" });
                let start = format!("<details class=\"more\"{is_open}><summary>{more} more {noun}</summary>");
                within(&start, list(section, open..section.count()), "</details>")
            }
        };
        let harmless = if section.topic.is_harm() { "" } else { " harmless" };
        let start = format!("<section class=\"panel notes{harmless}\">{}", html! { h2 { (section.title()) } }.0);
        within(&start, short.into_iter().chain(folded), "</section>")
    }

    fn list_entry(&self, entry: &Explanation) -> Markup {
        html! {
            li.alarm[entry.is_failure] {
                (self.sentence(&entry.headline))
                @for (depth, line) in &entry.below { p.follows data-depth=(depth) { (self.sentence(line)) } }
                @for detail in &entry.details { p { (self.sentence(detail)) } }
                @if let Some(snippet) = &entry.snippet { pre { (Escaped(snippet.lines.join(" "))) } }
            }
        }
    }
}

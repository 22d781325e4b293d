//! One section of the first screen, as a list.

use maud::{Markup, html};

use super::review::Review;
use super::words::Escaped;
use crate::report::OverviewSection;
use crate::report::words::Explanation;

impl Review<'_> {
    /// The entries that do not stand open are folded. `whole` is the same section with more room.
    pub(super) fn listed(&self, section: &OverviewSection, whole: Option<&OverviewSection>) -> Markup {
        let list = |entries: &mut dyn Iterator<Item = Explanation>| {
            html! { ul { @for entry in entries { (self.list_entry(&entry)) } } }
        };
        let (open, mut entries) = (section.open_entries(), section.entries());
        let short = list(&mut entries.by_ref().take(open));
        let whole = whole.filter(|_| section.count() <= open).map(|whole| list(&mut whole.entries()));
        html! {
            section.panel.notes.harmless[!section.topic.is_harm()] {
                h2 { (section.title()) }
                (short)
                @if let more @ 1.. = section.count().saturating_sub(open) {
                    details.more open[self.view.full] {
                        summary { (more) @if more == 1 { " more entry" } @else { " more entries" } }
                        (list(&mut entries))
                    }
                } @else if let Some(whole) = whole.filter(|whole| whole.0 != short.0) {
                    details.more.whole { summary { "Show the whole list" } (whole) }
                }
            }
        }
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

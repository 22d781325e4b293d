//! One section of the first screen, as a list.

use maud::{Markup, html};

use super::review::Review;
use super::words::{Escaped, sentence};
use crate::report::OverviewSection;
use crate::report::words::Explanation;

impl Review<'_> {
    /// The entries that do not stand open are folded.
    pub(super) fn listed(&self, section: &OverviewSection) -> Markup {
        let open = section.open_entries();
        let mut entries = section.entries().map(|entry| self.list_entry(&entry));
        html! {
            section.panel.notes.harmless[!section.topic.is_harm()] {
                h2 { (section.title()) }
                ul { @for entry in entries.by_ref().take(open) { (entry) } }
                @if let more @ 1.. = section.count().saturating_sub(open) {
                    details.more open[self.view.full] { summary { (more) " more" } ul { @for entry in entries { (entry) } } }
                }
            }
        }
    }

    fn list_entry(&self, entry: &Explanation) -> Markup {
        html! {
            li.alarm[entry.is_failure] {
                (sentence(&entry.headline))
                @for (depth, line) in &entry.below { p.follows data-depth=(depth) { (sentence(line)) } }
                @for detail in &entry.details { p { (sentence(detail)) } }
                @if let Some(snippet) = &entry.snippet { pre { (Escaped(snippet.lines.join(" "))) } }
            }
        }
    }
}

//! One section of the first screen, as a list.

use std::ops::Range;

use maud::{Markup, html};

use super::review::Review;
use super::words::Escaped;
use crate::base::threads;
use crate::report::OverviewSection;
use crate::report::words::Explanation;

impl Review<'_> {
    /// The entries that do not stand open are folded. `whole` is the same section with more room.
    pub(super) fn listed(&self, section: &OverviewSection, whole: Option<&OverviewSection>) -> Markup {
        let list = |section: &OverviewSection, entries: Range<usize>| {
            let items = threads::flat_map(&Vec::from_iter(entries), |at| [self.list_entry(&section.entry(*at))]);
            html! { ul { @for item in items { (item) } } }
        };
        let open = section.open_entries().min(section.count());
        let short = list(section, 0..open);
        let whole = whole.filter(|_| section.count() == open).map(|whole| list(whole, 0..whole.count()));
        html! {
            section.panel.notes.harmless[!section.topic.is_harm()] {
                h2 { (section.title()) }
                (short)
                @if let more @ 1.. = section.count().saturating_sub(open) {
                    details.more open[self.view.full] {
                        summary { (more) @if more == 1 { " more entry" } @else { " more entries" } }
                        (list(section, open..section.count()))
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

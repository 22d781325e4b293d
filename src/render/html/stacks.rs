//! The table of stacks that opens the page of a run.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::category::Category;
use super::review::Review;
use super::sentences::linked_counts;
use super::words::{Escaped, phrase};
use crate::redact::sentence::Phrase;
use crate::report::{Run, words};

pub fn summary(run: &Run, reviews: &[Review]) -> Markup {
    let mut totals: BTreeMap<Category, usize> = BTreeMap::new();
    for review in reviews.iter().filter(|review| !review.groups.is_empty()) {
        let counts = review.row.reports().flat_map(|report| Category::counts(&report.summary));
        counts.for_each(|(category, count)| *totals.entry(category).or_default() += count);
    }
    html! {
        section.overview.stacks {
            h1 { (linked_counts(&words::headline(run), totals.into_iter(), None)) }
            table {
                thead { tr { th { "Stack" } th { "Plan" } th { "Then" } } }
                tbody {
                    @for review in reviews {
                        @let words::RowCells { names, plan, then } = words::row(run, review.row);
                        @let names = html! { @for part in &names.0 { (stack_name(part)) } };
                        tr.alarm[review.report.errored] {
                            td { @if review.has_overview(run) { a href={ "#" (review.id) } { (names) } } @else { (names) } }
                            td { (review.sentence(&plan)) }
                            td { @for part in &then { p { (review.sentence(part)) } } }
                        }
                    }
                }
            }
        }
    }
}

/// A long name may wrap after a slash.
fn stack_name(part: &Phrase) -> Markup {
    let Phrase::Code(name) = part else { return phrase(part) };
    html! { code { @for folder in name.split_inclusive('/') { span { (Escaped(folder)) } } } }
}

impl Review<'_> {
    /// Its row says all there is to say of a stack with no news.
    pub(super) fn has_overview(&self, run: &Run) -> bool {
        !run.is_several() || self.report.has_news() || !self.report.notices.is_empty() || !self.groups.is_empty()
    }
}

//! The table of stacks that opens the page of a run.

use maud::{Markup, html};

use super::review::Review;
use super::words::{Escaped, sentence};
use crate::report::{Run, words};

pub fn summary(run: &Run, reviews: &[Review]) -> Markup {
    html! {
        section.overview.stacks {
            h1 { (Escaped(words::headline(run))) }
            table {
                thead { tr { th { "Stack" } th { "Plan" } th { "Then" } } }
                tbody {
                    @for review in reviews {
                        @let [names, plan, then] = words::row(run, review.row).in_columns().map(|cell| sentence(&cell));
                        tr.alarm[review.report.errored] {
                            td { @if review.has_overview(run) { a href={ "#" (review.id) } { (names) } } @else { (names) } }
                            td { (plan) }
                            td { (then) }
                        }
                    }
                }
            }
        }
    }
}

impl Review<'_> {
    /// Its row says all there is to say of a stack with no news.
    pub(super) fn has_overview(&self, run: &Run) -> bool {
        !run.is_several() || self.report.has_news() || !self.report.notices.is_empty() || !self.groups.is_empty()
    }
}

//! Sets a sentence about one plan, with a link for each address and each count in it that the page can show.

use maud::{Markup, html};

use super::category::Category;
use super::changes;
use super::review::Review;
use super::words::{Escaped, link, phrase};
use crate::redact::sentence::{Phrase, Sentence};

/// These words follow an address of another stack, which this one may have too.
const OF_ANOTHER_STACK: &str = " of the stack ";

impl Review<'_> {
    pub(super) fn sentence(&self, sentence: &Sentence) -> Markup {
        let is_foreign = |at: usize| matches!(sentence.0.get(at + 1), Some(Phrase::Words(next)) if next.starts_with(OF_ANOTHER_STACK));
        html! {
            @for (at, part) in sentence.0.iter().enumerate() {
                @match part {
                    Phrase::Code(code) if !is_foreign(at) => (link(self.anchors.named(code), code)),
                    Phrase::Words(words) => (self.with_counts(words)),
                    Phrase::Strong(words) => b { (self.with_counts(words)) },
                    _ => (phrase(part)),
                }
            }
        }
    }

    fn with_counts(&self, words: &str) -> Markup {
        let counts = Category::counts(&self.report.summary).filter(|_| !self.groups.is_empty());
        linked_counts(words, counts, self.report.label.is_some().then_some(&self.diff_id))
    }
}

/// Makes each of the `counts` that `words` has, as in `2 to replace`, a link that shows just those entries of `plan`.
pub fn linked_counts(words: &str, counts: impl Iterator<Item = (Category, usize)>, plan: Option<&str>) -> Markup {
    let find = |(category, count): (Category, usize)| {
        let text = format!("{count} to {}", category.name());
        let is_whole = |at: &usize| !words[..*at].ends_with(|it: char| it.is_ascii_digit());
        let start = words.match_indices(&text).map(|(at, _)| at).find(is_whole)?;
        Some((start, start + text.len(), category))
    };
    let has_a_digit = words.contains(|it: char| it.is_ascii_digit());
    let mut found: Vec<_> = counts.take_while(|_| has_a_digit).filter_map(find).collect();
    found.sort();
    let end_before = |index: usize| index.checked_sub(1).map_or(0, |previous| found[previous].1);
    html! {
        @for (index, &(start, end, category)) in found.iter().enumerate() {
            (Escaped(&words[end_before(index)..start]))
            a.count href={ "#" (changes::ID) } data-filter=(category.name()) data-plan=[plan] { (&words[start..end]) }
        }
        (Escaped(&words[end_before(found.len())..]))
    }
}

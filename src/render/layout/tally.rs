//! Counts what is folded among the members of one collection.

use super::line::Shown;
use crate::base::text::plural;
use crate::report::diff::{Diff, DiffAction, Fold};

#[derive(Default)]
pub(super) struct HiddenCounts {
    pub unchanged: usize,
    /// The provider's own unknown values, and whether any is only likely to be one.
    of_provider: usize,
    is_guess: bool,
    /// Those that differ in a way that tells nothing new.
    others: usize,
}

impl HiddenCounts {
    /// Decides in which form a member is shown, and counts it if it is folded.
    pub fn admit(&mut self, diff: &Diff, unfolded: bool) -> Shown {
        match diff.fold {
            Some(Fold::Provider | Fold::LikelyProvider) => self.of_provider += 1,
            Some(_) => self.others += 1,
            None if diff.edit == DiffAction::Keep && !unfolded => self.unchanged += 1,
            None => return Shown::Always,
        }
        self.is_guess |= diff.fold == Some(Fold::LikelyProvider);
        Shown::Full
    }

    /// One count of all that is hidden, if anything is.
    pub fn phrase(&self, noun: &str) -> Option<String> {
        let count = self.unchanged + self.of_provider + self.others;
        let set = if self.is_guess { "probably set by the provider" } else { "set by the provider" };
        let ending = plural(count);
        Some(match self.of_provider {
            _ if count == 0 => return None,
            _ if count == self.unchanged => format!("({count} unchanged {noun}{ending} hidden)"),
            0 => format!("({count} {noun}{ending} hidden)"),
            all if all == count => format!("({count} {noun}{ending} {set})"),
            some => format!("({count} {noun}{ending} hidden, {some} of them {set})"),
        })
    }
}

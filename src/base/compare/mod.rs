//! The only answer to "will this value equal that one?" and to "are these two computed in the same way?".
//!
//! A caller that looks for an edit asks for [`Verdict::Different`], and a caller that reassures asks
//! for [`Verdict::Same`]. Neither may take [`Verdict::Open`] for its answer.
//!
//! For example, `"role/${x}"` with an unknown `x` is `Open` against `"role/worker"` and `Different` against
//! `"user/worker"`. `comparison.rs` compares values, with `text.rs` for strings that have holes. `formula.rs` compares
//! how they are computed, and `parts.rs` finds the paths at which they differ.

mod comparison;
mod formula;
#[cfg(test)]
mod formula_tests;
mod limits;
mod parts;
#[cfg(test)]
mod tests;
mod text;
mod verdict;

pub use comparison::{Comparison, Standard, Storage, documents};
pub use formula::{Fingerprint, Formulas, Hashing};
pub use parts::{PartAction, ValuesAt, differing_parts, members_not_in};
pub use text::scalar_text;
pub use verdict::Verdict;

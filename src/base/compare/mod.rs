//! The only answer to "will this value equal that one?" and to "are these two computed in the same way?".
//!
//! A caller that looks for an edit asks for [`Verdict::Different`], and a caller that reassures asks
//! for [`Verdict::Same`]. Neither may take [`Verdict::Open`] for its answer.

mod comparison;
mod formula;
#[cfg(test)]
mod formula_tests;
#[cfg(test)]
mod tests;
mod text;
mod verdict;

pub use comparison::{Comparison, Standard, Storage, documents};
pub use formula::{Fingerprint, Formulas, Hashing};
pub use text::scalar_text;
pub use verdict::Verdict;

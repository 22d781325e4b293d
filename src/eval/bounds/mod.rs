//! What is known of a value that the plan calls unknown, read from the value's formula.
//!
//! ```hcl
//! name = upper("a-${random_id.a.hex}")     # with byte_length = 2
//! ```
//!
//! [`Bounds::of`] knows as little as Terraform: that this is not null. [`Bounds::in_full`] knows that it is `A-` and then
//! four characters of `0-9A-F`, and so that `length(name) < 6` is false.
//!
//! | Step | File |
//! |---|---|
//! | The walk over a formula, and what Terraform knows | `search` |
//! | What we know besides, of strings, numbers and conditions | `full` |
//! | String functions | `strings` |
//! | Regular expressions | `patterns` |

mod full;
mod patterns;
mod search;
mod strings;
#[cfg(test)]
mod tests;

pub use patterns::matches as text_matches;
pub use search::Bounds;
pub(super) use search::is_collection;

//! The limits on predicting outcomes, each with what happens past it.

/// The failures of one plan for which we work out what they leave undone. The others are listed without that, and say so.
pub const MAX_FAILURES_FOLLOWED: usize = 100;

/// The existing objects of a type without a row that are compared with a new one whose name is their id. A name that
/// more have is plainly not unique, so past this the guess that it is taken is not made.
pub const MAX_NAMESAKES: usize = 50;

//! The limits on predicting outcomes, each with what happens past it.

/// The failures of one plan for which we work out what they leave undone. The others are listed without that, and say so.
pub const MAX_FAILURES_FOLLOWED: usize = 100;

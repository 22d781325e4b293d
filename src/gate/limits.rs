//! The limits on queries and on the rules file, each with what happens past it.

/// How much memory one query of one report may take, by estimate. Past this, its gate trips.
pub const MAX_MEMORY_BYTES: usize = 1 << 30;

/// A longer name, message, pattern or reason is an error. It could crowd other findings out of a comment.
pub const MAX_TEXT_CHARS: usize = 500;

//! The limits of the search for invalid values. Past each, less is known of a value, and so less is claimed.

/// The pieces that are kept of an unknown string. Past that, only its length and its alphabet are.
pub const MAX_PIECES: usize = 256;
/// How deep the search goes into a resource's value. Nothing below that is checked.
pub const MAX_DEPTH: usize = 32;

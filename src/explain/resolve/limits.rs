//! The limits of `resolve`, each with what happens past it.

/// The text that all fills of a plan may hold. Past it, values stay unknown.
pub const MAX_FILLED_BYTES: usize = 1 << 29;
/// How many holes are read to tell the kind of one. Past it, the value stays unknown.
pub const MAX_STEPS: usize = 256;
/// With more resources of one identifier, none is linked by it.
pub const MAX_CANDIDATES: usize = 64;

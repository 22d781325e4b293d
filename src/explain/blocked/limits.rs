//! The limits of the search for what stops a plan, and what happens past each.

/// The module instances to go through. A block in a further one is not named, and no block is called sure to be the
/// reason.
pub const MAX_MODULES: usize = 100_000;

//! The limits of comparisons, and what happens past each.

/// The pairs of values that one comparison may look at, beyond a few for each part of the two. Past it, it is `Open`.
pub const SPARE_STEPS: usize = 200_000;
/// The pieces of a template, which can double with each template within it. Past it, the comparison is `Open`.
pub const MAX_PIECES: usize = 10_000;
/// The known text of a template that is read, beyond a few times the length of the old text. The rest counts as one hole.
pub const SPARE_BYTES: usize = 256;
/// The size up to which templates within a template are read as one. Past it, the nesting is a part of the formula, so
/// the same text that is put together in another way counts as another formula. Stored digests rest on this number.
pub const MAX_FLATTENED: usize = 4_096;

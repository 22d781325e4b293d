//! The limits on the work of building a report, each with what happens past it.

/// Links between changes, for `why` and the page. Past this, `why` warns that it could not follow them all.
pub const MAX_FEEDS: usize = 2_000_000;

/// The product of the sizes of two policies. Past this they are not compared, and the new one may grant more.
pub const MAX_COMPARISONS: usize = 4_000_000;

/// Pairs of a removed and an added statement. Past this, all are listed as removed and added, and none as changed.
pub const MAX_PAIRS: usize = 10_000;

/// The largest groups of like stacks. A stack that differs from a smaller group has a row of its own, without a remark.
pub const MAX_MODELS: usize = 20;

/// The depth of the cause tree, past which indents leave no room on a line. Deeper changes are counted.
pub const MAX_TREE_DEPTH: usize = 8;

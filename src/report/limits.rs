//! The limits on the work of building a report, each with what happens past it.

/// Comparisons of values between statements. Each changed policy adds a 200th to it. Past this, a policy is not checked for grants.
pub const MAX_COMPARISONS: usize = 4_000_000;

/// Pairs of a removed and an added statement. Past this, all are listed as removed and added, and none as changed.
pub const MAX_PAIRS: usize = 10_000;

/// The largest groups of like stacks. A stack that differs from a smaller group has a row of its own, without a remark.
pub const MAX_MODELS: usize = 20;

/// The depth of the cause tree, past which indents leave no room on a line. Deeper changes are counted.
pub const MAX_TREE_DEPTH: usize = 8;

/// The entries of a section on harm that the first screen shows. The others are folded, or counted.
pub const MAX_OPEN_HARMS: usize = 50;

/// The same for any other section.
pub const MAX_OPEN_ADVICE: usize = 4;

/// How deep replacements are nested. One that is deeper names what it follows from.
pub const MAX_LOSS_DEPTH: usize = 3;

/// The resources that one entry names where they are edited and lost, or lose data. The others are counted.
pub const MAX_NAMED_LOSSES: usize = 100;

/// The edited resources, or the outputs, that are named without their values. The others are counted.
pub const MAX_NAMED_EDITED: usize = 40;

/// The members of one list times the children that may have made them. Past this, the list counts as drift.
pub const MAX_CHILD_COMPARISONS: usize = 1_000_000;

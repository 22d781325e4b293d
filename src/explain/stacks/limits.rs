//! The limits of following outputs between stacks, and what happens past each.

/// Stacks that read each other in a circle are gone through this often. If the last round still finds a new output that
/// changes, each stack that reads it gets a notice that it may have more stale inputs.
pub const ROUNDS_IN_A_CIRCLE: usize = 3;

/// Of the outputs that go into one input of a Terragrunt unit, this many get trials of their own. Each of those reads the whole
/// input, which would take quadratic time. The others share one trial, and the report says only what they may reach.
pub const MAX_TRIED_PER_INPUT: usize = 100;

/// A shorter text is part of another by chance too often, so it suggests no link. The stack has a notice anyway.
pub const MIN_TELLING_LENGTH: usize = 4;

/// Of a greater `count`, it is only said that a stale input may destroy instances.
pub const MAX_COUNT: usize = 1_000_000;

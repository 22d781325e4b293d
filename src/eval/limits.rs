//! The limits of evaluation. Unless one says otherwise, what lies past it becomes a `Gap`, which compares as "cannot
//! tell".

/// Steps for one local, variable, output or argument, not counting the others that it names.
pub const MAX_STEPS: usize = 2_000_000;
/// Steps that any value may take, however many the others took.
pub const FREE_STEPS: usize = 2_000;
/// Steps beyond the free ones, for the whole plan.
pub const SHARED_STEPS: usize = 20_000_000;
/// What each change of the plan adds to the shared steps.
pub const STEPS_PER_CHANGE: usize = 2_000;
/// What one expansion of a `dynamic` block takes from the shared steps.
pub const STEPS_PER_BLOCK: usize = 100;
/// What one `fileset` costs, so that a loop cannot walk the disk without end.
pub const STEPS_PER_LISTING: usize = 20_000;
/// What one decryption costs, so that a loop of them ends soon.
pub const STEPS_PER_DECRYPTION: usize = 200_000;
pub const NODES_READ_PER_STEP: usize = 4;
pub const BYTES_BUILT_PER_STEP: usize = 32;

/// Expressions within expressions, through any number of locals and modules.
pub const MAX_DEPTH: usize = 20_000;
/// The extent of what an expression may yield.
pub const MAX_RESULT_SIZE: u32 = 1_000_000;
pub const MAX_RESULT_DEPTH: u16 = 256;
/// The instances of one block. With a higher `count`, its instances are taken from the plan or are not known.
pub const MAX_INSTANCES: usize = 100_000;

/// A larger value has no `each.value` in its route, since every instance would copy it.
pub const MAX_ROUTED_PER_INSTANCE: u32 = 2_000;
/// A larger sensitive value keeps its mark, but its copies are not looked for: it is no password.
pub const MAX_SECRET_SIZE: u32 = 50_000;
/// The parts of a value that `try` and `can` look through. Past that, the value counts as one that may yet fail.
pub const MAX_FAILURE_SEARCH: u32 = 2_000;
/// How deep to look for the holes that decide a collection's keys. Past that, all its holes count as such.
pub const MAX_SHAPE_DEPTH: usize = 64;
/// The parts of a formula that are searched for its bounds. Past that, the value has none.
pub const MAX_BOUNDS_VISITS: usize = 256;
/// The resources through which bounds are followed. Past that, the value has none.
pub const MAX_RESOURCES_FOR_BOUNDS: usize = 2;
/// The same as `MAX_BOUNDS_VISITS`, where all that we can tell of a value is asked for.
pub const MAX_FULL_BOUNDS_VISITS: usize = 2_048;
/// The steps in which a regular expression is tried on the bounds of a string. Past that, it may or may not match.
pub const MAX_MATCHING_STEPS: usize = 200_000;
/// The automata that one thread keeps for that. Past it, they are built anew.
pub const MAX_CACHED_AUTOMATA: usize = 64;

//! The limits of blame, and what happens past each.

/// A directory with more files is not compared. A change that reads it is not fully traced.
pub const MAX_COMPARED_FILES: usize = 2_000;

/// Dropping the needless edits of values, confirming the rest, and undoing edits one by one each get as many trials as it
/// takes to evaluate this many changes. Past that, the lines of a rename stay listed, and a value that is not confirmed is
/// not fully traced.
const CHANGES_IN_ALL_TRIALS: usize = 20_000;

pub fn trials_per_step(changes: usize) -> usize {
    (CHANGES_IN_ALL_TRIALS / changes.max(1)).clamp(2, 100)
}

/// The edits behind one value. Each takes a trial to find, so a value that has more is not fully traced, and only some of
/// its edits are named. The same goes for causes outside the edits.
pub const MAX_CAUSES_OF_VALUE: usize = 500;

/// Of up to this many edits behind one value, every subset is tried for being enough. Of more, only each edit alone.
pub const MAX_COMBINED_EDITS: usize = 5;

/// A text that differs in more lines is searched line by line, since as one value it takes a trial for each edit.
pub const MAX_LINES_IN_ONE_PART: usize = 200;

/// The length of a chain of changes that no trial explains and that follow from each other. The rest is not traced.
pub const MAX_FOLLOWED_CHANGES: usize = 16;

/// The references that `why` follows to their definitions. It says where it stops.
pub const MAX_DEFINITIONS: usize = 200;

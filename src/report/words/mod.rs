//! The wording of findings, which all views share.

mod blocked;
mod causes;
mod differences;
mod edits;
mod forecasts;
mod notes;
mod notices;
mod policies;
mod stacks;
mod totals;
mod values;
mod verdict;

pub use blocked::{Explanation, explanation};
pub use causes::{depends_on_cost, edits, moved_blocks, moves, with_forcing};
pub use differences::{difference, differences, remedy_for_open, since, value_difference};
pub use edits::{blamed, culprits, doubt, effect, effects, gains, idle_edits, openings, outside, title};
pub use forecasts::{outcome, outlook, reason};
pub use notes::{Remark, note, note_in_diff};
pub use policies::{policy, statements};
pub use stacks::{explanations, gone, headline, names, row, stale_input, stand_in, then};
pub use totals::{left_out, options, recorded_drift, totals};
pub use values::{brief, changed_keys};
pub use verdict::{no_changes, verdict};

//! The wording of findings, which all views share.

mod blocked;
mod causes;
mod differences;
mod edits;
mod explanation;
mod failures;
mod findings;
mod forecasts;
mod invalid_values;
mod notes;
mod notices;
mod outcomes;
mod policies;
mod safeguards;
mod side_effects;
mod stacks;
mod totals;
mod values;
mod verdict;

pub use blocked::explanation;
pub use causes::{depends_on_cost, edits, moves, with_forcing};
pub use differences::{difference, differences, remedy_for_open, since, value_difference};
pub use edits::{blamed, culprits, doubt, effect, effects, gains, idle_edits, outside, title};
pub use explanation::{Explanation, Snippet};
pub use failures::failure;
pub use findings::{as_culprit, finding};
pub use forecasts::{outcome, outlook, reason};
pub use notes::{Remark, note, notes_in_diff};
pub use policies::policy;
pub use safeguards::told_once;
pub use side_effects::{side_effects, unmanaged_losses};
pub use stacks::{RowCells, alerts, gone, headline, names, row, stale_input, stand_in, then};
pub use totals::{how_planned, options, recorded_drift, totals};
pub use values::{brief, changed_keys};
pub use verdict::{no_changes, verdict};

//! The wording of findings, which all views share.

mod causes;
mod notes;
mod notices;
mod totals;
mod values;

pub use causes::{depends_on_cost, edits};
pub use notes::{Remark, note};
pub use totals::{left_out, totals};

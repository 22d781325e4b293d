//! Lays out the entries of a report as lines of typed spans. All wording, folding and escaping of
//! the diff is decided here; a view only styles the lines and puts its own sections around them.

mod causes;
mod collections;
mod entries;
mod line;
mod one_line;
mod origins;
mod previews;
mod strings;
mod tally;
mod values;
mod writer;

pub use entries::symbol;
pub use line::{Line, Role, Shown, Span, UNKNOWN};
pub use writer::Layout;

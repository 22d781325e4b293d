//! The cause tree, which the terminal, the comment and the page all draw.

mod branch;
mod build;
mod prune;

pub use branch::Branch;
pub use build::{CauseTree, parents};

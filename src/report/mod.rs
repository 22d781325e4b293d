//! Plain data that every view reads. All text from the plan in it has passed through `redact`.

mod build;
mod change;
mod diffs;
mod flow;
mod folds;
mod model;
mod only;
mod select;
mod summary;
mod tally;

pub use crate::trace::{Kind, Origin, Role, Source, Unknown};
pub use build::{Options, build};
pub use change::{Change, Check, Deferred, Invocation, Output};
pub use flow::{Feed, Flow};
pub use model::Report;
pub use only::Only;
pub use select::Subject;
pub use summary::Summary;
pub use tally::Tally;

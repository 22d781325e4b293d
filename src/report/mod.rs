//! Plain data that every view reads. All text from the plan in it has passed through `redact`.

mod alike;
mod build;
mod change;
mod comparison;
mod diffs;
mod flow;
mod folds;
mod groups;
mod idle;
mod leaves;
mod model;
mod only;
pub mod policies;
mod record;
mod run;
mod select;
mod stack;
mod steps;
mod summary;
mod tally;
pub mod tree;
pub mod words;

pub use crate::trace::{Kind, Origin, Role, Source, Unknown};
pub use alike::Alike;
pub use build::{Findings, Options, build};
pub use change::{Change, Check, Deferred, Invocation, Output};
pub use comparison::{Difference, DifferenceKind, ValueDifference, compare};
pub use flow::{Feed, Flow};
pub use groups::{Effect, Group};
pub use model::Report;
pub use only::Only;
pub use record::{Commit, NoRecord, Record, Since};
pub use run::{Row, Run};
pub use select::{Answer, Subject};
pub use summary::Summary;
pub use tally::Tally;

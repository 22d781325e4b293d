//! The report of a plan: plain data that every view, query and gate reads. All text in it has passed through `redact`,
//! and nothing changes it once it is built.
//!
//! Take a pull request that edits `cidr_blocks = ["10.0.0.0/8"]` to `["0.0.0.0/0"]`. `build` redacts the change.
//! `leaves` sees in its diff that it now lets in every address, and `findings` lists that as an `exposure`. `overview`
//! puts the finding under "Open to all", `words` gives its sentence, and `groups` lists it under the edited line.
//!
//! | Files | Their job |
//! |---|---|
//! | `model`, `change`, `finding`, `summary`, `tally` | The types. |
//! | `build`, `leaves`, `idle`, `policies/`, `findings` | Build them from the plan and the stages' results. |
//! | `diffs`, `diff/`, `folds`, `alike` | The diff of a change, made on demand, and what it folds. |
//! | `overview`, `groups`, `tree/`, `flow` | Arrange the findings and the changes for a view. |
//! | `run`, `alike_stacks` | Several stacks. |
//! | `steps`, `comparison`, `alterations`, `record`, `seal` | What differs between two runs, and what a comment keeps for that. |
//! | `question`, `answer` | `why`. |

mod alike;
mod alike_stacks;
mod alterations;
mod answer;
pub mod applied;
mod build;
mod change;
mod comparison;
mod consequences;
mod default_tags;
pub mod diff;
mod diffs;
mod drift;
mod finding;
mod findings;
mod flow;
#[cfg(test)]
mod fold_tests;
mod folds;
mod gate_results;
mod grouping;
mod idle;
mod leaves;
mod limits;
mod model;
mod only;
mod overview;
pub mod policies;
mod question;
mod record;
pub mod rules;
mod run;
mod seal;
mod steps;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
pub mod tree;
pub mod words;

pub use crate::explain::trace::{Origin, OriginKind, Source, SourceRole};
pub use alike::AlikeChanges;
pub use answer::{WhyAnswer, WhySubject};
pub use build::{Options, StackName, StageResults, Wanted, build, without_plan};
pub use change::{Change, Check, Deferred, Drift, Invocation, Output};
pub use comparison::{Difference, DifferenceKind, ValueDifference, compare};
pub use consequences::Consequence;
pub use finding::{Finding, FindingKind, Observation};
pub use flow::{BundleId, Fan, Feed, Flow};
pub use gate_results::{GateResults, Trip, Waived};
pub use grouping::MIN_GROUP;
pub use model::Report;
pub use only::Only;
pub use overview::{OverviewSection, Topic, overview, with_room};
pub use question::Question;
pub use record::{Commit, NoRecord, Record, Since};
pub use run::{Run, StackRow};
pub use seal::Sealer;
pub use summary::Summary;
pub use tally::Tally;

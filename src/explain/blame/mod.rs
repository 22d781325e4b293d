//! Names the edited lines behind each change, and the changes that no edit caused.
//!
//! ```hcl
//! locals { size = "large" }                               # line 1, which was "small" in the base
//! resource "server" "web" { size = local.size }           # the plan updates it
//! resource "server" "db" { image = "v2" }                 # the plan updates it from "v1", and the line is not edited
//! ```
//!
//! The *head* is the source that was planned, the *base* is its previous version, and an *edit* is a line in which they
//! differ. A *trial* evaluates the source with some edits undone. Undoing line 1 alters the `size` of `server.web`, so
//! that line is behind its update. No edit alters `server.db`, and the base's `"v2"` differs from the state's `"v1"`
//! too, so its cause is *outside* the edits. Where neither can be shown, a change is not traced, and [`NotTraced`] says
//! why.
//!
//! | Step | Files |
//! |---|---|
//! | Find the edits, and undo any of them | `edited_source`, `file_versions`, `root_variables`, `edited_unit` |
//! | Choose what to compare of each change | `focus` |
//! | Run one trial | `runner`, `trial_setup`, `trial_rules`, `object_inputs`, `imports`, `measure` |
//! | Find the edits that trials show | `edit_search`, `unknown_parts` |
//! | Find the edits that no trial shows | `refactorings`, `settings`, `named_files` |
//! | Find the causes outside the edits | `outside_search`, `outside_changes`, `outside_values`, `outside_rules` |
//! | Tell what each cause does to a change | `aspects` |
//! | Sort the edits that cause nothing | `no_effect` |
//! | Run those steps in order, and build the result | `steps`, `suspects`, `assemble`, `model` |
//! | Answer `why` about the source | `dependents`, `definitions` |
//!
//! Blame never matches text. The search undoes each edit in a different subset of the trials, so the pattern of results
//! identifies it. Each cause outside the edits has one rule in `outside_rules::decide`, and that is where a new one
//! goes.

mod aspects;
mod assemble;
mod case;
mod definitions;
mod dependents;
mod edit_search;
mod edited_source;
mod edited_unit;
mod file_versions;
mod focus;
mod imports;
mod limits;
mod measure;
mod model;
mod named_files;
mod no_effect;
mod object_inputs;
mod outside_changes;
mod outside_rules;
mod outside_search;
mod outside_values;
mod refactorings;
mod root_variables;
mod runner;
mod settings;
mod steps;
mod suspects;
#[cfg(test)]
mod tests;
mod trial_rules;
mod trial_setup;
mod unknown_parts;

pub use case::{Base, Case};
pub use definitions::{Definition, Definitions};
pub use dependents::{Dependents, reach};
pub use model::{Blame, Culprit, CulpritRole, EditedLine, NoEffect, NotTraced, Outside, Repository, Share};
pub use steps::blame;

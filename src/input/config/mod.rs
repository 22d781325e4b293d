//! The configuration that was planned, as a tree of [`Module`]s (`types.rs`) that hold expressions (`expr.rs`).
//!
//! Of `name = "web-${var.env}"`, plan JSON has only `{"references": ["var.env"]}`, which `from_plan.rs` turns into an
//! opaque expression. `hcl/` parses the source. `matching/` finds that it has the same references, and puts the template
//! in the place of the opaque expression. `load.rs` reads source without a plan, and `edits/` compares two versions.

pub mod edits;
mod expr;
mod from_plan;
pub mod graph;
pub mod hcl;
mod limits;
pub mod load;
pub mod matching;
pub mod mentions;
mod paths;
pub mod refactoring;
pub mod references;
mod types;

pub use expr::{Accessor, Call, Expr, For, Operator, Reference, TemplatePart};
pub use from_plan::{PlannedProvider, from_plan, is_expression, planned_providers};
pub use paths::{NEARBY_VARIABLE_FILES, Pin, is_local_source, join_dir, path_between};
pub use types::{
    Argument, Block, Body, Dependencies, Dynamic, ImportBlock, Lifecycle, Module, ModuleCall, OutputBlock, Repetition,
    Resource, SourceSpan, Variable,
};

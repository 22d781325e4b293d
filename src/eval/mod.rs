//! Evaluates the configuration against a plan, as far as the plan's values are known.
//!
//! ```hcl
//! locals { name = "${var.env}-${random_pet.web.id}" }
//! ```
//!
//! If `env` is `"dev"` and the plan creates the pet, `local.name` is a template of `"dev-"` and a hole for that `id`.
//! A reference to a resource reads the plan and never evaluates that resource again, so the holes in a result lead to
//! the nearest unknown attributes. Without source, every expression is opaque and the same engine follows its
//! references.
//!
//! | Step | Files |
//! |---|---|
//! | What is read | `context`, `inventory`, and `pass` for which side of the plan |
//! | What other stages ask | `queries` |
//! | The evaluator's state | `evaluator`, `scope`, `frame`, `budget` |
//! | Blocks and their instances | `body`, `repetition` |
//! | Expressions | `expr`, `access`, `operators`, `iterate`, `calls`, `try_can`, `files`, `functions/` |
//! | References | `names`, `modules`, `resources`, `observe` |
//! | Knowing only what Terraform knows | `shapes`, `refinements`, `bounds`, `prefix` |
//! | Evaluating again with something else supposed | `trial`, and `search` to do so in few trials |

pub mod access;
mod body;
mod bounds;
mod budget;
mod calls;
mod context;
mod evaluator;
mod expr;
mod files;
mod frame;
pub mod functions;
mod inventory;
mod iterate;
mod limits;
mod module_files;
mod modules;
mod names;
mod observe;
pub mod operators;
mod pass;
mod prefix;
mod queries;
mod refinements;
mod repetition;
mod resources;
#[cfg(test)]
pub mod samples;
mod scope;
pub mod search;
pub mod shapes;
pub mod terragrunt;
pub mod trial;
mod try_can;

pub use body::{NestedBlocks, Written};
pub use bounds::{Bounds, text_matches};
pub use context::{Context, DeclarationId, FileContent, Files, LocalId};
pub use evaluator::{Evaluator, Hypothesis, Input};
pub use files::content_hash;
pub use inventory::{Inventory, ModuleInstance, ObjectId};
pub use iterate::unordered_members;
pub use module_files::ModuleFiles;
pub use pass::Pass;
pub use queries::evaluate_alone;
#[cfg(test)]
pub use queries::evaluate_constant;
pub use repetition::{BlockId, InstanceKeys};
